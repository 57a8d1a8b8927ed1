"""From symbols that may be negative or 0 to positive ones, by cases on their signs.

Where x is negative, the positive symbol of the same name stands for its magnitude.

>>> x = symbol("x", ANY)
>>> [(part.sign(x), part.put(x + abs(x))) for part in orthants([x])]
[(1, 2*x), (0, 0), (-1, 0)]
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import sympy as sp

from boundcalc import limits
from boundcalc.errors import Undecided
from boundcalc.expr import Relation, build, symbol
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.relation import ANY, SIGNS_OF, ZERO, declared_signs
from boundcalc.expr.structure import parts
from boundcalc.expr.substitution import replaced
from boundcalc.facts.domain import Requirement, having_values, open_requirements
from boundcalc.facts.region import Region
from boundcalc.facts.signs import signs
from boundcalc.syntax import to_text

_Formula = TypeVar("_Formula", sp.Expr, Relation)


@dataclass(frozen=True)
class Orthant:
    """The points at which some symbols have these signs: 1, 0 or −1."""

    signs: tuple[tuple[sp.Symbol, int], ...] = ()

    @property
    def where(self) -> tuple[Relation, ...]:
        return tuple(
            Relation(ZERO, "<", x) if sign > 0 else Relation(x, "<" if sign else "==", ZERO)
            for x, sign in self.signs
        )

    def sign(self, x: sp.Symbol) -> int:
        return dict(self.signs).get(x, 1)

    def having(self, sign: int) -> tuple[sp.Symbol, ...]:
        return tuple(x for x, own in self.signs if own == sign)

    def symbols(self, given: Iterable[sp.Symbol]) -> tuple[sp.Symbol, ...]:
        """The positive symbols that stand for these. One that is 0 here has none."""
        return tuple(symbol(x.name) if x in self._there else x for x in given if self.sign(x))

    def put(self, formula: _Formula) -> _Formula:
        """In positive symbols. Raises Undefined only if it has a value nowhere here."""
        if isinstance(formula, Relation):
            return Relation(self.put(formula.left), formula.op, self.put(formula.right))
        if not self.signs:
            return formula
        for power in (x for x in parts(formula) if x.is_Pow and not x.exp.is_number):
            base, exponent = (self.put(arg) for arg in power.args)
            if exponent.is_number or build.sign(base) in (1, None):
                continue
            if base != 0 or not build.sign(exponent):  # Whether it has a value varies.
                place = ", ".join(map(to_text, self.where))
                raise Undecided(f"{to_text(power)} could not be followed to {place}")
        return replaced(formula, self._there)

    def cancelled(self, *formulas: sp.Expr) -> list[Requirement]:
        """What they need for a value here that `put` drops, as it does for x·√(y − 1) at x = 0."""
        found = []
        for formula in (x for x in formulas if not x.free_symbols.isdisjoint(self._there)):
            kept = {need.ways for need in open_requirements(self.put(formula))}
            for part in (self.put(need.part) for need in open_requirements(formula)):
                found += [need for need in open_requirements(part) if need.ways not in kept]
        return list(dict.fromkeys(found))

    def defining(self, *formulas: sp.Expr) -> tuple[Relation, ...]:
        """The same, as relations."""
        return tuple(r for need in self.cancelled(*formulas) for r in need.equivalent)

    def back(self, formula: _Formula) -> _Formula:
        """In the signed symbols again."""
        if isinstance(formula, Relation):
            return Relation(self.back(formula.left), formula.op, self.back(formula.right))
        return replaced(formula, {symbol(x.name): sign * x for x, sign in self.signs if sign})

    def assuming(self, assume: Iterable[Relation]) -> tuple[Relation, ...] | None:
        """The assumptions in positive symbols. None if their signs show that one fails here."""
        found = []
        for relation in assume:
            if relation.free_symbols.isdisjoint(self._there):
                found.append(relation)
                continue
            try:
                placed = self.put(relation)
            except Undefined:
                return None
            slack, wanted = signs(placed.right - placed.left, Region()), SIGNS_OF[placed.op]
            if slack.isdisjoint(wanted):
                return None
            if not slack <= wanted or having_values([placed.left, placed.right]):
                found.append(placed)
            found += self.defining(relation.left, relation.right)
        return tuple(dict.fromkeys(found))

    @cached_property
    def _there(self) -> dict[sp.Expr, sp.Expr]:
        return {x: sign * symbol(x.name) for x, sign in self.signs}


def signed(symbols: Iterable[sp.Symbol]) -> list[sp.Symbol]:
    """Those that may be negative or 0, in a fixed order."""
    return sorted({x for x in symbols if not x.is_positive}, key=str)


def orthants(symbols: Iterable[sp.Symbol]) -> Iterator[Orthant]:
    """Every way to give signs to the symbols, the positive ones first."""
    split = signed(symbols)
    ways = [(1, 0, -1) if declared_signs(x) == ANY else (1, 0) for x in split]
    for count, each in enumerate(itertools.product(*ways)):
        if count == limits.MAX_ORTHANTS:
            raise Undecided(f"{len(split)} symbols that are not positive make too many cases")
        yield Orthant(tuple(zip(split, each, strict=True)))
