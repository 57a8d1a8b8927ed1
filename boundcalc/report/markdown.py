"""A document as Markdown with mathematics between dollar signs, for notebooks and web pages."""

import re
from functools import singledispatch

from boundcalc.report import mathematics
from boundcalc.report.characters import printable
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
from boundcalc.report.numbers import Number, number_text

_ROOM = 36.0  # ems. MathJax breaks no formula, so a long one is given to it in parts.
_EMPHASIS: dict[Style | None, str] = {"strong": "**", "good": "**", "bad": "**", "warn": "*"}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# MathJax looks for its delimiters after Markdown has removed the backslashes, but not across tags.
_SPECIAL = re.compile(r"(?P<delimiter>\$|\\(?=[(\[]|begin))|[\\`*_\[\]|~#&<>]")
_LIST_MARKER = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")


def _escape(match: re.Match[str]) -> str:
    if match["delimiter"]:
        return f"<span>\\{match[0]}</span>"
    return _ENTITIES.get(match[0], "\\" + match[0])


def _formula(latex: str) -> str:
    """LaTeX without `|` or a backslash before punctuation, which Markdown would take as its own."""
    for old, new in ((r"\{", r"\lbrace "), (r"\}", r"\rbrace "), ("|", r"\vert "), (r"\!", "")):
        latex = latex.replace(old, new)
    return latex.strip()


def _leaf(leaf: Inline, style: Style | None) -> str:
    if not isinstance(leaf, str | Number):
        lines = mathematics.lines(mathematics.formula_latex(leaf), _ROOM)
        return " ".join(f"${_formula(line)}$" for line in lines)
    text = printable(leaf) if isinstance(leaf, str) else number_text(leaf)
    if style == "code" and text.strip() and not re.search(r"[`|$]", text):
        return f"`{text}`"
    text = _SPECIAL.sub(_escape, text)
    mark = _EMPHASIS.get(style, "")
    return re.sub(r"\w(.*\w)?", lambda words: f"{mark}{words[0]}{mark}", text) if mark else text


def inline(content: Inline) -> str:
    return "".join(_leaf(leaf, style) for leaf, style in leaves(content)).replace("****", "")


def _line(content: Inline) -> str:
    return _LIST_MARKER.sub(r"\1\\\2", inline(content).strip())


@singledispatch
def _block(block: Block) -> str:
    raise TypeError(f"{block!r} is not a block of a document")


@_block.register
def _heading(block: Heading) -> str:
    return f"#### {inline(block.content)}"


@_block.register
def _paragraph(block: Paragraph) -> str:
    return _line(block.content)


@_block.register
def _display(block: Display) -> str:
    lines = mathematics.lines(mathematics.formula_latex(block.formula, display=True), _ROOM)
    return "\n\n".join(f"$${_formula(line)}$$" for line in lines)


@_block.register
def _theorem(block: Theorem) -> str:
    return render((Heading(block.title), *block.body))


@_block.register
def _fields(block: Fields) -> str:
    items: list[str] = []
    for label, value in block.rows:
        if name := _line(label):
            items.append(f"- {name}: {inline(value)}")
        else:  # A further line of the field above.
            items.append(f"{'    ' if items else ''}- {_line(value)}")
    return "\n".join(items)


@_block.register
def _grid(block: Grid) -> str:
    header, *rows = ([inline(cell) for cell in row] for row in (block.header, *block.rows))
    rule = ["---:" if side == "r" else ":---" for side in block.sides]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


@_block.register
def _proof(block: ProofText, depth: int = 0) -> str:
    """As a list, since a paragraph cannot be indented."""
    head = f"*Proof.* {inline(block.opening)}".strip()
    lines = (
        f"{'    ' * (depth + bool(depth) + line.depth)}- ({line.number}) {inline(line.content)}"
        for line in block.lines
    )
    return "\n".join([f"{'    ' * depth}- {head}" if depth else head + "\n", *lines])


@_block.register
def _tree(block: Tree, depth: int = 0) -> str:
    below = (
        _tree(x, depth + 1) if isinstance(x, Tree) else _proof(x, depth + 1) for x in block.children
    )
    return "\n".join([f"{'    ' * depth}- {_line(block.content)}", *below])


def render(document: Document) -> str:
    return "\n\n".join(map(_block, document))
