"""The one object that every engine asks what follows from the assumptions."""

from collections.abc import Sequence
from fractions import Fraction

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.expr.relation import Signs
from boundcalc.facts import decisions, monotonicity, points, region, signs
from boundcalc.facts.domain import Requirement, requirements
from boundcalc.facts.points import Point
from boundcalc.facts.region import Box, Contradiction, Region
from boundcalc.facts.solving import Limit, SolvedForm, solve_exactly


class Assumptions(Region):
    """A region, with the questions that can be put to it.

    An answer about a formula holds at every point of the region where the formula has a value.
    None, or a wider set of signs, means that no more is known.
    """

    def signs(self, expr: sp.Expr) -> Signs:
        """A set that holds each sign of `expr`. It is quick: it never runs the solver."""
        return signs.signs(expr, self)

    def exact_signs(self, expr: sp.Expr) -> Signs:
        """As `signs`, with the solver's help where that leaves several."""
        return decisions.exact_signs(expr, self)

    def is_positive(self, expr: sp.Expr) -> bool:
        return signs.is_positive(expr, self)

    def is_nonnegative(self, expr: sp.Expr) -> bool:
        return signs.is_nonnegative(expr, self)

    def side(self, expr: sp.Expr) -> int | None:
        """1 if `expr` is never negative, and -1 if it is never positive."""
        return signs.side(expr, self)

    def limits(self, x: sp.Symbol) -> tuple[Limit, ...]:
        """The limits that the assumptions put on `x`, as formulas in the other symbols."""
        return region.limits(self, x)

    def box(self, *formulas: sp.Expr) -> Box:
        """A closed range of numbers for each symbol of the assumptions and of `formulas`."""
        return region.box_of(self, *formulas)

    def solve(self, relation: Relation, x: sp.Symbol) -> SolvedForm | None:
        """A further relation as the equivalent limits on `x`."""
        return solve_exactly(relation, x, self.signs)

    def requirements(self, expr: sp.Expr) -> tuple[Requirement, ...]:
        """What must hold for `expr` to have a value."""
        return requirements(expr, self.integers)

    def is_defined(self, expr: sp.Expr) -> bool:
        """Whether `signs` shows that `expr` has a value all over the region."""
        return all(need.is_met(self.signs) for need in self.requirements(expr))

    def monotonicity(self, expr: sp.Expr, x: sp.Symbol) -> int | None:
        """1 if nondecreasing in `x`, -1 if nonincreasing, and 0 if constant."""
        return monotonicity.monotonicity(expr, x, self.signs)

    def curvature(self, expr: sp.Expr, xs: Sequence[sp.Symbol]) -> int | None:
        """1 if jointly convex in `xs`, -1 if concave, and 0 if affine."""
        return monotonicity.curvature(expr, xs, self.exact_signs)

    def point(self) -> Point:
        """A simple point. Raises Contradiction if there is none, and Undecided if none is found."""
        return decisions.point_of(self)

    def is_empty(self) -> bool:
        """True only if there is no point."""
        try:
            self.point()
        except (Contradiction, Undecided) as outcome:
            return isinstance(outcome, Contradiction)
        return False

    def generic_point(self) -> dict[str, Fraction]:
        """Likewise, but one at which no equation holds by chance. No symbol is kept whole."""
        return decisions.generic_point(self)

    def samples(self, symbols: tuple[sp.Symbol, ...], count: int) -> tuple[Point, ...]:
        """Up to `count` points of many sizes, which give values to `symbols` too."""
        return points.samples(self, symbols, count)

    def contains(self, point: Point, others: Sequence[sp.Symbol] = ()) -> bool:
        """Whether the point is certain to lie in the region, and in the domains of `others` too."""
        return points.contains(self, point, others)
