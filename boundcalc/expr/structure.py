"""The kinds of node in a formula: which are smooth, whatever sympy says, and which are whole."""

import sympy as sp

from boundcalc.errors import BoundcalcError

SMOOTH = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log)
JUMPS = (sp.ceiling, sp.floor)
CORNERS = (sp.Min, sp.Max, sp.Abs)


def is_smooth(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether `x` stands only in sums, products, powers, exponentials and logarithms."""
    if expr.is_Atom or not expr.has(x):
        return True
    return expr.func in SMOOTH and all(is_smooth(arg, x) for arg in expr.args)


def is_whole(expr: sp.Expr, integers: frozenset[sp.Symbol]) -> bool:
    """Whether the form of `expr` shows that it takes integer values only."""
    if expr.is_Integer or expr in integers or expr.func in JUMPS:
        return True
    if expr.is_Pow:
        counts = expr.exp in integers or (expr.exp.is_Integer and expr.exp > 0)
        return bool(counts) and is_whole(expr.base, integers)
    closed = expr.func in (sp.Add, sp.Mul, *CORNERS)
    return closed and all(is_whole(arg, integers) for arg in expr.args)


def require_known(expr: sp.Expr) -> None:
    """Refuse a node that is not of the language, before a walker takes it for one that is."""
    is_leaf = expr.is_Symbol or expr.is_Rational or expr in (sp.E, sp.pi)
    if not is_leaf and expr.func not in (*SMOOTH, *JUMPS, *CORNERS):
        raise BoundcalcError(f"{expr} is not part of the formula language. Bound it by a formula.")
