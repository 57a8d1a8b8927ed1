"""Symbols, numbers, sums, products and powers."""

import math
from functools import reduce

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.node import EVERYWHERE, Inverse, IsWhole, Node, SignsOf, Ways, register
from boundcalc.expr.relation import (
    ANY,
    NONNEGATIVE,
    ONE,
    POSITIVE,
    ZERO,
    Relation,
    Signs,
    declared_signs,
    definite,
    side,
)


class _Leaf(Node):
    def build(self, *args: sp.Expr) -> sp.Expr:
        raise TypeError("A symbol or a number has no arguments.")

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return EVERYWHERE


@register
class Symbol(_Leaf):
    head = sp.Symbol

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return declared_signs(expr)


@register
class Rational(_Leaf):
    head = sp.Rational

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return frozenset({(expr.p > 0) - (expr.p < 0)})

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        return bool(expr.q == 1)


@register
class E(_Leaf):
    head = type(sp.E)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return POSITIVE


@register
class Pi(E):
    head = type(sp.pi)


@register
class Addition(Node):
    head = sp.Add
    operation = "add"

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.add(args)

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return EVERYWHERE

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return reduce(_signs_of_sum, map(signs_of, expr.args))

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        return all(map(is_whole, expr.args))

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return 1

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return 0

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        return ONE

    def inverse(self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf) -> Inverse:
        return Inverse(value - build.add(_others(expr, index)), 1)


@register
class Multiplication(Node):
    head = sp.Mul
    operation = "multiply"

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.multiply(args)

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return EVERYWHERE

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return reduce(_signs_of_product, map(signs_of, expr.args))

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        return all(map(is_whole, expr.args))

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        sides = [side(signs_of(factor)) or 0 for factor in _others(expr, index)]
        return math.prod(sides) or None

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return 0 if len(indices) == 1 else None

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        return sp.Mul(*_others(expr, index))

    def inverse(self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf) -> Inverse:
        factor = build.multiply(_others(expr, index))
        turn = -1 if factor.as_coeff_Mul()[0] < 0 else 1  # (b − a)/c reads better than −(a − b)/c.
        quotient = build.multiply([turn * value, build.power(turn * factor, -1)])
        return Inverse(quotient, definite(signs_of(factor)) or None)


@register
class Exponentiation(Node):
    """A negative base takes only whole exponents, and 0 only positive ones."""

    head = sp.Pow

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.power(build.shown_base(args[0]), args[1])

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        base, exponent = expr.args
        positive, nonnegative = (Relation(ZERO, "<", base),), (Relation(ZERO, "<=", base),)
        if exponent.is_Integer and exponent > 0:
            return EVERYWHERE
        if exponent.is_Rational and not exponent.is_Integer:
            return (nonnegative,) if exponent > 0 else (positive,)
        nonzero = (Relation(ZERO, "<", sp.Abs(base, evaluate=False)),)
        if exponent.is_Integer:
            return positive, (Relation(base, "<", ZERO),), nonzero
        rising = (Relation(ZERO, "<", exponent),)
        return (
            (positive, rising, nonzero) if is_whole(exponent) else (positive, nonnegative + rising)
        )

    def interior(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        if expr.exp.is_Integer:
            return self.domain(expr, is_whole)
        return ((Relation(ZERO, "<", expr.base),),)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        base, exponent = signs_of(expr.base), expr.exp
        if not exponent.is_Rational:
            return base if base <= POSITIVE else NONNEGATIVE if base <= NONNEGATIVE else ANY
        if exponent.p < 0:
            base -= {0}
        if exponent.q > 1:
            return base - {-1}
        return base if exponent.p % 2 else frozenset(map(abs, base))

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        counts = expr.exp.is_Atom and expr.exp.is_nonnegative and is_whole(expr.exp)
        return bool(counts) and is_whole(expr.base)

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        if index == 0:
            return side(signs_of(expr.exp)) if _has_no_negative_base(expr, signs_of) else None
        return side(signs_of(expr.base - 1)) if signs_of(expr.base) <= POSITIVE else None

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        if indices == [1]:
            return 1 if signs_of(expr.base) <= POSITIVE else None
        is_closed = expr.exp.is_Rational or signs_of(expr.base) <= POSITIVE
        if indices != [0] or not (is_closed and _has_no_negative_base(expr, signs_of)):
            return None
        return side(_signs_of_product(signs_of(expr.exp), signs_of(expr.exp - 1)))

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        base, exponent = expr.args
        if index:
            return expr * sp.log(base)
        return exponent * (base ** (exponent - 1) if exponent.is_Rational else expr / base)

    def inverse(self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf) -> Inverse:
        base, exponent = expr.args
        if index == 0:
            root = build.power(value, 1 / exponent)
            is_monotone = _has_no_negative_base(expr, signs_of)
            return Inverse(root, (is_monotone and definite(signs_of(exponent))) or None)
        rate = build.logarithm(base)
        direction = signs_of(base) <= POSITIVE and definite(signs_of(rate))
        return Inverse(
            build.multiply([build.logarithm(value), build.power(rate, -1)]), direction or None
        )

    def image(self, expr: sp.Expr) -> tuple[sp.Expr | None, sp.Expr | None]:
        return ZERO, None


def _others(expr: sp.Expr, index: int) -> tuple[sp.Expr, ...]:
    return (*expr.args[:index], *expr.args[index + 1 :])


def _signs_of_sum(left: Signs, right: Signs) -> Signs:
    is_mixed = (1 in left and -1 in right) or (-1 in left and 1 in right)
    return ANY if is_mixed else frozenset(a or b for a in left for b in right)


def _signs_of_product(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def _has_no_negative_base(power: sp.Expr, signs_of: SignsOf) -> bool:
    is_root = power.exp.is_Rational and power.exp.q > 1
    return is_root or signs_of(power.base) <= NONNEGATIVE
