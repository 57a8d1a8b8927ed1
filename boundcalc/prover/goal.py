"""What is to be proved, and the record of how it was."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.expr.nodes.binders import Binding
from boundcalc.expr.relation import ZERO
from boundcalc.facts import Assumptions
from boundcalc.facts.normal import terms_of

SOLVER, ENGINE = "z3", "the search"
ALGEBRA, CELLS = "the search's algebra", "the search's interval arithmetic"


@dataclass(frozen=True)
class Goal:
    """`slack` is at least zero, or above it if `strict`, all over the region.

    Whoever poses a goal has shown that `slack` has a value there.
    """

    slack: sp.Expr
    region: Assumptions
    strict: bool = False

    @staticmethod
    def of(claim: Relation, region: Assumptions) -> "Goal":
        return Goal(claim.right - claim.left, region, claim.op == "<")

    @property
    def claim(self) -> Relation:
        """The goal with its subtracted terms on the left."""
        left = sp.Add(*(-t for t in terms_of(self.slack) if t.as_coeff_Mul()[0].is_negative))
        return Relation(left, "<" if self.strict else "<=", self.slack + left)

    @property
    def as_sign(self) -> Relation:
        return Relation(ZERO, "<" if self.strict else "<=", self.slack)

    @property
    def negation(self) -> Relation:
        return Relation(self.slack, "<=" if self.strict else "<", ZERO)


@dataclass(frozen=True)
class Step:
    """`claim` holds `where` these further relations do, `by` a rule that rests on `steps`.

    `rests_on` names what is trusted if the checker's rules do not give the step. With None, they
    must. The `steps` are of use to them if the step `is_local`: if they speak of the same points.
    """

    claim: Relation
    by: str
    steps: tuple["Step", ...] = ()
    where: tuple[Relation, ...] = ()
    rests_on: str | None = None
    is_local: bool = True


@dataclass
class Allowance:
    """The work that is left to a search, in units of its own. A clock would not repeat."""

    left: float

    def spend(self, cost: float = 1) -> bool:
        """Whether there was any left."""
        self.left -= cost
        return self.left + cost > 0


def has_bindings(region: Assumptions, *formulas: sp.Expr) -> bool:
    """The tactics are not for those: they need not be continuous, and are slow to enclose."""
    sides = (side for relation in region.assume for side in (relation.left, relation.right))
    return any(formula.has(Binding) for formula in (*formulas, *sides))


def inequalities(claim: Relation) -> tuple[Relation, ...]:
    """An inequality itself, or the two that an equation says."""
    if claim.op != "==":
        return (claim,)
    return Relation(claim.left, "<=", claim.right), Relation(claim.right, "<=", claim.left)


Prove = Callable[[Goal], Step | None]
Tactic = Callable[[Goal, Prove], Step | None]


def by_all(goal: Goal, rule: str, parts: Iterable[Goal], prove: Prove) -> Step | None:
    """The step that proves `goal` by `rule`, if each of `parts` can be proved."""
    steps = []
    for part in parts:
        step = prove(part)
        if step is None:
            return None
        where = tuple(r for r in part.region.assume if r not in goal.region.assume)
        steps.append(replace(step, where=where))
    return Step(goal.claim, rule, tuple(steps))
