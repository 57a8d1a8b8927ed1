"""No false claim is proved."""

from contextlib import suppress
from functools import partial

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracle import REGIONS, TINY, TREES, as_mpf, mp, posed

from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import enclose
from boundcalc.facts import Assumptions, exp_bounds, solver
from boundcalc.facts.normal import normal
from boundcalc.facts.signs import signs
from boundcalc.prover import decide_defined
from boundcalc.prover.counterexamples import descent
from boundcalc.prover.goal import Goal
from boundcalc.prover.search import Effort, ProofSearch
from boundcalc.prover.tactics import subdivision
from boundcalc.syntax import read_formula
from boundcalc.timeout import within


@settings(max_examples=100)
@given(TREES, st.sampled_from(list(REGIONS)))
def test_normal_forms_and_signs_agree_with_the_oracle(tree, assumptions):
    expr, region, values = posed(tree, assumptions)
    assume(values)
    form = normal(expr, region)
    for (x, n), expected in list(values.items())[::3]:
        found = enclose(form, {"x": x, "n": n}, 500)
        if not found.partial:
            error = TINY * (1 + abs(expected))
            assert as_mpf(found.lower) - error <= expected <= as_mpf(found.upper) + error
        if abs(expected) > TINY:
            assert mp.sign(expected) in signs(expr, region) & signs(form, region)


@pytest.fixture(scope="module")
def blind():
    """Without the search for witnesses, which would stop a false goal before any tactic saw it."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (descent, subdivision):
            patch.setattr(module, "fails_at", lambda goal, point: False)
        patch.setattr(solver, "holds", lambda relation, point: False)
        descent.quick_witness.cache_clear()
        patch.setattr("boundcalc.prover.search._MOST_CELLS", 20)
        patch.setattr(solver, "_ROUNDS", 4)
        patch.setattr(solver, "_RESOURCES", 10_000)
        patch.setattr("boundcalc.prover.search._MOST_GOALS", 12)
        patch.setattr("boundcalc.prover.search._MOST_SOLVER_RUNS", 3)
        yield
    descent.quick_witness.cache_clear()


def is_proved(goal):
    """A wrong step ends a search at once, so a long one is cut short."""
    attempts = map(partial(ProofSearch().attempt, goal), (Effort.SLOPE, Effort.CELLS))
    with suppress(Undecided):
        return within(None, lambda: any(attempts), effort=1.5)
    return False


@settings(max_examples=15)
@given(TREES, TREES, st.sampled_from(list(REGIONS)))
def test_a_claim_that_just_fails_is_never_proved(blind, left, right, assumptions):
    expr, region, values = posed(("({} - {})", left, right), assumptions)
    assume(values and expr.free_symbols)
    assume(decide_defined(expr, region).status == "proved")
    top = max(values.values())
    limit = sp.Rational(int(mp.floor(top * 10**6)) - 1, 10**6)
    assert not is_proved(Goal.of(Relation(expr, "<=", limit), region))


FALSE_CLAIM = Goal(read_formula("x - 1.001 log(1 + x)"), Assumptions())


def test_the_blind_search_would_catch_a_wrong_fact(blind, monkeypatch):
    assert not is_proved(FALSE_CLAIM)
    wrong = {"wrong": lambda d, top, bottom: (top >= bottom * (1 + 2 * d),)}
    monkeypatch.setattr(solver, "FACTS", wrong | exp_bounds.FACTS)
    assert is_proved(FALSE_CLAIM)


NUMBERS = st.fractions(-30, 30, max_denominator=1000).map(as_mpf)


@given(NUMBERS, NUMBERS)
def test_every_fact_about_exp_is_true(d, scale):
    bottom = mp.exp(scale)
    for name, fact in exp_bounds.FACTS.items():
        assert any(fact(d, bottom * mp.exp(d), bottom)), name
    low, high = bottom * (1 - TINY), bottom * (1 + TINY)
    assert all(map(any, exp_bounds.tangents(d, mp.exp(d), scale, low, high)))
