"""Pickles of results and answers, to keep them or to send them to another process."""

import io
import pickle
from functools import cache
from types import MappingProxyType
from typing import Any, Self, SupportsIndex


class Immutable:
    """Is its own copy, and comes back from a pickle with its formulas exactly as they were."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        stream = io.BytesIO()
        _Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(self)
        return pickle.loads, (stream.getvalue(),)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def _recipe(self) -> Any:
        """How to make it again, in the form that `__reduce__` returns."""
        return object.__reduce_ex__(self, pickle.HIGHEST_PROTOCOL)


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Immutable):
            return obj._recipe()
        if isinstance(obj, MappingProxyType):
            return _read_only, (dict(obj),)
        if isinstance(obj, _operations()):
            # sympy's own pickles are worked out anew, which undoes the guards of `formula.build`.
            return _unevaluated, (obj.func, obj.args)
        return NotImplemented


@cache
def _operations() -> tuple[Any, ...]:
    import sympy as sp  # A usage error loads this module, and must not wait for sympy.

    return sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Min, sp.Max


def _read_only(items: dict[Any, Any]) -> MappingProxyType[Any, Any]:
    return MappingProxyType(items)


def _unevaluated(operation: Any, args: tuple[Any, ...]) -> Any:
    return operation(*args, evaluate=False)
