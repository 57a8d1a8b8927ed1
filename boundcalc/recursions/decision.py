"""Decide a claim about a sequence: by a proof, by a sequence that breaks it, or not at all."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, build, substitute, symbol
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.relation import ZERO, symbols_of
from boundcalc.expr.structure import parts
from boundcalc.facts import Assumptions
from boundcalc.prover import decide_checked, decide_valued
from boundcalc.prover.checking import decide_by_rules
from boundcalc.recursions.induction import Induction, InductionProof
from boundcalc.recursions.model import EntryClaim, Recursion, plain_truth
from boundcalc.recursions.obligations import Obligation, ObligationBook
from boundcalc.recursions.refutation import BreakingRun, Refutation
from boundcalc.syntax import to_ascii, to_text

_PROVERS = ((decide_by_rules, 4), (decide_checked, 2))  # With how much each may leave undecided.
_MOST_ZEROS = 5

Face = tuple[tuple[Relation, ...], Recursion, EntryClaim]


@dataclass(frozen=True)
class SequenceVerdict:
    """A claim that is proved has one of its `proofs` for each set of symbols that may be 0."""

    status: Literal["proved", "refuted", "unknown"]
    proofs: tuple[InductionProof, ...] = ()
    witness: BreakingRun | None = None
    reason: str = ""


def decide_entry(recursion: Recursion, claim: EntryClaim) -> SequenceVerdict:
    """Raises BoundcalcError if the step or the bound has no value somewhere."""
    proofs, refutation = [], Refutation(recursion, claim)
    for where, own, asked in faces(recursion, claim):
        require_values(own, asked)
        found = _decide_face(own, asked, refutation)
        if found.status != "proved":
            return found
        proofs += [replace(proof, where=where) for proof in found.proofs]
    if not proofs:
        raise BoundcalcError("The assumptions leave no entry from the start on for the claim.")
    return SequenceVerdict("proved", tuple(proofs))


def _decide_face(
    recursion: Recursion, claim: EntryClaim, refutation: Refutation
) -> SequenceVerdict:
    """A stronger prover gets its turn only if the one before left something undecided."""
    stuck = None
    for turn, (decide, patience) in enumerate(_PROVERS):
        book = ObligationBook(decide, patience)
        induction = Induction(recursion, claim, book)
        proof, stuck = induction.plainly(), induction.stuck
        found = None if proof or turn else refutation.sample(book.failures)
        if not (proof or found):
            proof = induction.with_help()
            found = None if proof or turn else refutation.search_on(book.failures)
        if proof:
            return SequenceVerdict("proved", (proof,))
        if found:
            return SequenceVerdict("refuted", witness=found)
        if book.is_complete:
            break
    return SequenceVerdict("unknown", reason=_reason(stuck, refutation, recursion))


def faces(recursion: Recursion, claim: EntryClaim) -> Iterator[Face]:
    """The question in positive and real symbols, once for each set of nonnegative ones that are 0.

    As in `prove`, a set is left out if the formulas have no value there.
    """
    formulas = (*recursion.parameters, claim.at, claim.bound, *claim.guards, *claim.region.assume)
    zeros = [x for x in symbols_of(*formulas) if x.is_nonnegative and not x.is_positive]
    if len(zeros) > _MOST_ZEROS:
        raise Undecided(f"more than {_MOST_ZEROS} symbols may be 0")
    for vanishing in (found for k in range(len(zeros) + 1) for found in combinations(zeros, k)):
        values = {x.name: ZERO if x in vanishing else symbol(x.name) for x in zeros}
        for power in (p for f in (recursion.step, recursion.start, claim.bound) for p in parts(f)):
            if vanishing and _is_open_power(power, values):
                raise Undecided(f"{to_text(power)} could not be followed to a base of 0")
        try:
            own, asked = recursion.given(values), claim.given(values)
        except Undefined:
            continue
        if build.sign(asked.at - own.first) not in (0, 1):
            asked = replace(asked, region=asked.region.where(Relation(own.first, "<=", asked.at)))
        is_void = any(plain_truth(relation) is False for relation in asked.region.assume)
        if not is_void and not asked.region.is_empty():
            yield tuple(Relation(x, "==", ZERO) for x in vanishing), own, asked


def _is_open_power(power: sp.Expr, values: dict[str, sp.Expr]) -> bool:
    """Whether it is 0 to a power of open sign, which has a value only at times."""
    if not power.is_Pow or power.exp.is_number:
        return False
    try:
        base, exponent = (substitute(part, values) for part in power.args)
    except Undefined:
        return False
    return bool(base == 0 and not exponent.is_number and Assumptions().side(exponent) is None)


def require_values(recursion: Recursion, claim: EntryClaim) -> None:
    """The start, the bound and the steps up to the entry must have values, whatever a[t] is."""
    t, x, region = recursion.index, recursion.entry, claim.region
    found = (p for f in (recursion.step, *recursion.guards) for p in parts(f))
    own = [part for part in found if part.args and not part.has(x)]
    onwards = recursion.onwards(region, recursion.first).where(Relation(t + 1, "<=", claim.at))
    for part in own:
        try:
            at_first = recursion.at(part, recursion.first)
        except Undefined:
            raise BoundcalcError(
                f"The step has no value at {t} = {to_ascii(recursion.first)}, because of "
                f"{to_ascii(part)}. Start the sequence at a later index."
            ) from None
        _require(at_first, region)
        _require(part, onwards)
    for formula in (recursion.start, claim.bound, *claim.guards):
        _require(formula, region)


def _require(formula: sp.Expr, region: Assumptions) -> None:
    if region.is_defined(formula) or region.is_empty():
        return
    verdict = decide_valued(formula, region)
    if verdict.witness is not None and verdict.undefined is not None:
        own = (pair for pair in verdict.witness.point if verdict.undefined.has(pair[0]))
        point = ", ".join(f"{x} = {to_ascii(value)}" for x, value in own)
        raise BoundcalcError(
            f"{to_ascii(verdict.undefined)} has no real value at {point}. Rule that out with an "
            "assumption."
        )
    if verdict.status != "proved":
        raise Undecided(verdict.reason)


def _reason(stuck: Obligation | None, refutation: Refutation, recursion: Recursion) -> str:
    if (run := refutation.unfinished) is not None:
        own = recursion.parameters
        point = "".join(f", {x} = {to_text(value)}" for x, value in run.point if x in own)
        return (
            f"a run breaks the claim at the index {run.index}{point}, but it was not shown to go "
            f"on for ever with {recursion.name} ≥ 0"
        )
    verdict = stuck.verdict if stuck else None
    if stuck is None or verdict is None:
        return "neither a proof nor a sequence that breaks the claim was found"
    outcome = "fails (that refutes nothing)" if verdict.status == "refuted" else "was not decided"
    return (
        f"the induction needs {to_text(stuck.claim)}, which {outcome}; no stronger claim was "
        "proved, and no sequence was found that breaks this one"
    )
