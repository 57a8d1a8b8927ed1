"""A numeric minimisation problem, and its points."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

import sympy as sp

from boundcalc.enclose.bisection import Range
from boundcalc.enclose.interval import Interval
from boundcalc.expr import build
from boundcalc.expr.enclosure import Undefined, Values, enclose, refine
from boundcalc.expr.nodes.binders import stands_in_binding, with_factors_out
from boundcalc.expr.relation import Relation
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.facts.domain import having_values
from boundcalc.facts.solving import plain_limits
from boundcalc.numerics.claim import SignCondition, all_hold

Point: TypeAlias = Mapping[str, sp.Expr]  # exact constants

PRECISION = 256
COSTLY_BITS = 40  # Of the value, where each step of the search encloses a sum anew.

_COSTLY_PRECISION = 96
_SETTLED_BITS = 100  # A wider enclosure at a point may span a jump, or hide an exact 0.


@dataclass(frozen=True)
class MinimisationProblem:
    """Minimise `expr` over `over`, of which `integers` are whole, under `assume`."""

    expr: sp.Expr
    over: tuple[sp.Symbol, ...]
    assume: tuple[Relation, ...]
    integers: frozenset[sp.Symbol]

    @property
    def reals(self) -> list[sp.Symbol]:
        return [x for x in self.over if x not in self.integers]

    @cached_property
    def claims(self) -> tuple[SignCondition, ...]:
        return tuple(claim for relation in self.assume for claim in SignCondition.all_of(relation))

    @cached_property
    def is_costly(self) -> bool:
        """Whether a real parameter stands in a sum or an integral, so that fewer bits must do."""
        formulas = [*map(with_factors_out, (self.expr, *(claim.slack for claim in self.claims)))]
        return any(stands_in_binding(x, *formulas) for x in self.reals)

    @property
    def precision(self) -> int:
        return _COSTLY_PRECISION if self.is_costly else PRECISION

    def limits(self, x: sp.Symbol) -> tuple[sp.Expr | None, sp.Expr | None]:
        """The exact lower and upper limit that assumptions on x alone set, where they set one."""
        alone = [r for r in self.assume if r.free_symbols == {x}]
        found = [limit for r in alone for limit in plain_limits(r, x)]
        lower = [limit.value for limit in found if not limit.is_upper]
        upper = [limit.value for limit in found if limit.is_upper]
        return build.maximum(*lower) if lower else None, build.minimum(*upper) if upper else None

    def range(self, x: sp.Symbol) -> Range:
        """Rational ends around every allowed x."""
        lower, upper = self.limits(x)
        low = Fraction(0) if lower is None else Fraction(enclose(lower, {}, PRECISION).lower)
        high = math.inf if upper is None else enclose(upper, {}, PRECISION).upper
        if x in self.integers:
            low = Fraction(max(1, math.ceil(low)))
            high = high if high == math.inf else Fraction(math.floor(high))
        if low > high:
            raise self.infeasible()
        return low, high

    def infeasible(self) -> Contradiction:
        """The error for a problem that has no allowed point at which `expr` has a value."""
        return (
            Assumptions(self.assume, self.integers)
            .where(*having_values([self.expr]))
            .contradiction()
        )

    def allows(self, point: Values) -> bool | None:
        """True if the assumptions hold at a point or all over a box, False if nowhere there."""
        return all_hold(claim.at(point) for claim in self.claims)

    def value_at(self, point: Point) -> Interval | None:
        """The value at a point that is certainly feasible; None at any other."""
        if not self.allows(point):
            return None
        bits = COSTLY_BITS if self.is_costly else _SETTLED_BITS
        try:
            value = enclose(self.expr, point, self.precision)
            if value.partial or not value.is_narrow(bits):
                value = refine(self.expr, point, lambda v: v.is_narrow(bits), self.precision)
        except Undefined:
            return None
        return None if value.partial else value


@dataclass(frozen=True)
class Minimum:
    """The infimum lies from `lower` to `value`, the value or the limit at `argmin`.

    If it is not `attained`, `argmin` is what is approached, and may hold 0 or ±oo. None says that
    it is not known whether it is. `plateau` are the ends of a range of optimal values.
    """

    lower: Interval
    value: Interval
    argmin: Point
    attained: bool | None = True
    plateau: tuple[sp.Expr, sp.Expr] | None = None
    may_tie: bool = False  # Whether a point elsewhere may attain what `argmin` only approaches.
