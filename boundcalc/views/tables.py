"""Tables of values, of formulas and of rates, and the summary of a paper."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from string import ascii_lowercase
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.catalog import Result
from boundcalc.catalog.sweeps import ParameterSweep
from boundcalc.expr import symbol
from boundcalc.numerics.minimize.rounding import RoundedMinimum
from boundcalc.orders.outcome import OptimumCase, RateCase
from boundcalc.report.document import BigO, Fields, Grid, Inline, Styled, joined, leaves
from boundcalc.report.numbers import rounded
from boundcalc.report.sheet import Sheet, csv_cell
from boundcalc.report.text import plain
from boundcalc.syntax import to_text
from boundcalc.views.minimum import printed_argmin
from boundcalc.views.orders import tightest, when_of
from boundcalc.views.question import bound_names, equation, formula_of, given_values, shown_value

_LONGEST_HEADER = 22  # characters

_LONG_FORMULA = 24  # characters


class ValueCell(NamedTuple):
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


def value_cell(
    lower: str, upper: str, bound: Result, digits: int, minimum: RoundedMinimum | None
) -> ValueCell:
    """The cell for an enclosure of the bound's value, or of its `minimum`."""
    is_upper = bound.direction == "upper"
    printed = rounded(upper, digits, "up") if is_upper else rounded(lower, digits, "down")
    choices = printed_argmin(minimum, digits) if minimum else {}
    for name, x in minimum.argmin.items() if minimum else ():
        if isinstance(x, float) and rounded(x, digits) == choices[name]:
            choices[name] = rounded(x, digits)  # with its trailing zeros, as in the other columns
    approached = minimum is not None and minimum.is_limit
    return ValueCell(Decimal(lower), Decimal(upper), printed, is_upper, choices, approached)


def _headers(sweep: ParameterSweep) -> tuple[list[Inline], Inline]:
    """Names that fit above columns, and a note on the letters that stand for long ones."""
    names = bound_names(sweep)
    headers, key = list(names), []
    for index, (name, letter) in enumerate(zip(names, ascii_lowercase, strict=False)):
        if len(plain(name)) > _LONGEST_HEADER and not isinstance(name, str):
            headers[index] = f"({letter})"
            key.append((f"({letter}) is ", name))
    return headers, ("Here ", joined(key, "; "), ".") if key else ""


def _number(value: sp.Expr) -> Inline:
    """As short as it can be written exactly: 10⁶, 0.05, 1/3."""
    shown = shown_value(value)
    is_round = isinstance(shown, int) and len(str(shown).rstrip("0")) <= 2
    return Decimal(shown).normalize() if is_round else shown


def _best(row: Sequence[ValueCell | None]) -> list[int]:
    """The upper bounds that no other is certainly below."""
    rivals = {i: value for i, value in enumerate(row) if value and value.is_upper_bound}
    least = min((value.upper for value in rivals.values()), default=0)
    return [i for i, value in rivals.items() if value.lower <= least]


def _as_powers(sweep: ParameterSweep) -> dict[tuple[str, Inline], sp.Expr]:
    """A column that holds only powers of ten shows them as such."""
    powers: dict[tuple[str, Inline], sp.Expr] = {}
    for name, values in sweep.lists.items():
        column = [_number(value.expr) for value in values]
        if all(isinstance(x, Decimal) and x.as_tuple().digits == (1,) for x in column):
            exponents = {x: x.adjusted() for x in column}
            if max(map(abs, exponents.values())) > 3:
                powers |= {(name, x): sp.Pow(10, k, evaluate=False) for x, k in exponents.items()}
    return powers


def _shown(value: ValueCell | None, is_best: bool) -> Inline:
    if value is None:
        return "–"
    return "†" * value.vacuous, Styled(value.printed, "good") if is_best else value.printed


def _choice(value: ValueCell | None, x: sp.Symbol, marked: bool) -> Inline:
    choice: Inline = value and value.argmin[x.name]
    if value and value.approached:
        return ("→ ", choice) if marked else math.inf if choice == "∞" else choice
    return choice


def _notes(values: Sequence[ValueCell], refusals: Sequence[str]) -> tuple[Inline, ...]:
    only_upper = all(value.is_upper_bound for value in values)
    return (
        "Bounds are rounded up." if only_upper else "Upper bounds are rounded up, lower ones down.",
        "Those marked † are vacuous: at least 1." * any(value.vacuous for value in values),
        "An arrow marks a choice that is only approached." * any(v.approached for v in values),
        *(f"A dash: the bound does not apply. {refusal}" for refusal in refusals[:1]),
    )


def _grid(
    sweep: ParameterSweep,
    rows: Sequence[Sequence[ValueCell | None]],
    names: Sequence[Inline],
    marked: bool,
) -> Grid:
    """For readers the cells are `marked`; for programs the marks have columns of their own."""
    question = sweep.question
    tuned = [(i, x) for i, b in enumerate(question.bounds) for x in question.over if b.expr.has(x)]
    is_contest = sum(bound.direction == "upper" for bound in question.bounds) > 1
    powers = _as_powers(sweep) if marked else {}
    body = []
    for point, row in zip(sweep.points(), rows, strict=True):
        setting = [(name, _number(value.expr)) for name, value in point.items()]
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
    header = (*map(symbol, sweep.lists), *names, *parameters)
    last = ["Best"] * is_contest if marked else ["best", "vacuous"]
    return Grid((*header, *last), tuple(body), "r" * len(header))


def value_sheet(
    sweep: ParameterSweep, rows: Sequence[Sequence[ValueCell | None]], refusals: Sequence[str]
) -> Sheet:
    """A row for each combination of values, and a column for each bound and each best choice."""
    question = sweep.question
    headers, key = _headers(sweep)
    what = ("Least values over ", joined(question.over)) if question.over else "Values"
    notes = (key, *_notes([value for row in rows for value in row if value], refusals))
    return Sheet(
        (what, (" for ", joined(given_values(sweep))) if given_values(sweep) else "", "."),
        _grid(sweep, rows, headers, marked=True),
        _grid(sweep, rows, bound_names(sweep), marked=False),
        tuple(filter(None, notes)),
    )


class Rates(NamedTuple):
    """The rate of one bound, tuned or not, for each case of its constants."""

    cases: tuple[RateCase | OptimumCase, ...]
    reason: str | None  # What left a case undecided.
    is_lower: bool = False  # It is shown as Ω. The notes take every other rate for an O.

    @property
    def sole(self) -> sp.Expr | None:
        """The rate, if it is one O() that holds without conditions."""
        first, *others = self.cases
        return None if others or first.when or self.is_lower else first.rate


class Gain(NamedTuple):
    """How a new rate compares with the prior one."""

    verdict: str | None
    factor: sp.Expr | None
    reason: str | None


class Improvement(NamedTuple):
    """A result at its paper's choice and at the best one, beside the result that it improves."""

    result: Result
    own: Rates
    tuned: Rates | None
    prior: Rates | None
    gain: Gain | None


class _UnknownCell(str):
    """The word "unknown" in a cell. Its reason goes into the notes."""

    reason: str

    @classmethod
    def because(cls, reason: str | None) -> "_UnknownCell":
        word = cls("unknown")
        word.reason = reason or "it could not be decided"
        return word


class _SummaryRow(NamedTuple):
    setting: Inline
    prior_rate: Inline
    this_paper: Inline
    best_choice: Inline
    tuned_rate: Inline
    gain: Inline
    result: Inline
    prior_result: Inline

    def shown(self) -> tuple[Inline, ...]:
        improves = self.tuned_rate not in (None, self.this_paper)
        best = (self.best_choice, ", giving ", self.tuned_rate) if improves else self.best_choice
        return self.setting, self.prior_rate, self.this_paper, best, self.gain


def _by_case(rates: Rates, content: Callable[[Any], Inline]) -> Inline:
    cells = []
    for case in rates.cases:
        what = _UnknownCell.because(rates.reason) if case.rate is None else content(case)
        cells.append((what, " if ", when_of(case.when)) if case.when else what)
    return cells[0] if len(cells) == 1 else joined(cells, "; ")


def _rate_cell(rates: Rates | None) -> Inline:
    if rates is None:
        return None
    return _by_case(rates, lambda case: BigO(case.rate, "Omega") if rates.is_lower else case.rate)


def _choice_cell(argmin: Mapping[str, sp.Expr] | None) -> Inline:
    if not argmin:
        return "not attained"
    return joined((symbol(name), " ≍ ", value) for name, value in argmin.items())


def _tuned_cells(tuned: Rates | None) -> tuple[Inline, Inline]:
    """The best choice, and the rate that it gives."""
    if tuned is None:
        return None, None
    return _by_case(tuned, lambda case: _choice_cell(case.argmin)), _rate_cell(tuned)


def _sheet(caption: Inline, shown: Grid, data: Grid, notes: Iterable[Inline]) -> Sheet:
    """The sheet without its empty columns, and with a note on each reason for an unknown cell."""
    kept = [i for i, cells in enumerate(zip(*shown.rows, strict=True)) if set(cells) != {None}]
    rows = tuple(tuple("–" if row[i] is None else row[i] for i in kept) for row in shown.rows)
    reasons = [leaf.reason for leaf, _ in leaves(data.rows) if isinstance(leaf, _UnknownCell)]
    remarks = (*filter(None, notes), *(f"Unknown: {reason}." for reason in dict.fromkeys(reasons)))
    grid = Grid(tuple(shown.header[i] for i in kept), rows)
    return Sheet(caption, grid, data, remarks, stopped=next(iter(reasons), None))


def _conventions(sweep: ParameterSweep) -> list[Inline]:
    question = sweep.question
    fixed = [each for each in question.constants if each.name not in sweep.lists]
    conditions = joined(tightest((*question.assume, *question.regime)))
    return [
        ("Rates omit constant factors", (", with ", joined(fixed), " fixed") if fixed else "", "."),
        conditions and ("They assume ", conditions, "."),
    ]


def _caption(what: str, sweep: ParameterSweep) -> Inline:
    values = [equation(*pair) for pair in sweep.question.values.items()]
    return (what, " for ", joined(values), ".") if values else f"{what}."


def _lines(name: Inline, formula: Inline, order: Inline, *tuned: Inline) -> Iterator[Inline]:
    """A row as several, which leaves a long formula the width of the page."""
    yield name, "bound", formula
    yield name and "", "rate", order
    if tuned[0]:
        yield name and "", "tuned", (tuned[1], " at ", tuned[0])


def formula_sheet(sweep: ParameterSweep, rates: Sequence[tuple[Rates, Rates | None]]) -> Sheet:
    """A row for each bound: its formula, its rate and, if it has a parameter, its tuned rate."""
    rows = tuple(
        (
            name if isinstance(name, str | Styled) else None,
            formula_of(bound),
            _rate_cell(own),
            *_tuned_cells(tuned),
            bound.title or None,
        )
        for name, bound, (own, tuned) in zip(
            bound_names(sweep), sweep.question.bounds, rates, strict=True
        )
    )
    data = Grid(("Result", "Formula", "Rate", "Best choice", "Tuned rate", "Title"), rows)
    shown = Grid(data.header[:-1], tuple(row[:-1] for row in rows))
    if max(len(to_text(bound.expr)) for bound in sweep.question.bounds) > _LONG_FORMULA:
        shown = Grid(
            ("Result", "", "Formula"), tuple(line for row in rows for line in _lines(*row))
        )
    return _sheet(_caption("Bounds and their rates", sweep), shown, data, _conventions(sweep))


def rate_sheet(sweep: ParameterSweep, rates: Sequence[Sequence[Rates]]) -> Sheet:
    """A row for each combination of values, and a column of rates for each bound."""
    question = sweep.question
    rows = tuple(
        (*(value.expr for value in point.values()), *map(_rate_cell, row))
        for point, row in zip(sweep.points(), rates, strict=True)
    )
    headers, key = _headers(sweep)
    shown, data = (
        Grid((*map(symbol, sweep.lists), *x), rows) for x in (headers, bound_names(sweep))
    )
    tuning = question.over and ("They are tuned over ", joined(question.over), ".")
    notes = [key, *_conventions(sweep), tuning]
    return _sheet(_caption("The order of each bound", sweep), shown, data, notes)


def _gain_cell(gain: Gain | None) -> Inline:
    if gain is None:
        return None
    if gain.verdict == "unknown":
        return _UnknownCell.because(gain.reason)
    if gain.verdict == "smaller" and gain.factor is not None:
        return gain.factor
    return "none" if gain.verdict == "same" else gain.verdict or "varies"


def _summary_row(found: Improvement) -> _SummaryRow:
    result, rates = found.result, (_rate_cell(found.prior), _rate_cell(found.own))
    tuned, gain = _tuned_cells(found.tuned), _gain_cell(found.gain)
    return _SummaryRow(result.setting, *rates, *tuned, gain, result.id, result.improves)


def _origin(result: Result) -> Inline:
    return (
        Styled(result.id, "code"),
        (" against ", Styled(result.improves, "code")) if result.improves else "",
        ("; the paper takes ", _choice_cell(result.choices)) if result.choices else "",
    )


def summary_sheet(improvements: Sequence[Improvement]) -> Sheet:
    """For each setting the prior rate, the new one, and the gain."""
    results = [each.result for each in improvements]
    rows = tuple(map(_summary_row, improvements))
    data = Grid(tuple(name.replace("_", " ").capitalize() for name in _SummaryRow._fields), rows)
    shown = Grid(
        ("Setting", "Prior rate", "This paper", "Best choice", "Gain"),
        tuple(map(_SummaryRow.shown, rows)),
    )
    has_prior = any(result.improves for result in results)
    notes = [
        "Rates omit constant factors, with the confidence held fixed.",
        "A prior rate is at its best parameter, and this paper's at its own choice."
        * (has_prior and any(result.tune for result in results)),
        "The gain is the largest ratio of the prior rate to the best new one." * has_prior,
    ]
    title = results[0].paper.get("title")
    sheet = _sheet(f"Summary of “{title}”." if title else "Summary.", shown, data, notes)
    return replace(sheet, reasons=(Fields(tuple((x.setting, _origin(x)) for x in results)),))


def table_json(sheet: Sheet) -> dict[str, Any]:
    return {
        "caption": plain(sheet.caption),
        "columns": [csv_cell(name) for name in sheet.data.header],
        "rows": [[_cell_json(cell) for cell in row] for row in sheet.data.rows],
        "notes": list(map(plain, sheet.notes)),
    }


def _cell_json(cell: Inline) -> Any:
    if isinstance(cell, Decimal) and Decimal(str(float(cell))) == cell:
        return int(cell) if cell == cell.to_integral_value() else float(cell)
    return cell if cell is None or isinstance(cell, int) else csv_cell(cell)
