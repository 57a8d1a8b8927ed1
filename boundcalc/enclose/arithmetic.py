"""Outward-rounded arithmetic that stays exact on rationals.

It rests on mpmath's primitives, which take their precision as an argument: no global state.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from mpmath import libmp
from mpmath.libmp import finf, fninf, fone, fzero, mpf_le, mpf_lt, mpf_sign

from boundcalc.errors import BoundcalcError

Mpf: TypeAlias = Any  # mpmath's raw number: (sign, mantissa, exponent, bits)
Ends: TypeAlias = tuple[Mpf, Mpf]
Value: TypeAlias = Fraction | Ends

DOWN, UP = libmp.round_floor, libmp.round_ceiling
ZERO, ONE = Fraction(0), Fraction(1)
EVERYTHING: Ends = (fninf, finf)

EXACT_BITS = 1 << 14  # Longer rationals become intervals.
_GUARD_BITS = 20
_LARGEST_ROOT = 16
_LARGEST_DENOMINATOR = 1 << 20
_LARGEST_EXPONENT = libmp.mpf_shift(fone, 2048)

# A search moves one symbol at a time, and both ends of a point are the same number.
_exp = lru_cache(maxsize=1024)(libmp.mpf_exp)
_log = lru_cache(maxsize=1024)(libmp.mpf_log)


class Undefined(BoundcalcError):
    """The formula has no real value anywhere on the box."""


class Diverges(Undefined):
    """A series, a product or an integral tends to `sign`·∞, or with None has no limit."""

    def __init__(self, message: str, sign: int | None = None) -> None:
        super().__init__(message)
        self.sign = sign


def bit_size(x: Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def to_fraction(x: Mpf) -> Fraction | None:
    """`x` exactly, unless it is infinite or too long to write out."""
    if x in EVERYTHING or abs(x[2]) > EXACT_BITS:
        return None
    return Fraction(*map(int, libmp.to_rational(x)))


def is_bounded(x: Value) -> bool:
    return not isinstance(x, tuple) or (x[0] != fninf and x[1] != finf)


def signs(x: Value) -> tuple[int, int]:
    """The signs of the lower and the upper end."""
    if isinstance(x, tuple):
        return mpf_sign(x[0]), mpf_sign(x[1])
    sign = (x.numerator > 0) - (x.numerator < 0)
    return sign, sign


def approximate(x: Value) -> float:
    """The double nearest to the middle. It may guide a search, never certify one."""
    if isinstance(x, tuple):
        middle = libmp.mpf_shift(libmp.mpf_add(*x, 64), -1)
    else:
        middle = libmp.from_rational(x.numerator, x.denominator, 128)
    return float(libmp.to_float(middle, rnd=libmp.round_nearest))


def _whole_root(n: int, q: int) -> tuple[int, bool]:
    """⌊n^(1/q)⌋ for n ≥ 1, by Newton's method from above, and whether it is exact."""
    root = math.isqrt(n) if q == 2 else 1 << -(-n.bit_length() // q)
    while (better := ((q - 1) * root + n // root ** (q - 1)) // q) < root:
        root = better
    return root, root**q == n


@lru_cache(maxsize=512)
def _rational_ends(p: int, q: int, bits: int) -> Ends:
    if q & (q - 1) == 0 and p.bit_length() <= bits:
        point = libmp.from_man_exp(p, 1 - q.bit_length())
        return point, point
    return libmp.from_rational(p, q, bits, DOWN), libmp.from_rational(p, q, bits, UP)


class Arithmetic:
    """Operations on values, each a Fraction or a pair of ends that encloses the true value.

    A result covers the points at which the operation is defined. `partial` is set once there may
    have been others.
    """

    def __init__(self, precision: int) -> None:
        self.precision = precision
        self.partial = False

    def ends(self, x: Value) -> Ends:
        if isinstance(x, tuple):
            return x
        return _rational_ends(x.numerator, x.denominator, self.precision)

    def span(self, low: Value, high: Value) -> Ends:
        """From the lower end of `low` to the upper end of `high`."""
        return self.ends(low)[0], self.ends(high)[1]

    def hull(self, x: Value, y: Value) -> Value:
        if x == y:
            return x
        (a, b), (c, d) = self.ends(x), self.ends(y)
        return a if mpf_le(a, c) else c, d if mpf_le(b, d) else b

    def rounded(self, x: Value) -> Value:
        """`x` at this precision. mpmath may round a sum inward if an operand is longer."""
        if not isinstance(x, tuple):
            return x
        return libmp.mpf_pos(x[0], self.precision, DOWN), libmp.mpf_pos(x[1], self.precision, UP)

    def number(self, x: Fraction) -> Value:
        return x if bit_size(x) <= EXACT_BITS else self.ends(x)

    def pi(self) -> Value:
        pi = libmp.mpf_pi(self.precision + _GUARD_BITS)
        return self._pad(pi, DOWN), self._pad(pi, UP)

    def add(self, x: Value, y: Value) -> Value:
        if isinstance(x, tuple) or isinstance(y, tuple):
            total: Ends = libmp.mpi_add(self.ends(x), self.ends(y), self.precision)
            return total
        return self.number(x + y)

    def negate(self, x: Value) -> Value:
        return (libmp.mpf_neg(x[1]), libmp.mpf_neg(x[0])) if isinstance(x, tuple) else -x

    def subtract(self, x: Value, y: Value) -> Value:
        return self.add(x, self.negate(y))

    def multiply(self, x: Value, y: Value) -> Value:
        if not isinstance(x, tuple):
            if not isinstance(y, tuple):
                return self.number(x * y)
            x, y = y, x
        if not isinstance(y, tuple) and y.denominator == 1 and y.numerator in (0, 1):
            return x if y else ZERO
        product: Ends = libmp.mpi_mul(x, self.ends(y), self.precision)
        return product

    def divide(self, x: Value, y: Value) -> Value:
        low, high = signs(y)
        if low == high == 0:
            raise Undefined("it divides by zero")
        if low <= 0 <= high:
            self.partial = True
            return self.multiply(x, self._reciprocal_near_zero(self.ends(y)))
        if not isinstance(x, tuple):
            if not isinstance(y, tuple):
                return self.number(x / y)
            if not x:
                return ZERO
        quotient: Ends = libmp.mpi_div(self.ends(x), self.ends(y), self.precision)
        return quotient

    def _reciprocal_near_zero(self, x: Ends) -> Ends:
        if x[0] == fzero:
            return libmp.mpf_div(fone, x[1], self.precision, DOWN), finf
        if x[1] == fzero:
            return fninf, libmp.mpf_div(fone, x[0], self.precision, UP)
        return EVERYTHING

    def power(self, x: Value, exponent: Fraction) -> Value:
        p, q = exponent.numerator, exponent.denominator
        if q > _LARGEST_DENOMINATOR and signs(x)[0] > 0:  # A root would lose the bits of p.
            return self.exp(self.multiply(exponent, self.log(x)))
        if q > 1:
            x = self._nonnegative(x, "it takes a root of a negative number")
            x = self._root(x, q)
        x = self._whole_power(x, abs(p))
        return self.divide(ONE, x) if p < 0 else x

    def _whole_power(self, x: Value, k: int) -> Value:
        if k <= 1:
            return x if k else ONE
        if not isinstance(x, tuple) and (bit_size(x) - 1) * k <= EXACT_BITS:
            return x**k
        result: Ends = libmp.libmpi.mpi_pow_int(self.ends(x), k, self.precision)
        return result

    def _nonnegative(self, x: Value, complaint: str) -> Value:
        low, high = signs(x)
        if high < 0:
            raise Undefined(complaint)
        if low < 0:
            self.partial = True
            return fzero, self.ends(x)[1]
        return x

    def _root(self, x: Value, q: int) -> Value:
        if x in (ZERO, ONE):
            return x
        if not isinstance(x, tuple) and q <= bit_size(x):
            roots = [_whole_root(part, q) for part in (x.numerator, x.denominator)]
            if all(whole for _, whole in roots):
                return Fraction(roots[0][0], roots[1][0])
        low, high = self.ends(x)
        return self._root_end(low, q, DOWN), self._root_end(high, q, UP)

    def _root_end(self, x: Mpf, q: int, way: str) -> Mpf:
        if x in (fzero, fone, finf):
            return x
        if q == 2:
            return libmp.mpf_sqrt(x, self.precision, way)
        if q > _LARGEST_ROOT:
            log = libmp.mpf_div(self._log_end(x, way), libmp.from_int(q), self.precision, way)
            return self._exp_end(log, way)
        _, mantissa, exponent, _ = x
        shift = q * self.precision + exponent % q
        root, whole = _whole_root(int(mantissa) << shift, q)
        root += way == UP and not whole
        return libmp.from_man_exp(root, (exponent - shift) // q, self.precision, way)

    def real_power(self, x: Value, y: Value) -> Value:
        if not isinstance(y, tuple):
            return self.power(x, y)
        if signs(x)[0] < 0 and mpf_le(libmp.mpf_ceil(y[0]), y[1]):
            if y[0] == y[1] and (whole := to_fraction(y[0])) is not None:
                return self.power(x, whole)
            self.partial = True  # A negative number has its whole powers, of either sign.
            size = self.real_power(self.absolute(x), y)
            return self.hull(self.negate(size), size)
        x = self._nonnegative(x, "it raises a negative number to a fractional power")
        if signs(x)[0] > 0:
            return self.exp(self.multiply(y, self.log(x)))
        low, high = signs(y)
        if signs(x)[1] == 0 and high < 0:
            raise Undefined("it divides by zero")
        if low <= 0:
            self.partial = True
            return fzero, finf
        top = self.ends(x)[1]
        if top in (fzero, finf):
            return ZERO if top == fzero else (fzero, finf)
        return self.span(ZERO, self.real_power((top, top), y))

    def _pad(self, x: Mpf, way: str) -> Mpf:
        """Round outward past the error of mpmath's functions, which is in the guard bits."""
        slack = libmp.mpf_shift(libmp.mpf_abs(x), -self.precision - 2)
        move = libmp.mpf_add if way == UP else libmp.mpf_sub
        return move(x, slack, self.precision, way)

    def _exp_end(self, x: Mpf, way: str) -> Mpf:
        if x == fzero:
            return fone
        if mpf_lt(_LARGEST_EXPONENT, libmp.mpf_abs(x)):
            if mpf_sign(x) > 0:
                return finf if way == UP else self._exp_end(_LARGEST_EXPONENT, way)
            return fzero if way == DOWN else self._exp_end(libmp.mpf_neg(_LARGEST_EXPONENT), way)
        bits = self.precision + _GUARD_BITS
        if x[2] >= 0 and x[2] + x[3] > 32:
            # mpmath would raise e to this whole power, which is slow. A step outward is not whole.
            x = libmp.mpf_add(x, libmp.from_man_exp(1 if way == UP else -1, -bits))
        end = self._pad(_exp(x, bits), way)
        return fone if mpf_lt(end, fone) != (mpf_sign(x) < 0) else end

    def _log_end(self, x: Mpf, way: str) -> Mpf:
        if x in (fzero, finf):
            return finf if x == finf else fninf
        return self._pad(_log(x, max(self.precision, x[3]) + _GUARD_BITS), way)

    def exp(self, x: Value) -> Value:
        if x == ZERO:
            return ONE
        low, high = self.ends(x)
        return self._exp_end(low, DOWN), self._exp_end(high, UP)

    def log(self, x: Value) -> Value:
        if x == ONE:
            return ZERO
        low_sign, high_sign = signs(x)
        if high_sign <= 0:
            raise Undefined("it takes the logarithm of a number that is not positive")
        self.partial |= low_sign <= 0
        low, high = self.ends(x)
        return self._log_end(low if low_sign > 0 else fzero, DOWN), self._log_end(high, UP)

    def log_base(self, x: Value, base: Value) -> Value:
        """log(x)/log(base), exact at an end that is a power of the base."""
        ratio = self.divide(self.log(x), self.log(base))
        if isinstance(base, tuple) or not isinstance(ratio, tuple):
            return ratio
        if not isinstance(x, tuple):
            return self._exact_log(x, base, ratio[0]) or ratio
        low, high = x if base > 1 else x[::-1]
        return self.span(
            self._exact_log(to_fraction(low), base, ratio[0]) or ratio,
            self._exact_log(to_fraction(high), base, ratio[1]) or ratio,
        )

    @staticmethod
    def _exact_log(x: Fraction | None, base: Fraction, guess: Mpf) -> Fraction | None:
        twelfths = 12 * libmp.to_float(guess)
        if x is None or not math.isfinite(twelfths) or abs(twelfths - round(twelfths)) > 1e-6:
            return None
        k = Fraction(round(twelfths), 12)
        if abs(k.numerator) * bit_size(base) > 4 * EXACT_BITS:
            return None
        return k if x**k.denominator == base**k.numerator else None

    def ceiling(self, x: Value) -> Value:
        return self._whole(x, libmp.mpf_ceil) if isinstance(x, tuple) else Fraction(math.ceil(x))

    def floor(self, x: Value) -> Value:
        return self._whole(x, libmp.mpf_floor) if isinstance(x, tuple) else Fraction(math.floor(x))

    @staticmethod
    def _whole(x: Ends, to_whole: Callable[[Mpf], Mpf]) -> Value:
        low, high = to_whole(x[0]), to_whole(x[1])
        exact = to_fraction(low) if low == high else None
        return (low, high) if exact is None else exact

    def absolute(self, x: Value) -> Value:
        size: Value = libmp.mpi_abs(x) if isinstance(x, tuple) else abs(x)
        return size

    def minimum(self, x: Value, y: Value) -> Value:
        if not isinstance(x, tuple) and not isinstance(y, tuple):
            return min(x, y)
        (a, b), (c, d) = self.ends(x), self.ends(y)
        if mpf_le(b, c):
            return x
        if mpf_le(d, a):
            return y
        return a if mpf_le(a, c) else c, b if mpf_le(b, d) else d

    def maximum(self, x: Value, y: Value) -> Value:
        return self.negate(self.minimum(self.negate(x), self.negate(y)))

    def function(self, *operands: Any) -> Value:
        *args, record = operands
        value: Value = record.enclosure(self, *args)
        return value

    binding = function
