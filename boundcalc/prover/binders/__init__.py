"""Inequalities with sums, products and integrals of explicit terms.

The `search` takes each out of the claim, for one of its `bounds`: a closed form from `primitives`
or from the `standard` table, an integral, the claim itself by induction, or those of one of the
`majorants` of its term. `estimates` at the points of a `scope` choose among them, and the `plans`
that are left become certificates for the checker. A `refutation` is a point at which enclosures
confirm that the claim fails, so a step that fails refutes nothing.

>>> from boundcalc.facts import Assumptions
>>> from boundcalc.prover import decide_checked
>>> from boundcalc.syntax import read_relations
>>> (claim,) = read_relations("sum(1/t^2, t, 1, inf) <= 2")
>>> decide_checked(claim, Assumptions()).certificate.ruling.status
'checked'
"""
