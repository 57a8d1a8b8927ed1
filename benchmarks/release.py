"""This checkout against a release: the same command lines on both, in fresh processes, in turns.

The release is unpacked from the repository's history, so this area needs git and a full clone.
"""

import compileall
import io
import resource
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import batch
from batch import ROOT, Command
from harness import Row, cases, claims, median_pair

RELEASE = "8efa8dc"
FASTER = 1.3
NOISE = 1.05  # "Not slower" allows this ratio.
PROOF_TIMEOUT = 10
START_UPS = 41
_UNKNOWN = 3  # the exit status

# Not among the cases. They load the modules, so that no case pays for an import.
_ORDERS = [
    ["rate", "z + log(z + 1)"],
    ["compare", "z^3 + 5", "z log(z)"],
    ["optimize", "y^3 + 5/(y z)", "--over", "y"],
]
_PROOFS = [["prove", "z^3 + 5 >= 3 z"], ["prove", "z^3 <= 5"]]
_NUMBERS = [["eval", "z^3", "z=5"], ["optimize", "y^3 + 5/y", "--over", "y"]]


class Job(NamedTuple):
    name: str
    commands: list[Command]
    warm_up: list[Command]
    faster: bool = False
    rounds: int = 5


def _command(verb: str, case: dict[str, Any]) -> Command:
    # The space keeps a formula that starts with a minus sign from being read as an option.
    formulas = [f" {case[key]}" for key in ("claim", "expr", "left", "right") if key in case]
    lists = [f"--{key}={','.join(case[key])}" for key in ("over", "vars") if key in case]
    return [verb, *formulas, *lists, *(f"--assume={r}" for r in case["assume"])]


def jobs() -> dict[str, Job]:
    orders = [_command(case["kind"], case) for case in cases("rates")]
    tunings = [words for words in orders if words[0] == "optimize"]
    rates = [words for words in orders if words[0] != "optimize"]
    positive = (case for case in claims() if "real" not in case)  # The release has no --real.
    proofs = [[*_command("prove", case), f"--timeout={PROOF_TIMEOUT}"] for case in positive]
    numbers = [case["args"] for case in cases("numbers")]
    proving = f"`prove`, {len(proofs)} claims, each stopped at {PROOF_TIMEOUT} s"
    return {
        "optimize": Job(f"`optimize`, {len(tunings)} cases", tunings, _ORDERS, faster=True),
        "prove": Job(proving, proofs, _PROOFS, faster=True, rounds=1),
        "rates": Job(f"`rate` and `compare`, {len(rates)} cases", rates, _ORDERS),
        "verify": Job("`verify`, the whole catalog", [["verify"]], _PROOFS, rounds=9),
        "numbers": Job(f"Numeric questions, {len(numbers)} cases", numbers, _NUMBERS),
    }


def _unpack(folder: Path) -> None:
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def _row(name: str, ours: list[float], theirs: list[float], faster: bool, lost: int = 0) -> Row:
    took, baseline = median_pair(zip(ours, theirs, strict=True))
    target = f"{FASTER:g} times faster" if faster else f"at most {NOISE:g} times as long"
    met = took <= baseline * (1 / FASTER if faster else NOISE) and not lost
    name += f" ({lost} answers lost or changed)" if lost else ""
    return Row(name, took, f"release {RELEASE}", baseline, target, met)


def _batch_row(release: Path, job: Job) -> Row:
    sides = [(ROOT, job.commands), (release, job.commands)]
    rounds = [batch.in_turns(sides, job.warm_up) for _ in range(job.rounds)]
    ours, theirs = zip(*rounds, strict=True)
    # Time saved by giving up, or by a different answer, is no gain.
    pairs = zip(ours[0].statuses, theirs[0].statuses, strict=True)
    lost = sum(old not in (new, _UNKNOWN) for new, old in pairs)
    return _row(job.name, [b.seconds for b in ours], [b.seconds for b in theirs], job.faster, lost)


def _start_up_row(release: Path, *words: str) -> Row:
    def run(root: Path) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "boundcalc", *words]
        subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    name = f"`boundcalc {' '.join(words)}`, with start-up"
    times: dict[Path, list[float]] = {ROOT: [], release: []}
    for number in range(START_UPS):
        for root in (release, ROOT) if number % 2 else (ROOT, release):
            times[root].append(run(root))
    return _row(name, times[ROOT], times[release], faster=False)


def rows(names: list[str]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        release = Path(folder).resolve()
        _unpack(release)
        for root in (ROOT, release):
            compileall.compile_dir(root / "boundcalc", quiet=1)
        for name in names:
            if name == "startup":
                yield _start_up_row(release, "compare", "thm1", "prior")
                yield _start_up_row(release, "--help")
            else:
                yield _batch_row(release, jobs()[name])


def measure() -> list[Row]:
    return list(rows([*jobs(), "startup"]))


if __name__ == "__main__":
    from run import section

    known = [*jobs(), "startup"]
    if not sys.argv[1:] or not set(sys.argv[1:]) <= set(known):
        sys.exit(f"Name the rows to measure: {', '.join(known)}")
    measured = list(rows(sys.argv[1:]))
    print(section("release", measured))
    sys.exit(not all(row.met for row in measured))
