"""The global minimum of a formula over its feasible set."""

from dataclasses import replace

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr import build, substitute
from boundcalc.expr.enclosure import Undefined, holds
from boundcalc.expr.relation import Relation
from boundcalc.facts.orthants import signed
from boundcalc.facts.solving import as_powers
from boundcalc.numerics.minimize.attainment import tidied
from boundcalc.numerics.minimize.branch_and_bound import BranchAndBound
from boundcalc.numerics.minimize.closed_form import ClosedForm, closed_form, eliminate
from boundcalc.numerics.minimize.problem import MinimisationProblem, Minimum
from boundcalc.numerics.minimize.signs import over_signs
from boundcalc.numerics.minimize.univariate import minimise_on_line, paths_to_ends
from boundcalc.numerics.tail import limit

_BITS_IN_SEVERAL_PARAMETERS = 34


def minimise(problem: MinimisationProblem) -> Minimum:
    """Eliminate the parameters that have a closed form, then search over the others.

    >>> T = sp.Symbol("T", positive=True)
    >>> best = minimise(MinimisationProblem(T + 200 / T, (T,), (), frozenset([T])))
    >>> dict(best.argmin), best.value.exact
    ({'T': 14}, Fraction(198, 7))
    """
    if signed(problem.over):
        return _in_closed_form(problem) or over_signs(problem, minimise)
    if len(problem.over) == 1:
        return minimise_on_line(problem)
    for x in problem.over:
        found = None if x in problem.integers else _by_elimination(problem, x)
        if found is not None:
            return found
    search = BranchAndBound(problem, _BITS_IN_SEVERAL_PARAMETERS)
    best = search.search(tuple(map(problem.range, problem.over)))
    return replace(tidied(problem, best, _BITS_IN_SEVERAL_PARAMETERS), may_tie=True)


def _in_closed_form(problem: MinimisationProblem) -> Minimum | None:
    """For several parameters, where the search of each orthant would creep along its edges."""
    if not problem.over[1:] or problem.integers:
        return None
    form = closed_form(problem.expr, problem.over, problem.assume)
    if form is None or form.provided:
        return None
    point = {x.name: form.argmin[x] for x in problem.over}
    value = problem.value_at(point)
    return None if value is None else Minimum(value, value, point)


def _by_elimination(problem: MinimisationProblem, x: sp.Symbol) -> Minimum | None:
    counting = [Relation(sp.S.One, "<=", k) for k in problem.over if k in problem.integers]
    step = _by_equation(problem, x) or eliminate(problem.expr, x, (*problem.assume, *counting))
    if step is None or step[0].provided:
        return None
    form, others = step
    if any(not r.free_symbols and not holds(r) for r in others):
        return None  # The search says that nothing is feasible.
    rest = tuple(other for other in problem.over if other != x)
    inner = MinimisationProblem(
        form.value, rest, tuple(r for r in others if r.free_symbols), problem.integers
    )
    try:
        best = minimise(inner)
        choice = _follow(form.argmin[x], inner, best)
    except (Undecided, Undefined):  # The choice may have no value at a limit that is not allowed.
        return None
    argmin = {x.name: choice, **best.argmin}
    return replace(best, argmin={y.name: argmin[y.name] for y in problem.over}, plateau=None)


def _by_equation(
    problem: MinimisationProblem, x: sp.Symbol
) -> tuple[ClosedForm, tuple[Relation, ...]] | None:
    """x from an equation such as x + y = 3, on which no box would find a feasible point."""
    for relation in problem.assume:
        line = as_powers(relation.right - relation.left, x) if relation.op == "==" else None
        if line and line.keys() == {sp.S.Zero, sp.S.One} and build.sign(line[sp.S.One]):
            choice = -line[sp.S.Zero] / line[sp.S.One]
            others = [substitute(r, {x.name: choice}) for r in problem.assume if r != relation]
            form = ClosedForm({x: choice}, substitute(problem.expr, {x.name: choice}))
            return form, (*others, Relation(sp.S.Zero, "<", choice))
    return None


def _follow(choice: sp.Expr, inner: MinimisationProblem, best: Minimum) -> sp.Expr:
    """`choice` at the best values of the other parameters, or its limit as one of them runs off."""
    gone = [x for x in inner.over if best.argmin[x.name] in (0, sp.oo) and choice.has(x)]
    choice = substitute(choice, {k: v for k, v in best.argmin.items() if v not in (0, sp.oo)})
    if not gone:
        return choice
    if len(gone) > 1:
        raise Undecided("several parameters run off together")
    (x,) = gone
    return limit(choice, x, paths_to_ends(x)[best.argmin[x.name]], x in inner.integers)
