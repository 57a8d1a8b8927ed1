"""Walkers that need nothing but the table: parts, integrality, derivatives and definitions."""

from collections.abc import Collection
from functools import lru_cache

import sympy as sp

from boundcalc.errors import BoundcalcError, quoted
from boundcalc.expr.node import EVERYWHERE, node_of, operands
from boundcalc.expr.relation import ONE, ZERO

JUMPS = (sp.ceiling, sp.floor)  # Every other node that binds nothing is continuous on its domain.
CORNERS = (sp.Min, sp.Max, sp.Abs)


@lru_cache(maxsize=4096)
def parts(expr: sp.Expr) -> tuple[sp.Expr, ...]:
    """The distinct subformulas, each after those inside it. Refuses a node with no record."""
    inner = (part for arg in operands(expr) for part in parts(arg))
    return (*dict.fromkeys(inner), expr)


def may_jump(expr: sp.Expr) -> bool:
    """False only if it is continuous on its domain. A sum jumps with its limits."""
    return any(part.func in JUMPS or node_of(part).binds for part in parts(expr))


def is_whole(expr: sp.Expr, integers: Collection[sp.Symbol]) -> bool:
    """True only if `expr` is an integer whenever the `integers` are."""
    return expr in integers or node_of(expr).is_whole(expr, lambda part: is_whole(part, integers))


def is_smooth(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether every node around `x` has a derivative."""
    try:
        derivative(expr, x)
    except BoundcalcError:
        return False
    return True


@lru_cache(maxsize=4096)
def derivative(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The derivative by the chain rule. It holds in the interior of the domain of each node."""
    if expr == x or not expr.has(x):
        return ONE if expr == x else ZERO
    terms = []
    for index, arg in enumerate(expr.args):
        if arg.has(x):
            if (partial := node_of(expr).partial(expr, index)) is None:
                raise BoundcalcError(f"{quoted(expr)} has no derivative that is known.")
            terms.append(sp.Mul(partial, derivative(arg, x)))
    return sp.Add(*terms)


@lru_cache(maxsize=4096)
def unfolded(expr: sp.Expr, symbols: tuple[sp.Symbol, ...]) -> sp.Expr:
    """`expr` with each function of one of the `symbols` replaced by its definition, if any.

    A function stays if that would widen its domain: in cosh(log u) the logarithm would cancel.
    """
    if not expr.args or (node := node_of(expr)).binds:
        return expr
    args = tuple(unfolded(arg, symbols) for arg in expr.args)
    expr = expr if args == expr.args else node.build(*args)
    if not expr.has(*symbols) or (definition := node_of(expr).definition(expr)) is None:
        return expr
    lost = set(parts(expr)) - set(parts(definition))
    is_total = all(node_of(part).domain(part, lambda _: False) == EVERYWHERE for part in lost)
    return unfolded(definition, symbols) if is_total else expr
