"""The order in which the ways of proof are tried, and the limit on the work."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from functools import partial

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.relation import NONNEGATIVE, POSITIVE
from boundcalc.facts.decisions import satisfy
from boundcalc.facts.normal import TooLong, normal, terms_of
from boundcalc.facts.points import Point
from boundcalc.prover.counterexamples.descent import is_refuted, sampled, witness_at_jumps
from boundcalc.prover.goal import ALGEBRA, ENGINE, SOLVER, Allowance, Goal, Prove, Step, Tactic
from boundcalc.prover.tactics.derivative import by_derivative
from boundcalc.prover.tactics.inner_functions import (
    by_bernoulli,
    by_inner_smoothing,
    by_one_logarithm,
    by_powers,
)
from boundcalc.prover.tactics.rewriting import (
    by_cases,
    by_equation,
    by_logarithms,
    by_sides,
    by_smoothing,
    by_zero_base,
)
from boundcalc.prover.tactics.subdivision import by_subdivision
from boundcalc.prover.tactics.termwise import (
    by_groups,
    by_matching,
    by_shares,
    cleared,
    reduced,
    rounded,
)

# The limits on the work of one attempt, and on that of z3 in the attempts before it.
_MOST_GOALS = 1500
_MOST_FAILURES = (0, 30, 20, 10, 5, 12)  # Of subgoals, for each effort.
_MOST_CELLS = 3000
_MOST_SOLVER_RUNS = 40
_SOLVER_WORK, _ALL_SOLVER_WORK = 400_000, 700_000
_SMALL = 3  # Terms.
_DEEPEST = 12
_EVIDENT = "signs and ranges"
# If the checker's rules do not give a step of one of these, and no sample refutes it, the answer
# stays proved and names the step. Any other tactic's step must be replayed.
_TRUSTED = {
    *(by_groups, by_matching, by_shares, by_equation, by_zero_base, by_cases, by_logarithms),
    *(by_powers, by_one_logarithm, by_bernoulli, by_smoothing, by_inner_smoothing, by_derivative),
    by_sides,
}
_PARTING = {by_groups, by_cases, by_sides, by_zero_base, by_equation}


class Effort(IntEnum):
    """How far a search goes: up to so many derivatives, or to subdivision."""

    SIGNS = 0
    ALGEBRA = 1
    SLOPE = 2
    TWO_SLOPES = 3
    THREE_SLOPES = 4
    CELLS = 5


class ProofSearch:
    """One attempt at a claim. It remembers its goals, and the points at which some of them fail."""

    def __init__(self) -> None:
        self.suspects: list[Point] = []
        self.limits: set[str] = set()  # Those that it ran into.
        self._proved: dict[Goal, Step | None] = {}
        self._tried: set[tuple[Goal, Effort]] = set()
        self._solved: set[tuple[Goal, bool]] = set()
        self._patient = False
        self._goals = self._solver_runs = 0
        self._stuck: list[Goal] = []
        self._is_part = True  # Whether the goal at hand is a case or a part of the claim.
        self._failures = Allowance(0)
        self._solver_spent = 0.0
        self._solver_work, self._cells = Allowance(0), Allowance(0)

    def attempt(self, goal: Goal, effort: Effort) -> Step | None:
        self._goals = self._solver_runs = 0
        self._failures = Allowance(_MOST_FAILURES[effort])
        self._patient = effort in (Effort.TWO_SLOPES, Effort.THREE_SLOPES)
        self._tried.clear()
        has_more = effort == Effort.CELLS or self._solver_spent < _ALL_SOLVER_WORK
        self._solver_work, self._cells = Allowance(_SOLVER_WORK * has_more), Allowance(_MOST_CELLS)
        step = self._prove(goal, effort, 0)
        if step is None and effort == Effort.CELLS:
            # Multiplying out can widen enclosures, so the goal as written gets a turn too.
            with suppress(BoundcalcError):
                tails = partial(self._prove, effort=Effort.SLOPE, depth=1)
                self._is_part = False
                self._cells.left = max(self._cells.left, _MOST_CELLS / 3)
                return by_subdivision(goal, tails, self.suspects.append, self._cells)
        return step

    @property
    def stuck(self) -> Goal | None:
        """The shortest case or part of the claim that was neither proved nor seen to fail."""
        still = (goal for goal in self._stuck if self._proved.get(goal) is None)
        return min(still, key=lambda goal: build.measure(goal.slack)[0], default=None)

    def _prove(self, goal: Goal, effort: Effort, depth: int) -> Step | None:
        if _is_evident(goal):
            return Step(goal.claim, _EVIDENT)
        try:
            simple = reduced(replace(goal, slack=normal(goal.slack, goal.region)))
        except TooLong as limit:
            self.limits.add(str(limit))
            return None
        except BoundcalcError:  # A number grew too large, or the region of a case is empty.
            return None
        if simple.slack == 0 and not goal.strict:
            return Step(goal.claim, "algebra: the sides are equal", rests_on=ALGEBRA)
        simple = replace(simple, region=simple.region.about(simple.slack))
        step = self._proved.get(simple)
        if step is None and (simple, effort) not in self._tried and depth < _DEEPEST:
            self._tried.add((simple, effort))  # Also stops a goal from resting on itself.
            step = self._proved[simple] = self._by_tactics(simple, effort, depth)
        if step is None or step.claim == goal.claim:
            return step
        return Step(goal.claim, "multiplying out and cancelling", (step,), rests_on=ALGEBRA)

    def _by_tactics(self, goal: Goal, effort: Effort, depth: int) -> Step | None:
        if _is_evident(goal):
            return Step(goal.claim, _EVIDENT)
        self._goals += 1
        if effort == Effort.SIGNS or self._goals > _MOST_GOALS or is_refuted(goal):
            return None
        is_part, suspects = self._is_part or not depth, len(self.suspects)
        for tactic, below in self._tactics(effort):
            if depth and self._failures.left <= 0:
                return None
            self._is_part = is_part and tactic in _PARTING
            with suppress(BoundcalcError):
                if step := tactic(goal, partial(self._prove, effort=below, depth=depth + 1)):
                    self._is_part = is_part
                    return replace(step, rests_on=ENGINE) if tactic in _TRUSTED else step
        self._failures.spend()
        self._is_part = is_part
        if depth and is_part and len(self.suspects) == suspects and sampled(goal):
            self._stuck.append(goal)
        return None

    def _tactics(self, effort: Effort) -> Iterator[tuple[Tactic, Effort]]:
        """Each tactic, with the effort that it may spend on its parts."""
        yield _by_clearing, effort
        yield by_equation, effort
        yield by_groups, effort
        yield by_zero_base, effort
        yield by_logarithms, effort
        yield by_powers, min(effort, Effort.SLOPE)
        yield by_one_logarithm, Effort.ALGEBRA
        yield by_bernoulli, Effort.ALGEBRA
        yield by_matching, min(effort, Effort.SLOPE)
        yield self._by_solver, effort
        yield by_shares, min(effort, Effort.SLOPE)
        if effort >= Effort.SLOPE:
            yield by_cases, effort
            yield by_sides, effort
            yield by_inner_smoothing, effort
            yield by_smoothing, effort
        if Effort.SLOPE <= effort < Effort.CELLS:
            yield by_derivative, Effort(effort - 1)
        if effort == Effort.CELLS:
            yield (
                partial(by_subdivision, suspect=self.suspects.append, work=self._cells),
                Effort.SLOPE,
            )

    def _by_solver(self, goal: Goal, _: Prove) -> Step | None:
        # The solver is quick on small goals. On large ones the other ways get the first turn.
        is_small = len(terms_of(goal.slack)) <= _SMALL
        patient = is_small or (self._patient and not goal.slack.has(sp.exp))
        is_spent = self._solver_runs >= _MOST_SOLVER_RUNS or self._solver_work.left <= 0
        if (goal, patient) in self._solved or is_spent:
            return None
        self._solved.add((goal, patient))
        self._solver_runs += 1
        if point := witness_at_jumps(goal):
            self.suspects.append(point)
            return None
        # Each irrational constant is one more unknown, but a step without slack needs it exactly.
        exact = cleared(goal)
        forms = (exact, rounded(exact)) if is_small else (rounded(exact), exact)
        for form in dict.fromkeys(forms):
            point, lemmas = satisfy(form.region, form.negation, patient, self._pay_solver)
            if lemmas is not None:
                rule = "the exact solver" + ", with " * bool(lemmas) + "; ".join(lemmas)
                return Step(goal.claim, rule, rests_on=SOLVER)
            self.suspects += [] if point is None else [point]
        return None

    def _pay_solver(self, work: int) -> None:
        self._solver_work.spend(work)
        self._solver_spent += work


def efforts(goal: Goal) -> list[Effort]:
    """Those after algebra, cheapest first. In one symbol, cells cost less than two slopes."""
    slopes = [Effort.TWO_SLOPES, Effort.THREE_SLOPES]
    later = (
        [Effort.CELLS, *slopes] if len(goal.slack.free_symbols) == 1 else [*slopes, Effort.CELLS]
    )
    return [Effort.SLOPE, *later]


def _is_evident(goal: Goal) -> bool:
    return goal.region.signs(goal.slack) <= (POSITIVE if goal.strict else NONNEGATIVE)


def _by_clearing(goal: Goal, _: Prove) -> Step | None:
    plain = cleared(goal)
    if not _is_evident(plain):
        return None
    return Step(
        goal.claim, "clearing denominators", (Step(plain.claim, _EVIDENT),), rests_on=ALGEBRA
    )
