"""Weights y ≥ 0 with Σ y·column = target, by the first phase of the simplex method.

A run in floating point finds which columns matter, and an exact run on those gives the weights.

>>> columns = [{"x": 1}, {"x": 1, "y": -1}, {"y": 2}]
>>> weights(columns, {"x": Fraction(1), "y": Fraction(-1, 3)}, Ring())
{0: Fraction(2, 3), 1: Fraction(1, 3)}
"""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from boundcalc.checker.polynomials import Ring

Vector = Mapping[Any, Any]

_TARGET = -1  # The key of the right side in a row.
_FEW = 12  # Columns, for which the exact run alone is quick.
_GREEDY_PIVOTS = 60  # After these comes Bland's rule, which cannot cycle.


def weights(columns: Sequence[Vector], target: Vector, ring: Ring) -> dict[int, Fraction] | None:
    """The weights that are not 0, by the index of their column."""
    chosen = dict(enumerate(columns))
    if len(columns) > _FEW:
        *rough, right = (_in_floats(vector) for vector in (*columns, target))
        if (basis := _solved(dict(enumerate(rough)), right, 1e-9, ring)) is None:
            return None
        chosen = {j: c for j, c in chosen.items() if j in basis or len(c) == 1}
    found = _solved(chosen, target, 0, ring)
    return None if found is None else {j: Fraction(y) for j, y in sorted(found.items()) if y}


def _in_floats(vector: Vector) -> Vector:
    scale = max(map(abs, vector.values()), default=1)
    return {key: float(x / scale if scale > 1e9 else x) for key, x in vector.items()}


def _solved(
    columns: Mapping[int, Vector], target: Vector, tolerance: float, ring: Ring
) -> dict[int, Any] | None:
    table: dict[Hashable, dict[int, Any]] = {}
    for j, column in (*columns.items(), (_TARGET, target)):
        for key, x in column.items():
            x = x if tolerance else Fraction(x)
            table.setdefault(key, {})[j] = -x if target.get(key, 0) < 0 else x
    rows, basis = list(table.values()), dict[int, int]()
    for i, row in enumerate(rows):  # A column with one entry is a slack variable.
        slack = next((j for j in row if j >= 0 and len(columns[j]) == 1 and row[j] > 0), None)
        if slack is not None:
            rows[i], basis[i] = {j: x / row[slack] for j, x in row.items()}, slack
    owed: dict[int, Any] = {}  # The sum of the rows that have no basic variable yet.
    for row in (row for i, row in enumerate(rows) if i not in basis):
        _subtract(owed, row, -1, tolerance)
    for pivots in range(20 * len(rows) + 1):
        if owed.get(_TARGET, 0) <= tolerance:
            return {j: rows[i].get(_TARGET, 0) for i, j in basis.items()}
        useful = [j for j, x in owed.items() if x > tolerance and j >= 0]
        if not useful:
            break
        j = max(useful, key=owed.__getitem__) if pivots < _GREEDY_PIVOTS else min(useful)
        if not (blocking := [i for i, row in enumerate(rows) if row.get(j, 0) > tolerance]):
            break
        i = min(blocking, key=lambda i: (rows[i].get(_TARGET, 0) / rows[i][j], basis.get(i, -1)))
        rows[i], basis[i] = {k: x / rows[i][j] for k, x in rows[i].items()}, j
        others = [row for row in (*rows, owed) if j in row and row is not rows[i]]
        ring.spend(1 + len(others) * len(rows[i]) // (16 if tolerance else 1))
        for row in others:
            _subtract(row, rows[i], row[j], tolerance)
    return None


def _subtract(row: dict[int, Any], other: Vector, scale: Any, tolerance: float) -> None:
    for j, x in other.items():
        row[j] = left = row.get(j, 0) - scale * x
        if -tolerance <= left * 1000 <= tolerance:
            del row[j]
