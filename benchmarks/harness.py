"""What every benchmark shares: the cases, a row of the results, and how to time."""

import json
import re
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    """One measurement beside its baseline. Leave out the baseline with "" and None."""

    name: str
    seconds: float
    baseline_name: str
    baseline_seconds: float | None
    target: str
    met: bool


def cases(name: str) -> list[dict]:
    path = Path(__file__).parent.parent / "tests" / "cases" / f"{name}.jsonl"
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def claims() -> list[dict]:
    """Those without a sum, a factorial or a binomial."""
    return [c for c in cases("claims") if not re.search("sum|factorial|binomial", c["claim"])]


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
