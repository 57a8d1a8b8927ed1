"""Fourier–Motzkin elimination on integers. The systems here have a handful of sparse rows."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.orders.forms.monomials import tidy
from boundcalc.orders.setting import Stuck

_MOST_ROWS = 20_000
_ZERO = Fraction(0)


class TooManyRows(Stuck):
    def __init__(self) -> None:
        super().__init__("the assumptions tie too many quantities together")


class Row(NamedTuple):
    """Σ coefficient · unknown ≥ 0, or > 0."""

    coefficients: dict[Any, int]
    strict: bool
    origin: Any  # what the caller said, or the Step that made it
    sources: int = 0  # a bit for each of the caller's rows that went into it

    def holds_at(self, values: Mapping[Any, int | Fraction]) -> bool:
        total: int | Fraction = 0
        for x, c in self.coefficients.items():
            if x in values:
                total += c * values[x]
        return total > 0 or (total == 0 and not self.strict)


class RowCombination(NamedTuple):
    rising: Row
    falling: Row
    unknown: Any


class Endpoint(NamedTuple):
    value: Fraction
    strict: bool


Chooser = Callable[[Endpoint | None, Endpoint | None], Fraction]


@dataclass
class Elimination:
    """A row that says 0 > 0, or else the projection; and the rows that each step eliminated."""

    contradiction: Row | None = None
    remaining: list[Row] = field(default_factory=list)
    stages: list[tuple[Any, list[Row]]] = field(default_factory=list)

    def solution(self, choose: Chooser, start: Mapping[Any, Fraction]) -> dict[Any, Fraction]:
        """A solution by back-substitution, given `start` for the unknowns that were kept."""
        values = dict(start)
        for unknown, rows in reversed(self.stages):
            lows, highs = list[Endpoint](), list[Endpoint]()
            for row in rows:
                above, below = 0, 1  # The rest of the row, as a fraction that is reduced once.
                for x, c in row.coefficients.items():
                    if value := values.get(x):
                        p, q = value.as_integer_ratio()
                        above, below = above * q + c * p * below, below * q
                own = row.coefficients[unknown]
                end = Fraction(-above, below * own) if above else _ZERO
                (lows if own > 0 else highs).append(Endpoint(end, row.strict))
            high = min(highs, key=lambda end: (end.value, not end.strict), default=None)
            values[unknown] = choose(max(lows, default=None), high)
        return values


def row_of(coefficients: Mapping[Any, Fraction], strict: bool, origin: Any) -> Row:
    scale = math.lcm(*(c.denominator for c in coefficients.values()))
    whole = {x: c.numerator * (scale // c.denominator) for x, c in coefficients.items() if c}
    return Row(whole, strict, origin)


def eliminate(
    rows: Sequence[Row],
    keep: Collection[Hashable] = (),
    last: Collection[Hashable] = (),
    most: int = _MOST_ROWS,
) -> Elimination:
    """Eliminate every unknown that is not in `keep`, those in `last` after the others."""
    result = Elimination()
    current = [Row(r.coefficients, r.strict, r.origin, 1 << i) for i, r in enumerate(rows)]
    while True:
        result.contradiction = next((r for r in current if r.strict and not r.coefficients), None)
        counts: dict[Any, list[int]] = {}
        for row in current:
            for x, c in row.coefficients.items():
                counts.setdefault(x, [0, 0])[c > 0] += 1
        unknowns = [x for x in counts if x not in keep]
        if result.contradiction or not unknowns:
            result.remaining = current
            return result
        unknown = min(unknowns, key=lambda x: (x in last, counts[x][0] * counts[x][1]))
        if math.prod(counts[unknown]) > most:
            raise TooManyRows
        involved = [row for row in current if unknown in row.coefficients]
        result.stages.append((unknown, involved))
        current = [row for row in current if unknown not in row.coefficients]
        current += _combinations(involved, unknown, len(result.stages) + 1)


def _combinations(rows: list[Row], unknown: Any, most_sources: int) -> list[Row]:
    made = {}
    for rising in (row for row in rows if row.coefficients[unknown] > 0):
        for falling in (row for row in rows if row.coefficients[unknown] < 0):
            sources = rising.sources | falling.sources
            # Chernikov: after k eliminations, a row made of more than k + 1 is redundant.
            if sources.bit_count() > most_sources or sources in made:
                continue
            up, down = rising.coefficients, falling.coefficients
            a, b = -down[unknown], up[unknown]
            sums = {x: a * up.get(x, 0) + b * down.get(x, 0) for x in up | down}
            divisor = math.gcd(*sums.values())
            made[sources] = Row(
                {x: c // divisor for x, c in sums.items() if c},
                rising.strict or falling.strict,
                RowCombination(rising, falling, unknown),
                sources,
            )
    return list(made.values())


def nearest_zero(low: Endpoint | None, high: Endpoint | None) -> Fraction:
    """A value in the interval: zero if it is inside, or else one at or near the closer end."""
    for end, other, step in ((low, high, 1), (high, low, -1)):
        if end is not None and (end.value.numerator * step > 0 or (end.strict and not end.value)):
            if not end.strict:
                return end.value
            return end.value + step if other is None else (end.value + other.value) / 2
    return _ZERO


def origins(row: Row) -> list[Any]:
    """The origins of the caller's rows that went into `row`."""
    if not isinstance(row.origin, RowCombination):
        return [row.origin]
    return list(dict.fromkeys(origins(row.origin.rising) + origins(row.origin.falling)))


def weights(row: Row, exact: Callable[[Any, Any], sp.Expr]) -> dict[Any, sp.Expr]:
    """The Farkas multipliers: the multiples of the caller's rows that add up to `row`, by origin.

    The elimination ran on one sample of the constants. This repeats its steps on the symbolic
    coefficients `exact(origin, unknown)`, which gives weights for all constants near the sample.
    """
    if not isinstance(row.origin, RowCombination):
        return {row.origin: sp.S.One}
    up, down = weights(row.origin.rising, exact), weights(row.origin.falling, exact)
    b, a = (
        sum(weight * exact(origin, row.origin.unknown) for origin, weight in part.items())
        for part in (up, down)
    )
    return {x: tidy(b * down.get(x, 0) - a * up.get(x, 0)) for x in up | down}
