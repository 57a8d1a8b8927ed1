"""Bounds on a nonnegative sequence with a[t+1] ≤ g(t, a[t]), by questions to the other engines.

A claim is proved by `induction`: the first entries one by one (`prefix`), and the rest below an
envelope, which is the claim itself or something stronger that the step suggests (`envelopes`,
`powers`). That leaves scalar `obligations` for the prover and its checker. A failed obligation
refutes nothing: `refutation` needs a sequence, which `scan` suggests and `runs` certifies.

The order of the `worst_case` comes from questions to the engine for orders, in the regions of
`frames`. `affine` steps need the order of their `products`, and `curved` steps come down to affine
ones. An `explicit` bound is an envelope that is then proved as a claim is.

>>> from boundcalc.expr import Relation, symbol
>>> from boundcalc.expr.relation import NONNEGATIVE, ONE
>>> from boundcalc.facts import Assumptions
>>> from boundcalc.recursions.decision import decide_entry
>>> t, T, x = symbol("t"), symbol("T"), symbol("x", NONNEGATIVE)
>>> recursion = Recursion("a", t, x, x - x**2, first=ONE, start=ONE)
>>> region = Assumptions((), frozenset({T}))
>>> decide_entry(recursion, EntryClaim(T, 1 / T, region)).status
'proved'
>>> decide_entry(recursion, EntryClaim(T, 1 / T**2, region)).witness.index
3
"""

# Only the model: every theorem file needs it, and should not load the prover.
from boundcalc.recursions.model import EntryClaim, Recursion

__all__ = ["EntryClaim", "Recursion"]
