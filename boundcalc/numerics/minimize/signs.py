"""The minimum over parameters that may be negative or 0: the least of those for each sign."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from boundcalc.expr.enclosure import Undefined
from boundcalc.facts import Contradiction
from boundcalc.facts.orthants import Orthant, orthants
from boundcalc.numerics.minimize.problem import MinimisationProblem, Minimum
from boundcalc.numerics.thresholds.solution_set import NowhereDefined

Search = Callable[[MinimisationProblem], Minimum]


def over_signs(problem: MinimisationProblem, search: Search) -> Minimum:
    """`search` takes positive parameters. Of the minima that may tie, one that is attained wins."""
    found = list(_minima(problem, search))
    if not found:
        raise problem.infeasible()
    level = min(each.value.upper for each in found)
    ties = [each for each in found if each.lower.lower <= level]
    best = min(ties, key=lambda each: ((True, None, False).index(each.attained), each.value.upper))
    lower = min((each.lower for each in ties), key=lambda bound: bound.lower)
    may_tie = any(each.may_tie for each in ties)
    return replace(best, lower=lower, may_tie=may_tie, plateau=_plateau(problem, best, ties, found))


def _minima(problem: MinimisationProblem, search: Search) -> Iterator[Minimum]:
    for orthant in orthants(problem.over):
        with suppress(Undefined, Contradiction, NowhereDefined):
            if (assume := orthant.assuming(problem.assume)) is not None:
                over, whole = map(orthant.symbols, (problem.over, problem.integers))
                assume += orthant.defining(problem.expr)
                part = MinimisationProblem(
                    orthant.put(problem.expr), over, assume, frozenset(whole)
                )
                yield _with_signs(search(part) if over else _at_zero(part), problem, orthant)


def _at_zero(problem: MinimisationProblem) -> Minimum:
    if (value := problem.value_at({})) is None:
        raise problem.infeasible()
    return Minimum(value, value, {})


def _with_signs(found: Minimum, problem: MinimisationProblem, orthant: Orthant) -> Minimum:
    argmin = {x.name: orthant.sign(x) * found.argmin.get(x.name, sp.S.Zero) for x in problem.over}
    ends = found.plateau
    if ends and orthant.having(-1):
        ends = -ends[1], -ends[0]
    return replace(found, argmin=argmin, plateau=ends if len(problem.over) == 1 else None)


def _plateau(
    problem: MinimisationProblem, best: Minimum, ties: list[Minimum], found: list[Minimum]
) -> tuple[sp.Expr, sp.Expr] | None:
    """The range of optimal values around the best, which goes on through 0 if that is optimal."""
    if problem.over[1:] or not best.attained:
        return best.plateau
    (x,) = problem.over

    def span(each: Minimum) -> tuple[sp.Expr, sp.Expr]:
        return each.plateau or (each.argmin[x.name], each.argmin[x.name])

    zero = next((each for each in found if each.attained and span(each) == (0, 0)), None)
    if zero not in ties:  # An end at 0 is open, but would be read as a value that does as well.
        return None if zero and 0 in span(best) else best.plateau
    beside = {0, 1, -1} if problem.integers else {0}
    reaching = [span(each) for each in ties if each.attained and beside & set(span(each))]
    if span(best) not in reaching or len(reaching) == 1:
        return best.plateau
    return min(low for low, _ in reaching), max(high for _, high in reaching)
