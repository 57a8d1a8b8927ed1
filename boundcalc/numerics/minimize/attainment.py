"""From the best point of a search to the point that it stands for, and whether that is allowed."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import sympy as sp

from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import substitute
from boundcalc.expr.enclosure import Undefined, Values, enclose, refine, sign_at
from boundcalc.expr.node import operands
from boundcalc.expr.nodes.binders import Binding, Prod, Sum
from boundcalc.expr.structure import JUMPS, may_jump, parts
from boundcalc.numerics.claim import SignCondition, rational
from boundcalc.numerics.decimals import as_formula, to_decimal
from boundcalc.numerics.minimize.problem import PRECISION, MinimisationProblem, Minimum, Point
from boundcalc.numerics.tail import limit, tail
from boundcalc.numerics.thresholds.breakpoints import breakpoints, is_near

_NEAR_BITS = 30
_NEAR = sp.Rational(1, 1 << _NEAR_BITS)  # relative
_FAR = 1 << 64


def tidied(problem: MinimisationProblem, best: Minimum, bits: int) -> Minimum:
    """Round a feasible point to a simple exact one whose value is as good, to within 2^−bits.

    That point need not be feasible, if feasible points approach it with such a limit.
    """
    top = Fraction(best.value.upper)
    level = top + abs(top) / (1 << (bits if len(problem.over) == 1 else 60))
    reals, start = problem.reals, best.argmin
    best = _moved(problem, best, start, _simple(start, reals), level) if reals[1:] else best
    for x in reals:
        best = _moved(problem, best, start, _nearby(problem, x, best.argmin), level)
    if not best.attained:
        return best
    return replace(best, attained=_attained(problem, best, reals, top + abs(top) / (1 << bits)))


def _moved(
    problem: MinimisationProblem,
    best: Minimum,
    start: Point,
    points: Iterator[Point],
    level: Fraction,
) -> Minimum:
    for point in points:
        value = problem.value_at(point)
        if value is not None and value.upper <= level:
            return replace(best, argmin=point, value=value, attained=True)
        if value is None or may_jump(problem.expr):
            value = approached(problem, point, start)
            if value is not None and value.upper <= level:
                return replace(best, argmin=point, value=value, attained=False)
    return best


def _simple(point: Point, reals: list[sp.Symbol]) -> Iterator[Point]:
    """Simple fractions for all the coordinates at once, since a limit may tie them together."""
    values = {x.name: Fraction(enclose(point[x.name]).lower) for x in reals}
    simple = {name: rational(value.limit_denominator(1000)) for name, value in values.items()}
    if all(is_near(value, point[name], _NEAR_BITS // 2) for name, value in simple.items()):
        yield {**point, **simple}


def _nearby(problem: MinimisationProblem, x: sp.Symbol, point: Point) -> Iterator[Point]:
    formulas = [*(claim.slack for claim in problem.claims), problem.expr]
    own = [part for f in formulas for part in (f, *operands(f)) if part.free_symbols == {x}]
    for choice in breakpoints(own, x, point[x.name], _NEAR_BITS):
        yield {**point, x.name: choice}


def approached(problem: MinimisationProblem, point: Point, start: Point) -> Interval | None:
    """The limit of the value on the line from `start` to `point`, if that ends up feasible.

    A whole coordinate approaches nothing, so it keeps its value at `point`.
    """
    t = problem.over[0]
    start = {**start, **{x.name: point[x.name] for x in problem.integers}}
    steps = {
        name: to_decimal(enclose(start[name] - x, {}, PRECISION), 6) for name, x in point.items()
    }
    longest = max(map(abs, steps.values()))
    if not longest:
        return None
    line = {
        name: x + as_formula(steps[name]) / as_formula(longest) / t for name, x in point.items()
    }
    try:
        for relation in problem.assume:
            claims = SignCondition.all_of(substitute(relation, line))
            if not all(tail(claim, t, t, False, locate=False).holds for claim in claims):
                return None
        value = limit(substitute(problem.expr, line), t, t, False)
        return refine(value, {}, lambda v: v.sign == 0 or v.is_narrow(100), PRECISION)
    except (BoundcalcError, Undecided):  # also an infinite limit
        return None


def _attained(
    problem: MinimisationProblem, best: Minimum, reals: list[sp.Symbol], level: Fraction
) -> bool | None:
    """Whether a feasible point is a minimum itself, and not just close to an open end."""
    point = best.argmin
    if len(problem.over) > 1 and any(_runs_off(problem, point, x, level) for x in problem.over):
        return None
    around = {
        **point,
        **{x.name: (point[x.name] * (1 - _NEAR), point[x.name] * (1 + _NEAR)) for x in reals},
    }
    active = [claim for claim in problem.claims if not claim.at(around)]
    formulas = [problem.expr, *(claim.slack for claim in active)]
    if any(_may_jump_inside(each, reals) for x in formulas for each in x.atoms(Binding)):
        return None
    try:
        jumping = [step for formula in formulas for step in _jumping(formula, around)]
        if any(sign_at(step - step.args[0], point) != 0 for step in jumping):
            return None  # ⌊x⌋ + 1/x nears its infimum as x rises to 1, and jumps away just there.
    except Undefined:
        return None
    if best.value.exact == best.lower.lower:
        return True
    open_ = [c for c in active if c.strict and not _jumping(c.slack, around)]
    return not open_


def _jumping(formula: sp.Expr, box: Values) -> list[sp.Expr]:
    steps = [part for part in parts(formula) if part.func in JUMPS]
    for each in (x for x in parts(formula) if isinstance(x, Sum | Prod)):
        ends = zip((sp.ceiling, sp.floor), each.args[2:], strict=True)
        steps += [to_whole(x, evaluate=False) for to_whole, x in ends if x.free_symbols]
    return [step for step in steps if enclose(step, box, PRECISION).exact is None]


def _may_jump_inside(binding: sp.Expr, reals: list[sp.Symbol]) -> bool:
    term = binding.args[1]
    limits = (limit for each in term.atoms(Sum, Prod) for limit in each.args[2:])
    return any(x.has(*reals) for x in (*term.atoms(*JUMPS), *limits))


def _runs_off(problem: MinimisationProblem, point: Point, x: sp.Symbol, level: Fraction) -> bool:
    """Whether the infimum may be approached only as x tends to 0 or to infinity."""
    factors = [_FAR] if x in problem.integers else [_FAR, sp.Rational(1, _FAR)]
    values = (problem.value_at({**point, x.name: point[x.name] * factor}) for factor in factors)
    return any(value is not None and value.upper <= level for value in values)
