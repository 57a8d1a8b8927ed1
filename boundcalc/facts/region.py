"""The points that the assumptions allow."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, fresh_symbol
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.relation import linked, symbols_of
from boundcalc.facts.domain import requirements

End = Fraction | float
Box = dict[str, tuple[End, End]]


@dataclass(frozen=True)
class Assumptions:
    """Positive values of the symbols, whole for `integers`, at which every assumption holds."""

    assume: tuple[Relation, ...] = ()
    integers: frozenset[sp.Symbol] = frozenset()

    def where(self, *relations: Relation) -> "Assumptions":
        return Assumptions(tuple(dict.fromkeys((*self.assume, *relations))), self.integers)

    def fresh(self, name: str, beside: sp.Expr) -> sp.Symbol:
        """A symbol on which neither this region nor the formula has any hold."""
        return fresh_symbol(name, (*symbols_of(beside, *self.assume), *self.integers))

    def about(self, expr: sp.Expr) -> "Assumptions":
        """A region around this one: it drops the assumptions that nothing ties to `expr`."""
        kept = linked(self.assume, expr.free_symbols)
        reached = expr.free_symbols.union(*(r.free_symbols for r in kept))
        return Assumptions(kept, self.integers & reached)


@dataclass(frozen=True)
class Limit:
    """An assumption solved for one symbol, which lies above `value` or below it."""

    value: sp.Expr
    above: bool
    relation: Relation


@lru_cache(maxsize=1024)
def conditions(region: Assumptions) -> tuple[Relation, ...]:
    """The assumptions, and what follows from their sides having values."""
    sides = [side for r in region.assume for side in (r.left, r.right)]
    needs = [need for side in sides for need in requirements(side, region.integers)]
    implied = [r for need in needs if len(need.ways) == 1 for r in need.ways[0]]
    telling = [r for r in implied if build.sign(r.right) != 1]
    return tuple(dict.fromkeys((*region.assume, *telling)))


@lru_cache(maxsize=8192)
def isolate(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, int | None] | None:
    """The `x` at which `expr` is zero, if `x` occurs once, and the way `expr` moves with `x`.

    A direction, 1 or -1, is certain: wherever `expr` has a value, so has the root, and `expr` has
    the sign of direction · (x − root). Without a direction the root is only a guess.
    """
    target, direction = sp.S.Zero, 1
    try:
        while expr != x:
            inner = [arg for arg in expr.args if arg.has(x)]
            if len(inner) != 1 or (undone := _undo(expr, inner[0], target)) is None:
                return None
            expr, target, direction = inner[0], undone[0], direction * undone[1]
    except BoundcalcError:
        return None
    return target, direction or None


def _undo(expr: sp.Expr, inner: sp.Expr, target: sp.Expr) -> tuple[sp.Expr, int] | None:
    """The value of `inner` that makes `expr` equal `target`, and the direction (0 if unsure)."""
    others = [arg for arg in expr.args if arg != inner]
    if expr.is_Add:
        return target - sp.Add(*others), 1
    if expr.is_Mul:
        factor = sp.Mul(*others)
        return target * build.power(factor, -1), build.sign(factor) or 0
    if expr.func is sp.log:
        return build.exponential(target), 1
    sure = int(build.sign(target) == 1)
    if expr.func is sp.exp:
        return build.logarithm(target), sure
    if expr.is_Pow and inner == expr.base:
        one_branch = build.sign(inner) == 1 or (expr.exp.is_Rational and expr.exp.q > 1)
        direction = sure * one_branch * (build.sign(expr.exp) or 0)
        return build.power(target, 1 / expr.exp), direction
    if expr.is_Pow:
        rate = build.logarithm(expr.base)
        return build.logarithm(target) * build.power(rate, -1), sure * (build.sign(rate) or 0)
    return None


@lru_cache(maxsize=4096)
def limits(region: Assumptions, x: sp.Symbol) -> tuple[Limit, ...]:
    """What each assumption says of `x`, where it can be solved for it."""
    found = []
    for relation in conditions(region):
        solved = isolate(relation.right - relation.left, x) if x in relation.free_symbols else None
        if solved and solved[1]:
            sides = (True, False) if relation.op == "==" else (solved[1] == 1,)
            found += [Limit(solved[0], above, relation) for above in sides]
    return tuple(found)


def box_of(region: Assumptions, *formulas: sp.Expr) -> Box:
    """A closed range for each symbol of the region and of `formulas` that holds all its values."""
    return {**_widest(region, symbols_of(*formulas)), **_box(region)}


def _widest(region: Assumptions, symbols: tuple[sp.Symbol, ...]) -> Box:
    return {x.name: (Fraction(x in region.integers), math.inf) for x in symbols}


@lru_cache(maxsize=1024)
def _box(region: Assumptions) -> Box:
    symbols = symbols_of(*region.assume)
    box = _widest(region, symbols)
    for x in symbols * 2:  # The second round passes limits on through chains such as k <= d <= n.
        for limit in limits(region, x):
            low, high = box[x.name]
            try:
                value = enclose(limit.value, box)
            except BoundcalcError:
                continue
            if limit.above:
                low = max(low, value.lower)
            else:
                high = min(high, value.upper)
            if x in region.integers:
                low, high = _whole_range(low, high, limit)
            if low <= high and low < math.inf and high > 0:  # Else it is empty: any box will do.
                box[x.name] = low, high
    return box


def _whole_range(low: End, high: End, limit: Limit) -> tuple[End, End]:
    if limit.relation.op == "<" and limit.value.is_Integer:
        end = int(limit.value)
        low, high = (max(low, end + 1), high) if limit.above else (low, min(high, end - 1))
    return Fraction(math.ceil(low)), high if high == math.inf else Fraction(math.floor(high))
