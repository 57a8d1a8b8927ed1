"""The values of one symbol for which a bound meets a target."""

import itertools
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from typing import Literal

import sympy as sp

from boundcalc.enclose.arithmetic import Arithmetic, signs
from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import enclose
from boundcalc.numerics.decimals import as_formula
from boundcalc.numerics.projection import project
from boundcalc.numerics.thresholds.least_integer import threshold
from boundcalc.numerics.thresholds.partition import Piece
from boundcalc.numerics.thresholds.solution_set import End, SolutionSet
from boundcalc.numerics.thresholds.sweep import Axis, Integers, Reals

_SAME_END = 1 << 32  # positions of the real axis: the width of a few slivers


@dataclass(frozen=True)
class Solutions:
    """The `ranges` that meet the target, and their most useful end: the least or the largest.

    `points` has the exact value of each range that is a single point, by its rounded value.
    """

    ranges: tuple[tuple[End, End], ...]
    best: End = None
    side: Literal["least", "largest"] = "least"
    one_sided: bool = False  # Every allowed value beyond the best meets it, and no other.
    points: Mapping[End, sp.Expr] = field(default_factory=dict)


def solutions(
    expr: sp.Expr, target: sp.Expr, x: sp.Symbol, whole: bool, assume: Sequence[Relation]
) -> Solutions:
    """Where `expr <= target`. Each end is rounded into its range.

    The best value is the largest for a bound that rises with x, and otherwise the least.

    >>> x = sp.Symbol("x", positive=True)
    >>> solutions(4 * x, sp.Rational(1, 5), x, False, ()).best
    Decimal('0.05')
    """
    axis = Integers(x) if whole else Reals(x)
    domain = SolutionSet.of(expr, axis, assume)
    met = domain.meeting(Relation(expr, "<=", target))
    good, allowed = met.settled("the bound may just touch the target"), domain.pieces
    if not good:
        return Solutions(())
    ends = list(map(met.ends, good))
    points = {low: p.exact for (low, _), p in zip(ends, good, strict=True) if p.exact is not None}
    closing = {end for low, high in ends if low != high for end in (low, high)}
    shown = (pair for pair in ends if pair[0] != pair[1] or pair[0] not in closing)
    found = Solutions(tuple(dict.fromkeys(shown)), points=points)

    def is_same(a: int | None, b: int | None) -> bool:
        return a == b or (not whole and a is not None and b is not None and abs(a - b) < _SAME_END)

    if len(good) == len(allowed) and all(
        is_same(a.low, b.low) and is_same(a.high, b.high)
        for a, b in zip(good, allowed, strict=True)
    ):
        if _rises(expr, axis, good[0] if good[-1].exact is not None else good[-1], good[-1]):
            return replace(found, best=ends[-1][1], side="largest")
        return replace(found, best=ends[0][0])
    reaches_top = is_same(good[-1].high, allowed[-1].high)
    if is_same(good[0].low, allowed[0].low) and not reaches_top:
        return replace(found, best=ends[-1][1], side="largest", one_sided=len(good) == 1)
    return replace(found, best=ends[-1][0], one_sided=len(good) == 1 and reaches_top)


def _rises(expr: sp.Expr, axis: Axis, first: Piece, last: Piece) -> bool:
    """Whether it is larger where `last` ends than where `first` starts. It only picks the side."""
    reach = 64 * axis.unit
    low = first.low if first.low is not None else (first.high or 0) - reach
    high = last.high if last.high is not None else max(low, 0) + reach
    start, end = (
        enclose(expr, {axis.x.name: piece.exact or axis.point(k)}, 256).value
        for piece, k in ((first, low), (last, high))
    )
    return signs(Arithmetic(256).subtract(end, start))[0] > 0


def meeting_target(
    bound: sp.Expr,
    target: sp.Expr,
    x: sp.Symbol,
    assume: Sequence[Relation],
    integers: frozenset[sp.Symbol],
    for_good: bool,
) -> Solutions:
    """Where `bound <= target`. With `for_good`, the best x is the least from which it stays so."""

    def ranges() -> Solutions:
        search = partial(solutions, bound, target, x, x in integers)
        return project(assume, [x], integers).answer(x, search)

    if not for_good:
        return ranges()
    if (size := threshold(Relation(bound, "<=", target), x, assume, integers)).least:
        return Solutions(((size.least, size.last),), size.least, one_sided=True)
    try:
        return Solutions(ranges().ranges)
    except Undecided:  # The answer stands without the ranges.
        return Solutions(())


def best_number(found: Solutions) -> tuple[int | float | None, sp.Expr | None]:
    """The best value, and its formula if that number is only close to a solution.

    Past the range of doubles, it is the last double that still meets the target.
    """
    if not isinstance(found.best, Decimal):
        return found.best, None
    exact = found.points.get(found.best, as_formula(found.best))
    double = float(found.best)
    if sys.float_info.min <= double < math.inf:
        if exact == sp.Rational(repr(double)):
            return double, None
        double = float(enclose(exact, {}, 256))
        nearby = [double + steps * math.ulp(double) for steps in (0, 1, -1)]
    else:
        nearby = [sys.float_info.max if double > 1 else sys.float_info.min]
    for number, (low, high) in itertools.product(nearby, found.ranges):
        written = Decimal(repr(number))
        if low not in found.points and (low or 0) <= written and (high is None or written <= high):
            return number, None
    return double if double in nearby else None, exact
