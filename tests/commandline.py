"""Running the command line from a test."""

import contextlib
import io
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from boundcalc.cli import run

ROOT = Path(__file__).parent.parent
SETTINGS = {"COLUMNS": "80", "NO_COLOR": "", "FORCE_COLOR": "", "BOUNDCALC_TRACEBACK": "1"}
PROGRAM = (sys.executable, "-m", "boundcalc")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def boundcalc(*words: object) -> Outcome:
    """Run a command in this process, on a terminal of 80 columns."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.dict(os.environ, SETTINGS),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        status = run([str(word) for word in words])
    return Outcome(status, out.getvalue(), err.getvalue())


def environment(**extra: str) -> dict[str, str]:
    return os.environ | SETTINGS | {"PYTHONIOENCODING": "utf-8", "PYTHONPATH": str(ROOT)} | extra


def process(*command: object, cwd: Path | None = None, **settings: str) -> Outcome:
    """Run a program in a process of its own."""
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=environment(**settings),
        check=False,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)
