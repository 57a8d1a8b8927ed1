"""A formula that is pasted with its name, beside NAME=VALUE."""

import json

import pytest
from commandline import boundcalc

import boundcalc as bc


def value(*words):
    outcome = boundcalc("eval", *words, "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)["value"]


@pytest.mark.parametrize(
    "head",
    [
        "m =",
        "m(eps) =",
        "m :=",
        "m ≔",
        r"m_{\mathcal H}(\varepsilon; \delta) \coloneqq",
        r"\hat m &=",
    ],
)
def test_it_is_its_right_side(head):
    assert value(f"{head} 9/ε^2", "eps=0.1") == value("eps=0.1", f"{head} 9/ε^2") == 900
    assert bc.evaluate(f"{head} 9/ε^2", eps=0.1).value == 900


def test_the_operand_is_the_name_that_occurs_nowhere_else():
    assert value("k=2 j", "m = k + 1", "j=3") == 7
    assert value(r"\hat m = KL", "K=2", "L=3") == 6  # The whole text is LaTeX.
    found = json.loads(boundcalc("compare", "gamma=1/n", "R = 1/n", "thm1", "--json").out)
    assert found["verdict"] == "smaller"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["compare", "thm1", "gamma=1/n"], "Too few"),
        (["eval", "n=100"], "Too few"),
        (["rate", "T(n) = 2 T(n/2) + n"], "both sides"),
        (["rate", r"\sum_{t=1}^T a_t"], "unknown sequence"),
        (["eval", "x", r"\sum_{t=1}^T 1/t"], "too many"),
        (["eval", "x", "x=y=2"], "relation"),
        (["rate", "m = 1/n = k"], "relation"),
    ],
)
def test_what_stays_an_error(words, cause):
    outcome = boundcalc(*words)
    assert outcome.status == 2
    assert cause in outcome.err


def test_what_was_typed_like_a_value_is_not_taken_for_a_bound_in_silence():
    assert "Did you mean gamma?" in boundcalc("compare", "thm1", "gama=1/n").err
    assert boundcalc("table", "m = 9/eps^2", "1/eps", "eps=0.1,0.2")[::2] == (0, "")


def test_a_value_is_no_bound_in_python_either():
    with pytest.raises(bc.BoundcalcError, match="gives a symbol its value"):
        bc.compare("thm1", "gamma=1/n")


def test_a_claimed_choice_may_hold_a_call():
    answer = bc.optimize("s + 1/(n s)", over="s", claimed="s=sqrt(lemB2(L=1, sigma=8))")
    assert answer.to_dict()["choices"][0]["optimal"]
