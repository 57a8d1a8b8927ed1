"""A sum, a product or an integral, compiled: its term, its slopes and its tails."""

from collections.abc import Mapping
from functools import lru_cache

import sympy as sp

from boundcalc.enclose.arithmetic import Value
from boundcalc.enclose.program import Program
from boundcalc.enclose.sums.operators import HIGH, LOW, RangeOperator
from boundcalc.enclose.sums.pieces import End
from boundcalc.errors import BoundcalcError
from boundcalc.expr.node import node_named, node_of
from boundcalc.expr.program import compile_formula
from boundcalc.expr.structure import derivative, parts
from boundcalc.expr.substitution import replaced


def parameters_of(expr: sp.Expr) -> list[sp.Symbol]:
    """The free symbols of the term."""
    index, term, *_ = expr.args
    return sorted(term.free_symbols - {index}, key=lambda x: x.name)


class CompiledBinding(RangeOperator):
    def __init__(self, expr: sp.Expr) -> None:
        index, term, low, high = expr.args
        word = node_of(expr).spellings[0]
        self._expr, self._symbols = expr, parameters_of(expr)
        self.noun = "product" if word == "prod" else word
        self.term, self.index = compile_formula(term), index.name
        self.parameters = tuple(x.name for x in self._symbols)
        self.is_endless = bool(low.is_infinite), bool(high.is_infinite)
        self.is_discrete, self.is_product = word != "integral", word == "prod"

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(expr: sp.Expr) -> "CompiledBinding":
        return CompiledBinding(expr)

    def tail(self, values: Mapping[str, Value], end: End, bits: int) -> Value | None:
        from boundcalc.expr.expansions.sums import tail

        return tail(self, values, end, bits)

    def derivative(self, parameter: str) -> Program | None:
        return _derivative(self._expr, parameter)

    def exactly(self, low: sp.Expr, high: sp.Expr, values: Mapping[str, sp.Expr]) -> sp.Expr:
        index, term, *_ = self._expr.args
        term = replaced(term, {x: values[x.name] for x in self._symbols})
        return node_of(self._expr).build(index, term, low, high)


@lru_cache(maxsize=1024)
def _derivative(expr: sp.Expr, parameter: str) -> Program | None:
    index, term, *limits = expr.args
    named = zip(limits, (LOW, HIGH), strict=True)
    free = expr.func(index, term, *(x if x.is_infinite else sp.Dummy(y) for x, y in named))
    x, *others = (x for x in parameters_of(expr) if x.name == parameter)
    try:
        return None if others else compile_formula(_under_the_sign(free, x))
    except BoundcalcError:
        return None


def _under_the_sign(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The derivative of a binding in a symbol of its term."""
    index, term, low, high = expr.args
    if low.has(x) or high.has(x):
        raise BoundcalcError("a sum jumps with its limits")
    inner = {part: sp.Dummy(real=True) for part in parts(term) if node_of(part).binds}
    flat, back = term.xreplace(inner), {name: part for part, name in inner.items()}
    through = (derivative(flat, y) * _under_the_sign(p, x) for y, p in back.items() if p.has(x))
    rate = sp.Add(derivative(flat, x), *through).xreplace(back)
    if node_of(expr) is not node_named("prod"):
        return expr.func(index, rate, low, high)
    adding = node_named("sum")
    assert adding
    return expr * adding.head(index, rate / term, low, high)
