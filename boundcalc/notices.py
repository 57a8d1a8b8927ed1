"""Warnings about how the input was read. They travel with the answer, not through `warnings`."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("notices", default=None)


def notice(*messages: str) -> None:
    """Tell the user, once, when the call ends."""
    found = _collected.get()
    if found is not None:
        found[:] = dict.fromkeys([*found, *messages])


def is_collecting() -> bool:
    return _collected.get() is not None


@contextmanager
def collected() -> Iterator[list[str]]:
    """The notices that are given inside. An enclosing collection gets them too."""
    found: list[str] = []
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)
        notice(*found)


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
