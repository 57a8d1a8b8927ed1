"""Jensen's inequality for the logarithm of a sum, with the weights that the goal asks for."""

from functools import partial

from boundcalc.certifier.draft import (
    Attempts,
    Draft,
    Show,
    Target,
    atoms_of,
    collected_by,
    is_transcendental,
    names_in,
    nested_atoms,
)
from boundcalc.certifier.functions import by_citing
from boundcalc.certifier.lemmas import Citation
from boundcalc.certifier.sections import rate_of
from boundcalc.checker.polynomials import ONE, Atom, Polynomial, add, as_term, scaled
from boundcalc.checker.terms import times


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
        rest, cited = target.slack, []
        for part, share in shares if shares[1:] else ():
            u = ("/", as_term(part), times([as_term(share), total.term]))
            scale = ring.multiply(size, share)
            cited.append((scale, Citation("tangent of log", {"u": u})))
            rest = add(
                rest, ring.multiply(scale, draft.hoping(cited[-1][1].holds.difference[0])), -1
            )
        if cited and -1 not in draft.samples.signs(rest := ring.expanded(ring.factored(rest))):
            yield partial(by_citing, target, show, cited, rest)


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
