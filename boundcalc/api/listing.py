"""What is in the catalog."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from boundcalc import catalog
from boundcalc.api.answer import Answer
from boundcalc.api.inputs import Loadable
from boundcalc.api.public import public
from boundcalc.errors import did_you_mean, require_type
from boundcalc.report.document import Document, Grid, Paragraph, Styled

_SEARCHED = ("title", "quantity", "source", "about", "setting", "origin", "learner", "problem")


class Listed(NamedTuple):
    id: str
    title: str
    quantity: str | None


@dataclass(frozen=True, repr=False)
class Listing(Answer):
    results: tuple[Listed, ...]
    hint: str = ""

    def _json(self) -> dict[str, Any]:
        return {"results": [result._asdict() for result in self.results]}

    def _document(self, explain: bool) -> Document:
        if not self.results:
            return (Paragraph(f"No result matches.{self.hint}"),)
        rows = tuple(
            (Styled(id_, "code"), title, quantity or "") for id_, title, quantity in self.results
        )
        return (Grid(("Id", "Title", "Bounds"), rows),)


@public()
def list_results(word: str = "", /, *, load: Loadable = ()) -> Listing:
    """The results of the catalog and of loaded files; with `word`, those that mention it.

    >>> [result.id for result in list_results("lemB2").results][:2]
    ['lemB2', 'lemB2_sharp']
    """
    require_type("word", word, str, "a text")
    known = catalog.load(load)
    found, vocabulary = [], set()
    for id_ in known:
        summary = known.summary(id_)
        text = " ".join([id_, *(summary.get(key, "") for key in _SEARCHED)])
        vocabulary.update(text.replace(",", " ").split())
        if all(part in text.casefold() for part in word.casefold().split()):
            found.append(Listed(id_, summary.get("title", ""), summary.get("quantity")))
    return Listing(tuple(found), "" if found else did_you_mean(word, sorted(vocabulary)))
