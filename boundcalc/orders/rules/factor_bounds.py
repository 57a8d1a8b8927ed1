"""Limits that hold for a factor by its make: ⌈x⌉ ≥ x, log x ≤ x/e, a sum is at least each term."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import sympy as sp

from boundcalc.orders.forms.monomials import ONE, Atom, Exp, Mono
from boundcalc.orders.forms.terms import distributed
from boundcalc.orders.rules import ratio_bounds, taylor
from boundcalc.orders.setting import Split, Stuck

if TYPE_CHECKING:
    from boundcalc.orders.rules.ratio_bounds import MonomialBound
    from boundcalc.orders.rules.region import AsymptoticRegion

_MOST_LIMITS = 40

_Pairs = Iterator[tuple[sp.Expr, sp.Expr]]  # each (a, b) says a ≤ b


def related_limits(
    region: "AsymptoticRegion", target: Mono, given: list["MonomialBound"]
) -> list["MonomialBound"]:
    """`given`, and the limits that a chain of shared factors connects with `target`."""
    limits, seen = list(given), set[Atom]()
    pending = [item for mono in (target, *(x.mono for x in given)) for item in mono.powers.items()]
    while pending and len(limits) < _MOST_LIMITS + len(given):
        factor, exponent = pending.pop(0)
        if factor not in seen:
            seen.add(factor)
            assumed = [limit for limit in region.limits if factor in limit.mono.powers]
            fresh = [x for x in assumed + _limits(region, factor, exponent) if x not in limits]
            limits += fresh
            pending += [item for limit in fresh for item in limit.mono.powers.items()]
    return limits


def _limits(region: "AsymptoticRegion", factor: Atom, exponent: sp.Expr) -> list["MonomialBound"]:
    if isinstance(factor, str):
        return []
    key = (factor, exponent if isinstance(factor, Exp) else sp.S.One)
    if key not in region.factor_limits:
        region.factor_limits[key] = []  # Working them out may ask for them.
        found = []
        with suppress(Stuck, Split):
            for lesser, greater in _pairs(region, factor, exponent):
                found += ratio_bounds.limit_of(region, lesser, greater)
        region.factor_limits[key] = [limit for limit in found if limit.mono]
    return region.factor_limits[key]


def _pairs(region: "AsymptoticRegion", factor: Atom, exponent: sp.Expr) -> _Pairs:
    if isinstance(factor, Exp):
        yield from _of_exponential(region, factor.argument, region.cell.sign(exponent) * exponent)
    elif isinstance(factor, taylor.Rounding):
        yield factor, sp.S.One
    elif factor.func is sp.log:
        yield from _of_logarithm(region, factor)
    elif factor.func in (sp.ceiling, sp.floor):
        yield from _of_rounding(region, factor)
    elif factor.func in (sp.Min, sp.Max):
        for arg in factor.args:
            yield (factor, arg) if factor.func is sp.Min else (arg, factor)
    elif factor.is_Add:
        yield from _of_sum(region, factor)


def _of_exponential(region: "AsymptoticRegion", x: sp.Expr, scale: sp.Expr) -> _Pairs:
    if region.sign(x) == 1:
        yield sp.S.One, sp.exp(x, evaluate=False)
        yield sp.E * scale * x, sp.exp(scale * x, evaluate=False)
        if (high := ratio_bounds.constant_above(region, x)) is not None:
            yield sp.exp(x, evaluate=False), sp.exp(high)
        if (low := ratio_bounds.constant_above(region, sp.S.One, x)) is not None:
            yield sp.exp(1 / low), sp.exp(x, evaluate=False)


def _of_logarithm(region: "AsymptoticRegion", log: sp.Expr) -> _Pairs:
    x = log.args[0]
    yield log, x / sp.E
    for lesser, greater in ((log, x - 1), (1 - 1 / x, log)):
        if not (lesser.is_Add or greater.is_Add):
            yield lesser, greater
    if (high := ratio_bounds.constant_above(region, x)) is not None:
        yield log, sp.log(high)
    if region.surely_below(ONE, region.form(log), strict=True):
        yield sp.Integer(1000), log
    elif (low := ratio_bounds.constant_above(region, sp.S.One, x)) is not None:
        yield -sp.log(low), log


def _of_rounding(region: "AsymptoticRegion", rounded: sp.Expr) -> _Pairs:
    x = rounded.args[0]
    share = ratio_bounds.constant_above(region, sp.S.One, x)  # 1 ≤ share·x
    if region.is_positive(rounded):
        yield sp.S.One, rounded
    if rounded.func is sp.floor:
        yield rounded, x
        if region.is_positive(rounded):
            yield x / 2, rounded
        if share is not None:
            yield (1 - share) * x, rounded
    else:
        yield x, rounded
        if share is not None:
            yield rounded, (1 + share) * x
        if (high := ratio_bounds.constant_above(region, x)) is not None:
            yield rounded, high + 1


def _of_sum(region: "AsymptoticRegion", total: sp.Expr) -> _Pairs:
    terms = distributed(total, region.is_constant)
    if any(region.sign(term) is None for term in terms):
        return
    plus = [term for term in terms if region.sign(term) == 1]
    minus = [-term for term in terms if region.sign(term) == -1]
    lost = ratio_bounds.ratio_bound(region, minus, plus)
    for term in plus:
        if lost is not None:
            yield (1 - lost.safe) * term, total
        others = ratio_bounds.ratio_bound(region, [t for t in plus if t is not term], [term])
        if others is not None:
            yield total, (1 + others.safe) * term
