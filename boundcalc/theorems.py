"""The results of the catalog, by id. Each is read when it is first imported.

>>> from boundcalc.theorems import lemB2
>>> lemB2.expr
8*L**2/(n*sigma)
"""

from boundcalc import catalog as _catalog
from boundcalc.errors import did_you_mean as _did_you_mean

__all__ = list(_catalog.builtin())


def __getattr__(id_: str) -> _catalog.Result:
    if id_ not in __all__:
        raise AttributeError(f"No result is called {id_}.{_did_you_mean(id_, __all__)}")
    return _catalog.builtin()[id_]


def __dir__() -> list[str]:
    return __all__
