"""`compare`: which of two bounds is better, when, by how much, and from which n on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import sympy as sp

from boundcalc.api import orders
from boundcalc.api.compare_view import ComparisonCase, ComparisonView, own_hypotheses, stops
from boundcalc.api.crossings import (
    CROSSOVER,
    LEFT,
    RIGHT,
    Crossings,
    Example,
    crossings_of,
    examples_of,
)
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask
from boundcalc.api.public import public
from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import Undecided
from boundcalc.orders import comparison as engine
from boundcalc.orders.cases import Case
from boundcalc.report.document import Document
from boundcalc.syntax import to_python
from boundcalc.timeout import DEFAULT_TIMEOUT, within

_SECONDS_FOR_EXTRAS = 3.0


@dataclass(frozen=True, repr=False)
class Comparison(orders.OrderAnswer):
    """`verdict` is smaller, larger, same, incomparable or unknown; None if the `cases` differ.

    `gain` is the order of the largest ratio of the worse bound to the better. `crossover` and
    `nonvacuous` are exact thresholds on n, or None; they need numbers for all other symbols.
    """

    question: Question
    cases: tuple[ComparisonCase, ...]
    _outcome: orders.Outcome[engine.OrderComparison]
    _crossings: Crossings | None
    _examples: tuple[Example, ...]

    @property
    def verdict(self) -> str | None:
        verdict: str | None = self._shared("verdict")
        return verdict

    @property
    def left_rate(self) -> sp.Expr | None:
        return self._shared("left_rate")

    @property
    def right_rate(self) -> sp.Expr | None:
        return self._shared("right_rate")

    @property
    def gain(self) -> sp.Expr | None:
        return self._shared("gain")

    @property
    def crossover(self) -> int | None:
        return None if self._crossings is None else self._crossings.found.get(CROSSOVER)

    @property
    def nonvacuous(self) -> Mapping[str, int | None]:
        found = self._crossings.found if self._crossings else {}
        return MappingProxyType({side: found.get(side) for side in (LEFT, RIGHT)})

    @property
    def reason(self) -> str | None:
        """What left the verdict, or a threshold that was asked for, undecided."""
        reasons = [super().reason, *map(str, stops(self._outcome))]
        # Values are how a user asks for thresholds. Without any, the verdict is the answer.
        if self.question.values and self._crossings:
            reasons += self._crossings.open.values()
        return next(filter(None, reasons), None)

    def _shared(self, name: str) -> Any:
        first, *others = (getattr(case, name) for case in self.cases)
        return first if all(other == first for other in others) else None

    def _json(self) -> dict[str, Any]:
        left, right = self.question.bounds
        return {
            "left": to_python(left.expr),
            "right": to_python(right.expr),
            **_summary(self),
            "cases": [
                self._outcome.conditions(case) | _summary(found)
                for case, found in zip(self._outcome.cases, self.cases, strict=True)
            ],
            **(self._crossings.to_dict() if self._crossings else {}),
            "hypotheses": dict(
                zip(("left_only", "right_only"), own_hypotheses(self.question), strict=True)
            ),
            "examples": [
                {
                    "values": {name: to_python(v) for name, v in example.values.items()},
                    "left_rate": orders.python_of(example.rates[0]),
                    "right_rate": orders.python_of(example.rates[1]),
                    **example.crossings.to_dict(),
                }
                for example in self._examples
            ],
            **({"reason": self.reason} if self.reason else {}),
            **orders.setting_to_dict(self.question, self._outcome),
        }

    def _document(self, explain: bool) -> Document:
        view = ComparisonView(
            self.question, self.cases, self._outcome, self._crossings, self._examples
        )
        return view.document(explain)


def _summary(found: Comparison | ComparisonCase) -> dict[str, Any]:
    formulas = {"left_rate": found.left_rate, "right_rate": found.right_rate, "gain": found.gain}
    return {"verdict": found.verdict} | {k: orders.python_of(v) for k, v in formulas.items()}


@public("verdict", "left_rate", "right_rate", "gain", "crossover", "nonvacuous", "cases")
def compare(
    left: Bound,
    right: Bound,
    /,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Any,
) -> Comparison:
    """Compare two bounds by order and, given numbers for all but n, with their constants.

    >>> found = compare("thm1", "prior")
    >>> found.verdict, found.gain
    ('smaller', sqrt(n)/log(n))
    >>> compare("thm1", "prior", gamma="1/sqrt(n)", M=1, delta=0.01).crossover
    238460179

    The confidence δ is held fixed unless `vars` names it.
    """
    options: dict[str, Any] = {"values": values, "assume": assume, "vars": vars, "load": load}
    question = ask([left, right], symbols, track_confidence=False, **options)
    a, b = (bound.expr for bound in question.bounds)
    outcome = orders.searched(
        order_setting(question), lambda s: engine.compare_orders(a, b, s), timeout
    )
    crossings = crossings_of(
        question, timeout, math.inf if question.values else _SECONDS_FOR_EXTRAS
    )
    cases = tuple(_case(case, timeout) for case in outcome.cases)
    examples = () if crossings else tuple(examples_of(question, timeout))
    return Comparison(question, cases, outcome, crossings, examples)


def _case(case: Case[engine.OrderComparison], timeout: float | None) -> ComparisonCase:
    found = case.answer
    if found is None:
        return ComparisonCase(case.when, "unknown", None, None, None)
    try:
        gain = within(timeout, lambda: engine.largest_gain(case), effort=_SECONDS_FOR_EXTRAS)
    except Undecided:
        gain = None
    return ComparisonCase(case.when, found.verdict, found.left_rate, found.right_rate, gain)
