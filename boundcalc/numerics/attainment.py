"""From the best point of a search to the point that it stands for, and whether that is allowed."""

from dataclasses import replace
from fractions import Fraction

import sympy as sp

from boundcalc.formula.intervals import Interval, enclose, holds, sign_at
from boundcalc.formula.intervals_arithmetic import Undefined
from boundcalc.numerics.claim import rational
from boundcalc.numerics.decimals import as_formula, to_decimal
from boundcalc.numerics.problem import PRECISION, Minimum, Point, Problem

_NEAR = sp.Rational(1, 10**9)  # relative
_FAR = 1 << 64


def tidied(problem: Problem, best: Minimum, bits: int) -> Minimum:
    """Move to a limit or a short number nearby that does as well, to within 2^−bits."""
    top = Fraction(best.value.upper)
    level = top + abs(top) / (1 << (bits if len(problem.over) == 1 else 60))
    reals = [x for x in problem.over if x not in problem.integers]
    for x in reals:
        for choice in _nearby(problem, x, best.argmin[x.name]):
            point = {**best.argmin, x.name: choice}
            value = _settled_value(problem, point)
            if value is not None and value.upper <= level:
                best = replace(best, argmin=point, value=value)
                break
    return replace(best, attained=_attained(problem, best, reals, top + abs(top) / (1 << bits)))


def _nearby(problem: Problem, x: sp.Symbol, here: sp.Expr) -> list[sp.Expr]:
    value = enclose(here, {}, PRECISION)
    simple = rational(Fraction(value.lower).limit_denominator(1000))
    choices = [*problem.limits(x), simple, as_formula(to_decimal(value, 10))]
    return [c for c in choices if c is not None and sign_at(_NEAR**2 - (c / here - 1) ** 2) == 1]


def _settled_value(problem: Problem, point: Point) -> Interval | None:
    """The value, unless the point is so close to a jump that it may be on either side."""
    value = problem.value_at(point)
    return value if value is not None and (not value.sign or value.is_narrow(100)) else None


def _attained(
    problem: Problem, best: Minimum, reals: list[sp.Symbol], level: Fraction
) -> bool | None:
    point = best.argmin
    if not all(holds(relation, point) for relation in problem.assume):
        return False
    if len(problem.over) > 1 and any(_runs_off(problem, point, x, level) for x in problem.over):
        return None
    around = {
        **point,
        **{x.name: (point[x.name] * (1 - _NEAR), point[x.name] * (1 + _NEAR)) for x in reals},
    }
    if any(r.op == "<" and not holds(r, around) for r in problem.assume):
        return False
    return _beside_jump(problem, best, reals, around, level)


def _runs_off(problem: Problem, point: Point, x: sp.Symbol, level: Fraction) -> bool:
    """Whether a far larger or far smaller x does as well, so that no x may be the best."""
    factors = [_FAR] if x in problem.integers else [_FAR, sp.Rational(1, _FAR)]
    values = (problem.value_at({**point, x.name: point[x.name] * factor}) for factor in factors)
    return any(value is not None and value.upper <= level for value in values)


def _beside_jump(
    problem: Problem, best: Minimum, reals: list[sp.Symbol], around: Point, level: Fraction
) -> bool | None:
    """⌊x⌋ + 1/x nears its infimum as x rises to 1, and jumps away just there."""
    steps = [s for s in problem.expr.atoms(sp.floor, sp.ceiling) if s.has(*reals)]
    try:
        jumping = [s for s in steps if enclose(s, around, PRECISION).exact is None]
        if not jumping or all(sign_at(s - s.args[0], best.argmin) == 0 for s in jumping):
            return True
    except Undefined:
        return None
    if len(problem.over) == 1:
        (x,) = reals
        for choice in _nearby(problem, x, best.argmin[x.name]):
            point = {x.name: choice}
            value = _settled_value(problem, point)
            if value is not None and all(sign_at(s - s.args[0], point) == 0 for s in jumping):
                return value.upper <= level
    return None
