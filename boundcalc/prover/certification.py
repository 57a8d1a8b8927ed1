"""From the search's proof to one that the checker replays.

The search's steps are only a plan. Each is put in the checker's rules, with the steps below it as
premises if it needs them. What is left over is a gap: a step that is marked as trusted, or one that
the checker will reject.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from boundcalc.certifier import CalculusSearch, Draft, Inference, RuledProof, RuleSearch, splitting
from boundcalc.certifier.cells import subdivided, with_tails
from boundcalc.certifier.draft import Show, collected_by, is_constant, nested_atoms
from boundcalc.certifier.search import unmet_by
from boundcalc.checker import TRUSTED, Ruling
from boundcalc.checker.calculus import range_of
from boundcalc.checker.context import Unmet
from boundcalc.checker.polynomials import Ring, as_term
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Assertion, Rejected, Term, subterms, symbols
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, substitute
from boundcalc.expr.relation import symbols_of
from boundcalc.facts import Assumptions
from boundcalc.facts.decisions import satisfy
from boundcalc.prover.goal import ALGEBRA, CELLS, ENGINE, SOLVER, Goal, Step, inequalities
from boundcalc.prover.posing import PosedClaim
from boundcalc.syntax.translation import assertion_of

Limits = tuple[int, ...]  # The work in the checker's units; the last and first depth of guesses.

GLANCE, SEARCH, _LAST = (30_000, 1), (80_000, 3), (250_000, 4)
_DEEP = 9, 9  # For the search that follows derivatives.
_PLAIN, _ALGEBRA, _CALCULUS = (5_000, 1), (120_000, *_DEEP), (200_000, *_DEEP)
_PEEK, _TAIL = (6_000, 1), (50_000, 2, 2)
_ALL_SEARCHES = 800_000
_BOOKKEEPING = 1_500_000
_MOST_CELLS = 3000
_FINE = 1024  # Bits.

_T = TypeVar("_T")
_PAST_LIMITS = Rejected, RecursionError
_READING = "sympy's simplification of the formulas"
_VALUES = "the search and sympy, which took the formulas to have values"


def unaided(typed: dict[str, Any], claim: Relation | None, *searches: Limits) -> RuledProof | None:
    """A checked proof, if one of these searches in the checker's rules gives one without a plan.

    It must also be seen to prove `claim`, which is the form that the answer shows, and not for
    want of points. With no `claim` it is a part of a larger proof, and may have no points.
    """
    start = None
    for limits in searches:
        with suppress(*_PAST_LIMITS):
            start = start or Draft.of(Proposition.read(typed), Ring(limits[0]))
            start.ring.work, wanted = limits[0], start.statement.claim
            draft = _found(start, wanted, limits)
            draft.ring.work = _BOOKKEEPING
            if claim and (draft.known.is_empty or not draft.known.shows(assertion_of(claim))):
                return None
            found = RuledProof.of(typed, draft.as_step(wanted))
            if found.ruling.status == "checked":
                return found
    return None


def _found(draft: Draft, claim: Assertion, limits: Limits) -> Draft:
    search = CalculusSearch() if limits[1:] == _DEEP else RuleSearch()
    return search.deepening(draft, claim, *limits[1:])


def first_searches(typed: dict[str, Any]) -> list[Limits]:
    """Those that come before a plan. Derivatives get longer where z3 is of little use."""
    with suppress(*_PAST_LIMITS):
        statement = Proposition.read(typed)
        facts = statement.claim, *statement.assume
        parts = [part for fact in facts for part in subterms(fact.difference[0])]
        if not any(isinstance(part, tuple) and part[0] in ("ceiling", "floor") for part in parts):
            return [_PLAIN, _CALCULUS if any(map(_is_function, parts)) else _ALGEBRA, GLANCE]
    return [GLANCE]


def _is_function(term: Term) -> bool:
    match term:
        case ("**", _, k):
            return bool(symbols(k))
        case ("log" | "exp" | "sinh" | "cosh" | "tanh" | "kl", *args):
            return bool(symbols(*args))
        case ("Gamma" | "factorial" | "binomial", *args):
            return bool(symbols(*args))
    return False


def following(typed: dict[str, Any], plan: Step, region: Assumptions) -> RuledProof | None:
    """The checker's ruling on a proof by this plan. None if that is past its limits.

    It is rejected, however large, if a step fails at a sample.
    """
    guide = _Guide(is_signed(plan, region))
    with suppress(*_PAST_LIMITS):
        statement = Proposition.read(typed)
        outline = Step(plan.claim, "simplifying", (plan,), rests_on=_READING)
        start = Draft.of(statement, Ring(_BOOKKEEPING))
        try:
            step = guide.follow(start, statement.claim, outline, region).as_step(statement.claim)
        except Rejected:
            start.ring.work = _BOOKKEEPING
            on = _solver(replace(plan, steps=()), region) if guide.is_wary else ENGINE
            step = guide.gap(start, statement.claim, plan.by, on)
        found = RuledProof.of(typed, step)
        if not found.ruling.is_too_large:
            return found
    if guide.refuted is None:
        return None
    ruling = Ruling("rejected", step={"claim": str(guide.refuted)}, reason="it fails at a sample")
    return RuledProof(typed, {}, ruling)


def is_signed(plan: Step, region: Assumptions) -> bool:
    """Whether the search met a symbol that is not positive. Then only z3 may vouch for a step."""
    is_real = not all(x.is_nonnegative for x in symbols_of(*region.assume))
    return is_real or not all(x.is_positive for x in symbols_of(plan.claim))


def is_confirmed(claim: Relation, region: Assumptions) -> bool:
    """Whether z3 shows the claim. A symbol that a case has made positive may be 0 again."""
    weakest = {x.name: x for x in symbols_of(claim, *region.assume) if not x.is_positive}
    with suppress(BoundcalcError):
        known = replace(region, assume=tuple(substitute(r, weakest) for r in region.assume))
        goals = (Goal.of(half, known) for half in inequalities(substitute(claim, weakest)))
        return all(satisfy(known, goal.negation).lemmas is not None for goal in goals)
    return False


class _Guide:
    def __init__(self, is_wary: bool) -> None:
        self.is_wary = is_wary  # Whether it takes no step on the word of the search alone.
        self.refuted: Assertion | None = None  # A step that fails at a sample.
        self._work = _ALL_SEARCHES
        self._tried: set[object] = set()

    def follow(self, draft: Draft, claim: Assertion, plan: Step, region: Assumptions) -> Draft:
        """The draft with the premises after which the claim is a fact."""
        if plan.steps and (found := self._search(draft, claim, _PEEK)):
            return found
        if unmet := unmet_by(claim.difference[0], draft):
            then = partial(self.follow, plan=plan, region=region)
            return self._with_value(draft, claim, unmet, then, region)
        covered = self._cover(draft.opened(), claim, plan, plan.steps, region)
        if not covered.premises:
            return draft
        step = covered.as_step(claim)
        # A search that ignores the plan may get round a gap, from just above it or from the top.
        has_gap = _has_gap(step) if plan.rests_on == _READING else any(map(_is_gap, step.premises))
        if has_gap and (found := self._search(draft, claim, SEARCH)):
            return found
        return draft.having(step)

    def _with_value(
        self, draft: Draft, claim: Assertion, unmet: Unmet, then: Show, region: Assumptions
    ) -> Draft:
        if found := self._search(draft, unmet.need, SEARCH):
            return then(found, claim)

        def show(case: Draft, wanted: Assertion) -> Draft:
            return (wanted != claim and self._search(case, wanted, SEARCH)) or then(case, wanted)

        for split in splitting.by_faces(draft.opened(), claim, show):
            return draft.having(split())
        if unmet.is_necessary and unmet.need not in draft.given:
            on = SOLVER if self.is_wary and _has_value(unmet.need, draft, region) else _VALUES
            return then(draft.having(self.gap(draft.opened(), unmet.need, "domains", on)), claim)
        return draft.having(self.gap(draft.opened(), claim, "domains", _VALUES))

    def _cover(
        self, draft: Draft, claim: Assertion, plan: Step, parts: Sequence[Step], region: Assumptions
    ) -> Draft:
        """Use the parts that apply here, and split into cases for the others."""
        pending, hypotheses = [], []
        for part in parts if plan.is_local else ():
            where = [fact for fact in map(assertion_of, part.where) if not _is_seen(fact, draft)]
            if not where:
                inside = region.where(*part.where)
                draft = self.follow(draft, assertion_of(part.claim), part, inside)
            elif not draft.supposing(*where).known.is_empty:
                pending.append(part)
                hypotheses += where
        if pending:

            def show(case: Draft, wanted: Assertion) -> Draft:
                if wanted == claim and not unmet_by(claim.difference[0], case):
                    return self._cover(case, claim, plan, pending, region)
                return self.follow(case, wanted, replace(plan, steps=(), rests_on=_VALUES), region)

            split = _dichotomy(hypotheses[0], draft)
            return draft.having(splitting.by_cases(draft.opened(), claim, show, *split))
        if found := self._search(draft, claim, GLANCE):
            return found
        is_univariate = len(symbols(claim.difference[0])) == 1
        if plan.rests_on == CELLS or is_univariate:
            with suppress(Rejected):
                return self._by_cells(draft, claim, _LAST if plan.rests_on == CELLS else _PEEK)
        if is_univariate:
            with suppress(Rejected):
                return with_tails(draft, claim, self._by_rules, self._by_cells)
        if found := self._search(draft, claim, _LAST) or self._search(draft, claim, _CALCULUS):
            return found
        rests_on = plan.rests_on or _identity(draft, claim)
        if rests_on is None or (self.is_wary and rests_on not in (SOLVER, _READING, _VALUES)):
            rests_on = _solver(plan, region)
        return draft.having(self.gap(draft.opened(), claim, plan.by, rests_on))

    def gap(self, draft: Draft, claim: Assertion, by: str, rests_on: str | None) -> Inference:
        """A trusted step, unless nothing vouches for it or it fails at a sample."""
        if draft.samples.refute(claim):
            self.refuted = claim
        elif rests_on is not None and (rests_on == SOLVER or not self.is_wary):
            return draft.vouched(claim, TRUSTED, on=rests_on, by=by)
        return draft.vouched(claim, "signs", gap=True)

    def _by_cells(self, draft: Draft, claim: Assertion, limits: Limits = SEARCH) -> Draft:
        cells = partial(subdivided, draft.opened(), claim, _MOST_CELLS)
        return draft.having(self._limited(draft.ring, limits[0], cells))

    def _by_rules(self, draft: Draft, claim: Assertion) -> Draft:
        if found := self._search(draft, claim, _TAIL):
            return found
        raise Rejected("no rule gives it")

    def _search(self, draft: Draft, claim: Assertion, limits: Limits) -> Draft | None:
        with suppress(Rejected):
            term, signs = claim.difference
            goal = term if unmet_by(term, draft) else frozenset(draft.known.normal(term).items())
            if (key := (draft.samples.hypotheses, draft.given, goal, signs, limits)) in self._tried:
                return None
            self._tried.add(key)
            search = partial(_found, draft, claim, limits)
            found = self._limited(draft.ring, limits[0], search)
            self._tried.remove(key)
            return found
        return None

    def _limited(self, ring: Ring, work: int, job: Callable[[], _T]) -> _T:
        kept = ring.work
        ring.work = granted = max(min(work, self._work), _PEEK[0])
        try:
            return job()
        finally:
            self._work -= granted - ring.work
            ring.work = kept


def _dichotomy(fact: Assertion, draft: Draft) -> tuple[Term, Term, tuple[str, str]]:
    """Two terms, and two relations between them, of which one holds. The fact is one of them."""
    a, op, b = fact if fact.left != 0 else (fact.right, fact.op.replace("<", ">"), 0)
    if b == 0 and op in (">", "==") and _is_seen(Assertion(a, ">=", 0), draft):
        return a, b, (">", "==")
    return a, b, (op, splitting.NEGATIONS[op])


def _is_seen(fact: Assertion, draft: Draft) -> bool:
    return not unmet_by(fact.difference[0], draft) and draft.known.shows(fact)


def _has_gap(step: Inference) -> bool:
    return _is_gap(step) or any(map(_has_gap, step.premises))


def _is_gap(step: Inference) -> bool:
    return step.rule == TRUSTED or "gap" in step.data


def _identity(draft: Draft, claim: Assertion) -> str | None:
    """The search knows identities of numbers that the checker does not, as of large primes."""
    with suppress(Rejected):
        slack = draft.known.normal(claim.difference[0])
        for part in (slack, *(arg for atom in nested_atoms(slack) for arg in atom.args)):
            for p in collected_by(part, lambda atom: not is_constant(atom)).values():
                if len(p) > 1 and not range_of(as_term(p), {}, draft.ring, _FINE).sign:
                    return ALGEBRA
    return None


def _has_value(need: Assertion, draft: Draft, region: Assumptions) -> bool:
    """Whether z3 shows a condition for a term to have a value."""
    with suppress(BoundcalcError):
        wanted = PosedClaim.stated(replace(draft.statement, claim=need, assume=()))
        return is_confirmed(wanted.claim, region)
    return False


def _solver(plan: Step, region: Assumptions) -> str | None:
    """A second opinion on a step that the checker ought to have seen."""
    known = region.where(*(part.claim for part in plan.steps if not part.where))
    return SOLVER if is_confirmed(plan.claim, known) else None
