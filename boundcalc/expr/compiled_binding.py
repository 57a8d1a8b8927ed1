"""A sum, a product or an integral, compiled: its term, its slopes and its tails."""

import math
from collections.abc import Mapping
from functools import lru_cache

import sympy as sp

from boundcalc.enclose.arithmetic import Arithmetic, Diverges, Value, signs, to_fraction
from boundcalc.enclose.program import Program
from boundcalc.enclose.sums.estimates import End, parity_name, value_of
from boundcalc.enclose.sums.operators import HIGH, LOW, RangeOperator
from boundcalc.errors import BoundcalcError
from boundcalc.expr.enclosure import PRECISION
from boundcalc.expr.node import node_named, node_of
from boundcalc.expr.nodes.alternation import by_parity
from boundcalc.expr.program import compile_formula
from boundcalc.expr.structure import derivative, parts
from boundcalc.expr.substitution import replaced


def _parameters(expr: sp.Expr) -> list[sp.Symbol]:
    """The free symbols of the term."""
    index, term, *_ = expr.args
    return sorted(term.free_symbols - {index}, key=lambda x: x.name)


class CompiledBinding(RangeOperator):
    def __init__(self, expr: sp.Expr) -> None:
        index, term, low, high = expr.args
        word = node_of(expr).spellings[0]
        self._expr, self.symbols = expr, _parameters(expr)
        self.noun = "product" if word == "prod" else word
        self.term, self.index = compile_formula(term), index.name
        self.parameters = tuple(x.name for x in self.symbols)
        self.is_endless = bool(low.is_infinite), bool(high.is_infinite)
        self.is_discrete, self.is_product = word != "integral", word == "prod"
        signed = by_parity(term, index, sp.Symbol(parity_name(self.index), real=True))
        self.alternating = (
            None if signed is None or not self.is_discrete else compile_formula(signed)
        )

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(expr: sp.Expr) -> "CompiledBinding":
        return CompiledBinding(expr)

    def tail(self, values: Mapping[str, Value], end: End, bits: int) -> Value | None:
        """Where the term is monotone in the parameters, it is between its values at two corners."""
        from boundcalc.expr.expansions.sums import tail

        corners = self._corners(values, end)
        if corners is None:
            return tail(self, values, end, bits)
        found, errors = [], []
        for corner in corners:
            try:
                found.append(tail(self, corner, end, bits))
            except Diverges as error:
                errors.append(error)
        if len(errors) == 2 and errors[0].sign == errors[1].sign:
            raise errors[0]
        if errors or found[0] is None or found[1] is None:
            return None
        return Arithmetic(PRECISION + bits).hull(found[0], found[1])

    def _corners(self, values: Mapping[str, Value], end: End) -> list[dict[str, Value]] | None:
        """Those with the least and the greatest term, if a parameter has a range."""
        a, corners = Arithmetic(PRECISION), [dict(values), dict(values)]
        if self.is_product or self.alternating or end.pole is not None or end.side < 0:
            return None
        box = {
            **{k: a.rounded(x) for k, x in values.items()},
            self.index: a.span(end.start, value_of(math.inf)),
        }
        try:
            for x in self.symbols:
                if isinstance(value := values[x.name], tuple):
                    rate = compile_formula(derivative(self._expr.args[1], x)).run(a, box)
                    low, high = signs(rate)
                    least, most = map(to_fraction, value if low >= 0 else value[::-1])
                    if low < 0 < high or least is None or most is None:
                        return None
                    corners[0][x.name], corners[1][x.name] = least, most
            self.term.run(a, box)
        except BoundcalcError:
            return None
        return None if a.partial or corners[0] == corners[1] else corners

    def derivative(self, parameter: str) -> Program | None:
        return _derivative(self._expr, parameter)

    def exactly(self, low: sp.Expr, high: sp.Expr, values: Mapping[str, sp.Expr]) -> sp.Expr:
        index, term, *_ = self._expr.args
        term = replaced(term, {x: values[x.name] for x in self.symbols})
        return node_of(self._expr).build(index, term, low, high)


@lru_cache(maxsize=1024)
def _derivative(expr: sp.Expr, parameter: str) -> Program | None:
    index, term, *limits = expr.args
    named = zip(limits, (LOW, HIGH), strict=True)
    free = expr.func(index, term, *(x if x.is_infinite else sp.Dummy(y) for x, y in named))
    x, *others = (x for x in _parameters(expr) if x.name == parameter)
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
