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
from boundcalc.expr.enclosure import Diverges, Undefined, refine
from boundcalc.expr.program import compile_formula
from boundcalc.numerics.decimals import to_decimal, to_double
from boundcalc.numerics.terms import split_terms
from boundcalc.syntax import terms

_ENCLOSURE_DIGITS = 30
_LEAST_BITS = 22  # Of a long sum, for the six digits that are shown.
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
    is_long = compile_formula(expr).has_binding
    if total.partial or not (
        total.is_narrow(_LEAST_BITS if is_long else 53) or _is_negligible(total)
    ):
        raise Undecided(
            _shortfall(total)
            if is_long
            else "the value is too large to enclose, or lies too close to a jump or a pole to tell"
        )
    parts = _parts(written, values, total)
    return PointValue(
        _certified_double(total) if total.sign else 0.0,
        *decimal_bounds(total),
        tuple(Term(term, _certified_double(value), _share(value, total)) for term, value in parts),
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
    wanted, bits = (44, 112) if compile_formula(expr).has_binding else (_BITS, _BITS + 48)
    try:
        return refine(expr, point, lambda x: x.sign == 0 or x.is_narrow(wanted), bits)
    except Diverges as error:
        raise BoundcalcError(f"The formula has no finite value here: {error}.") from None
    except Undefined as error:
        raise BoundcalcError(f"The formula has no real value here: {error}.") from None


def _shortfall(total: Interval) -> str:
    if total.partial:
        return "it could not be told whether each sum, product and integral in it has a value"
    low, high = (decimal_text(to_decimal(total, 6, side)) for side in ("down", "up"))
    return f"the value could only be placed between {low} and {high}"


def _certified_double(value: Interval) -> float | None:
    """With no more digits than the enclosure has."""
    double = to_double(value)
    if double is None or value.is_narrow(53):
        return double
    digits = max((k for k in range(1, 16) if value.is_narrow(10 * k // 3 + 2)), default=1)
    return float(f"{double:.{digits}g}")


def _is_negligible(value: Interval) -> bool:
    """Whether it is zero as far as a double can tell, though not certainly zero."""
    return not value.sign and -sys.float_info.min < value.lower <= value.upper < sys.float_info.min


def _parts(
    whole: sp.Expr, values: Mapping[str, sp.Expr], total: Interval
) -> list[tuple[sp.Expr, Interval]]:
    """The terms of the bound as it was written, each with its value."""
    point = {name: value for name, value in values.items() if value.is_number}
    try:
        found = terms(sp.Add(*split_terms(whole)))
        if not found[1:] and compile_formula(whole).has_binding:
            return [(found[0], total)]
        return [(term, _enclosed(term, point)) for term in found]
    except BoundcalcError:  # Symbols without a value may have cancelled between the terms.
        return [(whole, total)]


def _share(part: Interval, total: Interval) -> float | None:
    if not total.sign:
        return None
    share = Interval(Arithmetic(_BITS + 48).divide(part.value, total.value))
    return 0.0 if float(share) == 0 else _certified_double(share)
