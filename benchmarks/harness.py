"""What every benchmark shares: a row of the results, and how to time."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Row(NamedTuple):
    """One measurement beside its baseline. Leave out the baseline with "" and None."""

    name: str
    seconds: float
    baseline_name: str
    baseline_seconds: float | None
    target: str
    met: bool


def seconds(job: Callable[[], object]) -> float:
    """The wall-clock time of one run."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def median_seconds(job: Callable[[], object], runs: int = 5) -> float:
    return statistics.median(seconds(job) for _ in range(runs))


def median_pair(pairs: Iterable[tuple[float, float]]) -> tuple[float, float]:
    """Of times that were taken side by side, the pair whose ratio is the median."""
    ordered = sorted(pairs, key=lambda pair: pair[0] / pair[1])
    return ordered[len(ordered) // 2]
