"""One step of Fourier–Motzkin elimination."""

import itertools

import sympy as sp

from boundcalc.expr.relation import SIGNS_OF, Relation
from boundcalc.facts.assumptions import Assumptions
from boundcalc.facts.domain import having_values
from boundcalc.facts.solving import Limit


def eliminated(relations: list[Relation], y: sp.Symbol, whole: bool) -> list[Relation] | None:
    """Eliminate y: a value exists just where each of its lower limits is below each upper one."""
    rest = [r for r in relations if y not in r.free_symbols]
    facts = Assumptions(tuple(rest))
    limits = [Limit(sp.S.Zero, False, bool(y.is_positive))] if y.is_nonnegative else []
    found: list[Relation] = []
    for relation in (r for r in relations if y in r.free_symbols):
        if (solved := facts.solve(relation, y)) is None:
            return None
        limits += solved.limits
        found += (*solved.needs, *having_values(solved.partial))
    for low, high in itertools.product(map(Limit.rounded, limits) if whole else limits, repeat=2):
        if high.is_upper and not low.is_upper:
            found.append(low.below(high))
    return list(dict.fromkeys([*rest, *(r for r in found if not _is_evident(r, facts))]))


def _is_evident(relation: Relation, facts: Assumptions) -> bool:
    is_total = not having_values([relation.left, relation.right])
    return is_total and facts.signs(relation.right - relation.left) <= SIGNS_OF[relation.op]
