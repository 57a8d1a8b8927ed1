"""Tables for a paper."""

import os
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, TypeAlias

from boundcalc import catalog
from boundcalc.api.answer import ANSWERED, UNDECIDED, Answer
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, whole
from boundcalc.api.public import public
from boundcalc.api.table_rates import formula_sheet, rate_sheet
from boundcalc.api.table_summary import summary_sheet
from boundcalc.api.table_values import value_sheet, wants_values
from boundcalc.api.value_grid import Labels, ValueGrid
from boundcalc.catalog.formulas import named
from boundcalc.errors import BoundcalcError, Undecided, require_type
from boundcalc.files import output_path, write_atomically
from boundcalc.limits import MAX_TABLE_DIGITS
from boundcalc.report import latex, markdown, spreadsheet
from boundcalc.report.document import Document, Inline
from boundcalc.report.sheet import Sheet
from boundcalc.report.wrapping import plain
from boundcalc.timeout import DEFAULT_TIMEOUT, within

Format: TypeAlias = Literal["latex", "markdown", "csv"]

_FORMATS: dict[str, Format] = {".tex": "latex", ".md": "markdown", ".csv": "csv"}


@dataclass(frozen=True, repr=False)
class Table(Answer):
    """`str()` gives it in its `format`, or as text if it has none."""

    _sheet: Sheet
    format: Format | None
    label: str | None
    standalone: bool

    def _json(self) -> dict[str, Any]:
        sheet = self._sheet
        return {
            "caption": plain(sheet.caption),
            "columns": [spreadsheet.cell(name) for name in sheet.data.header],
            "rows": [[_json(cell) for cell in row] for row in sheet.data.rows],
            "notes": list(map(plain, sheet.notes)),
            "format": self.format,
            "text": str(self),
            **({"reason": self.reason} if self.reason else {}),
        }

    def to_latex(self, *, explain: bool = False) -> str:
        """A table environment that needs booktabs and amsmath, or with `standalone` a document."""
        body = self._sheet.floats(self.label)
        if explain and self._sheet.reasons:
            body += "\n\n" + latex.render(self._sheet.reasons)
        return latex.standalone(body) if self.standalone else body

    def to_markdown(self) -> str:
        """A pipe table, with formulas between dollar signs."""
        return markdown.render(self._document(False))

    def to_csv(self) -> str:
        """One fact a cell. The formulas are in Python's syntax."""
        return spreadsheet.render(self._sheet.data)

    def __str__(self) -> str:
        writers = {"latex": self.to_latex, "markdown": self.to_markdown, "csv": self.to_csv}
        return writers[self.format]() if self.format else repr(self)

    @property
    def reason(self) -> str | None:
        """What left the table, or a cell of it, undecided."""
        return self._sheet.stopped

    @property
    def exit_status(self) -> int:
        return UNDECIDED if self.reason else ANSWERED

    def _document(self, explain: bool) -> Document:
        return self._sheet.document(explain)


def _json(cell: Inline) -> Any:
    if isinstance(cell, Decimal) and Decimal(str(float(cell))) == cell:
        return int(cell) if cell == cell.to_integral_value() else float(cell)
    return cell if cell is None or isinstance(cell, int) else spreadsheet.cell(cell)


def _format(given: str | None, output: Path | None, standalone: bool) -> Format | None:
    require_type("format", given, str | None, "latex, markdown or csv")
    require_type("standalone", standalone, bool, "True or False")
    if given not in (None, *_FORMATS.values()):
        raise BoundcalcError(f"The format must be latex, markdown or csv, not {given!r}.")
    wanted = given or (_FORMATS.get(output.suffix.lower()) if output else None)
    if standalone and wanted not in (None, "latex"):
        raise BoundcalcError(f"--standalone writes a LaTeX document, so it cannot be {wanted}.")
    if output and not (wanted or standalone or output.suffix in ("", ".txt")):
        raise BoundcalcError(f"Give --format, or end the name {output} in .tex, .md or .csv.")
    return "latex" if standalone else wanted


def _check_texts(caption: str | None, label: str | None) -> None:
    require_type("caption", caption, str | None, "a text")
    require_type("label", label, str | None, "a text")
    if label is not None and not re.fullmatch(r"[\w:./+ -]+", label, re.ASCII):
        raise BoundcalcError(
            f"The label {label!r} cannot be a key for LaTeX. Use ASCII letters, digits and :_.-/+, "
            "as in tab:rates."
        )


@public()
def table(
    *bounds: Bound,
    format: Format | None = None,
    over: Names = None,
    names: Labels = None,
    digits: int = 3,
    caption: str | None = None,
    label: str | None = None,
    standalone: bool = False,
    output: str | os.PathLike[str] | None = None,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Any,
) -> Table:
    """Tabulate bounds, or with none, summarise the catalog or the files in `load`.

    Bounds get their formulas and rates, tuned `over` some parameters. If every symbol has a value
    they get their values, rounded up to `digits`. A value may be a list, or a range "1e2..1e12".
    `names` replace the ids. With `output`, the table is also written to that file.

    >>> print(table("lemB2", "1/sqrt(n)", n=[16, 900], sigma=0.5, L=1, format="csv"))
    n,lemB2,1/sqrt(n),best,vacuous
    16,1,0.25,1/sqrt(n),lemB2
    900,0.0178,0.0334,lemB2,
    """
    form = _format(format, None if output is None else output_path(output), standalone)
    _check_texts(caption, label)
    digits = whole("digits", digits, 1, MAX_TABLE_DIGITS)
    given = named(values, symbols)

    def compute() -> Sheet:
        if not bounds:
            if given or assume or vars or over or names:
                raise BoundcalcError(
                    "The summary takes no values, --assume, --vars, --over or --names. Name the "
                    "bounds to tabulate, as in: table thm1 prior gamma=1/n"
                )
            return summary_sheet(catalog.load(load))
        survey = ValueGrid.of(bounds, given, names, assume=assume, vars=vars, load=load, over=over)
        if wants_values(survey):
            return value_sheet(survey, digits)
        return rate_sheet(survey) if survey.sweeps else formula_sheet(survey)

    try:
        sheet = within(timeout, compute)
    except Undecided as reason:
        sheet = Sheet.undecided(str(reason))
    answer = Table(replace(sheet, caption=caption or sheet.caption), form, label, standalone)
    if output is not None and not answer.reason:
        write_atomically(output, f"{answer}\n".encode(errors="backslashreplace"))
    return answer
