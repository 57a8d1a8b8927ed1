"""Lemmas about expectations and probabilities that may help, and the tangent that proves them.

To show G(E[a], E[b], …) ≥ 0, show at each outcome that the tangent plane of G at the means is not
negative at (a, b, …), and take expectations. If G is linear, that is monotonicity. Otherwise it is
the usual proof of Jensen's, Hölder's and Minkowski's inequalities.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, permutations

from boundcalc.certifier.draft import not_negative
from boundcalc.checker.calculus import derivative
from boundcalc.checker.context import Unmet
from boundcalc.checker.opaque.expansion import Expansion, Label
from boundcalc.checker.opaque.laws import replaced
from boundcalc.checker.opaque.spelling import (
    MEANS,
    comparison,
    having,
    head_of,
    opened,
    sealed,
    within,
)
from boundcalc.checker.polynomials import Polynomial, as_term
from boundcalc.checker.terms import Assertion, Term, minus, number, plus, symbols, times
from boundcalc.opaque.writer import ProofWriter

_MOST_BODIES = 7


def means_in(*facts: Assertion) -> dict[Label, dict[str, Term]]:
    """By their labels, each with what it is the expectation of."""
    found: dict[Label, dict[str, Term]] = {}
    for x in having(MEANS, symbols(*(fact.difference[0] for fact in facts))):
        head, body, *label = opened(x)
        found.setdefault(tuple(label), {})[x] = sealed("ind", body) if head == "Pr" else body
    return found


def tangent(claim: Assertion, bodies: dict[str, Term], expansion: Expansion) -> Assertion | None:
    """A claim about each outcome, of which this one is the expectation."""
    slack = claim.difference[0]
    slopes = {x: derivative(slack, x) for x in bodies}
    known = {x: slope for x, slope in slopes.items() if slope is not None}
    if len(known) < len(slopes) or claim.op == "!=":
        return None
    if symbols(*known.values()).isdisjoint(bodies):
        return claim.at(bodies)
    steps = (times([slope, minus(bodies[x], x)]) for x, slope in known.items())
    try:
        plane = not_negative(expansion.normal(plus([slack, *steps])), claim.op in ("<", ">"))
    except Unmet:
        return None
    return None if claim.op == "==" else plane


class MeanLaws:
    """For the expectations with one label in a claim and its facts."""

    def __init__(self, writer: ProofWriter, facts: Sequence[Assertion], label: Label) -> None:
        self.writer, self.label, self.facts = writer, label, facts
        typed = means_in(*facts).get(label, {}).values()
        expanded = means_in(*map(writer.expanded, facts)).get(label, {}).values()
        distinct: dict[Term, Term] = {}
        said = [comparison(opened(x)[1]) for x in typed if head_of(x) == "ind"]
        nested = means_in(*filter(None, said)).get(label, {}).values()
        for body in (*typed, *expanded, *nested):
            with suppress(Unmet):
                distinct.setdefault(as_term(self._normal(body)), body)
        self.bodies = [body for body in distinct.values() if self._random(body)][:_MOST_BODIES]

    def _normal(self, body: Term) -> Polynomial:
        return self.writer.expansion.normal(self.writer.expansion.scalar(body))

    def _random(self, *terms: Term) -> set[str]:
        statement = self.writer.ledger.statement
        found = (x for x in symbols(*terms) if statement.is_random(x, self.label))
        return {y for y in within(*found) if not opened(y) and y not in statement.nonrandom}

    def mean(self, body: Term) -> Term:
        if head_of(body) == "ind":
            return sealed("Pr", opened(body)[1], *self.label)
        return body if body == 1 else sealed("E", body, *self.label)

    def integrated(self, fact: Assertion) -> list[Assertion]:
        return self.writer.law("expectation", fact=fact, label=list(self.label))

    def integrated_facts(self) -> list[Assertion]:
        random = [fact for fact in self.facts[1:] if self._random(fact.difference[0])]
        return [mean for fact in random for mean in self.integrated(fact)]

    def at_sight(self) -> list[Assertion]:
        """The expectations of the facts, and Jensen's inequality for norms."""
        found = self.integrated_facts()
        for x in having(["norm"], symbols(*self.bodies)):
            _, v, *norm = opened(x)
            found += self.writer.law(
                "norm of a mean", vectors=[v], norm=norm, label=list(self.label)
            )
        return found

    def moments(self) -> Iterator[tuple[Term, Term, Term]]:
        """The a, b and c for which a² ≤ b·c may hold."""
        lengths = having(["norm"], symbols(*self.bodies))
        firsts = dict.fromkeys([*self.bodies, *filter(self._random, lengths), 1])
        sizes = [x for x in (*self.bodies, 1) if self._is_nonnegative(x)]
        for b, c in combinations(sizes, 2):
            for a in firsts:
                if a not in (b, c) and (a == 1 or self._random(a) == self._random(b, c)):
                    yield a, b, c

    def _is_nonnegative(self, body: Term) -> bool:
        expansion = self.writer.expansion
        return expansion.shows(Assertion(body, ">=", 0))

    def pointwise(self) -> Iterator[Assertion]:
        """Claims about each outcome whose expectations may help."""
        events = [x for x in self.bodies if head_of(x) == "ind" and head_of(opened(x)[1]) != "not"]
        for body in self.bodies:
            if isinstance(body, tuple) and body[0] in ("Min", "Max"):
                yield from (
                    Assertion(body, "<=" if body[0] == "Min" else ">=", x) for x in body[1:]
                )
        for event in events:
            yield Assertion(event, "<=", 1)
            yield from self._markov(event)
            if len(others := [x for x in events if x != event]) > 1:
                yield Assertion(event, "<=", plus(others))
                yield Assertion(plus(others), "<=", plus([event, len(others) - 1]))
        for a, b in combinations(events, 2):
            yield Assertion(plus([a, b]), "<=", 1)
            yield Assertion(1, "<=", plus([a, b]))
        has_assumptions = any(self._random(fact.difference[0]) for fact in self.facts[1:])
        for a, b in permutations(self.bodies, 2):
            if has_assumptions or self._random(a) & self._random(b):
                yield Assertion(a, "<=", b)
                yield from [Assertion(("-", a), "<=", b)] * (not self._is_nonnegative(a))
        for a in self.bodies:
            for b, c in combinations([x for x in self.bodies if x != a], 2):
                if self._random(a) == self._random(b, c) and self._random(b) != self._random(c):
                    yield Assertion(a, "<=", plus([b, c]))

    def _markov(self, indicator: Term) -> Iterator[Assertion]:
        """φ(t)·1[X ≥ t] ≤ φ(X)"""
        if fact := comparison(opened(indicator)[1]):
            for x, level in ((fact.left, fact.right), (fact.right, fact.left)):
                x = x[1] if isinstance(x, tuple) and x[0] == "Abs" else x
                for body in self.bodies if not self._random(level) else ():
                    if not self._random(at_level := _in_place(body, x, level)):
                        yield Assertion(times([at_level, indicator]), "<=", body)

    def jensen(self) -> Iterator[Assertion]:
        """φ(E[x]) against E[φ(x)], where both expectations occur."""
        for x, body in permutations(self.bodies, 2):
            placed = _in_place(body, x, self.mean(x))
            at_mean = self._as_power(body, x) if self._random(placed) else placed
            if at_mean is not None and at_mean != self.mean(x):
                yield Assertion(at_mean, "<=", self.mean(body))
                yield Assertion(self.mean(body), "<=", at_mean)

    def _as_power(self, body: Term, x: Term) -> Term | None:
        """E[x]ᵏ, if the body is xᵏ with |k| ≥ 1."""
        p, q = self._normal(body), self._normal(x)
        if len(p) != 1 or [*p.values(), *q.values()] != [1, 1]:
            return None
        high, low = dict(next(iter(p))), dict(next(iter(q)))
        ratios = {Fraction(high.get(atom, 0)) / k for atom, k in low.items()}
        if high.keys() != low.keys() or len(ratios) != 1 or abs(k := ratios.pop()) < 1:
            return None
        return ("**", self.mean(x), number(k))


def _in_place(body: Term, part: Term, value: Term) -> Term:
    return replaced(Assertion(body, "==", 0), {part: value}).left
