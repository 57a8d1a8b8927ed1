"""The rules that give a formula its sign and its normal form on a region.

They go by structural recursion: `dispatch` has a rule for each kind of node, and sends sums to
`cancellation`, and logarithms and exponentials to their modules. A rule applies only once its side
condition is proved. For a − b ≍ a that is b ≤ θa with a constant θ < 1, which `ratio_bounds` finds
by linear programming. Where leading terms cancel, `taylor` expands them with a Lagrange remainder,
or `derivatives` integrates the order of the derivative. A part that has a sign but fits no rule
becomes an opaque atom, with the facts known about it.

`region.AsymptoticRegion` is the way in, and the rules call back through `base.BaseRegion`.
`assumptions` turns the assumptions into facts, and `ranges` solves them for one symbol. `display`
and `shorten` turn a normal form back into a formula.

n − d has the order of n where d ≤ n/2, and the leading terms of √(n + 1) − √n cancel:

>>> from boundcalc.expr import symbol
>>> from boundcalc.orders.rules.display import express
>>> from boundcalc.orders.rules.region import AsymptoticRegion
>>> from boundcalc.orders.setting import Setting
>>> from boundcalc.syntax import read_formula, read_relations
>>> n, d = symbol("n"), symbol("d")
>>> region = AsymptoticRegion(Setting((n, d), n, tuple(read_relations("d <= n/2"))))
>>> express(region, region.form(n - d))
n
>>> express(region, region.form(read_formula("sqrt(n + 1) - sqrt(n)")))
1/sqrt(n)
"""
