"""Formulas in Python syntax, evaluated by mpmath's intervals without boundcalc or sympy."""

import ast
import operator
from functools import cache

from mpmath import iv, libmp, mp


class Unclear(ArithmeticError):
    """The working precision does not settle the value."""


class Undefined(ArithmeticError):
    """The formula has no real value."""


def ends(x):
    return tuple(map(mp.make_mpf, x._mpi_))


def _log(x):
    low, high = ends(x)
    if low <= 0:
        raise Undefined if high <= 0 else Unclear
    return iv.log(x)


def _exp(x):
    if max(map(mp.mag, ends(x))) > iv.prec - 20:
        raise Unclear
    # mpmath is slow on a huge exponent, so the power of 2 is taken out first.
    twos = libmp.to_int((x / iv.ln2)._mpi_[0])
    rest = x - twos * iv.ln2
    if max(map(abs, ends(rest))) > 2:
        raise Unclear
    return iv.make_mpf(tuple(libmp.mpf_shift(end, twos) for end in iv.exp(rest)._mpi_))


def _divide(x, y):
    low, high = ends(y)
    if low <= 0 <= high:
        raise Undefined if low == high else Unclear
    return x / y


def _power(x, y):
    low, high = ends(y)
    if low == high and abs(low) < 100 and low == int(low):
        return x ** int(low) if low >= 0 else _divide(iv.one, x ** -int(low))
    if low > 0 and ends(x) == (0, 0):
        return x
    return _exp(y * _log(x))


def _sqrt(x):
    low, high = ends(x)
    if low < 0:
        raise Undefined if high < 0 else Unclear
    return iv.sqrt(x)


def _rounding(direction):
    return lambda x: iv.make_mpf(tuple(map(direction, x._mpi_)))


def _extreme(pick):
    return lambda *xs: iv.make_mpf(
        tuple(pick(end)._mpf_ for end in zip(*map(ends, xs), strict=True))
    )


_OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.Pow: _power,
    "sqrt": _sqrt,
    "log": _log,
    "exp": _exp,
    "Abs": abs,
    "floor": _rounding(libmp.mpf_floor),
    "ceiling": _rounding(libmp.mpf_ceil),
    "Min": _extreme(min),
    "Max": _extreme(max),
}
_NUMBERS = {"pi": iv.pi, "e": iv.e}


@cache
def tree(text):
    return ast.parse(text, mode="eval").body


@cache
def names(text):
    found = {node.id for node in ast.walk(tree(text)) if isinstance(node, ast.Name)}
    return frozenset(found - {*_OPERATIONS, *_NUMBERS})


def length(text):
    """How many symbols, numbers and functions are written."""
    return sum(isinstance(node, ast.Name | ast.Constant) for node in ast.walk(tree(text)))


def enclose(node, point):
    match node:
        case ast.Constant(value):
            return iv.mpf(value if isinstance(value, int) else repr(value))
        case ast.Name(name):
            return +_NUMBERS[name] if name in _NUMBERS else point[name]
        case ast.UnaryOp(ast.USub(), operand):
            return -enclose(operand, point)
        case ast.BinOp(left, op, right):
            return _OPERATIONS[type(op)](enclose(left, point), enclose(right, point))
        case ast.Call(ast.Name(name), arguments):
            return _OPERATIONS[name](*(enclose(argument, point) for argument in arguments))
    raise SyntaxError(ast.unparse(node))


def value(text, point):
    """The value, to three digits or better."""
    low, high = ends(enclose(tree(text), point))
    if low != high and not (low * high > 0 and abs(high / low - 1) < 1e-3):
        raise Unclear
    return low


def holds(relation, point, allow_ties=False):
    """Whether one relation holds. With `allow_ties`, sides that agree in all digits are equal."""
    node = tree(relation)
    (op,), (right,) = node.ops, node.comparators
    low, high = ends(enclose(right, point) - enclose(node.left, point))
    if isinstance(op, ast.Gt | ast.GtE):
        low, high = -high, -low
    if low <= 0 <= high:
        strict = isinstance(op, ast.Lt | ast.Gt)
        if low != high and (strict or not allow_ties):
            raise Unclear
        return not strict
    return low > 0 and not isinstance(op, ast.Eq)
