"""Plainer terms that may lie above or below a term. Samples decide which of them do."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from boundcalc.checker.binders.rules import BELOW_ALL
from boundcalc.checker.calculus import derivative
from boundcalc.checker.terms import (
    BINDERS,
    INFINITY,
    Binder,
    Rejected,
    Term,
    minus,
    plus,
    substituted,
    subterms,
    times,
)
from boundcalc.prover.binders.plans import root
from boundcalc.prover.binders.scope import SampledScope, is_free


def variants(f: Term, x: str, s: Binder) -> Iterator[Term]:
    """With one part changed: by a standard bound, or else to its value at an end of the range."""
    parts = [p for p in dict.fromkeys(subterms(f, enters=False)) if not is_free(p, x)]
    parts = [part for part in parts if isinstance(part, tuple) and part[0] not in BINDERS]
    for part in parts:
        yield from (instead(f, part, other) for other in _standard(part, x))
    for part in parts[1:]:
        for end in (end for end in (s.high, s.low) if end not in (INFINITY, BELOW_ALL)):
            yield instead(f, part, substituted(part, {x: end}))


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
        case ("+", *args):
            yield from (plus(args[:i] + args[i + 1 :]) for i in range(len(args)))
            yield from [times([2, ("sqrt", times(args))])] if len(args) == 2 else ()
        case ("exp", a):
            yield from (1, plus([1, a]))
        case ("**", ("-", 1), _):
            yield from (1, ("-", 1))
        case ("**", a, b) if not is_free(a, x) and not is_free(b, x):
            yield ("exp", times([minus(a, 1), b]))


def instead(term: Term, old: Term, new: Term) -> Term:
    """With `new` for each `old` that lies in no binder."""
    if term == old or not isinstance(term, tuple) or term[0] in BINDERS:
        return new if term == old else term
    return (term[0], *(instead(part, old, new) for part in term[1:]))


def crossovers(f: Term, x: str, scope: SampledScope) -> Iterator[Term]:
    """Where two parts that are added or compared are equal, if their ratio is plain."""
    for part in subterms(f, enters=False):
        match part:
            case ("Abs", ("+", a, ("-", b))):
                pairs = [(a, b)]
            case ("Abs", a):
                pairs = [(a, 0)]
            case ("Min" | "Max" | "+", *args):
                pairs = list(combinations(args, 2))
            case _:
                pairs = []
        for a, b in pairs:
            with suppress(Rejected):
                ratio = ("/", a, b)
                if is_free(ratio, x) or (slope := derivative(ratio, x, scope.ring)) is None:
                    continue
                power = scope.simple(("/", times([x, slope]), ratio))
                if is_free(power, x):
                    start = substituted(ratio, {x: 1})
                    yield scope.simple(("**", start, ("-", ("/", 1, power))))
                elif is_free(rate := scope.simple(("/", slope, ratio)), x):
                    yield scope.simple(("-", ("/", ("log", substituted(ratio, {x: 0})), rate)))
            if part[0] != "+" and (zero := root(minus(a, b), x, scope)) is not None:  # type: ignore[index]
                yield zero
