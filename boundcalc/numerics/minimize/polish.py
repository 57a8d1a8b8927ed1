"""A local search in doubles. It only proposes points; intervals judge them."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import sympy as sp

from boundcalc.enclose.arithmetic import Arithmetic, Value, approximate
from boundcalc.expr.enclosure import Undefined, enclose
from boundcalc.numerics.claim import SignCondition, rational
from boundcalc.numerics.minimize.problem import MinimisationProblem, Point

_PRECISION = 128
_FARTHEST_MOVE = 100.0  # in the logarithm of a coordinate
_MARGIN = 1e-13  # inside each constraint, so that rounding leaves the point feasible
_PENALTY = 1e6  # where the formula is undefined


def polish(problem: MinimisationProblem, start: Point) -> Iterator[Point]:
    """Descend with the integers relaxed; then round them, and descend in the other coordinates."""
    relaxed = _descend(problem, start, problem.over)
    whole = [x for x in problem.over if x in problem.integers]
    reals = problem.reals
    for to_whole in (sp.floor, sp.ceiling) if whole else (sp.floor,):
        point = {**relaxed, **{x.name: max(sp.S.One, to_whole(relaxed[x.name])) for x in whole}}
        yield _descend(problem, point, reals) if reals else point


def valley_floor(problem: MinimisationProblem, start: Point) -> Point | None:
    """In one real parameter, by a few parabolas. None unless it has higher points on both sides."""
    (x,) = problem.over
    here = Fraction(float(enclose(start[x.name])))
    for bits in (6, 10, 16, 16):
        step = here / (1 << bits)
        values = [problem.value_at({x.name: rational(here + k * step)}) for k in (-1, 0, 1)]
        heights = [Fraction(v.upper) for v in values if v is not None and v.upper < math.inf]
        if len(heights) < 3 or (bend := heights[0] - 2 * heights[1] + heights[2]) <= 0:
            return None
        move = step * (heights[0] - heights[2]) / (2 * bend)
        if 2 * abs(move) > here:
            return None
        is_inside = 2 * abs(move) < step and problem.allows({x.name: (here - step, here + step)})
        here = Fraction(float(here + move))
    return {x.name: rational(here)} if is_inside else None


def _descend(problem: MinimisationProblem, start: Point, free: Sequence[sp.Symbol]) -> Point:
    import numpy as np
    from scipy.optimize import minimize

    def moved(steps: Any) -> Point:
        factors = map(math.exp, np.clip(np.nan_to_num(steps), -_FARTHEST_MOVE, _FARTHEST_MOVE))
        changed = zip(free, factors, strict=True)
        return {**start, **{x.name: start[x.name] * rational(Fraction(f)) for x, f in changed}}

    def scaled(
        expr: sp.Expr, origin: Value, size: Value, undefined: float
    ) -> Callable[[Any], float]:
        def function(steps: Any) -> float:
            try:
                value = enclose(expr, moved(steps), min(_PRECISION, problem.precision)).value
            except Undefined:
                return undefined
            result = approximate(arithmetic.divide(arithmetic.subtract(value, origin), size))
            return result if math.isfinite(result) else undefined

        return function

    arithmetic = Arithmetic(_PRECISION)
    try:
        here = enclose(problem.expr, start, _PRECISION).value
        constraints = [
            (claim.slack, _size(relation.right, start))
            for relation in problem.assume
            for claim in SignCondition.all_of(relation)
        ]
    except Undefined:
        return start
    slacks = [scaled(s, Fraction(_MARGIN) * size, size, -_PENALTY) for s, size in constraints]
    # Warning filters belong to the whole process. So SLSQP gets no bounds, whose breach it warns
    # of, and overflow is silenced by numpy's own state, which belongs to the thread.
    with np.errstate(all="ignore"):
        found = minimize(
            scaled(problem.expr, here, _size(problem.expr, start), _PENALTY),
            [0.0] * len(free),
            method="SLSQP",
            jac="3-point",
            constraints=[{"type": "ineq", "fun": slack} for slack in slacks],
            options={"ftol": 1e-20, "maxiter": 40},
        )
    return moved(found.x)


def _size(expr: sp.Expr, point: Point) -> Fraction:
    size = abs(float(enclose(expr, point, _PRECISION)))
    return Fraction(size if 0 < size < math.inf else 1)
