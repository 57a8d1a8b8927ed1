"""Numbers with certificates: values, thresholds, solutions and minima.

Floating point only proposes. A bounded range is settled by interval arithmetic on boxes, and an
unbounded one by an asymptotic expansion with a certified remainder (`tail`). `thresholds`
finds where an inequality in one symbol holds, and `minimize` finds a global minimum. Other symbols
are first eliminated from the assumptions (`projection`).

log n/√n stays at or below 1/100 from this n on:

>>> from boundcalc.expr import symbol
>>> from boundcalc.syntax import read_formula
>>> least_from(read_formula("log(n)/sqrt(n)"), read_formula("1/100"), symbol("n"), strict=False)
2122265
"""

from boundcalc.facts.domain import having_values
from boundcalc.numerics.arrays import evaluate_array
from boundcalc.numerics.minimize.closed_form import ClosedForm, closed_form
from boundcalc.numerics.thresholds.least_integer import least_from

__all__ = ["ClosedForm", "closed_form", "evaluate_array", "having_values", "least_from"]
