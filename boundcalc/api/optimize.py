"""`optimize`: the best λ, σ or T, and what it gives."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import sympy as sp

from boundcalc.api import choices, orders
from boundcalc.api.consistency import refuse_contradiction
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask
from boundcalc.api.minimum import numeric_minimum
from boundcalc.api.numeric import question_rows
from boundcalc.api.public import public
from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, substitute, symbol
from boundcalc.numerics import ClosedForm, closed_form
from boundcalc.orders.tuning.optimal_ranges import OptimalRange
from boundcalc.orders.tuning.tuner import Tuned, tune
from boundcalc.report.document import BigO, Block, Document, Fields, Grid, Inline, Styled, joined
from boundcalc.syntax import to_python
from boundcalc.timeout import DEFAULT_TIMEOUT, within

_SECONDS_FOR_A_CLOSED_FORM = 2.0


@dataclass(frozen=True)
class OptimumCase:
    """The best rate and a choice that gives it, for the constants that meet `when`."""

    when: tuple[Relation, ...]
    rate: sp.Expr | None
    argmin: Mapping[str, sp.Expr] | None


@dataclass(frozen=True, repr=False)
class Optimum(orders.OrderAnswer):
    """The best order. `rate` and `argmin` are None if they take several `cases`, or are undecided.

    If the bound can be made as small as one likes, `rate` is 0 and `attained` is False.
    `grades` says how the claimed choice and the paper's compare with the best.
    """

    question: Question
    grades: tuple[choices.Grade, ...]
    _outcome: orders.Outcome[Tuned]
    _exact: ClosedForm | None
    _gaps: tuple[choices.Gap, ...]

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

    def _json(self) -> dict[str, Any]:
        best, exact = self._outcome.sole, self._exact
        return {
            "status": "unknown" if self._outcome.reason else "proved",
            "formula": to_python(self.question.bounds[0].expr),
            "rate": orders.python_of(self.rate),
            "argmin": _formulas(self.argmin),
            "attained": self.attained,
            "cases": [
                {
                    **self._outcome.conditions(case),
                    "rate": orders.python_of(case.answer and case.answer.rate),
                    "argmin": _formulas(case.answer.argmin if case.answer else None),
                    "needs": list(map(to_python, case.answer.needs if case.answer else ())),
                }
                for case in self._outcome.cases
            ],
            "ranges": {
                span.parameter.name: {
                    "from": orders.python_of(span.low),
                    "to": orders.python_of(span.high),
                }
                for span in (best.spans if best else ())
            },
            "needs": list(map(to_python, best.needs if best else ())),
            "closed_form": exact
            and {
                "argmin": _formulas({x.name: value for x, value in exact.argmin.items()}),
                "value": to_python(exact.value),
                "provided": list(map(to_python, exact.provided)),
                **({"relaxed": True} if exact.relaxed else {}),
            },
            "choices": [grade._to_dict() for grade in self.grades],
            "lower_bounds": [gap._to_dict() for gap in self._gaps],
            **orders.setting_to_dict(self.question, self._outcome),
            **({"reason": self.reason} if self.reason else {}),
        }

    def _document(self, explain: bool) -> Document:
        question, outcome = self.question, self._outcome
        blocks: list[Block] = [Fields(tuple(question_rows(question)))]
        if outcome.sole is not None:
            blocks.append(Fields(tuple(self._best_rows(outcome.sole))))
        elif len(outcome.cases) > 1:
            cells = (
                (
                    (outcome.label(case), _needs(case.answer)),
                    _choice(case.answer),
                    _rate(case.answer),
                )
                for case in outcome.cases
            )
            blocks.append(Grid(("When", "Best choice", "Rate"), tuple(cells)))
        hinted = outcome.with_hints
        blocks += orders.unknown_note(
            outcome, hinted and (_choice(hinted), " gives ", _rate(hinted))
        )
        further = [grade._row() for grade in self.grades] + [gap._row() for gap in self._gaps]
        further += self._exact_rows()
        blocks += [Fields(tuple(further))] if further else []
        for best in (case.answer for case in outcome.cases if explain and case.answer):
            blocks.append(
                orders.explained(
                    best.upper, ("At this choice, ", best.upper.left), best.upper.right
                )
            )
            if best.lower is not None:
                blocks.append(
                    orders.explained(best.lower, ("At every choice, ", best.rate), "the bound")
                )
        return (*blocks, orders.scope_note(question, outcome))

    def _best_rows(self, best: Tuned) -> Iterator[tuple[Inline, Inline]]:
        if best.argmin is None:
            yield (
                "infimum",
                ("0, ", Styled("not attained", "warn"), ": the bound falls without end"),
            )
            return
        yield "best choice", Styled(_choice(best), "strong")
        yield "rate", (Styled(_rate(best), "strong"), "; no feasible choice does better")
        for span in best.spans:
            yield "as good", _span(span, retuned=len(best.argmin) > 1)
        if best.needs:
            yield "feasible if", joined(best.needs)

    def _exact_rows(self) -> Iterator[tuple[Inline, Inline]]:
        if self._exact is not None:
            argmin = joined((x, " = ", value) for x, value in self._exact.argmin.items())
            real = self._exact.relaxed
            yield "with constants", (argmin, ", before rounding" if real else "")
            provided = (", provided ", joined(self._exact.provided)) if self._exact.provided else ""
            yield "minimum", ("at least " * real, self._exact.value, provided)


def _formulas(choice: Mapping[str, sp.Expr] | None) -> dict[str, str] | None:
    return None if choice is None else {name: to_python(value) for name, value in choice.items()}


def _choice(best: Tuned | None) -> Inline:
    if best is None or best.argmin is None:
        return "unknown" if best is None else "not attained"
    return joined((symbol(name), " = ", value) for name, value in best.argmin.items())


def _needs(best: Tuned | None) -> Inline:
    return ("; feasible if ", joined(best.needs)) if best and best.needs else ""


def _rate(best: Tuned | None) -> Inline:
    return "unknown" if best is None else BigO(best.rate)


def _span(span: OptimalRange, retuned: bool) -> Inline:
    low = (" from order ", span.low) if span.low is not None else ""
    high = (" up to order ", span.high) if span.high is not None else ""
    return (
        "any feasible ",
        span.parameter,
        low,
        high,
        ", with the rest retuned" if retuned else "",
    )


@public("argmin", "rate", "value", "attained", "cases")
def optimize(
    bound: Bound,
    /,
    over: Names = None,
    *,
    claimed: choices.Claim | None = None,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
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
    question = ask([bound], symbols, over=over, **options)
    if not question.over:
        raise BoundcalcError("Name the parameters to choose, as in --over sigma.")
    original, placed = question.originals[0], question.bounds[0]
    claims = {} if claimed is None else {"your": choices.read_claim(claimed, question)}
    if (placed.explicit or question.values) and not claims and _is_numeric(question):
        refuse_contradiction(question, timeout)
        return numeric_minimum(question, question.over, timeout)
    if paper := {x: v for x, v in original.choices.items() if symbol(x) in question.over}:
        claims["paper's"] = {x: substitute(value, question.values) for x, value in paper.items()}

    outcome = orders.searched(
        order_setting(question), lambda s: tune(placed.expr, question.over, s), timeout
    )
    grades = [
        grade
        for source, choice in claims.items()
        for case in outcome.cases
        for grade in (
            choices.grades(source, choice, question, case, timeout) if case.answer else ()
        )
    ]
    gaps, exact = [], None
    with suppress(Undecided):
        if (best := outcome.sole) is not None:
            gaps = within(timeout, lambda: list(choices.gaps(question, best)))
        if placed.explicit:
            exact = within(
                timeout,
                lambda: closed_form(placed.expr, question.over, question.assume, question.integers),
                effort=_SECONDS_FOR_A_CLOSED_FORM,
            )
    return Optimum(question, tuple(grades), outcome, exact, tuple(gaps))


def _is_numeric(question: Question) -> bool:
    """Whether only the parameters are left, in the bound and in the limits on them.

    A limit with a constant that has no value, such as a step below 2/α, is reported as unchecked.
    """
    over = set(question.over)
    limits = [r.free_symbols for r in question.assume if r.free_symbols & over]
    tracked = set(question.variables) - over
    return question.bounds[0].expr.free_symbols <= over and not any(s & tracked for s in limits)
