"""Derivatives of terms, and their ranges on boxes by interval arithmetic.

>>> from boundcalc.checker.terms import read_term, write
>>> write(derivative(read_term("x*log(x)"), "x"))
'log(x) + x*(1/x)'
>>> range_of(read_term("x*(1 - x)"), {"x": (Fraction(0), Fraction(1, 2))}, Ring()).upper
Fraction(1, 2)
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from boundcalc.checker.polynomials import Ring
from boundcalc.checker.terms import (
    ANY,
    BINDERS,
    INFINITY,
    MOST_PARTS,
    Signs,
    Term,
    TooLarge,
    minus,
    plus,
    symbols,
    times,
    unfolded,
)
from boundcalc.enclose.arithmetic import EVERYTHING, EXACT_BITS, Arithmetic, Undefined, Value
from boundcalc.enclose.entropy import relative_entropy
from boundcalc.enclose.gamma import digamma, gamma
from boundcalc.enclose.interval import Interval

End: TypeAlias = Fraction | float  # A float is infinite.
Box: TypeAlias = Mapping[str, tuple[End, End]]  # A symbol that is not in it may be any number.

BITS = 64
LINE = (-math.inf, math.inf)
_FOLDED = {"+": "add", "*": "multiply", "Min": "minimum", "Max": "maximum"}
_METHODS = {"-": "negate", "/": "divide", "**": "real_power", "Abs": "absolute"}


def derivative(term: Term, x: str, ring: Ring | None = None) -> Term | None:
    """The derivative in x, or None if x stands in a function with corners or jumps.

    On an open interval where both it and `term` have values, `term` is differentiable. For that,
    nothing is cancelled: the derivative of √(x²) has no value at 0.
    """
    ring = ring or Ring()
    if not isinstance(term, tuple) or x not in symbols(ring.weighed(term)):
        return int(term == x)
    term = unfolded(term)
    assert isinstance(term, tuple)
    operation, *args = term
    found = [derivative(arg, x, ring) for arg in args]
    slopes = [(i, slope) for i, slope in enumerate(found) if slope is not None and slope != 0]
    if None in found or operation not in ("+", "-", "*", "/", "**", "log", "exp", "kl", "Gamma"):
        return None
    if len(slopes) * len(args) > MOST_PARTS and operation == "*":
        raise TooLarge("a derivative is too long")
    return ring.weighed(plus(times([*_partial(operation, args, i), slope]) for i, slope in slopes))


def _partial(operation: str, args: list[Term], i: int) -> list[Term]:
    """The factors of the partial derivative in argument i."""
    match operation, i, args:
        case "*", _, _:
            return args[:i] + args[i + 1 :]
        case "-", _, _:
            return [("-", 1)]
        case ("/", 0, [_, b]) | ("log", _, [b]):
            return [("/", 1, b)]
        case "/", 1, [a, b]:
            return [("-", ("/", a, ("**", b, 2)))]
        case "**", 0, [a, b]:
            return [b, ("**", a, minus(b, 1))]
        case "**", 1, [a, b]:
            return [("**", a, b), ("log", a)]
        case "exp", _, [a]:
            return [("exp", a)]
        case "Gamma", _, [a]:
            return [("Gamma", a), ("digamma", a)]
        case "kl", 0, [p, q]:
            return [minus(("log", ("/", p, q)), ("log", ("/", minus(1, p), minus(1, q))))]
        case "kl", 1, [p, q]:
            return [("/", minus(q, p), ("*", q, minus(1, q)))]
    return []


def range_of(term: Term, box: Box, ring: Ring, bits: int = BITS) -> Interval:
    """An interval that holds each value that `term` has on the box."""
    arithmetic = Arithmetic(bits)

    def value(part: Term) -> Value:
        ring.spend(3 + (bits // 200) ** 2)
        if isinstance(part, str):
            low, high = box.get(part, LINE)
            if isinstance(low, Fraction) and low == high:
                return arithmetic.number(low)
            ends = (EVERYTHING if isinstance(end, float) else end for end in (low, high))
            return arithmetic.span(*ends)
        if not isinstance(part := unfolded(part), tuple):
            return arithmetic.number(Fraction(part))
        if part[0] in BINDERS or part == INFINITY:
            raise Undefined
        operation, args = str(part[0]), [value(arg) for arg in part[1:]]
        if operation in ("**", "exp", "log"):
            ring.spend(10 + _cost(args[0], args[-1] if operation != "log" else Fraction(1), bits))
        ring.spend(len(args) * (max(map(_exact_bits, args), default=0) // 400) ** 2)
        if operation == "kl":
            ring.spend(60 + (bits // 20) ** 2)
            return relative_entropy(arithmetic, *args)
        if operation in ("Gamma", "digamma"):
            ring.spend(200 + (bits // 8) ** 2)
            return (gamma if operation == "Gamma" else digamma)(arithmetic, *args)
        if operation in _FOLDED:
            return reduce(getattr(arithmetic, _FOLDED[operation]), args)
        found: Value = getattr(arithmetic, _METHODS.get(operation, operation))(*args)
        return found

    try:
        return Interval(value(term), arithmetic.partial)
    except Undefined:
        return Interval(EVERYTHING, partial=True)


def _exact_bits(x: Value) -> int:
    return 0 if isinstance(x, tuple) else (abs(x.numerator) | x.denominator).bit_length()


def _cost(base: Value, exponent: Value, bits: int) -> int:
    """The work of a power grows with the length of its exponent, and with the degree of a root."""
    if isinstance(exponent, tuple):
        size = max(end[2] + end[3] for end in (*exponent, (0, 0, 0, 0)))
        is_whole = exponent[0] == exponent[1] and size <= 2 * EXACT_BITS
        return int((size // 8) ** 2 if is_whole else min(size, 2048) // 4)
    size, degree = abs(exponent.numerator).bit_length(), exponent.denominator
    exact_root = min(degree, _exact_bits(base)) * (_exact_bits(base) // 1000) ** 2
    rounded_root = (min(degree, 16) * bits // 200) ** 2 if degree > 2 else 0
    return (size // 8) ** 2 + size * (bits // 500) ** 2 + exact_root + rounded_root


def signs_of(found: Interval) -> Signs:
    low, high = ((end > 0) - (end < 0) for end in (found.lower, found.upper))
    return frozenset({found.sign}) if found.sign else ANY.intersection(range(low, high + 1))


def lower_bound(term: Term, slopes: Mapping[str, Term], box: Box, ring: Ring, bits: int) -> End:
    """The mean value form f(c) − Σ |∂f|·|x − c|, with c at an end where f is monotone."""
    if range_of(term, box, ring, bits).partial:
        return -math.inf
    centre, loss = dict(box), Fraction(0)
    for x, slope in slopes.items():
        (low, high), found = box.get(x, LINE), range_of(slope, box, ring, bits)
        steepest = max(found.upper, -found.lower)
        if found.partial:
            continue
        if found.lower >= 0 and low != -math.inf:
            centre[x] = low, low
        elif found.upper <= 0 and high != math.inf:
            centre[x] = high, high
        elif math.inf not in (-low, high, steepest):
            centre[x] = (low + high) / 2, (low + high) / 2
            loss += Fraction(steepest * (high - low) / 2)
    lowest = range_of(term, centre, ring, bits).lower
    return lowest - loss if isinstance(lowest, Fraction) else lowest
