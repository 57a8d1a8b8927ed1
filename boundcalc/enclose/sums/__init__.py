"""Enclosures of sums, products and integrals, however long their range.

The range is cut into `pieces`, and the piece with the largest error is improved until all are small
(`subdivision`). A few terms are taken one by one (`estimates`). On a longer piece the term has a
Taylor model, a polynomial with a bound on its error (`polynomials`, `models`). Euler–Maclaurin's
formula sums a polynomial exactly, so only that error remains. A product goes through logarithms.
The tail of an infinite range, and the end at which an integrand is singular, are left to
asymptotic expansions. `operators` is what a compiled formula calls.

>>> from boundcalc.expr.enclosure import enclose
>>> from boundcalc.syntax import read_formula
>>> found = enclose(read_formula("sum(1/sqrt(t), t, 1, T)"), {"T": 10**12})
>>> round(float(found), 6), found.is_narrow(45)
(1999998.539646, True)
"""
