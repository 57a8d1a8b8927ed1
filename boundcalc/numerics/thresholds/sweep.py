"""Certify a claim on a range, from the top down, as far as it holds."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

import sympy as sp

from boundcalc.enclose.arithmetic import ONE, Arithmetic, Undefined, Value, signs
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.slopes import linearise
from boundcalc.errors import Undecided
from boundcalc.expr.enclosure import sign_at
from boundcalc.expr.expansions.scale import NoExpansion, Window
from boundcalc.expr.expansions.series import relative_range
from boundcalc.expr.program import compile_formula
from boundcalc.numerics.claim import SignCondition, rational
from boundcalc.numerics.tail import expand

_STEPS_BEFORE_EXPANDING = 24
_MOST_STEPS = 20_000


@dataclass(frozen=True)
class Integers:
    """Position k is the integer k."""

    x: sp.Symbol
    whole: ClassVar[bool] = True
    unit: ClassVar[int] = 1

    @property
    def path(self) -> sp.Expr:
        return self.x

    def point(self, k: int) -> sp.Expr:
        return sp.Integer(k)

    def box(self, low: Fraction, high: Fraction, a: Arithmetic) -> tuple[Value, Value, Value]:
        """The range of x, its top, and how far x moves in one position."""
        return a.span(low, high), a.ends(high), ONE

    def between(self, a: int, b: int) -> int:
        return min(b, math.isqrt(a * b) + 1)

    def beyond(self, a: int, b: int) -> int:
        """The lower end of a box below [a, b] that is twice as wide on a log scale."""
        return a**3 // (b * b) - 2


@dataclass(frozen=True)
class Reals:
    """Position k is exp(k/unit), so that δ = 10^−1000000 is within reach."""

    x: sp.Symbol
    whole: ClassVar[bool] = False
    unit: ClassVar[int] = 1 << 72

    @property
    def path(self) -> sp.Expr:
        return sp.exp(self.x)

    def point(self, k: int) -> sp.Expr:
        return sp.exp(rational(Fraction(k, self.unit)), evaluate=False)

    def box(self, low: Fraction, high: Fraction, a: Arithmetic) -> tuple[Value, Value, Value]:
        top = a.ends(a.exp(high))
        span = a.span(a.exp(low), top)
        return span, top, a.divide(span, Fraction(self.unit))

    def between(self, a: int, b: int) -> int:
        return (a + b + 1) // 2

    def beyond(self, a: int, b: int) -> int:
        return a - 2 * (b - a) - 1


Axis = Integers | Reals


def holds_at(claim: SignCondition, axis: Axis, k: int) -> bool | None:
    try:
        sign = sign_at(claim.slack, {axis.x.name: axis.point(k)})
    except Undefined:
        return False
    return None if sign is None else claim.verdict(sign, sign)


class Sweep:
    """Interval evaluation on boxes that double while they succeed; interval Newton near a root.

    With `or_undefined`, a box on which the slack has no value at all counts as a success.
    """

    def __init__(
        self, claim: SignCondition, axis: Axis, order: int = 1, or_undefined: bool = False
    ) -> None:
        self._claim = claim
        self._axis = axis
        self._order = max(order, 2)
        self._or_undefined = or_undefined
        self._program = compile_formula(claim.slack)

    def descend(self, top: int, bottom: int) -> int:
        """The least k ≥ `bottom` for which the claim is certified from k to `top`, else top + 1.

        On the integers the claim is certified to fail at k − 1, if that is not below `bottom`.
        """
        axis = self._axis
        done, b = top + 1, top
        a = b // 2 if axis.whole else b - axis.unit
        for step in range(_MOST_STEPS):
            if done <= bottom:
                return bottom
            a = max(bottom, min(a, b if axis.whole else b - 1))
            reach, crossing = self._examine(a, b, step >= _STEPS_BEFORE_EXPANDING)
            if reach is None and axis.whole and (a == b or crossing == b):
                if not self._holds_exactly(b):
                    return done
                reach = b
            if not axis.whole and b - a == 1 and reach != a:
                return done
            width, start = b - a, b
            if reach is not None:
                done, b = reach, reach - axis.whole
            if reach == a:
                a = axis.beyond(a, start)
            else:
                a = min(b, max(a, crossing - 1))
                if 4 * (start - b) < b - a and 2 * (b - a) > width:
                    a = axis.between(a, b)
        raise Undecided(f"the two sides stay too close over too many values of {axis.x}")

    def _holds_exactly(self, k: int) -> bool:
        try:
            sign = sign_at(self._claim.slack, {self._axis.x.name: k})
        except Undefined:
            return self._or_undefined
        if sign is None:
            raise Undecided(f"the two sides could not be told apart at {self._axis.x} = {k}")
        return bool(self._claim.verdict(sign, sign))

    def _examine(self, a: int, b: int, expanding: bool) -> tuple[int | None, int]:
        """The least k with the claim certified on [k, b], and how far down a crossing may lie."""
        shared_bits = max(abs(a), abs(b), self._axis.unit).bit_length() - (b - a).bit_length()
        precision = 128 + 64 * (max(shared_bits, 0) // 32)
        arithmetic = Arithmetic(precision)
        low, high = Fraction(a, self._axis.unit), Fraction(b, self._axis.unit)
        span, top, stretch = self._axis.box(low, high, arithmetic)
        try:
            box = {self._axis.x.name: (span, top)}
            form, partial = linearise(self._program, box, precision, [*box] * self._axis.whole)
        except Undefined:
            return (a, a) if self._or_undefined else (None, b)
        if partial and not self._or_undefined:
            return None, a
        if self._claim.verdict(*signs(form.range)):
            return a, a
        slope = arithmetic.multiply(form.slopes[0], stretch)
        reach, crossing = self._newton(form.centre, slope, a, b, arithmetic)
        if reach != a and expanding and self._expansion_holds(low, high, precision):
            return a, a
        return reach, crossing

    def _newton(
        self, centre: Value, slope: Value, a: int, b: int, arithmetic: Arithmetic
    ) -> tuple[int | None, int]:
        """The slack at distance d below b is at least centre − slope·d."""
        at_top = self._claim.verdict(*signs(centre))
        if not at_top:
            return None, a if at_top is None else b
        if signs(slope)[1] <= 0:
            return a, a
        rising = arithmetic.maximum(slope, Fraction(0))
        distance = Interval(arithmetic.divide(centre, rising))
        safe = math.ceil(min(max(distance.lower, 1), b - a + 1)) - 1
        return b - safe, b - math.ceil(min(distance.upper, b - a))

    def _expansion_holds(self, low: Fraction, high: Fraction, precision: int) -> bool:
        """Where the two sides nearly cancel, only an expansion sees their difference."""
        x = self._axis.x
        program = self._claim.along(x, self._axis.path)
        if high < 0:
            low, high, program = -high, -low, self._claim.along(x, sp.exp(-x))
        if low < 2:
            return False
        window = Window(low, high, precision)
        try:
            whole = self._axis.whole and program.has_binding
            series = expand(program, x.name, window, self._order, whole)
            return bool(self._claim.verdict(*relative_range(series, window)[1:]))
        except (NoExpansion, Undefined):
            return False
