"""What a formula means, found without the reader: by Python's own parser and by mpmath."""

import re

import mpmath
import sympy as sp

_FUNCTIONS = {"sqrt", "log", "exp", "Min", "Max", "Abs", "ceiling", "floor", "pi"}
_OPERATIONS = {
    sp.Add: lambda *terms: mpmath.fsum(terms),
    sp.Mul: lambda *factors: mpmath.fprod(factors),
    sp.Pow: mpmath.power,
    sp.exp: mpmath.exp,
    sp.log: mpmath.log,
    sp.Abs: abs,
    sp.Min: min,
    sp.Max: max,
    sp.ceiling: lambda x: mpmath.ceil(x - 1e-30),
    sp.floor: lambda x: mpmath.floor(x + 1e-30),
}


def python(text):
    """Trusted text in Python syntax, as sympy reads it."""
    words = set(re.findall(r"[A-Za-z]\w*", text)) - _FUNCTIONS
    return sp.sympify(text, {w: sp.Symbol(w, positive=True) for w in words}, rational=True)


def _value(expr, point, largest=1e12):
    if expr.is_Symbol:
        return point[expr.name]
    if not expr.args:
        return mpmath.mpf(expr.evalf(60))
    found = _OPERATIONS[expr.func](*(_value(arg, point, largest) for arg in expr.args))
    if isinstance(found, mpmath.mpc) or not abs(found) < largest:
        raise ArithmeticError
    return found


def same_value(found, wanted):
    """Whether they agree at each of a few points where `wanted` is real and of moderate size."""
    names = sorted(s.name for s in found.free_symbols | wanted.free_symbols)
    with mpmath.workdps(60):
        for scale in ("0.11", "0.93", "2.7"):
            point = {name: mpmath.mpf(scale) * mpmath.log(k + 3) for k, name in enumerate(names)}
            try:
                expected = _value(wanted, point)
            except ArithmeticError:
                continue
            if not mpmath.almosteq(_value(found, point, 1e200), expected, 1e-25, 1e-25):
                return False
    return True
