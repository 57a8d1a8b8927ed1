"""Bounds by changing the term."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice

from boundcalc.certifier.draft import unit
from boundcalc.checker.calculus import LINE, derivative
from boundcalc.checker.terms import (
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    minus,
    number,
    plus,
    substituted,
    symbols,
    times,
)
from boundcalc.prover.binders.bounds import Bounds, is_finite
from boundcalc.prover.binders.majorants import applying, factors_of, instead, variants
from boundcalc.prover.binders.plans import HOLE, OPPOSITE, Plans, trend, with_hole
from boundcalc.prover.binders.primitives import partial_fractions
from boundcalc.prover.binders.scope import by_factors_with, is_free, masked, with_powers

_FEW = 4


def by_sign(own: Bounds) -> Plans:
    if own.op == "==" or not own.meets(0):
        return
    if own.s.head != "prod":
        yield own.compared()
    elif own.op == ">=" and own.inner.seems(Assertion(own.f, ">=", 0)):
        yield own.plan(0, "finiteness", variable=own.t)


def by_ends(own: Bounds) -> Plans:
    """Each term is compared with the first, with the last, or with 1."""
    if own.op == "==" or is_free(own.f, own.t) or not all(map(is_finite, own.ends)):
        return
    for level in (*(own.scope.simple(own.s.at(end)) for end in reversed(own.ends)), 1):
        with suppress(Rejected):
            pair = (1, level) if own.s.head == "prod" else (level, 1)
            yield from own.through(own.compared(pair), "ends")


def by_majorants(own: Bounds) -> Plans:
    """With a plainer term, or with a bound in the place of a binder in the term."""
    nested, seen = [s for s in binders(own.f) if not is_free(s, own.t)], {own.f}
    plainer = chain(_at_limits(own), variants(own.f, own.t, own.s), _tangents(own))
    for g in _with_inner_bounds(own, nested[0]) if nested else plainer:
        if g in seen:
            continue
        seen.add(g)
        with suppress(Rejected):
            is_equal = own.inner.seems(Assertion(own.f, "==", g))
            yield from own.through((own.exact if is_equal else own).compared((1, g)), cost=1)
        own.scope.ring.spend(0)


def at_values(own: Bounds) -> Plans:
    """With the symbols that have only one value put in."""
    boxes = ((x, own.scope.known.box.get(x, LINE)) for x in symbols(own.f))
    if values := {x: number(Fraction(low)) for x, (low, high) in boxes if low == high}:
        g = own.inner.simple(substituted(own.f, values))
        yield from own.through(own.exact.compared((1, g)), "values")


def _at_limits(own: Bounds) -> Iterator[Term]:
    """With a symbol of an exponent at an end of its range."""
    for x in sorted(symbols(*(power[2] for power in applying("**", own.f))) - {own.t}):
        ends = (end for end in own.scope.known.box.get(x, LINE) if isinstance(end, Fraction))
        yield from (substituted(own.f, {x: number(end)}) for end in ends)


def _tangents(own: Bounds) -> Iterator[Term]:
    """At the mean of what stands under a root or a logarithm, as in Jensen's inequality."""
    is_bounded = own.s.head != "prod" and all(map(is_finite, own.ends))
    for part in factors_of(own.f) if is_bounded else ():
        if isinstance(part, tuple) and part[0] in ("sqrt", "log"):
            outer, inside = (part[0], HOLE), part[1]
            line = plus([outer, times([derivative(outer, HOLE) or 0, minus(inside, HOLE)])])
            for total in islice(own.of(own.s._replace(term=inside, variable=own.t), "=="), 1):
                mean = own.scope.simple(("/", total.value, own.size))
                yield instead(own.f, part, substituted(line, {HOLE: mean}))


def _with_inner_bounds(own: Bounds, s: Binder) -> Iterator[Term]:
    shape, inner = with_hole(own.f, s), own.inner
    op = OPPOSITE[own.op] if -1 in trend(shape, s, inner) else own.op
    plans = (plan for plan in own.of(s, op, inner) if inner.seems(*plan.provisos))
    for plan in islice(plans, _FEW + 1):
        yield inner.simple(substituted(shape, {HOLE: plan.value}))


def linear(own: Bounds) -> Plans:
    for plan in parted(own):
        yield from own.through(plan, "linear")


def in_fractions(own: Bounds) -> Plans:
    """A term with both t and T − t in its denominator is not monotone, but its parts are."""
    sums = applying("+", own.f)
    return linear(own) if any(("-", own.t) in part for part in sums) else iter(())


def parted(own: Bounds) -> Plans:
    """Each part of the term by itself, with the constant factors outside."""
    found: dict[str, Term] = {}
    if own.s.head == "prod" or own.t in symbols(*binders(own.f)):
        return
    f = masked(own.f, found)
    f = f if found else partial_fractions(f, own.t, own.inner)
    groups = by_factors_with(own.inner.normal(f), own.t).items()
    pairs = [(substituted(with_powers(c), found), with_powers(unit(m))) for m, c in groups]
    if (found or pairs[1:]) and len(pairs) <= _FEW:
        yield own.exact.compared(*pairs)
