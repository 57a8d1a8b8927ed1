"""Normal forms of orders, certificates of dominance between them, and the checker.

A monomial is a product of powers of atoms: variables, logarithms and exponentials. Up to a
constant factor a sum is its largest term, so a normal form is a maximum of minima of monomials,
and arithmetic on it is that of the max-times (tropical) semiring: see `monomials`. A `certificate`
proves dominance by contradiction, with Farkas multipliers, and `checker` confirms it in exact
arithmetic. `terms` rearranges sums exactly, before any constant is dropped.

If nm outgrew both n² and m², then (m/n)·(n/m) = 1 would tend to ∞. Other weights prove nothing:

>>> import sympy as sp
>>> from boundcalc.orders.cell import cell_of
>>> from boundcalc.orders.forms.certificate import EPSILON, Certificate, Combination, Inequality
>>> from boundcalc.orders.forms.checker import confirm
>>> from boundcalc.orders.forms.monomials import Mono, greatest, single
>>> n, m = map(Mono.of, sp.symbols("n m", positive=True))
>>> left, right = single(n * m), greatest(single(n**2), single(m**2))
>>> denial = Inequality(m / n, strict=True), Inequality(n / m, strict=True)
>>> def is_confirmed(*weights):
...     proof = Combination(tuple(zip(denial, map(sp.Integer, weights))), EPSILON)
...     return confirm(Certificate(left, right, False, (), (proof,)), cell_of(()).has_sign)
>>> is_confirmed(1, 1), is_confirmed(1, 2)
(True, False)
"""
