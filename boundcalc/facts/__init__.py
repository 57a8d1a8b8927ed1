"""What follows from assumptions."""

from boundcalc.facts.region import Assumptions

__all__ = ["Assumptions"]
