"""Piecewise linear problems that exact fractions solve by brute force.

Every jump, corner and crossing lies on a grid of twelfths. So a condition has one truth value on
each open cell of the grid, and a formula is linear there.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st

TOP = 5
STEP = Fraction(1, 12)
GRID = [k * STEP for k in range(1, 12 * TOP + 1)]
MIDDLES = [x - STEP / 2 for x in GRID]

_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Written(NamedTuple):
    """A formula or a condition in x, as text and as a function of a Fraction."""

    text: str
    at: Callable

    def __repr__(self) -> str:
        return repr(self.text)

    def of(self, name: str) -> str:
        return self.text.replace("(x", f"({name}")


numbers = st.sampled_from([Fraction(k, 6) for k in (6, 12, 18, 2, 3, 9, 8, 15, 24)])
_PARTS = {
    "(x)": lambda x, k: x,
    "floor(x)": lambda x, k: math.floor(x),
    "ceil(x)": lambda x, k: math.ceil(x),
    "floor(x*3)": lambda x, k: math.floor(3 * x),
    "ceil(x*3/2)": lambda x, k: math.ceil(3 * x / 2),
    "min(x, {})": min,
    "max(x, {})": max,
    "abs(x - {})": lambda x, k: abs(x - k),
}


def _part(text, k):
    return Written(text.format(k), lambda x: _PARTS[text](x, k))


def _sum(first, sign, second):
    combine = {"+": operator.add, "-": operator.sub}[sign]
    return Written(
        f"{first.text} {sign} {second.text}", lambda x: combine(first.at(x), second.at(x))
    )


def _condition(part, sign, k):
    compare = _SIGNS.get(sign, operator.eq)
    return Written(f"{part.text} {sign} {k}", lambda x: compare(part.at(x), k))


def _all(conditions):
    texts = [each.text for each in conditions] + [f"(x) <= {TOP}"]
    return Written("; ".join(texts), lambda x: 0 < x <= TOP and all(c.at(x) for c in conditions))


parts = st.builds(_part, st.sampled_from(list(_PARTS)), numbers)
_pairs = st.tuples(parts, st.sampled_from("+-"), parts).filter(lambda p: p[0].text != p[2].text)
bounds = parts | _pairs.map(lambda pair: _sum(*pair))
conditions = st.builds(_condition, parts, st.sampled_from([*_SIGNS, "<", ">", "="]), numbers)
assumptions = st.lists(conditions, min_size=1, max_size=2).map(_all)


def infimum(bound, allowed):
    """The infimum and whether it is attained; None if no point is allowed."""
    taken = [bound.at(x) for x in GRID + MIDDLES if allowed.at(x)]
    limits = [
        2 * bound.at(x + side * STEP / 4) - bound.at(x)
        for x in filter(allowed.at, MIDDLES)
        for side in (-1, 1)
    ]
    return (min(taken + limits), min(taken + limits) in taken) if taken else None
