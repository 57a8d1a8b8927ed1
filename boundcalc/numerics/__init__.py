"""Numbers with certificates: thresholds, solutions and minima."""

from boundcalc.numerics.threshold import least_from

__all__ = ["least_from"]
