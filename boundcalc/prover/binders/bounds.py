"""Closed forms and bounds for one sum, product or integral, the plainest first.

Each comes as a plan, and only if samples agree that it holds and that it meets the `need`.
"""

import decimal
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, islice, product
from typing import Any

from boundcalc.certifier.draft import unit, written
from boundcalc.checker import TRUSTED
from boundcalc.checker.binders.obligations import rewritten, valued
from boundcalc.checker.binders.rules import BELOW_ALL, joined, reindexed, whole_limits
from boundcalc.checker.calculus import derivative
from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Ring, as_term, rational
from boundcalc.checker.terms import (
    INFINITY,
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    length,
    minus,
    plus,
    substituted,
    subterms,
    symbols,
    times,
    write,
)
from boundcalc.errors import BoundcalcError
from boundcalc.expr.enclosure import enclose
from boundcalc.prover.binders.majorants import crossovers, instead, variants
from boundcalc.prover.binders.plans import (
    HOLE,
    OPPOSITE,
    Plan,
    filled,
    is_same,
    isolated,
    moved,
    trend,
    with_hole,
)
from boundcalc.prover.binders.primitives import Primitive, limit_of, primitives
from boundcalc.prover.binders.scope import (
    SampledScope,
    by_factors_with,
    is_free,
    masked,
    with_powers,
)
from boundcalc.prover.binders.standard import Match, matches
from boundcalc.prover.goal import CELLS
from boundcalc.syntax.translation import formula_of

Plans = Iterator[Plan]

ANY_NEED = Assertion(0, "<=", 1)
SHORT, _LONGEST = 12, 150  # Terms that are written out at once, and as a last resort.
_FEW = 4
_HALF: Term = ("/", 1, 2)


@dataclass(frozen=True)
class Bounds:
    """For `s op B`. `depth` counts the times that the term may be changed or the range cut."""

    s: Binder
    op: str
    need: Assertion
    scope: SampledScope
    depth: int = 0
    prefixes: tuple[int, ...] = (0, 1)  # Terms that are added up before an estimate starts.
    tried: frozenset[str] = frozenset()  # The methods that led here, and are not to be repeated.

    def __iter__(self) -> Plans:
        exact = replace(self, op="==")
        methods: list[Callable[[], Plans]] = [self.short, self.by_sign]
        match self.s.head:
            case "sum":
                methods += [exact.telescoping, self.integral_test, self.from_claim, self.by_ends]
                methods += [self.standard, self.by_series, self.shifted, self.euler_maclaurin]
            case "prod":
                methods += [exact.telescoping, self.by_logarithms, self.from_claim, self.by_ends]
            case _:
                methods += [exact.integrating, self.standard, self.by_parts, self.by_ends]
        methods += (
            [self.cut, self.termwise, self.linear] if self.depth else [self.long, self.enclosed]
        )
        for method in methods:
            with suppress(Rejected):
                yield from method()
            self.scope.ring.spend(0)

    # What the methods share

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
        is_discrete = self.s.head != "integral"
        return whole_limits(self.s, self.scope.known) if is_discrete else self.s[3:]

    @cached_property
    def count(self) -> int | None:
        """The number of its terms, if that is the same at all points."""
        low, high = self.ends
        counts = {max(x, 0) for x in self.scope.values(minus(plus([high, 1]), low))}
        is_fixed = len(counts) == 1 and self.s.head != "integral" and math.isfinite(max(counts))
        return round(counts.pop()) if is_fixed else None

    @cached_property
    def is_monotone(self) -> bool:
        """Whether its partial sums move towards the bound."""
        return self.op != "==" and self.inner.seems(Assertion(0, self.op, self.f))

    @cached_property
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
        return is_reached and scope.seems(filled(self.need, value))

    def plan(self, value: Term, rule: str, *parts: Plan, **data: Any) -> Plan:
        provisos = (*data.pop("provisos", ()), *(each for p in parts for each in p.provisos))
        return Plan(Assertion(self.s, self.op, value), rule, data, parts, provisos)

    def through(self, start: Plan, cost: int = 0, method: str = "") -> Plans:
        """The plan, and then bounds on the new binders of its value."""
        scope, middle = self.scope.given(*start.provisos), start.value
        if method in self.tried or not self.meets(middle, start.provisos):
            return
        old = binders(self.need.difference[0], self.s.term, self.s.low, self.s.high)
        tried = self.tried | {method} - {""}
        below = replace(self, scope=scope, depth=self.depth - cost, tried=tried)
        for value, plans in below.replacing(middle, [s for s in binders(middle) if s not in old]):
            is_exact = {"=="} == {plan.claim.op for plan in (start, *plans)}
            claim = Assertion(self.s, "==" if is_exact else self.op, value)
            then = Plan.from_facts(claim._replace(left=middle), *plans)
            then = plans[0] if plans and plans[0].claim == then.claim else then
            if start.claim.op != claim.op or start.rule == "facts":
                yield Plan.from_facts(claim, start, then)
            else:
                provisos = (*start.provisos, *then.provisos)
                yield replace(start, claim=claim, parts=(*start.parts, then), provisos=provisos)

    def replacing(self, term: Term, parts: list[Binder]) -> Iterator[tuple[Term, list[Plan]]]:
        if not parts:
            yield term, []
            return
        shape = with_hole(term, s := parts[0])
        ways = trend(shape, s, self.scope)
        op = "==" if len(ways) > 1 else OPPOSITE[self.op] if -1 in ways else self.op
        for plan in islice(replace(self, s=s, op=op, need=filled(self.need, shape)), 3 * _FEW):
            rest = replace(self, scope=self.scope.given(*plan.provisos))
            for value, plans in rest.replacing(substituted(shape, {HOLE: plan.value}), parts[1:]):
                yield value, [plan, *plans]
            if plan.claim.op == "==" and not plan.provisos:
                return

    def compared(self, pairs: list[tuple[Term, Term]], op: str = "") -> Plan:
        """Term by term with a linear combination. Raises Rejected if a sample speaks against it."""
        own = replace(self, op=op) if op and op != self.op else self
        g = plus(times(pair) for pair in pairs)
        claims = [Assertion(self.f, own.op, g), valued(g)]
        if self.s.head == "prod" and own.op != "==":
            claims.append(Assertion(0, "<=", self.f if own.op == "<=" else g))
        if not self.inner.seems(*claims) or not self.inner.has_values(g):
            raise Rejected("it fails at a sample")
        value = plus(times([c, self.s._replace(term=h, variable=self.t)]) for c, h in pairs)
        terms = [[write(c), write(h)] for c, h in pairs]
        return own.plan(value, "comparison", variable=self.t, terms=terms, monotone=own.is_monotone)

    def induction(self, bound: Term, first: int) -> Plans:
        """With this bound on the partial sums or products, from the `first` terms on."""
        t, op, provisos = self.t, self.op, self.having(first)
        start = substituted(bound, {t: self.index(first)})
        step = joined(self.s, [substituted(bound, {t: minus(t, 1)}), self.f])
        claims = [Assertion(step, op, bound)]
        claims += [Assertion(0, "<=", self.f)] if self.s.head == "prod" and op != "==" else []
        scope = self.scope.given(*provisos)
        if not (scope.has_values(start) and scope.seems(Assertion(self.head(first), op, start))):
            return
        if not scope.inside(self.s.over(self.index(first + 1), self.s.high), t).seems(*claims):
            return
        if self.s.high != INFINITY:
            value = substituted(bound, {t: self.ends[1]})
            data = {"variable": t, "bound": write(bound), "first": first, "provisos": provisos}
            yield from (
                [self.plan(value, "induction", **data)] if self.meets(value, provisos) else ()
            )
        elif self.meets(value := limit_of(bound, k := self.t, self.s, "high", self.scope)):
            j = self.inner.fresh("j")
            data = {"variable": j, "bound": write(substituted(bound, {t: j})), "first": first}
            part = Plan(Assertion(self.s.over(self.s.low, k), op, bound), "induction", data)
            yield self.limit(part, k, "high", self.index(first + 1), value)

    def limit(self, part: Plan, k: str, end: str, start: Term, value: Term) -> Plan:
        terms = written({"from": start, "bound": part.value, "limit": value})
        return self.plan(
            value, "limit", part, variable=k, end=end, monotone=self.is_monotone, **terms
        )

    def following(self, g: Term, first: int) -> Term:
        """The function with the steps of g that agrees with the `first` terms."""
        start, head = substituted(g, {self.t: self.index(first)}), self.head(first)
        if self.s.head == "prod":
            return self.inner.simple(("/", times([head, g]), start))
        return plus([self.scope.simple(minus(head, start)), g])

    def first_of(self, plans: Iterable[Plans], most: int = 1) -> Plans:
        return islice((plan for each in plans for plan in each), most)

    # Any binder

    def short(self) -> Plans:
        return self.written_out(0, SHORT)

    def long(self) -> Plans:
        return self.written_out(SHORT + 1, _LONGEST)

    def written_out(self, least: int, most: int) -> Plans:
        is_short = self.count is not None and least <= self.count <= most
        if is_short and self.meets(value := self.head(self.count or 0)):
            yield replace(self, op="==").plan(value, "writing out", first=self.count)

    def enclosed(self) -> Plans:
        """By the enclosure of a binder with no symbols, which the checker does not replay."""
        if self.op != "==" and not symbols(self.s) and self.meets(self.s):
            yield from (
                self.plan(x, TRUSTED, on=CELLS) for x in _end(self.s, self.op) if self.meets(x)
            )

    def by_sign(self) -> Plans:
        if self.op == "==":
            return
        if self.s.head != "prod" and self.meets(0):
            yield self.compared([])
        elif self.op == ">=" and self.meets(0) and self.inner.seems(Assertion(self.f, ">=", 0)):
            yield self.plan(0, "finiteness", variable=self.t)

    def by_ends(self) -> Plans:
        """Each term is compared with a constant, or all but one are left out."""
        low, high = self.ends
        finite = [end for end in (high, low) if end not in (INFINITY, BELOW_ALL)]
        if self.op == "==" or is_free(self.f, self.t):
            return
        for level in (*map(self.s.at, finite), 1) if finite[1:] else ():
            with suppress(Rejected):
                pair = (1, level) if self.s.head == "prod" else (level, 1)
                yield from self.through(self.compared([pair]), method="ends")
        if self.s.head == "sum" and self.inner.seems(Assertion(self.f, self.op, 0)):
            for end in (end for end in finite if self.meets(self.s.at(end), self.having(1))):
                yield self.narrowed(end)

    def narrowed(self, end: Term) -> Plan:
        one = replace(self, s=self.s.over(end, end), op=OPPOSITE[self.op])
        limits = written({"low": self.s.low, "high": self.s.high})
        wider = one.plan(self.s, "widening", variable=self.t, provisos=self.having(1), **limits)
        alone = replace(one, op="==").plan(self.s.at(end), "writing out", first=1)
        return Plan.from_facts(
            Assertion(self.s, self.op, alone.value), valued(self.s), wider, alone
        )

    def widened(self, low: Term, high: Term) -> Plan:
        wide = self.s.over(low, high)
        orders = [Assertion(low, "<=", self.s.low), Assertion(self.s.high, "<=", high)]
        inner = self.scope.inside(wide, self.t)
        is_signed = self.op != "==" and inner.seems(Assertion(0, self.op, self.f))
        if not is_signed or not self.scope.seems(*orders) or self.s.head == "prod":
            raise Rejected("it fails at a sample")
        return self.plan(wide, "widening", variable=self.t, **written({"low": low, "high": high}))

    def split(self, at: Term) -> Plan:
        after = at if self.s.head == "integral" else self.scope.simple(plus([at, 1]))
        value = joined(self.s, [self.s.over(self.s.low, at), self.s.over(after, self.s.high)])
        orders = [Assertion(self.s.low, "<=", after), Assertion(at, "<=", self.s.high)]
        finite = [x for x in orders if x.left != BELOW_ALL and x.right != INFINITY]
        provisos = [fact for fact in finite if not self.scope.shows(fact)]
        return replace(self, op="==").plan(value, "splitting", at=write(at), provisos=provisos)

    def reindexings(self) -> Plans:
        """Those that leave a shorter term."""
        t, seen = self.t, set()
        for part in subterms(self.f):
            if isinstance(part, tuple) and part[0] == "+" and symbols(part) <= self.inner.names:
                groups = by_factors_with(self.inner.normal(masked(part)), t)
                rest = as_term(groups.pop((), {}))
                way = rational(groups.get(((t, 1),), {})) if len(groups) == 1 else None  # type: ignore[arg-type]
                shift = rest if way == -1 else self.scope.simple(("-", rest))
                is_whole = self.s.head == "integral" or self.scope.known.is_whole(shift)
                if way in (1, -1) and is_whole and (way, shift) not in seen and not binders(part):
                    seen.add((way, shift))
                    new = reindexed(self.s, t, shift, way == -1)
                    new = Binder(new.head, _tidied(new.term), t, *map(self.scope.simple, new[3:]))
                    if length(new.term) < length(self.f):
                        data = {"variable": t, "shift": write(shift), "reversed": way == -1}
                        yield replace(self, op="==").plan(new, "reindexing", **data)

    def shifted(self) -> Plans:
        for plan in self.reindexings():
            yield from self.through(plan, method="shift")

    def standard(self) -> Plans:
        for match in matches(self.s, self.t, self.inner):
            (own,) = binders(match.holds.left)
            if match.holds.op in ("==", self.op):
                with suppress(Rejected):
                    yield from self.from_table(match, own)

    def from_table(self, match: Match, own: Binder) -> Plans:
        """The range may be that of the entry less its first terms, or half of it, or any part."""
        exact, op = replace(self, op="=="), match.holds.op
        entry = Plan(match.holds, "table", {"entry": match.entry, "at": written(match.at)})
        scaling = exact.compared([(match.scale, own.at(self.t))])
        part, value = own.over(self.s.low, self.s.high), match.holds.right
        facts: list[Plan | Assertion] = [entry]
        skipped = (
            rational(self.scope.normal(minus(part.low, own.low)))
            if own.low != BELOW_ALL != part.low
            else None
        )
        if is_same(part, own):
            pass
        elif is_same(part.high, own.high) and skipped in range(SHORT) and part.head == "sum":
            whole = replace(exact, s=own, need=ANY_NEED)
            first = replace(whole, s=own.over(own.low, whole.index(int(skipped))))
            facts += [valued(part), *first.short(), whole.split(first.s.high)]
            value = minus(value, whole.head(int(skipped)))
        else:
            facts.append(replace(self, s=part).widened(own.low, own.high))
            op = self.op
        if self.meets(value := times([match.scale, value])):
            facts += [] if is_same(self.s, part) else [scaling]
            yield Plan.from_facts(Assertion(self.s, op, value), *facts)

    def termwise(self) -> Plans:
        """With a plainer term, or with a bound in the place of a binder in the term."""
        nested = [s for s in binders(self.f) if not is_free(s, self.t)]
        seen = {self.f}
        plainer = chain(variants(self.f, self.t, self.s), self.tangents())
        for g in self.inner_bounds(nested[0]) if nested else plainer:
            with suppress(Rejected):
                if g not in seen and not seen.add(g):  # type: ignore[func-returns-value]
                    is_equal = self.inner.seems(Assertion(self.f, "==", g))
                    plan = self.compared([(1, g)], "==" if is_equal else self.op)
                    yield from self.through(plan, 1)
            self.scope.ring.spend(0)

    def tangents(self) -> Iterator[Term]:
        """At the mean of what stands under a root or a logarithm, as in Jensen's inequality."""
        s, (low, high) = self.s, self.ends
        size = minus(high, low) if s.head == "integral" else minus(plus([high, 1]), low)
        for part in _factors(self.f) if s.head != "prod" and self.scope.has_values(size) else ():
            if isinstance(part, tuple) and part[0] in ("sqrt", "log") and part[1] != self.t:
                whole = s._replace(term=part[1], variable=self.t)
                for plan in islice(Bounds(whole, "==", ANY_NEED, self.scope), 1):
                    mean = self.scope.simple(("/", plan.value, size))
                    slope = derivative((part[0], HOLE), HOLE) or 0
                    line = plus([(part[0], HOLE), times([slope, minus(part[1], HOLE)])])
                    yield instead(self.f, part, substituted(line, {HOLE: mean}))

    def inner_bounds(self, s: Binder) -> Iterator[Term]:
        shape = with_hole(self.f, s)
        op = OPPOSITE[self.op] if -1 in trend(shape, s, self.inner) else self.op
        plans = (p for p in Bounds(s, op, ANY_NEED, self.inner) if self.inner.seems(*p.provisos))
        for plan in islice(plans, _FEW + 1):
            yield self.inner.simple(substituted(shape, {HOLE: plan.value}))

    def linear(self) -> Plans:
        """Each part of the term by itself, with the constant factors outside."""
        found: dict[str, Term] = {}
        if self.s.head == "prod" or self.t in symbols(*binders(self.f)):
            return
        groups = by_factors_with(self.inner.normal(masked(self.f, found)), self.t)
        pairs = [
            (substituted(with_powers(c), found), with_powers(unit(m))) for m, c in groups.items()
        ]
        if (found or pairs[1:]) and len(pairs) <= _FEW:
            yield from self.through(self.compared(pairs, "=="), method="linear")

    def cut(self) -> Plans:
        """At a crossover, or in the middle if the term has both t and T − t."""
        points = [*crossovers(self.f, self.t, self.inner)]
        if any(
            not is_free(p, self.t) and symbols(p) & symbols(self.s.high)
            for p in _differences(self.f)
        ):
            points.append(("/", self.s.high, 2))
        for x in dict.fromkeys(points) if self.s.head != "prod" else ():
            is_exact = self.s.head == "integral" or self.scope.known.is_whole(x)
            if self.scope.has_values(x):
                yield from self.through(self.split(x if is_exact else ("floor", x)), 0, "cut")

    # Sums and products

    def telescoping(self) -> Plans:
        is_product = self.s.head == "prod"
        if is_product and is_free(self.f, self.t):
            yield from self.induction(
                ("**", self.f, self.inner.simple(minus(self.t, self.index(0)))), 0
            )
            yield from self.induction(
                ("**", self.f, self.inner.simple(minus(self.t, self.index(0)))), 1
            )
            return
        late = self.inner.given(Assertion(self.index(4), "<=", self.t))
        for g, is_exact in primitives(
            ("log", self.f) if is_product else self.f, self.t, late, True
        ):
            g = ("exp", g) if is_product else g
            if is_exact:
                yield from self.first_of(self.induction(self.following(g, k), k) for k in (0, 1))

    def from_claim(self) -> Plans:
        """By induction on a limit, with the claim itself as the hypothesis."""
        if (target := isolated(self.need, self.scope)) is None:
            return
        s, t = self.s, self.t
        bounds = [
            times([substituted(target, values), self.weight(values)])
            for values in ([] if s.high == INFINITY else moved(self.ends[1], t, self.inner))
            if not symbols(s.low) & values.keys()
        ]
        for values in moved(self.ends[0], plus([t, 1]), self.inner):
            if values.keys() <= symbols(target) - symbols(self.f, s.high):
                later = substituted(target, values)
                bounds.append(("/", target, later) if s.head == "prod" else minus(target, later))
        for bound in bounds:
            if self.need.op in ("<", ">"):
                plans = (self.induction(self.following(bound, k), k) for k in self.prefixes if k)
            else:
                plans = (self.induction(bound, k) for k in self.prefixes)
            yield from self.first_of(plans, 2)

    def weight(self, values: dict[str, Term]) -> Term:
        """What a term has been multiplied by, since it was the last one."""
        factors = [x for x in _factors(self.f) if symbols(x) & values.keys()]
        if not factors or self.s.head == "prod":
            return 1

        def unless_empty(s: Binder) -> Term:
            is_empty = s.head != "integral" and self.inner.shows(Assertion(s.high, "<", s.low))
            return joined(s, []) if is_empty else s

        then = rewritten(substituted(times(factors), values), unless_empty)
        then = self.inner.simple(then)
        return times(factors) if then == 1 else ("/", times(factors), then)

    def integral_test(self) -> Plans:
        t, (low, high) = self.t, self.ends
        if self.op == "==" or binders(self.f) or is_free(self.f, t) or low == BELOW_ALL:
            return
        x = self.inner.fresh("x")
        for first, last, shift in product(self.prefixes, (0, 1), (0, 1)):
            if last and (high == INFINITY or first > 1):
                continue
            provisos = self.having(first + last)
            end = high if high == INFINITY else self.scope.simple(minus(high, last))
            rest = self.scope.given(*provisos).inside(self.s.over(self.index(first + 1), end), t)
            near = (self.s.at(plus([t, minus(shift, d)])) for d in (("/", 1, 64), ("/", 63, 64)))
            if not all(
                rest.has_values(g) and rest.seems(Assertion(self.f, self.op, g)) for g in near
            ):
                continue
            limits = self.index(first + shift), end if high == INFINITY else plus([end, shift])
            area = Binder("integral", self.s.at(x), x, *map(self.scope.simple, limits))
            value = plus([self.head(first), self.s.at(high) if last else 0, area])
            data = {"variable": t, "point": x, "shift": str(shift), "first": first, "last": last}
            plan = self.plan(
                value, "integral test", provisos=provisos, monotone=self.is_monotone, **data
            )
            yield from self.through(plan)

    def euler_maclaurin(self) -> Plans:
        """The midpoint rule, the trapezoid rule, and that with its first corrections."""
        t, f = self.t, self.f
        for g, is_exact in self.antiderivatives if self.op != "==" else ():
            trapezoid = plus([g, ("/", f, 2)])
            corrected = plus([trapezoid, ("/", derivative(f, t) or 0, 12)])
            third = derivative(derivative(derivative(f, t) or 0, t) or 0, t) or 0
            again = [minus(corrected, ("/", third, 720))] if max(self.prefixes) > 2 else []
            midpoint = substituted(g, {t: plus([t, _HALF])})
            for h in map(self.inner.simple, (trapezoid, midpoint, corrected, *again) * is_exact):
                plans = (self.induction(self.following(h, k), k) for k in self.prefixes)
                yield from self.first_of(plans)

    def by_series(self) -> Plans:
        if self.s.high != INFINITY and self.op != "==":
            plan = self.widened(self.s.low, INFINITY)
            if self.scope.has_values(plan.value):
                yield from self.through(plan)

    def by_logarithms(self) -> Plans:
        """By 1 + x ≤ eˣ, or by a bound on the logarithm of each factor."""
        f, t = self.f, self.t
        gap = self.inner.simple(minus(f, 1))
        lower = ("/", gap, f), minus(gap, ("**", gap, 2))
        exponents = [f[1]] if isinstance(f, tuple) and f[0] == "exp" else []
        for g in exponents or ([gap] if self.op == "<=" else lower if self.op == ">=" else ()):
            with suppress(Rejected):
                start = self.compared([(1, ("exp", g))], "==" if exponents else self.op)
                total = Binder("sum", g, t, *self.s[3:])
                logs = replace(self, s=total._replace(term=("log", ("exp", g))), op="==")
                same = logs.compared([(1, g)])
                claim = Assertion(start.value, "==", ("exp", total))
                then = Plan.from_facts(claim._replace(left=("exp", logs.s)), valued(total), same)
                parts = (Plan(claim, "logarithms", {}, (then,)),)
                yield from self.through(
                    Plan.from_facts(start.claim._replace(right=claim.right), *parts, start)
                )

    # Integrals

    def integrating(self) -> Plans:
        for g, is_exact in self.antiderivatives:
            if is_exact and self.meets((plan := self.integrated(g)).value):
                yield plan

    def integrated(self, g: Term) -> Plan:
        """With this antiderivative, and with its limit at an end where it has no value."""
        s, t = self.s, self.t
        for end, x, other in (("high", s.high, s.low), ("low", s.low, s.high)):
            if x in (INFINITY, BELOW_ALL) or not self.scope.has_values(substituted(g, {t: x})):
                k = self.inner.fresh("k")
                start = ("/", plus([other, x]), 2) if x not in (INFINITY, BELOW_ALL) else other
                start = 0 if other == BELOW_ALL else self.scope.simple(start)
                start = minus(other, 1) if x == BELOW_ALL else plus([start, int(x == INFINITY)])
                part = s.over(s.low, k) if end == "high" else s.over(k, s.high)
                near = s.over(start, x) if end == "high" else s.over(x, start)
                inside = replace(self, s=part, scope=self.scope.inside(near, k))
                plan = inside.integrated(substituted(g, {t: inside.t}))
                return self.limit(plan, k, end, start, limit_of(plan.value, k, s, end, self.scope))
        value = self.scope.simple(minus(substituted(g, {t: s.high}), substituted(g, {t: s.low})))
        return self.plan(value, "antiderivative", variable=t, function=write(g))

    def by_parts(self) -> Plans:
        """The integrand is compared with the derivative of a guess, or of the claimed bound."""
        s, t = self.s, self.t
        guesses = [g for g, is_exact in self.antiderivatives if not is_exact]
        if (target := isolated(self.need, self.scope)) is not None:
            for end, sign in ((s.high, 1), (s.low, ("-", 1))):
                for values in [] if end in (INFINITY, BELOW_ALL) else moved(end, t, self.inner):
                    if values.keys() <= symbols(target):
                        guesses.insert(0, times([sign, substituted(target, values)]))
        for g in guesses:
            with suppress(Rejected):
                slope = self.inner.simple(derivative(g, t) or 0)
                start = self.compared([(1, slope)])
                plan = replace(self, s=Binder(*start.value), op="==").integrated(g)  # type: ignore[misc]
                if self.meets(plan.value):
                    yield replace(
                        start, claim=start.claim._replace(right=plan.value), parts=(plan,)
                    )


@lru_cache(maxsize=64)
def _end(s: Binder, op: str) -> list[Term]:
    """An end of its enclosure, rounded outward, if there is one."""
    with suppress(BoundcalcError):
        found = enclose(formula_of(s, {}))
        end = found.upper if op == "<=" else found.lower
        if isinstance(end, Fraction) and not found.partial:
            digits = decimal.Context(
                16, decimal.ROUND_CEILING if op == "<=" else decimal.ROUND_FLOOR
            )
            near = digits.divide(end.numerator, end.denominator)
            return [near if near >= 0 else ("-", near.copy_abs())]
    return []


def _factors(term: Term) -> list[Term]:
    match term:
        case ("*", *args):
            return [each for arg in args for each in _factors(arg)]
        case ("/", a, b):
            return [*_factors(a), *(("/", 1, each) for each in _factors(b))]
    return [term]


def _differences(term: Term) -> Iterator[Term]:
    return (p for p in subterms(term) if isinstance(p, tuple) and p[0] == "+")


def _tidied(term: Term) -> Term:
    """With each polynomial in it multiplied out."""
    if not isinstance(term, tuple):
        return term
    if term[0] == "+":
        with suppress(Rejected):
            return as_term(Context(Ring()).normal(term))
    return (term[0], *map(_tidied, term[1:]))
