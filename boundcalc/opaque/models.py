"""Counterexamples that can be realised: vectors, a finite distribution, and tables of values.

In a given dimension and with a given number of outcomes, a statement is one about finitely many
real numbers, and the prover looks for a point at which that fails. The checker's arithmetic then
confirms it. A statement whose meaning a model could miss has none: see `realisability`.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import sympy as sp

from boundcalc.checker.calculus import range_of
from boundcalc.checker.context import Context
from boundcalc.checker.opaque.spelling import (
    MEANS,
    comparison,
    having,
    head_of,
    is_euclidean,
    negation,
    opened,
    put,
    within,
)
from boundcalc.checker.opaque.statement import OpaqueStatement
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.statement import DOMAINS
from boundcalc.checker.terms import (
    Assertion,
    Rejected,
    Term,
    minus,
    plus,
    substituted,
    symbols,
    times,
)
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.opaque.algebra import posed
from boundcalc.opaque.realisability import conditioning_events, has_models, varying
from boundcalc.prover.inequality import find_counterexample
from boundcalc.syntax.translation import formula_of, term_of

Value: TypeAlias = tuple[Term, ...]  # The coordinates of a vector, or one number.
Exact: TypeAlias = tuple[sp.Expr, ...]

_STEEPEST = 1000  # A bound on slopes makes equal arguments have equal values.
_BITS = 256


class ModelValue(NamedTuple):
    """The `value` of a symbol, or of a function at `arguments`, at one outcome or at all."""

    name: str
    shape: tuple[tuple[str, int], ...]  # Each "entry" or "call", and its number of arguments.
    arguments: tuple[Exact, ...]
    outcome: int | None
    value: Exact


@dataclass(frozen=True)
class Realisation:
    """The claim fails at the first outcome. A function takes any of its values elsewhere."""

    entries: tuple[ModelValue, ...]
    probabilities: Exact
    ranges: tuple[tuple[str, tuple[Exact, ...]], ...]  # The points of each bound variable.
    left: Interval
    right: Interval


def realisation(
    statement: OpaqueStatement, thorough: bool, most_outcomes: int = 2
) -> Realisation | None:
    found = within(*statement.sides)
    if not has_models(statement):
        return None
    has_vectors = "vector" in statement.domains.values()
    for dimension in (1, 2) if has_vectors else (1,):
        for outcomes in (1, 2)[: most_outcomes if having(MEANS, found) else 1]:
            with suppress(Rejected, BoundcalcError, Undecided):
                if witness := _Model(statement, dimension, outcomes).search(thorough):
                    return witness
    return None


class _Model:
    def __init__(self, statement: OpaqueStatement, dimension: int, outcomes: int) -> None:
        self.statement, self.dimension = statement, dimension
        self.varying = varying(statement) if outcomes > 1 else set()
        self.domains: dict[str, str] = {}
        self.integers: list[str] = []
        self.constraints: list[Assertion] = []
        self.indices: list[Term] = []
        self.cells: dict[tuple[str, Any, tuple[Value, ...], int | None], Value] = {}
        self.points: dict[tuple[Term, ...], list[Value]] = {}
        self.ranges: dict[str, list[Value]] = {}
        self.weights: list[Term] = [1]
        if outcomes > 1:
            self.weights = [p := self._unknown("positive"), minus(1, p)]
            self.constraints.append(Assertion(p, "<", 1))

    def _unknown(self, domain: str, is_whole: bool = False) -> str:
        self.domains[name := f"v{len(self.domains)}"] = domain
        self.integers += [name] * is_whole
        return name

    def _unknowns(self, kind: str, is_whole: bool) -> Value:
        if kind == "event":
            self.constraints.append(Assertion(truth := self._unknown("nonnegative", True), "<=", 1))
            return (truth,)
        size = self.dimension if kind == "vector" else 1
        return tuple(
            self._unknown(kind if kind in DOMAINS else "real", is_whole) for _ in range(size)
        )

    def value(self, term: Term, outcome: int, bound: Mapping[str, Value]) -> Value:
        def number(part: Term) -> Term:
            return self._one(self.value(part, outcome, bound))

        match term:
            case str():
                return bound.get(term) or self._symbol(term, outcome, bound)
            case ("**", str() as x, int() as k) if is_euclidean(x) and k % 2 == 0 < k:
                square = plus(("**", c, 2) for c in self.value(opened(x)[1], outcome, bound))
                return (square if k == 2 else ("**", square, k // 2),)
            case ("+" | "-" | "*" | "/" as operation, *args):
                parts = [self.value(arg, outcome, bound) for arg in args]
                wide = [len(part) > 1 for part in parts]
                fits = len({*wide}) == 1 if operation in "+-" else sum(wide) < 2
                if not fits or (operation == "/" and wide[1]):
                    raise Rejected("it needs a matrix")
                coordinates = range(max(map(len, parts)))
                return tuple((operation, *(p[i % len(p)] for p in parts)) for i in coordinates)
            case (name, *args):
                return ((name, *map(number, args)),)
        return (term,)

    def _one(self, value: Value) -> Term:
        if len(value) > 1:
            raise Rejected("it needs a matrix")
        return value[0]

    def _vector(self, term: Term, outcome: int, bound: Mapping[str, Value]) -> Value:
        value = (0,) * self.dimension if term == 0 else self.value(term, outcome, bound)
        if len(value) != self.dimension:
            raise Rejected("a number stands for a vector")
        return value

    def _symbol(self, x: str, outcome: int, bound: Mapping[str, Value]) -> Value:
        match opened(x):
            case ("norm", v, *label):
                return (self._norm(self._vector(v, outcome, bound), label, outcome, bound),)
            case ("inner", u, v):
                pairs = zip(*(self._vector(w, outcome, bound) for w in (u, v)), strict=True)
                return (plus(("*", a, b) for a, b in pairs),)
            case ("E" | "Pr", body, *_):
                values = [self.value(body, i, bound) for i in range(len(self.weights))]
                columns = zip(*values, strict=True)
                return tuple(plus(map(times, zip(self.weights, c, strict=True))) for c in columns)
            case ("ind" | "not" as head, event):
                truth = self.value(event, outcome, bound)
                return truth if head == "ind" else (minus(1, truth[0]),)
            case ("or" | "and" as head, *events):
                truths = (self.value(event, outcome, bound)[0] for event in events)
                return (("Max" if head == "or" else "Min", *truths),)
            case ("sup" | "inf" as head, body, variable, *conditions):
                points = self._points(variable, conditions, bound)
                each = (self.value(body, outcome, {**bound, variable: p})[0] for p in points)
                return (("Max" if head == "sup" else "Min", *each),)
            case ("in", *_) | ("grad", *_):
                raise Rejected("it has no table")
        if fact := comparison(x):
            term, signs = fact.difference
            slack = self._one(self.value(term, outcome, bound))
            above, below = (("ceiling", ("Min", 1, ("Max", 0, s))) for s in (slack, ("-", slack)))
            masses = {1: above, -1: below, 0: minus(minus(1, above), below)}
            return (minus(1, below) if signs == {0, 1} else plus(masses[s] for s in signs),)
        return self._cell(x, outcome, bound)

    def _cell(self, x: str, outcome: int, bound: Mapping[str, Value]) -> Value:
        shape, name, arguments = list[tuple[str, int]](), x, list[Value]()
        while head_of(name) in ("call", "entry"):
            inner, name, *args = opened(name)
            values = [self.value(arg, outcome, bound) for arg in args]
            self.indices += [self._one(value) for value in values] if inner == "entry" else []
            shape, arguments = [(inner, len(args)), *shape], values + arguments
        if opened(name):
            labels = opened(name)[2:]
            if labels or opened(opened(name)[1]) or len(arguments[0]) != self.dimension:
                raise Rejected("this gradient has no table")
        key = name, tuple(shape), tuple(arguments), outcome if name in self.varying else None
        if key not in self.cells:
            kind = self.statement.domains.get(name, "vector")
            self.cells[key] = self._unknowns(kind, name in self.statement.integers)
        return self.cells[key]

    def _norm(self, v: Value, label: list[Term], outcome: int, bound: Mapping[str, Value]) -> Term:
        sizes: list[Term] = [("Abs", c) for c in v]
        p: Term = 2
        if label and head_of(label[0]) == "named":
            name = opened(label[0])[1]
            if self.statement.domains.get(name) != "label":
                raise Rejected("its norm depends on a symbol")
            if name in ("inf", "max") and v[1:]:
                return ("Max", *sizes)
        elif label:
            if opened(label[0]) or label[0] == 0:
                raise Rejected("it may be no norm")
            p = self._one(self.value(label[0], outcome, bound))
            self.constraints.append(Assertion(p, ">", 0))
        if not v[1:] or p == 1:
            return plus(sizes)
        return ("**", plus(("**", size, p) for size in (v if p == 2 else sizes)), ("/", 1, p))

    def _points(
        self, x: str, conditions: Sequence[Term], bound: Mapping[str, Value]
    ) -> list[Value]:
        kind = "vector" if self.statement.domains[x] == "vector" else "real"
        key = (kind, *(put(condition, {x: 0}) for condition in conditions))
        if within(*key[1:]) & {*bound, *self.varying}:
            raise Rejected("its range is not fixed")
        if key not in self.points:
            self.points[key] = [self._unknowns(kind, kind == "real") for _ in range(2)]
            for point in self.points[key]:
                for condition in (c for c in conditions if head_of(c) != "in"):
                    if (fact := comparison(condition)) is None:
                        raise Rejected("its range is not known")
                    self.constraints += self._holding(fact, 0, {x: point})
        self.ranges[x] = self.points[key]
        return self.points[key]

    def _holding(
        self, fact: Assertion, outcome: int, bound: Mapping[str, Value]
    ) -> list[Assertion]:
        match fact[1:], opened(fact.left):
            case ("==", 0), ("norm", ("+", a, ("-", b))):
                pairs = zip(*(self._vector(v, outcome, bound) for v in (a, b)), strict=True)
                return [Assertion(x, "==", y) for x, y in pairs]
        return [self._sides(fact, outcome, bound)]

    def _sides(self, fact: Assertion, outcome: int, bound: Mapping[str, Value]) -> Assertion:
        left, right = (self._one(self.value(side, outcome, bound)) for side in fact[::2])
        return Assertion(left, fact.op, right)

    def _consistency(self) -> Iterator[Assertion]:
        for (a, u), (b, v) in combinations(self.cells.items(), 2):
            if a[2] and a[:2] + a[3:] == b[:2] + b[3:]:
                places = [[c for value in key[2] for c in value] for key in (a, b)]
                if len(places[0]) != len(places[1]):
                    raise Rejected("the arguments of a function are of two kinds")
                if any(
                    c != d
                    for c, d in zip(*places, strict=True)
                    if isinstance(c, int) and isinstance(d, int)
                ):
                    continue
                rise, run = (
                    plus(("**", minus(c, d), 2) for c, d in zip(*pair, strict=True) if c != d)
                    for pair in ((u, v), places)
                )
                yield Assertion(rise, "<=", ("*", _STEEPEST**2, run))

    def search(self, thorough: bool) -> Realisation | None:
        outcomes = range(len(self.weights))
        claim = self._sides(self.statement.claim, 0, {})
        assume = [
            r for f in self.statement.assume for i in outcomes for r in self._holding(f, i, {})
        ]
        for event in conditioning_events(self.statement):
            assume += [Assertion(self.value(event, i, {})[0], "==", 1) for i in outcomes]
        assume = list(dict.fromkeys([*assume, *self.constraints, *self._consistency()]))
        integers = sorted({*self.integers, *symbols(*self.indices)})
        solved, facts = self._eliminating([claim, *assume], integers)
        typed = {"claim": str(facts[0]), "assume": list(map(str, facts[1:])), "integers": integers}
        witness = find_counterexample(*posed(typed | {"domains": self.domains}), thorough)
        if witness is None:
            return None
        point = dict.fromkeys(self.domains, 1) | {x.name: term_of(v) for x, v in witness.point}
        point |= {x: substituted(value, point) for x, value in solved.items()}
        return self._confirmed(claim, assume, point)

    def _eliminating(
        self, facts: list[Assertion], integers: Sequence[str]
    ) -> tuple[dict[str, Term], list[Assertion]]:
        """The unknowns that an assumed equation gives, and the facts without them."""
        solved: dict[str, Term] = {}
        for i in range(1, len(facts)):
            left, op, right = facts[i]
            for x, value in ((left, right), (right, left)) if op == "==" else ():
                if isinstance(x, str) and x not in (*symbols(value), *integers):
                    sign = {"positive": ">", "nonnegative": ">="}.get(self.domains[x])
                    facts[i] = Assertion(value, sign, 0) if sign else Assertion(0, "<", 1)
                    facts = [fact.at({x: value}) for fact in facts]
                    solved = {y: substituted(v, {x: value}) for y, v in solved.items()} | {x: value}
                    break
        return solved, facts

    def _confirmed(
        self, claim: Assertion, assume: list[Assertion], point: Mapping[str, Term]
    ) -> Realisation | None:
        def exact(value: Sequence[Term]) -> Exact:
            return tuple(formula_of(substituted(c, point), {}) for c in value)

        known = Context(ring := Ring())
        if not all(known.shows(fact.at(point)) for fact in (negation(claim), *assume)):
            return None
        if not all(index.is_Integer for index in exact(self.indices)):
            return None
        entries = (
            ModelValue(name, shape, tuple(map(exact, arguments)), outcome, exact(value))
            for (name, shape, arguments, outcome), value in self.cells.items()
        )
        ranges = ((x, tuple(dict.fromkeys(map(exact, its)))) for x, its in self.ranges.items())
        left, right = (range_of(side, {}, ring, _BITS) for side in claim.at(point)[::2])
        return Realisation(
            tuple(dict.fromkeys(entries)), exact(self.weights), tuple(ranges), left, right
        )
