"""Suprema and infima: their values at points, and claims from which a bound on one follows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, count

from boundcalc.checker.calculus import derivative
from boundcalc.checker.context import Unmet
from boundcalc.checker.opaque.spelling import (
    EXTREMA,
    INDEXED,
    comparison,
    having,
    head_of,
    opened,
    put,
    within,
)
from boundcalc.checker.polynomials import as_term
from boundcalc.checker.terms import Assertion, Rejected, Term, plus, symbols
from boundcalc.opaque.writer import ProofWriter

_MOST_EXTREMA = 4
_MIRRORED = {"<=": ">=", ">=": "<="}


def extrema_in(*facts: Assertion) -> list[str]:
    return having(EXTREMA, symbols(*(fact.difference[0] for fact in facts)))


def point_for(writer: ProofWriter, extremum: str, bound: Term) -> str | None:
    """An arbitrary point of its range, on which the bound does not depend."""
    ledger, (_, _, x, *conditions) = writer.ledger, opened(extremum)
    taken = within(extremum, bound)
    for name, its in ledger.points.items():
        is_alike = ledger.statement.is_scalar(name) == ledger.statement.is_scalar(x)
        if is_alike and name not in taken and its == [put(c, {x: name}) for c in conditions]:
            return name
    stem = x.partition("_")[0].rstrip("0123456789")
    name = next(f"{stem}{k}" for k in count() if f"{stem}{k}" not in ledger.statement.domains)
    return name if writer.law("point", of=extremum, at=name) else None


def values(writer: ProofWriter, claim: Assertion, given: Sequence[Assertion]) -> list[Assertion]:
    """Each extremum against its body, at the points and the arguments that occur."""
    found: list[Assertion] = []
    facts = [claim, *given]
    free = within(*(fact.difference[0] for fact in facts), binders=False)
    free |= within(*having(INDEXED, free))
    pending = [(x, 2) for x in extrema_in(*facts)]
    for extremum, depth in pending:
        for at in _places(writer, extremum, free):
            found += (new := _value(writer, extremum, at, given))
            inner = extrema_in(*new) if depth else []
            pending += [(x, depth - 1) for x in inner if all(x != y for y, _ in pending)]
    return found


def arbitrary_values(writer: ProofWriter, facts: Sequence[Assertion]) -> list[Assertion]:
    """Each extremum against its body at a point of each range, as no range is empty."""
    found = extrema_in(*facts)[:_MOST_EXTREMA]
    points = dict.fromkeys(filter(None, (point_for(writer, x, 0) for x in found)))
    return [fact for x in found for at in points for fact in writer.law("value", of=x, at=at)]


def _value(
    writer: ProofWriter, extremum: str, at: Term, given: Sequence[Assertion]
) -> list[Assertion]:
    """It may take some algebra to show that the point lies in the range."""
    if found := writer.law("value", of=extremum, at=at):
        return found
    _, _, x, *conditions = opened(extremum)
    with suppress(Rejected):
        needs = [fact for c in conditions if (fact := comparison(put(c, {x: at})))]
        if needs and all(writer.algebra(fact, given) for fact in needs):
            return writer.law("value", of=extremum, at=at, **{"from": needs})
    return []


def _places(writer: ProofWriter, extremum: str, free: set[str]) -> list[Term]:
    _, body, x, *_ = opened(extremum)
    found: list[Term] = [x] * (x in free)
    found += [name for name in writer.ledger.points if name in within(*free)]
    for inside in map(opened, having(("call", "entry"), within(body))):
        for outside in map(opened, having(("call", "entry"), free)):
            if inside[:2] == outside[:2] and len(inside) == len(outside):
                pairs = zip(inside[2:], outside[2:], strict=True)
                found += [b for a, b in pairs if a == x]
    return list(dict.fromkeys(found))


def solved_for(writer: ProofWriter, claim: Assertion, extremum: str) -> Term | None:
    """The bound that the claim puts on a supremum from above, or on an infimum from below."""
    slack, expansion = claim.difference[0], writer.expansion
    slope = derivative(slack, extremum)
    if slope is None or extremum in symbols(slope) or claim.op not in ("<=", ">="):
        return None
    with suppress(Unmet):
        if expansion.shows(Assertion(slope, "<" if head_of(extremum) == "sup" else ">", 0)):
            if extremum in (claim.left, claim.right):
                return claim.right if extremum == claim.left else claim.left
            rest = claim.at({extremum: 0}).difference[0]
            return as_term(expansion.normal(("-", ("/", rest, slope))))
    return None


def inverted(claim: Assertion) -> Iterator[Assertion]:
    """From φ(A) ≤ B with an extremum in A, the guess A ≤ φ⁻¹(B), for a power, exp or log."""
    if claim.op not in ("<=", ">="):
        return
    for left, op, right in (claim, Assertion(claim.right, _MIRRORED[claim.op], claim.left)):
        inverse: Term
        match left:
            case ("**", inner, power):
                inverse = ("sqrt", right) if power == 2 else ("**", right, ("/", 1, power))
            case ("sqrt", inner):
                inverse = ("**", right, 2)
            case ("exp" | "log" as function, inner):
                inverse = ("log" if function == "exp" else "exp", right)
            case _:
                continue
        if having(EXTREMA, symbols(inner)):
            yield Assertion(inner, op, inverse)
            if op == "<=" and left == ("**", inner, 2):
                yield Assertion(("-", inner), op, inverse)
                yield Assertion(("Abs", inner), op, inverse)


def subadditive(facts: Sequence[Assertion]) -> Iterator[Assertion]:
    """One against another, and against the sum of two. Minus an infimum is a supremum."""
    found = extrema_in(*facts)[:_MOST_EXTREMA]
    signed = {x: x if head_of(x) == "sup" else ("-", x) for x in found}
    for x in found:
        others = [signed[y] for y in found if y != x]
        for chosen in (*combinations(others, 1), *combinations(others, 2)):
            yield Assertion(signed[x], "<=", plus(chosen))
