"""The order and grouping in which a paper would write a formula, whatever the notation."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.build import MinusOneTo
from boundcalc.expr.nodes.binders import Binding
from boundcalc.syntax import names


@dataclass(frozen=True)
class Power:
    """A factor. Its base is a Product where several factors share the exponent."""

    base: "sp.Expr | Product"
    exponent: sp.Expr = sp.S.One


@dataclass(frozen=True)
class LogFactor:
    """A factor log^exponent(argument), to a whole `base` or else natural."""

    argument: sp.Expr
    exponent: sp.Expr = sp.S.One
    base: sp.Expr | None = None


Factor: TypeAlias = Power | LogFactor


@dataclass(frozen=True)
class Product:
    negative: bool
    above: tuple[Factor, ...]
    below: tuple[Factor, ...]


_Pair: TypeAlias = tuple[Any, sp.Expr]  # A base (an expression or a Product) and its exponent.

_NUMBER, _NAMED_NUMBER, _SIZE, _GREEK, _LATIN, _SUM, _ROOT, _OTHER, _LOG, _EXP, _BINDING = range(11)


def is_negative(term: sp.Expr) -> bool:
    """Whether the term is written with a minus sign."""
    number = term.as_coeff_Mul()[0]
    return bool(number.p < 0 if number.is_Rational else number.is_negative)


def terms(expr: sp.Expr) -> list[sp.Expr]:
    """The terms of a sum in the order in which they are printed: those that lead in n first."""
    return sorted(sp.Add.make_args(expr), key=lambda term: (is_negative(term), *order(term)))


@lru_cache(maxsize=1 << 14)
def order(expr: sp.Expr) -> tuple[Any, ...]:
    """A key that sorts by falling degree in n, then as in d + 2 + log T, then short before long."""
    bare = expr.as_coeff_Mul()[1]
    falling = -_degree(expr, "n"), -_degree(expr, "T")
    kind = 1 if expr.is_number else 2 if expr.has(sp.log) else 0
    return *falling, kind, build.measure(bare)[0], _spelling(bare), _spelling(expr)


@lru_cache(maxsize=1 << 14)
def _spelling(expr: sp.Expr) -> str:
    if not expr.args:
        return f"{expr.name.lower()} {expr.name}" if expr.is_Symbol else f"~{expr}"
    inner = [_spelling(arg) for arg in expr.args]
    is_ordered = expr.is_Pow or isinstance(expr, sp.Function)
    return " ".join(inner if is_ordered else sorted(inner)) + f" ~{type(expr).__name__}"


@lru_cache(maxsize=1 << 14)
def _degree(expr: sp.Expr, name: str) -> float:
    """Roughly the exponent of growth in one symbol. It only orders the terms."""
    if not expr.args:
        return float(expr.is_Symbol and expr.name == name)
    inner = [_degree(arg, name) for arg in expr.args]
    if expr.is_Mul:
        return round(sum(inner), 9)
    if expr.is_Pow and expr.exp.is_Rational:
        return round(inner[0] * float(max(-99, min(99, expr.exp))), 9)
    if expr.is_Pow:
        return inner[0] * (-0.25 if is_negative(expr.exp) else 0.25)
    if expr.func in (sp.log, sp.exp):
        return 0.0
    return min(inner) if expr.func is sp.Min else max(inner)


@lru_cache(maxsize=1 << 14)
def product(term: sp.Expr, exact: bool) -> Product:
    """A term as a fraction, with the factors that share an exponent put back together.

    With `exact`, only in ways that sympy takes apart again, so that it reads back as this very
    expression and not just as an equal one.
    """
    coefficient, factors = term.as_coeff_mul(rational=True)
    pairs = list(map(_pair, factors))
    if not exact:
        pairs = _merged([(sp.E, -sp.S.One) if f == (sp.exp(-1), 1) else f for f in pairs])
    size, pairs = _under_root(abs(coefficient), pairs)
    pairs = _regrouped(pairs, exact)
    pairs += [(sp.Integer(size.p), sp.S.One), (sp.Integer(size.q), -sp.S.One)]
    return _fraction(pairs, exact, negative=bool(coefficient < 0))


def _pair(factor: sp.Expr) -> _Pair:
    if isinstance(factor, MinusOneTo):
        return -sp.S.One, factor.args[0]
    return (build.shown_base(factor.base), factor.exp) if factor.is_Pow else (factor, sp.S.One)


def _merged(pairs: list[_Pair]) -> list[_Pair]:
    """One power of each symbol: sympy keeps n^a/n apart."""
    exponents: dict[sp.Expr, sp.Expr] = {}
    for base, exponent in pairs:
        if base.is_Symbol:
            exponents[base] = exponents.get(base, 0) + exponent
    powers = [pair for pair in exponents.items() if pair[1] != 0]
    return [*powers, *(pair for pair in pairs if not pair[0].is_Symbol)]


def _opened(base: sp.Expr, times: sp.Expr) -> list[_Pair]:
    """The factors of a whole power of `base`, to join the others under one root."""
    if base.is_Rational:
        return [(sp.Integer(base.p), times), (sp.Integer(base.q), -times)]
    factors = list(map(_pair, sp.Mul.make_args(base)))
    if any(inner.is_Rational for inner, _ in factors):
        return [(base, times)]
    return [(inner, exponent * times) for inner, exponent in factors]


def _under_root(size: sp.Rational, pairs: list[_Pair]) -> tuple[sp.Rational, list[_Pair]]:
    """Undo sympy's rational denominators: √6/3 is √(2/3)."""
    for index, (base, exponent) in enumerate(pairs):
        if base.is_Integer and exponent == sp.S.Half and (common := math.gcd(base.p, size.q)) > 1:
            root = [(base // common, exponent), (sp.Integer(common), -exponent)]
            rest = [pair for pair in root if pair[0] != 1]
            return size * common, [*pairs[:index], *rest, *pairs[index + 1 :]]
    return size, pairs


def _regrouped(pairs: list[_Pair], exact: bool) -> list[_Pair]:
    families: dict[sp.Expr, list[_Pair]] = {}
    result = []
    for base, exponent in pairs:
        size, symbolic = exponent.as_coeff_Mul()
        family = abs(size) if exponent.is_Rational else symbolic
        is_alone = exponent.is_Integer or base == -1
        if is_alone or (exact and not _splits_off(base, exponent, families.get(family))):
            result.append((base, exponent))
        else:
            families.setdefault(family, []).append((base, exponent))
    for members in families.values():
        sizes = [exponent.as_coeff_Mul()[0] for _, exponent in members]
        unit = min(map(abs, sizes))
        # Read back, the 2(a + b) of √(2(a + b)) would be multiplied out.
        spreads = {base.is_Add for base, _ in members if not base.is_Integer} == {True}
        whole = all((size / unit).is_Integer for size in sizes)
        if len(members) == 1 or not whole or (exact and spreads):
            result += members
            continue
        unit = unit if max(sizes) > 0 else -unit
        inner = [
            pair
            for (base, _), size in zip(members, sizes, strict=True)
            for pair in _opened(base, size / unit)
        ]
        shared = sp.Mul(unit, *sp.Mul.make_args(members[0][1].as_coeff_Mul()[1]))
        result.append((_fraction(inner, exact, negative=False), shared))
    return result


def _splits_off(base: sp.Expr, exponent: sp.Expr, family: list[_Pair] | None) -> bool:
    """Whether sympy undoes a grouping: it frees symbols and numbers, and keeps the rest as one."""

    def is_free(x: sp.Expr) -> bool:
        return bool(x.is_Symbol or x.is_Integer)

    if not exponent.is_Rational or (base.is_Integer and exponent.q > 2):
        return False
    alone = all(is_free(other) for other, _ in family or [])
    plain = base.func is sp.log or base.is_Add
    return is_free(base) or bool(alone and plain and exponent > 0)


def _fraction(pairs: list[_Pair], exact: bool, negative: bool) -> Product:
    factors = _with_log_bases(
        [pair for pair in pairs if pair[0] != 1 or not pair[1].is_Integer], exact
    )
    above = [f for f in factors if not (f.exponent.is_Rational and f.exponent < 0)]
    below = [_inverse(f) for f in factors if f.exponent.is_Rational and f.exponent < 0]
    if not exact and not above and len(below) == 1 and below[0].exponent.q > 2:
        above, below = factors, []  # n^(−1/4), but 1/√n
    return Product(negative, _sorted(above), _sorted(below))


def _inverse(factor: Factor) -> Factor:
    if isinstance(factor, LogFactor):
        return LogFactor(factor.argument, -factor.exponent, factor.base)
    return Power(factor.base, -factor.exponent)


def _with_log_bases(pairs: list[_Pair], exact: bool) -> list[Factor]:
    """The factors, with log(x)/log(2) as log₂ x."""
    logs = [LogFactor(b.args[0], e) for b, e in pairs if isinstance(b, sp.log)]
    logs.sort(key=lambda log: order(log.argument))
    for divisor in [log for log in logs if not exact and log.argument in (2, 10)]:
        for index, log in enumerate(logs):
            if log.exponent == -divisor.exponent and not log.base and log.argument not in (2, 10):
                logs[index] = LogFactor(log.argument, log.exponent, divisor.argument)
                logs.remove(divisor)
                break
    return [*(Power(b, e) for b, e in pairs if not isinstance(b, sp.log)), *logs]


def _sorted(factors: list[Factor]) -> tuple[Factor, ...]:
    has_greek = any(_rank(factor, False)[0] == _GREEK for factor in factors)
    return tuple(sorted(factors, key=lambda factor: _rank(factor, has_greek)))


def _rank(factor: Factor, has_greek: bool) -> tuple[Any, ...]:
    """Numbers, letters, brackets, roots, logs. The sample size goes before Greek: nσ, √n·γ."""
    if isinstance(factor, LogFactor):
        return _LOG, not factor.argument.is_number, order(factor.argument)
    base, whole = factor.base, bool(factor.exponent.is_Integer)
    if isinstance(base, Product):
        return _ROOT, True, (_spelling(factor.exponent),)
    if base.is_Rational and factor.exponent.is_Rational:
        return _NUMBER, factor.exponent != 1, order(base)
    if base.is_Symbol:
        if base.name == "n" and has_greek:
            return (_SIZE,)
        is_greek = names.parts(base.name).stem in names.GREEK
        return _GREEK if is_greek else _LATIN, not whole, _spelling(base)
    if base in (sp.E, sp.pi):
        return _NAMED_NUMBER, order(base)
    if isinstance(base, Binding):
        return _BINDING, not whole, factor.exponent == 1, order(base)
    if base.is_Add:
        return _SUM if whole else _ROOT, False, order(base)
    return _EXP if base.func is sp.exp else _OTHER, order(base)
