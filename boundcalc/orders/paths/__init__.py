"""Paths to infinity inside a region: counterexamples, and proofs that a region is not empty.

A path gives each variable as a formula in one parameter t → ∞. The method is guess and check.
`candidates` reads the exponents of t, log t and log log t off a solution of the linear program that
denies the claim. `scaling` looks for constant factors with which the assumptions hold as written.
`search` puts the path into the original formulas, and accepts it only if their ratio is proved to
be unbounded. `whole` checks that the integer symbols can be integers along it.

d log n is not O(d log(n/d)), since d may be a constant fraction of n:

>>> from boundcalc.expr import symbol
>>> from boundcalc.orders.paths.search import open_region, refuting_path
>>> from boundcalc.orders.setting import Setting
>>> from boundcalc.syntax import read_formula, read_relations
>>> n, d = symbol("n"), symbol("d")
>>> region = open_region(Setting((n, d), n, tuple(read_relations("1 <= d <= n/2"))))
>>> left, right = read_formula("d log(n)"), read_formula("d log(n/d)")
>>> refuting_path(region, left, right, (region.form(left), region.form(right))).values
{'n': n, 'd': n/4}
"""
