"""The exponential and the natural logarithm."""

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.node import EVERYWHERE, Inverse, IsWhole, Node, SignsOf, Ways, register
from boundcalc.expr.relation import (
    POSITIVE,
    ZERO,
    Relation,
    Signs,
)


@register
class Exponential(Node):
    head = sp.exp
    spellings = ("exp",)
    operation = "exp"

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.exponential(*args)

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return EVERYWHERE

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return POSITIVE

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return 1

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return 1

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        return expr

    def inverse(self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf) -> Inverse:
        return Inverse(build.logarithm(value), 1)

    def image(self, expr: sp.Expr) -> tuple[sp.Expr | None, sp.Expr | None]:
        return ZERO, None


@register
class Logarithm(Node):
    head = sp.log
    spellings = ("log", "ln")
    operation = "log"

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.logarithm(*args)

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return ((Relation(ZERO, "<", expr.args[0]),),)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return signs_of(expr.args[0] - 1)

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return 1

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return -1

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        return 1 / expr.args[0]

    def inverse(self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf) -> Inverse:
        return Inverse(build.exponential(value), 1)
