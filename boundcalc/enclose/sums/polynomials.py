"""Taylor models: a polynomial in u and a bound on its distance from a function, for |u| ≤ 1.

The coefficients are integers, which are a hundred times quicker than intervals. A reciprocal or an
exponential is first guessed by the recurrence of its series, and then bounded by its residual.
"""

import math
from fractions import Fraction
from functools import cache
from itertools import accumulate, zip_longest
from operator import mul
from typing import NamedTuple

from mpmath import libmp

from boundcalc.enclose.arithmetic import ONE, Arithmetic, Ends, Value, is_bounded

_WIDEST_EXPONENT = 24  # exp is not expanded where its argument moves by more.


class NoModel(Exception):
    """The function is not close to a polynomial on this piece."""


class TaylorModel(NamedTuple):
    """The function is within `error` of Σ coefficients[k]·uᵏ. All count in units of 2^shift."""

    coefficients: list[int]
    error: int
    shift: int

    @property
    def radius(self) -> int:
        """How far the function may be from the constant term."""
        return _norm(self.coefficients[1:]) + self.error

    @property
    def size(self) -> int:
        return _norm(self.coefficients) + self.error

    def negated(self) -> "TaylorModel":
        return self._replace(coefficients=[-c for c in self.coefficients])

    def slope(self) -> "TaylorModel":
        """The derivative of the polynomial alone."""
        return TaylorModel(_derivative(self.coefficients) or [0], 0, self.shift)

    def in_units(self, shift: int) -> "TaylorModel":
        drop = shift - self.shift
        if drop <= 0:
            return TaylorModel([c << -drop for c in self.coefficients], self.error << -drop, shift)
        error = (self.error >> drop) + 1 + len(self.coefficients)
        return TaylorModel([c >> drop for c in self.coefficients], error, shift)


def _norm(coefficients: list[int]) -> int:
    return sum(map(abs, coefficients))


def _derivative(coefficients: list[int]) -> list[int]:
    return [k * c for k, c in enumerate(coefficients)][1:]


def _integral(coefficients: list[int]) -> list[int]:
    return [0, *(c // k for k, c in enumerate(coefficients, 1))]


@cache
def _bernoulli(k: int) -> Fraction:
    """Bₖ/k!"""
    return Fraction(*map(int, libmp.bernfrac(k))) / math.factorial(k)


class ModelRing:
    """Operations that keep the powers of u up to `order`, at the precision of `arithmetic`."""

    def __init__(self, arithmetic: Arithmetic, order: int) -> None:
        self.arithmetic = arithmetic
        self._bits = arithmetic.precision
        self._order = order

    def constant(self, x: Value) -> TaylorModel:
        if not is_bounded(x):
            raise NoModel
        ends = self.arithmetic.ends(x)
        sizes = [end[2] + end[3] for end in ends if end[1]]
        if not sizes:
            return TaylorModel([0], 0, 0)
        shift = max(sizes) - self._bits
        low, high = (int(libmp.to_fixed(end, -shift)) for end in ends)
        return TaylorModel([(low + high) // 2], (high - low) // 2 + 2, shift)

    def line(self, centre: Fraction, radius: Fraction) -> TaylorModel:
        return self.add(self.constant(centre), self.scaled(TaylorModel([0, 1], 0, 0), radius))

    def range(self, x: TaylorModel) -> Ends:
        return self._around(x.coefficients[0], x.radius, x.shift)

    def at(self, x: TaylorModel, u: int) -> Ends:
        """The value at u = 1 or u = −1."""
        value = sum(x.coefficients[::2]) + u * sum(x.coefficients[1::2])
        return self._around(value, x.error, x.shift)

    def _around(self, centre: int, radius: int, shift: int) -> Ends:
        return (
            libmp.from_man_exp(centre - radius, shift, self._bits, libmp.round_floor),
            libmp.from_man_exp(centre + radius, shift, self._bits, libmp.round_ceiling),
        )

    def _normalised(self, coefficients: list[int], error: int, shift: int) -> TaylorModel:
        x = TaylorModel(coefficients, error, shift)
        coefficients, error, shift = x.in_units(shift + x.size.bit_length() - self._bits)
        while len(coefficients) > 1 and abs(coefficients[-1]) <= 1:
            error += abs(coefficients.pop())
        return TaylorModel(coefficients, error, shift)

    def add(self, x: TaylorModel, y: TaylorModel) -> TaylorModel:
        if not (x.size and y.size):
            return x if x.size else y
        shift = max(x.shift, y.shift)
        x, y = x.in_units(shift), y.in_units(shift)
        pairs = zip_longest(x.coefficients, y.coefficients, fillvalue=0)
        return self._normalised([a + b for a, b in pairs], x.error + y.error, shift)

    def scaled(self, x: TaylorModel, factor: Value) -> TaylorModel:
        return self.multiply(x, self.constant(factor))

    def multiply(self, x: TaylorModel, y: TaylorModel) -> TaylorModel:
        a, b = sorted((x.coefficients, y.coefficients), key=len)
        length, backwards = min(self._order + 1, len(a) + len(b) - 1), b[::-1]
        last = len(b) - 1
        product = [
            sum(map(mul, a[max(0, k - last) :], backwards[max(0, last - k) :]))
            for k in range(length)
        ]
        beyond = [*accumulate(map(abs, backwards))][::-1]  # The sum of |b| from each place on.
        dropped = sum(
            abs(c) * beyond[max(0, length - i)] for i, c in enumerate(a) if length - i <= last
        )
        error = dropped + x.error * y.size + y.error * _norm(x.coefficients)
        return self._normalised(product, error, x.shift + y.shift)

    def power(self, x: TaylorModel, k: int) -> TaylorModel:
        if k <= 1:
            return x if k else self.constant(ONE)
        half = self.power(x, k // 2)
        square = self.multiply(half, half)
        return self.multiply(square, x) if k % 2 else square

    def reciprocal(self, x: TaylorModel) -> TaylorModel:
        """For any q, 1/x − q = (1 − x·q)/x."""
        first, *rest = x.coefficients
        if (least := abs(first) - x.radius) <= 0:
            raise NoModel
        guess = [(1 << 2 * self._bits) // first]
        for _ in range(self._order if rest else 0):
            guess.append(-sum(map(mul, rest, reversed(guess))) // first)
        q = self._normalised(guess, 0, -2 * self._bits - x.shift)._replace(error=0)
        residual = self.add(self.constant(-ONE), self.multiply(x, q))
        return self._widened(q, residual.size, least, residual.shift - x.shift)

    def log(self, x: TaylorModel) -> TaylorModel:
        """The logarithm of the polynomial p is the integral of p′/p."""
        first = x.coefficients[0]
        if (least := first - x.radius) <= 0:
            raise NoModel
        rate, error, shift = self.multiply(x.slope(), self.reciprocal(x._replace(error=0)))
        growth = self._normalised(_integral(rate), error + len(rate), shift)
        start = self.constant(self.arithmetic.log(self._around(first, 0, x.shift)))
        return self._widened(self.add(start, growth), x.error, least, 0)

    def exp(self, x: TaylorModel) -> TaylorModel:
        """If p(0) = 0 and E(0) = 1, then |E − e^p| ≤ max|E′ − p′E|·exp(Σ|pₖ|)."""
        bits = self._bits
        if x.radius and x.radius.bit_length() + x.shift > _WIDEST_EXPONENT.bit_length():
            raise NoModel
        factor = self.arithmetic.exp(self._around(x.coefficients[0], x.error, x.shift))
        if len(x.coefficients) == 1:
            return self.constant(factor)
        p = TaylorModel([0, *x.coefficients[1:]], 0, x.shift).in_units(-bits)
        rate, guess = _derivative(p.coefficients), [1 << bits]
        for k in range(1, self._order + 1):
            guess.append((sum(map(mul, rate, reversed(guess))) >> bits) // k)
        found = TaylorModel(guess, 0, -bits)
        residual = self.add(found.slope().negated(), self.multiply(p.slope(), found))
        most = 3 ** ((p.size >> bits) + 1)
        found = self._widened(found, residual.size * most, 1, residual.shift)
        return self.scaled(self._widened(found, p.error * most, 1, -bits), factor)

    def _widened(self, x: TaylorModel, top: int, bottom: int, shift: int) -> TaylorModel:
        """With an error larger by 2^shift·top/bottom."""
        extra = -(-top << self._bits) // bottom + 1 if top else 0
        return self.add(x, self._normalised([0], extra, shift - self._bits))

    def accumulated(self, x: TaylorModel, radius: Fraction, is_discrete: bool) -> TaylorModel:
        """The integral from the start of the piece to t = centre + radius·u.

        With `is_discrete` it is the sum over the whole numbers from the start to t − 1.
        """
        if not x.size:
            return x
        p = x.coefficients
        total, error = _integral(p), len(p)
        if is_discrete:
            # Euler–Maclaurin: the sum is radius·Σ Bₖ/k!·p⁽ᵏ⁻¹⁾(u)/radiusᵏ, where B₁ = −1/2.
            for k in range(1, len(p) + 1):
                if k == 1 or k % 2 == 0:
                    top, bottom = (_bernoulli(k) / radius**k).as_integer_ratio()
                    error += len(p)
                    if k > 1 and radius >= len(p) and abs(top) * _norm(p) < bottom:
                        error += 2  # Each later term is less than a thirtieth of the one before.
                        break
                    for i, c in enumerate(p):
                        total[i] += c * top // bottom
                p = _derivative(p)
        total[0] -= sum(total[::2]) - sum(total[1::2])
        return self.scaled(TaylorModel(total, 2 * (error + x.error), x.shift), radius)
