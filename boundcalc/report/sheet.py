"""A table with its caption and notes: as a document, as LaTeX floats, and as CSV."""

import csv
import io
from dataclasses import dataclass
from decimal import Decimal

from boundcalc.report import latex
from boundcalc.report.characters import printable
from boundcalc.report.document import (
    BigO,
    Document,
    Grid,
    Inline,
    Paragraph,
    Styled,
    joined,
    leaves,
)
from boundcalc.report.numbers import Number
from boundcalc.syntax import to_python


@dataclass(frozen=True)
class Sheet:
    """`shown` is for readers. `data` says the same to programs: one fact a cell, and no marks."""

    caption: Inline
    shown: Grid
    data: Grid
    notes: tuple[Inline, ...] = ()
    reasons: Document = ()  # Shown on request.
    stopped: str | None = None  # What left the table, or a cell of it, undecided.

    @classmethod
    def undecided(cls, reason: str) -> "Sheet":
        empty = Grid(("unknown",), ())
        return cls(f"No table: {reason}.", empty, empty, stopped=reason)

    def document(self, explain: bool) -> Document:
        notes = [Paragraph(Styled(joined(self.notes, " "), "quiet"))] if self.notes else []
        grid = [self.shown] if self.shown.rows else []
        return (Paragraph(self.caption), *grid, *notes, *(self.reasons if explain else ()))

    def floats(self, label: str | None) -> str:
        """A table environment, and more of them if the rows need more than a page."""
        first, *rest = latex.tabulars(self.shown)
        caption = latex.inline((self.caption, *((" ", note) for note in self.notes)))
        head = [rf"\caption{{{caption}}}", *([rf"\label{{{label}}}"] if label else []), r"\medskip"]
        bodies = ["\n".join([*head, first]), *rest]
        # LaTeX holds back only so many floats.
        between = "\n\\clearpage\n" if len(bodies) > 8 else "\n"
        return between.join(
            f"\\begin{{table}}[htbp]\n\\centering\n{x}\n\\end{{table}}" for x in bodies
        )


def _leaf(leaf: Inline) -> str:
    if isinstance(leaf, str):
        return printable(leaf).replace(" ≍ ", " = ")  # A choice, as the command line takes it.
    if isinstance(leaf, Number):
        is_plain = isinstance(leaf, Decimal) and 0 <= leaf.adjusted() < 16
        return f"{leaf:f}" if is_plain else str(leaf)
    return to_python(leaf.expr if isinstance(leaf, BigO) else leaf)


def csv_cell(content: Inline) -> str:
    return "".join(_leaf(leaf) for leaf, _ in leaves(content))


def _guarded(content: Inline) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would run it (CSV injection)."""
    text = csv_cell(content)
    runs = text.lstrip().startswith(("=", "+", "-", "@")) and not isinstance(content, Number)
    return "'" + text if runs else text


def to_csv(grid: Grid) -> str:
    buffer = io.StringIO()
    rows = (map(_guarded, row) for row in (grid.header, *grid.rows))
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue().removesuffix("\n")
