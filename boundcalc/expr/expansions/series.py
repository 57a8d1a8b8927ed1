"""Sums of coefficients times scales that enclose a function of t on a window."""

from fractions import Fraction
from functools import cmp_to_key
from typing import Any, TypeAlias

from boundcalc.enclose.arithmetic import ONE, ZERO, Value, is_bounded, signs
from boundcalc.expr.expansions.coefficient import Coefficient
from boundcalc.expr.expansions.scale import (
    UNIT,
    NoExpansion,
    Scale,
    Window,
    compare,
    ratio,
    times,
)

# At each t of the window the function equals Σ c(t)·s(t). The largest scale comes first.
Series: TypeAlias = tuple[tuple[Scale, Coefficient], ...]

_ORDER = cmp_to_key(compare)


def relative_range(series: Series, window: Window) -> tuple[Value, int, int]:
    """The range of the sum divided by its first scale, and its least and greatest sign.

    Horner's scheme: each term only has to outweigh those after it.
    """
    a = window.arithmetic
    total: Value = ZERO
    low = high = 0
    below = None
    for scale, coefficient in reversed(series):
        if below is not None:
            total = a.multiply(total, window.range(ratio(below, scale)))
        total = a.add(total, coefficient.value)
        # Scales are positive, though their range may reach down to 0.
        own_low, own_high = signs(coefficient.value)
        low = 1 if own_low >= 0 and low > 0 else signs(total)[0]
        high = -1 if own_high <= 0 and high < 0 else signs(total)[1]
        below = scale
    return total, low, high


class SeriesRing:
    """Sums and products of series on one window, cut to a length without losing the enclosure."""

    def __init__(self, window: Window, length: int) -> None:
        self.window = window
        self.arithmetic = window.arithmetic
        self._length = length

    def apply(self, operation: str, *operands: Any) -> Coefficient:
        result = Coefficient.computed(self.arithmetic, operation, *operands)
        return self._checked(result)

    def unknown(self, value: Value) -> Coefficient:
        """A coefficient known only to lie in `value`."""
        return self._checked(Coefficient(value, fixed=False))

    def _checked(self, coefficient: Coefficient) -> Coefficient:
        if self.arithmetic.partial:
            raise NoExpansion("the formula may be undefined for some large values")
        if not is_bounded(coefficient.value):
            raise NoExpansion("a term could not be bounded by a scale of growth")
        return coefficient

    def term(self, coefficient: Coefficient, scale: Scale = UNIT) -> Series:
        return () if coefficient.sign == 0 else ((scale, coefficient),)

    def number(self, x: Fraction) -> Series:
        return ((UNIT, Coefficient(x)),) if x else ()

    def add(self, x: Series, y: Series) -> Series:
        return self._collect([*x, *y])

    def subtract(self, x: Series, y: Series) -> Series:
        return self.add(x, self.negate(y))

    def negate(self, x: Series) -> Series:
        return self.multiply(self.number(-ONE), x)

    def multiply(self, x: Series, y: Series) -> Series:
        terms = [(times(s, t), self.apply("multiply", c, d)) for s, c in x for t, d in y]
        return tuple(terms) if len(x) == 1 or len(y) == 1 else self._collect(terms)

    def range(self, x: Series) -> Value:
        if not x:
            return ZERO
        return self.arithmetic.multiply(
            relative_range(x, self.window)[0], self.window.range(x[0][0])
        )

    def collapsed(self, x: Series) -> Series:
        """`x` as one term."""
        if len(x) <= 1:
            return x
        return self.term(self.unknown(relative_range(x, self.window)[0]), x[0][0])

    def settled(self, x: Series) -> Series:
        """`x` without the leading terms that algebra shows to be zero."""
        while x and not x[0][1].sign:
            lead = x[0][1].sharpened(self.arithmetic.precision)
            if lead.sign != 0:
                return ((x[0][0], lead), *x[1:])
            x = x[1:]
        return x

    def _collect(self, terms: list[tuple[Scale, Coefficient]]) -> Series:
        merged: list[tuple[Scale, Coefficient]] = []
        for scale, coefficient in sorted(terms, key=lambda term: _ORDER(term[0]), reverse=True):
            if merged and compare(merged[-1][0], scale) == 0:
                coefficient = self.apply("add", merged.pop()[1], coefficient)
            merged += self.term(coefficient, scale)
        return (*merged[: self._length], *self.collapsed(tuple(merged[self._length :])))
