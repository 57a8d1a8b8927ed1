"""Exact linear programming in log scale, which finds the certificates of dominance.

With the logarithm of each atom as an unknown, "this monomial stays away from 0" is a homogeneous
linear inequality, and "it tends to ∞" a strict one. A fact is a disjunction of such systems.
`search` solves the inequalities taken so far, adds facts that the solution violates, and branches
on a disjunction. A branch is closed by a Farkas certificate: nonnegative multiples of the rows that
add up to 0 > 0. Small systems go to Fourier–Motzkin `elimination`, larger ones to `simplex` first.

With x = log n and y = log m, suppose that nm outgrows n² and m³, and that m ≳ 1. Then y − x > 0,
x − 2y > 0 and y ≥ 0, and the three rows add up to 0 > 0:

>>> from boundcalc.orders.lp.elimination import Row, eliminate, weights
>>> rows = {"n²": {"x": -1, "y": 1}, "m³": {"x": 1, "y": -2}, "m ≳ 1": {"y": 1}}
>>> found = eliminate([Row(row, name != "m ≳ 1", name) for name, row in rows.items()])
>>> sorted(weights(found.contradiction, lambda name, x: rows[name].get(x, 0)).items())
[('m ≳ 1', 1), ('m³', 1), ('n²', 1)]
"""
