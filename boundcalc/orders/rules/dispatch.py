"""The rules that give a formula its sign and its normal form. Each checks its side condition."""

import math
from collections.abc import Callable
from functools import reduce

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.expr.node import node_of
from boundcalc.facts.domain import requirements
from boundcalc.orders.forms.certificate import facts_of, facts_of_same
from boundcalc.orders.forms.monomials import (
    ONE,
    ZERO,
    Form,
    Mono,
    Signed,
    greatest,
    inverse,
    least,
    monos,
    only,
    raised,
    single,
    times,
)
from boundcalc.orders.rules import (
    cancellation,
    display,
    exponentials,
    factorials,
    logarithms,
    taylor,
)
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Split, Stuck
from boundcalc.syntax import to_text

_MOST_PRODUCTS = 100


def signed(region: BaseRegion, expr: sp.Expr) -> Signed:
    node = node_of(expr)
    if region.is_constant(expr):
        sign = region.cell.sign(expr)
        return Signed(sign, ONE if sign else ZERO)
    if expr.is_Symbol:
        return Signed(1, region.stand_ins.get(expr) or single(Mono.of(expr)))
    if expr.func in _RULES:
        return _RULES[expr.func](region, expr)
    if (definition := node.written_out(expr, region.signs)) is None:
        if taylor.is_gamma(region, expr):
            return exponentials.signed(region, expr)
        raise Stuck(f"no rule gives the order of {to_text(expr)}")
    for need in requirements(expr):  # The definition may cancel a part that has no value.
        if not need.is_met(region.signs):
            raise Stuck(f"{to_text(need.part)} may have no value")
    return region.signed(definition)


def size(region: BaseRegion, expr: sp.Expr) -> Form:
    """A form that |expr| is O of. Unlike `signed` it lets the sign vary."""
    if region.is_constant(expr):
        return ONE if region.cell.signs(expr) != {0} else ZERO
    try:
        return region.signed(expr).form
    except (Stuck, Split):
        if expr.func is sp.log:
            argument = logarithms.positive_argument(region, expr)
            return logarithms.log_of(region, greatest(argument, inverse(argument)))
        if expr.is_Mul:
            return reduce(times, (size(region, factor) for factor in expr.args))
        if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
            return raised(size(region, expr.base), expr.exp)
        if expr.func in (sp.Add, sp.Min, sp.Max, sp.Abs, sp.ceiling, sp.floor):
            rounding = ONE if expr.func in (sp.ceiling, sp.floor) else ZERO
            return region.pruned(greatest(rounding, *(size(region, arg) for arg in expr.args)))
        raise


def excess(region: BaseRegion, expr: sp.Expr) -> Form:
    """A form that the positive part of `expr` is O of."""
    sign = region.sign(expr)
    if sign is not None:
        return region.form(expr) if sign > 0 else ZERO
    if expr.func is sp.log:
        return logarithms.log_of(region, logarithms.positive_argument(region, expr))
    if expr.func in (sp.Add, sp.Max, sp.Min):
        parts = [excess(region, arg) for arg in expr.args]
        return least(*parts) if expr.func is sp.Min else greatest(*parts)
    varying = [factor for factor in sp.Mul.make_args(expr) if region.sign(factor) != 1]
    if expr.is_Mul and len(varying) == 1:
        return times(region.form(expr / varying[0]), excess(region, varying[0]))
    return size(region, expr)


def _kept_whole(region: BaseRegion, form: Form) -> Form:
    """One opaque atom with the order of `form`, so that a product need not be multiplied out."""
    if len(monos(form)) < 2:
        return form
    whole = display.express(region, form)
    facts = facts_of_same(single(Mono.of(whole)), form, "a sum has the order of its largest term")
    return region.opaque(whole, facts, region.vanishes(form))


def _product(region: BaseRegion, expr: sp.Expr) -> Signed:
    sign, form, dropped = 1, ONE, False
    factors = list(map(region.signed, expr.args))
    sizes = [len(monos(found.form)) for found in factors]
    for found in factors:
        # Multiplied out, a product of many sums would be neither quick nor short.
        if math.prod(sizes) > max(_MOST_PRODUCTS, *sizes):
            found = Signed(found.sign, _kept_whole(region, found.form))
        several = only(form) is None and only(found.form) is None
        sign, form = sign * found.sign, times(form, found.form)
        if several:
            before, form = form, region.pruned(form)
            dropped = dropped or before != form
    if dropped:
        region.note(expr, form, "product", "the other products of its terms are dominated")
    return Signed(sign, form)


def _power(region: BaseRegion, expr: sp.Expr) -> Signed:
    base, exponent = expr.args
    if not region.is_constant(exponent):
        return exponentials.signed(region, expr)
    even = bool(exponent.is_Integer and exponent % 2 == 0)
    found = region.signed(sp.Abs(base, evaluate=False) if even else base)
    if found.sign < 0 and not exponent.is_Integer:
        raise Stuck(f"{to_text(expr)} has no real value, since {to_text(base)} is negative")
    return Signed(found.sign, region.power_of(found.form, exponent))


def _absolute(region: BaseRegion, expr: sp.Expr) -> Signed:
    try:
        found = region.signed(expr.args[0])
    except Stuck:
        bound = size(region, expr.args[0])
        facts = facts_of(single(Mono.of(expr)), bound, "the triangle inequality")
        return Signed(1, region.opaque(expr, facts, may_vanish=True))
    return Signed(abs(found.sign), found.form)


def _rounded(region: BaseRegion, expr: sp.Expr) -> Signed:
    x = expr.args[0]
    found = region.signed(x)
    if found.sign == 0:
        return found
    outward = (expr.func is sp.ceiling) == (found.sign > 0)
    if outward and not region.vanishes(found.form):
        form = region.pruned(greatest(found.form, ONE))
        region.note(expr, form, "rounding", Relation(sp.S.Zero, "<", found.sign * x))
        return Signed(found.sign, form)
    if not outward and region.sign(found.sign * x - 1) in (0, 1):
        region.note(expr, found.form, "rounding", Relation(sp.S.One, "<=", found.sign * x))
        return found
    if not outward and region.is_positive(1 - found.sign * x):
        return Signed(0, ZERO)
    own = single(Mono.of(found.sign * expr))
    smaller, larger = (found.form, own) if outward else (own, found.form)
    reason = "rounding moves a number by less than 1"
    facts = facts_of(smaller, larger, reason) + facts_of(larger, greatest(smaller, ONE), reason)
    return Signed(found.sign, region.opaque(found.sign * expr, facts, may_vanish=True))


def _extreme(region: BaseRegion, expr: sp.Expr) -> Signed:
    # Min(a, b) = −Max(−a, −b), so look at both as a maximum.
    turn = 1 if expr.func is sp.Max else -1
    args = [turn * arg for arg in expr.args]
    signs = [region.sign(arg) for arg in args]
    if 1 not in signs and 0 not in signs:
        forms = [region.signed(arg).form for arg in args]
        return Signed(-turn, region.pruned(least(*forms)))
    form = greatest(*(region.form(a) for a, sign in zip(args, signs, strict=True) if sign == 1))
    for arg in (a for a, sign in zip(args, signs, strict=True) if sign is None):
        bound = excess(region, arg)
        if arg.func is sp.log and region.surely_below(ONE, form):
            form = greatest(form, bound)  # max(1, log x) ≍ log(e + x)
        elif not region.surely_below(bound, form):
            upper = greatest(form, *(excess(region, a) for a in args))
            own, reason = single(Mono.of(turn * expr)), "a maximum lies between its members"
            facts = facts_of(form, own, reason) + facts_of(own, upper, reason)
            if arg.func is sp.log:
                facts += facts_of(bound, greatest(own, ONE), "log(e + x) ≲ 1 + max(0, log x)")
                region.lookalikes[turn * expr] = upper
            return Signed(turn, region.opaque(turn * expr, facts, region.vanishes(form)))
    return Signed(turn if form else 0, region.pruned(form))


_RULES: dict[type, Callable[[BaseRegion, sp.Expr], Signed]] = {
    sp.Add: cancellation.signed,
    sp.Mul: _product,
    sp.Pow: _power,
    sp.exp: exponentials.signed,
    sp.log: factorials.logarithm,
    sp.Abs: _absolute,
    sp.ceiling: _rounded,
    sp.floor: _rounded,
    sp.Min: _extreme,
    sp.Max: _extreme,
}
