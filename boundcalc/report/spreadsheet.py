"""A grid as CSV, with plain numbers and with formulas that read back into the tool."""

import csv
import io
from decimal import Decimal

from boundcalc.report.characters import printable
from boundcalc.report.document import BigO, Grid, Inline, leaves
from boundcalc.report.numbers import Number
from boundcalc.syntax import to_python


def _leaf(leaf: Inline) -> str:
    if isinstance(leaf, str):
        return printable(leaf).replace(" ≍ ", " = ")  # A choice, as the command line takes it.
    if isinstance(leaf, Number):
        is_plain = isinstance(leaf, Decimal) and 0 <= leaf.adjusted() < 16
        return f"{leaf:f}" if is_plain else str(leaf)
    return to_python(leaf.expr if isinstance(leaf, BigO) else leaf)


def cell(content: Inline) -> str:
    return "".join(_leaf(leaf) for leaf, _ in leaves(content))


def _guarded(content: Inline) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = cell(content)
    runs = text.lstrip().startswith(("=", "+", "-", "@")) and not isinstance(content, Number)
    return "'" + text if runs else text


def render(grid: Grid) -> str:
    buffer = io.StringIO()
    rows = (map(_guarded, row) for row in (grid.header, *grid.rows))
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue().removesuffix("\n")
