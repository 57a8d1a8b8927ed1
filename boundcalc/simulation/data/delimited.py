"""CSV, TSV and their kin."""

import math
import sys
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from boundcalc.errors import BoundcalcError
from boundcalc.simulation.data.cells import Mark, is_missing, read_number, read_word, telling_mark
from boundcalc.simulation.data.dataset import Dataset, check_cells, find_label, short, usual_label
from boundcalc.simulation.data.layout import Layout, Row, find_layout, holds_numbers, rows

_ROW_NUMBERS = frozenset(["", "#", "id", "index", "unnamed: 0"])


@dataclass(frozen=True)
class _Sheet:
    name: str
    layout: Layout
    mark: Mark

    def column(self, k: int) -> str:
        title = self.layout.header[k] if k < len(self.layout.header) else ""
        return f"column {k + 1}" + (f" ({short(title)})" if title else "")

    def present(self, row: Row, k: int) -> str:
        line, cells = row
        if k >= len(cells) or is_missing(cells[k]):
            raise BoundcalcError(
                f"{self.name}, row {line}, {self.column(k)}: the value is missing. "
                "Fill it in, or delete the row."
            )
        return cells[k].strip()

    def number(self, row: Row, k: int) -> float:
        cell = self.present(row, k)
        value = read_number(cell, self.mark)
        if value is not None:
            return value
        if read_number(cell, "," if self.mark == "." else ".") is not None:
            fix = f"The other cells have the decimal mark {self.mark!r}; write this one so too."
        elif holds_numbers(self.layout.sample, k):
            fix = "Correct it, or delete the row."
        else:
            fix = f"If it is a label, give --label {k + 1}; else delete the column or code it."
        raise BoundcalcError(
            f"{self.name}, row {row[0]}, {self.column(k)}: {short(cell)} is not a number. {fix}"
        )

    def numbers(self, row: Row, columns: Sequence[int]) -> list[float]:
        line, cells = row
        if len(cells) > self.layout.width:
            raise BoundcalcError(
                f"{self.name}, row {line}: it has {len(cells)} cells, where the other rows have "
                f"{self.layout.width}. A cell that holds the separator needs quotation marks."
            )
        # Most rows are plain. float() also takes 1_0, nan and inf, and 1.234 is for the full check.
        try:
            texts = [cells[k] for k in columns]
            joined = " ".join(texts)
            if "_" not in joined and not (self.mark == "," and "." in joined):
                plain = texts if self.mark == "." else (text.replace(",", ".") for text in texts)
                values = list(map(float, plain))
                if math.isfinite(sum(values)):
                    return values
        except (ValueError, IndexError):
            pass
        return [self.number(row, k) for k in columns]


def _decimal_mark(name: str, layout: Layout, body: Callable[[], Iterator[Row]]) -> Mark:
    mark, _ = telling_mark(cell for cells in layout.sample for cell in cells)
    if mark is not None:
        return mark
    doubt = None
    for line, cells in body():
        mark, ambiguous = telling_mark(cells)
        if mark is not None:
            return mark
        # Without a sign to the contrary, a point is a decimal mark unless semicolons separate.
        if ambiguous and not doubt and ("," in ambiguous or layout.separator == ";"):
            doubt = f"{name}, row {line}, column {cells.index(ambiguous) + 1}: {short(ambiguous)}"
    if doubt:
        raise BoundcalcError(
            f"{doubt} has either three decimals or a mark for thousands, and no other cell shows "
            "which. Save the numbers without marks for thousands, or with a fourth decimal."
        )
    return "."


def _columns(sheet: _Sheet, label: str | int | None) -> tuple[int, list[int], list[str]]:
    """The label's column, the features' columns, and notes on what was chosen."""
    layout, notes = sheet.layout, []
    names = list(layout.header) + [""] * layout.width
    used = [
        k
        for k in range(layout.width)
        if names[k] or any(k < len(cells) and cells[k].strip() for cells in layout.sample)
    ]
    index = used[0] if layout.header and names[used[0]].casefold() in _ROW_NUMBERS else None
    if label is not None:
        target = find_label(sheet.name, label, layout.header, layout.width)
    else:
        words = [k for k in used if k != index and not holds_numbers(layout.sample, k)]
        usual = usual_label(layout.header)
        target = usual if usual is not None else words[-1] if words else used[-1]
        notes.append(f"The label is {sheet.column(target)}; --label chooses another.")
    if index is not None and index != target:
        notes.append(f"The rows are named in {sheet.column(index)}, which is left out.")
    if layout.titles:
        notes.append(f"The data start in row {layout.first_line}, below a title.")
    features = [k for k in used if k not in (target, index)]
    if not features:
        raise BoundcalcError(f"{sheet.name} has no column of features beside its label.")
    return target, features, notes


def read_delimited(
    name: str, lines: Callable[[], Iterator[str]], length: int, label: str | int | None
) -> Dataset:
    """`lines` starts the file anew at each call; `length` is their number."""
    layout = find_layout(name, lines())
    check_cells(name, length * layout.width)

    def body() -> Iterator[Row]:
        for line, cells in rows(name, lines(), layout.separator):
            # Files that were joined end to end repeat their header.
            if line >= layout.first_line and tuple(cells) != layout.header:
                yield line, cells

    sheet = _Sheet(name, layout, _decimal_mark(name, layout, body))
    target, features, notes = _columns(sheet, label)
    numeric = holds_numbers(layout.sample, target)
    x, y, words = array("d"), array("d"), []
    for row in body():
        x.extend(sheet.numbers(row, features))
        if numeric:
            y.extend(sheet.numbers(row, (target,)))
        else:
            words.append(sys.intern(read_word(sheet.present(row, target))))
    classes = tuple(sorted(set(words)))
    y.extend(map({word: k for k, word in enumerate(classes)}.__getitem__, words))
    return Dataset(name, np.array(x).reshape(-1, len(features)), np.array(y), classes, tuple(notes))
