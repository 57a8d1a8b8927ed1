"""The numbers behind a figure of the rates' exponents against a symbolic exponent."""

from collections.abc import Sequence

import numpy as np
import sympy as sp
from matplotlib.figure import Figure

from boundcalc.api.plot_curves import allowed, given_span, sampled, subjects
from boundcalc.api.rate import RateCase, rate
from boundcalc.api.value_grid import ValueGrid, equation, settled
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, maximum, minimum
from boundcalc.report.document import joined
from boundcalc.report.figures import charts
from boundcalc.report.figures.charts import Array, Curve, Frame
from boundcalc.syntax import to_ascii

_SAMPLES = 1201
_SEARCHED = 16  # Without a range, the exponent is followed this far.


def symbolic_exponent(survey: ValueGrid) -> sp.Symbol | None:
    """The symbol in an exponent of n that has no value, or a range, while n has none."""
    question = survey.question
    n = question.large
    if n is None or n.name in survey.sweeps:
        return None
    powers = (p for x in (*question.bounds, *question.extra) for p in x.expr.atoms(sp.Pow))
    found = {s for power in powers if power.base.has(n) for s in power.exp.free_symbols} - {n}
    ranged = [s for s in found if s.name in survey.ranges]
    free = ranged or sorted((s for s in found if s.name not in survey.sweeps), key=str)
    if len(free) > 1:
        raise BoundcalcError(
            f"A figure has room for one symbolic exponent, not {' and '.join(map(str, free))}. "
            "Give the others values."
        )
    return free[0] if free else None


def _degree(expr: sp.Expr, n: sp.Symbol) -> sp.Expr:
    """The exponent of n in a rate, which has no cancelling terms. Logs count for nothing."""
    if not expr.has(n) or expr.func is sp.log:
        return sp.S.Zero
    if expr == n:
        return sp.S.One
    if expr.is_Pow and not expr.exp.has(n):
        return _degree(expr.base, n) * expr.exp
    combine = {sp.Mul: sp.Add, sp.Add: maximum, sp.Max: maximum, sp.Min: minimum}.get(expr.func)
    if combine is None:
        raise BoundcalcError(
            f"{to_ascii(expr)} is not a power of {n}, so the rate has no exponent to draw. "
            "Give the symbolic exponent a value."
        )
    return combine(*(_degree(part, n) for part in expr.args))


def _default_span(
    assume: Sequence[Relation], cases: Sequence[RateCase], a: sp.Symbol
) -> tuple[float, float]:
    """What the assumptions allow, but no further than twice the last change of case."""
    grid = np.linspace(0, _SEARCHED, 120 * _SEARCHED + 1)
    feasible = grid[allowed(assume, a, grid)]
    if len(feasible) < 2:
        raise BoundcalcError(f"Give {a} a range that the assumptions allow, as in {a}=0..1.")
    if feasible[-1] < _SEARCHED:
        return feasible[0], feasible[-1]
    changes = [x for case in cases for x in grid[:-1][np.diff(allowed(case.when, a, grid))]]
    return feasible[0], max(feasible[0] + 1, 2 * max(changes, default=0))


def _pieces(cases: Sequence[RateCase], n: sp.Symbol, a: sp.Symbol, grid: Array) -> list[Curve]:
    pieces = []
    for case in cases:
        degree = _degree(case.rate, n)
        parts = (degree, *case.when)
        if others := sorted(s.name for part in parts for s in part.free_symbols - {a}):
            raise BoundcalcError(
                f"The rate's exponent also depends on {others[0]}. Give it a value."
            )
        inside = grid[allowed(case.when, a, grid)]
        if len(inside) > 1:
            pieces.append(Curve(case.rate, inside, sampled(degree, a, inside)))
    return sorted(pieces, key=lambda piece: piece.x[0])


def figure(survey: ValueGrid, a: sp.Symbol) -> Figure:
    n = survey.question.large
    rates = []
    for name, bound, point in subjects(survey, a):
        options = survey.options(bound, point)
        options.update(vars=[n], timeout=None)
        answer = rate(bound, **options)
        rates.append((name, settled(answer).cases))
    assume = survey.question.assume
    cases = [case for _, found in rates for case in found]
    grid = np.linspace(*given_span(survey, a) or _default_span(assume, cases, a), _SAMPLES)
    grid = grid[allowed(assume, a, grid) & (grid > 0)]
    bounds = [(name, _pieces(found, n, a, grid)) for name, found in rates]
    if not all(pieces for _, pieces in bounds):
        raise BoundcalcError(f"The assumptions allow no {a} in its range. Give another range.")
    fixed = sorted(set(survey.question.constants + survey.question.variables) - {n, a}, key=str)
    title = [equation(*pair) for pair in survey.question.values.items()]
    title += [(joined(fixed), " fixed")] * bool(fixed)
    return charts.exponents_figure(
        Frame(("exponent ", a), ("exponent of ", n, " in the rate"), title), bounds
    )
