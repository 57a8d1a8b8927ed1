"""A search that goes deep along the plainest derivative, as one would in a course on calculus.

It tries few moves at each goal. Once a move that loses nothing applies, it tries no other.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from boundcalc.certifier import algebra, comparisons, entropy, functions, gamma, splitting
from boundcalc.certifier.draft import (
    Attempts,
    Show,
    Target,
    atoms_of,
    holds_functions,
    is_transcendental,
)
from boundcalc.certifier.jensen import by_jensen, by_tangents, by_tangents_at_one
from boundcalc.certifier.pieces import by_cells, by_cutting
from boundcalc.certifier.pool import by_facts
from boundcalc.certifier.search import Move, RuleSearch
from boundcalc.certifier.sections import difficulty
from boundcalc.certifier.slopes import by_concavity, by_mean_value, by_two_points
from boundcalc.checker.terms import Rejected

_SHORT = 4  # Terms.


def _by_one_lemma(target: Target, show: Show) -> Attempts:
    if len(target.slack) <= _SHORT:
        yield from functions.by_bounding(target, show, at_sight=True)


# The moves that lose nothing.
_UNFOLDING: list[Move] = [
    splitting.by_zero_base,
    entropy.by_entropy_ends,
    splitting.by_bounded_sizes,
    splitting.by_corners,
    partial(functions.by_undoing_logarithms, is_all=True),
]
_FACTORING: list[Move] = [algebra.by_cancelling, algebra.by_factorising]
# The others, with the number of guesses that each counts as.
_ALGEBRA: list[tuple[Move, int]] = [
    (algebra.by_groups, 0),
    (functions.by_two_exponentials, 1),
    (splitting.by_contraposition, 1),
    (functions.by_powers, 0),
    (algebra.by_completing_the_square, 0),
    (partial(by_facts, rounds=2), 2),
    (algebra.by_expansion, 2),
    (comparisons.by_comparing, 2),
    (partial(by_mean_value, tight=True), 1),
    (partial(by_cells, is_short=True), 2),
    (partial(by_cells, is_short=False), 2),
    (by_cutting, 1),
    (partial(by_mean_value, tight=False), 2),
]
_CALCULUS: list[tuple[Move, int]] = [
    (partial(by_cells, is_short=True), 2),
    (algebra.by_groups, 0),
    (functions.by_two_exponentials, 1),
    (_by_one_lemma, 2),
    (functions.by_larger_power, 1),
    (partial(by_concavity, tight=True), 2),
    (partial(by_mean_value, tight=True), 1),
    (partial(by_concavity, tight=False), 2),
    (partial(functions.by_undoing_logarithms, is_all=False), 2),
    (partial(by_cells, is_short=False), 2),
    (by_cutting, 1),
    (partial(by_facts, rounds=1), 0),
    (partial(by_mean_value, tight=False, simplifying=True), 1),
    (functions.by_bounding, 2),
    (partial(by_mean_value, tight=False, simplifying=False), 2),
    (functions.by_powers, 2),
    (functions.by_logarithms, 2),
    (comparisons.by_comparing, 2),
    (splitting.by_contraposition, 1),
]


class CalculusSearch(RuleSearch):
    most_nesting, unpruned, share = 40, 0, 0.8

    def moves(self, target: Target, show: Show) -> Iterator[tuple[Move, int]]:
        yield entropy.by_entropy_bounds, 2
        yield gamma.by_gamma_bounds, 0
        is_algebra = not difficulty(target.slack)
        if is_algebra or _is_assumed(target):
            yield partial(by_facts, rounds=1), 0
        yield from () if is_algebra else [(by_tangents, 2), (by_tangents_at_one, 2)]
        yield splitting.by_substitution, 0
        if not is_algebra and _first_of([splitting.by_substitution], target, show):
            return
        yield functions.by_same_function, 0
        if move := _first_of(_UNFOLDING, target, show):
            yield from ((move, 0), (splitting.by_contraposition, 1))
            return
        if not is_algebra:
            yield from ((by_jensen, 2), (by_two_points, 2))
            if any(a.head == "sum" and holds_functions(a) for a in atoms_of(target.slack)):
                yield functions.by_powers, 1
        if move := _first_of(_FACTORING, target, show):
            if not is_algebra:  # Clearing denominators can bury a plain derivative.
                yield partial(by_mean_value, simplifying=True, tight=True), 1
            yield from ((move, 0), (splitting.by_contraposition, 1))
        else:
            yield from _ALGEBRA if is_algebra else _CALCULUS


def _is_assumed(target: Target) -> bool:
    """Whether each of its functions stands in a fact too."""
    known, wanted = target.draft.known, filter(is_transcendental, atoms_of(target.slack))
    with suppress(Rejected):
        facts = [known.normal(fact.difference[0]) for fact in target.draft.given]
        return set(wanted) <= set(atoms_of(*facts))
    return False


def _first_of(moves: list[Move], target: Target, show: Show) -> Move | None:
    for move in moves:
        with suppress(Rejected):
            if any(move(target, show)):
                return move
    return None
