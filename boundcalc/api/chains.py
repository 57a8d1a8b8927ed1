"""The answer to a chain of relations, made of the answers to its links."""

from dataclasses import dataclass
from typing import Any, Protocol

from boundcalc.api.answer import PROOF_STATUSES, Answer
from boundcalc.report.document import Document
from boundcalc.views.links import LinkRows, chain_document, chain_json, chain_status


class LinkAnswer(Protocol):
    """What a chain needs of the answer to a link. Its JSON has at least `claim` and `status`."""

    @property
    def status(self) -> str: ...

    @property
    def checked(self) -> bool: ...

    @property
    def witness(self) -> dict[str, Any] | None: ...

    def to_dict(self) -> dict[str, Any]: ...

    def as_link(self) -> LinkRows: ...


@dataclass(frozen=True, repr=False)
class ChainProof(Answer):
    """`status` is refuted if one of the `links` is, else unknown if one is, else proved."""

    links: tuple[LinkAnswer, ...]

    @property
    def status(self) -> str:
        return chain_status([link.status for link in self.links])

    @property
    def witness(self) -> dict[str, Any] | None:
        """That of the first link that is refuted."""
        return next((link.witness for link in self.links if link.status == "refuted"), None)

    @property
    def checked(self) -> bool:
        """Whether every link is proved and checked."""
        return all(link.checked for link in self.links)

    @property
    def reason(self) -> str | None:
        """What stopped the search on the first link that is unknown, unless one is refuted."""
        return self._json().get("reason")

    @property
    def exit_status(self) -> int:
        return PROOF_STATUSES[self.status]

    def _json(self) -> dict[str, Any]:
        return chain_json([link.to_dict() for link in self.links])

    def _document(self, explain: bool) -> Document:
        return chain_document([link.as_link() for link in self.links], explain)
