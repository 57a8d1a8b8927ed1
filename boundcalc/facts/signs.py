"""The signs that a formula can take on a region, as far as its form shows them."""

from functools import lru_cache
from itertools import product

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr.enclosure import constant_sign, enclose
from boundcalc.expr.relation import SIGNS_OF
from boundcalc.expr.structure import require_known
from boundcalc.facts.region import Assumptions, box_of, conditions

Signs = frozenset[int]
ANY: Signs = frozenset({-1, 0, 1})
POSITIVE: Signs = frozenset({1})
NONNEGATIVE: Signs = frozenset({0, 1})
NONPOSITIVE: Signs = frozenset({-1, 0})

_HIGHEST_POWER = 50


def is_positive(expr: sp.Expr, region: Assumptions) -> bool:
    return signs(expr, region) <= POSITIVE


def is_nonnegative(expr: sp.Expr, region: Assumptions) -> bool:
    return signs(expr, region) <= NONNEGATIVE


def side(expr: sp.Expr, region: Assumptions) -> int | None:
    """1 if `expr` is never negative, -1 if it is never positive, else None."""
    found = signs(expr, region)
    return 1 if found <= NONNEGATIVE else -1 if found <= NONPOSITIVE else None


@lru_cache(maxsize=1 << 15)
def signs(expr: sp.Expr, region: Assumptions) -> Signs:
    """A set that holds the sign of `expr` at each point of the region where it has a value."""
    require_known(expr)
    if expr.is_number:
        sign = constant_sign(expr)
        return ANY if sign is None else frozenset({sign})
    found = _by_form(expr, region)
    if len(found) > 1:
        found &= _assumed(region).get(_primitive(expr), ANY)
    if len(found) > 1 and not expr.is_Mul:
        found &= _by_intervals(expr, region)
    return found


def _by_form(expr: sp.Expr, region: Assumptions) -> Signs:
    if expr.is_Symbol or expr.func is sp.exp:
        return POSITIVE
    if expr.func is sp.log:
        return signs(expr.args[0] - 1, region)
    if expr.is_Pow:
        return _of_power(signs(expr.base, region), expr.exp)
    first, *others = (signs(arg, region) for arg in expr.args)
    if expr.func is sp.Abs:
        return frozenset(map(abs, first))
    if expr.func in (sp.ceiling, sp.floor):
        may_vanish = -1 if expr.func is sp.ceiling else 1
        return first | {0} if may_vanish in first else first
    for other in others:
        first = frozenset(s for a, b in product(first, other) for s in _combined(expr.func, a, b))
    return first


def _combined(operation: type, a: int, b: int) -> Signs | set[int]:
    if operation is sp.Add:
        return ANY if a * b < 0 else {a or b}
    return {a * b if operation is sp.Mul else min(a, b) if operation is sp.Min else max(a, b)}


def _of_power(base: Signs, exponent: sp.Expr) -> Signs:
    if not exponent.is_Rational:
        return base if base <= POSITIVE else NONNEGATIVE if base <= NONNEGATIVE else ANY
    if exponent < 0:
        base -= {0}
    if exponent.q > 1:
        return base - {-1}
    return base if exponent.p % 2 else frozenset(map(abs, base))


@lru_cache(maxsize=1024)
def _assumed(region: Assumptions) -> dict[sp.Expr, Signs]:
    known: dict[sp.Expr, Signs] = {}
    for relation in conditions(region):
        allowed = SIGNS_OF[relation.op]
        for turn in (1, -1):
            slack = _primitive(turn * (relation.right - relation.left))
            known[slack] = known.get(slack, ANY) & {turn * sign for sign in allowed}
    return known


def _primitive(expr: sp.Expr) -> sp.Expr:
    """`expr` over a positive number. From a high power sympy would take out a huge one."""
    is_high = any(
        part.exp.is_Rational and abs(part.exp) > _HIGHEST_POWER for part in expr.atoms(sp.Pow)
    )
    return (expr.primitive() if is_high else expr.as_content_primitive())[1]


def _by_intervals(expr: sp.Expr, region: Assumptions) -> Signs:
    try:
        found = enclose(expr, box_of(region, expr))
    except BoundcalcError:
        return ANY
    low, high = ((end > 0) - (end < 0) for end in (found.lower, found.upper))
    return frozenset(range(low, high + 1))
