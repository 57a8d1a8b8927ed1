"""Symbols that may be negative, 0 or whole, in every command but `prove` with constants."""

import json
import math

import pytest
import sympy as sp
from commandline import boundcalc
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.expr import substitute
from boundcalc.expr.enclosure import holds
from boundcalc.syntax import to_ascii

SMALL = st.integers(-3, 3)


def at(expr, **values):
    return substitute(expr, {name: sp.S(value) for name, value in values.items()})


def case_at(cases, **values):
    """The one case whose conditions hold at the point."""
    (found,) = [case for case in cases if all(holds(at(r, **values)) for r in case.when)]
    return found


def test_values_of_any_sign():
    assert bc.evaluate("abs(x) + x^3", x=-2, real="x").value == -6
    assert list(bc.evaluate("sqrt(x^2)", x=[-3, 0, 2], real="x").value) == [3, 0, 2]
    with pytest.raises(bc.BoundcalcError, match="whole number"):
        bc.evaluate("k", k=[-1, 0.5], real="k", whole="k")


def test_a_number_under_the_name_of_an_option_is_still_a_value():
    assert bc.evaluate("whole + real", whole=2, real=0.5).value == 2.5


def test_a_parsed_formula_keeps_its_domains():
    formula = bc.parse("abs(x) + ceil(k)/k", real="x", whole="k")
    assert bc.evaluate(formula, x=-2, k=3).value == 3
    said = bc.show(formula).to_dict()
    assert (said["domains"], said["integers"]) == ({"x": "real"}, ["k"])
    assert "$x$ is real" in bc.show(formula).to_latex()


@settings(max_examples=6)
@given(SMALL, SMALL, SMALL)
def test_the_rate_of_powers_is_the_largest_exponent(p, q, r):
    cases = bc.rate(f"n^({p} a) + n^({q} a + {r})", real="a", vars="n").cases
    for a in (sp.Rational(k, 2) for k in range(-7, 8)):
        assert at(case_at(cases, a=a).rate, a=a, n=4) == 4 ** max(p * a, q * a + r)


def test_one_rate_serves_for_both_signs_where_it_can():
    assert to_ascii(bc.rate("3 abs(x)/n + x^2", real="x").expr) == "x^2 + abs(x)/n"
    cases = bc.rate("c^2/n + 1/n^2", real="c", vars="n").cases
    assert [1 / at(case_at(cases, c=c).rate, n=2) for c in (-1, 0, 1)] == [2, 4, 2]


def test_the_large_variable_is_positive_unless_it_is_bounded():
    assert bc.prove("1 <~ x", real="x", vars="x").status == "proved"
    bounded = {"real": "x", "vars": "x", "assume": "-1 <= x <= 1"}
    assert bc.prove("1 <~ 1 + x", **bounded).status != "proved"


@pytest.mark.parametrize(
    ("claim", "options", "status"),
    [
        ("x y <~ x^2 + y^2", {"real": "x,y"}, "proved"),
        ("n^a <~ n^(2 a)", {"nonnegative": "a"}, "proved"),
        ("n^a <~ n^(2 a)", {"real": "a"}, "refuted"),
        ("log(n) <~ n^a", {"nonnegative": "a"}, "refuted"),
        ("1/n <~ c/n + 1/n^2", {"nonnegative": "c", "vars": "n"}, "refuted"),
        ("ceil(k) <~ k", {"whole": "k"}, "proved"),
        ("1 <~ k + 1/n", {"whole": "k", "nonnegative": "k"}, "refuted"),
    ],
)
def test_claims_up_to_a_constant(claim, options, status):
    assert bc.prove(claim, **options).status == status


def test_a_refuting_path_has_its_sign():
    path = bc.prove("1 <~ exp(x)", real="x").witness["x"]
    assert at(path, t=100) < -10


def test_comparisons():
    found = bc.compare("x/n", "x/sqrt(n)", assume="x >= 0")
    assert (found.verdict, to_ascii(found.gain)) == ("smaller", "sqrt(n)")
    cases = bc.compare("n^a", "1", real="a").cases
    assert [case_at(cases, a=a).verdict for a in (-1, 0, 1)] == ["smaller", "same", "larger"]
    assert bc.compare("exp(x)", "1", real="x").verdict is None
    assert bc.compare("1/(n + 3)", "1/(n + 2)", nonnegative="n").crossover == 0


@settings(max_examples=6)
@given(SMALL, SMALL)
def test_the_minimum_of_a_parabola(b, c):
    bound = f"x^2 + ({b}) x + ({c})"
    best = bc.optimize(bound, over="x", real="x")
    assert (best.value, best.argmin["x"]) == pytest.approx((c - b * b / 4, -b / 2))
    best = bc.optimize(bound, over="x", nonnegative="x")
    assert (best.argmin["x"], best.attained) == (pytest.approx(max(0, -b / 2)), True)
    whole = bc.optimize(bound, over="x", real="x", whole="x")
    assert whole.value == min(x * x + b * x + c for x in range(-4, 5))


def test_minima_at_the_ends_and_on_a_plateau():
    far = bc.optimize("exp(x)", over="x", real="x")
    assert (far.value, far.argmin["x"], far.attained) == (0, -math.inf, False)
    assert "Infimum: −∞" in repr(bc.optimize("x^3", over="x", real="x"))
    assert bc.optimize("max(abs(x), 1)", over="x", real="x").to_dict()["range"] == [-1, 1]


def test_the_best_order_may_need_a_negative_parameter():
    best = bc.optimize("exp(x) + exp(-x)/n", over="x", real="x")
    assert at(best.rate, n=100) == sp.Rational(1, 10)
    assert at(best.argmin["x"], n=100) < 0


@settings(max_examples=6)
@given(SMALL, SMALL, SMALL)
def test_the_whole_solutions_of_a_cubic(a, b, c):
    bound = f"(k - ({a})) (k - ({b})) (k - ({c}))"
    found = bc.solve(bound, unknown="k", target=0, real="k", whole="k").to_dict()["ranges"]
    met = [k for low, high in found for k in range(int(low or -9), int(high) + 1)]
    assert met == [k for k in range(-9, 10) if (k - a) * (k - b) * (k - c) <= 0]


@pytest.mark.parametrize(
    ("bound", "target", "value", "ranges"),
    [
        ("x^2", 4, 2, [["-2", "2"]]),
        ("x^3", -8, -2, [[None, "-2"]]),
        ("2^-x", 2, -1, [["-1", None]]),
        ("x^2", 0, 0, [["0", "0"]]),
        ("1/x", 2, 0.5, [[None, "0"], ["0.5", None]]),
        ("1/x", -2, -0.5, [["-0.5", "0"]]),
    ],
)
def test_real_solutions(bound, target, value, ranges):
    found = bc.solve(bound, unknown="x", target=target, real="x").to_dict()
    assert (found["value"], found["ranges"]) == (value, ranges)


def test_a_range_may_be_open_at_zero():
    found = bc.solve("1/x", unknown="x", target=-2, real="x")
    assert "≤ x < 0" in repr(found)
    assert found.to_dict()["excluded"] == ["0"]


def test_a_choice_is_graded_on_the_whole_domain():
    best = bc.optimize("x + 1/(n x)", over="x", claimed="x=1/n", nonnegative="x")
    assert to_ascii(best.grades[0].factor) == "sqrt(n)"


def test_an_assumption_adds_no_zero_at_which_a_bound_has_no_value():
    best = bc.optimize("x + 1/(n x)", over="x", assume="x >= 0")
    assert to_ascii(best.closed_form.value) == "2/sqrt(n)"
    assert best.warnings[0].endswith("has no value there.")


def test_a_minimum_over_two_real_parameters():
    best = bc.optimize("(x + 1)^2 + (y - 2)^2 + x y", over="x,y", real="x,y")
    assert dict(best.argmin) == pytest.approx({"x": -8 / 3, "y": 10 / 3})


def test_a_sample_size_may_be_zero_or_less():
    assert bc.solve("1/(n + 1)", target=2, nonnegative="n").value == 0
    assert bc.solve("2^-n", target=4, real="n", whole="n").value == -2


def test_a_symbol_that_only_limits_the_unknown_keeps_its_domain():
    limited = {"unknown": "x", "target": 100, "assume": "x <= 1 - y, y >= -2"}
    assert bc.solve("x", **limited).value == 3


def test_a_part_that_vanishes_with_a_sign_must_still_have_a_value():
    # Each needs y ≥ 1, where y + 1/(4y) rises from 5/4.
    for bound, assume in [("x^2 sqrt(y - 1)", ()), ("x^2", "x^2 sqrt(y - 1) <= 1")]:
        best = bc.optimize(f"{bound} + y + 1/(4 y)", over="x,y", real="x", assume=assume)
        assert (best.value, best.argmin["y"]) == (1.25, 1)
    # It is −x for x < 0, but has no value below −2.
    met = bc.solve("(x + abs(x)) sqrt(x + 2) - x", unknown="x", target=5, real="x")
    assert "-2 ≤ x" in str(met)
    claim = "x sqrt(y - 1) + 1/y = O(1 + x sqrt(y))"
    assert bc.prove(claim, nonnegative="x", vars="y,x", assume="y <= 9").status != "refuted"
    assert bc.rate("x sqrt(log(n)) + 1", nonnegative="x").exit_status == 0


def test_an_unknown_that_is_never_positive_is_no_contradiction():
    found = bc.solve("exp(x)", unknown="x", target="eps", real="x", assume="x <= 0").to_dict()
    assert found["closed_form"] == {
        "value": "log(eps)",
        "side": "largest",
        "provided": ["eps <= 1"],
    }
    with pytest.raises(bc.BoundcalcError, match="contradict"):
        bc.solve("x exp(x)", unknown="x", target="eps", real="x", assume="x < 0, x > 1")


def test_a_sample_size_keeps_its_one_order_when_a_factor_may_be_zero():
    assert to_ascii(bc.solve("x/n", target="eps", assume="x >= 0").rate) == "x/eps"


def test_a_range_of_minimisers_has_zero_just_if_that_is_one():
    flat = bc.optimize("max(abs(k), 2)", over="k", real="k", whole="k")
    assert flat.to_dict()["range"] == [-2, 2]
    step = bc.optimize("floor(x)", over="x", real="x", assume="x >= -1/2")
    assert (step.value, step.to_dict()["range"]) == (-1, None)


@pytest.mark.parametrize(
    ("claimed", "domains"),
    [("1/n", {"real": "k", "whole": "k"}), ("1/n - 1", {"nonnegative": "k"})],
)
def test_a_claimed_choice_must_lie_in_the_domain(claimed, domains):
    (grade,) = bc.optimize("k^2 + 1/n", over="k", claimed=f"k={claimed}", **domains).grades
    assert grade.feasible is False


def test_the_best_sign_must_be_feasible_wherever_another_is():
    # The minimum is max(0, c) + 1/n, and then max(0, 1 − c) + 1/n.
    for options, c in [
        ({"real": "x,c", "assume": "x >= c"}, 2),
        ({"real": "x", "assume": "x <= c - 1", "vars": "n"}, sp.S.Half),
    ]:
        best = bc.optimize("abs(x) + 1/n", over="x", **options)
        assert best.rate is None or at(best.rate, c=c, n=10**6) >= sp.S.Half
    step = bc.optimize("x^2 + 1/n", over="x", assume="0 <= x <= 1/L", vars="n")
    assert to_ascii(step.rate) == "1/n"


def test_a_threshold_has_no_order_where_the_unknown_may_have_to_be_negative():
    # For c < −√ε no x meets it.
    assert bc.solve("x^2", unknown="x", target="eps", real="x,c", assume="x <= c").rate is None
    assert bc.solve("x^2", unknown="x", target="eps", real="x", assume="x <= c").rate is not None


def test_a_table_over_negative_values():
    text = str(bc.table("x^3", x="-2..2", real="x", format="csv"))
    assert [row.split(",")[1] for row in text.split()[1:]] == ["-8", "-1", "0", "1", "8"]
    with pytest.raises(bc.BoundcalcError, match="add --real x"):
        bc.table("x^3", x="-2..2")


def test_a_figure_over_negative_values():
    (axes,) = bc.plot("x^3", x="-2..2", real="x").axes
    x, y = axes.lines[0].get_data()
    assert (axes.get_xscale(), x[0], x[-1]) == ("linear", -2, 2)
    assert y == pytest.approx(x**3)


def test_the_command_line_names_the_domains():
    words = ("eval", "x^3", "x=-2", "--real", "x", "--whole", "x")
    assert "x is whole, of any sign" in boundcalc(*words).out
    assert json.loads(boundcalc(*words, "--json").out)["domains"] == {"x": "real"}


@pytest.mark.parametrize(
    "words", [("verify", "thm3"), ("list",), ("replay", "f"), ("simulate", "lemB2")]
)
def test_where_a_domain_can_mean_nothing(words):
    outcome = boundcalc(*words, "--real", "L")
    assert (outcome.status, "Leave out --real" in outcome.err) == (2, True)


def test_an_inferred_zero_leaves_one_order_and_a_declared_one_brings_cases():
    bound, options = "c/n + 1/n^2", {"vars": "n"}
    inferred = bc.rate(bound, assume="c >= 0", **options)
    assert (to_ascii(inferred.rate), len(inferred.warnings)) == ("1/n", 1)
    declared = bc.rate(bound, nonnegative="c", **options)
    assert [to_ascii(case.rate) for case in declared.cases] == ["1/n", "1/n^2"]
    found = bc.compare("c/n", "1/sqrt(n)", nonnegative="c", **options)
    assert {case.verdict for case in found.cases} == {"smaller"}
