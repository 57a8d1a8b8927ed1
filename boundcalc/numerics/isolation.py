"""An inequality solved for one symbol, by undoing the monotone functions around it."""

from dataclasses import dataclass

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.relation import Relation
from boundcalc.numerics.powers import Facts, Limit, powers_of


@dataclass(frozen=True)
class Solved:
    """The inequality holds just where the symbol is within `limit`, if any, and `needs` hold."""

    limit: Limit | None
    needs: tuple[Relation, ...] = ()


def isolate(slack: sp.Expr, strict: bool, x: sp.Symbol, facts: Facts) -> Solved | None:
    """`slack >= 0`, or `> 0`, solved for x with proved signs only; None if that fails.

    >>> n, x = sp.symbols("n x", positive=True)
    >>> isolate(n - 2 * sp.log(x), False, x, Facts()).limit
    Limit(value=exp(n/2), is_upper=True, strict=False)
    """
    try:
        return _undo(slack, Limit(sp.S.Zero, False, strict), x, facts)
    except BoundcalcError:  # A number too long to write out, or a node that is not known.
        return None


def _undo(expr: sp.Expr, limit: Limit, x: sp.Symbol, facts: Facts) -> Solved | None:
    """Turn a limit on `expr` into one on x."""
    if expr == x:
        return Solved(limit)
    inner = [arg for arg in expr.args if arg.has(x)]
    if len(inner) != 1:
        return _by_powers(expr, limit, x, facts)
    rest = [arg for arg in expr.args if not arg.has(x)]
    value, rises = limit.value, True
    needs: tuple[Relation, ...] = ()
    if expr.is_Add:
        value -= build.add(rest)
    elif expr.is_Mul:
        low, high = facts.proved(factor := build.multiply(rest))
        if low != high or not low:
            return None
        value, rises = value / factor, low > 0
    elif expr.func is sp.log and facts.proved(inner[0]) == (1, 1):
        value = build.exponential(value)
    elif expr.func is sp.exp or (expr.is_Pow and facts.proved(expr.base) == (1, 1)):
        low, high = facts.proved(value)
        if high <= 0 and not limit.is_upper:
            return Solved(None)
        if low <= 0 and not limit.is_upper:
            return None
        needs = () if low > 0 else (Relation(sp.S.Zero, "<", value),)
        inverse = _inverse_of_power(expr, value, x, facts)
        if inverse is None:
            return None
        value, rises = inverse
    else:
        return None
    found = _undo(inner[0], Limit(value, limit.is_upper == rises, limit.strict), x, facts)
    return found and Solved(found.limit, (*needs, *found.needs))


def _inverse_of_power(
    power: sp.Expr, value: sp.Expr, x: sp.Symbol, facts: Facts
) -> tuple[sp.Expr, bool] | None:
    """The base or exponent at which `power` has a positive `value`, and whether it rises there."""
    base, exponent = (sp.E, power.exp) if power.func is sp.exp else power.args
    slope = exponent if base.has(x) else build.logarithm(base)
    low, high = facts.proved(slope)
    if low != high or not low:
        return None
    if base.has(x):
        return build.power(value, 1 / slope), low > 0
    return build.multiply([build.logarithm(value), 1 / slope]), low > 0


def _by_powers(expr: sp.Expr, limit: Limit, x: sp.Symbol, facts: Facts) -> Solved | None:
    """Two powers of x become one, when the inequality is divided by the other."""
    terms = powers_of(expr - limit.value, x)
    if terms is None or len(terms) != 2:
        return None
    for (e, c), (f, d) in (terms.items(), reversed(terms.items())):
        low, high = facts.proved(c)
        if low == high != 0:
            moved = Limit(-d / c, limit.is_upper == (low > 0), limit.strict)
            return _undo(build.power(x, e - f), moved, x, facts)
    return None
