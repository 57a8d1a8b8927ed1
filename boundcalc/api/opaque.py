"""`prove` for a claim with norms, expectations or other opaque terms."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from boundcalc.api.answer import PROOF_STATUSES, Answer
from boundcalc.errors import Undecided
from boundcalc.opaque import OpaqueVerdict, decide_opaque
from boundcalc.report.document import Document
from boundcalc.timeout import within
from boundcalc.views.links import LinkRows, link_document
from boundcalc.views.opaque import OpaqueView, witness_values


@dataclass(frozen=True, repr=False, eq=False)
class OpaqueProof(Answer):
    """`status` is proved, refuted or unknown. `witness` has vectors, outcomes and tables."""

    _view: OpaqueView

    @classmethod
    def of(cls, typed: dict[str, Any], timeout: float | None) -> "OpaqueProof":
        try:
            verdict = within(timeout, lambda: decide_opaque(typed))
        except Undecided as stop:
            verdict = OpaqueVerdict("unknown", reason=str(stop))
        return cls(OpaqueView(typed, verdict))

    @property
    def claim(self) -> str:
        """In the plain spelling."""
        return str(self._view.json()["claim"])

    @property
    def status(self) -> str:
        return self._view.verdict.status

    @property
    def witness(self) -> dict[str, Any] | None:
        found = self._view.verdict.witness
        return None if found is None else witness_values(found)

    @property
    def checked(self) -> bool:
        """Whether it is proved, and the checker has replayed every step from the claim as typed."""
        found = self._view.verdict.certificate
        return found is not None and found.ruling.status == "checked"

    @property
    def reason(self) -> str | None:
        """What stopped the search, if anything did."""
        return self._view.verdict.reason or None

    @property
    def exit_status(self) -> int:
        return PROOF_STATUSES[self.status]

    def as_link(self) -> LinkRows:
        """What a chain shows of it."""
        return self._view.as_link()

    def _json(self) -> dict[str, Any]:
        return self._view.json() | {"typed": deepcopy(self._view.typed)}

    def _document(self, explain: bool) -> Document:
        return link_document(self.as_link(), explain)
