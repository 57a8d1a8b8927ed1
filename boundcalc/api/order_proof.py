"""`prove "A <~ B"`: a claim up to a constant factor."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from boundcalc.api import orders
from boundcalc.api.answer import ANSWERED, FAILED, UNDECIDED
from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.orders import OrderProof, prove_order
from boundcalc.orders.evidence import DominanceProof, RefutingPath
from boundcalc.report.document import Block, Document, Paragraph, Style, Styled
from boundcalc.syntax import to_python

LOOKS: dict[str, tuple[int, Style]] = {
    "proved": (ANSWERED, "good"),
    "refuted": (FAILED, "bad"),
    "unknown": (UNDECIDED, "warn"),
}


@dataclass(frozen=True, repr=False)
class RateProof(orders.OrderAnswer):
    """`status` is proved, refuted or unknown. `witness` maps each variable to its path."""

    question: Question
    _outcome: orders.Outcome[DominanceProof | RefutingPath]

    @property
    def status(self) -> str:
        return self._proof.status

    @property
    def witness(self) -> dict[str, sp.Expr] | None:
        found = self._proof.deciding.answer
        return dict(found.values) if isinstance(found, RefutingPath) else None

    @property
    def reason(self) -> str | None:
        """What left the claim undecided. One refuted case settles it, whatever the others are."""
        return super().reason if self.status == "unknown" else None

    @property
    def exit_status(self) -> int:
        return LOOKS[self.status][0]

    @property
    def _proof(self) -> OrderProof:
        return OrderProof(self._outcome.cases)

    def _json(self) -> dict[str, Any]:
        claim = " <~ ".join(to_python(bound.expr) for bound in self.question.bounds)
        setting = orders.setting_to_dict(self.question, self._outcome)
        parts = (self._proof.to_dict(), setting)
        first, last = parts if self.status == "unknown" else parts[::-1]
        return {"status": self.status, "claim": claim, **first, **last}

    def _document(self, explain: bool) -> Document:
        left, right = (bound.expr for bound in self.question.bounds)
        headline = Styled(f"{self.status.capitalize()}: ", LOOKS[self.status][1])
        blocks: list[Block] = [Paragraph((headline, left, " ≲ ", right))]
        case = self._proof.deciding
        if isinstance(case.answer, RefutingPath):
            when = (" for ", orders.when_of(case.when)) if case.when else ""
            blocks.append(Paragraph(("It fails", when, ": ", orders.path_of(case.answer), ".")))
        elif case.answer is None:
            hinted = self._outcome.with_hints
            then = hinted and (
                "it is proved" if isinstance(hinted, DominanceProof) else "it is refuted"
            )
            blocks.append(Paragraph(orders.stopped(self._outcome, then)))
        for each in self._outcome.cases if explain and self.status == "proved" else ():
            blocks += [Paragraph(("When ", orders.when_of(each.when), ":"))] if each.when else []
            blocks += [orders.explained(each.answer, left, right)] if each.answer else []
        return (*blocks, orders.scope_note(self.question, self._outcome))


def prove_rate(question: Question, timeout: float | None) -> RateProof:
    left, right = (bound.expr for bound in question.bounds)
    outcome = orders.searched(
        order_setting(question), lambda setting: prove_order(left, right, setting).cases, timeout
    )
    return RateProof(question, outcome)
