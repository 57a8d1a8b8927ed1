"""Points of a region in floating point. They only guide the search away from false subgoals."""

import math
import operator
import random
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from boundcalc.checker.calculus import LINE, Box, range_of, signs_of
from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Monomial, Polynomial, Ring, scaled
from boundcalc.checker.terms import ANY, Assertion, Signs, Term, minus, subterms, symbols, unfolded

FloatPoint = dict[str, float]

_COUNT, _PROBES = 24, 12
_TRIES = 600
_SECANT_STEPS = 20
_NOISE = 1e-10  # Of a sum, as a share of the sizes of its terms.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda *x: sum(x),
    "*": lambda *x: math.prod(x),
    "-": lambda x: -x,
    "/": lambda x, y: x / y,
    "**": math.pow,
    "log": math.log,
    "exp": math.exp,
    "Min": min,
    "Max": max,
    "Abs": abs,
    "ceiling": math.ceil,
    "floor": math.floor,
    "kl": lambda p, q: sum(a * math.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a),
    "Gamma": lambda x: math.gamma(x) if x > 0 else math.nan,
    "digamma": lambda x: (math.lgamma(x * 1.00001) - math.lgamma(x * 0.99999)) / (2e-5 * x),
    "pi": lambda: math.pi,
}


def estimate(term: Term, point: FloatPoint) -> float:
    """NaN where the term has no value, or one that is too large."""
    try:
        return float(_value(term, point))
    except (ArithmeticError, ValueError):
        return math.nan


def _value(term: Term, point: FloatPoint) -> Any:
    if isinstance(term, str):
        return point[term]
    if not isinstance(term, tuple):
        return float(term)
    if term[0] not in OPERATIONS:
        return _value(unfolded(term), point)
    args = [point[arg] if type(arg) is str else _value(arg, point) for arg in term[1:]]
    return OPERATIONS[term[0]](*args)


class Samples:
    """Points at which the `hypotheses` hold, many of them near the edge. There may be none."""

    def __init__(
        self, hypotheses: Sequence[Assertion], known: Context, parent: "Samples | None" = None
    ) -> None:
        self.hypotheses, self._known, self._parent = hypotheses, known, parent
        self._values: dict[Monomial, list[float]] = {(): []}
        self._doubts: dict[Monomial, list[float]] = {}
        self._draws = random.Random(len(hypotheses))

    def supposing(self, hypotheses: Iterable[Assertion], known: Context) -> "Samples":
        return Samples((*self.hypotheses, *hypotheses), known, self)

    def signs(self, p: Polynomial) -> set[int]:
        """The signs, 1 or -1, that `p` clearly takes."""
        return {1 if margin > 0 else -1 for margin in self.margins(p) if abs(margin) > _NOISE}

    def side(self, p: Polynomial) -> int | None:
        """1 if `p` is never seen to be negative, else -1 if never positive."""
        seen = self.signs(p)
        return 1 if -1 not in seen else -1 if 1 not in seen else None

    def refute(self, claim: Assertion) -> bool:
        """Whether interval arithmetic confirms that the claim fails at one of the points."""
        for point in (point for point in self.points if not _holds(claim, point)):
            if all(map(math.isfinite, point.values())):
                box = {x: (Fraction(value), Fraction(value)) for x, value in point.items()}
                given = all(_is_certain(*fact.difference, box) for fact in self.hypotheses)
                if given and _is_certain(claim.difference[0], ANY - claim.difference[1], box):
                    return True
        return False

    def margins(self, p: Polynomial) -> list[float]:
        """At each point, the value as a share of the size that its rounding error scales with."""
        self._known.ring.spend(2 * len(p))
        bits = (c.numerator.bit_length() - c.denominator.bit_length() for c in p.values())
        size = max(bits, default=0)
        totals = self._totals(scaled(p, Fraction(2) ** -size) if abs(size) > 30 else p)
        return [value / (size or 1) for value, size in totals]

    def values(self, term: Term) -> list[float]:
        return [estimate(term, point) for point in self.points]

    def _totals(self, p: Polynomial) -> list[tuple[float, float]]:
        values, sizes = [0.0] * len(self.points), [0.0] * len(self.points)
        for m, c in p.items():
            weight = estimate(("+", c), {})
            column = [weight * x for x in self._monomial(m)]
            values = list(map(operator.add, values, column))
            sizes = [s + abs(x) * k for s, x, k in zip(sizes, column, self._doubt(m), strict=True)]
        return list(zip(values, sizes, strict=True))

    def _doubt(self, m: Monomial) -> list[float]:
        """The relative error of a monomial in roundings. It is large for log(1 + x) near x = 0."""
        if m not in self._doubts:
            found = [1.0] * len(self.points)
            if m[1:] or (m and m[0][1] != 1):
                found = list(map(max, found, *(self._doubt(((atom, 1),)) for atom, _ in m)))
            elif m and (atom := m[0][0]).head in ("sum", "log", "exp"):
                rows = zip(self._totals(atom.args[0]), self._monomial(m), strict=True)
                found = [_amplified(atom.head, *total, value) for total, value in rows]
            self._doubts[m] = found
        return self._doubts[m]

    def _monomial(self, m: Monomial) -> list[float]:
        if not m:
            return [1.0] * len(self.points)
        if m not in self._values:
            atom, k = m[0]
            if m[1:]:
                pairs = zip(self._monomial(m[:1]), self._monomial(m[1:]), strict=True)
                found = [x * y for x, y in pairs]
            elif k == 1:
                self._known.ring.spend(len(atom) * 2)
                found = [estimate(atom.term, point) for point in self.points]
            else:
                power = ("**", "x", float(k))
                found = [estimate(power, {"x": x}) for x in self._monomial(((atom, 1),))]
            # A value that has underflowed would hide the sign of the others.
            self._values[m] = [math.nan if 0 < abs(x) < 1e-250 else x for x in found]
            if any(atom.head == "exp" for atom, _ in m):
                self._values[m] = [x or math.nan for x in self._values[m]]
        return self._values[m]

    @cached_property
    def points(self) -> list[FloatPoint]:
        names = sorted(symbols(*self._known.facts))
        inherited = self._parent.points if self._parent else [{}] * _COUNT
        starts = [self._completed(point, names) for point in inherited]
        points = [point for point in starts if not self._broken(point)]
        points = points or self._repaired(starts[0] if starts else self._completed({}, names))
        for _ in range(2 * _COUNT if points and names else 0):
            if len(points) >= _COUNT:
                break
            points += self._moved(self._draws.choice(points), names)
        if not self._parent:
            probes = (self._probe(point, names, i) for i, point in enumerate(points[:_PROBES]))
            points += [point for point in probes if names and not self._broken(point)]
        elif points and isinstance(x := self.hypotheses[-1].left, str):  # The edge of a case.
            edge = self._settled(points[0] | {x: estimate(self.hypotheses[-1].right, points[0])})
            points += [] if self._broken(edge) else [edge]
        self._known.ring.spend(40 * len(points) * len(self.hypotheses) // 4)
        return points

    def _probe(self, point: FloatPoint, names: list[str], i: int) -> FloatPoint:
        """Near where claims are often tight: a symbol small, at 1, large or equal to another."""
        if not names:
            return point
        x, y = names[i // 4 % len(names)], names[(i // 4 + 1) % len(names)]
        return self._settled(point | {x: (1e-7, 1.0001, 1e5, point[y] * 1.0001)[i % 4]})

    def _completed(self, point: FloatPoint, names: list[str]) -> FloatPoint:
        """With a value for each new symbol: between its limits, if it has two."""
        new = {x: self._drawn(x) for x in names if x not in point}
        if point and new:
            (low, _, t), (_, _, high) = self.hypotheses[-2:]
            a, b, share = estimate(low, point), estimate(high, point), self._draws.random()
            new[str(t)] = a + (b - a) * self._draws.choice([share, share**4, 1 - share**4])
        return self._settled(point | new)

    def _drawn(self, x: str) -> float:
        low, high = (float(min(max(end, -1e300), 1e300)) for end in self._known.box.get(x, LINE))
        size = 10 ** self._draws.gauss(0, self._draws.choice([0.3, 0.6, 1.5]))
        if low == -1e300:
            return high - size if high < 1e300 else self._draws.choice([size, -size])
        return low + size * max(1, low) if high == 1e300 else low + (high - low) * size / (1 + size)

    def _settled(self, point: FloatPoint) -> FloatPoint:
        for n in self._known.integers & point.keys():
            point[n] = float(round(point[n])) if math.isfinite(point[n]) else point[n]
        for x, op, value in reversed(self.hypotheses):
            if op == "==" and isinstance(x, str) and x not in symbols(value):
                point[x] = estimate(value, point)
            elif op == "==" and (names := symbols(x, value) - self._known.integers):
                _solve(minus(x, value), max(names), point)
        return point

    def _broken(self, point: FloatPoint) -> list[Assertion]:
        return [fact for fact in self.hypotheses if not _holds(fact, point)]

    def _repaired(self, point: FloatPoint) -> list[FloatPoint]:
        """A random walk that never lets more hypotheses fail."""
        broken = self._broken(point)
        for tries in range(_TRIES):
            if not broken:
                return [point]
            self._known.ring.spend(2 * len(self.hypotheses))
            names = sorted(symbols(self._draws.choice(broken).difference[0]))
            moved = dict(point)
            for x in self._draws.sample(names, min(len(names), 1 + tries % 2)):
                moved[x] = self._drawn(x) * (10 ** self._draws.gauss(0, 3) if tries % 3 > 1 else 1)
            if len(after := self._broken(self._settled(moved))) <= len(broken):
                point, broken = moved, after
        return []

    def _moved(self, start: FloatPoint, names: list[str]) -> list[FloatPoint]:
        """A point towards a random one, as far as the region reaches."""
        chosen = self._draws.sample(names, self._draws.randint(1, len(names)))
        inside, outside = start, start | {x: self._drawn(x) for x in chosen}
        if not self._broken(self._settled(outside)):
            return [outside]
        for _ in range(self._draws.choice([3, 8])):
            middle = self._settled({x: (inside[x] + outside[x]) / 2 for x in names})
            inside, outside = (inside, middle) if self._broken(middle) else (middle, outside)
        return [] if inside == start else [inside]


def _amplified(head: str, inner: float, size: float, value: float) -> float:
    if head == "exp":
        return 1 + size / 100
    below = abs(inner * value if head == "log" else inner)
    return max(1, size / below / 100) if below else math.inf


def _is_certain(term: Term, signs: Signs, box: Box) -> bool:
    found = range_of(term, box, Ring())
    return not found.partial and signs_of(found) <= signs


def _solve(term: Term, x: str, point: FloatPoint) -> None:
    """Move x towards a zero of the term, by the secant method."""
    before, was = point[x], estimate(term, point)
    point[x] *= 1.01
    for _ in range(_SECANT_STEPS):
        now = estimate(term, point)
        if now == was or not math.isfinite(now):
            return
        step = now * (point[x] - before) / (now - was)
        before, was, point[x] = point[x], now, point[x] - step


def _may_underflow(term: Term) -> bool:
    return isinstance(term, tuple) and term[0] in ("exp", "**")


def _holds(fact: Assertion, point: FloatPoint) -> bool:
    left, right = estimate(fact.left, point), estimate(fact.right, point)
    if fact.op == "==":
        return math.isclose(left, right, rel_tol=1e-12)
    if abs(left) + abs(right) < 1e-250 and any(map(_may_underflow, subterms(fact.difference[0]))):
        return False
    left, right = (right, left) if fact.op[0] == ">" else (left, right)
    return left < right or (left == right and "=" in fact.op) if fact.op != "!=" else left != right
