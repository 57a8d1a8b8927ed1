"""LIBSVM's format: a label, then `index:value` for each feature that is not zero."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import scipy.sparse

from boundcalc import limits
from boundcalc.errors import BoundcalcError
from boundcalc.simulation.data.dataset import Dataset, short

_ROW = re.compile(r"[^\s,;:]+(\s+qid:\S+)?\s+\d+:[^\s;:]*(\s+\d+:|\s*$)")


def _rows(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    stripped = (line.partition("#")[0].strip() for line in lines)
    return ((number, line) for number, line in enumerate(stripped, 1) if line)


def is_libsvm(lines: Iterable[str]) -> bool:
    return any(_ROW.match(line) for _, line in islice(_rows(lines), 50))


def _number(text: str) -> float | None:
    try:
        # The format has no marks for thousands, so a comma can only be a decimal mark.
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in text else None


def _entries(place: str, items: list[str]) -> dict[int, float]:
    entries: dict[int, float] = {}
    for column, item in enumerate(items, 2):
        index, _, text = item.partition(":")
        if index == "qid":
            continue
        value = _number(text)
        if not index.isdecimal() or len(index) > 12 or value is None:
            fault = "is not index:number. Correct it, or delete the row"
        elif int(index) > limits.MAX_DATA_COLUMNS:
            fault = f"has an index above {limits.MAX_DATA_COLUMNS:,}, the limit. Renumber them"
        elif int(index) in entries:
            fault = "repeats an index. Give each feature once"
        else:
            entries[int(index)] = value
            continue
        raise BoundcalcError(f"{place}, column {column}: {short(item)} {fault}.")
    return entries


def read_libsvm(name: str, lines: Iterable[str]) -> Dataset:
    y, values, indices, ends = array("d"), array("d"), array("q"), array("q", [0])
    for number, line in _rows(lines):
        first, *items = line.split()
        label = _number(first)
        if label is None:
            raise BoundcalcError(
                f"{name}, row {number}, column 1: {short(first)} is not a number. "
                "A row of a LIBSVM file starts with one numeric label."
            )
        entries = _entries(f"{name}, row {number}", items)
        y.append(label)
        values.extend(entries.values())
        indices.extend(entries)
        ends.append(len(values))
    parts = np.array(values), np.array(indices), np.array(ends)
    x = scipy.sparse.csr_array(parts, shape=(len(y), max(indices, default=0) + 1))
    return Dataset(name, x, np.array(y))
