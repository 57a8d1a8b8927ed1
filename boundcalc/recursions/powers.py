"""Formulas in the index as sums of shifted powers, with their sums and products.

Everything here only proposes. What is proposed is proved afterwards.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from sympy.concrete.gosper import gosper_term

from boundcalc.expr import Relation, build, substitute
from boundcalc.expr.relation import ONE, POSITIVE, ZERO
from boundcalc.facts import Assumptions

_LONGEST_PRODUCT = 4  # Linear factors that a telescoping product may leave.
_LARGEST = 60  # Parts of a formula that is still factored.


@dataclass(frozen=True)
class ShiftedPowers:
    """`scale` · `ratio`^t · ∏ (t + shift)^exponent, over the pairs of `factors`."""

    scale: sp.Expr
    ratio: sp.Expr
    factors: tuple[tuple[sp.Expr, sp.Expr], ...]

    @property
    def degree(self) -> sp.Expr:
        return sp.expand(sp.Add(*(exponent for _, exponent in self.factors)))


@lru_cache(maxsize=1024)
def tidied(expr: sp.Expr) -> sp.Expr:
    """The same formula with its fractions cancelled, if that is no longer."""
    if build.measure(expr)[0] > _LARGEST or not expr.has(sp.Add):
        return expr
    return min(sp.factor(expr), expr, key=lambda found: build.measure(found)[0])


def summands(expr: sp.Expr, t: sp.Symbol, opens_lines: bool = False) -> list[sp.Expr]:
    """Its terms, each of which depends on t in a way of its own.

    A factor such as t + 1 stays whole, unless it `opens_lines`.
    """
    groups: dict[sp.Expr, sp.Expr] = {}
    for term in _opened(expr, t, opens_lines):
        scale, shape = term.as_independent(t, as_Add=False)
        groups[shape] = groups.get(shape, ZERO) + scale
    return [scale * shape for shape, scale in groups.items() if scale != 0]


def _opened(expr: sp.Expr, t: sp.Symbol, opens_lines: bool) -> Iterator[sp.Expr]:
    for term in sp.Add.make_args(expr):
        sums = (f for f in sp.Mul.make_args(term) if f.is_Add and f.has(t))
        inner = next((f for f in sums if opens_lines or build.linear(f, t) is None), None)
        if inner is None:
            yield term
        else:
            for part in inner.args:
                yield from _opened(term / inner * part, t, opens_lines)


def shifted_powers(term: sp.Expr, t: sp.Symbol) -> ShiftedPowers | None:
    scale, rest = term.as_independent(t, as_Add=False)
    ratio, found = ONE, dict[sp.Expr, sp.Expr]()
    pending = [factor.as_base_exp() for factor in sp.Mul.make_args(rest) if factor != 1]
    while pending:
        base, exponent = pending.pop()
        if not base.has(t):
            if (line := build.linear(exponent, t) if exponent.has(t) else (ZERO, exponent)) is None:
                return None
            ratio, scale = ratio * build.power(base, line[0]), scale * build.power(base, line[1])
        elif exponent.has(t):
            return None
        elif line := build.linear(base, t):
            shift = sp.cancel(line[1] / line[0])
            scale *= build.power(line[0], exponent)
            found[shift] = found.get(shift, ZERO) + exponent
        elif (split := sp.factor(base) if base.is_Add else base).is_Mul or split.is_Pow:
            pairs = (factor.as_base_exp() for factor in sp.Mul.make_args(split))
            pending += [(inner, power * exponent) for inner, power in pairs]
        else:
            return None
    return ShiftedPowers(scale, ratio, tuple((k, e) for k, e in found.items() if e != 0))


def antiderivative(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """Of `base` to the `exponent`, where the base has slope 1."""
    raised = sp.expand(exponent + 1)
    return build.logarithm(base) if raised == 0 else build.power(base, raised) / raised


def exact_product(factor: sp.Expr, t: sp.Symbol) -> sp.Expr | None:
    """An H with H(t + 1) = `factor` · H(t), if the product telescopes."""
    if not factor.has(t):
        return build.power(factor, t) if factor != 0 and build.sign(factor) != -1 else None
    found = shifted_powers(sp.factor(factor), t)
    if found is None or found.ratio != 1 or found.degree != 0 or build.sign(found.scale) == -1:
        return None
    (origin, _), *others = found.factors
    product = build.power(found.scale, t)
    for shift, exponent in others:
        gap = shift - origin
        if not gap.is_Integer or abs(gap) > _LONGEST_PRODUCT:
            return None
        for k in range(min(gap, 0), max(gap, 0)):
            product *= build.power(t + origin + k, exponent * sp.sign(gap))
    return product


@dataclass(frozen=True)
class UpperSum:
    """Given the `needs`, the sum from the first index to t − 1 is at most the `formula`."""

    formula: sp.Expr
    needs: tuple[Relation, ...] = ()


def upper_sum(term: sp.Expr, t: sp.Symbol, first: sp.Expr, region: Assumptions) -> UpperSum | None:
    """The region has the whole t from `first` on."""

    def at(formula: sp.Expr, index: sp.Expr) -> sp.Expr:
        return substitute(formula, {t.name: index})

    def telescoped(own: sp.Expr, upper: sp.Expr) -> UpperSum:
        return UpperSum(upper - at(upper, first), (Relation(own, "<=", at(upper, t + 1) - upper),))

    if term.is_polynomial(t) and sp.degree(term, t) <= _LONGEST_PRODUCT:
        return telescoped(term, sp.factor(sp.summation(sp.expand(term), (t, 0, t - 1))))
    if term.is_rational_function(t) and build.measure(term)[0] < 25:
        scale, shape = term.as_independent(t, as_Add=False)
        if shape.free_symbols == {t} and (ratio := gosper_term(shape, t)) is not None:
            return telescoped(term, scale * sp.factor(shape * ratio))
    if region.side(term) == -1:
        return telescoped(term, ZERO)
    plain, falling, rising = ONE, ONE, ONE
    for factor in sp.Mul.make_args(term):
        if shifted_powers(factor, t) is not None:
            plain *= factor
        elif region.monotonicity(factor, t) == -1:
            falling *= at(factor, first)
        else:
            rising *= factor
    found = shifted_powers(plain, t)
    if found is None or region.side(found.scale) != 1:
        return None
    shift = min(found.factors, key=lambda pair: region.side(pair[1]) != -1, default=[ZERO])[0]
    scale, degree = falling * scale_over(found, shift, first, region), found.degree
    if found.ratio == 1:
        power, upper = build.power(t + shift, degree), _upper_power(t, shift, degree, first, region)
    elif degree == 0 or (
        region.side(degree) == -1 and region.exact_signs(1 - found.ratio) == POSITIVE
    ):
        scale, power = (
            scale * build.power(first + shift, degree) if degree != 0 else scale,
            found.ratio**t,
        )
        upper = power / tidied(found.ratio - 1)
    else:
        return None
    if upper is None:
        return None
    inner = telescoped(power, upper)
    needs = [
        Relation(term, "<=", scale * power * rising),
        Relation(ZERO, "<=", scale),
        *inner.needs,
    ]
    if rising != 1:
        needs += [Relation(ZERO, "<=", x) for x in (power, rising)]
        needs.append(Relation(rising, "<=", at(rising, t + 1)))
    return UpperSum(scale * rising * inner.formula, tuple(needs))


def scale_over(
    found: ShiftedPowers, shift: sp.Expr, first: sp.Expr, region: Assumptions
) -> sp.Expr:
    """A scale with which the same powers of t + `shift` are as large, from `first` on."""
    scale = found.scale
    for other, exponent in found.factors:
        if other != shift and region.side((other - shift) * exponent) != -1:
            scale *= _at_least_one((first + other) / (first + shift), exponent, region)
    return scale


def _upper_power(
    t: sp.Symbol, shift: sp.Expr, degree: sp.Expr, first: sp.Expr, region: Assumptions
) -> sp.Expr | None:
    if degree != -1 and 0 in region.exact_signs(degree + 1):
        return None
    if region.exact_signs(degree) <= {0, 1}:
        return antiderivative(t + shift, degree)
    if region.exact_signs(degree) <= {0, -1} and region.is_positive(first + shift - 1):
        return antiderivative(t + shift - 1, degree)
    # Over a step, the power falls by no more than this factor.
    exponent = ONE if region.is_nonnegative(degree + 1) else -degree
    return _at_least_one(1 + 1 / (first + shift), exponent, region) * antiderivative(
        t + shift, degree
    )


def _at_least_one(base: sp.Expr, exponent: sp.Expr, region: Assumptions) -> sp.Expr:
    sides = [region.exact_signs(part) for part in (sp.factor(base - 1), exponent)]
    products, power = {a * b for a in sides[0] for b in sides[1]}, build.power(base, exponent)
    return power if -1 not in products else ONE if 1 not in products else build.maximum(ONE, power)
