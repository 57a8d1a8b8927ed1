"""Adaptive subdivision of a range: improve the piece with the largest error until all are small."""

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from mpmath import libmp

from boundcalc.enclose.arithmetic import (
    EVERYTHING,
    ONE,
    ZERO,
    Arithmetic,
    Diverges,
    Mpf,
    Undefined,
    Value,
    is_bounded,
    signs,
)
from boundcalc.enclose.sums import pieces
from boundcalc.enclose.sums.pieces import End, Estimate, Place, RangeTask, length

_FEW_TERMS = 16
_STEPS_IN_DOUBT = 64
_FARTHEST_BITS = 1024  # No piece starts farther out, or is narrower.
_NEGLIGIBLE = 1e18  # A limit on the logarithm of a size, which keeps it a double.


class Part(NamedTuple):
    """A stretch of the range. If it `is_optional`, a limit may lie anywhere in it.

    An infinite end that `is_endless` belongs to it. Any other only stands for a large limit.
    """

    start: Place
    end: Place
    is_optional: bool = False
    is_endless: tuple[bool, bool] = False, False


@dataclass(frozen=True)
class _Piece:
    part: Part
    estimate: Estimate
    is_modelled: bool = False
    is_final: bool = False
    divergence: Diverges | None = None


class Subdivision:
    """One enclosure. It stops at errors of 2^−`tolerance`, or after `most` improvements.

    Up to `term_by_term` terms are taken singly. Errors below 2^−`stall` may come from the
    parameters or from an inner sum, so such a piece is left alone once halving it gains little.
    """

    def __init__(
        self, task: RangeTask, tolerance: int, most: int, term_by_term: int, stall: int | None
    ) -> None:
        self._task, self._tolerance, self._most = task, tolerance, most
        self._term_by_term, self._stall = term_by_term, stall
        self._is_discrete, self._is_product = task.summand.is_discrete, task.summand.is_product
        self._a = Arithmetic(task.precision + 32)
        self._queue: list[tuple[float, Place, int, _Piece]] = []
        self._done: list[_Piece] = []
        self._size = 0.0 if self._is_product else -math.inf
        self._tickets = 0

    def total(self, parts: list[Part]) -> tuple[Value, bool]:
        """The value, and whether there may be none."""
        for part in parts:
            self._add(self._first_look(part))
        while self._queue and min(self._most, self._task.work.left) > 0 and not self._is_settled():
            self._most -= 1
            for piece in self._improved(heapq.heappop(self._queue)[-1]):
                self._add(piece)
        return self._combined([*self._done, *(entry[-1] for entry in self._queue)])

    def _is_settled(self) -> bool:
        error = -self._queue[0][0]
        return error <= self._size - self._tolerance and error < math.inf

    def _add(self, piece: _Piece) -> None:
        value, _, partial = piece.estimate
        if not partial:
            self._size = max(self._size, self._size_of(value))
        error = math.inf if partial else self._error(piece)
        if piece.is_final or error == -math.inf:
            self._done.append(piece)
            if partial or piece.divergence:  # What matters now is only whether it has a value.
                self._tolerance = min(self._tolerance, 4)
                self._most = min(self._most, _STEPS_IN_DOUBT) if partial else self._most
        else:
            self._tickets += 1
            heapq.heappush(self._queue, (-error, piece.part.start, self._tickets, piece))

    def _size_of(self, value: Value) -> float:
        """log₂ of the least size of a sum, or of the logarithm of a product."""
        size = _log2(self._a.ends(self._a.absolute(value))[0])
        if not self._is_product:
            return size
        if value == ZERO:
            return _NEGLIGIBLE  # It only remains to show that the other factors have values.
        return math.log2(max(1, abs(size))) if self._relative_width(value) < 0 else 0.0

    def _error(self, piece: _Piece) -> float:
        value, terms, _ = piece.estimate
        if piece.part.is_optional and not self._is_monotone(terms):
            value = self._contribution(piece)
        if not self._is_product:
            return self._width(value)
        return min(self._relative_width(value), _NEGLIGIBLE / 2)

    def _width(self, value: Value) -> float:
        if not isinstance(value, tuple):
            return -math.inf
        return _log2(libmp.mpf_sub(value[1], value[0], 32)) if is_bounded(value) else math.inf

    def _relative_width(self, value: Value) -> float:
        if not isinstance(value, tuple) or value[0] == value[1]:
            return -math.inf
        low, high = self._a.ends(self._a.absolute(value))
        if low == libmp.fzero or high == libmp.finf:
            return math.inf
        return _log2(libmp.mpf_div(libmp.mpf_sub(high, low, 32), low, 32))

    def _is_monotone(self, terms: Value) -> bool:
        """Whether each further term moves the total the same way."""
        low, high = signs(self._a.subtract(terms, ONE) if self._is_product else terms)
        return low * high >= 0 and not (self._is_product and signs(terms)[0] < 0)

    def _contribution(self, piece: _Piece) -> Value:
        a, (start, end, is_optional, _) = self._a, piece.part
        value, terms = a.rounded(piece.estimate.value), a.rounded(piece.estimate.terms)
        if not is_optional:
            return value
        neutral = ONE if self._is_product else ZERO
        if self._is_monotone(terms):
            return a.hull(value, neutral)
        return pieces.repeated(a, a.hull(terms, neutral), length(start, end), self._is_product)

    def _first_look(self, part: Part) -> _Piece:
        start, end, _, is_endless = part
        try:
            if (
                self._is_discrete
                and length(start, end) <= self._term_by_term
                and not part.is_optional
            ):
                return _Piece(part, pieces.by_terms(self._task, start, end), is_final=True)
            estimate = pieces.by_range(self._task, start, end)
        except Undefined:
            if not part.is_optional:
                raise
            return _Piece(part, Estimate(EVERYTHING, EVERYTHING, True), is_final=True)
        if (start == -math.inf and is_endless[0]) or (end == math.inf and is_endless[1]):
            if start < 0 < end:
                return _Piece(part, Estimate(EVERYTHING, estimate.terms, True))
            far = End(1, start) if end == math.inf else End(-1, self._is_discrete - end)
            return self._by_expansion(part, far, estimate.terms)
        return _Piece(part, estimate, is_final=self._is_discrete and length(start, end) == 1)

    def _by_expansion(self, part: Part, end: End, terms: Value) -> _Piece:
        try:
            value = pieces.by_expansion(self._task, end) if end.start >= 4 else None
        except Diverges as error:
            return _Piece(part, Estimate(ONE, terms), is_final=True, divergence=error)
        except Undefined:
            value = None
        return _Piece(part, Estimate(EVERYTHING if value is None else value, terms, value is None))

    def _improved(self, piece: _Piece) -> Iterator[_Piece]:
        task, part = self._task, piece.part
        if task.bits and not piece.is_modelled and (better := self._second_look(piece)):
            yield better
            return
        if (middle := self._middle(piece)) is None:
            yield replace(piece, is_final=True)
            return
        halves = [self._first_look(part._replace(**{side: middle})) for side in ("end", "start")]
        if self._stall is not None and piece.is_modelled and not piece.estimate.partial:
            halves = [(not x.is_final and self._second_look(x)) or x for x in halves]
            errors = [2 ** min(9, self._error(x) - self._error(piece)) for x in halves]
            if (
                sum(errors) > 0.8
                and min(errors) > 0.05
                and self._error(piece) < self._size - self._stall
            ):
                halves = [replace(x, is_final=True) for x in halves]
        yield from halves

    def _second_look(self, piece: _Piece) -> _Piece | None:
        """By single terms or by a model, if the piece is short enough for that."""
        task, part = self._task, piece.part
        start, end, is_optional, _ = part
        if isinstance(start, float) or isinstance(end, float):
            return None
        if self._is_discrete and end - start <= _FEW_TERMS:
            try:
                estimate = pieces.by_terms(task, start, end)
            except Undefined:
                if not is_optional:
                    raise
                return None
            return _Piece(
                part, estimate, True, not is_optional or self._is_monotone(estimate.terms)
            )
        if start * end > 0 and max(start / end, end / start) > 3:
            return None
        if (modelled := pieces.by_model(task, start, end)) is not None:
            found = _Piece(part, modelled, True)
            if piece.estimate.partial or self._error(found) < self._error(piece):
                return found
        elif piece.estimate.partial and (pole := self._pole(part)):
            found = self._by_expansion(part, pole, piece.estimate.terms)
            return replace(found, is_modelled=True)
        return replace(piece, is_modelled=True)

    def _pole(self, part: Part) -> End | None:
        """An end of the piece at which an integrand may have no value, or none just beyond."""
        if self._is_discrete or part.is_optional:
            return None
        for pole, side in ((part.start, 1), (part.end, -1)):
            assert isinstance(pole, Fraction)
            width = part.end - part.start
            margin = width / (1 << 40)
            with suppress(Undefined):
                if not pieces.by_range(self._task, pole - margin, pole + margin).partial:
                    continue
            return End(side, 1 / width, pole)
        return None

    def _middle(self, piece: _Piece) -> Fraction | None:
        """Where to cut. Round numbers let ranges with different limits share their pieces."""
        start, end, _, _ = piece.part
        if start < 0 < end:
            return ZERO
        if end <= 0:
            mirrored = self._middle(
                replace(piece, part=piece.part._replace(start=-end, end=-start))
            )
            return mirrored and -mirrored
        assert isinstance(start, Fraction)
        if start < 1 < end and (not start or end > 2):
            return ONE
        if isinstance(end, float):
            bits = _floor_log2(max(start, ONE))
            return Fraction(2) ** (bits + min(max(bits, 4), 64)) if bits < _FARTHEST_BITS else None
        finest = min(start, ONE) / (1 << self._task.bits + 32) + Fraction(1, 1 << _FARTHEST_BITS)
        if end - start < finest:
            return None
        if not start:
            return Fraction(2) ** (_floor_log2(end) - 1 - min(32, -_floor_log2(end) // 2))
        if end > 4 * start:
            return Fraction(2) ** ((_floor_log2(start) + _floor_log2(end) + 1) // 2)
        return _roundest(start + (end - start) / 8, end - (end - start) / 8)

    def _combined(self, found: list[_Piece]) -> tuple[Value, bool]:
        a = self._a
        total: Value = ONE if self._is_product else ZERO
        for piece in found:
            total = (a.multiply if self._is_product else a.add)(total, self._contribution(piece))
        partial = any(piece.estimate.partial for piece in found)
        errors = [piece.divergence for piece in found if piece.divergence]
        if not errors or (self._is_product and total == ZERO):
            return total, partial
        low, high = signs(total) if self._is_product else (1, 1)
        if partial or low != high:
            return EVERYTHING, True
        ways = {error.sign and error.sign * low for error in errors}
        raise Diverges("", ways.pop() if len(ways) == 1 else None)


def _log2(x: Mpf) -> float:
    """Of its size."""
    if not x[1]:
        return -math.inf if x == libmp.fzero else math.inf
    return math.log2(x[1]) + max(-_NEGLIGIBLE, min(x[2], _NEGLIGIBLE))


def _floor_log2(x: Fraction) -> int:
    guess = x.numerator.bit_length() - x.denominator.bit_length()
    return guess - (x < Fraction(2) ** guess)


def _roundest(low: Fraction, high: Fraction) -> Fraction:
    """The multiple of the largest power of 2 that lies between two positive numbers."""
    step = Fraction(2) ** _floor_log2(high - low)
    first = math.ceil(low / step)
    return step * (first + 1 if first % 2 and (first + 1) * step <= high else first)
