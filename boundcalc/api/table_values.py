"""Tables of values, with the best marked and the vacuous flagged."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.api.evaluate import evaluate
from boundcalc.api.minimum import numeric_minimum
from boundcalc.api.value_grid import Point, ValueGrid, number, settled
from boundcalc.catalog import Result
from boundcalc.errors import BoundcalcError
from boundcalc.expr import symbol
from boundcalc.report.document import Grid, Inline, Styled, joined
from boundcalc.report.numbers import rounded
from boundcalc.report.sheet import Sheet


class _Value(NamedTuple):
    """An enclosure, the end of it that is printed, and the parameters that give it."""

    lower: Decimal
    upper: Decimal
    printed: Decimal
    is_upper_bound: bool
    argmin: Mapping[str, Any]
    approached: bool

    @property
    def vacuous(self) -> bool:
        return self.is_upper_bound and self.lower >= 1


def wants_values(survey: ValueGrid) -> bool:
    """Whether the sample size, or else every symbol, has been given numbers."""
    question = survey.question
    numeric = {name for name, values in survey.sweeps.items() if values[0].expr.is_number}
    if "n" in numeric or ("n" in question.values and question.values["n"].is_number):
        return True
    results = (*question.bounds, *question.extra)
    left = {s for result in results for s in result.expr.free_symbols} - set(question.over)
    is_asked = bool(survey.sweeps or question.values or question.over)
    return is_asked and {s.name for s in left} <= survey.sweeps.keys()


def _value(survey: ValueGrid, bound: Result, point: Point, digits: int) -> _Value:
    over = [each for each in survey.question.over if bound.expr.has(each)]
    if over:
        answer = settled(numeric_minimum(survey.ask(bound, point, over=over), over, None))
    else:
        answer = settled(evaluate(bound, timeout=None, **survey.options(bound, point)))
    lower, upper = Decimal(answer.lower), Decimal(answer.upper)
    is_upper = bound.direction == "upper"
    printed = rounded(upper, digits, "up") if is_upper else rounded(lower, digits, "down")
    choices = answer._choice(digits) if over else {}
    for name, x in answer.argmin.items() if over else ():
        if isinstance(x, float) and rounded(x, digits) == choices[name]:
            choices[name] = rounded(x, digits)  # with its trailing zeros, as in the other columns
    return _Value(lower, upper, printed, is_upper, choices, bool(over) and answer._is_limit)


def _column(
    survey: ValueGrid, bound: Result, digits: int, refusals: list[str]
) -> list[_Value | None]:
    """A cell is empty where the bound does not apply. If it applies nowhere, that is an error."""
    cells: list[_Value | None] = []
    errors = []
    for point in survey.points():
        try:
            cells.append(_value(survey, bound, point, digits))
        except BoundcalcError as error:
            cells.append(None)
            errors.append(error)
    if len(errors) == len(cells):
        raise errors[0]
    refusals += map(str, errors[:1])
    return cells


def _best(row: Sequence[_Value | None]) -> list[int]:
    """The upper bounds that no other is certainly below."""
    rivals = {i: value for i, value in enumerate(row) if value and value.is_upper_bound}
    least = min((value.upper for value in rivals.values()), default=0)
    return [i for i, value in rivals.items() if value.lower <= least]


def _as_powers(survey: ValueGrid) -> dict[tuple[str, Inline], sp.Expr]:
    """A column that holds only powers of ten shows them as such."""
    powers: dict[tuple[str, Inline], sp.Expr] = {}
    for name, values in survey.sweeps.items():
        column = [number(value.expr) for value in values]
        if all(isinstance(x, Decimal) and x.as_tuple().digits == (1,) for x in column):
            exponents = {x: x.adjusted() for x in column}
            if max(map(abs, exponents.values())) > 3:
                powers |= {(name, x): sp.Pow(10, k, evaluate=False) for x, k in exponents.items()}
    return powers


def _shown(value: _Value | None, is_best: bool) -> Inline:
    if value is None:
        return "–"
    return "†" * value.vacuous, Styled(value.printed, "good") if is_best else value.printed


def _choice(value: _Value | None, x: sp.Symbol, marked: bool) -> Inline:
    choice: Inline = value and value.argmin[x.name]
    if value and value.approached:
        return ("→ ", choice) if marked else math.inf if choice == "∞" else choice
    return choice


def _notes(values: Sequence[_Value], refusals: Sequence[str]) -> tuple[Inline, ...]:
    only_upper = all(value.is_upper_bound for value in values)
    return (
        "Bounds are rounded up." if only_upper else "Upper bounds are rounded up, lower ones down.",
        "Those marked † are vacuous: at least 1." * any(value.vacuous for value in values),
        "An arrow marks a choice that is only approached." * any(v.approached for v in values),
        *(f"A dash: the bound does not apply. {refusal}" for refusal in refusals[:1]),
    )


def _grid(
    survey: ValueGrid,
    rows: Sequence[Sequence[_Value | None]],
    names: Sequence[Inline],
    marked: bool,
) -> Grid:
    """For readers the cells are `marked`; for programs the marks have columns of their own."""
    question = survey.question
    tuned = [(i, x) for i, b in enumerate(question.bounds) for x in question.over if b.expr.has(x)]
    is_contest = sum(bound.direction == "upper" for bound in question.bounds) > 1
    powers = _as_powers(survey) if marked else {}
    body = []
    for point, row in zip(survey.points(), rows, strict=True):
        setting = [(name, number(value.expr)) for name, value in point.items()]
        best = _best(row)
        winners = joined((names[i] for i in best), "; ")
        if marked:
            cells = [_shown(value, is_contest and i in best) for i, value in enumerate(row)]
            verdicts = [winners] * is_contest
        else:
            cells = [value and value.printed for value in row]
            vacuous = (x for x, value in zip(names, row, strict=True) if value and value.vacuous)
            verdicts = [winners, joined(vacuous, "; ")]
        choices = [_choice(row[i], x, marked) for i, x in tuned]
        body.append((*(powers.get(pair, pair[1]) for pair in setting), *cells, *choices, *verdicts))
    parameters = [(x, " for ", names[i]) if len(names) > 1 else ("at ", x) for i, x in tuned]
    header = (*map(symbol, survey.sweeps), *names, *parameters)
    last = ["Best"] * is_contest if marked else ["best", "vacuous"]
    return Grid((*header, *last), tuple(body), "r" * len(header))


def value_sheet(survey: ValueGrid, digits: int) -> Sheet:
    """A row for each combination of values, and a column for each bound and each best choice."""
    question = survey.question
    refusals: list[str] = []
    rows = list(zip(*(_column(survey, x, digits, refusals) for x in question.bounds), strict=True))
    headers, key = survey.headers()
    what = ("Least values over ", joined(question.over)) if question.over else "Values"
    notes = (key, *_notes([value for row in rows for value in row if value], refusals))
    return Sheet(
        (what, (" for ", joined(survey.given())) if survey.given() else "", "."),
        _grid(survey, rows, headers, marked=True),
        _grid(survey, rows, survey.names, marked=False),
        tuple(filter(None, notes)),
    )
