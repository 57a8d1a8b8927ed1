"""An assumption that lets a symbol be negative or 0 is never dropped in silence."""

import itertools
from fractions import Fraction

import pytest
import sympy as sp
from commandline import boundcalc
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc

X = sp.Symbol("x")
SIGNED = [
    "x > -1",
    "1 + x > 0",
    "-1/2 <= x <= 1",
    "2 (x + 1) >= 1",
    "1 - x <= 2",
    r"x \in [-1, 1]",
    "x > 1 - sqrt(2)",
    "abs(x) <= 1",
    "|x| >= 1",
    "x > -5, sqrt(x^2) >= 1",
    "x > -5, abs(2 x) >= 1",
    X > -1,
    abs(X) <= 1,
    sp.And(X > -1, X < 1),
]


@pytest.mark.parametrize("assume", SIGNED, ids=str)
def test_a_symbol_that_may_be_negative(assume):
    assert bc.prove("x >= 0", assume=assume).witness["x"] < 0


def test_what_has_no_order_for_negative_values_keeps_the_one_for_positive_values():
    for answer in (bc.rate("x/n", assume="x > -1"), bc.prove("x/n <~ x", assume="x > -1")):
        assert answer.exit_status == 0
        assert answer.warnings == ("x was taken as positive, although x > -1 lets it be negative.",)
        assert "domains" not in answer.to_dict()
    assert "when x < 0" in bc.rate("x/n", real="x").reason


def test_a_limit_that_a_value_makes_negative():
    assert bc.prove("x >= 0", assume="x >= -c", c=1).status == "refuted"


@pytest.mark.parametrize("claim", ["abs(x) <= x", "sqrt(x^2 y) <= x sqrt(y)", "(x^6)^(1/2) <= x^3"])
def test_a_value_that_may_be_negative_undoes_no_modulus(claim):
    with pytest.raises(bc.BoundcalcError, match="u - 1 >= 0"):
        bc.prove(claim, x="u - 1")
    assert bc.prove(claim, x="u - 1", assume="x > -1").witness["u"] < 1
    assert bc.prove(claim, x="u - 1", assume="u >= 1").status == "proved"


@pytest.mark.parametrize("modulus", [abs(X), sp.sqrt(X**2)], ids=str)
def test_nor_one_of_a_sympy_expression(modulus):
    with pytest.raises(bc.BoundcalcError, match="u - 1 >= 0"):
        bc.prove(modulus <= X, x="u - 1")
    assert bc.prove(modulus <= X, x="u - 1", assume="u >= 1").status == "proved"


def test_a_division_that_a_value_cancels_still_rules_out_zero():
    assert bc.prove("x^2/y > 0", y="x", assume="x >= 0").status == "proved"
    assert bc.prove("x > 0", y="2 x", assume="x >= 0, y/x >= 1").status == "proved"


def test_options_may_be_iterators():
    assert bc.prove("n^2 <~ n", vars=iter(["n"]), assume=iter(["n >= 2"])).status == "refuted"


@pytest.mark.parametrize("declared", ["negative", "nonpositive"])
def test_a_sympy_symbol_that_is_not_positive(declared):
    x = sp.Symbol("x", **{declared: True})
    assert bc.prove(sp.Le(sp.exp(-x), 1, evaluate=False)).witness["x"] < 0
    assert bc.prove(sp.Le(sp.exp(x), 1, evaluate=False)).status == "proved"
    assert bc.rate(1 / x**2).to_dict()["domains"] == {"x": "real"}


@pytest.mark.parametrize(
    "assume",
    ["x > 0", "x < 1", "x^2 <= 1", "x > -1, x >= 2", "abs(x) <= 1, x > 0", "x > -1, 2x > 1"],
)
def test_a_symbol_that_stays_positive(assume):
    answer = bc.prove("x > 0", assume=assume)
    assert (answer.status, answer.warnings) == ("proved", ())
    assert answer.to_dict()["domains"] == {"x": "positive"}


def test_a_symbol_with_a_value_has_no_domain():
    assert bc.prove("x > 0", x=1, assume="x > -1").warnings == ()
    assert bc.evaluate("x + 1", x=[0, 1], assume="x >= 0").warnings == ()
    assert bc.prove("m > 0", assume="n >= 2, m <= n", n="m + 3").status == "proved"


def test_what_changes_no_domain_is_still_remarked_on():
    assert "adds nothing" in bc.prove("x > 0", assume="-c <= x <= c").warnings[0]
    assert "|x| was read as x" in bc.prove("abs(x) <= x").warnings[0]
    assert "taken as positive" in bc.rate(sp.Symbol("x", real=True) + 1).warnings[0]


@pytest.mark.parametrize(
    ("claim", "assume", "status", "witness"),
    [
        ("x^2 > 0", "x >= 0", "refuted", {"x": 0}),
        ("ceil(x) >= 1", r"x \in [0, 1]", "refuted", {"x": 0}),
        ("n^2 >= 1", "n >= 0", "refuted", {"n": 0}),
        ("x + y > 0", "x >= 0, y >= 0", "refuted", {"x": 0, "y": 0}),
        ("x + y > 0", "x >= 0, y >= 0, x + y > 0", "proved", None),
        ("x + y > 0", "x >= 0", "proved", None),
        ("x > 0", "x >= 0, x y >= 1", "proved", None),
        ("x^a <= 1", "0 <= x <= 1", "proved", None),
        ("x^(a - 1) > 0", "x >= 0, a = 2", "refuted", {"x": 0, "a": 2}),
        ("x^(a - 1) > 0", "x >= 0, a <= 1", "proved", None),
        ("x^(a - 1) <= 1", "0 <= x <= 1, a >= 1", "proved", None),
        ("y < 1", "x >= 0, x^(a - 1) + y <= 1, a = 2", "refuted", {"x": 0, "y": 1, "a": 2}),
        ("x > 0", "x >= 0, x^2/x <= 1", "proved", None),
        ("1 <= n", "n >= 0", "refuted", {"n": 0}),
        ("x <= x y", "x >= 0, x <= x y", "proved", None),
        ("1 <= y", "x >= 0, x <= x y, y = 1/2 + x", "refuted", {"x": 0, "y": sp.S.Half}),
        ("1/x > 0", "x >= 0", "proved", None),
        ("x log(x) >= -1", "x >= 0", "proved", None),
    ],
)
def test_zero_is_included(claim, assume, status, witness):
    answer = bc.prove(claim, assume=assume)
    assert (answer.status, answer.witness) == (status, witness)


def test_the_answer_says_which_symbols_may_be_zero():
    answer = bc.prove("x + 1/y + z > 0", assume="x >= 0, y >= 0")
    assert answer.to_dict()["domains"] == {"x": "nonnegative", "y": "positive", "z": "positive"}
    assert "also 0 for x" in repr(answer)
    assert bc.prove(sp.Symbol("x", nonnegative=True) ** 2 > 0).witness == {"x": 0}
    assert "a is nonnegative (by 0 <= a <= 1)" in repr(bc.rate("n^-a", assume="0 <= a <= 1"))


TERMS = {
    "x": lambda x, y: x,
    "y^2": lambda x, y: y**2,
    "x y": lambda x, y: x * y,
    "min(x, y)": min,
    "max(x, y)": max,
    "x/(1 + y)": lambda x, y: x / (1 + y),
}


@settings(max_examples=40)
@given(st.sets(st.sampled_from(sorted(TERMS)), min_size=1), st.sets(st.sampled_from("xy")))
def test_a_strict_claim_fails_just_where_its_closed_end_does(terms, closed):
    ranges = [[Fraction(1), *[Fraction(0)] * (name in closed)] for name in "xy"]
    holds = all(sum(TERMS[t](*at) for t in terms) > 0 for at in itertools.product(*ranges))
    assume = ["x + y <= 5", *(f"{name} >= 0" for name in sorted(closed))]
    answer = bc.prove(" + ".join(sorted(terms)) + " > 0", assume=assume)
    assert answer.status == ("proved" if holds else "refuted")


def test_in_a_theorem_file_an_assumption_changes_no_domain(tmp_path):
    file = tmp_path / "own.toml"
    file.write_text(
        'format = 1\n[symbols]\nx = {role = "constant"}\n'
        '[results.r]\nbound = "x + 1/n"\nassume = ["x > -1"]\n'
    )
    outcome = boundcalc("prove", "r > 0", "--load", file)
    assert outcome.status == 0
    assert "own.toml, x was taken as positive" in outcome.err
    assert "own.toml" in boundcalc("verify", "--load", file).err
