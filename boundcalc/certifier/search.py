"""The order in which the checker's rules are tried, by iterative deepening."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from boundcalc.certifier import algebra, comparisons, entropy, functions, gamma, splitting
from boundcalc.certifier.cells import by_intervals
from boundcalc.certifier.draft import (
    Attempts,
    Draft,
    Inference,
    Show,
    Target,
    atoms_of,
    is_constant,
    nested_atoms,
)
from boundcalc.certifier.pool import by_facts
from boundcalc.certifier.slopes import by_mean_value
from boundcalc.checker.context import Unmet
from boundcalc.checker.polynomials import Ring, as_term
from boundcalc.checker.terms import Assertion, Rejected, Term

Move = Callable[[Target, Show], Attempts]

# Each way to go on, and the number of guesses that it counts as. Those that count as none lose
# nothing, or are cheap.
_AFTER_CANCELLING: list[tuple[Move, int]] = [
    (splitting.by_corners, 1),
    (comparisons.by_whole_powers, 1),
    (partial(by_facts, rounds=2), 1),
    (partial(by_intervals, most_cells=8), 1),
]
_MOVES: list[tuple[Move, int]] = [
    (algebra.by_groups, 0),
    (splitting.by_corners, 0),
    (partial(functions.by_undoing_logarithms, is_all=True), 0),
    (functions.by_powers, 0),
    (algebra.by_factorising, 0),
    (algebra.by_completing_the_square, 0),
    (comparisons.by_whole_sides, 0),
    (comparisons.by_comparing, 1),
    (functions.by_bounding, 1),
    (comparisons.by_whole_powers, 1),
    (partial(by_mean_value, simplifying=True), 1),
    (partial(functions.by_undoing_logarithms, is_all=False), 1),
    (functions.by_logarithms, 1),
    (algebra.by_expansion, 1),
    (partial(by_facts, rounds=2), 1),
    (partial(by_mean_value, simplifying=False), 1),
    (splitting.by_contradiction, 1),
    (partial(by_intervals, most_cells=60), 2),
    (partial(by_facts, rounds=3), 3),
]


class RuleSearch:
    """`depth` is the number of guesses, one inside the other, that a proof may make."""

    most_nesting = 14  # Steps, one inside the other.
    unpruned = 1  # The steps from the top that are tried even if a sample speaks against them.
    share = 0.5  # Of the work that is left, for a single guess. A costlier one gets half.

    def __init__(self) -> None:
        self._failed: dict[object, int] = {}
        self._nesting = 0

    def deepening(self, draft: Draft, claim: Assertion, most: int, least: int = 1) -> Draft:
        for depth in range(least, most):
            with suppress(Rejected):
                return self.show(draft, claim, depth)
        return self.show(draft, claim, most)

    def show(self, draft: Draft, claim: Assertion, depth: int) -> Draft:
        """The draft with the premises after which the claim is seen to hold."""
        try:
            draft = self.valued(draft, claim.difference[0], depth)
        except Rejected:
            draft.ring.spend(20)
            return draft.having(self._first(self._at_faces(draft.opened(), claim, depth), draft))
        if draft.known.shows(claim):
            return (
                draft if isinstance(claim.left, str) and claim.right == 0 else draft.noting(claim)
            )
        return draft.having(self._step(draft.opened(), claim, depth))

    def valued(self, draft: Draft, term: Term, depth: int) -> Draft:
        """The draft with the premises after which the term is seen to have a value."""
        met = set()
        while unmet := unmet_by(term, draft):
            if unmet.need in met:
                raise unmet
            met.add(unmet.need)
            draft = self.show(draft, unmet.need, depth)
        return draft

    def _at_faces(self, draft: Draft, claim: Assertion, depth: int) -> Attempts:
        show = partial(self.show, depth=depth)
        yield from splitting.by_equation(draft, claim, show, only_cases=True)
        yield from splitting.by_faces(draft, claim, show)

    def _step(self, draft: Draft, claim: Assertion, depth: int) -> Inference:
        slack = draft.known.normal(claim.difference[0])
        if claim.op in ("==", "!="):
            is_less = claim.op == "!=" and draft.samples.side(slack) == -1
            for op in ("<=", ">=") if claim.op == "==" else ("<" if is_less else ">",):
                draft = self.show(draft, claim._replace(op=op), depth)
            return draft.closed(claim, "signs")
        if any(atom.head == "sum" for atom in nested_atoms(slack)):
            with suppress(Rejected):  # A sign that was seen in a sum may be lost as it is expanded.
                draft = self.valued(draft, as_term(slack), min(depth, 1))
        place = draft.samples.hypotheses, len(draft.given)
        key = place, frozenset(slack.items()), claim.difference[1]
        if self._failed.get(key, -1) >= depth or self._nesting > self.most_nesting:
            raise Rejected("it has been tried")
        before, self._failed[key] = self._failed.get(key, -1), depth  # Nor may it rest on itself.
        self._nesting += 1
        try:
            step = self._first(self._attempts(Target(claim, slack, draft), depth), draft)
        finally:
            self._nesting -= 1
        self._failed[key] = before
        return step

    def _first(self, attempts: Attempts, draft: Draft) -> Inference:
        for attempt in attempts:
            with suppress(Rejected):
                return attempt()
            draft.ring.spend(0)
        raise Rejected("no rule gives it")

    def _attempts(self, target: Target, depth: int) -> Attempts:
        draft, claim, show = target.draft, target.claim, partial(self.show, depth=depth)
        if all(map(is_constant, atoms_of(target.slack))):
            yield from by_intervals(target, show, 1)
        if self._nesting > self.unpruned and -1 in draft.samples.signs(target.slack):
            return
        for move, cost in self.moves(target, show):
            if cost <= depth:
                with suppress(Rejected):
                    for attempt in move(target, partial(self.show, depth=depth - cost)):
                        yield (
                            partial(self._on_share, attempt, draft.ring, cost) if cost else attempt
                        )
        yield from splitting.by_faces(draft, claim, show)

    def moves(self, target: Target, show: Show) -> Iterator[tuple[Move, int]]:
        yield partial(by_facts, rounds=1), 0
        yield splitting.by_substitution, 0
        yield functions.by_same_function, 0
        yield splitting.by_zero_base, 0
        yield from ((entropy.by_entropy_bounds, 0), (entropy.by_entropy_ends, 1))
        yield gamma.by_gamma_bounds, 0
        cancels = any(algebra.by_cancelling(target, show))
        if cancels:
            yield algebra.by_cancelling, 0
        yield from _AFTER_CANCELLING if cancels and len(target.slack) > 1 else _MOVES

    def _on_share(self, attempt: Callable[[], Inference], ring: Ring, cost: int) -> Inference:
        """With a share of the work that is left, so that a wrong guess does not starve others."""
        kept = int(ring.work * (1 - self.share if cost == 1 else 0.5))
        ring.work -= kept
        try:
            return attempt()
        finally:
            ring.work += kept


def unmet_by(term: Term, draft: Draft) -> Unmet | None:
    """The first condition for the term to have a value that is not seen to hold."""
    try:
        if not draft.known.is_empty:
            draft.known.normal(term)
    except Unmet as unmet:
        return unmet
    return None
