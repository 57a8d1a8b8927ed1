"""Formulas in the index as sums of shifted powers, with their sums and products.

Everything here only proposes. What is proposed is proved afterwards.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp

from boundcalc.expr import build, substitute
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


def tidied(expr: sp.Expr) -> sp.Expr:
    """The same formula with its fractions cancelled, if that is no longer."""
    if build.measure(expr)[0] > _LARGEST:
        return expr
    return min(sp.factor(expr), expr, key=lambda found: build.measure(found)[0])


def summands(expr: sp.Expr, t: sp.Symbol) -> list[sp.Expr]:
    """Its terms, each of which depends on t in a way of its own."""
    groups: dict[sp.Expr, sp.Expr] = {}
    for term in _opened(expr, t):
        scale, shape = term.as_independent(t, as_Add=False)
        groups[shape] = groups.get(shape, ZERO) + scale
    return [scale * shape for shape, scale in groups.items() if scale != 0]


def _opened(expr: sp.Expr, t: sp.Symbol) -> Iterator[sp.Expr]:
    for term in sp.Add.make_args(expr):
        sums = (f for f in sp.Mul.make_args(term) if f.is_Add and f.has(t))
        inner = next((f for f in sums if build.linear(f, t) is None), None)
        if inner is None:
            yield term
        else:
            for part in inner.args:
                yield from _opened(term / inner * part, t)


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


def upper_sum(term: sp.Expr, t: sp.Symbol, first: sp.Expr, region: Assumptions) -> sp.Expr | None:
    """An S with S(t + 1) − S(t) ≥ `term` from `first` on."""
    if term.is_polynomial(t) and sp.degree(term, t) <= _LONGEST_PRODUCT:
        return sp.factor(sp.summation(sp.expand(term), (t, 0, t - 1)))
    found = shifted_powers(term, t)
    if found is None or region.side(found.scale) != 1:
        return ZERO if region.side(term) == -1 else None
    if found.ratio != 1:
        return _geometric(term, found, t, first, region)
    shift = min(found.factors, key=lambda pair: region.side(pair[1]) != -1, default=[ZERO])[0]
    scale = found.scale
    for other, exponent in found.factors:
        if other != shift and region.side((other - shift) * exponent) != -1:
            scale *= _at_least_one(build.power((first + other) / (first + shift), exponent), region)
    degree = found.degree
    if degree != -1 and 0 in region.exact_signs(degree + 1):
        return None
    if region.exact_signs(degree) <= {0, 1}:
        return scale * antiderivative(t + shift, degree)
    if region.exact_signs(degree) <= {0, -1} and region.is_positive(first + shift - 1):
        return scale * antiderivative(t + shift - 1, degree)
    # Over a step, the power changes by no more than this factor.
    slack = _at_least_one(build.power(1 + 1 / (first + shift), -degree), region)
    return scale * slack * antiderivative(t + shift, degree)


def _geometric(
    term: sp.Expr, found: ShiftedPowers, t: sp.Symbol, first: sp.Expr, region: Assumptions
) -> sp.Expr | None:
    falls = all(region.side(exponent) == -1 for _, exponent in found.factors)
    if found.factors and not (falls and region.exact_signs(1 - found.ratio) == POSITIVE):
        return None
    return substitute(term, {t.name: first}) * found.ratio ** (t - first) / (found.ratio - 1)


def _at_least_one(power: sp.Expr, region: Assumptions) -> sp.Expr:
    base, exponent = power.as_base_exp()
    sides = [region.exact_signs(part) for part in (sp.factor(base - 1), exponent)]
    products = {a * b for a in sides[0] for b in sides[1]}
    return power if -1 not in products else ONE if 1 not in products else build.maximum(ONE, power)
