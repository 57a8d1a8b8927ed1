"""From which n on one bound stays below another, and each stays below 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.expr.relation import linked
from boundcalc.numerics import having_values
from boundcalc.numerics.thresholds.least_integer import threshold
from boundcalc.timeout import within

CROSSOVER, LEFT, RIGHT = "crossover", "left", "right"


class Operand(NamedTuple):
    """A bound with its own assumptions, and the cancelled parts that must still have a value."""

    expr: sp.Expr
    assume: tuple[Relation, ...]
    guards: tuple[sp.Expr, ...]


@dataclass(frozen=True)
class Crossings:
    """`found` has each threshold that was settled, None if there is none; `open` has the rest.

    `last` is the largest n that counts, if any. `unchecked` tie n to symbols without a value.
    """

    n: sp.Symbol
    found: Mapping[str, int | None]
    open: Mapping[str, str]
    last: Mapping[str, int | None]
    unchecked: tuple[Relation, ...]


def find_crossings(
    left: Operand,
    right: Operand,
    n: sp.Symbol,
    assumed: Sequence[Relation],
    integers: frozenset[sp.Symbol],
    timeout: float | None,
    effort: float,
) -> Crossings:
    """The exact thresholds of left < right, left < 1 and right < 1. n is their only symbol."""
    claims = {
        CROSSOVER: (left.expr, right.expr, ()),
        # Each bound is below 1 under its own assumptions, not under the other's.
        LEFT: (left.expr, sp.S.One, set(right.assume) - set(left.assume)),
        RIGHT: (right.expr, sp.S.One, set(left.assume) - set(right.assume)),
    }
    found: dict[str, int | None] = {}
    last: dict[str, int | None] = {}
    reasons = {}

    def search() -> None:
        for key, (lesser, greater, foreign) in claims.items():
            assume = [r for r in assumed if r not in foreign]
            assume += having_values(
                (left.guards if key != RIGHT else ()) + (right.guards if key != LEFT else ())
            )
            try:
                claim = Relation(lesser, "<", greater)
                found[key], last[key] = threshold(claim, n, assume, integers)
            except Undecided as stop:
                reasons[key] = str(stop)

    try:
        within(timeout, search, effort)
    except Undecided as stop:
        reasons |= {key: str(stop) for key in claims if key not in found}
    unchecked = tuple(r for r in linked(assumed, [n]) if r.free_symbols != {n})
    return Crossings(n, found, reasons, last, unchecked)
