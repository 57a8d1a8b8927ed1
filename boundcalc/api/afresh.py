"""Proving afresh what a saved proof states, when the checker cannot read its certificate."""

from dataclasses import replace

from boundcalc.api.prove import Proof, prove_as_written
from boundcalc.catalog import pose
from boundcalc.catalog.typed import typed_claim
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Assertion, write
from boundcalc.errors import BoundcalcError
from boundcalc.expr import symbol
from boundcalc.views.replay import ReplayOutcome

_SIGNS = {"positive": ">", "nonnegative": ">="}


def prove_afresh(statement: Proposition, as_typed: bool, timeout: float | None) -> ReplayOutcome:
    """A statement that is not `as_typed` has been rewritten, which no one has checked."""
    left, op, right = statement.claim
    if op.startswith(">"):
        statement = replace(statement, claim=Assertion(right, op.replace(">", "<"), left))
    try:
        fresh = _proof(statement, timeout).to_dict()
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
    trusted = [] if fresh.get("checked") and is_all else ["the search that found the new proof"]
    trusted += [] if as_typed else ["that this is the claim that was typed"]
    return ReplayOutcome("partial" if trusted else "checked", tuple(trusted))


def _proof(statement: Proposition, timeout: float | None) -> Proof:
    """The symbols have the statement's domains, whatever their names would give them."""
    (left, op, right), names = statement.claim, list(statement.domains)
    if op not in ("<", "<=") or "real" in statement.domains.values():
        raise BoundcalcError("the prover takes only <= and <, and no negative symbols.")
    signs = (Assertion(x, _SIGNS[domain], 0) for x, domain in statement.domains.items())
    assume = [*statement.assume, *signs]
    question = pose([write(left), write(right)], assume=map(str, assume), vars=names, extra=names)
    question = replace(question, integers=frozenset(map(symbol, statement.integers)))
    # To the reader of formulas sigma_0 is sigma0, and prior is a result.
    typed = typed_claim(question, op)
    read = typed and Proposition.read(typed)
    if not read or (read.claim, set(read.assume)) != (statement.claim, set(assume)):
        raise BoundcalcError("the prover would read its formulas otherwise than the checker does.")
    return prove_as_written(question, op, timeout)
