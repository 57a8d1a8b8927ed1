"""How recursions are written, on the command line and in theorem files."""

import json
import re

import pytest
from commandline import ROOT, boundcalc

import boundcalc as bc

STEP, START = "a[t+1] <= a[t]/2 + b", "a[1] <= A"


@pytest.mark.parametrize(
    ("step", "start", "read"),
    [
        ("a_{t+1} <= a_t/t + b", "a_1 <= A", "a[t+1] <= b + a[t]/t"),
        ("b + aₜ/t ≥ aₜ₊₁", "A ≥ a₁", "a[t+1] <= b + a[t]/t"),
        ("a[t] = a[t-1]/t + b", "a[0] = A", "a[t+1] == b + a[t]/(t + 1)"),
        ("t a(t+1) - a(t) <= b t", "a(1) <= A", "a[t+1] <= b + a[t]/t"),
        (r"\delta_{k+1} \le \mu\delta_k", r"\delta_0 \le 1", "delta[k+1] <= mu*delta[k]"),
        (r"e_{n+1} \leq qe_n", "e_0 = 1", "e[n+1] <= q*e[n]"),
        (r"a_{t+1} \le a_t + \sigma^2_0", "a_1 <= 1", "a[t+1] <= a[t] + sigma0**2"),
    ],
)
def test_the_spellings_of_a_step(step, start, read):
    entry = f"{read.partition('[')[0]}[1]"
    found = bc.recur(step, start=start, claim=f"{entry} <= 0").to_dict()["step"]
    assert sorted(re.findall(r"\w+|\S", found)) == sorted(re.findall(r"\w+|\S", read))


@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        ("a[t+1] <= a[t] + a[t-1]", {}, "second order"),
        ("a[t+1] >= a[t]", {}, "from below"),
        ("x <= y", {}, "two successive entries"),
        ("a[t+1] <= a[2 t]", {}, "only a[t] and the entry next to it"),
        ("a[t+1] <= a[t] + eta_t", {}, "eta is a second sequence"),
        ("E[a_{t+1}] <= E[a_t]", {}, "Give this norm or expectation a name"),
        ("a[t+1] <= a[t]/t", {"start": "a[0] <= 1"}, "no value at t = 0"),
        ("a[t+1] <= a[t] + 1/(t - 5)^2", {}, "no real value at t = 5"),
        (STEP, {"start": None}, "The start is missing"),
        (STEP, {"start": "x[1] <= A"}, "The start speaks of x"),
        (STEP, {"start": "a[1] <= t"}, "t is the index of the step"),
        (STEP, {"start": "a[1/2] <= A"}, "must be whole"),
        (STEP, {"t": 3}, "cannot be given a value"),
        (STEP, {"z": 3}, "There is no symbol z in the recursion. The symbols are A, T, b, t."),
        (STEP, {"assume": "a[t] <= D"}, "cannot hold an entry"),
        (STEP, {"claim": "x[t] <= 1"}, "The claim speaks of x"),
        ("a[t+1] <= q a[t]", {"start": "a[0] <= 1", "claim": "a[t] <= q^t", "q": 0}, "0^0"),
        (STEP, {"claim": "a[t] >= 1"}, "from above"),
        (STEP, {"claim": "a[T] <= 1/t"}, "has no meaning in it"),
        (STEP, {"claim": "a[t] <= 1", "assume": "b/t <= 1"}, "holds the index"),
        ("a[t+1]/t <= a[t]/t + 1", {"start": "a[0] <= 1"}, "no value at t = 0"),
        (r"a_{t+1} \le a_t + \eta^2_t", {}, "eta_t has the index t"),
        (r"a_{t+1} \le a_t + g_{t,i}", {}, "has the index t"),
        (STEP, {"claim": "a[t] <= a_1 + b t"}, "not an entry of a"),
        ("a[t+1] <= eta_t", {"claim": "a[T] <= eta_T", "eta_t": "1/t"}, "not eta_t at t = T"),
        (STEP, {"claim": "a[t] <= b + O(1/t)"}, "one order does not cover every term"),
        (STEP, {"claim": "a[t] = Theta(b)"}, "Write O in place of"),
    ],
)
def test_bad_input_is_named(step, options, message):
    with pytest.raises(bc.BoundcalcError, match=re.escape(message)):
        bc.recur(step, **{"start": START, **options})


def test_the_command_takes_an_equation_and_step_sizes():
    words = "recur", "a_t = a_{t-1} + eta_t", "eta_t=t", "--start", "a_0 = 0"
    outcome = boundcalc(*words, "T=4", "--json")
    assert (outcome.status, json.loads(outcome.out)["bound"]) == (0, "10")
    assert "a_{t+1} = " in boundcalc(*words, "--latex", "--explain").out
    assert boundcalc(*words, "--claim", "a_t <= 2 t").status == 1


def theorem_file(tmp_path, *changes):
    page = (ROOT / "docs" / "recursions.md").read_text(encoding="utf-8")
    text = page.split("```toml\n")[1].split("```")[0]
    (path := tmp_path / "drift.toml").write_text(text.replace(*changes) if changes else text)
    return path


def test_a_result_rests_on_its_recursion(tmp_path):
    path = theorem_file(tmp_path)
    (found,) = bc.verify(path, strict=True).to_dict()["results"]
    assert (found["status"], found["conditional"]) == ("proved", True)
    assert found["trusted"][0].startswith("distance between the two runs is at most a_T")
    assert bc.show("drift", load=path).to_dict()["recursion"]["start"] == "a[0] <= 0"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [("(e - 1) eta", "1.7 eta", "obeys the recursion and breaks"), ("a[0]", "a[2]", "T >= 2")],
)
def test_a_slip_in_a_recursion_is_unsupported(tmp_path, old, new, reason):
    (found,) = bc.verify(theorem_file(tmp_path, old, new)).to_dict()["results"]
    assert found["status"] == "unsupported"
    assert reason in found["reason"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "+ eta/n",
            "+ zeta/n",
            "line 10, results.drift.recursion: The symbol zeta is not declared",
        ),
        (', start = "a[0] <= 0"', "", "A recursion is written"),
        ("quantity ", "derivation ", "in place of a derivation"),
    ],
)
def test_a_fault_in_the_key_is_placed(tmp_path, old, new, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        bc.verify(theorem_file(tmp_path, old, new))
