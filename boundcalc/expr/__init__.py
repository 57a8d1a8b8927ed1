"""Formulas."""

from boundcalc.expr import bounded_powers, certified_signs
from boundcalc.expr.build import maximum, minimum, power
from boundcalc.expr.relation import Relation, fresh_symbol, symbol
from boundcalc.expr.substitution import substitute

__all__ = ["Relation", "fresh_symbol", "maximum", "minimum", "power", "substitute", "symbol"]

bounded_powers.install()
certified_signs.install()
