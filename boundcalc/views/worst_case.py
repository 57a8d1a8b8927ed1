"""The worst case of a recursion: its order in each case, and an explicit bound."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from boundcalc.catalog import Question
from boundcalc.catalog.recursion_question import RecursionQuestion
from boundcalc.expr import Relation, substitute
from boundcalc.orders.cases import Case
from boundcalc.orders.outcome import Outcome
from boundcalc.recursions.explicit import ExplicitBound
from boundcalc.recursions.worst_case import WorstOrder
from boundcalc.report.document import BigO, Block, Document, Fields, Grid, Inline, Paragraph, Tree
from boundcalc.syntax import to_latex, to_text
from boundcalc.views.links import Row
from boundcalc.views.orders import (
    case_conditions,
    case_label,
    scope_note,
    setting_to_dict,
    unknown_note,
    when_of,
)
from boundcalc.views.question import python_of
from boundcalc.views.recur import (
    explained_proofs,
    proofs_json,
    recursion_json,
    recursion_rows,
    standing_rows,
)


def in_setting(question: Question, outcome: Outcome[Any]) -> Question:
    """The question with the constants of the search, which has neither the index nor an entry."""
    return replace(question, constants=tuple(sorted(outcome.setting.constants, key=str)), held=())


@dataclass(frozen=True)
class WorstCaseView:
    """`bounds` has one for each case, if there are several and no `bound` serves for all."""

    posed: RecursionQuestion
    outcome: Outcome[WorstOrder]
    bound: ExplicitBound | None = None
    bounds: tuple[ExplicitBound | None, ...] = ()

    def formula(self, bound: ExplicitBound | None) -> sp.Expr | None:
        """At the value of the horizon, if it was given one."""
        return None if bound is None else substitute(bound.formula, self.posed.shown)

    def bound_in(self, index: int) -> ExplicitBound | None:
        return self.bounds[index] if index < len(self.bounds) else self.bound

    @property
    def reason(self) -> str | None:
        if self.outcome.reason:
            return self.outcome.reason
        loose = next((c for c in self.outcome.cases if c.answer and not c.answer.is_tight), None)
        if loose is None:
            return None
        when = f" when {' and '.join(map(to_text, loose.when))}" if loose.when else ""
        return f"only an upper order was shown{when}, so the worst case may be smaller"

    def json(self) -> dict[str, Any]:
        outcome, rate = self.outcome, rate_of(self.outcome.sole)

        def case_json(index: int, case: Case[WorstOrder]) -> dict[str, Any]:
            return {
                **case_conditions(outcome, case),
                "rate": python_of(rate_of(case.answer)),
                "upper": python_of(upper_of(case.answer)),
                "bound": python_of(self.formula(self.bound_in(index))),
            }

        return {
            "status": "unknown" if self.reason else "proved",
            **recursion_json(self.posed),
            "rate": python_of(rate),
            "latex": None if rate is None else to_latex(rate),
            "upper": python_of(upper_of(outcome.sole)),
            "cases": [case_json(*pair) for pair in enumerate(outcome.cases)],
            "bound": python_of(self.formula(self.bound)),
            **({"bound_proof": proofs_json(self.bound.proofs)} if self.bound else {}),
            **setting_to_dict(in_setting(self.posed.question, outcome), outcome),
            **({"reason": self.reason} if self.reason else {}),
        }

    def document(self, explain: bool) -> Document:
        outcome, rows = self.outcome, recursion_rows(self.posed)
        blocks: list[Block] = []
        if len(outcome.cases) > 1:
            cases = ((case_label(outcome, c), _shown(c.answer)) for c in outcome.cases)
            blocks.append(Grid(("When", ("Worst ", self._entry)), tuple(cases)))
        elif outcome.sole is not None:
            rows.append(
                ("worst case" if outcome.sole.is_tight else "at most", BigO(upper_of(outcome.sole)))
            )
        bounds: list[Row] = [("bound", self._inequality(self.bound))] if self.bound else []
        for case, bound in zip(outcome.cases, self.bounds, strict=False):
            bounds += [(("if ", when_of(case.when)), self._inequality(bound))] if bound else []
        if blocks and bounds:
            blocks.append(Fields(tuple(bounds)))
        elif bounds:
            rows += bounds
        blocks += unknown_note(
            outcome, outcome.with_hints and ("it is ", _shown(outcome.with_hints))
        )
        if self.reason and not outcome.reason:
            blocks.append(Paragraph(f"{self.reason[0].upper()}{self.reason[1:]}."))
        blocks += self._explained() if explain else []
        question = in_setting(self.posed.question, outcome)
        return (Fields(tuple(rows)), *blocks, scope_note(question, outcome))

    @property
    def _entry(self) -> sp.Symbol:
        return self.posed.recursion.named(self.posed.horizon)

    def _inequality(self, bound: ExplicitBound) -> Relation:
        at = substitute(self.posed.horizon, self.posed.shown)
        return Relation(self.posed.recursion.named(at), "<=", self.formula(bound))

    def _explained(self) -> list[Block]:
        blocks: list[Block] = []
        for case in self.outcome.cases:
            if found := case.answer:
                sign = " ≍ " if found.is_tight else " ≲ "
                when = (" when ", when_of(case.when)) if case.when else ""
                headline = ("The worst ", self._entry, sign, found.order.rate, when, ":")
                blocks.append(Tree(headline, tuple(map(Tree, found.reasons))))
        for bound in filter(None, (self.bound, *self.bounds)):
            blocks.append(Paragraph(("The proof of ", self._inequality(bound), ":")))
            blocks += explained_proofs(self.posed.recursion, bound.proofs)
            blocks.append(Fields(tuple(standing_rows(bound.proofs))))
        return blocks


def upper_of(found: WorstOrder | None) -> sp.Expr | None:
    return None if found is None else found.order.rate


def rate_of(found: WorstOrder | None) -> sp.Expr | None:
    """The order of the worst case, if it is shown both ways."""
    return found.order.rate if found is not None and found.is_tight else None


def _shown(found: WorstOrder | None) -> Inline:
    if found is None:
        return "unknown"
    rate = found.order.rate
    return (rate if rate == 0 else BigO(rate), "" if found.is_tight else ", at most")
