"""A sum, a product or an integral as a function of its limits and of the symbols in its term."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from mpmath.libmp import finf, fninf

from boundcalc.enclose.arithmetic import EVERYTHING, ONE, ZERO, Arithmetic, Undefined, Value, signs
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.program import Program

_MOST_TERMS = 256


@dataclass(frozen=True)
class CompiledBinding:
    """Its arguments are the limits that are finite, and then the `parameters`."""

    kind: str
    term: Program
    index: str
    parameters: tuple[str, ...]
    is_endless: tuple[bool, bool]
    unfolded = None
    slopes = None

    def estimate(self, *args: float) -> float:
        return math.nan

    def exactly(self, *args: Any) -> Any:
        raise NotImplementedError

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        a, rest = arithmetic, list(args)
        low = (fninf, fninf) if self.is_endless[0] else rest.pop(0)
        high = (finf, finf) if self.is_endless[1] else rest.pop(0)
        values = dict(zip(self.parameters, rest, strict=True))
        if self.kind == "integral":
            try:
                found = self.term.run(a, {**values, self.index: a.hull(low, high)})
            except Undefined:
                found, a.partial = EVERYTHING, True
            if math.inf in (Interval(a.absolute(x)).upper for x in (low, high, found)):
                a.partial = True
                return EVERYTHING
            return a.multiply(found, a.subtract(high, low))
        first, last = Interval(a.ceiling(low)), Interval(a.floor(high))
        is_sum = self.kind == "sum"
        total: Value = ZERO if is_sum else ONE
        if first.lower > last.upper:
            return total
        if first.lower == -math.inf or last.upper == math.inf:
            a.partial = True
            return EVERYTHING
        most = _MOST_TERMS if all(Interval(x).is_narrow(40) for x in args) else 4
        for start, end in _blocks(int(first.lower), int(last.upper), most):
            count: Value = Fraction(end - start + 1)
            is_certain = first.upper <= start and end <= last.lower
            place = a.hull(Fraction(start), Fraction(end))
            try:
                found = self.term.run(a, {**values, self.index: place})
            except Undefined as error:
                if is_certain:
                    name = self.index.partition("#")[0]
                    raise Undefined(f"at {name} = {start} {error}") from None
                a.partial = True
                continue
            if is_sum:
                total = a.add(
                    total, a.multiply(found, count if is_certain else a.hull(ZERO, count))
                )
                continue
            found = found if is_certain else a.hull(found, ONE)
            if start < end and signs(found)[0] < 0 < signs(found)[1]:
                found = a.hull(found, a.negate(found))
                size = a.power(found, Fraction(end - start + 1))
                total = a.multiply(total, a.hull(size, a.negate(size)))
            else:
                total = a.multiply(total, a.power(found, Fraction(end - start + 1)))
        return total


def _blocks(first: int, last: int, most: int) -> Iterator[tuple[int, int]]:
    count = last - first + 1
    if count <= most:
        return ((k, k) for k in range(first, last + 1))
    bits = count.bit_length()
    steps = {*range(most // 2), *(1 << bits * k // most for k in range(most)), count}
    return ((first + i, first + j - 1) for i, j in pairwise(sorted(steps)))


@dataclass(frozen=True)
class CompiledExistence:
    """1 where the `binding` has a finite value, and 0 elsewhere."""

    binding: CompiledBinding
    unfolded = None
    slopes = None

    def estimate(self, *args: float) -> float:
        return math.nan

    def exactly(self, *args: Any) -> Any:
        raise NotImplementedError

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        trial = Arithmetic(arithmetic.precision)
        try:
            self.binding.enclosure(trial, *args)
        except Undefined:
            return ZERO
        return trial.span(ZERO, ONE) if trial.partial else ONE
