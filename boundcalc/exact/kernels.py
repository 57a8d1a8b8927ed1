"""Changes of variable by which a formula becomes a short sum of powers Σ c·yᵉ, with y ≥ 0."""

from collections.abc import Iterator

import sympy as sp

from boundcalc.exact.factoring import expanded, factored
from boundcalc.exact.line import Line
from boundcalc.expr import build
from boundcalc.expr.relation import NONNEGATIVE, ONE, ZERO, definite
from boundcalc.expr.structure import parts
from boundcalc.expr.substitution import replaced
from boundcalc.facts.solving import Powers, as_powers

Y = sp.Dummy("y", positive=True)

_HIGHEST_DEGREE = 4


def in_powers(expr: sp.Expr, line: Line) -> Iterator[tuple[sp.Expr, Powers]]:
    """Each y, as a formula in x, with the sum of its powers that equals `expr`."""
    x = line.x
    inside = [part for part in parts(expr) if part.has(x) and part != expr]
    exponents = [part.as_base_exp()[1] for part in inside if _is_exponential(part, x)]
    rates = (t.as_independent(x, as_Add=False)[1] for e in exponents for t in sp.Add.make_args(e))
    kernels = [x, *(build.exponential(rate) for rate in rates if rate.has(x))]
    kernels += [part for part in inside if not (part.is_Mul or part.is_Pow or part.func is sp.exp)]
    for kernel in dict.fromkeys(kernels):
        if line.signs(kernel) <= NONNEGATIVE:
            rewritten = _rewritten(expr, kernel, line)
            if not rewritten.has(x) and (terms := _collected(rewritten)):
                yield kernel, terms


def between(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> Powers | None:
    """A polynomial in x as one of its sign in y = (x − low)/(high − x), for low < x < high."""
    terms = as_powers(replaced(expr, {x: Y}), Y) if expr.is_polynomial(x) else None
    if not terms or (degree := max(terms)) > _HIGHEST_DEGREE:
        return None
    moved = (c * (low + high * Y) ** e * (1 + Y) ** (degree - e) for e, c in terms.items())
    return _collected(sp.Add(*moved))


def _is_exponential(part: sp.Expr, x: sp.Symbol) -> bool:
    return bool(part.func is sp.exp or (part.is_Pow and not part.base.has(x)))


def _rewritten(expr: sp.Expr, kernel: sp.Expr, line: Line) -> sp.Expr:
    x, changes = line.x, {kernel: Y}
    if (linear := build.linear(kernel, x)) and definite(line.facts.signs(linear[0])):
        changes.setdefault(x, (Y - linear[1]) / linear[0])
    if kernel.func is sp.exp:
        for part in (part for part in parts(expr) if part.has(x) and _is_exponential(part, x)):
            base, exponent = part.as_base_exp()
            shift, moving = exponent.as_independent(x, as_Add=True)
            rate = sp.Add(*(term / kernel.exp for term in sp.Add.make_args(moving)))
            if not rate.has(x) and line.facts.signs(base) == {1}:
                changes[part] = build.power(base, shift) * Y ** (rate * build.logarithm(base))
    return replaced(expr, changes)


def _collected(expr: sp.Expr) -> Powers | None:
    """Without the terms that cancel."""
    total: Powers = {}
    for exponent, coefficient in (as_powers(expr, Y) or {}).items():
        exponent = expanded(exponent)
        total[exponent] = total.get(exponent, ZERO) + coefficient
    return {e: c for e, c in total.items() if not _cancels(c)}


def _cancels(coefficient: sp.Expr) -> bool:
    is_mixed = coefficient.is_Add and build.sign(coefficient) is None
    return bool((factored(coefficient) if is_mixed else coefficient) == 0)


def common_factors(total: sp.Expr, line: Line) -> list[sp.Expr] | None:
    """Factors of a sum: its denominators and what its terms share, and last what is left."""
    x = line.x
    terms = [factors_of(term, x) for term in total.args]
    shared: Powers = {}
    for base in dict.fromkeys(base for term in terms for base in term if base.has(x)):
        own = [term.get(base, ZERO) for term in terms]
        is_positive = line.signs(base) == {1}
        if all(e.is_Integer for e in own) or (
            is_positive and all((e - own[0]).is_Rational for e in own)
        ):
            shared[base] = own[0] + min(e - own[0] for e in own)
    if not any(shared.values()):
        return None
    rest = (
        build.multiply(
            build.power(base, left)
            for base in {**term, **shared}
            if (left := term.get(base, ZERO) - shared.get(base, ZERO)) != 0
        )
        for term in terms
    )
    return [*(build.power(base, e) for base, e in shared.items() if e != 0), build.add(rest)]


def factors_of(term: sp.Expr, x: sp.Symbol) -> Powers:
    """The exponent of each base. An exponential is a base of its own."""
    found: Powers = {}
    for factor in sp.Mul.make_args(term):
        is_split = factor.is_Pow and factor.base.has(x) and not factor.exp.has(x)
        base, exponent = factor.args if is_split else (factor, ONE)
        found[base] = found.get(base, ZERO) + exponent
    return found
