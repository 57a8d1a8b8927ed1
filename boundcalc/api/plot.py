"""Figures for a paper."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boundcalc.api.answer import Answer
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values
from boundcalc.api.public import public
from boundcalc.api.value_grid import Labels, ValueGrid
from boundcalc.catalog.formulas import named
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import symbol
from boundcalc.files import figure_format
from boundcalc.report.document import Document, Paragraph
from boundcalc.timeout import DEFAULT_TIMEOUT, within

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _NotDrawn(BoundcalcError, Undecided):
    """A figure cannot be `unknown`, so this is an error. The command still ends with status 3."""


@dataclass(frozen=True, repr=False)
class SavedFigure(Answer):
    """What the command answers; the function returns the figure itself."""

    output: str

    def _json(self) -> dict[str, Any]:
        return {"output": self.output, "format": figure_format(self.output)}

    def to_latex(self, *, explain: bool = False) -> str:
        """A figure environment, which needs graphicx."""
        name = Path(self.output).as_posix()
        if figure_format(name) == "svg" or not re.fullmatch(r"[\w:./+ -]+", name):
            raise BoundcalcError(
                f"LaTeX cannot include {self.output}. With --latex, name a .pdf or .png file "
                "in letters, digits and _.-"
            )
        graphic = rf"\includegraphics[width=\linewidth]{{{name}}}"
        return f"\\begin{{figure}}[htbp]\n\\centering\n{graphic}\n\\end{{figure}}"

    def _document(self, explain: bool) -> Document:
        return (Paragraph(f"Wrote {self.output}"),)


def _example_values(survey: ValueGrid, given: Mapping[str, Any]) -> dict[str, Any]:
    """Symbols that were left out take the first example values of the bounds' theorem files."""
    question = survey.question
    left = {s for result in (*question.bounds, *question.extra) for s in result.expr.free_symbols}
    left -= {*question.over, *(s for relation in survey.stated for s in relation.free_symbols)}
    return {
        name: value
        for result in reversed(question.originals)
        for example in result.examples[:1]
        for name, value in example.items()
        if symbol(name) in left and name not in given
    }


@public()
def plot(
    *bounds: Bound,
    output: str | os.PathLike[str] | None = None,
    over: Names = None,
    names: Labels = None,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Any,
) -> "Figure":
    """Draw bounds, and return the matplotlib figure. `output` is a .pdf, .svg or .png to save.

    The bounds are drawn against n, or against the symbol that is given a range such as "1e2..1e12".
    With `over`, a bound's terms are drawn against that parameter. If an exponent is left symbolic,
    the exponents of the rates are drawn against it. A list of values gives a curve for each.
    `names` replace the ids in the legend.

    >>> figure = plot("thm1", "prior", gamma="1/sqrt(n)", M=1, delta=0.01, n="1e2..1e12")
    >>> figure.axes[0].get_xscale(), [text.get_text() for text in figure.legends[0].texts]
    ('log', ['thm1', 'prior'])
    """
    from boundcalc.api import plot_curves, plot_exponents
    from boundcalc.report.figures.style import save

    if not bounds:
        raise BoundcalcError('Name a bound to draw, as in plot("thm1", "prior").')
    if output is not None:
        figure_format(output)
    given = named(values, symbols)
    options: dict[str, Any] = {
        "names": names,
        "assume": assume,
        "vars": vars,
        "load": load,
        "over": over,
    }

    def draw() -> "Figure":
        survey = ValueGrid.of(bounds, given, **options)
        if not survey.question.over and (exponent := plot_exponents.symbolic_exponent(survey)):
            return plot_exponents.figure(survey, exponent)
        if examples := _example_values(survey, given):
            survey = ValueGrid.of(bounds, {**given, **examples}, **options)
        return plot_curves.tuning(survey) if survey.question.over else plot_curves.growth(survey)

    try:
        figure = within(timeout, draw)
    except Undecided as reason:
        raise _NotDrawn(f"no figure was drawn, because {reason}") from None
    if output is not None:
        save(figure, output)
    return figure
