"""Closed forms in one unknown, with their constants. Nothing here comes from sympy's `solve`.

Everything rests on one question: where does a formula change its sign (`crossing`)? It is asked on
the interval that the assumptions and the formula's domain leave to the unknown (`line`,
`confinement`). The answer for bound − target is the `boundary` of `solve`, and the answer for a
derivative is the `turning` point of `optimize`. A sign of the other symbols that the assumptions
leave open is taken and reported (`provisos`). `tidying` writes the result as a paper would.

>>> from boundcalc.exact.boundary import boundary
>>> from boundcalc.expr import symbol
>>> from boundcalc.syntax import read_formula, to_text
>>> found = boundary(read_formula("2 exp(-2 n eps^2)"), symbol("delta"), symbol("n"))
>>> found.side, to_text(found.value), [to_text(r) for r in found.provided]
('least', 'log(2/δ)/(2ε²)', ['δ < 2'])
"""
