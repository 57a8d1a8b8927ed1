"""How the time grows with a formula: the rate of a long sum, and the value of a deep fraction."""

from collections.abc import Callable

import batch
from batch import ROOT, Command
from harness import Row, median_pair

RUNS = 9
SLACK = 1.5  # "Close to linear" allows this many times linear growth.

# The k-th of `count` terms.
SUMS: dict[str, Callable[[int, int], str]] = {
    "powers of n": lambda k, count: f"{k} n^({k}/7)",
    "powers with logs": lambda k, count: f"n^({k // 5}/3) log(n)^{k % 5}",
    "two variables": lambda k, count: f"n^{k % 23} m^{k // 23}",
    "named constants": lambda k, count: f"c_{k}/n^({k}/7)",
    "alternating signs": lambda k, count: f"{(-1) ** (count - k)} n^{k}",
    "a chain of AM–GM steps": lambda k, count: f"n^{k} m^{count - k}",
}


def rate_of_sum(kind: str, count: int) -> Command:
    text = " + ".join(SUMS[kind](k, count) for k in range(1, count + 1))
    return ["rate", text, "--vars", "n,m" if "m" in text else "n"]


def nested_fraction(depth: int) -> Command:
    return ["eval", "1/(pi + " * depth + "n" + ")" * depth, "n=3"]


def _row(name: str, unit: str, job: Callable[[int], Command], small: int, large: int) -> Row:
    sides = [(ROOT, [job(large)]), (ROOT, [job(small)])]
    runs = [batch.in_turns(sides, warm_up=[job(3)]) for _ in range(RUNS)]
    if any(side.statuses != [0] for run in runs for side in run):
        raise RuntimeError(f"{name} gave no answer")
    long, short = median_pair((a.seconds, b.seconds) for a, b in runs)
    most = SLACK * large / small
    target = f"at most {most:g} times"
    return Row(
        f"{name}, {large} {unit}", long, f"{small} {unit}", short, target, long <= most * short
    )


def measure() -> list[Row]:
    sums = [
        _row(f"`rate`, {kind}", "terms", lambda n, kind=kind: rate_of_sum(kind, n), 100, 500)
        for kind in SUMS
    ]
    return [*sums, _row("`eval` of 1/(π + 1/(π + …))", "deep", nested_fraction, 19, 38)]
