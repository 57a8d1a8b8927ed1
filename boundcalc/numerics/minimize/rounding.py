"""Certified results in ordinary numbers that, as written, still meet the assumptions."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType
from typing import TypeVar

import sympy as sp

from boundcalc.expr.enclosure import enclose
from boundcalc.numerics.decimals import DIGITS, Toward, as_formula, context, to_decimal, to_double
from boundcalc.numerics.evaluation import decimal_bounds
from boundcalc.numerics.minimize.problem import PRECISION, MinimisationProblem, Minimum, Point

_NEAR_ZERO = Fraction(1, 10**9)
_T = TypeVar("_T")

_MOST_TRIALS = 125  # for each number of digits
_WAYS: tuple[Toward, ...] = ("nearest", "up", "down")


def short_end(end: Decimal, other: Decimal | int | None, inward: Toward, digits: int) -> Decimal:
    """The end of a range, rounded into it with as many more digits as that takes.

    >>> short_end(Decimal("3.14159165"), Decimal("3.14159365"), "up", 6)
    Decimal('3.141592')
    """
    while True:
        short = context(digits, inward).create_decimal(end)
        if other is None or min(end, other) <= short <= max(end, other):
            return short
        digits += 1


def short_point(
    problem: MinimisationProblem, point: Point, level: Fraction | float, digits: int
) -> Mapping[str, Decimal] | None:
    """The real coordinates with at least `digits` digits, feasible and with a value ≤ `level`.

    None if there are no such decimals, as under x = 1/3.
    """
    values = {x.name: enclose(point[x.name], {}, PRECISION) for x in problem.reals}
    for length in range(digits, max(digits, DIGITS) + 1):
        ways = {k: [to_decimal(v, length, way) for way in _WAYS] for k, v in values.items()}
        for short in _combinations(ways):
            exact = {name: as_formula(x) for name, x in short.items()}
            if _is_good(problem, {**point, **exact}, level):
                return short
    return None


def double_point(
    problem: MinimisationProblem, point: Point, level: Fraction | float
) -> Mapping[str, float] | None:
    """The same in doubles, each of which means its shortest decimal."""
    ways = {}
    for x in problem.reals:
        nearest = to_double(enclose(point[x.name], {}, PRECISION))
        if nearest is None:
            return None
        ways[x.name] = [nearest + steps * math.ulp(nearest) for steps in (0, 1, -1, 2, -2)]
    for doubles in _combinations(ways):
        if _is_good(
            problem, {**point, **{k: sp.Rational(repr(x)) for k, x in doubles.items()}}, level
        ):
            return doubles
    short = short_point(problem, point, level, DIGITS - 3)
    return None if short is None else {name: float(x) for name, x in short.items()}


def _combinations(ways: Mapping[str, list[_T]]) -> Iterator[dict[str, _T]]:
    choices = itertools.product(*map(dict.fromkeys, ways.values()))
    return (dict(zip(ways, each, strict=True)) for each in itertools.islice(choices, _MOST_TRIALS))


def _is_good(problem: MinimisationProblem, point: Point, level: Fraction | float) -> bool:
    value = problem.value_at(point)
    return value is not None and value.upper <= level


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

    def numbers(self, negated: bool) -> tuple[float | None, str, str]:
        """`value`, `lower` and `upper`, or those of the negative."""
        if not negated:
            return self.value, self.lower, self.upper
        ends = (
            end[1:] if end[0] == "-" else "-" * (end != "0") + end
            for end in (self.upper, self.lower)
        )
        return self.value and -self.value, next(ends), next(ends)


def round_minimum(
    problem: MinimisationProblem, found: Minimum, attained: bool | None
) -> RoundedMinimum:
    argmin = {x.name: as_number(found.argmin[x.name], x in problem.integers) for x in problem.over}
    doubles = None
    if found.attained is not False:
        top = Fraction(found.value.upper)
        doubles = double_point(problem, found.argmin, allowed_value(found, top + abs(top) / 10**9))
    if not found.attained:  # Null stands for ∞, so what runs off below the doubles must be 0.
        argmin |= {k: 0.0 for k, x in argmin.items() if x is None and abs(found.argmin[k]) < 1}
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
    if choice in (sp.oo, -sp.oo):
        return float(choice)
    return int(choice) if whole else to_double(enclose(choice, {}, 256))


def allowed_value(found: Minimum, upper: Fraction | float) -> Fraction | float:
    """The most that a rounded point may give: `upper`, or an absolute tolerance near 0."""
    return max(upper, _NEAR_ZERO) if found.lower.lower <= 0 <= found.value.upper else upper
