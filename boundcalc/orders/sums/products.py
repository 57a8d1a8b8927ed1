"""The order of a product, as the exponential of a sum that is known up to a bounded error."""

from contextlib import suppress

import sympy as sp

from boundcalc.expr import Relation, build
from boundcalc.expr.node import node_of
from boundcalc.expr.nodes.binders import Binding, Opened
from boundcalc.expr.nodes.gamma import Gamma
from boundcalc.expr.relation import ONE, ZERO
from boundcalc.expr.structure import unfolded
from boundcalc.facts.domain import requirements
from boundcalc.orders.forms import monomials
from boundcalc.orders.forms.monomials import Form
from boundcalc.orders.forms.terms import distributed
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Stuck
from boundcalc.orders.sums import spans
from boundcalc.orders.sums.euler_maclaurin import EulerMaclaurin
from boundcalc.orders.sums.spans import OrderEstimator, is_bounded, is_infinite, plain, term_at
from boundcalc.orders.sums.summation import Accumulation, multiplied
from boundcalc.syntax import to_text

_MOST_TAKEN_OFF = 2
_HIGHEST_DEGREE = 8
_HIGHEST_DEGREE_BY_CASES = 2


def of_product(
    estimator: OrderEstimator, region: BaseRegion, of: Opened, spare: int = _MOST_TAKEN_OFF
) -> sp.Expr:
    if is_infinite(of.low) and is_infinite(of.high):
        raise Stuck("no rule gives the order of a product without a first or a last factor")
    of = spans.from_one(region, of)
    if spans.length(region, of) == 0:
        return ONE
    try:
        return plain(region, _of_positive(estimator, region, of))
    except Stuck as stuck:
        if spare and of.low.is_Integer and spans.has_terms(region, of):
            with suppress(Stuck):
                first = estimator.finite(region, term_at(of, of.low))
                if not region.signed(first).sign and _has_values(estimator, region, of):
                    return ZERO
                rest = of_product(estimator, region, of._replace(low=of.low + 1), spare - 1)
                return multiplied(region, [first, rest])
        raise stuck from None


def _has_values(estimator: OrderEstimator, region: BaseRegion, of: Opened) -> bool:
    signs = estimator.inside(region, of, True).signs
    return all(need.is_met(signs) for need in requirements(of.term))


def _of_positive(estimator: OrderEstimator, region: BaseRegion, of: Opened) -> sp.Expr:
    t = of.index
    if not of.term.has(t, Binding) and of.high is not sp.oo:
        return build.power(of.term, spans.length(region, of))
    sums = EulerMaclaurin(estimator, region, of)
    factor = unfolded(of.term, sums.inner.setting.variables)
    if factor.has(Binding) or _size(sums, factor) is None:
        reason = f"the factor {to_text(factor)} may be zero or negative{_advice(sums, factor)}"
        raise Stuck(reason, Relation(ZERO, "<", term_at(of, of.low)))
    try:
        return _near_a_level(sums, factor)
    except Stuck as stuck:
        with suppress(Stuck):
            if of.high is not sp.oo:
                parts = sp.Mul.make_args(factor if factor.is_Mul else sp.together(factor))
                return build.multiply(_of_part(sums, part, len(parts) > 1) for part in parts)
        raise stuck from None


def _advice(sums: EulerMaclaurin, factor: sp.Expr) -> str:
    tracked = [x for x in sums.region.setting.variables if x not in sums.region.setting.integers]
    names = ", ".join(to_text(x) for x in tracked if factor.has(x))
    return f" (to hold {names} fixed, name the variables with --vars)" if names else ""


def _size(sums: EulerMaclaurin, factor: sp.Expr) -> Form | None:
    """The order of a factor, if it is positive."""
    inner = sums.inner
    found = next(filter(inner.is_positive, (factor, sp.together(factor))), None)
    return spans.eventual_form(inner, sums.of.index, factor) if found is None else inner.form(found)


def _near_a_level(sums: EulerMaclaurin, factor: sp.Expr) -> sp.Expr:
    """For L·(1 + x) with 1 + x ≍ 1: log(1 + x) is its Taylor polynomial, up to O(|x|ᵏ⁺¹)."""
    estimator, region, inner, of = sums.estimator, sums.region, sums.inner, sums.of
    t = of.index
    if not factor.is_Add and factor.is_rational_function(t) and _is_quotient(factor, t):
        quotient, remainder = sp.div(*sp.fraction(sp.together(factor)), t)
        factor = quotient + remainder / sp.denom(sp.together(factor))
    terms = distributed(factor, lambda part: not part.has(t))
    level = sp.Add(*(term for term in terms if not term.has(t)))
    if level == 0 or of.high is sp.oo:
        level = ONE
    x = sp.Add(*(term / level for term in distributed(factor - level, lambda p: not p.has(t))))
    size = region.is_positive(level) and _size(sums, 1 + x)
    if not size or not inner.same(size, monomials.ONE):
        raise Stuck(
            f"the factor {to_text(factor)} does not stay between two positive constants"
            + _advice(sums, factor)
        )
    estimator.rules.append("Taylor's theorem for the logarithms of the factors")
    if of.high is sp.oo and not sums.is_summable(x):
        series = Accumulation(estimator, region, True).order(of._replace(term=x))
        if is_infinite(series):
            return sp.oo if series is sp.oo else ZERO
    scale = ONE if level == 1 else build.power(level, spans.count(of))
    if estimator.is_rough and not sums.is_summable(x**2) and inner.sign(x):
        theta = estimator.unknown_constant()
        estimator.rules.append(f"log(1 + x) ≍ x, where {to_text(theta)} is between two constants")
        return scale * build.exponential(theta * sums.total(x))
    exponent = ZERO
    for k in range(1, _HIGHEST_DEGREE + 1):
        exponent += sums.total(-((-x) ** k) / k)
        if sums.is_summable(x ** (k + 1)):
            return scale * build.exponential(exponent)
        if k == _HIGHEST_DEGREE_BY_CASES and not sums.is_summable(x ** (_HIGHEST_DEGREE + 1)):
            if is_bounded(region, sums.size(x ** (k + 1))):
                return scale * build.exponential(exponent)
            break
    raise Stuck(f"the factors {to_text(factor)} near their limit too slowly for an exact order")


def _is_quotient(factor: sp.Expr, t: sp.Symbol) -> bool:
    return all(side.has(t) for side in sp.fraction(sp.together(factor)))


def _of_part(sums: EulerMaclaurin, part: sp.Expr, is_proper: bool) -> sp.Expr:
    t, _, low, high = of = sums.of
    base, exponent = part.as_base_exp()
    if not sums.inner.is_positive(base):
        raise Stuck(f"{to_text(base)} may be zero or negative")
    if not base.has(t):
        return build.exponential(sums.total(exponent * sp.log(base)))
    line = build.linear(base, t)
    way = line and sums.region.sign(line[0])
    if sums.region.depth and not base.free_symbols.isdisjoint(sums.region.varying):
        way = None  # No rule would add up such gamma functions.
    if line and way and not exponent.has(t) and sums.region.is_positive(way * line[0]):
        sums.estimator.rules.append("writing it as a quotient of gamma functions")
        gamma, step = node_of(Gamma(t)).build, way * line[0]
        least, most = (line[1] / step + way * end for end in (low, high)[::way])
        found = build.power(step, spans.count(of)) * gamma(most + 1) / gamma(least)
        return build.power(found, exponent)
    if exponent != 1 and sums.inner.is_constant(exponent):
        return build.power(
            _of_positive(sums.estimator, sums.region, of._replace(term=base)), exponent
        )
    if is_proper:
        return _near_a_level(sums, part)
    raise Stuck(f"no rule multiplies factors like {to_text(part)}")
