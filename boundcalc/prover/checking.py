"""Decide an inequality, and let the checker have the last word on a proof."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp

from boundcalc.certifier import RuledProof
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import BINDERS, Rejected
from boundcalc.expr import Relation
from boundcalc.expr.nodes.binders import Binding
from boundcalc.expr.relation import symbols_of
from boundcalc.facts import Assumptions
from boundcalc.prover.certification import (
    SEARCH,
    first_searches,
    following,
    is_confirmed,
    is_signed,
    unaided,
)
from boundcalc.prover.faces import by_faces, decide_with_zeros
from boundcalc.prover.goal import ENGINE, SOLVER, Step, has_bindings
from boundcalc.prover.inequality import (
    Verdict,
    at_first_sight,
    decide_briefly,
    decide_defined,
)
from boundcalc.prover.posing import PosedClaim
from boundcalc.syntax.translation import assertion_of, typed_statement

Typed = dict[str, Any] | None  # The JSON `typed`, unless it is too large to write out.

_BINDER = re.compile(rf"\b({'|'.join(sorted(BINDERS))})\(")


def decide_typed(claim: Relation, region: Assumptions, typed: Typed) -> Verdict:
    """As `decide_with_zeros`, where `typed` says the same as typed. A proof has a certificate."""
    problem = PosedClaim(claim, region).completed(typed)
    typed = covering(typed, claim, problem.region)
    return checked(searched(claim, problem.region, typed, problem.guards), problem.region, typed)


@lru_cache(maxsize=4096)
def decide_checked(claim: Relation, region: Assumptions) -> Verdict:
    """As `decide_typed`, for a claim that nobody typed."""
    typed = _as_shown(claim, region)
    return checked(searched(claim, region, typed, ()), region, typed)


def decide_valued(expr: sp.Expr, region: Assumptions) -> Verdict:
    """As `decide_defined`, where there may be sums, products and integrals too."""
    is_plain = not has_bindings(region, expr)
    if (verdict := decide_defined(expr, region)).status == "proved" or is_plain:
        return verdict
    claim = Relation(expr, "==", expr)
    if not expr.has(Binding) and PosedClaim(claim, region).zeros:
        return verdict  # A proof of a plain claim leaves out the zeros at which it has no value.
    return decide_checked(claim, region)


@lru_cache(maxsize=4096)
def decide_by_rules(claim: Relation, region: Assumptions) -> Verdict | None:
    """As `decide_checked`, or None unless signs, samples or the checker's rules settle it."""
    problem, typed = PosedClaim(claim, region), _as_shown(claim, region)
    if problem.has_binders:  # They have a prover of their own.
        return decide_checked(claim, region)
    if (verdict := by_faces(at_first_sight, problem)) and verdict.status != "unknown":
        return checked(verdict, region, typed)
    found = unaided(typed, claim, *first_searches(typed), SEARCH)
    return None if found is None else Verdict("proved", certificate=found)


def _as_shown(claim: Relation, region: Assumptions) -> dict[str, Any]:
    """The JSON `typed` of the claim and the region in their simplified forms."""
    facts, symbols = map(assertion_of, region.assume), symbols_of(claim, *region.assume)
    return typed_statement(assertion_of(claim), facts, None, region.integers, symbols)


def covering(typed: Typed, claim: Relation, region: Assumptions) -> Typed:
    """`typed`, if it is seen to speak of every point of the region. Else with the region's terms.

    An assumption as typed can say more than its simplified form: √(1 − x)² ≤ y also says x ≤ 1.
    """
    if typed is None:
        return None
    own = _as_shown(claim, region)
    whole = [x for x in typed["integers"] if x in own["integers"] or x not in own["domains"]]
    domains = {x: own["domains"].get(x, domain) for x, domain in typed["domains"].items()}
    typed = {**typed, "domains": domains, "integers": whole}
    with suppress(Rejected, RecursionError):
        needs = Proposition.read(typed).assume if typed["assume"] else ()
        known = Proposition.read(own).context(Ring()) if needs else None
        if known is None or (not known.is_empty and all(map(known.shows, needs))):
            return typed
    domains = {**own["domains"], **typed["domains"]}
    integers = sorted({*whole, *own["integers"]})
    return {**typed, "assume": own["assume"], "domains": domains, "integers": integers}


def searched(
    claim: Relation, region: Assumptions, typed: Typed, guards: Sequence[sp.Expr]
) -> Verdict:
    """As `decide_with_zeros`, with a search in the checker's rules after each early round.

    A proof from that search is a proof of `typed` alone, which must be `covering` the region.
    """
    problem = PosedClaim(claim, region, tuple(guards))
    if problem.has_binders or _names_binders(typed):
        from boundcalc.prover.binders.deciding import decide_with_binders  # Only these need it.

        return decide_with_binders(problem, typed or _as_shown(claim, region), decide_typed)
    for judge in (at_first_sight, decide_briefly):
        if (verdict := by_faces(judge, problem)) and verdict.status != "unknown":
            return verdict
        if typed:
            searches = first_searches(typed) if judge is at_first_sight else [SEARCH]
            if found := unaided(typed, claim, *searches):
                return Verdict("proved", certificate=found)
    if problem.zeros and (verdict := by_faces(_by_rules, problem)) and verdict.status == "proved":
        return verdict
    return decide_with_zeros(claim, region, guards)


def _by_rules(claim: Relation, region: Assumptions, guards: Sequence[sp.Expr]) -> Verdict | None:
    """As `decide_briefly`, and then by derivatives, which need the positive symbols of a face."""
    if verdict := decide_briefly(claim, region, guards):
        return verdict
    typed = _as_shown(claim, region)
    if unaided(typed, claim, *first_searches(typed)):
        return Verdict("proved", Step(claim, "derivatives", rests_on=ENGINE))
    return None


def _names_binders(typed: Typed) -> bool:
    """They may have cancelled out of the simplified claim."""
    return typed is not None and bool(_BINDER.search(str(typed)))


def checked(verdict: Verdict, region: Assumptions, typed: Typed) -> Verdict:
    """The search's proof gets its certificate, or is withdrawn if the checker rejects that."""
    if verdict.proof is None:
        return verdict
    found = following(typed, verdict.proof, region) if typed else None
    if found is None:
        why = "the proof is past the checker's limits"
        if not is_signed(verdict.proof, region):
            return trusted(verdict, typed, f"the search, as {why}")
        if is_confirmed(verdict.proof.claim, region):
            return trusted(verdict, typed, SOLVER)
        return Verdict("unknown", reason=f"{why}, and z3 did not confirm it")
    if found.ruling.status != "rejected":
        return Verdict("proved", certificate=found)
    if found.ruling.step and is_signed(verdict.proof, region):
        reason = f"neither the checker nor z3 confirmed the step {found.ruling.step['claim']}"
        return Verdict("unknown", reason=reason)
    step = f" at the step {found.ruling.step['claim']}" if found.ruling.step else ""
    reason = (
        f"the checker rejected the search's proof{step}: {found.ruling.reason}. That is a fault in "
        "boundcalc, so please report it"
    )
    return Verdict("unknown", reason=reason)


def trusted(verdict: Verdict, typed: Typed, on: str) -> Verdict:
    """The search's proof as one trusted step."""
    assert verdict.proof is not None
    claim = str(assertion_of(verdict.proof.claim))
    with suppress(Rejected, RecursionError):
        claim = str(Proposition.read(typed).claim) if typed else claim
    return Verdict("proved", certificate=RuledProof.trusting(typed, claim, verdict.proof.by, on))
