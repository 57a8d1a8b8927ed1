"""Guesses at antiderivatives and antidifferences, by parts. The checker confirms those in use.

For a term m, try m·w, where w is u/u′ for a part u of m. If the change of m·w is κ·m plus a plainer
term, then m·w/κ is a part of the answer, and the plainer term is left to do.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import sympy as sp
from sympy.polys.polyerrors import BasePolynomialError

from boundcalc.certifier.draft import atoms_of, names_in, nested_atoms, unit
from boundcalc.checker.binders.limits import limit
from boundcalc.checker.binders.rules import approach
from boundcalc.checker.calculus import derivative
from boundcalc.checker.polynomials import Monomial, Polynomial, add, as_term, collected
from boundcalc.checker.terms import (
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    minus,
    plus,
    substituted,
    symbols,
    times,
)
from boundcalc.errors import BoundcalcError
from boundcalc.expr.relation import symbol
from boundcalc.prover.binders.scope import SampledScope, by_factors_with, is_free, with_powers
from boundcalc.syntax.translation import formula_of, term_of

_MOST_STEPS, _MOST_GUESSES, _MOST_ATOMS = 12, 2, 6


class Primitive(NamedTuple):
    function: Term
    is_exact: bool


class _Move(NamedTuple):
    """The change of `part` is the term at hand less `left`. It `ends` if `left` is plainer."""

    part: Term
    left: Polynomial
    ends: bool


def primitives(f: Term, x: str, scope: SampledScope, is_discrete: bool) -> list[Primitive]:
    """An exact one, or else the first few steps towards one. `scope` has x.

    The antidifference G has G(x) − G(x − 1) = f(x).
    """
    if (key := (primitives, f, x, is_discrete)) not in scope.ring.memory:
        scope.ring.memory[key] = [] if binders(f) else _primitives(f, x, scope, is_discrete)
    return list(scope.ring.memory[key])


def _primitives(f: Term, x: str, scope: SampledScope, is_discrete: bool) -> list[Primitive]:
    found = _guessed(f, x, scope, is_discrete)
    if not is_discrete and not any(each.is_exact for each in found):
        found = [*_logarithms(f, x, scope)] or found
    if not any(each.is_exact for each in found) and (parted := partial_fractions(f, x, scope)) != f:
        return [each for each in _guessed(parted, x, scope, is_discrete) if each.is_exact] or found
    return found


def _logarithms(f: Term, x: str, scope: SampledScope) -> Iterator[Primitive]:
    """Of a/(a + b), where a/b is an exponential. It is written so that its limits can be seen."""
    with suppress(Rejected):
        for atom in (a for a in atoms_of(scope.product(f)) if a.head == "sum"):
            for m, c in atom.args[0].items():
                rest = as_term(scope.ring.product(atom.args[0], scope.ring.power({m: c}, -1)))
                if slope := derivative(("log", rest), x):
                    scale = with_powers(scope.product(("/", f, slope)))
                    yield from [Primitive(times([scale, ("log", rest)]), True)] * is_free(scale, x)


def partial_fractions(f: Term, x: str, scope: SampledScope) -> Term:
    """A rational function in partial fractions, or the logarithm of one in linear factors."""
    is_log = isinstance(f, tuple) and f[0] == "log"
    with suppress(Rejected, BoundcalcError, BasePolynomialError, NotImplementedError):
        p = scope.normal(f[1] if is_log else f)  # type: ignore[index]
        atoms, inner = nested_atoms(p), nested_atoms(*(a.args[0] for a in atoms_of(p) if a.args))
        is_rational = all(a.head in ("symbol", "sum", "pi") for a in atoms)
        if is_rational and len(atoms) <= _MOST_ATOMS and x in (atoms if is_log else inner):
            known = {name: symbol(name) for name in symbols(f)}
            expr = formula_of(as_term(p), known)
            if expr.is_rational_function(known[x]):
                return (
                    ("log", term_of(sp.factor(expr))) if is_log else term_of(expr.apart(known[x]))
                )
    return f


def _guessed(f: Term, x: str, scope: SampledScope, is_discrete: bool) -> list[Primitive]:
    found: list[Primitive] = []
    with suppress(Rejected):
        guesser, parts = _Guesser(x, scope, is_discrete), list[Term]()
        rest = guesser.start(f)
        for _ in range(_MOST_STEPS):
            if not scope.ring.factored(rest):
                return [Primitive(scope.simple(plus(parts)), True)]
            m, c = max(by_factors_with(rest, x).items(), key=lambda item: _degree(item[0]))
            move = guesser.telescoping(rest) or guesser.by_parts(m, c, rest)
            if not move.ends and len(found) >= _MOST_GUESSES:
                break
            parts, rest = [*parts, move.part], move.left
            found += [] if move.ends else [Primitive(scope.simple(plus(parts)), False)]
    return found


def _degree(m: Monomial) -> tuple[Fraction, Monomial]:
    return sum((Fraction(k) for atom, k in m if atom.head != "exp"), Fraction(0)), m


class _Guesser:
    def __init__(self, x: str, scope: SampledScope, is_discrete: bool) -> None:
        self.x, self.scope, self.is_discrete, self.ring = x, scope, is_discrete, scope.ring

    def start(self, f: Term) -> Polynomial:
        """With the factors of each denominator apart, unless partial fractions are of use."""
        p = self.scope.normal(f)
        return p if self.is_discrete else self.ring.divided(p)

    def before(self, term: Term, steps: int = 1) -> Term:
        return substituted(term, {self.x: minus(self.x, steps)})

    def slope(self, term: Term) -> Term:
        if (found := derivative(term, self.x, self.ring)) is None:
            raise Rejected("it has corners")
        return found

    def telescoping(self, rest: Polynomial) -> _Move | None:
        """A term, of which an earlier value is subtracted."""
        groups = by_factors_with(rest, self.x) if self.is_discrete else {}
        for m, c in groups.items() if len(groups) > 1 else ():
            term = times([as_term(c), as_term(unit(m))])
            for steps in (
                (1, 2, 3) if any(atom.head != "symbol" or k % 1 or k < 0 for atom, k in m) else ()
            ):
                earlier = self.scope.normal(self.before(term, steps))
                if all(k * rest.get(n, 0) < 0 for n, k in earlier.items()):
                    left = add(add(rest, earlier), self.scope.normal(term), -1)
                    return _Move(plus(self.before(term, j) for j in range(steps)), left, True)
        return None

    def by_parts(self, m: Monomial, c: Polynomial, rest: Polynomial) -> _Move:
        term, moves = as_term(unit(m)), []
        others = add(rest, self.ring.product(c, unit(m)), -1)
        for w, u in self.multipliers(m):
            with suppress(Rejected):
                guess = as_term(self.scope.product(times([term, w])))
                change = minus(guess, self.before(guess)) if self.is_discrete else self.slope(guess)
                if not (ratio := self.ratio(change, term)):
                    if self.is_discrete:
                        continue
                    u = ("-", u) if max(self.scope.values(u), default=1) < 0 else u
                    return _Move(times([as_term(c), guess, ("log", u)]), others, True)
                groups = by_factors_with(ratio, self.x)
                scale = ("/", as_term(c), as_term(groups.pop((), {})))
                extra = plus(times([as_term(k), as_term(unit(n))]) for n, k in groups.items())
                left = add(others, self.scope.normal(times([scale, term, extra])), -1)
                own = dict(m)
                ends = all(
                    own.get(a, 0) % 1 == 0 and 0 < -k <= own.get(a, 0) for n in groups for a, k in n
                )
                moves.append(_Move(times([scale, guess]), left, ends))
                if not groups:
                    return moves[-1]
        if not moves:
            raise Rejected("nothing was guessed")
        return max(moves, key=lambda move: move.ends)

    def ratio(self, change: Term, term: Term) -> Polynomial:
        p = self.scope.product(("/", change, term))
        return p if is_free(as_term(p), self.x) else self.ring.divided(self.ring.expanded(p))

    def multipliers(self, m: Monomial) -> Iterator[tuple[Term, Term]]:
        """Each w, with its u."""
        growth = [
            (n, c * k)
            for atom, k in m
            if atom.head == "exp"
            for n, c in atom.args[0].items()
            if not any(a.head == "log" and self.x in names_in(a) for a, _ in n)
        ]
        if growth:
            exponent = as_term(collected(growth))
            yield 1 if self.is_discrete else ("/", 1, self.slope(exponent)), ("exp", exponent)
        atoms = (a for a in nested_atoms(unit(m)) if a.head in ("sum", "log"))
        for u in (self.x, *(atom.term for atom in atoms if self.x in names_in(atom))):
            yield ("/", u, self.slope(u)), u


def limit_of(bound: Term, k: str, s: Binder, end: str, scope: SampledScope) -> Term:
    """As k tends to this end of `s`. Raises Rejected if the checker would not see it."""
    near = substituted(bound, {k: approach(s, end, k)})
    known = scope.known.assuming(Assertion(2, "<=", k))
    late = SampledScope(scope.names, known, ()).hoping(near)
    return scope.simple(limit(near, k, late))
