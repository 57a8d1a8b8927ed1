"""Reading a data file, in LIBSVM's format or delimited, or taking arrays."""

import math
import os
import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from boundcalc import limits
from boundcalc.errors import BoundcalcError
from boundcalc.files import decode
from boundcalc.simulation.data.dataset import (
    Dataset,
    check_cells,
    find_label,
    short,
    too_large,
    usual_label,
)
from boundcalc.simulation.data.delimited import read_delimited
from boundcalc.simulation.losses import Floats

_ROW = re.compile(r"[^\s,;:]+(\s+qid:\S+)?\s+\d+:[^\s;:]*(\s+\d+:|\s*$)")

_ARRAYS = "the data"
_PACKED = {
    b"PK\x03\x04": "a workbook or an archive. Save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook. Save the sheet as CSV",
    b"\x1f\x8b": "compressed. Unpack it first",
    b"BZh91AY": "compressed. Unpack it first",
    b"\xfd7zXZ": "compressed. Unpack it first",
}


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
    """Each row has a label, then `index:value` for each feature that is not zero."""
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


def read_bytes(name: str, content: bytes, label: str | int | None = None) -> Dataset:
    for start, what in _PACKED.items():
        if content.startswith(start):
            raise BoundcalcError(f"{name} is {what}.")
    text = decode(name, content)
    # Counting is quick, so a file past a limit is refused before it is parsed.
    rows = text.count("\n")
    if rows > limits.MAX_DATA_ROWS:
        raise too_large(name, f"{limits.MAX_DATA_ROWS:,} rows")

    def lines() -> Iterator[str]:
        return (_bounded(name, line[0]) for line in re.finditer(r".*\n|.+", text))

    if not any(line.strip() for line in lines()):
        raise BoundcalcError(f"{name} is empty. Give a file with rows of features and a label.")
    if not is_libsvm(lines()):
        return read_delimited(name, lines, rows, label)
    if label is not None and str(label) != "1":
        raise BoundcalcError(f"{name} is in LIBSVM's format, with the label first. Omit --label.")
    check_cells(name, text.count(":"))
    return read_libsvm(name, lines())


def _bounded(name: str, line: str) -> str:
    if len(line) > limits.MAX_DATA_ROW_LENGTH:
        raise BoundcalcError(
            f"{name} has a row of more than {limits.MAX_DATA_ROW_LENGTH:,} characters, the limit. "
            "Each example goes on a line of its own."
        )
    return line.rstrip("\x1a")  # Old DOS tools end a file with it.


def _read_file(path: Path, label: str | int | None) -> Dataset:
    try:
        with path.open("rb") as file:
            large = os.fstat(file.fileno()).st_size > limits.MAX_DATA_BYTES
            content = b"" if large else file.read(limits.MAX_DATA_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise BoundcalcError(
            f"Cannot read {path}: {cause.lower()}. Give a CSV, TSV or LIBSVM file."
        ) from None
    if large or len(content) > limits.MAX_DATA_BYTES:
        raise too_large(path.name, f"{limits.MAX_DATA_BYTES // 2**20} MiB")
    return read_bytes(path.name, content, label)


def _finite(table: Any, place: Callable[[int], str]) -> Floats:
    """The table as numbers. Rows and columns count from 1 in messages, as they do for files."""
    try:
        numbers = np.asarray(table.astype(np.complex128) if table.dtype.kind in "cO" else table)
        if not np.iscomplexobj(numbers) or not numbers.imag.any():
            real: Floats = numbers.real.astype(np.float64)
            if np.isfinite(real).all():
                return real
    except (TypeError, ValueError, OverflowError):
        pass
    for (row, column), cell in np.ndenumerate(table):
        try:
            fine = not complex(cell).imag and np.isfinite(complex(cell))
        except (TypeError, ValueError, OverflowError):
            fine = False
        if not fine:
            raise BoundcalcError(
                f"In the data, row {row + 1}, {place(column)}: {short(str(cell))} is missing or "
                "not a number. Correct it, or delete the row."
            )
    raise BoundcalcError("The data must be real numbers.")


def _as_array(value: Any) -> Any:
    try:
        return np.asarray(value)
    except ValueError:
        raise BoundcalcError("The rows of the data differ in length.") from None


def _split(data: Any, label: str | int | None) -> tuple[Any, Any]:
    if isinstance(data, tuple) and len(data) == 2:
        if label is not None:
            raise BoundcalcError("With data=(X, y) the labels are y. Leave out `label`.")
        return data[0], data[1]
    table = _as_array(data)
    if table.ndim != 2 or table.shape[1] < 2:
        raise BoundcalcError(
            "The data must be a path, a pair (X, y), or a table with features and a label column."
        )
    names = [str(name) for name in getattr(data, "columns", ())]
    width: int = table.shape[1]
    column = usual_label(names) if label is None else find_label("The table", label, names, width)
    column = width - 1 if column is None else column
    return np.delete(table, column, axis=1), table[:, column]


def _from_arrays(data: Any, label: str | int | None) -> Dataset:
    x, y = _split(data, label)
    x, y = scipy.sparse.csr_array(x) if scipy.sparse.issparse(x) else _as_array(x), _as_array(y)
    x, y = x[:, None] if x.ndim == 1 else x, y[:, 0] if y.shape[1:] == (1,) else y
    if x.ndim != 2 or y.shape != x.shape[:1]:
        raise BoundcalcError(
            f"X must have one row for each label in y, but their shapes are {x.shape}, {y.shape}."
        )
    check_cells("The array", x.size)
    if not scipy.sparse.issparse(x):
        x = _finite(x, lambda column: f"column {column + 1}")
    elif np.iscomplexobj(x) or not np.isfinite(x.data).all():
        raise BoundcalcError("The sparse matrix X has entries that are not finite real numbers.")
    if len(y) and all(isinstance(each, str) for each in y):
        classes, codes = np.unique(y, return_inverse=True)
        if not all(each.replace(".", "").lstrip("-").isdecimal() for each in classes):
            return Dataset(_ARRAYS, x, codes.astype(np.float64), tuple(map(str, classes)))
    return Dataset(_ARRAYS, x, _finite(y[:, None], lambda _: "label")[:, 0])


def read_data(data: Any, label: str | int | None = None) -> Dataset:
    """`data` is a path, a pair (X, y), or a table in which `label` names or numbers a column."""
    if isinstance(data, str | os.PathLike):
        return _read_file(Path(data), label)
    return _from_arrays(data, label)
