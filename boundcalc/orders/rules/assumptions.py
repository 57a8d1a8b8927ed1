"""What a region learns from its assumptions. One that no rule reads is left out, which is safe."""

from collections.abc import Collection
from contextlib import suppress

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.facts.solving import whole_limits
from boundcalc.orders.forms.certificate import facts_of
from boundcalc.orders.forms.monomials import ONE, Mono, greatest, single
from boundcalc.orders.forms.terms import IsConstant, distributed, split
from boundcalc.orders.rules import ratio_bounds
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Split, Stuck
from boundcalc.syntax import to_text

_LARGE = sp.Integer(10**6)


def record(region: BaseRegion) -> None:
    large = region.setting.large
    if large is not None:
        region.facts += facts_of(ONE, single(Mono.of(large)), f"{to_text(large)} is large", True)
        region.limits += ratio_bounds.limit_of(region, _LARGE, large)
    whole = [x for x in region.setting.variables if x in region.setting.integers and x != large]
    relations = [Relation(sp.S.One, "<=", x) for x in whole]
    for relation in region.relations:
        relations += inequalities(tightened(relation, whole), region.is_constant)
    # One assumption may need another before its sides have a sign: log(1/δ) ≤ n needs δ ≤ 1.
    pending = sorted(relations, key=lambda r: not _is_plain(r))
    while pending:
        unread = [relation for relation in pending if not _read(region, relation)]
        if len(unread) == len(pending):
            break
        pending = unread
    region.forget()


def inequalities(relation: Relation, is_constant: IsConstant) -> list[Relation]:
    """The relation as one or two inequalities, without logarithms if it has nothing else."""
    if relation.op == "==":
        sides = ((relation.left, relation.right), (relation.right, relation.left))
        return [r for a, b in sides for r in inequalities(Relation(a, "<=", b), is_constant)]
    parts = [
        split(t, is_constant) for t in distributed(relation.right - relation.left, is_constant)
    ]
    logs = [c for c, rest in parts if rest.func is sp.log]
    if not logs or len(logs) < sum(rest != 1 for _, rest in parts) or not logs[0].is_number:
        return [relation]
    scale = abs(logs[0])
    product = sp.Mul(*(sp.exp(c / scale) if r == 1 else r.args[0] ** (c / scale) for c, r in parts))
    return [*inequalities(Relation(sp.S.One, relation.op, product), is_constant), relation]


def tightened(relation: Relation, whole: Collection[sp.Symbol]) -> Relation:
    """For an integer, T > 1 is T ≥ 2, and 2T ≤ 5 is T ≤ 2. An equation stays as it is."""
    return relation if relation.op == "==" else next(whole_limits([relation], whole))


def _is_plain(relation: Relation) -> bool:
    return not any(side.atoms(sp.Add, sp.Function) for side in (relation.left, relation.right))


def _read(region: BaseRegion, relation: Relation) -> bool:
    region.forget()
    strict, reason = relation.op == "<", f"the assumption {to_text(relation)}"
    terms = distributed(relation.right - relation.left, region.is_constant)
    signs = [region.sign(term) for term in terms]
    greater = [term for term, sign in zip(terms, signs, strict=True) if sign == 1]
    lesser = [-term for term, sign in zip(terms, signs, strict=True) if sign == -1]
    ways = [] if None in signs else [(lesser, greater)]
    if not ways or len(terms) > 2:
        ways.append(([relation.left], [relation.right]))
    facts, limits = [], []
    for small, big in ways:
        with suppress(Stuck, Split):
            upper = greatest(*map(region.form, big))
            if not region.vanishes(upper):
                facts += facts_of(greatest(*map(region.form, small)), upper, reason)
                spare = sum(map(region.is_positive, small)) > 1
                for term in small:
                    limits += ratio_bounds.limit_of(region, term, sp.Add(*big), strict or spare)
    region.facts += [fact for fact in dict.fromkeys(facts) if fact not in region.facts]
    region.limits += [limit for limit in dict.fromkeys(limits) if limit not in region.limits]
    if len(terms) > 2 and (terms, strict) not in region.slacks:
        region.slacks.append((terms, strict))
    return None not in signs
