"""The order of the worst case and its explicit bound, against runs of the recursion."""

import json

import pytest
from commandline import ROOT
from plain_runs import formula, highest, value

import boundcalc as bc

LINES = (ROOT / "tests" / "cases" / "sums.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [x for x in map(json.loads, LINES) if x["kind"] == "recursion" and "claim" not in x]


def case_at(found, point):
    def holds(text):
        sides = text.split("==")
        return value(sides[0], point) == value(sides[1], point) if sides[1:] else value(text, point)

    (case,) = [each for each in found["cases"] if all(map(holds, each["when"]))]
    return case


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_reference_orders_and_their_bounds(case):
    options = {key: case[key] for key in ("start", "assume", "vars")}
    found = bc.recur(case["step"], **options).to_dict()
    assert len(found["cases"]) == len(case.get("cases", [0]))
    for point, worst in list(zip(case["points"], case["values"], strict=True))[::2]:
        own = case_at(found, point)
        assert 1 / 10 < worst / value(own["rate"], point) < 10
        assert worst <= value(own["bound"], point) * (1 + 1e-6)


@pytest.mark.parametrize(
    ("step", "start", "rate"),
    [
        ("a[t+1] <= (1 - t**(-2/3))*a[t] + t**(-3/2)", "a[2] <= 1", "T**(-5/6)"),
        ("a[t+1] <= a[t] - a[t]**(3/2)/4", "a[0] <= 9", "T**(-2)"),
        ("a[t+1] <= a[t] - a[t]**2 + 1/t", "a[1] <= 1", "1/sqrt(T)"),
        ("a[t+1] <= a[t]/(1 + a[t]/t)", "a[1] <= 1", "1/log(T)"),
        ("a[t+1] <= sqrt(a[t]**2 + 1)", "a[0] <= 0", "sqrt(T)"),
    ],
)
def test_an_order_is_that_of_the_worst_run(step, start, rate):
    answer = bc.recur(step, start=start)
    assert formula(answer.rate) == formula(rate)
    most = highest(step, start, {}, 4000, (0, 0.25, 0.5, 1))
    early, late = (most[t] / value(rate, {"T": t}) for t in (400, 4000))
    assert 0.8 < late / early < 1.25
    for t in [min(most) + k or 1 for k in (0, 1, 2, 300)] if answer.bound is not None else ():
        assert most[t] <= value(answer.bound, {"T": t}) * (1 + 1e-9)


def test_a_factor_that_is_zero_forgets_the_start():
    assert bc.recur("a[t+1] <= (1 - 3/t) a[t]", start="a[1] <= A").rate == 0


def test_an_upper_order_is_not_passed_off_as_the_worst_case():
    # For a tiny b, the root takes log log(c²/b) steps to set in.
    answer = bc.recur("a[t+1] <= a[t] + b + c sqrt(a[t])", start="a[0] <= 0", vars="T,b,c")
    assert (answer.status, answer.rate, answer.exit_status) == ("unknown", None, 3)
    assert formula(answer.upper) == formula("b*T + c**2*T**2")


@pytest.mark.parametrize(("c", "status"), [(2, "proved"), (1, "refuted")])
def test_a_claim_up_to_a_constant(c, status):
    step = "a[t+1] <= (1 - c/t) a[t] + 1/t^2"
    assert bc.recur(step, start="a[1] <= 1", claim="a[t] = O(1/t)", c=c).status == status


@pytest.mark.parametrize(
    ("step", "order"),
    [
        # From 9 on, the root nearly doubles at each step.
        ("a[t+1] <= (1 - 2 sqrt(a[t]))^2", "1"),
        # At s = 1 the sum is T²/2 − T/2, and the integral T²/2.
        ("a[t+1] <= exp(-t^s) a[t]", "exp(-T^(s+1)/(s+1))"),
        # The factor tends to 4.
        ("a[t+1] <= (1 - 3 (t+1) (t+3)/(t+2)^2)^2 a[t]", "1"),
    ],
)
def test_no_order_comes_from_a_rule_that_does_not_apply(step, order):
    answer = bc.recur(step, start="a[1] <= 9", claim=f"a[T] <~ {order}", vars="T")
    assert answer.status != "proved"


@pytest.mark.parametrize(
    ("step", "claim"),
    [("a[t+1] <= a[t] + 1/n", "a[n] <~ 1"), ("a[t+1] <= 2^T a[t]", "a[T+1] <~ 2^(T (T+1))")],
)
def test_the_index_of_a_claimed_order_may_stand_in_the_step(step, claim):
    assert bc.recur(step, start="a[0] <= 1", claim=claim).status == "proved"


def test_the_order_of_a_start_serves_only_an_affine_step():
    # The start is π²/6, whose squares grow without bound.
    options = {"start": "a[1] <= sum(1/k^2, k, 1, inf)", "claim": "a[T] <~ 1"}
    assert bc.recur("a[t+1] <= a[t]^2", **options).status == "unknown"
    assert bc.recur("a[t+1] <= a[t]/2", **options).status == "proved"
