"""The order of the value from which, or up to which, a bound meets a symbolic target."""

from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.expr import Relation, maximum, minimum, symbol
from boundcalc.expr.enclosure import Undefined
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.facts.orthants import orthants
from boundcalc.orders.cases import Case, Rewrite, Subcase, by_cases
from boundcalc.orders.evidence import DominanceProof
from boundcalc.orders.feasibility import has_room, room_of
from boundcalc.orders.forms.certificate import facts_of
from boundcalc.orders.forms.monomials import ONE, Form, Mono, greatest, monos, single
from boundcalc.orders.outcome import Outcome, run_search
from boundcalc.orders.paths.search import open_region
from boundcalc.orders.rules.display import express_mono
from boundcalc.orders.rules.ranges import range_of
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.rules.shorten import shortest
from boundcalc.orders.setting import Setting, Stuck
from boundcalc.orders.tuning.balance import sides_of
from boundcalc.orders.tuning.proposals import Proposer
from boundcalc.syntax import to_text


@dataclass(frozen=True)
class ThresholdOrder:
    """The target is met beyond a constant multiple of `rate`, and missed short of another."""

    rate: sp.Expr
    least: bool  # whether the good side is above it, as for a sample size
    small: bool  # whether the target must be small enough
    floored: bool  # whether the rate can fall below 1, where a whole number cannot follow it
    meets: DominanceProof
    misses: DominanceProof

    def rewritten(self, rewrite: Rewrite) -> "ThresholdOrder":
        return replace(self, rate=rewrite(self.rate))


def find_threshold(
    expr: sp.Expr, x: sp.Symbol, target: sp.Expr, setting: Setting
) -> list[Case[ThresholdOrder]]:
    """An order is that of a positive value, which is the least only if no other can be."""
    size = symbol(x.name)

    def solve(scope: Subcase) -> ThresholdOrder:
        found = _threshold(scope.pin(expr), size, scope.pin(target), scope.setting)
        if found.least and x != setting.large and _has_lower_values(expr - target, x, setting):
            raise Stuck(f"the least {to_text(x)} may not be positive, and then has no order")
        return found

    def fits(found: ThresholdOrder, case: Case[ThresholdOrder]) -> bool:
        if case.answer is None or case.answer.least != found.least:
            return False
        regions = [(scope, open_region(scope.setting.without(size))) for scope in case.scopes]
        return all(
            region.same(*(region.form(edge(t.rate, scope, found)) for t in (found, case.answer)))
            for scope, region in regions
        )

    def edge(rate: sp.Expr, scope: Subcase, found: ThresholdOrder) -> sp.Expr:
        """A floored sample size stands for max(1, rate), so a/ε is right at a = 0 too."""
        is_floored = found.floored and x == setting.large and scope.orthant.having(0)
        return maximum(sp.S.One, scope.pin(rate)) if is_floored else scope.pin(rate)

    if not x.is_nonnegative and x != setting.large:
        room = room_of([x], setting, next(orthants([x])))
        if not has_room(room, setting.without(x)):
            reason = f"the assumptions may keep {to_text(x)} from being positive"
            return [Case((), None, Stuck(reason))]
    above = setting if x.is_positive else setting.assuming(Relation(sp.S.Zero, "<", x))
    keep = () if x == setting.large else (x,)
    try:
        return by_cases(above, solve, fits, keep, ThresholdOrder.rewritten)
    except Contradiction:
        if x.is_positive:
            raise
    Assumptions(setting.assume, setting.integers).point()  # It raises if they are at fault.
    return [Case((), None, Stuck(f"{to_text(x)} is never positive, and so has no order"))]


def _has_lower_values(expr: sp.Expr, x: sp.Symbol, setting: Setting) -> bool:
    for orthant in list(orthants([x]))[1:]:
        with suppress(Undefined):
            if setting.on(orthant) is not None:
                orthant.put(expr)
                return True
    return False


def _threshold(expr: sp.Expr, x: sp.Symbol, target: sp.Expr, setting: Setting) -> ThresholdOrder:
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


def _ends(region: AsymptoticRegion, x: sp.Symbol, least: bool) -> list[sp.Expr]:
    """The limits on x that can move the threshold. Raises Stuck on one that may exclude it."""
    ends = []
    loose = AsymptoticRegion(replace(region.setting, assume=region.setting.without(x).assume))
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
    region: AsymptoticRegion,
    sides: tuple[sp.Expr, sp.Expr],
    x: sp.Symbol,
    rate: sp.Expr,
    least: bool,
) -> ThresholdOrder | None:
    """Prove that the bound is o(target) far on one side of `rate`, and the reverse on the other.

    The bound is then at most the target beyond some constant multiple of `rate`.
    """
    own, edge = single(Mono.of(x)), region.form(rate)
    small = []
    if x == region.setting.large and is_free_to_shrink(sides[1], region.setting):
        small = facts_of(region.form(sides[1]), ONE, "the target is small", strict=True)

    def negligible(a: sp.Expr, b: sp.Expr, lesser: Form, greater: Form) -> DominanceProof | None:
        """The proof that a = o(b) wherever lesser = o(greater)."""
        given = [*facts_of(lesser, greater, "the side of the threshold", strict=True), *small]
        certificate = region.certify(region.form(a), region.form(b), strict=True, given=given)
        return None if certificate is None else DominanceProof(a, b, certificate, region)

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
    return ThresholdOrder(rate, least, bool(small), floored, meets, misses)


def threshold_outcome(
    expr: sp.Expr,
    unknown: sp.Symbol,
    target: sp.Expr,
    setting: Setting,
    is_size: bool,
    timeout: float | None,
) -> Outcome[ThresholdOrder]:
    """The order of the threshold of `expr <= target`. `is_size`: the unknown is such as n or T."""
    tracked = [unknown, *setting.variables, *sorted(target.free_symbols, key=str)]
    setting = replace(setting, variables=tuple(dict.fromkeys(tracked)))
    settings = [] if unknown == setting.large else [setting]
    if unknown == setting.large or is_size:
        # A sample size is asked for a small target, and only then is log(1/ε) positive.
        small = [Relation(target, "<=", sp.exp(-1))] if is_free_to_shrink(target, setting) else []
        settings.insert(0, replace(setting, large=unknown).assuming(*small))
    outcomes = list[Outcome[ThresholdOrder]]()
    for each in settings:  # T may be asked for as a least value, or as a largest one.
        outcomes.append(
            run_search(each, lambda s: find_threshold(expr, unknown, target, s), timeout)
        )
        if outcomes[-1].reason is None:
            break
    return outcomes[0] if outcomes[-1].reason else outcomes[-1]
