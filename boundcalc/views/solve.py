"""The value at which a bound meets a numeric target."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import sympy as sp

from boundcalc.catalog import Question
from boundcalc.expr import Relation
from boundcalc.numerics.evaluation import decimal_text
from boundcalc.numerics.minimize.rounding import short_end
from boundcalc.numerics.thresholds.solution_set import End
from boundcalc.numerics.thresholds.target import Solutions
from boundcalc.report.document import Block, Document, Inline, Paragraph, Styled, joined
from boundcalc.syntax import to_python
from boundcalc.views.question import question_fields, shown_value, unchecked_note

_LONGEST_INTEGER_SHOWN = 10**24


@dataclass(frozen=True)
class SolutionView:
    question: Question
    unknown: sp.Symbol
    found: Solutions
    for_good: bool  # The unknown is a sample size, from which on the target must stay met.
    usable: tuple[Relation, ...]
    unchecked: tuple[Relation, ...]

    def json(self, value: int | float | None, exact: sp.Expr | None) -> dict[str, Any]:
        return {
            "formula": to_python(self.question.originals[0].expr),
            "for": self.unknown.name,
            "target": to_python(self.question.extra[0].expr),
            "value": value,
            **({} if exact is None else {"exact": to_python(exact)}),
            "side": self.found.side,
            "ranges": [list(map(_end_text, ends)) for ends in self.found.ranges],
            **({"excluded": ["0"]} if self.found.skips_zero else {}),
            "unchecked": [to_python(relation) for relation in self.unchecked],
        }

    def document(self, explain: bool) -> Document:
        blocks: list[Block] = [
            question_fields(self.question, self.usable),
            Paragraph(self._verdict()),
        ]
        found = self.found
        if found.ranges and (explain or not found.one_sided):
            blocks.append(
                Paragraph(("It is met for ", joined(map(self._range, found.ranges), " and "), "."))
            )
        if explain:
            blocks.append(Paragraph(self._method()))
        return (*blocks, *unchecked_note(self.unchecked))

    def _verdict(self) -> Inline:
        x, found = self.unknown, self.found
        goal = ("at or below ", shown_value(self.question.extra[0].expr))
        if found.best is not None:
            ends = next(ends for ends in found.ranges if found.best in ends)
            shown = self._shown(ends, found.side == "least")
            best = Styled((x, " = ", shown), "strong")
            verb = "stays" if self.for_good else "is"
            is_last = found.side == "least" and ends != found.ranges[0]
            start = "from" if verb == "stays" else "of the last range in" if is_last else "for"
            is_cut = isinstance(found.best, int) and shown is not found.best
            note = " (rounded; --json has every digit)" if is_cut else ""
            return (
                f"The {found.side} ",
                x,
                f" {start} which the bound {verb} ",
                goal,
                ": ",
                best,
                note,
            )
        if self.for_good and found.ranges != ((None, None),):
            return (
                "There is ",
                Styled(("no ", x), "bad"),
                " from which the bound stays ",
                goal,
                ".",
            )
        if found.ranges:
            return ("The bound is ", goal, f" with no {found.side} such ", x, ".")
        return ("There is ", Styled(("no ", x), "bad"), " for which the bound is ", goal, ".")

    def _range(self, ends: tuple[End, End]) -> Inline:
        low, high = ends
        if low is None and high is None:
            return ("every ", self.unknown)
        if low == high:
            return (self.unknown, " = ", self._shown(ends, True))
        up, down = (" < " if end == 0 and self.found.skips_zero else " ≤ " for end in ends)
        below = () if low is None else (self._shown(ends, True), up)
        return (below, self.unknown, () if high is None else (down, self._shown(ends, False)))

    def _shown(self, ends: tuple[End, End], is_lower_end: bool) -> Inline:
        """An end of a range, in digits that meet the target as they stand."""
        end, other = ends if is_lower_end else ends[::-1]
        if end in self.found.points:
            return shown_value(self.found.points[end])
        if end is None or (isinstance(end, int) and end < _LONGEST_INTEGER_SHOWN):
            return end
        return short_end(Decimal(end), other, "up" if is_lower_end else "down", 6)

    def _method(self) -> Inline:
        return (
            "An expansion with a certified remainder settles all extreme values of ",
            self.unknown,
            ", and interval arithmetic the rest, box by box. No value is sampled.",
        )


def _end_text(end: End) -> str | None:
    return None if end is None else str(end) if isinstance(end, int) else decimal_text(end)
