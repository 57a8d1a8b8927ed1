"""The order of an exponential. Only a bounded part of its exponent may be dropped."""

from collections.abc import Sequence

import sympy as sp

from boundcalc.expr import power
from boundcalc.orders.forms.certificate import Fact, atoms_in, facts_of, facts_of_same
from boundcalc.orders.forms.monomials import (
    ONE,
    UNIT,
    Atom,
    Exp,
    Form,
    Log,
    Mono,
    Signed,
    atoms,
    greatest,
    least,
    single,
    tidy,
    times,
)
from boundcalc.orders.forms.terms import distributed, split
from boundcalc.orders.rules import taylor
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Split, Stuck
from boundcalc.syntax import to_text

_DEEPEST_EXPANSION = 3
_MOST_RATIOS = 12


def signed(region: BaseRegion, expr: sp.Expr) -> Signed:
    form = _exponential(region, taylor.exponent_of(region, expr))
    if expr.is_Pow and not region.is_positive(expr.base):
        vanishing = [a for a in atoms(form) if isinstance(a, Exp) and a.argument.has(sp.log)]
        region.may_vanish.update(vanishing)
        if not region.vanishes(form):
            raise Stuck(f"the base of {to_text(expr)} may be zero")
    region.note(expr, form, "exponential", "what is dropped from the exponent is bounded")
    return Signed(1, form)


def exact_mono(region: BaseRegion, exponent: sp.Expr) -> tuple[sp.Expr, Mono]:
    """exp(exponent) as a constant times a monomial of Exp atoms, with nothing dropped."""
    constant, mono = sp.S.One, UNIT
    for term in distributed(_flattened(region, exponent), region.is_constant):
        if region.is_constant(term):
            constant *= sp.exp(term)
        else:
            mono *= _atom(region, term)
    return constant, mono


def _exponential(region: BaseRegion, exponent: sp.Expr, expand: bool = True) -> Form:
    form = ONE
    for term in distributed(_flattened(region, exponent), region.is_constant):
        if not region.surely_below(region.size(term), ONE):
            form = times(form, _unbounded(region, term, expand))
    return region.pruned(form)


def _flattened(region: BaseRegion, expr: sp.Expr) -> sp.Expr:
    """`expr` with powers of products and of powers multiplied out, where the bases are positive."""
    if expr.is_Add or expr.is_Mul:
        return expr.func(*(_flattened(region, arg) for arg in expr.args))
    if expr.is_Pow and (expr.base.is_Mul or expr.base.is_Pow):
        pairs = [f.as_base_exp() for f in sp.Mul.make_args(_flattened(region, expr.base))]
        if all(region.is_positive(base) for base, _ in pairs):
            return sp.Mul(*(power(base, tidy(e * expr.exp)) for base, e in pairs))
    return expr


def _unbounded(region: BaseRegion, term: sp.Expr, expand: bool) -> Form:
    coefficient, rest = split(term, region.is_constant)
    if rest.func is sp.log and region.is_positive(rest.args[0]):
        return region.power_of(region.form(rest.args[0]), tidy(coefficient))
    for factor in sp.Mul.make_args(rest):
        scale = coefficient * sp.Mul(
            *(other for other in sp.Mul.make_args(rest) if other != factor)
        )
        if (form := _through_extreme(region, scale, *factor.as_base_exp())) is not None:
            return form
    for depth in range(1, _DEEPEST_EXPANSION + 1) if expand else ():
        try:
            terms = distributed(taylor.expanded(region, term, depth), region.is_constant)
            inexact = [t for t in terms if taylor.has_remainder(t)]
            if not inexact:
                break
            if all(region.surely_below(region.size(t), ONE) for t in inexact):
                return _exponential(region, sp.Add(*terms), expand=False)
        except (Stuck, Split):
            break
    return single(_atom(region, term))


def _through_extreme(
    region: BaseRegion, scale: sp.Expr, base: sp.Expr, degree: sp.Expr
) -> Form | None:
    """exp(scale·base^degree) for a minimum or maximum, which a monotone function passes through."""
    if base.func not in (sp.Min, sp.Max) or not all(map(region.is_positive, base.args)):
        return None
    signs = [region.sign(scale), region.sign(degree)]
    if not region.is_constant(degree) or None in signs:
        return None
    parts = [_exponential(region, scale * power(arg, degree)) for arg in base.args]
    return greatest(*parts) if (base.func is sp.Max) == (signs[0] == signs[1]) else least(*parts)


def _atom(region: BaseRegion, term: sp.Expr) -> Mono:
    if term.has(taylor.Remainder):
        raise Stuck("Stirling's formula is not exact enough for this exponent")
    coefficient, rest = split(term, region.is_constant)
    factors = []
    for factor in sp.Mul.make_args(rest):
        if region.sign(factor) == -1:
            coefficient, factor = -coefficient, opposite(factor)
        factors.append(factor)
    return Mono({Exp(sp.Mul(*factors)): tidy(coefficient)})


def opposite(expr: sp.Expr) -> sp.Expr:
    return sp.log(1 / expr.args[0], evaluate=False) if expr.func is sp.log else -expr


def definition(region: BaseRegion, atom: Exp) -> list[Fact]:
    """The facts that tie an exponential atom to the sign and the order of its exponent."""
    return _facts_about(region, Mono.of(atom), atom.argument)


def sharpened(region: BaseRegion, facts: Sequence[Fact]) -> tuple[list[Fact], list[Atom]]:
    """More facts and atoms, for a claim about exponentials that `definition` does not settle.

    Two exponentials are compared by the sign of the logarithm of their ratio, with its constants.
    An exponential and a power are compared by their logarithms.
    """
    ratios = dict.fromkeys(i.mono for fact in facts for option in fact.options for i in option)
    further, logs = list(facts), dict[Atom, None]()
    for ratio in [r for r in ratios if any(isinstance(a, Exp) for a in r)][:_MOST_RATIOS]:
        rest = ratio.without(*(a for a in ratio if isinstance(a, Exp)))
        exponent = sp.Add(*(e * a.argument for a, e in (ratio / rest).powers.items()))
        if len(ratio) - len(rest) > 1:
            further += _facts_about(region, ratio / rest, exponent)
        powers = rest.without(*(a for a in rest if not isinstance(a, sp.Symbol)))
        if powers:
            logarithm = sp.log(sp.Mul(*(a**e for a, e in powers.powers.items())))
            further += _facts_about(region, ratio / rest * powers, exponent + logarithm)
        logs |= dict.fromkeys(Log(m) for m in (rest, rest**-1) if len(m) > 1)
    for atom in atoms_in(region.known(further)):
        if not isinstance(atom, Exp | Log):
            logs |= dict.fromkeys(Log(m) for m in (Mono.of(atom), Mono.of(atom) ** -1))
    return further, [log for log in logs if not region.plainly_bounded(log.mono)]


def _facts_about(region: BaseRegion, mono: Mono, logarithm: sp.Expr) -> list[Fact]:
    """What the sign and the order of its logarithm say about a monomial."""
    sign = region.sign(logarithm)
    reason = "the sign and the order of an exponent"
    if sign is None:
        return []
    if sign == 0:
        return facts_of_same(single(mono), ONE, reason)
    size = greatest(ONE, region.signed(logarithm).form)
    return facts_of(ONE, single(mono**sign), reason) + facts_of_same(
        single(Mono.of(Log(mono**sign))), size, reason
    )
