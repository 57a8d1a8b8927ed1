"""What sympy may conclude by itself, whenever two formulas are added or multiplied.

sympy's operators ask for signs from inside every product and power, and keep the answers on
objects that the whole process shares. No constructor of ours can stop that, so some of sympy's
own steps are replaced:

- It judges a constant by `evalf(2)`, which takes 1/2 − 10¹³·log(1 + 10⁻¹³) to be positive. A real
  constant of the formula language is now judged by an enclosure.
- It looks for the sign of a sum through derivatives and roots, in time exponential in the nesting.
  During our calls a sum has only the sign that its terms share.
- It searches the whole argument of each exponential for logarithms to combine, in time exponential
  in the nesting. During our calls it leaves them apart.
- It walks a whole sum each time that it asks if that is a constant. Our calls keep the answer.
- It splits √(x·y) into √x·√y if x ≥ 0, and so loses the value at x = 0, y < 0. During our calls it
  splits off a factor that may be 0 only if no factor can be negative.
- To expand (x + 0.123)^999999 it raises 1000 to that power, in one step that no time limit can
  interrupt. During our calls such a power is refused.
"""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import Any

import sympy as sp
from sympy.core import exprtools, relational
from sympy.core.cache import clear_cache

from boundcalc import limits
from boundcalc.errors import BoundcalcError
from boundcalc.expr.enclosure import enclose, enclosed_sign
from boundcalc.timeout import is_in_call

_sympy_has_sign = sp.Expr._eval_is_extended_positive_negative
_remembered_is_number = lru_cache(maxsize=1 << 14)(sp.Expr.is_number.fget)
_sympy_is_comparable = sp.Expr._eval_is_comparable
_sympy_product_power = sp.Mul._eval_power
_sympy_difference = relational._n2
_sympy_monotonic_sign = exprtools._monotonic_sign
_simplify: Any = import_module("sympy.simplify.simplify")  # A function hides the module's name.
_sympy_logcombine = _simplify.logcombine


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


def _is_number(self: sp.Expr) -> Any:
    return _remembered_is_number(self) if is_in_call() else all(x.is_number for x in self.args)


def _is_comparable(self: sp.Expr) -> Any:
    """Whether it is a real constant. sympy evaluates it, in time exponential in the nesting."""
    if not is_in_call() or not self.is_number:
        return _sympy_is_comparable(self)
    try:
        return not enclose(self).partial
    except BoundcalcError:
        return _sympy_is_comparable(self)


def _difference(a: sp.Expr, b: sp.Expr) -> Any:
    """A number with the sign of a − b, for comparisons; None if no enclosure shows it."""
    if a.is_number and b.is_number and not (a.is_Number and b.is_Number):
        try:
            sign = enclosed_sign(a - b)
        except BoundcalcError:
            return _sympy_difference(a, b)
        return None if sign is None else sp.Integer(sign)
    return _sympy_difference(a, b)


def _monotonic_sign(expr: sp.Expr) -> Any:
    return None if is_in_call() else _sympy_monotonic_sign(expr)


def _logcombine(expr: sp.Expr, force: bool = False) -> Any:
    return expr if is_in_call() else _sympy_logcombine(expr, force)


def _product_power(product: sp.Mul, exponent: sp.Expr) -> Any:
    if is_in_call() and not exponent.is_Integer:
        doubtful = [factor.is_nonnegative for factor in product.args if not factor.is_positive]
        if any(doubtful) and not all(doubtful):
            return None
    return _sympy_product_power(product, exponent)


def _bounded(power: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def checked(base: sp.Rational, exponent: sp.Expr) -> Any:
        if is_in_call() and exponent.is_Rational:
            bits = max(abs(base.p), base.q).bit_length() - 1
            if 3 * bits * (abs(exponent.p) // exponent.q) > 10 * limits.MAX_WORKING_DIGITS:
                raise BoundcalcError(
                    f"A power leads to a number of more than {limits.MAX_WORKING_DIGITS:,} digits, "
                    "which is the limit. Use a smaller exponent, or a symbol for it."
                )
        return power(base, exponent)

    return checked


def install() -> None:
    exprtools._monotonic_sign = _monotonic_sign
    _simplify.logcombine = _logcombine
    for number in (sp.Rational, sp.Integer):
        number._eval_power = _bounded(number._eval_power)
    sp.Expr._eval_is_extended_positive_negative = _has_sign
    sp.Add.is_number = property(_is_number)
    sp.Expr._eval_is_comparable = _is_comparable
    sp.Mul._eval_power = _product_power
    relational._n2 = _difference
    clear_cache()  # It may hold formulas that were rewritten by an earlier guess.
