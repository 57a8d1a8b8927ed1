"""Bounds on sums and products: by induction, by an integral, and by logarithms."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, product

from boundcalc.checker.binders.obligations import rewritten, valued
from boundcalc.checker.binders.rules import HALF, joined
from boundcalc.checker.calculus import derivative
from boundcalc.checker.terms import (
    INFINITY,
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    minus,
    plus,
    substituted,
    symbols,
    times,
    write,
)
from boundcalc.prover.binders.bounds import Bounds, is_finite
from boundcalc.prover.binders.majorants import applying, factors_of
from boundcalc.prover.binders.plans import Plan, Plans, isolated, moved
from boundcalc.prover.binders.primitives import limit_of, primitives
from boundcalc.prover.binders.scope import is_free

_NEAR: tuple[Term, ...] = ("/", 1, 64), ("/", 63, 64)  # The ends of a unit interval, nearly.


def _induction(own: Bounds, bound: Term, first: int) -> Plans:
    """With this bound on the partial sums or products, from the `first` terms on."""
    s, t, op, provisos = own.s, own.t, own.op, own.having(first)
    scope, start = own.scope.given(*provisos), substituted(bound, {t: own.index(first)})
    if not (scope.has_values(start) and scope.seems(Assertion(own.head(first), op, start))):
        return
    claims = [Assertion(joined(s, [substituted(bound, {t: minus(t, 1)}), own.f]), op, bound)]
    claims += [Assertion(0, "<=", own.f)] if s.head == "prod" and op != "==" else []
    if not scope.inside(s.over(own.index(first + 1), s.high), t).seems(*claims):
        return
    data = {"variable": t, "bound": write(bound), "first": first}
    if s.high != INFINITY:
        if own.meets(value := substituted(bound, {t: own.ends[1]}), provisos):
            yield own.plan(value, "induction", provisos=provisos, **data)
    elif own.meets(value := limit_of(bound, t, s, "high", own.scope)):
        k = own.inner.fresh("k")
        claim = Assertion(s.over(s.low, k), op, substituted(bound, {t: k}))
        yield own.limit(Plan(claim, "induction", data), k, "high", own.index(first + 1), value)


def _following(own: Bounds, g: Term, firsts: Iterable[int]) -> Plans:
    """By the function with the steps of g that agrees with some first terms, as few as will do."""
    for first in firsts:
        start, head = substituted(g, {own.t: own.index(first)}), own.head(first)
        if own.s.head == "prod":
            bound = own.inner.simple(("/", times([head, g]), start))
        else:
            bound = plus([own.scope.simple(minus(head, start)), g])
        for plan in _induction(own, bound, first):
            yield plan
            return


def telescoping(own: Bounds) -> Plans:
    f, t, is_product = own.f, own.t, own.s.head == "prod"
    if is_product and is_free(f, t):
        power = ("**", f, own.inner.simple(minus(t, own.index(0))))
        firsts = (0,) if own.scope.shows(Assertion(f, "!=", 0)) else (1,)
        yield from (plan for first in firsts for plan in _induction(own.exact, power, first))
        return
    late = own.inner.given(Assertion(own.index(4), "<=", t))
    for g, is_exact in primitives(("log", f) if is_product else f, t, late, is_discrete=True):
        yield from _following(own.exact, ("exp", g) if is_product else g, (0, 1) * is_exact)


def by_parts(own: Bounds) -> Plans:
    """Abel's summation, where a factor of the term is a sum that gains or loses one term a step."""
    t, simple = own.t, own.inner.simple
    inner = [s for s in binders(own.f) if not is_free(s, t)]
    if own.s.head != "sum" or own.s.high == INFINITY or len(inner) != 1:
        return
    (s,), weight = inner, simple(("/", own.f, inner[0]))
    moves = [simple(minus(end, substituted(end, {t: minus(t, 1)}))) for end in (s.low, s.high)]
    gains: dict[tuple[Term, Term], Term] = {
        (0, 1): s.at(s.high),
        (("-", 1), 0): s.at(s.low),
        (1, 0): ("-", s.at(minus(s.low, 1))),
    }
    if s.head != "sum" or t in symbols(s.over(0, 0)) or (moves[0], moves[1]) not in gains:
        return
    for g in (g for g, is_exact in primitives(weight, t, own.inner, True) if is_exact):
        rest = simple(times([("-", substituted(g, {t: minus(t, 1)})), gains[moves[0], moves[1]]]))
        for first in (0, 1):
            start = substituted(times([g, s]), {t: own.index(first)})
            total = Binder("sum", rest, t, own.index(first + 1), t)
            bound = simple(plus([minus(own.head(first), start), times([g, s]), total]))
            for plan in (
                _induction(own.exact, bound, first)
                if own.scope.has_values(total.at(total.low))
                else ()
            ):
                yield plan
                return


def from_claim(own: Bounds) -> Plans:
    """By induction on a limit, with the claim itself as the hypothesis."""
    if (target := isolated(own.need, own.scope)) is None:
        return
    s, t, (low, high) = own.s, own.t, own.ends
    bounds = [
        times([substituted(target, values), _weight(own, values)])
        for values in moved(high, t, own.inner)
        if not symbols(s.low) & values.keys()
    ]
    for values in moved(low, plus([t, 1]), own.inner):
        if values.keys() <= symbols(target) - symbols(own.f, s.high):
            later = substituted(target, values)
            bounds.append(("/", target, later) if s.head == "prod" else minus(target, later))
    for bound in bounds:
        if own.need.op in ("<", ">"):
            yield from _following(own, bound, filter(None, own.prefixes))
        else:
            yield from islice((p for k in own.prefixes for p in _induction(own, bound, k)), 1)


def _weight(own: Bounds, values: dict[str, Term]) -> Term:
    """What a term of a sum has been multiplied by, since it was the last one."""
    factors = [x for x in factors_of(own.f) if symbols(x) & values.keys()]
    if not factors or own.s.head == "prod":
        return 1

    def unless_empty(s: Binder) -> Term:
        is_empty = s.head != "integral" and own.inner.shows(Assertion(s.high, "<", s.low))
        return joined(s, []) if is_empty else s

    then = own.inner.simple(rewritten(substituted(times(factors), values), unless_empty))
    return times(factors) if then == 1 else ("/", times(factors), then)


def integral_test(own: Bounds) -> Plans:
    """For a monotone term."""
    for first, last, shift in product(own.prefixes, (0, 1), (0, 1)):
        if not last or (own.s.high != INFINITY and first <= 1):
            near = [own.s.at(plus([own.t, minus(shift, gap)])) for gap in _NEAR]
            yield from _by_integral(own, first, last, shift, near)


def midpoint_rule(own: Bounds) -> Plans:
    """For a convex or a concave term."""
    bend = derivative(derivative(own.f, own.t) or 0, own.t)
    for first in own.prefixes if bend else ():
        yield from _by_integral(own, first, 0, HALF, [plus([own.f, bend or 0])])


def _by_integral(own: Bounds, first: int, last: int, shift: Term, above: list[Term]) -> Plans:
    """If the terms between the `first` and the `last` ones are on the right side of these."""
    s, t, f, (low, high), simple = own.s, own.t, own.f, own.ends, own.scope.simple
    if own.op == "==" or binders(f) or is_free(f, t) or not is_finite(low):
        return
    provisos, end, x = own.having(first + last), simple(minus(high, last)), own.inner.fresh("x")
    rest = own.scope.given(*provisos).inside(s.over(own.index(first + 1), end), t)
    if all(rest.has_values(g) and rest.seems(Assertion(f, own.op, g)) for g in above):
        top = end if high == INFINITY else simple(plus([end, shift]))
        area = Binder("integral", s.at(x), x, simple(plus([own.index(first), shift])), top)
        value = plus([own.head(first), s.at(high) if last else 0, area])
        data = {"variable": t, "point": x, "shift": write(shift), "first": first, "last": last}
        data |= {"provisos": provisos, "monotone": own.is_monotone}
        yield from own.through(own.plan(value, "integral test", **data), "integral test")


def euler_maclaurin(own: Bounds) -> Plans:
    """The trapezoid rule, and that with its first corrections."""
    t, slopes = own.t, [own.f]
    for g in (g for g, is_exact in own.antiderivatives if is_exact and own.op != "=="):
        for _ in range(3):
            slopes.append(derivative(slopes[-1], t) or 0)
        trapezoid = plus([g, ("/", own.f, 2)])
        corrected = plus([trapezoid, ("/", slopes[1], 12)])
        forms = [trapezoid, corrected]
        forms += [minus(corrected, ("/", slopes[3], 720))] if max(own.prefixes) > 2 else []
        for form in forms:
            yield from _following(own, own.inner.simple(form), own.prefixes)


def by_exponentials(own: Bounds) -> Plans:
    """Each factor is compared with an exponential, as in 1 + x ≤ eˣ. It may be 0."""
    f, t, gap = own.f, own.t, own.inner.simple(minus(own.f, 1))
    exponents = {"<=": [gap], ">=": [("/", gap, f), minus(gap, ("**", gap, 2))]}.get(own.op, [])
    if is_exact := f in applying("exp", f):
        exponents = [applying("exp", f)[0][1]]
    for g in exponents if is_exact or all(map(is_finite, own.ends)) else ():
        with suppress(Rejected):
            start = (own.exact if is_exact else own).compared((1, ("exp", g)))
            total = Binder("sum", g, t, own.s.low, own.s.high)
            logs = own.of(total._replace(term=("log", ("exp", g))), "==")
            claim = Assertion(start.value, "==", ("exp", total))
            same = logs.compared((1, g))
            then = Plan.from_facts(claim._replace(left=("exp", logs.s)), valued(total), same)
            parts = Plan(claim, "logarithms", {}, (then,)), start
            yield from own.through(Plan.from_facts(start.claim._replace(right=claim.right), *parts))


def by_weierstrass(own: Bounds) -> Plans:
    """∏(1 − x) ≥ 1 − ∑x for x from 0 to 1, and ∏(1 + x) ≥ 1 + ∑x for x ≥ 0."""
    is_small = own.inner.seems(Assertion(own.f, "<=", 1))
    gap = own.inner.simple(minus(1, own.f) if is_small else minus(own.f, 1))
    total = Binder("sum", gap, own.t, own.s.low, own.t)
    if own.op == ">=" and own.s.high != INFINITY:
        for plan in _induction(own, minus(1, total) if is_small else plus([1, total]), 0):
            yield from own.through(plan)


def by_logarithms(own: Bounds) -> Plans:
    if own.s.head == "prod" and not own.inner.given(Assertion(own.f, "<=", 0)).points:
        logs = own.s._replace(head="sum", term=("log", own.s.term))
        yield from own.through(own.exact.plan(("exp", logs), "logarithms"))
