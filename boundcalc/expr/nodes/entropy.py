"""The relative entropy of two coins."""

import sympy as sp

from boundcalc.enclose import entropy
from boundcalc.enclose.arithmetic import Arithmetic, Value
from boundcalc.expr import build
from boundcalc.expr.node import IsWhole, SignsOf, Ways, register
from boundcalc.expr.nodes.function import Function
from boundcalc.expr.relation import NONNEGATIVE, ONE, POSITIVE, ZERO, Relation, Signs, side


class kl(sp.Function):  # type: ignore[misc]
    """sympy knows nothing of it but that it is real."""

    nargs = 2
    is_real = True


@register
class RelativeEntropy(Function):
    """p log(p/q) + (1 − p) log((1 − p)/(1 − q)), with 0 log 0 = 0."""

    head = kl
    spellings = ("kl",)
    arity = 2

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        p, q = expr.args
        return ((*_between_0_and_1(q), Relation(ZERO, "<=", p), Relation(p, "<=", ONE)),)

    def interior(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        p, q = expr.args
        if p.is_number:
            return self.domain(expr, is_whole)
        return ((*_between_0_and_1(q), *_between_0_and_1(p)),)

    def definition(self, expr: sp.Expr) -> sp.Expr | None:
        return self.written_out(expr, build.evident_signs)

    def written_out(self, expr: sp.Expr, signs_of: SignsOf) -> sp.Expr | None:
        p, q = expr.args
        sides = [(x, y) for x, y in ((p, q), (1 - p, 1 - q)) if signs_of(x) != {0}]
        if not all(signs_of(x) <= POSITIVE for x, _ in sides):
            return None
        return sp.Add(*(x * build.logarithm(x * build.power(y, -ONE)) for x, y in sides))

    def computation(self, expr: sp.Expr) -> sp.Expr:
        p, q = expr.args
        own = (x * sp.log(x) for x in (p, 1 - p) if x != 0)
        cross = (sp.Mul(x, sp.log(y), evaluate=False) for x, y in ((-p, q), (p - 1, 1 - q)))
        return sp.Add(*own, *cross, evaluate=False)

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        return entropy.relative_entropy(arithmetic, *args)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        p, q = expr.args
        return NONNEGATIVE if 0 in signs_of(q - p) else POSITIVE

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return side(signs_of(expr.args[index] - expr.args[1 - index]))

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return 1

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        p, q = expr.args
        if index == 1:
            return (q - p) / q / (1 - q)
        return build.logarithm(p / q) - build.logarithm((1 - p) / (1 - q))

    def axioms(self, expr: sp.Expr) -> tuple[Relation, ...]:
        """Pinsker's inequality, its refinement at either end, and the bound by χ²."""
        p, q = expr.args
        widths = sp.Rational(1, 4), build.maximum(p, q), build.maximum(1 - p, 1 - q)
        lower = (Relation((p - q) ** 2, "<=", 2 * width * expr) for width in widths)
        return *lower, Relation(q * (1 - q) * expr, "<=", (p - q) ** 2)


def _between_0_and_1(x: sp.Expr) -> tuple[Relation, Relation]:
    return Relation(ZERO, "<", x), Relation(x, "<", ONE)
