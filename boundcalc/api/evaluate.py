"""`evaluate`: the value of a bound, at a point or over arrays."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from importlib import import_module
from typing import TYPE_CHECKING, Any

from boundcalc.api.answer import Answer, Unknown, public
from boundcalc.api.consistency import refuse_contradiction
from boundcalc.api.inputs import (
    Assume,
    Bound,
    Loadable,
    Names,
    Values,
    ask,
    require_numbers,
    split_assumptions,
)
from boundcalc.catalog import Question
from boundcalc.catalog.formulas import named
from boundcalc.catalog.result import no_such_symbol
from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import sign_at
from boundcalc.expr.nodes.binders import bindings
from boundcalc.numerics.evaluation import PointValue, Term, evaluate_point
from boundcalc.report.document import Document
from boundcalc.timeout import DEFAULT_TIMEOUT, within
from boundcalc.views.evaluate import array_document, array_json, value_document, value_json

if TYPE_CHECKING:
    from boundcalc.numerics.array_evaluation import Floats


@dataclass(frozen=True, repr=False)
class Evaluation(Answer):
    """`lower` and `upper` are decimal strings that enclose the value.

    `value` is None if no double comes close to it. `vacuous` says that an upper bound is at least
    1. `unchecked` are the assumptions on symbols that were given no value.
    """

    question: Question
    value: float | None
    lower: str
    upper: str
    terms: tuple[Term, ...]
    vacuous: bool
    unchecked: tuple[Relation, ...]
    _found: PointValue

    def __float__(self) -> float:
        return float(self.upper) if self.value is None else self.value

    def _json(self) -> dict[str, Any]:
        return value_json(self.question, self._found, self.vacuous)

    def _document(self, explain: bool) -> Document:
        return value_document(self.question, self._found, self.vacuous, explain)


@dataclass(frozen=True, repr=False, eq=False)
class ArrayEvaluation(Answer):
    """`value` is a read-only array of doubles, good to about 12 digits but not certified."""

    question: Question
    value: "Floats"
    unchecked: tuple[Relation, ...]
    _arrays: Mapping[str, Any]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np

        return np.array(self.value, dtype=dtype)

    def _json(self) -> dict[str, Any]:
        return array_json(self.question, self.value, self.unchecked)

    def _document(self, explain: bool) -> Document:
        return array_document(self.question, self._arrays, self.value, self.unchecked)


@public("value", "lower", "upper", "terms", "vacuous")
def evaluate(
    bound: Bound,
    /,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Any,
) -> Any:
    """The value of a bound, with a certified enclosure and the share of each term.

    >>> answer = evaluate("thm1", n=10**6, gamma=1e-6, M=1, delta=0.05)
    >>> round(answer.value, 9), answer.vacuous, len(answer.terms)
    (0.117757349, False, 3)

    Give lists or numpy arrays, and `value` is an array, right at the jumps of any ceiling.

    >>> evaluate("ceil(log2(n - 1))", n=[2**29 + 1, 2**29 + 2]).value
    array([29., 30.])
    """
    given = named(values, symbols)
    arrays = {name: value for name, value in given.items() if _is_array(value)}
    scalars = {name: value for name, value in given.items() if name not in arrays}
    domains: dict[str, Any] = {"real": real, "nonnegative": nonnegative, "whole": whole}
    question = ask([bound], scalars, assume=assume, vars=vars, load=load, swept=arrays, **domains)
    if arrays:
        import_module("numpy")  # Here, so that the time limit cannot interrupt the import.
    else:
        refuse_contradiction(question, timeout)
    try:
        return within(timeout, lambda: _over_arrays(question, arrays) if arrays else _at(question))
    except Undecided as error:
        return Unknown(question, str(error), ("value", "lower", "upper", "terms"))


def _is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")  # If it was never imported, this is none of its arrays.
    has_axes = numpy is not None and hasattr(value, "__array__") and numpy.ndim(value) > 0
    return has_axes or isinstance(value, list | tuple | range)


def _at(question: Question) -> Evaluation:
    bound = question.bounds[0]
    require_numbers(bound)
    found = evaluate_point(bound.expr, question.originals[0].expr, question.values)
    is_large = Decimal(found.lower) >= 1 or (
        not bindings(bound.expr) and sign_at(bound.expr - 1) in (0, 1)
    )
    vacuous = bound.direction == "upper" and is_large
    numbers = found.value, found.lower, found.upper, found.terms
    return Evaluation(question, *numbers, vacuous, question.assume, found)


def _over_arrays(question: Question, given: Mapping[str, Any]) -> ArrayEvaluation:
    """`question` has every value but those of `given`, which are broadcast together."""
    from boundcalc.numerics.array_evaluation import broadcast, evaluate_checked

    bound = question.bounds[0]
    known = {*bound.symbols, *(s.name for r in question.assume for s in r.free_symbols)}
    for name in given.keys() - known - question.originals[0].symbols.keys():
        raise no_such_symbol(name, [bound.label], known)
    free = {question.domains.symbol(name): entries for name, entries in given.items()}
    require_numbers(bound, free)
    arrays = broadcast(free, question.integers)
    usable, unchecked = split_assumptions(question, free)
    value = evaluate_checked(bound.expr, arrays, usable, bound.guards)
    return ArrayEvaluation(question, value, unchecked, arrays)
