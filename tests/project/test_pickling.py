"""Results and answers come back from a pickle as they were."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest
from commandline import ROOT

import boundcalc as bc
from boundcalc.theorems import lemB2, thm1

PAPER = ROOT / "examples" / "my_paper.toml"
NUMBERS = {"gamma": "1/sqrt(n)", "M": 1, "delta": 0.01}
ANSWERS = {
    "list": lambda: bc.list_results("sgd"),
    "show": lambda: bc.show("thm3"),
    "eval": lambda: bc.evaluate(thm1, n=10**6, **NUMBERS),
    "rate": lambda: bc.rate(thm1(gamma=lemB2)),
    "cases": lambda: bc.rate(thm1, gamma="n^-a", assume="0 < a <= 1", vars="n"),
    "compare": lambda: bc.compare("thm1", "prior"),
    "order proved": lambda: bc.prove("sqrt(n m) <~ n + m"),
    "order refuted": lambda: bc.prove("n <~ log(n)"),
    "proved": lambda: bc.prove("log(1 + x) <= x"),
    "refuted": lambda: bc.prove("x <= x^2"),
    "replay": lambda: bc.replay(ROOT / "examples" / "proof.json"),
    "worst case": lambda: bc.recur("a[t+1] <= a[t] + 1/t", start="a[1] <= A"),
    "induction": lambda: bc.recur("a[t+1] <= a[t]/2", start="a[1] <= 1", claim="a[t] <= 1/t"),
    "tuned": lambda: bc.optimize("thm3_excess", over="sigma"),
    "minimum": lambda: bc.optimize("1/x + x/9", over="x"),
    "solve": lambda: bc.solve("1/n", unknown="n", target=0.1),
    "sample size": lambda: bc.solve("log(n)/sqrt(n)", unknown="n", target="eps"),
    "verify": lambda: bc.verify(PAPER),
    "simulate": lambda: bc.simulate("lemB2", trials=100, n=10),
    "table": lambda: bc.table("thm1", "prior"),
    "explained": lambda: bc.rate("n + 1").explain(),
}


def again(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("ask", ANSWERS.values(), ids=ANSWERS)
def test_an_answer_says_the_same_after_pickling(ask):
    answer = ask()
    back = again(answer)
    assert back.to_dict() == answer.to_dict()
    assert repr(back.explain()) == repr(answer.explain())


def test_every_result_keeps_its_formulas_and_its_catalog():
    paper = bc.load(PAPER)
    back = again(paper)
    for id_, result in paper.items():
        assert (back[id_].expr, back[id_].assume) == (result.expr, result.assume)
    assert again(thm1).catalog is thm1.catalog


@pytest.mark.parametrize(
    "formula", ["x (1 + 1/10^6)^(10^9)", "max(x, x + 1)", "ceil(x + 1/2) + abs(x - y)"]
)
def test_what_was_held_back_is_not_worked_out(formula):
    result = bc.parse(formula)
    assert again(result).expr == result.expr


def test_a_result_goes_to_another_process_and_its_answer_comes_back():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        answer = pool.submit(bc.evaluate, lemB2(L=2), n=64, sigma=0.25).result()
    assert answer.value == 8 * 2**2 / (64 * 0.25)


def test_a_copy_is_the_thing_itself():
    assert copy.deepcopy({"bound": thm1})["bound"] is copy.copy(thm1) is thm1
