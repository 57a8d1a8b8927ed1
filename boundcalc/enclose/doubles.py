"""Arrays of doubles with a running error estimate. They are quick, and certify nothing."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from boundcalc.enclose.arithmetic import approximate

_ROUNDOFF = 2.0**-50  # relative, of one operation: a few units in the last place


class _Estimate(NamedTuple):
    value: Any
    error: Any


class Doubles:
    """Arrays of doubles, each with an estimate of its absolute error, as a kind of number."""

    def __init__(self, numpy: Any) -> None:
        self._np = numpy

    def rounded(self, value: Any, error: Any) -> _Estimate:
        # The last term stands for what underflows.
        return _Estimate(value, error + _ROUNDOFF * self._np.abs(value) + 5e-324)

    def number(self, x: Fraction) -> _Estimate:
        return self.rounded(self._np.float64(approximate(x)), 0.0)

    def pi(self) -> _Estimate:
        return self.rounded(self._np.float64(self._np.pi), 0.0)

    def add(self, x: _Estimate, y: _Estimate) -> _Estimate:
        return self.rounded(x.value + y.value, x.error + y.error)

    def multiply(self, x: _Estimate, y: _Estimate) -> _Estimate:
        error = abs(x.value) * y.error + (abs(y.value) + y.error) * x.error
        return self.rounded(x.value * y.value, error)

    def divide(self, x: _Estimate, y: _Estimate) -> _Estimate:
        return self.multiply(x, self.power(y, -Fraction(1)))

    def _through(self, function: Callable[[Any], Any], x: _Estimate) -> _Estimate:
        """Propagate the error: how far the function moves over its argument's error."""
        value = function(x.value)
        moves = [abs(function(x.value + side * x.error) - value) for side in (-1, 1)]
        return self.rounded(value, self._np.maximum(*moves))

    def power(self, x: _Estimate, p: Fraction) -> _Estimate:
        if p.denominator & (p.denominator - 1):  # The exponent is not a double.
            return self.real_power(x, self.number(p))
        return self._through(lambda u: u ** approximate(p), x)

    def real_power(self, x: _Estimate, y: _Estimate) -> _Estimate:
        return self.exp(self.multiply(y, self.log(x)))

    def exp(self, x: _Estimate) -> _Estimate:
        return self._through(self._np.exp, x)

    def log(self, x: _Estimate) -> _Estimate:
        return self._through(self._np.log, x)

    def log_base(self, x: _Estimate, base: _Estimate) -> _Estimate:
        return self.divide(self.log(x), self.log(base))

    def ceiling(self, x: _Estimate) -> _Estimate:
        return self._through(self._np.ceil, x)

    def floor(self, x: _Estimate) -> _Estimate:
        return self._through(self._np.floor, x)

    def absolute(self, x: _Estimate) -> _Estimate:
        return _Estimate(abs(x.value), x.error)

    def minimum(self, x: _Estimate, y: _Estimate) -> _Estimate:
        return _Estimate(self._np.minimum(x.value, y.value), self._np.maximum(x.error, y.error))

    def maximum(self, x: _Estimate, y: _Estimate) -> _Estimate:
        return _Estimate(self._np.maximum(x.value, y.value), self._np.maximum(x.error, y.error))

    def binding(self, *operands: Any) -> _Estimate:
        """Doubles cannot tell which whole numbers lie between two limits."""
        return self.rounded(self._np.float64("nan"), 0.0)

    def function(self, *operands: Any) -> _Estimate:
        *args, record = operands
        if record.unfolded is None:
            each = self._np.vectorize(record.estimate, otypes=[float])
            value = each(*(x.value for x in args))
            return self.rounded(value, abs(each(*(x.value + x.error for x in args)) - value))
        estimate: _Estimate = record.unfolded.on(self, args)
        return estimate
