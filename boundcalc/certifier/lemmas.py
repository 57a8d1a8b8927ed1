"""Which instances of the checker's lemmas may help with a goal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from boundcalc.certifier.draft import Draft, Show, Target, atoms_of, unit, written
from boundcalc.checker.lemmas import LEMMAS
from boundcalc.checker.polynomials import (
    ONE,
    Polynomial,
    add,
    as_term,
    collected,
    lone_atom,
    merged,
)
from boundcalc.checker.rules import instance
from boundcalc.checker.terms import Assertion, Rejected, Term, minus, read_fact


@dataclass(frozen=True)
class Citation:
    """An instance of one of the checker's lemmas."""

    lemma: str
    at: Mapping[str, Term]

    @property
    def holds(self) -> Assertion:
        return read_fact(LEMMAS[self.lemma].holds).at(self.at)

    def cited(self, draft: Draft) -> Draft:
        claim = instance(self.lemma, self.at, draft.known)
        if draft.known.facts.get(claim.difference[0]) == claim.difference[1]:
            return draft.noting(claim)
        step = draft.opened().closed(claim, "lemma", lemma=self.lemma, at=written(self.at))
        return draft.having(step)


def with_conditions(citation: Citation, draft: Draft, show: Show, strict: bool) -> Draft:
    """The draft with the premises that the lemma needs, in its strict form if that is wanted."""
    lemma = LEMMAS[citation.lemma]
    conditions = list(lemma.given)
    if strict and " < " not in lemma.holds:
        if lemma.strict_if is None:
            raise Rejected("the lemma has no strict form")
        conditions.insert(max(len(conditions) - 1, 0), lemma.strict_if)
    for condition in conditions:
        draft = show(draft, read_fact(condition).at(citation.at))
    return draft


def bounds_on(term: Term, turn: int, draft: Draft) -> Iterator[tuple[Citation, Fraction]]:
    """Lemmas that bound the term, from above if `turn` is 1, and from below if it is -1.

    With each comes the weight by which its slack is the distance from the term to the bound.
    """
    assert isinstance(term, tuple)
    head, u, one = term[0], term[1], Fraction(1)
    known, samples = draft.known, draft.samples
    if head in ("ceiling", "floor"):
        yield Citation(f"{head} from {'above' if turn == 1 else 'below'}", {"u": u}), one
    elif head == "log":
        u = as_term(known.product(u if turn == 1 else ("/", 1, u)))
        yield Citation("tangent of log", {"u": u}), one
        yield Citation("tangent of log", {"u": ("/", u, ("exp", 1))}), one
        yield Citation("tangent of log", {"u": ("sqrt", u)}), 2 * one
        if samples.side(add(known.normal(u), ONE, -1)) == 1:
            yield Citation("trapezoid rule", {"u": u}), one
            yield Citation("trapezoid rule", {"u": ("sqrt", u)}), 2 * one
        elif samples.side(add(known.normal(u), ONE, -1)) == -1:
            yield Citation("midpoint rule", {"u": as_term(known.product(("/", 1, u)))}), one
    elif turn == -1:
        yield Citation("tangent of exp", {"u": u}), one
        if -1 not in samples.signs(known.normal(u)):
            yield Citation("Taylor of degree 2", {"u": u}), one
        yield Citation("Taylor of degree 3", {"u": u}), one
    if head == "exp":
        yield from ((citation, one) for citation in bernoulli(u, turn, draft))


def tangents(term: Term, a: Polynomial, target: Target) -> Iterator[tuple[Citation, Fraction]]:
    """For a·log x + c·xᵏ with a < 0 < c, the tangents that cancel the power or half of it."""
    assert isinstance(term, tuple)
    x = lone_atom(target.draft.known.product(term[1]))
    if term[0] != "log" or x is None or len(a) > 1:
        return
    for m, c in target.slack.items():
        if c > 0 and (k := Fraction(dict(m).get(x, 0))) * target.draft.side(a) < 0:
            for share in (c, c / 2):
                u = target.draft.known.normal(("/", as_term(unit(m, -share * k)), as_term(a)))
                yield Citation("tangent of log", {"u": as_term(u)}), 1 / abs(k)


def bernoulli(exponent: Term, turn: int, draft: Draft) -> Iterator[Citation]:
    """exp(k·log u) is uᵏ."""
    p, known = draft.known.normal(exponent), draft.known
    if not any(atom.head == "log" for atom in atoms_of(p)):
        return
    for k in (atom for atom in atoms_of(p) if atom.head == "symbol"):
        inner = collected((merged(m, ((k, 1),), -1), c) for m, c in p.items())
        if k not in atoms_of(inner) and draft.samples.side(known.normal(minus(k.term, 1))) == -turn:
            base = as_term(known.normal(("exp", as_term(inner))))
            yield Citation("Bernoulli" + " reversed" * (turn == 1), {"u": base, "k": k.term})
