"""Warnings about how the input was read. They travel with the answer, where there is one."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("notices", default=None)


def notice(*messages: str) -> None:
    """Tell the user, once, when the call ends."""
    found = _collected.get()
    if found is not None:
        found[:] = dict.fromkeys([*found, *messages])


def warn(messages: Iterable[str]) -> None:
    """For a function with no answer to carry them: warn its caller, unless that collects them."""
    for message in messages if _collected.get() is None else ():
        warnings.warn(message, stacklevel=3)


@contextmanager
def collected(passed_on: bool = True) -> Iterator[list[str]]:
    """The notices that are given inside. An enclosing collection gets those `passed_on`."""
    found: list[str] = []
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)
        notice(*(found if passed_on else ()))


@contextmanager
def same_warning_filters() -> Iterator[None]:
    """Take back the filters that sympy, numpy and scipy add when they are first imported.

    `warnings.catch_warnings` would swap the whole list, under the feet of other threads.
    """
    modules, before = len(sys.modules), list(warnings.filters)
    try:
        yield
    finally:
        if len(sys.modules) != modules:
            warnings.filters[:] = [kept for kept in warnings.filters if kept in before]  # type: ignore[index]
