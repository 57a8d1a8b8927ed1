"""Integrals by antiderivatives: their own, or those of a greater or a lesser integrand."""

from contextlib import suppress
from dataclasses import replace

from boundcalc.checker.calculus import derivative
from boundcalc.checker.terms import Rejected, Term, minus, plus, substituted, symbols, write
from boundcalc.prover.binders.bounds import Bounds, is_finite
from boundcalc.prover.binders.plans import Plan, Plans, isolated, moved
from boundcalc.prover.binders.primitives import limit_of


def exactly(own: Bounds) -> Plans:
    for g, is_exact in own.antiderivatives:
        if is_exact and own.meets((plan := _integrated(own.exact, g)).value):
            yield plan


def _integrated(own: Bounds, g: Term, is_partial: bool = False) -> Plan:
    """With this antiderivative, and with its limit at an end where it has no value."""
    s, t, scope = own.s, own.t, own.scope
    for end, x, other in (("high", s.high, s.low), ("low", s.low, s.high)):
        if is_finite(x) and scope.has_values(substituted(g, {t: x})):
            continue
        step: Term = 1 if end == "high" else ("-", 1)
        if is_finite(x):
            start = ("/", plus([other, x]), 2) if is_finite(other) else minus(x, step)
        else:
            start = plus([other, step]) if is_finite(other) else 0
        k, start = own.inner.fresh("k"), scope.simple(start)
        part, near = s.over(s.low, k), s.over(start, x)
        if end == "low":
            part, near = s.over(k, s.high), s.over(x, start)
        inside = replace(own, s=part, scope=scope.inside(near, k))
        plan = _integrated(inside, substituted(g, {t: inside.t}), is_partial=True)
        return own.limit(plan, k, end, start, limit_of(plan.value, k, s, end, scope))
    value = minus(substituted(g, {t: s.high}), substituted(g, {t: s.low}))
    value = value if is_partial else scope.simple(value)
    return own.plan(value, "antiderivative", variable=t, function=write(g))


def by_parts(own: Bounds) -> Plans:
    """The integrand is compared with the derivative of the claimed bound, or of a guess."""
    s, t, guesses = own.s, own.t, list[Term]()
    if (target := isolated(own.need, own.scope)) is not None:
        for end, total in ((s.high, target), (s.low, ("-", target))):
            changes = (each for each in moved(end, t, own.inner) if each.keys() <= symbols(target))
            guesses += [substituted(total, values) for values in changes]
    for g in (*guesses, *(g for g, is_exact in own.antiderivatives if not is_exact)):
        with suppress(Rejected):
            start = own.compared((1, slope := own.inner.simple(derivative(g, t) or 0)))
            plan = _integrated(replace(own.exact, s=s._replace(term=slope, variable=t)), g)
            if own.meets(plan.value):
                yield replace(start, claim=start.claim._replace(right=plan.value), parts=(plan,))
