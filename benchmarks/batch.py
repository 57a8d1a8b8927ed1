"""Command lines, run one after another in a fresh process and timed by its CPU clock.

`run` starts this file as that process, which imports boundcalc from the folder that it is given.
"""

import contextlib
import io
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent

Command = list[str]


class Batch(NamedTuple):
    seconds: float
    statuses: list[int]


def run(root: Path, commands: list[Command], warm_up: list[Command]) -> Batch:
    """Time the commands with the package in `root`. Those of `warm_up` go first, untimed."""
    job = json.dumps([str(root), commands, warm_up])
    return Batch(
        *json.loads(subprocess.check_output([sys.executable, __file__], input=job.encode()))
    )


def _serve() -> None:
    root, commands, warm_up = json.load(sys.stdin)
    sys.path[0] = root
    from boundcalc import cli

    if not Path(cli.__file__).is_relative_to(root):
        raise RuntimeError(f"boundcalc was imported from {cli.__file__}, not from {root}")
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        for words in warm_up:
            cli.run([*words, "--json"])
        start = time.process_time()
        statuses = [cli.run([*words, "--json"]) for words in commands]
        took = time.process_time() - start
    json.dump([took, statuses], sys.stdout)


if __name__ == "__main__":
    _serve()
