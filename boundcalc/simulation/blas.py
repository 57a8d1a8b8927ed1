"""One BLAS thread while a simulation runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

_LIMITED = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The products are too small to gain from more threads, and one fixes their rounding.

    The limit is global, and only the thread that set it can lift it. So a call that starts while
    another holds it leaves it alone: it would otherwise restore the other's limit for good.
    """
    if not _LIMITED.acquire(blocking=False):
        yield
        return
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        _LIMITED.release()
