"""The exact points at which formulas vanish, jump or bend, and what they do just beside one.

No box around such a point settles a formula, however small it is. An expansion along
x = p(1 ± 1/t) does, for one side at a time, since it leaves the point itself out.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp

from boundcalc.enclose.interval import Interval
from boundcalc.expr.enclosure import Undefined, enclose
from boundcalc.expr.expansions.scale import NoExpansion, Window
from boundcalc.expr.expansions.series import Series, SeriesRing, relative_range
from boundcalc.expr.program import compile_formula
from boundcalc.expr.structure import JUMPS, parts
from boundcalc.facts.solving import guess_root
from boundcalc.numerics.claim import SignCondition, all_hold, rational
from boundcalc.numerics.decimals import as_formula, to_decimal
from boundcalc.numerics.tail import expand

_PRECISION = 256
_ORDERS = (1, 2, 4)  # of Taylor's formula
_LARGEST_DENOMINATOR = 10**4


def breakpoints(
    formulas: Iterable[sp.Expr], x: sp.Symbol, near: sp.Expr, bits: int
) -> Iterator[sp.Expr]:
    """Exact numbers within a factor 1 ± 2^−bits of `near`. They are proposals, yet to be checked.

    >>> x = sp.Symbol("x", positive=True)
    >>> next(breakpoints([sp.floor(x**2)], x, sp.Rational("1.414213562373"), 30))
    sqrt(2)
    """
    seen = set()
    for point in _proposals(formulas, x, near):
        if point not in seen and is_near(point, near, bits):
            yield point
        seen.add(point)


def is_near(point: sp.Expr, other: sp.Expr, bits: int) -> bool:
    """Whether `other` is certainly within a factor 1 ± 2^−bits of `point`."""
    a, b = sp.symbols("a b", positive=True)
    try:
        ratio = enclose(b / a, {"a": point, "b": other}, _PRECISION)
    except Undefined:
        return False
    radius = Fraction(1, 1 << bits)
    return not ratio.partial and 1 - radius <= ratio.lower and ratio.upper <= 1 + radius


@dataclass(frozen=True)
class Side:
    """The x with 0 < direction·(x/point − 1) ≤ 2^−bits."""

    x: sp.Symbol
    point: sp.Expr
    direction: int
    bits: int

    @staticmethod
    def both(x: sp.Symbol, point: sp.Expr, bits: int) -> tuple["Side", "Side"]:
        return Side(x, point, -1, bits), Side(x, point, 1, bits)

    def verdict(self, claims: Iterable[SignCondition]) -> bool | None:
        """True if all the claims hold all over this side, False if one of them holds nowhere."""
        return all_hold(map(self._verdict, claims))

    def lower_bound(self, expr: sp.Expr) -> Fraction | float:
        ring = SeriesRing(self._window(), 1)
        ranges = (Interval(ring.range(series)).lower for series in self._expansions(expr))
        return max(ranges, default=-math.inf)

    def _verdict(self, claim: SignCondition) -> bool | None:
        far = self.point * (1 + sp.Rational(self.direction, 1 << self.bits))
        found = claim.at({self.x.name: (self.point, far)[:: self.direction]})
        if found is not None:
            return found
        ranges = (relative_range(each, self._window()) for each in self._expansions(claim.slack))
        verdicts = (claim.verdict(low, high) for _, low, high in ranges)
        return next((verdict for verdict in verdicts if verdict is not None), None)

    def _window(self) -> Window:
        return Window(Fraction(1 << self.bits), None, _PRECISION)

    def _expansions(self, expr: sp.Expr) -> Iterator[Series]:
        path = self.point * (1 + self.direction / self.x)
        program = compile_formula(expr).after(compile_formula(path))
        for order in _ORDERS:
            with suppress(NoExpansion, Undefined):
                yield expand(program, self.x.name, self._window(), order, False)


def _proposals(formulas: Iterable[sp.Expr], x: sp.Symbol, near: sp.Expr) -> Iterator[sp.Expr]:
    for formula in formulas:
        for vanishing in (formula, *_switches(formula, x, near)):
            if (root := guess_root(vanishing, x)) is not None:
                yield root
    value = enclose(near, {}, _PRECISION)
    if isinstance(value.lower, Fraction):
        yield rational(value.lower.limit_denominator(_LARGEST_DENOMINATOR))
    yield as_formula(to_decimal(value, 10))


def _switches(formula: sp.Expr, x: sp.Symbol, near: sp.Expr) -> Iterator[sp.Expr]:
    """What vanishes where a part of the formula jumps, bends or ceases to have a value."""
    outside = {*parts(formula)}  # The term of a sum is not among these.
    for part in filter(outside.__contains__, sp.preorder_traversal(formula)):
        if part.func in JUMPS:
            with suppress(Undefined):
                height = enclose(part.args[0], {x.name: near}, _PRECISION).lower
                if isinstance(height, Fraction):
                    yield part.args[0] - round(height)
        elif part.func in (sp.Min, sp.Max):
            yield from (a - b for a, b in itertools.combinations(part.args, 2))
        elif part.func in (sp.Abs, sp.Pow, sp.log):
            yield part.args[0]
