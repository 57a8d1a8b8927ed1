"""Putting values in neither guesses, nor hides what is undefined, nor runs away."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.expr import maximum, minimum, substitute, symbol
from boundcalc.expr.enclosure import enclose
from boundcalc.syntax import read_formula, to_python
from boundcalc.syntax.read.from_python import adopt

n, x, y = map(symbol, "nxy")


def at(text, **values):
    return substitute(read_formula(text), {name: sp.S(value) for name, value in values.items()})


def test_it_is_simultaneous():
    assert at("x - 2y", x=y, y=x) == y - 2 * x


@pytest.mark.parametrize("k", [1, 29, 64, 1000])
@pytest.mark.parametrize("offset", [-1, 0, 1])
def test_ceilings_and_floors_at_their_jumps(k, offset):
    value = 2**k + offset
    assert at("ceil(log2(n))", n=value) == (value - 1).bit_length()
    assert at("floor(log2(n))", n=value) == value.bit_length() - 1


def test_extremes_of_numbers_that_floats_cannot_part():
    root, near = sp.sqrt(10**100 + 1), sp.Integer(10**50)
    assert minimum(root, near, n) == sp.Min(near, n)
    assert maximum(root, near) == root


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x/x", {"x": 0}),
        ("x log(x)", {"x": 0}),
        ("(n - 1)/(n - 1)", {"n": 1}),
        ("1/(1/x)", {"x": 0}),
        ("sqrt(n - 5)^2", {"n": 1}),
        ("exp(log(n - 5))", {"n": 1}),
        ("0 log(n - 1)", {"n": 1}),
        ("(1 - x)^y", {"x": 2, "y": 0.5}),
        ("y/y", {"y": "x - 1", "x": 1}),
    ],
)
def test_what_cancels_must_still_have_a_value(text, values):
    with pytest.raises(bc.BoundcalcError, match="undefined"):
        bc.parse(text, **values)


def test_a_symbol_that_cancels_can_be_given_a_value():
    assert bc.parse("n - n + x/x", n=3, x=2).expr == 1


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("2 (1 - x)^n", {"x": sp.Rational(1, 10**9), "n": 10**9}, 2 / math.e),
        ("n^0.723456789", {"n": 12}, 12**0.723456789),
        ("(2x)^n/(2y)^n", {"x": 1, "y": 1, "n": 10**50}, 1),
        ("exp(n log(x))", {"x": 1 + sp.Rational(1, 10**40), "n": 10**40}, math.e),
    ],
)
def test_long_powers_keep_their_value_without_being_written_out(text, values, expected):
    assert float(enclose(at(text, **values), precision=512)) == pytest.approx(expected)


def test_a_long_power_prints_and_reads_as_a_power():
    power = read_formula("0.999^100000")
    assert to_python(power) == "(999/1000)**100000"
    assert read_formula(to_python(power)) == power


def test_a_tower_is_refused():
    with pytest.raises(bc.BoundcalcError, match="too large"):
        at("2^2^n", n=10**9)


@pytest.mark.parametrize(
    "number",
    [0.05, np.float64(0.05), np.float32(0.05), Fraction(1, 20), Decimal("0.05"), sp.Float(0.05)],
)
def test_a_float_means_its_shortest_decimal(number):
    assert adopt(number) == sp.Rational(1, 20)


def test_sympy_symbols_are_matched_by_name():
    theirs = sp.Symbol("n", integer=True) * sp.Symbol(r"\lambda") / sp.Symbol("sigma_0") ** 0.5
    assert adopt(theirs) == n * symbol("lam") / sp.sqrt(symbol("sigma0"))


@pytest.mark.parametrize(
    "given",
    [True, None, [1], 1j, math.nan, math.inf, sp.oo, sp.I * n, sp.sin(n), n > 2, sp.Symbol("a b")],
)
def test_what_is_no_formula(given):
    with pytest.raises(bc.BoundcalcError):
        adopt(given)
