"""Global minima: in closed form where the formula is provably unimodal, else by branch and bound.

Branch and bound bisects the box with the least certified lower bound, until that bound is close to
the value at a feasible point. `attainment` tells a minimum from an infimum at an open end.

>>> from boundcalc.expr import symbol
>>> from boundcalc.numerics.minimize.global_minimum import minimise
>>> from boundcalc.numerics.minimize.problem import MinimisationProblem
>>> from boundcalc.syntax import read_formula
>>> best = minimise(MinimisationProblem(read_formula("x log(x)"), (symbol("x"),), (), frozenset()))
>>> round(float(best.lower), 6), round(float(best.value), 6)
(-0.367879, -0.367879)
"""
