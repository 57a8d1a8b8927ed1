"""Scales of growth as t → ∞, such as t^a log^b t (log log t)^c exp(−d√t), and their order."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from typing import Any, TypeAlias

from mpmath.libmp import finf

from boundcalc.enclose.arithmetic import ONE, ZERO, Arithmetic, Value, signs
from boundcalc.errors import Undecided
from boundcalc.expr.enclosure import constant_sign, enclose
from boundcalc.expr.program import fraction

Exponent: TypeAlias = Any  # A Fraction, or an irrational constant as a sympy expression.
Base: TypeAlias = "int | Scale"  # k is log applied k times to t; a growing scale s is exp(s).


class NoExpansion(Undecided):
    """The formula could not be expanded on this window. A later one may do."""


@dataclass(frozen=True, eq=False)
class Scale:
    """A product of powers of bases, the fastest growing base first."""

    factors: tuple[tuple[Base, Exponent], ...]

    @property
    def growth(self) -> int:
        """1 if it tends to infinity, -1 if to zero, 0 if it is the constant 1."""
        return _sign(self.factors[0][1]) if self.factors else 0

    def logarithm(self) -> list[tuple["Scale", Exponent]]:
        """Its logarithm as a sum of multiples of growing scales, the largest first."""
        return [(_log_of(base), exponent) for base, exponent in self.factors]


@lru_cache(maxsize=1 << 14)
def _shared(factors: tuple[tuple[Base, Exponent], ...]) -> Scale:
    """One object for each scale, so that the caches below are keyed by identity."""
    return Scale(factors)


UNIT = _shared(())


def iterated_log(depth: int) -> Scale:
    return _shared(((depth, ONE),))


def exponential(scale: Scale, multiple: Exponent) -> Scale:
    """exp(multiple · scale), for a growing scale."""
    (base, exponent), *others = scale.factors
    is_log = not others and isinstance(base, int) and base > 0 and _sign(exponent - 1) == 0
    return _product([(base - 1 if is_log and isinstance(base, int) else scale, multiple)])


@lru_cache(maxsize=1 << 14)
def times(s: Scale, t: Scale) -> Scale:
    return _product([*s.factors, *t.factors])


@lru_cache(maxsize=1 << 14)
def raised(s: Scale, power: Fraction) -> Scale:
    return _product([(base, exponent * power) for base, exponent in s.factors])


@lru_cache(maxsize=1 << 14)
def ratio(s: Scale, t: Scale) -> Scale:
    return times(s, raised(t, -ONE))


@lru_cache(maxsize=1 << 14)
def compare(s: Scale, t: Scale) -> int:
    return ratio(s, t).growth


def _sign(exponent: Exponent) -> int:
    sign = signs(exponent)[0] if isinstance(exponent, Fraction) else constant_sign(exponent)
    if sign is None:
        raise NoExpansion("two exponents could not be told apart")
    return sign


def _log_of(base: Base) -> Scale:
    return iterated_log(base + 1) if isinstance(base, int) else base


def _compare_bases(a: Base, b: Base) -> int:
    return b - a if isinstance(a, int) and isinstance(b, int) else compare(_log_of(a), _log_of(b))


def _product(factors: list[tuple[Base, Exponent]]) -> Scale:
    order = cmp_to_key(_compare_bases)
    merged: list[tuple[Base, Exponent]] = []
    for base, exponent in sorted(factors, key=lambda factor: order(factor[0]), reverse=True):
        if merged and _compare_bases(merged[-1][0], base) == 0:
            exponent += merged.pop()[1]
        merged.append(
            (base, fraction(exponent) if getattr(exponent, "is_Rational", 0) else exponent)
        )
    return _shared(tuple(factor for factor in merged if _sign(factor[1])))


class Window:
    """The ranges of scales for t from `low` to `high` (None: infinity)."""

    def __init__(self, low: Fraction, high: Fraction | None, precision: int) -> None:
        self.arithmetic = Arithmetic(precision)
        self._logs: dict[Fraction, list[Value]] = {}
        self._ranges: dict[Scale, Value] = {UNIT: ONE}
        self._low, self._high = low, high

    def range(self, scale: Scale) -> Value:
        if scale not in self._ranges:
            plain = all(isinstance(base, int) for base, _ in scale.factors)
            self._ranges[scale] = self._of_powers(scale) if plain else self._of_exponential(scale)
        return self._ranges[scale]

    def constant(self, exponent: Exponent) -> Value:
        if isinstance(exponent, Fraction):
            return exponent
        return enclose(exponent, {}, self.arithmetic.precision).value

    def _of_exponential(self, scale: Scale) -> Value:
        """exp(Σ c_i s_i) is exp(s_0 · Σ c_i s_i/s_0), and each ratio has fewer exponentials."""
        a = self.arithmetic
        terms = scale.logarithm()
        lead = terms[0][0]
        total: Value = ZERO
        for part, multiple in terms:
            total = a.add(total, a.multiply(self.constant(multiple), self.range(ratio(part, lead))))
        return a.exp(a.multiply(self.range(lead), total))

    def _of_powers(self, scale: Scale) -> Value:
        a = self.arithmetic
        if not self._is_monotone(scale):
            return self._multiply_out(scale, self._log_range)
        first = self._at(scale, self._low)
        if self._high is not None:
            return a.hull(first, self._at(scale, self._high))
        return (a.ends(first)[0], finf) if scale.growth > 0 else a.span(ZERO, first)

    def _is_monotone(self, scale: Scale) -> bool:
        """With u = log t, the slope of log(t^a u^b log^c u) in u is a + b/u + c/(u log u)."""
        if all(_sign(exponent) == scale.growth for _, exponent in scale.factors):
            return True
        a = self.arithmetic
        exponents = dict(scale.factors)
        depths = [base for base in exponents if isinstance(base, int)]
        slope: Value = ZERO
        for depth in range(depths[-1], depths[0], -1):
            slope = a.add(slope, self.constant(exponents.get(depth, ZERO)))
            slope = a.divide(slope, self._log_range(depth))
        slope = a.add(slope, self.constant(exponents[depths[0]]))
        return signs(slope) == (scale.growth, scale.growth)

    def _at(self, scale: Scale, t: Fraction) -> Value:
        return self._multiply_out(scale, lambda depth: self._log_at(depth, t))

    def _multiply_out(self, scale: Scale, base_value: Any) -> Value:
        a = self.arithmetic
        product: Value = ONE
        for depth, exponent in scale.factors:
            product = a.multiply(product, a.real_power(base_value(depth), self.constant(exponent)))
        return product

    def _log_range(self, depth: int) -> Value:
        top = (finf, finf) if self._high is None else self._log_at(depth, self._high)
        return self.arithmetic.span(self._log_at(depth, self._low), top)

    def _log_at(self, depth: int, t: Fraction) -> Value:
        logs = self._logs.setdefault(t, [self.arithmetic.ends(t)])
        while len(logs) <= depth and signs(logs[-1])[0] > 0:
            logs.append(self.arithmetic.log(logs[-1]))
        if len(logs) <= depth or signs(logs[depth])[0] <= 0:
            raise NoExpansion("an iterated logarithm is not yet positive")
        return logs[depth]
