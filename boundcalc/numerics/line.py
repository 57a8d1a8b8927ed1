"""The minimum over one parameter, with the two ends of its axis settled by expansions."""

import math
from dataclasses import replace
from fractions import Fraction

import sympy as sp
from mpmath.libmp import fninf

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.formula.intervals import Interval, constant_sign, enclose, holds, refine
from boundcalc.formula.relation import Relation
from boundcalc.numerics.attainment import tidied
from boundcalc.numerics.branch import BranchAndBound
from boundcalc.numerics.claim import Claim, rational
from boundcalc.numerics.decimals import as_formula, to_decimal
from boundcalc.numerics.problem import PRECISION, Minimum, Problem
from boundcalc.numerics.regions import Piece, domain, end_point, far_out, partition
from boundcalc.numerics.sweep import Axis, Integers, Reals
from boundcalc.numerics.tail import limit

_BITS = 90  # of the value, so that a smooth minimum's place is right to 13 digits
_MOST_BITS = 230
_FARTHEST_LOG = 2048


def paths_to_ends(x: sp.Symbol) -> dict[sp.Expr, sp.Expr]:
    """For each end of the positive axis, a path that reaches it as x → ∞."""
    return {sp.oo: x, sp.S.Zero: 1 / x}


def minimise_on_line(problem: Problem) -> Minimum:
    (x,) = problem.over
    lower, upper = problem.limits(x)
    if lower is not None and upper is not None and constant_sign(upper - lower) == 0:
        return _pinned(problem, lower)
    axis = Integers(x) if x in problem.integers else Reals(x)
    allowed = domain(problem.expr, axis, problem.assume)
    seeds = [k for piece in allowed for k in _seeds(axis, piece)]
    end, at_end = _lowest_end(problem, axis, allowed)
    if at_end is -sp.oo:
        bottomless = Interval((fninf, fninf))
        return Minimum(bottomless, bottomless, {x.name: end}, False)
    if at_end is not sp.oo:
        pieces = _split(Relation(problem.expr, "<", at_end), axis, allowed)
        seeds = [k for piece in pieces if piece.holds for k in _seeds(axis, piece)]
        if not seeds:
            return _at_limit(problem, axis, allowed, pieces, end, at_end)
    return _inside(problem, axis, allowed, seeds)


def _pinned(problem: Problem, choice: sp.Expr) -> Minimum:
    (x,) = problem.over
    point = {x.name: choice}
    value = problem.value_at(point)
    is_whole = x not in problem.integers or choice.is_Integer
    if value is None or not is_whole or not all(holds(r, point) for r in problem.assume):
        raise BoundcalcError(f"No value of {x} meets the assumptions. Loosen one of them.")
    return Minimum(value, value, point)


def _split(relation: Relation, axis: Axis, allowed: list[Piece]) -> list[Piece]:
    (claim,) = Claim.all_of(relation)
    return [part for piece in allowed for part in partition(claim, axis, piece)]


def _seeds(axis: Axis, piece: Piece) -> list[int]:
    """Positions of a piece to start from, spread over every magnitude."""
    low = -math.inf if piece.low is None else piece.low
    high = math.inf if piece.high is None else piece.high
    ends = [k for k in (piece.low, piece.high) if k is not None]
    if axis.whole:
        grid = [1 << (1 << j) for j in range(9)]
    else:
        steps = [side * axis.unit << j for j in range(9) for side in (1, -1)]
        grid = [k + step for k in (0, *ends) for step in (0, *steps)]
    return [k for k in (*ends, sum(ends) // 2, *grid) if low <= k <= high]


def _lowest_end(problem: Problem, axis: Axis, allowed: list[Piece]) -> tuple[sp.Expr, sp.Expr]:
    """Which of 0 and oo has the lower limit, and that limit; oo if neither can be approached."""
    best = sp.oo, sp.oo
    for end, path in paths_to_ends(axis.x).items():
        if (allowed[-1].high if end is sp.oo else allowed[0].low) is not None:
            continue
        value = limit(problem.expr, axis.x, path, axis.whole)
        if value is -sp.oo:
            return end, value
        if value is not sp.oo and (best[1] is sp.oo or constant_sign(value - best[1]) == -1):
            best = end, value
    return best


def _at_limit(
    problem: Problem,
    axis: Axis,
    allowed: list[Piece],
    below: list[Piece],
    end: sp.Expr,
    level: sp.Expr,
) -> Minimum:
    """No point is certainly below the limit at `end`. Does one reach it?"""
    name = axis.x.name
    value = refine(level, {}, lambda found: found.sign == 0 or found.is_narrow(_BITS), PRECISION)
    slivers = [(p.low, p.high) for p in below if p.holds is None]
    boxes = [{name: tuple(axis.point(k or 0) for k in ends)} for ends in slivers]
    bounds = [value, *(enclose(problem.expr, box, PRECISION) for box in boxes)]
    lower = min(bounds, key=lambda bound: bound.lower)
    if lower.lower < value.lower - (abs(Fraction(value.lower)) + 1) / 10**9:
        raise Undecided(f"the bound could not be enclosed near a jump or a pole in {name}")
    pieces = _split(Relation(level, "<", problem.expr), axis, allowed)
    ties = [p for p in pieces if p.holds is False] or [p for p in pieces if p.holds is None]
    if not ties:
        return Minimum(lower, value, {name: end}, False)
    low, high = _ends(problem, axis, ties[-1], level)
    point = {name: low if low != 0 else high if high is not sp.oo else sp.S.One}
    is_tie = holds(Relation(problem.expr, "<=", level), point)
    is_range = ties[-1].holds is False and low != high
    return Minimum(lower, value, point, is_tie or None, (low, high) if is_range else None)


def _ends(problem: Problem, axis: Axis, piece: Piece, level: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    conditions = (*problem.assume, Relation(problem.expr, "<=", level))
    low, high = sp.S.Zero, sp.oo
    if piece.low is not None:
        low = as_formula(end_point(axis, piece.low, "up", conditions))
    if piece.high is not None:
        high = as_formula(end_point(axis, piece.high, "down", conditions))
    return low, high


def _inside(problem: Problem, axis: Axis, allowed: list[Piece], seeds: list[int]) -> Minimum:
    """Some point beats both ends of the axis, so only a bounded range can hold a better one."""
    x = axis.x
    heights = {k: enclose(problem.expr, {x.name: axis.point(k)}, PRECISION) for k in seeds}
    seed = min(heights, key=lambda k: heights[k].upper)
    if heights[seed].upper == math.inf:
        raise Undecided(f"the bound is too large to work with at each {x} that was tried")
    level = rational(Fraction(heights[seed].upper))
    (higher,) = Claim.all_of(Relation(level, "<", problem.expr))
    low, high = problem.range(x)
    if allowed[0].low is None:
        low = Fraction(_beyond(higher, axis, -1).lower)
    if allowed[-1].high is None:
        high = _beyond(higher, axis, 1).upper
    bits = _BITS
    if axis.whole:  # Neighbours of the best T differ by about 1/T² of the value.
        bits = min(_MOST_BITS, _BITS + 2 * int(allowed[-1].high or high).bit_length())
    search = BranchAndBound(problem, bits)
    search.offer({x.name: axis.point(seed)})
    return _with_plateau(
        problem, axis, allowed, tidied(problem, search.search(((low, high),)), bits), bits
    )


def _beyond(higher: Claim, axis: Axis, direction: int) -> Interval:
    """A value of the parameter past which the bound is certainly higher than at the seed."""
    verdict, k = far_out(higher, axis, direction)
    if not verdict or (not axis.whole and abs(k) > _FARTHEST_LOG * axis.unit):
        raise Undecided(f"the best {axis.x} could not be confined to a range")
    value = enclose(axis.point(k), {}, 64)
    return (
        value if axis.whole else Interval(Fraction(to_decimal(value, 2, "up" if k > 0 else "down")))
    )


def _with_plateau(
    problem: Problem, axis: Axis, allowed: list[Piece], best: Minimum, bits: int
) -> Minimum:
    """If a neighbour does as well, find the whole range that does."""
    name = axis.x.name
    here, top = best.argmin[name], Fraction(best.value.upper)
    level = top + abs(top) / (1 << bits)
    near = (here - 1, here + 1) if axis.whole else (here * 1023 / 1024, here * 1025 / 1024)
    values = [problem.value_at({name: y}) for y in near if y != 0]
    if not any(value is not None and value.upper <= level for value in values):
        return best
    for piece in _split(Relation(problem.expr, "<=", rational(level)), axis, allowed):
        if piece.holds:
            low, high = _ends(problem, axis, piece, rational(level))
            if holds(Relation(low * 1023 / 1024, "<=", here)) and holds(
                Relation(here * 1023 / 1024, "<=", high)
            ):
                return replace(best, argmin={name: low}, attained=True, plateau=(low, high))
    return best
