"""Constants that nearly cancel keep their true sign in every rewrite. The oracle is mpmath."""

import sys

import mpmath
import pytest
import sympy as sp
from commandline import process
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc

DIGITS = 400
# A function of a small h, whose first terms are taken away again.
GAPS = {
    "log(1 + H) - H": lambda h: mpmath.log(1 + h) - h,
    "1/2 - log(1 + H)/H": lambda h: 0.5 - mpmath.log(1 + h) / h,
    "(1 + H) log(1 + H) - H": lambda h: (1 + h) * mpmath.log(1 + h) - h,
    "exp(H) - 1 - H - H^2": lambda h: mpmath.exp(h) - 1 - h - h**2,
    "sqrt(1 + H) - 1 - H/2": lambda h: mpmath.sqrt(1 + h) - 1 - h / 2,
    "(1 + H)^(1/H) - e": lambda h: (1 + h) ** (1 / h) - mpmath.e,
    "log(2 + H) - log(2) - H/2": lambda h: mpmath.log(2 + h) - mpmath.log(2) - h / 2,
}
USES = {
    "sqrt((U)^2)": abs,
    "abs(U)": abs,
    "((U)^2 x^2)^(1/2)": lambda u: 3 * abs(u),
    "max(U, 0) + 2 max(-(U), 0)": lambda u: max(u, 0) + 2 * max(-u, 0),
    "ceil(U) + 5": lambda u: mpmath.ceil(u) + 5,
    "log((U)^2)": lambda u: mpmath.log(u**2),
}


@settings(max_examples=80)
@given(
    st.sampled_from(sorted(GAPS)), st.sampled_from(sorted(USES)), st.integers(7, 40), st.booleans()
)
def test_a_value_follows_the_true_sign(gap, use, digits, turned):
    constant = f"{'-' * turned}({gap.replace('H', f'(10^-{digits})')})"
    with mpmath.workdps(DIGITS):
        expected = float(USES[use]((-1) ** turned * GAPS[gap](mpmath.mpf(10) ** -digits)))
    values = {"x": 3} if " x" in use else {}
    found = bc.evaluate(use.replace("U", constant), **values).value
    assert found == pytest.approx(expected, rel=1e-9, abs=0)


@settings(max_examples=10)
@given(st.sampled_from(sorted(GAPS)), st.integers(7, 30))
def test_a_proof_follows_the_true_sign(gap, digits):
    u = gap.replace("H", f"(10^-{digits})")
    with mpmath.workdps(DIGITS):
        is_true = GAPS[gap](mpmath.mpf(10) ** -digits) > 0
    status = bc.prove(f"sqrt((x + y ({u}))^2) <= x + y ({u})").status
    assert status != ("refuted" if is_true else "proved")


def test_a_guess_that_the_host_made_earlier_is_not_reused():
    script = """
import sympy as sp
h = sp.Rational(1, 10**13)
sp.sqrt((sp.S.Half - sp.log(1 + h) / h) ** 2)
import boundcalc as bc
print(round(bc.evaluate("sqrt((1/2 - 10^13 log(1 + 10^-13))^2)").value, 9))
"""
    assert process(sys.executable, "-c", script).out.strip() == "0.5"


def test_constants_outside_the_language_are_left_to_sympy():
    bc.parse("n")
    assert (sp.sin(1) - sp.Rational(1, 2)).is_positive
    assert (sp.sqrt(2) + sp.sqrt(3) - sp.sqrt(5 + 2 * sp.sqrt(6))).is_positive is False


def test_a_users_own_sympy_code_is_not_disturbed():
    class Unhashable(sp.Expr):
        __hash__ = None

    assert Unhashable(sp.S.One).is_number
    assert sp.log(8, 2, evaluate=False) > sp.Rational(5, 2)
    assert sp.log(8, 2, evaluate=False) < sp.Rational(7, 2)
