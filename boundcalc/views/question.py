"""How an answer repeats its question: the bound as it was read, the values, the assumptions."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

import sympy as sp

from boundcalc.catalog import Question, Result
from boundcalc.enclose.interval import Interval
from boundcalc.expr import Relation, symbol
from boundcalc.expr.program import fraction
from boundcalc.numerics.decimals import to_decimal
from boundcalc.report.document import BigO, Document, Fields, Inline, Paragraph, Styled, joined
from boundcalc.syntax import to_python

if TYPE_CHECKING:
    from boundcalc.catalog.sweeps import ParameterSweep


def python_of(expr: sp.Expr | None) -> str | None:
    return None if expr is None else to_python(expr)


def shown_value(value: sp.Expr) -> Inline:
    """A short decimal as a number, and anything else as a formula."""
    if value.is_Integer and abs(value) < 10**15:
        return int(value)
    if value.is_Rational:
        short = to_decimal(Interval(fraction(value)), 15)
        if Fraction(short) == fraction(value):
            return short
    return value


def formula_of(bound: Result) -> Inline:
    return bound.expr if bound.explicit else BigO.facing(bound.direction, bound.expr)


def values_rows(question: Question) -> list[tuple[Inline, Inline]]:
    values = joined((symbol(name), " = ", shown_value(v)) for name, v in question.values.items())
    return [("at", values)] if values else []


def question_rows(question: Question) -> list[tuple[Inline, Inline]]:
    """The bound as it was read, and the values put in."""
    original = question.originals[0]
    return [(original.id or "bound", formula_of(original)), *values_rows(question)]


def question_fields(question: Question, assume: Iterable[Relation] = ()) -> Fields:
    """The question, and the assumptions that were used."""
    used = joined(assume)
    return Fields((*question_rows(question), *([("assuming", used)] if used else [])))


def unchecked_note(unchecked: tuple[Relation, ...]) -> tuple[Paragraph, ...]:
    if not unchecked:
        return ()
    return (
        Paragraph((Styled("Not checked, for want of a value: ", "warn"), joined(unchecked), ".")),
    )


def unknown_document(question: Question | None, reason: str) -> Document:
    stopped = Paragraph((Styled("Unknown", "warn"), f": {reason}."))
    return (stopped,) if question is None else (question_fields(question), stopped)


def bound_names(sweep: "ParameterSweep") -> list[Inline]:
    """The names that the user gave. Otherwise a result goes by its id, and a formula by itself."""
    if sweep.labels is not None:
        return list(sweep.labels)
    originals = sweep.question.originals
    return [Styled(x.label, "code") if x.id or x.derivation else formula_of(x) for x in originals]


def given_values(sweep: "ParameterSweep") -> list[Inline]:
    """The single values and the user's assumptions."""
    return [*(equation(*pair) for pair in sweep.question.values.items()), *sweep.stated]


def equation(name: str, value: sp.Expr) -> Inline:
    return Relation(symbol(name), "==", value)
