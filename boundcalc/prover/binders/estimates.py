"""Terms with sums, products and integrals in floating point. They only guide the search.

>>> from boundcalc.checker.terms import read_term
>>> round(estimate(read_term("sum(1/t, t, 1, T) - log(T)"), {"T": 1e9}), 7)
0.5772157
>>> estimate(read_term("integral(1/x, x, 0, 1)"), {})
inf
"""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import itemgetter

from boundcalc.certifier.samples import OPERATIONS, FloatPoint
from boundcalc.checker.terms import BINDERS, INFINITY, Binder, Term, binders, symbols, unfolded

Curve = Callable[[float], float]
Compiled = Callable[[FloatPoint], float]

_HEAD = 32  # Terms at each end that are added one by one.
_PANELS, _WIDTH = 50, 2.0  # In the logarithm of the distance from an end.
_HALVINGS = 6
_HALF_RULE = (
    (0.2386191860831969, 0.4679139345726910),
    (0.6612093864662645, 0.3607615730481386),
    (0.9324695142031521, 0.1713244923791704),
)
_GAUSS = [(side * x, weight) for x, weight in _HALF_RULE for side in (-1, 1)]


def estimate(term: Term, point: FloatPoint) -> float:
    """NaN where the term has no value, or where that is too large or too hard to find."""
    try:
        return float(_compiled(term)(point))
    except (ArithmeticError, ValueError):
        return math.nan


@lru_cache(maxsize=4096)
def _compiled(term: Term) -> Compiled:
    if isinstance(term, str):
        return itemgetter(term)
    if not isinstance(term, tuple) or term == INFINITY:
        value = math.inf if isinstance(term, tuple) else float(term)
        return lambda point: value
    if term[0] in BINDERS:
        names = sorted(symbols(term))
        return lambda point: _of_binder(term, tuple((x, point[x]) for x in names))
    if term[0] not in OPERATIONS:
        return _compiled(unfolded(term))
    operation, args = OPERATIONS[term[0]], [*map(_compiled, term[1:])]
    match term[0], args:
        case "+", [a, b]:
            return lambda point: a(point) + b(point)
        case "*", [a, b]:
            return lambda point: a(point) * b(point)
        case "/", [a, b]:
            return lambda point: a(point) / b(point)
        case _, [a]:
            return lambda point: operation(a(point))
        case _, [a, b]:
            return lambda point: operation(a(point), b(point))
    return lambda point: operation(*[arg(point) for arg in args])


@lru_cache(maxsize=16384)
def _of_binder(term: Term, values: tuple[tuple[str, float], ...]) -> float:
    assert isinstance(term, tuple)
    s, point = Binder(*term), dict(values)
    low, high, body = estimate(s.low, point), estimate(s.high, point), _compiled(s.term)
    is_nested = s.variable in symbols(*binders(s.term))

    def f(x: float) -> float:
        point[s.variable] = x
        return body(point)

    try:
        if math.isnan(high - low) or (is_nested and (s.head == "integral" or high - low > _HEAD)):
            return math.nan
        if s.head == "integral":
            return _integral(f, low, high) if low <= high else -_integral(f, high, low)
        low = low if math.isinf(low) else math.ceil(low - 1e-9)
        high = high if math.isinf(high) else math.floor(high + 1e-9)
        return _sum(f, low, high) if s.head == "sum" else _product(f, low, high)
    except (ArithmeticError, ValueError):
        return math.nan


def _each(f: Curve, low: float, count: float) -> list[float]:
    return [f(float(low + k)) for k in range(int(count))]


def _product(f: Curve, low: float, high: float) -> float:
    if high - low < 4 * _HEAD:
        return math.prod(_each(f, low, high - low + 1))
    rest = _sum(lambda x: math.log(f(x)), low + _HEAD, high)
    return math.prod(_each(f, low, _HEAD)) * math.exp(rest)


def _sum(f: Curve, low: float, high: float) -> float:
    if high - low < 4 * _HEAD:
        return math.fsum(_each(f, low, high - low + 1))
    middle = 0 if high - low == -low == high else (low + high) // 2
    if math.isinf(low):
        middle = high if math.isfinite(high) else 0
        return _sum(lambda x: f(-x), -middle, math.inf) + _sum(f, middle + 1, high)
    if math.isinf(high):
        return _from_end(f, low, math.inf)
    return _from_end(f, low, middle) + _from_end(lambda x: f(-x), -high, -middle - 1)


def _from_end(f: Curve, low: float, high: float) -> float:
    """The first terms, and the midpoint rule with Gregory's corrections for the others."""
    *head, _, _ = terms = _each(f, low, _HEAD + 2)
    a, b, c, d = terms[-4:]
    total = math.fsum(head)
    if math.isinf(high) and abs(d) < 1e-17 * abs(total):
        return total
    total += (c - b) / 24 - 17 * (d - 3 * c + 3 * b - a) / 5760
    reach, start = math.log(high + 0.5 - low), math.log(_HEAD - 0.5)
    curve = _stretched(f, low)
    if math.isinf(high):
        return total + _to_the_end(curve, start, 1)
    count = math.ceil((reach - start) / _WIDTH)
    cuts = [start + (reach - start) * k / count for k in range(count + 1)]
    total -= (f(high + 1) - f(high)) / 24 if high < 1e6 else 0
    return total + sum(_panel(curve, cuts[k], cuts[k + 1]) for k in range(count))


def _stretched(f: Curve, end: float, way: int = 1) -> Curve:
    return lambda u: f(end + way * (x := math.exp(u))) * x


def _integral(f: Curve, low: float, high: float) -> float:
    if math.isinf(low) and math.isinf(high):
        return _integral(f, low, 0) + _integral(f, 0, high)
    if math.isinf(high - low):
        curve = _stretched(f, low) if math.isinf(high) else _stretched(f, high, -1)
        return _to_the_end(curve, 0, 1) + _to_the_end(curve, 0, -1)
    halves = (_stretched(f, low), _stretched(f, high, -1)) if low < high else ()
    return sum(_to_the_end(curve, math.log((high - low) / 2), -1) for curve in halves)


def _to_the_end(f: Curve, start: float, way: int) -> float:
    """Panel after panel, until the rest is close to a geometric series."""
    total, last, guess, ratio = 0.0, 0.0, math.nan, 0.0
    for k in range(_PANELS):
        piece = way * _panel(f, start + way * k * _WIDTH, start + way * (k + 1) * _WIDTH, total)
        total, ratio, last = total + piece, piece / last if last else 0.0, piece
        before, guess = guess, total + piece * ratio / (1 - ratio) if ratio < 1 - 1e-9 else math.nan
        if abs(guess - before) <= 1e-10 * abs(guess) and total:
            return guess
    return math.copysign(math.inf, last) if ratio >= 1 - 1e-9 else math.nan if total else 0.0


def _gauss(f: Curve, a: float, b: float) -> float:
    middle, half = (a + b) / 2, (b - a) / 2
    return half * sum([weight * f(middle + half * x) for x, weight in _GAUSS])


def _panel(f: Curve, a: float, b: float, scale: float = 0.0) -> float:
    total = 0.0
    pending = [(a, b, _gauss(f, a, b), 0)]
    while pending:
        a, b, coarse, level = pending.pop()
        halves: Iterable[tuple[float, float]] = (a, (a + b) / 2), ((a + b) / 2, b)
        parts = [(x, y, _gauss(f, x, y), level + 1) for x, y in halves]
        fine = parts[0][2] + parts[1][2]
        scale = max(abs(scale), abs(fine))
        if abs(fine - coarse) > 1e-7 * scale and level < _HALVINGS:
            pending += parts
        else:
            total += fine
    return total
