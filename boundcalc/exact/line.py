"""The interval of the unknown, whose ends are formulas in the other symbols."""

from dataclasses import dataclass, replace
from typing import Self

import sympy as sp

from boundcalc.exact.provisos import Provisos
from boundcalc.expr import Relation, build
from boundcalc.expr.relation import ANY, NONNEGATIVE, POSITIVE, ZERO, Signs, definite
from boundcalc.facts.solving import Limit


@dataclass(frozen=True)
class Line:
    """The values of x within the `limits`. The relations of `holding` are true at each of them."""

    x: sp.Symbol
    facts: Provisos
    limits: tuple[Limit, ...]
    holding: tuple[Relation, ...] = ()

    @classmethod
    def of(cls, x: sp.Symbol, facts: Provisos) -> Self:
        """All the values that x is declared to take."""
        return cls(x, facts, (Limit(ZERO, False, bool(x.is_positive)),) if x.is_nonnegative else ())

    @property
    def interior(self) -> Self:
        return replace(self, limits=tuple(replace(end, strict=True) for end in self.limits))

    def ends(self, upper: bool) -> list[Limit]:
        return [limit for limit in self.limits if limit.is_upper == upper]

    def within(self, limit: Limit) -> Self:
        if any(self._implies(end, limit) for end in self.limits):
            return self
        kept = (end for end in self.limits if not self._implies(limit, end))
        return replace(self, limits=(*kept, limit))

    def knowing(self, relation: Relation) -> Self:
        return replace(self, holding=(*self.holding, relation))

    def signs(self, expr: sp.Expr) -> Signs:
        """A set that holds each sign of `expr` on the line. Nothing is taken."""
        x = self.x
        if not expr.has(x):
            return self.facts.signs(expr)
        ends = (end.on(x) for end in self.limits if end not in self.of(x, self.facts).limits)
        found = self.facts.region.where(*ends, *self.holding).signs(expr) or ANY
        linear = build.linear(expr, x) if len(found) > 1 else None
        if linear and (slope := definite(self.facts.signs(linear[0]))):
            root = -linear[1] / linear[0]
            found &= {slope * sign for sign in self.sides_of(root)}
        return found or ANY

    def taking(self, expr: sp.Expr) -> Signs:
        """As `signs`, but the sign of a formula in the other symbols is taken if it is open."""
        return self.signs(expr) if expr.has(self.x) else frozenset({self.facts.sign(expr)})

    def sides_of(self, point: sp.Expr) -> Signs:
        """A set that holds each sign of x − `point`."""
        found = ANY
        for end in self.limits:
            turn = -1 if end.is_upper else 1
            if (room := self.facts.signs(turn * (end.value - point))) <= NONNEGATIVE:
                found &= {turn} if end.strict or room == POSITIVE else {0, turn}
        return found or ANY

    def _implies(self, strong: Limit, weak: Limit) -> bool:
        if strong.is_upper != weak.is_upper:
            return False
        room = (weak.value - strong.value) * (1 if weak.is_upper else -1)
        return self.facts.signs(room) <= (POSITIVE if weak.strict > strong.strict else NONNEGATIVE)
