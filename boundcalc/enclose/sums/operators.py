"""A sum, a product or an integral as a function of its limits and of the symbols in its term.

It is enclosed only as finely as its arguments are known, so a wide box costs little.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar

from boundcalc.enclose.arithmetic import (
    ONE,
    ZERO,
    Arithmetic,
    Diverges,
    Undefined,
    Value,
    is_bounded,
    signs,
)
from boundcalc.enclose.interval import Interval, known_bits
from boundcalc.enclose.program import Program
from boundcalc.enclose.sums.estimates import End, InsideTerm, Place, RangeTask, Work, value_of
from boundcalc.enclose.sums.pieces import Part
from boundcalc.enclose.sums.subdivision import Subdivision

_T = TypeVar("_T")

LOW, HIGH = "#low", "#high"

_MOST_BITS = 132
_ROUGH_BITS = 16
_NESTING_LOSS = 8  # Bits. The errors of the pieces of an inner sum add up.
_CRUDE_STEPS = 6  # Improvements on a wide box.
_WORK_PER_BIT = 100
_FARTHEST = 1 << 4096  # A limit beyond it is only known to be large.


def attainable_bits(precision: int) -> int:
    """The relative accuracy that is aimed at, when the arithmetic has that precision."""
    return min(precision // 2 + 4, _MOST_BITS)


class RangeOperator(ABC):
    """Its arguments are the limits that are not endless, and then the `parameters`."""

    noun: str
    term: Program
    alternating: Program | None
    index: str
    parameters: tuple[str, ...]
    is_endless: tuple[bool, bool]
    is_discrete: bool
    is_product: bool

    @abstractmethod
    def tail(self, values: Mapping[str, Value], end: End, bits: int) -> Value | None:
        """Its value over `end`, or None. Raises Diverges if it has none there."""

    @abstractmethod
    def derivative(self, parameter: str) -> Program | None:
        """A formula for its partial derivative, in the parameters and in `LOW` and `HIGH`."""

    @abstractmethod
    def exactly(self, low: Any, high: Any, values: Mapping[str, Any]) -> Any:
        """Its value at constants, as a formula."""

    def split(self, args: Sequence[_T]) -> tuple[_T | Value, _T | Value, dict[str, _T]]:
        """The two limits, and the parameters by name."""
        rest = list(args)
        low = value_of(-math.inf) if self.is_endless[0] else rest.pop(0)
        high = value_of(math.inf) if self.is_endless[1] else rest.pop(0)
        return low, high, dict(zip(self.parameters, rest, strict=True))

    @property
    def is_nested(self) -> bool:
        return any(step.operation == "binding" and not step.constant for step in self.term.steps)

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        return self.over(arithmetic, *self.split(args))

    def slope(
        self, a: Arithmetic, parameter: str, low: Value, high: Value, values: Mapping[str, Value]
    ) -> Value | None:
        program = self.derivative(parameter)
        return None if program is None else program.run(a, {**values, LOW: low, HIGH: high})

    def slope_at_limit(
        self, a: Arithmetic, side: int, low: Value, high: Value, values: Mapping[str, Value]
    ) -> Value | None:
        """The slopes of its chords in the lower (−1) or the upper limit, between whole numbers."""
        index = high if side == 1 else low
        if self.is_discrete:
            if Interval(a.subtract(high, low)).lower < -1 or not is_bounded(index):
                return None
            first, last = Interval(index).lower, Interval(index).upper
            index = a.hull(Fraction(first + (side == 1)), Fraction(last - (side == -1)))
        rate = self.term.run(a, {**values, self.index: index})
        if self.is_product:
            rate = a.multiply(a.subtract(rate, ONE), self.over(a, low, high, values))
        return a.multiply(rate, Fraction(side))

    def over(
        self, arithmetic: Arithmetic, low: Value, high: Value, values: Mapping[str, Value]
    ) -> Value:
        args = low, high, *(values[name] for name in self.parameters)
        points = tuple(x if (exact := Interval(x).exact) is None else exact for x in args)
        if isinstance(arithmetic, InsideTerm):
            task = arithmetic.task
            value, partial = self._total(points, task.bits, task.precision, task.work)
        else:
            value, partial = _remembered(self, points, arithmetic.precision)
        arithmetic.partial |= partial
        return arithmetic.rounded(value)

    def _total(
        self, args: tuple[Value, ...], bits: int, precision: int, work: Work
    ) -> tuple[Value, bool]:
        low, high, values = *args[:2], dict(zip(self.parameters, args[2:], strict=True))
        a = Arithmetic(precision)
        if self.is_discrete:
            low, high = a.ceiling(a.rounded(low)), a.floor(a.rounded(high))
        known = min(map(known_bits, values.values()), default=math.inf)
        of_limits = min(map(known_bits, (low, high)))
        tolerance = int(max(0, min(bits, known, max(of_limits + 6, 6))))
        if known < 2 or of_limits == -math.inf:
            bits = 0
        elif tolerance < bits - 8:
            bits = min(bits, -(-(tolerance + 4) // _ROUGH_BITS) * _ROUGH_BITS)
        task = RangeTask(self, tuple(values.items()), bits, precision, work)
        singly = (32 if work.is_nested else 256) * (8 if precision > 320 else 1)
        is_sharp = tolerance >= bits > _ROUGH_BITS
        search = Subdivision(
            task,
            min(tolerance, bits - _NESTING_LOSS * self.is_nested) if bits else 2,
            work.left if bits else _CRUDE_STEPS,
            min(work.left, singly if is_sharp else 4),
            _stall(known, bits, self.is_nested),
        )
        sign, parts = self._parts(low, high)
        try:
            value, partial = search.total(parts)
        except Diverges as error:
            way = error.sign and error.sign * sign
            ending = {1: "to ∞", -1: "to −∞", None: "without a limit"}[way]
            raise Diverges(f"the {self.noun} diverges {ending}", way) from None
        if sign == 0:
            a = task.adder()
            value = a.hull(value, a.negate(value))
        return (a.negate(value) if sign < 0 else value), partial

    def _parts(self, low: Value, high: Value) -> tuple[int, list[Part]]:
        """The stretches of the range. The sign is −1 if it runs backwards, and 0 if it may."""
        (first, second), (third, last) = _places(low), _places(high)
        if self.is_discrete:
            third, last = third + 1, last + 1
        elif last <= first:
            return -1, [] if first == second == third else self._parts(high, low)[1]
        elif third < second:
            return 0, [Part(min(first, third), max(second, last), True)]
        if second >= third:
            endless = second == -math.inf, third == math.inf
            return 1, [Part(first, last, True, endless)] * (first < last)
        certain = Part(second, third, False, (True, True))
        parts = Part(first, second, True), certain, Part(third, last, True)
        return 1, [part for part in parts if part.start < part.end]


@lru_cache(maxsize=1 << 12)
def _remembered(
    operator: RangeOperator, args: tuple[Value, ...], precision: int
) -> tuple[Value, bool]:
    bits = attainable_bits(precision)
    work = Work(_WORK_PER_BIT * bits * (4 if operator.is_nested else 1), operator.is_nested)
    return operator._total(args, bits, precision, work)


def _stall(known: float, bits: int, is_nested: bool) -> float:
    """From how many bits on the error may be that of the parameters or of an inner sum."""
    if known < bits:
        return known - _ROUGH_BITS
    return bits - 24 if is_nested else math.inf


def _places(x: Value) -> tuple[Place, Place]:
    if isinstance(x, tuple) and not is_bounded(x) and x[0] == x[1]:
        return (math.inf * signs(x)[0],) * 2
    low, high = Interval(x).lower, Interval(x).upper
    return (
        -math.inf if low < -_FARTHEST else min(low, Fraction(_FARTHEST)),
        math.inf if high > _FARTHEST else max(high, Fraction(-_FARTHEST)),
    )


class ExistenceTest:
    """1 where the `operator` has a finite value, and 0 elsewhere."""

    unfolded = None
    slopes = None

    def __init__(self, operator: RangeOperator) -> None:
        self._operator = operator

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        for trial in map(Arithmetic, (_ROUGH_BITS + 8, arithmetic.precision)):
            try:
                self._operator.enclosure(trial, *args)
            except Undefined:
                return ZERO
            if not trial.partial:
                return ONE
        return trial.span(ZERO, ONE)

    def estimate(self, *args: float) -> float:
        return math.nan

    def approximation(self, arithmetic: Arithmetic, *args: Value) -> None:
        return None

    def exactly(self, *args: Any) -> Any:
        raise NotImplementedError("only a function with slopes is asked for that")
