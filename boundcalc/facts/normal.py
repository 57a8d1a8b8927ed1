"""A normal form in which equal terms cancel: a sum of products of powers.

It equals the formula at each point of the region where the formula has a value. Roots and
logarithms are split over a product only if the signs of its factors allow it.
"""

from collections.abc import Iterable
from functools import lru_cache

import sympy as sp

from boundcalc import limits
from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.node import node_of
from boundcalc.expr.relation import ONE
from boundcalc.expr.structure import JUMPS, is_whole
from boundcalc.facts.region import Region, box_of
from boundcalc.facts.signs import is_nonnegative, is_positive, side, signs

_LARGEST_EXPANDED_POWER = 8
_LARGEST_TRIAL_DIVISOR = 1000


class TooLong(BoundcalcError):
    """A product is past the limit on terms."""


def terms_of(expr: sp.Expr) -> tuple[sp.Expr, ...]:
    return tuple(sp.Add.make_args(expr))


def as_power(factor: sp.Expr) -> tuple[sp.Expr, sp.Rational]:
    """`factor` as a base to a rational power. The base of exp(2x) is exp(x)."""
    base, exponent = factor.as_base_exp() if not factor.is_Rational else (factor, ONE)
    scale, rest = exponent.as_coeff_Mul(rational=True)
    if rest == 1 or base is sp.E:
        return (base if rest == 1 else build.exponential(rest)), scale
    return factor, ONE


def powers_of(term: sp.Expr) -> dict[sp.Expr, sp.Rational]:
    """The factors of a term that are not constant, as base: exponent."""
    found: dict[sp.Expr, sp.Rational] = {}
    for base, exponent in (as_power(f) for f in sp.Mul.make_args(term) if not f.is_number):
        found[base] = found.get(base, 0) + exponent
    return found


@lru_cache(maxsize=1 << 14)
def normal(expr: sp.Expr, region: Region) -> sp.Expr:
    node = node_of(expr)
    if expr.is_Atom or node.binds:
        return expr
    if expr.is_Add:
        return sp.Add(*(normal(term, region) for term in expr.args))
    if expr.is_Mul:
        return multiplied(normal(factor, region) for factor in expr.args)
    if expr.is_Pow:
        return _power(expr.base, normal(expr.exp, region), region)
    if expr.func is sp.log:
        return logarithm(expr.args[0], region)
    if expr.func is sp.exp:
        return _exponential(normal(expr.args[0], region))
    if expr.func in JUMPS:
        return _jump(expr.func, normal(expr.args[0], region), region)
    if expr.func is sp.Abs:
        inner = normal(expr.args[0], region)
        turn = side(expr.args[0], region) or side(inner, region)
        return build.absolute(inner) if turn is None else turn * inner
    if expr.func in (sp.Min, sp.Max):
        return _extreme(expr, region)
    if (definition := node.written_out(expr, lambda x: signs(x, region))) is not None:
        return normal(definition, region)
    return node.build(*(normal(arg, region) for arg in expr.args))


def multiplied(factors: Iterable[sp.Expr]) -> sp.Expr:
    """The product of normal forms, multiplied out."""
    total = ONE
    for factor in factors:
        left, right = terms_of(total), terms_of(factor)
        if len(left) * len(right) > limits.MAX_PROOF_TERMS:
            raise TooLong(f"multiplied out, it has more than {limits.MAX_PROOF_TERMS:,} terms")
        total = sp.Add(*(_settled(a * b) for a in left for b in right))
    return total


def _settled(term: sp.Expr) -> sp.Expr:
    """Multiply out the whole powers of sums in a product: B^(3/2) becomes the terms of B, by √B."""
    factors = sp.Mul.make_args(term)
    for index, factor in enumerate(factors):
        base, exponent = as_power(factor)
        if (base.is_Add or base.is_Mul) and 1 <= exponent <= _LARGEST_EXPANDED_POWER:
            whole = int(exponent)
            rest = sp.Mul(*factors[:index], *factors[index + 1 :], base ** (exponent - whole))
            return multiplied([multiplied([base] * whole), _settled(rest)])
    return term


def common_powers(expr: sp.Expr) -> dict[sp.Expr, sp.Rational]:
    """The least power of each base among the terms, where that is not zero."""
    terms = [powers_of(term) for term in terms_of(expr)]
    bases = dict.fromkeys(base for term in terms for base in term)
    least = {base: min(term.get(base, sp.S.Zero) for term in terms) for base in bases}
    return {base: exponent for base, exponent in least.items() if exponent != 0}


def divided(expr: sp.Expr, powers: dict[sp.Expr, sp.Rational]) -> sp.Expr:
    """Each term of `expr` with these powers cancelled out of it."""
    terms = []
    for term in terms_of(expr):
        own = powers_of(term)
        left = [build.power(b, own.get(b, 0) - powers.get(b, 0)) for b in {**own, **powers}]
        terms.append(multiplied([*(f for f in sp.Mul.make_args(term) if f.is_number), *left]))
    return sp.Add(*terms)


def cancelled(
    expr: sp.Expr, powers: dict[sp.Expr, sp.Rational], region: Region, strict: bool
) -> sp.Expr:
    """A normal form over those of the `powers` whose sign is known.

    Where the result is not negative, neither is `expr`. If `strict`, they have the same sign.
    """
    taken, turn = {}, 1
    for base, exponent in powers.items():
        # A base that stands in a denominator is not zero.
        found = signs(base, region) - ({0} if exponent < 0 else set())
        found -= set() if exponent.is_Integer else {-1}
        if 0 in found and strict:
            continue
        if found <= {0, 1}:
            taken[base] = exponent
        elif found <= {0, -1}:
            taken[base], turn = exponent, turn * (-1) ** (exponent.p % 2)
        elif exponent < 0:
            taken[base] = exponent - exponent % 2
    return turn * divided(expr, taken) if taken else expr


@lru_cache(maxsize=4096)
def numerator(expr: sp.Expr, region: Region, strict: bool = True) -> sp.Expr:
    """Likewise, over all the denominators and common factors."""
    for _ in range(3):  # Multiplying out a denominator can bring up those inside it.
        expr = cancelled(expr, common_powers(expr), region, strict)
    return expr


def _factored(expr: sp.Expr, region: Region) -> list[sp.Expr]:
    """Factors whose product is `expr`: positive ones, and last a normal form of any sign."""
    written = sp.Mul.make_args(expr)
    taken = [f for f in written if len(written) > 1 and is_positive(f, region)]
    rest = normal(sp.Mul(*(f for f in written if f not in taken)), region)
    if rest.is_Add:
        shared = {b: k for b, k in common_powers(rest).items() if is_positive(b, region)}
        content, rest = divided(rest, shared).primitive()
        taken += [content, *(build.power(b, k) for b, k in shared.items())]
    if rest.is_Mul:
        coefficient, product = rest.as_coeff_Mul()
        inside = [abs(coefficient), *sp.Mul.make_args(product)]
        taken += [f for f in inside if is_positive(f, region)]
        rest = sp.Mul(sp.sign(coefficient), *(f for f in inside if not is_positive(f, region)))
    return [*(f for f in taken if f != 1), rest]


def _power(base: sp.Expr, exponent: sp.Expr, region: Region) -> sp.Expr:
    if base.is_number and exponent.is_Rational and not base.is_Add and not base.is_Mul:
        return _number_power(base, exponent, region)
    if not exponent.is_Rational:
        if is_positive(base, region):
            return _exponential(multiplied([exponent, logarithm(base, region)]))
        return build.power(normal(base, region), exponent)
    if exponent.is_Integer and 0 < exponent <= _LARGEST_EXPANDED_POWER:
        return multiplied([normal(base, region)] * int(exponent))
    *taken, rest = _factored(base, region)
    inside = sp.Mul.make_args(rest)
    if not exponent.is_Integer and not all(is_nonnegative(f, region) for f in inside):
        inside = (rest,)
    outer = [_power(factor, exponent, region) for factor in taken]
    return multiplied([*outer, *(_raised(factor, exponent, region) for factor in inside)])


def _number_power(base: sp.Expr, exponent: sp.Rational, region: Region) -> sp.Expr:
    plain = base.is_Atom or build.shown_base(base).is_Atom
    inner = build.shown_base(base) if plain else normal(base, region)
    return _settled(build.power(inner, exponent))


def _raised(factor: sp.Expr, exponent: sp.Rational, region: Region) -> sp.Expr:
    base, inner = as_power(factor)
    if not inner.is_Integer or is_nonnegative(base, region):  # (b^p)^q = b^(pq) for b >= 0
        return _settled(build.power(base, inner * exponent))
    return _settled(build.power(factor, exponent))


def _exponential(exponent: sp.Expr) -> sp.Expr:
    return multiplied(build.exponential(term) for term in terms_of(exponent))


def logarithm(x: sp.Expr, region: Region) -> sp.Expr:
    """The normal form of log x. It holds wherever x is positive."""
    if x.is_Rational:
        primes = sp.factorrat(x, limit=_LARGEST_TRIAL_DIVISOR) if max(x.p, x.q) < 10**40 else {x: 1}
        return sp.Add(*(count * build.logarithm(sp.S(prime)) for prime, count in primes.items()))
    if x is sp.E or x.func is sp.exp:
        return normal(x.as_base_exp()[1], region)
    if x.is_Pow and is_positive(x.base, region):
        return multiplied([normal(x.exp, region), logarithm(build.shown_base(x.base), region)])
    *taken, rest = _factored(x, region)
    last = logarithm(rest, region) if _splits_further(rest, region) else build.logarithm(rest)
    return sp.Add(*(logarithm(factor, region) for factor in taken), last)


def _splits_further(x: sp.Expr, region: Region) -> bool:
    return bool(x.is_Rational or x.func is sp.exp or (x.is_Pow and is_positive(x.base, region)))


def _jump(function: type, inner: sp.Expr, region: Region) -> sp.Expr:
    whole = sp.Add(*(term for term in terms_of(inner) if is_whole(term, region.integers)))
    rounded = (build.ceiling if function is sp.ceiling else build.floor)(inner - whole)
    exact = enclose(rounded, box_of(region, rounded)).exact
    return whole + (rounded if exact is None else sp.Rational(exact))


def _extreme(expr: sp.Expr, region: Region) -> sp.Expr:
    loses = {1, 0} if expr.func is sp.Min else {-1, 0}
    kept = list(dict.fromkeys(normal(arg, region) for arg in expr.args))
    for arg in list(kept):
        if any(other != arg and signs(arg - other, region) <= loses for other in kept):
            kept.remove(arg)
    return (build.minimum if expr.func is sp.Min else build.maximum)(*kept)
