"""Which way a formula moves with one symbol, as far as the rules of composition show it."""

from collections.abc import Sequence

import sympy as sp

from boundcalc.facts.region import Assumptions
from boundcalc.facts.signs import is_nonnegative, is_positive, side

_RISING = (sp.log, sp.exp, sp.ceiling, sp.floor, sp.Min, sp.Max, sp.Add)


def agreed(ways: Sequence[int | None]) -> int | None:
    """The one way, 1 or -1, that all of `ways` go. A 0 goes with either."""
    found = set(ways) - {0}
    return None if len(found) > 1 else next(iter(found), 0)


def times(a: int | None, b: int | None) -> int | None:
    return 0 if a == 0 else None if a is None or b is None else a * b


def trend(expr: sp.Expr, u: sp.Symbol, region: Assumptions) -> int | None:
    """1 if nondecreasing in `u`, -1 if nonincreasing, 0 if constant, None if the form is silent."""
    if expr == u or not expr.has(u):
        return int(expr == u)
    trends = [trend(arg, u, region) for arg in expr.args]
    if expr.func in _RISING:
        return agreed(trends)
    if expr.is_Mul:  # The product rule.
        for index in range(len(trends)):
            for other in expr.args[:index] + expr.args[index + 1 :]:
                trends[index] = times(trends[index], side(other, region))
        return agreed(trends)
    if expr.is_Pow and trends[1] == 0 and is_nonnegative(expr.base, region):
        return times(trends[0], side(expr.exp, region))
    if expr.is_Pow and trends[0] == 0 and is_positive(expr.base, region):
        return times(trends[1], side(expr.base - 1, region))
    return None
