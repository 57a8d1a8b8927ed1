"""The checks of numeric questions, and how an answer shows its question and its numbers."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

import sympy as sp

from boundcalc.catalog import Question, Result
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, symbol
from boundcalc.expr.program import fraction
from boundcalc.numerics.decimals import to_decimal
from boundcalc.numerics.projection import project
from boundcalc.report.document import BigO, Fields, Inline, Paragraph, Styled, joined

_ENCLOSURE_DIGITS = 30


def require_numbers(bound: Result, free: Iterable[sp.Symbol] = ()) -> None:
    """Refuse a bound that would not be a number once the symbols `free` had values."""
    if not bound.explicit:
        raise BoundcalcError(
            f"{bound.label} has only a rate, without constants, so it has no numeric value. "
            "Ask for its rate instead."
        )
    needed = bound.expr.free_symbols.union(*(guard.free_symbols for guard in bound.guards))
    missing = sorted(s.name for s in needed - set(free))
    if missing:
        example = " ".join(f"{name}=..." for name in missing)
        raise BoundcalcError(f"{bound.label} needs a value for {', '.join(missing)}. Add {example}")


def split_assumptions(
    question: Question, free: Iterable[sp.Symbol] = ()
) -> tuple[tuple[Relation, ...], tuple[Relation, ...]]:
    """What the assumptions say of `free` alone, and those that want a value to be checked."""
    usable = project(question.assume, set(free), question.integers).assume
    return usable, tuple(r for r in question.assume if r not in usable)


def enclosure(interval: Interval) -> tuple[str, str]:
    """Decimal strings below and above the interval."""
    low, high = (to_decimal(interval, _ENCLOSURE_DIGITS, side) for side in ("down", "up"))
    return decimal_text(low), decimal_text(high)


def decimal_text(number: Decimal | int) -> str:
    number = Decimal(number)
    plain = number.is_finite() and -7 < number.adjusted() < _ENCLOSURE_DIGITS
    return f"{number:f}" if plain else f"{number:e}"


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


def setting(question: Question, assume: Iterable[Relation] = ()) -> Fields:
    """The question, and the assumptions that were used."""
    used = joined(assume)
    return Fields((*question_rows(question), *([("assuming", used)] if used else [])))


def unchecked_note(unchecked: tuple[Relation, ...]) -> tuple[Paragraph, ...]:
    if not unchecked:
        return ()
    return (
        Paragraph((Styled("Not checked, for want of a value: ", "warn"), joined(unchecked), ".")),
    )
