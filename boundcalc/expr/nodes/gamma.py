"""The gamma function, factorials and binomial coefficients.

The heads are not sympy's, which would write out 10¹²! and has values outside our domains.
"""

import math
from abc import abstractmethod
from functools import cache, reduce
from typing import ClassVar

import mpmath
import sympy as sp

from boundcalc.enclose import gamma as enclosures
from boundcalc.enclose.arithmetic import Arithmetic, Undefined, Value, bit_size, is_bounded
from boundcalc.enclose.program import Program, argument
from boundcalc.expr import build
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.node import IsWhole, SignsOf, Ways, register
from boundcalc.expr.nodes.function import Function
from boundcalc.expr.program import compile_formula, fraction
from boundcalc.expr.relation import NONNEGATIVE, ONE, POSITIVE, ZERO, Relation, Signs, side, symbol

_LONGEST_WRITTEN = 64  # Bits of a value that takes the place of the formula: 20! but not 21!.
_MOST_FACTORS = 8  # Of a binomial coefficient that is written as a product.
_FALLS_TO, _RISES_FROM = sp.Rational(146, 100), sp.Rational(147, 100)


class Gamma(sp.Function):  # type: ignore[misc]
    nargs = 1
    is_real = True
    _imp_ = staticmethod(mpmath.gamma)  # For a user's evalf and lambdify.


class factorial(sp.Function):  # type: ignore[misc]
    nargs = 1
    is_real = True


class binomial(sp.Function):  # type: ignore[misc]
    nargs = 2
    is_real = True


class digamma(sp.Function):  # type: ignore[misc]
    nargs = 1
    is_real = True


class binet(sp.Function):  # type: ignore[misc]
    nargs = 1
    is_real = True


def _stirling(x: sp.Expr) -> sp.Expr:
    """log Γ(x), but for a remainder between 0 and 1/(12x)."""
    return (x - sp.S.Half) * sp.log(x) - x + sp.log(2 * sp.pi) / 2


@cache
def _stirling_series() -> tuple[Program, Program]:
    """Eight terms of that remainder, in Horner's form, and the ninth."""
    x = symbol(argument(0))
    *kept, last = (sp.bernoulli(k) / (k * (k - 1)) for k in range(2, 20, 2))
    series = reduce(lambda rest, c: c + rest / x**2, reversed(kept))
    return compile_formula(series / x), compile_formula(last / x**17)


class GammaQuotient(Function):
    """A product of powers of Γ. It has a value where each of their arguments is positive."""

    needs: str  # The domain, in words.

    @abstractmethod
    def gammas(self, expr: sp.Expr) -> list[tuple[sp.Expr, int]]:
        """The argument and the exponent of each Γ."""

    def build(self, *args: sp.Expr) -> sp.Expr:
        standing = self.head(*args, evaluate=False)
        if any(build.sign(x) in (0, -1) for x, _ in self.gammas(standing)):
            raise Undefined(self.needs)
        if not standing.is_number:
            return standing
        found = enclose(standing)
        if not found.partial and not is_bounded(found.value):
            raise build.too_large()
        if found.partial or found.exact is None or bit_size(found.exact) > _LONGEST_WRITTEN:
            return standing
        return sp.Rational(found.exact)

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return (tuple(Relation(ZERO, "<", x) for x, _ in self.gammas(expr)),)

    def computation(self, expr: sp.Expr) -> sp.Expr:
        """Through Γ(x + 1)/x, so that the remainder is bounded."""
        logs = (k * (_stirling(x + 1) + binet(x + 1) - sp.log(x)) for x, k in self.gammas(expr))
        return sp.exp(sp.Add(*logs), evaluate=False)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return POSITIVE

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        return all(map(is_whole, expr.args))

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        places = [sp.Dummy() for _ in expr.args]
        moves = (x.diff(places[index]) for x, _ in self.gammas(self.head(*places)))
        pairs = zip(self.gammas(expr), moves, strict=True)
        return expr * sp.Add(*(k * move * digamma(x) for (x, k), move in pairs))


@register
class GammaFunction(GammaQuotient):
    head: ClassVar[type] = Gamma
    adopts: ClassVar[type] = sp.gamma
    spellings = ("Gamma",)
    latex = r"\Gamma"
    needs = "Gamma(x) needs x > 0"
    shift = 0

    def gammas(self, expr: sp.Expr) -> list[tuple[sp.Expr, int]]:
        return [(expr.args[0] + self.shift, 1)]

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        return enclosures.gamma(arithmetic, arithmetic.add(args[0], fraction(sp.S(self.shift))))

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        x = expr.args[0] + self.shift
        if signs_of(x - _RISES_FROM) <= NONNEGATIVE:
            return 1
        return -1 if signs_of(_FALLS_TO - x) <= NONNEGATIVE else None

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return 1


@register
class Factorial(GammaFunction):
    head = factorial
    adopts = sp.factorial
    spellings = ("factorial",)
    needs = "x! needs x > -1"
    shift = 1


@register
class BinomialCoefficient(GammaQuotient):
    head = binomial
    adopts = sp.binomial
    spellings = ("binomial",)
    arity = 2
    needs = "binomial(n, k) needs n > -1 and -1 < k < n + 1, and is not taken as 0 beyond that"

    def gammas(self, expr: sp.Expr) -> list[tuple[sp.Expr, int]]:
        n, k = expr.args
        return [(n + 1, 1), (k + 1, -1), (n - k + 1, -1)]

    def definition(self, expr: sp.Expr) -> sp.Expr | None:
        n, k = expr.args
        for few in (x for x in (k, n - k) if x.is_Integer and 0 <= x <= _MOST_FACTORS):
            return sp.Mul(*(n - j for j in range(few)), ONE / math.factorial(few))
        return None

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        return enclosures.binomial(arithmetic, *args)

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        n, k = expr.args
        return side(signs_of(n - 2 * k if index else k))


@register
class DigammaFunction(Function):
    """Γ′/Γ, for the derivatives of the others."""

    head = digamma
    spellings = ("digamma",)

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return ((Relation(ZERO, "<", expr.args[0]),),)

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        return enclosures.digamma(arithmetic, *args)

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return 1

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return -1


@register
class StirlingRemainder(Function):
    """log Γ less Stirling's formula. It has no spelling, and stands only in a `computation`."""

    head = binet

    def build(self, *args: sp.Expr) -> sp.Expr:
        return build.logarithm(GammaFunction().build(*args)) - _stirling(*args)

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        (x,) = expr.args
        return digamma(x) - sp.log(x) + 1 / (2 * x)

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return ((Relation(ZERO, "<", expr.args[0]),),)

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        return enclosures.remainder(arithmetic, *args)

    def approximation(self, arithmetic: Arithmetic, *args: Value) -> tuple[Program, Value]:
        """Stirling's series errs by less than the first term left out."""
        series, left_out = _stirling_series()
        return series, arithmetic.hull(fraction(ZERO), left_out.on(arithmetic, args))

    def estimate(self, *args: float) -> float:
        (x,) = args
        if x > 50:
            return (1 / 12 - (1 / 360 - 1 / 1260 / x / x) / x / x) / x
        if x > 0:
            return math.lgamma(x) - (x - 0.5) * math.log(x) + x - math.log(2 * math.pi) / 2
        return math.nan
