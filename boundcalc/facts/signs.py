"""The signs of a formula on a region, from its nodes' rules, the assumptions and intervals."""

from functools import lru_cache, partial

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, relation
from boundcalc.expr.enclosure import constant_sign, enclose
from boundcalc.expr.node import node_of
from boundcalc.expr.relation import ANY, NONNEGATIVE, POSITIVE, SIGNS_OF, ZERO, Signs, symbols_of
from boundcalc.facts.region import Region, box_of, conditions, limits, limits_from

_HIGHEST_POWER = 50


def is_positive(expr: sp.Expr, region: Region) -> bool:
    return signs(expr, region) <= POSITIVE


def is_nonnegative(expr: sp.Expr, region: Region) -> bool:
    return signs(expr, region) <= NONNEGATIVE


def side(expr: sp.Expr, region: Region) -> int | None:
    """1 if `expr` is never negative, -1 if it is never positive, else None."""
    return relation.side(signs(expr, region))


@lru_cache(maxsize=1 << 15)
def signs(expr: sp.Expr, region: Region) -> Signs:
    """A set that holds the sign of `expr` at each point of the region where it has a value."""
    node = node_of(expr)
    if expr.is_number:
        sign = constant_sign(expr)
        return ANY if sign is None else frozenset({sign})
    found = node.signs(expr, partial(signs, region=region))
    if len(found) > 1 and region.assume:
        found &= _assumed(region).get(_primitive(expr), ANY)
    if len(found) > 1 and not expr.is_Mul:
        found &= _by_intervals(expr, region)
    if len(found) == 2 and 0 in found and expr.is_Add and _has_no_root(expr, region):
        found -= {0}
    return found


@lru_cache(maxsize=1024)
def _assumed(region: Region) -> dict[sp.Expr, Signs]:
    known: dict[sp.Expr, Signs] = {}
    for given in conditions(region):
        difference, allowed = given.right - given.left, SIGNS_OF[given.op]
        if given.nonzero is not None:
            difference, allowed = given.nonzero, ANY - {0}
        for turn in (1, -1):
            slack = _primitive(turn * difference)
            known[slack] = known.get(slack, ANY) & {turn * sign for sign in allowed}
    return known


def _primitive(expr: sp.Expr) -> sp.Expr:
    """`expr` over a positive number. From a high power sympy would take out a huge one."""
    is_high = any(
        part.exp.is_Rational and abs(part.exp) > _HIGHEST_POWER for part in expr.atoms(sp.Pow)
    )
    return (expr.primitive() if is_high else expr.as_content_primitive())[1]


def _by_intervals(expr: sp.Expr, region: Region) -> Signs:
    try:
        found = enclose(expr, box_of(region, expr))
    except BoundcalcError:
        return ANY
    low, high = ((end > 0) - (end < 0) for end in (found.lower, found.upper))
    return frozenset(range(low, high + 1))


def _has_no_root(expr: sp.Expr, region: Region) -> bool:
    """Whether its one root is a strict limit, which no closed range shows: 1 − x² for x < 1."""
    for x in symbols_of(expr):
        ends = [limit.value for limit in limits(region, x) if limit.strict]
        roots = limits_from(Relation(ZERO, "==", expr), x) if ends else ()
        if roots and any(build.sign(end - roots[0].value) == 0 for end in ends):
            return True
    return False
