"""Tables of formulas and rates."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.api.numeric import formula_of
from boundcalc.api.optimize import optimize
from boundcalc.api.orders import tightest, when_of
from boundcalc.api.rate import rate
from boundcalc.api.value_grid import Point, ValueGrid, equation
from boundcalc.catalog import Result
from boundcalc.expr import symbol
from boundcalc.report.document import BigO, Grid, Inline, Styled, joined, leaves
from boundcalc.report.sheet import Sheet
from boundcalc.syntax import to_text

_LONG_FORMULA = 24  # characters


class Open(str):
    """The word "unknown" in a cell. Its reason goes into the notes."""

    reason: str

    @classmethod
    def because(cls, reason: str | None) -> "Open":
        word = cls("unknown")
        word.reason = reason or "it could not be decided"
        return word


class TunedRow(NamedTuple):
    choice: Inline = None
    rate: Inline = None


def _by_case(answer: Any, content: Callable[[Any], Inline]) -> Inline:
    cells = []
    for case in answer.cases:
        what = Open.because(answer.reason) if case.rate is None else content(case)
        cells.append((what, " if ", when_of(case.when)) if case.when else what)
    return cells[0] if len(cells) == 1 else joined(cells, "; ")


def rate_cell(survey: ValueGrid, bound: Result, point: Point) -> Inline:
    answer = rate(bound, timeout=None, **survey.rate_options(bound, point))
    is_lower = bound.direction == "lower"  # The notes take every other rate for an O.
    return _by_case(answer, lambda case: BigO(case.rate, "Omega") if is_lower else case.rate)


def choice_cell(argmin: Mapping[str, sp.Expr] | None) -> Inline:
    if not argmin:
        return "not attained"
    return joined((symbol(name), " ≍ ", value) for name, value in argmin.items())


def tuned_cells(survey: ValueGrid, bound: Result, point: Point) -> TunedRow:
    """Over the parameters that were asked for, or else those that the result's file names."""
    names = [each.name for each in survey.question.over] or bound.tune
    over = [name for name in names if bound.expr.has(symbol(name)) and name not in point]
    if not over:
        return TunedRow()
    answer = optimize(bound, over=over, timeout=None, **survey.rate_options(bound, point))
    if not hasattr(answer, "cases"):  # Nothing else is left to vary.
        return TunedRow()
    return TunedRow(
        _by_case(answer, lambda case: choice_cell(case.argmin)),
        _by_case(answer, lambda case: case.rate),
    )


def sheet_of(caption: Inline, shown: Grid, data: Grid, notes: Iterable[Inline]) -> Sheet:
    """Readers are spared the empty columns."""
    kept = [i for i, cells in enumerate(zip(*shown.rows, strict=True)) if set(cells) != {None}]
    rows = tuple(tuple("–" if row[i] is None else row[i] for i in kept) for row in shown.rows)
    reasons = [leaf.reason for leaf, _ in leaves(data.rows) if isinstance(leaf, Open)]
    remarks = (*filter(None, notes), *(f"Unknown: {reason}." for reason in dict.fromkeys(reasons)))
    grid = Grid(tuple(shown.header[i] for i in kept), rows)
    return Sheet(caption, grid, data, remarks, stopped=next(iter(reasons), None))


def _conventions(survey: ValueGrid) -> list[Inline]:
    question = survey.question
    fixed = [each for each in question.constants if each.name not in survey.sweeps]
    conditions = joined(tightest((*question.assume, *question.regime)))
    return [
        ("Rates omit constant factors", (", with ", joined(fixed), " fixed") if fixed else "", "."),
        conditions and ("They assume ", conditions, "."),
    ]


def _caption(what: str, survey: ValueGrid) -> Inline:
    values = [equation(*pair) for pair in survey.question.values.items()]
    return (what, " for ", joined(values), ".") if values else f"{what}."


def _lines(name: Inline, formula: Inline, order: Inline, *tuned: Inline) -> Iterator[Inline]:
    """A row as several, which leaves a long formula the width of the page."""
    yield name, "bound", formula
    yield name and "", "rate", order
    if tuned[0]:
        yield name and "", "tuned", (tuned[1], " at ", tuned[0])


def formula_sheet(survey: ValueGrid) -> Sheet:
    """A row for each bound: its formula, its rate and, if it has a parameter, its tuned rate."""
    rows = tuple(
        (
            name if isinstance(name, str | Styled) else None,
            formula_of(bound),
            rate_cell(survey, bound, {}),
            *tuned_cells(survey, bound, {}),
            bound.title or None,
        )
        for name, bound in zip(survey.names, survey.question.bounds, strict=True)
    )
    data = Grid(("Result", "Formula", "Rate", "Best choice", "Tuned rate", "Title"), rows)
    shown = Grid(data.header[:-1], tuple(row[:-1] for row in rows))
    if max(len(to_text(bound.expr)) for bound in survey.question.bounds) > _LONG_FORMULA:
        shown = Grid(
            ("Result", "", "Formula"), tuple(line for row in rows for line in _lines(*row))
        )
    return sheet_of(_caption("Bounds and their rates", survey), shown, data, _conventions(survey))


def rate_sheet(survey: ValueGrid) -> Sheet:
    """A row for each combination of values, and a column of rates for each bound."""
    question = survey.question

    def cell(bound: Result, point: Point) -> Inline:
        tuned = tuned_cells(survey, bound, point).rate if question.over else None
        return rate_cell(survey, bound, point) if tuned is None else tuned

    rows = tuple(
        (*(value.expr for value in point.values()), *(cell(x, point) for x in question.bounds))
        for point in survey.points()
    )
    headers, key = survey.headers()
    shown, data = (Grid((*map(symbol, survey.sweeps), *x), rows) for x in (headers, survey.names))
    tuning = question.over and ("They are tuned over ", joined(question.over), ".")
    notes = [key, *_conventions(survey), tuning]
    return sheet_of(_caption("The order of each bound", survey), shown, data, notes)
