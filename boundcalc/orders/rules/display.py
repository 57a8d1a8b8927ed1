"""Normal forms back into formulas of the same order."""

import math
from functools import lru_cache

import sympy as sp

from boundcalc.expr import minimum
from boundcalc.expr.substitution import replaced
from boundcalc.orders.forms.monomials import ONE, Atom, Exp, Form, Log, Mono, tidy
from boundcalc.orders.rules import ratio_bounds
from boundcalc.orders.rules.base import BaseRegion


def express(region: BaseRegion, form: Form) -> sp.Expr:
    return sp.Add(*(minimum(*(express_mono(region, mono) for mono in term)) for term in form))


def express_mono(region: BaseRegion, mono: Mono) -> sp.Expr:
    """The monomial as a formula. Proportional symbolic exponents are shared, as in (σ²/n)^a."""
    groups: dict[sp.Expr, dict[Atom, sp.Expr]] = {}
    for atom, exponent in mono.powers.items():
        shared = sp.S.One
        if not (exponent.is_number or isinstance(atom, Exp)):
            shared = next((e for e in groups if tidy(exponent / e).is_Rational), exponent)
        groups.setdefault(shared, {})[atom] = tidy(exponent / shared)
    return sp.Mul(*(_group(region, shared, powers) for shared, powers in groups.items()))


def _group(region: BaseRegion, shared: sp.Expr, powers: dict[Atom, sp.Expr]) -> sp.Expr:
    if shared == 1 or len(powers) == 1:
        return sp.Mul(
            *(_power(region, a, neat(region, tidy(e * shared))) for a, e in powers.items())
        )
    scale = sp.Rational(
        math.gcd(*(e.p for e in powers.values())), math.lcm(*(e.q for e in powers.values()))
    )
    scale *= -1 if region.cell.signs(shared) == {-1} else 1
    base = sp.Mul(*(_power(region, atom, e / scale) for atom, e in powers.items()))
    return base ** neat(region, tidy(shared * scale))


def neat(region: BaseRegion, exponent: sp.Expr) -> sp.Expr:
    """An exponent as an author would write it: 1/2 − a, but 2β/(2β + d), with positive factors."""
    if exponent.is_Atom:
        return exponent
    if sp.denom(exponent).is_number:
        return sp.expand(exponent)
    sign, factors = 1, []
    for factor in sp.Mul.make_args(_factored(exponent)):
        base, power = factor.as_base_exp()
        if base.is_Add and power.is_Integer and region.cell.signs(base) == {-1}:
            sign, factor = sign * (-1) ** power, (-base) ** power
        factors.append(factor)
    return sp.Mul(sign, *factors)


@lru_cache(maxsize=1024)
def _factored(exponent: sp.Expr) -> sp.Expr:
    return sp.factor(exponent)


def stays_above_one(region: BaseRegion, x: sp.Expr) -> bool:
    """Whether x ≥ θ for a constant θ > 1."""
    return region.sign(x - 1) == 1 and region.surely_below(ONE, region.form(x - 1))


def _power(region: BaseRegion, atom: Atom, exponent: sp.Expr) -> sp.Expr:
    if isinstance(atom, Log):
        if atom not in region.shown:
            region.shown[atom] = _logarithm(region, express_mono(region, atom.mono))
        return region.shown[atom] ** exponent
    if not isinstance(atom, Exp):
        return atom**exponent
    if exponent.is_Add and exponent.is_number:
        exponent = sp.logcombine(exponent) if _is_short(exponent) else exponent
    elif exponent.is_Add and exponent.has(sp.log):
        exponent = sp.collect(exponent, exponent.atoms(sp.log))
    argument = exponent * atom.argument
    log = next((f for f in sp.Mul.make_args(argument) if f.func is sp.log), None)
    if log is None:
        return sp.exp(argument)
    base, exponent = log.args[0], argument / log
    if exponent.could_extract_minus_sign() and sp.denom(base) != 1:
        base, exponent = 1 / base, -exponent
    return base**exponent


def _is_short(number: sp.Expr) -> bool:
    return all(max(abs(r.p), r.q) < 100 for r in number.atoms(sp.Rational))


def upright(region: BaseRegion, expr: sp.Expr) -> sp.Expr:
    """`expr` with −log δ written as log(1/δ), and log(n^a) as a log n."""
    better = {}
    for log in (log for log in expr.atoms(sp.log) if not log.is_number):
        pairs = [factor.as_base_exp() for factor in sp.Mul.make_args(log.args[0])]
        scale = sp.S.One
        if all(region.is_constant(e) and region.is_positive(base) for base, e in pairs):
            first = pairs[0][1]
            if region.cell.signs(first) in ({1}, {-1}) and all(
                tidy(e / first) ** 2 == 1 for _, e in pairs
            ):
                scale = region.cell.sign(first) * first
        scale *= -1 if region.sign(log) == -1 else 1
        if scale != 1:
            better[log] = neat(region, scale) * sp.log(
                sp.Mul(*(b ** tidy(e / scale) for b, e in pairs))
            )
    return replaced(expr, better)


def _logarithm(region: BaseRegion, x: sp.Expr) -> sp.Expr:
    """A formula of the order of log(e + x). Plain log x will do only where x stays above 1."""
    if stays_above_one(region, x):
        return sp.log(x)
    share = ratio_bounds.constant_above(region, sp.S.One, x)
    if share is not None and region.cell.signs(1 - share) <= {0, 1}:
        return sp.log(sp.E * x)
    return sp.log(sp.E + x)
