"""Symbols, sets of signs, and relations between formulas."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Literal, TypeAlias

import sympy as sp

Signs: TypeAlias = frozenset[int]  # A subset of {−1, 0, 1}.
ANY: Signs = frozenset({-1, 0, 1})
POSITIVE: Signs = frozenset({1})
NEGATIVE: Signs = frozenset({-1})
NONNEGATIVE: Signs = frozenset({0, 1})
NONPOSITIVE: Signs = frozenset({-1, 0})

ZERO, ONE = sp.S.Zero, sp.S.One

# The signs of right − left for which a relation holds.
SIGNS_OF = {"<": POSITIVE, "<=": NONNEGATIVE, "==": frozenset({0})}

DOMAIN_WORDS = {POSITIVE: "positive", NONNEGATIVE: "nonnegative", ANY: "real"}


def side(signs: Signs) -> int | None:
    """1 if none of the signs is negative, -1 if none is positive, and else None."""
    return 1 if signs <= NONNEGATIVE else -1 if signs <= NONPOSITIVE else None


def definite(signs: Signs) -> int | None:
    """The sign, if there is just one."""
    return min(signs) if len(signs) == 1 else None


def symbol(name: str, signs: Signs = POSITIVE) -> sp.Symbol:
    """The one sympy symbol of this name and these signs. Being whole is recorded beside it."""
    return sp.Symbol(name, **{DOMAIN_WORDS[signs]: True})


def declared_signs(x: sp.Symbol) -> Signs:
    return POSITIVE if x.is_positive else NONNEGATIVE if x.is_nonnegative else ANY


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

    @property
    def nonzero(self) -> sp.Expr | None:
        """u, if this is 0 < |u|, which stands for u ≠ 0."""
        is_unequal = (self.left, self.op, self.right.func) == (0, "<", sp.Abs)
        return self.right.args[0] if is_unequal else None


@dataclass(frozen=True)
class DirectedRelation(Relation):
    """A relation that is printed as `shown`: with those sides in that order, and that sign."""

    shown: tuple[sp.Expr, str, sp.Expr]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(self.shown[0].free_symbols | self.shown[2].free_symbols)


def linked(assume: Iterable[Relation], symbols: Iterable[sp.Symbol]) -> tuple[Relation, ...]:
    """The assumptions that hold one of `symbols`, or a symbol that others tie to one."""
    assume, reached = tuple(assume), set(symbols)
    while True:
        found = tuple(r for r in assume if r.free_symbols & reached)
        more = {x for r in found for x in r.free_symbols} - reached
        if not more:
            return found
        reached |= more


@lru_cache(maxsize=4096)
def symbols_of(*formulas: sp.Expr | Relation) -> tuple[sp.Symbol, ...]:
    """The symbols in a fixed order, so that searches do not depend on the hash seed."""
    found = {s for formula in formulas for s in formula.free_symbols}
    return tuple(sorted(found, key=lambda s: s.name))
