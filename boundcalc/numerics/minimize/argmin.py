"""A certified minimum in ordinary numbers: decimal bounds, and a feasible point of doubles."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType

import sympy as sp

from boundcalc.expr.enclosure import enclose
from boundcalc.numerics.decimals import to_double
from boundcalc.numerics.evaluation import decimal_bounds
from boundcalc.numerics.minimize.problem import MinimisationProblem, Minimum
from boundcalc.numerics.minimize.rounding import double_point

_NEAR_ZERO = Fraction(1, 10**9)


@dataclass(frozen=True)
class RoundedMinimum:
    """`exact` has the point where no doubles are feasible. `attained` is None if not known."""

    problem: MinimisationProblem
    found: Minimum
    attained: bool | None
    value: float | None
    lower: str
    upper: str
    argmin: Mapping[str, int | float | None]
    exact: Mapping[str, sp.Expr] | None

    @property
    def is_limit(self) -> bool:
        """Whether `argmin` is only approached."""
        return self.found.attained is False


def round_minimum(
    problem: MinimisationProblem, found: Minimum, attained: bool | None
) -> RoundedMinimum:
    argmin = {x.name: as_number(found.argmin[x.name], x in problem.integers) for x in problem.over}
    doubles = None
    if found.attained is not False:
        top = Fraction(found.value.upper)
        doubles = double_point(problem, found.argmin, allowed_value(found, top + abs(top) / 10**9))
    if not found.attained:  # Null stands for ∞, so what runs off below the doubles must be 0.
        argmin |= {name: 0.0 for name, x in argmin.items() if x is None and found.argmin[name] < 1}
    is_rounded = found.attained and doubles is None
    return RoundedMinimum(
        problem,
        found,
        attained,
        0.0 if found.lower.lower <= 0 <= found.value.upper else to_double(found.value),
        decimal_bounds(min(found.lower, found.value, key=lambda each: each.lower))[0],
        decimal_bounds(found.value)[1],
        MappingProxyType({**argmin, **(doubles or {})}),
        MappingProxyType(dict(found.argmin)) if is_rounded else None,
    )


def as_number(choice: sp.Expr, whole: bool) -> int | float | None:
    if choice is sp.oo:
        return math.inf
    return int(choice) if whole else to_double(enclose(choice, {}, 256))


def allowed_value(found: Minimum, upper: Fraction | float) -> Fraction | float:
    """The most that a rounded point may give: `upper`, or an absolute tolerance near 0."""
    return max(upper, _NEAR_ZERO) if found.lower.lower <= 0 <= found.value.upper else upper
