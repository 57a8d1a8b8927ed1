"""Where an inequality in one symbol holds.

An expansion settles each end of the axis. From there `sweep` certifies boxes downward until the
verdict changes, which partitions the axis. Exact `breakpoints` decide the points in between.

>>> from boundcalc.expr import symbol
>>> from boundcalc.numerics.thresholds.target import solutions
>>> from boundcalc.syntax import read_formula
>>> solutions(read_formula("n + 100/n"), read_formula("25"), symbol("n"), True, ()).ranges
((5, 20),)
"""
