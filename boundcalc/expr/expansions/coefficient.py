"""The coefficients of an expansion: intervals that remember how they were computed.

An interval cannot show that two equal coefficients cancel. When that matters, the memory is
turned into a formula and the question goes to algebra.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy as sp

from boundcalc.enclose.arithmetic import ZERO, Arithmetic, Value, signs
from boundcalc.enclose.interval import Interval
from boundcalc.expr.enclosure import enclose, refine
from boundcalc.expr.zero_test import cancels, is_small_power, is_small_when_expanded


def _power(base: sp.Expr, exponent: Any) -> sp.Expr:
    exponent = sp.S(exponent)
    return sp.Pow(base, exponent, evaluate=is_small_power(base, exponent))


_SYMBOLIC: dict[str, Callable[..., sp.Expr]] = {
    "pi": lambda: sp.pi,
    "add": sp.Add,
    "multiply": sp.Mul,
    "divide": lambda x, y: x / y,
    "power": _power,
    "exp": lambda x: sp.exp(x, evaluate=is_small_power(sp.E, x)),
    "log": sp.log,
    "log_base": lambda x, base: sp.log(x) / sp.log(base),
    "ceiling": lambda x: sp.ceiling(x, evaluate=False),
}


class Coefficient:
    """A bounded function of t whose values lie in `value`. If `fixed`, it is a constant."""

    __slots__ = ("_formula", "_recipe", "fixed", "value")

    def __init__(self, value: Value, fixed: bool = True, formula: sp.Expr | None = None) -> None:
        self.value = value
        self.fixed = fixed or not isinstance(value, tuple)
        self._formula = formula
        self._recipe: tuple[str, tuple[Any, ...]] | None = None

    @staticmethod
    def computed(arithmetic: Arithmetic, operation: str, *operands: Any) -> "Coefficient":
        """Apply an operation of `arithmetic` to coefficients, and to any literals after them."""
        values = [x.value if isinstance(x, Coefficient) else x for x in operands]
        fixed = all(x.fixed for x in operands if isinstance(x, Coefficient))
        result = Coefficient(getattr(arithmetic, operation)(*values), fixed)
        result._recipe = operation, operands
        return result

    @property
    def sign(self) -> int | None:
        low, high = signs(self.value)
        return low if low == high else None

    def formula(self, unknowns: dict[str, Interval] | None = None) -> sp.Expr:
        """Its exact value. Each part known only by its range is a symbol, put in `unknowns`."""
        if isinstance(self.value, Fraction):
            return sp.Rational(self.value.numerator, self.value.denominator)
        if self._formula is not None:
            return self._formula
        if self._recipe is None:
            name = f"unknown{id(self)}"
            assert unknowns is not None
            unknowns[name] = Interval(self.value)
            return sp.Symbol(name, real=True)
        operation, operands = self._recipe
        parts = [x.formula(unknowns) if isinstance(x, Coefficient) else x for x in operands]
        formula = _SYMBOLIC[operation](*parts)
        self._formula = formula if self.fixed else None
        return formula

    def sharpened(self, precision: int) -> "Coefficient":
        """The same coefficient, enclosed after its parts have cancelled."""
        unknowns: dict[str, Interval] = {}
        formula = self.formula(unknowns)
        if self.fixed:
            found = refine(formula, {}, lambda interval: interval.is_narrow(precision // 2))
        elif cancels(formula):
            found = Interval(ZERO)
        elif is_small_when_expanded(formula):
            formula = sp.expand(formula)
            found = enclose(formula, unknowns, precision)
        else:
            return self
        if found.partial:
            return self
        value = Arithmetic(precision).rounded(found.value)
        if not formula.free_symbols:
            return Coefficient(value, True, formula)
        result = Coefficient(value, False)
        result._recipe = self._recipe
        return result
