"""Orders of growth: rates, comparisons and tuning, each with a certificate or a counterexample.

To decide f = O(g), uniformly on the region that the assumptions cut out:

1. `rules` brings each side into a normal form of `forms`: a maximum of minima of monomials.
2. In log scale a monomial is a linear function, so dominance is a problem of linear programming.
   `lp` looks for a Farkas certificate, whose multipliers are the weights of an AM–GM inequality.
3. `forms.checker` confirms the certificate in exact arithmetic.
4. If there is none, `paths` looks for a path in the region along which f/g is unbounded.

Symbols that are not variables are constants, and `cell` gives their signs. A step that depends on
such a sign raises `Split`, and `cases` asks again for each sign. A step that no rule covers raises
`Stuck`, and the answer is unknown. `rates`, `comparison`, `sample_size` and `tuning` answer the
questions; `evidence` writes out their certificates and paths.

√(nm) = O(n + m), by AM–GM with equal weights, while nm outgrows n + m:

>>> from boundcalc.expr import symbol
>>> from boundcalc.syntax import read_formula
>>> n, m = symbol("n"), symbol("m")
>>> setting = Setting(variables=(n, m), large=n)
>>> proof = prove_order(read_formula("sqrt(n m)"), n + m, setting)
>>> proof.status, proof.deciding.answer.dominances()[0].mean
('proved', ((m, 1/2), (n, 1/2)))
>>> prove_order(n * m, n + m, setting).reason
'the ratio is unbounded as n → ∞ with m = n'
"""

from boundcalc.orders.rates import OrderProof, find_rate, prove_order
from boundcalc.orders.setting import Setting

__all__ = ["OrderProof", "Setting", "find_rate", "prove_order"]
