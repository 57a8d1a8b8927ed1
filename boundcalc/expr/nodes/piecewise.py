"""Minima, maxima and absolute values, which have corners; ceilings and floors, which jump."""

from functools import reduce
from typing import ClassVar

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.node import EVERYWHERE, IsWhole, Node, SignsOf, Ways, register
from boundcalc.expr.relation import (
    ONE,
    ZERO,
    Relation,
    Signs,
    side,
)


class _Extremum(Node):
    turn: ClassVar[int]  # 1 for the maximum, and -1 for the minimum.

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return EVERYWHERE

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        pick = max if self.turn == 1 else min
        return reduce(
            lambda left, right: frozenset(pick(a, b) for a in left for b in right),
            map(signs_of, expr.args),
        )

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        return all(map(is_whole, expr.args))

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return 1

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return self.turn


@register
class Min(_Extremum):
    head = sp.Min
    spellings = ("min", "Min")
    operation = "minimum"
    turn = -1

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.minimum(*args)


@register
class Max(_Extremum):
    head = sp.Max
    spellings = ("max", "Max")
    operation = "maximum"
    turn = 1

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.maximum(*args)


@register
class AbsoluteValue(Node):
    head = sp.Abs
    spellings = ("abs", "Abs")
    operation = "absolute"

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.absolute(*args)

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return EVERYWHERE

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return frozenset(map(abs, signs_of(expr.args[0])))

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        return is_whole(expr.args[0])

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return side(signs_of(expr.args[0]))

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return 1


class _Rounding(Node):
    turn: ClassVar[int]  # 1 if it rounds up, and -1 if down.

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return EVERYWHERE

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        inner = signs_of(expr.args[0])
        return inner | {0} if -self.turn in inner else inner

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        return True

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return 1

    def axioms(self, expr: sp.Expr) -> tuple[Relation, ...]:
        gap = self.turn * (expr - expr.args[0])
        return Relation(ZERO, "<=", gap), Relation(gap, "<", ONE)


@register
class Ceiling(_Rounding):
    head = sp.ceiling
    spellings = ("ceiling", "ceil")
    operation = "ceiling"
    turn = 1

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.ceiling(*args)


@register
class Floor(_Rounding):
    head = sp.floor
    spellings = ("floor",)
    operation = "floor"
    turn = -1

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.floor(*args)
