"""Plainer terms that may lie above or below a term. Samples decide which of them do."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import Any

from boundcalc.checker.binders.rules import BELOW_ALL
from boundcalc.checker.polynomials import Polynomial, as_term
from boundcalc.checker.terms import (
    BINDERS,
    INFINITY,
    Binder,
    Rejected,
    Term,
    minus,
    number,
    plus,
    substituted,
    subterms,
    symbols,
    times,
)
from boundcalc.prover.binders.plans import root
from boundcalc.prover.binders.scope import SampledScope, by_factors_with, is_free


def variants(f: Term, x: str, s: Binder) -> Iterator[Term]:
    """With one part changed: by a standard bound, or else to its value at an end of the range."""
    parts = [p for p in dict.fromkeys(subterms(f, enters=False)) if not is_free(p, x)]
    parts = [part for part in parts if isinstance(part, tuple) and part[0] not in BINDERS]
    for part in parts:
        yield from (instead(f, part, other) for other in _standard(part, x))
    for part in parts[1:]:
        for end in (end for end in (s.high, s.low) if end not in (INFINITY, BELOW_ALL)):
            yield instead(f, part, substituted(part, {x: end}))
    for part in (part for part in applying("+", f) if len(part) == 3 and not is_free(part, x)):
        if applying("exp", f):  # a + b is at most twice one of them.
            yield plus(instead(f, part, times([2, each])) for each in part[1:])
    if s.head == "sum" and symbols(s.high) & symbols(f):
        age = minus(plus([s.high, 1]), x)  # From 1 to T, age/T ≥ 1/x.
        for below in (each for each in (x, ("sqrt", x)) if ("/", 1, each) in factors_of(f)):
            yield ("/", times([f, below, age]), substituted(below, {x: s.high}))


def _standard(part: Term, x: str) -> Iterator[Term]:
    match part:
        case ("Min", *args):
            yield from args
        case ("Max", *args):
            yield from (*args, plus(args))
        case ("Abs", a):
            yield from (a, ("-", a))
        case ("ceiling" | "floor", a):
            yield from (a, plus([a, 1]), minus(a, 1))
        case ("log", a):
            gap = minus(a, 1)
            yield from (gap, ("/", gap, a), minus(gap, ("**", gap, 2)), ("sqrt", a))
        case ("factorial", a):
            yield ("**", 2, minus(a, 1))
        case ("sqrt", ("+", *args)):
            yield plus(("sqrt", a) for a in args)
        case ("sqrt", a):
            yield from (a, ("/", plus([1, a]), 2))
        case ("+", *args):
            yield from (plus(args[:i] + args[i + 1 :]) for i in range(len(args)))
            yield from [times([2, ("sqrt", times(args))])] if len(args) == 2 else ()
        case ("exp", a):
            yield from (1, plus([1, a]))
        case ("**", ("-", 1), _):
            yield from (1, ("-", 1))
        case ("**", a, b) if not is_free(a, x) and not is_free(b, x):
            yield ("exp", times([minus(a, 1), b]))
        case ("**", int(a), b):
            yield plus([1, times([a - 1, b])])


def instead(term: Term, old: Term, new: Term) -> Term:
    """With `new` for each `old` that lies in no binder."""
    if term == old or not isinstance(term, tuple) or term[0] in BINDERS:
        return new if term == old else term
    return (term[0], *(instead(part, old, new) for part in term[1:]))


def applying(head: str, term: Term) -> list[tuple[Any, ...]]:
    """The parts with this head that lie in no binder."""
    return [p for p in subterms(term, enters=False) if isinstance(p, tuple) and p[0] == head]


def factors_of(term: Term) -> list[Term]:
    match term:
        case ("*", *args):
            return [each for arg in args for each in factors_of(arg)]
        case ("/", a, b):
            return [*factors_of(a), *(("/", 1, each) for each in factors_of(b))]
    return [term]


def crossovers(f: Term, x: str, scope: SampledScope) -> Iterator[Term]:
    """Where two parts that are compared or added are equal, if that is plain."""
    corners: list[tuple[Term, Term]] = [(part[1], 0) for part in applying("Abs", f)]
    corners += [p for head in ("Min", "Max") for part in applying(head, f) for p in _pairs(part)]
    for a, b in corners:
        if (zero := root(minus(a, b), x, scope)) is not None:
            yield zero
    for a, b in (*corners, *(pair for part in applying("+", f) for pair in _pairs(part))):
        with suppress(Rejected):
            yield from _roots(scope.normal(("log", ("/", a, b))), x, scope)


def _pairs(term: tuple[Any, ...]) -> Iterator[tuple[Term, Term]]:
    return combinations(term[1:], 2)


def _roots(p: Polynomial, x: str, scope: SampledScope) -> Iterator[Term]:
    """Of a + b·log x, or of a + b·xᵏ."""
    groups = by_factors_with(p, x)
    rest = as_term(groups.pop((), {}))
    for m, c in groups.items() if len(groups) == 1 else ():
        (atom, k), value = m[0], scope.simple(("-", ("/", rest, as_term(c))))
        if not m[1:] and (atom.term, k) == (("log", x), 1):
            yield scope.simple(("exp", value))
        elif not m[1:] and atom == x:
            yield scope.simple(("**", value, number(1 / Fraction(k))))
