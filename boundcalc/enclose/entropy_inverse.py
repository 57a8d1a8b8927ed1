"""The upper inverse of the relative entropy: the supremum of the q ≥ p with kl(p, q) ≤ c.

It increases with p and with c. kl is convex in q, so Newton's method stays above the root if it
starts there. A value just below its result is then tried as the lower end.

>>> from boundcalc.enclose.interval import Interval
>>> round(float(Interval(upper_inverse(Arithmetic(53), ZERO, ONE))), 6)  # 1 − 1/e
0.632121
"""

from functools import lru_cache

from mpmath.libmp import finf, fone, fzero, mpf_le, mpf_shift

from boundcalc.enclose.arithmetic import ONE, ZERO, Arithmetic, Ends, Mpf, Undefined, Value, signs
from boundcalc.enclose.entropy import probability, relative_entropy

_MOST_STEPS = 60
_TWO = 2 * ONE


def upper_inverse(a: Arithmetic, p: Value, c: Value) -> Value:
    least, most = signs(c)
    if most < 0:
        raise Undefined("it takes klinv outside its domain")
    a.partial |= least < 0
    p = probability(a, p)
    if most == 0 or p == ONE:
        return p
    (p_low, p_high), (c_low, c_high) = a.ends(p), a.ends(a.maximum(c, ZERO))
    return a.rounded((_root(p_low, c_low, a.precision)[0], _root(p_high, c_high, a.precision)[1]))


@lru_cache(maxsize=1024)
def _root(p: Mpf, c: Mpf, bits: int) -> Ends:
    if c in (fzero, finf) or p == fone:
        return p, fone if c == finf else p
    a, mean, limit = Arithmetic(2 * bits), (p, p), (c, c)
    high = a.ends(_start(a, mean, limit))[1]
    for _ in range(_MOST_STEPS if high != fone else 0):
        q = high, high
        flatness = a.divide(a.multiply(q, a.subtract(ONE, q)), a.subtract(q, mean))
        step = a.multiply(a.subtract(relative_entropy(a, mean, q), limit), flatness)
        if mpf_le(a.ends(step)[0], mpf_shift(high, -bits - 8)):
            break
        high = a.ends(a.subtract(q, step))[1]
    low = a.ends(a.multiply((high, high), ONE - _TWO**-bits))[0]
    is_below = mpf_le(p, low) and mpf_le(a.ends(relative_entropy(a, mean, (low, low)))[1], c)
    return low if is_below else p, high


def _start(a: Arithmetic, p: Value, c: Value) -> Value:
    """The root is at most p + √(2pc) + 2c, and 1 − exp(−(c + H(p))/(1 − p)) for the entropy H."""
    twice = a.multiply(_TWO, c)
    near = a.add(p, a.add(a.power(a.multiply(twice, p), ONE / 2), twice))
    entropy = a.subtract(a.log(_TWO), relative_entropy(a, p, ONE / 2))
    far = a.subtract(ONE, a.exp(a.divide(a.add(c, entropy), a.subtract(p, ONE))))
    return a.minimum(a.minimum(near, far), ONE)
