"""Exact rewritings: a power as an exponential, and Taylor's theorem with a Lagrange remainder.

The remainder is an unknown factor that stays between two positive constants, so a formula and its
expansion are equal, and everything that holds for all values of that factor holds for the formula.
"""

import math
from collections.abc import Callable

import sympy as sp

from boundcalc.expr.node import node_of
from boundcalc.expr.nodes.gamma import Gamma, GammaQuotient
from boundcalc.expr.substitution import replaced
from boundcalc.orders.forms.certificate import facts_of
from boundcalc.orders.forms.monomials import ONE, Mono, single
from boundcalc.orders.forms.terms import distributed, split
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Stuck
from boundcalc.syntax import to_text


class Remainder(sp.Dummy):  # type: ignore[misc]
    """A factor between two positive constants."""


class Rounding(sp.Dummy):  # type: ignore[misc]
    """What a ceiling adds or a floor takes away: at least 0 and below 1."""


def is_exponential(region: BaseRegion, expr: sp.Expr) -> bool:
    return expr.func is sp.exp or (expr.is_Pow and not region.is_constant(expr.exp))


def is_gamma(region: BaseRegion, expr: sp.Expr) -> bool:
    return isinstance(node_of(expr), GammaQuotient) and not region.is_constant(expr)


def exponent_of(region: BaseRegion, expr: sp.Expr) -> sp.Expr:
    """The y with expr = exp(y)."""
    if isinstance(node := node_of(expr), GammaQuotient):
        return sp.Add(*(k * _log_gamma(region, x, expr) for x, k in node.gammas(expr)))
    if expr.func is sp.exp:
        return expr.args[0]
    # A base of zero counts as smaller than anything. With a positive exponent, so is the power.
    if region.signed(expr.base).sign < 1 or not any(map(region.is_positive, expr.args)):
        raise Stuck(f"the base of {to_text(expr)} may be zero or negative")
    return expr.exp * _split_logarithm(region, expr.base)


def _log_gamma(region: BaseRegion, x: sp.Expr, whole: sp.Expr) -> sp.Expr:
    """Stirling's formula. Its remainder has the order 1/x where x ≳ 1, and Γ(x + 1) = xΓ(x)."""

    def is_large(y: sp.Expr) -> bool:
        return region.is_positive(y) and region.surely_below(ONE, region.form(y))

    def stirling(y: sp.Expr) -> sp.Expr:
        rest = sp.log(2 * sp.pi) / 2 + _remainder(region, (Gamma(y), y, 1)) / (12 * y)
        return (y - sp.S.Half) * _split_logarithm(region, y) - y + rest

    if not region.is_positive(x):
        raise Stuck(f"{to_text(whole)} may have no value")
    if region.is_constant(x):
        return sp.log(node_of(Gamma(x)).build(x))
    if x.as_coeff_Add()[0] == 1 and is_large(x - 1):
        return stirling(x - 1) + _split_logarithm(region, x - 1)
    return stirling(x) if is_large(x) else stirling(x + 1) - _split_logarithm(region, x)


def _split_logarithm(region: BaseRegion, x: sp.Expr) -> sp.Expr:
    """log x for a positive x, with constant factors and exponents brought out."""
    if region.is_constant(x):
        return sp.log(x)
    if is_exponential(region, x) or is_gamma(region, x):
        return exponent_of(region, x)
    coefficient, rest = split(x, region.is_constant)
    if coefficient != 1 and region.is_positive(coefficient):
        return sp.log(coefficient) + _split_logarithm(region, rest)
    if x.is_Pow and region.is_positive(x.base):
        return x.exp * _split_logarithm(region, x.base)
    return sp.log(x)


def has_remainder(expr: sp.Expr) -> bool:
    return bool(expr.has(Remainder, Rounding))


def leading_part(region: BaseRegion, expr: sp.Expr) -> sp.Expr:
    """A first-order approximation of `expr`. It is a heuristic, and no proof may rest on it."""
    first = expanded(region, expr, 1)
    for log in first.atoms(sp.log):  # Taylor's theorem leaves log(1 − u) alone if u can near 1.
        base, exponent = log.args[0].as_base_exp()
        if base.is_Add and 1 in base.args and region.sign(base - 1) == -1:
            first = replaced(first, {log: exponent * (base - 1)})
    unknowns = first.atoms(Remainder, Rounding)
    return replaced(first, {x: sp.Integer(isinstance(x, Remainder)) for x in unknowns})


def expanded(region: BaseRegion, expr: sp.Expr, depth: int) -> sp.Expr:
    """A formula equal to `expr`, with each function expanded to a remainder of order `depth`."""
    if region.is_constant(expr) or not expr.args:
        return expr
    if expr.is_Add or expr.is_Mul:
        return expr.func(*(expanded(region, arg, depth) for arg in expr.args))
    if is_gamma(region, expr) and (product := node_of(expr).definition(expr)) is not None:
        region.signed(expr)  # It must have a value.
        return expanded(region, product, depth)
    if is_exponential(region, expr) or is_gamma(region, expr):
        return _exponential(region, expr, depth)
    if expr.func is sp.log:
        return _logarithm(region, expr.args[0], depth)
    if expr.is_Pow:
        return _power(region, expr, depth)
    if expr.func in (sp.ceiling, sp.floor):
        turn = 1 if expr.func is sp.ceiling else -1
        return expanded(region, expr.args[0], depth) + turn * _rounding(region, expr)
    if expr.func is sp.Abs and (sign := region.sign(expr.args[0])) is not None:
        return sign * expanded(region, expr.args[0], depth)
    return _resolved(region, expr, depth) if expr.func in (sp.Min, sp.Max) else expr


def _resolved(region: BaseRegion, extreme: sp.Expr, depth: int) -> sp.Expr:
    turn = 1 if extreme.func is sp.Max else -1
    for arg in extreme.args:
        if all(region.sign(turn * (arg - other)) in (0, 1) for other in extreme.args):
            return expanded(region, arg, depth)
    return extreme


def _exponential(region: BaseRegion, expr: sp.Expr, depth: int) -> sp.Expr:
    exponent = exponent_of(region, expr)
    terms = distributed(expanded(region, exponent, depth), region.is_constant)
    small = [
        term
        for term in terms
        if not region.is_constant(term) and region.surely_below(region.size(term), ONE)
    ]
    rest = sp.Add(*(term for term in terms if term not in small))
    if not small or has_remainder(rest):
        return expr
    tail = _taylor(region, expr, sp.Add(*small), depth, lambda k: sp.Rational(1, math.factorial(k)))
    return sp.Mul(*map(sp.exp, sp.Add.make_args(rest))) * tail


def _logarithm(region: BaseRegion, x: sp.Expr, depth: int) -> sp.Expr:
    if region.is_constant(x) or x.is_Symbol:
        return sp.log(x)
    if is_exponential(region, x) or is_gamma(region, x):
        return expanded(region, exponent_of(region, x), depth)
    if x.is_Mul and all(map(region.is_positive, x.args)):
        return sp.Add(*(_logarithm(region, factor, depth) for factor in x.args))
    if x.is_Pow and region.is_positive(x.base):
        return x.exp * _logarithm(region, x.base, depth)
    parts = _lead_and_rest(region, x, depth)
    if parts is None:
        return sp.log(x)
    lead, small = parts
    tail = _taylor(region, sp.log(x), small, depth, lambda k: k and sp.Rational((-1) ** (k + 1), k))
    return _logarithm(region, lead, depth) + tail


def _power(region: BaseRegion, expr: sp.Expr, depth: int) -> sp.Expr:
    base, exponent = expr.args
    if exponent.is_Integer and 0 < exponent <= depth + 1:
        return expanded(region, base, depth) ** exponent
    parts = _lead_and_rest(region, base, depth)
    if parts is None:
        return expr

    def binomial(k: int) -> sp.Expr:
        return sp.Mul(*(exponent - j for j in range(k))) / math.factorial(k)

    lead, small = parts
    return lead**exponent * _taylor(region, expr, small, depth, binomial)


def _lead_and_rest(region: BaseRegion, x: sp.Expr, depth: int) -> tuple[sp.Expr, sp.Expr] | None:
    """x as lead·(1 + u), where u is bounded and 1 + u stays away from zero."""
    if x.is_Symbol or not region.is_positive(x):
        return None
    terms = distributed(expanded(region, x, depth), region.is_constant)
    leads = [term for term in terms if not has_remainder(term) and region.is_positive(term)]
    for lead in sorted(leads, key=lambda term: not region.is_constant(term)):
        # u = x/lead − 1, so both conditions say that x ≍ lead.
        if len(terms) > 1 and region.same(region.form(x), region.form(lead)):
            return lead, sp.Add(*(term / lead for term in terms if term is not lead))
    return None


def _taylor(
    region: BaseRegion,
    whole: sp.Expr,
    u: sp.Expr,
    depth: int,
    coefficient: Callable[[int], sp.Expr],
) -> sp.Expr:
    """Lagrange's form: the last coefficient is off by exp(ξ) or a power of 1 + ξ, ξ ∈ [0, u]."""
    last = coefficient(depth) * _remainder(region, (whole, u, depth)) * u**depth
    return sp.Add(*(coefficient(k) * u**k for k in range(depth)), last)


def _remainder(region: BaseRegion, key: tuple[sp.Expr, sp.Expr, int]) -> sp.Expr:
    if key not in region.remainders:
        region.remainders[key] = factor = Remainder("r", positive=True)
        region.varying.add(factor)
        region.stand_ins[factor] = ONE
    return region.remainders[key]


def _rounding(region: BaseRegion, expr: sp.Expr) -> sp.Expr:
    if expr not in region.remainders:
        region.remainders[expr] = gap = Rounding("s", nonnegative=True)
        region.varying.add(gap)
        exact = (expr - expr.args[0]) * (1 if expr.func is sp.ceiling else -1)
        facts = facts_of(single(Mono.of(exact)), ONE, "rounding moves a number by less than 1")
        region.stand_ins[gap] = region.opaque(exact, facts, may_vanish=True)
    return region.remainders[expr]
