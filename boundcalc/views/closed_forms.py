"""What `solve` and `optimize` share where a closed form stands beside an order, or in its place."""

from collections.abc import Sequence
from typing import Any

from boundcalc.catalog import Question
from boundcalc.expr import Relation
from boundcalc.orders.outcome import Outcome
from boundcalc.report.document import Block, Inline, Paragraph, Styled
from boundcalc.views.orders import scope_note, setting_to_dict, stopped, when_of


def provided_that(provided: Sequence[Relation]) -> Inline:
    return (", provided ", when_of(provided)) if provided else ""


def setting_json(question: Question, outcome: Outcome[Any], has_form: bool) -> dict[str, Any]:
    """With a closed form the question is answered, and `reason` would say that it is not."""
    found = setting_to_dict(question, outcome)
    return {"rate_reason" if has_form and key == "reason" else key: found[key] for key in found}


def closing_notes(
    question: Question, outcome: Outcome[Any], has_form: bool, hinted: Inline, explain: bool
) -> list[Block]:
    """Where the answer holds, and what would put an order beside a closed form."""
    notes: list[Inline] = []
    if has_form and outcome.reason and (explain or outcome.hints):
        notes.append(("No rate is given: ", stopped(outcome, hinted)))
    if not has_form or any(case.answer for case in outcome.cases):
        return [*(Paragraph(Styled(n, "quiet")) for n in notes), scope_note(question, outcome)]
    if question.assume:
        notes.insert(0, ("Assuming ", when_of(question.assume), "."))
    return [Paragraph(Styled(note, "quiet")) for note in notes]
