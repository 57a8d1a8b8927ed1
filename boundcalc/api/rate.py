"""`rate`: the simplest order of a bound."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from boundcalc.api import orders
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask
from boundcalc.api.numeric import question_rows
from boundcalc.api.public import public
from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import require_type
from boundcalc.expr import Relation
from boundcalc.orders import find_rate
from boundcalc.orders.rates import Order
from boundcalc.report.document import BigO, Block, Document, Fields, Grid, Inline, joined
from boundcalc.syntax import to_latex, to_python
from boundcalc.timeout import DEFAULT_TIMEOUT


@dataclass(frozen=True)
class RateCase:
    """The rate for the constants that meet `when`; None where it is undecided."""

    when: tuple[Relation, ...]
    rate: sp.Expr | None


@dataclass(frozen=True, repr=False)
class Rate(orders.OrderAnswer):
    """`expr` is the rate, without O(). It is None if it takes several `cases`, or is undecided."""

    question: Question
    _outcome: orders.Outcome[Order]
    _soft: bool

    @property
    def expr(self) -> sp.Expr | None:
        return self._rate_of(self._outcome.sole)

    @property
    def rate(self) -> sp.Expr | None:
        """The same as `expr`, under its name in JSON."""
        return self.expr

    @property
    def cases(self) -> tuple[RateCase, ...]:
        return tuple(RateCase(c.when, self._rate_of(c.answer)) for c in self._outcome.cases)

    def _json(self) -> dict[str, Any]:
        answers = [case.answer for case in self._outcome.cases]
        hidden = [log for order in answers if order and self._soft for log in order.hidden]
        return {
            "status": "unknown" if self.reason else "proved",
            "formula": to_python(self.question.bounds[0].expr),
            "rate": orders.python_of(self.expr),
            "latex": None if self.expr is None else to_latex(self.expr),
            "cases": [
                {
                    **self._outcome.conditions(case),
                    "rate": orders.python_of(self._rate_of(case.answer)),
                    "certificate": case.answer and case.answer.upper.to_dict(),
                }
                for case in self._outcome.cases
            ],
            **({"hidden": list(map(to_python, dict.fromkeys(hidden)))} if self._soft else {}),
            **orders.setting_to_dict(self.question, self._outcome),
        }

    def _rate_of(self, order: Order | None) -> sp.Expr | None:
        return None if order is None else order.soft if self._soft else order.rate

    def _shown(self, order: Order | None) -> Inline:
        if order is None:
            return "unknown"
        if order.rate == 0:
            return order.rate
        if self._soft and order.hidden:
            return (BigO(order.soft, "soft"), ", hiding ", joined(order.hidden))
        return BigO.facing(self.question.originals[0].direction, order.rate)

    def _document(self, explain: bool) -> Document:
        outcome = self._outcome
        rows = question_rows(self.question)
        blocks: list[Block] = []
        if len(outcome.cases) > 1:
            cases = ((outcome.label(c), self._shown(c.answer)) for c in outcome.cases)
            blocks.append(Grid(("When", "Rate"), tuple(cases)))
        elif outcome.sole is not None:
            rows.append(("rate", self._shown(outcome.sole)))
        then = outcome.with_hints and ("the rate is ", self._shown(outcome.with_hints))
        blocks += orders.unknown_note(outcome, then)
        for order in (case.answer for case in outcome.cases if explain and case.answer):
            blocks.append(orders.explained(order.upper, "The bound", order.rate, "≍"))
        return (Fields(tuple(rows)), *blocks, orders.scope_note(self.question, outcome))


@public("expr", "rate", "cases")
def rate(
    bound: Bound,
    /,
    *,
    soft: bool = False,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Any,
) -> Rate:
    """The simplest formula of the same order as a bound, uniformly in its variables.

    >>> rate("n + m + sqrt(n m)").expr
    m + n
    >>> [case.rate for case in rate("thm1", gamma="n^-a", assume="a <= 1", vars="n").cases]
    [log(n)/n**a, 1/sqrt(n)]

    `soft=True` gives the Õ, which hides logarithms:

    >>> rate("log(n)/sqrt(n) + 1/n", soft=True).expr
    1/sqrt(n)
    """
    require_type("soft", soft, bool, "True or False")
    question = ask([bound], symbols, values=values, assume=assume, vars=vars, load=load)
    expr = question.bounds[0].expr
    outcome = orders.searched(order_setting(question), lambda s: find_rate(expr, s), timeout)
    return Rate(question, outcome, soft)
