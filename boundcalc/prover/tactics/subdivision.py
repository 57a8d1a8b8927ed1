"""Proof by intervals: cut the region into cells until the slack has its sign on each.

No finite number of cells reaches infinity or zero, so those tails are handed back to be proved.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import sympy as sp

from boundcalc.enclose.bisection import centre_of
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build
from boundcalc.expr.enclosure import enclose, holds
from boundcalc.expr.relation import symbols_of
from boundcalc.expr.structure import derivative, is_smooth, parts
from boundcalc.facts.points import Point, repaired
from boundcalc.facts.region import Box, End
from boundcalc.prover.counterexamples.descent import fails_at
from boundcalc.prover.goal import CELLS, Allowance, Goal, Prove, Step, by_all

_MOST_SYMBOLS = 3
_SHORT = 40  # Nodes, with those of the slopes.
_ENDLESS = 6
_MOST_TAILS = 24
_TAIL = 16  # A tail starts beyond this, or below its reciprocal.
_FARTHEST = 2**4096
_NARROWEST = Fraction(1, 2**100)


def by_subdivision(
    goal: Goal, prove: Prove, suspect: Callable[[Point], None], work: Allowance
) -> Step | None:
    """Branch and bound on boxes. A point at which the goal fails goes to `suspect`.

    A unit of `work` is a cell of a short formula. Cells seldom cover an endless box in several
    symbols, so there they count for more.
    """
    symbols = symbols_of(goal.slack)
    if not 0 < len(symbols) <= _MOST_SYMBOLS:
        return None
    powers = (part for part in parts(goal.slack) if part.is_Pow and not part.exp.is_number)
    if not all(goal.region.is_nonnegative(power.base) for power in powers if power.base.is_Symbol):
        return None  # No enclosure of a negative base to a range of exponents settles a cell.
    slopes = {x: derivative(goal.slack, x) for x in symbols if is_smooth(goal.slack, x)}
    tails: list[Step] = []
    tails_tried = cells = 0
    # Breadth first: an endless tail or a point without slack must not starve the other cells.
    pending = deque([goal.region.box(goal.slack)])
    size = sum(build.measure(formula)[0] for formula in (goal.slack, *slopes.values()))
    is_endless = any(math.inf in map(abs, pending[0][x.name]) for x in symbols)
    while work.spend(max(1, size / _SHORT) * (_ENDLESS if is_endless and symbols[1:] else 1)):
        if not pending:
            rule = f"interval arithmetic on {cells:,} cell{'s' * (cells != 1)}"
            return Step(goal.claim, rule, tuple(tails), rests_on=CELLS)
        cell = pending.popleft()
        if _is_settled(goal, cell, slopes):
            cells += 1
            continue
        if (point := _inside(goal, cell)) is not None and fails_at(goal, point):
            suspect(point)
            return None
        if any(_is_tail(*cell[x.name]) for x in symbols) and tails_tried < _MOST_TAILS:
            tails_tried += 1
            tail = replace(goal, region=goal.region.where(*_walls(cell, symbols)))
            if (step := by_all(goal, "", [tail], prove)) is not None:
                tails += step.steps
                continue
        x = max(symbols, key=lambda x: _spread(*cell[x.name]))
        pieces = _halves(*cell[x.name], x in goal.region.integers)
        if not pieces:
            return None
        pending += [{**cell, x.name: half} for half in pieces]
    return None


def _is_settled(goal: Goal, cell: Box, slopes: dict[sp.Symbol, sp.Expr]) -> bool:
    if any(holds(relation, cell) is False for relation in goal.region.assume):
        return True
    try:
        whole = enclose(goal.slack, cell)
        if _suffices(goal, whole.lower):
            return True
        if all(low == high for low, high in cell.values()):
            return bool(holds(goal.as_sign, {name: ends[0] for name, ends in cell.items()}))
        return not whole.partial and _suffices(goal, _mean_value_bound(goal, cell, slopes))
    except BoundcalcError:
        return False


def _suffices(goal: Goal, lower: End) -> bool:
    return lower > 0 or (lower == 0 and not goal.strict)


def _mean_value_bound(goal: Goal, cell: Box, slopes: dict[sp.Symbol, sp.Expr]) -> End:
    """The mean value form f(c) − Σ |∂f| |x − c|, with c at an end where f is monotone."""
    centre, loss = dict(cell), Fraction(0)
    for x, slope in slopes.items():
        low, high = cell[x.name]
        found: Interval = enclose(slope, cell)
        if found.partial or low == high:
            continue
        if found.lower >= 0 and low != -math.inf:
            centre[x.name] = low, low
        elif found.upper <= 0 and high != math.inf:
            centre[x.name] = high, high
        elif math.inf not in (-low, high, found.upper, -found.lower):
            middle = (low + high) / 2
            centre[x.name] = middle, middle
            loss += Fraction(max(found.upper, -found.lower)) * Fraction(high - low) / 2
    lowest = enclose(goal.slack, centre).lower
    return lowest - loss if isinstance(lowest, Fraction) else lowest


def _inside(goal: Goal, cell: Box) -> Point | None:
    symbols = symbols_of(goal.slack)
    point = dict(next(iter(goal.region.samples(symbols, 4)), {}))
    for x in symbols_of(goal.slack, *goal.region.assume):
        if x in symbols or x.name not in point:
            point[x.name] = _centre(*cell[x.name], x in goal.region.integers)
    return repaired(point, goal.region, set(symbols))


def _centre(low: End, high: End, integer: bool) -> Fraction:
    """Where to cut a range. The upper part of a whole one starts at the next integer."""
    if low == high:
        return Fraction(low)
    if low < 0:
        return Fraction(0) if high > 0 else -_centre(-high, -low, integer) - integer
    return Fraction(0) if integer and low == 0 else centre_of((Fraction(low), high), integer)


def _is_tail(low: End, high: End) -> bool:
    if low < 0:
        return high <= 0 and _is_tail(-high, -low)
    return (high == math.inf and low >= _TAIL) or (low == 0 and high * _TAIL <= 1)


def _walls(cell: Box, symbols: tuple[sp.Symbol, ...]) -> list[Relation]:
    walls = []
    for x in symbols:
        low, high = cell[x.name]
        is_wall = low > (0 if x.is_nonnegative else -math.inf)
        walls += [Relation(sp.Rational(low), "<=", x)] if is_wall else []
        walls += [Relation(x, "<=", sp.Rational(high))] if high != math.inf else []
    return walls


def _bits(x: End) -> float:
    return math.log2(Fraction(x).numerator) - math.log2(Fraction(x).denominator)


def _spread(low: End, high: End) -> float:
    """The width in doublings. A tail counts for less the further out it starts."""
    if low == high:
        return 0
    if low < 0:
        return math.inf if high > 0 else _spread(-high, -low)
    if low == 0 or high == math.inf:
        start = high if high != math.inf else low or 1
        return 16 / (1 + abs(_bits(start)) / 16)
    return _bits(high / low) if high > 2 * low else float((high - low) / low)


def _halves(low: End, high: End, integer: bool) -> Sequence[tuple[End, End]]:
    """The range cut in two, or nothing if it has become too narrow or too remote."""
    middle = _centre(low, high, integer)
    is_narrow = low == high or (not integer and middle - low < abs(middle) * _NARROWEST)
    is_remote = middle and not 1 / Fraction(_FARTHEST) < abs(middle) < _FARTHEST
    return () if is_narrow or is_remote else ((low, middle), (middle + integer, high))
