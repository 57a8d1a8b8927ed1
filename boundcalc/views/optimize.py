"""The best parameters by order, with the grades of other choices and the closed form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import sympy as sp

from boundcalc.catalog import Question
from boundcalc.expr import symbol
from boundcalc.numerics import ClosedForm
from boundcalc.orders.outcome import Outcome
from boundcalc.orders.tuning.grading import Gap, Grade
from boundcalc.orders.tuning.optimal_ranges import OptimalRange
from boundcalc.orders.tuning.tuner import Tuned
from boundcalc.report.document import (
    BigO,
    Block,
    Document,
    Fields,
    Grid,
    Inline,
    Paragraph,
    Styled,
    joined,
)
from boundcalc.syntax import to_python
from boundcalc.views.closed_forms import closing_notes, provided_that, setting_json
from boundcalc.views.orders import (
    case_conditions,
    case_label,
    explained,
    unknown_note,
    when_of,
)
from boundcalc.views.question import python_of, question_rows


@dataclass(frozen=True)
class OptimumView:
    question: Question
    outcome: Outcome[Tuned]
    grades: tuple[Grade, ...]
    gaps: tuple[Gap, ...]
    exact: ClosedForm | None
    maximize: bool

    def json(self, attained: bool | None, reason: str | None) -> dict[str, Any]:
        best, exact = self.outcome.sole, self.exact
        return {
            "status": "unknown" if self.outcome.reason and not exact else "proved",
            "formula": to_python(self.question.bounds[0].expr),
            **({"maximize": True} if self.maximize else {}),
            "rate": python_of(best and best.rate),
            "argmin": _formulas((best.argmin or None) if best else None),
            "attained": attained,
            "cases": [
                {
                    **case_conditions(self.outcome, case),
                    "rate": python_of(case.answer and case.answer.rate),
                    "argmin": _formulas(case.answer.argmin if case.answer else None),
                    "needs": list(map(to_python, case.answer.needs if case.answer else ())),
                }
                for case in self.outcome.cases
            ],
            "ranges": {
                span.parameter.name: {
                    "from": python_of(span.low),
                    "to": python_of(span.high),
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
            "choices": list(map(_grade_json, self.grades)),
            "lower_bounds": list(map(_gap_json, self.gaps)),
            **setting_json(self.question, self.outcome, exact is not None),
            **({"reason": reason} if reason else {}),
        }

    def document(self, explain: bool) -> Document:
        question, outcome = self.question, self.outcome
        blocks: list[Block] = [Fields(tuple(question_rows(question)))]
        if outcome.sole is not None:
            blocks.append(Fields(tuple(self._best_rows(outcome.sole))))
        elif len(outcome.cases) > 1:
            cells = (
                (
                    (case_label(outcome, case), _needs(case.answer)),
                    _choice(case.answer),
                    _rate(case.answer),
                )
                for case in outcome.cases
            )
            blocks.append(Grid(("When", "Best choice", "Rate"), tuple(cells)))
        hint = outcome.with_hints
        hinted = hint and (_choice(hint), " gives ", _rate(hint))
        blocks += [] if self.exact else unknown_note(outcome, hinted)
        further = [*map(_grade_row, self.grades), *map(_gap_row, self.gaps)]
        further += self._exact_rows()
        blocks += [Fields(tuple(further))] if further else []
        blocks += [Paragraph(self._method())] if explain and self.exact else []
        proved = [case.answer for case in outcome.cases if explain and case.answer]
        if proved and self.maximize:
            blocks.append(Paragraph("The bound is greatest where its reciprocal is least."))
        for best in proved:
            blocks.append(
                explained(best.upper, ("At this choice, ", best.upper.left), best.upper.right)
            )
            if best.lower is not None:
                least, whole = (
                    (1 / best.rate, "the reciprocal") if self.maximize else (best.rate, "the bound")
                )
                blocks.append(explained(best.lower, ("At every choice, ", least), whole))
        return (*blocks, *closing_notes(question, outcome, self.exact is not None, hinted, explain))

    def _method(self) -> Inline:
        first, then = ("rises", "falls") if self.maximize else ("falls", "rises")
        return (
            f"In each parameter the bound is proved to turn at most once. If it {first} and then "
            f"{then}, the feasible point nearest to the turn is best; otherwise an end is."
        )

    def _best_rows(self, best: Tuned) -> Iterator[tuple[Inline, Inline]]:
        if best.argmin is None and self.maximize:
            yield (
                "supremum",
                ("∞, ", Styled("not attained", "warn"), ": the bound grows without end"),
            )
            return
        if best.argmin is None:
            yield (
                "infimum",
                ("0, ", Styled("not attained", "warn"), ": the bound falls without end"),
            )
            return
        yield "best choice", Styled(_choice(best), "strong")
        beyond = "gives more" if self.maximize else "does better"
        yield "rate", (Styled(_rate(best), "strong"), f"; no feasible choice {beyond}")
        for span in best.spans:
            yield "as good", _span(span, retuned=len(best.argmin) > 1)
        if best.needs:
            yield "feasible if", joined(best.needs)

    def _exact_rows(self) -> Iterator[tuple[Inline, Inline]]:
        if self.exact is not None:
            argmin = joined((x, " = ", value) for x, value in self.exact.argmin.items())
            real = self.exact.relaxed
            is_alone = not any(case.answer for case in self.outcome.cases)
            label = "best choice" if is_alone else "with constants"
            yield label, (argmin, ", before rounding" if real else "")
            label, limit = ("maximum", "at most ") if self.maximize else ("minimum", "at least ")
            yield label, (limit * real, self.exact.value, provided_that(self.exact.provided))


def _formulas(choice: Mapping[str, sp.Expr] | None) -> dict[str, str] | None:
    return None if choice is None else {name: to_python(value) for name, value in choice.items()}


def _choice(best: Tuned | None) -> Inline:
    if best is None or best.argmin is None:
        return "unknown" if best is None else "not attained"
    return joined((symbol(name), " ≍ ", value) for name, value in best.argmin.items())


def _needs(best: Tuned | None) -> Inline:
    return ("; feasible if ", joined(best.needs)) if best and best.needs else ""


def _rate(best: Tuned | None) -> Inline:
    return "unknown" if best is None else "unbounded" if best.rate is None else BigO(best.rate)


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


def _grade_json(grade: Grade) -> dict[str, Any]:
    return {
        "source": grade.source,
        "choice": {name: to_python(value) for name, value in grade.choice.items()},
        "when": list(map(to_python, grade.when)),
        "feasible": grade.feasible and not grade.provided,
        "feasible_where": list(map(to_python, grade.provided)),
        "optimal": grade.optimal,
        "rate": python_of(grade.rate),
        "factor": None if grade.factor == sp.oo else python_of(grade.factor),
        "unbounded": grade.factor == sp.oo,
    }


def _grade_row(grade: Grade) -> tuple[Inline, Inline]:
    choice = joined((symbol(name), " ≍ ", value) for name, value in grade.choice.items())
    said: Inline = (" gives ", BigO(grade.rate)) if grade.rate is not None else ""
    if grade.feasible is False:
        said = (" is ", Styled("not feasible", "bad"), ": it breaks an assumption")
    elif grade.factor is None:
        said = (said, ": ", Styled("unknown", "warn"))
    elif grade.factor == 1:
        said = (said, ": ", Styled("optimal", "good"))
    else:
        said = (said, ", which ", Styled("loses a factor ", "warn"), grade.factor)
    when = (" when ", when_of(grade.when)) if grade.when else ""
    only = (Styled(", but it is feasible only where ", "warn"), joined(grade.provided))
    return f"{grade.source} choice", (choice, said, when, only if grade.provided else "")


def _gap_json(gap: Gap) -> dict[str, Any]:
    formulas = {"rate": to_python(gap.rate), "factor": to_python(gap.factor)}
    return {"id": gap.id, **formulas, "fixed": [x.name for x in gap.fixed]}


def _gap_row(gap: Gap) -> tuple[Inline, Inline]:
    said = "matched" if gap.factor == 1 else ("the tuned rate is ", gap.factor, " times that")
    fixed = (", for fixed ", joined(gap.fixed)) if gap.fixed else ""
    return "lower bound", (BigO(gap.rate, "Omega"), f" by {gap.id}; ", said, fixed)
