"""The least or the largest value of one symbol at which a bound meets a numeric target."""

import itertools
import math
import sys
from collections.abc import Sequence
from decimal import Decimal
from functools import partial

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import enclose
from boundcalc.numerics.decimals import as_formula
from boundcalc.numerics.projection import project
from boundcalc.numerics.thresholds.least_integer import threshold
from boundcalc.numerics.thresholds.target import Solutions, solutions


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
