"""A time limit that also interrupts searches inside sympy."""

import math
import numbers
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from boundcalc.errors import BoundcalcError, Undecided

DEFAULT_TIMEOUT = 30.0

_T = TypeVar("_T")


class _Expired(BaseException):
    """Not an Exception, so that no handler between the search and `within` swallows it."""


class _QuietOnExpiry:
    """Python prints a traceback for an interruption that lands in a finaliser, such as z3's."""

    def __init__(self) -> None:
        self._report = sys.unraisablehook

    def __call__(self, lost: "sys.UnraisableHookArgs") -> None:
        # One that lands in a constructor of z3's leaves its finaliser a half-made object.
        in_z3 = str(getattr(lost.object, "__module__", "")).startswith("z3.")
        if lost.exc_type is not _Expired and not in_z3:
            self._report(lost)


def _interrupt(thread: int) -> None:
    import ctypes

    if not isinstance(sys.unraisablehook, _QuietOnExpiry):
        sys.unraisablehook = _QuietOnExpiry()
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Expired))


def _checked(timeout: object) -> float:
    if timeout is None:
        return math.inf
    if isinstance(timeout, numbers.Real) and not isinstance(timeout, bool) and float(timeout) > 0:
        return float(timeout)
    raise BoundcalcError(f"The timeout must be a positive number of seconds, not {timeout!r}.")


def within(timeout: float | None, search: Callable[[], _T]) -> _T:
    """Return `search()`, or raise Undecided once it has run for `timeout` s (None: no limit).

    A watching thread raises into this one. Signals would work on the main thread of Unix alone.
    """
    seconds = _checked(timeout)
    if seconds == math.inf:
        return search()
    thread = threading.get_ident()
    done = threading.Event()
    lock = threading.Lock()
    fired = False

    def watch() -> None:
        nonlocal fired
        pause = min(seconds, threading.TIMEOUT_MAX)
        while not done.wait(pause):
            with lock:
                if not done.is_set():
                    fired = True
                    _interrupt(thread)
            pause = 0.5  # A finaliser or a bare `except` can lose the first one.

    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return search()
        finally:
            with lock:
                done.set()
    except (_Expired, Exception):  # ctypes, under z3, turns the interruption into its own error.
        done.set()
        if not fired:
            raise  # The search's own error, or an enclosing limit that has run out.
        raise Undecided(f"the search ran past the timeout of {seconds:g} s (--timeout)") from None


class Budget:
    """One time limit, shared by searches that run one after another."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = _checked(seconds)
        self._start = time.monotonic()

    def left(self, at_most: float = math.inf) -> float:
        """The seconds that remain, for `within`."""
        remaining = round(self._seconds - (time.monotonic() - self._start), 2)
        return min(max(remaining, 0.01), at_most)
