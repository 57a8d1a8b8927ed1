"""Printing: `layout` orders the terms and factors, and `text` and `latex` spell the result.

>>> from boundcalc.syntax import read_formula, to_latex
>>> print(to_latex(read_formula("lam n^(-1/2)")))
\\frac{\\lambda}{\\sqrt{n}}
"""
