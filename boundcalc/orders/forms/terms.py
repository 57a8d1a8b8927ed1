"""Exact rearrangements of a sum."""

from collections.abc import Callable, Iterable

import sympy as sp

from boundcalc import limits
from boundcalc.orders.forms.monomials import TooManyTerms

IsConstant = Callable[[sp.Expr], bool]

_HIGHEST_POWER_MULTIPLIED_OUT = 8


def split(term: sp.Expr, is_constant: IsConstant) -> tuple[sp.Expr, sp.Expr]:
    """A product as its constant factor and the rest."""
    factors = sp.Mul.make_args(term)
    constant = [f for f in factors if is_constant(f)]
    if not constant:
        return sp.S.One, term
    return sp.Mul(*constant), sp.Mul(*(f for f in factors if not is_constant(f)))


def collected(terms: Iterable[sp.Expr], is_constant: IsConstant) -> list[sp.Expr]:
    """The terms, with those that differ in a constant factor alone added up."""
    coefficients: dict[sp.Expr, list[sp.Expr]] = {}
    for term in terms:
        coefficient, rest = split(term, is_constant)
        coefficients.setdefault(rest, []).append(coefficient)
    sums = ((sp.Add(*parts), rest) for rest, parts in coefficients.items())
    return [sp.Mul(coefficient, rest) for coefficient, rest in sums if coefficient != 0]


def distributed(expr: sp.Expr, is_constant: IsConstant) -> list[sp.Expr]:
    """The terms of `expr` multiplied out. Constants and the insides of functions stay whole."""
    return collected(_distributed(expr, is_constant), is_constant)


def _distributed(expr: sp.Expr, is_constant: IsConstant) -> list[sp.Expr]:
    if is_constant(expr):
        return [expr]
    if expr.is_Add:
        return [part for term in expr.args for part in _distributed(term, is_constant)]
    factors = sp.Mul.make_args(expr)
    sums = [f for f in factors if _opens(f) and not is_constant(f)]
    terms = [sp.Mul(*(f for f in factors if f not in sums))] if sums else [expr]
    for factor in sums:
        base, exponent = factor.as_base_exp()
        parts = _distributed(base, is_constant)
        for _ in range(exponent):
            if len(terms) * len(parts) > limits.MAX_EXPANDED_TERMS:
                raise TooManyTerms
            # A product such as √(n + 1)·√(n + 1) turns back into a sum.
            products = (sp.Mul(term, part) for term in terms for part in parts)
            opened = (piece for product in products for piece in _distributed(product, is_constant))
            terms = collected(opened, is_constant)
    return terms


def _opens(factor: sp.Expr) -> bool:
    base, exponent = factor.as_base_exp()
    return bool(
        base.is_Add and exponent.is_Integer and 0 < exponent <= _HIGHEST_POWER_MULTIPLIED_OUT
    )


def over_common_denominator(
    terms: list[sp.Expr], is_constant: IsConstant
) -> tuple[list[sp.Expr], sp.Expr]:
    """The terms of the numerator, and the denominator, once no term divides by a sum."""
    powers: dict[sp.Expr, sp.Expr] = {}
    for factor in (f for term in terms for f in sp.Mul.make_args(term)):
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_Rational and exponent < 0 and not is_constant(base):
            powers[base] = max(powers.get(base, sp.S.Zero), -exponent)
    if not powers:
        return terms, sp.S.One
    factors = [base**exponent for base, exponent in powers.items()]
    cleared = (part for term in terms for part in _distributed(sp.Mul(term, *factors), is_constant))
    return collected(cleared, is_constant), sp.Mul(*factors)
