"""The summary of a paper: for each setting the earlier rate, the new one, and the gain."""

from dataclasses import replace
from typing import NamedTuple

import sympy as sp

from boundcalc.api.compare import compare
from boundcalc.api.table_rates import Open, TunedRow, choice_cell, rate_cell, sheet_of, tuned_cells
from boundcalc.api.value_grid import ValueGrid
from boundcalc.catalog import Catalog, Result
from boundcalc.catalog.library import own_ids
from boundcalc.errors import BoundcalcError
from boundcalc.report.document import Fields, Grid, Inline, Styled
from boundcalc.report.sheet import Sheet


class _Row(NamedTuple):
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


def _best(result: Result) -> TunedRow:
    survey = ValueGrid.of([result], {})
    tuned = tuned_cells(survey, result, {})
    return TunedRow(None, rate_cell(survey, result, {})) if tuned.rate is None else tuned


def _gain(result: Result, earlier: Result, new: Inline, old: Inline) -> Inline:
    if not (isinstance(new, sp.Expr) and isinstance(old, sp.Expr)):
        return None
    # The rates alone would lose the variables and the assumptions of their results.
    sides = (replace(x, expr=rate, explicit=False) for x, rate in ((result, new), (earlier, old)))
    answer = compare(*sides, timeout=None)
    if answer.verdict == "unknown":
        return Open.because(answer.reason)
    if answer.verdict == "smaller" and answer.gain is not None:
        return answer.gain
    return "none" if answer.verdict == "same" else answer.verdict or "varies"


def _row(result: Result) -> _Row:
    new = _best(result)
    own = new.rate
    if result.tune and result.choices:
        chosen = ValueGrid.of([result], result.choices)
        own = rate_cell(chosen, chosen.question.bounds[0], {})
    old = gain = None
    if result.improves:
        earlier = result.catalog[result.improves]
        old = _best(earlier).rate
        gain = _gain(result, earlier, new.rate, old)
    tuned = new if new.choice else TunedRow()
    return _Row(result.setting, old, own, *tuned, gain, result.id, result.improves)


def _origin(result: Result) -> Inline:
    return (
        Styled(result.id, "code"),
        (" against ", Styled(result.improves, "code")) if result.improves else "",
        ("; the paper takes ", choice_cell(result.choices)) if result.choices else "",
    )


def summary_sheet(catalog: Catalog) -> Sheet:
    """A row for each result with a `setting`: those of the user's files, if any were loaded."""
    ids = own_ids(catalog)
    results = [catalog[id_] for id_ in ids if "setting" in catalog.summary(id_)]
    if not results:
        raise BoundcalcError(
            f"No result of {', '.join(catalog.files)} has the key `setting`, so there is no "
            f"summary. Add it, or name the bounds to tabulate: {' '.join(ids[:3])}"
        )
    rows = tuple(map(_row, results))
    data = Grid(tuple(name.replace("_", " ").capitalize() for name in _Row._fields), rows)
    shown = Grid(
        ("Setting", "Prior rate", "This paper", "Best choice", "Gain"), tuple(map(_Row.shown, rows))
    )
    has_prior = any(result.improves for result in results)
    notes = [
        "Rates omit constant factors, with the confidence held fixed.",
        "A prior rate is at its best parameter, and this paper's at its own choice."
        * (has_prior and any(result.tune for result in results)),
        "The gain is the largest ratio of the prior rate to the best new one." * has_prior,
    ]
    title = results[0].paper.get("title")
    sheet = sheet_of(f"Summary of “{title}”." if title else "Summary.", shown, data, notes)
    return replace(sheet, reasons=(Fields(tuple((x.setting, _origin(x)) for x in results)),))
