"""The search for a sequence that obeys the recursion and breaks the claim.

Runs in doubles pick the parameters and the index. A `CertifiedRun` must then reach past the bound
there, and go on for ever without turning negative.
"""

import copy
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy as sp

from boundcalc.enclose.arithmetic import approximate
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import substitute
from boundcalc.expr.enclosure import enclose, holds, refine
from boundcalc.expr.nodes.binders import Binding
from boundcalc.expr.relation import Relation, declared_signs, symbol, symbols_of
from boundcalc.facts.points import Point, as_formula, landmarks, moved, repaired
from boundcalc.prover import Witness
from boundcalc.recursions import scan
from boundcalc.recursions.model import EntryClaim, Recursion
from boundcalc.recursions.runs import Broken, CertifiedRun

_SAMPLES, _MOST_SCANS, _MOST_RUNS = 16, 160, 12
_MOVES = (Fraction(4), Fraction(3, 2), Fraction(64), Fraction(11, 10))
_HORIZONS = (2, 3, 10, 100, 10**3, 10**4, 10**6, 10**9, 10**15)
_MARGINS = (2e-3, 5e-2)  # By which a late entry should pass the bound, as a logarithm.
_CLOSE_SCAN, _LEAST_MARGIN, _EARLY = 400, 3e-6, 5000
_EXTREME = 2**70


@dataclass(frozen=True)
class BreakingRun:
    """At the `point`, a sequence has at `index` an entry that is `value`, or at least that.

    `values` are all its entries up to there, if they are few and exact.
    """

    point: tuple[tuple[sp.Symbol, sp.Expr], ...]
    first: int
    index: int
    value: Fraction
    is_exact: bool
    bound: Interval
    start: Fraction
    values: tuple[Fraction, ...] | None

    def as_witness(self, claim: Relation) -> Witness:
        """Its left side is the `value`."""
        low, high = self.bound.lower, self.bound.upper
        is_positive = self.value > 0 and 0 < low <= high < math.inf
        ends = {"ratio": (self.value / high, self.value / low)} if is_positive else None
        ratio = None if ends is None else enclose(symbol("ratio"), ends, 192)
        return Witness(claim, self.point, Interval(self.value), self.bound, ratio)


class Refutation:
    """`unfinished` is a run that broke the claim, but was not shown to go on."""

    def __init__(self, recursion: Recursion, claim: EntryClaim) -> None:
        self._recursion, self._claim = recursion, claim
        formulas = (claim.at, claim.bound, *claim.guards, *claim.region.assume)
        self._symbols = symbols_of(*recursion.parameters, *formulas)
        # The counter runs along with the index, unless the recursion depends on it.
        self._counter = None if claim.counter in recursion.parameters else claim.counter
        self._scores: dict[tuple[object, ...], float] = {}
        self._sampled: list[tuple[float, Point]] = []
        self._runs = 0
        self.unfinished: BreakingRun | None = None

    def sample(self, suspects: Iterable[Witness] = ()) -> BreakingRun | None:
        """At simple points, at those where an obligation failed, at many sizes and near limits."""
        for point in self._points(suspects):
            score, found = self._tried(point)
            if found:
                return found
            self._sampled += [(score, point)] * ((score, point) not in self._sampled)
        return None

    def search_on(self, suspects: list[Witness]) -> BreakingRun | None:
        """At further suspects, and from the samples that came closest."""
        if found := self.sample(suspects) or self._at_suspects(suspects):
            return found
        best = sorted(self._sampled, key=lambda pair: -pair[0])[:2]
        found = next(filter(None, (self._climbed(*pair) for pair in best)), None)
        return found or next(filter(None, (self._looked_closely(point) for _, point in best)), None)

    def _looked_closely(self, point: Point) -> BreakingRun | None:
        """With short blocks, for a bound that is passed by very little."""
        with suppress(BoundcalcError, OverflowError):
            margins = self._margins(point, Fraction(1), _CLOSE_SCAN)
            most = max((margin for _, margin in margins), default=0.0)
            if most > _LEAST_MARGIN:
                wanted = max(_LEAST_MARGIN, min(most / 3, _MARGINS[0]))
                index = next(t for t, margin in margins if margin >= wanted)
                self._runs = min(self._runs, _MOST_RUNS - 1)
                fineness = _EARLY if index < _EARLY else 4  # An early run goes step by step.
                return self._confirmed(point, Fraction(1), index, fineness)
        return None

    def _at_suspects(self, suspects: Iterable[Witness]) -> BreakingRun | None:
        """Just where an envelope passed the bound, if that is early. Doubles may not reach it."""
        names = {x.name for x in self._symbols}
        for suspect in list(suspects)[-6:]:
            exact = {x.name: v for x, v in suspect.point if v.is_Rational and x.name in names}
            if exact.keys() == names and (index := substitute(self._claim.at, exact)) < _EARLY:
                point: Point = {x: Fraction(v.p, v.q) for x, v in exact.items()}
                if found := self._confirmed(point, Fraction(1), int(index), fineness=_EARLY):
                    return found
        return None

    def _points(self, suspects: Iterable[Witness]) -> Iterator[Point]:
        region = self._claim.region
        plain: Point = {x.name: Fraction(1) for x in self._symbols}
        with suppress(Undecided):
            plain |= region.point()
        yield plain
        if (horizon := self._claim.counter) is not None and self._counter is None:
            sizes = (moved(plain, horizon, Fraction(size), region) for size in _HORIZONS)
            yield from filter(None, sizes)
        for suspect in list(suspects)[-6:]:
            own = {x.name: value for x, value in suspect.point if x.name in plain}
            exact = {x: Fraction(v.p, v.q) for x, v in own.items() if v.is_Rational}
            if point := repaired(plain | exact, region, set()):
                yield point
        yield from region.samples(self._symbols, _SAMPLES)
        for x in (x for x in self._symbols if x != self._claim.counter):
            near = (moved(plain, x, value, region) for value in landmarks(x, plain, region)[:8])
            yield from filter(None, near)

    def _climbed(self, score: float, point: Point) -> BreakingRun | None:
        """Move one symbol at a time, while that brings the run closer to the bound."""
        is_better = True
        while is_better and len(self._scores) < _MOST_SCANS:
            is_better = False
            for other in self._neighbours(point):
                gained, found = self._tried(other)
                if found:
                    return found
                if gained > score + 1e-3 * abs(score) + 1e-12:
                    score, point, is_better = gained, other, True
                    break
        return None

    def _neighbours(self, point: Point) -> Iterator[Point]:
        region = self._claim.region
        for factor in (f for move in _MOVES for f in (move, 1 / move)):
            for x in self._symbols:
                if x != self._counter and isinstance(value := point[x.name], Fraction):
                    value = (value * factor or factor - 1).limit_denominator(10**9)
                    value = Fraction(round(value)) if x in region.integers else value
                    if other := moved(point, x, value, region):
                        yield other

    def _tried(self, point: Point) -> tuple[float, BreakingRun | None]:
        """How close the run comes to the bound, as a logarithm, and a counterexample if any."""
        key = tuple(point[x.name] for x in self._symbols if x != self._counter)
        if key in self._scores or len(self._scores) >= _MOST_SCANS:
            return self._scores.get(key, -math.inf), None
        self._scores[key] = -math.inf
        recursion = self._recursion
        has_choice = recursion.is_exact and not recursion.starts_exactly
        with suppress(BoundcalcError, OverflowError):
            for share in [Fraction(1), Fraction(0), Fraction(1, 2)][: 3 if has_choice else 1]:
                margins = self._margins(point, share)
                later = [margin for _, margin in margins[1:] or margins]
                self._scores[key] = max([self._scores[key], *later])
                for index in self._targets(margins):
                    if found := self._confirmed(point, share, index):
                        return math.inf, found
        return self._scores[key], None

    def _margins(
        self, point: Point, share: Fraction, fineness: int = 10
    ) -> list[tuple[int, float]]:
        """The indices of which the claim speaks, each with log(entry/bound)."""
        import numpy as np

        recursion, claim, counter = self._recursion, self._claim, self._counter
        values = {name: float(enclose(as_formula(value))) for name, value in point.items()}
        if any(x and not 1 / _EXTREME < abs(x) < _EXTREME for x in values.values()):
            return []
        first, asked = (enclose(x, point).exact for x in (recursion.first, claim.at))
        if first is None or asked is None or not 0 <= first <= asked <= scan.LAST_INDEX:
            return []
        last = scan.LAST_INDEX if recursion.affine else 10**9 + int(first)
        indices = scan.nodes(int(first), int(asked) if counter is None else last, fineness)
        indices = sorted({*(t for t in indices if counter is None or t < last / 2), int(asked)})
        start = float(enclose(recursion.start, point)) * float(share)
        reached = np.array(scan.highest(recursion, values, indices, start))
        at = np.array(indices[: len(reached)], dtype=float)
        if counter is not None:
            values |= {counter.name: at - float(claim.at - counter)}
        with np.errstate(all="ignore"):
            is_asked = at == asked
            if counter is not None:
                is_asked = values[counter.name] >= min(declared_signs(counter))
            for r in claim.region.assume if counter is not None else ():
                if counter in r.free_symbols:
                    slack = scan.estimator(r.right - r.left)(values)
                    is_asked &= {"<": slack > 0, "<=": slack >= 0, "==": slack == 0}[r.op]
            bounds = scan.estimator(claim.bound)(values) + 0 * at
            for k in self._by_enclosure(len(at)):
                with suppress(BoundcalcError):
                    here = (
                        {} if counter is None else {counter.name: indices[k] - (claim.at - counter)}
                    )
                    bounds[k] = float(enclose(claim.bound, point | here)) if is_asked[k] else np.nan
            margins = np.log(reached / bounds)
            margins = np.where((bounds < 0) | ((bounds == 0) & (reached > 1e-100)), np.inf, margins)
            margins = np.where((bounds == 0) & (reached == 0) & (at < first + 9), 0, margins)
        return [
            (indices[k], float(margins[k])) for k in np.flatnonzero(is_asked & (margins > -800))
        ]

    def _by_enclosure(self, count: int) -> list[int]:
        """The places in a scan at which a bound with sums is worked out, as doubles cannot."""
        if not self._claim.bound.has(Binding) or len(self._scores) > _SAMPLES:
            return []
        return sorted({*range(min(count, 6)), *range(_SAMPLES, min(count, 350), 64), count - 1})

    def _targets(self, margins: list[tuple[int, float]]) -> list[int]:
        """The first index that seems to break the claim, and later ones that do so more clearly."""
        least = -1e-12 if self._claim.is_strict else 1e-11
        early = margins[: scan.SINGLE_STEPS] if self._counter is not None else []
        firsts = [[t for t, margin in early if margin > least][:2]]
        firsts += [[t for t, margin in margins if margin > size][:1] for size in _MARGINS]
        best, most = max(margins, key=lambda pair: pair[1], default=(0, -1.0))
        is_near = best < 400 or self._counter is None
        firsts += [[best]] * (is_near and most > least)
        return list(dict.fromkeys(t for found in firsts for t in found))

    def _confirmed(
        self, point: Point, share: Fraction, index: int, fineness: int = 1
    ) -> BreakingRun | None:
        claim, counter = self._claim, self._counter
        if counter is not None:
            point = {**point, counter.name: Fraction(index - int(claim.at - counter))}
        self._runs += 1 if index < _EARLY else 3
        if self._runs > _MOST_RUNS or not claim.region.contains(point, self._symbols):
            return None
        exact = {x.name: as_formula(point[x.name]) for x in self._symbols}
        with suppress(Broken, BoundcalcError):
            bound = refine(
                claim.bound, point, lambda found: found.is_narrow(160) or found.sign == 0
            )
            if bound.partial or any(enclose(guard, point).partial for guard in claim.guards):
                return None
            run = CertifiedRun(self._recursion.given(exact), share)
            start = run.low
            if index < run.index:
                return None
            run.go_to(index, fineness * (16 if self._recursion.affine else 64))
            for value in self._last_values(run, bound):
                if holds(claim.against(sp.Rational(value)), point) is not False:
                    continue
                is_exact = run.is_free or run.low == run.high
                values = None if run.values is None or not is_exact else (*run.values, value)
                place = tuple((x, exact[x.name]) for x in self._symbols)
                first = int(run.recursion.first)
                found = BreakingRun(place, first, index, value, is_exact, bound, start, values)
                onward = copy.copy(run)
                onward.low, onward.high = value, value if is_exact else run.high
                if onward.goes_on():
                    return replace(found, start=values[0]) if values else found
                self.unfinished = self.unfinished or found
        return None

    def _last_values(self, run: CertifiedRun, bound: Interval) -> list[Fraction]:
        """The highest entry may leave no room for the next, and then a lower one may do."""
        if not run.is_free or not isinstance(bound.upper, Fraction) or run.low <= bound.upper:
            return [run.low]
        floor = max(bound.upper, Fraction(0))
        lower = (floor + (run.low - floor) / parts for parts in (2, 4, 16, 1024, 2**30))
        plain = (Fraction(f"{approximate(x):.12g}") if x.denominator > 10**6 else x for x in lower)
        return [run.low, *(x for x in plain if 0 <= x <= run.low)]
