"""The set of points that some relations allow, and the range of each symbol on it."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Self

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, fresh_symbol
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.relation import DOMAIN_WORDS, declared_signs, linked, symbols_of
from boundcalc.facts.domain import requirements
from boundcalc.facts.solving import Limit, solve_for
from boundcalc.syntax import to_text

End = Fraction | float
Box = dict[str, tuple[End, End]]


class Contradiction(BoundcalcError):
    """No point meets the assumptions."""


@dataclass(frozen=True)
class Region:
    """The points at which each relation holds, the `integers` are whole, and each symbol has a
    sign that it is declared with. The engines see it as `Assumptions`, which adds the questions.
    """

    assume: tuple[Relation, ...] = ()
    integers: frozenset[sp.Symbol] = frozenset()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:  # It is a key of every cache here.
        return hash((self.assume, self.integers))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.assume, self.integers)  # Another process has other hashes.

    def where(self, *relations: Relation) -> Self:
        return replace(self, assume=tuple(dict.fromkeys((*self.assume, *relations))))

    def about(self, expr: sp.Expr) -> Self:
        """A region around this one: it drops the assumptions that nothing ties to `expr`."""
        symbols = symbols_of(expr)
        kept = linked(self.assume, symbols)
        return type(self)(kept, self.integers.intersection((*symbols, *symbols_of(*kept))))

    def fresh(self, name: str, *beside: sp.Expr) -> sp.Symbol:
        """A symbol that occurs neither in the assumptions nor in these formulas."""
        return fresh_symbol(name, (*symbols_of(*beside, *self.assume), *self.integers))

    def contradiction(self) -> Contradiction:
        """The error to raise once the region is known to be empty."""
        symbols = symbols_of(*self.assume)
        kinds = [
            f"{', '.join(names)} {words}"
            for signs, words in DOMAIN_WORDS.items()
            if (names := [x.name for x in symbols if declared_signs(x) == signs])
        ]
        is_usual = all(x.is_positive for x in symbols)
        domains = "every symbol is positive" if is_usual else "with " + "; ".join(kinds)
        whole = ", ".join(x.name for x in symbols if x in self.integers)
        return Contradiction(
            f"The assumptions contradict each other: {self} ({domains}"
            f"{f', and {whole} whole' if whole else ''}). Drop or correct one of them."
        )

    def __str__(self) -> str:
        return ", ".join(
            f"{to_text(r.right.args[0])} has a value"  # As `having_values` says it.
            if (r.left, r.op, r.right.func) == (0, "<=", sp.Abs)
            else to_text(r)
            for r in self.assume
        )


@lru_cache(maxsize=1024)
def conditions(region: Region) -> tuple[Relation, ...]:
    """The assumptions, and what follows from their sides having values."""
    sides = [side for r in region.assume for side in (r.left, r.right)]
    needs = [need for side in sides for need in requirements(side, region.integers)]
    implied = [r for need in needs if len(need.ways) == 1 for r in need.ways[0]]
    telling = [r for r in implied if build.sign(r.right - r.left) != 1]
    return tuple(dict.fromkeys((*region.assume, *telling)))


@lru_cache(maxsize=4096)
def limits(region: Region, x: sp.Symbol) -> tuple[Limit, ...]:
    """Limits on `x` that have values and hold all over the region."""
    return tuple(limit for relation in conditions(region) for limit in limits_from(relation, x))


@lru_cache(maxsize=8192)
def limits_from(relation: Relation, x: sp.Symbol) -> tuple[Limit, ...]:
    """Limits on `x` that have values and hold wherever the relation does."""
    solved = solve_for(relation, x) if x in symbols_of(relation) else None
    return solved.limits if solved else ()


def box_of(region: Region, *formulas: sp.Expr) -> Box:
    """A closed range for each symbol of the region and of `formulas` that holds all its values."""
    return {**_widest(region, symbols_of(*formulas)), **_box(region)}


def _widest(region: Region, symbols: tuple[sp.Symbol, ...]) -> Box:
    def least(x: sp.Symbol) -> End:
        if x.is_positive:
            return Fraction(x in region.integers)
        return Fraction(0) if x.is_nonnegative else -math.inf

    return {x.name: (least(x), math.inf) for x in symbols}


@lru_cache(maxsize=1024)
def _box(region: Region) -> Box:
    symbols = symbols_of(*region.assume)
    box = _widest(region, symbols)
    for x in symbols * 2:  # The second round passes limits on through chains such as k <= d <= n.
        for limit in limits(region, x):
            low, high = box[x.name]
            if x in region.integers and limit.value.is_Integer:
                limit = limit.rounded()
            try:
                value = enclose(limit.value, box)
            except BoundcalcError:
                continue
            if limit.is_upper:
                high = min(high, value.upper)
            else:
                low = max(low, value.lower)
            if x in region.integers:
                low = Fraction(math.ceil(low)) if isinstance(low, Fraction) else low
                high = Fraction(math.floor(high)) if isinstance(high, Fraction) else high
            # An empty range shows that the region is empty, and then any box will do.
            if low <= high and low < math.inf and high > (0 if x.is_positive else -math.inf):
                box[x.name] = low, high
    return box
