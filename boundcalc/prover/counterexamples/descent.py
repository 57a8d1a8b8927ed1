"""The search for a point at which a goal fails. Estimates guide it; intervals confirm it."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.relation import symbols_of
from boundcalc.facts.normal import terms_of
from boundcalc.facts.points import Point, jumps, ladder, landmarks, magnitude, moved
from boundcalc.prover.goal import Allowance, Goal

_QUICK_SAMPLES = 16
_SWEEPS = 3
_ZOOMS = 40
_ZOOMING = 150  # Units of work that it gets in any case.
_SHORT = 30  # Nodes.
_PLAIN = 0.005  # A simpler witness must fall short by this margin, or by half as much as before.


def fails_at(goal: Goal, point: Point) -> bool:
    """Whether the slack is certain to have a value at the point, and to fall short there."""
    try:
        slack = enclose(goal.slack, point, _bits(point))
    except BoundcalcError:
        return False
    return not slack.partial and (slack.sign == -1 or (goal.strict and slack.sign == 0))


def _bits(point: Point) -> int:
    """Enough to tell n from n + 1 in terms that nearly cancel."""
    sizes = [
        max(abs(v.numerator), v.denominator) for v in point.values() if isinstance(v, Fraction)
    ]
    return 128 + 64 * (max(sizes, default=1).bit_length() // 32)


@lru_cache(maxsize=1024)
def _relative(slack: sp.Expr) -> sp.Expr:
    size = sp.Add(*(sp.Abs(term, evaluate=False) for term in terms_of(slack)))
    return sp.Mul(slack, sp.Pow(size, -1, evaluate=False), evaluate=False)


def margin(goal: Goal, point: Point) -> float:
    """An estimate of the slack as a share of the size of its terms, between -1 and 1."""
    try:
        found = enclose(_relative(goal.slack), point)
    except BoundcalcError:
        return math.inf
    return math.inf if found.partial or found.upper - found.lower > 1e-6 else float(found)


def sampled(goal: Goal) -> tuple[Point, ...]:
    return goal.region.samples(symbols_of(goal.slack), _QUICK_SAMPLES)


@lru_cache(maxsize=4096)
def quick_witness(goal: Goal) -> Point | None:
    return next((point for point in sampled(goal) if fails_at(goal, point)), None)


def is_refuted(goal: Goal) -> bool:
    return quick_witness(goal) is not None  # Without symbols, a witness is an empty point.


def witness_at_jumps(goal: Goal) -> Point | None:
    """Look beside the jumps of ceilings and floors that lie nearest to the sample points."""
    for point in sampled(goal):
        for x in symbols_of(goal.slack):
            for value in jumps(x, point, goal.slack, goal.region):
                if (near := moved(point, x, value, goal.region)) and fails_at(goal, near):
                    return near
    return None


def _neighbours(goal: Goal, point: Point, x: sp.Symbol) -> Iterator[Point]:
    """The point with `x` at each value worth trying, and beside each jump near those."""
    region, seen = goal.region, set()
    for value in (*landmarks(x, point, region), *ladder(x, region, far=True)):
        for near in (value, *jumps(x, {**point, x.name: value}, goal.slack, region)):
            if near not in seen and (found := moved(point, x, near, region)):
                yield found
            seen.add(near)


def descend(goal: Goal, point: Point, order: Iterable[sp.Symbol], work: Allowance) -> Point | None:
    """Coordinate descent on the margin, over a grid of all magnitudes, until the goal fails.

    A unit of `work` is one value of a short formula in short numbers.
    """
    order, least = tuple(order), margin(goal, point)
    weight = max(1, build.measure(goal.slack)[0] / _SHORT)
    for _ in range(_SWEEPS if len(order) > 1 else 1):
        before = least
        for index, x in enumerate(order):
            kept = work.left * (1 - 1 / (len(order) - index))  # For the symbols after it.
            for candidate in _neighbours(goal, point, x):
                estimate = margin(goal, candidate)
                is_close = estimate < 1e-20 or estimate == math.inf
                if is_close and fails_at(goal, candidate):
                    return candidate
                if estimate < least:
                    point, least = candidate, estimate
                work.spend(weight * (1 + is_close * _bits(candidate) / 128))
                if work.left <= kept:
                    break
        if not least < 0.9 * before or work.left <= 0:
            break
    return _zoom(goal, point, order, Allowance(max(work.left, _ZOOMING) / weight))


def _zoom(goal: Goal, point: Point, order: tuple[sp.Symbol, ...], work: Allowance) -> Point | None:
    """Pattern search for a local minimum between the points of the grid."""
    least, step = margin(goal, point), Fraction(1, 2)
    for _ in range(_ZOOMS):
        best = point
        for x in order:
            value = point[x.name]
            if not isinstance(value, Fraction):
                continue
            for near in (value + way * step * (value or 1) for way in (1, -1)):
                near = Fraction(round(near)) if x in goal.region.integers else near
                candidate = moved(point, x, near, goal.region)
                if candidate and (estimate := margin(goal, candidate)) < least:
                    best, least = candidate, estimate
        if fails_at(goal, best):
            return best
        if not work.spend(2 * len(order)):
            break
        point, step = best, step / 2 if best is point else step
    return None


def simplest(goal: Goal, point: Point) -> Point:
    """A witness like this one, in numbers that a reader can check by hand where possible."""
    shortfall = margin(goal, point)
    for x in symbols_of(goal.slack, *goal.region.assume) * 2:
        for value in _simpler(x, point[x.name], goal):
            is_shorter = _length({x.name: value}) < _length({x.name: point[x.name]})
            candidate = moved(point, x, value, goal.region) if is_shorter else None
            if (
                candidate is not None
                and _length(candidate) < _length(point)
                and fails_at(goal, candidate)
                and not margin(goal, candidate) > max(min(shortfall / 2, 0), -_PLAIN)
            ):
                point = candidate
                break
    return point


def _simpler(x: sp.Symbol, value: Fraction | sp.Expr, goal: Goal) -> Iterator[Fraction | sp.Expr]:
    yield from ladder(x, goal.region)
    if isinstance(value, Fraction) and value:
        size = magnitude(value)
        for digits in range(min(size, 16) if x in goal.region.integers else 16):
            unit = Fraction(10) ** (size - digits)
            yield round(value / unit) * unit


def _length(point: Point) -> float:
    """0 is a little shorter than 1, and 1 than −1."""
    return sum(
        math.log(abs(v.numerator) * v.denominator or 0.9) + 0.1 * (v < 0)
        if isinstance(v, Fraction)
        else 10_000 * build.measure(v)[0]
        for v in point.values()
    )
