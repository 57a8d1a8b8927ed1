"""Exact thresholds of two bounds in one symbol, and the worked examples of `compare`."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import sympy as sp

from boundcalc.api.inputs import ask
from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.expr.relation import linked
from boundcalc.numerics import having_values
from boundcalc.numerics.thresholds.least_integer import threshold
from boundcalc.orders import Setting, find_rate
from boundcalc.report.document import Inline, Styled
from boundcalc.syntax import to_python
from boundcalc.timeout import within

CROSSOVER, LEFT, RIGHT = "crossover", "left", "right"


@dataclass(frozen=True)
class Crossings:
    """`found` has each threshold that was settled, None if there is none; `open` has the rest.

    `last` is the largest n that counts, if any. `unchecked` tie n to symbols without a value.
    """

    n: sp.Symbol
    found: Mapping[str, int | None]
    open: Mapping[str, str]
    last: Mapping[str, int | None]
    unchecked: tuple[Relation, ...]

    def to_dict(self) -> dict[str, Any]:
        # Null says that there is no such n, so a threshold that is not settled has no key.
        return {
            **{key: value for key, value in self.found.items() if key == CROSSOVER},
            "nonvacuous": {key: value for key, value in self.found.items() if key != CROSSOVER},
            **({"undecided": dict(self.open)} if self.open else {}),
            **({"unchecked": list(map(to_python, self.unchecked))} if self.unchecked else {}),
        }

    def shown(self, key: str) -> Inline:
        if key in self.open:
            return Styled("unknown", "warn")
        return "never" if self.found[key] is None else self.found[key]


@dataclass(frozen=True)
class Example:
    values: Mapping[str, sp.Expr]
    rates: tuple[sp.Expr | None, ...]
    crossings: Crossings


def crossings_of(
    question: Question, timeout: float | None, effort: float = math.inf
) -> Crossings | None:
    """The thresholds, if both bounds have constants and only the large variable is left."""
    left, right = question.bounds
    n = question.large
    free = left.expr.free_symbols | right.expr.free_symbols
    if n is None or free != {n} or not (left.explicit and right.explicit):
        return None
    claims = {
        CROSSOVER: (left.expr, right.expr, ()),
        # Each bound is below 1 under its own assumptions, not under the other's.
        LEFT: (left.expr, sp.S.One, set(right.assume) - set(left.assume)),
        RIGHT: (right.expr, sp.S.One, set(left.assume) - set(right.assume)),
    }
    found: dict[str, int | None] = {}
    last: dict[str, int | None] = {}
    reasons = {}

    def search() -> None:
        for key, (lesser, greater, foreign) in claims.items():
            assume = [r for r in question.assume if r not in foreign]
            assume += having_values(
                (left.guards if key != RIGHT else ()) + (right.guards if key != LEFT else ())
            )
            try:
                claim = Relation(lesser, "<", greater)
                found[key], last[key] = threshold(claim, n, assume, question.integers)
            except Undecided as stop:
                reasons[key] = str(stop)

    try:
        within(timeout, search, effort)
    except Undecided as stop:
        reasons |= {key: str(stop) for key in claims if key not in found}
    unchecked = tuple(r for r in linked(question.assume, [n]) if r.free_symbols != {n})
    return Crossings(n, found, reasons, last, unchecked)


def examples_of(question: Question, timeout: float | None) -> Iterator[Example]:
    """The comparison at the example values of the theorem file, when the user gave none."""
    if question.values:
        return
    symbols = {name for bound in question.originals for name in bound.symbols}
    for example in next((bound.examples for bound in question.originals if bound.examples), ()):
        values = {name: value for name, value in example.items() if name in symbols}
        try:
            posed = ask(question.originals, values, assume=question.assume, load=question.catalog)
            crossings = crossings_of(posed, timeout)
            if crossings is None:
                return
            setting = order_setting(posed)
            rates = tuple(_rate(bound.expr, setting, timeout) for bound in posed.bounds)
        except BoundcalcError:
            continue  # The example breaks an assumption of the other bound, or the user's.
        yield Example(values, rates, crossings)


def _rate(expr: sp.Expr, setting: Setting, timeout: float | None) -> sp.Expr | None:
    try:
        first, *others = within(timeout, lambda: find_rate(expr, setting))
    except Undecided:
        return None
    return None if others or first.answer is None else first.answer.rate
