"""Certified enclosures of formulas, at points and over boxes."""

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import sympy as sp
from mpmath import libmp

from boundcalc.enclose.arithmetic import (
    Arithmetic,
    Diverges,
    Undefined,
    Value,
    bit_size,
    signs,
)
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.program import constant_steps
from boundcalc.errors import BoundcalcError
from boundcalc.expr.node import node_of, operands
from boundcalc.expr.program import compile_formula, fraction
from boundcalc.expr.relation import SIGNS_OF, Relation
from boundcalc.expr.structure import parts
from boundcalc.expr.zero_test import cancels, is_small_power

__all__ = [
    "Diverges",
    "Undefined",
    "constant_sign",
    "enclose",
    "holds",
    "may_be_zero_to_zero",
    "refine",
    "sign_at",
]

PRECISION = 96
_ROUGH_PRECISION = 40
_EXTRA_BITS = (0, 256, 2048)

# An int, a Fraction, a sympy expression without symbols, an Interval, or a pair (low, high) of
# those in which an end may be ±math.inf.
Values: TypeAlias = Mapping[str, Any]


def enclose(expr: sp.Expr, values: Values | None = None, precision: int = PRECISION) -> Interval:
    """Enclose `expr` on the box `values`, working with `precision` bits.

    Raises Undefined if it has no real value anywhere on the box.

    >>> from boundcalc.expr.relation import symbol
    >>> steps = sp.ceiling(sp.log(symbol("k")) / sp.log(2))
    >>> enclose(steps, {"k": (2**28 + 1, 2**29)}).exact
    Fraction(29, 1)
    """
    program = compile_formula(expr)
    arithmetic = Arithmetic(precision)
    constants, arithmetic.partial = constant_steps(program, precision)
    box = _Box(values or {}, arithmetic)
    return Interval(program.run(arithmetic, box, constants), arithmetic.partial)


def refine(
    expr: sp.Expr, values: Values | None, enough: Callable[[Interval], bool], bits: int = PRECISION
) -> Interval:
    """Enclose `expr` at a point, with more and more precision until that is `enough`.

    Irrational numbers that meet exactly, as in ⌈√2·√8⌉ or log 8 − 3 log 2, are settled by algebra.
    If nothing is enough, the best enclosure found is returned.
    """
    values = values or {}
    points = [_as_constant(value) for value in values.values()]
    rationals = [fraction(p) for p in points if p is not None and p.is_Rational]
    is_rough_first = _ROUGH_PRECISION < bits <= PRECISION
    bits += 32 * (max(map(bit_size, rationals), default=0) // 32)
    if None in points:
        return enclose(expr, values, bits)
    for result in _finer_and_finer(expr, values, bits, is_rough_first):
        if not result.partial and enough(result):
            return result
    try:
        constant = _put_in(expr, dict(zip(values, points, strict=True)))
    except _Unsettled:
        return result
    settled = enclose(constant, {}, bits + _EXTRA_BITS[-1])
    if settled.sign is None and not settled.partial and cancels(constant):
        return Interval(Fraction(0))
    return settled


def _finer_and_finer(
    expr: sp.Expr, point: Values, bits: int, is_rough_first: bool = True
) -> Iterator[Interval]:
    """A long sum may be tried roughly at first, and is left once more bits do not help."""
    if not compile_formula(expr).has_binding:
        yield from (enclose(expr, point, bits + extra) for extra in _EXTRA_BITS)
        return
    before: Fraction | float | None = None
    for precision in (*[_ROUGH_PRECISION] * is_rough_first, *(bits + x for x in _EXTRA_BITS)):
        yield (found := enclose(expr, point, precision))
        width = Interval(Arithmetic(precision).subtract(found.value, found.value)).upper
        if before and precision > bits and not width < before / 256:
            return
        before = width


def sign_at(expr: sp.Expr, values: Values | None = None) -> int | None:
    """The certified sign of `expr` at a point or all over a box; None if it cannot be told.

    Raises Undefined if `expr` has no real value there.
    """
    result = refine(expr, values, lambda found: found.sign is not None)
    return None if result.partial else result.sign


@lru_cache(maxsize=4096)
def constant_sign(expr: sp.Expr) -> int | None:
    """The certified sign, -1, 0 or 1, of an expression without symbols.

    None if it cannot be told, or if the expression has no real value.

    >>> constant_sign(sp.pi - sp.E), constant_sign(sp.log(8) - 3 * sp.log(2))
    (1, 0)
    """
    if expr.is_Rational:
        return int(expr.p > 0) - int(expr.p < 0)
    try:
        return sign_at(expr)
    except BoundcalcError:
        return None


@lru_cache(maxsize=4096)
def enclosed_sign(constant: sp.Expr) -> int | None:
    """As `constant_sign`, but by enclosures alone, so that it asks nothing of sympy.

    Raises BoundcalcError for what is not a real constant of the language.
    """
    for found in _finer_and_finer(constant, {}, PRECISION):
        if found.sign is not None and not found.partial:
            return found.sign
    return None


def may_be_zero_to_zero(expr: sp.Expr, point: Values) -> bool:
    """Whether a part may be 0⁰ at the point. That has no value, but an enclosure takes it for 1."""
    return any(
        not any(sign_at(arg, point) for arg in reversed(power.args))
        for power in parts(expr)
        if power.is_Pow and not (power.exp.is_Rational and power.exp != 0)
    )


def holds(relation: Relation, values: Values | None = None) -> bool | None:
    """True if `relation` holds all over the box, False if nowhere on it, else None.

    It does not hold where a side is undefined. A lower bound on a sum that is ∞ is left undecided.
    """
    return has_sign(relation.right - relation.left, SIGNS_OF[relation.op], values)


def has_sign(expr: sp.Expr, wanted: frozenset[int], values: Values | None = None) -> bool | None:
    """As `holds`, of the claim that the sign of `expr` is one of those `wanted`."""

    def verdict(slack: Interval) -> bool | None:
        low, high = signs(slack.value)
        possible = set(range(low, high + 1))
        if not possible & wanted:
            return False
        return True if possible <= wanted and not slack.partial else None

    try:
        return verdict(refine(expr, values, lambda found: verdict(found) is not None))
    except Diverges as error:
        return None if error.sign and _may_hold_at_infinity(expr, values, verdict) else False
    except Undefined:
        return False


class _WithInfinities(Arithmetic):
    """Takes a sum that diverges to ±∞ for any number beyond a huge one."""

    def binding(self, *operands: Any) -> Value:
        try:
            return super().binding(*operands)
        except Diverges as error:
            if error.sign is None:
                raise
            return self.multiply(
                (libmp.from_man_exp(1, 1 << 2048), libmp.finf), Fraction(error.sign)
            )


def _may_hold_at_infinity(
    expr: sp.Expr, values: Values | None, verdict: Callable[[Interval], bool | None]
) -> bool:
    arithmetic = _WithInfinities(PRECISION)
    try:
        value = compile_formula(expr).run(arithmetic, _Box(values or {}, arithmetic))
    except Undefined:
        return False
    return verdict(Interval(value, arithmetic.partial)) is not False


class _Box(Mapping[str, Value]):
    """Converts only those values that a formula asks for."""

    def __init__(self, values: Values, arithmetic: Arithmetic) -> None:
        self._values = values
        self._arithmetic = arithmetic

    def __getitem__(self, name: str) -> Value:
        if name not in self._values:
            raise BoundcalcError(f"{name} has no value. Give it one, as in {name}=1.")
        return self._convert(self._values[name])

    def __iter__(self) -> Any:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _convert(self, given: Any) -> Value:
        arithmetic = self._arithmetic
        if isinstance(given, Fraction | int):
            return Fraction(given)
        if isinstance(given, tuple):
            low, high = map(self._convert, given)
            return low if low == high else arithmetic.span(low, high)
        if isinstance(given, Interval):
            arithmetic.partial |= given.partial
            return arithmetic.rounded(given.value)
        if given in (math.inf, -math.inf, sp.oo, -sp.oo):
            return (libmp.finf, libmp.finf) if given > 0 else (libmp.fninf, libmp.fninf)
        if isinstance(given, sp.Basic):
            return self._convert(enclose(given, {}, arithmetic.precision))
        return Fraction(given)


class _Unsettled(Exception):
    """Algebra cannot work this constant out either."""


def _as_constant(given: Any) -> sp.Expr | None:
    if isinstance(given, tuple | Interval):
        return None
    return (
        given if isinstance(given, sp.Basic) else sp.Rational(*Fraction(given).as_integer_ratio())
    )


def _put_in(expr: sp.Expr, point: Mapping[str, sp.Expr]) -> sp.Expr:
    """`expr` at `point`, with each floor, ceiling, minimum and maximum resolved for certain."""
    if expr.is_Symbol:
        return _put_in(point[expr.name], {})
    if not expr.args:
        return expr
    if node_of(expr).binds or operands(expr) != expr.args:
        if (written := node_of(expr).definition(expr)) is None:
            raise _Unsettled
        return _put_in(written, point)
    args = [_put_in(arg, point) for arg in expr.args]  # First, as the definition may cancel a pole.
    if (node := node_of(expr)).operation == "function":
        standing = expr.func(*args, evaluate=False)
        if enclose(standing, {}, PRECISION + _EXTRA_BITS[-1]).partial:
            raise _Unsettled
        return standing if (same := node.definition(standing)) is None else _put_in(same, {})
    if (definition := node.definition(expr)) is not None:
        return _put_in(definition, point)
    if expr.func in (sp.ceiling, sp.floor):
        return _ceiling(args[0]) if expr.func is sp.ceiling else -_ceiling(-args[0])
    if expr.func is sp.Abs:
        return _sign(args[0]) * args[0]
    if expr.func in (sp.Min, sp.Max):
        best, wanted = args[0], -1 if expr.func is sp.Min else 1
        for arg in args[1:]:
            best = arg if _sign(arg - best) == wanted else best
        return best
    if expr.func in (sp.Pow, sp.log) and _sign(args[0]) == 0:
        if expr.func is sp.log or _sign(args[1]) < 0:
            raise Undefined("it divides by zero or takes the logarithm of zero")
        return sp.S.One if _sign(args[1]) == 0 else sp.S.Zero
    if expr.is_Pow and not is_small_power(*args):
        raise _Unsettled
    if expr.func is sp.exp and args[0].has(sp.log) and not is_small_power(sp.E, args[0]):
        raise _Unsettled
    return expr.func(*args)


def _sign(constant: sp.Expr) -> int:
    found = enclose(constant, {}, PRECISION + _EXTRA_BITS[-1])
    if found.sign is not None and not found.partial:
        return found.sign
    if not found.partial and cancels(constant):
        return 0
    raise _Unsettled


def _ceiling(constant: sp.Expr) -> sp.Expr:
    found = enclose(constant, {}, PRECISION + _EXTRA_BITS[-1])
    if found.upper == math.inf or found.lower == -math.inf or found.upper - found.lower >= 1:
        raise _Unsettled
    whole = math.ceil(found.lower)
    return sp.Integer(whole + (_sign(constant - whole) > 0))
