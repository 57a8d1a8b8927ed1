import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from random_formulas import formulas, number

from boundcalc.enclose.arithmetic import Arithmetic
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.slopes import linearise
from boundcalc.expr.enclosure import Undefined, constant_sign, enclose, holds, refine, sign_at
from boundcalc.expr.program import compile_formula
from boundcalc.numerics.decimals import to_decimal, to_double
from boundcalc.syntax import read_formula, read_relations

RATIOS = st.fractions(Fraction(1, 50), 200, max_denominator=50)
SHARES = st.fractions(0, 1, max_denominator=7)


def contains(interval, value):
    slack = abs(value) * number(10) ** -120
    with mpmath.workdps(150):
        return number(interval.lower) <= value + slack and value - slack <= number(interval.upper)


def exact(text, **point):
    return refine(read_formula(text), point, lambda found: found.exact is not None).exact


@settings(max_examples=150)
@given(formulas("x"), RATIOS, RATIOS, SHARES, st.sampled_from([10, 53, 96]))
def test_an_enclosure_holds_every_value_on_its_box(f, a, width, share, precision):
    x = a + share * width
    for box in (x, (a, a + width), (a, math.inf), (0, a + width)):
        assert contains(enclose(f.expr, {"x": box}, precision), f.at(x))


@settings(max_examples=150)
@given(formulas("x"), RATIOS, RATIOS, SHARES, SHARES)
def test_a_slope_form_holds_every_value_on_its_box(f, a, width, share, centre_share):
    arithmetic = Arithmetic(96)
    x, centre = a + share * width / 16, a + centre_share * width / 16
    box = {"x": (arithmetic.span(a, a + width / 16), arithmetic.ends(centre))}
    form, _ = linearise(compile_formula(f.expr), box, 96)
    line = arithmetic.add(form.centre, arithmetic.multiply(form.slopes[0], x - centre))
    assert contains(Interval(line), f.at(x))
    assert contains(Interval(form.range), f.at(x))


@pytest.mark.parametrize("k", [1, 2, 29, 53, 64, 200, 332])
@pytest.mark.parametrize("shift", [0, 1, 2, 3])
def test_the_ceiling_of_a_logarithm_is_right_at_its_jumps(k, shift):
    n = 2**k + shift
    assert exact("ceil(log2(n - 1))", n=n) == (n - 2).bit_length()


@pytest.mark.parametrize("root", [3, 10**7, 10**50])
@pytest.mark.parametrize("shift", [-1, 0, 1])
def test_roots_and_quotients_are_right_at_their_jumps(root, shift):
    n = 2 * root**2 + shift
    assert exact("floor(sqrt(2 n))", n=n) == math.isqrt(2 * n)
    assert exact("floor(n/3)", n=n) == n // 3
    assert exact("ceil(n^(1/3))", n=root**3 + shift) == root + (shift > 0)
    assert exact("ceil(log(n)/log(10))", n=10**60 + shift) == 60 + (shift > 0)


def test_a_box_between_two_jumps_has_one_value():
    steps = read_formula("ceil(log2(n - 1))")
    assert enclose(steps, {"n": (2**29 + 2, 2**30 + 1)}).exact == 30
    assert enclose(steps, {"n": (2**29 + 1, 2**30 + 1)}).exact is None


def test_ties_between_irrational_numbers_are_settled():
    assert sign_at(read_formula("sqrt(2 log(n)/d) - sqrt(log(10))/5"), {"n": 100, "d": 100}) == 0
    assert exact("ceil((log(n) + log(3))/log(6))", n=12) == 2
    assert constant_sign(sp.log(10**200 + 1) - 200 * sp.log(10)) == 1


@pytest.mark.parametrize("text", ["1/(x - 2)", "sqrt(1 - x)", "log(x - 2)", "(1 - x)^pi"])
def test_an_undefined_value_is_reported(text):
    expr = read_formula(text)
    with pytest.raises(Undefined):
        enclose(expr, {"x": 2})
    assert enclose(expr, {"x": (0, 3)}).partial


def test_relations_at_points_and_on_boxes():
    (strict,), (weak,) = read_relations("d < 1/e"), read_relations("d <= 1/e")
    assert (holds(strict, {"d": 1 / sp.E}), holds(weak, {"d": 1 / sp.E})) == (False, True)
    boxes = [(0, Fraction(1, 3)), (0, 1), (1, math.inf)]
    assert [holds(strict, {"d": box}) for box in boxes] == [True, None, False]
    assert holds(read_relations("0 <= sqrt(x - 1)")[0], {"x": (0, 2)}) is None


def test_global_precision_is_left_alone():
    before = mpmath.mp.prec, mpmath.iv.prec
    enclose(read_formula("log(x)"), {"x": 3}, 500)
    assert (mpmath.mp.prec, mpmath.iv.prec) == before


@pytest.mark.parametrize("x", [-(10**6), -1000, 1000, 10**6])
def test_decimals_beyond_the_range_of_doubles(x):
    value = enclose(read_formula("exp(x - 2000000)"), {"x": x + 2 * 10**6})
    low, high = to_decimal(value, 12, "down"), to_decimal(value, 12, "up")
    assert low < Decimal(x).exp() < high
    assert high / low < Decimal("1.0000000001")
    assert to_double(value) is None


@pytest.mark.parametrize("x", [(0, 3), (2, 3), (0, math.inf), 3])
@pytest.mark.parametrize("k", [(1, 3), (Fraction(5, 2), Fraction(7, 2)), (1, math.inf)])
def test_a_negative_base_keeps_its_whole_powers(x, k):
    assert enclose(read_formula("(1 - x)^k"), {"x": x, "k": k}).lower <= (1 - 3) ** 3
