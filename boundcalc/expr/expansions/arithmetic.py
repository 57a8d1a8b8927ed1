"""Asymptotic expansions with certified remainders, as a kind of number for compiled formulas."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from boundcalc.enclose.arithmetic import ONE, ZERO, Undefined, Value, signs
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.program import Computable
from boundcalc.expr.enclosure import constant_sign
from boundcalc.expr.expansions.coefficient import Coefficient
from boundcalc.expr.expansions.scale import (
    UNIT,
    NoExpansion,
    Scale,
    Window,
    exponential,
    iterated_log,
    raised,
    ratio,
    times,
)
from boundcalc.expr.expansions.series import Series, SeriesRing, relative_range

_LARGEST_REPEATED_PRODUCT = 4


class Expansions(SeriesRing):
    """Functions of t on a window. Taylor's formula is used with `order` exact terms.

    With `whole`, t is an integer, so ⌈2t + x⌉ is 2t + ⌈x⌉. Undefined is raised only for a formula
    that has no value for any large t.
    """

    def __init__(self, window: Window, order: int, whole: bool) -> None:
        super().__init__(window, 8 + 4 * order)
        self._order = order
        self._whole = whole

    def variable(self) -> Series:
        return self.term(Coefficient(ONE), iterated_log(0))

    def pi(self) -> Series:
        return self.term(self.apply("pi"))

    def divide(self, x: Series, y: Series) -> Series:
        return self.multiply(x, self.power(y, -ONE))

    def power(self, x: Series, p: Fraction) -> Series:
        if p.denominator == 1 and 0 <= p <= _LARGEST_REPEATED_PRODUCT:
            product = self.number(ONE)
            for _ in range(p.numerator):
                product = self.multiply(product, x)
            return product
        scale, lead, rest = self._factor(x)
        first = self.term(self.apply("power", lead, p), raised(scale, p))
        if not rest:
            return first

        def derivative(k: int, u: Value) -> Value:
            falling = math.prod((p - j for j in range(k)), start=ONE)
            return self.arithmetic.multiply(falling, self._one_plus(u, p - k))

        return self.multiply(first, self._taylor(rest, derivative))

    def real_power(self, x: Series, y: Series) -> Series:
        if len(y) == 1 and y[0][0] is UNIT and isinstance(y[0][1].value, Fraction):
            return self.power(x, y[0][1].value)
        x = self.settled(x)
        if not x or x[0][1].sign != 1:
            raise NoExpansion("the base of a power may not be positive")
        return self.exp(self.multiply(y, self.log(x)))

    def log(self, x: Series) -> Series:
        scale, lead, rest = self._factor(x)
        total = self.term(self.apply("log", lead))
        for part, multiple in scale.logarithm():
            self.window.range(part)  # A scale must be positive, and log log t is not yet at t = 2.
            exact = None if isinstance(multiple, Fraction) else multiple
            coefficient = Coefficient(self.window.constant(multiple), formula=exact)
            total = self.add(total, self.term(coefficient, part))

        def derivative(k: int, u: Value) -> Value:
            if k == 0:
                return ZERO
            size = Fraction((-1) ** (k - 1) * math.factorial(k - 1))
            return self.arithmetic.multiply(size, self._one_plus(u, Fraction(-k)))

        return self.add(total, self._taylor(rest, derivative)) if rest else total

    def log_base(self, x: Series, base: Series) -> Series:
        if len(x) == 1 and x[0][0] is UNIT and base:
            return self.term(self.apply("log_base", x[0][1], base[0][1]))
        return self.divide(self.log(x), self.log(base))

    def function(self, *operands: Any) -> Series:
        """By its formula. Where that has no value, as 0 log 0 in kl, only its range is known."""
        *args, record = operands
        if record.unfolded is not None:
            with suppress(Undefined):
                series: Series = record.unfolded.on(self, args)
                return series
        elif len(args) == 1 and (near := self._near_constant(self.settled(args[0]), record)):
            return near
        return self.term(self.unknown(record.enclosure(self.arithmetic, *map(self.range, args))))

    def _near_constant(self, x: Series, record: Computable) -> Series:
        """f(c + u) = f(c) + f′(ξ)·u, where u tends to zero. Empty if that does not apply."""
        if not (x and x[0][0] is UNIT and x[0][1].fixed and record.slopes):
            return ()
        a, centre = self.arithmetic, x[0][1]
        slope = self.unknown(record.slopes[0].on(a, [a.hull(self.range(x), centre.value)]))
        exact = record.exactly(centre.formula())
        value = Coefficient(record.enclosure(a, centre.value), formula=exact)
        return self.add(self.term(value), self.multiply(self.term(slope), x[1:]))

    def exp(self, x: Series) -> Series:
        x = self.settled(x)
        scale, lead = UNIT, Coefficient(ONE)
        for part, coefficient in x:
            if part.growth == 0:
                lead = self.apply("exp", coefficient)
            elif part.growth > 0:
                if not coefficient.fixed:
                    return self._vanishing_exp(x)
                scale = times(scale, exponential(part, coefficient.formula()))
        first = self.term(lead, scale)
        rest = tuple(term for term in x if term[0].growth < 0)
        if not rest:
            return first
        return self.multiply(first, self._taylor(rest, lambda _, u: self.arithmetic.exp(u)))

    def _vanishing_exp(self, x: Series) -> Series:
        """exp(x) ≤ exp(−c·s) where x ≤ −c·s."""
        top = Interval(relative_range(x, self.window)[0]).upper
        if not top < 0:
            raise NoExpansion("an exponent is known only up to an unbounded error")
        share = self.unknown(self.arithmetic.span(ZERO, ONE))
        return self.term(share, exponential(x[0][0], top))

    def ceiling(self, x: Series) -> Series:
        whole = tuple(term for term in x if self._is_whole(*term))
        rest = self.settled(tuple(term for term in x if term not in whole))
        if rest and rest[0][0].growth > 0:
            return self.add(x, self.term(self.unknown(self.arithmetic.span(ZERO, ONE))))
        if len(rest) == 1 and rest[0][0] is UNIT:
            return self.add(whole, self.term(self.apply("ceiling", rest[0][1])))
        steps = self.unknown(self.arithmetic.ceiling(self.range(rest)))
        if steps.fixed:
            return self.add(whole, self.term(steps))
        # The range may only touch an integer in the limit, as that of 1/t does.
        ends = Interval(steps.value)
        low, high = Fraction(ends.lower), Fraction(ends.upper)
        low += self._signs(self.subtract(rest, self.number(low)))[0] > 0
        high -= self._signs(self.subtract(rest, self.number(high - 1)))[1] <= 0
        return self.add(whole, self.term(self.unknown(self.arithmetic.hull(low, high))))

    def floor(self, x: Series) -> Series:
        return self.negate(self.ceiling(self.negate(x)))

    def _is_whole(self, scale: Scale, coefficient: Coefficient) -> bool:
        """Whether the term is an integer times a whole power of the integer t."""
        is_polynomial = all(
            base == 0 and isinstance(k, Fraction) and k.denominator == 1 and k > 0
            for base, k in scale.factors
        )
        if not (is_polynomial and coefficient.fixed and (self._whole or scale is UNIT)):
            return False
        ends = Interval(coefficient.value)
        if not -math.inf < ends.lower <= ends.upper < math.inf:
            return False
        nearest = math.ceil(ends.lower)
        return nearest <= ends.upper and constant_sign(coefficient.formula() - nearest) == 0

    def minimum(self, x: Series, y: Series) -> Series:
        gap = self.settled(self.subtract(x, y))
        size, low, high = relative_range(gap, self.window)
        if high <= 0 or low >= 0:
            return x if high <= 0 else y
        # min(x, y) = y + min(x − y, 0) = x − max(x − y, 0). Start from the one that wins at last.
        if gap[0][1].sign == -1:
            y, size = x, self.arithmetic.negate(size)
        return self.add(y, self.term(self.unknown(self.arithmetic.minimum(size, ZERO)), gap[0][0]))

    def maximum(self, x: Series, y: Series) -> Series:
        return self.negate(self.minimum(self.negate(x), self.negate(y)))

    def absolute(self, x: Series) -> Series:
        return self.maximum(x, self.negate(x))

    def _signs(self, x: Series) -> tuple[int, int]:
        return relative_range(self.settled(x), self.window)[1:]

    def _factor(self, x: Series) -> tuple[Scale, Coefficient, Series]:
        """s, c and u with x = c·s·(1 + u), where u tends to zero."""
        x = self.settled(x)
        if x and not x[0][1].sign:
            x = self.collapsed(x)
        if not x:
            return UNIT, Coefficient(ZERO), ()
        (scale, lead), *others = x
        return (
            scale,
            lead,
            tuple((ratio(s, scale), self.apply("divide", c, lead)) for s, c in others),
        )

    def _one_plus(self, u: Value, p: Fraction) -> Value:
        base = self.arithmetic.add(ONE, u)
        if signs(base)[0] <= 0:
            raise NoExpansion("the leading term under a root or a logarithm does not dominate")
        return self.arithmetic.power(base, p)

    def _taylor(self, u: Series, derivative: Callable[[int, Value], Value]) -> Series:
        """g(u) = Σ g⁽ᵏ⁾(0) uᵏ/k!, with the last derivative taken between 0 and u (Lagrange)."""
        a = self.arithmetic
        last = derivative(self._order, a.hull(ZERO, self.range(u)))
        total = self.term(self.unknown(a.divide(last, Fraction(math.factorial(self._order)))))
        for k in reversed(range(self._order)):
            exact = Coefficient(a.divide(derivative(k, ZERO), Fraction(math.factorial(k))))
            total = self.add(self.term(exact), self.multiply(u, total))
        return total
