"""Norms, inner products, expectations, probabilities, suprema and unknown functions.

To the rest of the checker such a term is a symbol, whose name is its spelling (`spelling`). Only
the `laws` look inside one. A proof is a list of facts, each by a law or by algebra from earlier
ones, and a step by algebra has a certificate of its own about real numbers. `expansion` has the
identities: bilinearity, linearity, and equal values at equal arguments. `indexed` adds those of
sums, and `sum_laws` has their laws.

>>> from boundcalc.checker.opaque.laws import Ledger
>>> from boundcalc.checker.opaque.statement import OpaqueStatement
>>> from boundcalc.checker.polynomials import Ring
>>> from boundcalc.checker.terms import read_term, write
>>> typed = {"claim": "0 <= norm(u + v)", "assume": [], "values": {}, "nonrandom": []}
>>> typed["domains"] = {"u": "vector", "v": "vector"}
>>> ledger = Ledger(OpaqueStatement.read(typed), Ring())
>>> write(ledger.expansion.scalar(read_term("norm(u - 2*v)**2")))
'norm(u)**2 + 4*norm(v)**2 - 4*inner(u, v)'
"""
