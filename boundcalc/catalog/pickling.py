"""Pickles of results and answers, to keep them or to send them to another process."""

import io
import pickle
from types import MappingProxyType
from typing import Any, Self, SupportsIndex

import sympy as sp

_OPERATIONS = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Min, sp.Max)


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


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        from boundcalc.catalog.library import builtin

        if obj is builtin():
            return builtin, ()
        if isinstance(obj, Immutable):
            return object.__reduce_ex__(obj, pickle.HIGHEST_PROTOCOL)
        if isinstance(obj, MappingProxyType):
            return _read_only, (dict(obj),)
        if isinstance(obj, _OPERATIONS):
            # sympy's own pickles are worked out anew, which undoes the guards of `formula.build`.
            return _unevaluated, (obj.func, obj.args)
        return NotImplemented


def _read_only(items: dict[Any, Any]) -> MappingProxyType[Any, Any]:
    return MappingProxyType(items)


def _unevaluated(operation: type[sp.Expr], args: tuple[sp.Expr, ...]) -> sp.Expr:
    return operation(*args, evaluate=False)
