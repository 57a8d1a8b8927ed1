"""Decide a claim about opaque terms: quick ways of proof and of refutation first, then the rest."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from boundcalc.certifier import RuledProof
from boundcalc.checker import check
from boundcalc.checker.context import Unmet
from boundcalc.checker.opaque.spelling import INDEXED, MEANS, having, opened, put, within
from boundcalc.checker.opaque.statement import OpaqueStatement
from boundcalc.checker.terms import Rejected, Term, TooLarge, symbols
from boundcalc.opaque.models import Realisation, realisation
from boundcalc.opaque.randomness import standing
from boundcalc.opaque.search import LawSearch
from boundcalc.opaque.writer import EFFORT, ProofWriter
from boundcalc.syntax.print.chains import Chain


@dataclass(frozen=True)
class OpaqueVerdict:
    status: Literal["proved", "refuted", "unknown"]
    certificate: RuledProof | None = None
    witness: Realisation | None = None
    reason: str = ""


def decide_opaque(typed: dict[str, Any]) -> OpaqueVerdict:
    """Raises Contradiction if the assumptions are seen to allow nothing."""
    try:
        statement = OpaqueStatement.read(typed)
        return _decide(statement, typed)
    except (Rejected, RecursionError) as fault:
        is_large = isinstance(fault, TooLarge | RecursionError)
        reason = "the expansion is too large" if is_large else str(fault)
        reason += ". If it is fixed, name it with --nonrandom" * reason.endswith("may be random")
        return OpaqueVerdict("unknown", reason=reason)


def _decide(statement: OpaqueStatement, typed: dict[str, Any]) -> OpaqueVerdict:
    claim, writer = statement.claim, ProofWriter.of(statement)
    has_sums = bool(having((*INDEXED, "all"), within(*statement.sides)))
    search, model = _engines(writer, has_sums)
    is_early = has_sums and not statement.assume  # Then a model is quicker than the search.
    if is_early and (witness := model(statement, False)):
        return OpaqueVerdict("refuted", witness=witness)
    for is_thorough in (False, True):
        with suppress(TooLarge):
            if search.show(claim, with_lemmas=is_thorough):
                break
        if (is_thorough or not is_early) and (witness := model(statement, is_thorough)):
            return OpaqueVerdict("refuted", witness=witness)
    if not writer.has(claim) and writer.budget.was_hasty:
        writer.budget.patience, writer.budget.effort = 2, EFFORT // 4
        search.forget_failures()
        search.show(claim)
    for is_lean in (True, False) if has_sums else (True,):
        if (root := writer.certificate(claim, is_lean)) is None:
            return OpaqueVerdict("unknown", reason=_reason(statement, writer))
        if (ruling := check(typed, root)).status != "rejected":
            return OpaqueVerdict("proved", RuledProof(typed, root, ruling))
    return OpaqueVerdict("unknown", reason=f"the checker rejected its proof: {ruling.reason}")


def _engines(
    writer: ProofWriter, has_sums: bool
) -> tuple[LawSearch, Callable[[OpaqueStatement, bool], Realisation | None]]:
    if not has_sums:
        return LawSearch(writer), realisation
    from boundcalc.opaque.summation import SumSearch  # Few questions need these.
    from boundcalc.opaque.unrolling import short_realisation

    return SumSearch(writer), short_realisation


def _reason(statement: OpaqueStatement, writer: ProofWriter) -> str:
    slack = statement.claim.difference[0]
    try:
        writer.expansion.normal(writer.expansion.scalar(slack))
    except Unmet as unmet:
        (a, op, b), found = unmet.need, within(*unmet.need[::2])
        indices = sorted(x for x in found - statement.domains.keys() if not opened(x))
        letters = (x for x in dict.fromkeys(writer.expansion.letters) if x not in found)
        typed = dict[str, Term](zip(indices, letters, strict=False))
        need = Chain(put(a, typed), op, put(b, typed)).text()
        return f"a side has a value only if {need}, which was not shown"
    if writer.has(statement.claim):
        return "z3 finds that it follows from the laws, but no proof of the algebra was found"
    terms = [Chain(x).text() for x in sorted(filter(opened, symbols(slack)), key=len)[-3:]]
    reason = f"the laws do not give it from what is known of {', '.join(terms) or 'its symbols'}"
    reason += ", and no vectors, distribution or table were found at which it fails"
    if having(INDEXED, within(slack)):
        from boundcalc.opaque.unrolling import strays, unassumed

        for x in strays(statement)[:1]:
            reason += f". What is assumed at {x} holds there alone: for every term, use its index"
        for entry in unassumed(statement)[:1]:
            reason += (
                f". An assumption on an index leaves out {entry}. To widen it, assume it of such "
                "entries by name, as in a_0 <= B, or write it with the index of their sum"
            )
    inside = set(standing(*having(MEANS, within(slack)))) - statement.nonrandom
    if both := sorted(inside.intersection(standing(slack, closed=MEANS))):
        listed = ",".join(x.rstrip("_") for x in both)
        reason += f". Inside an expectation every symbol may be random: try --nonrandom {listed}"
    return reason
