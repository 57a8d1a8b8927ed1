"""Running trials here, in worker processes or on a Dask cluster, with the same numbers."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np

from boundcalc.errors import BoundcalcError
from boundcalc.simulation.cluster import Cluster
from boundcalc.simulation.experiments import Experiment
from boundcalc.simulation.learners import Learner
from boundcalc.simulation.statistics import Observed
from boundcalc.simulation.workers import may_start_processes, processes

_T = TypeVar("_T")

# Called with a label, the trials done and the trials in all.
Progress: TypeAlias = Callable[[str, int, int], None]

_TASK_WORK = 5e7  # Enough to repay sending the problem to a worker.
_TASK_TRIALS = 20_000
_CONNECT_SECONDS = 5
_WAIT_SECONDS = 0.05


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


def _awaited(future: Future[_T], cluster: Cluster | None) -> _T:
    """Waits in short slices, since a time limit cannot interrupt a thread that is blocked."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(_WAIT_SECONDS)
        if cluster is not None and not future.done():
            cluster.check()
    return future.result()


@dataclass(frozen=True)
class Runner:
    seed: int = 0
    executor: Executor | None = None
    workers: int = 1
    progress: Progress | None = None
    cluster: Cluster | None = None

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
        try:
            # `Executor.map` would queue every task at once, and memory would grow with the trials.
            pending: deque[Future[list[Observed]]] = deque()
            for task in tasks:
                pending.append(self.executor.submit(_perform, task))
                if len(pending) > 2 * self.workers:
                    yield _awaited(pending.popleft(), self.cluster)
            while pending:
                yield _awaited(pending.popleft(), self.cluster)
        except Exception as error:
            if self.cluster is None:
                raise
            raise self.cluster.failure(error) from None


@contextmanager
def running(
    seed: int, jobs: int, scheduler: str | None, progress: Progress | None
) -> Iterator[Runner]:
    if scheduler is not None:
        with closing(Cluster(scheduler, _CONNECT_SECONDS)) as cluster:
            executor, threads = _awaited(cluster.connection, cluster)
            if not threads:
                raise BoundcalcError(
                    f"The Dask scheduler at {scheduler} has no workers. "
                    f"Start one: dask worker {scheduler}"
                )
            yield Runner(seed, executor, threads, progress, cluster)
    elif jobs > 1 and may_start_processes():
        with processes(jobs) as executor:
            yield Runner(seed, executor, jobs, progress)
    else:
        yield Runner(seed, progress=progress)
