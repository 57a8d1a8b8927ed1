"""Relations between constants as polynomial constraints, for the cases that need z3.

Each part that is no polynomial becomes an unknown, tied only by facts that its true value meets.
So "no solution" carries over to the formulas, while a solution is only a suggestion.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.expr.enclosure import enclose
from boundcalc.facts import smt

_RESOURCES = 400_000
_HIGHEST_DEGREE = 24


def may_hold(relations: Iterable[Relation], whole: Iterable[sp.Expr] = ()) -> bool:
    """False only if no point meets the relations and makes the `whole` formulas integers."""
    return smt.run(lambda session: _System(session, relations, whole).may_hold())


def point(
    relations: Iterable[Relation], whole: Iterable[sp.Expr] = ()
) -> dict[str, Fraction] | None:
    """Values near a solution, inside the relations rather than on their edge if there is room."""
    closed = list(relations)
    inside = [Relation(r.left, "<" if r.op == "<=" else r.op, r.right) for r in closed]
    return smt.run(
        lambda session: (
            _System(session, inside, whole).point() or _System(session, closed, whole).point()
        )
    )


def possible_signs(
    expr: sp.Expr, relations: Iterable[Relation], among: frozenset[int]
) -> frozenset[int]:
    def job(session: smt.Session) -> frozenset[int]:
        system = _System(session, relations)
        value = system.term(expr)
        tests = {-1: value < 0, 0: value == 0, 1: value > 0}
        return frozenset(sign for sign in among if system.may_hold(tests[sign]))

    return smt.run(job)


class _System:
    def __init__(
        self, session: smt.Session, relations: Iterable[Relation], whole: Iterable[sp.Expr] = ()
    ) -> None:
        import z3

        self.z3 = z3
        self.session, self.context = session, session.context
        self.terms: dict[sp.Expr, Any] = {}
        self.constraints: list[Any] = []
        for relation in relations:
            slack = self.term(relation.right - relation.left)
            self.constraints.append(
                {"<": slack > 0, "<=": slack >= 0, "==": slack == 0}[relation.op]
            )
        self.whole = [self.term(x) == z3.FreshInt(ctx=self.context) for x in whole]

    def may_hold(self, *further: Any) -> bool:
        return self._check(*further)[0] is not False

    def point(self) -> dict[str, Fraction] | None:
        solvable, model = self._check()
        if not solvable:
            return None
        symbols = {x.name: term for x, term in self.terms.items() if x.is_Symbol}
        values = {x: model.eval(t, model_completion=True) for x, t in symbols.items()}
        return {
            x: (v.approx(30) if self.z3.is_algebraic_value(v) else v).as_fraction()
            for x, v in values.items()
        }

    def term(self, expr: sp.Expr) -> Any:
        if expr not in self.terms:
            self.terms[expr] = self._translate(expr)
        return self.terms[expr]

    def _check(self, *further: Any) -> tuple[bool | None, Any]:
        constraints = [*self.constraints, *self.whole, *further]
        return self.session.check(constraints, _RESOURCES, integers=bool(self.whole))

    def _translate(self, expr: sp.Expr) -> Any:
        z3 = self.z3
        if expr.is_Rational:
            return z3.RealVal(f"{expr.p}/{expr.q}", self.context)
        parts = [self.term(arg) for arg in expr.args]
        if expr.is_Add or expr.is_Mul:
            return z3.Sum(parts) if expr.is_Add else z3.Product(parts)
        if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= _HIGHEST_DEGREE:
            return z3.Product(parts[:1] * int(expr.exp))
        value = z3.FreshReal(ctx=self.context)
        self.constraints += self._ties(expr, value, parts)
        if expr.is_number:
            found = enclose(expr, {}, 64)
            for end, side in ((found.lower, 1), (found.upper, -1)):
                if isinstance(end, Fraction) and len(bin(end.numerator * end.denominator)) < 4000:
                    self.constraints.append(side * (value - self.term(sp.Rational(end))) >= 0)
        return value

    def _ties(self, expr: sp.Expr, value: Any, parts: list[Any]) -> list[Any]:
        z3 = self.z3
        if expr.is_Symbol:
            return [value > 0]
        if expr.is_Pow:
            return self._power_ties(expr, value, *parts)
        if expr.func is sp.log:
            return [parts[0] > 0, value <= parts[0] - 1, value * parts[0] >= parts[0] - 1]
        if expr.func is sp.exp:
            return [value > 0, value >= 1 + parts[0], value * (1 - parts[0]) <= 1]
        if expr.func in (sp.Min, sp.Max):
            beyond = [value <= part if expr.func is sp.Min else value >= part for part in parts]
            return [*beyond, z3.Or([value == part for part in parts])]
        if expr.func is sp.Abs:
            return [value >= 0, value * value == parts[0] * parts[0]]
        if expr.func in (sp.ceiling, sp.floor):
            gap = value - parts[0] if expr.func is sp.ceiling else parts[0] - value
            return [gap >= 0, gap < 1, z3.Or(value <= -1, value == 0, value >= 1)]
        return []

    def _power_ties(self, expr: sp.Expr, value: Any, base: Any, exponent: Any) -> list[Any]:
        z3 = self.z3
        if expr.exp.is_Rational and max(abs(expr.exp.p), expr.exp.q) <= _HIGHEST_DEGREE:
            root, power = z3.Product([value] * expr.exp.q), z3.Product([base] * abs(expr.exp.p))
            sign = [] if expr.exp.is_Integer else [value >= 0]
            return [root == power if expr.exp > 0 else root * power == 1, *sign]
        side = (base - 1) * exponent
        ties = z3.And(value > 0, (value > 1) == (side > 0), (value < 1) == (side < 0))
        return [z3.Implies(base > 0, ties)]
