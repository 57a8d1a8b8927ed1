"""The value of a bound over arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from boundcalc.api.answer import Answer
from boundcalc.api.numeric import require_numbers, setting, split_assumptions, unchecked_note
from boundcalc.catalog import Question
from boundcalc.catalog.derivation import no_such_symbol
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, symbol
from boundcalc.expr.enclosure import holds
from boundcalc.numerics.arrays import as_array, evaluate_array, exact_entry
from boundcalc.report.document import Document, Grid, Paragraph
from boundcalc.report.numbers import rounded
from boundcalc.syntax import to_ascii, to_python

_ROWS_SHOWN = 12


@dataclass(frozen=True, repr=False, eq=False)
class ArrayEvaluation(Answer):
    """`value` is a read-only array of doubles, good to about 12 digits but not certified."""

    question: Question
    value: NDArray[np.float64]
    unchecked: tuple[Relation, ...]
    _arrays: Mapping[str, Any]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.value, dtype=dtype)

    def _json(self) -> dict[str, Any]:
        entries = self.value.astype(object)
        entries[~np.isfinite(self.value)] = None
        return {
            "formula": to_python(self.question.originals[0].expr),
            "value": entries.tolist(),
            "unchecked": [to_python(relation) for relation in self.unchecked],
        }

    def _document(self, explain: bool) -> Document:
        header = (*map(symbol, self._arrays), "Value")
        rows = tuple(
            (*(_shown(a.flat[i]) for a in self._arrays.values()), rounded(float(value), 6))
            for i, value in enumerate(self.value.flat[:_ROWS_SHOWN])
        )
        hidden = self.value.size - len(rows)
        more = [Paragraph(("and ", hidden, " more, in .value"))] if hidden else []
        grid = Grid(header, rows, "r" * len(header))
        return (setting(self.question), grid, *more, *unchecked_note(self.unchecked))


def evaluate_arrays(question: Question, given: Mapping[str, Any]) -> ArrayEvaluation:
    """`question` has every value but those of `given`, which are broadcast together."""
    bound = question.bounds[0]
    known = {*bound.symbols, *(s.name for r in question.assume for s in r.free_symbols)}
    for name in given.keys() - known - question.originals[0].symbols.keys():
        raise no_such_symbol(name, [bound.label], known)
    free = [symbol(name) for name in given]
    require_numbers(bound, free)
    checked = [_numbers(x, given[x.name], x in question.integers) for x in free]
    try:
        arrays = dict(zip(given, np.broadcast_arrays(*checked), strict=True))
    except ValueError:
        shapes = ", ".join(f"{x} {a.shape}" for x, a in zip(free, checked, strict=True))
        raise BoundcalcError(f"The arrays do not broadcast together: {shapes}.") from None
    usable, unchecked = split_assumptions(question, free)
    for relation in usable:
        _check(relation, arrays)
    for guard in bound.guards:
        _defined(guard, arrays)
    value = _defined(bound.expr, arrays)
    value.flags.writeable = False
    return ArrayEvaluation(question, value, unchecked, arrays)


def _numbers(x: sp.Symbol, given: Any, whole: bool) -> Any:
    array = as_array(given)
    is_numeric = array.dtype.kind in "iuf" or all(
        isinstance(entry, int | float | Fraction | np.integer | np.floating) for entry in array.flat
    )
    if not is_numeric:
        raise BoundcalcError(f"The array given for {x} must be rectangular and hold only numbers.")
    with np.errstate(invalid="ignore"):
        _refuse(x, array, ~((array >= 0) & (array < np.inf)), "finite and not negative")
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


def _defined(expr: sp.Expr, arrays: Mapping[str, Any]) -> NDArray[np.float64]:
    value = evaluate_array(expr, arrays)
    for index in map(tuple, np.argwhere(np.isnan(value))):
        raise BoundcalcError(f"The formula has no real value at {_point(arrays, index)}.")
    return value


def _point(arrays: Mapping[str, Any], index: tuple[int, ...]) -> str:
    return ", ".join(f"{name} = {array[index]}" for name, array in arrays.items())


def _shown(entry: Any) -> Any:
    exact = exact_entry(entry)
    return int(exact) if exact.denominator == 1 and exact < 10**15 else rounded(exact, 6)
