"""Decide a claim with binders: a certificate, a confirmed counterexample, or what stopped both."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import sympy as sp

from boundcalc.certifier import RuledProof
from boundcalc.checker import FORMAT, check
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import BINDERS, Rejected, binders, subterms, symbols
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation
from boundcalc.expr.relation import SIGNS_OF, ZERO
from boundcalc.prover.binders.refutation import Hunt
from boundcalc.prover.binders.scalars import Decide, ScalarProver
from boundcalc.prover.binders.search import BinderSearch
from boundcalc.prover.binders.witnesses import Confirmation
from boundcalc.prover.goal import CELLS
from boundcalc.prover.inequality import Verdict
from boundcalc.prover.posing import PosedClaim
from boundcalc.syntax import to_text
from boundcalc.syntax.print.chains import Chain

_PLANNING = 600_000  # In the checker's units of work, for each round.
_LONGEST = 100  # Characters of a claim that a reason quotes.


def decide_with_binders(problem: PosedClaim, typed: dict[str, Any], decide: Decide) -> Verdict:
    """`typed` covers the problem. `decide` is for the claims with no binders that it comes to."""
    verdict = _as_typed(problem, typed, decide)
    return (verdict.status == "proved" and _broken_sign(problem, decide)) or verdict


def _as_typed(problem: PosedClaim, typed: dict[str, Any], decide: Decide) -> Verdict:
    try:
        statement, scalars = Proposition.read(typed), ScalarProver(decide)
        search = BinderSearch(statement.assume, scalars, Ring(_PLANNING), may_enclose=False)
        hunt, judge = Hunt(statement, search.scope(statement).points), Confirmation(problem)
    except (Rejected, RecursionError) as limit:
        return Verdict("unknown", reason=f"the claim is past the checker's limits: {limit}")
    if found := judge.first(chain(hunt.failing(), hunt.ties(), hunt.singular())):
        return found
    if found := _proved(search, typed, problem):
        return found
    hunt.descend()
    if found := judge.first(chain(hunt.failing(), hunt.ties(), hunt.doubtful())):
        return found
    if _is_enclosed(statement, problem.guards) and _has_terms(statement, decide):
        on_trust = RuledProof.trusting(typed, str(statement.claim), "enclosures", CELLS)
        return Verdict("proved", certificate=on_trust)
    scalars.become_thorough()
    own = binders(statement.claim.difference[0])
    may_enclose = bool(statement.domains) and any(not symbols(s.over(s.low, 0)) for s in own)
    if scalars.stuck or may_enclose:
        search = BinderSearch(statement.assume, scalars, Ring(_PLANNING), may_enclose)
        if found := _proved(search, typed, problem):
            return found
    problem.region.point()
    return Verdict("unknown", reason=_what_stopped(statement, scalars.stuck, judge.notes))


def _is_enclosed(statement: Proposition, guards: tuple[sp.Expr, ...]) -> bool:
    """Whether it has no symbols, and enclosures show it as it was typed."""
    if statement.domains or statement.assume:
        return False
    parts = subterms(statement.claim.difference[0], enters=False)
    is_alone = sum(isinstance(part, tuple) and part[0] in BINDERS for part in parts) == 1
    with suppress(BoundcalcError):
        posed = PosedClaim.stated(statement)
        return Confirmation(replace(posed, guards=(*posed.guards, *guards))).holds(is_alone)
    return False


def _has_terms(statement: Proposition, decide: Decide) -> bool:
    (scalars := ScalarProver(decide)).become_thorough()
    with suppress(Rejected, RecursionError):
        BinderSearch((), scalars, Ring(_PLANNING), may_enclose=False).require_terms(statement)
        return True
    return False


def _broken_sign(problem: PosedClaim, decide: Decide) -> Verdict | None:
    """A guard √u may say that |u| is shown as u. A proof of the typed claim does not show that."""
    for guard in (x for x in problem.guards if x.is_Pow and abs(x.exp) == sp.S.Half):
        need = Relation(ZERO, "<" if guard.exp < 0 and not problem.zeros else "<=", guard.base)
        if not problem.region.signs(guard.base) <= SIGNS_OF[need.op]:
            verdict = decide(need, problem.region, None)
            if verdict.status == "refuted":
                return verdict if verdict.reason else replace(verdict, undefined=guard)
            if verdict.status != "proved":
                return Verdict("unknown", reason=f"{to_text(guard)} was not shown to have a value")
    return None


def _proved(search: BinderSearch, typed: dict[str, Any], problem: PosedClaim) -> Verdict | None:
    try:
        root = {"format": FORMAT, **search.show(Proposition.read(typed))}
    except (Rejected, RecursionError):
        return None
    problem.region.point()  # It may hold for want of points.
    ruling = check(typed, root)
    if ruling.is_too_large:
        on = "the search, as the proof is past the checker's limits"
        return Verdict("proved", certificate=RuledProof.trusting(typed, root["claim"], "steps", on))
    if ruling.status == "rejected":
        fault = "That is a fault in boundcalc, so please report it"
        return Verdict(
            "unknown", reason=f"the checker rejected the proof: {ruling.reason}. {fault}"
        )
    return Verdict("proved", certificate=RuledProof(typed, root, ruling))


def _what_stopped(statement: Proposition, stuck: list[Proposition], notes: list[str]) -> str:
    parts = binders(*(fact.difference[0] for fact in (statement.claim, *statement.assume)))
    names = ", ".join(Chain(part).text(unicode=False) for part in parts[:3])
    found = [f"neither a counterexample nor a tight enough bound on {names} was found", *notes[:1]]
    known = {x for part in subterms(statement.claim.difference[0]) for x in symbols(part)}
    plain = [goal for goal in stuck if symbols(goal.claim.difference[0]) <= known]
    texts = (Chain(*goal.claim).text(unicode=False) for goal in plain[:1])
    found += [f"the search could not show {text}" for text in texts if len(text) <= _LONGEST]
    return "; ".join(found)
