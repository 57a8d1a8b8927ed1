"""Monotonicity and curvature by the rules of composition, as in disciplined convex programming.

Both hold along any segment of the region on which the formula has a value throughout.
"""

from collections.abc import Iterable, Sequence

import sympy as sp

from boundcalc.expr.node import SignsOf, node_of


def monotonicity(expr: sp.Expr, x: sp.Symbol, signs_of: SignsOf) -> int | None:
    """1 if nondecreasing in `x`, -1 if nonincreasing, 0 if constant, None if no rule tells."""
    if expr == x or not expr.has(x):
        return int(expr == x)
    return _agreed(
        _through(expr, index, monotonicity(arg, x, signs_of), signs_of)
        for index, arg in enumerate(expr.args)
    )


def curvature(expr: sp.Expr, xs: Sequence[sp.Symbol], signs_of: SignsOf) -> int | None:
    """1 if jointly convex in `xs`, -1 if concave, 0 if affine, None if no rule tells."""
    if expr in xs or not expr.has(*xs):
        return 0
    moving = [index for index, arg in enumerate(expr.args) if arg.has(*xs)]
    own = node_of(expr).curvature(expr, moving, signs_of)
    if own is None:
        return None
    inner = (_through(expr, k, curvature(expr.args[k], xs, signs_of), signs_of) for k in moving)
    return _agreed([own, *inner])


def _through(expr: sp.Expr, index: int, inner: int | None, signs_of: SignsOf) -> int | None:
    """A node keeps the direction of an argument in which it rises, and else reverses it."""
    if not inner:
        return inner
    outer = node_of(expr).monotonicity(expr, index, signs_of)
    return None if outer is None else outer * inner


def _agreed(directions: Iterable[int | None]) -> int | None:
    """The one direction, 1 or -1, that all share. A 0 goes with either."""
    found = set(directions) - {0}
    return None if len(found) > 1 else next(iter(found), 0)
