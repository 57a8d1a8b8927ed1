"""Sums, schedules and local symbols in theorem files."""

import pytest

import boundcalc as bc

FILE = """
format = 1
[symbols]
k = { role = "variable", domain = "real" }
m = { role = "variable" }
G = { role = "constant" }
q = { role = "constant", local = true }

[results.steps]
quantity = "regret"
bound    = '\\sum_{k=1}^m \\frac{G}{\\sqrt{k}^q}'

[results.count]
direction = "lower"
bound     = "sum(1, j, 1, m)"

[results.counted]
direction  = "lower"
derivation = "count"
bound      = "m"

[results.other_steps]
quantity    = "optimisation error"
learner     = "sgd"
schedule    = "c/t"
assume      = ["T >= 1"]
expectation = true
derivation  = "sgd_optimization"

[results.same_steps]
quantity    = "optimisation error"
learner     = "sgd"
schedule    = "c/t"
assume      = ["T >= 1"]
expectation = true
derivation  = "sgd_decay_optimization(a = 1)"
"""


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    path = tmp_path_factory.mktemp("sums") / "paper.toml"
    path.write_text(FILE, encoding="utf-8")
    return bc.load(path)


def test_an_index_is_no_symbol_and_no_argument_reaches_it(paper):
    assert set(paper.steps.symbols) == {"G", "m", "q"}
    found = bc.evaluate("steps(G = k, q = 2)", k=6, m=3, load=paper)
    assert found.value == pytest.approx(6 + 3 + 2)
    with pytest.raises(bc.BoundcalcError, match="no symbol k in steps"):
        paper.steps(k=2)


def test_a_limit_is_whole_also_where_it_is_cited(paper):
    assert bc.verify(paper.counted).results[0].status == "proved"
    with pytest.raises(bc.BoundcalcError, match="m must be a whole number"):
        bc.evaluate(paper.counted, m=0.5)


def test_a_local_symbol_leaves_other_formulas_alone(paper):
    assert "q" in bc.show("q lemB2", load=paper).to_dict()["variables"]
    assert "a" in bc.show("a lemB2").to_dict()["variables"]
    assert "a" in bc.show("sgd_decay_gap").to_dict()["constants"]


def test_a_change_of_step_sizes_is_an_assertion(paper):
    other, same = (
        str(bc.verify(result).to_dict()["results"][0]["trusted"])
        for result in (paper.other_steps, paper.same_steps)
    )
    assert "stated for a constant step, holds for the step sizes c/t" in other
    assert "step sizes" not in same
