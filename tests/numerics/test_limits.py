"""Strict limits, closed ends and whole symbols, against exact fractions and brute force."""

import itertools
import math
import re
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numerics.piecewise import GRID, MIDDLES, TOP, assumptions, bounds, infimum, numbers

import boundcalc as bc

NUMBER = r"(\d[\d,]*(?:\.\d+)?(?:e-?\d+)?(?:/\d+)?)"


def printed(answer, name):
    """The value that the text of an answer gives for a symbol."""
    verdict = repr(answer).split("\n\n", 1)[1]
    return Fraction(re.findall(rf"{name}\s=\s{NUMBER}", verdict)[0].replace(",", ""))


def written(answer, name):
    """The value that the JSON of an answer gives for a symbol."""
    found = answer.to_dict()
    given = found.get("exact", found.get("argmin", found["value"]))
    return Fraction(str(given[name] if isinstance(given, dict) else given))


def asked(question, bound, allowed, name, **options):
    """The answer; None if the question is refused, as it may be only where nothing is allowed."""
    try:
        return question(bound.of(name), assume=allowed.of(name).split("; "), **options)
    except bc.BoundcalcError as error:
        assume(not re.search("depends on|not a symbol|no symbol", str(error)))
        return None


@settings(max_examples=30)
@given(bounds, assumptions)
def test_a_minimum_keeps_strict_limits_and_closed_ends(bound, allowed):
    answer, expected = asked(bc.optimize, bound, allowed, "x", over="x"), infimum(bound, allowed)
    assert (answer is None) == (expected is None)
    if answer is None:
        return
    least, attained = expected
    assume("told apart" not in str(answer.to_dict().get("reason")))  # as in x − min(x, 1) = 0
    assert answer.exit_status == 0, answer
    assert Fraction(answer.lower) <= least <= Fraction(answer.upper) <= least + Fraction(1, 10**20)
    assert answer.attained is attained
    for choice in (printed(answer, "x"), written(answer, "x")) if attained else ():
        assert allowed.at(choice)
        assert bound.at(choice) == pytest.approx(least, rel=1e-5, abs=1e-9)


@settings(max_examples=40)
@given(bounds, assumptions, numbers)
def test_solutions_keep_strict_limits_closed_ends_and_single_points(bound, allowed, target):
    def meets(x):
        return allowed.at(x) and bound.at(x) <= target

    answer = asked(bc.solve, bound, allowed, "x", unknown="x", target=str(target))
    assert (answer is None) == (not any(map(allowed.at, GRID + MIDDLES)))
    if answer is None:
        return
    assume("told apart" not in str(answer.to_dict().get("reason")))
    assert answer.exit_status == 0, answer
    ranges = [(Fraction(low or 0), Fraction(high)) for low, high in answer.to_dict()["ranges"]]
    points = [low for low, high in ranges if low == high]
    for x in GRID + MIDDLES:
        digit = x / 10**14 if meets(x) and x.denominator % 3 == 0 else 0  # A third is no decimal.
        assert any(low - digit <= x <= high + digit for low, high in ranges) == meets(x)
    assert all(meets(x.limit_denominator(12)) for x in points)
    assert all(meets(end) for ends in ranges for end in ends if end and ends[0] != ends[1])
    if answer.value is not None:
        assert meets(printed(answer, "x")) and meets(written(answer, "x"))


@settings(max_examples=30)
@given(bounds, assumptions, numbers)
def test_a_whole_symbol_takes_whole_values(bound, allowed, target):
    whole = [k for k in range(1, TOP + 1) if allowed.at(Fraction(k))]
    best = asked(bc.optimize, bound, allowed, "T", over="T")
    solved = asked(bc.solve, bound, allowed, "T", unknown="T", target=str(target))
    assert (best is None) == (solved is None) == (not whole)
    if whole:
        values = {k: bound.at(Fraction(k)) for k in whole}
        assert best.value == float(min(values.values())) == float(values[best.argmin["T"]])
        ranges = solved.to_dict()["ranges"]
        found = [k for low, high in ranges for k in range(int(low), int(high) + 1)]
        assert found == [k for k in whole if values[k] <= target]


@settings(max_examples=12)
@given(st.integers(1, 30), st.integers(1, 5), st.sampled_from(["<", "<="]), st.integers(5, 24))
def test_two_whole_parameters_under_one_limit(a, b, sign, c):
    points = itertools.product(range(1, c), repeat=2)
    feasible = [(n, T) for n, T in points if 2 * n + 3 * T + (sign == "<") <= c + 1]
    values = {(n, T): Fraction(a, n) + Fraction(b, T * T) for n, T in feasible}
    best = bc.optimize(f"{a}/n + {b}/T^2", over="n,T", assume=f"2 n + 3 T {sign} {c + 1}")
    assert values[best.argmin["n"], best.argmin["T"]] == min(values.values())
    assert best.value == float(min(values.values()))


strictness = st.sampled_from(["<", "<="])


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 4), numbers, strictness, strictness, st.booleans())
def test_a_threshold_keeps_what_ties_n_to_a_whole_symbol(c, a, k, first, second, is_upper):
    def below(x, sign, y):
        return x < y or (sign == "<=" and x == y)

    def allows(n, T):
        if is_upper:
            return below(n, first, a * T + 3) and below(T, second, 4 * k)
        return below(a * T + 3, first, n) and below(4 * k, second, T)

    upper = [f"n {first} {a} T + 3", f"T {second} {4 * k}"]
    lower = [f"{a} T + 3 {first} n", f"{4 * k} {second} T"]
    sizes = [n for n in range(1, 120) if any(allows(n, T) for T in range(1, 30))]
    options = {"assume": upper if is_upper else lower}
    least = bc.solve(f"{c}/n", target=1, **options).to_dict()
    assert least["value"] == min((n for n in sizes if n >= c), default=None)
    crossover = bc.compare(f"{c}/n^2", "1/n", **options).to_dict()["crossover"]
    assert crossover == min((n for n in sizes if n > c), default=None)


@pytest.mark.parametrize(
    ("bound", "over", "limit", "value", "attained"),
    [
        ("1/x", "x", "floor(x) < 2", 1 / 2, False),
        ("x + 9/x", "x", "min(x, 2) < 2", 6.5, False),
        ("1/x", "x", "floor(x^2) < 2", math.sqrt(1 / 2), False),
        ("1/x", "x", "floor(x) <= 1", 1 / 2, False),
        ("1/x", "x", "ceil(x) < 3", 1 / 2, True),
        ("ceil(log2(x)) + x", "x", "x > 8", 12, False),
        ("sqrt(x - 1)", "x", "x > 1", 0, False),
        ("x", "x", "(x - 1)^2 (x - 3) > 0", 3, False),
        ("x", "x", "(x - 1)^2 (x - 3) >= 0", 1, True),
        ("(x - 1)^2 (x - 3)^2", "x", "x < 3", 0, True),
        ("min(ceil(x), 2) + 1/(2 x)", "x", "x >= 1", 1.5, True),
        ("1/x + 1/y", "x,y", "x + y < 2", 2, False),
        ("x + y - 2", "x,y", "x y > 1", 0, False),
        ("1/x + y + 1/y", "x,y", "floor(x) < 2", 2.5, False),
        ("1/T + x", "x,T", "T < x", 2, False),
    ],
)
def test_minima_at_limits_known_by_hand(bound, over, limit, value, attained):
    best = bc.optimize(bound, over=over, assume=limit)
    assert (best.value, best.attained) == (pytest.approx(value, rel=1e-15, abs=0), attained)


@pytest.mark.parametrize(
    ("bound", "target", "limit", "value", "exact"),
    [
        ("4 x", 0.2, "x >= 0.05", 0.05, None),
        ("4 x", 0.2, "x > 0.05", None, None),
        ("x", 3, "x = 2", 2, None),
        ("x", 1, "x = 2", None, None),
        ("3 x", 1, "x >= 1/3", 1 / 3, "1/3"),
        ("x", 4, "x = pi", math.pi, "pi"),
        ("log(1/x)", 1, "x <= 1/e", math.exp(-1), "exp(-1)"),
        ("log(1/x)", 1, "x < 1/e", None, None),
        ("sqrt(x - 2)", 0, (), 2, None),
        ("floor(x) + 1/x", 1, (), None, None),
    ],
)
def test_single_solutions_known_by_hand(bound, target, limit, value, exact):
    found = bc.solve(bound, unknown="x", target=target, assume=limit).to_dict()
    assert (found["value"], found.get("exact"), len(found["ranges"])) == (value, exact, bool(value))


def test_solutions_that_cannot_be_written_down_are_not_denied():
    assert bc.solve("x", unknown="x", target=5, assume="x + log(x) = 3").exit_status == 3


def test_a_solution_closer_to_an_end_than_any_grid_is_found_exactly():
    assert "x = 3 + exp(−100)" in str(bc.solve("log(x - 3)", unknown="x", target=-100))


def test_a_touch_from_below_does_not_split_a_range():
    found = bc.solve("2 x - x^2", unknown="x", target=1, assume="x >= 1/2").to_dict()
    assert found["ranges"] == [["0.5", None]]


def test_an_end_is_not_rounded_across_a_point_that_is_left_out():
    found = bc.solve("x", unknown="x", target=2, assume="abs(3 x - 4) > 0").to_dict()
    assert found["ranges"] == [[None, "1.33333333333333"], ["1.33333333333334", "2"]]


@pytest.mark.parametrize("digits", [3, 6, 12, 18])
def test_the_digits_of_a_narrow_range_meet_the_target(digits):
    answer = bc.solve("(x - pi)^2", unknown="x", target=f"1e-{2 * digits}")
    pi = Fraction("3.14159265358979323846264338327950288")
    for x in (printed(answer, "x"), written(answer, "x"), *answer.to_dict()["ranges"][0]):
        assert abs(Fraction(x) - pi) <= Fraction(1, 10**digits)


@pytest.mark.parametrize(
    ("bound", "limit", "choice"),
    [("2 x", "x >= pi", "3.141593"), ("1/x", "x <= 2/3", "2/3"), ("ceil(3 x) + 1/x", (), "2/3")],
)
def test_a_printed_choice_is_feasible_and_gives_the_printed_minimum(bound, limit, choice):
    assert printed(bc.optimize(bound, over="x", assume=limit), "x") == Fraction(choice)


def test_a_table_prints_feasible_choices_and_whole_sizes():
    assert "2/3" in repr(bc.table("n/x", over="x", n=[1, 2], assume="x <= 2/3"))
    assert "→ 5" in repr(bc.table("n/x", over="x", n=[1, 2], assume="x < 5"))
    rows = repr(bc.table("60/n", n="2..5")).splitlines()
    assert re.findall(r"^ *([\d.]+) ", "\n".join(rows), re.MULTILINE) == ["2", "3", "4", "5"]


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        (["n >= 1000 m", "m >= 1"], 1000),
        (["n >= 1000 m"], 100),
        (["n >= 1000 T"], 1000),
        (["n > exp(m)", "m >= k", "k >= 5"], 149),
        (["n <= m", "m <= 50"], None),
        (["n m < 100", "m >= 1"], None),
        (["n >= m log(m)"], 100),
        (["n <= m log(m)"], 100),
        (["n <= m log(m)", "m <= 5"], "unknown"),
        (["n = 2 T"], "unknown"),
    ],
)
def test_a_sample_size_tied_to_other_symbols(limits, expected):
    found = bc.solve("1/n", target=0.01, assume=limits).to_dict()
    assert found.get("status", found["value"]) == expected


def test_a_comparison_says_where_its_thresholds_end():
    answer = bc.compare("10/n^2", "1/n", assume=["n <= m", "m <= 5"])
    assert answer.to_dict()["unchecked"] == ["n <= m", "m <= 5"]
    assert "fails at n = 5" in repr(answer) and "from 4 to 5" in repr(answer)


def test_a_real_solution_keeps_what_ties_it_to_a_whole_symbol():
    assert bc.solve("x", unknown="x", target=9, assume=["x <= T", "T < 7/2"]).value == 3


def test_a_closed_form_says_if_a_whole_parameter_was_relaxed():
    exact = bc.optimize("n/T", over="T", assume="T <= 7/2").to_dict()["closed_form"]
    assert exact == {"argmin": {"T": "3"}, "value": "n/3", "provided": []}
    assert bc.optimize("T + n/T", over="T").to_dict()["closed_form"]["relaxed"] is True


@pytest.mark.parametrize(
    ("bound", "over", "assume", "least"),
    [
        ("log(T)", "T", "T > 1", 0.6931471805599453),
        ("(T - 3)^2 + (x - 1)^2", "T,x", "T > 3", 1),
        ("T - n", "T,n", "n < T <= 10", 1),
    ],
)
def test_a_whole_parameter_approaches_no_open_end(bound, over, assume, least):
    answer = bc.optimize(bound, over=over, assume=assume)
    assert (answer.value, answer.attained) == (pytest.approx(least), True)


def test_a_limit_in_several_parameters_is_unattained_only_if_that_is_proved():
    assert bc.optimize("1/(x y)", over="x,y", assume="x + y < 2").attained is False
    tied = bc.optimize("abs(x - y)", over="x,y", assume="1 < x, 1 < y, x + y < 4")
    assert tied.attained and tied.argmin["x"] == tied.argmin["y"] < 2
    assert bc.optimize("abs(log(x/y))", over="x,y", assume="x + y < 2").attained is not False


def test_the_largest_solution_is_in_the_last_range():
    assert bc.solve("(x - 1) (x - 3) (x - 4) + 5", unknown="x", target=5).value == 4
    assert bc.solve("(T - 2) (T - 5) (T - 8) + 50", unknown="T", target=50).value == 8
    answer = bc.solve("5 - (x - 1) (x - 3) (x - 4) (x - 5) (x - 6)", unknown="x", target=5)
    assert "of the last range" in repr(answer)
    assert [low for low, _ in answer.to_dict()["ranges"]] == ["1", "4", "6"]


def test_no_closed_form_comes_from_a_range_without_integers():
    assert bc.optimize("n/T", over="T", assume="5/2 < T < 3").to_dict()["closed_form"] is None


def test_a_tied_probability_gets_a_trial_value():
    assert bc.compare("10/n^2", "1/n", assume="n p (1 - p) >= 1").crossover == 11
