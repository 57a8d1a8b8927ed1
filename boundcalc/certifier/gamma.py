"""Steps that put a bound from a lemma in the place of Γ, or of its logarithm.

The normal form has factorials and binomial coefficients in terms of Γ, with Γ(u + 1) = uΓ(u) used.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import permutations

from boundcalc.certifier.draft import (
    Attempts,
    Inference,
    Show,
    Target,
    collected_by,
    is_constant,
    nested_atoms,
)
from boundcalc.certifier.functions import by_citing, by_taking_logarithms
from boundcalc.certifier.lemmas import Citation, with_conditions
from boundcalc.checker.lemmas import LEMMAS
from boundcalc.checker.polynomials import Atom, Polynomial, add, as_term, merged, rational, scaled
from boundcalc.checker.terms import Rejected, Term, minus, number, plus, read_fact, subterms

_STIRLING = "Stirling from below", "Stirling from 1 on", "Robbins from above", "Robbins from below"
_HALF = number(Fraction(1, 2))


def by_gamma_bounds(target: Target, show: Show) -> Attempts:
    """Each step leaves fewer Γ's. Products are compared by their logarithms."""
    slack, draft = target.slack, target.draft
    if not (present := _gammas(slack)):
        return
    groups = collected_by(slack, _is_gamma)
    if len(groups) == 2 and not any(_gammas(a) for a in groups.values()):
        sides = ({merged(m, key): c for m, c in a.items()} for key, a in groups.items())
        for u, v in permutations(sides):
            if draft.samples.side(u) == -1 and draft.samples.side(v) == 1:
                low, high = as_term(scaled(u, -1)), as_term(v)
                yield partial(by_taking_logarithms, target, show, low, high)
                return
    for citation in filter(partial(_seems_to_apply, target), _citations(target, present)):
        low, _, high = citation.holds
        for used in (Citation("log increases", {"u": low, "v": high}), citation):
            with suppress(Rejected):
                gap = draft.hoping(used.holds.difference[0])
                scale = _cancelling(target, gap)
                rest = add(slack, draft.ring.multiply(scale, gap), -1)
                is_progress = set(_gammas(rest)) < set(present)
                if is_progress and not any(-1 in draft.samples.signs(p) for p in (scale, rest)):
                    yield partial(_by_bound, target, show, citation, (scale, used), rest)


def _by_bound(
    target: Target, show: Show, lemma: Citation, used: tuple[Polynomial, Citation], rest: Polynomial
) -> Inference:
    draft = lemma.cited(with_conditions(lemma, target.draft, show, strict=False))
    return by_citing(replace(target, draft=draft), show, [used], rest)


def _citations(target: Target, present: list[Atom]) -> Iterator[Citation]:
    known, statement = target.draft.known, target.draft.statement
    for part in dict.fromkeys(subterms(statement.claim.difference[0])):
        match part:
            case ("binomial", n, k):
                for few in (k, minus(n, k)):
                    yield Citation("binomial from below", {"u": n, "k": few})
                    yield Citation("binomial from above", {"u": n, "k": few})
                for p in (_HALF, ("/", k, n), *statement.domains):
                    yield Citation("binomial theorem", {"u": n, "k": k, "v": p})
    args: list[Term] = [as_term(atom.args[0]) for atom in present]
    for u, v in permutations(args, 2):
        gap = rational(known.normal(minus(v, u)))
        if gap is None:
            yield Citation("Gamma increases", {"u": plus([u, 1]), "v": plus([v, 1])})
            yield Citation("Gamma increases", {"u": u, "v": v})
            yield Citation("Gamma is log-convex", {"u": u, "v": v, "k": _HALF})
        else:  # Some v + j lies between u and u + 1.
            yield Citation("Gamma is log-convex", {"u": u, "v": plus([u, 1]), "k": number(gap % 1)})
    for u in args:  # Against Γ(2) = 1.
        yield from (Citation("Gamma increases", {"u": 2, "v": v}) for v in (plus([u, 1]), u))
    yield from (Citation(lemma, {"u": u}) for u in args for lemma in _STIRLING)


def _seems_to_apply(target: Target, citation: Citation) -> bool:
    draft = target.draft
    needs = (read_fact(text).at(citation.at) for text in LEMMAS[citation.lemma].given)
    with suppress(Rejected):
        return not any(-1 in draft.samples.signs(draft.hoping(x.difference[0])) for x in needs)
    return False


def _cancelling(target: Target, gap: Polynomial) -> Polynomial:
    """The multiple of `gap` that has a term with Γ in common with the claim."""
    ours, theirs = (collected_by(p, _holds_gamma) for p in (target.slack, gap))
    for key in sorted(key for key in theirs if key and key in ours):
        return target.draft.known.normal(("/", as_term(ours[key]), as_term(theirs[key])))
    raise Rejected("the lemma speaks of other terms")


def _is_gamma(atom: Atom) -> bool:
    return atom.head == "Gamma" and not is_constant(atom)


def _holds_gamma(atom: Atom) -> bool:
    return _is_gamma(atom) or any(map(_gammas, atom.args))


def _gammas(p: Polynomial) -> list[Atom]:
    return list(filter(_is_gamma, nested_atoms(p)))
