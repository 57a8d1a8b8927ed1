"""The arithmetic on symbolic exponents, in the search and in the checker, against `sp.cancel`."""

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from boundcalc.expr import symbol
from boundcalc.orders.forms import checker
from boundcalc.orders.forms.certificate import EPSILON
from boundcalc.orders.forms.monomials import tidy

a, d, x = map(symbol, ["alpha", "d", "x"])
LEAVES = [a, d, x, EPSILON, *map(sp.Rational, ["1", "-1", "2", "-3/2", "1/3"])]
STEPS = [lambda p, q: p + q, lambda p, q: p - q, lambda p, q: p * q, lambda p, q: p / q]


def formulas(leaves):
    def grown(parts):
        return st.builds(lambda step, p, q: step(p, q), st.sampled_from(STEPS), parts, parts)

    return st.recursive(st.sampled_from(leaves), grown, max_leaves=7)


def is_defined(expr):
    divisors = (part.base for part in expr.atoms(sp.Pow) if part.exp.is_negative)
    return not expr.has(sp.zoo, sp.nan) and all(sp.cancel(part) != 0 for part in divisors)


@settings(max_examples=200)
@given(formulas([*LEAVES, sp.log(2), sp.sqrt(d)]))
def test_lowest_terms_are_spelled_as_sympy_spells_them(expr):
    assume(is_defined(expr))
    assert tidy(expr) == sp.cancel(expr)


@settings(max_examples=100)
@given(formulas([*LEAVES, sp.log(2)]), st.sampled_from([0, 1, a, sp.Rational(1, 10**30)]))
def test_exponents_balance_only_if_they_cancel_exactly(expr, rest):
    assume(is_defined(expr))
    weighted = [({x: expr}, sp.S.One), ({x: rest - sp.cancel(expr)}, sp.S.One)]
    assert checker.balances(weighted, lambda value, signs: False) == (rest == 0)


@settings(max_examples=200)
@given(formulas(LEAVES))
def test_a_weight_has_the_sign_that_it_takes_for_a_small_epsilon(weight):
    assume(is_defined(weight))
    point = {a: sp.Rational(7, 11), d: sp.Rational(31, 13), x: sp.Rational(19, 17)}

    def has_sign(value, signs):
        return sp.sign(value.xreplace(point)) in signs

    value = weight.xreplace(point | {EPSILON: sp.Rational(1, 10**30)})
    assert checker.balances([({}, weight)], has_sign) == (value >= 0)


@pytest.mark.parametrize("above", [1, a * (d + 1) - a * d - a])
def test_a_quotient_by_a_hidden_zero_does_not_balance(above):
    zero = a * (a + 1) - a**2 - a
    assert not checker.balances([({x: above / zero}, sp.S.One)], lambda value, signs: False)
