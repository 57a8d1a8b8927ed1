"""Where on its axis a claim holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.formula.intervals import enclose, holds
from boundcalc.formula.relation import Relation
from boundcalc.numerics.claim import Claim
from boundcalc.numerics.decimals import Toward, as_formula, to_decimal
from boundcalc.numerics.sweep import Axis, Sweep, holds_at
from boundcalc.numerics.tail import integer_tail, tail

DIGITS = 15  # A double keeps every decimal this short.

_MOST_PIECES = 400
_WIDEST_GAP = 1 << 28  # positions of the real axis: a relative width below 10^−13
_FARTHEST_LOG = 1 << 56  # of a real number; its power of ten must fit a Decimal.


@dataclass(frozen=True)
class Piece:
    """Positions from `low` to `high` (None: no end) on which a claim `holds` or fails.

    Between real pieces lies a sliver, on which `holds` is None.
    """

    low: int | None
    high: int | None
    holds: bool | None = True


def partition(claim: Claim, axis: Axis, within: Piece) -> list[Piece]:
    """Pieces that cover `within`, in rising order."""
    pieces: list[Piece] = []
    top, bottom = within.high, within.low
    if top is None:
        verdict, top = far_out(claim, axis, 1)
        top = top if bottom is None else max(top, bottom)
        pieces.append(Piece(top, None, verdict))
    lowest = []
    if bottom is None:
        verdict, bottom = far_out(claim, axis, -1)
        bottom = min(bottom, top)
        lowest.append(Piece(None, bottom, verdict))
    merged: list[Piece] = []
    for piece in reversed([*pieces, *_downward(claim, axis, top, bottom), *lowest]):
        if merged and merged[-1].holds == piece.holds:
            piece = replace(piece, low=merged.pop().low)
        merged.append(piece)
    return merged


def runs(claims: Iterable[Claim], axis: Axis, within: list[Piece]) -> list[Piece]:
    """The parts of `within` on which all the claims are certified."""
    for claim in claims:
        within = [part for piece in within for part in partition(claim, axis, piece) if part.holds]
    return within


def domain(expr: sp.Expr, axis: Axis, assume: Iterable[Relation]) -> list[Piece]:
    """Where the assumptions hold and `expr` has a value."""
    claims = [claim for relation in assume for claim in Claim.all_of(relation)]
    allowed = runs(claims, axis, [Piece(1 if axis.whole else None, None)])
    if not allowed:
        raise BoundcalcError(f"No range of {axis.x} meets the assumptions. Loosen one of them.")
    defined = runs([Claim(sp.Mul(0, expr, evaluate=False), False)], axis, allowed)
    if not defined:
        raise BoundcalcError(f"The formula has no real value on any allowed range of {axis.x}.")
    return defined


def far_out(claim: Claim, axis: Axis, direction: int) -> tuple[bool, int]:
    """The verdict at the upper (1) or lower (-1) end of the axis, and where it sets in."""
    x = axis.x
    found = (
        integer_tail(claim, x, True) if axis.whole else tail(claim, x, sp.exp(direction * x), False)
    )
    if found.start is None or (not axis.whole and found.start > _FARTHEST_LOG):
        side = "large" if direction > 0 else "small"
        raise Undecided(f"what happens for {side} {x} sets in too far out to be written down")
    return found.holds, direction * found.start * axis.unit


def end_point(axis: Axis, k: int, inward: Toward, conditions: Iterable[Relation]) -> int | Decimal:
    """The end of a run as a short number that meets `conditions`: 0.05, not 0.0499999999999999."""
    if axis.whole:
        return k
    end = enclose(axis.point(k), {}, 256)
    nearest = to_decimal(end, DIGITS)
    point = {axis.x.name: as_formula(nearest)}
    return nearest if all(holds(r, point) for r in conditions) else to_decimal(end, DIGITS, inward)


def _downward(claim: Claim, axis: Axis, top: int, bottom: int) -> Iterator[Piece]:
    sweeps = {True: Sweep(claim, axis), False: Sweep(claim.opposite(), axis, or_undefined=True)}
    gap = 1
    for _ in range(_MOST_PIECES):
        verdict = holds_at(claim, axis, top)
        reach = top + 1 if verdict is None else sweeps[verdict].descend(top, bottom)
        if reach <= top:
            yield Piece(reach, top, verdict)
        if min(reach, top) <= bottom and (reach <= top or not axis.whole):
            return
        gap = 1 if axis.whole or top - reach > _WIDEST_GAP else 16 * gap
        if gap > _WIDEST_GAP or (axis.whole and reach > top):
            raise Undecided(f"the two sides could not be told apart for some {axis.x}")
        reach = min(reach, top)
        top = max(bottom, reach - gap)
        if not axis.whole:
            yield Piece(top, reach, None)
    raise Undecided(f"the two sides cross more than {_MOST_PIECES} times as {axis.x} varies")
