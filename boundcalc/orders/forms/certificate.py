"""A certificate of dominance between normal forms, as plain data, and the facts it starts from.

Suppose that the claim fails along a sequence of points. On a subsequence every monomial tends to
0, tends to ∞ or stays between two constants, so the facts known about the region become
disjunctions of inequalities between monomials. The proof branches on these disjunctions. Each leaf
is a Farkas certificate: powers of monomials that stay away from 0, one of which tends to ∞, whose
product is exactly 1.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import sympy as sp

from boundcalc.orders.forms.monomials import UNIT, Atom, Form, Log, Mono, Term

# Stands for any small enough positive number, in proofs whose exponents are symbolic.
EPSILON = sp.Dummy("eps", positive=True)


class Inequality(NamedTuple):
    """mono · small^ε stays away from 0, for every ε > 0. If `strict`, it tends to ∞."""

    mono: Mono
    strict: bool = False
    small: Mono = UNIT


class Fact(NamedTuple):
    """A disjunction: all the inequalities of at least one of the options hold."""

    options: tuple[tuple[Inequality, ...], ...]
    reason: str


@dataclass(frozen=True)
class Combination:
    """A Farkas certificate: with these powers the monomials multiply to 1, yet would tend to ∞."""

    weights: tuple[tuple[Inequality, sp.Expr], ...]
    epsilon: sp.Expr


@dataclass(frozen=True)
class Branch:
    """A case split, with one proof for each option of a fact."""

    fact: Fact
    cases: tuple["Proof", ...]


Proof: TypeAlias = Combination | Branch


@dataclass(frozen=True)
class Certificate:
    """left = O(right), or o(right) if `strict`, with one proof for each term of `left`."""

    left: Form
    right: Form
    strict: bool
    facts: tuple[Fact, ...]
    proofs: tuple[Proof, ...]


def facts_of(left: Form, right: Form, reason: str, strict: bool = False) -> list[Fact]:
    """The facts that say left = O(right), or o(right) if `strict`."""
    return [
        Fact(
            tuple(tuple(Inequality(r / m, strict) for r in upper) for upper in right for m in term),
            reason,
        )
        for term in left
    ]


def facts_of_same(left: Form, right: Form, reason: str) -> list[Fact]:
    return facts_of(left, right, reason) + facts_of(right, left, reason)


@lru_cache(maxsize=1 << 13)
def denial_of(term: Term, upper: Term, strict: bool) -> Fact:
    """The fact that one minimum is not O of another, or not o of it if `strict`."""
    options = tuple(tuple(Inequality(m / r, not strict) for m in term) for r in upper)
    return Fact(options, "the claim fails")


def atoms_in(facts: Iterable[Fact]) -> list[Atom]:
    found: dict[Atom, sp.Expr] = {}
    for fact in facts:
        for option in fact.options:
            for inequality in option:
                found |= inequality.mono.powers
                found |= inequality.small.powers
    return list(found)


def logarithm_facts(logs: Iterable[Log]) -> list[Fact]:
    """How the order of each logarithm is tied to that of its argument, and to the others."""
    logs = list(logs)
    own = [fact for log in logs for fact in _own_facts(log)]
    return own + [_pair_fact(a, b) for a in logs for b in logs if a is not b]


@lru_cache(maxsize=4096)
def _own_facts(log: Log) -> tuple[Fact, Fact]:
    size, argument = Mono.of(log), log.mono
    unbounded = (
        Inequality(argument, strict=True),
        Inequality(size, strict=True),
        Inequality(size**-1, small=argument),
    )
    bounded = (Inequality(argument**-1), Inequality(size**-1))
    return (
        Fact(((Inequality(size),),), "a logarithm is at least 1"),
        Fact((unbounded, bounded), "a logarithm grows with its argument, below every power"),
    )


@lru_cache(maxsize=4096)
def _pair_fact(a: Log, b: Log) -> Fact:
    """If log A outgrows log B, then A outgrows every power of B."""
    ratio = Mono.of(a) / Mono.of(b)
    outgrows = (Inequality(ratio, strict=True), Inequality(b.mono**-1, small=a.mono))
    return Fact(((Inequality(ratio**-1),), outgrows), "B ≲ A^C gives log B ≲ log A")
