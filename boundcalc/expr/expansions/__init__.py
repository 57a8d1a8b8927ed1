"""Asymptotic expansions with interval coefficients, which enclose a formula for all t from some t₀.

Each function is expanded by Taylor's formula with Lagrange's remainder, in powers of t, its
logarithms and its exponentials. The sign of the leading coefficient then settles a whole tail.

>>> from boundcalc.expr import symbol
>>> from boundcalc.numerics.tail import limit
>>> from boundcalc.syntax import read_formula
>>> limit(read_formula("t log(1 + 2/t)"), symbol("t"), symbol("t"), whole=False)
2
"""
