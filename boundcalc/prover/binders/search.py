"""The search for a certificate of a claim with binders.

It takes out one binder at a time, for a closed form or a bound, until the claim has none. Claims
with none go to the prover of ordinary inequalities.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from boundcalc.checker import TRUSTED
from boundcalc.checker.binders.obligations import has_binders, is_evident, plain, valued
from boundcalc.checker.binders.rules import Invocation, obligations
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import (
    Assertion,
    Rejected,
    binders,
    unused,
)
from boundcalc.prover.binders.bounds import ENCLOSURE
from boundcalc.prover.binders.eliminations import Eliminations
from boundcalc.prover.binders.plans import (
    Plan,
    is_same,
)
from boundcalc.prover.binders.scalars import Json, ScalarProver, focused
from boundcalc.prover.binders.scope import SampledScope, holds_at

_MOST_NESTING = 12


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
        self.scalar, self.ring = scalar, ring
        self.barred = frozenset(() if may_enclose else [ENCLOSURE])
        self.assumed = [fact for fact in assumed if has_binders(fact)]
        self._found: dict[object, Json | None] = {}
        self._scopes: dict[object, SampledScope] = {}
        self._open: list[object] = []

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
        place = goal.claim, plain(goal, self.ring).assume  # It may not rest on itself.
        if key not in self._found and place not in self._open and len(self._open) < _MOST_NESTING:
            self._open.append(place)
            try:
                self._found[key] = self._searched(goal)
            finally:
                self._open.pop()
        if (found := self._found.get(key)) is None:
            raise Rejected("no rule gives it")
        return found

    def require_terms(self, goal: Proposition) -> None:
        """Raises Rejected unless the terms of the claim's binders are shown to have values.

        An enclosure does not show that: it is of the simplified term, and takes 0⁰ for 1.
        """
        for s in binders(goal.claim.difference[0]):
            t = unused(s.variable, goal.domains)
            for need in Invocation(goal, {"variable": t}, self.ring).inside(s, valued(s.at(t))):
                if not is_evident(need, self.ring):
                    self.show(need)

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
        bare = self.scope(replace(goal, assume=plain(goal, self.ring).assume))
        for plan in Eliminations(goal, scope, bare, self.assumed, self.barred):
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
            self.require_terms(goal)
            return _Outline(goal, plan)
        spare, parts = list(plan.parts), []
        for part in obligations(goal, plan.rule, plan.data, self.ring):
            fitting = [each for each in spare if _is_for(each, part.claim)]
            spare = [each for each in spare if each not in fitting[:1]]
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
