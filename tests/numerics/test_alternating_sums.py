"""Sums with the sign (−1)ᵗ, against direct summation and known constants."""

import math
import pickle
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.expr.enclosure import Diverges, enclose
from boundcalc.syntax import read_formula, to_latex, to_python, to_text

TERMS = {
    "(-1)^t/(t + 1/3)": lambda t: (-1) ** (t % 2) / (t + Fraction(1, 3)),
    "(-1)^(3t + 1) t + 1/2": lambda t: (-1) ** ((t + 1) % 2) * t + Fraction(1, 2),
    "(-9/10)^t": lambda t: Fraction(-9, 10) ** t,
}


@settings(max_examples=20)
@given(
    st.sampled_from(["sum", "prod"]),
    st.sampled_from([*TERMS]),
    st.integers(-40, 40),
    st.integers(300, 400),
)
def test_points_and_boxes_hold_the_direct_total(word, term, first, last):
    expr = read_formula(f"{word}({term}, t, m - 50, T)")
    wanted = (sum if word == "sum" else math.prod)(map(TERMS[term], range(first, last + 1)))
    for high in (last, (last - 30, last + 7)):
        found = enclose(expr, {"m": first + 50, "T": high}, 48)
        assert found.lower <= wanted <= found.upper and not found.partial


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        ("sum((-1)^(t + 1)/t, t, 1, inf)", math.log(2)),
        ("sum((-1)^t/(1 + t^2), t, -inf, inf)", math.pi / math.sinh(math.pi)),
        ("sum((-3)^t/t!, t, 0, inf)", math.exp(-3)),
        ("sum((-1)^t, t, 1, 10^12)", 0),
        (sp.sympify("Sum((-1)**t/(2*t + 1), (t, 0, oo))"), math.pi / 4),
    ],
)
def test_known_values(formula, wanted):
    assert bc.evaluate(formula).value == pytest.approx(wanted, rel=1e-12)


@pytest.mark.parametrize(
    ("term", "sign"),
    [("(-1)^t", None), ("(-1)^t t", None), ("(-2)^t", None), ("(-1)^t t + sqrt(t)", 1)],
)
def test_terms_that_do_not_tend_to_zero(term, sign):
    with pytest.raises(Diverges) as caught:
        enclose(read_formula(f"sum({term}, t, 1, inf)"))
    assert caught.value.sign == sign


@pytest.mark.parametrize(
    "formula",
    [
        "sum((1 + (-1)^t)/(t - 5001), t, 1, 10^9)",
        "sum((-1)^(t/2), t, 2, 1000)",
        "integral((-1)^x, x, 1, 3)",
    ],
)
def test_a_term_without_a_value(formula):
    with pytest.raises(bc.BoundcalcError, match="no real value"):
        bc.evaluate(formula)


def test_it_is_read_back():
    expr = read_formula("sum((-x)^t/(2 + (-1)^(t + 1)), t, 1, T)")
    assert all(read_formula(spelt(expr)) == expr for spelt in (to_python, to_text, to_latex))
    assert pickle.loads(pickle.dumps(expr)) == expr


def test_claims():
    assert bc.prove("sum((-1)^(t + 1)/t, t, 1, T) >= 0.6").status == "refuted"
    assert bc.prove("sum((-1)^(t + 1)/t, t, 1, inf) <= 0.7").status == "proved"
