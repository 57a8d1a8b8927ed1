"""`solve` for a symbolic target: the order of the sample size."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from boundcalc.api import orders
from boundcalc.api.numeric import question_rows
from boundcalc.api.rate import RateCase
from boundcalc.catalog import Question
from boundcalc.catalog.roles import SIZES
from boundcalc.catalog.setting import order_setting
from boundcalc.expr import Relation
from boundcalc.orders.sample_size import ThresholdOrder, find_threshold, is_free_to_shrink
from boundcalc.report.document import Block, Document, Fields, Grid, Inline, Paragraph


@dataclass(frozen=True, repr=False)
class SampleOrder(orders.OrderAnswer):
    """`rate` is the order of the least (or largest) value that meets the target."""

    question: Question
    _unknown: sp.Symbol
    _outcome: orders.Outcome[ThresholdOrder]

    @property
    def value(self) -> None:
        """A symbolic target has no numeric answer."""

    @property
    def rate(self) -> sp.Expr | None:
        return self.cases[0].rate if len(self.cases) == 1 else None

    @property
    def cases(self) -> tuple[RateCase, ...]:
        return tuple(RateCase(c.when, c.answer and c.answer.rate) for c in self._outcome.cases)

    def _json(self) -> dict[str, Any]:
        return {
            "status": "unknown" if self._outcome.reason else "proved",
            "value": None,
            "rate": orders.python_of(self.rate),
            "cases": [
                self._outcome.conditions(case)
                | {"rate": orders.python_of(case.answer and case.answer.rate)}
                for case in self._outcome.cases
            ],
            **orders.setting_to_dict(self.question, self._outcome),
        }

    def _shown(self, found: ThresholdOrder | None) -> Inline:
        if found is None:
            return "unknown"
        small = (", for small ", self.question.extra[0].expr) if found.small else ""
        return (self._unknown, " ≍ ", found.rate, small)

    def _document(self, explain: bool) -> Document:
        outcome, question = self._outcome, self.question
        rows = question_rows(question)
        rows.append(("target", question.extra[0].expr))
        blocks: list[Block] = []
        if outcome.sole is not None:
            rows.append(
                ("met from" if outcome.sole.least else "met up to", self._shown(outcome.sole))
            )
        elif len(outcome.cases) > 1:
            cases = ((outcome.label(c), self._shown(c.answer)) for c in outcome.cases)
            blocks.append(Grid(("When", "Threshold"), tuple(cases)))
        blocks += orders.unknown_note(
            outcome, outcome.with_hints and self._shown(outcome.with_hints)
        )
        for found in (case.answer for case in outcome.cases if explain and case.answer):
            blocks.append(
                orders.explained(found.meets, "Well past the threshold, the bound", "the target")
            )
            blocks.append(
                orders.explained(found.misses, "Well short of it, the target", "the bound")
            )
        if outcome.sole is not None and outcome.sole.floored:
            then = "a constant is needed" if outcome.sole.least else "no whole value may meet it"
            blocks.append(Paragraph(f"Where that is below a constant, {then}."))
        return (Fields(tuple(rows)), *blocks, orders.scope_note(question, outcome))


def sample_order(
    question: Question, unknown: sp.Symbol, target: sp.Expr, timeout: float | None
) -> SampleOrder:
    setting = order_setting(question)
    tracked = [unknown, *setting.variables, *sorted(target.free_symbols, key=str)]
    setting = replace(setting, variables=tuple(dict.fromkeys(tracked)))
    expr = question.bounds[0].expr
    settings = [] if unknown == setting.large else [setting]
    if unknown == setting.large or unknown.name in SIZES:
        # A sample size is asked for a small target, and only then is log(1/ε) positive.
        small = [Relation(target, "<=", sp.exp(-1))] if is_free_to_shrink(target, setting) else []
        settings.insert(0, replace(setting, large=unknown).assuming(*small))
    outcomes = list[orders.Outcome[ThresholdOrder]]()
    for each in settings:  # T may be asked for as a least value, or as a largest one.
        outcomes.append(
            orders.searched(each, lambda s: find_threshold(expr, unknown, target, s), timeout)
        )
        if outcomes[-1].reason is None:
            break
    outcome = outcomes[0] if outcomes[-1].reason else outcomes[-1]
    return SampleOrder(question, unknown, outcome)
