"""Decide an inequality, and let the checker have the last word on a proof."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp

from boundcalc.certifier import Certificate
from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.facts import Assumptions
from boundcalc.prover.certification import GLANCE, SEARCH, following, on_trust, unaided
from boundcalc.prover.inequality import Verdict, at_first_sight, decide
from boundcalc.syntax.translation import assertion_of, typed_statement
from boundcalc.timeout import within

Typed = dict[str, Any] | None  # The JSON `typed`, unless it is too large to write out.


def decide_typed(
    claim: Relation, region: Assumptions, typed: Typed, guards: Sequence[sp.Expr] = ()
) -> Verdict:
    """As `decide`, where `typed` says the same as it was typed. A proof has a certificate."""
    if (verdict := at_first_sight(claim, region, guards)) is None:
        if typed and (found := unaided(typed, claim, GLANCE)):
            return Verdict("proved", certificate=found)
        verdict = decide(claim, region, guards)
        if verdict.status == "unknown" and typed and (found := unaided(typed, claim, SEARCH)):
            return Verdict("proved", certificate=found)
    return checked(verdict, region, typed)


@lru_cache(maxsize=4096)
def decide_checked(claim: Relation, region: Assumptions) -> Verdict:
    """As `decide_typed`, for a claim that nobody typed."""
    facts = map(assertion_of, region.assume)
    typed = typed_statement(assertion_of(claim), facts, integers=region.integers)
    return decide_typed(claim, region, typed)


def checked(verdict: Verdict, region: Assumptions, typed: Typed) -> Verdict:
    """A proof gets its certificate, or is withdrawn if the checker rejects that."""
    if (plan := verdict.proof) is None:
        return verdict
    found: Certificate | None = None
    with suppress(Undecided):  # The time has run out.
        found = within(None, lambda: following(typed, plan, region)) if typed else None
    found = found or on_trust(typed, plan)
    if found.ruling.status != "rejected":
        return Verdict("proved", certificate=found)
    step = f" at the step {found.ruling.step['claim']}" if found.ruling.step else ""
    reason = (
        f"the checker rejected the search's proof{step}: {found.ruling.reason}. That is a fault in "
        "boundcalc, so please report it"
    )
    return Verdict("unknown", reason=reason)
