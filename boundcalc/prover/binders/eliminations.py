"""The plans for one goal. Most take a binder out of its claim."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from boundcalc.certifier.draft import sides_of
from boundcalc.checker.binders.obligations import valued
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import (
    NONNEGATIVE,
    ZERO,
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    substituted,
    symbols,
    times,
)
from boundcalc.prover.binders.bounds import ANY_NEED, SHORT, Bounds, is_finite
from boundcalc.prover.binders.majorants import applying
from boundcalc.prover.binders.methods import methods, ranges, series, termwise
from boundcalc.prover.binders.plans import (
    HOLE,
    Plan,
    Plans,
    filled,
    is_same,
    moved,
    trend,
    with_hole,
)
from boundcalc.prover.binders.relations import by_ranges, by_terms, is_linear
from boundcalc.prover.binders.scope import SampledScope, holds_at, masked, with_powers

_LEVELS = (0, (0, 1, 2, 3)), (1, (0, 1)), (0, (6, 11)), (2, (0, 1))  # Depths and prefixes.
_FEW = 4
_TURNED = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}


class Eliminations:
    """The plainest come first. `assumed` are the user's assumptions that have binders.

    The points of the `bare` scope need not meet those.
    """

    def __init__(
        self,
        goal: Proposition,
        scope: SampledScope,
        bare: SampledScope,
        assumed: list[Assertion],
        barred: frozenset[str],
    ) -> None:
        self.goal, self.claim, self.scope, self.barred = goal, goal.claim, scope, barred
        self.bare = bare
        self.own = _distinct(binders(goal.claim.difference[0]))
        self.assumed = binders(*(fact.difference[0] for fact in assumed if fact in goal.assume))

    def __iter__(self) -> Plans:
        first = self.unequal, self.finite, self.by_lengths, self.short, self.by_algebra
        last = self.clearing, self.using_assumptions
        for move in (
            *first,
            self.at_zero,
            self.preparing,
            self.relating,
            self.by_parts,
            self.bounding,
            *last,
        ):
            with suppress(Rejected):
                yield from move()
            self.scope.ring.spend(0)

    def any_bounds(self, s: Binder, op: str = "==") -> Bounds:
        return Bounds(s, op, ANY_NEED, self.scope, methods, self.barred)

    def need(self, s: Binder) -> Assertion:
        left, op, right = self.claim
        return Assertion(with_hole(left, s), op, with_hole(right, s))

    def bounds(self, s: Binder) -> Bounds:
        """Those on the side that the claim needs. A bound on its size shows that it has a value."""
        claim, need = self.claim, self.need(s)
        if claim.left == claim.right:
            op = "<=" if self.any_bounds(s, "<=").is_monotone else ">="
        else:
            ways = trend(need.difference[0], s, self.scope)
            op = "==" if claim.op == "==" or len(ways) > 1 else ">=" if 1 in ways else "<="
        return replace(self.any_bounds(s, op), need=need)

    def sign(self, s: Binder) -> Plan | Assertion:
        """The sign of a binder, or else that it has a value."""
        own = self.any_bounds(s, ">=")
        for plan in termwise.by_sign(own) if own.inner.seems(Assertion(own.f, ">=", 0)) else ():
            is_wide = s.head == "prod" or not all(map(is_finite, own.ends))
            is_wide = is_wide or self.scope.shows(Assertion(own.size, ">", 0))
            if is_wide and own.inner.shows(Assertion(own.f, ">", 0)):
                return replace(plan, claim=Assertion(s, ">", 0), data={**plan.data, "strict": True})
            return plan
        return valued(s)

    def unequal(self) -> Plans:
        for op in "<>" if self.claim.op == "!=" else ():
            yield Plan.from_facts(self.claim, self.claim._replace(op=op))

    def finite(self) -> Plans:
        """The claim is that a term has a value."""
        left, op, right = self.claim
        if op == "==" and left not in self.own and is_same(left, right):
            yield Plan.from_facts(self.claim, *map(valued, self.own))
        for own in (self.any_bounds(s) for s in self.own if self.claim == valued(s)):
            is_proper = own.s.head != "integral" or all(
                self.scope.has_values(own.s.at(x)) for x in own.ends
            )
            if is_proper and all(map(is_finite, own.ends)):
                yield Plan(self.claim, "finiteness", {"variable": own.t})

    def by_lengths(self) -> Plans:
        """A range that is always short is taken length by length, with its limit put in."""
        given = symbols(*(fact.difference[0] for fact in self.goal.assume if fact.op == "=="))
        for own in (self.any_bounds(s) for s in self.own if s.head != "integral"):
            counts, high = self.scope.values(own.size), own.ends[1]
            if not counts or not all(count <= SHORT for count in counts):
                continue
            last = own.index(round(max(min(counts), 0) + max(*counts, 0)) // 2)
            if own.count is None:
                yield Plan(self.claim, "dichotomy", {"case": str(Assertion(high, "<=", last))})
            elif min(counts) == own.count:
                changes = (
                    item for values in moved(high, last, self.scope) for item in values.items()
                )
                for x, value in islice((item for item in changes if item[0] not in given), 1):
                    yield Plan.from_facts(self.claim, Assertion(x, "==", value), self.claim)

    def short(self) -> Plans:
        for own in (replace(self.any_bounds(s), need=self.need(s)) for s in self.own):
            yield from (self.with_bound(own, plan) for plan in ranges.short(own))

    def by_algebra(self) -> Plans:
        """With no more than the signs of its binders, if it seems to hold for any size of them."""
        claim, free = self.claim, [s for s in self.own if s not in self.assumed]
        if claim.left == claim.right and claim.left in self.own:
            return
        changes = [(self.need(s), times([k, s])) for s in free for k in (("/", 1, 64), 64)]
        if self.scope.seems(*(filled(need, value) for need, value in changes)):
            yield from [Plan.from_facts(claim, *map(valued, self.own))] * (claim.op == "==")
            yield Plan.from_facts(claim, *map(self.sign, self.own))

    def preparing(self) -> Plans:
        """First what a term needs to have a value, if that is not seen, and has no index in it."""
        for own in map(self.any_bounds, self.own):
            need = own.inner.unmet(own.f)
            if need and symbols(need.left) <= self.scope.names and need not in self.goal.assume:
                facts = (need._replace(op=op) for op in (">", need.op))
                for fact in dict.fromkeys(x for x in facts if x not in self.goal.assume):
                    if all(holds_at(fact, point) for point in self.scope.points):
                        yield Plan.from_facts(self.claim, fact, self.claim)

    def clearing(self) -> Plans:
        """A ratio of two binders is multiplied out."""
        for a, op, b in (
            self.claim,
            Assertion(self.claim.right, _TURNED[self.claim.op], self.claim.left),
        ):
            if isinstance(a, tuple) and a[0] == "/" and binders(a[2]):
                below = Assertion(a[2], ">", 0)
                yield Plan.from_facts(self.claim, below, Assertion(a[1], op, times([b, a[2]])))

    def at_zero(self) -> Plans:
        """A symbol in the base of a power is positive or 0."""
        powers = (power for s in self.own for power in applying("**", s.term) if symbols(power[2]))
        for x in sorted(symbols(*(power[1] for power in powers)) & self.scope.names):
            if self.scope.known.signs(x) == NONNEGATIVE:
                yield Plan(self.claim, "dichotomy", {"case": str(Assertion(x, ">", 0))})
            elif (
                self.scope.known.signs(x) == ZERO and Assertion(x, "==", 0) not in self.goal.assume
            ):
                yield Plan.from_facts(self.claim, Assertion(x, "==", 0), self.claim)

    def relating(self) -> Plans:
        """One binder in terms of others of the claim or of the assumptions."""
        every = _distinct([*self.own, *self.assumed])
        free = [s for s in self.own if s not in self.assumed]
        for relate, s in product((by_ranges, by_terms), free):
            if others := [x for x in every if x.head == s.head and x != s]:
                for plan in relate(own := self.bounds(s), others):
                    if own.meets(plan.value, plan.provisos):
                        yield self.with_bound(own, plan)

    def by_parts(self) -> Plans:
        """Where an inner sum has no closed form."""
        for own in (self.bounds(s) for s in self.own if binders(s.term)):
            inner = (own.of(s, "==", own.inner) for s in binders(own.f))
            if not any(True for each in inner for _ in series.telescoping(each)):
                yield from (self.with_bound(own, plan) for plan in series.by_parts(own))

    def bounding(self) -> Plans:
        seen = set()
        for own in map(self.bounds, sorted(self.own, key=lambda s: s in self.assumed)[:1]):
            for depth, prefixes in _LEVELS:
                for plan in replace(own, depth=depth, prefixes=prefixes):
                    if (key := (plan.claim, plan.rule, str(plan.data))) not in seen:
                        seen.add(key)
                        yield self.with_bound(own, plan)

    def using_assumptions(self) -> Plans:
        """Bounds on the binders of the assumptions."""
        for s in self.assumed:
            each = (replace(self.any_bounds(s, op), scope=self.bare) for op in ("==", "<=", ">="))
            for plan in (plan for own in each for plan in islice(own, _FEW)):
                yield Plan.from_facts(self.claim, *map(self.sign, self.own), plan)

    def with_bound(self, own: Bounds, plan: Plan) -> Plan:
        """From a bound on one binder, and the claim with that bound in its place."""
        if plan.claim == self.claim:
            return plan
        rest = self.cancelled(filled(own.need, plan.value))
        kept = binders(plan.claim.difference[0], rest.difference[0])
        facts: list[Plan | Assertion] = [
            valued(s) for s in self.own if not any(is_same(s, x) for x in kept)
        ]
        if plan.claim.op != "==" and HOLE not in own.need and not is_linear(own.need, self.scope):
            facts = [*map(self.sign, self.own)]
            is_lower = plan.claim.op == ">=" and plan.value != 0
            if is_lower and self.scope.seems(positive := Assertion(plan.value, ">", 0)):
                facts.append(positive)
        return Plan.from_facts(self.claim, plan, *facts, rest)

    def cancelled(self, claim: Assertion) -> Assertion:
        """Without the binders that cancel."""
        found: dict[str, Term] = {}
        with suppress(Rejected):
            p = self.scope.known.normal(masked(claim.difference[0], found))
            less, more = (substituted(with_powers(side), found) for side in sides_of(p))
            if len(_distinct(binders(less, more))) < len(found):
                return Assertion(less, claim.op.replace(">", "<"), more)
        return claim


def _distinct(found: list[Binder]) -> list[Binder]:
    return [s for i, s in enumerate(found) if not any(is_same(s, other) for other in found[:i])]
