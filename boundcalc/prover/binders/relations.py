"""One binder in terms of others, with the same term or over the same range."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from boundcalc.certifier.draft import names_in
from boundcalc.checker.polynomials import Atom, merged
from boundcalc.checker.terms import (
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    minus,
    plus,
    symbols,
    times,
)
from boundcalc.prover.binders.bounds import Bounds, is_finite
from boundcalc.prover.binders.methods import ranges, termwise
from boundcalc.prover.binders.plans import HOLE, Plan, Plans, is_same, isolated
from boundcalc.prover.binders.scope import SampledScope, masked, with_powers


def by_ranges(own: Bounds, others: list[Binder]) -> Plans:
    for other in (x for x in others if is_same(x.at(own.t), own.f)):
        yield from _by_range(own, other)


def by_terms(own: Bounds, others: list[Binder]) -> Plans:
    s = own.s
    alike = [x for x in others if is_same(x.low, s.low) and is_same(x.high, s.high)]
    for other in alike:
        yield from _unless_rejected(own.exact.compared, (1, other.at(own.t)))
    if pairs := _combination(own, alike):
        for plan in _unless_rejected(own.compared, *pairs):
            yield plan
            if own.need.op in ("<", ">") and s.head != "prod":
                strict = plan.claim._replace(op=own.op[0])
                yield replace(plan, claim=strict, data={**plan.data, "strict": True})
    for other in alike:
        yield from _unless_rejected(own.compared, (1, other.at(own.t)))
    with suppress(Rejected):
        for plan in (*termwise.parted(own), *ranges.reindexings(own)):
            if any(
                is_same(new.at(own.t), x.at(own.t)) for new in binders(plan.value) for x in others
            ):
                yield plan
    if (
        len(pairs) == len(others)
        and s.head != "prod"
        and not binders(own.f, *(g for _, g in pairs))
    ):
        rest = own.inner.simple(minus(own.f, plus(map(times, pairs))))
        yield from _unless_rejected(own.exact.compared, *pairs, (1, rest))


def _unless_rejected(make: Callable[..., Plan], *args: object) -> list[Plan]:
    with suppress(Rejected):
        return [make(*args)]
    return []


def _by_range(own: Bounds, other: Binder) -> Plans:
    s, scope = own.s, own.scope
    cuts = [other.high] if is_same(other.low, s.low) else []
    if is_same(other.high, s.high) and is_finite(other.low):
        cuts = [other.low if s.head == "integral" else scope.simple(minus(other.low, 1))]
    if scope.seems(Assertion(s.low, "<=", other.low), Assertion(other.high, "<=", s.high)):
        yield from map(own.split, filter(is_finite, cuts))
    if not cuts or other not in binders(own.need.difference[0]):
        yield from _unless_rejected(own.widened, other.low, other.high)


def is_linear(need: Assertion, scope: SampledScope) -> bool:
    """Whether its hole stands only in a term of the first degree, with no binder beside it."""
    with suppress(Rejected):
        for m in scope.normal(masked(need.difference[0])):
            names = (x for atom, k in m if (atom, k) != (HOLE, 1) for x in names_in(atom))
            if HOLE in symbols(*(atom.term for atom, _ in m)) and any(x[0] in "?[" for x in names):
                return False
        return True
    return False


def _combination(own: Bounds, alike: list[Binder]) -> list[tuple[Term, Term]]:
    """The multiples of these binders that the claim compares with its own."""
    target = isolated(own.need, own.scope) if alike and is_linear(own.need, own.scope) else None
    p, pairs = {} if target is None else own.scope.normal(masked(target)), []
    for other in alike:
        power = (Atom.of(masked(other)), 1)
        c = with_powers({merged(m, (power,), -1): k for m, k in p.items() if power in m})
        if c != 0 and not any(x[0] == "[" for x in symbols(c)):
            pairs.append((c, other.at(own.t)))
    return pairs
