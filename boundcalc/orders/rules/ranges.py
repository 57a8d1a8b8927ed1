"""Assumptions as limits on one symbol: nσ ≥ 8α is the lower limit 8α/n on σ."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import sympy as sp

from boundcalc.expr import Relation, power
from boundcalc.orders.forms.monomials import tidy
from boundcalc.orders.forms.terms import distributed, over_common_denominator
from boundcalc.orders.rules import assumptions
from boundcalc.orders.setting import Stuck

if TYPE_CHECKING:
    from boundcalc.orders.rules.region import AsymptoticRegion


class End(NamedTuple):
    value: sp.Expr
    strict: bool


class Range(NamedTuple):
    lows: list[End]
    highs: list[End]

    def room(self) -> list[Relation]:
        """What it takes for some value to lie in the range."""
        return [
            Relation(low.value, "<" if low.strict or high.strict else "<=", high.value)
            for low in self.lows
            for high in self.highs
        ]


def range_of(region: "AsymptoticRegion", relations: Iterable[Relation], x: sp.Symbol) -> Range:
    """The limits that the relations put on x. Those that cannot be solved for x are left out."""
    found = Range([], [])
    for relation in (r for r in relations if x in r.free_symbols):
        for inequality in assumptions.inequalities(
            relation, lambda part: x not in part.free_symbols
        ):
            solved = isolated(region, inequality, x)
            if solved is not None:
                (found.lows if solved[0] > 0 else found.highs).append(solved[1])
    return Range(list(dict.fromkeys(found.lows)), list(dict.fromkeys(found.highs)))


def isolated(
    region: "AsymptoticRegion", relation: Relation, x: sp.Symbol
) -> tuple[int, End] | None:
    """(1, end) if the inequality says x ≥ end, and (−1, end) if it says x ≤ end."""

    def is_free(part: sp.Expr) -> bool:
        return x not in part.free_symbols

    terms = distributed(relation.right - relation.left, is_free)
    cleared, denominator = over_common_denominator(terms, is_free)
    if denominator != 1 and x in region.varying and region.is_positive(denominator):
        terms = cleared
    parts = [term.as_independent(x, as_Add=False) for term in terms]
    exponents = [e for _, rest in parts if (e := _exponent(region, rest, x)) is not None]
    if len(parts) != 2 or len(exponents) != 2:
        return None
    if region.sign(parts[0][0]) == -1:
        parts, exponents = parts[::-1], exponents[::-1]
    gain, loss, gap = parts[0][0], -parts[1][0], tidy(exponents[0] - exponents[1])
    try:
        if not (region.is_positive(gain) and region.is_positive(loss)) or not region.cell.sign(gap):
            return None
    except Stuck:
        return None
    return region.cell.sign(gap), End(power(loss / gain, 1 / gap), relation.op == "<")


def _exponent(region: "AsymptoticRegion", factor: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    if factor == 1:
        return sp.S.Zero
    pairs = [part.as_base_exp() for part in sp.Mul.make_args(factor)]
    plain = all(b == x and region.is_constant(e) and not e.has(x) for b, e in pairs)
    return sp.Add(*(exponent for _, exponent in pairs)) if plain else None
