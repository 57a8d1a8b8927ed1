"""A document laid out in lines for a terminal or a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatchmethod
from itertools import zip_longest

from boundcalc.report.document import (
    Block,
    Display,
    Document,
    Fields,
    Grid,
    Heading,
    Inline,
    Paragraph,
    Styled,
    Theorem,
    Tree,
)
from boundcalc.report.wrapping import (
    Line,
    Span,
    Word,
    least_width,
    natural_width,
    width_of,
    words,
    wrap,
)

_GAP = 2


def _prefixed(lines: list[Line], first: str, rest: str) -> list[Line]:
    return [[Span(rest if i else first, "quiet"), *line] for i, line in enumerate(lines)]


def _side_by_side(cells: Sequence[list[Line]], widths: Sequence[int], sides: str) -> list[Line]:
    lines = []
    for parts in zip_longest(*cells, fillvalue=[]):
        line: Line = []
        for part, width, side in zip(parts, widths, sides, strict=True):
            padding = Span(" " * (width - width_of(part)))
            line += [padding, *part] if side == "r" else [*part, padding]
            line.append(Span(" " * _GAP))
        while line and not line[-1].text.strip():
            line.pop()
        lines.append(line)
    return lines


def _column_widths(table: list[list[list[Word]]], room: int) -> list[int] | None:
    """Widths that fit: headers wrap first, then the widest columns. None if there are none."""
    by_column = list(zip(*table, strict=True))
    least = [max(map(least_width, column)) for column in by_column]
    if sum(least) > room:
        return None
    widths = [max(map(natural_width, column)) for column in by_column]
    bodies = [max(map(natural_width, column[1:]), default=0) for column in by_column]
    for floors in (list(map(max, least, bodies)), least):
        while sum(widths) > room:
            loose = [i for i, floor in enumerate(floors) if widths[i] > floor]
            if not loose:
                break
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


@dataclass(frozen=True)
class Page:
    width: int = 80
    unicode: bool = True

    def lines(self, document: Document) -> list[Line]:
        lines: list[Line] = []
        previous: Block | None = None
        for block in document:
            attached = isinstance(previous, Heading) and not isinstance(block, Heading)
            forest = isinstance(previous, Tree) and isinstance(block, Tree)
            if lines and not attached and not forest:
                lines.append([])
            lines += self._block(block)
            previous = block
        return lines

    def _wrap(self, inline: Inline, indent: int = 0) -> list[Line]:
        return wrap(words(inline, self.unicode), self.width - indent)

    @singledispatchmethod
    def _block(self, block: Block) -> list[Line]:
        raise TypeError(f"{block!r} is not a block of a document")

    @_block.register
    def _heading(self, block: Heading) -> list[Line]:
        return self._wrap(Styled(block.content, "strong"))

    @_block.register
    def _paragraph(self, block: Paragraph) -> list[Line]:
        return self._wrap(block.content)

    @_block.register
    def _display(self, block: Display) -> list[Line]:
        return _prefixed(self._wrap(block.formula, 6), " " * 4, " " * 6)

    @_block.register
    def _theorem(self, block: Theorem) -> list[Line]:
        return self.lines((Heading(block.title), *block.body))

    @_block.register
    def _fields(self, block: Fields) -> list[Line]:
        labels = [
            wrap(words(Styled(x, "quiet"), self.unicode), self.width // 3) for x, _ in block.rows
        ]
        left = max((width_of(line) for label in labels for line in label), default=0)
        lines = []
        for label, (_, value) in zip(labels, block.rows, strict=True):
            lines += _side_by_side([label, self._wrap(value, left + _GAP)], [left, 0], "ll")
        return lines

    @_block.register
    def _grid(self, block: Grid) -> list[Line]:
        header = tuple(Styled(cell, "strong") for cell in block.header)
        table = [[words(cell, self.unicode) for cell in row] for row in (header, *block.rows)]
        widths = _column_widths(table, self.width - _GAP * (len(header) - 1))
        if widths is None:
            records = (tuple(zip(block.header, row, strict=True)) for row in block.rows)
            return self.lines(tuple(map(Fields, records)))
        cells = [list(map(wrap, row, widths)) for row in table]
        widths = [
            max(width_of(x) for c in column for x in c) for column in zip(*cells, strict=True)
        ]
        rule = [[[Span(("─" if self.unicode else "-") * width, "quiet")]] for width in widths]
        head, under, *body = (
            _side_by_side(row, widths, block.sides) for row in (cells[0], rule, *cells[1:])
        )
        # Where cells wrap side by side, only a blank line shows where a row ends.
        is_ragged = any(sum(len(cell) > 1 for cell in row) > 1 for row in cells[1:])
        gap: list[Line] = [[]] * is_ragged
        return [*head, *under, *[line for row in body for line in (*gap, *row)][len(gap) :]]

    @_block.register
    def _tree(self, block: Tree) -> list[Line]:
        branch, last, stem = ("├─ ", "└─ ", "│  ") if self.unicode else ("|- ", "`- ", "|  ")
        inner = Page(max(self.width - len(stem), 30), self.unicode)
        lines = _prefixed(self._wrap(block.content, 2), "", stem[:2] if block.children else "  ")
        for index, child in enumerate(block.children, 1):
            prefixes = (last, "   ") if index == len(block.children) else (branch, stem)
            lines += _prefixed(inner._block(child), *prefixes)
        return lines


def render(document: Document, width: int = 80, unicode: bool = True) -> str:
    """The document as plain text."""
    lines = Page(width, unicode).lines(document)
    return "\n".join("".join(span.text for span in line).rstrip() for line in lines)
