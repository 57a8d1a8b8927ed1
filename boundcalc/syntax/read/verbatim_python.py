"""From the user's own sympy expression to a term of the checker, node by node.

The expression is one that `from_python.adopt` has accepted. What sympy did to it before it was
given cannot be undone.

>>> from boundcalc.checker.terms import write
>>> write(verbatim_expression(sp.sqrt(sp.Symbol("lambda") ** 2) - 0.05))
'-0.05 + sqrt(lam**2)'
"""

from fractions import Fraction

import sympy as sp
from sympy.concrete.expr_with_limits import ExprWithLimits

from boundcalc.checker.terms import INFINITY, Term, number
from boundcalc.expr.nodes.binders import Binding
from boundcalc.syntax.read.from_python import decimal_of, operator_of
from boundcalc.syntax.read.reader import read_name
from boundcalc.syntax.read.verbatim import CONSTANTS, numeral

_OPERATIONS = {sp.Add: "+", sp.Mul: "*", sp.Pow: "**", sp.gamma: "Gamma"}


def verbatim_expression(node: sp.Basic) -> Term:
    if node.is_Symbol:
        return CONSTANTS.get(node.name) or read_name(node.name)
    if node.is_Rational:
        return number(Fraction(int(node.p), int(node.q)))
    if node.is_Float:
        return numeral(decimal_of(node))
    if node is sp.E or node is sp.pi:
        return CONSTANTS["e" if node is sp.E else "pi"]
    if node.is_Atom and node.is_infinite:
        return INFINITY if node is sp.oo else ("-", INFINITY)
    if isinstance(node, Binding):
        node = node.doit(deep=False)
    if isinstance(node, ExprWithLimits):
        found = verbatim_expression(node.function)
        for limits in node.limits:
            found = (operator_of(node).spellings[0], found, *map(verbatim_expression, limits))
        return found
    args = [verbatim_expression(arg) for arg in node.args]
    operation = _OPERATIONS.get(node.func, node.func.__name__)
    match operation, args:
        case "*", [("-", 1), factor]:
            return ("-", factor)
        case "**", [base, ("/", 1, 2)]:
            return ("sqrt", base)
        case "log", [argument, base]:
            return ("/", ("log", argument), ("log", base))
    return (operation, *args)
