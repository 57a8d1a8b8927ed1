"""Values that are looked up: in the checker's table, or by an enclosure."""

import decimal
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from boundcalc.certifier.draft import unit, written
from boundcalc.checker import TRUSTED
from boundcalc.checker.binders.obligations import valued
from boundcalc.checker.binders.table import TABLE
from boundcalc.checker.calculus import derivative
from boundcalc.checker.polynomials import as_term, rational
from boundcalc.checker.terms import (
    INFINITY,
    Assertion,
    Binder,
    Rejected,
    Term,
    binders,
    minus,
    number,
    plus,
    read_fact,
    substituted,
    symbols,
    times,
)
from boundcalc.errors import BoundcalcError
from boundcalc.expr.enclosure import enclose
from boundcalc.prover.binders.bounds import ENCLOSURE, SHORT, Bounds, is_finite
from boundcalc.prover.binders.majorants import applying
from boundcalc.prover.binders.methods.ranges import short
from boundcalc.prover.binders.plans import Plan, Plans, is_same, root
from boundcalc.prover.binders.scope import SampledScope, by_factors_with, is_free, with_powers
from boundcalc.prover.goal import CELLS
from boundcalc.syntax.translation import formula_of

_DIGITS = 16


class TableMatch(NamedTuple):
    """The term is `scale` times that of the left side of `holds`, whose range may differ."""

    entry: str
    at: dict[str, Term]
    holds: Assertion
    scale: Term


def with_binomials(own: Bounds) -> Plans:
    return from_table(own) if applying("binomial", own.f) else iter(())


def from_table(own: Bounds) -> Plans:
    for match in _matches(own.s, own.t, own.inner):
        if match.holds.op in ("==", own.op):
            with suppress(Rejected):
                yield from _from_entry(own, match)


def _from_entry(own: Bounds, match: TableMatch) -> Plans:
    """The range may be that of the entry, or that less its first terms, or any part of it."""
    (whole,), (_, op, value) = binders(match.holds.left), match.holds
    part, skipped = whole.over(own.s.low, own.s.high), None
    facts: list[Plan | Assertion] = [
        Plan(match.holds, "table", {"entry": match.entry, "at": written(match.at)})
    ]
    if part.head == "sum" and is_finite(part.low) and is_same(part.high, whole.high):
        skipped = rational(own.scope.normal(minus(part.low, whole.low)))
    if skipped and skipped in range(SHORT):
        entry = own.of(whole, "==")
        first = own.of(whole.over(whole.low, entry.index(int(skipped))), "==")
        tail = own.of(part, "<=")
        facts.append(tail.widened(whole.low, whole.high) if tail.is_monotone else valued(part))
        facts += [*short(first), entry.split(first.s.high)]
        value = minus(value, entry.head(int(skipped)))
    elif not is_same(part, whole):
        facts.append(replace(own, s=part).widened(whole.low, whole.high))
        op = own.op
    plan = Plan.from_facts(Assertion(part, op, value), *facts)
    if own.meets(value := times([match.scale, value])):
        scaling = own.exact.compared((match.scale, whole.at(own.t)))
        yield Plan.from_facts(
            Assertion(own.s, op, value), plan, *[scaling] * (not is_same(own.s, part))
        )


def enclosed(own: Bounds) -> Plans:
    """By the enclosure of a binder with no symbols, which the checker does not replay."""
    is_barred = own.op == "==" or own.barred & {ENCLOSURE, "integral test"}
    if not is_barred and not symbols(own.s) and own.meets(own.s):
        yield from (own.plan(x, TRUSTED, on=CELLS) for x in _end(own.s, own.op) if own.meets(x))


@lru_cache(maxsize=64)
def _end(s: Binder, op: str) -> tuple[Term, ...]:
    """An end of its enclosure, rounded outward, if there is one."""
    with suppress(BoundcalcError):
        found = enclose(formula_of(s, {}))
        end = found.upper if op == "<=" else found.lower
        if isinstance(end, Fraction) and not found.partial:
            way = decimal.ROUND_CEILING if op == "<=" else decimal.ROUND_FLOOR
            near = decimal.Context(_DIGITS, way).divide(end.numerator, end.denominator)
            return (near if near >= 0 else ("-", near.copy_abs()),)
    return ()


def _matches(s: Binder, t: str, scope: SampledScope) -> Iterator[TableMatch]:
    """`scope` has t."""
    if binders(s.term) or is_free(s.term, s.variable):
        return
    guesses = _of_integral if s.head == "integral" else _of_sum
    with suppress(Rejected):
        for entry, raw in guesses(s, t, scope):
            with suppress(Rejected):
                at = {x: _plain(value, t, scope) for x, value in raw.items()}
                lemma = TABLE[entry]
                given = [read_fact(text).at(at) for text in lemma.given]
                if t not in symbols(*at.values()) and len(scope.given(*given).points) == len(
                    scope.points
                ):
                    holds = read_fact(lemma.holds).at(at)
                    (own,) = binders(holds.left)
                    if is_free(scale := with_powers(scope.product(("/", s.at(t), own.at(t)))), t):
                        yield TableMatch(entry, at, holds, scale)


def _plain(value: Term, t: str, scope: SampledScope) -> Term:
    """A number may show itself only at the samples."""
    found = with_powers(scope.product(value))
    seen = {round(x, 6) for x in scope.values(found) if math.isfinite(x)}
    is_number = not is_free(found, t) and len(seen) == 1
    return number(Fraction(seen.pop()).limit_denominator(64)) if is_number else found


def _of_sum(s: Binder, t: str, scope: SampledScope) -> Iterator[tuple[str, dict[str, Term]]]:
    ratio, after = ("/", s.at(plus([t, 1])), s.at(t)), plus([t, 1])
    for part in applying("binomial", s.term):
        if s.high != INFINITY:
            n = part[1]
            odds = scope.simple(("/", times([ratio, after]), minus(n, t)))
            yield "the binomial theorem", {"n": n, "u": odds}
            u = ("/", times([ratio, t]), minus(n, t))
            yield "the derivative of the binomial theorem", {"n": n, "u": u}
            yield from (
                (name, {"n": n, "d": s.high}) for name in ("Sauer's bound", "counting lists")
            )
            for side, d in (("below", s.high), ("above", s.low)):
                at = {"n": n, "d": d, "u": ("/", odds, plus([1, odds]))}
                yield f"Chernoff's bound {side} the mean", at
            return
    if s.high == INFINITY:
        yield "Euler's sum of odd squares", {}
        yield from ((f"Euler's value of ζ({k})", {}) for k in (2, 4))
        yield "the exponential series", {"u": times([ratio, after])}
        yield "the logarithmic series", {"u": ("/", times([ratio, after]), t)}


def _of_integral(s: Binder, x: str, scope: SampledScope) -> Iterator[tuple[str, dict[str, Term]]]:
    f = scope.simple(s.at(x))
    if (slope := derivative(f, x, scope.ring)) is None:
        return
    elasticity = scope.normal(("/", times([x, slope]), f))
    groups = by_factors_with(elasticity, x)
    power = plus([as_term(groups.pop((), {})), 1])
    rest = plus(times([as_term(c), as_term(unit(m))]) for m, c in groups.items())
    if s.high != INFINITY:
        zeros = (root(part, x, scope) for part in applying("+", s.at(x)) if ("-", x) in part)
        k = next(filter(None, zeros), s.high)
        order = ("-", ("/", times([x, slope, ("log", ("/", k, x))]), f))
        yield "Euler's integral of logarithms", {"u": order, "k": k}
        total = ("/", times([x, minus(k, x), slope]), f)  # (u − 1)(k − x) − (v − 1)x
        line = as_term(scope.ring.expanded(scope.product(total)))
        a, b = (("/", substituted(line, {x: end}), k) for end in (0, k))
        yield "the beta integral", {"u": plus([1, a]), "v": minus(1, b), "k": k}
        return
    if len(groups) == 1:  # It is −v·k·xᵏ.
        k = scope.simple(("/", times([x, derivative(rest, x) or 0]), rest))
        v = ("-", ("/", substituted(rest, {x: 1}), k))
        yield "Euler's integral for Γ", {"u": power, "v": v, "k": k}
    line = scope.simple(("/", slope, f))
    u = substituted(line, {x: 0})
    yield "the Gaussian integral", {"u": u, "v": ("/", minus(u, substituted(line, {x: 1})), 2)}
    yield (
        "the limit of the arctangent",
        {"u": minus(("/", *(substituted(f, {x: k}) for k in (0, 1))), 1)},
    )
