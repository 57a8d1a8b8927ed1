"""The value of a formula at a point, with a certified enclosure and the share of each term."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.enclose.arithmetic import Arithmetic
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr.enclosure import Undefined, refine
from boundcalc.numerics.decimals import to_decimal, to_double
from boundcalc.numerics.terms import split_terms
from boundcalc.syntax import terms

_ENCLOSURE_DIGITS = 30
_BITS = 112  # More than the 30 digits of the enclosure.


class Term(NamedTuple):
    """A term of the bound, its value, and that value as a fraction of the whole."""

    expr: sp.Expr
    value: float | None
    share: float | None


@dataclass(frozen=True)
class PointValue:
    """The decimal strings `lower` and `upper` enclose the value. No double may be close to it."""

    value: float | None
    lower: str
    upper: str
    terms: tuple[Term, ...]
    term_values: tuple[Decimal, ...]  # These have no limit on their exponent.

    @property
    def dominant(self) -> Term:
        sizes = [value.copy_abs() for value in self.term_values]
        return self.terms[sizes.index(max(sizes))]


def evaluate_point(expr: sp.Expr, written: sp.Expr, values: Mapping[str, sp.Expr]) -> PointValue:
    """`expr` is a number: the formula `written`, with `values` put in."""
    total = _enclosed(expr, {})
    if total.partial or not (total.is_narrow(53) or _is_negligible(total)):
        raise Undecided(
            "the value is too large to enclose, or lies too close to a jump or a pole to tell"
        )
    parts = _parts(written, values, total)
    return PointValue(
        to_double(total) if total.sign else 0.0,
        *decimal_bounds(total),
        tuple(Term(term, to_double(value), _share(value, total)) for term, value in parts),
        tuple(to_decimal(value, 17) for _, value in parts),
    )


def decimal_bounds(interval: Interval) -> tuple[str, str]:
    """Decimal strings below and above the interval."""
    low, high = (to_decimal(interval, _ENCLOSURE_DIGITS, side) for side in ("down", "up"))
    return decimal_text(low), decimal_text(high)


def decimal_text(number: Decimal | int) -> str:
    number = Decimal(number)
    plain = number.is_finite() and -7 < number.adjusted() < _ENCLOSURE_DIGITS
    return f"{number:f}" if plain else f"{number:e}"


def _enclosed(expr: sp.Expr, point: Any) -> Interval:
    try:
        return refine(expr, point, lambda x: x.sign == 0 or x.is_narrow(_BITS), _BITS + 48)
    except Undefined as error:
        raise BoundcalcError(f"The formula has no real value here: {error}.") from None


def _is_negligible(value: Interval) -> bool:
    """Whether it is zero as far as a double can tell, though not certainly zero."""
    return not value.sign and -sys.float_info.min < value.lower <= value.upper < sys.float_info.min


def _parts(
    whole: sp.Expr, values: Mapping[str, sp.Expr], total: Interval
) -> list[tuple[sp.Expr, Interval]]:
    """The terms of the bound as it was written, each with its value."""
    point = {name: value for name, value in values.items() if value.is_number}
    try:
        return [(term, _enclosed(term, point)) for term in terms(sp.Add(*split_terms(whole)))]
    except BoundcalcError:  # Symbols without a value may have cancelled between the terms.
        return [(whole, total)]


def _share(part: Interval, total: Interval) -> float | None:
    if not total.sign:
        return None
    share = Interval(Arithmetic(_BITS + 48).divide(part.value, total.value))
    return 0.0 if float(share) == 0 else to_double(share)
