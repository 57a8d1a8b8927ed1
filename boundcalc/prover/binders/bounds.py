"""One binder that is to be bounded, and what the methods for that share."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from boundcalc.certifier.draft import written
from boundcalc.checker.binders.obligations import valued
from boundcalc.checker.binders.rules import BELOW_ALL, joined, whole_limits
from boundcalc.checker.terms import (
    INFINITY,
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    minus,
    plus,
    substituted,
    times,
    write,
)
from boundcalc.prover.binders.plans import HOLE, OPPOSITE, Plan, Plans, filled, trend, with_hole
from boundcalc.prover.binders.primitives import Primitive, primitives
from boundcalc.prover.binders.scope import SampledScope

Method = Callable[["Bounds"], Plans]

ANY_NEED = Assertion(0, "<=", 1)
ENCLOSURE = "enclosure"  # The method that the checker does not replay.
SHORT = 12  # Terms that are written out at once.
_MOST_INNER = 10  # Bounds on a binder that another bound has brought in.


def is_finite(end: Term) -> bool:
    return end not in (INFINITY, BELOW_ALL)


@dataclass(frozen=True)
class Bounds:
    """The plans for `s op B` that samples agree with, and whose B meets the `need`.

    `methods` gives the ways to find them. `depth` counts the times that the term may still be
    changed, and `prefixes` are the numbers of terms that may be added up before an estimate starts.
    """

    s: Binder
    op: str
    need: Assertion
    scope: SampledScope
    methods: Callable[["Bounds"], Iterable[Method]]
    barred: frozenset[str] = frozenset()  # Methods that led here, and are not to be repeated.
    depth: int = 0
    prefixes: tuple[int, ...] = (0, 1)

    def __iter__(self) -> Plans:
        seen = set()
        for method in self.methods(self):
            with suppress(Rejected):
                for plan in method(self):
                    if (key := (plan.value, plan.provisos)) not in seen:
                        seen.add(key)
                        yield plan
            self.scope.ring.spend(0)

    def of(self, s: Binder, op: str, scope: SampledScope | None = None) -> "Bounds":
        """The plain bounds on another binder, whatever they achieve."""
        barred = self.barred & {ENCLOSURE}
        return Bounds(s, op, ANY_NEED, scope or self.scope, self.methods, barred)

    @cached_property
    def exact(self) -> "Bounds":
        return self if self.op == "==" else replace(self, op="==")

    @cached_property
    def t(self) -> str:
        return self.scope.fresh(self.s.variable)

    @cached_property
    def f(self) -> Term:
        return self.s.at(self.t)

    @cached_property
    def inner(self) -> SampledScope:
        return self.scope.inside(self.s, self.t)

    @cached_property
    def ends(self) -> tuple[Term, Term]:
        s = self.s
        return (s.low, s.high) if s.head == "integral" else whole_limits(s, self.scope.known)

    @property
    def size(self) -> Term:
        """The length of its range, or the number of its terms, unless that is negative."""
        low, high = self.ends
        return minus(plus([high, int(self.s.head != "integral")]), low)

    @cached_property
    def count(self) -> int | None:
        """The number of its terms, if that is the same at all points."""
        counts = {max(x, 0) for x in self.scope.values(self.size)}
        is_fixed = len(counts) == 1 and self.s.head != "integral" and math.isfinite(max(counts))
        return round(counts.pop()) if is_fixed else None

    @cached_property
    def is_monotone(self) -> bool:
        """Whether its partial sums move towards the bound."""
        return self.op != "==" and self.inner.seems(Assertion(0, self.op, self.f))

    @property
    def antiderivatives(self) -> list[Primitive]:
        return primitives(self.f, self.t, self.inner, is_discrete=False)

    def index(self, k: int) -> Term:
        """That of term k, from 1 on."""
        return self.scope.simple(plus([self.ends[0], minus(k, 1)]))

    def head(self, count: int) -> Term:
        return joined(self.s, [self.s.at(self.index(k + 1)) for k in range(count)])

    def having(self, count: int) -> tuple[Assertion, ...]:
        """The proviso that it has so many terms."""
        fact = Assertion(self.index(count), "<=", self.ends[1])
        return () if self.s.high == INFINITY or self.scope.shows(fact) else (fact,)

    def meets(self, value: Term, provisos: Iterable[Assertion] = ()) -> bool:
        scope = self.scope.given(*provisos)
        is_reached = bool(scope.points) or not self.scope.points
        is_valued = bool(binders(value)) or (
            scope.has_values(value) and not scope.is_singular(value)
        )
        return is_reached and is_valued and scope.seems(filled(self.need, value))

    # Plans of one rule. Each raises Rejected if a sample speaks against it.

    def plan(self, value: Term, rule: str, *parts: Plan, **data: Any) -> Plan:
        provisos = (*data.pop("provisos", ()), *(each for p in parts for each in p.provisos))
        return Plan(Assertion(self.s, self.op, value), rule, data, parts, provisos)

    def compared(self, *pairs: tuple[Term, Term]) -> Plan:
        """Term by term, with a linear combination."""
        g, t = plus(times(pair) for pair in pairs), self.t
        claims = [Assertion(self.f, self.op, g), valued(g)]
        if self.s.head == "prod" and self.op != "==":
            claims.append(Assertion(0, "<=", self.f if self.op == "<=" else g))
        if not self.inner.seems(*claims) or not self.inner.has_values(g):
            raise Rejected("it fails at a sample")
        value = plus(times([c, self.s._replace(term=h, variable=t)]) for c, h in pairs)
        terms = [[write(c), write(h)] for c, h in pairs]
        return self.plan(value, "comparison", variable=t, terms=terms, monotone=self.is_monotone)

    def widened(self, low: Term, high: Term) -> Plan:
        wide = self.s.over(low, high)
        orders = Assertion(low, "<=", self.s.low), Assertion(self.s.high, "<=", high)
        is_signed = self.op != "==" and replace(self, s=wide).is_monotone
        if not is_signed or not self.scope.seems(*orders) or self.s.head == "prod":
            raise Rejected("it fails at a sample")
        return self.plan(wide, "widening", variable=self.t, low=write(low), high=write(high))

    def split(self, at: Term) -> Plan:
        s = self.s
        at = at if s.head == "integral" or self.scope.known.is_whole(at) else ("floor", at)
        after = at if s.head == "integral" else self.scope.simple(plus([at, 1]))
        value = joined(s, [s.over(s.low, at), s.over(after, s.high)])
        orders = Assertion(s.low, "<=", after), Assertion(at, "<=", s.high)
        finite = (fact for fact in orders if is_finite(fact.left) and is_finite(fact.right))
        provisos = [fact for fact in finite if not self.scope.shows(fact)]
        return self.exact.plan(value, "splitting", at=write(at), provisos=provisos)

    def limit(self, part: Plan, k: str, end: str, start: Term, value: Term) -> Plan:
        """`part` is for the range that ends at k."""
        data = {"variable": k, "end": end, **written({"from": start, "bound": part.value})}
        return self.plan(value, "limit", part, monotone=self.is_monotone, **data)

    # Plans of several rules

    def through(self, start: Plan, method: str = "", cost: int = 0) -> Plans:
        """The plan, and then bounds on the new binders of its value."""
        middle = start.value
        if method in self.barred or not self.meets(middle, start.provisos):
            return
        old = binders(self.need.difference[0], self.s.term, self.s.low, self.s.high)
        scope, barred = self.scope.given(*start.provisos), self.barred | {method} - {""}
        below = replace(self, scope=scope, depth=self.depth - cost, barred=barred)
        for value, plans in below._replacing(middle, [s for s in binders(middle) if s not in old]):
            is_exact = all(plan.claim.op == "==" for plan in (start, *plans))
            claim = Assertion(self.s, "==" if is_exact else self.op, value)
            then = Plan.from_facts(claim._replace(left=middle), *plans)
            then = plans[0] if plans and plans[0].claim == then.claim else then
            if start.rule == "facts" or (start.rule == "comparison" and start.claim.op != claim.op):
                yield Plan.from_facts(claim, then, start)
            else:
                provisos = (*start.provisos, *then.provisos)
                yield replace(start, claim=claim, parts=(*start.parts, then), provisos=provisos)

    def _replacing(self, term: Term, parts: list[Binder]) -> Iterator[tuple[Term, list[Plan]]]:
        if not parts:
            yield term, []
            return
        shape = with_hole(term, s := parts[0])
        ways = trend(shape, s, self.scope)
        op = "==" if len(ways) > 1 else OPPOSITE[self.op] if -1 in ways else self.op
        for plan in islice(replace(self, s=s, op=op, need=filled(self.need, shape)), _MOST_INNER):
            rest = replace(self, scope=self.scope.given(*plan.provisos))
            for value, plans in rest._replacing(substituted(shape, {HOLE: plan.value}), parts[1:]):
                yield value, [plan, *plans]
            if plan.claim.op == "==" and not plan.provisos:
                return
