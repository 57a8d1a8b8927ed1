"""Which entries of the checker's table a sum or an integral may be a multiple of."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from boundcalc.checker.binders.table import TABLE
from boundcalc.checker.calculus import derivative
from boundcalc.checker.polynomials import as_term
from boundcalc.checker.terms import (
    INFINITY,
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    minus,
    plus,
    read_fact,
    substituted,
    subterms,
    symbols,
    times,
)
from boundcalc.prover.binders.scope import SampledScope, by_factors_with, is_free, with_powers


class Match(NamedTuple):
    """The term is `scale` times that of the left side of `holds`, whose range may differ."""

    entry: str
    at: dict[str, Term]
    holds: Assertion
    scale: Term


def matches(s: Binder, t: str, scope: SampledScope) -> Iterator[Match]:
    """`scope` has t."""
    if binders(s.term) or is_free(s.term, s.variable):
        return
    guesses = _of_integral if s.head == "integral" else _of_sum
    with suppress(Rejected):
        for entry, raw in guesses(s, t, scope):
            with suppress(Rejected):
                at = {x: with_powers(scope.product(value)) for x, value in raw.items()}
                lemma = TABLE[entry]
                given = [read_fact(text).at(at) for text in lemma.given]
                if t not in symbols(*at.values()) and len(scope.given(*given).points) == len(
                    scope.points
                ):
                    holds = read_fact(lemma.holds).at(at)
                    (own,) = binders(holds.left)
                    if is_free(scale := with_powers(scope.product(("/", s.at(t), own.at(t)))), t):
                        yield Match(entry, at, holds, scale)


def _of_sum(s: Binder, t: str, scope: SampledScope) -> Iterator[tuple[str, dict[str, Term]]]:
    ratio, after = ("/", s.at(plus([t, 1])), s.at(t)), plus([t, 1])
    for part in subterms(s.term):
        if isinstance(part, tuple) and part[0] == "binomial" and s.high != INFINITY:
            n = part[1]
            yield "the binomial theorem", {"n": n, "u": ("/", times([ratio, after]), minus(n, t))}
            yield from (
                (name, {"n": n, "d": s.high}) for name in ("Sauer's bound", "counting lists")
            )
            return
    if s.high == INFINITY:
        yield from ((f"Euler's value of ζ({k})", {}) for k in (2, 4))
        yield "the exponential series", {"u": times([ratio, after])}
        yield "the logarithmic series", {"u": ("/", times([ratio, after]), t)}


def _of_integral(s: Binder, x: str, scope: SampledScope) -> Iterator[tuple[str, dict[str, Term]]]:
    f = s.at(x)
    if (slope := derivative(f, x, scope.ring)) is None:
        return
    elasticity = scope.normal(("/", times([x, slope]), f))
    groups = by_factors_with(elasticity, x)
    power = plus([as_term(groups.pop((), {})), 1])
    rest = plus(times([as_term(c), as_term({m: 1})]) for m, c in groups.items())  # type: ignore[dict-item]
    if s.high != INFINITY:
        order = ("-", ("/", times([x, slope, ("log", ("/", s.high, x))]), f))
        yield "Euler's integral of logarithms", {"u": order, "k": s.high}
        total = ("/", times([x, minus(s.high, x), slope]), f)  # (u − 1)(k − x) − (v − 1)x
        line = as_term(scope.ring.expanded(scope.product(total)))
        u, v = (("/", substituted(line, {x: end}), s.high) for end in (0, s.high))
        yield "the beta integral", {"u": plus([1, u]), "v": minus(1, v), "k": s.high}
        return
    if len(groups) == 1:  # It is −v·k·xᵏ.
        k = scope.simple(("/", times([x, derivative(rest, x) or 0]), rest))
        v = ("-", ("/", substituted(rest, {x: 1}), k))
        yield "Euler's integral for Γ", {"u": power, "v": v, "k": k}
    line = scope.simple(("/", slope, f))
    u = substituted(line, {x: 0})
    yield "the Gaussian integral", {"u": u, "v": ("/", minus(u, substituted(line, {x: 1})), 2)}
    yield "the limit of the arctangent", {"u": minus(("/", s.at(0), s.at(1)), 1)}
