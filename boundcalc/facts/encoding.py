"""Formulas as polynomial constraints for z3: each root, logarithm or other node becomes an unknown.

The true values at any point of the region satisfy every constraint. So if no numbers satisfy them
together with a relation, that relation holds nowhere on the region.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy as sp
import z3

from boundcalc.expr import Relation, build
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.node import EVERYWHERE, node_of
from boundcalc.expr.relation import ANY
from boundcalc.expr.structure import JUMPS, is_whole, parts
from boundcalc.facts.normal import as_power, logarithm, normal, terms_of
from boundcalc.facts.region import End, Region, box_of
from boundcalc.facts.signs import is_positive, signs

Term = Any  # z3 has no type hints.

_LARGEST_ROOT = 12
_LARGEST_DEGREE = 40
_RANGE_BITS = 48
_LARGEST_RANGE = 2**5000


class Encoding:
    def __init__(self, context: z3.Context, formulas: Iterable[sp.Expr], region: Region) -> None:
        self.context = context
        self.constraints: list[Term] = []
        self.curve: list[tuple[Term, Term]] = []  # Pairs (u, v) with v = exp(u).
        self.whole: list[Term] = []  # Terms that take integer values.
        self.terms: dict[sp.Expr, Term] = {}
        self._region = region
        self._roots: dict[sp.Expr, Term] = {}
        self._degrees = _root_degrees(formulas)
        self._on_curve: set[sp.Expr] = set()
        self._jumps: list[Term] = []
        self._applied: list[sp.Expr] = []
        self._unknowns = 0

    def number(self, value: Fraction | int) -> Term:
        return z3.RealVal(f"{value.numerator}/{value.denominator}", self.context)

    def holds(self, relation: Relation) -> Term:
        left, right = self.term(relation.left), self.term(relation.right)
        return {"<": left < right, "<=": left <= right, "==": left == right}[relation.op]

    def term(self, expr: sp.Expr) -> Term:
        if expr not in self.terms:
            self.terms[expr] = self._translate(expr)
        return self.terms[expr]

    def link_logarithms(self) -> None:
        """Put on the curve each power whose logarithm is known, such as √n beside log n."""
        for expr in list(self.terms):
            if expr.is_Pow and expr.exp.is_Rational and expr.base in self._on_curve:
                self._place(expr, self.terms[expr])
            elif expr.is_Mul:
                factors = [f for f in expr.args if f.func is sp.exp or f is sp.E]
                if len(factors) > 1:
                    self._place(sp.Mul(*factors), self.term(sp.Mul(*factors)))

    def _translate(self, expr: sp.Expr) -> Term:
        if expr.is_Rational:
            return self.number(Fraction(int(expr.p), int(expr.q)))
        if expr.is_Add:
            return z3.Sum([self.term(arg) for arg in expr.args])
        if expr.is_Mul:
            return z3.Product([self.term(arg) for arg in expr.args])
        if expr.func in (sp.Min, sp.Max):
            best, *others = (self.term(arg) for arg in expr.args)
            for other in others:
                best = z3.If(other < best if expr.func is sp.Min else other > best, other, best)
            return best
        if expr.func is sp.Abs:
            return z3.Abs(self.term(expr.args[0]))
        value = self._power(expr)
        if expr in self._region.integers:
            self.whole.append(value)
        if expr.func is sp.exp or expr is sp.E:
            self._place(expr, value)
        return value

    def _power(self, expr: sp.Expr) -> Term:
        base, exponent = as_power(expr)
        degree = self._degrees.get(base, 1)
        count = exponent * degree
        if not count.is_Integer or abs(count) > _LARGEST_DEGREE:
            return self._opaque(expr)
        if base not in self._roots:
            self._roots[base] = self._root(base, degree)
        product = z3.Product([self._roots[base]] * abs(int(count)))
        return product if count > 0 else 1 / product

    def _root(self, base: sp.Expr, degree: int) -> Term:
        """A term whose `degree`-th power is `base`."""
        if degree == 1:
            return self._atom(base)
        root = self._unknown(sp.Pow(base, sp.Rational(1, degree), evaluate=False))
        self.constraints.append(root >= 0)
        if not (base.is_Symbol or base.func is sp.exp or base is sp.E):
            self.constraints.append(z3.Product([root] * degree) == self._atom(base))
        return root

    def _atom(self, expr: sp.Expr) -> Term:
        if expr.is_Rational or expr.func in (sp.Add, sp.Mul, sp.Min, sp.Max, sp.Abs):
            return self._translate(expr)
        if expr.is_Pow:
            return self._translate(expr) if expr.exp.is_Rational else self._opaque(expr)
        value = self._unknown(expr)
        if expr.func is sp.log:
            self._on_curve.add(expr.args[0])
            self.curve.append((value, self.term(expr.args[0])))
            self.constraints.append(self.term(expr.args[0]) > 0)
        elif expr.func in JUMPS:
            self._tie_jump(expr, value)
        elif expr.args and expr.func is not sp.exp:
            self._tie_function(expr, value)
        return value

    def _tie_function(self, expr: sp.Expr, value: Term) -> None:
        """By its record: axioms, definition, and monotonicity against its other occurrences."""
        node, self.terms[expr] = node_of(expr), value
        self.constraints += [self.holds(axiom) for axiom in node.axioms(expr)]
        if (definition := node.written_out(expr, lambda x: signs(x, self._region))) is not None:
            self.constraints.append(value == self.term(definition))
        # Two arguments may lie on different branches, unless the domain is the whole line.
        if len(expr.args) != 1 or node.domain(expr, lambda _: False) != EVERYWHERE:
            return
        direction = node.monotonicity(expr, 0, lambda _: ANY)
        for other in [other for other in self._applied if other.func is expr.func]:
            step, rise = (
                self.term(expr.args[0]) - self.term(other.args[0]),
                value - self.term(other),
            )
            self.constraints.append(z3.Implies(step == 0, rise == 0))
            self.constraints += [direction * step * rise >= 0] if direction else []
        self._applied.append(expr)

    def _opaque(self, power: sp.Expr) -> Term:
        """A power of too high a degree, or with a symbolic exponent, is tied by its logarithm."""
        value = self._unknown(power)
        if power.is_Pow and is_positive(power.base, self._region):
            self._place(power, value)
        return value

    def _place(self, expr: sp.Expr, value: Term) -> None:
        if expr not in self._on_curve and is_positive(expr, self._region):
            self._on_curve.add(expr)
            self.terms[expr] = value
            self.curve.append((self.term(logarithm(expr, self._region)), value))

    def _tie_jump(self, jump: sp.Expr, value: Term) -> None:
        inner, turn = jump.args[0], 1 if jump.func is sp.ceiling else -1
        gap = turn * (value - self.term(inner))
        scale = math.lcm(*(int(t.as_coeff_Mul(rational=True)[0].q) for t in terms_of(inner)))
        self.terms[jump] = value
        self.constraints += [self.holds(axiom) for axiom in node_of(jump).axioms(jump)]
        if is_whole(scale * inner, self._region.integers):  # The gap is a multiple of 1/scale.
            self.constraints.append(scale * gap <= scale - 1)
        # Differences too: ⌈x⌉ − ⌈y⌉ < 1 bounds an integer even where neither is bounded.
        self.whole += [value, *(value - other for other in self._jumps)]
        self._jumps.append(value)
        if (found := _whole_logarithm(inner, self._region)) is not None:
            self._tie_power_below(jump, value, *found)

    def _tie_power_below(self, jump: sp.Expr, value: Term, radix: sp.Expr, x: sp.Expr) -> None:
        """For an integer x > 1 and k = ⌈log_b x⌉, the integer b^(k − 1) is at most x − 1.

        Likewise b^(k + 1) is at least x + 1 for k = ⌊log_b x⌋.
        """
        power, count = self._unknown(None), self.term(x)
        rounds_up = jump.func is sp.ceiling
        exponent = value - 1 if rounds_up else value + 1
        self.curve.append((exponent * self.term(logarithm(radix, self._region)), power))
        tie = z3.Or(count <= 1, power <= count - 1) if rounds_up else power >= count + 1
        self.constraints += [power > 0, tie]

    def _unknown(self, expr: sp.Expr | None) -> Term:
        """A new unknown, kept within the signs and the range that `expr` has on the region."""
        self._unknowns += 1
        value = z3.Real(f"x{self._unknowns}", self.context)
        if expr is not None:
            found = enclose(expr, box_of(self._region, expr))
            low, high = _coarse(found.lower, -1), _coarse(found.upper, 1)
            self.constraints += [] if low is None else [value >= self.number(low)]
            self.constraints += [] if high is None else [value <= self.number(high)]
            allowed = signs(expr, self._region)
            tests = {-1: value >= 0, 0: value != 0, 1: value <= 0}
            self.constraints += [test for sign, test in tests.items() if sign not in allowed]
        return value


def _coarse(end: End, direction: int) -> Fraction | None:
    """`end`, moved outward to a short number, since long ones slow the solver down."""
    if (
        not isinstance(end, Fraction)
        or not 1 / Fraction(_LARGEST_RANGE) < abs(end) < _LARGEST_RANGE
    ):
        return None
    if end.denominator.bit_length() <= _RANGE_BITS:
        return end
    unit = Fraction(2) ** (end.numerator.bit_length() - end.denominator.bit_length() - _RANGE_BITS)
    return direction * math.ceil(direction * end / unit) * unit


def _root_degrees(formulas: Iterable[sp.Expr]) -> dict[sp.Expr, int]:
    """For each base, the one root of it whose whole powers give all its fractional ones."""
    degrees: dict[sp.Expr, int] = {}
    for base, exponent in (as_power(part) for formula in formulas for part in parts(formula)):
        degree = math.lcm(degrees.get(base, 1), int(exponent.q))
        if degree <= _LARGEST_ROOT:
            degrees[base] = degree
    return degrees


def _whole_logarithm(inner: sp.Expr, region: Region) -> tuple[sp.Expr, sp.Expr] | None:
    """(b, x) if `inner` is log x/log b for an integer b > 1 and an integer x."""
    logs = [part for part in sp.Mul.make_args(inner) if part.func is sp.log and not part.is_number]
    if len(logs) != 1 or not is_whole(logs[0].args[0], region.integers):
        return None
    radix = build.exponential(normal(logs[0] / inner, region))
    return (radix, logs[0].args[0]) if radix.is_Integer and radix > 1 else None
