"""Replays a proof of an inequality. Nothing that a search says is believed.

It imports no sympy, no z3 and no engine, and it does not search. Read it in this order:

1. `terms`: syntax trees, and their spelling.
2. `statement`: what is to be shown, from the claim as typed.
3. `polynomials` and `calculus`: exact algebra, derivatives, and intervals.
4. `context`: the facts so far, and the signs and identities that follow from them at sight.
5. `lemmas` and `rules`: the mathematics that a step may use.
6. `opaque/`: norms, expectations and the like, and their laws.
7. `binders/`: sums, products and integrals, and their rules.
8. `replay`: the walk over a certificate.

A step has a `claim`, a `rule` with its `data`, and the `steps` that are its premises. A premise may
hold only `where` further hypotheses do. Here x² + y² − 2xy is (x − y)²:

>>> typed = {"claim": "2*x*y <= x**2 + y**2", "assume": [], "values": {}}
>>> typed["domains"] = {"x": "real", "y": "real"}
>>> proof = {"claim": typed["claim"], "rule": "sum", "data": {"terms": ["(x - y)**2"]}, "steps": []}
>>> check(typed, proof).status
'checked'
>>> check(typed, {**proof, "data": {"terms": ["(x + y)**2"]}}).status
'rejected'
"""

from boundcalc.checker.replay import FORMAT, TRUSTED, Ruling, check

__all__ = ["FORMAT", "TRUSTED", "Ruling", "check"]
