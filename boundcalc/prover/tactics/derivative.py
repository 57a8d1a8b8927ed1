"""Proof by the derivative: the slack is least at one point, and is not negative there."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, substitute
from boundcalc.expr.relation import ZERO, symbols_of
from boundcalc.expr.structure import derivative, is_smooth
from boundcalc.facts import Assumptions
from boundcalc.facts.domain import requirements
from boundcalc.facts.normal import divided, normal, numerator, powers_of, terms_of
from boundcalc.facts.solving import guess_root
from boundcalc.prover.counterexamples.descent import is_refuted
from boundcalc.prover.goal import Goal, Prove, Step, by_all
from boundcalc.syntax import to_text

_MOST_FORMS = 8
_LONGEST_SLOPE = 120  # Nodes. A longer one is slow to put over one denominator.


def by_derivative(goal: Goal, prove: Prove) -> Step | None:
    for slack in _forms(goal):
        for x in symbols_of(slack):
            if not is_smooth(slack, x):
                continue
            slope = derivative(slack, x)
            for anchor in _anchors(goal, slope, x):
                try:
                    step = _from_anchor(goal, slack, x, anchor, prove)
                except BoundcalcError:  # The slack has no value at this anchor.
                    continue
                if step is not None:
                    return step
    return None


def _forms(goal: Goal) -> Iterator[sp.Expr]:
    """The slack, and its quotients by positive factors, which may be monotone where it is not."""
    forms = [goal.slack]
    for term in sorted(terms_of(goal.slack), key=lambda t: not goal.region.is_positive(t))[
        :_MOST_FORMS
    ]:
        powers = {b: k for b, k in powers_of(term).items() if goal.region.is_positive(b)}
        # Differentiating removes a logarithm only if it stands alone.
        forms.append(divided(goal.slack, {b: k for b, k in powers.items() if b.func is not sp.log}))
        if goal.region.is_positive(term):
            forms.append(divided(goal.slack, powers))
    yield from list(dict.fromkeys(forms))[:_MOST_FORMS]


def _anchors(goal: Goal, slope: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Where the slack may be least: at a limit of `x`, or where the slope vanishes."""
    ends = [limit.value for limit in goal.region.limits(x)]
    is_short = build.measure(slope)[0] <= _LONGEST_SLOPE
    flat = guess_root(numerator(normal(slope, goal.region), goal.region), x) if is_short else None
    others = [y for y in symbols_of(goal.slack) if y != x]
    guesses = [*([] if flat is None else [flat]), sp.S.One, *others]
    return list(dict.fromkeys([*ends, ZERO, *guesses]))


def _from_anchor(
    goal: Goal, slack: sp.Expr, x: sp.Symbol, anchor: sp.Expr, prove: Prove
) -> Step | None:
    """The mean value theorem: the slack is not negative at the anchor, and rises away from it."""
    own = goal.region.limits(x)
    kept = tuple(r for r in goal.region.assume if x not in r.free_symbols)
    rest = Assumptions(kept, goal.region.integers - {x})
    at_anchor = [Goal(substitute(slack, {x.name: anchor}), goal.region, goal.strict)]
    slopes = []
    is_floor = anchor == 0 and x.is_nonnegative
    is_outside = anchor == 0 and x.is_positive
    for turn in (1, -1):
        ahead = [limit for limit in own if limit.is_upper == (turn == 1)]
        if any(limit.value == anchor for limit in ahead) or (turn == -1 and is_floor):
            continue  # `x` never lies on this side of the anchor.
        start = Relation(anchor, "<", x) if turn == 1 else Relation(x, "<", anchor)
        # The slope matters only strictly between the anchor and `x`.
        ends = [replace(limit, strict=True).on(x) for limit in ahead]
        path = rest.where(*([] if is_outside else [start]), *ends)
        slopes.append(Goal(turn * derivative(slack, x), path))
    is_avoided = is_outside or any(limit.value == anchor and limit.strict for limit in own)
    if goal.strict and is_avoided and is_refuted(at_anchor[0]):
        # `x` is never at the anchor, so a slope that is never zero will do instead.
        at_anchor = [Goal(at_anchor[0].slack, goal.region)]
        slopes = [Goal(slope.slack, slope.region, strict=True) for slope in slopes]
    if any(map(is_refuted, (*at_anchor, *slopes))):
        return None
    # The anchor has a value, and the way to it stays in the domain of `x`. The slack is continuous
    # at the anchor, and differentiable on the way.
    sound = has_value(anchor, goal.region, None, {})
    sound += [Goal(anchor, goal.region)] if x.is_nonnegative else []
    sound += has_value(slack, goal.region, None, {x.name: anchor})
    sound += [need for slope in slopes for need in has_value(slack, slope.region, x, {})]
    if by_all(goal, "", sound, prove) is None:
        return None
    scaled = "" if slack == goal.slack else f" of {to_text(slack)}"
    rule = f"the value at {to_text(x)} = {to_text(anchor)} and the slope{scaled} in {to_text(x)}"
    step = by_all(goal, rule, [*at_anchor, *slopes], prove)
    return step and replace(step, is_local=False)


def has_value(
    expr: sp.Expr, region: Assumptions, moving: sp.Symbol | None, values: dict[str, sp.Expr]
) -> list[Goal]:
    """Goals that give `expr` a value on the region, once `values` are put in."""
    goals = []
    for need in requirements(expr, frozenset(), moving):
        ways = [[Goal.of(substitute(r, values), region) for r in way] for way in need.ways]
        goals += next((way for way in ways if not any(map(is_refuted, way))), ways[0])
    return goals
