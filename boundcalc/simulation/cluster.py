"""A connection to a Dask cluster that never keeps its caller waiting without end."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

from boundcalc.errors import BoundcalcError, Undecided

_WATCH_SECONDS = 1.0
_CLOSE_SECONDS = 1.0
_GRACE_SECONDS = 60.0  # for workers to come back, as after a restart


class Cluster:
    """Dask's calls block and cannot be interrupted, so a thread of its own makes them."""

    def __init__(self, address: str, connect_seconds: float) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise BoundcalcError(
                '--scheduler needs Dask. Install it with: pip install "boundcalc[cluster]"'
            ) from None
        self.connection: Future[tuple[Executor, int]] = Future()  # with the workers' threads
        self._address = address
        self._workers_seen = time.monotonic()
        self._finished = threading.Event()
        self._thread = threading.Thread(
            target=self._attend,
            args=(lambda: Client(address, timeout=connect_seconds, set_as_default=False),),
            daemon=True,
        )
        self._thread.start()

    def _attend(self, connect: Callable[[], Any]) -> None:
        try:
            with connect() as client:
                threads = sum(client.nthreads().values())
                self.connection.set_result((client.get_executor(pure=False), threads))
                while not self._finished.wait(_WATCH_SECONDS):
                    if client.nthreads():
                        self._workers_seen = time.monotonic()
        except Exception as error:  # Once connected, the tasks or `check` report the loss.
            if not self.connection.done():
                self.connection.set_exception(
                    BoundcalcError(
                        f"Cannot reach a Dask scheduler at {self._address}: {error}. "
                        "Give the address that `dask scheduler` printed, as tcp://HOST:PORT."
                    )
                )

    def check(self) -> None:
        """Raise Undecided once there has long been no worker to wait for."""
        if time.monotonic() - self._workers_seen > _GRACE_SECONDS:
            raise Undecided(
                f"the Dask cluster at {self._address} has had no workers for {_GRACE_SECONDS:g} s"
            )

    def failure(self, error: Exception) -> Exception:
        """What to raise for the error of a task."""
        if isinstance(error, ImportError):
            return BoundcalcError(
                f"The Dask cluster at {self._address} cannot load the trials: {error}. "
                "Install this version of boundcalc on its scheduler and its workers."
            )
        if isinstance(error, BoundcalcError | Undecided):
            return error
        cause = f"{type(error).__name__}: {error}".rstrip(":. ")
        return Undecided(f"the Dask cluster at {self._address} did not finish a task ({cause})")

    def close(self) -> None:
        self._finished.set()
        if self.connection.done():
            self._thread.join(_CLOSE_SECONDS)
