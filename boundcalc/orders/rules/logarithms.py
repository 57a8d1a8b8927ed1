"""The order of a logarithm."""

import math

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.orders.forms.certificate import facts_of_same
from boundcalc.orders.forms.monomials import (
    ONE,
    ZERO,
    Exp,
    Form,
    Log,
    Mono,
    Signed,
    atoms,
    greatest,
    inverse,
    least,
    length,
    single,
    times,
)
from boundcalc.orders.rules import display
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Stuck
from boundcalc.syntax import to_text


def signed(region: BaseRegion, expr: sp.Expr) -> Signed:
    """For x ≥ 1, log x ≍ min(x − 1, log(e + x)). For x ≤ 1, use log x = −log(1/x)."""
    x = expr.args[0]
    argument = positive_argument(region, expr)
    try:
        gap = region.signed(x - 1)
    except Stuck:
        raise Stuck(f"{to_text(expr)} may be zero or negative", _away_from_one(x)) from None
    if gap.sign == 0:
        return Signed(0, ZERO)
    above = argument if gap.sign > 0 else region.pruned(inverse(argument))
    near = gap.form if gap.sign > 0 else region.pruned(times(gap.form, above))
    if region.surely_below(ONE, near):
        form = log_of(region, above)
        region.note(expr, form, "logarithm", x, " stays away from 1")
    elif region.surely_below(near, ONE) and not _has_difference(near):
        form = near
        region.note(expr, form, "logarithm near 1", x, " stays between positive constants")
    else:
        atom = expr if gap.sign > 0 else sp.log(1 / x, evaluate=False)
        if not _has_difference(near):
            atom = sp.log(1 + display.express(region, near), evaluate=False)
        equivalent = least(near, log_of(region, above))
        facts = facts_of_same(single(Mono.of(atom)), equivalent, "log x ≍ min(x − 1, log(e + x))")
        form = region.opaque(atom, facts, region.vanishes(near))
        region.lookalikes[atom] = equivalent
        region.note(
            expr, form, "logarithm", x, " is at least 1" if gap.sign > 0 else " is at most 1"
        )
    return Signed(gap.sign, form)


def positive_argument(region: BaseRegion, log: sp.Expr) -> Form:
    found = region.signed(log.args[0])
    if found.sign <= 0:
        raise Stuck(f"{to_text(log)} has no real value")
    return found.form


def log_of(region: BaseRegion, form: Form) -> Form:
    """The order of log(e + x), for an x of this order."""
    terms = (least(*(_log_of(region, mono) for mono in term)) for term in form)
    return region.pruned(greatest(*terms)) or ONE


def _log_of(region: BaseRegion, mono: Mono) -> Form:
    if region.surely_below(single(mono), ONE):
        return ONE
    mono = _simplest(region, mono)
    (atom, exponent), *others = mono.powers.items()
    if not others and isinstance(atom, Exp) and exponent == 1 and region.sign(atom.argument) == 1:
        return region.pruned(greatest(ONE, region.form(atom.argument)))
    parts = [Mono({atom: exponent}) for atom, exponent in mono.powers.items()]
    steep = others and any(isinstance(atom, Exp) for atom in mono)
    if steep and all(region.surely_below(ONE, single(part)) for part in parts):
        return log_of(region, greatest(*map(single, parts)))
    return single(Mono.of(Log(mono)))


def _simplest(region: BaseRegion, mono: Mono) -> Mono:
    """A short monomial whose logarithm has the same order."""
    if len(mono) == 1:
        return _with_unit_exponents(region, mono)
    own = single(Mono.of(Log(mono)))
    for atom in sorted(mono, key=lambda a: -length(Mono.of(a))):
        if region.same(own, single(Mono.of(Log(mono.without(atom))))):
            return _simplest(region, mono.without(atom))
    exponents = mono.powers.values()
    if all(len(region.cell.signs(e)) == 1 for e in exponents):
        plain = _with_unit_exponents(region, mono)
        if region.same(own, single(Mono.of(Log(plain)))):
            return plain
    if all(e.is_Rational for e in exponents):
        scale = sp.Rational(
            math.lcm(*(e.q for e in exponents)), math.gcd(*(e.p for e in exponents))
        )
        return Mono({atom: e * scale for atom, e in mono.powers.items()})
    return mono


def _with_unit_exponents(region: BaseRegion, mono: Mono) -> Mono:
    signs = {atom: region.cell.sign(exponent) for atom, exponent in mono.powers.items()}
    if 0 in signs.values():
        raise Stuck("an exponent is zero by the assumptions; write it as 0")
    return Mono({atom: sp.Integer(sign) for atom, sign in signs.items()})


def _has_difference(form: Form) -> bool:
    """Whether the form holds a difference such as 1 − δ, which reads no better than log(1/δ)."""
    return any(isinstance(atom, sp.Add) for atom in atoms(form))


def _away_from_one(x: sp.Expr) -> Relation:
    """The assumption that an author would add to keep log x away from zero."""
    coefficient, rest = x.as_coeff_Mul()
    if rest.has(sp.E) and not (rest / sp.E).has(sp.E):
        rest = rest / sp.E
    above, below = sp.fraction(rest if coefficient >= 1 else x)
    if above == 1:
        return Relation(below, "<=", sp.exp(-1))
    return Relation(sp.Integer(2), "<=", above) if below == 1 else Relation(below, "<=", above / 2)
