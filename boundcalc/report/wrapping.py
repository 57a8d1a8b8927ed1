"""Text and formulas as lines of a given width. A formula breaks between terms if it can."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from boundcalc.report.characters import ascii_text, columns, printable
from boundcalc.report.document import BigO, Inline, Style, leaves
from boundcalc.report.numbers import Number, number_text
from boundcalc.syntax import to_ascii, to_text


class Span(NamedTuple):
    text: str
    style: Style | None = None


Line: TypeAlias = list[Span]


class Word(NamedTuple):
    """Spans that stay together, with the spaces before them and the cost of breaking there."""

    space: str
    penalty: float
    spans: Line


# A break's cost is its penalty plus the share of the line that it leaves empty.
_BETWEEN_WORDS, _BEFORE_TERM, _PER_BRACKET, _BEFORE_FACTOR, _INSIDE_NUMBER = 0, 0.8, 0.7, 2.5, 40
_SHORT_BRACKET = 12
_ORDER_SIGNS = {"O": "O", "soft": "Õ", "Omega": "Ω"}
_OPERATORS = frozenset("+−-<≤=≥>≍≲")
_LINKS = _OPERATORS | {"if"}  # Text that joins two formulas into one.


def width_of(line: Line) -> int:
    return sum(columns(span.text) for span in line)


def leaf_text(leaf: Inline, unicode: bool = True) -> str:
    """A text, a number or a formula on one line."""
    if isinstance(leaf, BigO):
        return f"{leaf_text(_ORDER_SIGNS[leaf.kind], unicode)}({leaf_text(leaf.expr, unicode)})"
    if isinstance(leaf, str | Number):
        text = printable(leaf) if isinstance(leaf, str) else number_text(leaf)
    else:
        text = to_text(leaf) if unicode else to_ascii(leaf)
    return text if unicode else ascii_text(text)


def plain(inline: Inline) -> str:
    """On one line, without styles."""
    return "".join(leaf_text(leaf) for leaf, _ in leaves(inline))


def _bracket_costs(text: str) -> list[float]:
    """For each position, what its brackets add to the cost of a break. Short ones add the most."""
    steps = [0.0] * (len(text) + 1)
    opened = []
    for index, character in enumerate(text):
        if character in "(⌈⌊":
            opened.append(index)
        elif character in ")⌉⌋" and opened:
            start = opened.pop()
            cost = _PER_BRACKET if index - start > _SHORT_BRACKET else _BEFORE_FACTOR
            steps[start] += cost
            steps[index] -= cost
    return list(accumulate(steps))


def _pieces(leaf: Inline, style: Style | None, unicode: bool) -> Iterator[tuple[str, float | None]]:
    """Runs of spaces and of other characters, with the penalty of a break at each, if allowed."""
    text = leaf_text(leaf, unicode)
    if isinstance(leaf, Number):
        for index, digits in enumerate(re.findall(r"(?:[^,]+,?){1,7}", text)):
            yield digits, _INSIDE_NUMBER if index else None
        return
    is_prose = isinstance(leaf, str) and style != "code" and text.strip() not in _LINKS
    costs = [] if is_prose else _bracket_costs(text)
    for match in re.finditer(r" +|[^ ]+", text):
        start, end = match.span()
        if not match[0].isspace():
            yield match[0], None
        elif is_prose:
            yield match[0], _BETWEEN_WORDS
        else:
            before, after = text[start - 1 : start], text[end : end + 1]
            at_term = isinstance(leaf, str) or after in _OPERATORS or before == ","
            after_sign = before in _OPERATORS or text.endswith("log", 0, start)
            yield (
                match[0],
                costs[start] + (_BEFORE_TERM if at_term else _BEFORE_FACTOR + after_sign),
            )


def words(inline: Inline, unicode: bool) -> list[Word]:
    found = [Word("", 0, [])]
    for leaf, style in leaves(inline):
        for text, penalty in _pieces(leaf, style, unicode):
            if penalty is None:
                found[-1].spans.append(Span(text, style))
            elif text.isspace():
                found.append(Word(text, penalty, []))
            else:
                found.append(Word("", penalty, [Span(text, style)]))
    return found


def _join(run: list[Word]) -> Line:
    line = list(run[0].spans)
    for word in run[1:]:
        line += [Span(word.space), *word.spans]
    return line


def _line_end(run: list[Word], start: int, width: int) -> int:
    """The index of the first word of the next line."""
    used = width_of(run[start].spans)
    best = (float("inf"), -(start + 1))
    for index in range(start + 1, len(run)):
        word = run[index]
        if used:
            best = min(best, (word.penalty + (width - used) / width, -index))
        used += len(word.space) + width_of(word.spans)
        if used > width:
            return -best[1]
    return len(run)


def wrap(run: list[Word], width: int) -> list[Line]:
    """Lines of at most `width` cells, unless a single word is longer."""
    lines, start = [], 0
    while start < len(run):
        end = _line_end(run, start, max(width, 1))
        lines.append(_join(run[start:end]))
        start = end
    return [line for line in lines if width_of(line)] or [[]]


def natural_width(run: list[Word]) -> int:
    return width_of(_join(run))


def least_width(run: list[Word]) -> int:
    """The width below which a word would stick out or a short term be torn apart."""
    widest = term = 0
    for word in run:
        width = width_of(word.spans)
        term = (
            term + len(word.space) + width
            if _BEFORE_FACTOR <= word.penalty < _INSIDE_NUMBER
            else width
        )
        widest = max(widest, width, min(term, 20))
    return widest
