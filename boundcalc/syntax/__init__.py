"""Text to formulas and back.

`read` turns plain text, Unicode and LaTeX into the tokens of one grammar, refuses what has two
readings, and builds the formula through the constructors of `expr`. `print` lays a formula out as
a paper would, and spells that layout in each notation. Whatever is printed reads back the same.

>>> bound = read_formula(r"\\frac{\\log n}{\\sqrt{n}}")
>>> bound == read_formula("log(n) / √n")
True
>>> to_text(bound), to_python(bound)
('log n/√n', 'log(n)/sqrt(n)')
"""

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
