"""Thresholds, numeric minima and arrays, each from cold caches where it has any."""

import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import sympy as sp
from harness import Row, median_seconds, seconds

import boundcalc as bc
from boundcalc.api.inputs import ask
from boundcalc.api.optimize import numeric_minimum
from boundcalc.theorems import thm1

_NINE_THRESHOLDS = """
import time
import sympy as sp
from boundcalc.numerics import least_from
from boundcalc.theorems import prior, thm1

rows = [[r(gamma=g, M=1, delta=0.01) for r in (thm1, prior)] for g in ("n^-0.5", "n^-0.75", "1/n")]
start = time.perf_counter()
for new, old in rows:
    for left, right in ((new.expr, old.expr), (new.expr, sp.S.One), (old.expr, sp.S.One)):
        least_from(left, right, thm1.symbols["n"], strict=True, assume=new.assume)
print(time.perf_counter() - start)
"""

_MINIMA = (
    ("thm3_excess", "sigma", {"n": 1e6, "L": 1, "W": 1, "delta": 0.01}),
    ("prop7", "lam", {"n": 1e6, "L": 1, "W": 1, "delta": 0.01}),
    ("thm6_excess", "sigma", {"n": 1e4, "alpha": 1, "Rstar": 0.1, "W": 1}),
    ("thm4_excess_mean", "T", {"n": 50000, "D": 1, "c": 1, "L": 1, "alpha": 1}),
    ("thm4_excess_mean", "c,T", {"n": 50000, "D": 1, "L": 1, "alpha": 1}),
    ("x log(x)", "x", {}),
    ("exp(-eta T) + eta + T/1000", "eta,T", {}),
)


def _thresholds() -> Row:
    command = [sys.executable, "-c", _NINE_THRESHOLDS]
    took = statistics.median(float(subprocess.check_output(command)) for _ in range(5))
    return Row("Nine thresholds of thm1 and prior", took, "", None, "under 60 ms", took < 0.06)


def _minima() -> list[Row]:
    questions = [ask([bound], values, over=over) for bound, over, values in _MINIMA]
    times = [seconds(partial(numeric_minimum, q, q.over, None)) for q in questions]
    median, slowest = statistics.median(times), max(times)
    return [
        Row("Numeric minimum, median of 7", median, "", None, "under 200 ms", median < 0.2),
        Row("Numeric minimum, slowest of 7", slowest, "", None, "under 5 s", slowest < 5),
    ]


def _arrays() -> Row:
    sizes = np.arange(2, 10**6 + 2)
    bound = thm1(gamma=1e-6, M=1, delta=0.05)
    plain: Callable[..., object] = sp.lambdify(thm1.symbols["n"], bound.expr, "numpy")
    took = median_seconds(lambda: bc.evaluate(bound, n=sizes), 3)
    baseline = median_seconds(lambda: plain(sizes), 3)
    name = "thm1 at a million values of n"
    return Row(name, took, "lambdify, wrong at jumps", baseline, "under 1 s", took < 1)


def measure() -> list[Row]:
    return [_thresholds(), *_minima(), _arrays()]
