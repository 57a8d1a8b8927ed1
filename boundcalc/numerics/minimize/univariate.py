"""The minimum over one parameter, with the two ends of its axis settled by expansions."""

import math
from dataclasses import replace
from fractions import Fraction

import sympy as sp
from mpmath.libmp import fninf

from boundcalc.enclose.interval import Interval
from boundcalc.errors import Undecided
from boundcalc.expr import build
from boundcalc.expr.enclosure import constant_sign, enclose, holds, refine
from boundcalc.expr.relation import Relation
from boundcalc.numerics.claim import SignCondition, rational
from boundcalc.numerics.decimals import as_formula, to_decimal
from boundcalc.numerics.minimize.attainment import tidied
from boundcalc.numerics.minimize.branch_and_bound import BranchAndBound
from boundcalc.numerics.minimize.problem import COSTLY_BITS, PRECISION, MinimisationProblem, Minimum
from boundcalc.numerics.tail import limit
from boundcalc.numerics.thresholds.partition import Piece, far_out
from boundcalc.numerics.thresholds.solution_set import SolutionSet
from boundcalc.numerics.thresholds.sweep import Axis, Integers, Reals

_BITS = 90  # of the value, so that a smooth minimum's place is right to 13 digits
_MOST_BITS = 230
_FARTHEST_LOG = 2048


def paths_to_ends(x: sp.Symbol) -> dict[sp.Expr, sp.Expr]:
    """For each end of the positive axis, a path that reaches it as x → ∞."""
    return {sp.oo: x, sp.S.Zero: 1 / x}


def minimise_on_line(problem: MinimisationProblem) -> Minimum:
    (x,) = problem.over
    lower, upper = problem.limits(x)
    if lower is not None and upper is not None and constant_sign(upper - lower) == 0:
        return _pinned(problem, lower)
    axis = Integers(x) if x in problem.integers else Reals(x)
    allowed = SolutionSet.of(problem.expr, axis, problem.assume)
    if not allowed.certain:
        allowed.settled("the assumptions may hold at a single point")
    end, at_end = _lowest_end(problem, axis, allowed.pieces)
    if at_end is -sp.oo:
        bottomless = Interval((fninf, fninf))
        return Minimum(bottomless, bottomless, {x.name: end}, False)
    if problem.is_costly and at_end is not sp.oo:  # One good seed saves a sweep of the whole axis.
        seeds = [x for piece in allowed.certain for x in _seeds(axis, piece)]
        if any(holds(Relation(problem.expr, "<", at_end), {x.name: seed}) for seed in seeds):
            return _inside(problem, allowed, seeds)
    below = allowed if at_end is sp.oo else allowed.meeting(Relation(problem.expr, "<", at_end))
    if not below.certain:
        return _at_limit(problem, allowed, below, end, at_end)
    return _inside(problem, allowed, [x for piece in below.certain for x in _seeds(axis, piece)])


def _pinned(problem: MinimisationProblem, choice: sp.Expr) -> Minimum:
    (x,) = problem.over
    if x in problem.integers:  # The assumptions refuse it below, unless the choice was whole.
        choice = build.floor(choice + sp.S.Half)
    point = {x.name: choice}
    if problem.allows(point) is None:
        raise Undecided(f"the assumptions could not be checked at the one {x} that they leave")
    value = problem.value_at(point)
    if value is None:
        raise problem.infeasible()
    return Minimum(value, value, point)


def _seeds(axis: Axis, piece: Piece) -> list[sp.Expr]:
    """Points of a piece to start from, spread over every magnitude."""
    if piece.exact is not None:
        return [piece.exact]
    low = -math.inf if piece.low is None else piece.low
    high = math.inf if piece.high is None else piece.high
    ends = [k for k in (piece.low, piece.high) if k is not None]
    if axis.whole:
        grid = [1 << (1 << j) for j in range(9)]
    else:
        steps = [side * axis.unit << j for j in range(9) for side in (1, -1)]
        grid = [k + step for k in (0, *ends) for step in (0, *steps)]
    return [axis.point(k) for k in (*ends, sum(ends) // 2, *grid) if low <= k <= high]


def _lowest_end(
    problem: MinimisationProblem, axis: Axis, allowed: list[Piece]
) -> tuple[sp.Expr, sp.Expr]:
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
    problem: MinimisationProblem,
    allowed: SolutionSet,
    below: SolutionSet,
    end: sp.Expr,
    level: sp.Expr,
) -> Minimum:
    """Decide whether the limit at `end`, which no point beats, is attained."""
    axis, name = allowed.axis, allowed.axis.x.name
    value = refine(level, {}, lambda found: found.sign == 0 or found.is_narrow(_BITS), PRECISION)
    boxes = [{name: tuple(axis.point(k or 0) for k in (p.low, p.high))} for p in below.pieces]
    bounds = [value, *(enclose(problem.expr, box, PRECISION) for box in boxes)]
    lower = min(bounds, key=lambda bound: bound.lower)
    if lower.lower < value.lower - (abs(Fraction(value.lower)) + 1) / 10**9:
        raise Undecided(f"the bound could not be enclosed near a jump or a pole in {name}")
    ties = allowed.meeting(Relation(problem.expr, "<=", level))
    return _with_ties(Minimum(lower, value, {name: end}, False), ties, ties.pieces)


def _with_ties(best: Minimum, ties: SolutionSet, pieces: list[Piece]) -> Minimum:
    """Break a tie between the `pieces` of the feasible set in favour of the last."""
    certain = [piece for piece in pieces if piece.holds]
    if not certain:
        return replace(best, attained=None) if pieces else best
    piece = ([piece for piece in certain if piece.exact is None] or certain)[-1]
    if piece.exact is not None:
        return replace(best, argmin={ties.axis.x.name: piece.exact}, attained=True)
    first, last = ties.ends(piece)
    low = sp.S.Zero if first is None else as_formula(first)
    high = sp.oo if last is None else as_formula(last)
    point = {ties.axis.x.name: low if low != 0 else high if high is not sp.oo else sp.S.One}
    return replace(best, argmin=point, attained=True, plateau=(low, high) if low != high else None)


def _inside(problem: MinimisationProblem, allowed: SolutionSet, seeds: list[sp.Expr]) -> Minimum:
    """Branch and bound on a bounded range, once a point beats the limits at 0 and infinity."""
    axis, x = allowed.axis, allowed.axis.x
    first, last = allowed.pieces[0], allowed.pieces[-1]
    heights = {seed: enclose(problem.expr, {x.name: seed}, problem.precision) for seed in seeds}
    seed = min(heights, key=lambda each: heights[each].upper)
    if heights[seed].upper == math.inf:
        raise Undecided(f"the bound is too large to work with at each {x} that was tried")
    level = rational(Fraction(heights[seed].upper))
    (higher,) = SignCondition.all_of(Relation(level, "<", problem.expr))
    low, high = problem.range(x)
    if first.low is None:
        low = Fraction(_beyond(higher, axis, -1).lower)
    if last.high is None:
        high = _beyond(higher, axis, 1).upper
    bits = COSTLY_BITS if problem.is_costly else _BITS
    if axis.whole:  # Neighbours of the best T differ by about 1/T² of the value.
        bits = min(_MOST_BITS, _BITS + 2 * int(last.high or high).bit_length())
    search = BranchAndBound(problem, bits, allowed.hull())
    search.offer({x.name: seed})
    best = _with_plateau(
        problem, allowed, tidied(problem, search.search(((low, high),)), bits), bits
    )
    return _attained_elsewhere(problem, allowed, best) if best.attained is False else best


def _beyond(higher: SignCondition, axis: Axis, direction: int) -> Interval:
    """A value of the parameter past which the bound is certainly higher than at the seed."""
    verdict, k = far_out(higher, axis, direction)
    if not verdict or (not axis.whole and abs(k) > _FARTHEST_LOG * axis.unit):
        raise Undecided(f"the best {axis.x} could not be confined to a range")
    value = enclose(axis.point(k), {}, 64)
    return (
        value if axis.whole else Interval(Fraction(to_decimal(value, 2, "up" if k > 0 else "down")))
    )


def _with_plateau(
    problem: MinimisationProblem, allowed: SolutionSet, best: Minimum, bits: int
) -> Minimum:
    """Extend a minimum to the whole interval of minimisers."""
    if problem.is_costly:  # Too few bits are known to tell a plateau from a flat minimum.
        return best
    axis, name = allowed.axis, allowed.axis.x.name
    here, top = best.argmin[name], Fraction(best.value.upper)
    level = top + abs(top) / (1 << bits)
    near = (here - 1, here + 1) if axis.whole else (here * 1023 / 1024, here * 1025 / 1024)
    values = [problem.value_at({name: y}) for y in near if y != 0]
    if not any(value is not None and value.upper <= level for value in values):
        return best
    ties = allowed.meeting(Relation(problem.expr, "<=", rational(level)))
    return _with_ties(best, ties, [p for p in ties.certain if _is_beside(axis, p, here)][:1])


def _attained_elsewhere(
    problem: MinimisationProblem, allowed: SolutionSet, best: Minimum
) -> Minimum:
    """The value that is approached at an open end may be taken at another point."""
    axis, here = allowed.axis, best.argmin[allowed.axis.x.name]
    try:
        ties = allowed.meeting(Relation(problem.expr, "<=", rational(Fraction(best.value.upper))))
    except Undecided:
        return replace(best, attained=None)
    return _with_ties(best, ties, [p for p in ties.pieces if not _is_beside(axis, p, here)])


def _is_beside(axis: Axis, piece: Piece, point: sp.Expr) -> bool:
    """Whether the point is in the piece, or on the real axis within a thousandth of it."""
    return piece.spans(axis, point, axis.unit // 1024)
