"""The records of the table. Importing a module registers those in it."""

from boundcalc.expr.nodes import (
    algebraic,
    alternation,
    binders,
    entropy,
    exponential,
    gamma,
    hyperbolic,
    piecewise,
)

__all__ = [
    "algebraic",
    "alternation",
    "binders",
    "entropy",
    "exponential",
    "gamma",
    "hyperbolic",
    "piecewise",
]
