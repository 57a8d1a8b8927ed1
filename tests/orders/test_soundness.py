"""Answers about random bounds, checked by evaluation along extreme paths."""

import random
from collections import Counter

import pytest
import sympy as sp
from hypothesis import Phase, given, settings
from orders.extremes import (
    FalseAnswer,
    check_below,
    check_choice,
    check_same,
    check_witness,
    extended,
)
from orders.random_bounds import FAMILIES, claims, tunings

import boundcalc as bc
from boundcalc.orders.forms.monomials import ONE, Signed, greatest, inverse, times
from boundcalc.orders.forms.terms import distributed
from boundcalc.orders.paths import search
from boundcalc.orders.rules import dispatch, exponentials, logarithms, ratio_bounds

EXAMPLES = 12
SECONDS = 3


def check_claim(claim):
    """Check the rate and both directions of the claim. Yield what was decided and confirmed."""
    bound, guess, region = claim
    options = {"vars": region.variables, "assume": region.assume, "timeout": SECONDS}
    rate = bc.rate(bound, **options).to_dict()["rate"]
    yield "rate" if rate and check_same(bound, rate, region.paths()) else "open"
    for left, right in ((bound, guess), (guess, bound)):
        answer = bc.prove(f"{left} <~ {right}", **options).to_dict()
        if answer["status"] == "proved":
            confirmed = check_below(left, right, region.paths())
        elif answer["status"] == "refuted":
            confirmed = check_witness(left, right, answer["witness"], region.assume)
        yield answer["status"] if answer["status"] != "unknown" and confirmed else "open"


def check_tuning(tuning):
    """Check that the choice gives the rate, and that no other is better by a growing factor."""
    bound, limits, region = tuning
    assume = (*region.assume, *limits)
    options = {"vars": region.variables, "assume": assume, "timeout": SECONDS}
    answer = bc.optimize(bound, over="x", **options).to_dict()
    if answer["argmin"] is None or answer["needs"]:
        yield "open"
        return
    rate, best = answer["rate"], answer["argmin"]["x"]
    attained = check_choice(bound, rate, answer["argmin"], assume, region.paths(12))
    rng = random.Random(bound)
    rivals = [extended(path, ["x"], assume, rng, edges=[best]) for path in region.paths(12) * 3]
    unbeaten = check_below(rate, bound, filter(None, rivals))
    yield "tuned" if attained and unbeaten else "open"


def tally(check, strategy, examples=EXAMPLES):
    """Run the check on random examples, and count its outcomes."""
    counts = Counter()

    @settings(max_examples=examples, phases=[Phase.generate], report_multiple_bugs=False)
    @given(strategy)
    def run(example):
        counts.update(check(example))

    run()
    return counts


@pytest.mark.parametrize("family", FAMILIES)
def test_no_rate_proof_or_counterexample_is_false(family):
    counts = tally(check_claim, claims(family))
    assert counts["open"] < 0.4 * counts.total()
    assert min(counts["rate"], counts["proved"]) >= EXAMPLES / 2
    assert counts["refuted"]


def test_no_feasible_choice_beats_a_tuned_rate():
    assert tally(check_tuning, tunings(), examples=8)["tuned"] >= 4


def floor_of_anything(region, expr):
    """⌊x⌋ ≍ x, without x ≥ 1."""
    return region.signed(expr.args[0])


def ceiling_of_anything(region, expr):
    """⌈x⌉ ≍ x, without x ≳ 1."""
    return region.signed(expr.args[0])


def ratio_without_its_constant(region, above, below, bound=ratio_bounds.ratio_bound):
    """a − b ≍ a whenever b = O(a), without b ≤ θa for a θ < 1."""
    found = bound(region, above, below)
    return found and found._replace(value=found.value / (1 + found.value))


def logarithm_anywhere(region, expr):
    """log x ≍ log(e + x), without x staying away from 1."""
    sign = region.signed(expr.args[0] - 1).sign
    form = logarithms.positive_argument(region, expr)
    return Signed(sign, logarithms.log_of(region, form if sign > 0 else inverse(form)))


def exponential_of_leading_terms(region, exponent, expand=True):
    """exp(a + b) ≍ exp(a) whenever b = o(a), without b being bounded."""
    sizes = {
        term: dispatch.size(region, term) for term in distributed(exponent, region.is_constant)
    }
    whole, form = greatest(*sizes.values()), ONE
    for term, size in sizes.items():
        if not region.surely_below(size, whole, strict=True) and not region.surely_below(size, ONE):
            form = times(form, exponentials._unbounded(region, term, expand))
    return form


@pytest.fixture
def fresh_regions():
    """Regions remember what the rules said, so none may outlive a change of the rules."""
    caches = [f for f in vars(search).values() if hasattr(f, "cache_clear")]
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


@pytest.mark.usefixtures("fresh_regions")
@pytest.mark.parametrize(
    ("family", "table", "key", "careless"),
    [
        ("rounding", dispatch._RULES, sp.floor, floor_of_anything),
        ("rounding", dispatch._RULES, sp.ceiling, ceiling_of_anything),
        ("difference", vars(ratio_bounds), "ratio_bound", ratio_without_its_constant),
        ("logarithm", dispatch._RULES, sp.log, logarithm_anywhere),
        ("exponential", vars(exponentials), "_exponential", exponential_of_leading_terms),
    ],
    ids=["floor", "ceiling", "difference", "logarithm", "exponential"],
)
def test_the_check_fails_once_a_rule_loses_its_side_condition(
    monkeypatch, family, table, key, careless
):
    assert key in table
    monkeypatch.setitem(table, key, careless)
    with pytest.raises(FalseAnswer):
        tally(check_claim, claims(family))
