"""Identities of rational functions, in which every other part of a formula is just a letter.

Left to itself, sympy would open logarithms and roots, by signs of its own finding.
"""

from collections.abc import Callable
from functools import lru_cache

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.substitution import replaced
from boundcalc.expr.zero_test import is_small_when_expanded

_MOST_PARTS = 120
_HIGHEST_POWER = 12


@lru_cache(maxsize=4096)
def factored(expr: sp.Expr) -> sp.Expr:
    """A product that equals `expr` wherever that has a value. A large formula stays as it is."""
    return _in_letters(expr, _factor)


@lru_cache(maxsize=4096)
def expanded(expr: sp.Expr) -> sp.Expr:
    """Likewise, a sum."""
    return _in_letters(expr, sp.expand)


@lru_cache(maxsize=4096)
def gathered(expr: sp.Expr) -> sp.Expr:
    """Likewise, with only the factors taken out that all terms show."""
    return sp.factor_terms(expr)


def _factor(expr: sp.Expr) -> sp.Expr:
    """sympy is slow to find that a polynomial has no factors, which is mostly plain to see."""
    if expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        return expr.func(*map(_factor, expr.args))
    if not expr.is_Add:
        return expr
    if any(term.has(sp.Add) for term in expr.args):
        return sp.factor(expr)
    powers = [term.as_powers_dict() for term in expr.args]
    for x in expr.free_symbols:
        least, *between, most = sorted(term.get(x, 0) for term in powers)
        if most == least + 1 and (len(between) - between.count(least)) * between.count(least) == 0:
            return sp.factor_terms(sp.together(expr))  # It is c·x + d, with c or d a monomial.
    return sp.factor(expr)


def _in_letters(expr: sp.Expr, identity: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
    if not expr.has(sp.Add):
        return expr
    letters: dict[sp.Expr, sp.Symbol] = {}
    rooted = {p.base for p in expr.atoms(sp.Pow) if p.base.is_Symbol and _is_half(p.exp)}
    # The 3 of √(3v) stands apart in sympy, and would not be seen to square to 3.
    numbers = [p.base for p in expr.atoms(sp.Pow) if p.base.is_Integer and _is_half(p.exp)]
    scale = numbers[0] if len(numbers) == len(rooted) == 1 else sp.S.One

    def letter(part: sp.Expr) -> sp.Symbol:
        return letters.setdefault(part, sp.Symbol(f"letter {len(letters)}"))

    def masked(part: sp.Expr) -> sp.Expr:
        if part.is_Add or part.is_Mul:
            return part.func(*map(masked, part.args))
        base, exponent = part.as_base_exp()
        is_low = exponent == 1 or (_is_half(exponent) and abs(exponent) <= _HIGHEST_POWER)
        if base in rooted and base.is_nonnegative and is_low:
            return (letter(sp.sqrt(scale * base)) / sp.sqrt(scale)) ** (2 * exponent)
        if base == scale and _is_half(exponent):
            return part
        if part.is_Pow and part.exp.is_Rational and abs(part.exp) <= _HIGHEST_POWER:
            if part.exp.is_Integer:
                return masked(part.base) ** part.exp
            if _is_half(part.exp):
                return letter(build.power(part.base, sp.S.Half)) ** part.exp.p
        return part if part.is_Rational else letter(part)

    plain = masked(expr)
    plain = plain.xreplace({sp.sqrt(scale): letter(sp.sqrt(scale))} if scale != 1 else {})
    if build.measure(plain)[0] > _MOST_PARTS or not is_small_when_expanded(plain):
        return expr
    return replaced(identity(plain), {name: part for part, name in letters.items()})


def _is_half(exponent: sp.Expr) -> bool:
    return bool(exponent.is_Rational and exponent.q == 2)
