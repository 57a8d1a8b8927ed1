"""Bounds by changing the range: writing it out, cutting, widening and moving it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from boundcalc.checker.binders.obligations import valued
from boundcalc.checker.binders.rules import reindexed
from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Atom, Ring, as_term, rational
from boundcalc.checker.terms import (
    BINDERS,
    INFINITY,
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    length,
    symbols,
    write,
)
from boundcalc.prover.binders.bounds import SHORT, Bounds, is_finite
from boundcalc.prover.binders.majorants import applying, crossovers, instead
from boundcalc.prover.binders.plans import OPPOSITE, Plan, Plans
from boundcalc.prover.binders.scope import by_factors_with, holds_at

_LONGEST = 150  # Terms that are written out as a last resort.


def short(own: Bounds) -> Plans:
    return _written_out(own, 0, SHORT)


def long(own: Bounds) -> Plans:
    return _written_out(own, SHORT + 1, _LONGEST)


def _written_out(own: Bounds, least: int, most: int) -> Plans:
    if (count := own.count) is not None and least <= count <= most and own.meets(own.head(count)):
        yield own.exact.plan(own.head(count), "writing out", first=count)


def by_one_term(own: Bounds) -> Plans:
    """A sum of terms that are not negative is at least its first, and its last."""
    s, provisos = own.s, own.having(1)
    for end in filter(is_finite, own.ends) if own.op != "==" else ():
        one = replace(own, s=s.over(end, end), op=OPPOSITE[own.op])
        if own.meets(s.at(end), provisos):
            wider = replace(one.widened(s.low, s.high), provisos=provisos)
            alone = one.exact.plan(s.at(end), "writing out", first=1)
            yield Plan.from_facts(Assertion(s, own.op, alone.value), valued(s), wider, alone)


def to_infinity(own: Bounds) -> Plans:
    if own.s.high != INFINITY and own.op != "==":
        plan = own.widened(own.s.low, INFINITY)
        yield from own.through(plan) if own.scope.has_values(plan.value) else ()


def at_crossovers(own: Bounds) -> Plans:
    return _cut(own, crossovers(own.f, own.t, own.inner))


def in_halves(own: Bounds) -> Plans:
    """Where the term has T − t."""
    high, sums = own.s.high, applying("+", own.f)
    looks_back = any(("-", own.t) in part and symbols(part) & symbols(high) for part in sums)
    return _cut(own, [("/", high, 2)] * looks_back)


def _cut(own: Bounds, points: Iterable[Term]) -> Plans:
    s = own.s
    for x in dict.fromkeys(points) if s.head != "prod" and "cut" not in own.barred else ():
        inside = Assertion(s.low, "<", x), Assertion(x, "<", s.high)
        if any(all(holds_at(fact, point) for fact in inside) for point in own.scope.points):
            yield from own.through(own.split(x), "cut")


def shifted(own: Bounds) -> Plans:
    for plan in reindexings(own):
        yield from own.through(plan, "shift")


def reindexings(own: Bounds) -> Plans:
    """Those that leave a shorter term."""
    t, scope, found = own.t, own.scope, dict[tuple[Term, bool], None]()
    for part in (part for part in applying("+", own.f) if not binders(part)):
        groups = by_factors_with(own.inner.normal(part), t)
        rest = as_term(groups.pop((), {}))
        way = rational(groups.pop(((Atom.of(t), 1),), {}))
        if (
            way in (1, -1)
            and not groups
            and (own.s.head == "integral" or scope.known.is_whole(rest))
        ):
            found[rest if way == -1 else scope.simple(("-", rest)), way == -1] = None
    for shift, is_reversed in found:
        new = reindexed(own.s, t, shift, is_reversed)
        new = Binder(new.head, _tidied(new.term), t, scope.simple(new.low), scope.simple(new.high))
        if length(new.term) < length(own.f):
            data = {"variable": t, "shift": write(shift), "reversed": is_reversed}
            yield own.exact.plan(new, "reindexing", **data)


def _tidied(term: Term) -> Term:
    """With each polynomial in it multiplied out."""
    if not isinstance(term, tuple) or term[0] in BINDERS:
        return term
    with suppress(Rejected):
        if term[0] == "+":
            return as_term(Context(Ring()).normal(term))
    return (term[0], *map(_tidied, term[1:]))


def from_zero(own: Bounds) -> Plans:
    """The tail of a Gaussian is moved to 0, where a cross term can be left out."""
    s, t = own.s, own.t
    if s.head != "integral" or s.high != INFINITY or s.low == 0 or not is_finite(s.low):
        return
    moved = reindexed(s, t, s.low, False).over(0, s.high)
    for part in applying("exp", moved.term):
        term = instead(moved.term, part, ("exp", own.inner.simple(part[1])))
        same = replace(own.exact, s=moved).compared((1, term))
        plan = own.exact.plan(same.value, "reindexing", same, variable=t, shift=write(s.low))
        uncut = replace(own, barred=own.barred | {"cut"})
        yield from uncut.through(Plan.from_facts(plan.claim, plan), "shift")
