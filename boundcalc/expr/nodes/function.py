"""The base of the record of a function that no engine knows by name."""

import math
from functools import cached_property, lru_cache
from typing import ClassVar

import sympy as sp

from boundcalc.enclose.arithmetic import EVERYTHING, Arithmetic, Undefined, Value
from boundcalc.enclose.program import Computable, Program, argument
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.node import Node
from boundcalc.expr.program import compile_formula
from boundcalc.expr.relation import ANY, ZERO, symbol


class Function(Node):
    """A function of `arity` real arguments, continuous on its domain.

    Give it a `definition`, an `enclosure`, or both. Its `spellings` stay free to name symbols.
    """

    operation = "function"
    latex: ClassVar[str | None] = None  # Its command, if amsmath has one.

    def build(self, *args: sp.Expr) -> sp.Expr:
        standing = self.head(*args, evaluate=False)
        if not any(arg.is_number for arg in args):
            return standing
        try:  # An argument that is not a number may be any.
            fixed = tuple(arg if arg.is_number else None for arg in args)
            line = {argument(i): (-sp.oo, sp.oo) for i in range(self.arity)}
            found = enclose(_Compiled.of(self, fixed).expr, line)
        except Undefined:
            raise Undefined(f"it takes {self.spellings[0]} outside its domain") from None
        is_exact = standing.is_number and found.exact is not None and not found.partial
        return sp.Rational(found.exact) if is_exact else standing

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        """Its values on a box. As the methods of `arithmetic` do, it reports a lack of values."""
        if (program := _Compiled.of(self, (None,) * self.arity).unfolded) is None:
            arithmetic.partial = True
            return EVERYTHING
        value: Value = program.on(arithmetic, args)
        return value

    def computation(self, expr: sp.Expr) -> sp.Expr | None:
        """A formula for doubles and series, which equals it wherever the formula has a value."""
        return self.definition(expr)

    def estimate(self, *args: float) -> float:
        """Its value in doubles, if it has no `computation`. NaN leaves it to the `enclosure`."""
        return math.nan

    def approximation(self, arithmetic: Arithmetic, *args: Value) -> tuple[Program, Value] | None:
        """If it has no `computation`: a formula close to it on a box, and what that lacks."""
        return None

    def computable(self, expr: sp.Expr) -> Computable:
        return _Compiled.of(self, tuple(arg if arg.is_Rational else None for arg in expr.args))


class _Compiled:
    """The programs of a function, in which the arguments that are not None are `fixed`."""

    def __init__(self, record: Function, fixed: tuple[sp.Expr | None, ...]) -> None:
        args = (symbol(argument(i), ANY) if x is None else x for i, x in enumerate(fixed))
        self.record, self.expr = record, record.head(*args, evaluate=False)

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(record: Function, fixed: tuple[sp.Expr | None, ...]) -> "_Compiled":
        return _Compiled(record, fixed)

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        return self.record.enclosure(arithmetic, *args)

    def estimate(self, *args: float) -> float:
        return self.record.estimate(*args)

    def approximation(self, arithmetic: Arithmetic, *args: Value) -> tuple[Program, Value] | None:
        return self.record.approximation(arithmetic, *args)

    def exactly(self, *args: sp.Expr) -> sp.Expr:
        return self.record.build(*args)

    @cached_property
    def unfolded(self) -> Program | None:
        formula = self.record.computation(self.expr)
        return None if formula is None else compile_formula(formula)

    @cached_property
    def slopes(self) -> list[Program] | None:
        args = enumerate(self.expr.args)
        partials = [self.record.partial(self.expr, i) if x.is_Symbol else ZERO for i, x in args]
        return None if None in partials else list(map(compile_formula, partials))
