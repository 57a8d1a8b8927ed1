"""What every answer can do."""

from abc import ABC, abstractmethod
from typing import Any

from boundcalc.report.document import Document

ANSWERED, FAILED, BAD_INPUT, UNDECIDED = 0, 1, 2, 3


class Answer(ABC):
    """Subclasses are declared `@dataclass(frozen=True, repr=False)`."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command."""

    @abstractmethod
    def _document(self, explain: bool) -> Document:
        """The answer in words and formulas; with `explain`, also why it is right."""

    @property
    def exit_status(self) -> int:
        """The command's exit status."""
        return ANSWERED
