"""Minima in closed form, with constants, where they are provably global."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cmp_to_key
from types import MappingProxyType

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import build, substitute
from boundcalc.expr.enclosure import holds
from boundcalc.expr.node import SignsOf, node_of
from boundcalc.expr.relation import ANY, Relation
from boundcalc.expr.structure import CORNERS, JUMPS, derivative, is_smooth, is_whole
from boundcalc.expr.substitution import replaced
from boundcalc.facts import Assumptions
from boundcalc.facts.domain import requirements
from boundcalc.facts.solving import Limit, Powers, as_powers, solve_exactly, whole_limits
from boundcalc.numerics.claim import require_language
from boundcalc.numerics.terms import split_terms

_MOST_PARAMETERS = 4  # Every order of them is tried.
_LARGEST_FACTORED_DEGREE = 6


@dataclass(frozen=True)
class ClosedForm:
    """`value` is the minimum over all feasible real values, wherever `provided` holds.

    `provided` has the signs that the assumptions leave open, such as log n > 0. If `relaxed`, a
    whole parameter may get a value that is not whole, so that `value` is only a lower bound.
    """

    argmin: Mapping[sp.Symbol, sp.Expr]
    value: sp.Expr
    provided: tuple[Relation, ...] = ()
    relaxed: bool = False


class Provisos:
    """Signs under assumptions. One that cannot be proved is taken, and kept in `provided`."""

    def __init__(self, assume: Iterable[Relation] = ()) -> None:
        self.provided: list[Relation] = []
        self.known = Assumptions(tuple(assume))

    def proved(self, expr: sp.Expr) -> tuple[int, int]:
        """The least and the greatest sign that `expr` may have, where it has a value."""
        found = self.known.signs(expr) or ANY
        return min(found), max(found)

    def sign(self, expr: sp.Expr) -> int:
        """It also takes what gives `expr` a value, since that part may cancel from the minimum."""
        sign = self._take_sign(expr)
        for need in self.known.requirements(expr):
            if not need.is_met(self.taken.signs):
                self.provided += need.sufficient
        return sign

    @property
    def taken(self) -> Assumptions:
        return self.known.where(*self.provided)

    def _take_sign(self, expr: sp.Expr) -> int:
        found = self.taken.signs(expr) or ANY
        low, high = min(found), max(found)
        if low == high:
            return low
        if expr.is_Mul:
            return math.prod(map(self._take_sign, expr.args))
        if expr.is_Pow and not expr.exp.is_even:
            # A whole exponent gives the power of a negative base either sign.
            base = self._take_sign(expr.base)
            if base >= 0 or expr.exp.is_odd:
                return base
        sign = -1 if high <= 0 else 1
        self.provided.append(Relation(sp.S.Zero, "<", sign * expr))
        return sign

    def apart_from(self, x: sp.Symbol) -> SignsOf:
        """Signs that are proved for the formulas in x, and may be taken for the others."""
        return lambda expr: self.known.signs(expr) if expr.has(x) else frozenset({self.sign(expr)})

    def limits(self, relation: Relation, x: sp.Symbol) -> list[Limit] | None:
        """`relation` as positive limits on x, or None if it cannot be solved for x."""
        solved = solve_exactly(relation, x, self.apart_from(x))
        if solved is None or solved.needs or solved.partial:
            always = relation.op != "==" and self.known.is_positive(relation.right - relation.left)
            is_total = always and self.known.is_defined(relation.right - relation.left)
            return [] if is_total else None
        positive = [limit for limit in solved.limits if self.sign(limit.value) == 1]
        is_empty = any(limit.is_upper and limit not in positive for limit in solved.limits)
        return None if is_empty else positive


def closed_form(
    expr: sp.Expr,
    over: Sequence[sp.Symbol],
    assume: Iterable[Relation] = (),
    integers: frozenset[sp.Symbol] = frozenset(),
) -> ClosedForm | None:
    """The global minimum of `expr` over the positive reals `over`, or None if no form is found.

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


def eliminate(
    expr: sp.Expr, x: sp.Symbol, assume: Sequence[Relation]
) -> tuple[ClosedForm, tuple[Relation, ...]] | None:
    """The minimum over x alone, and what the assumptions ask of the other symbols."""
    require_language(expr, *assume)
    others = [relation for relation in assume if x not in relation.free_symbols]
    facts = Provisos(others)
    try:
        found = [facts.limits(r, x) for r in assume if x in r.free_symbols]
        limits = [limit for each in found for limit in each or ()]
        best = None if None in found else _minimum(expr, x, limits, facts)
    except BoundcalcError:  # A root of a negative number, or numbers too long to write out.
        return None
    if best is None or (facts.provided and facts.taken.is_empty()):
        return None
    for low, high in itertools.product(limits, limits):
        strict = low.strict or high.strict
        if high.is_upper and not low.is_upper and (strict or low.value != high.value):
            others.append(low.below(high))
    provided = tuple(dict.fromkeys(facts.provided))
    return ClosedForm(MappingProxyType({x: best[0]}), best[1], provided), tuple(others)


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


def _minimum(
    expr: sp.Expr, x: sp.Symbol, limits: list[Limit], facts: Provisos
) -> tuple[sp.Expr, sp.Expr] | None:
    """The minimum of a unimodal formula: its stationary point, clipped to the limits."""
    closed = [limit for limit in limits if not limit.strict]
    pinned = [a.value for a in closed if Limit(a.value, not a.is_upper, False) in closed]
    if pinned:
        return pinned[0], substitute(expr, {x.name: pinned[0]})
    core = _core(expr, x, facts)
    turn = _crossing(core, x, facts) if core.func is sp.Max else _turn(core, x, facts)
    if turn is None:
        return None
    choice = _clipped(turn, limits, facts)
    if choice is None:
        return None
    balanced = _balanced_value(core, x, facts) if choice == turn else None
    if balanced is not None and not (outer := replaced(expr, {core: balanced})).has(x):
        return choice, outer
    return choice, substitute(expr, {x.name: choice})


def _core(expr: sp.Expr, x: sp.Symbol, facts: Provisos) -> sp.Expr:
    """`expr` without the increasing functions around it, which move no minimum."""
    inner = [index for index, arg in enumerate(expr.args) if arg.has(x)]
    if len(inner) != 1 or expr.func in (*JUMPS, *CORNERS) or as_powers(expr, x) is not None:
        return expr
    signs_of = facts.apart_from(x)
    is_total = all(need.is_met(signs_of) for need in requirements(expr) if need.part == expr)
    increases = is_total and node_of(expr).monotonicity(expr, inner[0], signs_of) == 1
    return _core(expr.args[inner[0]], x, facts) if increases else expr


def _turn(expr: sp.Expr, x: sp.Symbol, facts: Provisos) -> sp.Expr | None:
    """Where x·f′(x) changes sign from − to +: 0 if it always rises, oo if it always falls.

    By Descartes' rule, one change of sign among the coefficients means exactly one root.
    """
    if not is_smooth(expr, x):
        return None
    slope = as_powers(sp.Add(*(x * derivative(term, x) for term in sp.Add.make_args(expr))), x)
    if not slope:
        return None
    exponents = sorted(slope, key=cmp_to_key(lambda e, f: _order(e, f, facts)))
    signs = [facts.sign(slope[e]) for e in exponents]
    if signs != sorted(signs) or 0 in signs:
        return None
    if signs[0] == signs[-1]:
        return sp.S.Zero if signs[0] > 0 else sp.oo
    terms = [(e, sp.factor_terms(slope[e])) for e in exponents]
    return _root(terms) or _root_of_factor(dict(terms), x, facts)


def _order(e: sp.Expr, f: sp.Expr, facts: Provisos) -> int:
    known = facts.proved(e - f)
    if known[0] == known[1]:
        return known[0]
    return -facts.sign(f - e) if (e - f).could_extract_minus_sign() else facts.sign(e - f)


def _root(terms: list[tuple[sp.Expr, sp.Expr]]) -> sp.Expr | None:
    """The positive root of two terms, or of a quadratic in a power, that rise from − to +."""
    (e, low), *middle, (f, high) = terms
    if not middle:
        return build.power(-low, 1 / (f - e)) * build.power(high, -1 / (f - e))
    if len(middle) > 1 or 2 * middle[0][0] != e + f:
        return None
    b = middle[0][1]
    root = (build.power(sp.factor_terms(b**2 - 4 * low * high), sp.S.Half) - b) / (2 * high)
    return build.power(sp.factor_terms(root), 2 / (f - e))


def _root_of_factor(slope: Powers, x: sp.Symbol, facts: Provisos) -> sp.Expr | None:
    """The one positive root, if it is that of a linear or quadratic factor."""
    if not all(e.is_Integer for e in slope) or max(slope) - min(slope) > _LARGEST_FACTORED_DEGREE:
        return None
    polynomial = sp.Add(*(c * x ** (e - min(slope)) for e, c in slope.items()))
    if not polynomial.is_rational_function() or polynomial.is_number:
        return None
    for factor in sp.Mul.make_args(sp.factor(polynomial)):
        for side in (factor, -factor):
            terms = sorted((as_powers(side, x) or {}).items())
            ends = [facts.proved(terms[i][1]) for i in (0, -1)] if terms else []
            if ends == [(-1, -1), (1, 1)]:
                return _root(terms)
    return None


def _crossing(expr: sp.Expr, x: sp.Symbol, facts: Provisos) -> sp.Expr | None:
    """The larger of a falling and a rising term is least where they meet."""
    parts = [as_powers(arg, x) or {} for arg in expr.args]
    if [len(part) for part in parts] != [1, 1]:
        return None
    (e, c), (f, d) = sorted((t for p in parts for t in p.items()), key=lambda t: facts.sign(t[0]))
    if [facts.sign(part) for part in (e, f, c, d)] != [-1, 1, 1, 1]:
        return None
    return _root([(e, -c), (f, d)])


def _clipped(turn: sp.Expr, limits: list[Limit], facts: Provisos) -> sp.Expr | None:
    """The feasible point nearest to `turn`; None if that is an end which is not allowed."""
    if turn in (sp.S.Zero, sp.oo):
        ends = [limit for limit in limits if limit.is_upper == (turn is sp.oo)]
        if not ends or any(limit.strict for limit in ends):
            return None
        return (build.minimum if turn is sp.oo else build.maximum)(*(end.value for end in ends))
    choice = turn
    for limit in sorted(limits, key=lambda limit: limit.strict):
        room = limit.value - choice if limit.is_upper else choice - limit.value
        low, high = facts.proved(sp.Add(*split_terms(room)))
        if low >= limit.strict:
            continue
        if limit.strict and high <= 0:
            return None
        if limit.strict:
            sides = (choice, limit.value) if limit.is_upper else (limit.value, choice)
            facts.provided.append(Relation(sides[0], "<", sides[1]))
        else:
            choice = (build.minimum if limit.is_upper else build.maximum)(choice, limit.value)
    return choice


def _balanced_value(expr: sp.Expr, x: sp.Symbol, facts: Provisos) -> sp.Expr | None:
    """min (A·x^a + B·x^−b) = (a + b)·(A/b)^(b/(a+b))·(B/a)^(a/(a+b)), by weighted AM–GM."""
    terms = as_powers(expr, x) or {}
    constant = terms.pop(sp.S.Zero, sp.S.Zero)
    if len(terms) != 2 or any(facts.sign(c) != 1 for c in terms.values()):
        return None
    (e, falling), (a, rising) = sorted(terms.items(), key=lambda term: facts.sign(term[0]))
    b = -e
    first = build.power(sp.factor_terms(rising) / b, b / (a + b))
    return constant + (a + b) * first * build.power(sp.factor_terms(falling) / a, a / (a + b))
