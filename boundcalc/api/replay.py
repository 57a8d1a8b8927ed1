"""`replay`: check a saved proof, with no search."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from boundcalc import checker
from boundcalc.api.answer import ANSWERED, FAILED, UNDECIDED, Answer, public
from boundcalc.api.saved_proof import Json, Saved, SavedProof, read_proof
from boundcalc.checker.opaque.statement import OpaqueStatement, is_opaque
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Rejected, read_fact, symbols
from boundcalc.report.document import Document
from boundcalc.timeout import DEFAULT_TIMEOUT
from boundcalc.views.replay import ChainReplayView, ReplayOutcome, ReplayView, ShownStatement

_EXIT_STATUSES = {"checked": ANSWERED, "rejected": FAILED}


@dataclass(frozen=True, repr=False)
class Replayed(Answer):
    """`status` is checked, partial or rejected. It is unknown if a search `afresh` gave up."""

    _view: ReplayView | ChainReplayView

    @property
    def status(self) -> str:
        return self._view.outcome.status

    @property
    def afresh(self) -> bool:
        """Whether the claim was proved again, because its certificate could not be replayed."""
        return self._view.afresh

    @property
    def unchecked(self) -> tuple[str, ...]:
        """What a partial proof takes on trust."""
        return self._view.outcome.trusted

    @property
    def reason(self) -> str | None:
        """Why it is rejected or unknown."""
        return self._view.outcome.reason or None

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUSES.get(self.status, UNDECIDED)

    def _json(self) -> dict[str, Any]:
        return self._view.json()

    def _document(self, explain: bool) -> Document:
        return self._view.document(explain)


@public("afresh", "unchecked")
def replay(proof: Saved, /, *, timeout: float | None = DEFAULT_TIMEOUT) -> Answer:
    """Check that a saved proof establishes what it states: a file, or `prove(...).to_dict()`.

    Nothing is believed of it but the statement under `typed`, which the answer shows. Of a chain,
    each link is checked.

    >>> typed = {"claim": "2*x <= x**2 + 1", "assume": [], "values": {}, "domains": {"x": "real"}}
    >>> step = {"claim": typed["claim"], "rule": "sum", "data": {"terms": ["(x - 1)**2"]}}
    >>> replay({"typed": typed, "certificate": {"format": 1, "steps": [], **step}}).status
    'checked'
    """
    saved = read_proof(proof)
    if isinstance(saved, list):
        return Replayed(ChainReplayView(tuple(_replayed(link, timeout) for link in saved)))
    return Replayed(_replayed(saved, timeout))


def _replayed(saved: SavedProof, timeout: float | None) -> ReplayView:
    try:
        typed = saved.typed if "domains" in saved.typed else _all_positive(saved.typed)
        statement = (OpaqueStatement if is_opaque(typed) else Proposition).read(typed)
        shown = ShownStatement.of(typed, statement)
    except (Rejected, RecursionError) as fault:
        why = fault if isinstance(fault, Rejected) else "it is nested too deep"
        return ReplayView(None, ReplayOutcome("rejected", reason=f"in its statement, {why}"))
    if saved.can_be_replayed:
        ruling = checker.check(typed, saved.certificate)
        accepted = None if ruling.status == "rejected" else deepcopy((typed, saved.certificate))
        return ReplayView(shown, ReplayOutcome.of(ruling), accepted=accepted)
    if isinstance(statement, OpaqueStatement):
        return ReplayView(shown, ReplayOutcome("rejected", reason="it has no proof by the laws"))
    from boundcalc.api.afresh import prove_afresh  # Only this needs the engines.

    return ReplayView(shown, prove_afresh(statement, saved.as_typed, timeout), True)


def _all_positive(typed: Json) -> Json:
    """The first release knew no other symbols."""
    facts = map(read_fact, [typed["claim"], *typed["assume"]])
    names = symbols(*(side for fact in facts for side in (fact.left, fact.right)))
    return {**typed, "domains": dict.fromkeys(names, "positive")}
