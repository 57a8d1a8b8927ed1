"""Results in formulas and calls, values that chain, and which symbols are tracked."""

import dataclasses

import pytest
import sympy as sp
from syntax.meaning import python

import boundcalc as bc
from boundcalc.api.claims import ask_claim
from boundcalc.api.inputs import ask
from boundcalc.syntax import to_python
from boundcalc.theorems import lemB2, lemB3, minimax, prior, thm1, thm6


def written(relations):
    return {to_python(relation) for relation in relations}


def names(symbols):
    return " ".join(s.name for s in symbols)


def test_a_call_substitutes_at_once_and_inherits():
    result = bc.parse("thm1(gamma=lemB2, delta=delta/2) + lemB3(delta=delta/4)")
    assert {"n >= 2", "delta/2 < exp(-1)", "delta/4 < 1"} == written(result.assume)
    assert result.failure == python("3*delta/4")
    assert "lipschitz" in result.hypotheses
    assert lemB2(n="sigma", sigma="2 n").expr == python("4*L**2/(n*sigma)")


def test_failures_add_up_once_for_each_occurrence():
    assert bc.parse("lemB3 + lemB3").failure == 2 * lemB3.failure
    assert bc.parse("2 lemB3").failure == lemB3.failure
    assert lemB2(L=lemB3).failure == lemB3.failure


def test_a_python_call_is_the_same_as_a_written_one():
    called, typed = thm1(gamma=lemB2), bc.parse("thm1(gamma=lemB2)")
    assert (called.expr, called.assume, called.quantity) == (
        typed.expr,
        typed.assume,
        thm1.quantity,
    )
    assert thm1(values={"γ": lemB2}).expr == typed.expr


def test_a_rate_in_a_formula_makes_it_a_rate():
    assert not bc.parse("minimax + 1/n").explicit
    assert not lemB2(sigma=minimax).explicit
    assert not bc.parse("x + 1", x="O(1/n)").explicit


def test_values_chain_in_any_order_and_bring_their_assumptions():
    question = ask(["x"], {"n": 100, "sigma": "8/sqrt(n)", "x": "2 y", "y": "thm6", "Remp": 1})
    assert question.bounds[0].expr == 2 * thm6.expr.subs(python("{n: 100, sigma: 4/5, Remp: 1}"))
    assert written(question.assume) == {"8*alpha <= 80"}


def test_only_a_number_given_to_an_integer_must_be_whole():
    assert ask(["thm4"], {"T": "sqrt(n)", "n": 10}).values["T"] == sp.sqrt(10)
    assert ask(["1/n"], {"n": 2.5}).bounds[0].expr == sp.Rational(2, 5)


def test_a_regime_that_the_values_break_is_dropped():
    assert written(ask([prior]).regime) == {"delta < exp(-1)"}
    assert ask([prior], {"delta": 0.5}).regime == ()


@pytest.mark.parametrize(
    ("bound", "options", "says"),
    [
        ("thm1", {"values": {"gama": 1}}, "no symbol gama in thm1. Did you mean gamma?"),
        ("thm1", {"values": {"x": "y", "y": 1}}, "no symbol x"),
        ("thm1", {"values": {"gamma": "M", "M": "2 gamma"}}, "circle"),
        ("thm1", {"values": {"delta": "delta/2"}}, "circle"),
        ("thm1", {"values": {"n": 2.5}}, "n must be a whole number"),
        ("thm1", {"values": {"n": 1}}, "n >= 2 of thm1 is broken by n = 1"),
        ("thm1", {"values": {"delta": "1/e"}}, "delta < 1/e of thm1 is broken"),
        ("thm1", {"values": {"gamma": "-1/n"}}, "positive"),
        ("thm1", {"values": {"gamma": "1 - n", "n": 5}}, "positive"),
        ("thm1", {"values": {"gamma": "1/2n"}}, "In the value of gamma"),
        ("thm1", {"values": {"gamma": "prior(gamma=1)"}}, "needs gamma to bound the uniform"),
        ("thm1", {"values": {"gamma": 1, "γ": 2}}, "twice"),
        ("thm1", {"values": {"e": 3}}, "e is a number"),
        ("thm1", {"values": [1]}, "Values are given as"),
        ("thm1", {"assume": "gama <= 1/n"}, "Did you mean gamma?"),
        ("thm1", {"assume": "x <= 1"}, "no symbol x"),
        ("thm1", {"assume": "n + 1 < 0"}, "can never hold"),
        ("thm1", {"assume": "M <= 1", "values": {"M": 2}}, "broken by M = 2"),
        ("thm1", {"vars": "n,gama"}, "Did you mean gamma?"),
        ("thm1", {"over": "sigma"}, "no symbol sigma in thm1"),
        ("thm1", {"over": "M", "values": {"M": 1}}, "cannot be given a value"),
        ("2 thm1(n=1)", {}, "n >= 2 of thm1 is broken"),
        ("thm1(n=2.5)", {}, "whole number"),
        ("thm1", {"load": 3}, "given by its path"),
    ],
)
def test_bad_input(bound, options, says):
    with pytest.raises(bc.BoundcalcError) as error:
        ask([bound], **options)
    assert says in str(error.value)


@pytest.mark.parametrize(
    ("bounds", "options", "variables", "large"),
    [
        (["thm1"], {}, "n gamma delta", "n"),
        (["thm1", "M/delta"], {"track_confidence": False}, "n gamma", "n"),
        (["thm1"], {"values": {"gamma": "L^2/(n sigma)"}}, "n sigma delta", "n"),
        (["thm1"], {"values": {"gamma": "n^-a"}}, "n delta", "n"),
        (["thm1"], {"vars": "gamma, n"}, "gamma n", "gamma"),
        (["thm1"], {"vars": ["n", "γ"], "values": {"n": 9}}, "gamma", None),
        (["thm6"], {}, "n Remp sigma", "n"),
        (["M/delta + n^-a"], {"track_confidence": False}, "n M delta", "n"),
        (["x^T + a x^a + exp(-k)"], {}, "T a k x", "T"),
        (["x + y"], {}, "x y", None),
        (["1/T + T x"], {"over": "T"}, "T x", None),
        (["n^a + 1/a"], {"vars": "n", "over": "a"}, "n a", "n"),
        (["n^a/d"], {"assume": ["a < b", "d <= m"]}, "n d m", "n"),
    ],
)
def test_variables(bounds, options, variables, large):
    question = ask(bounds, **options)
    assert names(question.variables) == variables
    assert (question.large and question.large.name) == large


def test_assumptions_from_sympy():
    n, d = sp.symbols("n d")
    assert written(ask([d / n], assume=(d >= 1) & (d < n)).assume) == {"d >= 1", "d < n"}


def test_a_word_with_a_value_is_one_symbol():
    assert bc.parse(r"\sqrt{KL/n}", KL=4).expr == python("2/sqrt(n)")


@pytest.mark.parametrize(
    ("claim", "sign"),
    [
        ("x <= y", "<="),
        ("y > x", "<"),
        ("x <~ y", "<~"),
        ("y ≳ x", "<~"),
        (r"x \lesssim y", "<~"),
        ("x = O(y)", "<~"),
        ("x <= O(y)", "<~"),
    ],
)
def test_claims(claim, sign):
    (link,) = ask_claim(claim)
    assert (link.sign, [side.expr for side in link.sides]) == (sign, [python("x"), python("y")])


@pytest.mark.parametrize("claim", ["x", python("x")])
def test_not_a_claim(claim):
    with pytest.raises(bc.BoundcalcError, match="A claim is a relation"):
        ask_claim(claim)


def test_a_result_is_plain_sympy_and_immutable():
    n = lemB2.symbols["n"]
    assert lemB2.expr.diff(n) == python("-8*L**2/(n**2*sigma)")
    assert sp.lambdify(list(lemB2.symbols.values()), lemB2.expr)(L=1, n=4, sigma=2) == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        lemB2.expr = n


def test_a_catalogs_scope_takes_further_symbols():
    assert "Lipschitz" in bc.load().scope(declared=["Lipschitz"]).symbols
