"""Promises that every command, and every Python function, keeps in the same way."""

import json
import shlex

import numpy as np
import pytest
import sympy as sp
from commandline import PROGRAM, boundcalc, process

import boundcalc as bc

COMMANDS = [
    "show lemB2",
    "rate lemB2",
    "compare lemB2 1/n",
    "prove 'lemB2 <= 1'",
    "prove 'lemB2 <~ 1'",
    "simulate lemB2 --problem witness",
    "table lemB2",
    "plot lemB2 --output {folder}/figure.svg",
]
BAD_INPUT = [
    ("L=1 sigma=1 --assume 'n < 3' --assume 'n > 5'", "assumptions contradict each other"),
    ("L=sigma sigma=L", "values are defined in a circle"),
    ("L=1 sigma=1 --vars ''", "--vars names no symbol"),
    ("L=1 sigma=1 n=2.5", "n must be a whole number"),
    ("L=1 sigma=1 --timeout 0", "positive number of seconds"),
]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("words", "message"), BAD_INPUT)
def test_bad_input_gets_the_same_message(command, words, message, tmp_path):
    outcome = boundcalc(*shlex.split(f"{command.format(folder=tmp_path)} {words} --json"))
    assert outcome.status == 2
    assert message in json.loads(outcome.out)["error"]
    assert not list(tmp_path.iterdir())


def test_a_symbol_that_the_values_remove_is_not_called_unknown():
    with pytest.raises(bc.BoundcalcError, match="no longer depends on x"):
        bc.optimize("M x + 1", over="x", M=0)


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (bc.rate, {"soft": "no"}),
        (bc.rate, {"timeout": np.array([1, 2])}),
        (bc.compare, {"timeout": "5"}),
        (bc.table, {"names": 5}),
        (bc.table, {"caption": b"x"}),
        (bc.table, {"label": 3}),
        (bc.table, {"digits": True}),
        (bc.table, {"standalone": "no"}),
        (bc.table, {"format": ["csv"]}),
        (bc.table, {"output": 1}),
        (bc.table, {"n": {"a": 1}}),
        (bc.plot, {"output": 1}),
        (bc.simulate, {"on_progress": True}),
        (bc.simulate, {"n": b"x"}),
    ],
)
def test_an_option_of_the_wrong_type_is_bad_input(function, options):
    with pytest.raises(bc.BoundcalcError):
        function(*["lemB2"] * (2 if function is bc.compare else 1), **options)


def test_numpy_scalars_stand_for_numbers():
    assert bc.evaluate("1/n", n=np.array(4), timeout=np.int64(20)).value == 0.25
    table = bc.table("1/n", n=[3], digits=np.int64(2), format="csv", timeout=np.float32(20))
    assert "3,0.34" in str(table)


def test_sympy_claims_and_logarithms_with_a_base():
    x = sp.Symbol("x")
    assert bc.prove(x**2 + 1 >= 2 * x).status == "proved"
    assert bc.prove(x**2 + 1 > 2 * x).witness == {"x": 1}
    assert bc.evaluate(sp.log(x, 2, evaluate=False), x=8).value == 3


def test_an_unbounded_loss_is_no_formula():
    (grade,) = bc.optimize("1/(n x)", over="x", claimed="x=1").to_dict()["choices"]
    assert (grade["optimal"], grade["factor"], grade["unbounded"]) == (False, None, True)


def test_a_figure_as_latex(tmp_path):
    path = tmp_path / "a_b.pdf"
    outcome = boundcalc("plot", "1/n", "--output", path, "--latex")
    assert f"\\includegraphics[width=\\linewidth]{{{path.as_posix()}}}" in outcome.out
    assert path.read_bytes().startswith(b"%PDF")
    for name in ("a.svg", "50%.pdf"):
        assert boundcalc("plot", "1/n", "--output", tmp_path / name, "--latex").status == 2
        assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    "words", [["n = O(n^2)"], ["a=2", "n = O(n^a)"], ["a=2", "n <~ n^a"], ["2 n=O(n)"]]
)
def test_a_claim_with_an_equals_sign_is_no_value(words):
    assert boundcalc("prove", *words).status == 0


@pytest.mark.parametrize("name", ["R^*", "n'", r"\hat L", "x_{i,j}", "σ₀"])
def test_a_value_is_given_under_any_spelling_of_its_name(name):
    assert json.loads(boundcalc("eval", f"3 {name}", f"{name}=2", "--json").out)["value"] == 6


def test_repeated_lists_of_names_add_up():
    said = json.loads(boundcalc("rate", "n m", "--vars", "n", "--vars", "m", "--json").out)
    assert said["vars"] == ["n", "m"]
    words = ["optimize", "x + 1/x + y + 4/y", "--over", "x", "--over", "y", "--json"]
    assert json.loads(boundcalc(*words).out)["value"] == pytest.approx(6)


def test_unicode_arguments_are_read_in_the_c_locale():
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    outcome = process(*PROGRAM, "eval", "γ/√n", "γ=3", "n=4", "--json", **locale)
    assert json.loads(outcome.out)["value"] == 1.5


def test_a_rate_has_no_numeric_minimum():
    with pytest.raises(bc.BoundcalcError, match="only a rate"):
        bc.optimize("prior_rrm_excess", over="sigma", n=100, delta=0.01)


def test_a_lower_bound_is_compared_as_one():
    assert "rate of minimax  Ω(1/√n)" in repr(bc.compare("minimax", "1/n"))


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("simulate thm1 --trials 1e7 --timeout 0.01 --plot", "kept.pdf"),
        ("table 1+log(1/delta) --output", "kept.tex"),
    ],
)
def test_an_incomplete_answer_leaves_the_file_and_says_so(words, name, tmp_path):
    path = tmp_path / name
    path.write_text("old")
    outcome = boundcalc(*words.split(), path)
    assert (outcome.status, path.read_text()) == (3, "old")
    assert f"Did not write {path}" in outcome.err


def test_a_graded_choice_cannot_be_changed():
    for grade in bc.optimize("thm3_excess", over="sigma", claimed="sigma=1/n").grades:
        with pytest.raises(TypeError):
            grade.choice["sigma"] = 1


@pytest.mark.parametrize(
    "ask",
    [
        lambda bound: bc.rate(bound),
        lambda bound: bc.compare(bound, "1/n"),
        lambda bound: bc.prove(f"1/n <~ {bound}"),
        # These two have no closed form, which would be an answer even without a rate.
        lambda bound: bc.optimize(f"{bound} + x^5 + x/n + 1/x", over="x"),
        lambda bound: bc.solve(f"{bound} + 1/n^5", unknown="n", target="eps"),
        lambda bound: bc.table(bound),
    ],
)
def test_an_undecided_answer_has_its_reason(ask):
    answer = ask("sqrt(log(1/delta))/n")
    assert answer.exit_status == 3
    assert "log(1/δ)" in answer.reason
    assert answer.to_dict()["reason"] == answer.reason


@pytest.mark.parametrize(
    "pasted",
    [r"{\cal O}(1/n)", r"{\mathcal O}\left(\frac1n\right)", r"{\mathcal{O}}(n^{-1}) % the rate"],
)
def test_an_order_sign_in_braces_is_no_factor(pasted):
    read = bc.parse(pasted)
    assert (str(read.expr), read.explicit) == ("1/n", False)


@pytest.mark.parametrize(
    ("pasted", "advice"),
    [
        (r"\tilde{\mathcal{O}}(1/n)", "hides logarithms"),
        (r"\bigl[1 - x\bigr]_{+}", r"max\(0, x\)"),
        (r"\le \frac{1}{n}", "Leave it out"),
        (r"2\mathfrak{R}_n", "a letter of its own"),
        (r"\frac{1}{n} + 5 % more", "percentage"),
    ],
)
def test_pasted_notation_is_refused_with_the_fix(pasted, advice):
    with pytest.raises(bc.BoundcalcError, match=advice):
        bc.parse(pasted)


@pytest.mark.parametrize(
    "ask",
    [
        lambda assume: bc.evaluate("1/n", n=2, assume=assume),
        lambda assume: bc.solve("1/n", unknown="n", target=0.1, assume=assume),
        lambda assume: bc.optimize("x + 1/x", over="x", assume=assume),
    ],
)
def test_a_number_is_not_given_under_contradictory_assumptions(ask):
    with pytest.raises(bc.BoundcalcError):
        ask(["d < 2", "d > 5"])


def test_an_inequality_that_runs_out_of_time_has_its_reason():
    assert "timeout" in bc.prove("(a + b)^p <= 2^p (a^p + b^p)", timeout=0.001).reason
