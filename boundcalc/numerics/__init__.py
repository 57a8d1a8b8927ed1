"""Numbers with certificates: thresholds, solutions and minima."""

from boundcalc.facts.domain import having_values
from boundcalc.numerics.arrays import evaluate_array
from boundcalc.numerics.minimize.closed_form import ClosedForm, closed_form
from boundcalc.numerics.thresholds.least_integer import least_from

__all__ = ["ClosedForm", "closed_form", "evaluate_array", "having_values", "least_from"]
