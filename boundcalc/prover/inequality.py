"""Decide an inequality as written: a proof, a confirmed counterexample, or what stopped both."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from typing import Any, Literal

import sympy as sp
from mpmath.libmp import finf, fninf

from boundcalc.certifier import RuledProof
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import Diverges, Undefined, enclose, holds, refine, sign_at
from boundcalc.expr.nodes.binders import Binding, Integral, bindings
from boundcalc.expr.relation import ONE, symbols_of
from boundcalc.expr.structure import parts
from boundcalc.facts import Assumptions
from boundcalc.facts.decisions import satisfy
from boundcalc.facts.domain import Requirement, having_values
from boundcalc.facts.points import Point, as_formula, at_point
from boundcalc.prover.counterexamples.candidates import likely_points, near_suspects, remote_points
from boundcalc.prover.counterexamples.descent import simplest
from boundcalc.prover.goal import Goal, Step, has_bindings, inequalities
from boundcalc.prover.search import Effort, ProofSearch, efforts
from boundcalc.syntax import to_text

_DESCENTS = {Effort.ALGEBRA: 300, Effort.SLOPE: 1500}  # The work of the descent after a round.
_FAR, _LARGE = 2**1000, 100  # What stands for ∞, and what a side that grows with it then exceeds.


@dataclass(frozen=True)
class Witness:
    """A point of the region at which `claim` fails, with certified values of its sides."""

    claim: Relation
    point: tuple[tuple[sp.Symbol, sp.Expr], ...]
    left: Interval
    right: Interval
    ratio: Interval | None  # None unless both sides are positive.


@dataclass(frozen=True)
class Verdict:
    """`undefined` names a part with no value at the witness, which then refutes its requirement.

    The search's `proof` gives way to a `certificate` once the checker has seen it.
    """

    status: Literal["proved", "refuted", "unknown"]
    proof: Step | None = None
    witness: Witness | None = None
    undefined: sp.Expr | None = None
    reason: str = ""
    certificate: RuledProof | None = None


def decide(claim: Relation, region: Assumptions, guards: Iterable[sp.Expr] = ()) -> Verdict:
    """Whether `claim` holds at every point of the region, and its sides and `guards` have values.

    Raises Contradiction if the region is empty, and Undecided if it may be.
    """
    if has_bindings(region, claim.left, claim.right):
        return Verdict("unknown", reason="it has a sum, a product or an integral")
    return at_first_sight(claim, region, guards) or _by_search(claim, region)


def decide_briefly(
    claim: Relation, region: Assumptions, guards: Iterable[sp.Expr] = ()
) -> Verdict | None:
    """As `decide`, or None if algebra, z3 and a short descent do not settle it."""
    return at_first_sight(claim, region, guards) or _by_algebra(claim, region)


def at_first_sight(
    claim: Relation, region: Assumptions, guards: Iterable[sp.Expr] = ()
) -> Verdict | None:
    """As `decide`, or None if the claim has a value, but neither signs nor samples settle it."""
    base = region.point()
    for expr in (claim.left, claim.right, *guards):
        verdict = decide_defined(expr, region)
        if verdict.status != "proved":
            inside = region.where(*having_values(guards))
            points = likely_points(Goal.of(claim, inside), base)
            return _counterexample(claim, inside, points) or verdict
    return _by_inspection(claim, region)


@lru_cache(maxsize=4096)
def decide_defined(expr: sp.Expr, region: Assumptions) -> Verdict:
    """Whether `expr` has a real value at every point of the region."""
    for need in region.requirements(expr):
        verdict = _decide_requirement(need, region)
        if verdict.status != "proved":
            return verdict
    return Verdict("proved")


@lru_cache(maxsize=4096)
def _decide_requirement(need: Requirement, region: Assumptions) -> Verdict:
    if has_bindings(region, need.part):
        return Verdict("unknown", reason=f"{to_text(need.part)} was not shown to have a value")
    search = ProofSearch()
    for way in need.ways:
        if all(search.attempt(Goal.of(r, region), Effort.ALGEBRA) for r in way):
            return Verdict("proved")
    verdicts = [_decide(relation, region) for relation in need.sufficient]
    if all(verdict.status == "proved" for verdict in verdicts):
        return Verdict("proved")
    for found in (verdict.witness for verdict in verdicts if verdict.witness):
        free = {x: sp.S.One if x in region.integers else sp.S.Half for x in symbols_of(need.part)}
        point = free | dict(found.point)
        try:
            _value(need.part, {x.name: at_point(value, {}) for x, value in point.items()})
        except Undefined:
            witness = replace(found, point=tuple(point.items()))
            return Verdict("refuted", witness=witness, undefined=need.part)
    return Verdict("unknown", reason=f"{to_text(need.part)} was not shown to have a value")


def _decide(claim: Relation, region: Assumptions) -> Verdict:
    return _by_inspection(claim, region) or _by_search(claim, region)


@lru_cache(maxsize=4096)
def _by_inspection(claim: Relation, region: Assumptions) -> Verdict | None:
    if claim.op == "==":
        return _both_ways(claim, region, _by_inspection)
    goal = Goal.of(claim, region)
    if step := ProofSearch().attempt(goal, Effort.SIGNS):
        return Verdict("proved", proof=replace(step, claim=claim))
    return _counterexample(claim, region, likely_points(goal, region.point()))


@lru_cache(maxsize=4096)
def _by_algebra(claim: Relation, region: Assumptions) -> Verdict | None:
    if claim.op == "==":
        return _both_ways(claim, region, _by_algebra)
    return _in_rounds(claim, region, ProofSearch(), [Effort.ALGEBRA])


@lru_cache(maxsize=4096)
def _by_search(claim: Relation, region: Assumptions) -> Verdict:
    if verdict := _by_algebra(claim, region):
        return verdict
    if claim.op == "==":
        verdict = _both_ways(claim, region, _decide)
        assert verdict is not None
        return verdict
    search = ProofSearch()
    verdict = _in_rounds(claim, region, search, efforts(Goal.of(claim, region)))
    return verdict or Verdict("unknown", reason=_what_stopped(claim, region, search))


def _in_rounds(
    claim: Relation, region: Assumptions, search: ProofSearch, rounds: Iterable[Effort]
) -> Verdict | None:
    """After each attempt at a proof, a search for a counterexample."""
    goal, base = Goal.of(claim, region), region.point()
    for effort in rounds:
        if step := search.attempt(goal, effort):
            return Verdict("proved", proof=replace(step, claim=claim))
        points = near_suspects(goal, base, search.suspects)
        if effort in _DESCENTS:
            points = chain(points, remote_points(goal, base, _DESCENTS[effort]))
        if found := _counterexample(claim, region, points):
            return found
        search.suspects.clear()
    return None


def _what_stopped(claim: Relation, region: Assumptions, search: ProofSearch) -> str:
    """It names the subgoal at which the search stuck, or else the parts that algebra leaves."""
    notes = [f"neither a proof nor a counterexample was found for {to_text(claim)}"]
    hard = [
        to_text(part)
        for part in parts(claim.right - claim.left)
        if not part.is_number and (part.is_Function or (part.is_Pow and not part.exp.is_Integer))
    ]
    if goal := search.stuck:
        case = ", ".join(to_text(r) for r in goal.region.assume if r not in region.assume)
        notes.append(
            f"the search could not show {to_text(goal.claim)}" + f" for {case}" * bool(case)
        )
    elif hard:
        notes.append(f"the search found no tight enough bound on {', '.join(hard[-3:])}")
    return "; ".join([*notes, *sorted(search.limits)])


def find_counterexample(claim: Relation, region: Assumptions, thorough: bool) -> Witness | None:
    """At a sample point, or if `thorough` by z3 and by descent. No proof is looked for."""
    base = region.point()
    for half in inequalities(claim) if claim.op == "==" else [claim]:
        goal = Goal.of(half, region)
        points: Iterable[Point] = likely_points(goal, base)
        if thorough:
            point, lemmas = satisfy(region, goal.negation, patient=False)
            near = near_suspects(goal, base, [point] if point else [])
            remote = remote_points(goal, base, _DESCENTS[Effort.ALGEBRA])
            points = chain(near, remote) if lemmas is None else ()
        if found := _counterexample(claim, region, points):
            return found.witness
    return None


def _both_ways(
    claim: Relation, region: Assumptions, judge: Callable[[Relation, Assumptions], Verdict | None]
) -> Verdict | None:
    """An equation, by what `judge` says of its two inequalities."""
    verdicts = []
    for half in inequalities(claim):
        verdicts.append(verdict := judge(half, region))
        if verdict and verdict.witness:
            point = {x.name: at_point(value, {}) for x, value in verdict.witness.point}
            return replace(verdict, witness=_confirmed(claim, region, point) or verdict.witness)
    steps = tuple(verdict.proof for verdict in verdicts if verdict and verdict.proof)
    if len(steps) == len(verdicts):
        return Verdict("proved", proof=Step(claim, "both inequalities", steps))
    return next(verdict for verdict in verdicts if not (verdict and verdict.proof))


def _counterexample(
    claim: Relation, region: Assumptions, points: Iterable[Point]
) -> Verdict | None:
    for point in points:
        point = {x.name: point.get(x.name, Fraction(1)) for x in symbols_of(claim, *region.assume)}
        if found := _confirmed(claim, region, point):
            plainer = _confirmed(claim, region, simplest(Goal.of(claim, region), point))
            return Verdict("refuted", witness=plainer or found)
    return None


def _confirmed(claim: Relation, region: Assumptions, point: Point) -> Witness | None:
    """Judge a candidate afresh, on the claim and the assumptions as they were written."""
    symbols = symbols_of(claim, *region.assume)
    with suppress(BoundcalcError):
        if region.contains(point, symbols) and holds(claim, point) is False:
            return witness_at(claim, claim.left, claim.right, [(x, point[x.name]) for x in symbols])
    return None


def witness_at(
    claim: Relation, first: sp.Expr, second: sp.Expr, values: Iterable[tuple[sp.Symbol, Any]]
) -> Witness | None:
    """With the values of these two sides. None unless both are certain to have one."""
    given = {x.name: (x, ONE) for x in symbols_of(first, second)}  # For those that cancel.
    given |= {x.name: (x, as_formula(value)) for x, value in values}
    exact = tuple(given[name] for name in sorted(given))
    point = {x.name: at_point(value, {}) for x, value in exact}
    try:
        left, right = _value(first, point), _value(second, point)
        if left.partial or right.partial:
            return None
        ratio = _value(first / second, point) if left.sign == right.sign == 1 else None
    except BoundcalcError:
        return None
    return Witness(claim, exact, left, right, ratio)


def is_improper(part: sp.Expr) -> bool:
    """Whether a binding may diverge."""
    return bool(part.has(Integral, sp.oo, -sp.oo))


def with_infinities(expr: sp.Expr, point: Point) -> tuple[sp.Expr, dict[str, Any]]:
    """A sum or an integral that tends to ±∞ gives way to a symbol that ranges out to there."""
    values: dict[str, Any] = dict(point)
    for k, part in enumerate(filter(is_improper, bindings(expr))):
        try:
            enclose(part, point)
        except Diverges as limit:
            if limit.sign:
                far = sp.Symbol(f"far {k}", real=True)
                values[far.name] = (_FAR, math.inf) if limit.sign > 0 else (-math.inf, -_FAR)
                with sp.evaluate(False):
                    expr = expr.xreplace({part: far})
    return expr, values


def _value(expr: sp.Expr, point: Point) -> Interval:
    """Raises Undefined if it has none."""
    for power in (part for part in parts(expr) if part.is_Pow and not part.exp.is_positive):
        if all(sign_at(arg, point) == 0 for arg in reversed(power.args)):
            raise Undefined("it holds 0⁰")  # An enclosure takes that for 1.
    if expr.has(Binding):  # Their enclosures are slow, and need not narrow.
        found = enclose(*with_infinities(expr, point))
        far = finf if found.lower > _LARGE else fninf if found.upper < -_LARGE else None
        return Interval((far, far)) if far and found.upper - found.lower == math.inf else found
    return refine(expr, point, lambda found: found.is_narrow(160) or found.sign == 0, 256)
