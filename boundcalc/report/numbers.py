"""Numbers as they are printed."""

import decimal
from decimal import Decimal
from fractions import Fraction
from typing import Literal, TypeAlias

Number: TypeAlias = int | float | Decimal

_ROUNDING = {
    "up": decimal.ROUND_CEILING,
    "down": decimal.ROUND_FLOOR,
    "nearest": decimal.ROUND_HALF_EVEN,
}


def rounded(
    value: Number | Fraction | str,
    digits: int = 4,
    toward: Literal["up", "down", "nearest"] = "nearest",
) -> Decimal:
    """`value` to so many significant digits. Rounded up, an upper bound is still a bound.

    >>> rounded(Fraction(1, 3), 3, "up")
    Decimal('0.334')
    """
    context = decimal.Context(
        prec=digits, rounding=_ROUNDING[toward], Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN
    )
    if isinstance(value, Fraction):
        return context.divide(Decimal(value.numerator), Decimal(value.denominator))
    return context.create_decimal(str(value) if isinstance(value, float) else value)


def _parts(value: Number) -> tuple[str, int | None]:
    """The digits, and the power of ten if the number is too large or small to write out."""
    if isinstance(value, int):
        return f"{Decimal(value):,}", None
    number = rounded(value) if isinstance(value, float) else value
    if not number.is_finite():
        return "undefined" if number.is_nan() else "-∞" if number < 0 else "∞", None
    if not number or -4 <= number.adjusted() < 6:
        return f"{number:,f}" if number else "0", None
    digits, _, power = f"{number:e}".partition("e")
    return digits, int(power)


def number_text(value: Number) -> str:
    digits, power = _parts(value)
    return digits if power is None else f"{digits}e{power}"


def number_latex(value: Number) -> str:
    digits, power = _parts(value)
    digits = digits.replace(",", "{,}").replace("∞", r"\infty")
    if power is None:
        return digits
    return f"10^{{{power}}}" if digits == "1" else rf"{digits} \times 10^{{{power}}}"
