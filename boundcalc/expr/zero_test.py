"""Exact zeros among constants, which no enclosure can establish: log 8 − 3 log 2, √8 − 2√2."""

import math

import sympy as sp

_LARGEST_POWER = 1000
_LARGEST_EXPANSION = 2000


def is_small_power(base: sp.Expr, exponent: sp.Expr) -> bool:
    """Whether sympy can be trusted to work out `base**exponent` at once."""
    return base in (0, 1) or all(
        max(abs(r.p), r.q) <= _LARGEST_POWER for r in exponent.atoms(sp.Rational)
    )


def is_small_when_expanded(expr: sp.Expr) -> bool:
    return _terms_when_expanded(expr) <= _LARGEST_EXPANSION


def cancels(constant: sp.Expr) -> bool:
    """Whether the laws of powers and logarithms make `constant` zero. False proves nothing."""
    if constant == 0:
        return True
    if not is_small_when_expanded(constant):
        return False
    constant = sp.expand_log(constant)
    logs = [log for log in constant.atoms(sp.log) if log.args[0].is_Rational]
    basis = _coprime_basis([int(k) for log in logs for k in (log.args[0].p, log.args[0].q)])
    constant = constant.xreplace({log: _over_basis(log.args[0], basis) for log in logs})
    numerator, _ = sp.factor_terms(sp.expand(constant), radical=True).as_numer_denom()
    return bool(sp.expand(numerator) == 0)


def _terms_when_expanded(expr: sp.Expr) -> int:
    sizes = [_terms_when_expanded(arg) for arg in expr.args]
    if expr.is_Add:
        return sum(sizes)
    if expr.is_Pow and expr.exp.is_Rational:
        return int(sizes[0] ** min(abs(expr.exp.p) // expr.exp.q + 1, 16))
    return math.prod(sizes)


def _coprime_basis(numbers: list[int]) -> list[int]:
    """Pairwise coprime integers whose powers give all of `numbers`, found without factoring."""
    basis: list[int] = []
    pending = [k for k in numbers if k > 1]
    while pending:
        k = pending.pop()
        other = next((b for b in basis if math.gcd(b, k) > 1), None)
        if other is None:
            basis.append(k)
            continue
        basis.remove(other)
        common = math.gcd(other, k)
        pending += [part for part in (common, other // common, k // common) if part > 1]
    return basis


def _over_basis(x: sp.Rational, basis: list[int]) -> sp.Expr:
    return sp.Add(*((sp.multiplicity(b, x.p) - sp.multiplicity(b, x.q)) * sp.log(b) for b in basis))
