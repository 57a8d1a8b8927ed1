"""True statements about the exponential, which tie together the solver's unknowns.

Each speaks of numbers with top = bottom · exp(d) and bottom > 0. It returns comparisons of which
at least one holds, and works on fractions as well as on the solver's terms.
"""

from collections.abc import Callable
from typing import Any

Clause = tuple[Any, ...]
Fact = Callable[[Any, Any, Any], Clause]

# Simplest first: the solver is given only those that it needs.
FACTS: dict[str, Fact] = {
    "exp(d) > 1 for d > 0": lambda d, top, bottom: (d <= 0, top > bottom),
    "exp(d) < 1 for d < 0": lambda d, top, bottom: (d >= 0, top < bottom),
    "exp(0) = 1": lambda d, top, bottom: (d != 0, top == bottom),
    "exp(d) ≥ 1 + d": lambda d, top, bottom: (top >= bottom * (1 + d),),
    "exp(d) (1 − d) ≤ 1": lambda d, top, bottom: (top * (1 - d) <= bottom,),
    "exp(d) > 1 + d for d ≠ 0": lambda d, top, bottom: (d == 0, top > bottom * (1 + d)),
    "exp(d) (1 − d) < 1 for d ≠ 0": lambda d, top, bottom: (d == 0, top * (1 - d) < bottom),
    "exp(d) (2 − d) ≤ 2 + d for d ≥ 0": lambda d, top, bottom: (
        d < 0,
        top * (2 - d) <= bottom * (2 + d),
    ),
    "exp(d) (2 − d) ≥ 2 + d for d ≤ 0": lambda d, top, bottom: (
        d > 0,
        top * (2 - d) >= bottom * (2 + d),
    ),
    "exp(d) ≥ 1 + d + d²/2 for d ≥ 0": lambda d, top, bottom: (
        d < 0,
        2 * top >= bottom * (2 + 2 * d + d * d),
    ),
    "exp(d) (1 − d + d²/2) ≤ 1 for d ≤ 0": lambda d, top, bottom: (
        d > 0,
        top * (2 - 2 * d + d * d) <= 2 * bottom,
    ),
}


def tangents(u: Any, v: Any, c: Any, low: Any, high: Any) -> tuple[Clause, Clause]:
    """For v = exp(u) and low ≤ exp(c) ≤ high: exp(u − c) ≥ 1 + u − c, read in both directions."""
    return (v >= low * (1 + u - c),), (v * (1 - u + c) <= high,)
