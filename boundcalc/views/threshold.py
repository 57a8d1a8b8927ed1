"""The value at which a bound meets a symbolic target: its closed form and its order."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy as sp

from boundcalc.catalog import Question
from boundcalc.exact.boundary import Boundary
from boundcalc.facts.solving import Limit
from boundcalc.orders.outcome import Outcome
from boundcalc.report.document import Block, Document, Fields, Grid, Inline, Paragraph, Styled
from boundcalc.syntax import to_python
from boundcalc.views.closed_forms import closing_notes, provided_that, setting_json
from boundcalc.views.orders import case_conditions, case_label, explained, unknown_note, when_of
from boundcalc.views.question import python_of, question_rows

if TYPE_CHECKING:
    from boundcalc.orders.sample_size import ThresholdOrder


@dataclass(frozen=True)
class ThresholdView:
    question: Question
    unknown: sp.Symbol
    outcome: "Outcome[ThresholdOrder]"
    exact: Boundary | None

    def json(self) -> dict[str, Any]:
        outcome, exact = self.outcome, self.exact
        return {
            "status": "unknown" if outcome.reason and not exact else "proved",
            "value": None,
            "rate": python_of(outcome.sole and outcome.sole.rate),
            "cases": [
                case_conditions(outcome, c) | {"rate": python_of(c.answer and c.answer.rate)}
                for c in outcome.cases
            ],
            "closed_form": exact
            and {
                "value": to_python(exact.value),
                "side": exact.side,
                "provided": list(map(to_python, exact.provided)),
                **({"among": list(map(to_python, exact.among))} if exact.among else {}),
            },
            **setting_json(self.question, outcome, exact is not None),
        }

    def document(self, explain: bool) -> Document:
        question, outcome, exact = self.question, self.outcome, self.exact
        rows = [*question_rows(question), ("target", question.extra[0].expr)]
        blocks: list[Block] = []
        if exact is not None:
            limit = Styled(
                Limit(exact.value, exact.side == "largest", False).on(self.unknown), "strong"
            )
            among = (", among ", when_of(exact.among)) if exact.among else ""
            rows.append(("met just if", (limit, among, provided_that(exact.provided))))
        if outcome.sole is not None:
            rows.append(
                ("met from" if outcome.sole.least else "met up to", self._order(outcome.sole))
            )
        elif len(outcome.cases) > 1:
            cases = ((case_label(outcome, c), self._order(c.answer)) for c in outcome.cases)
            blocks.append(Grid(("When", "Threshold"), tuple(cases)))
        hinted = outcome.with_hints and self._order(outcome.with_hints)
        blocks += [] if exact else unknown_note(outcome, hinted)
        if explain and exact is not None:
            blocks.append(Paragraph(self._method(exact)))
        for found in (case.answer for case in outcome.cases if explain and case.answer):
            blocks.append(
                explained(found.meets, "Well past the threshold, the bound", "the target")
            )
            blocks.append(explained(found.misses, "Well short of it, the target", "the bound"))
        if outcome.sole is not None and outcome.sole.floored and exact is None:
            is_whole = self.unknown in question.integers
            size = "a constant is needed" if is_whole else "a constant is enough"
            then = size if outcome.sole.least else "no whole value may meet it"
            blocks.append(Paragraph(f"Where that is below a constant, {then}."))
        notes = closing_notes(question, outcome, exact is not None, hinted, explain)
        return (Fields(tuple(rows)), *blocks, *notes)

    def _order(self, found: "ThresholdOrder | None") -> Inline:
        if found is None:
            return "unknown"
        small = (", for small ", self.question.extra[0].expr) if found.small else ""
        return (self.unknown, " ≍ ", found.rate, small)

    def _method(self, exact: Boundary) -> Inline:
        below, above = ("above", "below") if exact.side == "least" else ("below", "above")
        return (
            "The bound equals the target at that value. By steps that keep the sign of their ",
            f"difference, it is {below} the target at every smaller ",
            self.unknown,
            f", and {above} it at every larger one.",
        )
