"""Putting formulas in for symbols, through the guarded constructors."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import sympy as sp

from boundcalc import limits
from boundcalc.errors import BoundcalcError, quoted
from boundcalc.expr import build
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.node import node_of
from boundcalc.expr.relation import Relation

Values: TypeAlias = Mapping[Any, sp.Expr]  # By a symbol's name, or by a placeholder itself.
_Formula = TypeVar("_Formula", sp.Expr, Relation)


def substitute(formula: _Formula, values: Values) -> _Formula:
    """Put `values` in for the symbols of those names, all at once.

    Raises Undefined if a part of the formula then has no real value, even one that is
    multiplied by zero.

    >>> from boundcalc.syntax import read_formula
    >>> substitute(read_formula("ceil(log2(n)) x"), {"n": sp.Integer(2**29)})
    29*x
    """
    if not values:
        return formula
    done: dict[sp.Expr, sp.Expr] = {}

    def visit(node: sp.Expr) -> sp.Expr:
        if not node.args:
            return sp.S(values.get(_key(node), node), strict=True) if node.is_Symbol else node
        if node not in done:
            apart = _apart(node)
            args = tuple(map(visit, apart.args))
            done[node] = node if args == apart.args else _rebuilt(node, args, values)
        return done[node]

    if isinstance(formula, Relation):
        return Relation(visit(formula.left), formula.op, visit(formula.right))
    return visit(formula)


def replaced(expr: sp.Expr, parts: Mapping[sp.Expr, sp.Expr]) -> sp.Expr:
    """As sympy's `xreplace`, but through the guarded constructors."""
    if expr in parts or not expr.args:
        return parts.get(expr, expr)
    apart = _apart(expr)
    args = tuple(replaced(arg, parts) for arg in apart.args)
    return expr if args == apart.args else node_of(expr).build(*args)


def _apart(expr: sp.Expr) -> sp.Expr:
    """If `expr` binds a variable, an equal formula whose variable no value can reach or capture."""
    if not node_of(expr).binds or expr.args[0].is_Dummy:
        return expr
    variable, scope, *rest = expr.args
    fresh = sp.Dummy(variable.name, **variable.assumptions0)
    return node_of(expr).build(fresh, replaced(scope, {variable: fresh}), *rest)


def _key(leaf: sp.Symbol) -> str | sp.Dummy:
    return leaf if leaf.is_Dummy else leaf.name


def check_size(size: int) -> None:
    if size > limits.MAX_FORMULA_SIZE:
        raise BoundcalcError(
            f"Written out, the formula has more than {limits.MAX_FORMULA_SIZE:,} parts, which is "
            "the limit. Put a simpler bound in place of a part."
        )


def within_limits(expr: sp.Expr) -> sp.Expr:
    size, depth = build.measure(expr)
    check_size(size)
    if depth > limits.MAX_FORMULA_DEPTH:
        raise BoundcalcError(
            f"Written out, the formula is nested more than {limits.MAX_FORMULA_DEPTH} deep, which "
            "is the limit. Put a simpler bound in place of a part."
        )
    return expr


def _rebuilt(node: sp.Expr, args: tuple[sp.Expr, ...], values: Values) -> sp.Expr:
    try:
        rebuilt = node_of(node).rebuilt(node, args)
    except BoundcalcError as error:
        names = sorted(s.name for s in node.free_symbols if not s.is_Dummy and s.name in values)
        point = ", ".join(f"{name} = {quoted(sp.S(values[name]))}" for name in names)
        shown = re.sub(r"#\d+", "", quoted(node))  # An index goes by its typed name.
        verb = "is undefined" if isinstance(error, Undefined) else "cannot be worked out"
        where = f" at {point}" if point else ""
        raise type(error)(f"{shown} {verb}{where}: {error}.") from None
    return within_limits(rebuilt)
