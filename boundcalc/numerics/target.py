"""The values of one symbol for which a bound meets a target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.formula.intervals import enclose, holds
from boundcalc.formula.intervals_arithmetic import Arithmetic, signs
from boundcalc.formula.relation import Relation
from boundcalc.numerics.claim import Claim
from boundcalc.numerics.decimals import as_formula, to_decimal
from boundcalc.numerics.regions import DIGITS, Piece, domain, end_point, partition
from boundcalc.numerics.sweep import Axis, Integers, Reals

End = int | Decimal | None  # None: the range has no end on this side.


@dataclass(frozen=True)
class Solutions:
    """The `ranges` that meet the target, and their most useful end: the least or the largest."""

    ranges: tuple[tuple[End, End], ...]
    best: End = None
    side: Literal["least", "largest"] = "least"
    one_sided: bool = False  # Every allowed value beyond the best meets it, and no other.


def solutions(
    expr: sp.Expr, target: sp.Expr, x: sp.Symbol, whole: bool, assume: Sequence[Relation]
) -> Solutions:
    """Where `expr <= target`. Each end is rounded into its range.

    The best value is the largest for a bound that rises with x, and otherwise the least.

    >>> x = sp.Symbol("x", positive=True)
    >>> solutions(4 * x, sp.Rational(1, 5), x, False, ()).best
    Decimal('0.05')
    """
    axis = Integers(x) if whole else Reals(x)
    goal = Relation(expr, "<=", target)
    allowed = domain(expr, axis, assume)
    (claim,) = Claim.all_of(goal)
    conditions = (*assume, goal)
    good = [
        run for piece in allowed for run in _met(partition(claim, axis, piece), axis, conditions)
    ]
    if not good:
        return Solutions(())
    ends = (
        (
            None if piece.low is None else end_point(axis, piece.low, "up", conditions),
            None if piece.high is None else end_point(axis, piece.high, "down", conditions),
        )
        for piece in good
    )
    ranges = tuple(dict.fromkeys(ends))
    if good == allowed:
        rises = _rises(expr, axis, good[-1])
        return (
            Solutions(ranges, ranges[-1][1], "largest")
            if rises
            else Solutions(ranges, ranges[0][0])
        )
    if good[0].low == allowed[0].low and good[-1].high != allowed[-1].high:
        return Solutions(ranges, ranges[0][1], "largest", len(good) == 1)
    return Solutions(
        ranges, ranges[-1][0], "least", len(good) == 1 and good[0].high == allowed[-1].high
    )


def _met(pieces: list[Piece], axis: Axis, conditions: Sequence[Relation]) -> Iterator[Piece]:
    """The pieces that meet the target, and the points at which the bound only touches it."""
    for index, piece in enumerate(pieces):
        neighbours = pieces[max(index - 1, 0) : index + 2]
        if piece.holds:
            yield piece
        elif piece.holds is None and not any(other.holds for other in neighbours):
            assert piece.low is not None and piece.high is not None
            middle = (piece.low + piece.high) // 2
            near = to_decimal(enclose(axis.point(middle), {}, 256), DIGITS)
            sliver = {axis.x.name: (axis.point(piece.low), axis.point(piece.high))}
            if all(holds(r, {axis.x.name: as_formula(near)}) for r in conditions):
                yield Piece(middle, middle)
            elif not any(holds(r, sliver) is False for r in conditions):
                raise Undecided(f"the bound may just touch the target, near {axis.x} = {near}")


def _rises(expr: sp.Expr, axis: Axis, piece: Piece) -> bool:
    """Whether it is larger at the upper end. This only picks which end to report."""
    reach = 64 * axis.unit
    low = piece.low if piece.low is not None else (piece.high or 0) - reach
    high = piece.high if piece.high is not None else max(low, 0) + reach
    first, last = (enclose(expr, {axis.x.name: axis.point(k)}, 256).value for k in (low, high))
    return signs(Arithmetic(256).subtract(last, first))[0] > 0
