"""One BLAS thread for as long as any simulation runs."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

# The limit is global, so of calls that overlap the first sets it and the last lifts it.
_LOCK = threading.Lock()
_CALLS: set[object] = set()
_LIMIT = ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The products are too small to gain from more threads, and one fixes their rounding."""
    call = object()
    try:
        with _LOCK:
            if not _CALLS:
                _LIMIT.enter_context(threadpool_limits(1, "blas"))
            _CALLS.add(call)
        yield
    finally:
        with _LOCK:
            _CALLS.discard(call)
            if not _CALLS:
                _LIMIT.close()
