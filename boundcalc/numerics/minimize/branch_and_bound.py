"""Branch and bound: a feasible point, and a certified bound below every other."""

import heapq
import itertools
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

import sympy as sp
from mpmath.libmp import finf

from boundcalc.enclose.arithmetic import ZERO, Arithmetic, Undefined, Value, approximate, signs
from boundcalc.enclose.bisection import Range, centre_of, halves
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.slopes import SlopeForm, linearise
from boundcalc.errors import Undecided
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.nodes.binders import Prod, Sum
from boundcalc.expr.program import compile_formula
from boundcalc.expr.structure import JUMPS
from boundcalc.numerics.claim import rational
from boundcalc.numerics.minimize.attainment import approached
from boundcalc.numerics.minimize.polish import polish, valley_floor
from boundcalc.numerics.minimize.problem import (
    MinimisationProblem,
    Minimum,
    Point,
)
from boundcalc.numerics.thresholds.breakpoints import Side, breakpoints, is_near

End: TypeAlias = Fraction | float
Box: TypeAlias = tuple[Range, ...]

_FARTHEST = Fraction(1 << 4096)  # Unbounded ranges are not split beyond it, or its reciprocal.
_MOST_BOXES = 12_000
_BOXES_FOR_LAST_DIGITS = 600
_BOXES_FOR_GOOD_GAP = 1500
_POLISH_AFTER = (20, 150, 1000)  # boxes
_LEAP_AFTER = (10, 30, 60, 120)
_COSTLY_GAP = Fraction(1, 10**7)
_GOOD_GAP = Fraction(1, 10**8)  # relative
_ACCEPTED_GAP = Fraction(1, 10**6)
_ACCEPTED_NEAR_ZERO = Fraction(1, 10**20)  # A minimum of 0 has no relative gap.


class BranchAndBound:
    """Splits the box with the least lower bound until that is within 2^−bits of the best point.

    With one parameter, `hull` may give ranges outside which no point is feasible.
    """

    def __init__(
        self,
        problem: MinimisationProblem,
        bits: int,
        hull: Iterable[tuple[End, End]] = ((0, math.inf),),
    ) -> None:
        self._hull = tuple(hull)
        self._bits = bits
        self._around: dict[sp.Expr, End] = {}
        self._problem = problem
        self._tolerance = Fraction(1, 1 << bits)
        self._arithmetic = Arithmetic(min(problem.precision, max(128, 2 * bits)))
        self._objective = compile_formula(problem.expr)
        self._whole = [x in problem.integers for x in problem.over]
        self._best: tuple[Point, Interval] | None = None
        self._zero: Point | None = None
        self._valley: Point | None = None
        self._queue: list[tuple[End, int, Box, int, int | None, End]] = []
        self._ticket = itertools.count()

    def offer(self, point: Point) -> None:
        value = self._problem.value_at(point)
        self._keep(point, value)
        # Only 0 itself closes a relative gap to 0, and it may be the limit at an open end.
        if value is None and self._is_zero(point):
            self._zero = point
        if self._zero is not None and self._best is not None:
            self._keep(self._zero, approached(self._problem, self._zero, self._best[0]))
            self._zero = None

    def _keep(self, point: Point, value: Interval | None) -> None:
        if value is not None and (self._best is None or value.upper < self._best[1].upper):
            self._best = point, value

    def _is_zero(self, point: Point) -> bool:
        try:
            return enclose(self._problem.expr, point).sign == 0
        except Undefined:
            return False

    def search(self, box: Box) -> Minimum:
        self._push(box, 0)
        floor: End = math.inf  # The least bound of a box that cannot be split.
        for count in range(_MOST_BOXES):
            if not self._queue or self._is_done(self._queue[0][0], count):
                break
            lower, _, box, depth, side, at_centre = heapq.heappop(self._queue)
            if self._best is None or at_centre < self._best[1].upper:
                self.offer(self._point(box))
            if count in _LEAP_AFTER and self._whole == [False] and self._problem.is_costly:
                self._leap()
            if count in _POLISH_AFTER:
                self._polish()
            if side is None:
                floor = min(floor, max(lower, self._by_breakpoint(box)))
                continue
            for half in halves(box[side], self._whole[side]):
                self._push((*box[:side], half, *box[side + 1 :]), depth + 1)
        self._polish()
        waiting = self._queue[0][0] if self._queue else math.inf
        return self._result(min(floor, waiting), self._is_within(waiting, _ACCEPTED_GAP))

    def _by_breakpoint(self, box: Box) -> End:
        """A lower bound on a box too small to split, which may hold a jump or an open end."""
        problem, (low, high) = self._problem, box[0]
        if self._whole != [False] or not 0 < low <= high < math.inf:
            return -math.inf
        (x,) = problem.over
        formulas = [*(claim.slack for claim in problem.claims), problem.expr]
        for point in breakpoints(formulas, x, rational(low), self._bits):
            if is_near(point, rational(Fraction(high)), self._bits):
                if point not in self._around:
                    self._around[point] = self._least_around(point)
                return self._around[point]
        return -math.inf

    def _least_around(self, point: sp.Expr) -> End:
        problem, (x,) = self._problem, self._problem.over
        sides = [
            s for s in Side.both(x, point, self._bits) if s.verdict(problem.claims) is not False
        ]
        bounds = [side.lower_bound(problem.expr) for side in sides]
        self.offer({x.name: point})
        if problem.allows({x.name: point}) is not False:
            value = problem.value_at({x.name: point})
            bounds.append(-math.inf if value is None else value.lower)
        return min(bounds, default=math.inf)

    def _polish(self) -> None:
        if self._best is not None and len(self._whole) > 1:
            for point in polish(self._problem, self._best[0]):
                self.offer(point)

    def _leap(self) -> None:
        """Boxes crowd around a smooth minimum, so where they are costly it gets fewer digits."""
        problem, (x,) = self._problem, self._problem.over
        limits = (limit for each in problem.expr.atoms(Sum, Prod) for limit in each.args[2:])
        is_smooth = not any(part.has(x) for part in (*problem.expr.atoms(*JUMPS), *limits))
        if self._best is None or self._best[0] is self._valley or not is_smooth:
            return
        if point := valley_floor(problem, self._best[0]):
            self.offer(point)
            if self._best[0] is point:
                self._valley = point

    def _is_within(self, lower: End, gap: Fraction) -> bool:
        upper = math.inf if self._best is None else self._best[1].upper
        return isinstance(upper, Fraction) and lower >= upper - gap * abs(upper)

    def _is_done(self, lower: End, count: int) -> bool:
        if self._best is not None and self._best[0] is self._valley:
            return self._is_within(lower, _COSTLY_GAP)
        if count <= _BOXES_FOR_LAST_DIGITS or self._whole == [True]:
            return self._is_within(lower, self._tolerance)
        return self._is_within(lower, _GOOD_GAP if count <= _BOXES_FOR_GOOD_GAP else _ACCEPTED_GAP)

    def _result(self, lower: End, finished: bool) -> Minimum:
        names = ", ".join(x.name for x in self._problem.over)
        if self._best is None:
            if lower == math.inf:
                raise self._problem.infeasible()
            raise Undecided(f"no values of {names} that meet the assumptions were found")
        point, value = self._best
        lower = min(lower, value.lower)
        if value.sign and 0 in (value.lower, value.upper):
            raise Undecided("the bound takes values too small to compare")
        is_near = (
            finished and -_ACCEPTED_NEAR_ZERO < lower <= 0 <= value.upper < _ACCEPTED_NEAR_ZERO
        )
        if not (is_near or self._is_within(lower, _ACCEPTED_GAP)):
            where = ", ".join(f"{name} = {x.evalf(6)}" for name, x in point.items())
            raise Undecided(
                f"the least value found is {float(value):.6g}, at {where}, but a smaller one "
                "could not be ruled out"
            )
        return Minimum(Interval(Fraction(lower)), value, point, bool(self._problem.allows(point)))

    def _point(self, box: Box) -> Point:
        centres = map(centre_of, box, self._whole)
        return {x.name: rational(c) for x, c in zip(self._problem.over, centres, strict=True)}

    def _push(self, box: Box, depth: int) -> None:
        if not any(low <= box[0][1] and box[0][0] <= high for low, high in self._hull):
            return
        a = self._arithmetic
        spans = [
            (a.ends(lo)[0], finf if hi == math.inf else a.ends(Fraction(hi))[1]) for lo, hi in box
        ]
        centres = [a.ends(centre) for centre in map(centre_of, box, self._whole)]
        ranges = {
            x.name: (s, c) for x, s, c in zip(self._problem.over, spans, centres, strict=True)
        }
        offsets = list(map(a.subtract, spans, centres))
        whole = [x.name for x in self._problem.integers]
        try:
            active = []
            for claim in self._problem.claims:
                slack, _ = linearise(compile_formula(claim.slack), ranges, a.precision, whole)
                verdict = claim.verdict(*signs(slack.range))
                if verdict is False:
                    return
                active += [slack] if verdict is None else []
            form, _ = linearise(self._objective, ranges, a.precision, whole)
        except Undefined:
            return
        forms = [form, *(self._lagrangian(form, slack, offsets) for slack in active)]
        lower = max(Interval(form.range).lower, *(self._least(each, offsets) for each in forms))
        if self._best is None or lower <= self._best[1].upper:
            side = self._side(box, depth, form, offsets, bool(active))
            # Among equal bounds the newest box goes first, so that the search reaches a point.
            at_centre = Interval(form.centre).lower
            heapq.heappush(self._queue, (lower, -next(self._ticket), box, depth, side, at_centre))

    def _least(self, form: SlopeForm, offsets: list[Value]) -> End:
        total = form.centre
        for slope, offset in zip(form.slopes, offsets, strict=True):
            total = self._arithmetic.add(total, self._arithmetic.multiply(slope, offset))
        return Interval(total).lower

    def _lagrangian(self, form: SlopeForm, slack: SlopeForm, offsets: list[Value]) -> SlopeForm:
        """The Lagrangian bound f ≥ f − λg where g ≥ 0, with the λ ≥ 0 that minimises the slopes."""
        a = self._arithmetic
        widths = [approximate(a.absolute(offset)) for offset in offsets]
        f, g = (
            [approximate(s) * w for s, w in zip(h.slopes, widths, strict=True)]
            for h in (form, slack)
        )
        size = sum(u * u for u in g)
        fit = sum(u * v for u, v in zip(f, g, strict=True)) / size if size else 0.0
        weight = -Fraction(fit) if 0 < fit < math.inf else ZERO

        def mixed(u: Value, v: Value) -> Value:
            return a.add(u, a.multiply(weight, v))

        slopes = list(map(mixed, form.slopes, slack.slopes))
        return SlopeForm(form.range, mixed(form.centre, slack.centre), slopes)

    def _side(
        self, box: Box, depth: int, form: SlopeForm, offsets: list[Value], cut: bool
    ) -> int | None:
        """The coordinate to bisect: that with the largest error, or each in turn on wide boxes."""
        sides = [i for i, ends in enumerate(box) if self._can_split(ends)]
        if len(sides) < 2:
            return sides[0] if sides else None
        if cut or depth % 4 == 0 or any(box[i][1] > 4 * box[i][0] for i in sides):
            return sides[(depth + depth // 4) % len(sides)]
        a = self._arithmetic
        errors = [
            a.multiply(a.subtract(s, s), d) for s, d in zip(form.slopes, offsets, strict=True)
        ]
        return max(sides, key=lambda i: Interval(errors[i]).upper)

    def _can_split(self, ends: Range) -> bool:
        low, high = ends
        return (
            low < _FARTHEST and high > 1 / _FARTHEST and high > low * (1 + self._tolerance / 1024)
        )
