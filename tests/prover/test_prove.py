"""Inequalities as written. Witnesses are checked again with plain sympy, at 400 digits."""

import json
import time

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.cli import run
from boundcalc.errors import Undecided
from boundcalc.syntax import read_relations
from boundcalc.timeout import within


def split(case):
    claim, _, assumptions = case.partition(" | ")
    return claim, [assumptions] if assumptions else []


# Textbook inequalities, most of them with equality somewhere or in a limit.
TRUE = """
log(1 + x) < x
1 + x <= e^x
x/(1 + x) <= log(1 + x)
log(1 + x) <= x - x^2/2 + x^3/3
exp(x) <= 1 + (e - 1) x | x <= 1
log(n) <= 2 sqrt(n)/e
log(x) <= a x - log(a) - 1
x log(x) >= -1/e
(1 + x) log(1 + x) - x >= x^2/(2 + 2 x/3)
(1 + 1/n)^n <= e
(1 + x)^n >= 1 + n x
(1 - x)^T <= exp(-x T) | x <= 1
n^(1/n) <= 3^(1/3)
sqrt(a + b) <= sqrt(a) + sqrt(b)
(a b c)^(1/3) <= (a + b + c)/3
(a x + b y)^2 <= (a^2 + b^2)(x^2 + y^2)
abs(a - b) <= max(a, b)
1/sqrt(n - 1) <= sqrt(2/n) | n >= 2
log(e/delta) <= 2 log(1/delta) | delta <= 1/e
d log(e n/d) <= n | d <= n
⌈log₂(n−1)⌉ ≤ log₂(2n) | n >= 2
ceil(log2(n)) <= log2(n - 1) + 1 | n >= 2
ceil(log2(n - 1)) <= ceil(log2(n)) | n >= 2
2^ceil(log2(n)) <= 2 n - 1
floor(n/2) >= n/3 | n >= 2
floor(n/2) + ceil(n/2) <= n
ceil(n/d) <= 2 n/d | d <= n
log(n)^3 <= 1.35 n
log(n) <= 37 n^0.01
a b <= 1/4 | a + b = 1
log(8) <= 3 log(2)
e^pi > pi^e
log(1 + x y) <= log(1 + x) + log(1 + y)
d log(1 + T L^2/(d lam)) <= T L^2/lam
sqrt(log(ceil(log2(n))/delta)) <= sqrt(log(log2(2 n)/delta)) | n >= 2, delta < 1
sqrt(a^2 + b^2 log(2/delta)/n) <= a + b sqrt(2 log(1/delta)/n) | delta <= 1/2
sqrt((1 - log(T)/T)^T D^2 + G^2 log(T)/T) <= (D + G sqrt(log(T)))/sqrt(T) | T >= 3
ceil(x) log(1 + ceil(x)) <= (x + 1) log(x + 2)
(1 - x)^n >= 0 | x <= 1
ceil(log2(n T)) <= ceil(log2(n)) + ceil(log2(T))
1 - (1 - 1/n)^T <= T/n
h^(2 s) + 1/(n h) <= 2 n^(-2 s/(2 s + 1)) | n h^(2 s + 1) == 1
lemB2_sharp <= lemB2/2
thm1(M = 0) <= gamma (4 + 48 sqrt(6) e (log2(n) + 1) log(e/delta))
"""


@pytest.mark.parametrize("case", TRUE.strip().splitlines())
def test_true_claims_are_proved(case):
    claim, assume = split(case)
    answer = bc.prove(claim, assume=assume, timeout=None)
    assert (answer.status, answer.exit_status) == ("proved", 0)
    assert answer.to_dict()["certificate"]["by"]


FALSE = """
log(1 + x) <= 0.999999 x
log(x) < x - 1
2 < log2(3)
sqrt(8) < 2 sqrt(2)
a + b <= 0.999 a + 1000 b
floor(x/2) >= x/3 | x >= 2
1/sqrt(n - 1) <= 1.41/sqrt(n) | n >= 2
log2(n) <= 200
log(1/delta) <= 1000 | delta < 1
ceil(log2(n - 1)) <= log2(n) + 0.999999999 | n >= 2
exp(-10^6 (x - 3.14159)^2) <= 1/2
(x - 1234.5678)^2 >= 1e-12
(n - 123456789)^2 >= 1/2
log(n)^3 <= 1.34 n
log(x) <= x/e - 1e-12
d log(n/d) <= 0.3678 n | d <= n
(1 - x)^T <= exp(-x T)
(1 - x)^n >= 0
(1 - x)^n >= -1/2 | x <= 2
sqrt(x^2 + 1) <= -x - 2
log(1 + x y) <= log(1 + x) + log(y)
sqrt(log(ceil(log2(n))/delta)) <= sqrt(log(log2(1.99 n)/delta)) | n >= 2, delta < 1
M/sqrt(n) + g log2(n) <= 2 M/sqrt(n) + 300 g | n >= 2
M/sqrt(n) + g ceil(log2(n - 1)) <= 2 M/sqrt(n) + g (log2(n) + 0.9999) | n >= 2
gamma n <= 1000 | gamma = 1/sqrt(n)
"""


def holds(relation, point):
    slack = sp.N((relation.right - relation.left).subs(point), 400, maxn=2000)
    return {"<": slack > 0, "<=": slack >= 0, "==": slack == 0}[relation.op]


@pytest.mark.parametrize("case", FALSE.strip().splitlines())
def test_false_claims_get_a_witness_that_holds_up(case):
    claim, assume = split(case)
    answer = bc.prove(claim, assume=assume, timeout=None)
    assert (answer.status, answer.exit_status) == ("refuted", 1)
    spelt = answer.to_dict()["witness"]["point"]
    assert {name: bc.parse(text).expr for name, text in spelt.items()} == answer.witness
    point = {sp.Symbol(name, positive=True): value for name, value in answer.witness.items()}
    assert all(value > 0 for value in point.values())
    assert all(value.is_Integer for x, value in point.items() if x.name in "nT")
    assert all(holds(r, point) for text in assume for r in read_relations(text))
    assert not holds(read_relations(claim)[0], point)


def test_a_witness_gives_both_values_and_their_ratio():
    witness = bc.prove("1/sqrt(n - 1) <= 1.4/sqrt(n)", assume="n >= 2").to_dict()["witness"]
    assert witness["point"] == {"n": "2"}
    found = [witness[key] for key in ("left", "right", "ratio")]
    assert found == pytest.approx([1, 1.4 / 2**0.5, 2**0.5 / 1.4])


def test_a_slip_beyond_any_number_that_can_be_written_out():
    answer = bc.prove("log(log(n)) <= 30", assume="n >= 2")
    assert answer.status == "refuted"
    assert answer.to_dict()["witness"]["left"] > 30


@pytest.mark.parametrize(
    "assume", ["x < 1, x > 2", "2 < n < 3", "log(x) >= x", "x < y, y < n, n < x", "x + n < 1"]
)
def test_contradictory_assumptions_prove_nothing(assume):
    with pytest.raises(bc.BoundcalcError, match="contradict"):
        bc.prove("x + y + n <= 0", assume=assume)


@pytest.mark.parametrize(
    ("claim", "says"),
    [
        ("log(n - 1) <= n", '--assume "n - 1 > 0"'),
        ("sqrt(1 - x)^2 <= 1", "no real value"),
        ("(x - 1)/(x - 1) <= 1", "no real value"),
        ("(1 - x)^a <= (1 + x)^a", "no real value"),
        ("minimax <= 1", "only a rate"),
        ("x <= y <~ 1", "claim of its own"),
    ],
)
def test_bad_claims_are_refused(claim, says):
    with pytest.raises(bc.BoundcalcError, match=says):
        bc.prove(claim)


def test_a_search_that_runs_out_of_time_is_unknown():
    answer = bc.prove("(a + b + c)^p <= a^p + b^p + c^p", assume="p <= 1", timeout=0.01)
    assert (answer.status, answer.exit_status) == ("unknown", 3)
    assert "timeout" in answer.to_dict()["reason"]


def test_a_timeout_that_lands_in_a_finaliser_prints_no_traceback(monkeypatch):
    class Lingering:
        def __del__(self):
            time.sleep(0.2)

    def search():
        Lingering()
        while True:
            pass

    reported = []
    monkeypatch.setattr("sys.unraisablehook", reported.append)
    with pytest.raises(Undecided):
        within(0.05, search)
    assert reported == []


def test_claims_up_to_a_constant_go_to_the_rates():
    assert bc.prove("2 n <~ n").to_dict()["status"] == "proved"
    assert bc.prove("2 n = O(n)").to_dict()["status"] == "proved"
    assert bc.prove("2 n <= n").status == "refuted"


def test_the_command(capsys):
    assert run(["prove", "thm1 <= 0.2", "n=1e6", "gamma=1/n", "M=1", "delta=0.05", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["status"] == "proved"
    assert run(["prove", "thm1 <= 0.1", "n=1e6", "gamma=1/n", "M=1", "delta=0.05"]) == 1
    assert run(["prove", "ceil(log2(n)) <= log2(n) + 1 - 2^(-100)"]) == 1
    assert "n = 2^128 + 1" in capsys.readouterr().out
