"""Random formulas, each beside a plain mpmath function that shares no code with the engines."""

from collections.abc import Callable
from typing import Any, NamedTuple

import mpmath
import sympy as sp
from hypothesis import strategies as st

from boundcalc.expr import symbol

DIGITS = 150


class Sample(NamedTuple):
    expr: sp.Expr
    function: Callable[..., Any]  # of the symbols' values, in order

    def at(self, *point: Any) -> Any:
        with mpmath.workdps(DIGITS):
            return self.function(*map(number, point))


def number(x: Any) -> Any:
    with mpmath.workdps(DIGITS):
        return mpmath.mpf(x.numerator) / x.denominator if hasattr(x, "numerator") else mpmath.mpf(x)


def _step(to_whole: Callable[[Any], Any], x: Any) -> Any:
    """Rounding must not carry log₂ 8 over its jump."""
    return mpmath.nint(x) if abs(x - mpmath.nint(x)) < mpmath.mpf(10) ** -140 * x else to_whole(x)


def _power(f: Sample, p: sp.Rational) -> Sample:
    return Sample(f.expr**p, lambda *x: f.function(*x) ** number(p))


def _unary(name: str, f: Sample) -> Sample:
    u, g = f.expr, f.function
    return {
        "log": lambda: Sample(sp.log(1 + u), lambda *x: mpmath.log1p(g(*x))),
        "log2": lambda: Sample(
            sp.log(1 + u) / sp.log(2), lambda *x: mpmath.log1p(g(*x)) / mpmath.ln2
        ),
        "exp": lambda: Sample(sp.exp(1 / (1 + u)), lambda *x: mpmath.exp(1 / (1 + g(*x)))),
        "ceiling": lambda: Sample(
            sp.ceiling(u, evaluate=False), lambda *x: _step(mpmath.ceil, g(*x))
        ),
        "floor": lambda: Sample(
            1 + sp.floor(u, evaluate=False), lambda *x: 1 + _step(mpmath.floor, g(*x))
        ),
        "abs": lambda: Sample(1 + sp.Abs(u - 3, evaluate=False), lambda *x: 1 + abs(g(*x) - 3)),
    }[name]()


def _binary(name: str, f: Sample, h: Sample) -> Sample:
    symbolic, numeric = {
        "add": (sp.Add, lambda a, b: a + b),
        "multiply": (sp.Mul, lambda a, b: a * b),
        "divide": (lambda a, b: a / b, lambda a, b: a / b),
        "min": (lambda a, b: sp.Min(a, b, evaluate=False), min),
        "max": (lambda a, b: sp.Max(a, b, evaluate=False), max),
    }[name]
    return Sample(symbolic(f.expr, h.expr), lambda *x: numeric(f.function(*x), h.function(*x)))


def formulas(*names: str, steps: bool = True, leaves: int = 5) -> st.SearchStrategy[Sample]:
    """Formulas that are positive wherever their symbols are."""
    symbols = [Sample(symbol(name), lambda *x, i=i: x[i]) for i, name in enumerate(names)]
    ratios = st.builds(sp.Rational, st.integers(1, 40), st.integers(1, 6))
    constants = ratios.map(lambda c: Sample(c, lambda *_: number(c)))
    exponents = st.sampled_from(["-2", "-1", "-1/2", "-2/3", "1/3", "1/2", "2"]).map(sp.Rational)
    unary = ["log", "log2", "exp", "abs"] + ["ceiling", "floor"] * steps
    binary = ["add", "add", "multiply", "divide", "min", "max"]

    def larger(inner: st.SearchStrategy[Sample]) -> st.SearchStrategy[Sample]:
        return (
            st.builds(_binary, st.sampled_from(binary), inner, inner)
            | st.builds(_power, inner, exponents)
            | st.builds(_unary, st.sampled_from(unary), inner)
        )

    atoms = st.sampled_from(symbols)
    shifted = st.builds(_binary, st.sampled_from(["add", "multiply", "divide"]), atoms, constants)
    return larger(st.recursive(atoms | shifted | constants, larger, max_leaves=leaves))
