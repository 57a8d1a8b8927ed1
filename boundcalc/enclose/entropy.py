"""The relative entropy of two coins, on intervals.

kl(p, q) = p log(p/q) + (1 − p) log((1 − p)/(1 − q)) for 0 ≤ p ≤ 1 and 0 < q < 1, with 0 log 0 = 0.
It is 0 where p = q, and grows as either moves away from the other. So its least and its greatest
value on a box are 0 or lie at corners.

>>> from boundcalc.enclose.interval import Interval
>>> a = Arithmetic(53)
>>> found = Interval(relative_entropy(a, a.span(ZERO, ONE), ONE / 2))
>>> found.lower, round(float(found.upper), 6), a.partial
(Fraction(0, 1), 0.693147, False)
"""

from fractions import Fraction

from mpmath.libmp import finf, fone, fzero, mpf_le, mpf_lt

from boundcalc.enclose.arithmetic import ONE, ZERO, Arithmetic, Ends, Mpf, Undefined, Value, signs


def relative_entropy(a: Arithmetic, p: Value, q: Value) -> Value:
    p, q = probability(a, p), probability(a, q, strict=True)
    if isinstance(p, Fraction) and isinstance(q, Fraction):
        return a.maximum(_written_out(a, p, q), ZERO) if p != q else ZERO
    (p_low, p_high), (q_low, q_high) = a.ends(p), a.ends(q)
    if mpf_lt(p_high, q_low):
        return _at_corner(a, p_high, q_low)[0], _at_corner(a, p_low, q_high)[1]
    if mpf_lt(q_high, p_low):
        return _at_corner(a, p_low, q_high)[0], _at_corner(a, p_high, q_low)[1]
    return a.span(ZERO, a.maximum(_at_corner(a, p_low, q_high), _at_corner(a, p_high, q_low)))


def probability(a: Arithmetic, x: Value, strict: bool = False) -> Value:
    """The part of `x` in [0, 1]. What is outside has no value, nor 0 and 1 if it is `strict`."""
    for low, high in (signs(x), signs(a.subtract(ONE, x))):
        if high < strict:
            raise Undefined("it takes kl outside its domain")
        a.partial |= low < strict
    return a.minimum(a.maximum(x, ZERO), ONE)


def _at_corner(a: Arithmetic, p: Mpf, q: Mpf) -> Ends:
    """The value, or the limit if q is 0 or 1."""
    if p == q:
        return fzero, fzero
    if mpf_le(q, fzero) or mpf_le(fone, q):
        return fzero, finf
    return a.ends(a.maximum(_written_out(a, (p, p), (q, q)), ZERO))


def _written_out(a: Arithmetic, p: Value, q: Value) -> Value:
    """At a point of the domain. The terms nearly cancel near p = q, so it takes more bits."""
    fine = Arithmetic(2 * a.precision)
    total: Value = ZERO
    for x, y in ((p, q), (fine.subtract(ONE, p), fine.subtract(ONE, q))):
        if signs(x) != (0, 0):
            total = fine.add(total, fine.multiply(x, fine.log(fine.divide(x, y))))
    return a.rounded(total)
