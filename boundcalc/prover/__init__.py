"""Inequalities with their constants: a proof, a confirmed counterexample, or `unknown`.

Both sides must first have values on the whole region. The claim A ≤ B then becomes the goal
B − A ≥ 0 (`goal`). `search` tries the `tactics` on it by iterative deepening: algebra and z3, then
derivatives, then subdivision. Between the rounds, `counterexamples` looks for a point at which the
goal fails, which interval arithmetic must confirm on the claim as it was written.

Symbols have the signs that they are declared with. `faces` leaves out the points at which a
nonnegative one is 0 and a side has no value, and `posing` restores the parts that have cancelled.
Claims with sums, products or integrals go to `binders` instead, which reduces them to others.

A proof from the search is not believed. `certification` puts it in the rules of the checker, and
`checking` withdraws it if the checker rejects that.

>>> from boundcalc.facts import Assumptions
>>> from boundcalc.syntax import read_relations
>>> true, false = read_relations("log(1 + x) <= x, x^2 <= x")
>>> decide(true, Assumptions()).status
'proved'
>>> decide(false, Assumptions()).witness.point
((x, 2),)
"""

from boundcalc.prover.checking import decide_checked, decide_typed, decide_valued
from boundcalc.prover.faces import decide_with_zeros
from boundcalc.prover.goal import Step
from boundcalc.prover.inequality import Verdict, Witness, decide, decide_defined

__all__ = [
    "Step",
    "Verdict",
    "Witness",
    "decide",
    "decide_checked",
    "decide_defined",
    "decide_typed",
    "decide_valued",
    "decide_with_zeros",
]
