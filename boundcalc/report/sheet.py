"""A table that stands by itself, with its caption and notes, in each format."""

from dataclasses import dataclass

from boundcalc.report import latex
from boundcalc.report.document import Document, Grid, Inline, Paragraph, Styled, joined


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
