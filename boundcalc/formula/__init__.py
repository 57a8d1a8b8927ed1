"""Text to sympy and back."""

from boundcalc.formula import bounded_powers, certified_signs
from boundcalc.formula.build import maximum, minimum, power
from boundcalc.formula.layout import terms
from boundcalc.formula.printers import to_ascii, to_python, to_text
from boundcalc.formula.printers_latex import to_latex
from boundcalc.formula.reader import read_formula, read_name, read_relations
from boundcalc.formula.relation import Relation, fresh_symbol, symbol
from boundcalc.formula.scanner import Scope
from boundcalc.formula.substitution import substitute

__all__ = [
    "Relation",
    "Scope",
    "fresh_symbol",
    "maximum",
    "minimum",
    "power",
    "read_formula",
    "read_name",
    "read_relations",
    "substitute",
    "symbol",
    "terms",
    "to_ascii",
    "to_latex",
    "to_python",
    "to_text",
]

bounded_powers.install()
certified_signs.install()
