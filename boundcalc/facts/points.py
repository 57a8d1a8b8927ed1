"""Points of a region, and the moves by which a search gets from one to the next."""

import math
import random
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, substitute, symbol
from boundcalc.expr.enclosure import enclose, holds, may_be_zero_to_zero, refine
from boundcalc.expr.relation import declared_signs, symbols_of
from boundcalc.expr.structure import JUMPS, parts
from boundcalc.facts.region import Region, limits
from boundcalc.facts.solving import guess_root

# A value is a Fraction, or a constant formula if it is irrational or too long to write out.
Point = dict[str, Fraction | sp.Expr]

_SMALL = (1, 2, 3, 4, 10, 100, 1000, 10**6)
_DOUBLINGS = (32, 128, 64, 256, 1024, 4096)
_TOWERS = (2**16, 2**24, 2**64, 2**256, 2**1900)  # As exponents: log log n must get large too.
_LONGEST_ROUNDED = 2**4200
_LEVEL = symbol("level of a jump")


def contains(region: Region, point: Point, others: Iterable[sp.Symbol] = ()) -> bool:
    """Whether the point is certain to lie in the region, and in the domains of `others` too."""
    symbols = {*symbols_of(*region.assume), *region.integers, *others}
    is_declared = all(_admits(x, point[x.name], region) for x in symbols if x.name in point)
    return is_declared and all(_meets(r, point) for r in region.assume)


def _admits(x: sp.Symbol, value: Fraction | sp.Expr, region: Region) -> bool:
    """Whether the value has a sign that `x` may have, and is whole if it must be."""
    sign = (value > 0) - (value < 0) if isinstance(value, Fraction) else build.sign(value)
    return sign in declared_signs(x) and (x not in region.integers or _is_integer(value))


def _meets(relation: Relation, point: Point) -> bool:
    return _holds_at(relation, tuple((x.name, point[x.name]) for x in symbols_of(relation)))


@lru_cache(maxsize=1 << 14)
def _holds_at(relation: Relation, values: tuple[tuple[str, Fraction | sp.Expr], ...]) -> bool:
    """Remembered, since a move leaves most assumptions as they were."""
    point, slack = dict(values), relation.right - relation.left
    return bool(holds(relation, point)) and not may_be_zero_to_zero(slack, point)


def _is_integer(value: Fraction | sp.Expr) -> bool:
    if isinstance(value, Fraction):
        return value.denominator == 1
    base, exponent = build.absolute(value).as_base_exp()
    return bool(build.shown_base(base).is_Integer and exponent.is_Integer and exponent > 0)


def ladder(x: sp.Symbol, region: Region, far: bool = False) -> tuple[Fraction | sp.Expr, ...]:
    """Values to try for a symbol, the simplest first. `far` adds many more, and larger ones."""
    sizes = _sizes(x in region.integers, far)
    if x.is_nonnegative:
        return sizes if x.is_positive else (Fraction(0), *sizes)
    return (Fraction(0), *(value for size in sizes for value in (size, -size)))


@lru_cache(maxsize=4)
def _sizes(integer: bool, far: bool) -> tuple[Fraction | sp.Expr, ...]:
    sizes = [*_SMALL, *(2**k for k in _DOUBLINGS[: None if far else 2])]
    if far:
        sizes += [*range(5, 34), *(2**k for k in (*range(6, 32), *range(36, 256, 12), 512, 2048))]
    values: list[Fraction | sp.Expr] = []
    for size in dict.fromkeys(sizes):
        values += [Fraction(size)] if integer or size == 1 else [Fraction(size), Fraction(1, size)]
    if far and not integer:
        values += [Fraction(k, 10) for k in (3, 4, 6, 7, 8, 9, 11, 12, 15, 17, 25)]
        values += [1 + Fraction(side, 10**k) for k in (2, 4, 8, 16) for side in (1, -1)]
    if far:
        values += [build.power(2, s * k) for k in _TOWERS for s in ((1,) if integer else (1, -1))]
    return tuple(values)


def _around(value: sp.Expr, point: Point, x: sp.Symbol, region: Region) -> list[Fraction | sp.Expr]:
    """Values for `x` at the value of a formula and on both sides of it, the simplest first."""
    try:
        found = refine(value, point, lambda interval: interval.is_narrow(80))
    except BoundcalcError:
        return []
    least, most = max(found.lower, -found.upper), max(-found.lower, found.upper)
    values: list[Fraction | sp.Expr] = [] if found.exact is None else [found.exact]
    if found.sign == 0 and not x.is_positive:
        values += [side * Fraction(1, 10**digits) for digits in (0, 2, 6, 18) for side in (1, -1)]
    elif not 1 / Fraction(_LONGEST_ROUNDED) < least <= most < _LONGEST_ROUNDED:
        return []
    elif x in region.integers:
        bits = int(most).bit_length() + 64
        below = math.floor(min(found.upper, enclose(value, point, bits).upper))
        values = [Fraction(k) for k in (below, below + 1, below - 1, below + 2)]
    else:
        middle = Fraction(found.lower)
        for unit in (Fraction(10) ** (magnitude(middle) - digits) for digits in (0, 2, 6, 18)):
            values += [
                (math.ceil(middle / unit) - 1) * unit,
                (math.floor(middle / unit) + 1) * unit,
            ]
    return [v for v in values if _admits(x, v, region)]


def magnitude(value: Fraction) -> int:
    """The power of 10 of the first digit of a number that is not 0."""
    return math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator))


def landmarks(x: sp.Symbol, point: Point, region: Region) -> list[Fraction | sp.Expr]:
    """Values of `x` at the limits that the assumptions put on it, and between them."""
    ends = [limit.value for limit in limits(region, x)]
    middles = [(a + b) / 2 for i, a in enumerate(ends) for b in ends[:i]]
    return [value for end in ends + middles for value in _around(end, point, x, region)]


def jumps(x: sp.Symbol, point: Point, expr: sp.Expr, region: Region) -> list[Fraction | sp.Expr]:
    """Values of `x` on both sides of the nearest jumps of the ceilings and floors in `expr`."""
    values = []
    for part in parts(expr):
        if part.func not in JUMPS or not part.has(x):
            continue
        try:
            level = enclose(part, point).upper
        except BoundcalcError:
            continue
        root = guess_root(part.args[0] - _LEVEL, x)
        if root is not None and -_LONGEST_ROUNDED < level < _LONGEST_ROUNDED:
            for shift in (0, -1 if part.func is sp.ceiling else 1):
                at = {**point, _LEVEL.name: Fraction(level) + shift}
                values += _around(root, at, x, region)
    return values


def moved(point: Point, x: sp.Symbol, value: Fraction | sp.Expr, region: Region) -> Point | None:
    """The point with `x` at `value`. Other symbols give way if an assumption ties them to it."""
    return repaired({**point, x.name: value}, region, {x}) if _admits(x, value, region) else None


def repaired(point: Point, region: Region, fixed: set[sp.Symbol]) -> Point | None:
    """A point of the region that differs from this one in few symbols, and in none of `fixed`."""
    broken = next((r for r in region.assume if not _meets(r, point)), None)
    if broken is None:
        return point if contains(region, point) else None
    for y in (y for y in symbols_of(broken) if y not in fixed):
        tried = ({**point, y.name: value} for value in _mending(y, broken, point, region))
        own = [broken, *(r for r in region.assume if {*symbols_of(r)} <= fixed | {y})]
        best = next((c for c in tried if all(_meets(r, c) for r in own)), None)
        if best is not None and (found := repaired(best, region, fixed | {y})):
            return found
    return None


def _mending(
    y: sp.Symbol, broken: Relation, point: Point, region: Region
) -> Iterator[Fraction | sp.Expr]:
    yield from landmarks(y, point, region)
    for limit in limits(region, y):
        if not limit.strict and y not in region.integers:
            try:
                yield at_point(limit.value, point)
            except BoundcalcError:
                continue
    if not y.is_positive and (root := guess_root(broken.right - broken.left, y)) is not None:
        yield from _around(root, point, y, region)  # A factor of open sign gives no limit.
    if not (y.is_positive and limits(region, y)):
        yield from ladder(y, region)


def as_formula(value: Fraction | sp.Expr) -> sp.Expr:
    return sp.Rational(value) if isinstance(value, Fraction) else value


def at_point(expr: sp.Expr, point: Point) -> Fraction | sp.Expr:
    """The exact value of a formula at a point."""
    value = substitute(expr, {name: as_formula(v) for name, v in point.items()})
    return Fraction(int(value.p), int(value.q)) if value.is_Rational else value


@lru_cache(maxsize=1024)
def samples(region: Region, symbols: tuple[sp.Symbol, ...], count: int) -> tuple[Point, ...]:
    """Up to `count` points of the region, spread over many sizes. The first is the simplest."""
    symbols = symbols_of(*symbols, *region.assume)
    chance = random.Random(0)
    found: list[Point] = []
    for attempt in range(count):
        start = {x.name: _drawn(x, region, attempt, chance) for x in symbols}
        point = repaired(start, region, set())
        if point is not None and point not in found:
            found.append(point)
    return tuple(found)


def _drawn(x: sp.Symbol, region: Region, attempt: int, chance: random.Random) -> Fraction | sp.Expr:
    """After 1, a symbol that may be is 0 and then −1. From there on it is small half the time."""
    values = ladder(x, region)
    if x.is_positive or not attempt:
        return chance.choice(values) if attempt else Fraction(1)
    if attempt < 3:
        return values[2 * attempt - 2]
    return chance.choice(values[: chance.choice([7, len(values)])])
