"""The order of a difference from that of its derivative, as for (1 + x) log(1 + x) − x.

If f(0) = 0 and f′ > 0 then f > 0. If moreover f′(y) ≲ f′(x) for y ≤ x, and f′(y) ≳ f′(x) for
x/2 ≤ y ≤ x, then the integral of f′ over [0, x] has the order of x·f′(x).
"""

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, substitute, symbol
from boundcalc.expr.structure import derivative, is_smooth
from boundcalc.orders.forms.certificate import facts_of
from boundcalc.orders.forms.monomials import Mono, Signed, single
from boundcalc.orders.rules import ranges
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Split, Stuck

_NEARER = symbol("#nearer")  # No formula can hold this name.
_DEEPEST = 2


def signed(region: BaseRegion, expr: sp.Expr) -> Signed | None:
    if region.depth >= _DEEPEST or expr.has(sp.Dummy):
        return None
    for x in region.setting.variables:
        for turn in (1, -1) if expr.has(x) and is_smooth(expr, x) else ():
            with suppress(Stuck, Split, BoundcalcError):
                # With turn = −1 the integral runs from x to ∞.
                if (turn < 0 or x != region.setting.large) and _starts_at_zero(expr, x, turn):
                    return _integrated(region, expr, x, turn)
    return None


def _starts_at_zero(expr: sp.Expr, x: sp.Symbol, turn: int) -> bool:
    """Every part must have a value at the start, so that the formula is continuous there."""
    start = substitute(substitute(expr, {x.name: x**turn}), {x.name: sp.S.Zero})
    return bool(sp.expand(start, log=False) == 0)


def _integrated(region: BaseRegion, expr: sp.Expr, x: sp.Symbol, turn: int) -> Signed:
    # The region is widened so that, with each point, it holds the way there from the start.
    lows, highs = ranges.range_of(region, region.relations, x)
    ends = [Relation(x, "<" if end.strict else "<=", end.value) for end in highs]
    if turn < 0:
        ends = [Relation(end.value, "<" if end.strict else "<=", x) for end in lows]
    kept = region.setting.without(x).assume
    wide = replace(region.setting, assume=(*kept, *ends), integers=region.setting.integers - {x})
    slope = sp.expand_mul(turn * x ** (1 - turn) * derivative(expr, x))  # with respect to x^turn
    whole = region.nested(wide)
    found = whole.signed(slope)
    if found.sign == 0 or not all(whole.is_differentiable(f, x) for f in (expr, slope)):
        raise Stuck("the derivative is zero, or not defined all the way")

    def nearer(*relations: Relation) -> tuple[BaseRegion, sp.Expr]:
        on_the_way = [substitute(end, {x.name: _NEARER}) for end in ends]
        both = replace(wide, variables=(*wide.variables, _NEARER))
        pair = region.nested(
            both.assuming(Relation(_NEARER**turn, "<=", x**turn), *on_the_way, *relations)
        )
        return pair, substitute(slope, {x.name: _NEARER})

    def below(pair: BaseRegion, a: sp.Expr, b: sp.Expr) -> bool:
        return pair.surely_below(pair.signed(a).form, pair.signed(b).form)

    form = region.signed(x**turn * slope).form
    anywhere, earlier = nearer()
    rises = below(anywhere, earlier, slope)
    if rises and below(nearer(Relation(x**turn / 2, "<=", _NEARER**turn))[0], slope, earlier):
        region.note(
            expr, form, "integral", "it starts at 0 and has the derivative ", derivative(expr, x)
        )
        return Signed(found.sign, form)
    own = single(Mono.of(found.sign * expr))
    facts = facts_of(own, form, "the derivative grows") if rises else []
    return Signed(found.sign, region.opaque(found.sign * expr, facts, whole.vanishes(found.form)))
