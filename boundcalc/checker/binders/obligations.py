"""Statements that are made from another: with a new claim, more hypotheses, or no binders."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import (
    BINDERS,
    POSITIVE,
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    symbols,
    unused,
    write,
)


def has_binders(*facts: Assertion) -> bool:
    return bool(binders(*(fact.difference[0] for fact in facts)))


def valued(term: Term) -> Assertion:
    """That the term has a value."""
    return Assertion(term, "==", term)


def asking(
    statement: Proposition,
    ring: Ring,
    claim: Assertion,
    where: Iterable[Assertion] = (),
    new: Mapping[str, bool] | None = None,
) -> Proposition:
    """That `claim` holds `where` these do too, for all values of the `new` symbols.

    `new` says which of them are whole. No point is left out for want of a value, so no symbol has
    the domain `nonnegative`.
    """
    new, domains = new or {}, dict(statement.domains)
    for x in new.keys() & domains.keys():
        raise Rejected(f"{x} is not a new symbol")
    zeros = [x for x in domains if domains[x] == "nonnegative"]
    assume = (*statement.assume, *(Assertion(0, "<=", x) for x in zeros), *where)
    domains |= dict.fromkeys([*zeros, *new], "real")
    integers = statement.integers | {x for x in new if new[x]}
    found = _trimmed(Proposition(claim, assume, domains, integers), ring)
    if not (real := [x for x in found.domains if domains[x] == "real"]):
        return found
    known = context(found, ring)
    positive = {x: "positive" for x in real if known.signs(x) == POSITIVE}
    return replace(found, domains={**found.domains, **positive})


def _trimmed(statement: Proposition, ring: Ring) -> Proposition:
    facts = statement.claim, *statement.assume
    used = sorted(symbols(*(ring.weighed(fact.difference[0]) for fact in facts)))
    for x in (x for x in used if x not in statement.domains):
        raise Rejected(f"{x} is not a symbol of the statement")
    domains = {x: statement.domains[x] for x in used}
    return replace(statement, domains=domains, integers=statement.integers.intersection(used))


def plain(statement: Proposition, ring: Ring) -> Proposition:
    """Without the assumptions that have binders."""
    kept = tuple(fact for fact in statement.assume if not has_binders(fact))
    return (
        statement if kept == statement.assume else _trimmed(replace(statement, assume=kept), ring)
    )


def context(statement: Proposition, ring: Ring) -> Context:
    """That of its assumptions with no binders. Many statements share one."""
    kept = tuple(fact for fact in statement.assume if not has_binders(fact))
    if (key := (kept, statement.integers, tuple(statement.domains.items()))) not in ring.memory:
        ring.memory[key] = replace(statement, assume=kept).context(ring)
    known: Context = ring.memory[key]
    return known


def canonical(term: Term, ring: Ring, depth: int = 0) -> Term:
    """The same for terms that differ in their bound variables, or by polynomial identities."""
    if not isinstance(term, tuple):
        return term
    if term[0] in BINDERS:
        parts = (binder := Binder(*term)).at(f"#{depth}"), binder.low, binder.high
        return (term[0], *(canonical(ring.weighed(part), ring, depth + 1) for part in parts))
    with suppress(Rejected):
        return ring.written(Context(ring).normal(term))  # So it has a value everywhere.
    return (term[0], *(canonical(part, ring, depth) for part in term[1:]))


def rewritten(term: Term, put: Callable[[Binder], Term]) -> Term:
    """With something `put` in the place of each binder that lies in no other."""
    if not isinstance(term, tuple):
        return term
    if term[0] in BINDERS:
        return put(Binder(*term))
    return (term[0], *(rewritten(part, put) for part in term[1:]))


def abstracted(statement: Proposition, ring: Ring) -> tuple[Proposition, dict[str, Binder]]:
    """With a new symbol for each binder, and what these stand for.

    A binder has a value if an assumption speaks of it. The claim may have no others.
    """
    names: dict[Term, str] = {}
    meanings: dict[str, Binder] = {}
    for binder in binders(*(fact.difference[0] for fact in statement.assume)):
        if (key := canonical(binder, ring)) not in names:
            names[key] = unused(binder.head[0].upper(), {*statement.domains, *meanings})
            meanings[names[key]] = binder

    def name(binder: Binder) -> str:
        if (key := canonical(binder, ring)) not in names:
            raise Rejected(f"{write(binder)} has not been shown to have a value")
        return names[key]

    claim, *assume = (
        Assertion(rewritten(a, name), op, rewritten(b, name))
        for a, op, b in (statement.claim, *statement.assume)
    )
    new = dict.fromkeys(meanings, False)
    return asking(replace(statement, assume=()), ring, claim, assume, new), meanings


def is_evident(statement: Proposition, ring: Ring) -> bool:
    with suppress(Rejected):
        scalar = abstracted(statement, ring)[0] if has_binders(statement.claim) else statement
        return context(scalar, ring).shows(scalar.claim)
    ring.spend(0)
    return False
