"""Inequalities with their constants, and the checks on a derivation."""

from boundcalc.proofs.faces import decide_with_zeros
from boundcalc.proofs.findings import Check, Finding
from boundcalc.proofs.goal import Step
from boundcalc.proofs.inequality import Verdict, Witness, decide, decide_defined
from boundcalc.proofs.region import Region
from boundcalc.proofs.verifier import Verifier

__all__ = [
    "Check",
    "Finding",
    "Region",
    "Step",
    "Verdict",
    "Verifier",
    "Witness",
    "decide",
    "decide_defined",
    "decide_with_zeros",
]
