"""Running trials here, in worker processes or on a Dask cluster, with the same numbers."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from boundcalc.errors import BoundcalcError
from boundcalc.simulation.experiments import Experiment
from boundcalc.simulation.learners import Learner
from boundcalc.simulation.statistics import Observed

# Called with a label, the trials done and the trials in all.
Progress: TypeAlias = Callable[[str, int, int], None]

_TASK_WORK = 5e7  # Enough to repay sending the problem to a worker.
_TASK_TRIALS = 20_000
_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Task:
    """A share of the trials. Its seed depends on its place alone, never on who runs it."""

    experiment: Experiment
    learner: Learner
    seed: tuple[int, ...]
    trials: int


def _perform(task: Task) -> list[Observed]:
    rng, size = np.random.default_rng(task.seed), task.experiment.batch(task.learner)
    # SGD may diverge. Its infinities are reported, so numpy need not warn of them.
    with np.errstate(over="ignore", invalid="ignore"):
        return [
            task.experiment.sample(task.learner, rng, min(size, task.trials - done))
            for done in range(0, task.trials, size)
        ]


@dataclass(frozen=True)
class Runner:
    seed: int = 0
    executor: Executor | None = None
    workers: int = 1
    progress: Progress | None = field(default=None)

    def observe(
        self, experiment: Experiment, learner: Learner, trials: int, stream: int = 0
    ) -> Iterator[Observed]:
        """Batches of trials, in order. Different streams are independent."""
        batch = experiment.batch(learner)
        wanted = min(_TASK_WORK / experiment.work(learner), _TASK_TRIALS)
        size = batch * max(1, int(wanted / batch))
        seed = (self.seed, stream, learner.n)
        tasks = (
            Task(experiment, learner, (*seed, start), min(size, trials - start))
            for start in range(0, trials, size)
        )
        label, done = f"{learner.problem.name}, n = {learner.n:,}", 0
        for batches in self._results(tasks):
            yield from batches
            done = min(done + size, trials)
            if self.progress:
                self.progress(label, done, trials)

    def _results(self, tasks: Iterator[Task]) -> Iterator[list[Observed]]:
        if self.executor is None:
            yield from map(_perform, tasks)
            return
        # `Executor.map` would queue every task at once, and memory would grow with the trials.
        pending: deque[Future[list[Observed]]] = deque()
        for task in tasks:
            pending.append(self.executor.submit(_perform, task))
            if len(pending) > 2 * self.workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C, once.
    threadpool_limits(1)


@contextmanager
def _processes(jobs: int) -> Iterator[tuple[Executor, int]]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
    try:
        yield pool, jobs
    except BrokenExecutor:
        raise BoundcalcError(
            "A worker process ended early. Use fewer --jobs if memory is short; in a script, "
            'call simulate under `if __name__ == "__main__":`.'
        ) from None
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        # A worker may have been ended halfway through sending a result. While this process has the
        # pipe open too, the pool waits for the rest for ever. It has no public way to close it.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        raise
    finally:
        pool.shutdown()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise BoundcalcError(
            '--scheduler needs Dask. Install it with: pip install "boundcalc[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise BoundcalcError(
            f"Cannot reach a Dask scheduler at {address}: {error}. "
            "Give the address that `dask scheduler` printed, as tcp://HOST:PORT."
        ) from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise BoundcalcError(
                f"The Dask scheduler at {address} has no workers. Start one: dask worker {address}"
            )
        yield client.get_executor(pure=False), threads


@contextmanager
def running(
    seed: int, jobs: int, scheduler: str | None, progress: Progress | None
) -> Iterator[Runner]:
    # The products are too small to gain from BLAS threads, and one thread fixes their rounding.
    with threadpool_limits(1):
        if scheduler is None and jobs == 1:
            yield Runner(seed, progress=progress)
            return
        with _processes(jobs) if scheduler is None else _cluster(scheduler) as (executor, workers):
            yield Runner(seed, executor, workers, progress)
