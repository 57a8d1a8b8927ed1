"""The orders of sums, products and integrals, as elementary formulas that the other rules take.

Before a search starts, `estimates` puts such a formula in the place of each of them, wherever a
constant factor does not matter. The index becomes one more variable of the region (`spans`), so
the term gets a normal form that is uniform in it, and `summation` adds that up:

- `blocks`: powers and logarithms change by a bounded factor on each dyadic block, and the blocks
  make geometric series.
- `laplace`: an exponential factor confines the sum to a window at one end.

`products` takes logarithms. An exponent is needed up to a bounded error, and `euler_maclaurin`
gives that.

>>> from boundcalc.expr import symbol
>>> from boundcalc.orders import Setting, find_rate
>>> from boundcalc.syntax import read_formula
>>> T = symbol("T")
>>> cases = find_rate(read_formula("sum(t^-a, t, 1, T)"), Setting((T,), T))
>>> [case.answer.rate for case in cases]
[T**(1 - a), log(T), 1]
"""
