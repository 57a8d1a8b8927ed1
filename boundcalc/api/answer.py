"""What every answer can do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from boundcalc.pickling import Immutable
from boundcalc.report.document import Document, Paragraph, Styled

ANSWERED, FAILED, BAD_INPUT, UNDECIDED = 0, 1, 2, 3


class Answer(Immutable, ABC):
    """An immutable answer. It shows as text at a prompt and as mathematics in a notebook."""

    # Subclasses are declared `@dataclass(frozen=True, repr=False)`.

    warnings: tuple[str, ...] = ()  # where the input may have been meant otherwise

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command."""
        return self._json() | ({"warnings": list(self.warnings)} if self.warnings else {})

    @abstractmethod
    def _json(self) -> dict[str, Any]:
        """The keys of this kind of answer."""

    @abstractmethod
    def _document(self, explain: bool) -> Document:
        """The answer in words and formulas; with `explain`, also why it is right."""

    @property
    def exit_status(self) -> int:
        """The command's exit status."""
        return ANSWERED

    def explain(self) -> "Answer":
        """This answer, shown together with why it is right, as `--explain` does."""
        explained = _Explained(self)
        object.__setattr__(explained, "warnings", self.warnings)
        return explained

    def to_latex(self, *, explain: bool = False) -> str:
        """LaTeX to paste into a paper that loads amsmath and booktabs, as `--latex` gives."""
        from boundcalc.report import latex

        return latex.render(self._document(explain))

    def __repr__(self) -> str:
        from boundcalc.report import text

        return text.render(self._with_warnings())

    def _repr_markdown_(self) -> str:
        from boundcalc.report import markdown

        return markdown.render(self._with_warnings())

    def _with_warnings(self) -> Document:
        lines = (Paragraph((Styled("Warning", "warn"), ": ", line)) for line in self.warnings)
        return (*self._document(False), *lines)


@dataclass(frozen=True, repr=False)
class _Explained(Answer):
    answer: Answer

    def _json(self) -> dict[str, Any]:
        return self.answer.to_dict()

    def _document(self, explain: bool) -> Document:
        return self.answer._document(True)

    def to_latex(self, *, explain: bool = True) -> str:
        return self.answer.to_latex(explain=True)

    @property
    def exit_status(self) -> int:
        return self.answer.exit_status
