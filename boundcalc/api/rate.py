"""`rate`: the simplest order of a bound."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from boundcalc.api.answer import OrderAnswer, public
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask
from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import require_type
from boundcalc.orders import find_rate
from boundcalc.orders.outcome import Outcome, RateCase, run_search
from boundcalc.orders.rates import Order
from boundcalc.report.document import Document
from boundcalc.timeout import DEFAULT_TIMEOUT
from boundcalc.views.orders import rate_document, rate_json


@dataclass(frozen=True, repr=False)
class Rate(OrderAnswer):
    """`expr` is the rate, without O(). It is None if it takes several `cases`, or is undecided."""

    question: Question
    _outcome: Outcome[Order]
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

    def _rate_of(self, order: Order | None) -> sp.Expr | None:
        return None if order is None else order.soft if self._soft else order.rate

    def _json(self) -> dict[str, Any]:
        return rate_json(self.question, self._outcome, self._soft)

    def _document(self, explain: bool) -> Document:
        return rate_document(self.question, self._outcome, self._soft, explain)


@public("expr", "rate", "cases")
def rate(
    bound: Bound,
    /,
    *,
    soft: bool = False,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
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
    domains: dict[str, Any] = {"real": real, "nonnegative": nonnegative, "whole": whole}
    question = ask([bound], symbols, values=values, assume=assume, vars=vars, load=load, **domains)
    expr = question.bounds[0].expr
    outcome = run_search(order_setting(question), lambda s: find_rate(expr, s), timeout)
    return Rate(question, outcome, soft)
