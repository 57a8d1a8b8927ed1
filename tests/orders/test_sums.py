"""The orders of sums, products and integrals, against reference values and direct summation."""

import json
import math

import pytest
from commandline import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc


def lines(name):
    text = (ROOT / "tests" / "cases" / name).read_text(encoding="utf-8")
    return list(map(json.loads, text.splitlines()))


RATES = [case for case in lines("sums.jsonl") if case["kind"] == "rate"]
SERIES = [case for case in lines("claims.jsonl") if case["id"].startswith("oforge-series")]
FUNCTIONS = {"log": math.log, "exp": math.exp, "sqrt": math.sqrt, "Min": min, "Max": max}


def value(text, point):
    return eval(text, dict(FUNCTIONS), dict(point))


def rate_at(cases, point):
    (case,) = (c for c in cases if all(value(relation, point) for relation in c["when"]))
    return value(case["rate"], point)


def posed(text):
    """formula | variables | assumptions"""
    formula, names, assume = (part.strip() for part in [*text.split("|"), "", ""][:3])
    return formula, {"vars": names.split() or None, "assume": assume.split(";") if assume else []}


def rates(text):
    formula, options = posed(text)
    return [case["rate"] for case in bc.rate(formula, **options).to_dict()["cases"]]


@pytest.mark.parametrize("case", RATES, ids=lambda case: case["id"])
def test_a_rate_follows_the_reference_values(case):
    cases = bc.rate(case["expr"], vars=case["vars"], assume=case["assume"]).to_dict()["cases"]
    assert len(cases) == len(case.get("cases", [None]))
    ratios = {}
    for point, expected in zip(case["points"], case["values"], strict=True):
        constants = tuple(x for name, x in point.items() if name not in case["vars"])
        ratios.setdefault(constants, []).append(float(expected) / rate_at(cases, point))
    assert all(max(found) < 8 * min(found) for found in ratios.values())


@pytest.mark.parametrize("case", SERIES, ids=lambda case: case["id"])
def test_claims_about_series(case):
    status = bc.prove(case["claim"], assume=case["assume"]).status
    assert status == ("proved" if case["truth"] else "refuted")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(1/(t log(t)^b), t, 2, T)", ["log(T)**(1 - b)", "log(log(T))", "1"]),
        ("sum(log(t)/t, t, 1, T)", ["log(T)**2"]),
        ("sum(log(log(t)), t, 2, T)", ["T*log(log(T))"]),
        ("sum(r^t, t, 0, T) | T", ["1", "T", "r**T"]),
        ("sum(gamma^abs(t), t, -inf, inf) | | gamma < 1", ["1/(1 - gamma)"]),
        ("sum(min(2^k, n 2^-k), k, 0, inf)", ["sqrt(n)"]),
        ("sum(1/t^2, t, T/2, T)", ["1/T"]),
        ("sum(exp(-sqrt(T - t))/t, t, 1, T)", ["1/T"]),
        ("sum(t^-a, t, 1, inf)", ["inf", "1"]),
        ("sum(-1/t, t, 1, inf)", ["-inf"]),
        ("sum(1/t, t, n, 100)", ["0"]),
        ("sum(1/sqrt(t), t, 1, T) - sqrt(T)", ["sqrt(T)"]),
        ("sum(binomial(n, k), k, 0, d) | n", ["n**d"]),
        ("sum(binomial(n, k), k, 0, n)", ["2**n"]),
        ("sum(x^k/factorial(k), k, 0, inf) | n", ["1"]),
        ("sum(sum(1/(t - s), s, 1, t - 1), t, 2, n)", ["n*log(n)"]),
        ("sum(prod(1 - c/k^a, k, t + 1, T)/t^(2a), t, 1, T) | T | a < 1; c < 1", ["T**(-a)"]),
        ("prod(1 - c/(t + kappa), t, 1, T) | T | kappa >= c", ["T**(-c)"]),
        ("prod((2t - 1)/(2t), t, 1, n)", ["1/sqrt(n)"]),
        ("prod(1 - 1/t, t, 1, T)", ["0"]),
        ("prod(1 + 1/t, t, 1, inf)", ["inf"]),
        ("exp(-sum(3/t, t, 1, T))", ["1/T**3"]),
        ("integral(1/sqrt(x (1 - x)), x, 0, 1)", ["1"]),
        ("integral(sqrt(x)/x, x, a, 1) | | a < 1", ["1 - a"]),
        ("integral(p (1 - p)^n, p, 0, 1)", ["1/n**2"]),
        ("integral(exp(-(x - mu)^2/s^2), x, -inf, inf)", ["s"]),
        ("integral(1/x, x, 0, 1)", ["inf"]),
        ("integral(abs(x^3) + x^3, x, -inf, n)", ["n**4"]),
        ("sum(1/(t log(t)^b), t, 2, inf)", ["inf", "1"]),
        ("sum(min(1, t^k exp(-t/n)), t, 1, inf)", ["n*log(n)"]),
        ("sum(min(1, t^2 exp(-t x^2)), t, 1, inf) | | x <= 1/2", ["log(1/x)/x**2"]),
        ("sum(min(1, T exp(-t x)), t, 1, T)", ["Min(T*exp(-x), log(T)/x)"]),
        ("-integral(abs(x - n), x, n, 0)", ["n**2"]),
    ],
)
def test_standard_orders(text, expected):
    assert rates(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "sum(1/t, t, 1, T) - log(T)",
        "log(sum(2^-t, t, 1, T))",
        "sum(1/(T - t), t, 1, T)",
        "sum(1/(t - 30)^2, t, 1, T)",
        "sum(t + min(1, 1/(t - 9)^2), t, 1, T)",
        "sum(max(1, log(t - 1)), t, 1, T)",
        "sum(1/t, t, 1, inf) - sum(1/(t + 1), t, 1, inf)",
        "sum(gamma^t, t, 0, inf) | | gamma <= 1",
        "integral(1/x, x, a, b)",
        "exp(sum(t^p, t, 1, m)/(p m^p)) | n m p | p >= 1",
    ],
)
def test_no_order_is_given_where_constants_or_values_are_lacking(text):
    assert rates(text) == [None]


@pytest.mark.parametrize(
    ("text", "is_true"),
    [
        ("sum(1/t, t, 1, T) - log(T) <~ 1", True),
        ("prod(1 - c/t^a, t, 1, T) <~ 1/T^5 | T | c < 1; a < 1", True),
        ("sum(binomial(n, k), k, 0, d) <~ n^d | n d | d <= n", True),
        ("n <~ sum(1/t, t, 1, inf)", True),
        ("sum(2/t, t, 1, T) - log(T) <~ 1", False),
        ("exp(sum(2/t, t, 1, T)) <~ T", False),
        ("exp(-sqrt(T)) <~ prod(1 - 1/(2 sqrt(t)), t, 1, T)", False),
        ("log(T) <~ sum(1/(t + kappa), t, 1, T)", False),
        ("sum(t^-a, t, 1, inf) <~ 1", False),
    ],
)
def test_claims(text, is_true):
    claim, options = posed(text)
    assert bc.prove(claim, **options).status == ("proved" if is_true else "refuted")


@pytest.mark.parametrize("term", ["1", "1/(T - t + 1)", "1/sqrt((t - m) (T - t + 1))"])
def test_an_empty_range_has_no_positive_lower_bound(term):
    claim = f"1/T <~ sum({term}, t, m + 1, T)"
    assert bc.prove(claim, assume="m <= T").status != "proved"


@pytest.mark.parametrize(
    "text",
    [
        "sum(log(log(20 + t/m))/t, t, 1, T) <~ log(T) | T m | m >= sqrt(T)",
        "n x <~ n | n x | x <= sum(t^-a, t, 1, inf)",
    ],
)
def test_a_false_claim_is_not_proved(text):
    """At m = √T the first sum is log T log log T. The second is ∞ for a ≤ 1."""
    claim, options = posed(text)
    assert bc.prove(claim, **options).status != "proved"


def test_tuning_counts_small_values_of_the_large_variable():
    best = bc.optimize("sum(1/t, t, 1, T) + x/T", over="T", assume="x <= 1")
    assert best.rate == 1


def test_tuning_by_cases():
    steps = "sum(t^-a, t, 1, T)"
    bound = f"(1 + sum(t^(-2a), t, 1, T))/{steps} + {steps}/n"
    found = bc.optimize(bound, over="T", assume="a <= 1").to_dict()["cases"]
    assert [case["rate"] for case in found] == ["n**(-a)", "sqrt(log(n)/n)", *["1/sqrt(n)"] * 2]
    assert found[-1]["argmin"] == {"T": "exp(sqrt(n))"}


def test_tuning_through_a_logarithm():
    """With s = Σ 1/t ≥ 1 this is 1/s + L s/n, which is least at s = max(1, √(n/L))."""
    found = bc.optimize("1/sum(1/t, t, 1, T) + L sum(1/t, t, 1, T)/n", over="T").to_dict()
    assert bc.compare(found["rate"], "sqrt(L/n) + L/n").verdict == "same"


def test_comparing_and_solving():
    assert bc.compare("sum(1/t, t, 1, T)", "sum(1/sqrt(t), t, 1, T)").verdict == "smaller"
    found = bc.solve("sum(1/t^2, t, n, inf)", target="eps").to_dict()
    assert found["rate"] == "1/eps"


def test_the_certificate_names_the_rule():
    (case,) = bc.rate("sum(1/t, t, 1, T)").to_dict()["cases"]
    step = case["certificate"]["rules"][0]
    assert (step["formula"], step["order"]) == ("sum(1/t, t, 1, T)", "log(T)")
    assert "dyadic blocks" in step["condition"]


POWERS = ["t", "(t + x)", "(T - t + 1)", "log(t + 1)", "Min(t, x)"]
FACTORS = ["1", "1", "(T - t)", "log(t)", "2**(-t)"]


@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(POWERS),
    st.sampled_from(["-2", "-1", "-1/2", "1"]),
    st.sampled_from(FACTORS),
    st.sampled_from(["1", "2", "m + 1"]),
)
def test_a_rate_follows_direct_summation(base, exponent, factor, low):
    term = f"{base}**({exponent})*{factor}"
    assume = ["m <= T"] if "m" in low else []
    cases = bc.rate(f"sum({term}, t, {low}, T)/n", assume=assume).to_dict()["cases"]
    if cases[0]["rate"] is None:
        return
    code, ratios = compile(term, "term", "eval"), []
    for top, m in [(1, 1), (3, 1), (40, 1), (40, 38), (40, 40), (900, 1), (900, 450), (900, 895)]:
        for x in (0.01, 30, 1e5):
            point = {"T": top, "m": m, "x": x, "n": 1}
            indices = range(value(low, point), top + 1)
            exact = math.fsum(value(code, point | {"t": t}) for t in indices)
            if exact:
                ratios.append(exact / rate_at(cases, point))
            elif not indices:
                assert rate_at(cases, point) == 0
    assert max(ratios) < 60 * min(ratios)


@pytest.mark.parametrize("term", ["t - 1/(t - c)^2", "t + min(1, 1/(t - c)^2)"])
def test_a_term_needs_a_value_whatever_the_other_symbols_are(term):
    assert bc.prove(f"sum({term}, t, 1, T) <~ T^2").status == "unknown"
    assert bc.prove(f"sum({term}, t, m, T) <~ T^2", c=3, assume="m <= T").status == "unknown"
    assert bc.prove(f"sum({term}, t, 1, T) <~ T^2", assume="c <= 1/2").status == "proved"


@pytest.mark.parametrize(("low", "status"), [(1, "unknown"), (4, "proved")])
def test_an_upper_bound_needs_a_value_in_each_term(low, status):
    assert bc.prove(f"sum(t - 1/(t - 3)^2, t, {low}, T) <~ T^2").status == status


@pytest.mark.parametrize(
    "claim",
    [
        "log(1/2 - T) <~ sum(1/t, t, 1, inf)",
        "T <~ sum(1/t, t, 1, inf) + sqrt(1 - T)",
        "T <~ max(sum(1/t, t, 1, inf), sqrt(1 - T))",
        "sum(1/t, t, 1, inf) - sqrt(1 - T) <~ T",
    ],
)
def test_a_divergent_sum_hides_no_part_without_a_value(claim):
    assert bc.prove(claim).status == "unknown"
