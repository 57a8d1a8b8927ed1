"""Formulas as sums of powers of one symbol, the signs of their coefficients, and limits on it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sympy as sp

from boundcalc.enclose.arithmetic import signs
from boundcalc.expr import build
from boundcalc.expr.enclosure import Undefined, constant_sign, enclose
from boundcalc.expr.relation import Relation
from boundcalc.expr.structure import require_known

Powers = dict[sp.Expr, sp.Expr]  # exponent: coefficient

_MOST_POWERS = 16


def powers_of(expr: sp.Expr, x: sp.Symbol) -> Powers | None:
    """`expr` as Σ c·x^e, or None if it is not a short sum of that form."""
    if not expr.has(x):
        return {sp.S.Zero: expr}
    if expr == x:
        return {sp.S.One: sp.S.One}
    if expr.is_Add or expr.is_Mul:
        parts = [powers_of(arg, x) for arg in expr.args]
    elif expr.is_Pow and not expr.exp.has(x):
        base = powers_of(expr.base, x)
        if base is not None and len(base) == 1:
            ((e, c),) = base.items()
            return {e * expr.exp: build.power(c, expr.exp)}
        if not (expr.exp.is_Integer and 0 < expr.exp <= _MOST_POWERS):
            return None
        parts = [base] * int(expr.exp)
    else:
        return None
    total: Powers = {} if expr.is_Add else {sp.S.Zero: sp.S.One}
    for part in parts:
        if part is None or len(total) > _MOST_POWERS:
            return None
        products = ((e + f, c * d) for e, c in total.items() for f, d in part.items())
        total = _gathered([*total.items(), *part.items()] if expr.is_Add else products)
    return total


def _gathered(terms: Iterable[tuple[sp.Expr, sp.Expr]]) -> Powers:
    total: Powers = {}
    for exponent, coefficient in terms:
        total[exponent] = total.get(exponent, sp.S.Zero) + coefficient
    return {e: c for e, c in total.items() if c != 0}


@dataclass(frozen=True)
class Limit:
    value: sp.Expr
    is_upper: bool
    strict: bool


def proved_limits(relation: Relation, x: sp.Symbol) -> list[Limit]:
    """The limits that a relation sets on x, if no sign has to be taken for granted."""
    facts = Facts()
    found = facts.limits(relation, x)
    return found if found and not facts.provided else []


class Facts:
    """Signs under assumptions. One that cannot be proved is taken, and kept in `provided`."""

    def __init__(self, assume: Iterable[Relation] = ()) -> None:
        self.provided: list[Relation] = []
        self._assume = tuple(assume)
        self._limits: dict[sp.Symbol, list[Limit]] = {}
        for relation in self._assume:
            if len(relation.free_symbols) == 1:
                (x,) = relation.free_symbols
                self._limits.setdefault(x, []).extend(proved_limits(relation, x))

    def sign(self, expr: sp.Expr) -> int:
        low, high = self.proved(expr)
        if low == high:
            return low
        if expr.is_Mul:
            return math.prod(map(self.sign, expr.args))
        if expr.is_Pow and not expr.exp.is_even:
            # A whole exponent gives the power of a negative base either sign.
            base = self.sign(expr.base)
            if base >= 0 or expr.exp.is_odd:
                return base
        sign = -1 if high <= 0 else 1
        self.provided.append(Relation(sp.S.Zero, "<", sign * expr))
        return sign

    def proved(self, expr: sp.Expr) -> tuple[int, int]:
        """The least and the greatest sign that `expr` may have, where it is defined."""
        require_known(expr)
        evident = build.sign(expr)
        if evident is not None:
            return evident, evident
        low, high = -1, 1
        if expr.is_Mul:
            low = high = 1
            for factor in map(self.proved, expr.args):
                products = [a * b for a in (low, high) for b in factor]
                low, high = min(products), max(products)
        elif expr.is_Add:
            lows, highs = zip(*map(self.proved, expr.args), strict=True)
            low = max(lows) if min(lows) >= 0 else -1
            high = min(highs) if max(highs) <= 0 else 1
        elif expr.is_Pow and (base := self.proved(expr.base))[0] >= 0:
            low = 1 if expr.exp.is_negative else base[0]
        if low != high and not expr.is_Mul:
            if self._is_assumed_positive(expr):
                return 1, 1
            on_box = self._signs_on_box(expr)
            low, high = max(low, on_box[0]), min(high, on_box[1])
        return low, high

    def limits(self, relation: Relation, x: sp.Symbol) -> list[Limit] | None:
        """`relation` as limits on x, or None if it is not of the form c·x^e ≤ d·x^f."""
        slack = powers_of(relation.right - relation.left, x)
        if slack is None or len(slack) != 2:
            always = slack and all(self.proved(c) == (1, 1) for c in slack.values())
            return [] if always and relation.op != "==" else None
        (e, c), (f, d) = sorted(slack.items(), key=lambda term: -self.sign(term[1]))
        direction = self.sign(e - f)
        if (self.sign(c), self.sign(d)) != (1, -1) or not direction:
            return [] if self.sign(d) == 1 and relation.op != "==" else None
        value = build.power(-d / c, 1 / (e - f))
        sides = (False, True) if relation.op == "==" else (direction < 0,)
        return [Limit(value, is_upper, relation.op == "<") for is_upper in sides]

    def _is_assumed_positive(self, expr: sp.Expr) -> bool:
        if expr.func is sp.log:
            expr = expr.args[0] - 1
        if any(r.op == "<" and r.right - r.left == expr for r in self._assume):
            return True
        if len(expr.free_symbols) != 1 or not self._limits:
            return False
        (x,) = expr.free_symbols
        return any(
            known.strict and known.is_upper == wanted.is_upper
            for wanted in proved_limits(Relation(sp.S.Zero, "<", expr), x)
            for known in self._limits.get(x, ())
            if constant_sign(known.value - wanted.value) == 0
        )

    def _signs_on_box(self, expr: sp.Expr) -> tuple[int, int]:
        box: dict[str, Any] = {}
        for x in expr.free_symbols:
            limits = self._limits.get(x, [])
            lower = [limit.value for limit in limits if not limit.is_upper]
            upper = [limit.value for limit in limits if limit.is_upper]
            box[x.name] = (
                build.maximum(*lower) if lower else 0,
                build.minimum(*upper) if upper else math.inf,
            )
        try:
            return signs(enclose(expr, box).value)
        except Undefined:
            return -1, 1
