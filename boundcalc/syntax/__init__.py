"""Text to formulas and back."""

from boundcalc.syntax.print.latex import to_latex
from boundcalc.syntax.print.layout import terms
from boundcalc.syntax.print.text import to_ascii, to_python, to_text
from boundcalc.syntax.read.reader import read_formula, read_name, read_relations
from boundcalc.syntax.read.scanner import Scope

__all__ = [
    "Scope",
    "read_formula",
    "read_name",
    "read_relations",
    "terms",
    "to_ascii",
    "to_latex",
    "to_python",
    "to_text",
]
