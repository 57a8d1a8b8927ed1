"""The laws of opaque terms. Each raises `Rejected` unless its claim holds almost surely.

A point is a new symbol for a value of a bound variable. Every fact holds for every choice of the
points within their ranges. The choice is random only if the range is.

The range of a sum may be empty. So what is shown of one of its indices has a ledger of its own,
and only a `SCOPED` law brings anything out of that.
"""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from itertools import count, product
from typing import Any

from boundcalc.checker.opaque.indexed import IndexedExpansion
from boundcalc.checker.opaque.spelling import (
    EXTREMA,
    INDEXED,
    MEANS,
    SUM,
    WHOLE,
    comparison,
    having,
    head_of,
    interval,
    limits,
    negation,
    opened,
    put,
    sealed,
    unsealed,
    within,
)
from boundcalc.checker.opaque.statement import OpaqueStatement
from boundcalc.checker.opaque.sum_laws import SUM_LAWS
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.rules import Data, listed
from boundcalc.checker.statement import DOMAINS
from boundcalc.checker.terms import (
    Assertion,
    Rejected,
    Term,
    minus,
    plus,
    read_fact,
    read_term,
    symbols,
)

ALGEBRA = "algebra"
MOST_EVENTS = 6
_TRUE = Assertion(0, "<", 1)


class Ledger:
    """The facts so far, the `points` with their ranges, and the `extrema` that a law may open."""

    def __init__(self, statement: OpaqueStatement, ring: Ring) -> None:
        self.expansion = IndexedExpansion(statement, ring)
        self.facts = set(map(str, statement.assume))
        self.points: dict[str, list[Term]] = {}
        self.extrema = set(having(EXTREMA, within(*statement.sides, binders=False)))
        self._sums = set(having(INDEXED, within(*statement.sides, binders=False)))

    @property
    def statement(self) -> OpaqueStatement:
        return self.expansion.statement

    def conclude(self, law: str, data: Data, inner: "Ledger | None" = None) -> Assertion:
        """The instance of the law that `data` describes, which is a fact from now on.

        A scoped law needs the `inner` ledger that `inside` has made for the same data.
        """
        if inner is not None:
            fact = SCOPED[law](self, data, inner)
        elif law in SUM_LAWS:
            fact = SUM_LAWS[law](self.expansion, data)
        elif law in LAWS:
            fact = LAWS[law](self, data)
        else:
            raise Rejected("there is no such law")
        self.expansion.normal(self.expansion.scalar(fact.difference[0]))  # Its sides have values.
        self.facts.add(str(fact))
        return fact

    def inside(self, law: str, data: Data) -> "Ledger":
        """With a new symbol for any index of the `range`. An induction adds its hypothesis."""
        name, conditions, inner = self.new_symbol(data), _terms(data, "range"), copy(self)
        inner.expansion = self.expansion.inside(name, conditions)
        supposed = [*filter(None, map(comparison, conditions))]
        if law == "induction":
            supposed.append(self.about(name, read_fact(data["hypothesis"])))
            inner.expansion.learn(supposed[-1:])
        assume = (*self.statement.assume, *supposed)
        inner.expansion.statement = replace(inner.statement, claim=_TRUE, assume=assume)
        inner.facts = self.facts | {*map(str, supposed)}
        inner.points = {}  # Those from outside are no longer arbitrary.
        inner.extrema, inner._sums = set(self.extrema), set(self._sums)
        for _, body, x, *its in map(opened, sorted(self._sums)):
            if all(inner.expansion.meets(put(condition, {x: name})) for condition in its):
                inner.open(body, x, name)
        return inner

    def new_symbol(self, data: Data) -> str:
        name = read_term(data["at"])
        if not isinstance(name, str) or opened(name) or name in self.statement.domains:
            raise Rejected("its point is not a new symbol")
        return name

    def about(self, name: str, fact: Assertion) -> Assertion:
        """The fact, if this is its only new symbol."""
        for x in within(fact.left, fact.right) - {name, *self.statement.domains}:
            if not opened(x):
                raise Rejected(f"{x} has no meaning here")
        return fact

    def open(self, body: Term, x: str, at: Term) -> None:
        """The extrema of a body at a point. One whose range depends on x may be empty there."""
        if not any(x in within(*opened(inner)[3:]) for inner in having(EXTREMA, within(body))):
            found = within(put(body, {x: at}), binders=False)
            self.extrema.update(having(EXTREMA, found))
            self._sums.update(having(INDEXED, found))

    def fact(self, text: str) -> Assertion:
        if text not in self.facts:
            raise Rejected(f"{read_fact(text)} is not an earlier fact")
        return read_fact(text)

    def require(self, fact: Assertion) -> None:
        if str(fact) not in self.facts and not self.expansion.shows(self.expansion.expanded(fact)):
            raise Rejected(f"{fact} has not been shown")

    def obligations(self, claim: Assertion, data: Data) -> Iterator[dict[str, Any]]:
        """Statements about real numbers, as JSON `typed`, from which the claim follows.

        In the claim and in the facts that it is `from`, opaque terms are `replaced` by equal terms.
        There is one statement for each way in which the `events` can turn out, unless the claim is
        then a true one about numbers. Where that way is `impossible`, it says that the event with
        that number turns out otherwise. Any claim but the last must be seen to have a value.
        If it is `explicit`, a sum with no opaque term in it is no symbol, but stands as it is.
        """
        expansion = self.expansion
        pairs = {read_term(a): read_term(b) for a, b in data["replaced"].items()}
        for a, b in pairs.items():
            if not expansion.is_identity(a, b):
                raise Rejected("it replaces a term by one that is not seen to be equal")
        if claim != self.statement.claim:
            expansion.normal(expansion.scalar(claim.difference[0]))
        facts = [replaced(fact, pairs) for fact in (claim, *map(self.fact, listed(data["from"])))]
        if data.get("explicit"):
            facts = [Assertion(unsealed(a), op, unsealed(b)) for a, op, b in facts]
        events = [read_term(text) for text in listed(data.get("events", []))]
        if len(set(events)) != len(events) or len(events) > MOST_EVENTS:
            raise Rejected(f"its events must be at most {MOST_EVENTS}, and all different")
        said = [comparison(event) for event in events]
        for fact in filter(None, said):
            expansion.normal(fact.difference[0])
        cases = count()
        for truths in product((1, 0), repeat=len(events)):
            values = {sealed("ind", e): truth for e, truth in zip(events, truths, strict=True)}
            wanted, *given = (fact.at(values) for fact in facts)
            if events and not symbols(wanted.difference[0]) and expansion.shows(wanted):
                continue
            holding = [f and (f if t else negation(f)) for f, t in zip(said, truths, strict=True)]
            if (index := data.get("impossible", {}).get(str(next(cases)))) is not None:
                if (excluded := holding.pop(index)) is None:
                    raise Rejected("an event that it calls impossible compares no numbers")
                wanted = negation(excluded)
            yield self._typed(wanted, [*given, *filter(None, holding)])

    def _typed(self, claim: Assertion, assume: list[Assertion]) -> dict[str, Any]:
        """A symbol is nonnegative or positive by its kind alone, so that no assumption hides."""
        names = sorted(symbols(*(fact.difference[0] for fact in (claim, *assume))))
        signs = {x: self.expansion.signs_by_kind(x) for x in names}
        domains = {x: next(d for d in DOMAINS if signs[x] <= DOMAINS[d]) for x in names}
        return {
            "claim": str(claim),
            "assume": list(map(str, assume)),
            "values": {},
            "domains": domains,
            "integers": list(filter(self.statement.is_whole, names)),
        }

    def extremum(self, data: Data) -> tuple[Any, ...]:
        """The parts of the one that the data are `of`."""
        if data["of"] not in self.extrema:
            raise Rejected("its extremum is not one of the claim or of the assumptions")
        return opened(data["of"])

    def range(self, data: Data) -> Term:
        """A term with all that the range of the extremum depends on."""
        _, _, x, *conditions = self.extremum(data)
        return plus(put(condition, {x: 1}) for condition in conditions)

    def instance(self, data: Data) -> tuple[Term, list[Term]]:
        """The body and the conditions of the extremum, `at` a term."""
        (_, body, x, *conditions), at = self.extremum(data), read_term(data["at"])
        if self.statement.is_scalar(at) != self.statement.is_scalar(x):
            raise Rejected("its point is not of the kind of the bound variable")
        if having(EXTREMA, within(at)):
            raise Rejected("its point holds an extremum, which may not be finite")
        if having(MEANS, within(body)) and self.statement.is_random(plus([at, self.range(data)])):
            raise Rejected("its point or its range may be random, and its body has an expectation")
        return put(body, {x: at}), [put(condition, {x: at}) for condition in conditions]


def replaced(fact: Assertion, pairs: Mapping[Term, Term]) -> Assertion:
    def walk(term: Term) -> Term:
        if term in pairs or not isinstance(term, tuple):
            return pairs.get(term, term)
        return (term[0], *map(walk, term[1:]))

    return Assertion(walk(fact.left), fact.op, walk(fact.right))


def _terms(data: Data, key: str) -> list[Term]:
    return [read_term(text) for text in listed(data.get(key, []))]


def _norm_label(ledger: Ledger, data: Data) -> list[Term]:
    if not ledger.expansion.is_norm(tuple(label := _terms(data, "norm"))):
        raise Rejected("what it takes for a norm is not seen to be one")
    return label


def _sign(ledger: Ledger, data: Data) -> Assertion:
    """What the kinds of the symbols and the assumptions show at sight."""
    if not ledger.expansion.shows(fact := read_fact(data["fact"])):
        raise Rejected(f"{fact} has not been shown")
    return fact


def _euclidean(ledger: Ledger, data: Data) -> Assertion:
    (u,) = _terms(data, "vectors")
    return Assertion(("*", sealed("norm", u), sealed("norm", u)), "==", sealed("inner", u, u))


def _cauchy_schwarz(ledger: Ledger, data: Data) -> Assertion:
    u, v = _terms(data, "vectors")
    return Assertion(sealed("inner", u, v), "<=", ("*", sealed("norm", u), sealed("norm", v)))


def _triangle(ledger: Ledger, data: Data) -> Assertion:
    label, parts = _norm_label(ledger, data), _terms(data, "vectors")
    lengths = [sealed("norm", v, *label) for v in parts]
    return Assertion(sealed("norm", plus(parts), *label), "<=", plus(lengths))


def _norm_of_mean(ledger: Ledger, data: Data) -> Assertion:
    """Jensen's inequality for a norm, which must be the same one at every outcome."""
    norm, label, (v,) = _norm_label(ledger, data), _terms(data, "label"), _terms(data, "vectors")
    if any(ledger.statement.is_random(each) for each in norm):
        raise Rejected("its norm may be random")
    mean_length = sealed("E", sealed("norm", v, *norm), *label)
    return Assertion(sealed("norm", sealed("E", v, *label), *norm), "<=", mean_length)


def _expectation(ledger: Ledger, data: Data) -> Assertion:
    (left, op, right), label = ledger.fact(data["fact"]), _terms(data, "label")
    if op == "!=":
        raise Rejected("two things that differ may have the same expectation")
    return Assertion(sealed("E", left, *label), op, sealed("E", right, *label))


def _moments(ledger: Ledger, data: Data) -> Assertion:
    """Cauchy–Schwarz: if a² ≤ b·c with b, c ≥ 0, then E[a]² ≤ E[√b·√c]² ≤ E[b]·E[c]."""
    bodies = a, b, c = _terms(data, "terms")
    ledger.fact(str(Assertion(("**", a, 2), "<=", ("*", b, c))))
    ledger.require(Assertion(b, ">=", 0))
    ledger.require(Assertion(c, ">=", 0))
    means = [sealed("E", body, *_terms(data, "label")) for body in bodies]
    return Assertion(("**", means[0], 2), "<=", ("*", *means[1:]))


def _bounding(extremum: str, value: Term, bound: Term) -> Assertion:
    return Assertion(value, "<=" if head_of(extremum) == "sup" else ">=", bound)


def _point(ledger: Ledger, data: Data) -> Assertion:
    """A new symbol for any point of the range, at which the extremum bounds its body."""
    name, expansion = ledger.new_symbol(data), ledger.expansion
    is_random = ledger.statement.is_random(ledger.range(data))
    expansion.statement = ledger.statement.with_point(name, ledger.extremum(data)[2], is_random)
    ledger.points[name] = ledger.instance(data)[1]
    expansion.memberships.update(having(["in"], symbols(*ledger.points[name])))
    if sealed("in", name, WHOLE) in ledger.points[name] and not is_random:
        expansion.statement = ledger.statement.with_index(name, "real", is_whole=True)
    for fact in filter(None, map(comparison, ledger.points[name])):
        ledger.facts.add(str(fact))
        expansion.assume(fact)
        expansion.assume(expansion.expanded(fact))
    return _value(ledger, data)


def _value(ledger: Ledger, data: Data) -> Assertion:
    """A supremum is at least each value in its range."""
    value, conditions = ledger.instance(data)
    for condition in conditions:
        is_given = condition in ledger.points.get(data["at"], [])
        if not is_given and not ledger.expansion.meets(condition):
            if (fact := comparison(condition)) is None:
                raise Rejected("its point is not seen to lie in the range")
            ledger.require(fact)
    _, body, x, *_ = ledger.extremum(data)
    ledger.open(body, x, read_term(data["at"]))
    return _bounding(data["of"], value, data["of"])


def _least_bound(ledger: Ledger, data: Data) -> Assertion:
    """What bounds the body at an arbitrary point of its range bounds the supremum."""
    (value, conditions), bound = ledger.instance(data), read_term(data["bound"])
    if ledger.points.get(data["at"]) != conditions:
        raise Rejected("its point is not an arbitrary one of the range")
    if data["at"] in within(bound, data["of"]):
        raise Rejected("its bound depends on the point")
    ledger.fact(str(_bounding(data["of"], value, bound)))
    return _bounding(data["of"], data["of"], bound)


def _term_by_term(ledger: Ledger, data: Data, inner: Ledger) -> Assertion:
    """What holds at each index holds of the sums. It stays strict only if there is an index."""
    name, conditions, expansion = ledger.new_symbol(data), _terms(data, "range"), ledger.expansion
    left, op, right = ledger.about(name, inner.fact(data["fact"]))
    if op == "!=":
        raise Rejected("terms that differ may have the same sum")
    ends = limits(name, conditions)
    op += "=" * (op in ("<", ">") and not (ends and expansion.is_ordered(*ends)))
    a, b = (expansion.closed(SUM, side, name, conditions) for side in (left, right))
    return Assertion(a, op, b)


def _induction(ledger: Ledger, data: Data, inner: Ledger) -> Assertion:
    """The step leads from each index of the range to the next, and so to one past the last."""
    name, (left, op, right) = ledger.new_symbol(data), read_fact(data["hypothesis"])
    low, high = _terms(data, "limits")

    def at(index: Term) -> Assertion:
        return Assertion(put(left, {name: index}), op, put(right, {name: index}))

    if (*_terms(data, "range"),) != interval(name, low, minus(high, 1)):
        raise Rejected("its steps do not lead from its start to its end")
    ledger.expansion.require_order(low, high)
    ledger.fact(str(at(low)))
    inner.fact(str(at(("+", name, 1))))
    return at(high)


SCOPED = {"term by term": _term_by_term, "induction": _induction}
LAWS: dict[str, Callable[[Ledger, Data], Assertion]] = {
    "sign": _sign,
    "Euclidean norm": _euclidean,
    "Cauchy-Schwarz": _cauchy_schwarz,
    "triangle inequality": _triangle,
    "norm of a mean": _norm_of_mean,
    "expectation": _expectation,
    "Cauchy-Schwarz for means": _moments,
    "point": _point,
    "value": _value,
    "least bound": _least_bound,
}
