"""What must hold for a formula to have a real value."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial

import sympy as sp

from boundcalc.expr import Relation, build
from boundcalc.expr.node import EVERYWHERE, SignsOf, Ways, is_met, node_of
from boundcalc.expr.relation import ZERO
from boundcalc.expr.structure import is_whole, parts


@dataclass(frozen=True)
class Requirement:
    """`part` has a value wherever all relations of one of the `ways` hold."""

    part: sp.Expr
    ways: Ways

    @property
    def sufficient(self) -> tuple[Relation, ...]:
        """The last way, which asks the least of a base: 0 < |u| for 1/u. It may not be needed."""
        return self.ways[-1]

    @property
    def equivalent(self) -> tuple[Relation, ...]:
        """Relations that hold just where the part has a value."""
        return self.ways[0] if len(self.ways) == 1 else having_values([self.part])

    def is_met(self, signs_of: SignsOf) -> bool:
        return is_met(self.ways, signs_of)


@lru_cache(maxsize=4096)
def requirements(
    expr: sp.Expr, integers: frozenset[sp.Symbol] = frozenset(), moving: sp.Symbol | None = None
) -> tuple[Requirement, ...]:
    """Innermost first, so that each speaks of formulas that the earlier ones define.

    Where they hold, `expr` is continuous but for its ceilings and floors. With `moving`, they also
    keep it in the interior of its domain, where its derivative in that symbol holds.
    """
    found = []
    for part in parts(expr):
        node = node_of(part)
        domain = node.interior if moving is not None and part.has(moving) else node.domain
        if (ways := domain(part, partial(is_whole, integers=integers))) != EVERYWHERE:
            found.append(Requirement(part, ways))
    return tuple(found)


def open_requirements(expr: sp.Expr) -> list[Requirement]:
    """Those that the signs of the symbols alone do not show to be met."""
    return [need for need in requirements(expr) if not need.is_met(build.evident_signs)]


def having_values(formulas: Iterable[sp.Expr]) -> tuple[Relation, ...]:
    """Relations that hold just where the formulas have values: 0 ≤ |f| for each f that may not."""
    return tuple(
        Relation(ZERO, "<=", sp.Abs(formula, evaluate=False))
        for formula in formulas
        if open_requirements(formula)
    )
