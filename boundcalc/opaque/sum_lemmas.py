"""Guesses at claims about each index, from which a claim about sums may follow."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeGuard

from boundcalc.certifier.draft import not_negative
from boundcalc.checker.calculus import derivative
from boundcalc.checker.context import Unmet
from boundcalc.checker.opaque.spelling import (
    INDEXED,
    having,
    head_of,
    limits,
    opened,
    put,
    unsealed,
    within,
)
from boundcalc.checker.polynomials import as_term, merged
from boundcalc.checker.terms import (
    Assertion,
    Term,
    minus,
    number,
    plus,
    read_fact,
    substituted,
    symbols,
    times,
)
from boundcalc.opaque.sums import Range, SumAtPoint, SumLaws, lone

_MOST_WEIGHTS = 3
_MOST_SIZES = 7
_MOST_BOUNDS = 6


def planes(laws: SumLaws, claim: Assertion, is_linear: bool) -> Iterator[tuple[Assertion, Range]]:
    """Those whose sum is the claim, G(Σ a, Σ b, …) ≥ 0.

    Each is the tangent plane Σ ∂G·a + (G − Σ ∂G·Σ a)·w/Σ w ≥ 0, where the weight w is 1 or the
    term of another sum. If it `is_linear`, the sums in which G is not are held fixed.
    """
    slack = claim.difference[0]
    series = {x: found for x in sorted(symbols(slack)) if (found := laws.series(x))}
    slopes = {x: slope for x in series if (slope := derivative(slack, x)) is not None}
    order = sorted(slopes, key=lambda x: len(symbols(slopes[x]) & series.keys()))
    for over in dict.fromkeys(series[x].range for x in order):
        chosen: list[str] = []
        for x in (x for x in order if series[x].range == over):
            chosen += [x] * (not is_linear or symbols(slopes[x]).isdisjoint([*chosen, x]))
        is_flat = symbols(*(slopes[x] for x in chosen)).isdisjoint(chosen)
        if not chosen or (claim.op == "==" and not is_flat):
            continue
        inner = laws.scope(over).expansion
        rise = plus(times([slopes[x], series[x].body]) for x in chosen)
        rest = minus(slack, plus(times([slopes[x], x]) for x in chosen))
        for w in _weights(laws, claim, over, [series[x] for x in chosen] if is_flat else []):
            with suppress(Unmet):
                whole = laws.writer.expansion.scalar(laws.closed(SumAtPoint(w, over)))
                share = ("/", times([w, rest]), whole) if inner.normal(rest) else 0
                lemma = not_negative(inner.normal(plus([rise, share])), len(claim.op) == 1)
                yield lemma._replace(op="==") if claim.op == "==" else lemma, over
                if not share:
                    break


def _weights(laws: SumLaws, claim: Assertion, over: Range, but: Sequence[SumAtPoint]) -> list[Term]:
    inner, facts = laws.scope(over).expansion, laws.writer.ledger.statement.assume
    others = (x.body for x in laws.typed([*facts, claim]) if x.range == over and x not in but)
    plain = (w for w in others if opened(w) or not any(map(opened, symbols(w))))
    return [1, *(w for w in plain if w != 1 and inner.shows(Assertion(w, ">=", 0)))][:_MOST_WEIGHTS]


def weighted(laws: SumLaws, target: SumAtPoint) -> Iterator[Assertion]:
    """The assumptions that bound the term of a sum, or that hold it once they are multiplied."""
    inner = laws.scope(target.range).expansion
    bodies = [target.body, *opened(target.body)[1:2] * (head_of(target.body) == "E")]
    with suppress(Unmet):
        for wanted in (m for body in bodies for m in inner.normal(body)):
            for fact in (x for x in laws.assumed(target.range) if x.op not in ("==", "!=")):
                if bounded := _bounded(laws, target.range, lone(wanted), fact):
                    yield bounded
                    continue
                for m in inner.normal(fact.difference[0]):
                    own = tuple(power for power in m if laws.varies(power[0].term))
                    ratio, shared = merged(wanted, own, -1), lone((*({*own} & {*wanted}),))
                    if (
                        _unknowns(shared)
                        and ratio
                        and inner.shows(Assertion(w := lone(ratio), ">=", 0))
                    ):
                        yield Assertion(("*", w, fact.left), fact.op[0] + "=", ("*", w, fact.right))


def _bounded(laws: SumLaws, over: Range, body: Term, fact: Assertion) -> Assertion | None:
    """A term against itself with a bound in place of a part, as η·‖g‖² ≤ η·G²."""
    for x, bound in ((fact.left, fact.right), (fact.right, fact.left)):
        if isinstance(x, str) and x in symbols(body) and x != body and laws.varies(x):
            slope = derivative(body, x)
            if slope is not None and not any(laws.varies(y) for y in symbols(bound) if opened(y)):
                is_falling = laws.scope(over).expansion.shows(Assertion(slope, "<=", 0))
                is_above = ((fact.op[0] == "<") == (x == fact.left)) != is_falling
                return Assertion(body, "<=" if is_above else ">=", substituted(body, {x: bound}))
    return None


def _unknowns(term: Term) -> set[str]:
    return {*filter(opened, symbols(unsealed(term)))}


def explicit(laws: SumLaws, claim: Assertion, facts: Sequence[Assertion]) -> Assertion | None:
    """The claim with bounds in place of its opaque terms, if explicit sums are all that is left."""
    writer = laws.writer
    with suppress(Unmet):
        slack = laws.tidy(writer.expanded(claim).difference[0])
        unused = [writer.expanded(fact) for fact in facts if fact.op != "!="]
        for _ in range(_MOST_BOUNDS):
            found = [(x, fact) for fact in unused for x in _eliminated(laws, slack, fact)]
            if not found:
                break
            slack, fact = min(found, key=lambda pair: len(_debts(laws, pair[0])))
            unused.remove(fact)
        if not _debts(laws, slack) and claim.op in ("<=", ">=", "<", ">"):
            p = writer.expansion.normal(slack)
            p = {m: c for m, c in p.items() if not _unknowns(lone(m))}
            if having(INDEXED, symbols(as_term(p))):
                return not_negative(p, len(claim.op) == 1)
    return None


def _debts(laws: SumLaws, slack: Term) -> set[str]:
    """The opaque terms in those of its monomials that may be negative."""
    expansion = laws.writer.expansion
    terms = (as_term({m: c}) for m, c in expansion.normal(slack).items())
    return {x for term in terms for x in _unknowns(term) if -1 in expansion.signs(term)}


def _eliminated(laws: SumLaws, slack: Term, fact: Assertion) -> Iterator[Term]:
    """Lower bounds on the slack, in each of which the fact has replaced one of its debts."""
    gap = fact.difference[0]
    for x in sorted(_debts(laws, slack) & symbols(gap)):
        rate, slope = derivative(slack, x), derivative(gap, x)
        if rate is not None and slope is not None and not _unknowns(slope):
            with suppress(Unmet):
                is_right = laws.writer.expansion.shows(Assertion(("*", rate, slope), ">", 0))
                if is_right or fact.op == "==":
                    bound = ("-", ("/", substituted(gap, {x: 0}), slope))
                    yield laws.tidy(substituted(slack, {x: bound}))


def logarithms(laws: SumLaws, claim: Assertion) -> Iterator[Assertion]:
    """For a sum of w·log x, Jensen's inequality for 1/x. It bounds entropies and divergences."""
    for series in laws.typed([claim]):
        factors = series.body[1:] if _is(series.body, "*") else ()
        if len(logs := [x for x in factors if _is(x, "log")]) == 1:
            with suppress(Unmet):
                w, x = times(y for y in factors if y != logs[0]), logs[0][1]
                bodies = (laws.polynomial(series._replace(body=y)) for y in (w, ("/", w, x)))
                whole, inverse = (laws.closed(series._replace(body=as_term(p))) for p in bodies)
                least = ("*", whole, ("log", ("/", whole, inverse)))
                yield read_fact(str(Assertion(least, "<=", laws.closed(series))))


def _is(term: Term, operation: str) -> TypeGuard[tuple[Any, ...]]:
    return isinstance(term, tuple) and term[0] == operation


def products(laws: SumLaws, each: Sequence[SumAtPoint]) -> Iterator[tuple[SumAtPoint, Term, Term]]:
    """A sum of a, with terms b and c such that a² = b·c. Those are 1, or are summed too."""
    for over in dict.fromkeys(series.range for series in each):
        inner = laws.scope(over).expansion
        bodies = [series.body for series in each if series.range == over]
        sizes = [1, *(x for x in bodies if inner.shows(Assertion(x, ">=", 0)))][:_MOST_SIZES]
        for b, c in ((b, c) for i, b in enumerate(sizes) for c in sizes[i + 1 :]):
            with suppress(Unmet):
                root = as_term(inner.normal(("sqrt", ("*", b, c))))
                found = [x for x in bodies if not inner.normal(minus(("**", x, 2), ("*", b, c)))]
                yield from ((SumAtPoint(a, over), b, c) for a in found or [root])


def strengthened(laws: SumLaws, claim: Assertion) -> Iterator[Assertion]:
    """The claim with the last term of a telescope, if it may have dropped that, and the claim."""
    slack, last = claim.difference[0], []
    for x in sorted(symbols(slack)) if claim.op in ("<=", ">=") else ():
        series, slope = laws.series(x), derivative(slack, x)
        if series and slope is not None and (ends := laws.ends(series.range)):
            with suppress(Unmet):
                for m, c in (terms := laws.polynomial(series)).items():
                    if len(terms) > 1 and 1 in laws.offsets(series._replace(body=lone(m))):
                        last.append(times([slope, laws.at(as_term({m: c}), ends[1])]))
    with suppress(Unmet):
        if last and laws.writer.expansion.shows(Assertion(extra := laws.tidy(plus(last)), ">=", 0)):
            yield read_fact(str(Assertion(extra, "<=", slack)))
    yield claim


def inductions(laws: SumLaws, claim: Assertion) -> Iterator[tuple[Assertion, Term, Term]]:
    """A hypothesis with its first and last index, for each symbol of the upper limits.

    The point stands for the least of those limits, so that the step takes a term off every sum.
    """
    expansion = laws.writer.expansion
    sums = [opened(x) for x in having(INDEXED, within(claim.left, claim.right))]
    bound = {parts[2] for parts in sums}
    ranges = [ends for parts in sums if (ends := limits(parts[2], parts[3:]))]
    ranges = [ends for ends in ranges if bound.isdisjoint(within(ends[1]))]
    for size in dict.fromkeys(x for _, high in ranges for x in sorted(symbols(high))):
        own = [ends for ends in ranges if size in symbols(ends[1])]
        excess = min(int(expansion.normal(high).get((), 0)) for _, high in own)
        end, value = laws.tidy(plus([size, number(excess)])), plus([laws.point, number(-excess)])
        lows = [low for low, _ in own if within(low).isdisjoint([*bound, size])]
        starts = (laws.tidy(minus(low, k)) for k in (0, 1) for low in lows)
        for start in (x for x in starts if expansion.is_ordered(x, end) and not opened(size)):
            if all(expansion.is_ordered(low, plus([start, 1])) for low in lows):
                left, right = (put(side, {size: value}) for side in (claim.left, claim.right))
                yield read_fact(str(Assertion(left, claim.op, right))), start, end
                break
