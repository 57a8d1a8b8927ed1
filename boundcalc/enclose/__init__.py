"""Interval arithmetic, and the other kinds of number on which a compiled formula runs.

A formula is compiled to straight-line code (`program`) that calls the methods of a kind of number.
`arithmetic` rounds outward and stays exact on rationals, so its result holds every true value.
`slopes` is tighter on small boxes, `doubles` is quick on arrays but certifies nothing, and
`bisection` cuts ranges for branch and bound. `sums` encloses sums, products and integrals.

log x on [1, 2] lies in [0, 0.70], and 1/x on [0, 2] is flagged as possibly undefined:

>>> from fractions import Fraction
>>> from boundcalc.enclose.arithmetic import Arithmetic
>>> from boundcalc.enclose.interval import Interval
>>> a = Arithmetic(53)
>>> found = Interval(a.log(a.span(Fraction(1), Fraction(2))))
>>> found.lower, round(float(found.upper), 6), a.partial
(Fraction(0, 1), 0.693147, False)
>>> Interval(a.divide(Fraction(1), a.span(Fraction(0), Fraction(2)))).upper, a.partial
(inf, True)
"""
