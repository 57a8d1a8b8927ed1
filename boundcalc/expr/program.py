"""A formula compiled once into steps that run on any kind of number."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy as sp

from boundcalc.enclose.program import Instruction, Program
from boundcalc.errors import BoundcalcError, quoted
from boundcalc.expr.node import node_of
from boundcalc.expr.structure import JUMPS

_LARGEST_SHARED_ROOT = 16


@lru_cache(maxsize=4096)
def compile_formula(expr: sp.Expr) -> Program:
    compiler = _Compiler()
    last = compiler.visit(expr)
    return Program(tuple(compiler.steps[: last + 1]))


def fraction(number: sp.Rational) -> Fraction:
    return Fraction(int(number.p), int(number.q))


class _Compiler:
    def __init__(self) -> None:
        self.steps: list[Instruction] = []
        self._indices: dict[Instruction, int] = {}
        self._visited: dict[sp.Expr, int] = {}
        self._under_jump = False

    def visit(self, expr: sp.Expr) -> int:
        if expr not in self._visited:
            self._visited[expr] = self._translate(expr)
        return self._visited[expr]

    def _emit(self, operation: str, *operands: int, literals: tuple[Any, ...] = ()) -> int:
        constant = operation != "symbol" and all(self.steps[i].constant for i in operands)
        step = Instruction(operation, operands, literals, constant)
        if step not in self._indices:
            self._indices[step] = len(self.steps)
            self.steps.append(step)
        return self._indices[step]

    def _fold(self, operation: str, operands: list[int]) -> int:
        result, *rest = sorted(operands, key=lambda i: not self.steps[i].constant)
        for operand in rest:
            result = self._emit(operation, result, operand)
        return result

    def _translate(self, expr: sp.Expr) -> int:
        if expr.is_Symbol:
            return self._emit("symbol", literals=(expr.name,))
        if expr.is_Rational:
            return self._emit("number", literals=(fraction(expr),))
        if expr.is_Mul:
            return self._product(list(expr.args))
        if expr.is_Pow and expr.exp.is_Rational:
            return self._power(self.visit(expr.base), fraction(expr.exp))
        if expr.is_Pow:
            return self._emit("real_power", self.visit(expr.base), self.visit(expr.exp))
        if expr is sp.E:
            return self._emit("exp", self.visit(sp.S.One))
        if expr is sp.pi:
            return self._emit("pi")
        if expr.is_Atom:
            raise BoundcalcError(
                "The formula has no real value: it divides by zero, or takes a root or a logarithm "
                "of a negative number."
            )
        return self._application(expr)

    def _application(self, expr: sp.Expr) -> int:
        node = node_of(expr)
        if expr.func is sp.log and len(expr.args) == 2:  # A user's own, which sympy left standing.
            return self.visit(
                sp.log(expr.args[0], evaluate=False) / sp.log(expr.args[1], evaluate=False)
            )
        if node.operation is None:
            if (definition := node.definition(expr)) is None:
                raise BoundcalcError(f"{quoted(expr)} cannot be computed. Bound it by a formula.")
            return self.visit(definition)
        if (same := node.computed(expr)) != expr:
            return self.visit(same)
        outer = self._under_jump
        self._under_jump = outer or expr.func in JUMPS
        arguments = [self.visit(arg) for arg in node.inputs(expr)]
        self._under_jump = outer
        if (computable := node.computable(expr)) is not None:
            return self._emit(node.operation, *arguments, literals=(computable,))
        if len(arguments) > 1:
            return self._fold(node.operation, arguments)
        return self._emit(node.operation, *arguments)

    def _power(self, base: int, exponent: Fraction) -> int:
        return base if exponent == 1 else self._emit("power", base, literals=(exponent,))

    def _product(self, factors: list[sp.Expr]) -> int:
        """Divide last, so that n/3 is exact wherever it is whole."""
        above = self._take_log_ratios(factors)
        if self._under_jump:
            above += self._take_roots(factors)
        below = []
        for factor in factors:
            if self._under_jump and factor.is_Rational and factor.q != 1:
                above.append(self.visit(sp.Integer(factor.p)))
                below.append(self.visit(sp.Integer(factor.q)))
            elif factor.is_Pow and factor.exp is sp.S.NegativeOne and factor.free_symbols:
                below.append(self.visit(factor.base))
            else:
                above.append(self.visit(factor))
        top = self._fold("multiply", above or [self.visit(sp.S.One)])
        return self._emit("divide", top, self._fold("multiply", below)) if below else top

    def _take_log_ratios(self, factors: list[sp.Expr]) -> list[int]:
        """Remove log(x)/log(b) from `factors` and make it one step, exact at the powers of b."""
        logs = [f for f in factors if f.func is sp.log]
        bases = [
            f
            for f in factors
            if f.is_Pow and f.exp is sp.S.NegativeOne and f.base.func is sp.log
            if f.base.args[0].is_Rational
        ]
        ratios = []
        for log, base in zip(logs, bases, strict=False):
            factors.remove(log)
            factors.remove(base)
            operands = self.visit(log.args[0]), self.visit(base.base.args[0])
            ratios.append(self._emit("log_base", *operands))
        return ratios

    def _take_roots(self, factors: list[sp.Expr]) -> list[int]:
        """Remove √2·√n from `factors` and make it √(2n), which is exact at n = 8."""
        roots = [
            f
            for f in factors
            if f.is_Pow and f.exp.is_Rational and f.exp.q > 1
            if f.base.is_Symbol or (f.base.is_Rational and f.base.p > 0)
        ]
        degree = math.lcm(*(int(root.exp.q) for root in roots))
        if len(roots) < 2 or degree > _LARGEST_SHARED_ROOT:
            return []
        for root in roots:
            factors.remove(root)
        powers = [self._power(self.visit(r.base), fraction(r.exp) * degree) for r in roots]
        return [self._power(self._fold("multiply", powers), Fraction(1, degree))]
