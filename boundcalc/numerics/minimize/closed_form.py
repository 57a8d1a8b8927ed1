"""Minima in closed form, with constants, where they are provably global."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

import sympy as sp

from boundcalc.exact.confinement import confine
from boundcalc.exact.corners import extreme
from boundcalc.exact.line import Line
from boundcalc.exact.provisos import Provisos, under_provisos
from boundcalc.exact.tidying import tidy, tidy_relation
from boundcalc.exact.turning import peeled, turning
from boundcalc.expr import build, substitute
from boundcalc.expr.enclosure import holds
from boundcalc.expr.nodes.binders import stands_in_binding, with_factors_out
from boundcalc.expr.relation import SIGNS_OF, ZERO, Relation
from boundcalc.expr.structure import is_whole, may_jump, parts
from boundcalc.expr.substitution import replaced
from boundcalc.facts.domain import having_values
from boundcalc.facts.solving import Limit, as_powers, whole_limits
from boundcalc.numerics.claim import require_language

_MOST_PARAMETERS = 4  # Every order of them is tried.


@dataclass(frozen=True)
class ClosedForm:
    """`value` is the minimum over all feasible real values, wherever `provided` holds.

    `provided` has the signs that the assumptions leave open, such as n > 1. If `relaxed`, a
    whole parameter may get a value that is not whole, so that `value` is only a lower bound.
    """

    argmin: Mapping[sp.Symbol, sp.Expr]
    value: sp.Expr
    provided: tuple[Relation, ...] = ()
    relaxed: bool = False


def closed_form(
    expr: sp.Expr,
    over: Sequence[sp.Symbol],
    assume: Iterable[Relation] = (),
    integers: frozenset[sp.Symbol] = frozenset(),
) -> ClosedForm | None:
    """The global minimum of `expr` over the reals `over`, or None if no form is found.

    >>> A, B, x = sp.symbols("A B x", positive=True)
    >>> best = closed_form(A * x + B / x, [x])
    >>> best.argmin[x], best.value
    (sqrt(B)/sqrt(A), 2*sqrt(A)*sqrt(B))
    """
    assume = tuple(whole_limits(assume, integers.intersection(over)))
    if len(over) > _MOST_PARAMETERS:
        return None
    found = (_in_turn(expr, order, assume) for order in itertools.permutations(over))
    best = next(filter(None, found), None)
    if best is None:
        return None
    return replace(
        best, relaxed=not all(is_whole(best.argmin[x], integers) for x in over if x in integers)
    )


def exact_optimum(
    expr: sp.Expr,
    over: Sequence[sp.Symbol],
    assume: Sequence[Relation],
    integers: frozenset[sp.Symbol],
    guards: Iterable[sp.Expr] = (),
    maximize: bool = False,
) -> ClosedForm | None:
    """As `closed_form`, but tidied, and only where the `guards` have values. Or the maximum."""
    sign, guards = -1 if maximize else 1, tuple(map(with_factors_out, guards))
    expr = with_factors_out(expr)
    own = having_values(guard for guard in guards if guard.has(*over))
    if (best := closed_form(sign * expr, over, (*assume, *own), integers)) is None:
        return None

    def tidied(facts: Provisos) -> ClosedForm:
        facts.provided += best.provided
        for formula in (expr, *guards):  # Tidying may cancel a part that has no value.
            facts.define(formula, apart_from=(p for p in parts(formula) if p.has(*over)))
        given = Provisos(facts.known.assume)
        return ClosedForm(
            MappingProxyType({x: tidy(best.argmin[x], facts) for x in over}),
            tidy(sign * best.value, facts),
            tuple(tidy_relation(relation, given) for relation in facts.stated(integers)),
            best.relaxed,
        )

    others = (relation for relation in assume if relation.free_symbols.isdisjoint(over))
    return under_provisos(others, [expr], tidied, integers)


def missing_limits(
    expr: sp.Expr, x: sp.Symbol, assume: Sequence[Relation]
) -> tuple[Relation, ...] | None:
    """Limits that would keep x on one side of the poles of `expr`."""
    if stands_in_binding(x, expr):
        return None

    def work(facts: Provisos) -> tuple[Relation, ...] | None:
        confined = confine(x, assume, [expr], facts)
        return confined and tuple(cut.on(x) for cut in confined.cuts)

    return under_provisos((r for r in assume if x not in r.free_symbols), [expr], work)


def eliminate(
    expr: sp.Expr, x: sp.Symbol, assume: Sequence[Relation]
) -> tuple[ClosedForm, tuple[Relation, ...]] | None:
    """The minimum over x alone, and what the assumptions ask of the other symbols."""
    require_language(expr, *assume)
    expr = with_factors_out(expr)
    assume = [Relation(with_factors_out(r.left), r.op, with_factors_out(r.right)) for r in assume]
    if stands_in_binding(x, expr, *(side for r in assume for side in (r.left, r.right))):
        return None
    others = [relation for relation in assume if x not in relation.free_symbols]

    def work(facts: Provisos) -> tuple[ClosedForm, tuple[Relation, ...]] | None:
        confined = confine(x, assume, [expr], facts)
        if confined is None or confined.cuts:
            return None
        line, room = confined.line, []
        for low, high in itertools.product(line.ends(False), line.ends(True)):
            gap = low.below(high)
            if facts.region.signs(gap.right - gap.left) <= SIGNS_OF[gap.op]:
                continue
            if {low, high} <= set(confined.assumed) and not facts.provided:
                room.append(gap)  # The assumptions say that there is a feasible x.
                facts.known = facts.known.where(gap)
            elif not facts.require(gap):
                return None
        if (best := _minimum(expr, line)) is None:
            return None
        choice, value = best
        facts.forget()
        facts.define(expr, apart_from=(p for p in parts(expr) if p.has(x) or p in parts(value)))
        return ClosedForm(MappingProxyType({x: choice}), value, facts.stated()), (*others, *room)

    return under_provisos(others, [expr], work)


def _in_turn(
    expr: sp.Expr, order: Sequence[sp.Symbol], assume: Sequence[Relation]
) -> ClosedForm | None:
    if not order:
        is_empty = any(not r.free_symbols and holds(r) is False for r in assume)
        return None if is_empty else ClosedForm({}, expr)
    x, *rest = order
    step = eliminate(expr, x, assume)
    if step is None or any(not r.free_symbols.isdisjoint(rest) for r in step[0].provided):
        return None
    first, others = step
    later = _in_turn(first.value, rest, others)
    if later is None:
        return None
    choice = substitute(first.argmin[x], {s.name: value for s, value in later.argmin.items()})
    provided = tuple(dict.fromkeys(first.provided + later.provided))
    return ClosedForm(MappingProxyType({x: choice, **later.argmin}), later.value, provided)


def _minimum(expr: sp.Expr, line: Line) -> tuple[sp.Expr, sp.Expr] | None:
    """The best point of a formula that turns at most once, and the value there."""
    x = line.x
    closed = [limit for limit in line.limits if not limit.strict]
    pinned = [a.value for a in closed if Limit(a.value, not a.is_upper, False) in closed]
    turn = None if pinned else turning(expr, line)
    if turn is None:
        choice = pinned[0] if pinned else None
    elif turn.point is None:
        choice = _end(line, upper=turn.way == -1)
    else:
        choice = _clipped(turn.point, line) if turn.way == 1 else _better_end(expr, line)
    inside = (end.on(x) for end in line.limits if end.strict)
    if choice is None or not all(
        line.facts.require(substitute(r, {x.name: choice})) for r in inside
    ):
        return None
    if turn and choice == turn.point:
        core, direction = peeled(expr, line)
        if direction == 1 and (balanced := _balanced_value(core, line)) is not None:
            return choice, replaced(expr, {core: balanced})
    return choice, substitute(expr, {x.name: choice})


def _end(line: Line, upper: bool) -> sp.Expr | None:
    """The innermost of the closed ends on that side."""
    ends = [end.value for end in line.ends(upper) if not end.strict]
    return extreme(-1 if upper else 1, ends, line.facts) if ends else None


def _clipped(point: sp.Expr, line: Line) -> sp.Expr:
    for upper in (False, True):
        if (end := _end(line, upper)) is not None:
            point = extreme(-1 if upper else 1, (point, end), line.facts)
    return point


def _better_end(expr: sp.Expr, line: Line) -> sp.Expr | None:
    """A formula with a peak is least at an end. At an open end it must be continuous."""
    if len(line.ends(False)) != 1 or len(line.ends(True)) != 1 or may_jump(expr):
        return None
    x, facts = line.x, line.facts
    for end, other in itertools.permutations(line.limits):
        least, beside = (substitute(expr, {x.name: each.value}) for each in (end, other))
        is_sound = not other.strict or facts.region.is_defined(beside)
        if not end.strict and is_sound and facts.require(Relation(least, "<=", beside)):
            return end.value
    return None


def _balanced_value(expr: sp.Expr, line: Line) -> sp.Expr | None:
    """min (A·x^a + B·x^−b) = (a + b)·(A/b)^(b/(a+b))·(B/a)^(a/(a+b)), by weighted AM–GM."""
    terms, signs = as_powers(expr, line.x) or {}, line.facts.signs
    constant = terms.pop(ZERO, ZERO)
    by_sign = {signs(e): (e, c) for e, c in terms.items() if signs(c) == {1}}
    if len(terms) != 2 or by_sign.keys() != {frozenset({-1}), frozenset({1})}:
        return None
    (e, falling), (a, rising) = by_sign[frozenset({-1})], by_sign[frozenset({1})]
    b = -e
    first = build.power(sp.factor_terms(rising) / b, b / (a + b))
    return constant + (a + b) * first * build.power(sp.factor_terms(falling) / a, a / (a + b))
