"""The checks on a derivation."""

from boundcalc.verifier.findings import Check, Finding
from boundcalc.verifier.run import Verifier

__all__ = ["Check", "Finding", "Verifier"]
