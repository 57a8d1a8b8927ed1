"""Numbers and sympy expressions from Python, made into formulas of the language."""

import numbers
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any, cast

import sympy as sp
from sympy.concrete.expr_with_limits import ExprWithLimits

from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.build import MinusOneTo
from boundcalc.expr.node import nodes
from boundcalc.expr.nodes.binders import Binding, Operator
from boundcalc.expr.relation import Relation, symbols_of
from boundcalc.expr.substitution import within_limits
from boundcalc.syntax.read.builder import NUMBERS, check_typed_power, signs_used
from boundcalc.syntax.read.reader import NO_SCOPE, read_formula, read_name
from boundcalc.syntax.read.scanner import Scope


def adopt(given: object, scope: Scope = NO_SCOPE) -> sp.Expr:
    """Symbols are matched by name, and a float means its shortest decimal.

    >>> adopt(0.05), adopt(sp.Symbol("lambda") ** 0.5)
    (1/20, sqrt(lam))
    """
    if not isinstance(given, sp.Basic):
        is_wrapped = getattr(given, "shape", None) == ()  # As in numpy.array(4).
        return _number(cast(Any, given)[()] if is_wrapped else given)
    done: dict[sp.Basic, sp.Expr] = {}

    def visit(node: sp.Basic) -> sp.Expr:
        if isinstance(node, Binding | ExprWithLimits):
            return _bound(node.doit(deep=False) if isinstance(node, Binding) else node, scope)
        if node not in done:
            args = list(map(visit, node.args))
            done[node] = _rebuilt(node, args) if args else _leaf(node, scope)
        return done[node]

    try:
        return visit(within_limits(given))
    except RecursionError:
        raise BoundcalcError("The expression is nested too deep to be used.") from None


def operator_of(given: sp.Basic) -> Operator:
    """The record of sympy's Sum, Product or Integral."""
    return next(x for x in nodes() if isinstance(x, Operator) and x.adopts is given.func)


def _bound(given: sp.Basic, scope: Scope) -> sp.Expr:
    index, body, low, high, inside = _opened(given, scope)
    return operator_of(given).build(index, adopt(body, inside), low, high)


def _opened(given: sp.Basic, scope: Scope) -> tuple[sp.Symbol, sp.Basic, sp.Expr, sp.Expr, Scope]:
    """The outermost index, the term as given, the adopted limits, and the scope of the term."""
    *inner, outer = given.limits
    if len(outer) != 3:
        raise BoundcalcError(f"{given} needs both its limits.")
    record, name = operator_of(given), read_name(outer[0].name)
    low, high = (x if x in (sp.oo, -sp.oo) else adopt(x, scope) for x in outer[1:])
    if name in {x.name for x in symbols_of(low, high)}:
        raise BoundcalcError(f"In {given}, {name} is the index, so it cannot stand in a limit.")
    inside = replace(scope, signs={**scope.signs, name: record.index_signs(low, high)})
    body = given.function.replace(
        lambda x: x.is_Pow and x.base.is_negative and x.exp.has(outer[0]),
        lambda x: MinusOneTo(x.exp) * (-x.base) ** x.exp,
    )
    return inside.symbol(name), given.func(body, *inner) if inner else body, low, high, inside


def _guards_inside(given: sp.Basic, scope: Scope) -> Iterator[sp.Expr]:
    """One that holds the index gives way to those on the limits and symbols that gave its sign."""
    index, body, low, high, inside = _opened(given, scope)
    ends = (low,) if operator_of(given).is_discrete else (low, high)
    for guard in guards_of(body, inside):
        yield from signs_used(guard, index, ends) if guard.has(index) else (guard,)


def guards_of(given: object, scope: Scope = NO_SCOPE) -> tuple[sp.Expr, ...]:
    """The guards for each |u| or √(u²) that becomes u once the symbols are positive."""
    if not isinstance(given, sp.Basic) or all(x.is_positive for x in given.free_symbols):
        return ()
    guards: list[sp.Expr] = []
    walk = sp.preorder_traversal(given)
    for node in walk:
        if isinstance(node, Binding | ExprWithLimits):
            walk.skip()
        if isinstance(node, ExprWithLimits):
            guards += _guards_inside(node, scope)
        if node.func is sp.Abs:
            guards += build.sign_guards(adopt(node, scope))
        elif node.is_Pow and not node.exp.is_Integer:
            guards += build.sign_guards(adopt(node, scope), adopt(node.base, scope))
    return tuple(dict.fromkeys(guards))


def adopt_relation(given: sp.Basic, scope: Scope = NO_SCOPE) -> Relation:
    if not isinstance(given, sp.Rel):
        raise BoundcalcError(f"{given} is not an assumption. Write one like 'n >= 2'.")
    ordered = given.reversed if given.rel_op.startswith(">") else given
    left, right = adopt(ordered.lhs, scope), adopt(ordered.rhs, scope)
    if ordered.rel_op == "!=":
        return Relation(sp.S.Zero, "<", build.absolute(build.add([left, -right])))
    return Relation(left, ordered.rel_op, right)


def decimal_of(node: sp.Float) -> str:
    """The decimal that a float of sympy means: the shortest, if it is a float of Python."""
    return str(float(node) if sp.Float(float(node)) == node else node)


def as_given(given: object, adopted: sp.Expr) -> sp.Basic | Decimal:
    """What to keep for the checker of something that has been `adopted`."""
    if isinstance(given, sp.Basic):
        return given
    return Decimal(str(given)) if isinstance(given, float | Decimal) else adopted


def _number(given: object) -> sp.Expr:
    if isinstance(given, bool) or not isinstance(given, numbers.Real | Decimal):
        raise BoundcalcError(
            f"Something of type {type(given).__name__} is not a formula. Give a real number, a "
            "text, a result or a sympy expression."
        )
    if isinstance(given, numbers.Rational):
        return build.add([sp.Rational(int(given.numerator), int(given.denominator))])
    if not Decimal(str(given)).is_finite():
        raise BoundcalcError(f"{given} is not a finite number.")
    return read_formula(str(given))


def _leaf(node: sp.Basic, scope: Scope) -> sp.Expr:
    if node.is_Symbol:
        return NUMBERS.get(node.name) or scope.symbol(read_name(node.name))
    if node.is_Float:
        return read_formula(decimal_of(node))
    if node.is_Rational or node in NUMBERS.values():
        return build.add([node])
    raise BoundcalcError(f"The expression holds {node}, which is not a finite real number.")


def _rebuilt(node: sp.Basic, args: list[sp.Expr]) -> sp.Expr:
    record = next((record for record in nodes() if node.func in (record.head, record.adopts)), None)
    if record is None:
        known = ", ".join(each.head.__name__ for each in nodes() if each.spellings)
        raise BoundcalcError(
            f"{type(node).__name__} is not supported. A formula is made of +, *, **, {known}."
        )
    try:
        if node.is_Pow:
            check_typed_power(*args)
        if node.func is sp.log and len(args) == 2:  # Left unevaluated, with its base.
            above, below = map(build.logarithm, args)
            return build.multiply([above, build.power(below, sp.S.NegativeOne)])
        return record.build(*args)
    except BoundcalcError as error:
        raise BoundcalcError(f"The expression cannot be used: {error}.") from None
