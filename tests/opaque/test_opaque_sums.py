"""Steps of proofs with sums of unknown sequences, and claims that only look like them."""

import json
from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.checker.opaque.laws import Ledger
from boundcalc.checker.opaque.statement import OpaqueStatement
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.terms import Rejected

T, N = r"\sum_{t=1}^T", r"\sum_{i=1}^n"
TRUE = [
    (f"{T} g_t <= a_1", {"assume": "a_{t+1} <= a_t - g_t"}),
    (f"{T} η_t ‖g_t‖^2 <= G^2 {T} η_t", {"assume": "‖g_t‖ <= G"}),
    (f"{T} a_{{T+1-t}} = {T} a_t", {}),
    (rf"{T} a_t = \sum_{{t=1}}^m a_t + \sum_{{t=m+1}}^T a_t", {"assume": "m <= T"}),
    (rf"{N} \sum_{{j=1}}^m a_{{ij}} = \sum_{{j=1}}^m {N} a_{{ij}}", {}),
    (f"({N} a_i b_i)^2 <= ({N} a_i^2)({N} b_i^2)", {"real": "a,b"}),
    (f"‖{N} v_i‖_1 <= {N} ‖v_i‖_1", {}),
    (f"E[⟨u, {N} v_i⟩] = {N} ⟨u, E[v_i]⟩", {"nonrandom": "u"}),
    (rf"\max_{{i \in [n]}} a_i <= {N} a_i <= n \max_{{1 \le i \le n}} a_i", {}),
    (rf"\sup_w {N} f_i(w) <= {N} \sup_w f_i(w)", {}),
    (r"\sum_i p_i \log(p_i/q_i) >= 0", {"assume": r"\sum_i p_i = 1, \sum_i q_i = 1"}),
    (r"\sum_{i \in S} a_i <= |S| B", {"assume": "a_i <= B"}),
    (r"\sum_{i,j=1}^n a_i a_j >= 0", {"real": "a"}),
    (r"\prod_{i=1}^n p_i <= p_1", {"assume": "p_i <= 1"}),
    (f"{T} γ^t r_t <= 1/(1 - γ)", {"assume": "r_t <= 1, γ < 1"}),
    (f"{T} a_{{t+1}} <= T B", {"assume": "a_t <= B, a_{T+1} <= B"}),
]
FALSE = [
    (f"{T} a_{{t+1}} <= T/2", {"assume": "a_t <= 1"}),
    (f"{T} a_t <= T", {"assume": "a_t <= 1, t >= 2"}),
    (r"\sum_{t=2}^T a_t < \sum_{t=2}^T b_t", {"assume": "a_t < b_t"}),
    (r"\sum_{t=3}^T a_t <= (T - 2) B", {"assume": "a_t <= B"}),
    (f"a_1 <= {N} a_i", {"real": "a"}),
    (f"{T} a_t <= T a_t", {}),
    (r"\sum_{t_1=1}^n a_{t_1} = n a_{t_1}", {}),
    (f"E[{N} X_i Y_i] = {N} E[X_i] E[Y_i]", {}),
    (f"‖{N} v_i‖^2 <= {N} ‖v_i‖^2", {}),
    (r"(\sum_i a_i)^2 <= \sum_i a_i^2", {}),
]


@pytest.mark.parametrize(("claim", "options"), TRUE)
def test_a_true_claim_is_proved_and_explained(claim, options):
    answer = bc.prove(claim, **options)
    assert answer.status == "proved" and answer.checked
    assert "Proof." in str(answer.explain())


@pytest.mark.parametrize(("claim", "options"), FALSE)
def test_a_false_claim_is_refuted(claim, options):
    assert bc.prove(claim, **options).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "assume", "reason"),
    [
        (r"E[\sum_{i=1}^N X_i] = E[N] m", "E[X_i] = m", "may be random"),
        (r"E[\sum_{i=1}^N X_i] = N E[X_1]", "N = ceil(X_1)", "may be random"),
        (r"E_{N \sim D}[\sum_{i=1}^N X_i] <= N", "X_i <= 1", "may be random"),
        (r"E[\sum_{i=1}^{τ_1} X_i] <= τ_1", "X_i <= 1", "may be random"),
        (r"E[|S|] <= |S| + \sum_{i \in S} a_i", (), "may be random"),
        (f"{T} a_{{t+1}} <= T", "a_t <= 1", "leaves out a₃ (if T = 2). To widen it"),
        (r"\sum_{s=1}^t a_s <= t", "a_t <= 1", "leaves out a₁"),
        (f"{N} a_i^2 = ‖a‖^2", (), "the laws do not give it"),
        (f"{T} a_t <= T", "a_k <= 1", "at k holds there alone"),
        (r"\sum_i a_i <= n B", "a_i <= B", "the laws do not give it"),
        (f"{T} a_t/(t - 1) >= 0", (), "has a value only if t − 1 ≠ 0"),
    ],
)
def test_what_is_left_open_is_unknown(claim, assume, reason):
    assert reason in bc.prove(claim, assume=assume).reason


@pytest.mark.parametrize(
    ("claim", "assume", "message"),
    [
        (f"{T} a_t + b_t <= 1", (), "unclear whether the later t"),
        (r"\sum_{t=1}^\infty a_t >= a_1", (), "must be finite"),
        (r"\sum_{t \in \mathbb{N}} a_t >= 0", (), "not finite"),
        (r"\sum_{t=1}^t a_t >= a_1", (), "cannot stand in a limit"),
        (f"{T} a_{{2t}} >= 0", (), "cannot be taken apart"),
        (f"{N} a_{{ijk}} >= 0", (), "cannot be taken apart"),
        (r"\sum_{p_1=1}^n a_{p_1} >= 0", (), "cannot be taken apart"),
        (f"{N} a_{{imn}} >= 0", (), "cannot be taken apart"),
        (f"{T} η a_t = {T} a_t", "η = 1/t", "cannot hold for every t"),
        (r"\sum_{t=0}^T t η_t = T + 1", "η_t = 1/t", "has no value at t = 0"),
        (f"{T} a_t <= 0", "2 <= a_t <= 1", "contradict"),
    ],
)
def test_bad_input(claim, assume, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        bc.prove(claim, assume=assume)


def test_the_answer_says_where_an_assumption_holds():
    answer = bc.prove(r"\sum_{t=2}^T a_t >= 0", assume="a_t <= 1")
    assert answer.to_dict()["assume"] == ["a_t <= 1 for all t = 2, ..., T"]
    answer = bc.prove(f"a_t + {T} a_t <= T", assume="a_t <= 1")
    assert answer.status == "refuted" and "also free in the claim" in answer.warnings[0]


def test_a_saved_proof_is_replayed_but_not_from_a_narrower_assumption():
    saved = json.loads(json.dumps(bc.prove(f"{T} a_t <= T", assume="a_t <= 1").to_dict()))
    assert bc.replay(saved).status == "checked"
    saved["typed"]["assume"] = [x.replace("le(1, t)", "le(2, t)") for x in saved["typed"]["assume"]]
    assert bc.replay(saved).status == "rejected"


def test_the_checker_keeps_an_index_apart_from_other_symbols():
    def summed(term):
        return f"sum_of(sup(call(f, x, {term}, t), x), t, le(1, t), le(t, T), in(t, ZZ))"

    domains = {"f": "function", "x": "real", "t": "real", "T": "positive", "ZZ": "label"}
    typed = {"assume": [], "values": {}, "domains": domains, "integers": ["T"]}
    typed["nonrandom"] = [*domains]
    ledger = Ledger(OpaqueStatement.read({**typed, "claim": f"{summed('t')} <= 0"}), Ring())
    assert not ledger.expansion.is_identity(summed("zz"), summed("t"))
    with pytest.raises(Rejected, match="must be a sum_of"):
        OpaqueStatement.read({**typed, "claim": "sum(call(f, t), t, 1, T) == T*call(f, t)"})


def total(term, low, high):
    return sum(term(t) for t in range(low, high + 1))


# Each gives the text of a claim, and its right side less its left.
FAMILIES = [
    lambda i, j, k: (
        f"sum(a_(t+1) - a_t, t, {i + 1}, T + {j}) <= a_(T+{j + 1}) - {k} a_({i + 1})",
        lambda a, T: a[T + j + 1] - k * a[i + 1] - total(lambda t: a[t + 1] - a[t], i + 1, T + j),
    ),
    lambda i, j, k: (
        f"sum(a_(t+{k}), t, {i}, T) <= sum(a_t, t, {j}, T + 1)",
        lambda a, T: total(a.__getitem__, j, T + 1) - total(lambda t: a[t + k], i, T),
    ),
    lambda i, j, k: (
        f"sum(a_t, t, {i}, T)^2 <= (T + {k}) sum(a_t^2, t, {i}, T)/{j + 1}",
        lambda a, T: (
            (T + k) * total(lambda t: a[t] ** 2, i, T) / Fraction(j + 1)
            - total(a.__getitem__, i, T) ** 2
        ),
    ),
]


def test_verdicts_agree_with_direct_summation():
    draws, seen = Random(0), Counter()
    tables = [[Fraction(draws.randint(1, 30), 4) for _ in range(12)] for _ in range(40)]

    @settings(max_examples=6, derandomize=True, deadline=None)
    @given(st.sampled_from(FAMILIES), st.integers(0, 2), st.integers(0, 2), st.integers(0, 1))
    def judge(family, i, j, k):
        claim, slack = family(i, j, k)
        answer = bc.prove(claim)
        seen[answer.status] += 1
        if answer.status == "proved":
            assert all(slack(a, T) >= 0 for a in tables for T in range(1, 7)), claim
        elif answer.status == "refuted":
            a = [Fraction(str(answer.witness.get(f"a_{t}", 1))) for t in range(12)]
            assert slack(a, int(answer.witness["T"])) < 0, claim

    judge()
    assert seen["proved"] > 1 < seen["refuted"]
