"""Steps that first learn a fact about the functions in a goal: their order, or their wholeness."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

from boundcalc.certifier.draft import (
    Attempts,
    Draft,
    Inference,
    Show,
    Target,
    atoms_of,
    is_constant,
    nested_atoms,
    power_step,
    sides_of,
    written,
)
from boundcalc.certifier.lemmas import Citation, with_conditions
from boundcalc.checker.polynomials import ONE, Atom, add, as_term, scaled, single
from boundcalc.checker.terms import Assertion, Rejected, Term, minus, number, plus

_MOST_PAIRS = 8


def by_comparing(target: Target, show: Show) -> Attempts:
    """Two values of one increasing function are in the order of their arguments."""
    pairs = list(combinations((a for a in atoms_of(target.slack) if not is_constant(a)), 2))
    citations: list[Citation] = []
    for shift in (0, 1):
        if more := [citation for a, b in pairs for citation in _ordered(a, b, shift, target)]:
            citations += more
            yield partial(_after_citing, target, show, citations[:_MOST_PAIRS])


def _ordered(a: Atom, b: Atom, shift: int, target: Target) -> Iterator[Citation]:
    """With a `shift` of 1, a rounding is compared with the other plus 1."""
    steps = power_step(target.slack, a), power_step(target.slack, b)
    at: dict[str, Term] = {}
    if a.head == b.head and a.head in ("log", "exp", "ceiling", "floor"):
        lemma, u, v = f"{a.head} increases", a.args[0], b.args[0]
    elif max(steps) < 1 and "exp" not in (a.head, b.head):
        u, v = (atom.args[0] if atom.head == "sum" else single(atom) for atom in (a, b))
        lemma, at["k"] = "powers increase", number(min(steps))
    else:
        return
    for low, high in ((u, v), (v, u)) if not shift or a.head in ("ceiling", "floor") else ():
        seen = [target.draft.samples.signs(add(add(high, ONE, k), low, -1)) for k in (0, 1)]
        if {1} in seen and seen.index({1}) == shift:
            yield Citation(lemma, {"u": as_term(low), "v": as_term(add(high, ONE, shift)), **at})


def _after_citing(target: Target, show: Show, citations: Sequence[Citation]) -> Inference:
    draft = target.draft
    for citation in citations:
        with suppress(Rejected):
            draft = citation.cited(with_conditions(citation, draft, show, strict=False))
    if len(draft.given) == len(target.draft.given):
        raise Rejected("nothing new was learnt")
    return show(draft, target.claim).as_step(target.claim)


def by_whole_sides(target: Target, show: Show) -> Attempts:
    """Between whole numbers, u ≤ v follows from u < v + 1."""
    scale = math.lcm(*(c.denominator for c in target.slack.values()))
    u, v = map(as_term, sides_of(scaled(target.slack, scale)))
    rounds = any(atom.head in ("ceiling", "floor") for atom in atoms_of(target.slack))
    if rounds and not target.strict and target.draft.known.is_whole(plus([u, v])):
        yield partial(_by_strict_form, target, show, {"u": u, "v": plus([v, 1])})


def _by_strict_form(target: Target, show: Show, at: dict[str, Term]) -> Inference:
    draft = show(target.draft, Assertion(at["u"], "<", at["v"]))
    return draft.closed(target.claim, "lemma", lemma="whole numbers", at=written(at))


def by_whole_powers(target: Target, show: Show) -> Attempts:
    """If k = ⌈log_b w⌉, then bᵏ⁻¹ < w. If k = ⌊log_b w⌋, then w < bᵏ⁺¹. These are whole."""
    for atom in (a for a in nested_atoms(target.slack) if a.head in ("ceiling", "floor")):
        for log in (a for a in atoms_of(atom.args[0]) if a.head == "log" and is_constant(a)):
            known, b = target.draft.known, as_term(log.args[0])
            w = as_term(known.normal(("**", b, as_term(atom.args[0]))))
            if known.is_whole(b) and known.is_whole(w):
                yield partial(_by_whole_power, target, show, atom, b, w)


def _by_whole_power(target: Target, show: Show, k: Atom, b: Term, w: Term) -> Inference:
    is_ceiling = k.head == "ceiling"
    exponent = minus(k.term, 1) if is_ceiling else plus([k.term, 1])
    power = ("**", b, exponent)
    draft: Draft = show(target.draft, Assertion(exponent, ">=", 0))
    u, v = (power, w) if is_ceiling else (w, power)
    low, high = (power, minus(w, 1)) if is_ceiling else (plus([w, 1]), power)
    for citation, strict in (
        (Citation("exp increases", {"u": ("log", u), "v": ("log", v)}), True),
        (Citation("whole numbers", {"u": u, "v": v}), False),
        (Citation("log increases", {"u": low, "v": high}), False),
    ):
        draft = citation.cited(with_conditions(citation, draft, show, strict))
    return show(draft, target.claim).as_step(target.claim)
