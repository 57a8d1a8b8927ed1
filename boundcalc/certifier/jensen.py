"""Jensen's inequality: a tangent for each term, all at the point where the goal is tight."""

from functools import partial

from boundcalc.certifier.draft import (
    Attempts,
    Draft,
    Show,
    Target,
    atoms_of,
    collected_by,
    is_exponential,
    is_transcendental,
    names_in,
    nested_atoms,
    unit,
)
from boundcalc.certifier.functions import by_citing, logarithms
from boundcalc.certifier.lemmas import Citation, bernoulli
from boundcalc.certifier.sections import difficulty, rate_of
from boundcalc.checker.polynomials import ONE, Atom, Polynomial, add, as_term, merged, scaled
from boundcalc.checker.terms import times


def by_tangents(target: Target, show: Show) -> Attempts:
    """One term stands against several powers or exponentials. Each has a tangent at that term."""
    draft, slack = target.draft, target.slack
    groups = collected_by(slack, is_exponential)
    sides = {key: draft.samples.side(a) for key, a in groups.items()}
    for turn in (-1, 1) if len(groups) > 2 and all(sides.values()) else ():
        lone = [key for key in groups if sides[key] == turn]
        if len(lone) != 1 or (not lone[0] and len(groups[()]) > 1):
            continue
        base = lone[0] or next(iter(groups[()]))
        for is_power in (True, False) if turn == -1 else (True,):
            cited = []
            for key in (key for key in groups if key != lone[0]):
                u = as_term(draft.hoping(("log", as_term(unit(merged(key, base, -1))))))
                ways = (
                    bernoulli(u, turn, draft)
                    if is_power
                    else [Citation("tangent of exp", {"u": u})]
                )
                scale = draft.ring.product(groups[key], unit(base, -turn))
                cited += [(scale, citation) for citation in ways][:1]
            if len(cited) == len(groups) - 1:
                yield from _citing(target, show, cited)


def by_tangents_at_one(target: Target, show: Show) -> Attempts:
    """Each term a·log(v/u) has its tangent where u = v, as in Gibbs' inequality."""
    cited = []
    for a, u, v in logarithms(target.slack):
        if turn := target.draft.samples.side(a):
            ratio = ("/", u, v) if turn == 1 else ("/", v, u)
            cited.append((scaled(a, turn), Citation("tangent of log", {"u": ratio})))
    yield from _citing(target, show, cited) if cited[1:] else ()


def _citing(target: Target, show: Show, cited: list[tuple[Polynomial, Citation]]) -> Attempts:
    """If what the lemmas leave over seems to be 0, or is plainer and seems to be positive."""
    draft, ring, rest = target.draft, target.draft.ring, target.slack
    for scale, citation in cited:
        rest = add(rest, ring.multiply(scale, draft.hoping(citation.holds.difference[0])), -1)
    rest = rest if ring.factored(rest) else {}
    signs = draft.samples.signs(rest)
    if not signs or (signs == {1} and difficulty(rest) < difficulty(target.slack)):
        yield partial(by_citing, target, show, cited, rest)


def by_jensen(target: Target, show: Show) -> Attempts:
    """log Σ sᵢ ≥ Σ θᵢ·log(sᵢ/θᵢ) where Σ θᵢ = 1: a tangent of log for each term.

    The weight θᵢ is the one that cancels a symbol of sᵢ from the rest of the goal.
    """
    draft, ring = target.draft, target.draft.ring
    for log in (atom for atom in atoms_of(target.slack) if atom.head == "log"):
        (total,), groups = atoms_of(log.args[0]), collected_by(target.slack, log.__eq__)
        size = groups.get(((log, 1),), {})
        if total.head != "sum" or len(groups) != 2 or draft.samples.signs(size) != {1}:
            continue
        shares = _shares(total.args[0], size, groups.get((), {}), draft)
        cited = []
        for part, share in shares:
            u = ("/", as_term(part), times([as_term(share), total.term]))
            cited.append((ring.multiply(size, share), Citation("tangent of log", {"u": u})))
        yield from _citing(target, show, cited) if cited[1:] else ()


def _shares(
    total: Polynomial, size: Polynomial, others: Polynomial, draft: Draft
) -> list[tuple[Polynomial, Polynomial]]:
    """The parts of the sum in size·log(total) + others, with weights that add up to 1."""
    found, left, unspent = [], total, ONE
    for x in (atom for atom in nested_atoms(total) if atom.head == "symbol"):
        part = _with(x, total)
        if not part or part == total or not part.keys() <= left.keys():
            continue
        above = times([as_term(scaled(rate_of(others, x, draft), -1)), as_term(part)])
        below = times([as_term(size), as_term(rate_of(part, x, draft))])
        share = draft.ring.divided(draft.hoping(("/", above, below)))
        is_plain = not _with(x, share) and not any(map(is_transcendental, nested_atoms(share)))
        if is_plain and draft.samples.signs(share) == {1}:
            found.append((part, share))
            left, unspent = add(left, part, -1), add(unspent, share, -1)
    if left and draft.samples.signs(unspent) == {1}:
        return [*found, (left, unspent)]
    return found if not left and not draft.ring.factored(unspent) else []


def _with(x: Atom, p: Polynomial) -> Polynomial:
    return {m: c for m, c in p.items() if any(names_in(x) <= names_in(atom) for atom, _ in m)}
