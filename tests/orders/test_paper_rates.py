"""The rates that the paper states, derived from the catalog's explicit formulas."""

import pytest
from orders.enclosures import length, names
from orders.extremes import Region, assert_same_order, check_below, inside

import boundcalc as bc

_DELTA = ("delta < exp(-1)",)
_GAP = "log(n)*log(1/delta)/(n*sigma) + sqrt(log(1/delta)/n)"
_EXCESS = "log(n)*log(1/delta)/sqrt(n)"
_SGD = "log(n)*log(1/delta)**(3/2)/sqrt(n)"
_OPTIMISTIC = "W*sqrt(Rstar/n) + W**2/n"
_ROOT = "1/sqrt(n)"

# Place, bound, values, variables, what the paper assumes of them, and its rate.
STATED = [
    ("Remark 1", "thm1", {}, "n gamma", (), "gamma*log(n) + 1/sqrt(n)"),
    ("(4.2)", "prior", {}, "n gamma", (), "sqrt(n)*gamma + 1/sqrt(n)"),
    ("Remark 1", "thm1", {"gamma": _ROOT}, "n", (), "log(n)/sqrt(n)"),
    ("Remark 1", "prior", {"gamma": _ROOT}, "n", (), "1"),
    ("Remark 1", "lemB2", {}, "n sigma", (), "1/(n*sigma)"),
    ("Lemma 2", "sqrt(lem2)", {}, "gamma sigma", (), "sqrt(gamma/sigma)"),
    ("(B.5)", "eqB5", {}, "n sigma", (), "1/(sqrt(n)*sigma)"),
    ("(4.4)", "thm3", {}, "n sigma delta", ("sigma <= 1", *_DELTA), _GAP),
    ("(4.4)", "thm3_printed", {}, "n sigma delta", ("sigma <= 1", *_DELTA), _GAP),
    ("(4.5)", "thm3_excess", {"sigma": _ROOT}, "n delta", _DELTA, _EXCESS),
    ("(B.10)", "prior_rrm", {}, "n sigma", ("sigma <= 1",), "1/(sigma*sqrt(n))"),
    ("Remark B.1", "prior_rrm_excess", {"sigma": "n^(-1/4)"}, "n", (), "n**(-1/4)"),
    (
        "(4.6)",
        "thm4",
        {},
        "n T delta",
        ("T >= 1", *_DELTA),
        f"log(n)*log(1/delta)*sqrt(T)/n + {_SGD}",
    ),
    ("(C.4)", "sgd_optimization", {}, "T", (), "log(T)/sqrt(T)"),
    (
        "Remark 4",
        "thm4 + sgd_optimization + 1/sqrt(n)",
        {},
        "n T",
        ("T >= 2",),
        "log(n)*sqrt(T)/n + log(n)/sqrt(n) + log(T)/sqrt(T)",
    ),
    ("Remark C.1", "thm4_excess", {"T": "n"}, "n", (), "log(n)/sqrt(n)"),
    (
        "Remark C.2",
        "prior",
        {"gamma": "sqrt(T)/n + 1/sqrt(n)"},
        "n T",
        ("T >= 1",),
        "sqrt(T/n) + 1",
    ),
    ("Remark C.2", "prior_sgd_excess", {"T": "n"}, "n", (), "1"),
    ("(D.5)", "thm6", {}, "n sigma Remp", ("sigma >= 8/n",), "Remp/(n*sigma)"),
    (
        "Appendix D",
        "thm6_excess",
        {},
        "n sigma Rstar W",
        ("sigma >= 8/n",),
        "Rstar/(n*sigma) + (1/n + sigma)*W**2",
    ),
    (
        "(4.9)",
        "thm6_excess",
        {"sigma": "max(8 alpha/n, sqrt(Rstar/n)/W)"},
        "n Rstar W",
        (),
        _OPTIMISTIC,
    ),
    ("after (4.9)", "thm6_excess", {"sigma": "8 alpha/n", "Rstar": "W^2/n"}, "n W", (), "W**2/n"),
    ("Proposition 7", "prop7", {"lam": _ROOT}, "n delta", _DELTA, _EXCESS),
    ("Remark 5", "prior_rrm", {"sigma": "2 lam"}, "n lam", ("lam <= 1/2",), "1/(lam*sqrt(n))"),
    ("Remark 5", "uniform_convergence", {}, "n d", ("d >= 1",), "sqrt(d/n)"),
    ("Proposition 8", "prop8", {}, "n delta", _DELTA, _SGD),
    ("Corollary 10", "cor10", {"lam": _ROOT}, "n delta", _DELTA, _EXCESS),
    ("Corollary 11", "cor11", {}, "n delta", _DELTA, _SGD),
    ("Appendix F", "minimax", {}, "n", (), _ROOT),
]


def assert_is(found, wanted, region):
    """`found` has the order of `wanted`, and is no longer."""
    assert_same_order(found, wanted, region)
    assert length(found) <= length(wanted) + 1


@pytest.mark.parametrize(
    ("bound", "values", "variables", "assume", "stated"),
    [pytest.param(*row, id=f"{place} {row[0]}") for place, *row in STATED],
)
def test_a_stated_rate_is_reproduced(bound, values, variables, assume, stated):
    variables = variables.split()
    # The catalog supplies the assumptions, but a sum of its results lets log T vanish.
    own = [r for r in assume if r == "T >= 2"]
    answer = bc.rate(bound, values=values, vars=variables, assume=own).to_dict()
    assert_is(answer["rate"], stated, Region(tuple(variables), assume))


def test_theorem_1_keeps_its_confidence_unless_told_otherwise():
    stated = "gamma*log(n)*log(1/delta) + sqrt(log(1/delta)/n)"
    assert_is(bc.rate("thm1").to_dict()["rate"], stated, Region(("n", "gamma", "delta"), _DELTA))


def test_the_excess_risk_of_appendix_b_follows_for_every_sigma():
    stated = "log(n)*log(1/delta)/(n*sigma) + log(1/delta)/sqrt(n) + sigma"
    found = bc.rate("thm3_excess").to_dict()["rate"]
    assert check_below(found, stated, Region(("n", "sigma", "delta"), _DELTA).paths())


def covering(answer, a):
    (case,) = [case for case in answer["cases"] if inside({"a": a}, case["when"])]
    return case


def test_the_rate_of_theorem_1_splits_at_one_half():
    answer = bc.rate("thm1", gamma="n^-a", assume="0 < a <= 1", vars="n").to_dict()
    assert answer["rate"] is None
    assert len(answer["cases"]) == 2
    for a in ("1/64", "1/4", "1/2", "33/64", "1"):
        wanted = "n**(-a)*log(n)" if inside({"a": a}, ["a <= 1/2"]) else _ROOT
        assert_is(covering(answer, a)["rate"], wanted, Region(("n",), (), {"a": a}))


@pytest.mark.parametrize(
    ("pair", "values", "limits", "verdict", "rows"),
    [
        pytest.param(
            ("thm1", "prior"),
            {"gamma": "n^-a"},
            "0 < a <= 1",
            None,
            [
                ("1/4", "log(n)/n**(1/4)", "n**(1/4)", "smaller"),
                ("1/2", "log(n)/sqrt(n)", "1", "smaller"),
                ("33/64", _ROOT, "n**(1/2 - a)", "smaller"),
                ("63/64", _ROOT, "n**(1/2 - a)", "smaller"),
                ("1", _ROOT, _ROOT, "same"),
            ],
            id="Remark 1",
        ),
        pytest.param(
            ("thm3", "prior_rrm"),
            {"sigma": "n^-a"},
            "0 < a <= 1/2",
            "smaller",
            [
                ("1/64", _ROOT, "n**(a - 1/2)", "smaller"),
                ("31/64", _ROOT, "n**(a - 1/2)", "smaller"),
                ("1/2", "log(n)/sqrt(n)", "1", "smaller"),
            ],
            id="Remark 2",
        ),
    ],
)
def test_a_table_of_regimes_is_reproduced(pair, values, limits, verdict, rows):
    answer = bc.compare(*pair, values=values, assume=limits, vars="n").to_dict()
    assert answer["verdict"] == verdict
    assert len(answer["cases"]) <= 3
    assert all(names(r) == {"a"} for case in answer["cases"] for r in case["when"])
    for a, left, right, said in rows:
        case, region = covering(answer, a), Region(("n",), (), {"a": a})
        assert case["verdict"] == said
        assert_same_order(case["left_rate"], left, region)
        assert_same_order(case["right_rate"], right, region)
        if said == "smaller":
            assert_same_order(case["gain"], f"({right})/({left})", region)
