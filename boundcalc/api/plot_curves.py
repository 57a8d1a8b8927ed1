"""The numbers behind a figure of bounds against n, or of terms against a parameter."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
from matplotlib.figure import Figure

from boundcalc.api.minimum import numeric_minimum
from boundcalc.api.value_grid import ValueGrid, equation, settled
from boundcalc.catalog import Question, Result
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, substitute, symbol
from boundcalc.limits import MAX_CURVES
from boundcalc.numerics import evaluate_array, least_from
from boundcalc.numerics.projection import project
from boundcalc.report.document import Inline, Styled, joined
from boundcalc.report.figures import charts
from boundcalc.report.figures.charts import Array, Curve, Frame, Mark
from boundcalc.report.numbers import rounded
from boundcalc.syntax import terms
from boundcalc.syntax.read.from_python import adopt

_SAMPLES = 700
_EXTREME = 1e250  # Nearer to the ends of the doubles, the margins of a log axis overflow.
_MOST_TERMS = 5


def sampled(expr: sp.Expr, x: sp.Symbol, grid: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.broadcast_to(evaluate_array(expr, {x.name: grid}), grid.shape).astype(float)


def allowed(
    relations: Iterable[Relation],
    x: sp.Symbol,
    grid: Array,
    integers: frozenset[sp.Symbol] = frozenset(),
) -> Any:
    """Where the relations allow `x`."""
    mask = np.ones(grid.shape, dtype=bool)
    for relation in project(relations, [x], integers).assume:
        slack = sampled(relation.right - relation.left, x, grid)
        mask &= {"<": slack > 0, "<=": slack >= 0, "==": slack == 0}[relation.op]
    return mask


def subjects(survey: ValueGrid, axis: sp.Symbol) -> list[tuple[Inline, Result, dict[str, Result]]]:
    """Each curve's name, bound and values. A bound without the listed symbols comes only once."""
    found = {}
    question = survey.question
    for index, (label, bound) in enumerate(zip(survey.names, question.bounds, strict=True)):
        for point in survey.points(leaving=[axis.name]):
            own = survey.options(bound, point)["values"]
            listed = [equation(name, value.expr) for name, value in own.items()]
            name = [label] * (len(question.bounds) > 1 or not listed)
            found[index, *own.values()] = joined([*name, *listed]), bound, own
    if len(found) > MAX_CURVES:
        raise BoundcalcError(f"A figure holds at most {MAX_CURVES} curves, not {len(found)}.")
    return list(found.values())


def given_span(survey: ValueGrid, x: sp.Symbol) -> tuple[float, float] | None:
    if x.name not in survey.sweeps:
        return None
    points = [value.expr for value in survey.sweeps[x.name]]
    if not all(point.is_number for point in points) or len(set(points)) < 2:
        raise BoundcalcError(f"{x} runs along the axis, so give it a range: {x}=1e2..1e12.")
    return float(min(points)), float(max(points))


def axis_name(question: Question, x: sp.Symbol) -> Inline:
    declared = (result.declared.get(x.name) for result in question.originals)
    about = next((each.about for each in declared if each and each.about), "")
    return (about, " ", x) if 0 < len(about) <= 36 else x


def _grid(question: Question, x: sp.Symbol, span: tuple[float, float]) -> Array:
    if not 1 / _EXTREME <= span[0] < span[1] <= _EXTREME:
        raise BoundcalcError(f"On a log axis the range of {x} must lie within 1e-250..1e250.")
    grid = np.geomspace(*span, _SAMPLES)
    return np.unique(np.maximum(np.round(grid), 1)) if x in question.integers else grid


def _curve(name: Inline, expr: sp.Expr, question: Question, x: sp.Symbol, grid: Array) -> Curve:
    y = sampled(expr, x, grid)
    is_allowed = allowed(question.assume, x, grid, question.integers)
    is_drawn = is_allowed & (y > 1 / _EXTREME) & (y < _EXTREME)
    return Curve(name, grid, np.where(is_drawn, y, np.nan))


def _bound_curve(name: Inline, question: Question, x: sp.Symbol, grid: Array) -> Curve:
    bound = question.bounds[0]
    name = name if bound.explicit else (name, " (rate only)")
    curve = _curve(name, bound.expr, question, x, grid)
    if np.isnan(curve.y).all():
        raise BoundcalcError(
            f"There is nothing to draw: for {x} from {grid[0]:g} to {grid[-1]:g}, {bound.label} is "
            f"not positive or its assumptions fail. Give another range, as in {x}=1e2..1e12."
        )
    return curve


def _require_numbers(questions: Sequence[Question], free: Iterable[sp.Symbol]) -> None:
    left = {s for question in questions for s in question.bounds[0].expr.free_symbols} - set(free)
    if names := sorted(s.name for s in left):
        guesses = {"n": "1e6", "delta": "0.05"}
        example = " ".join(f"{name}={guesses.get(name, 1)}" for name in names)
        raise BoundcalcError(f"A figure needs a value for {', '.join(names)}, such as {example}.")


def _frame(survey: ValueGrid, x: sp.Symbol) -> Frame:
    quantities = {result.quantity for result in survey.question.bounds}
    quantity = quantities.pop() if len(quantities) == 1 else None
    is_short = quantity and len(quantity) <= 26
    y = f"bound on the {quantity}" if is_short else "bound"
    return Frame(axis_name(survey.question, x), y, survey.given())


def _axis(survey: ValueGrid) -> sp.Symbol:
    question = survey.question
    if len(survey.ranges) > 1:
        names = " and ".join(sorted(survey.ranges))
        raise BoundcalcError(f"Only one symbol can have a range, but {names} do. List the others.")
    results = (*question.bounds, *question.extra)
    free = sorted({s for result in results for s in result.expr.free_symbols}, key=str)
    unlisted = [s for s in free if s.name not in survey.sweeps]
    for x in (*map(symbol, survey.ranges), question.large, *unlisted, *free):
        if x in free:
            return x
    raise BoundcalcError("Every symbol has a value. Give one of them a range, as in n=1e2..1e12.")


def _crossover(questions: Sequence[Question], n: sp.Symbol) -> Mark | None:
    """The exact n from which one of two bounds stays below the other, if they change places."""
    if n not in questions[0].integers:
        return None
    first, second = (question.bounds[0] for question in questions)
    assume = [relation for question in questions for relation in question.assume]
    whole = questions[0].integers | questions[1].integers
    if not (first.explicit and second.explicit):
        return None
    for low, high in ((first.expr, second.expr), (second.expr, first.expr)):
        try:
            start = least_from(low, high, n, strict=True, assume=assume, integers=whole)
        except Undecided:
            return None
        if not (start and 1 < start < _EXTREME):
            continue
        if allowed(assume, n, np.array([start - 1.0]), whole)[0]:
            shown = (n, " = ", start) if start < 10**15 else (n, " ≈ ", rounded(start, 3, "up"))
            return Mark(("crossover", shown), start, sampled(low, n, np.array([float(start)]))[0])
    return None


def growth(survey: ValueGrid) -> Figure:
    """Bounds against n, or against the symbol that has a range."""
    x = _axis(survey)
    names, bounds, points = zip(*subjects(survey, x), strict=True)
    questions = list(map(survey.ask, bounds, points))
    _require_numbers(questions, [x])
    # The last bound is the one to beat. More than a few marks would hide the curves.
    rivals = questions[:-1] if len(set(bounds)) == len(bounds) <= 4 else []
    marks = [mark for rival in rivals if (mark := _crossover((rival, questions[-1]), x))]
    is_size = x == survey.question.large
    last = max([12, *(math.ceil(math.log10(mark.x) * 1.2) for mark in marks)])
    span = given_span(survey, x) or ((10.0, min(10.0**last, _EXTREME)) if is_size else (1e-3, 1e3))
    grid = _grid(survey.question, x, span)
    curves = [_bound_curve(*pair, x, grid) for pair in zip(names, questions, strict=True)]
    crossovers = [mark for mark in marks if span[0] <= mark.x <= span[1] and mark.y > 0]
    can_be_vacuous = any(bound.explicit and bound.direction == "upper" for bound in bounds)
    return charts.bounds_figure(_frame(survey, x), curves, crossovers, can_be_vacuous)


def _groups(expr: sp.Expr, x: sp.Symbol) -> list[tuple[Inline, sp.Expr]]:
    """The bound as a sum of parts, each of which depends on `x` in its own way."""
    expanded = expr.expand(power_base=False, power_exp=False, log=False)
    for form in (expanded, expr):
        groups: dict[sp.Expr, sp.Expr] = {}
        for term in terms(form):
            shape = term.as_independent(x, as_Add=False)[1]
            groups[shape] = groups.get(shape, sp.S.Zero) + term
        if 1 < len(groups) <= _MOST_TERMS and not any(part.is_negative for part in groups.values()):
            return [(("term in ", k) if k != 1 else "constant term", v) for k, v in groups.items()]
    return []


def _optimum(question: Question) -> tuple[dict[str, Any], dict[str, Inline]]:
    """The best choice, and how it is printed.

    A rate counts with the constant 1 here, since its shape is still worth seeing.
    """
    bound = replace(question.bounds[0], explicit=True)
    best = settled(numeric_minimum(replace(question, bounds=(bound,)), question.over, None))
    sign = " → " if best._is_limit else " = "
    return dict(best.argmin), {name: (symbol(name), sign, x) for name, x in best._choice(3).items()}


def _span_around(question: Question, x: sp.Symbol, best: float | None) -> tuple[float, float]:
    """Two decades on each side of the optimum, as far as the assumptions allow."""
    span = (best / 100, best * 100) if best else (1e-4, 1e8)
    grid = _grid(question, x, span)
    feasible = grid[allowed(question.assume, x, grid, question.integers)]
    if len(feasible) < 2:
        return span
    return min(feasible[0], best or math.inf), max(feasible[-1], best or 0)


def tuning(survey: ValueGrid) -> Figure:
    """A bound's terms against its first parameter, with any others at their best."""
    x, *others = over = survey.question.over
    (name, bound, point), *more = subjects(survey, x)
    if more:
        raise BoundcalcError("With --over a figure shows one bound, at one value of each symbol.")
    question = survey.ask(bound, point, over=over)
    _require_numbers([question], over)
    numbers, shown = _optimum(question)
    argmin = {k: v if v and v < _EXTREME else None for k, v in numbers.items()}
    if lost := [each.name for each in others if argmin[each.name] is None]:
        raise BoundcalcError(f"No value of {lost[0]} is best, so give it one instead of --over.")
    fixed = {each.name: adopt(argmin[each.name]) for each in others}
    expr = substitute(question.bounds[0].expr, fixed)
    question = replace(
        question,
        bounds=(replace(bound, expr=expr),),
        assume=tuple(substitute(relation, fixed) for relation in question.assume),
    )
    best = argmin[x.name]
    grid = _grid(question, x, given_span(survey, x) or _span_around(question, x, best))
    total = _bound_curve(
        name if isinstance(survey.names[0], str | Styled) else "bound", question, x, grid
    )
    parts = [_curve(label, part, question, x, grid) for label, part in _groups(expr, x)]
    mark = None
    if best and grid[0] <= best <= grid[-1]:
        least = sampled(expr, x, np.array([float(best)]))[0]
        note = ("minimum ", rounded(least, 3, "up")), ("at ", shown[x.name])
        mark = Mark(note, best, least)
    frame = _frame(survey, x)
    title = [*frame.title, *(shown[each.name] for each in others)]
    return charts.terms_figure(frame._replace(title=title), total, parts, mark)
