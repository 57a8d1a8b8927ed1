"""Formulas in LaTeX, with an estimate of their width and the places where they may break."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from boundcalc.report.document import BigO, Inline
from boundcalc.report.numbers import Number, number_latex
from boundcalc.syntax import to_latex
from boundcalc.syntax.print.chains import Chain

# A token, or a group that was in braces.
_Node: TypeAlias = "str | list[_Node]"

_TOKEN = re.compile(r"\\(?:left|right)(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\.|.)|\\[a-zA-Z]+|\\.|.")
_OPENING = re.compile(r"(\\left)?(\(|\\\{|\\l(ceil|floor|vert))")
_CLOSING = re.compile(r"(\\right)?(\)|\\\}|\\r(ceil|floor|vert))")
# What must not end a line: nothing, a sign, an opening bracket or a log without its argument.
_UNFINISHED = re.compile(
    r"(^|[-+=<>(,]|\\(le|ge|times|cdot|lceil|lfloor)|\\log([_^]\{[^{}]*\})*) *$"
)
_ORDER_SIGNS = {"O": "O", "soft": r"\tilde{O}", "Omega": r"\Omega"}
_OPERATORS = frozenset(["+", "-", "=", "<", ">", r"\le", r"\leq", r"\ge", r"\geq", r"\times"])
_BETWEEN_FACTORS = frozenset([" ", r"\,", r"\Big/", "{,}"])
# In ems, for Computer Modern. Other tokens count as a digit, a capital or a small letter.
_WIDTHS = {
    **dict.fromkeys([" ", r"\!", r"\mathrm", r"\mathcal", r"\tilde", r"\hat", r"\bar"], 0.0),
    **dict.fromkeys(["(", ")", ",", r"\lceil", r"\rceil", r"\lfloor", r"\rfloor"], 0.43),
    **dict.fromkeys(["M", "W", "m", r"\cdot"], 1.05),
    **dict.fromkeys([r"\exp", r"\min", r"\max"], 2.0),
    r"\log": 1.6,
    r"\,": 0.17,
    "/": 0.5,
}


def formula_latex(leaf: Inline, display: bool = False) -> str:
    """A number or a formula, without dollar signs. Only a display has room to stack fractions."""
    if isinstance(leaf, BigO):
        inner = formula_latex(leaf.expr, display)
        brackets = rf"\!\left({inner}\right)" if r"\frac" in inner else f"({inner})"
        return _ORDER_SIGNS[leaf.kind] + brackets
    if isinstance(leaf, Chain):
        return leaf.latex(inline=not display)
    return number_latex(leaf) if isinstance(leaf, Number) else to_latex(leaf, inline=not display)


def _group(tokens: Iterator[str]) -> list[_Node]:
    nodes: list[_Node] = []
    for token in tokens:
        if token == "}":
            break
        nodes.append(_group(tokens) if token == "{" else token)
    return nodes


def _parse(latex: str) -> list[_Node]:
    return _group(iter(_TOKEN.findall(latex)))


def _source(nodes: list[_Node]) -> str:
    return "".join(node if isinstance(node, str) else f"{{{_source(node)}}}" for node in nodes)


def _units(nodes: list[_Node]) -> Iterator[list[_Node]]:
    """The nodes one at a time, but a fraction, root or script together with its arguments."""
    index = 0
    while index < len(nodes):
        head = nodes[index]
        size = 3 if head == r"\frac" else 2 if head in (r"\sqrt", "^", "_") else 1
        yield nodes[index : index + size]
        index += size


def _width(node: _Node) -> float:
    if isinstance(node, list):
        return sum(map(_unit_width, _units(node)))
    if node in _OPERATORS:
        return 1.35
    return _WIDTHS.get(node, 0.5 if node.isdigit() else 0.82 if node.isupper() else 0.6)


def _unit_width(unit: list[_Node]) -> float:
    head, *arguments = unit
    if not arguments:
        return _width(head)
    widest = max(map(_width, arguments))
    return widest + 0.3 if head == r"\frac" else widest + 0.9 if head == r"\sqrt" else 0.75 * widest


def width(latex: str) -> float:
    """About how wide the formula is in display style, in ems, erring on the wide side."""
    return _width(_parse(latex))


def _bracketed(node: _Node, room: float) -> list[str]:
    return [r"\Bigl(", *_opened(node if isinstance(node, list) else [node], room), r"\Bigr)"]


def _opened(nodes: list[_Node], room: float) -> Iterator[str]:
    """Unbreakable pieces, with any fraction or root that is wider than `room` written in a row."""
    for unit in _units(nodes):
        head = unit[0]
        if head == r"\frac" and _unit_width(unit) > room:
            yield from (*_bracketed(unit[1], room), r"\Big/", *_bracketed(unit[2], room))
        elif head == r"\sqrt" and _unit_width(unit) > room:
            yield from (*_bracketed(unit[1], room), "^{1/2}")
        elif isinstance(head, list) and _width(head) > room:
            yield from _opened(head, room)
        else:
            yield _source(unit)


def _freed(pieces: list[str], room: float) -> list[str]:
    r"""Join what lies in brackets if it fits; else replace \left and \right, which cannot part."""
    result: list[str] = []
    starts: list[int] = []
    for piece in pieces:
        if _OPENING.fullmatch(piece):
            starts.append(len(result))
        result.append(piece)
        if _CLOSING.fullmatch(piece):
            start = starts.pop()
            whole = "".join(result[start:])
            if width(whole) <= room:
                result[start:] = [whole]
            elif piece.startswith(r"\right"):
                result[start] = result[start].replace(r"\left", r"\Bigl")
                result[-1] = piece.replace(r"\right", r"\Bigr")
    return result


def _chunks(pieces: list[str], starts_one: frozenset[str]) -> list[list[str]]:
    chunks: list[list[str]] = [[]]
    for piece in pieces:
        if piece in starts_one and not _UNFINISHED.search("".join(chunks[-1])):
            chunks.append([])
        chunks[-1].append(piece)
    return chunks


def _continued(filled: list[str], part: str) -> None:
    """Start a new line with `part`. A comma stays behind, and a product gets its sign."""
    if comma := re.match(r",|\{,\}", part):
        filled[-1] += comma[0]
        filled.append(part[comma.end() :])
    elif part.startswith((" ", r"\,")) and not part.startswith(r" \cdot"):
        filled.append(r"{} \times" + part)
    else:
        filled.append("{}" + part)


def lines(latex: str, room: float) -> list[str]:
    """The formula in lines of at most `room` ems, broken between terms, else between factors."""
    if width(latex) <= room:
        return [latex]
    inner = room - 2.5  # Leave room for a sign and a bracket beside the widest piece.
    filled = [""]
    for term in _chunks(_freed(list(_opened(_parse(latex), inner)), inner), _OPERATORS | {","}):
        whole = "".join(term)
        parts = [whole] if width(whole) <= room else map("".join, _chunks(term, _BETWEEN_FACTORS))
        for index, part in enumerate(parts):
            fits = width(filled[-1] + (part if index else whole)) <= room
            if fits or not width(part) or not width(filled[-1]):
                filled[-1] += part
            else:
                _continued(filled, part)
    return [line.strip() for line in filled]
