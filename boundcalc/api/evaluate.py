"""The value of a bound, at a point or over arrays."""

import sys
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.api.answer import Answer
from boundcalc.api.consistency import refuse_contradiction
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask
from boundcalc.api.numeric import enclosure, require_numbers, setting, unchecked_note
from boundcalc.api.public import public
from boundcalc.api.unknown import Unknown
from boundcalc.catalog import Question
from boundcalc.catalog.formulas import named
from boundcalc.enclose.arithmetic import Arithmetic
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import Undefined, refine, sign_at
from boundcalc.numerics.decimals import to_decimal, to_double
from boundcalc.numerics.terms import split_terms
from boundcalc.report.document import Document, Grid, Paragraph, Styled
from boundcalc.report.numbers import rounded
from boundcalc.syntax import terms, to_python
from boundcalc.timeout import DEFAULT_TIMEOUT, within

_BITS = 112  # More than the 30 digits of the enclosure.


class Term(NamedTuple):
    """A term of the bound, its value, and that value as a fraction of the whole."""

    expr: sp.Expr
    value: float | None
    share: float | None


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
    _term_values: tuple[Decimal, ...]

    def __float__(self) -> float:
        return float(self.upper) if self.value is None else self.value

    def _json(self) -> dict[str, Any]:
        dominant = self._dominant()
        return {
            "formula": to_python(self.question.originals[0].expr),
            "values": {name: to_python(value) for name, value in self.question.values.items()},
            "value": self.value,
            "lower": self.lower,
            "upper": self.upper,
            "terms": [
                {"term": to_python(term.expr), "value": term.value, "share": term.share}
                for term in self.terms
            ],
            "dominant": to_python(dominant.expr),
            "vacuous": self.vacuous,
            "unchecked": [to_python(relation) for relation in self.unchecked],
        }

    def _dominant(self) -> Term:
        sizes = [value.copy_abs() for value in self._term_values]
        return self.terms[sizes.index(max(sizes))]

    def _document(self, explain: bool) -> Document:
        is_lower = self.question.bounds[0].direction == "lower"
        shown = rounded(self.lower, 6, "down") if is_lower else rounded(self.upper, 6, "up")
        is_exact = shown == Decimal(self.lower) == Decimal(self.upper)
        note = "" if is_exact else f" (rounded {'down' if is_lower else 'up'})"
        blocks: list[Any] = [
            setting(self.question, self.question.originals[0].assume if explain else ()),
            Paragraph(("Value: ", Styled(shown, "strong"), note)),
        ]
        if self.vacuous:
            blocks.append(
                Paragraph((Styled("Vacuous", "warn"), " for a loss in [0, 1]: it is at least 1."))
            )
        if len(self.terms) > 1:
            rows = tuple(map(self._row, self.terms, self._term_values))
            blocks.append(Grid(("Term", "Value", "Share"), rows, "lrr"))
        if explain:
            blocks.append(
                Paragraph(f"Interval arithmetic puts it between {self.lower} and {self.upper}.")
            )
        return (*blocks, *unchecked_note(self.unchecked))

    def _row(self, term: Term, value: Decimal) -> tuple[Any, ...]:
        if term.share is None:
            share = "–"
        else:
            share = "<0.1%" if 0 < term.share < 0.0005 else f"{term.share:.1%}"
        return (
            term.expr,
            "≈ 0" if term.value is None and not value else rounded(value),
            Styled(share, "strong") if term == self._dominant() else share,
        )


@public("value", "lower", "upper", "terms", "vacuous")
def evaluate(
    bound: Bound,
    /,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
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
    question = ask([bound], scalars, assume=assume, vars=vars, load=load, swept=arrays)
    if arrays:
        from boundcalc.api.evaluate_arrays import evaluate_arrays
    else:
        refuse_contradiction(question, timeout)
    try:
        return within(
            timeout, lambda: evaluate_arrays(question, arrays) if arrays else _at(question)
        )
    except Undecided as error:
        return Unknown(question, str(error), ("value", "lower", "upper", "terms"))


def _is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")  # If it was never imported, this is none of its arrays.
    has_axes = numpy is not None and hasattr(value, "__array__") and numpy.ndim(value) > 0
    return has_axes or isinstance(value, list | tuple | range)


def _at(question: Question) -> Evaluation:
    bound = question.bounds[0]
    require_numbers(bound)
    total = _enclosed(bound.expr, {})
    if total.partial or not (total.is_narrow(53) or _is_negligible(total)):
        raise Undecided(
            "the value is too large to enclose, or lies too close to a jump or a pole to tell"
        )
    parts = _parts(question, total)
    return Evaluation(
        question,
        to_double(total) if total.sign else 0.0,
        *enclosure(total),
        tuple(Term(term, to_double(value), _share(value, total)) for term, value in parts),
        bound.direction == "upper" and sign_at(bound.expr - 1) in (0, 1),
        question.assume,
        tuple(to_decimal(value, 17) for _, value in parts),
    )


def _enclosed(expr: sp.Expr, point: Any) -> Interval:
    try:
        return refine(expr, point, lambda x: x.sign == 0 or x.is_narrow(_BITS), _BITS + 48)
    except Undefined as error:
        raise BoundcalcError(f"The formula has no real value here: {error}.") from None


def _is_negligible(value: Interval) -> bool:
    """Whether it is zero as far as a double can tell, though not certainly zero."""
    return not value.sign and -sys.float_info.min < value.lower <= value.upper < sys.float_info.min


def _parts(question: Question, total: Interval) -> list[tuple[sp.Expr, Interval]]:
    """The terms of the bound as it was written, each with its value."""
    whole = question.originals[0].expr
    point = {name: value for name, value in question.values.items() if value.is_number}
    try:
        return [(term, _enclosed(term, point)) for term in terms(sp.Add(*split_terms(whole)))]
    except BoundcalcError:  # Symbols without a value may have cancelled between the terms.
        return [(whole, total)]


def _share(part: Interval, total: Interval) -> float | None:
    if not total.sign:
        return None
    share = Interval(Arithmetic(_BITS + 48).divide(part.value, total.value))
    return 0.0 if float(share) == 0 else to_double(share)
