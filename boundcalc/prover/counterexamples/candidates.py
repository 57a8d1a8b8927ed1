"""Where to look for a counterexample. `base` is any point of the goal's region."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr.relation import symbols_of
from boundcalc.facts.normal import normal, powers_of, terms_of
from boundcalc.facts.points import Point, at_point, moved, repaired
from boundcalc.facts.solving import guess_root
from boundcalc.prover.counterexamples.descent import (
    descend,
    fails_at,
    margin,
    quick_witness,
    sampled,
    witness_at_jumps,
)
from boundcalc.prover.goal import Allowance, Goal
from boundcalc.prover.tactics.termwise import groups, scales

_STARTS = 2
_NEAR = 150  # Units of work for a descent from a suspect.
_SIGNED_SAMPLES = 100
_MOST_SUSPECTS = 4
_WEIGHTS = (10, 10**3, 10**9, 2**256, 2**12000)


def likely_points(goal: Goal, base: Point) -> Iterator[Point]:
    """Sample points, and points scaled so that a negative group of terms dominates."""
    yield from filter(None, [quick_witness(goal)])
    unequal = goal.as_sign.nonzero
    goal, base = _prepared(goal, base)
    yield base
    yield from () if unequal is None else _roots(unequal, base, goal)
    for key, part in _parts(goal):
        if (start := quick_witness(part)) is not None:
            yield from _outweighing(goal, key, {**base, **start})


def _roots(expr: sp.Expr, base: Point, goal: Goal) -> Iterator[Point]:
    """Where u ≠ 0 may fail. That can be at an irrational number alone."""
    for x in symbols_of(expr):
        with suppress(BoundcalcError):
            if (root := guess_root(expr, x)) is not None:
                values = (at_point(side * root, base) for side in (1, -1))
                yield from filter(None, (moved(base, x, v, goal.region) for v in values))


def near_suspects(goal: Goal, base: Point, suspects: Sequence[Point]) -> Iterator[Point]:
    """Points near those at which a subgoal failed, completed with the other symbols."""
    goal, base = _prepared(goal, base)
    points = [
        (s, point) for s in suspects if (point := repaired({**base, **s}, goal.region, set()))
    ]
    yield from (point for _, point in points)
    for suspect, point in points[:_MOST_SUSPECTS]:
        for key, _ in _parts(goal):
            yield from _outweighing(goal, key, point)
        others = [x for x in symbols_of(goal.slack) if x.name not in suspect]
        yield from filter(None, [descend(goal, point, others, Allowance(_NEAR))])


def remote_points(goal: Goal, base: Point, work: float) -> Iterator[Point]:
    """The results of coordinate descent: on each group of terms, then on the whole slack.

    The groups share as much `work` as the whole gets.
    """
    goal, base = _prepared(goal, base)
    moving = symbols_of(goal.slack)
    if not all(x.is_positive for x in moving):  # A few samples miss most patterns of signs.
        yield from (p for p in goal.region.samples(moving, _SIGNED_SAMPLES) if fails_at(goal, p))
    sums = [(key, part) for key, part in _parts(goal) if part.slack.is_Add]
    for key, part in sums:
        share = Allowance(work / len(sums))
        if start := witness_at_jumps(part) or descend(part, base, symbols_of(part.slack), share):
            yield from _outweighing(goal, key, {**base, **start})
    nearest = sorted(sampled(goal), key=lambda point: margin(goal, point))
    starts = [base, *nearest[:_STARTS]] if len(moving) > 1 else [base]
    for start in starts:
        yield from filter(None, [descend(goal, start, moving, Allowance(work / len(starts)))])


def _prepared(goal: Goal, base: Point) -> tuple[Goal, Point]:
    """The goal in normal form, and `base` with a value for every symbol."""
    base = {**{x.name: Fraction(1) for x in symbols_of(goal.slack)}, **base}
    with suppress(BoundcalcError):
        goal = replace(goal, slack=normal(goal.slack, goal.region))
    return goal, base


def _parts(goal: Goal) -> list[tuple[sp.Expr, Goal]]:
    """The slack as a sum of key · part, where the keys are powers of symbols that only scale."""
    terms = terms_of(goal.slack)
    free = scales(terms, goal.region)
    collected = groups(terms, free) if free else {}
    return [(key, Goal(part, goal.region)) for key, part in collected.items()]


def _outweighing(goal: Goal, key: sp.Expr, point: Point) -> Iterator[Point]:
    """Scale the free symbols until the terms with this key dominate the others."""
    terms, own = terms_of(goal.slack), powers_of(key)
    found = [powers_of(term) for term in terms]
    ways = {
        x: sp.sign(len(terms) * own.get(x, 0) - sum(powers.get(x, 0) for powers in found))
        for x in scales(terms, goal.region)
    }
    for weight in _WEIGHTS:
        values = {
            x.name: Fraction(weight) ** int(max(way, 0) if x in goal.region.integers else way)
            * (-1 if point[x.name] < 0 else 1)
            for x, way in ways.items()
        }
        if fails_at(goal, {**point, **values}):
            yield {**point, **values}
