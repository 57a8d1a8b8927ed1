"""The words of a question. Each of its formulas is read in the light of all the others."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp

from boundcalc.catalog.library import Catalog
from boundcalc.catalog.result import Result
from boundcalc.expr import Relation
from boundcalc.syntax import Scope, names
from boundcalc.syntax.read.reader import definition, words_of
from boundcalc.syntax.read.source import Source


def scope_of(catalog: Catalog, inputs: Iterable[object], named: Iterable[str] = ()) -> Scope:
    """`inputs` are the formulas, values and assumptions, and `named` are known to be symbols."""
    named = set(named)
    scope = declaring(catalog.scope(), named)
    plain = _PlainSymbols(catalog, scope, tuple(inputs))
    return replace(scope, given=named | catalog.own_symbols, plain=plain)


def symbols_in(catalog: Catalog, texts: Iterable[str], named: Iterable[str]) -> Container[str]:
    """The symbols of these texts, with results written out. Nothing is worked out or refused."""
    sources = [found.formula if (found := definition(text)) else text for text in texts]
    return scope_of(catalog, sources, named).plain


def declaring(scope: Scope, symbols: Iterable[str]) -> Scope:
    return replace(scope, symbols={*scope.symbols, *symbols})


@dataclass(frozen=True)
class _PlainSymbols:
    """Those that stand somewhere with no bracket, results written out. Few questions ask."""

    catalog: Catalog
    scope: Scope
    inputs: tuple[object, ...]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    @cached_property
    def _names(self) -> set[str]:
        return {name for item in self.inputs for name in self._of(item)}

    def _of(self, item: object) -> Iterable[str]:
        if isinstance(item, str | Source):
            words = words_of(item, self.scope)
            results = [self.catalog[word] for word in words if word in self.scope.results]
            return words.union(*map(self._of, results))
        if isinstance(item, Result):
            return item.symbols
        if isinstance(item, sp.Basic | Relation):
            return {names.parts(str(x)).name for x in item.free_symbols}
        return ()
