"""The hyperbolic sine, cosine and tangent.

Each definition is written around eˣ − 1, so that its order near 0 shows without cancellation. Each
enclosure uses a form whose terms move together, which is tight on a wide interval.
"""

from fractions import Fraction

import sympy as sp

from boundcalc.enclose.arithmetic import Arithmetic, Value
from boundcalc.enclose.interval import Interval
from boundcalc.expr import build
from boundcalc.expr.node import EVERYWHERE, Inverse, IsWhole, SignsOf, Ways, register
from boundcalc.expr.nodes.function import Function
from boundcalc.expr.relation import ONE, POSITIVE, Signs, side

_ONE, _TWO = Fraction(1), Fraction(2)


class _Hyperbolic(Function):
    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return EVERYWHERE


@register
class Sinh(_Hyperbolic):
    head = sp.sinh
    spellings = ("sinh",)
    latex = r"\sinh"

    def definition(self, expr: sp.Expr) -> sp.Expr:
        (x,) = expr.args
        return sp.Mul(build.exponential(2 * x) - 1, build.exponential(-x), sp.S.Half)

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        a, (x,) = arithmetic, args
        if (small := _near_zero(a, x)) is not None:
            return small
        return a.divide(a.subtract(a.exp(x), a.exp(a.negate(x))), _TWO)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return signs_of(expr.args[0])

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return 1

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return side(signs_of(expr.args[0]))

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        return Cosh().build(*expr.args)

    def inverse(self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf) -> Inverse:
        return Inverse(build.logarithm(value + build.power(value**2 + 1, sp.S.Half)), 1)


@register
class Cosh(_Hyperbolic):
    head = sp.cosh
    spellings = ("cosh",)
    latex = r"\cosh"

    def definition(self, expr: sp.Expr) -> sp.Expr:
        (x,) = expr.args
        return 1 + (build.exponential(x) - 1) ** 2 * build.exponential(-x) / 2

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        a, (x,) = arithmetic, args
        return a.power(a.add(_ONE, a.power(Sinh().enclosure(a, x), _TWO)), _ONE / _TWO)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return POSITIVE

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return side(signs_of(expr.args[0]))

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return 1

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        return Sinh().build(*expr.args)

    def inverse(self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf) -> Inverse:
        branch = side(signs_of(expr.args[0]))
        size = build.logarithm(value + build.power(value**2 - 1, sp.S.Half))
        return Inverse((branch or 1) * size, branch)

    def image(self, expr: sp.Expr) -> tuple[sp.Expr | None, sp.Expr | None]:
        return ONE, None


@register
class Tanh(_Hyperbolic):
    head = sp.tanh
    spellings = ("tanh",)
    latex = r"\tanh"

    def definition(self, expr: sp.Expr) -> sp.Expr:
        square = build.exponential(2 * expr.args[0])
        return (square - 1) / (square + 1)

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        a, (x,) = arithmetic, args
        if (small := _near_zero(a, x)) is not None:
            return small
        return a.subtract(_ONE, a.divide(_TWO, a.add(a.exp(a.multiply(_TWO, x)), _ONE)))

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return signs_of(expr.args[0])

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return 1

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        turn = side(signs_of(expr.args[0]))
        return turn and -turn

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        return Cosh().build(*expr.args) ** -2

    def inverse(self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf) -> Inverse:
        return Inverse(build.logarithm((1 + value) * build.power(1 - value, -1)) / 2, 1)

    def image(self, expr: sp.Expr) -> tuple[sp.Expr | None, sp.Expr | None]:
        return -ONE, ONE


def _near_zero(a: Arithmetic, x: Value) -> Value | None:
    """x·[1 − x², 1 + x²] holds sinh x and tanh x for |x| ≤ 1. For tiny x no digit is lost in it."""
    square = a.power(x, _TWO)
    if Interval(square).upper > _TWO**-a.precision:
        return None
    return a.multiply(x, a.hull(a.subtract(_ONE, square), a.add(_ONE, square)))
