"""Where the table is in a spreadsheet's text: its separator, title rows and header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from boundcalc.errors import BoundcalcError
from boundcalc.simulation.data.cells import is_missing, is_number

Row = tuple[int, list[str]]  # the number of its line, and its cells

_SEPARATORS = ("\t", ";", "|", ",", " ")  # A comma is last but one: it may be a decimal mark.
_LOOK_AHEAD = 200
_LOOK_AHEAD_TEXT = 400_000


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
