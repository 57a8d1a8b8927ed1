"""The scalar inequalities to which a claim about a sequence comes down, and their proofs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.expr.nodes.binders import Binding
from boundcalc.expr.relation import linked, symbols_of
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.prover import Verdict, Witness
from boundcalc.prover.inequality import find_counterexample
from boundcalc.recursions.model import plain_truth

Role = Literal["entry", "start", "step", "range", "sign", "zero", "factor", "term", "end"]


@dataclass(frozen=True)
class Obligation:
    """A `claim` on a `region`. Once proved it has a `verdict`, unless the region is empty."""

    role: Role
    claim: Relation
    region: Assumptions
    verdict: Verdict | None = None

    @classmethod
    def of(cls, role: Role, claim: Relation, region: Assumptions) -> "Obligation":
        """Without the assumptions that nothing ties to the claim."""
        kept = linked(region.assume, symbols_of(claim))
        broken = [r for r in region.assume if plain_truth(r) is False]
        whole = region.integers.intersection(symbols_of(claim, *kept))
        return cls(role, claim, Assumptions((*kept, *broken), whole))


class ObligationBook:
    """Proves obligations by `decide`, until `patience` of them have been left undecided.

    It keeps the points at which they failed, where a search for a counterexample may begin.
    """

    def __init__(
        self, decide: Callable[[Relation, Assumptions], Verdict | None], patience: int
    ) -> None:
        self._decide, self.patience = decide, patience
        self.is_complete = True  # Whether every obligation so far was decided.
        self.failures: list[Witness] = []
        self.failed: Obligation | None = None
        self._verdicts: dict[Obligation, Verdict | None] = {}

    def is_plausible(self, obligations: Iterable[Obligation]) -> bool:
        """Whether none of them fails at a sample point."""
        return all(map(self._survives, obligations))

    def discharged(self, obligations: Iterable[Obligation]) -> tuple[Obligation, ...] | None:
        """All of them with their proofs, or None, and then `failed` is the one at fault."""
        done = []
        obligations = list(obligations)
        if not self.is_plausible(obligations):
            return None
        for each in obligations:
            verdict = self._verdict(each)
            if verdict is not None and verdict.status != "proved":
                self._note(each, verdict)
                return None
            done.append(replace(each, verdict=verdict))
        return tuple(done)

    def _survives(self, each: Obligation) -> bool:
        verdict = self._verdicts.get(each)
        is_quick = not (each.claim.left.has(Binding) or each.claim.right.has(Binding))
        if each not in self._verdicts and is_quick and not _is_void(each.region):
            try:
                found = find_counterexample(each.claim, each.region, thorough=False)
            except (BoundcalcError, Undecided):
                found = None
            verdict = Verdict("refuted", witness=found) if found else None
        if verdict is not None and verdict.status != "proved":
            self._note(each, verdict)
        return verdict is None or verdict.status == "proved"

    def _note(self, each: Obligation, verdict: Verdict) -> None:
        self._verdicts[each] = verdict
        self.failed = replace(each, verdict=verdict)
        if verdict.witness is not None and verdict.witness not in self.failures:
            self.failures.append(verdict.witness)

    def _verdict(self, each: Obligation) -> Verdict | None:
        if each not in self._verdicts:
            if self.patience <= 0:
                return Verdict("unknown", reason="too many inequalities were left undecided")
            try:
                found = None if _is_void(each.region) else self._decided(each)
            except Contradiction:
                found = None
            except (BoundcalcError, Undecided) as stop:
                found = Verdict("unknown", reason=str(stop))
            if found is not None and found.status == "unknown":
                self.patience, self.is_complete = self.patience - 1, False
            self._verdicts[each] = found
        return self._verdicts[each]

    def _decided(self, each: Obligation) -> Verdict:
        return self._decide(each.claim, each.region) or Verdict("unknown")


def _is_void(region: Assumptions) -> bool:
    return any(plain_truth(relation) is False for relation in region.assume)
