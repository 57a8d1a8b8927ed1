"""The line of an unknown: where the assumptions hold and the formulas have values."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import sympy as sp

from boundcalc.exact.corners import pieces
from boundcalc.exact.crossing import Crossing, crossing, on_line
from boundcalc.exact.factoring import expanded
from boundcalc.exact.line import Line
from boundcalc.exact.provisos import Provisos
from boundcalc.expr import Relation, build
from boundcalc.expr.relation import NEGATIVE, NONNEGATIVE, SIGNS_OF, ZERO
from boundcalc.facts.domain import Requirement, requirements
from boundcalc.facts.solving import Limit


class Confinement(NamedTuple):
    """`assumed` has the limits that the assumptions alone set.

    Beyond each of the `cuts` the formulas may have values again, as 1/(1 − x) has for x > 1. The
    line leaves those out.
    """

    line: Line
    assumed: tuple[Limit, ...]
    cuts: tuple[Limit, ...]


def confine(
    x: sp.Symbol, assume: Sequence[Relation], formulas: Iterable[sp.Expr], facts: Provisos
) -> Confinement | None:
    """None unless the values of x that are left are shown to be an interval."""
    line: Line | None = Line.of(x, facts)
    cuts: list[Limit] = []
    own = [relation for relation in assume if x in relation.free_symbols]
    for relation in sorted(own, key=lambda r: build.linear(r.right - r.left, x) is None):
        for side in (relation.left, relation.right):
            line = line and _with_value(line, side, cuts)
            facts.define(side, apart_from=(n.part for n in requirements(side) if n.part.has(x)))
        line = line and _where(line, relation)
    assumed = line.limits if line else ()
    for formula in formulas:
        line = line and _with_value(line, formula, cuts)
    return Confinement(line, assumed, tuple(cuts)) if line else None


def smooth_part(line: Line, expr: sp.Expr) -> Line | None:
    """The interior of the line, if the derivative of `expr` holds all along it."""
    inner = line.interior
    for need in requirements(expr, moving=line.x):
        is_pole = need.part.is_Pow and need.part.exp.is_Integer  # The line has left those out.
        if is_pole or not need.part.has(line.x) or need.is_met(inner.signs):
            continue
        for relation in need.ways[0]:
            slack = relation.right - relation.left
            if on_line(crossing(slack, inner), inner) != Crossing(1):
                return None
            inner = inner.knowing(Relation(ZERO, "<", slack))
    return inner


def _with_value(line: Line, formula: sp.Expr, cuts: list[Limit]) -> Line | None:
    for need in requirements(formula):
        if need.part.has(line.x) and not need.is_met(line.signs):
            if (narrower := _meeting(line, need)) is None:
                return None
            added = (limit for limit in narrower.limits if limit not in line.limits)
            cuts += [limit for limit in added if _is_cut(limit, line, need)]
            line = narrower
    return line


def _is_cut(limit: Limit, line: Line, need: Requirement) -> bool:
    """Whether the part may have values beyond the limit. A pole at an end has nothing beyond it."""
    is_pole = need.part.is_Pow and line.signs(need.part.exp) == NEGATIVE
    has_beyond = (1 if limit.is_upper else -1) in line.sides_of(limit.value)
    return len(need.ways) > 1 and (has_beyond or not is_pole)


def _meeting(line: Line, need: Requirement) -> Line | None:
    def by(way: tuple[Relation, ...]) -> Line | None:
        found: Line | None = line
        for relation in way:
            found = found and _where(found, relation)
        return found

    return next(filter(None, (line.facts.best_of([partial(by, way)]) for way in need.ways)), None)


def _where(line: Line, relation: Relation) -> Line | None:
    """The part of the line on which a relation holds whose sides have values all along it."""
    slack, facts = relation.right - relation.left, line.facts
    if not slack.has(line.x):
        return line if relation.op != "==" and facts.require(relation) else None
    if line.signs(slack) <= SIGNS_OF[relation.op]:
        return line.knowing(relation)
    if relation.op != "==":
        if not build.linear(slack, line.x) and facts.best_of([partial(_is_steady, slack, line)]):
            return line.knowing(Relation(ZERO, "<", slack))
        if (split := pieces(slack, line)) and split.turn == -1:
            narrower: Line | None = line
            for piece in split.formulas:
                narrower = narrower and _where(narrower, Relation(ZERO, relation.op, piece))
            return narrower
    if (found := crossing(slack, line)) is None:
        return None
    if found.point is None:
        return line.knowing(relation) if found.way == 1 and relation.op != "==" else None
    if on_line(found, line) == Crossing(-1):
        return None
    for is_upper in (False, True) if relation.op == "==" else (found.way == -1,):
        line = line.within(Limit(found.point, is_upper, relation.op == "<"))
    return line.knowing(relation)


def _is_steady(slack: sp.Expr, line: Line) -> bool | None:
    """Whether it is positive all along the line once its constant term is: 1 − p + p·eˣ."""
    level, moving = expanded(slack).as_independent(line.x, as_Add=True)
    is_steady = line.signs(moving) <= NONNEGATIVE and line.facts.require(Relation(ZERO, "<", level))
    return is_steady or None
