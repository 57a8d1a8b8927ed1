"""`optimize`: the best λ, σ or T, and what it gives."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import sympy as sp

from boundcalc.api.answer import Answer, OrderAnswer, Unknown, public
from boundcalc.api.consistency import refuse_contradiction
from boundcalc.api.inputs import (
    Assume,
    Bound,
    Loadable,
    Names,
    Values,
    ask,
    require_numbers,
    split_assumptions,
)
from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, substitute, symbol
from boundcalc.numerics import ClosedForm, closed_form, having_values
from boundcalc.numerics.minimize.global_minimum import minimise
from boundcalc.numerics.minimize.problem import MinimisationProblem
from boundcalc.numerics.minimize.rounding import RoundedMinimum, round_minimum
from boundcalc.orders.outcome import OptimumCase, Outcome, run_search
from boundcalc.orders.tuning.grading import Gap, Grade, gap_to, grades
from boundcalc.orders.tuning.tuner import Tuned, tune
from boundcalc.report.document import Document
from boundcalc.syntax import read_name
from boundcalc.syntax.read.reader import spelt_name
from boundcalc.timeout import DEFAULT_TIMEOUT, within
from boundcalc.views.minimum import minimum_document, minimum_json
from boundcalc.views.optimize import OptimumView

Choice = str | Mapping[Any, Any]

_SECONDS_FOR_A_CLOSED_FORM = 2.0
_NUMERIC_KEYS = ("value", "lower", "upper", "argmin", "attained")
# A comma, semicolon or space before NAME= starts the next parameter, unless a bracket is open.
_NEXT_PARAMETER = re.compile(r"[,;\s]+(?=[^\s=,;()]+\s*=)")


@dataclass(frozen=True, repr=False)
class Optimum(OrderAnswer):
    """The best order. `rate` and `argmin` are None if they take several `cases`, or are undecided.

    If the bound can be made as small as one likes, `rate` is 0 and `attained` is False.
    `grades` says how the claimed choice and the paper's compare with the best.
    """

    question: Question
    grades: tuple[Grade, ...]
    _outcome: Outcome[Tuned]
    _exact: ClosedForm | None
    _gaps: tuple[Gap, ...]

    @property
    def cases(self) -> tuple[OptimumCase, ...]:
        def case(when: tuple[Relation, ...], best: Tuned | None) -> OptimumCase:
            argmin = MappingProxyType(dict(best.argmin)) if best and best.argmin else None
            return OptimumCase(when, best and best.rate, argmin)

        return tuple(case(c.when, c.answer) for c in self._outcome.cases)

    @property
    def rate(self) -> sp.Expr | None:
        return self.cases[0].rate if len(self.cases) == 1 else None

    @property
    def argmin(self) -> Mapping[str, sp.Expr] | None:
        return self.cases[0].argmin if len(self.cases) == 1 else None

    @property
    def attained(self) -> bool | None:
        return None if self._outcome.reason else all(case.argmin for case in self.cases)

    @property
    def value(self) -> None:
        """A number needs values for all other symbols."""

    @property
    def reason(self) -> str | None:
        """What left the best choice, or the grade of a claimed one, undecided."""
        ungraded = any(grade.source == "your" and grade.optimal is None for grade in self.grades)
        return super().reason or ("the claimed choice could not be graded" if ungraded else None)

    @property
    def _view(self) -> OptimumView:
        return OptimumView(self.question, self._outcome, self.grades, self._gaps, self._exact)

    def _json(self) -> dict[str, Any]:
        return self._view.json(self.attained, self.reason)

    def _document(self, explain: bool) -> Document:
        return self._view.document(explain)


@dataclass(frozen=True, repr=False)
class NumericMinimum(Answer):
    """`value` is the global minimum, which the decimal strings `lower` and `upper` enclose.

    If it is not `attained` it is an infimum, and `argmin` is what is approached: 0, inf, or a
    limit that is not allowed. `attained` is None where that is not known. Where no doubles are
    feasible, as under x = 1/3, `argmin` has the nearest and `exact` has the point.
    """

    question: Question
    value: float | None
    lower: str
    upper: str
    argmin: Mapping[str, int | float | None]
    exact: Mapping[str, sp.Expr] | None
    attained: bool | None
    unchecked: tuple[Relation, ...]
    _usable: tuple[Relation, ...]
    _found: RoundedMinimum

    def _json(self) -> dict[str, Any]:
        return minimum_json(self.question, self._found, self.unchecked)

    def _document(self, explain: bool) -> Document:
        return minimum_document(self.question, self._found, self._usable, self.unchecked, explain)


@public("argmin", "rate", "value", "attained", "cases")
def optimize(
    bound: Bound,
    /,
    over: Names = None,
    *,
    claimed: Choice | None = None,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Any,
) -> Any:
    """The parameters `over` that make a bound least: by order, or as numbers if all else is.

    >>> best = optimize("prior_rrm_excess", over="sigma")
    >>> best.argmin["sigma"], best.rate
    (n**(-1/4), n**(-1/4))
    >>> optimize("x + 4/x", over="x").value
    4.0

    `claimed` grades a choice of one's own:

    >>> optimize("x + 1/(n x)", over="x", claimed="x=1/n").grades[0].factor
    sqrt(n)
    """
    options: dict[str, Any] = {"values": values, "assume": assume, "vars": vars, "load": load}
    options |= {"real": real, "nonnegative": nonnegative, "whole": whole}
    question = ask([bound], symbols, over=over, **options)
    if not question.over:
        raise BoundcalcError("Name the parameters to choose, as in --over sigma.")
    original, placed = question.originals[0], question.bounds[0]
    claims = {} if claimed is None else {"your": _read_choice(claimed, question)}
    if (placed.explicit or question.values) and not claims and _is_numeric(question):
        refuse_contradiction(question, timeout)
        return numeric_minimum(question, question.over, timeout)
    if paper := {x: v for x, v in original.choices.items() if symbol(x) in question.over}:
        claims["paper's"] = {x: substitute(value, question.values) for x, value in paper.items()}

    setting = order_setting(question)
    outcome = run_search(setting, lambda s: tune(placed.expr, question.over, s), timeout)
    graded = [
        grade
        for source, choice in claims.items()
        for case in outcome.cases
        if case.answer
        for grade in grades(source, choice, placed.expr, question.over, setting, case, timeout)
    ]
    gaps, exact = [], None
    with suppress(Undecided):
        if (best := outcome.sole) is not None:
            gaps = within(timeout, lambda: list(_gaps(question, best)))
        if placed.explicit:
            exact = within(
                timeout,
                lambda: closed_form(placed.expr, question.over, question.assume, question.integers),
                effort=_SECONDS_FOR_A_CLOSED_FORM,
            )
    return Optimum(question, tuple(graded), outcome, exact, tuple(gaps))


def _is_numeric(question: Question) -> bool:
    """Whether only the parameters are left, in the bound and in the limits on them.

    A limit with a constant that has no value, such as a step below 2/α, is reported as unchecked.
    """
    over = set(question.over)
    limits = [r.free_symbols for r in question.assume if r.free_symbols & over]
    tracked = set(question.variables) - over
    return question.bounds[0].expr.free_symbols <= over and not any(s & tracked for s in limits)


def _parameters(claimed: str) -> Iterator[str]:
    start = 0
    for gap in _NEXT_PARAMETER.finditer(claimed):
        part, name = claimed[start : gap.start()], claimed[gap.end() :].partition("=")[0]
        if sum(map(part.count, "([{")) <= sum(map(part.count, ")]}")) and spelt_name(name):
            yield part
            start = gap.end()
    yield claimed[start:]


def _read_choice(claimed: Choice, question: Question) -> dict[str, sp.Expr]:
    if isinstance(claimed, str):
        pairs = [part.partition("=") for part in _parameters(claimed.strip())]
        if not all(name and value for name, _, value in pairs):
            raise BoundcalcError('A choice is written as in --claimed "sigma=1/sqrt(n)".')
        claimed = {name: value for name, _, value in pairs}
    if not isinstance(claimed, Mapping):
        raise BoundcalcError('A choice is a text or a mapping, such as {"sigma": "1/sqrt(n)"}.')
    names = [read_name(str(name).strip()) for name in claimed]
    for name in names:
        if symbol(name) not in question.over:
            raise BoundcalcError(f"--claimed gives {name}, which is not among those of --over.")
    posed = ask(question.originals, {**question.values, **claimed}, load=question.catalog)
    return {name: posed.values[name] for name in names}


def _gaps(question: Question, best: Tuned) -> Iterator[Gap]:
    """The distance to each lower bound on the same quantity that the catalog has."""
    bound = question.originals[0]
    setting = order_setting(question).without(*question.over).assuming(*best.needs)
    for lower in question.catalog.values() if bound.quantity and best.argmin else ():
        if lower.direction != "lower" or lower.quantity != bound.quantity or not lower.id:
            continue
        if gap := gap_to(lower.id, substitute(lower.expr, question.values), best, setting):
            yield gap


def numeric_minimum(question: Question, over: Sequence[sp.Symbol], timeout: float | None) -> Any:
    """The global minimum of the question's bound over `over`, its only symbols."""
    require_numbers(question.bounds[0], over)
    try:
        return within(timeout, lambda: _minimum(question, tuple(over)))
    except Undecided as error:
        return Unknown(question, str(error), _NUMERIC_KEYS)


def _minimum(question: Question, over: tuple[sp.Symbol, ...]) -> NumericMinimum:
    bound = question.bounds[0]
    usable, unchecked = split_assumptions(question, over)
    assume = (*usable, *having_values(bound.guards))
    problem = MinimisationProblem(bound.expr, over, assume, question.integers & frozenset(over))
    found = minimise(problem)
    attained = found.attained
    if attained is False and found.may_tie:
        from boundcalc.prover.attainment import settle_attainment

        found, attained = settle_attainment(problem, found)
    least = round_minimum(problem, found, attained)
    numbers = least.value, least.lower, least.upper, least.argmin, least.exact
    return NumericMinimum(question, *numbers, attained, unchecked, usable, least)
