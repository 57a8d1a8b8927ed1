"""Confirms a certificate in exact arithmetic. It shares nothing with the search but the data."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import sympy as sp

from boundcalc.orders.forms.certificate import EPSILON, Certificate, Combination, Inequality, Proof

# Whether a formula in the constants has, for all their values, one of the given signs.
HasSign = Callable[[sp.Expr, set[int]], bool]

_Row = tuple[dict[Any, sp.Expr], dict[Any, sp.Expr], bool]


def confirm(certificate: Certificate, has_sign: HasSign) -> bool:
    """Whether the proofs show that no term of the left side can outgrow the right side."""
    if len(certificate.proofs) != len(certificate.left):
        return False
    known = [[list(map(_row, option)) for option in fact.options] for fact in certificate.facts]
    for term, proof in zip(certificate.left, certificate.proofs, strict=True):
        # A minimum outgrows a minimum when all of its members outgrow one of the other's.
        denial = [
            [[_quotient(m.powers, r.powers, not certificate.strict) for m in term] for r in upper]
            for upper in certificate.right
        ]
        facts = known + denial
        given = [row for options in facts if len(options) == 1 for row in options[0]]
        if not _closes(proof, facts, given, has_sign):
            return False
    return True


def balances(weighted: Iterable[tuple[dict[Any, sp.Expr], sp.Expr]], has_sign: HasSign) -> bool:
    """Whether the weights are not negative, and these powers of monomials multiply to 1."""
    total: dict[Any, sp.Expr] = {}
    for powers, weight in weighted:
        if not _signed(weight, {0, 1}, has_sign):
            return False
        for atom, exponent in powers.items():
            total[atom] = total.get(atom, 0) + weight * exponent
    return all(_vanishes(rest) or _signed(rest, {0}, has_sign) for rest in total.values())


def _closes(
    proof: Proof, facts: list[list[list[_Row]]], given: list[_Row], has_sign: HasSign
) -> bool:
    """Whether every branch of the proof ends in a contradiction, and no case is left out."""
    if isinstance(proof, Combination):
        return _contradicts(proof, given, has_sign)
    options = [list(map(_row, option)) for option in proof.fact.options]
    return (
        len(options) == len(proof.cases)
        and (options in facts or any(_same_options(options, fact) for fact in facts))
        and all(
            _closes(case, facts, given + option, has_sign)
            for option, case in zip(options, proof.cases, strict=True)
        )
    )


def _contradicts(proof: Combination, given: list[_Row], has_sign: HasSign) -> bool:
    """Whether this is a Farkas certificate that uses only the `given` inequalities."""
    if proof.epsilon is not EPSILON and not (proof.epsilon.is_Rational and proof.epsilon > 0):
        return False
    weighted = []
    for inequality, weight in proof.weights:
        row = _row(inequality)
        if row not in given and not any(_same(row, other) for other in given):
            return False
        weighted += [(row[0], weight), (row[1], weight * proof.epsilon)]
    return balances(weighted, has_sign) and any(
        inequality.strict and _signed(weight, {1}, has_sign) for inequality, weight in proof.weights
    )


def _signed(value: sp.Expr, signs: set[int], has_sign: HasSign) -> bool:
    """As `has_sign`, for every small enough ε: the lowest powers of ε decide."""
    if value.is_Rational:
        return (value.p > 0) - (value.p < 0) in signs
    if not value.has(EPSILON):
        return has_sign(value, signs)
    (above, is_alone), (below, _) = _lowest_terms(value)
    return has_sign(below**2, {1}) and has_sign(above / below, signs if is_alone else signs - {0})


@lru_cache(maxsize=4096)
def _lowest_terms(value: sp.Expr) -> list[tuple[sp.Expr, bool]]:
    """Above and below the bar: the coefficient of the lowest power of ε, and if no other occurs."""
    if (quotient := _rational_function(value)) is None:
        terms = [sp.Poly(part, EPSILON).terms() for part in sp.fraction(sp.cancel(value))]
        return [(part[-1][1], len(part) == 1) for part in terms]
    index, found = quotient.field.symbols.index(EPSILON), []
    for part in quotient.numer.cancel(quotient.denom):
        degrees = {powers[index] for powers in part} or {0}
        found.append((part.coeff_wrt(index, min(degrees)).as_expr(), len(degrees) == 1))
    return found


def _vanishes(value: sp.Expr) -> bool:
    if value.is_Rational:
        return bool(value.p == 0)
    quotient = _rational_function(value)
    return bool(sp.cancel(value) == 0 if quotient is None else not quotient.numer)


@lru_cache(maxsize=4096)
def _rational_function(value: sp.Expr) -> Any:
    """`value` in the field of rational functions of its symbols, or None if it is not in it."""
    symbols = frozenset(value.free_symbols)
    try:
        return _field(symbols).from_expr(value) if symbols else None
    except (ValueError, ZeroDivisionError):
        return None


@lru_cache(maxsize=256)
def _field(symbols: frozenset[sp.Symbol]) -> Any:
    return sp.sfield(list(symbols))[0]


def _row(inequality: Inequality) -> _Row:
    return inequality.mono.powers, inequality.small.powers, inequality.strict


def _quotient(above: dict[Any, sp.Expr], below: dict[Any, sp.Expr], strict: bool) -> _Row:
    powers = {a: above.get(a, sp.S.Zero) - below.get(a, sp.S.Zero) for a in above | below}
    return {atom: e for atom, e in powers.items() if e != 0}, {}, strict


def _same(a: _Row, b: _Row) -> bool:
    return a[1:] == b[1:] and all(map(_vanishes, _quotient(a[0], b[0], False)[0].values()))


def _same_options(a: list[list[_Row]], b: list[list[_Row]]) -> bool:
    return list(map(len, a)) == list(map(len, b)) and all(
        _same(r, s) for x, y in zip(a, b, strict=True) for r, s in zip(x, y, strict=True)
    )
