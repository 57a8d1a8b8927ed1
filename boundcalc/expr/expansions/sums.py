"""Expansions of sums, products and integrals, and the values of their tails.

The term is expanded in scales s. Each has a scale G with G′ = s·r, where r tends to a constant, so
∫s lies in ΔG/r. If s′ is monotone, a sum of s is ∫s − Δs/2 + θ·Δs′ with 0 ≤ θ ≤ 1/8, by the
error of the trapezoid rule.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.enclose.arithmetic import (
    ONE,
    ZERO,
    Arithmetic,
    Diverges,
    Undefined,
    Value,
)
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.sums.estimates import End, parity_name, value_of
from boundcalc.enclose.sums.operators import RangeOperator
from boundcalc.errors import BoundcalcError
from boundcalc.expr.expansions.arithmetic import Expansions
from boundcalc.expr.expansions.coefficient import Coefficient
from boundcalc.expr.expansions.scale import (
    UNIT,
    Exponent,
    NoExpansion,
    Scale,
    Window,
    iterated_log,
    raised,
    ratio,
    times,
)
from boundcalc.expr.expansions.series import Series, relative_range

_BY_PARTS = 3  # Steps of integration by parts.
_DEEPEST_LOG = 4
_FEW_TERMS = 24
_FARTHEST_ANCHOR = Fraction(1 << 128)  # Up to here a sum is enclosed piece by piece.


def tail(operator: RangeOperator, values: Mapping[str, Value], end: End, bits: int) -> Value | None:
    """As `RangeOperator.tail`."""
    reach = int(end.start).bit_length()
    order = 10 if reach > 129 else 2 if bits <= 24 else 5 if end.pole or reach > 65 else 3
    start = end.start // 2 if operator.alternating else end.start
    kind = SumExpansions(Window(Fraction(start), None, bits + 64), order, operator.is_discrete)
    try:
        given = {
            name: kind.term(kind.unknown(kind.arithmetic.rounded(x))) for name, x in values.items()
        }
        if operator.alternating:
            found = kind.range(kind.in_pairs(operator, given, end))
        else:
            term = kind.summand(operator, given, end)
            found = kind.range(kind.between(kind, term, kind.number(end.start), None))
    except Diverges as error:
        if operator.is_product and error.sign == -1:
            return ZERO
        raise
    except (NoExpansion, Undefined):
        return None
    return kind.arithmetic.exp(found) if operator.is_product else found


class _Moving(NamedTuple):
    """A limit that runs to an `end`, as a function of the t of that end."""

    end: End
    t: Series


class SumExpansions(Expansions):
    def binding(self, *operands: Any) -> Series:
        *args, operator = operands
        *limits, values = operator.split([*map(self.settled, args)])
        low, high = (None if no else x for x, no in zip(limits, operator.is_endless, strict=True))
        if operator.is_discrete:
            low, high = low and self.ceiling(low), high and self.floor(high)
        if operator.is_discrete and low is not None and high is not None:
            least, most = self._signs(self.add(self.subtract(high, low), self.number(ONE)))
            if most <= 0:
                return self.number(ONE if operator.is_product else ZERO)
            if least < 0:
                return self._anywhere(operator, low, high, values)
        if not all(map(_is_bounded, values.values())):
            return self._by_mean(operator, low, high, values)
        moving = [self._moving(operator, x, side) for x, side in ((low, -1), (high, 1))]
        if not any(x and x.t for x in moving):
            return self._steady(operator, low, high, values)
        try:
            return self._by_primitive(operator, [low, high], moving, values)
        except Undefined as error:
            raise NoExpansion(str(error)) from None

    def summand(self, operator: RangeOperator, values: Mapping[str, Series], end: End) -> Series:
        """What is added up or integrated over the t of an end."""
        t = self.variable()
        index = self.multiply(self.number(Fraction(end.side)), t)
        if end.pole is not None:
            index = self.add(self.number(end.pole), self.power(index, -ONE))
        try:
            term = operator.term.run(self, {**values, operator.index: index})
            if end.pole is not None:
                term = self.multiply(term, self.power(t, -2 * ONE))
            return self.settled(self.log(term) if operator.is_product else term)
        except Undefined as error:
            raise NoExpansion(str(error)) from None

    def in_pairs(self, operator: RangeOperator, values: Mapping[str, Series], end: End) -> Series:
        """The tail of an alternating term. The variable counts the pairs, from ⌊start/2⌋ on."""
        start, offset = divmod(end.start, 2)

        def term(place: int) -> Series:
            twice = self.multiply(self.number(2 * ONE * end.side), self.variable())
            own = {
                operator.index: self.add(twice, self.number((offset + place) * end.side)),
                parity_name(operator.index): self.number((offset + place) % 2),
            }
            assert operator.alternating
            try:
                found = operator.alternating.run(self, {**values, **own})
                return self.settled(self.log(found) if operator.is_product else found)
            except Undefined as error:
                raise NoExpansion(str(error)) from None

        def total(x: Series, y: Series) -> Series:
            return self.between(self, self.settled(self.add(x, y)), self.number(start * ONE), None)

        first, second = term(0), term(1)
        if not first or first[0][0].growth < 0:
            return total(first, second)
        if not first[0][1].sign:
            raise NoExpansion("the terms may tend to zero")
        # There is no finite limit. An infinite one is shared by the even and the odd partial sums.
        ways: set[int | None] = set()
        for other in (first, term(2)):
            try:
                total(second, other)
                ways.add(None)
            except Diverges as error:
                ways.add(error.sign)
        raise Diverges("it diverges", ways.pop() if len(ways) == 1 else None)

    def between(
        self, inner: "SumExpansions", term: Series, start: Series, end: Series | None
    ) -> Series:
        """The sum or the integral of a `term` of `inner`, from `start` to just before `end`."""

        def change(scale: Scale) -> Series:
            if end is None and scale.growth >= 0:
                if (sign := term[0][1].sign) is None:
                    raise NoExpansion("the terms of a series have no certain sign")
                raise Diverges("it diverges", sign)
            return self.subtract(
                () if end is None else self._at(scale, end), self._at(scale, start)
            )

        def integral(scale: Scale, weight: Coefficient, steps: int) -> Series:
            primitive, slope = inner._primitive(scale)
            if weight.fixed and (steps or not slope[1:]):
                weight = self.apply("divide", weight, slope[0][1])
                rest = (
                    integral(s, self.apply("multiply", weight, c), steps - 1) for s, c in slope[1:]
                )
                first = self.multiply(self.term(weight), change(primitive))
                return reduce(self.subtract, rest, first)
            rate = relative_range(slope, inner.window)[0]
            mean = self.unknown(self.arithmetic.divide(weight.value, rate))
            return self.multiply(self.term(mean), change(primitive))

        def excess(scale: Scale, weight: Coefficient) -> Series:
            slope = inner._derivative(scale)
            bends = (inner.multiply(inner.term(c), inner._derivative(s)) for s, c in slope)
            low, high = inner._signs(reduce(inner.add, bends, ()))
            if low < 0 < high:
                raise NoExpansion("a scale is not yet convex or concave")
            rise = reduce(self.add, (self.multiply(self.term(c), change(s)) for s, c in slope))
            share = self.term(self.unknown(self.arithmetic.span(ZERO, ONE / 8)))
            half = self.multiply(self.number(ONE / 2), change(scale))
            mean = weight if weight.fixed else self.unknown(weight.value)
            return self.multiply(self.term(mean), self.subtract(self.multiply(share, rise), half))

        parts = [integral(scale, weight, _BY_PARTS) for scale, weight in term]
        parts += [excess(s, weight) for s, weight in term if inner._whole and s is not UNIT]
        return reduce(self.add, parts, ())

    def _exponent(self, exponent: Exponent) -> Series:
        exact = None if isinstance(exponent, Fraction) else exponent
        return self.term(Coefficient(self.window.constant(exponent), formula=exact))

    def _at(self, scale: Scale, x: Series) -> Series:
        product = self.number(ONE)
        for base, exponent in scale.factors:
            if isinstance(base, int):
                inner = reduce(lambda y, _: self.log(y), range(base), x)
                factor = self.real_power(inner, self._exponent(exponent))
            else:
                factor = self.exp(self.multiply(self._exponent(exponent), self._at(base, x)))
            product = self.multiply(product, factor)
        return product

    def _derivative(self, scale: Scale) -> Series:
        rate: Series = ()
        for base, exponent in scale.factors:
            if isinstance(base, int):
                own = self.term(Coefficient(ONE), raised(_logs_up_to(base), -ONE))
            else:
                own = self._derivative(base)
            rate = self.add(rate, self.multiply(self._exponent(exponent), own))
        return self.multiply(self.term(Coefficient(ONE), scale), rate)

    def _primitive(self, scale: Scale) -> tuple[Scale, Series]:
        """A scale whose derivative starts with a multiple of this one, and that derivative."""
        guesses = [times(scale, _logs_up_to(depth)) for depth in range(_DEEPEST_LOG)]
        if own := self._derivative(scale):
            guesses.append(times(scale, ratio(scale, own[0][0])))
        for guess in guesses:
            slope = self._derivative(guess)
            if slope and ratio(slope[0][0], scale) is UNIT and slope[0][1].sign:
                return guess, slope
        raise NoExpansion("a term has no primitive among the scales")

    def _moving(self, operator: RangeOperator, x: Series | None, side: int) -> _Moving | None:
        """None for a limit that stays in a bounded range. An endless one has no t."""
        if x is None:
            return _Moving(End(side, _FARTHEST_ANCHOR), ())
        pole = None
        if _is_bounded(x):
            lead, rest = _limit_and_rest(x)
            if operator.is_discrete or not rest or not isinstance(lead.value, Fraction):
                return None
            pole, x = lead.value, self.power(rest, -ONE)
        if not (way := x[0][1].sign):
            raise NoExpansion("a limit has no certain sign")
        t = self.multiply(self.number(Fraction(way)), x)
        if (least := Interval(self.range(t)).lower) < 2:
            raise NoExpansion("a limit is not yet large")
        return _Moving(End(way, Fraction(1 << int(least).bit_length() - 1), pole), t)

    def _by_primitive(
        self,
        operator: RangeOperator,
        limits: list[Series | None],
        moving: list[_Moving | None],
        values: Mapping[str, Series],
    ) -> Series:
        """A constant for the middle of the range, and an expansion for each end that moves."""
        steady = {name: self.term(self._held(x)) for name, x in values.items()}
        step = self.number(Fraction(operator.is_discrete))

        def expanded(end: End) -> tuple[SumExpansions, Series]:
            window = Window(end.start, None, self.arithmetic.precision)
            inner = SumExpansions(window, self._order, operator.is_discrete)
            return inner, inner.summand(operator, steady, end)

        first, last = moving
        if first and last and first.end[::2] == last.end[::2]:
            is_forward = (first.end.side == 1) == (first.end.pole is None)
            near, far = (first, last) if is_forward else (last, first)
            if far.t and self._signs(self.subtract(self.add(far.t, step), near.t))[0] < 0:
                raise NoExpansion("the limits may be out of order")
            beyond = self.add(far.t, step) if far.t else None
            total = self.between(*expanded(near.end), near.t, beyond)
            return self.exp(total) if operator.is_product else total
        total = ()
        for place, each in enumerate(moving):
            if not (each and each.t):
                continue
            side, start, pole = each.end
            way = (1 if place else -1) * (side if pole is None else -side)
            if operator.is_discrete and way < 0:
                raise NoExpansion("the limits may be out of order")
            end = each.end._replace(start=min(start, _FARTHEST_ANCHOR))
            inner, term = expanded(end)
            try:
                own = self.negate(self.between(inner, term, self.add(each.t, step), None))
                limits[place] = None if pole is None else self.number(pole)
                if pole is None and way < 0:
                    raise NoExpansion("the limits may be out of order")
            except Diverges:
                own = self.between(inner, term, self.number(end.start), self.add(each.t, step))
                edge = end.start - operator.is_discrete
                limits[place] = self.number(side * edge if pole is None else pole + side / edge)
            total = self.add(total, self.multiply(self.number(Fraction(way)), own))
        low, high = limits
        gap = () if low is None or high is None else self.subtract(high, low)
        if operator.is_discrete and Interval(self.range(gap)).lower < -1:
            raise NoExpansion("a limit is not yet large")
        middle = self._steady(operator, low, high, values)
        return (
            self.multiply(middle, self.exp(total))
            if operator.is_product
            else self.add(middle, total)
        )

    def _ends(self, low: Series | None, high: Series | None) -> tuple[Value, Value]:
        return (
            value_of(-math.inf) if low is None else self.range(low),
            value_of(math.inf) if high is None else self.range(high),
        )

    def _anywhere(
        self,
        operator: RangeOperator,
        low: Series | None,
        high: Series | None,
        values: Mapping[str, Series],
    ) -> Series:
        """Its range on the window."""
        ranges = {name: self.range(x) for name, x in values.items()}
        found = operator.over(self.arithmetic, *self._ends(low, high), ranges)
        return self.term(self.unknown(found))

    def _held(self, x: Series) -> Coefficient:
        return _limit_and_rest(x)[0] if _is_constant(x) else self.unknown(self.range(x))

    def _steady(
        self,
        operator: RangeOperator,
        low: Series | None,
        high: Series | None,
        values: Mapping[str, Series],
    ) -> Series:
        """F(c + u) = F(c) + Σ Fᵢ(ξ)·uᵢ, where the limits are constant and u tends to zero."""
        a, ends = self.arithmetic, self._ends(low, high)
        anywhere = self._anywhere(operator, low, high, values)
        centres = {name: _limit_and_rest(x)[0] for name, x in values.items()}
        is_fixed = all(x is None or _is_constant(x) for x in (low, high))
        if not is_fixed or not all(centre.fixed for centre in centres.values()):
            return anywhere
        trial = Arithmetic(a.precision)
        around = {name: a.hull(self.range(x), centres[name].value) for name, x in values.items()}
        changes: Series = ()
        try:
            for name, x in values.items():
                if rest := _limit_and_rest(x)[1]:
                    if (slope := operator.slope(trial, name, *ends, around)) is None:
                        return anywhere
                    changes = self.add(changes, self.multiply(self.term(self.unknown(slope)), rest))
            value = operator.over(trial, *ends, {name: c.value for name, c in centres.items()})
            exact = operator.exactly(
                -sp.oo if low is None else _limit_and_rest(low)[0].formula(),
                sp.oo if high is None else _limit_and_rest(high)[0].formula(),
                {name: centre.formula() for name, centre in centres.items()},
            )
        except (BoundcalcError, NoExpansion):
            return anywhere
        if trial.partial:
            return anywhere
        return self.add(self.term(Coefficient(value, formula=exact)), changes)

    def _by_mean(
        self,
        operator: RangeOperator,
        low: Series | None,
        high: Series | None,
        values: Mapping[str, Series],
    ) -> Series:
        """The number of terms times their mean. The first and the last, or a few, go singly."""
        if low is None or high is None:
            return self._anywhere(operator, low, high, values)
        one, singles = self.number(ONE), []
        if operator.is_discrete:
            rest = Interval(self.range(self.subtract(high, low)))
            if rest.exact is not None and 0 <= rest.exact <= _FEW_TERMS:
                singles = [self.add(low, self.number(Fraction(k))) for k in range(int(rest.exact))]
                low = high
            elif rest.lower > 1:
                singles, low, high = [low, high], self.add(low, one), self.subtract(high, one)
        gap = self.subtract(high, low)
        if not gap:
            index = low
        elif _is_bounded(low) and _is_bounded(high):
            index = self.term(self.unknown(self.arithmetic.hull(self.range(low), self.range(high))))
        else:
            index = self.add(
                low, self.multiply(self.term(self.unknown(self.arithmetic.span(ZERO, ONE))), gap)
            )
        try:
            terms = [
                operator.term.run(self, {**values, operator.index: x}) for x in (index, *singles)
            ]
            any_term, *others = map(self.log, terms) if operator.is_product else terms
        except Undefined as error:
            raise NoExpansion(str(error)) from None
        # A mean of squares is no square of a mean, so the coefficients forget how they are related.
        mean = tuple((s, c if c.fixed else self.unknown(c.value)) for s, c in any_term)
        count = self.add(gap, one) if operator.is_discrete else gap
        total = reduce(self.add, others, self.multiply(count, mean))
        return self.exp(total) if operator.is_product else total


def _logs_up_to(depth: int) -> Scale:
    """t·log t·log log t…"""
    return reduce(times, map(iterated_log, range(depth + 1)))


def _is_bounded(x: Series) -> bool:
    return not x or x[0][0].growth <= 0


def _limit_and_rest(x: Series) -> tuple[Coefficient, Series]:
    return (x[0][1], x[1:]) if x and x[0][0] is UNIT else (Coefficient(ZERO), x)


def _is_constant(x: Series) -> bool:
    limit, rest = _limit_and_rest(x)
    return limit.fixed and not rest
