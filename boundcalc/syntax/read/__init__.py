"""Reading a formula. The text is never run as code.

`source` strips the typesetting, `lexer` makes tokens, `binders` settles how far each sum reaches,
`grammar` parses them, `ambiguity` refuses what has two readings, and `builder` makes the formula.
For the checker, `verbatim` makes a term of the same tree, in which nothing is simplified.

>>> from boundcalc.syntax import read_formula
>>> read_formula("2Lγ log n")
2*L*gamma*log(n)
"""
