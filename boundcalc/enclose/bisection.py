"""Where to cut a range of positive numbers, which may reach 0 or infinity."""

from fractions import Fraction
from typing import TypeAlias

Range: TypeAlias = tuple[Fraction, Fraction | float]  # The upper end may be infinite.


def centre_of(ends: Range, whole: bool) -> Fraction:
    """The midpoint: geometric for a wide range, and ever further out for an unbounded one."""
    low, high = ends
    if isinstance(high, float):
        return Fraction(2) ** (_log2(low) + 2 + abs(_log2(low)) // 2) if low else Fraction(1)
    if not low:
        return Fraction(2) ** (_log2(high) - 2 - abs(_log2(high)) // 2)
    if high > 16 * low:
        return Fraction(2) ** ((_log2(low) + _log2(high)) // 2)
    return Fraction((low + high) // 2) if whole else (low + high) / 2


def halves(ends: Range, whole: bool) -> tuple[Range, Range]:
    """Two ranges that cover this one, or with `whole` the integers between its ends, from 1 up."""
    centre = centre_of(ends, whole)
    return (ends[0], centre), (centre + whole, ends[1])


def _log2(x: Fraction) -> int:
    """log₂ x, to within 1."""
    return x.numerator.bit_length() - x.denominator.bit_length()
