"""The oracle must itself tell orders apart, or the other tests here would show nothing."""

import pytest
from orders.extremes import FalseAnswer, Region, check_below, check_choice, check_witness

REGION = Region(("n", "d", "delta"), ("d >= 1", "d <= n", "delta < 1"))


@pytest.mark.parametrize(
    ("larger", "smaller"),
    [
        ("n*log(log(n))", "1000*n"),
        ("n**0.01", "log(n)**10"),
        ("exp(-n)", "exp(-n - log(n))"),
        ("1/sqrt(n)", "(sqrt(n + 1) - sqrt(n))/log(n)"),
        ("n", "n - d"),
        ("log(2*n/d)", "log(n/d)"),
        ("log(2/delta)", "log(1/delta)"),
        ("ceiling(delta)", "delta"),
        ("n + log(1/delta)", "n"),
    ],
)
def test_it_sees_slow_growth_and_the_edges_of_a_region(larger, smaller):
    paths = REGION.paths(80)
    assert check_below(smaller, larger, paths)
    with pytest.raises(FalseAnswer):
        check_below(larger, smaller, paths)


@pytest.mark.parametrize(("d", "why"), [("n + 1", "leaves"), ("2", "does not grow")])
def test_it_rejects_a_false_counterexample(d, why):
    with pytest.raises(FalseAnswer, match=why):
        check_witness("d", "1", {"parameter": "n", "path": {"d": d}}, ["d <= n"])


@pytest.mark.parametrize(("x", "why"), [("1/(2*sqrt(n))", "not feasible"), ("1", "unbounded")])
def test_it_rejects_a_false_choice(x, why):
    with pytest.raises(FalseAnswer, match=why):
        check_choice("x", "1/sqrt(n)", {"x": x}, ["x >= 1/sqrt(n)"], Region(("n",)).paths())
