"""The constants of a question: their signs, or else the case split that would settle one.

The signs come from `facts`, under the assumptions that speak of constants alone.
"""

import math
import random
from collections.abc import Collection
from fractions import Fraction
from functools import cached_property, lru_cache

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import Undefined, enclose
from boundcalc.expr.relation import POSITIVE, SIGNS_OF, Signs
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.facts.decisions import generic_number, same_sign
from boundcalc.facts.domain import Requirement
from boundcalc.orders.setting import Empty, Split, Stuck
from boundcalc.syntax import to_text


class Cell:
    """The values of the constants that meet some relations."""

    def __init__(self, relations: tuple[Relation, ...]) -> None:
        self.relations = relations
        self.facts = Assumptions(relations)
        self._signs: dict[sp.Expr, Signs] = {}
        self._samples: dict[sp.Expr, Fraction] = {}

    def signs(self, expr: sp.Expr) -> Signs:
        """A set that holds every sign that `expr` takes. Stops if it is not defined throughout."""
        if expr.is_Rational:
            return frozenset({(expr.p > 0) - (expr.p < 0)})
        if expr not in self._signs:
            self._signs[expr] = self._work_out(expr)
        return self._signs[expr]

    def sign(self, expr: sp.Expr) -> int:
        """The sign of `expr`. Raises Split if it has several."""
        signs = self.signs(expr)
        if len(signs) > 1:
            raise self._split_on(expr)
        return min(signs)

    def has_sign(self, expr: sp.Expr, signs: Collection[int]) -> bool:
        """Whether the sign of `expr` is among `signs`. Raises Split if it only sometimes is."""
        found = self.signs(expr)
        if found.isdisjoint(signs) or found.issubset(signs):
            return found.issubset(signs)
        raise self._split_on(expr)

    def is_positive(self, expr: sp.Expr) -> bool:
        return self.signs(expr) == POSITIVE

    def sample(self, expr: sp.Expr) -> Fraction:
        """About the value of `expr` at one point of the cell. It guides searches, never proofs."""
        if expr.is_Rational:
            return Fraction(expr.p, expr.q)
        if expr not in self._samples:
            self._samples[expr] = self._evaluate(expr)
        return self._samples[expr]

    @cached_property
    def point(self) -> dict[str, Fraction]:
        """A point that meets the relations, with no chance equalities if the cell has room."""
        try:
            return self.facts.generic_point()
        except Contradiction:
            raise Empty from None
        except Undecided:
            raise Stuck(f"no values of the constants were found that meet {self.facts}") from None

    def _evaluate(self, expr: sp.Expr) -> Fraction:
        # Sums and products are exact, so that what cancels in symbols cancels in the sample.
        if expr.is_Symbol:
            return self.point.get(expr.name) or generic_number(random.Random(expr.name))
        if expr.is_Add:
            return sum(map(self.sample, expr.args), Fraction(0))
        if expr.is_Mul:
            return math.prod(map(self.sample, expr.args), start=Fraction(1))
        if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) < 64 and self.sample(expr.base):
            return self.sample(expr.base) ** int(expr.exp)
        try:
            found = enclose(expr, {x.name: self.sample(x) for x in expr.free_symbols})
            return Fraction(found.upper if found.upper != math.inf else found.lower)
        except (Undefined, OverflowError):
            raise Stuck(f"{to_text(expr)} is undefined for some values of the constants") from None

    def _work_out(self, expr: sp.Expr) -> Signs:
        for need in () if expr.is_number else self.facts.requirements(expr):
            if not need.is_met(self.facts.signs) and not need.is_met(self.signs):
                raise self._unmet(need)
        found = self.facts.exact_signs(expr)
        if not found or (expr.is_number and len(found) > 1):
            raise Stuck(f"the sign of {to_text(expr)} could not be told")
        return found

    def _unmet(self, need: Requirement) -> Split | Stuck:
        """The split that would give a part a value in some cases, if there is one."""
        for way in need.ways:
            slacks = {r.right - r.left: SIGNS_OF[r.op] for r in way}
            if all(self.signs(slack) & wanted for slack, wanted in slacks.items()):
                return self._split_on(next(s for s in slacks if not self.signs(s) <= slacks[s]))
        return Stuck(f"{to_text(need.part)} has no real value")

    def _split_on(self, expr: sp.Expr) -> Split:
        """The split on the innermost part that leaves the sign of `expr` open."""
        inner: list[sp.Expr] = []
        if expr.is_Mul or expr.is_Pow or expr.func in (sp.Abs, sp.ceiling):
            inner = list(expr.args[:1] if expr.is_Pow else expr.args)
        elif expr.func in (sp.log, sp.floor):
            inner = [expr.args[0] - 1]
        elif expr.is_Add and (simpler := same_sign(expr, self.facts)) is not None:
            inner = [simpler]
        open_part = next((part for part in inner if len(self.signs(part)) > 1), None)
        return Split(expr) if open_part is None else self._split_on(open_part)


@lru_cache(maxsize=256)
def cell_of(relations: tuple[Relation, ...]) -> Cell:
    """The cell of these relations. Raises Empty if they contradict each other."""
    cell = Cell(relations)
    _ = cell.point
    return cell
