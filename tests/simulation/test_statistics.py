"""Intervals and running sums against scipy.stats."""

import numpy as np
import pytest
from scipy import stats

from boundcalc.simulation import statistics
from boundcalc.simulation.statistics import Observed, Tally, compare, fit_slope


def tally_of(values, bound, error=0.0, parts=7, possible=(-np.inf, np.inf)):
    tally = Tally(possible)
    for part in np.array_split(values, parts):
        tally.add(Observed(part, error), bound)
    return tally


@pytest.mark.parametrize("failures", [0, 1, 37, 200])
def test_the_failure_rate_has_the_exact_binomial_interval(failures):
    tally = tally_of((np.arange(200) < failures) * 2.0, 1.0)
    expected = stats.binomtest(failures, 200).proportion_ci(0.998, "exact")
    assert tally.failure_interval(0.001) == pytest.approx(tuple(expected))


def test_the_mean_has_students_interval_widened_by_the_solvers_error():
    half = np.random.default_rng(0).standard_normal(250)
    values = 1e6 + np.append(half, -half)
    low, high = stats.ttest_1samp(values, 0).confidence_interval(0.998)
    interval = tally_of(values, 0.0, error=0.25).mean_interval(0.001)
    assert interval == pytest.approx((low - 0.25, high + 0.25), abs=1e-8, rel=0)


def test_trials_that_are_all_zero_leave_the_exact_binomial_interval():
    expected = stats.binomtest(0, 200).proportion_ci(0.998, "exact")
    interval = tally_of(np.zeros(200), 0.0, possible=(0, 1)).mean_interval(0.001)
    assert interval == pytest.approx(tuple(expected))
    assert tally_of(np.zeros(200), 0.0).mean_interval(0.001) == (-np.inf, np.inf)


@pytest.mark.parametrize("trials", [30, 100, 1000])
def test_the_limits_on_the_mean_of_a_coin_miss_about_as_often_as_stated(trials):
    heads, chances = np.arange(trials + 1), np.geomspace(1e-7, 0.5, 300)[:, None]
    tallies = (tally_of((heads[1:] <= k) * 1.0, 0.0, parts=1, possible=(0, 1)) for k in heads)
    low, high = np.transpose([tally.mean_interval(0.001) for tally in tallies])
    for missed in (low > chances, high < chances):
        assert (stats.binom.pmf(heads, trials, chances) * missed).sum(axis=1).max() < 0.0015


def test_a_trial_within_rounding_of_the_bound_counts_both_ways():
    tally = Tally()
    tally.add(Observed(np.zeros(3), rounding=1e-16), 1e-20)
    assert (tally.exceeded, tally.perhaps_exceeded) == (False, True)


def test_a_trial_within_the_solvers_error_of_the_bound_counts_both_ways():
    tally = tally_of(np.linspace(0.95, 1.05, 70), 1.0, error=0.1)
    assert tally.failure_interval(None) == (0, 1)
    assert (tally.exceeded, tally.perhaps_exceeded) == (False, True)


def test_the_quantile_is_numpys():
    values = np.random.default_rng(1).standard_normal(1000)
    for tail in (0.5, 0.05, 0.0123, 1e-9):
        expected = np.quantile(values, 1 - tail, method="inverted_cdf")
        assert tally_of(values, 0.0).quantile(tail) == expected


def test_memory_stops_growing_with_the_trials(monkeypatch):
    monkeypatch.setattr(statistics, "QUANTILE_TRIALS", 100)
    tally = tally_of(np.arange(10_000.0), 4999.5, parts=100)
    assert sum(part.shape[1] for part in tally.kept) == 100
    assert (tally.trials, tally.above, tally.mean) == (10_000, 5000, pytest.approx(4999.5))


def test_a_bound_that_is_exactly_tight_raises_few_false_alarms():
    rng = np.random.default_rng(2)
    tallies = [tally_of(rng.random(400), 0.95, parts=1) for _ in range(2000)]
    verdicts = [compare(tally.failure_interval(0.01), 0.05) for tally in tallies]
    assert 0 < verdicts.count("violated") <= 20
    assert verdicts.count("holds") <= 20


def test_the_slope_is_scipys():
    sizes = [10, 100, 1000, 10**4, 10**12]
    values = np.array(sizes) ** -0.5 * np.exp(np.random.default_rng(3).normal(0, 0.2, 5))
    slope, expected = fit_slope(sizes, values), stats.linregress(np.log(sizes), np.log(values))
    assert slope.value == pytest.approx(expected.slope)
    assert slope.high - slope.value == pytest.approx(stats.t.ppf(0.975, 3) * expected.stderr)
