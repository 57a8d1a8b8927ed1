"""Command lines, run one after another in fresh processes and timed by their CPU clocks.

`in_turns` starts this file as each process, which imports boundcalc from the folder it is given.
"""

import io
import json
import subprocess
import sys
import time
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent

Command = list[str]


class Batch(NamedTuple):
    seconds: float
    statuses: list[int]


def in_turns(sides: list[tuple[Path, list[Command]]], warm_up: list[Command]) -> list[Batch]:
    """Time each side's commands with the package in its folder, after `warm_up`, untimed.

    The processes take turns command by command, so that a slow spell of the machine hits all alike.
    """
    timed: list[list[tuple[float, int]]] = [[] for _ in sides]
    with ExitStack() as stack:
        processes = [stack.enter_context(_start(root)) for root, _ in sides]
        for process in processes:
            for words in warm_up:
                _ask(process, words)
        for number, turn in enumerate(zip(*(commands for _, commands in sides), strict=True)):
            for side in range(len(sides))[:: -1 if number % 2 else 1]:
                timed[side].append(_ask(processes[side], turn[side]))
    return [Batch(sum(took for took, _ in side), [status for _, status in side]) for side in timed]


def _start(root: Path) -> subprocess.Popen[str]:
    command = [sys.executable, __file__, str(root)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _ask(process: subprocess.Popen[str], words: Command) -> tuple[float, int]:
    print(json.dumps(words), file=process.stdin, flush=True)
    if not (answer := process.stdout.readline()):
        raise RuntimeError(f"the process ended on boundcalc {' '.join(words)[:80]}")
    return tuple(json.loads(answer))


def _serve(root: str) -> None:
    sys.path[0] = root
    from boundcalc import cli

    if not Path(cli.__file__).is_relative_to(root):
        raise RuntimeError(f"boundcalc was imported from {cli.__file__}, not from {root}")
    for line in sys.stdin:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            start = time.process_time()
            status = cli.run([*json.loads(line), "--json"])
            took = time.process_time() - start
        print(json.dumps([took, status]), flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1])
