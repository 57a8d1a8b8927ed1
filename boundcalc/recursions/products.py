"""The order of the product of the factors of an affine step.

Its logarithm is needed up to a bounded error. So terms whose sum is bounded are left out of the
logarithm of the factor, and the sum of each other term is taken as its integral.
"""

from contextlib import suppress

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.node import node_named
from boundcalc.expr.relation import ONE, ZERO
from boundcalc.orders.setting import Stuck
from boundcalc.recursions import powers
from boundcalc.recursions.frames import GrowthEstimate, OrderFrame, is_within
from boundcalc.syntax import to_text

_LONGEST_SERIES = 6


def late_product(frame: OrderFrame, factor: sp.Expr) -> GrowthEstimate:
    """As a formula in the index, for a factor that holds no variable and is positive in the end."""
    t, late = frame.recursion.index, frame.late
    ratio, rest = factor.as_independent(t, as_Add=False)
    degree, logs, is_tight = ZERO, list[sp.Expr](), True
    for base, exponent in (f.as_base_exp() for f in sp.Mul.make_args(rest) if f != 1):
        if not base.has(t):
            logs += powers.summands(exponent * build.logarithm(base), t)
            continue
        if exponent.has(t):
            raise _no_rule(factor)
        terms = powers.summands(base, t)
        lead = next((x for x in terms if is_within(late, base - x, build.absolute(x))), None)
        if lead is None or (found := powers.shifted_powers(lead, t)) is None or found.ratio != 1:
            raise _no_rule(factor)
        ratio *= build.power(found.scale, exponent)
        degree += found.degree * exponent
        logs += [shift * power * exponent / t for shift, power in found.factors]
        series, is_whole = _logarithm(frame, sp.Add(*(x / lead for x in terms if x != lead)))
        logs += powers.summands(series * exponent, t)
        if not is_whole and (late.sign(exponent) != 1 or late.signed(base / lead).sign != 1):
            raise _no_rule(factor)
        is_tight &= is_whole
    bare = (_without_shifts(term, t) for term in logs)
    kept = [term for term in bare if not is_within(late, term, _summable(t))]
    if not is_within(late, sp.Add(*logs) - sp.Add(*kept), _summable(t)):
        raise _no_rule(factor)
    parts = [build.power(ratio, t), *(_exponential_of_sum(frame, term) for term in kept)]
    gamma = node_named("Gamma")
    parts += [build.power(gamma.build(t), degree)] if gamma and degree != 0 else []
    return GrowthEstimate(build.multiply(parts), is_tight)


def _summable(t: sp.Symbol) -> sp.Expr:
    return 1 / (t * sp.log(t + 1) ** 2)


def _no_rule(factor: sp.Expr) -> Stuck:
    return Stuck(f"no rule gives the order of the product of {to_text(factor)}")


def _logarithm(frame: OrderFrame, small: sp.Expr) -> tuple[sp.Expr, bool]:
    """Taylor's polynomial of log(1 + small), and whether the rest is summable.

    If it is not, the polynomial is above the logarithm.
    """
    t, series = frame.recursion.index, ZERO
    is_symbolic = any(not power.exp.is_number for power in small.atoms(sp.Pow) if power.has(t))
    for k in range(1, 3 if is_symbolic else _LONGEST_SERIES + 1):
        series -= sp.expand_multinomial((-small) ** k) / k
        if is_within(frame.late, small ** (k + 1), _summable(t)):
            return series, True
    return small, False


def _without_shifts(term: sp.Expr, t: sp.Symbol) -> sp.Expr:
    if term.is_Add and term.has(t) and (line := build.linear(term, t)):
        return line[0] * t
    return (
        term.func(*(_without_shifts(x, t) for x in term.args))
        if term.has(t) and term.args
        else term
    )


def _exponential_of_sum(frame: OrderFrame, term: sp.Expr) -> sp.Expr:
    """A term that falls has the sum of its integral, up to a bounded error."""
    t = frame.recursion.index
    scale, shape = sp.powsimp(term).as_independent(t, as_Add=False)
    base, exponent = (shape * t).as_base_exp()
    if base == sp.log(t) and not exponent.has(t):
        return build.exponential(scale * powers.antiderivative(base, exponent))
    found = powers.shifted_powers(term, t)
    if found is None or found.ratio != 1 or frame.region.cell.has_sign(found.degree, (1,)):
        raise _no_rule(term)
    if found.degree == -1:
        return build.power(t, found.scale)
    return build.exponential(found.scale * powers.antiderivative(t, found.degree))


def uniform_product(frame: OrderFrame, factor: sp.Expr) -> sp.Expr | None:
    """An H whose ratios have the order of the products of the factor, over any range of steps."""
    t = frame.recursion.index
    if (exact := powers.exact_product(factor, t)) is not None:
        return exact
    region, guess = frame.throughout(), ONE
    slack = 1 / frame.horizon + _summable(t) + frame.least / t**2
    logs = ZERO
    for term in powers.summands(factor - 1, t):
        found = powers.shifted_powers(term, t)
        if found and found.degree == -1 and len(found.factors) == 1 and found.ratio == 1:
            base = t + found.factors[0][0]
            guess *= build.power(base, found.scale)
            logs += found.scale * build.logarithm(1 + 1 / base)
            begun = frame.recursion.at(base, frame.recursion.first)
            slack += (begun + 1) / frame.shifted(base + 1) ** 2
    with suppress(Stuck):
        if is_within(region, frame.shifted(build.logarithm(factor) - logs), slack):
            return guess
    return None
