"""Interval arithmetic in place of sympy's floating-point test of the sign of a constant.

sympy judges a constant by `evalf(2)`, which takes 1/2 − 10¹³·log(1 + 10⁻¹³) to be positive. Its
constructors ask unbidden, from inside any product or power, and keep the answer on objects that
the whole process shares. So no wrapper of ours can keep the guess out of √(u²) or log(u), and the
test itself is replaced, at the two places where sympy makes it.

Only real constants of the formula language are judged here. All else is left to sympy.
"""

from typing import Any

import sympy as sp
from sympy.core import relational
from sympy.core.cache import clear_cache

from boundcalc.errors import BoundcalcError
from boundcalc.expr.enclosure import enclosed_sign

_sympy_has_sign = sp.Expr._eval_is_extended_positive_negative
_sympy_difference = relational._n2


def _has_sign(self: sp.Expr, positive: bool) -> Any:
    """Whether a constant is positive, or else negative; None if no enclosure shows it."""
    if not self.is_number:
        return None
    try:
        sign = enclosed_sign(self)
    except BoundcalcError:
        return _sympy_has_sign(self, positive)
    if sign is not None:
        return sign == (1 if positive else -1)
    # No enclosure shows that radicals cancel. sympy does, by their minimal polynomial.
    is_zero = not self.has(sp.Function) and all(_sympy_has_sign(self, p) is False for p in (1, 0))
    return False if is_zero else None


def _difference(a: sp.Expr, b: sp.Expr) -> Any:
    """A number with the sign of a − b, for comparisons; None if no enclosure shows it."""
    if a.is_number and b.is_number and not (a.is_Number and b.is_Number):
        try:
            sign = enclosed_sign(a - b)
        except BoundcalcError:
            return _sympy_difference(a, b)
        return None if sign is None else sp.Integer(sign)
    return _sympy_difference(a, b)


def install() -> None:
    sp.Expr._eval_is_extended_positive_negative = _has_sign
    relational._n2 = _difference
    clear_cache()  # It may hold formulas that were rewritten by an earlier guess.
