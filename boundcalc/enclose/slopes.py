"""Slope forms: enclosures whose error shrinks with the square of the box."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypeAlias

from boundcalc.enclose.arithmetic import ONE, ZERO, Arithmetic, Undefined, Value, is_bounded, signs
from boundcalc.enclose.interval import Interval, known_bits
from boundcalc.enclose.program import Program, constant_steps

_HALF = Fraction(1, 2)


class SlopeForm:
    """On a box with centre m, f(x) lies in `range` and in centre + Σ slope_i·(x − m)_i."""

    __slots__ = ("centre", "range", "slopes")

    def __init__(self, range: Value, centre: Value, slopes: Sequence[Value]) -> None:
        self.range = range
        self.centre = centre
        self.slopes = slopes


Operand: TypeAlias = SlopeForm | Value  # A plain value is a constant.


def linearise(
    program: Program,
    box: Mapping[str, tuple[Value, Value]],
    precision: int,
    whole: Collection[str] = (),
) -> tuple[SlopeForm, bool]:
    """The form of a formula on a box of (range, centre), and whether it may be undefined in it.

    Only whole values of the symbols in `whole` count. Raises Undefined if it is defined nowhere.
    """
    kind = _Forms(precision, [name in whole and _is_integer(box[name][1]) for name in box])
    constants, partial = constant_steps(program, precision)
    forms = {
        name: SlopeForm(span, centre, [ONE if other == name else ZERO for other in box])
        for name, (span, centre) in box.items()
    }
    try:
        form = kind.lift(program.run(kind, forms, constants))
        if not kind.near.partial and not kind.whole.partial:
            return form, partial
    except Undefined:
        pass  # It may be only the centre that is out of the domain.
    plain = Arithmetic(precision)
    span = program.run(plain, {name: form.range for name, form in forms.items()}, constants)
    return SlopeForm(span, span, [ZERO] * len(box)), partial or plain.partial


def _is_integer(x: Value) -> bool:
    return (exact := Interval(x).exact) is not None and exact.denominator == 1


class _Forms:
    """Slope arithmetic. `whole` computes ranges, and `near` centres and slopes."""

    def __init__(self, precision: int, is_whole: list[bool]) -> None:
        self.whole = Arithmetic(precision)
        self.near = Arithmetic(precision)
        self._flat = [ZERO] * len(is_whole)
        self._is_whole = is_whole

    def lift(self, x: Operand) -> SlopeForm:
        return x if isinstance(x, SlopeForm) else SlopeForm(x, x, self._flat)

    def _both(self, operation: str, x: SlopeForm, y: SlopeForm) -> tuple[Value, Value]:
        return (
            getattr(self.whole, operation)(x.range, y.range),
            getattr(self.near, operation)(x.centre, y.centre),
        )

    def _combine(self, x: SlopeForm, p: Value, y: SlopeForm, q: Value) -> list[Value]:
        """The slopes p·x + q·y."""
        a = self.near
        pairs = zip(self._scaled(x, p), self._scaled(y, q), strict=True)
        return [t if s is ZERO else s if t is ZERO else a.add(s, t) for s, t in pairs]

    def _scaled(self, x: SlopeForm, factor: Value) -> Sequence[Value]:
        if factor is ONE:
            return x.slopes
        times = self.near.multiply
        return [s if s is ZERO else factor if s is ONE else times(s, factor) for s in x.slopes]

    def add(self, x: Operand, y: Operand) -> SlopeForm:
        x, y = self.lift(x), self.lift(y)
        return SlopeForm(*self._both("add", x, y), self._combine(x, ONE, y, ONE))

    def multiply(self, x: Operand, y: Operand) -> SlopeForm:
        x, y = self.lift(x), self.lift(y)
        return SlopeForm(*self._both("multiply", x, y), self._combine(x, y.range, y, x.centre))

    def divide(self, x: Operand, y: Operand) -> SlopeForm:
        """With c the quotient of the centres, x/y − c = (x − c·y)/y."""
        x, y = self.lift(x), self.lift(y)
        span, centre = self._both("divide", x, y)
        slopes = self._combine(x, ONE, y, self.near.negate(centre))
        return SlopeForm(
            span, centre, [s if s is ZERO else self.near.divide(s, y.range) for s in slopes]
        )

    def _smooth(
        self, operation: str, x: SlopeForm, derivative: Callable[[Value], Value], *literals: Any
    ) -> SlopeForm:
        """The mean value theorem, between the centre and any point of the range."""
        a = self.near
        span = getattr(self.whole, operation)(x.range, *literals)
        centre = getattr(a, operation)(x.centre, *literals)
        if all(s is ZERO for s in x.slopes):
            return SlopeForm(span, centre, self._flat)
        factor = derivative(a.hull(x.range, x.centre))
        return SlopeForm(span, centre, self._scaled(x, factor))

    def power(self, x: SlopeForm, p: Fraction) -> SlopeForm:
        return self._smooth(
            "power", x, lambda u: self.near.multiply(p, self.near.power(u, p - 1)), p
        )

    def exp(self, x: SlopeForm) -> SlopeForm:
        """A chord of exp has a slope between the geometric and the arithmetic mean of its ends."""
        a = self.near
        span, centre = self.whole.exp(x.range), a.exp(x.centre)
        least = a.power(a.multiply(span, centre), _HALF)
        chords = a.span(least, a.multiply(a.add(span, centre), _HALF))
        return SlopeForm(span, centre, self._scaled(x, chords))

    def log(self, x: SlopeForm) -> SlopeForm:
        return self._smooth("log", x, lambda u: self.near.divide(ONE, u))

    def function(self, *operands: Any) -> SlopeForm:
        """The mean value theorem in each argument that moves. The domain is a box."""
        a, record, args = self.near, operands[-1], [*map(self.lift, operands[:-1])]
        span = self.whole.function(*(x.range for x in args), record)
        if record.slopes is None:
            return self.lift(span)
        form = SlopeForm(span, a.function(*(x.centre for x in args), record), self._flat)
        between = [a.hull(x.range, x.centre) for x in args]
        for x, partial in zip(args, record.slopes, strict=True):
            if any(s is not ZERO for s in x.slopes):
                form.slopes = self._combine(form, ONE, x, partial.on(a, between))
        return form

    def binding(self, *operands: Any) -> SlopeForm:
        """First the parameters move, and then the limits. What has no slope keeps its range."""
        a, operator = self.near, operands[-1]
        low, high, values = operator.split([*map(self.lift, operands[:-1])])
        limits = [self.lift(low), self.lift(high)]
        ranges = {name: x.range for name, x in values.items()}
        span = operator.over(self.whole, limits[0].range, limits[1].range, ranges)
        width = min(map(known_bits, ranges.values()), default=math.inf)
        if self.whole.partial or not is_bounded(span) or max(width - 4, known_bits(span)) < 2:
            return self.lift(span)
        between = {name: a.hull(x.range, x.centre) for name, x in values.items()}
        ends = [a.hull(x.range, x.centre) for x in limits]
        form = self.lift(span)

        def place(x: SlopeForm, slope: Callable[..., Value | None], *args: Any) -> Value:
            """Adds the slopes through x to the form, and gives the x from which they count."""
            trial, rate = Arithmetic(a.precision), None
            if any(s is not ZERO for s in x.slopes):
                with suppress(Undefined):
                    rate = slope(trial, *args)
            if rate is None or trial.partial or not is_bounded(rate):
                return x.range
            form.slopes = self._combine(form, ONE, x, rate)
            return x.centre

        starts = [
            place(x, operator.slope_at_limit, side, *ends, between)
            if not operator.is_discrete or self._steps_by_ones(x)
            else x.range
            for x, side in zip(limits, (-1, 1), strict=True)
        ]
        centres = {n: place(x, operator.slope, n, *starts, between) for n, x in values.items()}
        if form.slopes is not self._flat:
            # The form errs by the square of the width, so a wide box needs few digits of this.
            wanted = known_bits(span) + width + 16
            rough = Arithmetic(int(min(a.precision, 32 + 32 * (min(wanted, a.precision) // 16))))
            form.centre = operator.over(rough, *starts, centres)
            a.partial |= rough.partial
        return form

    def _steps_by_ones(self, x: SlopeForm) -> bool:
        """Whether it is whole at the centre and at each point that counts."""
        pairs = zip(x.slopes, self._is_whole, strict=True)
        return _is_integer(x.centre) and all(s is ZERO or (w and _is_integer(s)) for s, w in pairs)

    def log_base(self, x: SlopeForm, base: Value) -> SlopeForm:
        a = self.near
        return self._smooth(
            "log_base", x, lambda u: a.divide(ONE, a.multiply(u, a.log(base))), base
        )

    def real_power(self, x: Operand, y: Operand) -> SlopeForm:
        x, y = self.lift(x), self.lift(y)
        form = self.exp(self.multiply(y, self.log(x)))
        return SlopeForm(self.whole.real_power(x.range, y.range), form.centre, form.slopes)

    def ceiling(self, x: SlopeForm) -> SlopeForm:
        return self._step(x, self.whole.ceiling(x.range), ONE)

    def floor(self, x: SlopeForm) -> SlopeForm:
        return self._step(x, self.whole.floor(x.range), -ONE)

    def _step(self, x: SlopeForm, steps: Value, offset: Fraction) -> SlopeForm:
        """A floor or ceiling has slope 0 across few jumps, and is x ± 1 across many."""
        a = self.near
        low, high = a.ends(steps)
        if signs(a.subtract(a.subtract((high, high), (low, low)), ONE))[1] <= 0:
            return self.lift(steps)
        return SlopeForm(steps, a.add(x.centre, a.hull(ZERO, offset)), x.slopes)

    def minimum(self, x: Operand, y: Operand) -> SlopeForm:
        return self._extreme("minimum", self.lift(x), self.lift(y), -1)

    def maximum(self, x: Operand, y: Operand) -> SlopeForm:
        return self._extreme("maximum", self.lift(x), self.lift(y), 1)

    def absolute(self, x: SlopeForm) -> SlopeForm:
        form = self.maximum(x, self.multiply(-ONE, x))
        return SlopeForm(self.whole.absolute(x.range), form.centre, form.slopes)

    def _extreme(self, operation: str, x: SlopeForm, y: SlopeForm, side: int) -> SlopeForm:
        lead = [side * sign for sign in signs(self.whole.subtract(x.range, y.range))]
        if min(lead) >= 0 or max(lead) <= 0:
            return x if min(lead) >= 0 else y
        slopes = [self.near.hull(s, t) for s, t in zip(x.slopes, y.slopes, strict=True)]
        return SlopeForm(*self._both(operation, x, y), slopes)
