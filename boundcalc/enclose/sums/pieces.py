"""The tree of pieces of a range. It grows on demand, and ranges with other limits share it."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from mpmath import libmp

from boundcalc.enclose.arithmetic import (
    EVERYTHING,
    ONE,
    ZERO,
    Diverges,
    Mpf,
    Undefined,
    Value,
    signs,
)
from boundcalc.enclose.sums import estimates
from boundcalc.enclose.sums.estimates import End, Estimate, Place, RangeTask, length

_FEW_TERMS = 16
_FARTHEST_BITS = 1024  # No cut is farther out, or closer to the last.
_HUGE = 1e18  # A limit on the logarithm of a size, which keeps it a double.
_UNKNOWN = Estimate(EVERYTHING, EVERYTHING, partial=True)


class Part(NamedTuple):
    """A stretch of the range. If it `is_optional`, a limit may lie anywhere in it.

    An infinite end that `is_endless` belongs to it. Any other only stands for a large limit.
    """

    start: Place
    end: Place
    is_optional: bool = False
    is_endless: tuple[bool, bool] = False, False


class RangePiece:
    """What a part adds to the total, or multiplies it by.

    `size` and `error` are logarithms to base 2. Of a product they measure its logarithm.
    """

    def __init__(
        self,
        task: RangeTask,
        part: Part,
        estimate: Estimate,
        *,
        is_modelled: bool = False,
        is_final: bool = False,
        divergence: Diverges | None = None,
    ) -> None:
        self.part, self.estimate, self.divergence = part, estimate, divergence
        self.is_modelled, self.is_final = is_modelled, is_final
        self._a, self._is_product = task.adder(), task.summand.is_product
        self._closer: RangePiece | None = None
        self._halves: list[RangePiece] | None = None

    @staticmethod
    @lru_cache(maxsize=1 << 13)
    def of(task: RangeTask, part: Part) -> "RangePiece":
        """A first look. Raises Undefined if a term that is sure to be there has no value."""
        start, end, is_optional, is_endless = part
        count = length(start, end) if task.summand.is_discrete else math.inf
        try:
            estimate = estimates.by_range(task, start, end)
        except Undefined:
            if not is_optional:
                raise
            return RangePiece(task, part, _UNKNOWN, is_final=True)
        if not ((start == -math.inf and is_endless[0]) or (end == math.inf and is_endless[1])):
            return RangePiece(task, part, estimate, is_final=count == 1)
        side, near = (1, start) if end == math.inf else (-1, task.summand.is_discrete - end)
        return _by_expansion(task, part, End(side, Fraction(max(near, 0))), estimate.terms)

    @cached_property
    def is_monotone(self) -> bool:
        """Whether each further term moves the total the same way."""
        terms = self._a.rounded(self.estimate.terms)
        low, high = signs(self._a.subtract(terms, ONE) if self._is_product else terms)
        return low * high >= 0 and not (self._is_product and signs(terms)[0] < 0)

    @cached_property
    def share(self) -> Value:
        a, (start, end, is_optional, _) = self._a, self.part
        value, neutral = a.rounded(self.estimate.value), ONE if self._is_product else ZERO
        if not is_optional or self.is_monotone:
            return a.hull(value, neutral) if is_optional else value
        terms = a.hull(a.rounded(self.estimate.terms), neutral)
        return estimates.repeated(a, terms, length(start, end), self._is_product)

    @cached_property
    def size(self) -> float:
        value = self.estimate.value
        if self.estimate.partial or self.divergence:
            return -math.inf
        least = _log2(self._a.ends(self._a.absolute(value))[0])
        if not self._is_product:
            return least
        if value == ZERO:
            return _HUGE  # It only remains to show that the other factors have values.
        return math.log2(max(1, abs(least))) if self.error < 0 else 0.0

    @cached_property
    def error(self) -> float:
        """Not counting that a limit is uncertain, since no cut helps against that."""
        if self.estimate.partial:
            return math.inf
        value = (
            self.share if self.part.is_optional and not self.is_monotone else self.estimate.value
        )
        if not isinstance(value, tuple) or value[0] == value[1]:
            return -math.inf
        width = libmp.mpf_sub(value[1], value[0], 32)
        if not self._is_product:
            return _log2(width)
        least = libmp.mpi_abs(value)[0]
        return min(_log2(libmp.mpf_div(width, least, 32)) if least[1] else math.inf, _HUGE / 2)

    def closer(self, task: RangeTask) -> "RangePiece":
        """A second look, by single terms or by a model. It is itself if it is too long for that."""
        if self._closer is None:
            is_due = task.bits and not (self.is_modelled or self.is_final)
            self._closer = self._second_look(task) if is_due else self
        return self._closer

    def halves(self, task: RangeTask) -> list["RangePiece"]:
        """There are none if it is too narrow or too far out to be cut."""
        if self._halves is None:
            middle = _middle(self.part.start, self.part.end, task.bits)
            cut = (
                [self.part._replace(end=middle), self.part._replace(start=middle)]
                if middle is not None
                else []
            )
            self._halves = [RangePiece.of(task, part) for part in cut]
        return self._halves

    def _second_look(self, task: RangeTask) -> "RangePiece":
        part, (start, end, is_optional, _) = self.part, self.part
        if isinstance(start, float) or isinstance(end, float):
            return self
        if task.summand.is_discrete and end - start <= _FEW_TERMS:
            try:
                found = RangePiece(
                    task, part, estimates.by_terms(task, start, end), is_modelled=True
                )
            except Undefined:
                if not is_optional:
                    raise
                return self
            found.is_final = not is_optional or found.is_monotone
            return found
        if start * end > 0 and max(start / end, end / start) > 3:
            return self
        if (estimate := estimates.by_model(task, start, end)) is not None:
            found = RangePiece(task, part, estimate, is_modelled=True)
            if self.estimate.partial or found.error < self.error:
                return found
        elif self.estimate.partial and not (is_optional or task.summand.is_discrete):
            for pole, side in ((start, 1), (end, -1)):
                if _may_be_pole(task, pole, end - start):
                    near = End(side, 1 / (end - start), pole)
                    return _by_expansion(task, part, near, self.estimate.terms)
        return RangePiece(task, part, self.estimate, is_modelled=True)


def _by_expansion(task: RangeTask, part: Part, end: End, terms: Value) -> RangePiece:
    try:
        value = estimates.by_expansion(task, end) if end.start >= 4 else None
    except Diverges as error:
        return RangePiece(task, part, Estimate(ONE, terms), is_final=True, divergence=error)
    estimate = Estimate(EVERYTHING if value is None else value, terms, value is None)
    return RangePiece(task, part, estimate, is_modelled=True)


def _may_be_pole(task: RangeTask, x: Fraction, width: Fraction) -> bool:
    """Whether an integrand may have no value at x, or none just beside it."""
    margin = width / (1 << 40)
    with suppress(Undefined):
        return estimates.by_range(task, x - margin, x + margin).partial
    return True


def _middle(start: Place, end: Place, bits: int) -> Fraction | None:
    """Where to cut: at a round number, and geometrically where the ends differ much in size."""
    if start < 0 < end:
        return ZERO
    if end <= 0:
        mirrored = _middle(-end, -start, bits)
        return mirrored and -mirrored
    assert isinstance(start, Fraction)
    if start < 1 and end > 2:
        return ONE
    if isinstance(end, float):
        reach = _floor_log2(start)
        return Fraction(2) ** (reach + min(max(reach, 4), 64)) if reach < _FARTHEST_BITS else None
    width = end - start
    if width < 1 and width < min(start, ONE) / (1 << bits + 32) + Fraction(1, 1 << _FARTHEST_BITS):
        return None
    if not start:
        return Fraction(2) ** (_floor_log2(end) - 1 - min(32, max(0, -_floor_log2(end) // 2)))
    if end > 4 * start:
        return Fraction(2) ** ((_floor_log2(start) + _floor_log2(end) + 1) // 2)
    step = Fraction(2) ** _floor_log2(width * 3 / 4)
    first = math.ceil((start + width / 8) / step)
    return step * (first + 1 if first % 2 and (first + 1) * step <= end - width / 8 else first)


def _log2(x: Mpf) -> float:
    """Of its size."""
    if not x[1]:
        return -math.inf if x == libmp.fzero else math.inf
    return math.log2(x[1]) + float(max(-_HUGE, min(x[2], _HUGE)))


def _floor_log2(x: Fraction) -> int:
    p, q = x.as_integer_ratio()
    guess = p.bit_length() - q.bit_length()
    return guess - (p << max(0, -guess) < q << max(0, guess))
