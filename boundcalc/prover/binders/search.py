"""The search for a certificate of a claim with binders.

It takes out one binder at a time, for a closed form or a bound, until the claim has none. Claims
with none go to the prover of ordinary inequalities.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from boundcalc.certifier.draft import sides_of
from boundcalc.checker import TRUSTED
from boundcalc.checker.binders.obligations import has_binders, plain, valued
from boundcalc.checker.binders.rules import BELOW_ALL, obligations
from boundcalc.checker.polynomials import Atom, Ring
from boundcalc.checker.statement import Proposition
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
    symbols,
    times,
)
from boundcalc.prover.binders.bounds import ANY_NEED, SHORT, Bounds, Plans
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
from boundcalc.prover.binders.scalars import Json, ScalarProver, focused
from boundcalc.prover.binders.scope import SampledScope, holds_at, masked, with_powers

_MOST_NESTING = 12
_LEVELS = (0, (0, 1, 2, 3)), (1, (0, 1)), (0, (6, 11)), (2, (0, 1))  # Depths and prefixes.


class _Outline(NamedTuple):
    """A goal with its plan and the outlines of its obligations, or with no plan yet."""

    goal: Proposition
    plan: Plan | None = None
    parts: tuple["_Outline", ...] = ()

    def leaves(self) -> Iterator[Proposition]:
        if self.plan is None:
            yield self.goal
        for part in self.parts:
            yield from part.leaves()


class BinderSearch:
    """`scalar` finds certificates of claims with no binders. `assumed` are the user's."""

    def __init__(
        self, assumed: tuple[Assertion, ...], scalar: ScalarProver, ring: Ring, may_enclose: bool
    ) -> None:
        self.scalar, self.ring, self.may_enclose = scalar, ring, may_enclose
        self.has_constants = False  # Whether it passed over a plan that trusts an enclosure.
        self.assumed = [fact for fact in assumed if has_binders(fact)]
        self._found: dict[object, Json | None] = {}
        self._scopes: dict[object, SampledScope] = {}
        self._nesting = 0

    def scope(self, goal: Proposition) -> SampledScope:
        assumed = tuple(fact for fact in self.assumed if fact in goal.assume)
        key = plain(goal, self.ring).assume, assumed, tuple(goal.domains.items()), goal.integers
        if key not in self._scopes:
            found = SampledScope.of(goal, self.ring)
            points = (p for p in found.points if all(holds_at(fact, p) for fact in assumed))
            self._scopes[key] = replace(found, points=tuple(points))
        return self._scopes[key]

    def show(self, goal: Proposition) -> Json:
        """Raises Rejected if no certificate is found."""
        key = goal.claim, goal.assume, tuple(goal.domains.items()), goal.integers
        if key not in self._found and self._nesting < _MOST_NESTING:
            self._found[key] = None  # Nor may it rest on itself.
            self._nesting += 1
            try:
                self._found[key] = self._searched(goal)
            finally:
                self._nesting -= 1
        if (found := self._found.get(key)) is None:
            raise Rejected("no rule gives it")
        return found

    def _searched(self, goal: Proposition) -> Json | None:
        scope = self.scope(goal)
        if not scope.seems(goal.claim):
            return None
        if not has_binders(goal.claim):
            alone = plain(goal, self.ring)
            for form in (x for x in (focused(alone), alone) if self.scope(x).suits(goal.claim)):
                if found := self.scalar.proof(alone, form):
                    return found
                break
            if self.scalar.is_spent:
                self.ring.spend(self.ring.work + 1)
            if not any(fact in goal.assume for fact in self.assumed):
                return None
        for plan in _Moves(goal, scope, self.assumed):
            if not self.may_enclose and plan.is_trusting:
                self.has_constants = True
                continue
            with suppress(Rejected):
                outline = self._outline(goal, self._with_cases(plan, scope))
                leaves = list(outline.leaves())
                if all(self.scope(leaf).seems(leaf.claim) for leaf in leaves):
                    return self._written(outline)
            self.ring.spend(0)
        return None

    def _with_cases(self, plan: Plan, scope: SampledScope) -> Plan:
        for fact in reversed(dict.fromkeys(plan.provisos)):
            if not all(holds_at(fact, point) for point in scope.points):
                plan = Plan(plan.claim, "dichotomy", {"case": str(fact)}, (plan,))
        return plan

    def _outline(self, goal: Proposition, plan: Plan) -> _Outline:
        if plan.claim.op != goal.claim.op:
            plan = Plan.from_facts(goal.claim, plan)
        if plan.rule == TRUSTED:
            return _Outline(goal, plan)
        unused, parts = list(plan.parts), []
        for part in obligations(goal, plan.rule, plan.data, self.ring):
            fitting = [each for each in unused if _is_for(each, part.claim)]
            unused = [each for each in unused if each not in fitting[:1]]
            parts.append(self._outline(part, fitting[0]) if fitting else _Outline(part))
        return _Outline(goal, plan, tuple(parts))

    def _written(self, outline: _Outline) -> Json:
        if outline.plan is None:
            return self.show(outline.goal)
        steps = [self._written(part) for part in reversed(outline.parts)][::-1]
        rule, data = outline.plan.rule, dict(outline.plan.data)
        claim = str(outline.goal.claim)
        return {"claim": claim, "where": [], "by": rule, "rule": rule, "data": data, "steps": steps}


def _is_for(plan: Plan, claim: Assertion) -> bool:
    own = plan.claim
    return (
        own.op in (claim.op, "==")
        and is_same(own.left, claim.left)
        and is_same(own.right, claim.right)
    )


class _Moves:
    """The plans for one goal, the plainest first."""

    def __init__(self, goal: Proposition, scope: SampledScope, assumed: list[Assertion]) -> None:
        self.goal, self.claim, self.scope = goal, goal.claim, scope
        self.own = _distinct(binders(goal.claim.difference[0]))
        self.assumed = binders(*(fact.difference[0] for fact in assumed if fact in goal.assume))
        self.valued = binders(*(fact.difference[0] for fact in goal.assume))

    def __iter__(self) -> Plans:
        moves = self.unequal, self.finite, self.small, self.short, self.by_algebra, self.relating
        for move in (*moves, self.eliminating, self.using_assumptions):
            with suppress(Rejected):
                yield from move()
            self.scope.ring.spend(0)

    def need(self, s: Binder) -> Assertion:
        left, op, right = self.claim
        return Assertion(with_hole(left, s), op, with_hole(right, s))

    def bounds(self, s: Binder) -> Bounds:
        """Those on the side that the claim needs."""
        claim, need = self.claim, self.need(s)
        ways = trend(need.difference[0], s, self.scope)
        if claim.left == claim.right:
            upper = Bounds(s, "<=", ANY_NEED, self.scope)
            return replace(upper, op="<=" if upper.is_monotone else ">=", need=need)
        op = "==" if claim.op == "==" or len(ways) > 1 else ">=" if 1 in ways else "<="
        return Bounds(s, op, need, self.scope)

    def sign(self, s: Binder) -> Plan | Assertion:
        """The sign of a binder, or else that it has a value."""
        own = Bounds(s, ">=", ANY_NEED, self.scope)
        for plan in own.by_sign() if own.inner.seems(Assertion(own.f, ">=", 0)) else ():
            is_wide = s.head == "prod" or INFINITY in s or BELOW_ALL in s
            if not is_wide:
                low, high = own.ends
                is_wide = self.scope.shows(Assertion(low, "<" + "=" * (s.head == "sum"), high))
            if is_wide and own.inner.shows(Assertion(own.f, ">", 0)):
                data = {**plan.data, "strict": True}
                return replace(plan, claim=Assertion(s, ">", 0), data=data)
            return plan
        return valued(s)

    def unequal(self) -> Plans:
        for op in "<>" if self.claim.op == "!=" else ():
            yield Plan.from_facts(self.claim, self.claim._replace(op=op))

    def finite(self) -> Plans:
        for s in (s for s in self.own if self.claim == valued(s)):
            if INFINITY not in s and BELOW_ALL not in s:
                own = Bounds(s, "==", ANY_NEED, self.scope)
                if s.head != "integral" or all(self.scope.has_values(s.at(x)) for x in s[3:]):
                    yield Plan(self.claim, "finiteness", {"variable": own.t})

    def small(self) -> Plans:
        """A range that is always short is taken length by length."""
        for s in (s for s in self.own if s.head != "integral" and self.scope.points):
            own = Bounds(s, "==", ANY_NEED, self.scope)
            low, high = own.ends
            counts = self.scope.values(minus(plus([high, 1]), low))
            if not all(abs(count) <= SHORT or count < 0 for count in counts):
                continue
            last = own.index(round(max(min(counts), 0) + max(*counts, 0)) // 2)
            if own.count is None:
                yield Plan(self.claim, "dichotomy", {"case": str(Assertion(high, "<=", last))})
            elif len(set(counts)) == 1 and min(counts) >= 0:
                for values in moved(high, last, self.scope)[:1]:
                    ((x, value),) = values.items()
                    if not any(
                        fact.op == "==" and x in symbols(fact.difference[0])
                        for fact in self.goal.assume
                    ):
                        yield Plan.from_facts(self.claim, Assertion(x, "==", value), self.claim)

    def short(self) -> Plans:
        for s in self.own:
            own = Bounds(s, "==", self.need(s), self.scope)
            yield from (self.with_bound(own, plan) for plan in own.short())

    def by_algebra(self) -> Plans:
        """With no more than the signs of its binders, if it seems to hold for any size of them."""
        claim, free = self.claim, [s for s in self.own if s not in self.assumed]
        if claim.left == claim.right and claim.left in self.own:
            return
        changes = [(self.need(s), times([k, s])) for s in free for k in (("/", 1, 64), 64)]
        if self.scope.seems(*(filled(need, value) for need, value in changes)):
            yield from [Plan.from_facts(claim, *map(valued, self.own))] * (claim.op == "==")
            yield Plan.from_facts(claim, *map(self.sign, self.own))

    def with_bound(self, bounds: Bounds, plan: Plan) -> Plan:
        """From a bound on one binder, and the claim with that bound in its place."""
        if plan.claim == self.claim:
            return plan
        rest = self.cancelled(filled(bounds.need, plan.value))
        is_linear = HOLE in (bounds.need.left, bounds.need.right) or self.is_linear(bounds.need)
        signs = [] if is_linear or plan.claim.op == "==" else [self.sign(s) for s in self.own]
        if not is_linear and self.scope.seems(positive := Assertion(plan.value, ">", 0)):
            signs += [positive] if plan.claim.op == ">=" and plan.value != 0 else []
        kept = binders(plan.claim.difference[0], rest.difference[0])
        lost = [valued(s) for s in self.own if not any(is_same(s, x) for x in kept)]
        return Plan.from_facts(self.claim, plan, *(signs or lost), rest)

    def is_linear(self, need: Assertion) -> bool:
        with suppress(Rejected):
            p = self.scope.normal(masked(need.difference[0]))
            having = [m for m in p if HOLE in symbols(*(atom.term for atom, _ in m))]
            others = (a for m in having for a, k in m if (a, k) != (HOLE, 1))
            return not any(x[0] in "?[" for atom in others for x in symbols(atom.term))
        return False

    def cancelled(self, claim: Assertion) -> Assertion:
        """Without the binders that cancel."""
        found: dict[str, Term] = {}
        with suppress(Rejected):
            p = self.scope.known.normal(masked(claim.difference[0], found))
            less, more = (substituted(with_powers(side), found) for side in sides_of(p))
            if len(_distinct(binders(less, more))) < len(found):
                return Assertion(less, claim.op.replace(">", "<"), more)
        return claim

    def relating(self) -> Plans:
        """One binder in terms of others of the claim or of the assumptions."""
        for s in self.own:
            others = [
                x for x in _distinct([*self.own, *self.assumed]) if x.head == s.head and x != s
            ]
            if others and s not in self.assumed:
                own = self.bounds(s)
                for plan in _related(own, others, self.is_linear(own.need)):
                    if own.meets(plan.value, plan.provisos):
                        yield self.with_bound(own, plan)

    def eliminating(self) -> Plans:
        seen: set[Assertion] = set()
        free = sorted(self.own, key=lambda s: s in self.assumed)
        for depth, prefixes in _LEVELS:
            for own in map(self.bounds, free[:1]):
                for plan in replace(own, depth=depth, prefixes=prefixes):
                    if (plan.claim, plan.rule, str(plan.data)) not in seen:
                        seen.add((plan.claim, plan.rule, str(plan.data)))  # type: ignore[arg-type]
                        yield self.with_bound(own, plan)

    def using_assumptions(self) -> Plans:
        """Bounds on the binders of the assumptions."""
        for s in self.assumed:
            signs = [*map(self.sign, self.own)]
            for op in OPPOSITE:
                for _, plan in zip(range(4), Bounds(s, op, ANY_NEED, self.scope), strict=False):
                    yield Plan.from_facts(self.claim, *signs, plan)


def _distinct(found: list[Binder]) -> list[Binder]:
    return [s for i, s in enumerate(found) if not any(is_same(s, other) for other in found[:i])]


def _related(own: Bounds, others: list[Binder], is_linear: bool) -> Plans:
    s, t, scope = own.s, own.t, own.scope
    for other in (x for x in others if is_same(x.at(t), own.f)):
        cuts = [other.high] if is_same(other.low, s.low) else []
        if is_same(other.high, s.high):
            cuts = [other.low if s.head == "integral" else scope.simple(minus(other.low, 1))]
        for at in (at for at in cuts if at not in (INFINITY, BELOW_ALL)):
            is_whole = s.head == "integral" or scope.known.is_whole(at)
            plan = own.split(at if is_whole else ("floor", at))
            if scope.seems(Assertion(s.low, "<=", other.low), Assertion(other.high, "<=", s.high)):
                yield plan
        if other not in binders(own.need.difference[0]):
            with suppress(Rejected):
                yield own.widened(other.low, other.high)
    alike = [x for x in others if is_same(x.low, s.low) and is_same(x.high, s.high)]
    for other in alike:
        with suppress(Rejected):
            yield own.compared([(1, other.at(t))], "==")
    if is_linear and (pairs := _combination(own, alike)):
        with suppress(Rejected):
            plan = own.compared(pairs)
            yield plan
            if own.need.op in ("<", ">") and s.head != "prod":
                strict = plan.claim._replace(op=own.op[0])
                yield replace(plan, claim=strict, data={**plan.data, "strict": True})
        if s.head != "prod":
            rest = own.inner.simple(minus(own.f, plus(times(pair) for pair in pairs)))
            with suppress(Rejected):
                yield own.compared([*pairs, (1, rest)], "==")
    for other in alike:
        with suppress(Rejected):
            yield own.compared([(1, other.at(t))])
    with suppress(Rejected):
        for plan in own.reindexings():
            if any(
                is_same(plan.value[1], x.at(t)) or is_same(plan.value[3:], x[3:]) for x in others
            ):  # type: ignore[index]
                yield plan


def _combination(own: Bounds, alike: list[Binder]) -> list[tuple[Term, Term]]:
    """The multiples of these binders that the claim compares with its own."""
    if not alike or (target := isolated(own.need, own.scope)) is None:
        return []
    p, pairs = own.scope.normal(masked(target)), []
    for other in alike:
        atom = Atom.of(masked(other))
        c = {tuple(x for x in m if x != (atom, 1)): k for m, k in p.items() if (atom, 1) in m}
        if c and not any(x[0] == "[" for x in symbols(with_powers(c))):
            pairs.append((with_powers(c), other.at(own.t)))
    return pairs
