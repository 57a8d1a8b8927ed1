"""Closed forms from the books on concentration, bandits and optimisation."""

import json
import math
import pickle

import pytest
import sympy as sp
from commandline import boundcalc
from exact.search import check_boundary, check_optimum

import boundcalc as bc
from boundcalc.catalog.question import ask
from boundcalc.exact.boundary import boundary
from boundcalc.numerics.minimize.closed_form import exact_optimum
from boundcalc.syntax import read_formula, to_text


def inverse(text, unknown, assume=(), **domains):
    question = ask([text], over=unknown, extra=["eps"], assume=assume, **domains)
    problem = question.bounds[0].expr, question.extra[0].expr, question.over[0], question.assume
    return problem, boundary(*problem)


def optimum(text, over, assume=(), maximize=False, **domains):
    question = ask([text], over=over, assume=assume, **domains)
    bound, x = question.bounds[0], question.over[0]
    form = exact_optimum(bound.expr, [x], question.assume, frozenset(), bound.guards, maximize)
    return (bound.expr, x, question.assume), form


@pytest.mark.parametrize(
    ("text", "unknown", "side"),
    [
        ("exp(-n x^2/(2 v + 2 b x/3))", "x", "least"),
        ("2 exp(-n min(x^2/K^2, x/K))", "x", "least"),
        ("min(1, (a/x)^p)", "x", "least"),
        ("a/sqrt(n) + b/n", "n", "least"),
        ("D (1 - q)^T + c", "T", "least"),
        ("d/(n - d - 1)", "n", "least"),
        ("sqrt(2 v x) + c x", "x", "largest"),
    ],
)
def test_an_inverse_agrees_with_search(text, unknown, side):
    problem, form = inverse(text, unknown)
    assert form.side == side
    assert check_boundary(*problem, form)


@pytest.mark.parametrize(
    ("text", "assume", "options"),
    [
        ("v (exp(b x) - 1 - b x)/b^2 - x t", (), {}),
        ("x^2 v/(2(1 - b x)) - x t", "x <= 1/b", {}),
        ("(1 - p + p exp(x))^n exp(-x n a)", "p < a < 1", {}),
        ("-x t - (k/2) log(1 - 2 x)", (), {}),
        ("log(N)/x + x v/(2(1 - c x))", "c x < 1", {}),
        ("max(abs(1 - x mu), abs(1 - x L))", (), {}),
        ("(1 - x mu)^T", "x <= 1/L, mu < L", {}),
        ("x y - x^p/p", (), {"maximize": True}),
        ("a sqrt(x) + b sqrt(1 - x)", (), {"maximize": True}),
        ("x^2/2 - a x", (), {"real": "x,a"}),
    ],
)
def test_an_optimum_agrees_with_search(text, assume, options):
    problem, form = optimum(text, "x", assume, **options)
    assert check_optimum(*problem, form, -1 if options.get("maximize") else 1)


@pytest.mark.parametrize(
    ("text", "options"),
    [("log(x)/x", {}), ("a/x + b x", {}), ("x/(1 - x)", {}), ("exp(-x^2)", {"real": "x"})],
)
def test_no_boundary_is_claimed_where_there_is_no_formula_or_more_than_one(text, options):
    assert inverse(text, "x", **options)[1] is None


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x^2/(1 - b x) - x t", {}),  # It falls without end just beyond the pole.
        ("x (1 - x)^n", {"maximize": True}),  # For an even n it rises without end.
        ("a x + b/x", {"real": "x"}),
        ("a x", {"assume": "x (x - 1) >= 0", "nonnegative": "x"}),  # 0 is feasible too.
    ],
)
def test_no_optimum_is_claimed_for_a_part_of_the_feasible_set(text, options):
    assert optimum(text, "x", **options)[1] is None


def test_forms_are_written_as_in_a_paper():
    assert to_text(inverse("2 H exp(-2 n x^2)", "x")[1].value) == "√(log(2H/ε)/(2n))"
    assert to_text(optimum("exp(-lam x + n lam^2/8)", "lam")[1].value) == "exp(−2x²/n)"
    best = optimum("max(1 - eta mu, eta L - 1)", "eta", "mu < L")[1]
    assert to_text(best.value) == "(L − μ)/(L + μ)"


def test_a_closed_form_is_an_answer_without_a_rate():
    answer = bc.optimize("lam^2 v/2 - lam t", over="lam")
    found = answer.to_dict()
    assert (answer.exit_status, found["status"], found["rate"]) == (0, "proved", None)
    assert answer.closed_form.value == read_formula("-t^2/(2 v)")
    assert "reason" not in found and "Unknown" not in repr(answer)
    assert pickle.loads(pickle.dumps(answer)).to_dict() == found


def test_a_claimed_choice_is_not_passed_over_for_want_of_a_rate():
    answer = bc.optimize("lam^2 v/2 - lam t", over="lam", claimed="lam=t")
    assert (answer.exit_status, answer.grades[0].optimal) == (3, None)


def test_contradictory_assumptions_give_no_closed_form():
    with pytest.raises(bc.BoundcalcError, match="contradict"):
        bc.optimize("x^2 - t x", over="x", assume="a <= x <= b, b < a")


def test_no_proviso_asks_a_whole_symbol_to_be_below_1():
    assert bc.optimize("n^k", over="k", assume="k <= 2").closed_form is None


def test_a_pole_asks_for_the_assumption_that_keeps_to_one_side():
    words = "optimize", "1/x + a/(1 - x)", "--over", "x"
    outcome = boundcalc(*words, "--json")
    assert outcome.status == 3
    assert '--assume "x < 1"' in json.loads(outcome.out)["reason"]
    assert boundcalc(*words, "--assume", "x < 1").status == 0


def test_an_order_and_an_exact_choice_have_different_signs():
    answer = bc.optimize("x + 4/(n x)", over="x")
    assert "x ≍ 1/√n" in repr(answer) and "x = 2/√n" in repr(answer)
    assert r"\asymp" in answer.to_latex()


def test_the_letter_of_a_sample_size_does_not_matter():
    rates = [bc.solve(f"log({x})/{x}", unknown=x, target="eps").rate for x in "nm"]
    assert rates == [read_formula("log(1/eps)/eps")] * 2


def test_the_greatest_order():
    best = bc.optimize("min(n g, 1/g)", over="g", maximize=True, claimed="g=1/n")
    root = sp.sqrt(read_formula("n"))
    assert (best.rate, best.argmin["g"], best.closed_form.value) == (root, 1 / root, root)
    assert (best.grades[0].rate, best.grades[0].factor) == (1, root)
    endless = bc.optimize("n g", over="g", maximize=True)
    assert (endless.rate, endless.attained) == (None, False)


def test_a_numeric_maximum():
    best = bc.optimize("x exp(-2 x)", over="x", maximize=True)
    assert float(best.lower) <= float(best.upper) == pytest.approx(1 / (2 * math.e))
    assert (best.value, best.argmin["x"]) == pytest.approx((1 / (2 * math.e), 0.5))
    assert "Global maximum: 0.183939 at x = 0.5" in repr(best)
    outcome = boundcalc("optimize", "x", "--over", "x", "--maximize", "--plot", "a.svg")
    assert outcome.status == 2 and "--plot" in outcome.err
