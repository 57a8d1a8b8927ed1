"""`plot`: figures for a paper. numpy and matplotlib are imported when one is drawn."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy as sp

from boundcalc.api.answer import Answer, public, settled
from boundcalc.api.consistency import refuse_contradiction
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values
from boundcalc.api.optimize import numeric_minimum
from boundcalc.api.rate import rate
from boundcalc.catalog import Question
from boundcalc.catalog.formulas import named
from boundcalc.catalog.sweeps import Labels, ParameterSweep
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import substitute
from boundcalc.files import figure_format
from boundcalc.numerics import least_from
from boundcalc.report.document import Document, Paragraph
from boundcalc.syntax.read.from_python import adopt
from boundcalc.timeout import DEFAULT_TIMEOUT, within

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from boundcalc.views.figures import Crossover


class _NotDrawn(BoundcalcError, Undecided):
    """An undecided figure. The function raises it, and the command exits with status 3."""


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


@public()
def plot(
    *bounds: Bound,
    output: str | os.PathLike[str] | None = None,
    over: Names = None,
    names: Labels = None,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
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
    from boundcalc.report.figures import save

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
        "real": real,
        "nonnegative": nonnegative,
        "whole": whole,
    }

    def draw() -> "Figure":
        sweep = _sweep(bounds, given, options)
        if not sweep.question.over and (exponent := _symbolic_exponent(sweep)):
            return _exponents(sweep, exponent)
        if examples := _example_values(sweep, given):
            sweep = _sweep(bounds, {**given, **examples}, options)
        return _tuning(sweep) if sweep.question.over else _growth(sweep)

    try:
        figure = within(timeout, draw)
    except Undecided as reason:
        raise _NotDrawn(f"no figure was drawn, because {reason}") from None
    if output is not None:
        save(figure, output)
    return figure


def _sweep(
    bounds: Sequence[Bound], given: Mapping[str, Any], options: Mapping[str, Any]
) -> ParameterSweep:
    sweep = ParameterSweep.of(bounds, given, **options)
    if sweep.stated:
        refuse_contradiction(sweep.question)
    return sweep


def _example_values(sweep: ParameterSweep, given: Mapping[str, Any]) -> dict[str, Any]:
    """Symbols that were left out take the first example values of the bounds' theorem files."""
    question = sweep.question
    left = {s for result in (*question.bounds, *question.extra) for s in result.expr.free_symbols}
    left -= {*question.over, *(s for relation in sweep.stated for s in relation.free_symbols)}
    return {
        name: value
        for result in reversed(question.originals)
        for example in result.examples[:1]
        for name, value in example.items()
        if question.domains.symbol(name) in left and name not in given
    }


def _require_numbers(questions: Sequence[Question], free: Iterable[sp.Symbol]) -> None:
    left = {s for question in questions for s in question.bounds[0].expr.free_symbols} - set(free)
    if names := sorted(s.name for s in left):
        guesses = {"n": "1e6", "delta": "0.05"}
        example = " ".join(f"{name}={guesses.get(name, 1)}" for name in names)
        raise BoundcalcError(f"A figure needs a value for {', '.join(names)}, such as {example}.")


def _axis(sweep: ParameterSweep) -> sp.Symbol:
    question = sweep.question
    if len(sweep.ranges) > 1:
        names = " and ".join(sorted(sweep.ranges))
        raise BoundcalcError(f"Only one symbol can have a range, but {names} do. List the others.")
    results = (*question.bounds, *question.extra)
    free = sorted({s for result in results for s in result.expr.free_symbols}, key=str)
    unlisted = [s for s in free if s.name not in sweep.lists]
    for x in (*map(question.domains.symbol, sweep.ranges), question.large, *unlisted, *free):
        if x in free:
            return x
    raise BoundcalcError("Every symbol has a value. Give one of them a range, as in n=1e2..1e12.")


def _growth(sweep: ParameterSweep) -> "Figure":
    """Bounds against n, or against the symbol that has a range."""
    from boundcalc.views.figures import growth_figure

    x = _axis(sweep)
    members = sweep.members(x)
    questions = [sweep.ask(member.bound, member.point) for member in members]
    _require_numbers(questions, [x])
    # The last bound is the one to beat. More than a few marks would hide the curves.
    rivals = questions[:-1] if len({m.bound for m in members}) == len(members) <= 4 else []
    crossovers = [found for rival in rivals if (found := _crossover((rival, questions[-1]), x))]
    return growth_figure(sweep, x, list(zip(members, questions, strict=True)), crossovers)


def _crossover(questions: Sequence[Question], n: sp.Symbol) -> "Crossover | None":
    """The exact n from which one of two bounds stays below the other, if they change places."""
    import numpy as np

    from boundcalc.numerics.array_evaluation import allowed
    from boundcalc.views.figures import EXTREME, Crossover

    if n not in questions[0].integers:
        return None
    first, second = (question.bounds[0] for question in questions)
    assume = [relation for question in questions for relation in question.assume]
    whole = questions[0].integers | questions[1].integers
    if not (first.explicit and second.explicit):
        return None
    for low, high in ((first.expr, second.expr), (second.expr, first.expr)):
        try:
            start = least_from(low, high, n, strict=True, assume=assume, integers=whole)
        except Undecided:
            return None
        if not (start and 1 < start < EXTREME):
            continue
        if allowed(assume, n, np.array([start - 1.0]), whole)[0]:
            return Crossover(start, low)
    return None


def _tuning(sweep: ParameterSweep) -> "Figure":
    """A bound's terms against its first parameter, with any others at their best."""
    from boundcalc.views.figures import EXTREME, tuning_figure

    x, *others = over = sweep.question.over
    member, *more = sweep.members(x)
    if more:
        raise BoundcalcError("With --over a figure shows one bound, at one value of each symbol.")
    question = sweep.ask(member.bound, member.point, over=over)
    _require_numbers([question], over)
    # A rate counts with the constant 1 here, since its shape is still worth seeing.
    explicit = replace(question, bounds=(replace(question.bounds[0], explicit=True),))
    optimum = settled(numeric_minimum(explicit, over, None))._found
    argmin = {
        x.name: v if v is not None and abs(v) < EXTREME and (v or not x.is_positive) else None
        for x, v in zip(over, map(optimum.argmin.get, map(str, over)), strict=True)
    }
    if lost := [each.name for each in others if argmin[each.name] is None]:
        raise BoundcalcError(f"No value of {lost[0]} is best, so give it one instead of --over.")
    fixed = {each.name: adopt(argmin[each.name]) for each in others}
    expr = substitute(question.bounds[0].expr, fixed)
    question = replace(
        question,
        bounds=(replace(member.bound, expr=expr),),
        assume=tuple(substitute(relation, fixed) for relation in question.assume),
    )
    return tuning_figure(sweep, member, question, optimum, argmin[x.name])


def _symbolic_exponent(sweep: ParameterSweep) -> sp.Symbol | None:
    """The symbol in an exponent of n that has no value, or a range, while n has none."""
    question = sweep.question
    n = question.large
    if n is None or n.name in sweep.lists:
        return None
    powers = (p for x in (*question.bounds, *question.extra) for p in x.expr.atoms(sp.Pow))
    found = {s for power in powers if power.base.has(n) for s in power.exp.free_symbols} - {n}
    ranged = [s for s in found if s.name in sweep.ranges]
    free = ranged or sorted((s for s in found if s.name not in sweep.lists), key=str)
    if len(free) > 1:
        raise BoundcalcError(
            f"A figure has room for one symbolic exponent, not {' and '.join(map(str, free))}. "
            "Give the others values."
        )
    return free[0] if free else None


def _exponents(sweep: ParameterSweep, a: sp.Symbol) -> "Figure":
    """The exponent of n in each rate, against the symbolic exponent `a`."""
    from boundcalc.views.figures import exponents_figure

    rates = []
    for member in sweep.members(a):
        options = sweep.options(member.bound, member.point)
        options.update(vars=[sweep.question.large])
        rates.append((member, settled(rate(member.bound, timeout=None, **options)).cases))
    return exponents_figure(sweep, a, rates)
