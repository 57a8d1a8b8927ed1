"""Symbols that may be negative or 0. Verdicts are held against the oracle on a signed grid."""

from fractions import Fraction
from itertools import product

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracle import TINY, TREES, mp, text, value

import boundcalc as bc
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, symbol
from boundcalc.expr.relation import ANY, NONNEGATIVE, ZERO
from boundcalc.facts import Assumptions
from boundcalc.prover import certification, decide_checked, decide_typed, search
from boundcalc.prover.checking import checked
from boundcalc.prover.counterexamples import descent
from boundcalc.prover.goal import ENGINE, Allowance, Goal, Step
from boundcalc.prover.inequality import Verdict
from boundcalc.prover.search import Effort, ProofSearch
from boundcalc.prover.tactics import subdivision
from boundcalc.prover.tactics.derivative import by_derivative
from boundcalc.prover.tactics.rewriting import by_equation
from boundcalc.syntax import Scope, read_formula, read_relations

SCOPE = Scope(signs={"x": ANY, "n": ANY, "z": NONNEGATIVE})
N = symbol("n", ANY)
REGIONS = {
    "": lambda x, n: True,
    "x <= 0": lambda x, n: x <= 0,
    "-2 <= x <= 1, abs(n) <= 3": lambda x, n: -2 <= x <= 1 and abs(n) <= 3,
    "x != 0, n < 0": lambda x, n: x != 0 and n < 0,
    "x >= 0, n >= 0": lambda x, n: x >= 0 and n >= 0,
    "x = n - 1": lambda x, n: x == n - 1,
    "x^2 <= 4, x n <= 1": lambda x, n: x * x <= 4 and x * n <= 1,
}
XS = [Fraction(x) for x in ("-9", "-2", "-1", "-3/4", "-1/64", "0", "1/4", "1", "2", "37/4")]
GRID = list(product(XS, (-8, -3, -1, 0, 1, 2, 3)))


def values_of(tree, assumptions):
    found = {point: value(tree, *point) for point in GRID if REGIONS[assumptions](*point)}
    return {point: number for point, number in found.items() if number is not None}


def region_of(assumptions):
    return Assumptions(read_relations(assumptions, SCOPE) if assumptions else (), frozenset({N}))


@settings(max_examples=20)
@given(TREES, st.sampled_from(list(REGIONS)), st.sampled_from([-1, 0, 1]), st.booleans())
def test_a_verdict_holds_at_signed_numbers(tree, assumptions, excess, is_strict):
    """The claim bounds a formula by its largest value on the grid, or by just more or less."""
    values = values_of(tree, assumptions)
    assume(values)
    limit = Fraction(int(mp.nint(max(values.values()) * 1000)) + excess, 1000)
    claim = f"{text(tree)} + 0 x n {'<' if is_strict else '<='} {limit}"
    try:
        answer = bc.prove(claim, assume=assumptions or (), real="x,n", whole="n", timeout=1)
    except BoundcalcError:
        assume(False)
    bound = mp.mpf(limit.numerator) / limit.denominator
    if answer.status == "proved":
        assert all(number < bound + (-TINY if is_strict else TINY) for number in values.values())
    if answer.status == "refuted" and all(v.is_Rational for v in answer.witness.values()):
        x, n = (Fraction(str(answer.witness.get(name, 1))) for name in "xn")
        assert n.denominator == 1
        assert REGIONS[assumptions](x, n)
        assert (number := value(tree, x, n)) is None or number > bound - TINY


@pytest.fixture
def blind(monkeypatch):
    """Without the search for witnesses, which would stop a false goal before any tactic saw it."""
    for module in (descent, subdivision):
        monkeypatch.setattr(module, "fails_at", lambda goal, point: False)
    monkeypatch.setattr("boundcalc.facts.solver.holds", lambda relation, point: False)
    monkeypatch.setattr("boundcalc.facts.solver._RESOURCES", 30_000)
    for name, most in {"_MOST_CELLS": 40, "_MOST_GOALS": 8, "_MOST_SOLVER_RUNS": 2}.items():
        monkeypatch.setattr(search, name, most)
    monkeypatch.setattr(subdivision, "_MOST_TAILS", 1)
    monkeypatch.setattr("boundcalc.facts.solver._ROUNDS", 6)
    descent.quick_witness.cache_clear()
    yield
    descent.quick_witness.cache_clear()


def test_the_search_by_itself_proves_no_claim_that_just_fails(blind):
    @settings(max_examples=8)
    @given(TREES, TREES, st.sampled_from(list(REGIONS)))
    def holds_for(left, right, assumptions):
        tree, region = ("({} - {})", left, right), region_of(assumptions)
        assume(values := values_of(tree, assumptions))
        try:
            expr = read_formula(text(tree), SCOPE)
        except BoundcalcError:
            assume(False)
        assume(expr.free_symbols and region.is_defined(expr))
        limit = sp.Rational(int(mp.floor(max(values.values()) * 10**6)) - 1, 10**6)
        goal, attempts = Goal.of(Relation(expr, "<=", limit), region), ProofSearch()
        assert not any(attempts.attempt(goal, effort) for effort in (Effort.SLOPE, Effort.CELLS))

    holds_for()


def by_signs(goal):
    return Step(goal.claim, "signs") if goal.region.is_nonnegative(goal.slack) else None


def by_cells(goal, prove):
    return subdivision.by_subdivision(goal, prove, lambda point: None, Allowance(100))


@pytest.mark.parametrize(
    ("tactic", "slack", "true_for", "false_for"),
    [
        (by_derivative, "exp(x) - 1", "x >= 0", "x <= 5"),
        (by_derivative, "1 - exp(x)", "x <= 0", "x >= -5"),
        (by_equation, "x", "x = y + 1", "x = y - 1"),
        (by_cells, "x^2 + x + 0.3", "abs(x) <= 2", None),
        (by_cells, "x^2 + x + 0.2", "-2 <= x <= -0.8", "abs(x) <= 2"),
        (by_cells, "n^2 - 2 n + 0.5", "-4 <= n <= 0", "-4 <= n <= 1"),
        (by_cells, "n^2 + 2 n + 0.5", "-4 <= n <= -2", "-4 <= n <= 4"),
    ],
)
def test_a_tactic_covers_negative_values_and_zero(blind, tactic, slack, true_for, false_for):
    expr = read_formula(slack, SCOPE)
    assert tactic(Goal(expr, region_of(true_for)), by_signs)
    assert false_for is None or not tactic(Goal(expr, region_of(false_for)), by_signs)


@pytest.mark.parametrize(
    ("claim", "options", "witness"),
    [
        ("x <= 2 x", {"real": "x"}, {"x": -1}),
        ("x^2 > 0", {"real": "x"}, {"x": 0}),
        ("x^2 > 0", {"nonnegative": "x"}, {"x": 0}),
        ("y >= 1", {"real": "y", "assume": "sqrt(y^2 (y - 1)) <= 1"}, {"y": 0}),
        ("y >= 2", {"assume": "sqrt((y - 1)^2 (y - 2)) <= 1"}, {"y": 1}),
        ("(k + 7)^2 > 0", {"real": "k", "whole": "k"}, {"k": -7}),
        ("a + b + c + d + f > 0", {"nonnegative": "a,b,c,d,f"}, dict.fromkeys("abcdf", 0)),
    ],
)
def test_a_counterexample_at_zero_or_below(claim, options, witness):
    assert bc.prove(claim, **options).witness == witness


def test_a_remote_negative_counterexample_is_found_and_written_in_short():
    answer = bc.prove("log2(1 + max(0, -x)) <= 100", real="x")
    assert answer.witness["x"] < 1 - 2**100
    assert sp.sympify(answer.to_dict()["witness"]["point"]["x"]) == answer.witness["x"]


@pytest.mark.parametrize(
    ("claim", "need"),
    [("sqrt(x)^2 <= x", "x >= 0"), ("x^2/x <= x", "x != 0"), ("x^0 <= 1", "x != 0")],
)
def test_what_cancels_must_still_have_a_value(claim, need):
    with pytest.raises(bc.BoundcalcError, match=need):
        bc.prove(claim, real="x")
    assert bc.prove(claim, real="x", assume=need).checked


def test_zero_is_left_out_just_where_a_side_has_no_value():
    answer = bc.prove("x + 1/y > 0", nonnegative="x,y")
    assert answer.to_dict()["typed"]["domains"] == {"x": "nonnegative", "y": "positive"}
    assert "but not  y = 0" in repr(answer)
    shared = bc.prove("x/(x + y) <= 1", nonnegative="x,y")
    assert shared.checked
    assert "but not  where a symbol is 0" in repr(shared)
    z = symbol("z", NONNEGATIVE)
    typed = {"assume": [], "values": {}, "domains": {"z": "positive"}, "integers": []}
    statuses = [
        decide_typed(Relation(ZERO, "<", z), Assumptions(), {"claim": claim, **typed}).status
        for claim in ("0 < z**2/z", "0 < z")
    ]
    assert statuses == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("claim", "assumption"),
    [  # Each holds wherever the square root, the logarithm or the quotient has a value.
        ("y >= 1", "x sqrt(y - 1) <= 1"),
        ("y > 1", "x log(y - 1) <= 1"),
        ("y != 1", "(1 + x)/(y - 1) <= 1/(y - 1) + 1"),
        ("y >= 1", "(abs(x) - x) sqrt(y - 1) <= 1"),
        ("y >= 1", "(x/abs(x) - 1) sqrt(y - 1) <= 1"),
        ("x sqrt(y - 2) + y >= 2", "x (y - 2) >= 0"),
    ],
)
def test_what_cancels_on_a_face_still_limits_its_points(claim, assumption):
    assert bc.prove(claim, assume=assumption, nonnegative="x").status == "proved"


def test_a_counterexample_on_a_face_gives_the_assumptions_values():
    witness = bc.prove("x > 0", assume="x sqrt(y - 2) <= 1", nonnegative="x").witness
    assert witness["x"] == 0
    assert witness["y"] >= 2


@pytest.mark.parametrize(
    "side", ["(abs(x) - x)/(y - 1234)", "(x/abs(x) - 1)/(y - 1234)", "(y - 1234)^(abs(x) - x)"]
)
def test_what_cancels_for_positive_values_must_still_have_a_value(side):
    with pytest.raises(BoundcalcError, match=r"no real value at .*y = 1234"):
        bc.prove(f"{side} <= 1", nonnegative="x")


def test_no_assumption_holds_where_it_raises_zero_to_zero():
    region = region_of("abs(x)^n >= 1/2")
    assert not region.contains({"x": Fraction(0), "n": Fraction(0)})
    assert region.contains({"x": Fraction(-2), "n": Fraction(0)})


def test_convexity_reaches_the_faces():
    claim = "(a + b)^p <= 2^(p - 1) (a^p + b^p)"
    assert bc.prove(claim, assume="p >= 1", nonnegative="a,b").checked


def test_many_signed_symbols_with_any_names():
    xs = [symbol(f"E(X_{k}*Y)", ANY) for k in range(10)]
    size = symbol("norm(u - v)", NONNEGATIVE)
    products, squares = sum(xs[k] * xs[k - 1] for k in range(10)), sum(x * x for x in xs)
    proved = decide_checked(Relation(-products, "<=", squares + size), Assumptions())
    assert proved.certificate.ruling.status == "checked"
    point = dict(decide_checked(Relation(ZERO, "<=", products), Assumptions()).witness.point)
    assert products.subs(point) < 0


def test_the_answer_and_a_contradiction_say_each_domain():
    options = {"real": "x", "nonnegative": "y"}
    answer = bc.prove("x^2 + y + z > 0", **options)
    domains = {"x": "real", "y": "nonnegative", "z": "positive"}
    assert answer.to_dict()["domains"] == answer.to_dict()["typed"]["domains"] == domains
    assert "all real x; nonnegative y; positive z" in repr(answer)
    with pytest.raises(bc.BoundcalcError, match="y nonnegative; x real"):
        bc.prove("x > y", assume="exp(x) + y < x", **options)


# A step that the checker does not replay


def on_the_word_of_the_search(claim, domain, monkeypatch):
    monkeypatch.setattr(certification._Guide, "_search", lambda *_: None)
    (relation,) = read_relations(claim, Scope(signs={"x": ANY} if domain == "real" else {}))
    domains = {"x": domain, "y": "positive"}
    typed = {"claim": claim, "assume": [], "values": {}, "domains": domains, "integers": []}
    plan = Verdict("proved", Step(relation, "decree", rests_on=ENGINE))
    return checked(plan, Assumptions(), typed)


def test_with_a_real_symbol_only_z3_may_vouch_for_a_step(monkeypatch):
    rare = "1/10**9 <= (x + 7)**2 + (y - 5)**2"  # No sample shows it false.
    assert on_the_word_of_the_search(rare, "positive", monkeypatch).status == "proved"
    assert on_the_word_of_the_search(rare, "real", monkeypatch).status == "unknown"
    true = on_the_word_of_the_search("2*x*y <= x**2 + y**2", "real", monkeypatch)
    assert [step["data"]["on"] for step in true.certificate.ruling.trusted] == ["z3"]


def test_a_step_that_fails_at_a_sample_is_not_trusted_for_its_size(monkeypatch):
    monkeypatch.setattr("boundcalc.checker.replay.Ring", lambda: certification.Ring(1))
    assert on_the_word_of_the_search("x <= y", "positive", monkeypatch).status == "unknown"
    assert on_the_word_of_the_search("x <= x + y", "positive", monkeypatch).status == "proved"


def test_an_undecided_claim_names_the_case_that_is_open(monkeypatch):
    tactics = [(search.by_cases, Effort.ALGEBRA)]
    monkeypatch.setattr(ProofSearch, "_tactics", lambda *_: tactics)
    monkeypatch.setattr("boundcalc.prover.checking.unaided", lambda *_: None)
    reason = bc.prove("3 w <= max(w^2 + 2.3, 20 - w)").reason
    assert reason.endswith("could not show w ≤ 5 for w² + 23/10 ≤ 20 − w")
