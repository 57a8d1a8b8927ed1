"""Where on its axis a claim holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr.enclosure import holds
from boundcalc.expr.relation import Relation
from boundcalc.numerics.claim import SignCondition
from boundcalc.numerics.tail import integer_tail, tail
from boundcalc.numerics.thresholds.sweep import Axis, Sweep, holds_at

_MOST_PIECES = 400
_WIDEST_GAP = 1 << 28  # positions of the real axis: a relative width below 10^−13
_FARTHEST_LOG = 1 << 56  # of a real number; its power of ten must fit a Decimal.


@dataclass(frozen=True)
class Piece:
    """Positions from `low` to `high` (None: no end) on which a claim `holds` or fails.

    Between real pieces lies a sliver, on which `holds` is None. If the claim is known to hold at
    one point of a sliver, that is `exact`.
    """

    low: int | None
    high: int | None
    holds: bool | None = True
    exact: sp.Expr | None = None

    def spans(self, axis: Axis, point: sp.Expr, margin: int = 0) -> bool:
        """Whether the point is certainly in the piece, or within `margin` positions of it."""
        low = sp.S.Zero if self.low is None else axis.point(self.low - margin)
        high = point if self.high is None else axis.point(self.high + margin)
        return bool(holds(Relation(low, "<=", point)) and holds(Relation(point, "<=", high)))


def partition(claim: SignCondition, axis: Axis, within: Piece) -> list[Piece]:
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
    return merged(reversed([*pieces, *_downward(claim, axis, top, bottom), *lowest]))


def merged(pieces: Iterable[Piece]) -> list[Piece]:
    """Rising pieces, with neighbours of one verdict joined."""
    joined: list[Piece] = []
    for piece in pieces:
        if joined and joined[-1].holds == piece.holds:
            piece = replace(piece, low=joined.pop().low)
        joined.append(piece)
    return joined


def far_out(claim: SignCondition, axis: Axis, direction: int) -> tuple[bool, int]:
    """The verdict at the upper (1) or lower (-1) end of the axis, and where it sets in."""
    x = axis.x
    found = (
        integer_tail(claim, x, True) if axis.whole else tail(claim, x, sp.exp(direction * x), False)
    )
    if found.start is None or (not axis.whole and found.start > _FARTHEST_LOG):
        side = "large" if direction > 0 else "small"
        raise Undecided(f"what happens for {side} {x} sets in too far out to be written down")
    return found.holds, direction * found.start * axis.unit


def _downward(claim: SignCondition, axis: Axis, top: int, bottom: int) -> Iterator[Piece]:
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
