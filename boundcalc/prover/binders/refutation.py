"""Counterexamples to claims with binders. Floats choose a few points, and enclosures judge them."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from boundcalc.certifier.samples import FloatPoint
from boundcalc.checker.statement import DOMAINS, Proposition
from boundcalc.checker.terms import INFINITY, binders, subterms, symbols
from boundcalc.prover.binders.estimates import estimate
from boundcalc.prover.binders.scope import holds_at

_NOISE = 1e-9  # Of a margin.
_WHOLE = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 20, 30, 50, *(10.0**k for k in (*range(2, 13), 15, 30)))
_SMALL = (0.5, 0.25, 0.1, 0.9, 0.75, 1.5, 2.5, 0.01, 0.99, 1.1, 1.01, 1e-3, 0.999, 1e-6, 1e-12)
_REAL = (*_WHOLE[:4], *_SMALL, 4, 5, 10, 30, 100, 1e3, 1e6, 1e12)
_STARTS, _SWEEPS = 2, 2


class Hunt:
    def __init__(self, statement: Proposition, points: Sequence[FloatPoint]) -> None:
        self.statement, self.claim = statement, statement.claim
        self.seen = {self._key(point): self.margin(point) for point in points}

    @staticmethod
    def _key(point: FloatPoint) -> tuple[tuple[str, float], ...]:
        return tuple(sorted(point.items()))

    def margin(self, point: FloatPoint) -> float:
        """By how much the claim holds, as a share of its sides. NaN if floats cannot tell."""
        left, right = (estimate(side, point) for side in self.claim[::2])
        gap = right - left if self.claim.op[0] == "<" else left - right
        share = math.copysign(1, gap) if math.isinf(gap) else gap / (abs(left) + abs(right) or 1)
        return {"==": -abs(share), "!=": abs(share)}.get(self.claim.op, share)

    def _is_allowed(self, point: FloatPoint) -> bool:
        domains = self.statement.domains
        is_signed = all((v > 0) - (v < 0) in DOMAINS[domains[x]] for x, v in point.items())
        return is_signed and all(holds_at(fact, point) for fact in self.statement.assume)

    def _values(self, x: str) -> list[float]:
        values = [*map(float, _WHOLE if x in self.statement.integers else _REAL)]
        is_real = self.statement.domains[x] == "real"
        return [side * v for v in values for side in (1, -1)[: 1 + is_real]]

    def _moved(self, point: FloatPoint, x: str, value: float) -> FloatPoint | None:
        """With a new value of x. A symbol that an assumption ties to x may have to follow."""
        if self._is_allowed(new := point | {x: value}):
            return new
        for a, op, b in self.statement.assume:
            for y, end, step in ((a, b, -1), (b, a, 1)):
                if isinstance(y, str) and y != x and x in symbols(end):
                    step *= {"<": 1, ">": -1}.get(op, 0) * (y in self.statement.integers)
                    tied = new | {y: estimate(end, new) + step}
                    is_whole = y not in self.statement.integers or tied[y] % 1 == 0
                    if math.isfinite(tied[y]) and is_whole and self._is_allowed(tied):
                        return tied
        return None

    def _ranked(self) -> list[FloatPoint]:
        known = (key for key, margin in self.seen.items() if not math.isnan(margin))
        return [dict(key) for key in sorted(known, key=self.seen.__getitem__)]

    def descend(self) -> None:
        """Move one symbol at a time, over all magnitudes, from the closest points."""
        for point in self._ranked()[:_STARTS] or [*map(dict, self.seen)][:1]:
            for x in sorted(point) * _SWEEPS:
                near = [
                    point[x] * k for k in (0.7, 0.9, 1.1, 1.4) if x not in self.statement.integers
                ]
                moved = (self._moved(point, x, value) for value in (*self._values(x), *near))
                for new in filter(None, moved):
                    if (key := self._key(new)) not in self.seen:
                        self.seen[key] = self.margin(new)
                    point = new if self.seen[key] < self.seen[self._key(point)] else point

    def failing(self) -> Iterator[FloatPoint]:
        """Points at which it clearly fails, in the plainest numbers."""
        found = [point for point in self._ranked() if self.seen[self._key(point)] < -_NOISE]
        for point in sorted(found, key=_length)[:2]:
            yield from (self._plainest(point, lambda margin: margin < -_NOISE), point)

    def doubtful(self) -> Iterator[FloatPoint]:
        """Points at which floats cannot tell: the plainest of each kind, and one far out."""
        close = [dict(key) for key, margin in self.seen.items() if abs(margin) <= _NOISE]
        blank = [dict(key) for key, margin in self.seen.items() if math.isnan(margin)]
        yield from (self._plainest(p, math.isnan) for p in sorted(blank, key=_length)[:1])
        yield from sorted(close, key=_length)[:1]
        for group in (sorted(each, key=_length) for each in (close, blank) if each):
            far = [point for point in group if max(point.values(), default=0) <= 1e12]
            yield from (*far[len(far) // 2 :][:1], *far[-1:])

    def singular(self) -> Iterator[FloatPoint]:
        """A plain point at which a short sum or product may have no value."""
        parts = binders(self.claim.difference[0])
        if all(s.head != "integral" and INFINITY not in subterms(s) for s in parts):
            blank = (dict(key) for key, margin in self.seen.items() if math.isnan(margin))
            limits = symbols(*(end for s in parts for end in s[3:]))
            small = (point for point in blank if all(abs(point[x]) <= 30 for x in limits))
            yield from (self._plainest(p, math.isnan) for p in sorted(small, key=_length)[:1])

    def ties(self) -> Iterator[FloatPoint]:
        """A plain point at which the sides of a strict claim may be equal."""
        close = [dict(key) for key, margin in self.seen.items() if abs(margin) <= 1e-14]
        if "=" not in self.claim.op.strip("!") or self.claim.op == "!=":
            yield from (
                self._plainest(p, lambda margin: margin <= 1e-14)
                for p in sorted(close, key=_length)[:1]
            )

    def _plainest(self, point: FloatPoint, fails: Callable[[float], bool]) -> FloatPoint:
        for x in sorted(point) * 2:
            rounded = [float(f"{point[x]:.{digits}g}") for digits in range(1, 7)]
            for value in sorted({*self._values(x), *rounded}, key=lambda v: _length({x: v})):
                if _length({x: value}) >= _length({x: point[x]}):
                    break
                new = self._moved(point, x, value)
                if new and _length(new) < _length(point) and fails(self.margin(new)):
                    point = new
                    break
        return point


def exactly(value: float) -> Fraction:
    return Fraction(f"{value:.15g}")


def _length(point: FloatPoint) -> float:
    values = map(exactly, point.values())
    return sum(math.log(abs(v.numerator) * v.denominator or 0.9) + 0.1 * (v < 0) for v in values)
