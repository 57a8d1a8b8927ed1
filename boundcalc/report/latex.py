"""A document as LaTeX that needs only amsmath and booktabs."""

from collections.abc import Sequence
from functools import singledispatch

from boundcalc.report import mathematics
from boundcalc.report.characters import latex_text
from boundcalc.report.document import (
    Block,
    Display,
    Document,
    Fields,
    Grid,
    Heading,
    Inline,
    Paragraph,
    Style,
    Theorem,
    Tree,
    leaves,
)
from boundcalc.report.numbers import Number

# Lengths in ems. The line is that of the article class at 10 pt, narrower than most venues'.
_LINE = 34.0
_LETTER = 0.5
_COLUMN_GAP = 1.2
_SIZES = (("", 1.0), (r"\small", 0.925), (r"\footnotesize", 0.85), (r"\scriptsize", 0.8))
_COMMANDS: dict[Style | None, str] = {
    "strong": r"\textbf",
    "good": r"\textbf",
    "bad": r"\textbf",
    "warn": r"\emph",
    "code": r"\texttt",
}
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\usepackage{booktabs}
\newtheorem{theorem}{Theorem}
\pagestyle{empty}
"""


def _leaf(leaf: Inline, style: Style | None, room: float) -> str:
    command = _COMMANDS.get(style)
    if isinstance(leaf, str):
        return f"{command}{{{latex_text(leaf)}}}" if command and leaf else latex_text(leaf)
    source = " ".join(
        f"${line}$" for line in mathematics.lines(mathematics.formula_latex(leaf), room)
    )
    return (
        rf"{{\boldmath{source}}}" if command == r"\textbf" and isinstance(leaf, Number) else source
    )


def inline(content: Inline, room: float = _LINE) -> str:
    """Text with formulas in it, none of which has an unbreakable piece wider than `room`."""
    return "".join(_leaf(leaf, style, room) for leaf, style in leaves(content))


def _widths(content: Inline) -> tuple[float, float]:
    """The least width in which a cell is still legible, and its width on one line."""
    least = natural = 0.0
    for leaf, _ in leaves(content):
        if isinstance(leaf, str):
            natural += _LETTER * len(leaf)
            longest = max(map(len, leaf.split()), default=0)
            least = max(least, 1.1 * _LETTER * longest)
        else:
            width = mathematics.width(mathematics.formula_latex(leaf))
            natural += width
            least = max(least, min(width, 9.0))
    return least, max(least, natural)


def _shared(least: Sequence[float], natural: Sequence[float], room: float) -> list[float]:
    """Column widths that add up to `room`: the widest columns give way, down to their least."""
    if sum(least) >= room:
        return [width * room / sum(least) for width in least]
    low, high = 0.0, max(natural)
    for _ in range(30):
        cap = (low + high) / 2
        widths = [max(a, min(b, cap)) for a, b in zip(least, natural, strict=True)]
        low, high = (low, cap) if sum(widths) > room else (cap, high)
    return widths


def _layout(rows: Sequence[Sequence[Inline]]) -> tuple[str, float, list[float | None]]:
    """A font size, the line's length in its ems, and a width for each column that must wrap."""
    sizes = [[_widths(cell) for cell in column] for column in zip(*rows, strict=True)]
    least = [max(cell[0] for cell in column) for column in sizes]
    natural = [max(cell[1] for cell in column) for column in sizes]
    for command, scale in _SIZES:
        line = _LINE / scale
        room = line - _COLUMN_GAP / scale * (len(sizes) - 1)
        if sum(natural) <= room:
            return command, line, [None] * len(sizes)
        if command and 1.15 * sum(least) <= room:
            break
    widths = _shared(least, natural, room)
    return (
        command,
        line,
        [w if w < n - 0.01 else None for w, n in zip(widths, natural, strict=True)],
    )


def _cell(content: Inline, width: float | None) -> str:
    if width is None:
        return inline(content, float("inf"))
    return r"\raggedright\lineskiplimit=2pt\lineskip=2pt " + inline(content, width)


def tabular(rows: Sequence[Sequence[Inline]], sides: str, header: bool) -> str:
    """A table no wider than the line. It sets the font size, so it belongs inside a group."""
    size, line, widths = _layout(rows)
    columns = "".join(
        side if width is None else rf"p{{{width / line:.3f}\linewidth}}"
        for side, width in zip(sides, widths, strict=True)
    )
    # \raggedright takes over \\ in its cell.
    end = r" \\" if widths[-1] is None else r" \tabularnewline"
    body = [" & ".join(map(_cell, row, widths)) + end for row in rows]
    tall = any(r"\frac" in row or r"\raggedright" in row for row in body)
    between = "\n\\addlinespace\n" if tall else "\n"
    if header:
        body = [r"\toprule", body[0], r"\midrule", between.join(body[1:]), r"\bottomrule"]
    else:
        body = [between.join(body)]
    parts = [size, rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", *body, r"\end{tabular}"]
    return "\n".join(filter(None, parts))


@singledispatch
def _block(block: Block) -> str:
    raise TypeError(f"{block!r} is not a block of a document")


@_block.register
def _heading(block: Heading) -> str:
    return rf"{{\medskip\noindent\raggedright\bfseries\boldmath {inline(block.content)}\par}}"


@_block.register
def _paragraph(block: Paragraph) -> str:
    return rf"{{\smallskip\noindent\raggedright {inline(block.content)}\par}}"


@_block.register
def _display(block: Display) -> str:
    lines = mathematics.lines(mathematics.formula_latex(block.formula), _LINE - 2)
    if len(lines) == 1:
        return f"\\[\n  {lines[0]}\n\\]"
    return "\\begin{multline*}\n  " + " \\\\\n  ".join(lines) + "\n\\end{multline*}"


def _hanging(content: str, indent: float, hang: float) -> str:
    """A paragraph that can run over a page break, which a tabular cannot."""
    shape = rf"\leftskip={indent + hang:g}em \lineskiplimit=2pt \lineskip=2pt"
    return rf"{{\raggedright{shape}\noindent\hspace*{{-{hang:g}em}}{content}\par}}"


@_block.register
def _fields(block: Fields) -> str:
    left = min(max((_widths(label)[1] for label, _ in block.rows), default=0) + 1, _LINE / 3)
    rows = []
    for label, value in block.rows:
        name = rf"\emph{{{inline(label)}}}"
        fits = _widths(label)[1] < left
        name = rf"\makebox[{left:.1f}em][l]{{{name}}}" if fits else name + r"\quad "
        rows.append(_hanging(name + inline(value, _LINE - left), 0, round(left, 1)))
    return "\n\\smallskip\n".join(["", *rows]).lstrip()


@_block.register
def _grid(block: Grid) -> str:
    # A tabular cannot run over a page break, so a long one goes in parts.
    parts = [block.rows[start : start + 16] for start in range(0, len(block.rows) or 1, 16)]
    tables = (tabular((block.header, *rows), block.sides, header=True) for rows in parts)
    return "\n".join(f"\\begin{{center}}\n{table}\n\\end{{center}}" for table in tables)


@_block.register
def _tree(block: Tree, depth: int = 0) -> str:
    indent = min(1.2 * depth, _LINE / 3)
    text = (r"\makebox[1em][l]{--}" if depth else "") + inline(block.content, _LINE - indent - 1)
    below = (_tree(child, depth + 1) for child in block.children)
    return "\n".join([_hanging(text, indent, 1), *below])


@_block.register
def _theorem(block: Theorem) -> str:
    body = [inline(x.content) if isinstance(x, Paragraph) else _block(x) for x in block.body]
    return "\n".join([rf"\begin{{theorem}}[{inline(block.title)}]", *body, r"\end{theorem}"])


def render(document: Document) -> str:
    """LaTeX to paste into a paper."""
    return "\n\n".join(map(_block, document))


def standalone(body: str) -> str:
    """A whole document around `body`."""
    return f"{_PREAMBLE}\\begin{{document}}\n{body}\n\\end{{document}}"
