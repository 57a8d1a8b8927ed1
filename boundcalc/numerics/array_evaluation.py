"""A formula over arrays of values, checked against its assumptions. This imports numpy."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import Undefined, enclose, holds
from boundcalc.expr.program import compile_formula
from boundcalc.numerics.arrays import as_array, evaluate_array, exact_entry
from boundcalc.numerics.projection import project
from boundcalc.syntax import to_ascii

Floats: TypeAlias = NDArray[np.float64]


def broadcast(given: Mapping[sp.Symbol, Any], integers: frozenset[sp.Symbol]) -> dict[str, Any]:
    """The user's lists or arrays in one shape. Entries must lie in their symbol's domain."""
    checked = [_numbers(x, entries, x in integers) for x, entries in given.items()]
    try:
        return dict(zip((x.name for x in given), np.broadcast_arrays(*checked), strict=True))
    except ValueError:
        shapes = ", ".join(f"{x} {a.shape}" for x, a in zip(given, checked, strict=True))
        raise BoundcalcError(f"The arrays do not broadcast together: {shapes}.") from None


def evaluate_checked(
    expr: sp.Expr, arrays: Mapping[str, Any], assume: Iterable[Relation], guards: Iterable[sp.Expr]
) -> Floats:
    """A read-only array. An entry that breaks an assumption or has no real value is an error."""
    for relation in assume:
        _check(relation, arrays)
    for guard in guards:
        _defined(guard, arrays)
    value = _defined(expr, arrays)
    value.flags.writeable = False
    return value


def sampled(expr: sp.Expr, x: sp.Symbol, grid: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.broadcast_to(
            evaluate_array(expr, {x.name: grid}, is_rough=True), grid.shape
        ).astype(float)


def allowed(
    relations: Iterable[Relation],
    x: sp.Symbol,
    grid: Floats,
    integers: frozenset[sp.Symbol] = frozenset(),
) -> Any:
    """A mask of the points of `grid` at which the relations allow `x`."""
    mask = np.ones(grid.shape, dtype=bool)
    for relation in project(relations, [x], integers).assume:
        slack = sampled(relation.right - relation.left, x, grid)
        mask &= {"<": slack > 0, "<=": slack >= 0, "==": slack == 0}[relation.op]
    return mask


def _numbers(x: sp.Symbol, given: Any, whole: bool) -> Any:
    array = as_array(given)
    is_numeric = array.dtype.kind in "iuf" or all(
        isinstance(entry, int | float | Fraction | np.integer | np.floating) for entry in array.flat
    )
    if not is_numeric:
        raise BoundcalcError(f"The array given for {x} must be rectangular and hold only numbers.")
    with np.errstate(invalid="ignore"):
        if x.is_nonnegative:
            _refuse(x, array, ~((array >= 0) & (array < np.inf)), "finite and not negative")
        _refuse(x, array, ~(abs(array) < np.inf), "finite")
        if whole:
            _refuse(x, array, array % 1 != 0, "a whole number (np.round makes it one)")
    return array


def _refuse(x: sp.Symbol, array: Any, wrong: Any, wanted: str) -> None:
    if wrong.any():
        raise BoundcalcError(f"{x} must be {wanted}, but the array holds {array[wrong][0]}.")


def _check(relation: Relation, arrays: Mapping[str, Any]) -> None:
    slack = evaluate_array(relation.right - relation.left, arrays)
    suspect = np.ones(slack.shape, bool) if relation.op == "==" else ~(slack > 0)
    for index in map(tuple, np.argwhere(suspect)):
        if not holds(relation, {name: exact_entry(a[index]) for name, a in arrays.items()}):
            point = _point(arrays, index)
            raise BoundcalcError(f"The assumption {to_ascii(relation)} is broken by {point}.")


def _defined(expr: sp.Expr, arrays: Mapping[str, Any]) -> Floats:
    value = evaluate_array(expr, arrays)
    for index in map(tuple, np.argwhere(np.isnan(value))):
        where, cause = _point(arrays, index), ""
        if compile_formula(expr).has_binding:
            try:
                enclose(expr, {name: exact_entry(a[index]) for name, a in arrays.items()})
            except Undefined as error:
                cause = f": {error}"
            else:
                raise Undecided(f"the value at {where} could not be found to 12 digits")
        raise BoundcalcError(f"The formula has no real value at {where}{cause}.")
    return value


def _point(arrays: Mapping[str, Any], index: tuple[int, ...]) -> str:
    return ", ".join(f"{name} = {array[index]}" for name, array in arrays.items())
