"""The solvers and SGD beside their baselines, and whole runs on large input.

Times are the CPU time of one thread, so other work on the machine changes them little.
"""

import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cvxpy as cp
import numpy as np
from harness import Row
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from boundcalc.simulation import sgd
from boundcalc.simulation.enumeration import batch_size
from boundcalc.simulation.learners import Rrm
from boundcalc.simulation.losses import HINGE, LOGISTIC
from boundcalc.simulation.problems import Problem, ranking, synthetic
from boundcalc.simulation.solvers import minimise

N, SIGMA, GAP = 1000, 1000**-0.5, 1e-9
SOLVES = 960


def _cpu(job: Callable[[], object], runs: int = 5) -> float:
    """The least time of several runs."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def _row(name: str, ours: float, baseline: str, theirs: float, factor: int) -> Row:
    return Row(name, ours, baseline, theirs, f"{factor:,} times faster", theirs >= factor * ours)


def _per_solve(problem: Problem, counts: np.ndarray) -> float:
    """From count vectors to certified models, in the batches and from the start of a real run."""
    size = batch_size(problem)

    def solve() -> None:
        start = Rrm(problem, N, SIGMA).target.w
        for k in range(0, len(counts), size):
            fit = minimise(problem, problem.pair_weights(counts[k : k + size]), SIGMA, start, GAP)
            assert fit.error.max() <= 1.01 * math.sqrt(2 * GAP / SIGMA)

    return _cpu(solve) / len(counts)


def _scikit_learn(rows: np.ndarray, weights: np.ndarray, runs: int) -> float:
    """Its fastest solver, at the loosest tolerance that reaches the same certified gap."""
    signs = np.resize([1.0, -1.0], len(rows))  # It needs two classes.
    x, times = rows * signs[:, None], []
    for solver in ("lbfgs", "newton-cholesky", "liblinear"):
        for tolerance in 10.0 ** -np.arange(2, 10):
            model = LogisticRegression(
                C=1 / SIGMA, fit_intercept=False, solver=solver, tol=tolerance
            )
            w = model.fit(x, signs, weights).coef_[0]
            gradient = SIGMA * w - (weights * LOGISTIC.descent(rows @ w)) @ rows
            if gradient @ gradient / (2 * SIGMA) <= GAP:
                times.append(_cpu(lambda m=model: m.fit(x, signs, weights), runs))
                break
    return min(times)


def _logistic() -> list[Row]:
    points = synthetic("ranking")
    problem = ranking(points, LOGISTIC)
    counts = problem.draw(np.random.default_rng(0), N, SOLVES)
    ours = _per_solve(problem, counts)
    atom_pairs = problem.features.columns(np.arange(problem.pairs)).T
    weighted = _scikit_learn(atom_pairs, problem.pair_weights(counts[:1])[0], runs=30)
    x, y = (np.repeat(column, counts[0], axis=0) for column in (points.x, points.y))
    i, j = np.triu_indices(N, 1)
    pairs = np.sign(y[i] - y[j])[:, None] * (x[i] - x[j])
    explicit = _scikit_learn(pairs, np.full(len(i), 1 / len(i)), runs=2)
    name = "simulate: a logistic solve"
    return [
        _row(name, ours, "scikit-learn on weighted atom pairs", weighted, 25),
        _row(name, ours, "scikit-learn on all pairs, n = 1000", explicit, 1000),
    ]


def _hinge() -> Row:
    problem = ranking(synthetic("ranking"), HINGE)
    counts = problem.draw(np.random.default_rng(0), N, SOLVES // 4)
    rows = problem.features.columns(np.arange(problem.pairs)).T
    weights = problem.pair_weights(counts[:1])[0]

    def with_cvxpy() -> None:
        w = cp.Variable(rows.shape[1])
        objective = weights @ cp.pos(1 - rows @ w) + SIGMA / 2 * cp.sum_squares(w)
        cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL, tol_gap_abs=GAP, tol_gap_rel=GAP)

    ours, theirs = _per_solve(problem, counts), _cpu(with_cvxpy, 20)
    return _row("simulate: a hinge solve", ours, "cvxpy with Clarabel", theirs, 10)


def _sgd() -> Row:
    points, steps, eta = synthetic("ranking"), 2000, 0.02
    problem, rng = ranking(points, LOGISTIC), np.random.default_rng(0)
    counts = problem.draw(rng, N, 1024)
    x, y = (np.repeat(column, counts[0], axis=0) for column in (points.x, points.y))

    def loop() -> None:
        w = np.zeros(x.shape[1])
        for i, j in zip(*sgd.positions(rng, N, (steps,)).tolist(), strict=True):
            phi = np.sign(y[i] - y[j]) * (x[i] - x[j])
            w += eta / (1 + math.exp(w @ phi)) * phi

    ours = _cpu(lambda: sgd.train(problem, counts, steps, eta, rng)) / len(counts)
    return _row("simulate: 2,000 steps of SGD", ours, "a Python loop", _cpu(loop, 20), 30)


def _command(*words: str) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    program = "from boundcalc.cli import main; main()"
    subprocess.run(
        [sys.executable, "-c", program, "simulate", *words], check=True, stdout=subprocess.DEVNULL
    )
    return used() - before


def _growth(name: str, large: float, baseline: str, small: float) -> Row:
    return Row(name, large, baseline, small, "at most 10 times", large <= 10 * small)


def _runs() -> list[Row]:
    default = _command("thm1")
    few, many = (_command("thm1", "--trials", str(trials)) for trials in (5000, 50_000))
    small, large = (_command("thm1", "--problem", "ranking", f"n={n}") for n in ("1e3", "1e12"))
    rng, reading = np.random.default_rng(0), {}
    with tempfile.TemporaryDirectory() as folder:
        for rows in (10_000, 100_000):
            path, x = Path(folder, f"{rows}.csv"), rng.standard_normal((rows, 20))
            np.savetxt(path, np.column_stack([x, x[:, 0] > x[:, 1]]), "%.6g", ",")
            reading[rows] = _command("lemB2", "n=1000", "--data", str(path), "--trials", "10")
    return [
        Row("boundcalc simulate thm1", default, "", None, "about 5 s", default <= 6),
        Row("simulate: n = 10¹²", large, "n = 1000", small, "the same cost", large <= 1.25 * small),
        _growth("simulate thm1: 50,000 trials", many, "5,000 trials", few),
        _growth(
            "simulate: a file of 100,000 rows", reading[100_000], "10,000 rows", reading[10_000]
        ),
    ]


def measure() -> list[Row]:
    with threadpool_limits(1):
        return [*_logistic(), _hinge(), _sgd(), *_runs()]
