"""Steps that use the bounds on kl(p, q), and the bounds on q that a limit on kl(p, q) gives.

They work on the terms as typed, since the normal form has kl written out wherever it can be.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import NamedTuple

from boundcalc.certifier.draft import Attempts, Draft, Inference, Show, Target, nested_atoms
from boundcalc.certifier.lemmas import Citation, with_conditions
from boundcalc.certifier.multipliers import Summand, by_multipliers
from boundcalc.certifier.splitting import by_cases
from boundcalc.checker.polynomials import as_term
from boundcalc.checker.terms import Assertion, Rejected, Term, minus, subterms, times, write


class _EntropyBound(NamedTuple):
    """`fact` compares `part` with `value`, and `shown` gives the draft that has the fact."""

    part: Term
    value: Term
    fact: Assertion
    shown: Callable[[Draft], Draft]


def by_entropy_bounds(target: Target, show: Show) -> Attempts:
    """The claim is a bound, or holds with the bound in the place of kl(p, q) or of q."""
    draft, claim = target.draft, target.claim
    limits = list(_limits(target))
    bounds = [*_on_entropy(claim, show), *(b for x in limits for b in _on_q(*x, draft, show))]
    if any(bound.fact in draft.given for bound in bounds):
        return
    yield from (partial(_at_once, target, bound) for bound in bounds if _is_like(target, bound))
    for p, q, _ in limits:
        if draft.known.signs(minus(p, q)) >= {-1, 1}:
            yield partial(by_cases, draft, claim, show, p, q)
    for bound in bounds:
        between = _with(claim, bound.part, bound.value)
        if between != claim and _seems_true(between, draft):
            yield partial(_by_way_of, target, show, bound, between)


def by_entropy_ends(target: Target, show: Show) -> Attempts:
    """kl(p, q) is written out in each of the cases p = 0, 0 < p < 1 and p = 1."""
    draft = target.draft
    for atom in [atom for atom in nested_atoms(target.slack) if atom.head == "kl"][:1]:
        p = as_term(atom.args[0])
        end, op = (1, "<") if draft.known.shows(Assertion(p, ">", 0)) else (0, ">")
        yield partial(by_cases, draft, target.claim, show, p, end, (op, "=="))


def _at_once(target: Target, bound: _EntropyBound) -> Inference:
    draft = bound.shown(target.draft)
    if draft.known.shows(target.claim):
        return draft.as_step(target.claim)
    return by_multipliers(replace(target, draft=draft), Summand.of(bound.fact, draft.known), 1)


def _by_way_of(target: Target, show: Show, bound: _EntropyBound, between: Assertion) -> Inference:
    others = tuple(fact for fact in target.draft.given if not _entropies(fact))
    draft = show(replace(bound.shown(target.draft), given=(*others, bound.fact)), between)
    at_0, at_1 = (_with(target.claim, bound.part, x).difference[0] for x in (0, 1))
    with suppress(Rejected):  # It serves if the claim is linear in the part.
        slope = minus(at_1, at_0) if bound.fact.right == bound.part else minus(at_0, at_1)
        gain = times([as_term(draft.known.normal(slope)), bound.fact.difference[0]])
        return draft.closed(target.claim, "sum", terms=[write(between.difference[0]), write(gain)])
    return show(draft, target.claim).as_step(target.claim)


def _on_entropy(claim: Assertion, show: Show) -> Iterator[_EntropyBound]:
    found, cited = _entropies(claim), []
    for (p, q), (r, s) in permutations(found, 2):
        if p == r:
            cited.append((p, q, Citation("kl is monotone in q", {"u": p, "v": q, "k": s})))
        elif q == s:
            cited.append((p, q, Citation("kl is monotone in p", {"u": r, "v": p, "k": q})))
    for p, q in found:
        for lemma in ("Pinsker", "refined Pinsker", "Bernstein's bound", "chi-square bound"):
            cited.append((p, q, Citation(lemma, {"u": p, "v": q})))
    for p, q, citation in cited:
        low, _, high = fact = citation.holds
        part = ("kl", p, q)
        yield _EntropyBound(
            part, high if low == part else low, fact, partial(_cite, citation, show)
        )


def _on_q(p: Term, q: Term, c: Term, draft: Draft, show: Show) -> Iterator[_EntropyBound]:
    """Where kl(p, q) ≤ c. Those from (p − q)² ≤ 2wc need the order of p and q."""
    inverse = Citation("inverse of kl", {"u": p, "v": q, "k": c})
    yield _EntropyBound(q, inverse.holds.right, inverse.holds, partial(_cite, inverse, show))
    for low, high in ((p, q), (q, p)):
        if not draft.known.shows(Assertion(low, "<=", high)):
            continue
        for lemma, scale in (("Pinsker", ("/", 1, 2)), ("refined Pinsker", ("*", 2, high))):
            gap, root = minus(high, low), ("sqrt", ("*", scale, c))
            square = Citation(lemma, {"u": p, "v": q})
            roots = Citation("roots increase", {"u": gap, "v": root, "k": 2})
            shown = partial(_by_roots, square, roots, scale, c, show)
            yield _EntropyBound(q, ("+", p, root if high == q else ("-", root)), roots.holds, shown)


def _by_roots(
    square: Citation, roots: Citation, scale: Term, c: Term, show: Show, draft: Draft
) -> Draft:
    room = Assertion(square.holds.right, "<=", c)
    draft = square.cited(show(draft, room))
    squared = Assertion(("**", roots.at["u"], 2), "<=", ("*", scale, c))
    terms = [write(times([scale, fact.difference[0]])) for fact in (square.holds, room)]
    return _cite(roots, show, draft.having(draft.opened().closed(squared, "sum", terms=terms)))


def _cite(citation: Citation, show: Show, draft: Draft) -> Draft:
    return citation.cited(with_conditions(citation, draft, show, strict=False))


def _limits(target: Target) -> Iterator[tuple[Term, Term, Term]]:
    """(p, q, c) with kl(p, q) ≤ c: from a fact that is linear in it, or else c is kl itself."""
    known = target.draft.known
    for p, q in _entropies(target.claim):
        if not _is_linear(target.claim, ("kl", p, q), target.draft):
            yield p, q, ("kl", p, q)
    for fact in target.draft.given:
        for p, q in _entropies(fact):
            at_0, at_1 = (_with(fact, ("kl", p, q), x).difference[0] for x in (0, 1))
            if (
                fact.left == ("kl", p, q)
                and fact.op[0] in "<="
                and not _entropies(fact._replace(left=0))
            ):
                yield p, q, fact.right
            elif _is_linear(fact, ("kl", p, q), target.draft):
                with suppress(Rejected):
                    if known.shows(Assertion(at_1, "<", at_0)):
                        yield p, q, as_term(known.normal(("/", at_0, minus(at_0, at_1))))


def _is_linear(fact: Assertion, part: Term, draft: Draft) -> bool:
    a, b, c = (_with(fact, part, x).difference[0] for x in (1, 2, 3))
    with suppress(Rejected):
        return not draft.known.normal(minus(minus(c, b), minus(b, a)))
    return False


def _is_like(target: Target, bound: _EntropyBound) -> bool:
    """Whether each term of the bound is in the claim too, but for its coefficient."""
    with suppress(Rejected):
        return target.draft.known.normal(bound.fact.difference[0]).keys() <= target.slack.keys()
    return False


def _seems_true(fact: Assertion, draft: Draft) -> bool:
    with suppress(Rejected):
        return -1 not in draft.samples.signs(draft.known.normal(fact.difference[0]))
    return False


def _entropies(fact: Assertion) -> list[tuple[Term, Term]]:
    parts = dict.fromkeys(subterms(fact.difference[0]))
    return [part[1:] for part in parts if isinstance(part, tuple) and part[0] == "kl"]


def _with(fact: Assertion, old: Term, new: Term) -> Assertion:
    """With `new` in the place of `old`, but not inside a kl."""

    def changed(term: Term) -> Term:
        if term == old or not isinstance(term, tuple) or term[0] == "kl":
            return new if term == old else term
        return (term[0], *map(changed, term[1:]))

    return Assertion(changed(fact.left), fact.op, changed(fact.right))
