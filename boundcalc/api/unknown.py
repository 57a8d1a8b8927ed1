"""The answer to a numeric question that could not be settled."""

from dataclasses import dataclass
from typing import Any

from boundcalc.api.answer import UNDECIDED, Answer
from boundcalc.api.numeric import setting
from boundcalc.catalog import Question
from boundcalc.report.document import Document, Paragraph, Styled


@dataclass(frozen=True, repr=False)
class Unknown(Answer):
    """`reason` names what stopped the search. Whatever was asked for is None."""

    question: Question
    reason: str
    _keys: tuple[str, ...]

    def __getattr__(self, name: str) -> None:
        if name not in self.__dict__.get("_keys", ()):
            raise AttributeError(name)

    @property
    def exit_status(self) -> int:
        return UNDECIDED

    def to_dict(self) -> dict[str, Any]:
        return {"status": "unknown", "reason": self.reason, **dict.fromkeys(self._keys)}

    def _document(self, explain: bool) -> Document:
        return setting(self.question), Paragraph((Styled("Unknown", "warn"), f": {self.reason}."))
