"""An inequality in one symbol, followed along a path."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy as sp

from boundcalc.enclose.program import Program
from boundcalc.expr.enclosure import Values, has_sign
from boundcalc.expr.program import compile_formula
from boundcalc.expr.relation import SIGNS_OF, Relation
from boundcalc.expr.structure import parts
from boundcalc.numerics.terms import difference


@dataclass(frozen=True)
class SignCondition:
    """`slack` is positive, or with `strict` false nonnegative. It fails where it is undefined."""

    slack: sp.Expr
    strict: bool

    @staticmethod
    def all_of(relation: Relation) -> list["SignCondition"]:
        claim = SignCondition(difference(relation.right, relation.left), relation.op == "<")
        return [claim, replace(claim.opposite(), strict=False)] if relation.op == "==" else [claim]

    def opposite(self) -> "SignCondition":
        return SignCondition(sp.Mul(-1, self.slack, evaluate=False), not self.strict)

    def verdict(self, low: int, high: int) -> bool | None:
        """Whether it holds, given the least and the greatest sign that the slack may have."""
        if low >= self.strict:
            return True
        return False if high < self.strict else None

    def at(self, values: Values) -> bool | None:
        """True if it holds at a point or all over a box, False if nowhere there, else None."""
        return has_sign(self.slack, SIGNS_OF["<" if self.strict else "<="], values)

    def along(self, x: sp.Symbol, path: sp.Expr) -> Program:
        """The slack with `path` in place of x. sympy is not asked, as it takes x to be positive."""
        program = compile_formula(self.slack)
        return program if path == x else program.after(compile_formula(path))


def all_hold(verdicts: Iterable[bool | None]) -> bool | None:
    """The conjunction of verdicts, among which None is undecided."""
    result: bool | None = True
    for verdict in verdicts:
        if verdict is False:
            return False
        result = result and verdict
    return result


def require_language(*formulas: sp.Expr | Relation) -> None:
    """Refuse any node that is not known, before a walker takes it for a constant or a total one."""
    for formula in formulas:
        sides = (formula.left, formula.right) if isinstance(formula, Relation) else (formula,)
        for side in sides:
            parts(side)


def rational(x: Fraction) -> sp.Rational:
    return sp.Rational(x.numerator, x.denominator)
