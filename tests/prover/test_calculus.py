"""Convexity and claims that are tight. The claims are model-written, after standard results."""

import json
import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.certifier import CalculusSearch, Draft, RuledProof
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Rejected, read_fact, symbols

KL = "(p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)))"
COINS = "p < 1, q < 1"

# A claim with a constant C, the C at which it is tight, one at which it fails, and its assumptions.
# The symbols x, y and z are real.
TIGHT = {
    "Young": ("a*b <= C*(a**p/p + b**q/q)", "1", "0.999", "1/p + 1/q == 1"),
    "Young with one exponent": ("a*b <= a**p/p + C*(p - 1)*b**(p/(p - 1))/p", "1", "0.99", "p > 1"),
    "weighted AM-GM": ("a**u*b**v*c**w <= C*(u*a + v*b + w*c)", "1", "0.999", "u + v + w == 1"),
    "power mean": ("(a + b + c)**p <= C**(p - 1)*(a**p + b**p + c**p)", "3", "2.99", "p >= 1"),
    "subadditivity": ("C*(a + b)**p <= a**p + b**p", "1", "1.001", "p <= 1"),
    "the larger power": ("(a + b)**p <= C**p*(a**p + b**p)", "2", "1.9", ""),
    "Gibbs": ("a*log(a/u) + b*log(b/v) >= C", "0", "0.001", "a + b == 1, u + v == 1"),
    "Jensen": ("exp(t*x + (1 - t)*y) <= C*(t*exp(x) + (1 - t)*exp(y))", "1", "0.999", "t < 1"),
    "Hoeffding": ("log(1 - p + p*exp(x)) - p*x <= x**2/C", "8", "8.1", "p < 1"),
    "Bennett": ("(1 + u)*log(1 + u) - u >= u**2/(2 + C*u)", "(2/3)", "0.66", ""),
    "Bernstein": ("exp(x) <= 1 + x + x**2/(2 - C*Abs(x))", "(2/3)", "0.66", "Abs(x) < 3"),
    "Pinsker": (f"{KL} >= C*(p - q)**2", "2", "2.01", COINS),
    "inverse of kl": ("q <= p + sqrt(C*p*c) + 2*c", "2", "1", f"{COINS}, {KL} <= c"),
    "at infinity": ("(1 + 1/u)**(u + C) > exp(1)", "(1/2)", "0.499", ""),
    "at minus infinity": ("log(1 + exp(x)) >= C/(1 + exp(-x))", "1", "1.001", ""),
    "at two points": ("exp(x) <= 1 + x + (exp(1) - C)*x**2", "2", "2.001", "x <= 1"),
    "to high order": ("log(1 + u) <= u*(6 + u)/(6 + C*u)", "4", "4.001", ""),
    "one function": ("log(n + 1)/sqrt(n + 1) <= log(n)/sqrt(n)", "8", "6", "n >= C"),
    "logs of an assumption": ("a - b <= log(n)/C", "2", "2.1", "exp(-2*b)/n <= exp(-2*a)"),
}


def ruling(claim, assume, constant):
    """The checker's, on what the search finds."""
    claim, *facts = [text.replace("C", constant) for text in (claim, *assume.split(", ")) if text]
    names = symbols(*(read_fact(text).difference[0] for text in (claim, *facts)))
    domains = {x: "real" if x in "xyz" else "positive" for x in names}
    typed = {"claim": claim, "assume": facts, "values": {}, "domains": domains}
    statement = Proposition.read(typed)
    draft = Draft.of(statement, Ring(200_000))
    try:
        draft = CalculusSearch().show(draft, statement.claim, 9)
    except Rejected:
        return "not found"
    return RuledProof.of(typed, draft.as_step(statement.claim)).ruling.status


@pytest.mark.parametrize("name", TIGHT)
def test_a_tight_claim_is_checked(name):
    claim, tight, _, assume = TIGHT[name]
    assert ruling(claim, assume, tight) == "checked"


@pytest.mark.parametrize("name", ["Young", "Jensen", "Bennett", "at infinity", "one function"])
def test_past_its_constant_no_proof_is_found(name):
    claim, _, too_much, assume = TIGHT[name]
    assert ruling(claim, assume, too_much) == "not found"


@settings(max_examples=8)
@given(st.integers(1, 5), st.integers(1, 5), st.sampled_from([0.99, 1.01]))
def test_a_maximum_is_a_bound_and_nothing_less_is(a, b, share):
    """uᵃ·exp(−b·u) is greatest at u = a/b."""
    bound = Fraction(share * (a / b / math.e) ** a).limit_denominator(10**9)
    found = ruling(f"u**{a}*exp(-{b}*u) <= C", "", f"({bound})")
    assert found == ("checked" if share > 1 else "not found")


@pytest.mark.parametrize(
    ("claim", "assume", "words"),
    [
        ("log(1 - p + p exp(h)) - p h <= h^2/8", "p <= 1", "by the mean value theorem"),
        ("log(1 + x) >= x log(2)", "x <= 1", "lies above the chord from"),
        ("(a + b)^p <= 2^(p - 1) (a^p + b^p)", "p >= 1", "Bernoulli's inequality"),
    ],
)
def test_prove_gives_a_proof_that_replays_and_reads(claim, assume, words):
    answer = bc.prove(claim, assume=assume)
    assert bc.replay(json.loads(json.dumps(answer.to_dict()))).status == "checked"
    assert words in " ".join(repr(answer.explain()).split())
