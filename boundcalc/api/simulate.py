"""`simulate`: does a result hold on actual learning problems, and with how much slack?"""

import numbers
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import sympy as sp

from boundcalc import limits
from boundcalc.api.answer import ANSWERED, FAILED, UNDECIDED, Answer, public
from boundcalc.api.consistency import refuse_contradiction
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask
from boundcalc.api.inputs import whole as whole_option
from boundcalc.catalog import Question, Result
from boundcalc.catalog.formulas import as_values, named, scope_of, with_values
from boundcalc.catalog.result import check_value
from boundcalc.catalog.sweeps import read_sweep
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr.relation import declared_signs
from boundcalc.report.document import Document
from boundcalc.simulation import study
from boundcalc.simulation.checks import SampleCheck, Series
from boundcalc.simulation.claim import Claim
from boundcalc.simulation.data import read_data
from boundcalc.simulation.runner import Progress, running
from boundcalc.simulation.statistics import Verdict
from boundcalc.simulation.workers import one_blas_thread
from boundcalc.timeout import within
from boundcalc.views.simulation import simulation_document, simulation_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Simulation(Answer):
    """The checks of one result. `series` groups them by problem, with their slopes in n."""

    _claim: Claim
    series: tuple[Series, ...]
    seed: int
    notes: tuple[str, ...] = ()
    reason: str | None = None  # why the run stopped early, if it did

    @property
    def checks(self) -> tuple[SampleCheck, ...]:
        return tuple(check for each in self.series for check in each.checks)

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of the checks."""
        verdicts = {check.verdict for check in self.checks}
        if "violated" in verdicts:
            return "violated"
        return "inconclusive" if self.reason or "inconclusive" in verdicts else "holds"

    @property
    def exit_status(self) -> int:
        return {"holds": ANSWERED, "violated": FAILED, "inconclusive": UNDECIDED}[self.verdict]

    def figure(self) -> "Figure":
        """What was observed, against the bound, over n."""
        from boundcalc.views.figures import simulation_figure

        return simulation_figure(self._claim, self.series)

    def _json(self) -> dict[str, Any]:
        return simulation_json(
            self._claim, self.series, self.seed, self.verdict, self.reason, self.notes
        )

    def _document(self, explain: bool) -> Document:
        stopped = (f"Stopped early: {self.reason}.",) if self.reason else ()
        notes = self.notes + stopped
        return simulation_document(self._claim, self.series, self.verdict, notes, explain)


def _factor(tighten: Any) -> float:
    if not isinstance(tighten, numbers.Real) or not 1e-100 <= float(tighten) <= 1e100:
        raise BoundcalcError(f"--tighten takes a positive number such as 2, not {tighten!r}.")
    return float(tighten)


def _formula(name: str, value: Any, question: Question, words: set[str]) -> Result:
    scope = replace(scope_of(question.catalog, [value], words), signs=question.domains.signs)
    read = as_values({name: value}, question.catalog, scope)[name]
    declared = question.originals[0].declarations.get(name)
    check_value(
        name, read.expr, declared_signs(scope.symbol(name)), bool(declared and declared.integer)
    )
    return read


def _read_values(
    question: Question, given: dict[str, Any]
) -> tuple[Result, dict[str, sp.Expr], tuple[sp.Expr, ...]]:
    """The result with other results put in; the remaining values; and the sample sizes."""
    result = question.originals[0]
    words = {*result.symbols, *given}
    sweeps = {name: read_sweep(name, value) for name, value in given.items()}
    for name, sweep in sweeps.items():
        if sweep is not None and name != "n":
            raise BoundcalcError(f"In a simulation only n takes a list or a range, not {name}.")
    sweep = sweeps.get("n")
    listed = sweep.points if sweep else (given["n"],) if "n" in given else ()
    if len(listed) > limits.MAX_SIMULATED_SIZES:
        raise BoundcalcError(f"A simulation takes at most {limits.MAX_SIMULATED_SIZES} sizes n.")
    sizes = tuple(dict.fromkeys(_formula("n", n, question, words).expr for n in listed))
    values = {x: _formula(x, value, question, words) for x, value in given.items() if x != "n"}
    # A result put in for a symbol brings its hypotheses and its chance of failure along.
    cited = {x: v for x, v in values.items() if (v.id or v.derivation) and x in result.symbols}
    rest = {name: value.expr for name, value in values.items() if name not in cited}
    return with_values(result, cited, question.catalog), rest, sizes


@public("verdict", "checks")
def simulate(
    bound: Bound,
    /,
    *,
    problem: str | None = None,
    loss: str | None = None,
    data: Any = None,
    label: str | int | None = None,
    trials: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    tighten: float = 1,
    on_progress: Progress | None = None,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
    load: Loadable = (),
    timeout: float | None = None,
    **symbols: Any,
) -> Simulation:
    """Train pairwise learners, and hold a result's bound against what happens.

    `problem` is "ranking", "auc", "metric", "witness" or a witness's name; by default the result
    runs on ranking and on its witnesses. `data` is a path, a pair (X, y), or a table whose column
    `label` (a name, or a number from 1) has the labels. `n` may be a list or a range. Symbols
    without a value get a default or are computed from the problem. `on_progress` is called with a
    description, the trials done and the trials in all.

    >>> check = simulate("lemB2", problem="witness").checks[0]
    >>> check.method, round(check.slack, 6), check.verdict
    ('exact', 2.0, 'holds')
    >>> simulate("lemB2", problem="witness", tighten=2.01).verdict
    'violated'
    """
    if real or nonnegative or whole:
        raise BoundcalcError(
            "A simulation gives every symbol a value, from the domain in the result's theorem "
            "file. Leave out --real, --nonnegative and --whole."
        )
    # Most values stay out of the question: they may name constants that only a problem fixes.
    given = named(values, symbols)
    question = ask([bound], load=load, swept=given)
    result, formulas, sizes = _read_values(question, given)
    known: dict[str, Any] = {"load": question.catalog, "domains": question.domains}
    posed = ask([result], assume=assume, vars=vars, swept=given, **known)
    if posed.assume != result.assume:
        refuse_contradiction(posed)
    if on_progress is not None and not callable(on_progress):
        raise BoundcalcError(f"`on_progress` takes a function, not {on_progress!r}.")
    if label is not None and data is None:
        raise BoundcalcError("--label names a column of the file that --data gives. Give both.")
    seed = whole_option("seed", seed, 0, 2**64 - 1)
    jobs = whole_option("jobs", jobs, 1, limits.MAX_JOBS)
    if scheduler is not None and (jobs != 1 or not isinstance(scheduler, str) or not scheduler):
        raise BoundcalcError("Give --scheduler an address such as tcp://HOST:PORT, and no --jobs.")
    claim = Claim(result, posed.assume, _factor(tighten))
    trials = None if trials is None else whole_option("trials", trials, 1, limits.MAX_TRIALS)
    found: list[Series | str] = []

    def run() -> None:
        dataset = None if data is None else read_data(data, label)
        request = study.Request(claim, formulas, sizes, problem, loss, dataset, trials)
        runs = study.plan(request)
        with running(seed, jobs, scheduler, on_progress) as runner:
            for each in study.perform(request, runs, runner):
                found.append(each)  # One by one, so that a timeout keeps what is finished.

    reason = None
    try:
        with one_blas_thread():
            within(timeout, run)
    except Undecided as stop:
        reason = str(stop)
    series = tuple(each for each in found if isinstance(each, Series))
    return Simulation(claim, series, seed, tuple(x for x in found if isinstance(x, str)), reason)
