"""The order of the value from which, or up to which, a bound meets a symbolic target."""

from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.asymptotics.balance import sides_of
from boundcalc.asymptotics.cases import Case, Scope, by_cases
from boundcalc.asymptotics.certificate import facts_of
from boundcalc.asymptotics.display import express_mono
from boundcalc.asymptotics.evidence import Derivation
from boundcalc.asymptotics.isolate import range_of
from boundcalc.asymptotics.monomials import ONE, Form, Mono, greatest, monos, single
from boundcalc.asymptotics.paths import open_region
from boundcalc.asymptotics.proposals import Proposer
from boundcalc.asymptotics.region import Region
from boundcalc.asymptotics.setting import Setting, Stuck
from boundcalc.asymptotics.shorten import shortest
from boundcalc.formula import maximum, minimum, to_text


@dataclass(frozen=True)
class Threshold:
    """Far enough on the good side of `rate` the target is met; far on the other it is missed."""

    rate: sp.Expr
    least: bool  # whether the good side is above it, as for a sample size
    small: bool  # whether the target must be small enough
    floored: bool  # whether the rate can fall below 1, where a whole number cannot follow it
    meets: Derivation
    misses: Derivation


def find_threshold(
    expr: sp.Expr, x: sp.Symbol, target: sp.Expr, setting: Setting
) -> list[Case[Threshold]]:
    def solve(scope: Scope) -> Threshold:
        return _threshold(scope.pin(expr), x, scope.pin(target), scope.setting)

    def fits(found: Threshold, case: Case[Threshold]) -> bool:
        if case.answer is None or case.answer.least != found.least:
            return False
        regions = [(scope, open_region(scope.setting.without(x))) for scope in case.scopes]
        return all(
            region.same(*(region.form(scope.pin(t.rate)) for t in (found, case.answer)))
            for scope, region in regions
        )

    return by_cases(setting, solve, fits, keep=() if x == setting.large else (x,))


def _threshold(expr: sp.Expr, x: sp.Symbol, target: sp.Expr, setting: Setting) -> Threshold:
    inner = open_region(setting)
    outer = open_region(replace(setting, large=inner.setting.large).without(x))
    form, level = inner.form(expr), inner.form(target)
    rising, falling, _ = sides_of(inner, monos(form), x)
    least = x == inner.setting.large or not rising or bool(falling)
    ends = _ends(inner, x, least)
    for choice in Proposer(inner, outer, [x], []).choices(greatest(form, level)):
        rate = shortest(outer, outer.form((maximum if least else minimum)(choice[x.name], *ends)))
        found = _proved(inner, (expr, target), x, rate, least)
        if found is not None:
            return found
    for mono in monos(form) if x == inner.setting.large else ():
        start = Mono({atom: e for atom, e in mono.powers.items() if x not in atom.free_symbols})
        if inner.surely_below(single(start), single(mono)):
            term = to_text(express_mono(inner, mono))
            raise Stuck(f"the term {term} does not fall as {to_text(x)} grows")
    raise Stuck(f"no order of {to_text(x)} was found at which the bound meets {to_text(target)}")


def is_free_to_shrink(target: sp.Expr, setting: Setting) -> bool:
    """Whether the target is a symbol on which the assumptions put upper limits at most."""
    ties = [r for r in setting.assume if target in r.free_symbols]
    plain = all(r.op != "==" and r.left == target and not r.right.has(target) for r in ties)
    return bool(target.is_Symbol) and plain


def _ends(region: Region, x: sp.Symbol, least: bool) -> list[sp.Expr]:
    """The limits that push the threshold outward. Any other limit on x might cut it off."""
    ends = []
    loose = Region(replace(region.setting, assume=region.setting.without(x).assume))
    for relation in region.relations:
        if x not in relation.free_symbols or loose.surely_holds(relation):
            continue
        lows, highs = range_of(region, [relation], x)
        near, far = (lows, highs) if least else (highs, lows)
        if far or not near:
            raise Stuck(
                f"the assumption {to_text(relation)} may cut off the values of {to_text(x)}"
            )
        ends += [end.value for end in near if x != region.setting.large or not end.value.is_number]
    return ends


def _proved(
    region: Region, sides: tuple[sp.Expr, sp.Expr], x: sp.Symbol, rate: sp.Expr, least: bool
) -> Threshold | None:
    """Negligible past every multiple of `rate` means at most the target past some multiple."""
    own, edge = single(Mono.of(x)), region.form(rate)
    small = []
    if x == region.setting.large and is_free_to_shrink(sides[1], region.setting):
        small = facts_of(region.form(sides[1]), ONE, "the target is small", strict=True)

    def negligible(a: sp.Expr, b: sp.Expr, lesser: Form, greater: Form) -> Derivation | None:
        """The proof that a = o(b) wherever lesser = o(greater)."""
        given = [*facts_of(lesser, greater, "the side of the threshold", strict=True), *small]
        certificate = region.certify(region.form(a), region.form(b), strict=True, given=given)
        return None if certificate is None else Derivation(a, b, certificate, region)

    # The rules took a sample size to be large, so the claim is about max(1, rate).
    start = greatest(edge, ONE) if x == region.setting.large else edge
    meets = negligible(*sides, *((start, own) if least else (own, edge)))
    misses = negligible(*sides[::-1], *((own, edge) if least else (edge, own)))
    if meets is None or misses is None:
        return None
    is_count = start != edge or x in region.setting.integers
    floored = is_count and not region.surely_below(ONE, edge)
    if floored and not least and region.certify(edge, ONE, strict=True):
        raise Stuck(f"{to_text(x)} would have to be of the order {to_text(rate)}, but it is whole")
    return Threshold(rate, least, bool(small), floored, meets, misses)
