"""A document as LaTeX that needs only amsmath and booktabs."""

import re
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
    ProofText,
    Style,
    Theorem,
    Tree,
    leaves,
)
from boundcalc.report.numbers import Number

# Lengths in ems. The line is that of the article class at 10 pt, narrower than most venues'.
_LINE = 34.0
_LETTER = 0.5
_PAGE = 34  # lines of a table
# Ever tighter settings for a table: the commands, the size of an em, and the gap between columns.
_SIZES = (
    ("", 1.0, 1.2),
    (r"\small\setlength{\tabcolsep}{4pt}", 0.925, 0.8),
    (r"\footnotesize\setlength{\tabcolsep}{4pt}", 0.85, 0.8),
    (r"\scriptsize\setlength{\tabcolsep}{3pt}", 0.8, 0.6),
)
_COMMANDS: dict[Style | None, str] = {
    "strong": r"\textbf",
    "good": r"\textbf",
    "bad": r"\textbf",
    "warn": r"\emph",
    "code": r"\texttt",
}
_SIGN_BETWEEN_FORMULAS = re.compile(r"(?<!\\)\$ (=|\$\\(?:asymp|le|ge|approx)\$) \$")
_WIDEST_IN_TEXT = 17.0  # A wider formula of a proof is displayed.
_PROOF = r"""\ifdefined\proof\else\newenvironment{proof}
  {\par\smallskip\noindent\textit{Proof.}\ \ignorespaces}
  {\unskip\nobreak\hfill\quad\fbox{\rule{0pt}{0.2ex}\hspace{0.2ex}}\par\medskip}\fi"""
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\usepackage{booktabs}
\pagestyle{empty}
"""


def _leaf(leaf: Inline, style: Style | None, room: float) -> str:
    command = _COMMANDS.get(style)
    if isinstance(leaf, str):
        return f"{command}{{{latex_text(leaf)}}}" if command and leaf else latex_text(leaf)
    lines = mathematics.lines(mathematics.formula_latex(leaf), room)
    source = r"\allowbreak".join(f"${line}$" for line in lines)
    is_bold = command == r"\textbf" and isinstance(leaf, Number)
    return rf"{{\boldmath{source}}}" if is_bold else source


def inline(content: Inline, room: float = _LINE) -> str:
    """Text with formulas in it, none of which has an unbreakable piece wider than `room`."""
    source = "".join(_leaf(leaf, style, room) for leaf, style in leaves(content))
    return _SIGN_BETWEEN_FORMULAS.sub(lambda sign: f" {sign[1].strip('$')} ", source)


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
            least = max(least, min(width, 7.5))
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
    for command, scale, gap in _SIZES:
        line = _LINE / scale
        room = line - gap / scale * (len(sizes) - 1)
        if sum(natural) <= room:
            return command, line, [None] * len(sizes)
        if command and sum(least) <= room:
            break
    widths = _shared(least, natural, room)
    return (
        command,
        line,
        [w if w < n - 0.01 else None for w, n in zip(widths, natural, strict=True)],
    )


def _cell(content: Inline, width: float | None) -> str:
    if width is None or _widths(content)[1] <= width:
        return inline(content, float("inf"))
    return r"\raggedright " + inline(content, width)


def _height(row: Sequence[Inline], widths: Sequence[float | None]) -> float:
    """Roughly, in lines of text."""
    return max(1.3 * _widths(x)[1] // w + 1 if w else 1 for x, w in zip(row, widths, strict=True))


def tabulars(grid: Grid) -> list[str]:
    """The grid in parts that each fit a page. They set the font size, so put each in a group."""
    size, line, widths = _layout((grid.header, *grid.rows))
    columns = "".join(
        side if width is None else rf"p{{{width / line:.3f}\linewidth}}"
        for side, width in zip(grid.sides, widths, strict=True)
    )
    # \raggedright takes over \\ in its cell.
    end = r" \\" if widths[-1] is None else r" \tabularnewline"
    head, *rows = (" & ".join(map(_cell, row, widths)) + end for row in (grid.header, *grid.rows))
    heights = [_height(row, widths) for row in grid.rows]
    is_spaced = max(heights, default=1) > 1 or any(r"\sqrt" in row for row in rows)
    pages: list[list[str]] = [[]]
    used = 0.0
    for cells, row, height in zip(grid.rows, rows, heights, strict=True):
        used += height + 0.5 * is_spaced
        if used > _PAGE and pages[-1]:
            pages.append([])
            used = height
        # A row whose first cell is empty belongs to the one above, and stays nearer to it.
        gap = r"\addlinespace" if inline(cells[0]) else r"\addlinespace[2pt]"
        pages[-1] += [gap, row] if is_spaced and pages[-1] else [row]
    top = [size, rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule", head, r"\midrule"]
    bottom = [r"\bottomrule", r"\end{tabular}"]
    return ["\n".join(filter(None, [*top, *page, *bottom])) for page in pages]


@singledispatch
def _block(block: Block) -> str:
    raise TypeError(f"{block!r} is not a block of a document")


@_block.register
def _heading(block: Heading) -> str:
    return rf"\subsubsection*{{\raggedright\boldmath {inline(block.content, 0.85 * _LINE)}}}"


@_block.register
def _paragraph(block: Paragraph) -> str:
    return rf"{{\smallskip\noindent\raggedright {inline(block.content)}\par}}"


@_block.register
def _display(block: Display) -> str:
    lines = mathematics.lines(mathematics.formula_latex(block.formula, display=True), _LINE - 1)
    lines = [line.replace(r"\Big", r"\bigg") for line in lines]
    if len(lines) == 1:
        return f"\\[\n  {lines[0]}\n\\]"
    return "\\begin{multline*}\n  " + " \\\\\n  ".join(lines) + "\n\\end{multline*}"


@_block.register
def _fields(block: Fields) -> str:
    lines = [r"\begin{description}\raggedright\setlength{\itemsep}{0pt}"]
    for label, value in block.rows:
        name = inline(label)
        if _widths(label)[1] > _LINE / 2.5:  # An item's label cannot break.
            name, value = "", (label, ": ", value)
        start = rf"\item[{{{name}:}}]" if name else r"\item\relax"
        is_further_line = not inline(label) and len(lines) > 1
        lines.append((r"\par" if is_further_line else start) + " " + inline(value, _LINE - 3))
    return "\n".join([*lines, r"\end{description}"]) if block.rows else ""


@_block.register
def _grid(block: Grid) -> str:
    return "\n".join(f"\\begin{{center}}\n{table}\n\\end{{center}}" for table in tabulars(block))


@_block.register
def _tree(block: Tree, depth: int = 0) -> str:
    indent = min(1.2 * depth, _LINE / 3)
    text = (r"\makebox[1em][l]{--}" if depth else "") + inline(block.content, _LINE - indent - 1)
    # Lists nest only four deep, so each line is a paragraph that hangs.
    line = rf"{{\raggedright\leftskip={indent + 1:g}em \noindent\hspace*{{-1em}}{text}\par}}"
    below = (
        _tree(x, depth + 1) if isinstance(x, Tree) else _proof(x, depth + 1) for x in block.children
    )
    return "\n".join([line, *below])


@_block.register
def _theorem(block: Theorem) -> str:
    body = [inline(x.content) if isinstance(x, Paragraph) else _block(x) for x in block.body]
    title = inline(block.title)
    fits = _widths(block.title)[1] < _LINE / 2  # The optional argument cannot break.
    head = rf"[{title}]\sloppy" if fits else rf"\sloppy\textup{{\textbf{{({title})}}}}"
    declared = r"\ifdefined\theorem\else\newtheorem{theorem}{Theorem}\fi"
    return "\n".join([declared, rf"\begin{{theorem}}{head}", *body, r"\end{theorem}"])


def _with_displays(content: Inline, room: float) -> str:
    """Text in which each wide formula has lines of its own, and keeps the stop that follows it."""
    source, is_after_display = "", False
    for leaf, style in leaves(content):
        if is_after_display:
            stop = leaf[:1] if isinstance(leaf, str) and leaf[:1] in ".,:;" else ""
            leaf = leaf[len(stop) :].lstrip() if isinstance(leaf, str) else leaf
            source += stop
            if leaf == "":
                continue
            source += "\\par\\smallskip\n\\noindent "
        is_after_display = not isinstance(leaf, str | Number) and _widths(leaf)[1] > _WIDEST_IN_TEXT
        if is_after_display:
            lines = mathematics.lines(mathematics.formula_latex(leaf, display=True), room - 3)
            between = "\\par\\smallskip\n\\noindent\\hspace*{1.5em}"
            source += (r"\par\nopagebreak" + between.removeprefix(r"\par")) * bool(source)
            source += between.join(rf"$\displaystyle {line}$" for line in lines)
        else:
            source += _leaf(leaf, style, room - 1)
    return source


@_block.register
def _proof(block: ProofText, depth: int = 0) -> str:
    """amsthm has the environment. Without it, one is declared."""
    margin = 1.2 * depth
    body = [rf"\raggedright\leftskip={margin:g}em \leavevmode {inline(block.opening, _LINE / 2)}"]
    for line in block.lines:
        indent = min(margin + 2.4 + 1.5 * line.depth, _LINE / 2)
        start = rf"\par\smallskip\leftskip={indent:g}em \noindent\llap{{({line.number})\enspace}}"
        body.append(start + _with_displays(line.content, _LINE - indent))
    return "\n".join([_PROOF, r"\begin{proof}", *body, r"\end{proof}"])


def render(document: Document) -> str:
    """LaTeX to paste into a paper."""
    return "\n\n".join(map(_block, document))


def standalone(body: str) -> str:
    """A whole document around `body`."""
    return f"{_PREAMBLE}\\begin{{document}}\n{body}\n\\end{{document}}"
