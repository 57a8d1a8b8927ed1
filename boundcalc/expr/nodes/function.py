"""The base of the record of a function that no engine knows by name."""

from functools import cached_property
from typing import ClassVar

import sympy as sp

from boundcalc.enclose.arithmetic import EVERYTHING, Arithmetic, Undefined, Value
from boundcalc.enclose.program import ARGUMENT, Program
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.node import Node
from boundcalc.expr.program import compile_formula
from boundcalc.expr.relation import ANY, symbol


class Function(Node):
    """A function of one real argument, continuous on its domain.

    Give it a `definition`, an `enclosure`, or both. Its `spellings` stay free to name symbols.
    """

    operation = "function"
    latex: ClassVar[str | None] = None  # Its command, if amsmath has one.

    def build(self, *args: sp.Expr) -> sp.Expr:
        standing = self.head(*args, evaluate=False)
        if not standing.is_number:
            return standing
        try:
            found = enclose(standing)
        except Undefined:
            raise Undefined(f"it takes {self.spellings[0]} outside its domain") from None
        is_exact = found.exact is not None and not found.partial
        return sp.Rational(found.exact) if is_exact else standing

    def enclosure(self, arithmetic: Arithmetic, x: Value) -> Value:
        """Its values on `x`. As the methods of `arithmetic` do, it reports a lack of values."""
        if self.unfolded is None:
            arithmetic.partial = True
            return EVERYTHING
        value: Value = self.unfolded.run(arithmetic, {ARGUMENT: x})
        return value

    @cached_property
    def unfolded(self) -> Program | None:
        return _compiled(self.definition(self._generic))

    @cached_property
    def slope(self) -> Program | None:
        return _compiled(self.partial(self._generic, 0))

    @property
    def _generic(self) -> sp.Expr:
        return self.build(symbol(ARGUMENT, ANY))


def _compiled(formula: sp.Expr | None) -> Program | None:
    return None if formula is None else compile_formula(formula)
