"""Formulas over numpy arrays, right at the jumps of floors and ceilings."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from boundcalc.formula.intervals import Interval, Undefined, refine
from boundcalc.formula.intervals_arithmetic import approximate
from boundcalc.formula.intervals_program import compile_formula

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_ROUNDOFF = 2.0**-50  # relative, of one operation: a few units in the last place
_TRUSTED = 1e-12  # An entry whose relative error may be larger is computed again with intervals.


class _Estimate(NamedTuple):
    value: Any
    error: Any


def evaluate_array(expr: sp.Expr, values: Mapping[str, Any]) -> "NDArray[np.float64]":
    """`expr` at each point of the broadcast arrays, to about 12 digits; NaN where undefined.

    Doubles do the work and track their error. Entries in doubt, as at a jump, after cancellation
    or on overflow, are enclosed one by one.

    >>> k = sp.Symbol("k", positive=True)
    >>> evaluate_array(sp.ceiling(sp.log(k) / sp.log(2)), {"k": [2**29, 2**29 + 1]})
    array([29., 30.])
    """
    import numpy as np

    arrays = dict(zip(values, np.broadcast_arrays(*map(as_array, values.values())), strict=True))
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    kind = _Doubles(np)
    with np.errstate(all="ignore"):
        inputs = {name: kind.rounded(_doubles(array), 0.0) for name, array in arrays.items()}
        value, error = compile_formula(expr).run(kind, inputs)
        doubtful = ~(np.isfinite(value) & (error <= _TRUSTED * np.abs(value)))
    result = np.array(np.broadcast_to(value, shape), dtype=float)
    for index in map(tuple, np.argwhere(np.broadcast_to(doubtful, shape))):
        result[index] = _enclosed(expr, {name: array[index] for name, array in arrays.items()})
    return result


def exact_entry(entry: Any) -> Fraction:
    """An entry of an array as a rational. A float means its shortest decimal."""
    return Fraction(entry) if isinstance(entry, int | Fraction) else Fraction(str(entry))


def as_array(given: Any) -> Any:
    """Lists keep their integers: numpy would round [0.5, 2**60 + 1] to doubles."""
    import numpy as np

    return np.asarray(given, dtype=object if isinstance(given, list | tuple) else None)


def _doubles(array: Any) -> Any:
    import numpy as np

    if array.dtype.kind in "iu" or array.dtype == np.float64:
        return array.astype(float)
    entries = [approximate(exact_entry(x)) if abs(x) < np.inf else x for x in array.flat]
    return np.array(entries, dtype=float).reshape(array.shape)


def _enclosed(expr: sp.Expr, entries: Mapping[str, Any]) -> float:
    def is_enough(found: Interval) -> bool:
        return found.sign == 0 or found.is_narrow(56)

    if not all(abs(entry) < float("inf") for entry in entries.values()):
        return float("nan")
    try:
        found = refine(expr, {name: exact_entry(x) for name, x in entries.items()}, is_enough)
    except Undefined:
        return float("nan")
    return float("nan") if found.partial else float(found)


class _Doubles:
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
        """The error is how far the function moves when its argument is off by its own."""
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
