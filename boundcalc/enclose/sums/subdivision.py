"""Adaptive subdivision of a range: improve the piece with the largest error until all are small."""

import heapq
import itertools
import math

from boundcalc.enclose.arithmetic import EVERYTHING, ONE, ZERO, Diverges, Value, signs
from boundcalc.enclose.sums.estimates import Place, RangeTask, by_terms, length
from boundcalc.enclose.sums.pieces import Part, RangePiece

_STEPS_IN_DOUBT = 64
_NEAR_STALL = 10  # So many bits further on, a cut is not even tried.
_FAR = 1 << 16  # From here on a cut that does not narrow a tail is the last.


class Subdivision:
    """One enclosure. It stops at errors of 2^−`tolerance`, or after `most` improvements.

    Up to `term_by_term` terms are taken singly. Errors below 2^−`stall` may come from the
    parameters or from an inner sum, so such a piece is left alone once halving it gains little.
    """

    def __init__(
        self, task: RangeTask, tolerance: int, most: int, term_by_term: int, stall: float
    ) -> None:
        self._task, self._tolerance, self._most = task, tolerance, most
        self._term_by_term, self._stall = term_by_term, stall
        self._queue: list[tuple[float, Place, int, RangePiece]] = []
        self._done: list[RangePiece] = []
        self._size = 0.0 if task.summand.is_product else -math.inf
        self._tickets = itertools.count()

    def total(self, parts: list[Part]) -> tuple[Value, bool]:
        """The value, and whether there may be none."""
        task = self._task
        for part in parts:
            is_short = length(part.start, part.end) <= self._term_by_term
            if is_short and task.summand.is_discrete and not part.is_optional:
                self._add(RangePiece(task, part, by_terms(task, part.start, part.end)), True)
            else:
                self._add(RangePiece.of(task, part))
        while self._queue and min(self._most, task.work.left) > 0 and not self._is_settled():
            self._most -= 1
            self._improve(heapq.heappop(self._queue)[-1])
        return self._combined([*self._done, *(entry[-1] for entry in self._queue)])

    def _is_settled(self) -> bool:
        error = -self._queue[0][0]
        return error <= self._size - self._tolerance and error < math.inf

    def _add(self, piece: RangePiece, is_done: bool = False) -> None:
        self._size = max(self._size, piece.size)
        if not (is_done or piece.is_final or piece.error == -math.inf):
            entry = -piece.error, piece.part.start, next(self._tickets), piece
            heapq.heappush(self._queue, entry)
            return
        self._done.append(piece)
        if (
            piece.estimate.partial or piece.divergence
        ):  # Now it only matters whether it has a value.
            self._tolerance = min(self._tolerance, 4)
        if piece.estimate.partial:
            self._most = min(self._most, _STEPS_IN_DOUBT)

    def _improve(self, piece: RangePiece) -> None:
        if (closer := piece.closer(self._task)) is not piece:
            self._add(closer)
            return
        is_fair = piece.is_modelled and piece.error < piece.size - self._stall - _NEAR_STALL
        halves = [] if is_fair and piece.part.end < math.inf else piece.halves(self._task)
        if not halves or not piece.is_modelled or not self._may_stall(piece):
            for each in halves or [piece]:
                self._add(each, is_done=not halves)
            return
        near, far = (half.closer(self._task) for half in halves)
        shares = [2 ** min(9, half.error - piece.error) for half in (near, far)]
        if piece.part.end == math.inf:
            self._add(near)
            self._add(far, is_done=piece.part.start > _FAR and 0.8 < shares[1] < 2)
        else:
            for half in (near, far):
                self._add(half, is_done=0.8 < sum(shares) < 4 and min(shares) > 0.05)

    def _may_stall(self, piece: RangePiece) -> bool:
        return piece.error < (self._size - self._stall if self._stall > 0 else math.inf)

    def _combined(self, found: list[RangePiece]) -> tuple[Value, bool]:
        a, is_product = self._task.adder(), self._task.summand.is_product
        total: Value = ONE if is_product else ZERO
        for piece in found:
            total = (a.multiply if is_product else a.add)(total, piece.share)
        partial = any(piece.estimate.partial for piece in found)
        errors = [piece.divergence for piece in found if piece.divergence]
        # A factor 0 settles a product, but a tail that only tends to 0 does not.
        factors = (x.share for x in found if length(x.part.start, x.part.end) < math.inf)
        if not errors or (is_product and ZERO in factors):
            return total, partial
        low, high = signs(total) if is_product else (1, 1)
        if partial or low * high <= 0:
            return EVERYTHING, True
        ways = {error.sign and error.sign * low for error in errors}
        raise Diverges("it diverges", ways.pop() if len(ways) == 1 else None)
