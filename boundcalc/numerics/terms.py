"""A formula as a sum of terms."""

import itertools
import math
from collections.abc import Callable

import sympy as sp

from boundcalc.expr.enclosure import constant_sign

_MOST_TERMS = 64  # A product that would give more stays whole.


def split_terms(expr: sp.Expr) -> list[sp.Expr]:
    """The terms that a reader sees: e(a + b) has two, but (n − 1)a and (2 + log T)a have one."""

    def is_plain(total: sp.Expr) -> bool:
        return not any(t.is_number or t.could_extract_minus_sign() for t in total.args)

    terms = [sp.Mul(*factors) for factors in _products(expr, is_plain)]
    return list(sp.Add.make_args(sp.Add(*terms)))


def difference(right: sp.Expr, left: sp.Expr) -> sp.Expr:
    """`right − left` with like terms collected, so that what the two share cancels exactly.

    A term that cancels stays, times zero: the result is defined only where both sides are.
    """
    weights: dict[sp.Expr, list[sp.Expr]] = {}
    for sign, side in ((sp.S.One, right), (sp.S.NegativeOne, left)):
        for factors in _products(side, lambda total: bool(total.free_symbols)):
            shape = sp.Mul(*(f for f in factors if f.free_symbols))
            weight = sp.Mul(sign, *(f for f in factors if not f.free_symbols))
            weights.setdefault(shape, []).append(weight)
    terms = []
    for shape, parts in weights.items():
        weight = sp.Add(*parts)
        if len(parts) > 1 and constant_sign(weight) == 0:
            weight = sp.S.Zero
        factors = [*sp.Mul.make_args(weight), *sp.Mul.make_args(shape)]
        terms.append(sp.Mul(*factors, evaluate=False))
    return sp.Add(*terms, evaluate=False)


def _products(expr: sp.Expr, opens: Callable[[sp.Expr], bool]) -> list[list[sp.Expr]]:
    """The factors of each term, after multiplying out the sums that `opens` accepts."""
    if expr.is_Add:
        return [factors for term in expr.args for factors in _products(term, opens)]
    if not expr.is_Mul:
        return [[expr]]
    choices = [_products(f, opens) if f.is_Add and opens(f) else [[f]] for f in expr.args]
    if math.prod(map(len, choices)) > _MOST_TERMS:
        return [list(expr.args)]
    return [list(itertools.chain(*chosen)) for chosen in itertools.product(*choices)]
