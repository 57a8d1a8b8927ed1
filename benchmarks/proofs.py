"""Verifying the catalog and a long theorem file, and deciding single inequalities."""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Row, median_seconds

_HEAD = """format = 1
[symbols]
n = { role = "variable", integer = true }
M = { role = "constant" }
delta = { role = "confidence" }
"""
_ENTRY = """[results.step{k}]
assume = ["n >= 2", "delta < 1/e"]
failure = "delta"
derivation = "{derivation}"
bound = "{first} M sqrt(log(e/delta)/n) + {second} log2(2 n) log(e/delta)/n"
"""


def _command(*arguments: str, status: int = 0, runs: int = 3) -> float:
    """In a process of its own, so that nothing is cached and start-up counts."""

    def run() -> None:
        done = subprocess.run([sys.executable, "-m", "boundcalc", *arguments], capture_output=True)
        if done.returncode != status:
            raise RuntimeError(f"boundcalc {' '.join(arguments)} exited with {done.returncode}")

    return median_seconds(run, runs)


def _file_seconds(count: int) -> float:
    """Chains of 25 results, each with a bound of its own to be proved."""
    derivations = [f"step{k - 1} + 1/n" if k % 25 else "thm1(gamma = 1/n)" for k in range(count)]
    entries = (
        _ENTRY.format(k=k, derivation=derivation, first=70 + k, second=400 + k)
        for k, derivation in enumerate(derivations)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.toml"
        path.write_text(_HEAD + "".join(entries), encoding="utf-8")
        return _command("verify", str(path), runs=1)


def measure() -> list[Row]:
    catalog = _command("verify")
    short, long = _file_seconds(50), _file_seconds(500)
    tight = _command("prove", "ceil(log2(n)) <= log2(n - 1) + 1", "--assume", "n >= 2")
    remote = _command("prove", "log2(n) <= 200", status=1)
    return [
        Row("verify, the whole catalog", catalog, "", None, "under 10 s", catalog < 10),
        Row(
            "verify, 500 results", long, "50 results", short, "at most 12 times", long < 12 * short
        ),
        Row("prove, a step with no slack", tight, "", None, "under 5 s", tight < 5),
        Row("prove, a slip beyond n = 2^200", remote, "", None, "under 5 s", remote < 5),
    ]
