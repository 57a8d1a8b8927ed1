import json
import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from random_formulas import formulas

import boundcalc as bc
from boundcalc.numerics import evaluate_array

POINT = {"gamma": 1e-6, "M": 1, "delta": 0.05}


def theorem_1(n, gamma, delta, M=1):
    """(4.1), written out again, with the ceiling taken in integers."""
    with mpmath.workdps(60):
        gamma, p = mpmath.mpf(str(gamma)), 1 - mpmath.log(mpmath.mpf(str(delta)))
        stability = 48 * mpmath.sqrt(6) * gamma * (int(n) - 2).bit_length() * p
        total = 4 * gamma + mpmath.e * (12 * M * mpmath.sqrt(2 * p / (int(n) - 1)) + stability)
        return Decimal(mpmath.nstr(total, 55))


@pytest.mark.parametrize("n", [2, 3, 2**29 + 1, 2**29 + 2, 2**300 + 1, 2**300 + 2, 10**100])
def test_the_enclosure_holds_the_value(n):
    answer = bc.evaluate("thm1", n=n, **POINT)
    expected = theorem_1(n, **POINT)
    assert Decimal(answer.lower) <= expected <= Decimal(answer.upper)
    assert answer.value == float(expected)
    assert answer.vacuous is (expected >= 1)


def test_terms_and_their_shares():
    answer = bc.evaluate("thm1", n=10**6, **POINT)
    assert len(answer.terms) == 3
    assert sum(term.share for term in answer.terms) == pytest.approx(1)
    assert "M" in answer.to_dict()["dominant"]
    assert [t.share for t in bc.evaluate("2 (a + 3 b)", a=1, b=1).terms] == [0.25, 0.75]


def test_zero_is_a_value_where_the_formula_is_defined():
    assert bc.evaluate("thm1", n=100, gamma=0, M=0, delta=0.1).value == 0
    assert bc.evaluate("log(8) - 3 log(2)").value == 0


@pytest.mark.parametrize(("formula", "digits"), [("n^4", "1e+400"), ("n^-4", "1e-400")])
def test_a_value_that_no_double_holds(formula, digits):
    found = json.loads(json.dumps(bc.evaluate(formula, n=10**100).to_dict(), allow_nan=False))
    assert (found["value"], found["lower"], found["upper"]) == (None, digits, digits)


def test_an_assumption_on_a_symbol_without_a_value_is_reported():
    answer = bc.evaluate("thm4", n=100, T=100, c=1, L=1, M=1, delta=0.05)
    assert "alpha" in answer.to_dict()["unchecked"][0]
    assert "Not checked" in repr(answer)


@pytest.mark.parametrize(
    ("bound", "values", "says"),
    [
        ("thm1", {"n": 100, "gamma": 0.1, "delta": 0.05}, "value for M"),
        ("thm1", {"n": 1, **POINT}, "n >= 2"),
        ("minimax", {"n": 100}, "only a rate"),
        ("1/x", {"x": 0}, "zero"),
        ("thm1", {"n": [2, 1], **POINT}, "broken by n = 1"),
        ("thm1", {"n": [2.5], **POINT}, "whole number"),
        ("thm1", {"m": [2], "n": 2, **POINT}, "m"),
        ("x", {"x": [1, -1]}, "negative"),
        ("x", {"x": [1, math.nan]}, "finite"),
        ("x", {"x": ["1"]}, "only numbers"),
        ("x", {"x": [[1], [1, 2]]}, "rectangular"),
        ("x + y", {"x": [1, 2], "y": [1, 2, 3]}, "broadcast"),
        ("x + y", {"x": [1, 2]}, "value for y"),
        ("1/(x - 2)", {"x": [1, 2]}, "x = 2"),
        ("x/x", {"x": [1, 0]}, "x = 0"),
    ],
)
def test_bad_values(bound, values, says):
    with pytest.raises(bc.BoundcalcError, match=says):
        bc.evaluate(bound, **values)


def test_arrays_are_right_at_the_jumps():
    sizes = [2**k + shift for k in (1, 29, 52, 62) for shift in (0, 1, 2)]
    for given_sizes in (np.array(sizes), [*sizes, 2**300 + 1, 2**300 + 2]):
        answer = bc.evaluate("thm1", n=given_sizes, **POINT)
        expected = [float(theorem_1(n, **POINT)) for n in given_sizes]
        assert answer.value == pytest.approx(expected, rel=1e-12)
        assert len(answer.to_dict()["value"]) == len(expected)


def test_arrays_broadcast_and_follow_chained_values():
    answer = bc.evaluate("a x", a="1/n", n=np.array([[1.0], [2.0]]), x=range(1, 4))
    assert np.asarray(answer).tolist() == [[1, 2, 3], [0.5, 1, 1.5]]
    assert "1.5" in repr(answer)


def test_arrays_survive_cancellation_overflow_and_decimal_fractions():
    assert bc.evaluate("sqrt(n + 1) - sqrt(n)", n=[1e20]).value == pytest.approx([5e-11], rel=1e-12)
    assert bc.evaluate("log(1 + exp(x))", x=[1000.0]).value.tolist() == [1000]
    assert bc.evaluate("ceil(100 x)", x=np.array([0.07, 0.55])).value.tolist() == [7, 55]


@settings(max_examples=60)
@given(formulas("x"))
def test_arrays_agree_with_high_precision(f):
    points = [0.125, 1, 3, 7, 8, 27, 1000, 2**40 - 1]
    expected = [float(f.at(Fraction(x))) for x in points]
    assert evaluate_array(f.expr, {"x": np.array(points)}) == pytest.approx(expected, rel=1e-11)


def test_the_sample_size_is_past_the_last_jump():
    assert bc.solve("thm1", target=1.2, gamma="1/sqrt(n)", M=1, delta=0.05).value == 1093666035


def test_no_sample_size_suffices_for_a_bound_that_rises_again():
    answer = bc.solve("100/n + n/100", target=2.5)
    assert (answer.value, answer.to_dict()["ranges"]) == (None, [["50", "200"]])
    assert "no n" in repr(answer)


@pytest.mark.parametrize(
    ("unknown", "side", "worse"), [("delta", "least", -1), ("gamma", "largest", 1)]
)
def test_a_real_solution_is_on_the_safe_side(unknown, side, worse):
    others = {k: v for k, v in {"n": 10**7, **POINT}.items() if k != unknown}
    answer = bc.solve("thm1", unknown=unknown, target=0.1, **others)
    assert answer.to_dict()["side"] == side
    assert theorem_1(**others, **{unknown: answer.value}) <= Decimal("0.1")
    assert theorem_1(**others, **{unknown: answer.value * (1 + worse * 1e-13)}) > Decimal("0.1")


@pytest.mark.parametrize(
    ("bound", "unknown", "assume", "expected"),
    [
        ("4 x", "x", (), 0.25),
        ("x", "x", "x <= 0.5", 0.5),
        ("x", "x", "x < 0.5", 0.499999999999999),
        ("x/5 + 0.8/x", "x", (), 1),
        ("sqrt(T)/100", "T", (), 10000),
        ("100/sqrt(T)", "T", (), 10000),
        ("ceil(3 x)/2", "x", (), 0.666666666666666),
        ("sqrt(log(x)/log(7))", "x", (), 7),
        ("2 + x", "x", (), None),
    ],
)
def test_solutions_known_by_hand(bound, unknown, assume, expected):
    answer = bc.solve(bound, unknown=unknown, target=1, assume=assume)
    assert answer.value == expected
    assert repr(answer.explain())


def test_a_confidence_below_every_double():
    found = bc.solve("sqrt(log(1/delta)/n)", unknown="delta", target=0.1, n=10**8).to_dict()
    assert float(Decimal(found["ranges"][0][0]).ln()) == pytest.approx(-(10**6), rel=1e-15)
    assert 0 < found["value"] < 1e-307


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"gamma": "1/n"}, "value for M, delta"),
        ({"unknown": "q"}, "q"),
        ({"unknown": "n,M"}, "one symbol"),
    ],
)
def test_bad_questions_to_solve(options, says):
    with pytest.raises(bc.BoundcalcError, match=says):
        bc.solve("thm1", target=0.1, **options)


def test_what_is_undecided_is_an_answer():
    answer = bc.solve("1/log(log(n))", target=0.01)
    assert (answer.value, answer.exit_status, answer.to_dict()["status"]) == (None, 3, "unknown")
    assert "Unknown" in repr(answer)


def test_a_part_that_cancels_must_still_have_a_value():
    assert bc.solve("sqrt(n - 100)^2/n^2", target=0.1).value == 100
    assert bc.compare("sqrt(n - 100)^2/n^3", "1/n").to_dict()["crossover"] == 100
    assert bc.optimize("sqrt(x - 2)^2 + 1/x", over="x").value == 0.5
    assert bc.optimize("x + 1/x + sqrt(y - 2)^2", over="x,y").value == 2


@pytest.mark.parametrize(
    ("bound", "target", "x"), [("x + 1/x", 2, 1), ("abs(x - 3) + 1", 1, 3), ("ceil(x) + 1/x", 2, 1)]
)
def test_a_bound_that_only_touches_the_target_meets_it(bound, target, x):
    found = bc.solve(bound, unknown="x", target=target).to_dict()
    assert (found["value"], found["ranges"]) == (x, [[str(x), str(x)]])


def test_a_touch_at_an_irrational_point_is_not_denied():
    assert bc.solve("x + 2/x", unknown="x", target="2 sqrt(2)").exit_status == 3
