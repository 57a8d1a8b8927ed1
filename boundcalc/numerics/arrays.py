"""Formulas over numpy arrays, right at the jumps of floors and ceilings."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy as sp

from boundcalc.enclose.arithmetic import approximate
from boundcalc.enclose.doubles import Doubles
from boundcalc.enclose.interval import Interval
from boundcalc.expr.enclosure import PRECISION, Undefined, refine
from boundcalc.expr.program import compile_formula

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_TRUSTED = 1e-12  # An entry whose relative error may be larger is computed again with intervals.


def evaluate_array(
    expr: sp.Expr, values: Mapping[str, Any], is_rough: bool = False
) -> "NDArray[np.float64]":
    """`expr` at each point of the broadcast arrays, to about 12 digits; NaN where undefined.

    Doubles do the work and track their error. Entries in doubt, as at a jump, after cancellation
    or on overflow, are enclosed one by one. So are sums, which with `is_rough` get 4 digits.

    >>> k = sp.Symbol("k", positive=True)
    >>> evaluate_array(sp.ceiling(sp.log(k) / sp.log(2)), {"k": [2**29, 2**29 + 1]})
    array([29., 30.])
    """
    import numpy as np

    arrays = dict(zip(values, np.broadcast_arrays(*map(as_array, values.values())), strict=True))
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    kind = Doubles(np)
    with np.errstate(all="ignore"):
        inputs = {name: kind.rounded(_doubles(array), 0.0) for name, array in arrays.items()}
        value, error = compile_formula(expr).run(kind, inputs)
        doubtful = ~(np.isfinite(value) & (error <= _TRUSTED * np.abs(value)))
    result = np.array(np.broadcast_to(value, shape), dtype=float)
    for index in map(tuple, np.argwhere(np.broadcast_to(doubtful, shape))):
        entries = {name: array[index] for name, array in arrays.items()}
        result[index] = _enclosed(expr, entries, is_rough)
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


def _enclosed(expr: sp.Expr, entries: Mapping[str, Any], is_rough: bool) -> float:
    is_long = compile_formula(expr).has_binding
    bits, precision = (56, PRECISION) if not is_long else (14, 40) if is_rough else (40, 104)

    def is_enough(found: Interval) -> bool:
        return found.sign == 0 or found.is_narrow(bits)

    if not all(abs(entry) < float("inf") for entry in entries.values()):
        return float("nan")
    try:
        found = refine(
            expr, {name: exact_entry(x) for name, x in entries.items()}, is_enough, precision
        )
    except Undefined:
        return float("nan")
    return float("nan") if found.partial or (is_long and not is_enough(found)) else float(found)
