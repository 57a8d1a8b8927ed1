"""Symbols, and relations between formulas."""

from dataclasses import dataclass
from typing import Literal

import sympy as sp


def symbol(name: str) -> sp.Symbol:
    """The one sympy symbol of this name. Being an integer is recorded beside it, not in it."""
    return sp.Symbol(name, positive=True)


@dataclass(frozen=True)
class Relation:
    """`left op right`. Unlike sympy's relations it never evaluates itself. `a > b` is `b < a`."""

    left: sp.Expr
    op: Literal["<", "<=", "=="]
    right: sp.Expr

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(self.left.free_symbols | self.right.free_symbols)
