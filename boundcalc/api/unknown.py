"""The answer to a question that could not be settled, or not even read in time."""

from dataclasses import dataclass
from typing import Any

from boundcalc.api.answer import UNDECIDED, Answer
from boundcalc.api.numeric import setting
from boundcalc.catalog import Question
from boundcalc.report.document import Document, Paragraph, Styled


@dataclass(frozen=True, repr=False)
class Unknown(Answer):
    """`reason` names what stopped the search. Whatever was asked for is None."""

    question: Question | None
    reason: str
    _keys: tuple[str, ...]
    status = "unknown"

    def __getattr__(self, name: str) -> str | None:
        if name not in self.__dict__.get("_keys", ()):
            raise AttributeError(name)
        return self.status if name == "verdict" else None

    @property
    def exit_status(self) -> int:
        return UNDECIDED

    def _json(self) -> dict[str, Any]:
        asked = {key: getattr(self, key) for key in self._keys}
        return {"status": self.status, "reason": self.reason, **asked}

    def _document(self, explain: bool) -> Document:
        stopped = Paragraph((Styled("Unknown", "warn"), f": {self.reason}."))
        return (stopped,) if self.question is None else (setting(self.question), stopped)
