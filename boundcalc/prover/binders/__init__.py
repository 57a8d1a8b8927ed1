"""Inequalities with sums, products and integrals of explicit terms.

The `search` takes each out of the claim, by one of the `eliminations`: for its `relations` to
others, or for one of the `bounds` that the `methods` give, from `primitives` and `majorants` of its
term. `estimates` at the points of a `scope` choose among these `plans`, and those that are left
become certificates, with `scalars` for the ordinary claims in them. `refutation` proposes points,
and `witnesses` confirms one by enclosures, so a step that fails refutes nothing.

>>> from boundcalc.facts import Assumptions
>>> from boundcalc.prover import decide_checked
>>> from boundcalc.syntax import read_relations
>>> (claim,) = read_relations("sum(1/t^2, t, 1, inf) <= 2")
>>> decide_checked(claim, Assumptions()).certificate.ruling.status
'checked'
"""
