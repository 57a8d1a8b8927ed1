"""A relation solved for one symbol, by undoing the strictly monotone nodes around it.

The caller says which signs it has established, so that each engine can solve in its own light.

>>> n, x = sp.symbols("n x", positive=True)
>>> solve_for(Relation(sp.exp(2 * x), "<=", n), x).limits
(Limit(value=log(n)/2, is_upper=True, strict=False),)
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build
from boundcalc.expr.node import SignsOf, node_of
from boundcalc.expr.relation import NONPOSITIVE, ONE, POSITIVE, ZERO, Signs
from boundcalc.facts.domain import requirements

Powers = dict[sp.Expr, sp.Expr]  # exponent: coefficient

_MOST_POWERS = 16


@dataclass(frozen=True)
class Limit:
    """An upper or a lower limit on a symbol."""

    value: sp.Expr
    is_upper: bool
    strict: bool

    def on(self, x: sp.Symbol) -> Relation:
        left, right = (x, self.value) if self.is_upper else (self.value, x)
        return Relation(left, "<" if self.strict else "<=", right)

    def below(self, upper: "Limit") -> Relation:
        """What it takes for a value to lie between this lower limit and an upper one."""
        return Relation(self.value, "<" if self.strict or upper.strict else "<=", upper.value)

    def rounded(self) -> "Limit":
        """The same limit on a whole symbol: T < 7/2 is T ≤ 3, and T > 1 is T ≥ 2."""
        inward, outward = (build.floor, build.ceiling)[:: 1 if self.is_upper else -1]
        step = -1 if self.is_upper else 1
        last = outward(self.value) + step if self.strict else inward(self.value)
        return Limit(last, self.is_upper, False)


@dataclass(frozen=True)
class SolvedForm:
    """Wherever the relation has a value, it holds just if the `needs` and the `limits` do.

    From `solve_exactly`, it has a value just where the `partial` formulas do, which are free of x.
    """

    limits: tuple[Limit, ...]
    needs: tuple[Relation, ...] = ()
    partial: tuple[sp.Expr, ...] = ()


def solve_for(
    relation: Relation, x: sp.Symbol, signs_of: SignsOf = build.evident_signs
) -> SolvedForm | None:
    """None if x occurs more than once, other than in two powers, or if a sign is open."""
    try:
        return _undo(relation, x, signs_of)
    except BoundcalcError:  # An inverse has no value, or a number is too long to write out.
        return None


def solve_exactly(
    relation: Relation, x: sp.Symbol, signs_of: SignsOf = build.evident_signs
) -> SolvedForm | None:
    """As `solve_for`, but only if the domain of the relation does not depend on x.

    It lists the parts that may have no value, since an inverse may cancel them:
    log x ≥ −2 log(y − 1) becomes x ≥ (y − 1)⁻².
    """
    if (solved := solve_for(relation, x, signs_of)) is None:
        return None
    needs = (need for side in (relation.left, relation.right) for need in requirements(side))
    unmet = [need.part for need in needs if not need.is_met(signs_of)]
    if any(part.has(x) for part in unmet):
        return None
    return SolvedForm(solved.limits, solved.needs, tuple(unmet))


def plain_limits(relation: Relation, x: sp.Symbol) -> tuple[Limit, ...]:
    """Positive limits on x that say all that the relation says of it. Empty if there are none."""
    solved = solve_exactly(relation, x)
    if solved is None or solved.needs or solved.partial:
        return ()
    return tuple(limit for limit in solved.limits if build.sign(limit.value) == 1)


def whole_limits(assume: Iterable[Relation], integers: Collection[sp.Symbol]) -> Iterator[Relation]:
    """The assumptions, with a number that limits a whole symbol made whole: T < 7/2 is T ≤ 3."""
    for relation in assume:
        x, *more = relation.free_symbols or [None]
        limits = plain_limits(relation, x) if x in integers and not more else ()
        yield from (limit.rounded().on(x) for limit in limits) if limits else [relation]


@lru_cache(maxsize=4096)
def guess_root(expr: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """An x at which `expr` may be zero. Signs that are open are taken as positive."""

    def hopeful(part: sp.Expr) -> Signs:
        found = build.evident_signs(part)
        return found if len(found) == 1 else POSITIVE

    solved = solve_for(Relation(ZERO, "==", expr), x, hopeful)
    return solved.limits[0].value if solved else None


def _undo(relation: Relation, x: sp.Symbol, signs_of: SignsOf) -> SolvedForm | None:
    # The relation says expr ≥ target if `way` is 1, expr ≤ target if -1, and expr = target if 0.
    expr, target, way = relation.right - relation.left, ZERO, int(relation.op != "==")
    needs: list[Relation] = []
    while expr != x:
        inner = [index for index, arg in enumerate(expr.args) if arg.has(x)]
        if len(inner) != 1:
            single = (
                _one_power(expr - target, x) if x.is_positive else _gathered_line(expr - target, x)
            )
            if single is None or single == expr - target:
                return None
            expr, target = single, ZERO
            continue
        if (
            way == -1
            and not x.is_positive
            and (reach := _reach(expr, target, signs_of)) is not None
        ):
            ends = (Relation(side * expr.args[0], relation.op, reach) for side in (1, -1))
            first, second = (_undo(end, x, signs_of) for end in ends)
            if first is None or second is None:
                return None
            return SolvedForm(first.limits + second.limits, (*needs, *first.needs, *second.needs))
        node = node_of(expr)
        for end, turn in zip(node.image(expr), (1, -1), strict=True):
            if end is None or (room := signs_of(turn * (target - end))) <= POSITIVE:
                continue
            # The target may lie beyond the values of the node. That is clear-cut only if the node
            # never takes the value `end` itself.
            if not signs_of(turn * (expr - end)) <= POSITIVE:
                return None
            if way == turn:
                return SolvedForm((), tuple(needs)) if room <= NONPOSITIVE else None
            needs.append(Relation(ZERO, "<", turn * (target - end)))
        inverse = node.inverse(expr, inner[0], target, signs_of)
        if inverse is None or inverse.direction is None:
            return None
        expr, target, way = expr.args[inner[0]], inverse.argument, way * inverse.direction
    sides = (way < 0,) if way else (False, True)
    return SolvedForm(tuple(Limit(target, s, relation.op == "<") for s in sides), tuple(needs))


def _reach(expr: sp.Expr, target: sp.Expr, signs_of: SignsOf) -> sp.Expr | None:
    """If `expr` is |u| or an even power of u, the |u| at which it meets the target."""
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0 and expr.exp.is_even:
        return build.power(target, 1 / expr.exp) if signs_of(target) <= POSITIVE else None
    return target if expr.func is sp.Abs else None


def _one_power(expr: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """c·xᵉ + d·xᶠ has the sign of c·xᵉ⁻ᶠ + d."""
    terms = as_powers(expr, x)
    if terms is None or len(terms) != 2:
        return None
    # Divide by the term that is free of x, or else leave the plainer coefficient beside x.
    (e, c), (f, d) = sorted(terms.items(), key=lambda t: (t[0] == 0, build.sign(t[1]) is None))
    return c * build.power(x, e - f) + d


def _gathered_line(expr: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """a·x + b, with x written once."""
    line = build.linear(expr, x)
    return None if line is None or line[0] == 0 else line[0] * x + line[1]


def as_powers(expr: sp.Expr, x: sp.Symbol) -> Powers | None:
    """`expr` as Σ c·x^e, or None if it is not a short sum of that form."""
    if not expr.has(x):
        return {ZERO: expr}
    if expr == x:
        return {ONE: ONE} if x.is_positive else None
    if expr.is_Add or expr.is_Mul:
        parts = [as_powers(arg, x) for arg in expr.args]
    elif expr.is_Pow and not expr.exp.has(x):
        base = as_powers(expr.base, x)
        if base is not None and len(base) == 1:
            ((e, c),) = base.items()
            return {e * expr.exp: build.power(c, expr.exp)}
        if not (expr.exp.is_Integer and 0 < expr.exp <= _MOST_POWERS):
            return None
        parts = [base] * int(expr.exp)
    else:
        return None
    total: Powers = {} if expr.is_Add else {ZERO: ONE}
    for part in parts:
        if part is None or len(total) > _MOST_POWERS:
            return None
        products = ((e + f, c * d) for e, c in total.items() for f, d in part.items())
        total = _gathered([*total.items(), *part.items()] if expr.is_Add else products)
    return total


def _gathered(terms: Iterable[tuple[sp.Expr, sp.Expr]]) -> Powers:
    total: Powers = {}
    for exponent, coefficient in terms:
        total[exponent] = total.get(exponent, ZERO) + coefficient
    return {e: c for e, c in total.items() if c != 0}
