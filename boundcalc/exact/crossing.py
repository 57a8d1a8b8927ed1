"""The one point at which a formula changes its sign.

Each rule replaces the formula by simpler ones of the same sign at every point of the line, so the
answer is an equivalence and not just a root.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cmp_to_key, partial
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from boundcalc.exact import kernels
from boundcalc.exact.corners import extreme, pieces
from boundcalc.exact.factoring import factored, gathered
from boundcalc.exact.line import Line
from boundcalc.exact.provisos import Provisos
from boundcalc.expr import Relation, build
from boundcalc.expr.node import node_of
from boundcalc.expr.relation import POSITIVE, ZERO, definite
from boundcalc.expr.structure import unfolded
from boundcalc.expr.substitution import replaced
from boundcalc.facts.solving import Powers

_MOST_STEPS = 150
_HIGHEST_FACTORED_DEGREE = 6


class Crossing(NamedTuple):
    """A formula has the sign of `way`·(x − `point`), or just that of `way` if there is no point.

    The point need not lie on the line.
    """

    way: int
    point: sp.Expr | None = None

    def times(self, sign: int) -> "Crossing":
        return Crossing(sign * self.way, self.point)


def crossing(expr: sp.Expr, line: Line) -> Crossing | None:
    """For a formula that has a value all along the line. None if no rule finds it."""
    return _SignSearch(line).of(expr)


def on_line(found: Crossing | None, line: Line) -> Crossing | None:
    """The same, without a point that is proved to lie beyond an end."""
    if found is None or found.point is None:
        return found
    side = definite(line.sides_of(found.point))
    return Crossing(side * found.way) if side else found


class _SignSearch:
    def __init__(self, line: Line) -> None:
        self.line, self.x, self.facts = line, line.x, line.facts
        self.pending: set[sp.Expr] = set()
        self.steps = 0

    def of(self, expr: sp.Expr) -> Crossing | None:
        if not expr.has(self.x):
            return Crossing(sign) if (sign := self.facts.sign(expr)) else None
        if expr == self.x:
            return Crossing(1, ZERO)
        if steady := definite(self.line.signs(expr)):
            return Crossing(steady)
        self.steps += 1
        if expr in self.pending or self.steps > _MOST_STEPS:
            return None
        self.pending.add(expr)
        try:
            return self.facts.best_of(self._attempts(expr))
        finally:
            self.pending.remove(expr)

    def _attempts(self, expr: sp.Expr) -> Iterator[Callable[[], Crossing | None]]:
        if expr.is_Mul:
            yield partial(self._product, expr.args)
            return
        if expr.is_Pow and (expr.exp.is_odd or self.line.signs(expr.base) <= {0, 1}):
            yield partial(self._power, expr)
            return
        level, moving = expr.as_independent(self.x, as_Add=True)
        scale, part = moving.as_independent(self.x, as_Add=False)
        if (way := definite(self.line.signs(moving))) and self.facts.signs(level) <= {0, way}:
            yield partial(Crossing, way)
        is_power = part.is_Pow and part.base == self.x and self.x.is_positive  # Left to `_root`.
        if part == self.x or (sum(arg.has(self.x) for arg in part.args) == 1 and not is_power):
            yield partial(self._undone, part, scale, -level)
        yield partial(self._piecewise, expr)
        if part == self.x:
            return
        if (opened := unfolded(expr, (self.x,))) != expr:
            yield partial(self.of, opened)
        if not expr.is_Add or part.func in (sp.exp, sp.log):
            return
        yield partial(self._logarithms, moving, level)
        for kernel, terms in kernels.in_powers(expr, self.line):
            yield partial(self._in_powers, kernel, terms)
        if factors := kernels.common_factors(expr, self.line):
            yield partial(self._product, factors)
        yield partial(self._raised, expr)
        yield partial(self._between_ends, expr)

    def _product(self, factors: Iterable[sp.Expr]) -> Crossing | None:
        """All factors but one must keep their signs."""
        found: list[Crossing] = []
        for factor in factors:
            if (each := self.of(factor)) is None:
                return None
            found.append(each)
        points = [each.point for each in found if each.point is not None]
        if len(points) > 1:
            found = [on_line(each, self.line) or each for each in found]
            points = [each.point for each in found if each.point is not None]
        return None if points[1:] else Crossing(math.prod(each.way for each in found), *points)

    def _power(self, expr: sp.Expr) -> Crossing | None:
        found = self.of(expr.base)
        if expr.exp.is_odd:
            return found
        return Crossing(1) if on_line(found, self.line) == Crossing(1) else None

    def _undone(self, part: sp.Expr, scale: sp.Expr, level: sp.Expr) -> Crossing | None:
        """scale·part − level, where `part` is x or is strictly monotone in one argument."""
        if not (sign := self.facts.sign(scale)):
            return None
        level = build.multiply([sign * level, build.power(sign * scale, -1)])
        if part == self.x:
            return Crossing(sign, level)
        index = next(index for index, arg in enumerate(part.args) if arg.has(self.x))
        node = node_of(part)
        if part.is_Pow and part.exp.is_odd and part.exp > 0 and -1 in self.line.signs(part.base):
            turn = self.facts.sign(level)
            argument, direction = turn * build.power(turn * level, 1 / part.exp), 1
        else:
            low, high = node.image(part)
            ends = [Relation(low, "<", level)] if low is not None else []
            ends += [Relation(level, "<", high)] if high is not None else []
            if not all(map(self.facts.require, ends)):
                return None
            inverse = node.inverse(part, index, level, self.line.taking)
            if inverse is None or inverse.direction is None:
                return None
            argument, direction = inverse.argument, inverse.direction
        found = self.of(part.args[index] - argument)
        return found and found.times(sign * direction)

    def _piecewise(self, expr: sp.Expr) -> Crossing | None:
        """The greatest piece is positive where any is. The least is handled as its negative."""
        if (split := pieces(expr, self.line)) is None:
            return None
        found = []
        for piece in (split.turn * formula for formula in split.formulas):
            is_idle = not piece.has(self.x) and self.facts.require(Relation(piece, "<", ZERO))
            if (each := Crossing(-1) if is_idle else self.of(piece)) is None:
                return None
            found.append(each)
        if len({each.way for each in found if each.point is not None}) > 1:
            found = [on_line(each, self.line) or each for each in found]
        moving = [each for each in found if each.point is not None]
        if Crossing(1) in found or not moving:
            return Crossing(split.turn * max(each.way for each in found if each.point is None))
        if len(ways := {each.way for each in moving}) > 1:
            return None
        way = ways.pop()
        return Crossing(
            split.turn * way, extreme(-way, (each.point for each in moving), self.facts)
        )

    def _logarithms(self, moving: sp.Expr, level: sp.Expr) -> Crossing | None:
        """c log u − c log v + level is c log(u/v) + level."""
        terms = [term.as_independent(self.x, as_Add=False) for term in sp.Add.make_args(moving)]
        scale = terms[0][0]
        if not all(part.func is sp.log and (c / scale).is_Rational for c, part in terms):
            return None
        inside = build.multiply(build.power(part.args[0], c / scale) for c, part in terms)
        return self._product([scale, inside - build.exponential(-level / scale)])

    def _in_powers(self, kernel: sp.Expr, terms: Powers) -> Crossing | None:
        ordered = _in_order(terms, self.facts)
        if ordered is None or (self.line.signs(kernel) != POSITIVE and ordered[0][0] != 0):
            return None
        if (root := _root(ordered, self.facts)) is None:
            return self._factored(kernel, ordered)
        if root.above is None:
            return Crossing(root.way)
        if kernel == self.x:
            return Crossing(root.way, root.value(self.facts))
        found = self.of(build.power(kernel, root.exponent) - root.above / root.below)
        return found and found.times(root.way)

    def _factored(self, kernel: sp.Expr, terms: list[tuple[sp.Expr, sp.Expr]]) -> Crossing | None:
        degrees = [exponent - terms[0][0] for exponent, _ in terms]
        if not all(k.is_Integer and k <= _HIGHEST_FACTORED_DEGREE for k in degrees):
            return None
        powers = (c * kernels.Y**k for k, (_, c) in zip(degrees, terms, strict=True))
        factors = sp.Mul.make_args(factored(sp.Add(*powers)))
        if sum(factor.has(kernels.Y) for factor in factors) < 2:
            return None
        return self._product(replaced(factor, {kernels.Y: kernel}) for factor in factors)

    def _raised(self, expr: sp.Expr) -> Crossing | None:
        """For positive u and v, u − v has the sign of uᵏ − vᵏ, from which a root may be gone."""
        scales: Powers = {}
        for scale, part in (term.as_independent(self.x, as_Add=False) for term in expr.args):
            scales[part] = scales.get(part, ZERO) + scale
        if len(scales) != 2:
            return None
        (u, c), (v, d) = scales.items()
        ratio = kernels.factors_of(u / v, self.x)
        root = next((e for e in ratio.values() if not e.is_Integer), None)
        bases = (base for part in (u, v) for base in kernels.factors_of(part, self.x))
        if root is None or any(self.line.signs(base) != POSITIVE for base in bases):
            return None
        way = self.facts.sign(c, wish=-(definite(self.facts.signs(d)) or 0))
        if not way or self.facts.sign(d, wish=-way) != -way or not (turn := self.facts.sign(root)):
            return None
        k = sp.Integer(root.q) if root.is_Rational else turn / root
        whole = {base: factored(e * k) for base, e in ratio.items()}
        if not all(e.is_Integer for e in whole.values()):
            return None
        raised = build.multiply(build.power(base, e) for base, e in whole.items())
        found = self.of(raised - build.power(gathered(-d / c), k))
        return found and found.times(way)

    def _between_ends(self, expr: sp.Expr) -> Crossing | None:
        """A polynomial may have further roots beyond the ends of the line."""
        lows, highs = self.line.ends(False), self.line.ends(True)
        if len(lows) != 1 or len(highs) != 1 or not (lows[0].strict and highs[0].strict):
            return None
        low, high = lows[0].value, highs[0].value
        ordered = _in_order(kernels.between(expr, self.x, low, high) or {}, self.facts)
        if not ordered or (root := _root(ordered, self.facts)) is None:
            return None
        if root.above is None:
            return Crossing(root.way)
        y = root.value(self.facts)
        point = (low + high * y) / (1 + y)
        if not self.facts.require(Relation(low, "<", high)):
            return None
        self.facts.learn(Relation(low, "<", point))
        self.facts.learn(Relation(point, "<", high))
        return Crossing(root.way, point)


class _PowerRoot(NamedTuple):
    """A sum of powers has the sign of `way`·(y^exponent − above/below), or just that of `way`."""

    way: int
    above: sp.Expr | None = None
    below: sp.Expr = sp.S.One
    exponent: sp.Expr = sp.S.One

    def value(self, facts: Provisos) -> sp.Expr:
        root = 1 / self.exponent
        if root.is_Rational:
            found = build.power(self.above, root) * build.power(self.below, -root)
        else:
            found = build.power(self.above / self.below, root)
        facts.learn(Relation(ZERO, "<", found))
        return found


def _in_order(terms: Powers, facts: Provisos) -> list[tuple[sp.Expr, sp.Expr]] | None:
    """The terms by rising exponent, or None if two exponents are equal."""

    def compared(e: sp.Expr, f: sp.Expr) -> int:
        return facts.sign(e - f)

    exponents = sorted(terms, key=cmp_to_key(compared))
    if not all(facts.sign(f - e) == 1 for e, f in pairwise(exponents)):
        return None
    return [(exponent, gathered(terms[exponent])) for exponent in exponents]


def _root(terms: list[tuple[sp.Expr, sp.Expr]], facts: Provisos) -> _PowerRoot | None:
    """Two terms, or a quadratic in a power, whose outer signs differ have one positive root."""
    (e, low), (f, high) = terms[0], terms[-1]
    is_quadratic = len(terms) == 3 and facts.signs(2 * terms[1][0] - e - f) == {0}
    if len(terms) == 2 or is_quadratic:
        way = facts.sign(high, wish=-(definite(facts.signs(low)) or 0))
        if way and facts.sign(low, wish=-way) == -way:
            low, high = way * low, way * high
            if not is_quadratic:
                return _PowerRoot(way, -low, high, f - e)
            middle = way * terms[1][1]
            above = build.power(gathered(middle**2 - 4 * low * high), sp.S.Half) - middle
            facts.learn(Relation(ZERO, "<", above))
            facts.learn(Relation(ZERO, "<", root := gathered(above / (2 * high))))
            return _PowerRoot(way, root, exponent=(f - e) / 2)
    steady = definite(facts.signs(low))
    if steady and all(facts.signs(c) <= {0, steady} for _, c in terms):
        return _PowerRoot(steady)
    return None
