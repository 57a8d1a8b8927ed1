"""CSV and its kin: numbers as spreadsheets write them, the separator, titles and header."""

import csv
import math
import re
import sys
import unicodedata
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np

from boundcalc.errors import BoundcalcError
from boundcalc.simulation.data.dataset import Dataset, check_cells, find_label, short, usual_label

Mark: TypeAlias = Literal[".", ","]

MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", "–", "—", "."])

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}((,\d{2,3})*,\d{3}|([ ']\d{3})+)(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}((\.\d{3})+|([ ']\d{3})+)(,\d*)?"),
}
_TIDY = str.maketrans({"−": "-", "–": "-", "’": "'"} | dict.fromkeys("$€£¥\u200b\ufeff", ""))

Row = tuple[int, list[str]]  # the number of its line, and its cells

_SEPARATORS = ("\t", ";", "|", ",", " ")  # A comma is last but one: it may be a decimal mark.
_LOOK_AHEAD = 200
_LOOK_AHEAD_TEXT = 400_000

_ROW_NUMBERS = frozenset(["", "#", "id", "index", "unnamed: 0"])


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def read_word(cell: str) -> str:
    """One spelling of a text label, whatever its case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def read_number(cell: str, mark: Mark) -> float | None:
    """The finite number in a cell whose decimal mark is `mark`, or None."""
    text = cell.translate(_TIDY)
    if not text.isascii():  # Narrow spaces and wide digits, but not the 3 of 10³.
        text = "".join(c if c.isnumeric() else unicodedata.normalize("NFKC", c) for c in text)
    text, scale = text.strip().removeprefix("'"), 1.0
    if text.startswith("(") and text.endswith(")"):  # an accountant's negative
        text, scale = text[1:-1].strip(), -1.0
    if text.endswith("%"):
        text, scale = text[:-1].rstrip(), scale / 100
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^\d+\-{mark}]", "", text)
    if mark == ",":
        text = "" if "." in text else text.replace(",", ".")
    if len(text) > 400 or not _PLAIN.fullmatch(text):
        return {"true": 1.0, "false": 0.0}.get(text.casefold())
    value = float(text) * scale
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return read_number(cell, ".") is not None or read_number(cell, ",") is not None


def telling_mark(cells: Iterable[str]) -> tuple[Mark | None, str | None]:
    """The decimal mark that most cells demand, and a cell such as 1,234 that both can read."""
    votes = {".": 0, ",": 0}
    ambiguous = None
    for cell in cells:
        if "." not in cell and "," not in cell:
            continue
        point, comma = read_number(cell, "."), read_number(cell, ",")
        if (point is None) != (comma is None):
            votes["," if point is None else "."] += 1
        elif point != comma:
            ambiguous = ambiguous or cell
    if not any(votes.values()):
        return None, ambiguous
    return "," if votes[","] > votes["."] else ".", ambiguous


@dataclass(frozen=True)
class Layout:
    separator: str
    first_line: int  # of the data
    header: tuple[str, ...]  # empty if there is none
    width: int
    sample: tuple[list[str], ...]  # the first rows of data
    titles: int  # rows passed over above the header


def rows(name: str, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are neither blank nor comments, without their empty cells at the end."""
    if separator == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells and not _is_comment(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise BoundcalcError(
            f"{name}, row {reader.line_num}: {error}. Look for a quotation mark that is not closed."
        ) from None


def _is_comment(cells: Sequence[str]) -> bool:
    """`# text`, but not a header that starts with the column `#`, nor an error such as #N/A."""
    return cells[0].startswith("#") and (len(cells) == 1 or bool(re.match(r"# .*\S", cells[0])))


def _usual_width(table: Sequence[Row]) -> tuple[int, int]:
    """The most common width above one, and how many rows have it."""
    widths = Counter(len(cells) for _, cells in table if len(cells) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _fitness(table: Sequence[Row]) -> float:
    """The share of cells that are numbers, in rows of the usual width."""
    width, _ = _usual_width(table)
    numbers = sum(is_number(cell) for _, row in table if len(row) == width for cell in row[:50])
    return numbers / (min(width, 50) * len(table)) if width else 0.0


def _separator(name: str, lines: Sequence[str]) -> str:
    if declared := re.fullmatch(
        r'"?sep=([\t;|, :])"?[;,]*', lines[0].rstrip("\r\n"), re.IGNORECASE
    ):
        return declared[1]
    scores = {}
    for separator in _SEPARATORS:
        try:
            scores[separator] = _fitness(list(islice(rows(name, lines, separator), 40)))
        except BoundcalcError:
            scores[separator] = 0.0
    present = [s for s in _SEPARATORS if scores[s] > 0.75 * max(scores.values())]
    return present[0] if present else ","


def _is_header(cells: Sequence[str], body: Sequence[list[str]]) -> bool:
    """Whether the row has names where the rows below have numbers."""
    numeric = [cell for k, cell in enumerate(cells) if holds_numbers(body, k) and cell.strip()]
    names = sum(not is_number(cell) and not is_missing(cell) for cell in numeric)
    # pandas names columns 0, 1, 2, ...
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    counting = len(numbers) > 2 - names and numbers == list(map(str, range(len(numbers))))
    return 2 * names > len(numeric) or counting


def holds_numbers(body: Sequence[list[str]], column: int) -> bool:
    cells = [row[column] for row in body if column < len(row) and not is_missing(row[column])]
    return 2 * sum(map(is_number, cells[:40])) > len(cells[:40])


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_layout(name: str, lines: Iterable[str]) -> Layout:
    head, size = [], 0
    for line in islice(lines, 20 * _LOOK_AHEAD):
        head.append(line)
        size += len(line)
        if size > _LOOK_AHEAD_TEXT and len(head) > 5:
            break
    separator = _separator(name, head)
    table = list(islice(rows(name, head, separator), _LOOK_AHEAD))
    width, _ = _usual_width(table)
    if not any(is_number(cell) for _, cells in table for cell in cells):
        raise BoundcalcError(f"{name} has no rows of numbers. Give CSV, TSV or LIBSVM data.")
    if not width:
        raise BoundcalcError(
            f"{name} has no table with two columns or more. It needs features and a label, "
            "separated by commas, semicolons, tabs or spaces."
        )
    start, header = _top(name, table, width)
    sample = tuple(cells for _, cells in table[start:])
    width = max(width, len(header))
    return Layout(separator, table[start][0], header, width, sample, start - bool(header))


def _top(name: str, table: Sequence[Row], width: int) -> tuple[int, tuple[str, ...]]:
    """The place of the first row of data, and the header above it."""
    usual = [cells for _, cells in table if len(cells) == width]
    body = usual[1:][-40:] or usual
    filled = max(map(_filled, body))
    header: tuple[str, ...] = ()
    for start, (_, cells) in enumerate(table):
        has_words = any(not is_number(cell) and not is_missing(cell) for cell in cells)
        whole = len(cells) == width or (len(cells) > width and not any(map(is_number, cells)))
        if _is_header(cells, body) and whole and 2 * _filled(cells) >= filled:
            header = tuple(cell.strip() for cell in cells)
        elif header or not has_words or not _is_title(cells, body, width):
            return start, header
    raise BoundcalcError(f"{name} has no rows of numbers below its header.")


def _is_title(cells: Sequence[str], body: Sequence[list[str]], width: int) -> bool:
    """Whether a row with words in it cannot be a row of data with a cell or two amiss."""
    if abs(len(cells) - width) > 1 or len(cells) == 1:
        return True
    return _is_header(cells, body)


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
