"""Claims about recursions are proved by induction, or refuted by a sequence."""

import json
from fractions import Fraction

import pytest
import sympy as sp
from commandline import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_runs import function, highest

import boundcalc as bc
from boundcalc.checker import check
from boundcalc.expr import symbol
from boundcalc.expr.relation import NONNEGATIVE
from boundcalc.facts import Assumptions
from boundcalc.recursions import Recursion
from boundcalc.recursions.powers import upper_sum
from boundcalc.recursions.runs import CertifiedRun

LINES = (ROOT / "tests" / "cases" / "sums.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [x for x in map(json.loads, LINES) if x["kind"] == "recursion" and "claim" in x]
SHARES = [k / 24 for k in range(25)]


def assert_breaks(step, start, claim, answer, shares=(0, 1)):
    point = answer.witness
    most = highest(step, start, point, int(point["t"]), shares)[point["t"]]
    assert most > function(claim.split("<=")[1], point)()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_reference_claims(case):
    texts = case["step"], case["start"], case["claim"]
    answer = bc.recur(texts[0], start=texts[1], claim=texts[2], assume=case["assume"])
    assert answer.status == ("proved" if case["truth"] else "refuted")
    if not case["truth"]:
        assert_breaks(*texts, answer)


@pytest.mark.parametrize(
    ("step", "start", "claim", "assume"),
    [
        # The sum of 1/t² is 1.6449…, which takes a prefix and a bound on the tail.
        ("a[t+1] <= a[t] + 1/t^2", "a[1] <= 0", "a[t] <= 1.65", ()),
        ("a[t+1] <= a[t] + 1/(t (t+1))", "a[1] <= 0", "a[t] < 1", ()),
        ("a[t+1] <= (1 + 1/T) a[t] + b", "a[0] <= 0", "a[T] <= (e - 1) b T", ()),
        ("a[t+1] <= (1 - 2/(t+2)) a[t] + 2 C/(t+2)^2", "a[0] <= A", "a[t] <= 2 C/(t+2)", "t >= 1"),
        ("a[t+1] + c a[t+1]^2 <= a[t]", "a[1] <= 1/c", "a[t] <= 2/(c t)", ()),
        ("a[t+1] <= q a[t] + b", "a[0] <= A", "a[t] <= A + b t", "q <= 1, b >= 0"),
        ("a[t+1] <= a[t] + a[t]^2/T", "a[0] <= 1/4", "a[T] <= 1/2", ()),
        ("a[t+1] <= a[t]/2 + 1", "a[0] <= 0", "a[3] <= 7/4", ()),
    ],
)
def test_a_true_claim_is_proved(step, start, claim, assume):
    assert bc.recur(step, start=start, claim=claim, assume=assume).status == "proved"


@pytest.mark.parametrize(
    ("step", "start", "claim", "assume"),
    [
        # Each fails only at the index 0, from the entry 0, past the peak, or at b = 0.
        ("a[t+1] <= a[t]/2", "a[0] <= 2", "a[t] <= 1", ()),
        ("a[t+1] <= (1 - q)*a[t] + b", "a[0] <= A", "a[t] <= A*exp(-q*t) + b/q", ()),
        ("a[t+1] <= 4*a[t]*(1 - a[t])", "a[0] <= 1", "a[t] <= 1/2", "t >= 5"),
        ("a[t+1] <= a[t]", "a[1] <= 1", "a[t] <= ceiling(b)", "b >= 0"),
        ("a[t+1] <= (1 + 1/T)*a[t] + b", "a[0] <= 0", "a[T] <= 1.7*b*T", ()),
    ],
)
def test_a_false_claim_has_a_sequence(step, start, claim, assume):
    answer = bc.recur(step, start=start, claim=claim, assume=assume)
    assert_breaks(step, start, claim, answer, SHARES)


def test_a_rising_factor_is_not_taken_out_of_a_sum_of_negative_terms():
    # The first term is −4 log 2, which is above −3.5 log 3.
    t = symbol("t")
    term, region = (t - 5) * sp.log(t + 1), Assumptions((), frozenset({t}))
    found = upper_sum(term, t, sp.S.One, region)
    applies = all(need.left.subs(t, 1) <= need.right.subs(t, 1) for need in found.needs)
    assert not applies or term.subs(t, 1) <= found.formula.subs(t, 2)


def test_no_root_is_below_a_negative_number():
    step = "sqrt(a[t+1]) <= 1 - 2 a[t]"
    assert bc.recur(step, start="a[1] <= 9", claim="a[t] <= 9").status == "proved"


def test_a_failure_near_a_hundred_million_is_found():
    found = bc.recur("a[t+1] <= a[t] + 1/t", start="a[1] <= 0", claim="a[t] <= 19").to_dict()
    witness = found["witness"]
    assert 19 < witness["left"] <= sp.log(witness["index"]).evalf() + 0.5772157
    assert witness["index"] < 2 * 10**8


def test_a_witness_leaves_room_for_the_next_entry():
    step = "a[t+1] <= (1 - 3/t) a[t] + 1/t^2"
    found = bc.recur(step, start="a[1] <= 1/2", claim="a[t] <= 1/(2 t)").to_dict()["witness"]
    assert Fraction(1, 4) < Fraction(found["sequence"][1]) <= Fraction(1, 2)


def test_a_run_that_must_turn_negative_refutes_nothing():
    answer = bc.recur("a[t+1] <= a[t] - 1", start="a[0] <= 5", claim="a[t] <= 4 - t")
    assert answer.status == "unknown"
    assert "go on for ever" in answer.reason


def test_an_equation_is_not_refuted_by_a_run_below_it():
    options = {"start": "a[0] = 1/2", "claim": "a[2] <= 3/4"}
    assert bc.recur("a[t+1] <= 1 - a[t]", **options).status == "refuted"
    assert bc.recur("a[t+1] = 1 - a[t]", **options).status == "proved"


def test_the_inequalities_are_replayed_and_the_induction_is_not():
    step = "a[t+1] <= (1 - 2/t) a[t] + 1/t^2"
    found = bc.recur(step, start="a[1] <= 4", claim="a[t] <= 4/t").to_dict()
    assert found["checked"] is False
    assert "the induction scheme (by the engine)" in found["unchecked"]
    (proof,) = found["induction"]
    assert {each["role"] for each in proof["obligations"]} == {"start", "step", "zero"}
    for each in proof["obligations"]:
        assert check(each["typed"], each["certificate"]).status == "checked"


@pytest.mark.parametrize(
    "step",
    ["(1 - 1/t)*x + 1/t**2", "(1 + 2/t)*x + 1/t", "(1 - t**(-1/2))*x + 1/t", "x + sqrt(x)/t"],
)
def test_a_run_by_blocks_stays_just_below_the_true_one(step):
    t, x, one = symbol("t"), symbol("x", NONNEGATIVE), sp.S.One
    expr = sp.nsimplify(sp.sympify(step, {"t": t, "x": x}))
    run = CertifiedRun(Recursion("a", t, x, expr, one, one))
    run.go_to(3000, 16)
    assert 0.9 < run.low / highest(f"= {step}", "a[1] <= 1", {}, 3000)[3000] <= 1 + 1e-12


HALVES = st.sampled_from(["1/2", "1", "3/2", "2", "3"])
FACTORS = st.sampled_from(["1 - {}/(t + 1)", "1 + {}/(t + 1)**2", "{}/3", "1 - {}*a[t]/4"])


@settings(max_examples=5)
@given(FACTORS, HALVES, st.integers(1, 3), st.integers(0, 1), st.integers(0, 1), st.integers(1, 6))
def test_a_verdict_agrees_with_runs(factor, c, p, fall, first, scale):
    step = f"a[t+1] <= ({factor.format(f'({c})')})*a[t] + (t + 1)**(-{p})"
    start, bound = f"a[{first}] <= 1", f"{scale}*(t + 1)**(-{fall})"
    answer = bc.recur(step, start=start, claim=f"a[t] <= {bound}")
    if answer.status == "proved":
        most, claimed = highest(step, start, {}, 300, SHARES), function(bound, {}, "t")
        assert all(most[t] <= claimed(t) * (1 + 1e-9) for t in most)
    elif answer.status == "refuted" and answer.witness["t"] < 3000:
        assert_breaks(step, start, f"a[t] <= {bound}", answer, SHARES)


def test_a_thin_failure_of_a_curved_step():
    found = bc.recur(
        "a[t+1] <= a[t] + sqrt(a[t])", start="a[0] <= 1", claim="a[t] <= 100 + t^2/4.01"
    )
    t, entry = int(found.witness["t"]), 1.0
    for _ in range(t):
        entry += entry**0.5
    assert entry > 100 + t**2 / 4.01
