"""The results themselves: `load`, `parse`, `list_results` and `show`."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from boundcalc import catalog
from boundcalc.api.answer import Answer, public
from boundcalc.api.consistency import refuse_contradiction
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask
from boundcalc.catalog import Catalog, Question, Result
from boundcalc.errors import did_you_mean, require_type
from boundcalc.report.document import Document
from boundcalc.timeout import DEFAULT_TIMEOUT
from boundcalc.views.results import StatementView, listing_document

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
        return listing_document(self.results, self.hint)


@dataclass(frozen=True, repr=False)
class Statement(Answer):
    """A bound with its conditions. `to_latex()` gives it as a theorem environment."""

    question: Question

    @property
    def result(self) -> Result:
        return self.question.bounds[0]

    def to_latex(self, *, explain: bool = False) -> str:
        from boundcalc.report import latex

        return latex.render(StatementView(self.question).theorem())

    def _json(self) -> dict[str, Any]:
        return StatementView(self.question).json()

    def _document(self, explain: bool) -> Document:
        return StatementView(self.question).document()


@public()
def load(*paths: Loadable) -> Catalog:
    """Read theorem files. Their results stand in front of the catalog's, and may cite those.

    Take results from what is returned, as `paper.my_gap` or `paper["my_gap"]`, or pass it to
    another function as `load=paper`. With no file it is the catalog.

    >>> load()["lemB2"].quantity
    'uniform stability'
    """
    return catalog.load(paths)


@public()
def parse(
    bound: Bound,
    /,
    *,
    values: Values = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
    load: Loadable = (),
    **symbols: Any,
) -> Result:
    r"""Read an id or a formula, in plain text, Unicode or LaTeX. It keeps its symbols' domains.

    >>> parse(r"\frac{8L^2}{n\sigma}").expr
    8*L**2/(n*sigma)
    >>> parse("2 lemB2 + 1/n", L=1)
    1/n + 16/(nσ)
      for n ≥ 2
    """
    domains: dict[str, Any] = {"real": real, "nonnegative": nonnegative, "whole": whole}
    question = ask([bound], symbols, values=values, load=load, **domains)
    result = question.bounds[0]
    counts = question.domains.whole.intersection(result.symbols)
    return result if counts <= result.whole else replace(result, whole=counts)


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


@public("result")
def show(
    bound: Bound,
    /,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Any,
) -> Statement:
    """What a result or a formula says, under which assumptions, and what it rests on.

    >>> said = show("thm1(gamma=lemB2)").to_dict()
    >>> said["assume"], said["rests_on"]
    (['n >= 2', 'delta < exp(-1)'], ['thm1', 'lemB2'])
    """
    domains: dict[str, Any] = {"real": real, "nonnegative": nonnegative, "whole": whole}
    question = ask([bound], symbols, values=values, assume=assume, vars=vars, load=load, **domains)
    refuse_contradiction(question, timeout)
    return Statement(question)
