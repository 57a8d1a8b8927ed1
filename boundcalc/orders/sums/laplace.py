"""Sums of g·exp(φ), where g is a minimum of powers and logarithms, and φ is monotone.

The *steepness* t·|φ′| must rise or fall like a power of t. Where it is below 1 the exponential is
as good as constant. Where it is above, each block outweighs the next, whatever g does, and within
a block only a window of the width 1/|φ′| counts.
"""

from contextlib import suppress

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.relation import ZERO
from boundcalc.expr.structure import derivative, is_smooth
from boundcalc.expr.substitution import replaced
from boundcalc.orders.forms.monomials import ONE, Exp, Form, Mono, Term, monos, only
from boundcalc.orders.setting import Stuck
from boundcalc.orders.sums.blocks import crossing, over_blocks, trend
from boundcalc.orders.sums.spans import (
    IndexRange,
    OrderEstimator,
    is_bounded,
    opened_form,
    plain,
    smallest,
    total,
    written,
    written_mono,
)
from boundcalc.syntax import to_text


def over_span(estimator: OrderEstimator, span: IndexRange, masses: Term) -> sp.Expr:
    """The total of the least of the masses, which may have exponential factors. It may be ∞."""
    t = span.index
    steep = [Mono({a: e for a, e in m.powers.items() if _is_steep(a, t)}) for m in masses]
    rest = tuple(mono / own for mono, own in zip(masses, steep, strict=True))
    exponent = _exponent(max(steep, key=len))
    if exponent == 0:
        estimator.rules.append("summing over dyadic blocks")
        return _scaled(span.share, over_blocks(span, rest, span.low, span.top))
    if not is_smooth(exponent, t):
        raise _no_rule(span, exponent)
    slope = sp.expand_mul(t * derivative(exponent, t))
    if len(set(steep)) > 1:
        if len(steep) > 2 or all(steep):
            raise _no_rule(span, exponent)
        cap, other = rest if steep[1] else rest[::-1]
        start = _limit(span, exponent, span.low)
        if not is_bounded(span.region, start):
            if (level := only(span.region.form(build.exponential(start)))) is None:
                raise _no_rule(span, exponent)
            other, exponent = other * level, exponent - start
        scale = _delay(span, other / cap, exponent, slope)
        rest, exponent, slope = (cap, other), exponent / scale, slope / scale
        estimator.rules.append("cutting where the exponential meets its cap")
    elif not slope.has(t) and not rest[1:]:
        estimator.rules.append("comparison with the integral of a power")
        return _of_power(span, rest[0], exponent, slope)
    is_geometric = not sp.expand_mul(slope / t).has(t)
    estimator.rules.append("a geometric series" if is_geometric else "Laplace's method")
    return _windowed(span, rest, exponent, slope)


def _is_steep(atom: object, t: sp.Symbol) -> bool:
    return isinstance(atom, Exp) and t in atom.free_symbols


def _exponent(mono: Mono) -> sp.Expr:
    return sp.Add(*(e * atom.argument for atom, e in mono.powers.items()))


def _scaled(factor: sp.Expr, x: sp.Expr) -> sp.Expr:
    return x if x is sp.oo else factor * x


def _windowed(span: IndexRange, masses: Term, exponent: sp.Expr, slope: sp.Expr) -> sp.Expr:
    region, t = span.region, span.index
    sign, form = region.signed(slope)
    form = opened_form(region, form)
    trends = {trend(span, mono) for mono in monos(form)}
    if not sign or trends not in ({1}, {-1}):
        raise _no_rule(span, exponent)
    # The steepness is least at the `gentle` end.
    turn = trends.pop()
    gentle, sharp = (span.low, span.high)[::turn]
    near, far = (span.low, span.top)[::turn]
    if far in (ZERO, sp.oo) and region.vanishes(form):
        raise Stuck(f"{to_text(build.exponential(exponent))} may not vary with {to_text(t)}")

    def window(x: sp.Expr) -> sp.Expr:
        if x in (ZERO, sp.oo):
            return span.share
        return smallest(span.share, span.grain(x) + 1 / replaced(written(form), {t: x}))

    level = build.exponential(_limit(span, exponent, gentle))
    if sign == turn:  # The exponential is largest at the sharp end.
        if far in (ZERO, sp.oo):
            return sp.oo
        peak = smallest(*(span.at(mono, far) for mono in masses)) * window(far)
        body = _scaled(level * span.share, over_blocks(span, masses, span.low, span.top))
        return total(body, build.exponential(replaced(exponent, {t: sharp})) * peak)
    if not region.surely_below(ONE, form) or near in (ZERO, sp.oo):
        edge = _where_one(span, form, turn)
        if turn > 0:
            far = smallest(far, build.maximum(near, edge))
        else:
            far = build.maximum(far, smallest(near, edge))
    else:
        far = near
    ends = (near, plain(region, far))[::turn]
    return _scaled(level * window(near), over_blocks(span, masses, *ends))


def _where_one(span: IndexRange, form: Form, turn: int) -> sp.Expr:
    """The index at which a monotone form passes 1."""
    outer, inner = (build.minimum, build.maximum)[::turn]
    return outer(*(inner(*(crossing(span, mono) for mono in term)) for term in form))


def _limit(span: IndexRange, exponent: sp.Expr, x: sp.Expr) -> sp.Expr:
    """Its value at an end. At 0 or ∞ that is a limit, which is found only if it is 0."""
    if x not in (ZERO, sp.oo):
        return replaced(exponent, {span.index: x})
    form = opened_form(span.region, span.region.size(exponent))
    fades = 1 if x == 0 else -1
    if all(any(trend(span, mono) == fades for mono in term) for term in form):
        return ZERO
    with suppress(Undefined):
        if x == 0:
            return replaced(exponent, {span.index: x})
    raise _no_rule(span, exponent)


def _delay(span: IndexRange, ratio: Mono, exponent: sp.Expr, slope: sp.Expr) -> sp.Expr:
    """L = log(e + D), for which min(1, D·exp(−φ)) has the sums of min(1, D)·exp(−φ/L).

    It is at most e times that, and of its order while φ ≤ L + 1. So φ must start out bounded.
    A D that varies is taken where φ becomes steep: from there it changes by a power of φ at most.
    """
    region = span.region
    if region.sign(slope) != -1:
        raise _no_rule(span, exponent)
    form = opened_form(region, region.form(-slope))
    if any(trend(span, mono) != 1 for mono in monos(form)):
        raise _no_rule(span, exponent)
    size = written_mono(ratio)
    if span.index in ratio.free_symbols:
        size = span.at(ratio, build.maximum(span.low, _where_one(span, form, 1)))
    return plain(region, sp.log(sp.E + size))


def _of_power(span: IndexRange, mass: Mono, exponent: sp.Expr, slope: sp.Expr) -> sp.Expr:
    """For t^p with a variable p. A monotone sum has the order of its ends and its integral."""
    region, t = span.region, span.index
    if t in mass.without(t).free_symbols or not region.is_positive(span.share):
        raise _no_rule(span, exponent)
    power = mass[t] + slope
    ends = [x for x in (span.low, span.high) if x not in (ZERO, sp.oo)]
    values = [span.at(mass, x) * build.exponential(replaced(exponent, {t: x})) for x in ends]
    sign = region.signed(power).sign
    if len(ends) == 2:
        blocks = sp.log(span.high / span.low)
        integral = values[sign > 0] * smallest(blocks, 1 / (sign * power) if sign else sp.oo)
    elif not ends or sign != (1 if span.low == 0 else -1):
        return sp.oo
    elif region.vanishes(region.signed(power).form):
        raise Stuck(f"the sum over {to_text(t)} diverges if {to_text(power)} is 0")
    else:
        integral = values[0] / (sign * power)
    return total(integral, *(span.grain(x) * y for x, y in zip(ends, values, strict=True)))


def _no_rule(span: IndexRange, exponent: sp.Expr) -> Stuck:
    shown = to_text(build.exponential(exponent))
    return Stuck(f"no rule adds up terms with the factor {shown} over {to_text(span.index)}")
