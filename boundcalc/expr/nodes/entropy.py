"""The relative entropy of two coins, and its inverse."""

from typing import Literal

import sympy as sp

from boundcalc.enclose.arithmetic import Arithmetic, Value
from boundcalc.enclose.entropy import relative_entropy
from boundcalc.enclose.entropy_inverse import upper_inverse
from boundcalc.expr import build
from boundcalc.expr.node import Inverse, IsWhole, SignsOf, Ways, register
from boundcalc.expr.nodes.function import Function
from boundcalc.expr.relation import NONNEGATIVE, ONE, POSITIVE, ZERO, Relation, Signs, side


class kl(sp.Function):  # type: ignore[misc]
    """sympy knows nothing of it but that it is real."""

    nargs = 2
    is_real = True


class klinv(sp.Function):  # type: ignore[misc]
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
        return ((*_between_0_and_1(q), *_between_0_and_1(p, "<=")),)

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
        return relative_entropy(arithmetic, *args)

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

    def inverse(
        self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf
    ) -> Inverse | None:
        p, q = expr.args
        if index == 0 or (branch := side(signs_of(q - p))) is None:
            return None
        root = EntropyInverse().build(p if branch == 1 else 1 - p, value)
        return Inverse(root if branch == 1 else 1 - root, branch)

    def image(self, expr: sp.Expr) -> tuple[sp.Expr | None, sp.Expr | None]:
        return ZERO, None

    def axioms(self, expr: sp.Expr) -> tuple[Relation, ...]:
        """Pinsker's inequality, its refinement at either end, and the bound by χ²."""
        p, q = expr.args
        widths = sp.Rational(1, 4), build.maximum(p, q), build.maximum(1 - p, 1 - q)
        lower = (Relation((p - q) ** 2, "<=", 2 * width * expr) for width in widths)
        return *lower, Relation(q * (1 - q) * expr, "<=", (p - q) ** 2)


@register
class EntropyInverse(Function):
    """klinv(p, c) is the q ≥ p at which kl(p, q) = c, and 1 if p = 1."""

    head = klinv
    spellings = ("klinv",)
    arity = 2

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        p, c = expr.args
        return ((*_between_0_and_1(p, "<="), Relation(ZERO, "<=", c)),)

    def interior(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        p, c = expr.args
        return ((*_between_0_and_1(p), Relation(ZERO, "<", c)),)

    def definition(self, expr: sp.Expr) -> sp.Expr | None:
        p, c = expr.args
        return 1 - build.exponential(-c) if p == 0 else None

    def computation(self, expr: sp.Expr) -> None:
        return None

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value:
        return upper_inverse(arithmetic, *args)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        return POSITIVE if any(signs_of(x) <= POSITIVE for x in expr.args) else NONNEGATIVE

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        return 1

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return -1  # The points (p, c, q) below its graph form a convex set, since kl is convex.

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr:
        at = kl(expr.args[0], expr)
        return (ONE if index else -RelativeEntropy().partial(at, 0)) / RelativeEntropy().partial(
            at, 1
        )

    def axioms(self, expr: sp.Expr) -> tuple[Relation, ...]:
        p, c = expr.args
        squares = (Relation((expr - p) ** 2, "<=", 2 * w * c) for w in (sp.Rational(1, 4), expr))
        return Relation(p, "<=", expr), Relation(expr, "<=", ONE), *squares


def _between_0_and_1(x: sp.Expr, op: Literal["<", "<="] = "<") -> tuple[Relation, Relation]:
    return Relation(ZERO, op, x), Relation(x, op, ONE)
