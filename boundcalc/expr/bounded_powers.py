"""A refusal in place of a huge power of a number, wherever sympy would work one out.

To expand or factor (x + 0.123)^999999, sympy raises 1000 to that power. That is one operation on
Python's integers, which no time limit can interrupt. It does so from too many places for guards of
ours, so its own power is wrapped. Outside the calls of boundcalc the wrapper does nothing.
"""

from collections.abc import Callable
from typing import Any

import sympy as sp

from boundcalc import limits
from boundcalc.errors import BoundcalcError
from boundcalc.timeout import is_in_call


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
    for number in (sp.Rational, sp.Integer):
        number._eval_power = _bounded(number._eval_power)
