"""The records of the table. Importing a module registers those in it."""

from boundcalc.expr.nodes import algebraic, exponential, hyperbolic, piecewise

__all__ = ["algebraic", "exponential", "hyperbolic", "piecewise"]
