"""The rules of proof. Each raises `Rejected` unless the claim holds at every point of the context.

A rule gets the claim, its own data, and the context, in which its premises are facts by now. For
each premise that was proved under further hypotheses it gets a `Supposition`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from boundcalc.checker.calculus import BITS, LINE, Box, derivative, lower_bound, range_of, signs_of
from boundcalc.checker.context import Context, Unmet, signs_of_sum
from boundcalc.checker.lemmas import LEMMAS
from boundcalc.checker.polynomials import rational
from boundcalc.checker.terms import (
    NONNEGATIVE,
    POSITIVE,
    Assertion,
    Rejected,
    Term,
    minus,
    number,
    plus,
    read_fact,
    read_term,
    substituted,
    symbols,
    times,
    write,
)

_MOST_BITS = 8_000  # Past half of EXACT_BITS, `Interval.lower` and `upper` may not be bounds.
_ORDERS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class Supposition(NamedTuple):
    """What is `known` at the points of the context `where` these hypotheses hold."""

    where: tuple[Assertion, ...]
    known: Context


Data = Mapping[str, Any]
Suppositions = Sequence[Supposition]


def by_signs(claim: Assertion, data: Data, known: Context, cases: Suppositions) -> None:
    """The claim is a fact, or follows from the facts at sight: see `Context.signs`."""
    known.require(claim)


def by_sum(claim: Assertion, data: Data, known: Context, cases: Suppositions) -> None:
    """factor·(greater side − lesser side) = Σ terms + a remainder, none of them negative.

    If the factor is positive, the difference is not negative. If a term or the remainder is
    positive, so is the difference, and then the factor need only be nonnegative.
    """
    difference, allowed = claim.difference
    factor, terms = read_term(data.get("factor", "1")), [*map(read_term, listed(data["terms"]))]
    remainder = known.normal(known.ring.weighed(minus(times([factor, difference]), plus(terms))))
    found = signs_of_sum([known.polynomial_signs(remainder), *map(known.signs, terms)])
    if not found <= allowed & NONNEGATIVE:
        raise Rejected("its terms and their remainder are not seen to have the sign that it needs")
    known.require(Assertion(factor, ">=" if found <= POSITIVE else ">", 0))


def by_lemma(claim: Assertion, data: Data, known: Context, cases: Suppositions) -> None:
    """The claim follows at sight from an instance of one of `LEMMAS`."""
    values = {name: known.ring.weighed(read_term(text)) for name, text in data["at"].items()}
    _conclude(claim, instance(data["lemma"], values, known), known)


def instance(name: str, values: Mapping[str, Term], known: Context) -> Assertion:
    lemma = LEMMAS[name]
    holds = read_fact(lemma.holds).at(values)
    known.signs(holds.difference[0])  # Its sides have values.
    for condition in lemma.given:
        known.require(read_fact(condition).at(values))
    for x in lemma.whole:
        if not known.is_whole(values[x]):
            raise Rejected(f"{write(values[x])} is not seen to be whole")
    is_strict = lemma.strict_if and known.shows(read_fact(lemma.strict_if).at(values))
    return holds._replace(op="<") if is_strict else holds


def _conclude(claim: Assertion, conclusion: Assertion, known: Context) -> None:
    if claim != conclusion:
        known.assuming(conclusion).require(claim)


def by_cases(claim: Assertion, data: Data, known: Context, cases: Suppositions) -> None:
    """a < b, a = b or a > b. The claim is seen to hold in each of these that can occur."""
    a, _, b = cases[0].where[0]
    left = known.signs(minus(a, b))
    for (hypothesis,), inside in cases:
        if (hypothesis.left, hypothesis.right) != (a, b):
            raise Rejected("its cases do not compare the same two terms")
        inside.require(claim)
        left -= _ORDERS[hypothesis.op]
    if left:
        raise Rejected("its cases are not seen to cover every point")


def by_substitution(claim: Assertion, data: Data, known: Context, cases: Suppositions) -> None:
    """A symbol equals a term, and the claim holds with the term in its place."""
    (((equation,), inside),) = cases
    if equation.op != "==" or not isinstance(equation.left, str):
        raise Rejected("its hypothesis does not give a symbol a value")
    known.require(equation)
    known.ring.weighed((replaced := claim.at({equation.left: equation.right})).difference[0])
    inside.require(replaced)


def by_mean_value(claim: Assertion, data: Data, known: Context, cases: Suppositions) -> None:
    """f(b) − f(a) = f′(t)·(b − a) for some t with a < t < b, where a ≤ b.

    f has a value at a, at b and between them, so it is continuous there, as a composition of
    functions that are continuous on their domains. t is a new symbol, of which nothing else is
    known. So if f′(t) is seen to keep a sign, f(b) − f(a) has that sign, or is 0 if a = b.
    """
    (a, t, b, inside), f = _between(known, cases), read_term(data["function"])
    slope, ends = _slope(f, t, inside), [substituted(f, {t: end}) for end in (a, b)]
    known.require(Assertion(a, "<=", b))
    known.normal(known.ring.weighed(minus(*ends)))
    is_rising, is_strict = data["slope"] in (">", ">="), data["slope"] in (">", "<")
    inside.require(Assertion(slope, (">" if is_rising else "<") + "=" * (not is_strict), 0))
    op = "<" if is_strict and known.shows(Assertion(a, "<", b)) else "<="
    low, high = ends if is_rising else ends[::-1]
    _conclude(claim, Assertion(low, op, high), known)


def by_concavity(claim: Assertion, data: Data, known: Context, cases: Suppositions) -> None:
    """If f″(t) ≤ 0 for a < t < b, then f lies above its chord. So f(x) ≥ 0 if it is at both ends.

    x lies from a to b, and f is continuous there as in `by_mean_value`. f(x) is positive if f is at
    both ends, or if f″ is negative and x is at neither.
    """
    (a, t, b, inside), f = _between(known, cases), read_term(data["function"])
    bend, x = _slope(_slope(f, t, inside), t, inside), read_term(data["at"])
    *ends, value = (known.ring.weighed(substituted(f, {t: point})) for point in (a, b, x))
    inside.require(Assertion(bend, "<=", 0))
    for low, high in (gaps := [(a, x), (x, b)]) + [(0, end) for end in ends]:
        known.require(Assertion(low, "<=", high))
    is_inner = all(known.shows(Assertion(low, "<", high)) for low, high in gaps)
    is_above = all(known.shows(Assertion(0, "<", end)) for end in ends)
    is_strict = is_above or (is_inner and inside.shows(Assertion(bend, "<", 0)))
    _conclude(claim, Assertion(value, ">" if is_strict else ">=", 0), known)


def _between(known: Context, cases: Suppositions) -> tuple[Term, str, Term, Context]:
    """a, t, b and what is known where a < t < b, for a new symbol t."""
    ((((a, op, t), (again, same, b)), inside),) = cases
    if (op, t, same) != ("<", again, "<") or not isinstance(t, str):
        raise Rejected("its hypotheses do not put a symbol between two terms")
    if t in symbols(a, b, *map(known.ring.weighed, known.facts)) or t in known.integers:
        raise Rejected(f"{t} is not a new symbol")
    return a, t, b, inside


def _slope(f: Term, t: str, inside: Context) -> Term:
    """The derivative of f, which has a value inside. So must the derivative, for it to be one."""
    if (slope := derivative(f, t, inside.ring)) is None:
        raise Rejected(f"{write(f)} is not seen to be differentiable")
    if not inside.is_empty:
        inside.normal(f)
    return slope


def by_intervals(claim: Assertion, data: Data, known: Context, cases: Suppositions) -> None:
    """The box of the context is cut into cells, and interval arithmetic settles each.

    `cuts` lists a binary tree, root first: "x <= c" halves a cell, and "" leaves it whole.
    """
    test, ring = CellTest(claim, known, data.get("bits", BITS)), known.ring
    pending: list[Box] = [known.box]
    for cut in listed(data["cuts"]):
        cell = pending.pop()
        ring.spend(10 + len(cell))
        if cut:
            x, _, at = read_fact(cut)
            if not isinstance(x, str) or (c := rational(known.normal(ring.weighed(at)))) is None:
                raise Rejected(f"{cut} is no cut")
            pending += reversed(halved(cell, x, c, x in known.integers))
        elif not test.settles(cell):
            ranges = (f"{low} <= {x} <= {high}" for x, (low, high) in cell.items())
            raise Rejected(f"interval arithmetic does not show it for {', '.join(ranges)}")
    if pending:
        raise Rejected("its cells do not cover every point")


def halved(cell: Box, x: str, c: Fraction, is_whole: bool) -> list[Box]:
    low, high = cell.get(x, LINE)
    below, above = (Fraction(math.floor(c) + step) if is_whole else c for step in (0, 1))
    return [{**cell, x: (low, min(high, below))}, {**cell, x: (max(low, above), high)}]


class CellTest:
    def __init__(self, claim: Assertion, known: Context, bits: int = BITS) -> None:
        if type(bits) is not int or not BITS <= bits <= _MOST_BITS:
            raise Rejected(f"its precision must be from {BITS} to {_MOST_BITS:,} bits")
        self.known, self.bits, (self.term, self.allowed) = known, bits, claim.difference
        known.normal(self.term)  # It has a value.
        slopes = {x: derivative(self.term, x, known.ring) for x in sorted(symbols(self.term))}
        self.slopes = {x: slope for x, slope in slopes.items() if slope is not None}

    def settles(self, cell: Box) -> bool:
        """Whether the claim holds on the cell, or a fact fails on all of it."""
        ring, bits = self.known.ring, self.bits
        ring.spend(len(cell))
        if any(low > high for low, high in cell.values()):
            return True
        if signs_of(range_of(self.term, cell, ring, bits)) <= self.allowed:
            return True
        ranges = {x: cell.get(x, LINE) for x in symbols(self.term)}
        if ranges and all(low == high for low, high in ranges.values()):  # ⌈log 4/log 2⌉ is 2.
            point = {x: number(Fraction(low)) for x, (low, _) in ranges.items()}
            with suppress(Unmet):
                if self.known.signs(substituted(self.term, point)) <= self.allowed:
                    return True
        least = lower_bound(self.term, self.slopes, cell, ring, bits)
        if least >= 0 and (POSITIVE if least else NONNEGATIVE) <= self.allowed:
            return True
        facts = self.known.facts.items()
        return any(not signs & signs_of(range_of(term, cell, ring, bits)) for term, signs in facts)


def listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise Rejected("a list is missing")
    return value


RULES: dict[str, Callable[[Assertion, Data, Context, Suppositions], None]] = {
    "signs": by_signs,
    "sum": by_sum,
    "lemma": by_lemma,
    "cases": by_cases,
    "substitution": by_substitution,
    "mean value": by_mean_value,
    "concavity": by_concavity,
    "intervals": by_intervals,
}
