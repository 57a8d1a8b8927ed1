"""The sign (−1)ᵏ of an alternating sum."""

import sympy as sp

from boundcalc.enclose.arithmetic import ONE, Arithmetic, Value
from boundcalc.expr import build
from boundcalc.expr.build import MinusOneTo
from boundcalc.expr.node import EVERYWHERE, IsWhole, SignsOf, Ways, register
from boundcalc.expr.nodes.function import Function
from boundcalc.expr.relation import Relation, Signs


@register
class Alternation(Function):
    """It has a value only at whole numbers. `build.power` makes it where an index is in k."""

    head = MinusOneTo

    def build(self, *args: sp.Expr) -> sp.Expr:
        (k,) = args
        if k.is_Rational:
            return build.power(-sp.S.One, k % 2)
        return MinusOneTo(k, evaluate=False)

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        (k,) = expr.args
        return EVERYWHERE if is_whole(k) else ((Relation(k, "==", build.floor(k)),),)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return frozenset({-1, 1})

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        return True

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        return arithmetic.real_power(-ONE, *args)


def by_parity(term: sp.Expr, index: sp.Symbol, parity: sp.Symbol) -> sp.Expr | None:
    """The term with `parity`, which is the index modulo 2, in its signs. None if it has none."""
    lines = {x: build.linear(x.args[0], index) for x in term.atoms(MinusOneTo) if x.has(index)}
    signs = [x for x, line in lines.items() if line and line[0].is_Integer]
    return term.xreplace({x: x.xreplace({index: parity}) for x in signs}) if signs else None
