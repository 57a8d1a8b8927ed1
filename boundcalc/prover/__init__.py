"""Inequalities with their constants, and the checks on a derivation."""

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
