"""Sums of terms with factorials and binomial coefficients."""

from contextlib import suppress

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.node import node_of
from boundcalc.expr.nodes.binders import Opened, Sum, opened
from boundcalc.expr.nodes.gamma import GammaQuotient, binomial
from boundcalc.expr.relation import ONE
from boundcalc.expr.structure import parts
from boundcalc.facts.domain import requirements
from boundcalc.orders.forms import monomials
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Stuck
from boundcalc.orders.sums import spans
from boundcalc.orders.sums.spans import OrderEstimator, term_at

SAUER = "the bounds max(2, n/d)^d ≤ Σ binomial(n, k) ≤ (en/d)^d"
_LONGEST_STEP = 4  # Of the argument of a factorial, from one term to the next.


def gammas_in(of: Opened) -> list[sp.Expr]:
    return [x for x in parts(of.term) if isinstance(node_of(x), GammaQuotient) and x.has(of.index)]


def sauer(region: BaseRegion, expr: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """The n and d of Σ binomial(n, k) over 0 ≤ k ≤ d, if 1 ≤ d ≤ n."""
    if not isinstance(expr, Sum):
        return None
    k, term, low, d = opened(expr)
    if low != 0 or d is sp.oo or term.func is not binomial or term.args[1] != k:
        return None
    n = term.args[0]
    is_ordered = not n.has(k) and all(region.sign(gap) in (0, 1) for gap in (d - 1, n - d))
    return (n, d) if is_ordered else None


def by_binomial_theorem(region: BaseRegion, of: Opened) -> sp.Expr | None:
    """Σ binomial(n, k)·xᵏ over 0 ≤ k ≤ n is (1 + x)ⁿ."""
    k, term, low, n = of
    if low != 0 or n is sp.oo or not spans.is_integer(region, n) or not region.is_positive(n):
        return None
    if binomial(n, k) not in (factors := sp.Mul.make_args(term)):
        return None
    x = first = ONE
    for base, exponent in (f.as_base_exp() for f in factors if f != binomial(n, k)):
        if base.has(k) or not region.is_positive(base) or not (line := build.linear(exponent, k)):
            return None
        x, first = x * base ** line[0], first * base ** line[1]
    # Powers with the exponent n go under one base, where p + (1 − p) cancels.
    bases = [f.as_base_exp() for f in sp.Mul.make_args(first)]
    shared = sp.Mul(*(base for base, exponent in bases if exponent == n))
    rest = sp.Mul(*(base**exponent for base, exponent in bases if exponent != n))
    return rest * build.power(sp.cancel(shared * (1 + x)), n)


def by_ratio(estimator: OrderEstimator, region: BaseRegion, of: Opened) -> sp.Expr | None:
    """Positive terms that fall or rise geometrically have the order of the largest."""
    t, term, low, high = of
    inner = estimator.inside(region, of, True)
    if not spans.has_terms(region, of) or (ratio := _ratio(inner, of)) is None:
        return None
    if not all(need.is_met(inner.signs) for need in requirements(term)):
        return None
    steps = estimator.inside(region, of._replace(high=high - 1), True)
    if _is_small(steps, ratio):
        return term_at(of, low)
    if _is_small(steps, 1 / ratio):
        return sp.oo if high is sp.oo else term_at(of, high)
    if term.free_symbols.isdisjoint(region.setting.variables):
        tail = spans.for_large_index(region, t)
        if _is_small(tail, ratio):
            return term_at(of, low)
        if _is_small(tail, 1 / ratio):
            return sp.oo if high is sp.oo else term_at(of, high)
    return None


def _is_small(region: BaseRegion, ratio: sp.Expr) -> bool:
    """Whether it is at most a constant below 1."""
    return region.sign(1 - ratio) == 1 and region.surely_below(
        monomials.ONE, region.form(1 - ratio)
    )


def _ratio(region: BaseRegion, of: Opened) -> sp.Expr | None:
    """Of the next term to this one, without factorials. None unless the terms are positive."""
    t, found = of.index, ONE
    for factor in sp.Mul.make_args(of.term):
        base, exponent = factor.as_base_exp()
        if isinstance(node := node_of(base), GammaQuotient) and not exponent.has(t):
            for x, k in node.gammas(base):
                line = build.linear(x, t) if x.has(t) else (sp.S.Zero, x)
                if not line or not line[0].is_Integer or abs(line[0]) > _LONGEST_STEP:
                    return None
                rising = sp.Mul(*(x + j for j in range(line[0])))
                found *= (rising / sp.Mul(*(x + j for j in range(line[0], 0)))) ** (k * exponent)
            continue
        if gammas_in(of._replace(term=factor)) or not region.is_positive(base):
            return None
        if not base.has(t):
            found *= base ** sp.expand(exponent.xreplace({t: t + 1}) - exponent)
        else:
            with suppress(Stuck):
                found *= term_at(of._replace(term=factor), t + 1) / factor
                continue
            return None
    return found
