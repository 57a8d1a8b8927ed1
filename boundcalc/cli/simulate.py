"""The options of `boundcalc simulate`, and its progress bar."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from boundcalc.api.simulate import Simulation

_OPTIONS = ("problem", "loss", "data", "label", "trials", "seed", "jobs", "scheduler", "tighten")
_QUIET_SECONDS = 1.0  # A run shorter than this shows no bar.


def count(text: str) -> int:
    """A whole number, which may be written 1e6. argparse shows this function's name."""
    if text.isdecimal():
        return int(text)
    if not float(text).is_integer():
        raise ValueError(text)
    return int(float(text))


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--problem",
        metavar="NAME",
        help="ranking, auc, metric, witness, or a witness's name (default: ranking and witnesses)",
    )
    add(
        "--loss",
        metavar="NAME",
        help="hinge, logistic (the default), squared-hinge, huber or least-squares",
    )
    add("--data", metavar="FILE", help="a CSV, TSV or LIBSVM file, whose rows are the population")
    add("--label", metavar="COLUMN", help="the column of labels: its name, or its number from 1")
    add("--trials", type=count, metavar="N", help="samples for each check (default: by their cost)")
    add("--seed", type=count, metavar="N", help="fixes the numbers, for any --jobs (default: 0)")
    add("--jobs", type=count, metavar="N", help="worker processes (default: 1)")
    add("--scheduler", metavar="ADDRESS", help="run the trials on this Dask cluster")
    add("--tighten", type=float, metavar="K", help="divide the bound by K, to see a check fail")


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """A bar on standard error, if that is a terminal. It leaves nothing behind."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,} of {task.total:,} trials"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,  # A drawing thread must not be running when workers are forked.
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, draw_from = bar.add_task(""), time.monotonic() + _QUIET_SECONDS

    def show(label: str, done: int, total: int) -> None:
        nonlocal draw_from
        if done < bar.tasks[0].completed:
            bar.reset(task)
        bar.update(task, description=label, completed=done, total=total)
        if time.monotonic() >= draw_from:
            draw_from = time.monotonic() + 0.1
            bar.start()
            bar.refresh()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def run(bound: str, arguments: Namespace, common: dict[str, Any]) -> "Simulation":
    from boundcalc.api.simulate import simulate

    given = {x: getattr(arguments, x) for x in _OPTIONS if getattr(arguments, x) is not None}
    with _progress_bar() as show:
        return simulate(bound, on_progress=show, **given, **common)
