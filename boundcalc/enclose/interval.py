"""An enclosure as its users see it: ends that are fractions, a sign, and a width."""

import math
from dataclasses import dataclass
from fractions import Fraction

from mpmath import libmp

from boundcalc.enclose.arithmetic import (
    EXACT_BITS,
    UP,
    Mpf,
    Value,
    approximate,
    is_bounded,
    signs,
    to_fraction,
)


@dataclass(frozen=True)
class Interval:
    """Holds every value that a formula takes on a box, where it is defined.

    `partial` says that it may be undefined somewhere on the box, as 1/x is on [0, 1].
    """

    value: Value
    partial: bool = False

    @property
    def exact(self) -> Fraction | None:
        """The value, if it is known to be one rational number."""
        if not isinstance(self.value, tuple):
            return self.value
        return to_fraction(self.value[0]) if self.value[0] == self.value[1] else None

    @property
    def lower(self) -> Fraction | float:
        """The lower end: a Fraction, or -inf."""
        return _outward(self.value[0], -1) if isinstance(self.value, tuple) else self.value

    @property
    def upper(self) -> Fraction | float:
        """The upper end: a Fraction, or inf."""
        return _outward(self.value[1], 1) if isinstance(self.value, tuple) else self.value

    @property
    def sign(self) -> int | None:
        """The sign that all its numbers share, if they do."""
        low, high = signs(self.value)
        return low if low == high else None

    def is_narrow(self, bits: int) -> bool:
        """Whether the ends agree in their first `bits` bits."""
        if not isinstance(self.value, tuple):
            return True
        low, high = self.value
        width = libmp.mpf_shift(libmp.mpf_sub(high, low, 32, UP), bits)
        return self.sign is not None and bool(libmp.mpf_le(width, libmp.mpf_abs(low)))

    def __float__(self) -> float:
        """The middle, rounded: not certified."""
        return approximate(self.value)


def known_bits(x: Value) -> float:
    """In how many leading bits the ends agree. It is −∞ if only one of them is infinite."""
    if not isinstance(x, tuple) or x[0] == x[1]:
        return math.inf
    if not is_bounded(x):
        return -math.inf
    width = libmp.mpf_sub(x[1], x[0], 32)
    return int(max(end[2] + end[3] for end in x if end[1]) - width[2] - width[3])


def _outward(end: Mpf, direction: int) -> Fraction | float:
    """`end` as a Fraction, moved in `direction` if it is too large or too small to write out."""
    exact = to_fraction(end)
    if exact is not None:
        return exact
    sign: int = libmp.mpf_sign(end)
    away_from_zero = sign == direction
    if libmp.mpf_lt(libmp.fone, libmp.mpf_abs(end)):
        return sign * math.inf if away_from_zero else Fraction(sign << EXACT_BITS // 2)
    return Fraction(sign, 1 << EXACT_BITS // 2) if away_from_zero else Fraction(0)
