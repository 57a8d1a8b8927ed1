"""Whole commands, start-up included, against the time that importing sympy takes."""

import compileall
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from harness import Row, seconds

import boundcalc

RUNS = 15
BASELINE = ("-c", "import sympy")
TARGETS = {("compare", "thm1", "prior"): 2.0, ("--help",): 0.5}


def python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def measure() -> list[Row]:
    # pip compiles what it installs, sympy included. A checkout may not have been compiled yet.
    compileall.compile_dir(Path(boundcalc.__file__).parent, quiet=1)
    commands = [BASELINE, *(("-m", "boundcalc", *words) for words in TARGETS)]
    # Taking turns spreads a slow spell of the machine over all three. The first round warms up.
    rounds = [[seconds(partial(python, *words)) for words in commands] for _ in range(RUNS + 1)]
    baseline, *times = map(statistics.median, zip(*rounds[1:], strict=True))
    return [
        Row(
            f"`boundcalc {' '.join(words)}`",
            time,
            '`python -c "import sympy"`',
            baseline,
            f"at most {factor:g}× the baseline",
            time <= factor * baseline,
        )
        for (words, factor), time in zip(TARGETS.items(), times, strict=True)
    ]
