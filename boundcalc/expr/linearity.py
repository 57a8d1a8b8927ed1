"""Factors that are free of the index, taken out of a sum or an integral."""

from functools import lru_cache

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.node import is_met, node_named, node_of
from boundcalc.expr.relation import ONE
from boundcalc.expr.structure import parts


@lru_cache(maxsize=1024)
def factored_out(expr: sp.Expr, is_finite_sum: bool) -> sp.Expr:
    """An equal formula with the same domain, in which fewer symbols stand in the term.

    Only a finite sum is cut up, or gives up a factor that may be 0 or negative.

    >>> from boundcalc.syntax import read_formula
    >>> factored_out(read_formula("sum(eta^2/t + 1/T, t, 1, T)"), True)
    eta**2*sum(1/t, t, 1, T) + sum(1, t, 1, T)/T
    """
    index, term, low, high = expr.args
    groups: dict[sp.Expr, list[sp.Expr]] = {}
    for each in sp.Add.make_args(term) if is_finite_sum else (term,):
        outside, inside = [], []
        for factor in (x for f in sp.Mul.make_args(each) for x in _apart(f, index)):
            if is_finite_sum and (quotient := _as_quotient(factor, expr)):
                outside.append(quotient[0])
                inside.append(1 / quotient[1])
                continue
            is_free = factor.free_symbols and index not in factor.free_symbols
            can_leave = (
                is_free and _has_value(factor) and (is_finite_sum or build.sign(factor) == 1)
            )
            (outside if can_leave else inside).append(factor)
        groups.setdefault(sp.Mul(*outside), []).append(sp.Mul(*inside) if outside else each)
    if [*groups] == [ONE]:
        return expr
    made = (x * expr.func(index, sp.Add(*terms), low, high) for x, terms in groups.items())
    return sp.Add(*made)


def _apart(factor: sp.Expr, index: sp.Symbol) -> tuple[sp.Expr, ...]:
    """r^(T − t) as r^T and r^(−t), and (t/T)^c as t^c and T^(−c), unless c would be in both."""
    base, exponent = factor.as_base_exp()
    if index not in factor.free_symbols or exponent == 1 or build.sign(base) != 1:
        return (factor,)
    if index not in base.free_symbols:
        free, bound = _split(sp.Add, sp.expand_mul(exponent, deep=False), index)
        pairs = (base, free), (base, bound)
    else:
        free, bound = _split(sp.Mul, base, index)
        pairs = (free, exponent), (bound, exponent)
        if index in exponent.free_symbols or build.sign(free) != 1:
            return (factor,)
    outer, inner = (x.free_symbols | y.free_symbols for x, y in pairs)
    is_simpler = inner == {index} or any(x.is_Dummy for x in outer - inner)
    if not (free.free_symbols and is_simpler):
        return (factor,)
    return tuple(build.power(*pair) for pair in pairs)


def _as_quotient(factor: sp.Expr, outer: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """In a sum over t ≤ T, a product of positive factors from t + 1 to T is P(T)/P(t)."""
    index, _, first, last = outer.args
    if node_of(factor) is not node_named("prod"):
        return None
    k, term, low, high = factor.args
    shift, room = low - index, high - last
    is_nested = shift.is_Integer and first.is_Integer and room.is_Integer and room >= shift - 1
    if not (is_nested and high.free_symbols and term.free_symbols <= {k}):
        return None
    try:
        found = enclose(term, {k.name: (first + shift, sp.oo)})
    except BoundcalcError:
        return None
    if found.partial or found.sign != 1:
        return None
    return factor.func(k, term, first + shift, high), factor.func(k, term, first + shift, low - 1)


def _split(head: type[sp.Expr], expr: sp.Expr, index: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    args = head.make_args(expr)
    bound = [x for x in args if index in x.free_symbols]
    return head(*(x for x in args if x not in bound)), head(*bound)


def _has_value(expr: sp.Expr) -> bool:
    """By declared signs alone. An empty sum is 0 even if its term has no value."""
    domains = (node_of(part).domain(part, lambda _: False) for part in parts(expr))
    return all(is_met(ways, build.evident_signs) for ways in domains)
