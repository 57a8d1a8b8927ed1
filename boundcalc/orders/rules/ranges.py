"""Assumptions as limits on one symbol: nσ ≥ 8α is the lower limit 8α/n on σ."""

from collections.abc import Iterable
from typing import NamedTuple

import sympy as sp

from boundcalc.expr import Relation, build
from boundcalc.expr.relation import Signs
from boundcalc.facts.solving import Limit, solve_exactly
from boundcalc.orders.forms.terms import distributed, over_common_denominator
from boundcalc.orders.rules import assumptions
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Stuck


class Range(NamedTuple):
    lows: list[Limit]
    highs: list[Limit]

    def room(self) -> list[Relation]:
        """What it takes for some value to lie in the range."""
        return [low.below(high) for low in self.lows for high in self.highs]


def range_of(region: BaseRegion, relations: Iterable[Relation], x: sp.Symbol) -> Range:
    """The limits that the relations put on x. Those that cannot be solved for x are left out."""
    found = Range([], [])
    for relation in (r for r in relations if x in r.free_symbols):
        for inequality in assumptions.inequalities(
            relation, lambda part: x not in part.free_symbols
        ):
            for limit in isolated(region, inequality, x):
                (found.highs if limit.is_upper else found.lows).append(limit)
    return Range(list(dict.fromkeys(found.lows)), list(dict.fromkeys(found.highs)))


def isolated(region: BaseRegion, relation: Relation, x: sp.Symbol) -> list[Limit]:
    """The positive limit on x that an inequality amounts to, by the signs of the region."""

    def is_free(part: sp.Expr) -> bool:
        return x not in part.free_symbols

    exponents = {
        y
        for p in relation.right.atoms(sp.Pow) | relation.left.atoms(sp.Pow)
        if p.base.has(x)
        for y in p.exp.free_symbols
    }

    def signs_of(expr: sp.Expr) -> Signs:
        """Raises Split on an exponent, whose sign tells an upper limit from a lower one."""
        if not is_free(expr) or expr.is_Rational:
            return build.evident_signs(expr)
        if region.is_constant(expr) and expr.free_symbols <= exponents:
            return frozenset({region.cell.sign(expr)})
        return region.signs(expr)

    terms = distributed(relation.right - relation.left, is_free)
    cleared, denominator = over_common_denominator(terms, is_free)
    if denominator != 1 and x in region.varying and region.is_positive(denominator):
        terms = cleared
    try:
        solved = solve_exactly(Relation(sp.S.Zero, relation.op, sp.Add(*terms)), x, signs_of)
        if solved is None or solved.needs:
            return []
        kept = (limit for limit in solved.limits if all(map(limit.value.has, solved.partial)))
        return [limit for limit in kept if region.is_positive(limit.value)]
    except Stuck:
        return []
