"""Formulas: the table of nodes, and the constructors and walkers that stand on it.

A formula is a sympy expression whose every node has a record in `nodes/`. The constructors of
`build` simplify only by signs that are certain, and refuse what has no real value. `enclosure`
compiles a formula and evaluates it in interval arithmetic.

>>> from boundcalc.expr import build, enclosure, structure
>>> n = symbol("n")
>>> bound = build.logarithm(n) * power(n, -1)
>>> structure.derivative(bound, n)
-log(n)/n**2 + n**(-2)
>>> enclosure.sign_at(bound, {"n": (2, 10**9)})
1
"""

from boundcalc.expr import nodes, sympy_guards
from boundcalc.expr.build import maximum, minimum, power
from boundcalc.expr.relation import Relation, fresh_symbol, symbol
from boundcalc.expr.substitution import substitute

__all__ = [
    "Relation",
    "fresh_symbol",
    "maximum",
    "minimum",
    "nodes",
    "power",
    "substitute",
    "symbol",
]

sympy_guards.install()
