"""The values of one symbol for which a bound meets a target."""

import itertools
import math
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from typing import Literal

import sympy as sp

from boundcalc.enclose.arithmetic import Arithmetic, signs
from boundcalc.errors import Undecided
from boundcalc.expr import Relation, symbol
from boundcalc.expr.enclosure import Undefined, enclose, holds
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.facts.domain import having_values
from boundcalc.facts.orthants import orthants
from boundcalc.numerics.claim import all_hold
from boundcalc.numerics.decimals import as_formula
from boundcalc.numerics.projection import project
from boundcalc.numerics.thresholds.least_integer import Threshold, threshold
from boundcalc.numerics.thresholds.partition import Piece
from boundcalc.numerics.thresholds.solution_set import End, NowhereDefined, SolutionSet
from boundcalc.numerics.thresholds.sweep import Axis, Integers, Reals

_SAME_END = 1 << 32  # positions of the real axis: the width of a few slivers


@dataclass(frozen=True)
class Solutions:
    """The `ranges` that meet the target, and their most useful end: the least or the largest.

    `points` has the exact value of each range that is a single point, by its rounded value. A range
    with no lower end reaches as far down as the domain does. If it `skips_zero`, an end at 0
    is open.
    """

    ranges: tuple[tuple[End, End], ...]
    best: End = None
    side: Literal["least", "largest"] = "least"
    one_sided: bool = False  # Every allowed value beyond the best meets it, and no other.
    points: Mapping[End, sp.Expr] = field(default_factory=dict)
    skips_zero: bool = False

    def mirrored(self) -> "Solutions":
        """The same for −x. What reaches down to 0 becomes a range that ends there."""
        ranges = tuple((_negated(b), _negated(a or Decimal(0))) for a, b in reversed(self.ranges))
        points = {_negated(end): -exact for end, exact in self.points.items()}
        side: Literal["least", "largest"] = "least" if self.side == "largest" else "largest"
        return Solutions(ranges, _negated(self.best), side, points=points)


def _negated(end: End) -> End:
    return end.copy_negate() if isinstance(end, Decimal) and end else end and -end


def solutions(
    expr: sp.Expr, target: sp.Expr, x: sp.Symbol, whole: bool, assume: Sequence[Relation]
) -> Solutions:
    """Where `expr <= target`. Each end is rounded into its range.

    The best value is the largest for a bound that rises with x, and otherwise the least.

    >>> x = sp.Symbol("x", positive=True)
    >>> solutions(4 * x, sp.Rational(1, 5), x, False, ()).best
    Decimal('0.05')
    """
    if not x.is_positive:
        return _over_signs(expr, target, x, whole, assume)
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


def _over_signs(
    expr: sp.Expr, target: sp.Expr, x: sp.Symbol, whole: bool, assume: Sequence[Relation]
) -> Solutions:
    """The solutions of each sign, joined at 0. The positive ones, if any, choose the side."""
    found = {}
    for orthant in orthants([x]):
        with suppress(Undefined, Contradiction, NowhereDefined):
            if (own := orthant.assuming(assume)) is not None:
                left, right, sign = orthant.put(expr), orthant.put(target), orthant.sign(x)
                own += orthant.defining(expr, target)
                found[sign] = (
                    solutions(left, right, symbol(x.name), whole, own)
                    if sign
                    else _at_zero(Relation(left, "<=", right), whole, own)
                )
    if not found:
        region = Assumptions(tuple(assume), frozenset([x] * whole))
        raise region.where(*having_values([expr, target])).contradiction()
    below, zero, above = (found.get(sign, Solutions(())) for sign in (-1, 0, 1))
    below = below.mirrored()
    ranges = [*below.ranges, *zero.ranges, *((low or Decimal(0), b) for low, b in above.ranges)]
    if zero.ranges:
        at = len(below.ranges)
        first = at - (at > 0 and ranges[at - 1][1] == -whole)
        last = at + (at + 1 < len(ranges) and ranges[at + 1][0] == int(whole))
        ranges[first : last + 1] = [(ranges[first][0], ranges[last][1])]
    if not ranges:
        return Solutions(())
    side = above.side if above.ranges else below.side if below.ranges else "least"
    best, other = ranges[-1] if side == "least" else ranges[-1][::-1]
    return Solutions(
        tuple(ranges),
        None if best == 0 and not zero.ranges else best,
        side,
        one_sided=len(ranges) == 1 and other is None,
        points={**below.points, **above.points},
        skips_zero=not zero.ranges and any(0 in ends for ends in ranges),
    )


def _at_zero(claim: Relation, whole: bool, assume: Sequence[Relation]) -> Solutions:
    verdict = all_hold(map(holds, (*assume, claim)))
    if verdict is None:
        raise Undecided("the bound may just touch the target at 0")
    end = 0 if whole else Decimal(0)
    return Solutions(((end, end),) * verdict)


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
    if not x.is_nonnegative:
        return _for_good(
            ranges(),
            threshold(
                Relation(bound, "<=", target), x, (*assume, Relation(sp.S.Zero, "<", x)), integers
            ),
        )
    if (size := threshold(Relation(bound, "<=", target), x, assume, integers)).least is not None:
        return Solutions(((size.least, size.last),), size.least, one_sided=True)
    try:
        return Solutions(ranges().ranges)
    except Undecided:  # The answer stands without the ranges.
        return Solutions(())


def _for_good(found: Solutions, positive: Threshold) -> Solutions:
    """The last range is the answer, if the target stays met among the positive values."""
    best = found.ranges[-1][0] if positive.least else None
    return Solutions(found.ranges, best, one_sided=best is not None)


def best_number(found: Solutions) -> tuple[int | float | None, sp.Expr | None]:
    """The best value, and its formula if that number is only close to a solution.

    Past the range of doubles, it is the last double that still meets the target.
    """
    if not isinstance(found.best, Decimal):
        return found.best, None
    if found.best <= 0:
        number, exact = best_number(found.mirrored()) if found.best else (0.0, None)
        return number and -number, exact and -exact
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
