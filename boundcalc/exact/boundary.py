"""The value from which, or up to which, a bound meets a target."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import sympy as sp

from boundcalc.exact.confinement import confine
from boundcalc.exact.crossing import crossing
from boundcalc.exact.provisos import Provisos, under_provisos
from boundcalc.exact.tidying import tidy, tidy_relation
from boundcalc.expr import Relation, substitute
from boundcalc.expr.nodes.binders import stands_in_binding, with_factors_out
from boundcalc.expr.structure import parts


@dataclass(frozen=True)
class Boundary:
    """Wherever `provided` holds, `value` is an allowed x at which the bound equals the target.

    An allowed x meets the target just if it is at least `value`, or for `largest` at most. `among`
    leaves out the x beyond a pole of the bound.
    """

    value: sp.Expr
    side: Literal["least", "largest"]
    provided: tuple[Relation, ...]
    among: tuple[Relation, ...]


def boundary(
    bound: sp.Expr,
    target: sp.Expr,
    x: sp.Symbol,
    assume: Iterable[Relation] = (),
    guards: Iterable[sp.Expr] = (),
    integers: frozenset[sp.Symbol] = frozenset(),
) -> Boundary | None:
    """None if no formula is found. The allowed x meet the assumptions and give `guards` values."""
    assume, formulas = tuple(assume), [*map(with_factors_out, (bound, target, *guards))]
    bound, target, *_ = formulas
    if stands_in_binding(x, *formulas, *(r.right - r.left for r in assume)):
        return None

    def work(facts: Provisos) -> Boundary | None:
        for formula in formulas:
            facts.define(formula, apart_from=(part for part in parts(formula) if part.has(x)))
        if (confined := confine(x, assume, formulas, facts)) is None:
            return None
        found = crossing(bound - target, confined.line)
        if found is None or found.point is None:
            return None
        if found.way == 1 and any(cut.is_upper for cut in confined.cuts):
            return None  # A larger value may meet the target again.
        for limit in confined.line.limits:
            if not facts.require(substitute(limit.on(x), {x.name: found.point})):
                return None
        given = Provisos(facts.known.assume)
        return Boundary(
            tidy(found.point, facts),
            "least" if found.way == -1 else "largest",
            tuple(tidy_relation(relation, given) for relation in facts.stated(integers)),
            tuple(cut.on(x) for cut in confined.cuts),
        )

    others = (relation for relation in assume if x not in relation.free_symbols)
    return under_provisos(others, formulas, work, integers)
