import math
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from random_formulas import formulas, number

from boundcalc import theorems
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import symbol
from boundcalc.expr.expansions.scale import NoExpansion, Window
from boundcalc.expr.expansions.series import SeriesRing
from boundcalc.expr.program import compile_formula
from boundcalc.numerics import least_from
from boundcalc.numerics.tail import expand
from boundcalc.syntax import read_formula, read_relations

n = symbol("n")
FAR = [10**k + shift for k in (3, 4, 6, 9, 15, 40) for shift in (0, 1)]


def threshold(claim, assume=None):
    (relation,) = read_relations(claim)
    assumed = read_relations(assume) if assume else ()
    return least_from(relation.left, relation.right, n, strict=relation.op == "<", assume=assumed)


@pytest.mark.parametrize(
    ("gamma", "delta", "expected"),
    [
        ("1/sqrt(n)", 0.01, (238460179, 3299240556, None)),
        ("n^(-3/4)", 0.05, (326299513, 864728, 172)),
        ("1/n", 0.01, (None, 54061, 47)),
    ],
)
def test_the_thresholds_of_theorem_1(gamma, delta, expected):
    new, old = (result(gamma=gamma, M=1, delta=delta) for result in (theorems.thm1, theorems.prior))
    pairs = [(new.expr, old.expr), (new.expr, sp.S.One), (old.expr, sp.S.One)]
    assert tuple(least_from(a, b, n, strict=True, assume=new.assume) for a, b in pairs) == expected


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("1/sqrt(n) <= 0.1", 100),
        ("1/sqrt(n) < 0.1", 101),
        ("1/sqrt(n) <= 1e-30", 10**60),
        ("1/floor(n/2) < 1e-30", 2 * 10**30 + 2),
        ("1e9 <= ceil(sqrt(n))", (10**9 - 1) ** 2 + 1),
        ("100 < ceil(log2(n - 1))", 2**100 + 2),
        ("n^2 < 2^n", 5),
        ("n <= n", 1),
        ("n < n", None),
        ("0 < (n - 1e15)^2", 10**15 + 1),
        ("0 < n^2 - 2e15 n + 1e30", 10**15 + 1),
        ("1 < abs(n - 1e9)", 10**9 + 2),
        ("min(1, 1000/n) < 1/2", 2001),
        ("floor(100/n) <= 0", 101),
        ("sqrt(100 - n) < 5", None),
        # Equal leading terms.
        ("1/sqrt(n) < 1/sqrt(n - 1)", 2),
        ("1/sqrt(n - 1) < 1/sqrt(n)", None),
        ("log(4)/n < 2 log(2)/n + 1/n^2", 1),
        ("log(n + 1) - log(n) < 1/n", 1),
        ("(1 + 1/n)^n < e", 1),
        ("1/(n - 1) < 1/n + 1e-9/n", 10**9 + 2),
        ("ceil(log2(n))/sqrt(n) < ceil(log2(n))/sqrt(n - 1)", 2),
        # What cancels must still be defined.
        ("log(n - 5) < log(n - 5) + 1", 6),
        # Oscillation that never ends.
        ("floor(n/2) < n/2", None),
        ("(n - 1)/2 <= floor(n/2)", 1),
        ("ceil(log2(n)) < log2(n) + 1/2", None),
        ("ceil(sqrt(n)) < sqrt(n) + 1/2", None),
    ],
)
def test_thresholds_known_by_hand(claim, expected):
    assert threshold(claim) == expected


def test_a_threshold_with_hundreds_of_digits():
    with mpmath.workdps(600):
        assert threshold("1/log(n) < 0.001") == int(mpmath.ceil(mpmath.exp(1000)))


def test_the_last_of_several_crossings_is_found():
    failing = [k for k in range(2, 50_000) if (k - 2).bit_length() / math.sqrt(k) >= 0.15]
    assert failing != list(range(failing[0], failing[-1] + 1))
    assert threshold("ceil(log2(n - 1))/sqrt(n) < 0.15") == failing[-1] + 1


@pytest.mark.parametrize(
    ("claim", "assume", "expected"),
    [
        ("1/n < 1", "n/1000 >= 8", 8000),
        ("1/n < 1", "n > 7", 8),
        ("1/n < 0.1", "n <= 100", 11),
        ("n < 50", "n <= 100", None),
        ("n < 101", "5 <= n < 101", 5),
        ("1/n < 1", "n == 7", 7),
        ("1/n < 1", "log(n) >= 5", 149),
        ("1/n < 1", "n >= alpha", 2),
    ],
)
def test_assumptions_are_respected(claim, assume, expected):
    assert threshold(claim, assume) == expected


def test_what_cannot_be_answered_is_refused():
    with pytest.raises(BoundcalcError, match=r"contradict each other: n > 2, n < 3 .*n whole"):
        threshold("1/n < 1", "2 < n < 3")
    with pytest.raises(BoundcalcError, match="gamma"):
        threshold("gamma/n < 1")
    with pytest.raises(Undecided, match="no start"):
        threshold("1/log(log(n)) < 0.01")


@settings(max_examples=80)
@given(formulas("n"), formulas("n"), st.booleans())
def test_thresholds_agree_with_brute_force(f, g, strict):
    def is_true(k):
        with mpmath.workdps(150):
            left, right = f.at(k), g.at(k)
            return not strict if abs(left - right) < left * number(10) ** -135 else left < right

    try:
        least = least_from(f.expr, g.expr, n, strict=strict)
    except Undecided:
        return
    if least is None:
        # It may set in beyond every point tried, but then the two sides are not far apart there.
        assert not all(2 * f.at(k) < g.at(k) for k in (10**40, 10**4000, 2**10**5))
    elif least < 10**40:
        assert least == 1 or not is_true(least - 1)
        assert all(is_true(k) for k in [*range(least, least + 60), *FAR] if k >= least)


@settings(max_examples=120)
@given(formulas("n"), st.sampled_from([4, 50, 10**6]), st.integers(0, 10**4), st.integers(1, 3))
def test_an_expansion_encloses_its_formula_all_along_its_window(f, start, offset, order):
    try:
        series = expand(
            compile_formula(f.expr), "n", Window(Fraction(start), None, 96), order, True
        )
        for k in (start, start + offset, start * 10**12 + offset):
            value = Interval(SeriesRing(Window(Fraction(k), Fraction(k), 96), 99).range(series))
            slack = number(10) ** -100
            with mpmath.workdps(150):
                assert number(value.lower) - slack <= f.at(k) <= number(value.upper) + slack
    except NoExpansion:
        return


def test_exponentials_are_ordered_among_powers_and_logarithms():
    for left, right in [("n^100", "2^n"), ("n^log(n)", "exp(n^0.1)"), ("n^3", "n^pi - n")]:
        small, large = read_formula(left), read_formula(right)
        least = least_from(small, large, n, strict=True)
        gaps = [(sp.log(large) - sp.log(small)).evalf(60, subs={n: k}) for k in (least - 1, least)]
        assert gaps[0] < 0 < gaps[1]
        assert least_from(large, small, n, strict=True) is None
