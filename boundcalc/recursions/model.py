"""A recursion for a nonnegative sequence, and a claim about it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, build, substitute, symbol
from boundcalc.expr.relation import NEGATIVE, NONNEGATIVE, ONE, POSITIVE, ZERO, symbols_of
from boundcalc.facts import Assumptions
from boundcalc.syntax import to_ascii

Values = Mapping[str, sp.Expr]


@dataclass(frozen=True)
class Recursion:
    """a[t+1] ≤ `step` for every whole t ≥ `first`, and 0 ≤ a[first] ≤ `start`.

    `step` is a formula in the `index` t and in the symbol `entry`, which stands for a[t]. It is an
    equation if it `is_exact`. The `guards` have cancelled out of it and must still have values.
    """

    name: str
    index: sp.Symbol
    entry: sp.Symbol
    step: sp.Expr
    first: sp.Expr
    start: sp.Expr
    is_exact: bool = False
    starts_exactly: bool = False
    guards: tuple[sp.Expr, ...] = ()

    @property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        found = symbols_of(self.step, self.first, self.start, *self.guards)
        return tuple(x for x in found if x not in (self.index, self.entry))

    @cached_property
    def affine(self) -> tuple[sp.Expr, sp.Expr] | None:
        """The r and q for which the step is r·a[t] + q."""
        return (
            build.linear(self.step, self.entry) if self.step.has(self.entry) else (ZERO, self.step)
        )

    def at(self, formula: sp.Expr, index: sp.Expr) -> sp.Expr:
        return substitute(formula, {self.index.name: sp.S(index)})

    def next(self, formula: sp.Expr) -> sp.Expr:
        return self.at(formula, self.index + 1)

    def after(self, value: sp.Expr, index: sp.Expr | None = None) -> sp.Expr:
        """The step from an entry of this value."""
        step = self.step if index is None else self.at(self.step, index)
        return substitute(step, {self.entry.name: value})

    def onwards(self, region: Assumptions, first: sp.Expr) -> Assumptions:
        """The region, with a whole index from `first` on. It leaves out the index 0."""
        first = ONE if first == 0 else first
        whole = replace(region, integers=region.integers | {self.index})
        return whole.where(Relation(first, "<=", self.index))

    def raised(self) -> "tuple[Recursion, sp.Expr, tuple[Relation, ...]] | None":
        """If the step is a power e of something: the recursion for a^(1/e), e, and what it needs.

        An even power hides the sign of its base, which must then not be negative.
        """
        scale, rest = self.step.as_independent(self.entry, as_Add=False)
        base, root = rest.as_base_exp()
        if (
            not (root.is_Rational and 0 < root != 1 and build.sign(scale) == 1)
            or base == self.entry
        ):
            return None
        step = sp.expand_mul(base * build.power(scale, 1 / root))
        step = substitute(step, {self.entry.name: build.power(self.entry, root)})
        needs = () if root.p % 2 or build.sign(base) == 1 else (Relation(ZERO, "<=", base),)
        return replace(self, step=step, start=build.power(self.start, 1 / root)), root, needs

    def named(self, index: sp.Expr, is_typed: bool = False) -> sp.Symbol:
        """A symbol that is printed as this entry: as in a paper, or as it is typed."""
        text = to_ascii(sp.S(index)).replace(" ", "")
        is_plain = text.isalnum() and self.name.isalpha()
        script = f"[{text}]" if is_typed else f"_{text}" if is_plain else f"_{{{text}}}"
        return symbol(self.name + script, NONNEGATIVE)

    def relations(self, is_typed: bool = False) -> tuple[Relation, Relation]:
        """The step and the start, to be shown."""
        entry, following = (self.named(self.index + k, is_typed) for k in (0, 1))
        step = self.step.xreplace({self.entry: entry})
        begun = self.named(self.first, is_typed)
        return (
            Relation(following, "==" if self.is_exact else "<=", step),
            Relation(begun, "==" if self.starts_exactly else "<=", self.start),
        )

    def given(self, values: Values) -> "Recursion":
        step, first, start = (substitute(x, values) for x in (self.step, self.first, self.start))
        guards = tuple(substitute(guard, values) for guard in self.guards)
        return replace(self, step=step, first=first, start=start, guards=guards)


@dataclass(frozen=True)
class EntryClaim:
    """a[`at`] ≤ `bound`, or < if it `is_strict`, wherever in the `region` that entry exists.

    A claim for every index has the `counter` there, a whole symbol other than the index of the
    step. `at` is then the counter plus a number.
    """

    at: sp.Expr
    bound: sp.Expr
    region: Assumptions
    is_strict: bool = False
    guards: tuple[sp.Expr, ...] = ()

    @property
    def counter(self) -> sp.Symbol | None:
        rest = self.at.as_coeff_Add()[1]
        return rest if rest.is_Symbol else None

    def against(self, value: sp.Expr) -> Relation:
        return Relation(value, "<" if self.is_strict else "<=", self.bound)

    def given(self, values: Values) -> "EntryClaim":
        at, bound = substitute(self.at, values), substitute(self.bound, values)
        guards = tuple(substitute(guard, values) for guard in self.guards)
        return EntryClaim(at, bound, placed(self.region, values), self.is_strict, guards)


def placed(region: Assumptions, values: Values) -> Assumptions:
    """The region with values put in, less the assumptions that are then plainly true."""
    assume = (substitute(relation, values) for relation in region.assume)
    whole = (values.get(x.name, x) for x in region.integers)
    integers = frozenset(x for x in whole if x.is_Symbol)
    return Assumptions((), integers).where(*(r for r in assume if plain_truth(r) is not True))


def plain_truth(relation: Relation) -> bool | None:
    """Whether it holds, if the difference of its sides is a fraction."""
    slack = relation.right - relation.left
    if not slack.is_Rational:
        return None
    return bool({"<": slack > 0, "<=": slack >= 0, "==": slack == 0}[relation.op])


def solved_step(
    step: Relation, following: sp.Symbol, index: sp.Symbol, first: sp.Expr, region: Assumptions
) -> sp.Expr | None:
    """The g for which the step says just that `following` ≤ g, or = g. None if it says ≥ g.

    Raises Undecided if the step cannot be put in that form.
    """
    sides = [(step.left, step.right), (step.right, step.left)]
    for (near, far), is_upper in zip(sides, (True, step.op == "=="), strict=True):
        if near == following and not far.has(following):
            return far if is_upper else None
    counted = symbol(index.name, NONNEGATIVE)
    onwards = replace(region, integers=region.integers | {counted})
    onwards = onwards.where(Relation(first, "<=", counted))

    def signs(expr: sp.Expr) -> frozenset[int]:
        return onwards.exact_signs(substitute(expr, {index.name: counted}))

    excess = step.left - step.right
    with suppress(sp.PolynomialError, BoundcalcError):
        rest = excess.xreplace({following: ZERO})
        *higher, _ = sp.Poly(excess, following).all_coeffs() if excess.has(following) else [ZERO]
        top = signs(higher[0]) if higher else None
        if top == NEGATIVE and step.op == "==":
            rest, higher, top = -rest, [-x for x in higher], POSITIVE
        if len(higher) == 1 and top in (POSITIVE, NEGATIVE):
            return build.add(-x / higher[0] for x in sp.Add.make_args(rest)) if 1 in top else None
        if len(higher) == 2 and top == POSITIVE and signs(higher[1]) <= NONNEGATIVE:
            square, slope = higher
            return (build.power(slope**2 - 4 * square * rest, sp.S.Half) - slope) / (2 * square)
    base, exponent = step.left.as_base_exp()
    if base == following and not step.right.has(following) and build.sign(exponent) == 1:
        root, most = 1 / exponent, step.right
        if (root.is_Rational and root.p % 2) or signs(most) <= NONNEGATIVE:
            return build.power(most, root)
        # No entry is below a negative number, whose even power would let one through.
        return build.power(build.maximum(most, ZERO), root) + build.minimum(most, ZERO)
    raise Undecided("the step could not be solved for the next entry, with a factor of known sign")
