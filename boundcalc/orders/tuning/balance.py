"""The best parameters for a sum of monomials, by Fourier–Motzkin elimination in log scale.

Eliminating x from a rising term A·x^a and a falling term B·x^−b leaves their weighted geometric
mean (A^b·B^a)^(1/(a+b)), and a limit on x leaves the terms at that limit. The result is only a
proposal, which `tuner` proves or discards.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import sympy as sp

from boundcalc.expr import Relation, maximum, minimum, substitute
from boundcalc.facts.solving import Limit
from boundcalc.orders.forms.monomials import (
    Form,
    Mono,
    greatest,
    monos,
    raised,
    single,
    tidy,
    times,
)
from boundcalc.orders.rules.display import express
from boundcalc.orders.rules.ranges import Range, range_of
from boundcalc.orders.rules.region import AsymptoticRegion

# Whether the terms free of x are balanced as if rising, as if falling, or not at all.
Style = Literal["rising", "falling", "apart"]
Choice = dict[str, sp.Expr]


class BalanceProblem(NamedTuple):
    """Minimise the sum of `terms`, under the hard constraints `limits` and the soft `wishes`."""

    terms: list[Mono]
    limits: list[Relation]
    wishes: list[Relation]
    margin: int = 1  # how far inside its limits a parameter stays


class Sides(NamedTuple):
    rising: list[Mono]
    falling: list[Mono]
    level: list[Mono]


def sides_of(region: AsymptoticRegion, terms: Sequence[Mono], x: sp.Symbol) -> Sides:
    signs = [(term, region.cell.sign(term[x])) for term in terms]
    return Sides(*([term for term, found in signs if found == sign] for sign in (1, -1, 0)))


def crossing(a: Mono, b: Mono, x: sp.Symbol) -> Mono:
    """The x at which two terms meet."""
    meeting: Mono = (b / a).without(x) ** tidy(1 / (a[x] - b[x]))
    return meeting


def balanced(
    region: AsymptoticRegion, problem: BalanceProblem, order: Sequence[sp.Symbol], style: Style
) -> tuple[Choice, BalanceProblem] | None:
    """The best values of these parameters, and the problem that is left.

    None if the infimum is approached only as a parameter tends to 0 or ∞.
    """
    steps = []
    for x in order:
        found = _eliminated(region, problem, x, style)
        if found is None:
            return None
        steps.append((x, found[0]))
        problem = found[1]
    choice: Choice = {}
    for x, value in reversed(steps):
        choice[x.name] = substitute(value, choice)
    return choice, problem


def remaining(
    region: AsymptoticRegion, relations: Sequence[Relation], x: sp.Symbol
) -> list[Relation]:
    """The projection along x: what the other symbols must meet for some x to be feasible."""
    kept = [r for r in relations if x not in r.free_symbols]
    return kept + range_of(region, relations, x).room()


def _eliminated(
    region: AsymptoticRegion, problem: BalanceProblem, x: sp.Symbol, style: Style
) -> tuple[sp.Expr, BalanceProblem] | None:
    hard = _closed(range_of(region, problem.limits, x), problem.margin)
    soft = range_of(region, problem.wishes, x)
    rising, falling, level = sides_of(region, problem.terms, x)
    lows, highs = hard.lows + soft.lows, hard.highs + soft.highs
    rising_side = rising + (level if style == "rising" or (not rising and not highs) else [])
    falling_side = falling + (level if style == "falling" or (not falling and not lows) else [])
    core = tuple(
        term
        for f in falling_side
        if (term := tuple(crossing(r, f, x) for r in rising_side if r[x] != f[x]))
    )
    if core:
        value = express(region, region.pruned(core))
    elif rising or falling:
        if not (ends := lows if rising else highs):
            return None
        value = ends[-1].value  # The clipping below moves it to the tightest one.
    else:
        value = next((end.value for end in [*soft.lows, *soft.highs, *lows, *highs]), sp.S.One)
    terms = level + [_at(r, x, single(crossing(r, f, x)))[0][0] for r in rising for f in falling]
    for side, ends in ((rising, lows), (falling, highs)):
        terms += [m for t in side for end in ends for m in monos(_at(t, x, region.form(end.value)))]
    limits = remaining(region, problem.limits, x)
    wishes = [r for r in problem.wishes if x not in r.free_symbols]
    wishes += Range(soft.lows, highs).room() + Range(hard.lows, soft.highs).room()
    rest = monos(region.pruned(greatest(*map(single, terms))))
    return _clipped(_clipped(value, soft), hard), BalanceProblem(
        rest, limits, wishes, problem.margin
    )


def _at(term: Mono, x: sp.Symbol, value: Form) -> Form:
    """The term at x = value. A value of several monomials gives a term for each, as a heuristic."""
    return times(single(term.without(x)), raised(value, term[x]))


def _closed(limits: Range, margin: int) -> Range:
    """A closed range inside the limits: a strict one is moved inward by a factor of 2."""
    lows = [Limit(end.value * (2 if end.strict else margin), False, False) for end in limits.lows]
    highs = [Limit(end.value / (2 if end.strict else margin), True, False) for end in limits.highs]
    return Range(lows, highs)


def _clipped(value: sp.Expr, limits: Range) -> sp.Expr:
    raised_to = maximum(value, *(end.value for end in limits.lows))
    return minimum(raised_to, *(end.value for end in limits.highs))
