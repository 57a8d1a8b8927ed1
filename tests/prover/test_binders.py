"""Inequalities with sums, products and integrals: proofs, counterexamples and their words."""

import json
from fractions import Fraction

import pytest
from commandline import boundcalc
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.checker import check
from boundcalc.expr import substitute, symbol
from boundcalc.expr.relation import NONNEGATIVE
from boundcalc.facts import Assumptions
from boundcalc.prover import decide_valued
from boundcalc.syntax import read_relations

HARMONIC = "sum(1/t, t, 1, T)"
TRUE = [
    (f"log(T + 1) < {HARMONIC} <= 1 + log(T)",),
    ("sum(t^(-a), t, 1, T) <= T^(1 - a)/(1 - a)", "a < 1"),
    ("sum(t q^t, t, 1, inf) = q/(1 - q)^2", "q < 1"),
    ("sum(q^t, t, 0, T) <= T + 1", "q <= 1"),
    ("sum(1/t^2, t, m + 1, T) <= 1/m",),
    ("sum(1/t^2, t, 1, T) <= sum(1/t, t, 1, T)",),
    (f"sum(1/(T - t + 1), t, 1, T) = {HARMONIC}",),
    ("sum(6 delta/(pi^2 t^2), t, 1, T) <= delta",),
    ("sum(1/(1 + lam j^b), j, 1, inf) <= b lam^(-1/b)/(b - 1)", "b > 1"),
    ("sum(binomial(n, k), k, 0, d) <= (e n/d)^d", "d <= n"),
    ("sum(c prod(1 - c/sqrt(k), k, t + 1, T)/sqrt(t), t, 1, T) <= 1", "c <= 1"),
    (f"sum(sum(1/t, t, 1, k), k, 1, T) = (T + 1) {HARMONIC} - T",),
    ("prod(1 - c/t, t, 1, T) <= (T + 1)^(-c)", "c <= 1"),
    ("integral(exp(-x^2/2), x, u, inf) <= exp(-u^2/2)/u",),
    ("integral(log(1/x), x, 0, 1) = 1",),
    ("1/sum(t, t, 1, T) <= 2/T^2",),
    ("log(T) <= B", f"{HARMONIC} <= B"),
]


@pytest.mark.parametrize("row", TRUE, ids=lambda row: row[0])
def test_a_true_claim_is_checked_replayed_and_explained(row):
    proof = bc.prove(row[0], assume=row[1:])
    assert (proof.status, proof.checked) == ("proved", True)
    replayed = bc.replay(json.loads(json.dumps(proof.to_dict())))
    assert replayed.status == "checked"
    text = str(replayed.explain())
    assert "(1)" in text
    assert "too large" not in text


@pytest.mark.parametrize(
    ("claim", "assume", "fails"),
    [
        (f"{HARMONIC} < 1 + log(T)", (), lambda T: T == 1),
        (f"{HARMONIC} <= 19", (), lambda T: int(T) > 10**8),
        (f"{HARMONIC} >= log(T) + 0.57721567", (), lambda T: int(T) > 9 * 10**7),
        ("sum(1/sqrt(t), t, 1, T) >= 2 sqrt(T) - 1.46", (), lambda T: int(T) > 19 * 10**5),
        ("sum(1/t, t, m + 1, T) <= log(T/m)", (), lambda T, m: m > T),
        ("prod(1 - c/t, t, 1, T) <= (T + 1)^(-c)", (), lambda T, c: c > 1),
        ("sum(t^(-b), t, 1, inf) <= 10^9", "b >= 1", lambda b: b < 1 + 1e-8),
        ("integral(1/x, x, a, b) >= 0", (), lambda a, b: b < a),
    ],
)
def test_a_false_claim_has_a_witness(claim, assume, fails):
    proof = bc.prove(claim, assume=assume)
    assert proof.status == "refuted"
    assert fails(**proof.witness)


def test_a_divergent_sum_is_shown_as_infinite():
    assert "∞ against 100" in str(bc.prove("sum(1/t, t, 1, inf) <= 100"))


def test_a_term_with_no_value_is_bad_input():
    with pytest.raises(bc.BoundcalcError, match="at T = 3: at t = 3 it divides by zero"):
        bc.prove("sum(1/(t - 3), t, 1, T) <= T")


@pytest.mark.parametrize(
    "claim", ["sum(sqrt(t)^2, t, -20, 20) = 0", "integral(sqrt(t)^2, t, -1, 1) <= 1"]
)
def test_a_root_of_the_index_that_cancels_needs_a_value(claim):
    with pytest.raises(bc.BoundcalcError, match=r"no (real )?value"):
        bc.prove(claim)


def test_an_enclosure_proves_nothing_beside_a_root_with_no_value():
    assert bc.prove("sqrt(c)^2 <= sum(t, t, 1, 20)", real=["c"], c=-1).status == "unknown"


@pytest.mark.parametrize(
    ("claim", "assume"),
    [("x <= 1", "0 sum(x^t, t, 1, inf) <= 1"), ("n <= 2", "sum((t - 3)/(t - 3), t, 1, n) >= 0")],
)
def test_no_witness_lies_where_an_assumption_has_no_value(claim, assume):
    assert bc.prove(claim, assume=assume).status != "refuted"


@pytest.mark.parametrize(
    ("claim", "values"),
    [
        ("abs(m) + sum(t, t, 1, n) >= 0", {"m": "n - 30"}),
        ("sum(abs(t), t, m, 2) >= 0", {"m": "n - 30"}),
        ("sum(abs(t + m), t, 1, 2) >= 0", {"m": "n - 30"}),
        ("sum(t/t, t, m, 20) >= 0", {"m": 0}),
        ("sum(1, t, m, 0) = 0", {"m": 0}),
    ],
)
def test_a_value_may_not_undo_a_sign_that_simplified_the_claim(claim, values):
    with pytest.raises(bc.BoundcalcError, match=r"no real value|undefined"):
        bc.prove(claim, **values)


def test_no_trusted_step_gives_a_value_to_a_part_that_cancels():
    assert bc.prove("sum((t - a)/(t - b), t, 1, T) = T", a=300, b=300).status == "unknown"


@pytest.mark.parametrize(
    "claim",
    [
        "integral(exp(u^2) + (a - b) log(u - 1/2), u, 0, 1) <= 1.46266",
        "x integral(exp(u^2) + (a - b) log(u - 10^(-20)), u, 0, 1) <= 1.46266 x",
        "sum(1/t^3 + (a - b) sum(1/s, s, 1, inf), t, 1, inf) <= 1.2020569032",
    ],
)
def test_an_enclosure_proves_nothing_of_a_term_with_no_value(claim):
    assert bc.prove(claim, a=300, b=300).status == "unknown"


def test_an_assumption_with_a_sum_gives_no_value_at_zero():
    region = Assumptions(tuple(read_relations(f"{HARMONIC} <= B")))
    assert decide_valued(1 / symbol("x", NONNEGATIVE), region).status == "unknown"


def test_an_index_loses_its_sign_with_its_limit():
    (claim,) = read_relations("sum(t, t, m, 2) <= n - 30")
    assert -1 in Assumptions().signs(substitute(claim.left, {"m": claim.right}))


def test_an_enclosure_is_named_as_trusted():
    found = bc.prove("integral(floor(x), x, 0, 2) <= 3/2").to_dict()
    assert (found["status"], found["checked"]) == ("proved", False)
    assert "interval arithmetic" in found["unchecked"][0]
    assert bc.replay(found).status == "partial"


def test_a_certificate_does_not_pass_for_a_tighter_claim_or_fewer_assumptions():
    found = bc.prove("sum(1/t^2, t, m + 1, T) <= 1/m + x", assume="m <= T").to_dict()
    assert found["typed"]["domains"].keys() == {"m", "T", "x"}
    forged = json.loads(json.dumps(found).replace("1/m + x", "1/m - x"))
    assert check(forged["typed"], forged["certificate"]).status == "rejected"
    assert check(found["typed"] | {"integers": []}, found["certificate"]).status == "rejected"


def test_the_proof_reads_as_induction():
    shown = boundcalc("prove", "sum(2 t - 1, t, 1, n) = n^2", "--explain").out
    assert "by induction from t = 0" in " ".join(shown.split())


PAPER = """format = 1
[symbols]
T = { role = "variable" }
b = { role = "constant" }
[results.regret]
title = "Regret"
source = "Lemma 1"
quantity = "regret"
bound = "sum(1/sqrt(t), t, 1, T)"
[results.total]
title = "Total"
source = "Theorem 2"
quantity = "regret"
derivation = "regret + sum(t^(-b), t, 1, inf)"
bound = "FACTOR sqrt(T) + b/(b - 1)"
assume = ["b > 1"]
"""


@pytest.mark.parametrize(("factor", "status"), [("2", "proved"), ("1.999", "unsupported")])
def test_verify_checks_a_derivation_with_sums(factor, status, tmp_path):
    (path := tmp_path / "paper.toml").write_text(PAPER.replace("FACTOR", factor))
    results = bc.verify("total", load=path).to_dict()["results"]
    assert [each["status"] for each in results if each["id"] == "total"] == [status]


@settings(max_examples=5)
@given(
    power=st.sampled_from([-3, -2, 1, 2]),
    shift=st.integers(0, 2),
    tenths=st.integers(2, 20),
    op=st.sampled_from(["<=", ">="]),
)
def test_a_verdict_agrees_with_direct_summation(power, shift, tenths, op):
    factor, degree = Fraction(tenths, 10), max(power + 1, 0)

    def holds(n):
        total = sum(Fraction(t + shift) ** power for t in range(1, n + 1))
        return total <= factor * n**degree if op == "<=" else total >= factor * n**degree

    proof = bc.prove(f"sum((t + {shift})^({power}), t, 1, n) {op} {tenths} n^{degree}/10")
    assert proof.status != "unknown"
    if proof.status == "proved":
        assert all(map(holds, [*range(1, 30), 300]))
    else:
        assert not holds(int(proof.witness["n"]))
