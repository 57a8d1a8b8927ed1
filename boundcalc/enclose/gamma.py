"""The gamma function and binomial coefficients, on intervals.

log Γ(x) = (x − ½) log x − x + ½ log 2π + μ(x) for x > 0. Stirling's series for μ alternates around
it: the error is less than the first term left out (DLMF 5.11.ii). A small x is first moved up by
Γ(x + 1) = xΓ(x).

>>> a = Arithmetic(53)
>>> gamma(a, Fraction(6)), round(float(Interval(gamma(a, ONE / 2))) ** 2, 9)
(Fraction(120, 1), 3.141592654)
"""

import math
from fractions import Fraction
from functools import cache, lru_cache

from mpmath import libmp
from mpmath.libmp import finf, fninf, from_int, fzero, mpf_le, mpf_lt

from boundcalc.enclose.arithmetic import (
    EXACT_BITS,
    ONE,
    ZERO,
    Arithmetic,
    Ends,
    Mpf,
    Undefined,
    Value,
    is_bounded,
    signs,
)
from boundcalc.enclose.interval import Interval

_HALF = Fraction(1, 2)
_LARGEST_EXACT = 1700  # Its factorial has nearly EXACT_BITS.
_MOST_BITS = 2400  # The series gives no more, since its work grows with their cube.
# log Γ is convex. It is least between the first two, where it is above the third.
_FALLS_TO, _RISES_FROM = Fraction("1.4616321449683623412"), Fraction("1.4616321449683623413")
_LEAST = Fraction("-0.12148629053584960809552")


def gamma(a: Arithmetic, x: Value) -> Value:
    x = positive(a, x)
    if isinstance(x, Fraction) and x.denominator == 1 and x <= _LARGEST_EXACT:
        return Fraction(math.factorial(x.numerator - 1))
    fine = _finer(a, x)
    return a.rounded(fine.exp(_log_gamma(fine, x)))


def binomial(a: Arithmetic, n: Value, k: Value) -> Value:
    """Γ(n + 1)/(Γ(k + 1) Γ(n − k + 1)), where all three arguments are positive."""
    fine = _finer(a, n)
    for x in (n, k, fine.subtract(n, k)):
        positive(a, fine.add(x, ONE))
    if isinstance(n, Fraction) and isinstance(k, Fraction):
        fewer = min(k, n - k)
        if n.denominator == k.denominator == 1 and fewer * n.numerator.bit_length() <= EXACT_BITS:
            return a.number(Fraction(math.comb(n.numerator, fewer.numerator)))
    elif signs(k)[0] >= 0 and is_bounded(k):
        return a.rounded(_by_corners(fine, fine.ends(n), fine.ends(k)))
    return a.rounded(_quotient(fine, n, k))


def remainder(a: Arithmetic, x: Value) -> Value:
    """μ(x), which falls from ∞ to 0."""
    low, high = a.ends(positive(a, x))
    least = fzero if high == finf else _remainder_at(high, a.precision)[0]
    return a.rounded((least, finf if low == fzero else _remainder_at(low, a.precision)[1]))


def digamma(a: Arithmetic, x: Value) -> Value:
    """The derivative of log Γ. It rises, so it lies between the slopes of chords on either side."""
    low, high = a.ends(positive(a, x))
    fine = Arithmetic(2 * a.precision + 32)

    def chord(end: Mpf, side: int) -> Ends:
        step = libmp.mpf_shift(end if side == 1 else libmp.mpf_neg(end), -a.precision)
        there, here = (_log_gamma_at(y, fine.precision) for y in (libmp.mpf_add(end, step), end))
        return fine.ends(fine.divide(fine.subtract(there, here), (step, step)))

    least = fninf if low == fzero else chord(low, -1)[0]
    return a.rounded((least, finf if high == finf else chord(high, 1)[1]))


def positive(a: Arithmetic, x: Value) -> Value:
    """The part of `x` at which Γ has a value, with the end 0 if it reaches that."""
    low, high = signs(x)
    if high <= 0:
        raise Undefined("it takes Γ, a factorial or a binomial coefficient outside its domain")
    a.partial |= low <= 0
    return x if low > 0 else (fzero, a.ends(x)[1])


def _finer(a: Arithmetic, x: Value) -> Arithmetic:
    """With as many more bits as log Γ(x) has before the point."""
    size = max(0, *(end[2] + end[3] for end in a.ends(x)))
    return Arithmetic(a.precision + 32 + 32 * (min(size, _MOST_BITS) // 32))


def _by_corners(a: Arithmetic, n: Ends, k: Ends) -> Value:
    """For k ≥ 0 it rises with n. In k it rises up to n/2, and then falls."""

    def at(top: Mpf, bottom: Mpf) -> Value:
        return _quotient(a, (top, top), (bottom, bottom))

    is_inside = n[0] != fninf and signs(a.add(a.subtract((n[0], n[0]), k), ONE))[0] > 0
    least = a.minimum(at(n[0], k[0]), at(n[0], k[1])) if is_inside else ZERO
    if n[1] == finf:
        return a.ends(least)[0], finf
    half = libmp.mpf_shift(n[1], -1)
    peak = k[0] if mpf_le(half, k[0]) else k[1] if mpf_le(k[1], half) else half
    return a.span(least, at(n[1], peak))


def _quotient(a: Arithmetic, n: Value, k: Value) -> Value:
    top, *below = (_log_gamma(a, positive(a, a.add(x, ONE))) for x in (n, k, a.subtract(n, k)))
    return a.exp(a.subtract(top, a.add(*below)))


def _log_gamma(a: Arithmetic, x: Value) -> Value:
    low, high = a.ends(x)
    first, last = (
        (finf, finf) if end in (fzero, finf) else _log_gamma_at(end, a.precision)
        for end in (low, high)
    )
    if mpf_le(high, a.ends(_FALLS_TO)[0]):
        return last[0], first[1]
    if mpf_le(a.ends(_RISES_FROM)[1], low):
        return first[0], last[1]
    return a.ends(_LEAST)[0], last[1] if mpf_lt(first[1], last[1]) else first[1]


@lru_cache(maxsize=4096)
def _log_gamma_at(x: Mpf, bits: int) -> Ends:
    a, near = Arithmetic(max(bits, x[3])), (x, x)
    steps = _far_enough(bits) - libmp.to_int(x) if mpf_lt(x, from_int(_far_enough(bits))) else 0
    far = a.add(near, Fraction(steps))
    total = a.add(_stirling(a, far), _series(a, far))
    if steps:
        total = a.subtract(total, a.log(_rising(a, near, steps)))
    return a.ends(Arithmetic(bits).rounded(total))


def _remainder_at(x: Mpf, bits: int) -> Ends:
    a = Arithmetic(max(bits, x[3]) + 32)
    if mpf_le(from_int(_far_enough(a.precision)), x):
        return a.ends(_series(a, (x, x)))
    return a.ends(a.subtract(_log_gamma_at(x, a.precision), _stirling(a, (x, x))))


def _far_enough(bits: int) -> int:
    """From here on the terms of the series fall below 2^−bits before they rise again."""
    return min(bits, _MOST_BITS) // 4 + 8


def _stirling(a: Arithmetic, x: Value) -> Value:
    constant = a.multiply(a.log(a.multiply(a.pi(), 2 * ONE)), _HALF)
    return a.add(a.subtract(a.multiply(a.subtract(x, _HALF), a.log(x)), x), constant)


# The two loops count in units of 2^−places, since integers are ten times quicker than intervals.


def _rising(a: Arithmetic, x: Ends, steps: int) -> Value:
    """x(x + 1)…(x + steps − 1)"""
    places = a.precision
    (least, most), low, high = _in_units(x, places), 1 << places, 1 << places
    for j in range(1, steps):
        low = low * (least + (j << places)) >> places
        high = (high * (most + (j << places)) >> places) + 1
    return a.multiply(x, _from_units(a, low, high, places))


def _series(a: Arithmetic, x: Value) -> Value:
    """Σ B₂ⱼ/(2j(2j − 1) x^(2j − 1)). `low` and `high` bound the size of x times a term."""
    places = min(a.precision, 4 * math.floor(min(Interval(x).lower, _MOST_BITS // 4)))
    least, most = _in_units(a.ends(a.power(x, -2 * ONE)), places)
    low = (1 << places) // 12
    high, below, above, j = low + 1, 0, 0, 1
    while high > 2:
        below, above = (below + low, above + high) if j % 2 else (below - high, above - low)
        p, q = _ratio(j)
        low, high = low * least * p // q >> places, (high * most * p // q >> places) + 1
        j += 1
    return a.divide(_from_units(a, below - high, above + high, places), x)


@cache
def _ratio(j: int) -> tuple[int, int]:
    """The size of the coefficient of term j + 1, over that of term j."""
    this, following = (
        Fraction(*map(int, libmp.bernfrac(i))) / (i * (i - 1)) for i in (2 * j, 2 * j + 2)
    )
    return abs(following / this).as_integer_ratio()


def _in_units(x: Ends, places: int) -> tuple[int, int]:
    return int(libmp.to_fixed(x[0], places)), int(libmp.to_fixed(x[1], places)) + 1


def _from_units(a: Arithmetic, low: int, high: int, places: int) -> Value:
    return a.rounded((libmp.from_man_exp(low, -places), libmp.from_man_exp(high, -places)))
