"""SGD with step sizes that change from step to step, and the catalog's bounds on it."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.simulation import sgd
from boundcalc.simulation.learners import Sgd
from boundcalc.simulation.losses import LOGISTIC
from boundcalc.simulation.problems import ranking, synthetic

VISITS = {"quantity": "rms weighted visits to a position", "learner": "sgd", "bound": "100"}


def test_each_step_has_its_own_size_across_blocks(monkeypatch):
    monkeypatch.setattr(sgd, "_BLOCK", 5)  # One step a block.
    points, n, sizes = synthetic("ranking"), 9, [2 / t**0.7 for t in range(1, 21)]
    problem = ranking(points, LOGISTIC)
    counts = problem.draw(np.random.default_rng(5), n, 1)
    sample, rng, w = np.repeat(np.arange(32), counts[0]), np.random.default_rng(6), np.zeros(5)
    for eta in sizes:
        a, b = sample[sgd.positions(rng, n, (1, 1)).ravel()]
        phi = np.sign(points.y[a] - points.y[b]) * (points.x[a] - points.x[b])
        w = w + eta * phi / (1 + np.exp(w @ phi))
    learner = Sgd(problem, n, len(sizes), np.array(sizes))
    assert learner.train(counts, np.random.default_rng(6)).w[0] == pytest.approx(w)
    assert 0 < np.linalg.norm(w) <= learner.radius


def test_at_n_2_every_step_touches_every_position(own):
    keys = VISITS | {"schedule": "C/(t + T)"}
    (check,) = own(keys, problem="ranking", n=2, T=3, C=2, trials=5).checks
    assert check.observed == pytest.approx(2 / 4 + 2 / 5 + 2 / 6)


def test_the_exponent_0_gives_the_constant_step():
    options = {"problem": "ranking", "n": 12, "T": 16, "trials": 40}
    (decaying,) = bc.simulate("sgd_decay_stability", a=0, c=0.25, **options).checks
    (constant,) = bc.simulate("sgd_stability", c=1, **options).checks
    assert (decaying.observed, decaying.bound) == pytest.approx((constant.observed, constant.bound))


def test_a_derived_result_inherits_the_schedule(own):
    keys = {"quantity": VISITS["quantity"], "derivation": "sgd_decay_visits(a = 2, c = 3)"}
    (check,) = own(keys | {"failure": "delta"}, problem="ranking", n=2, T=2, trials=5).checks
    assert check.observed == pytest.approx(3 + 3 / 4)


def test_the_stability_is_nearly_attained():
    options = {"problem": "witness", "T": 5000, "a": 0.1, "n": 4, "trials": 30}
    assert bc.simulate("sgd_decay_stability", c=1e-6, tighten=1.1, **options).verdict == "violated"
    assert bc.simulate("sgd_decay_stability", c=1e-6, **options).checks[0].slack > 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"schedule": "1 - t/5"}, "at t = 6 the schedule 1 - t/5 is -0.2"),
        ({"schedule": "1/log(t)"}, "at t = 1 the schedule"),
        ({"schedule": "0"}, "a step size of at least"),
        ({"schedule": "1/s"}, "schedule: The symbol s is not declared"),
        ({"schedule": "1/t", "learner": "rrm"}, "Only SGD has step sizes"),
    ],
)
def test_a_faulty_schedule_is_refused(own, keys, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        own(VISITS | keys, problem="ranking", n=10, T=10)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(1, 8), st.integers(0, 12), st.integers(1, 40), st.integers(0, 8))
def test_the_optimisation_error_bounds_an_exact_mean(steps, a, c, start):
    """The loss is max(w, 0) or max(−w, 0) with equal chance, so R(w) = |w|/2 and L = 1."""
    a, c, start, total = a / 10, c / 10, start / 4 + 1e-3, 0.0
    for signs in itertools.product((-1, 1), repeat=steps):
        w = start
        for t, sign in enumerate(signs, start=1):
            w -= c / t**a * sign * (sign * w > 0)
        total += abs(w) / 2 / 2**steps
    bound = bc.evaluate("sgd_decay_optimization", T=steps, a=a, c=c, D=start, L=1).value
    sizes = [c / t**a for t in range(1, steps + 1)]
    late = sum(eta**2 / sum(sizes[k + 1 :], sizes[-1]) for k, eta in enumerate(sizes))
    proved = start**2 / (2 * math.fsum(sizes)) + (sizes[-1] + late) / 2
    assert total <= proved <= bound * (1 + 1e-9)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 3000), st.integers(51, 99), st.sampled_from([1e-3, 1, 1e3]))
def test_the_closed_form_is_at_least_the_sums(steps, a, distance):
    a, t, n = a / 100, np.arange(1.0, steps + 1), 10**6
    late = steps**-a + steps**a * np.sum(t ** (-2 * a) / t[::-1])
    sums = distance**2 / (2 * np.sum(t**-a)) + late / 2 + 8 * np.sum(t**-a) / n
    point = {"n": n, "T": steps, "a": a, "c": 1, "L": 1, "D": distance}
    assert sums <= bc.evaluate("sgd_decay_excess_closed", **point).value
