"""Proving afresh what a saved proof states, when the checker cannot read its certificate."""

from boundcalc.api.prove import decided
from boundcalc.checker.statement import Proposition
from boundcalc.errors import BoundcalcError
from boundcalc.prover.posing import PosedClaim
from boundcalc.syntax.translation import typed_statement
from boundcalc.views.replay import ReplayOutcome


def prove_afresh(statement: Proposition, as_typed: bool, timeout: float | None) -> ReplayOutcome:
    """A statement that is not `as_typed` has been rewritten, which no one has checked."""
    typed = typed_statement(statement.claim, statement.assume, None, statement.integers)
    typed["domains"] = dict(statement.domains)
    try:
        fresh = decided(PosedClaim.stated(statement), typed, timeout).to_dict()
    except BoundcalcError as error:
        return ReplayOutcome(
            "rejected", reason=f"it cannot be proved: {str(error).splitlines()[0]}"
        )
    if fresh["status"] == "refuted":
        point = ", ".join(f"{x} = {value}" for x, value in fresh["witness"]["point"].items())
        return ReplayOutcome("rejected", reason="the claim is false" + f" at {point}" * bool(point))
    if fresh["status"] == "unknown":
        return ReplayOutcome("unknown", reason=fresh["reason"])
    covered = Proposition.read(fresh["typed"])
    is_all = covered.domains == statement.domains and covered.integers <= statement.integers
    is_all &= set(covered.assume) <= set(statement.assume)
    trusted = [] if fresh.get("checked") and is_all else ["the search that found the new proof"]
    trusted += [] if as_typed else ["that this is the claim that was typed"]
    return ReplayOutcome("partial" if trusted else "checked", tuple(trusted))
