"""What rate, compare and prove say: the main job, and the edges of what can be answered."""

import json
import re
import shlex
import threading

import pytest
from commandline import boundcalc
from mpmath import mp
from orders.enclosures import names
from orders.extremes import Region, assert_same_order, check_witness

import boundcalc as bc
from boundcalc.orders.rules import dispatch


def command(line):
    return boundcalc(*shlex.split(line))


def answer_of(line):
    outcome = command(f"{line} --json")
    return outcome.status, json.loads(outcome.out)


def thm1(n, gamma):
    """At M = 1 and δ = 0.01, like `prior`."""
    confidence = mp.log(100 * mp.e)
    spread = 12 * mp.sqrt(2 * confidence / (n - 1))
    return 4 * gamma + mp.e * (spread + 48 * mp.sqrt(6) * gamma * (n - 2).bit_length() * confidence)


def prior(n, gamma):
    return 2 * gamma + (n * gamma + 1) * mp.sqrt(2 * mp.log(200) / n)


def test_the_main_job_fits_a_screen():
    status, out, err = command("compare thm1 prior")
    assert (status, err) == (0, "")
    assert len(out.splitlines()) <= 30
    assert max(map(len, out.splitlines())) <= 80
    for part in ("⌈log₂(n − 1)⌉", "γ log n + 1/√n", "√n·γ + 1/√n", "smaller", "√n/log n"):
        assert part in out
    assert re.search(r"only prior needs +bounded", out)
    assert re.search(r"1/√n +log n/√n +1 +238,460,179 ", out)
    assert re.search(r"[Hh]eld fixed.*δ", out)


def test_the_main_job_as_json():
    status, answer = answer_of("compare thm1 prior")
    region = Region(("n", "gamma"))
    assert (status, answer["verdict"]) == (0, "smaller")
    assert (answer["vars"], answer["large"]) == (["n", "gamma"], "n")
    assert {"M", "delta"} <= set(answer["constants"])
    assert_same_order(answer["left_rate"], "gamma*log(n) + 1/sqrt(n)", region)
    assert_same_order(answer["right_rate"], "sqrt(n)*gamma + 1/sqrt(n)", region)
    assert_same_order(answer["gain"], "sqrt(n)/log(n)", region)
    assert answer == bc.compare("thm1", "prior").to_dict()


@pytest.mark.parametrize(("row", "a"), [(0, 0.5), (1, 0.75), (2, 1)])
def test_each_threshold_of_the_worked_table_is_where_its_inequality_starts_to_hold(row, a):
    example = bc.compare("thm1", "prior").to_dict()["examples"][row]
    assert_same_order(example["values"]["gamma"], f"n**(-{a})", Region(("n",)))
    claims = [
        (example["crossover"], lambda n, gamma: thm1(n, gamma) < prior(n, gamma)),
        (example["nonvacuous"]["left"], lambda n, gamma: thm1(n, gamma) < 1),
        (example["nonvacuous"]["right"], lambda n, gamma: prior(n, gamma) < 1),
    ]
    # The ceiling jumps at 2^k + 2, which is where an inequality would fail again.
    jumps = [2**k + 2 for k in range(100)]
    with mp.workdps(50):
        for least, claim in claims:
            later = [n for n in (least, *jumps) if n >= least] if least else []
            assert all(claim(n, mp.power(n, -a)) for n in later)
            failing = least - 1 if least else jumps[-1]
            assert not claim(failing, mp.power(failing, -a))


def test_numbers_give_the_crossover():
    _, answer = answer_of("compare thm1 prior gamma=1/sqrt(n) M=1 delta=0.01")
    assert answer["crossover"] == 238_460_179
    assert answer["nonvacuous"]["right"] is None


@pytest.mark.parametrize(
    "line",
    [
        'rate "sqrt(log(1/delta)/n)"',
        'rate "log(n/d)/n"',
        'rate "1/(n - d)"',
        'rate "log(d) log(1/delta)/n"',
        'compare "sqrt(log(1/delta)/n)" "1/n" --vars n,delta',
        'prove "sqrt(log(2/delta)/n) <~ sqrt(log(1/delta)/n)"',
        'optimize "O(x + log(1/delta)/(n x))" --over x',
    ],
)
def test_a_missing_assumption_gives_unknown_and_the_flags_that_settle_it(line):
    status, answer = answer_of(line)
    assert status == 3
    assert answer.get("rate") is None
    flags = re.findall(r'--assume "[^"]+"', answer["reason"])
    assert flags
    assert all(flag in " ".join(command(line).out.split()) for flag in flags)
    assert command(" ".join([line, *flags])).status == 0


@pytest.mark.parametrize(
    "line",
    ["rate d/n", "compare d/n 1", 'prove "n d <~ 1"', 'optimize "x + d/(n x)" --over x'],
)
@pytest.mark.parametrize(
    "assume",
    [
        ("d <= n", "2 n <= d"),
        ("d < n", "n <= d"),
        ("d <= 1", "d >= 2"),
        ("d + 1 <= d",),
        ("log(d) >= 1", "d <= 2"),
    ],
    ids=" and ".join,
)
def test_contradictory_assumptions_are_an_error(line, assume):
    status, answer = answer_of(line + "".join(f' --assume "{r}"' for r in assume))
    assert status == 2
    assert list(answer) == ["error"]


def test_contradictory_constants_are_an_error():
    with pytest.raises(bc.BoundcalcError, match="contradict"):
        bc.prove("n^a <~ 1", assume=["a < b", "b < a"], vars="n")


@pytest.mark.parametrize(
    ("bound", "assume", "rate"),
    [("1/x + 1 + x", "x <= 1", "1/x"), ("x + x^2", "x <= 5", "x")],
)
def test_no_limit_is_taken_in_a_first_variable_that_is_bounded(bound, assume, rate):
    answer = bc.rate(bound, assume=assume, vars="x")
    assert (answer.to_dict()["rate"], answer.to_dict()["large"]) == (rate, None)
    assert "no limit is taken" in " ".join(str(answer).split())


def test_a_claim_that_holds_only_for_large_n_fails_when_n_is_bounded():
    assert bc.prove("1/n <~ 1").status == "proved"
    answer = bc.prove("1/n <~ 1", assume="n <= 1").to_dict()
    assert check_witness("1/n", "1", answer["witness"], ["n <= 1"])


def test_without_n_or_t_no_limit_is_taken():
    assert_same_order(bc.rate("x + 1").to_dict()["rate"], "x + 1", Region(("unused", "x")))


@pytest.mark.parametrize(
    ("bound", "assume", "soft", "hidden"),
    [
        ("thm1", (), "gamma + 1/sqrt(n)", {"n", "delta"}),
        ("log(n)^3/n + log(log(n))/sqrt(n)", (), "1/sqrt(n)", {"n"}),
        ("sqrt(d log(n)/n) + d/n", ("d >= 1", "d <= n"), "sqrt(d/n)", {"n"}),
        ("1/n", (), "1/n", set()),
    ],
)
def test_the_soft_rate_hides_logarithms_and_names_them(bound, assume, soft, hidden):
    answer = bc.rate(bound, soft=True, assume=assume).to_dict()
    assert "log" not in answer["rate"]
    assert_same_order(answer["rate"], soft, Region(tuple(answer["vars"]), assume))
    assert set().union(*map(names, answer["hidden"])) == hidden


def test_the_soft_rate_is_shown_with_a_tilde():
    assert "Õ(γ + 1/√n)" in command("rate thm1 --soft").out


@pytest.mark.parametrize(
    "line",
    [
        'rate "n + 1/q"',
        'compare "n + 1/q" n',
        'prove "n <~ n + 1/q"',
        'optimize "O(x + q/(n x))" --over x',
        'solve "O(q/n)" --for n --target eps',
    ],
)
def test_a_search_that_never_ends_is_unknown_after_the_timeout(monkeypatch, line):
    def endless(region, expr):
        while True:
            threading.Event().wait(0.001)

    monkeypatch.setattr(dispatch, "signed", endless)
    status, answer = answer_of(f"{line} --timeout 0.05")
    assert status == 3
    assert "unknown" in (answer.get("status"), answer.get("verdict"))
    assert "--timeout" in answer["reason"]


def test_a_proof_carries_its_certificate_and_explains_the_mean():
    line = 'prove "sqrt(n m) <~ n + m"'
    status, answer = answer_of(line)
    assert (status, answer["status"]) == (0, "proved")
    assert all(case["proofs"] for case in answer["certificate"]["cases"])
    assert "AM–GM" in command(f"{line} --explain").out


def test_a_refutation_exits_with_1_and_shows_its_path():
    status, out, _ = command('prove "n m <~ n + m"')
    assert status == 1
    assert "n → ∞" in out
