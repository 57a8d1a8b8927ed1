"""Symbols, and relations between formulas."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Literal

import sympy as sp

# The signs of right − left for which a relation holds.
SIGNS_OF = {"<": frozenset({1}), "<=": frozenset({0, 1}), "==": frozenset({0})}


def symbol(name: str) -> sp.Symbol:
    """The one sympy symbol of this name. Being an integer is recorded beside it, not in it."""
    return sp.Symbol(name, positive=True)


def fresh_symbol(name: str, taken: Iterable[sp.Symbol]) -> sp.Symbol:
    """A symbol that is none of `taken`: `name`, or else name_2, name_3 and so on."""
    names = {x.name for x in taken}
    spellings = (f"{name}_{k}" if k > 1 else name for k in count(1))
    return symbol(next(word for word in spellings if word not in names))


@dataclass(frozen=True)
class Relation:
    """`left op right`. Unlike sympy's relations it never evaluates itself. `a > b` is `b < a`."""

    left: sp.Expr
    op: Literal["<", "<=", "=="]
    right: sp.Expr

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(self.left.free_symbols | self.right.free_symbols)


def linked(assume: Iterable[Relation], symbols: Iterable[sp.Symbol]) -> tuple[Relation, ...]:
    """The assumptions that hold one of `symbols`, or a symbol that others tie to one."""
    assume, reached = tuple(assume), set(symbols)
    while True:
        found = tuple(r for r in assume if r.free_symbols & reached)
        more = {x for r in found for x in r.free_symbols} - reached
        if not more:
            return found
        reached |= more
