"""Inequalities with their constants: a proof, a confirmed counterexample, or `unknown`.

Both sides must first have values on the whole region. The claim A ≤ B then becomes the goal
B − A ≥ 0 (`goal`). `search` tries the `tactics` on it by iterative deepening: algebra and z3, then
derivatives, then subdivision. Between the rounds, `counterexamples` looks for a point at which the
goal fails, which interval arithmetic must confirm on the claim as it was written.

>>> from boundcalc.facts import Assumptions
>>> from boundcalc.syntax import read_relations
>>> true, false = read_relations("log(1 + x) <= x, x^2 <= x")
>>> decide(true, Assumptions()).status
'proved'
>>> decide(false, Assumptions()).witness.point
((x, 2),)
"""

from boundcalc.prover.faces import decide_with_zeros
from boundcalc.prover.goal import Step
from boundcalc.prover.inequality import Verdict, Witness, decide, decide_defined

__all__ = [
    "Step",
    "Verdict",
    "Witness",
    "decide",
    "decide_defined",
    "decide_with_zeros",
]
