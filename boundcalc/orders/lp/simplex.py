"""The simplex method in integers, for systems on which elimination would make too many rows."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from boundcalc.orders.lp.elimination import Row


def solve(rows: Sequence[Row]) -> dict[Any, Fraction] | list[Row]:
    """Values that meet every row, or else a few rows that contradict each other.

    It looks for weights y ≥ 0 with Σ y·row = 0 that put as much as possible on the strict rows.
    If none can, the dual solution meets the rows (Farkas).
    """
    unknowns = list(dict.fromkeys(x for row in rows for x in row.coefficients))
    count = len(rows)
    # After the weights, one column for each equation records the dual solution.
    table = [
        [row.coefficients.get(x, 0) for row in rows] + [int(x == y) for y in unknowns]
        for x in unknowns
    ]
    table.append([-int(row.strict) for row in rows] + [0] * len(unknowns))
    basis: dict[int, int] = {}
    scale = 1
    for i in range(len(unknowns)):
        if (column := next((j for j in range(count) if table[i][j]), None)) is not None:
            basis[i], scale = column, _pivot(table, i, column, scale)
    # Every step is degenerate, so Bland's rule is needed to end.
    while (column := next((j for j in range(count) if table[-1][j] < 0), None)) is not None:
        blocking = [i for i in basis if table[i][column] > 0]
        if not blocking:
            return [rows[column], *(rows[j] for i, j in basis.items() if table[i][column])]
        i = min(blocking, key=basis.__getitem__)
        basis[i], scale = column, _pivot(table, i, column, scale)
    return {x: Fraction(value) for x, value in zip(unknowns, table[-1][count:], strict=True)}


def _pivot(table: list[list[int]], i: int, column: int, scale: int) -> int:
    """Bareiss's step: every entry stays an integer, over the positive scale that is returned."""
    if table[i][column] < 0:
        table[i] = [-entry for entry in table[i]]
    pivot, line = table[i][column], table[i]
    for k, other in enumerate(table):
        if k != i:
            factor = other[column]
            table[k] = [(a * pivot - factor * b) // scale for a, b in zip(other, line, strict=True)]
    return pivot
