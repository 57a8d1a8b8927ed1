"""The comparison of two bounds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from boundcalc.catalog import Question
from boundcalc.expr import symbol
from boundcalc.numerics.thresholds.crossings import CROSSOVER, LEFT, RIGHT, Crossings
from boundcalc.orders.comparison import OrderComparison
from boundcalc.orders.evidence import DominanceProof, RefutingPath
from boundcalc.orders.outcome import ComparisonCase, Outcome
from boundcalc.orders.setting import Stuck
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
from boundcalc.views.orders import (
    case_conditions,
    case_label,
    explained,
    magnitudes_note,
    path_of,
    scope_note,
    setting_to_dict,
    unknown_note,
    when_of,
)
from boundcalc.views.question import formula_of, python_of, shown_value, unchecked_note, values_rows


@dataclass(frozen=True)
class Example:
    """The comparison at example values from a theorem file."""

    values: Mapping[str, sp.Expr]
    rates: tuple[sp.Expr | None, ...]
    crossings: Crossings


def stops(outcome: Outcome[OrderComparison]) -> Iterator[Stuck]:
    """Why A ≲ B or B ≲ A is undecided, in the cases where both rates are known."""
    for found in (case.answer for case in outcome.cases if case.answer):
        yield from (e for e in (found.forward, found.backward) if isinstance(e, Stuck))


def own_hypotheses(question: Question) -> list[list[str]]:
    """For each bound, the hypotheses that the other does without."""
    left, right = (bound.hypotheses for bound in question.originals)
    return [[h for h in own if h not in other] for own, other in ((left, right), (right, left))]


@dataclass(frozen=True)
class ComparisonView:
    question: Question
    cases: tuple[ComparisonCase, ...]
    outcome: Outcome[OrderComparison]
    crossings: Crossings | None
    examples: tuple[Example, ...]

    @property
    def _names(self) -> tuple[str, str]:
        left, right = (bound.id for bound in self.question.originals)
        return (left or "A", right or "B") if left != right else ("A", "B")

    def json(self, reason: str | None) -> dict[str, Any]:
        left, right = self.question.bounds
        return {
            "left": to_python(left.expr),
            "right": to_python(right.expr),
            **_summary(*self.cases),
            "cases": [
                case_conditions(self.outcome, case) | _summary(found)
                for case, found in zip(self.outcome.cases, self.cases, strict=True)
            ],
            **(_crossings_json(self.crossings) if self.crossings else {}),
            "hypotheses": dict(
                zip(("left_only", "right_only"), own_hypotheses(self.question), strict=True)
            ),
            "examples": [
                {
                    "values": {name: to_python(v) for name, v in example.values.items()},
                    "left_rate": python_of(example.rates[0]),
                    "right_rate": python_of(example.rates[1]),
                    **_crossings_json(example.crossings),
                }
                for example in self.examples
            ],
            **({"reason": reason} if reason else {}),
            **setting_to_dict(self.question, self.outcome),
        }

    def document(self, explain: bool) -> Document:
        question, outcome = self.question, self.outcome
        pairs = list(zip(question.originals, self._names, strict=True))
        rows = [(name, formula_of(bound)) for bound, name in pairs]
        blocks: list[Block] = [Fields((*rows, *values_rows(question)))]
        if len(self.cases) > 1:
            blocks.append(self._case_table())
        elif outcome.sole is not None:
            blocks.append(Fields(tuple(self._verdict_rows(outcome.sole))))
        hinted = outcome.with_hints
        blocks += unknown_note(outcome, hinted and self._headline(hinted.verdict))
        blocks += [Paragraph((Styled("Unknown", "warn"), f": {stop}.")) for stop in stops(outcome)]
        blocks += (
            [Fields(rows_)] if (rows_ := (*self._crossing_rows(), *self._differences())) else []
        )
        blocks += unchecked_note(self.crossings.unchecked) if self.crossings else ()
        blocks += self._example_table() if self.examples else []
        for case in outcome.cases if explain else ():
            blocks += [Paragraph(("When ", when_of(case.when), ":"))] if case.when else []
            blocks += self._evidence(case.answer) if case.answer else []
        blocks += magnitudes_note(outcome) if explain else []
        return (*blocks, scope_note(question, outcome))

    def _headline(self, verdict: str) -> str:
        a = self._names[0]
        return {
            "smaller": f"{a} is smaller in order",
            "larger": f"{a} is larger in order",
            "same": "they have the same order",
            "incomparable": "they are incomparable",
            "unknown": "unknown",
        }[verdict]

    def _verdict_rows(self, found: OrderComparison) -> Iterator[tuple[Inline, Inline]]:
        a, b = self._names
        left, right = self.question.originals
        yield f"rate of {a}", BigO.facing(left.direction, found.left_rate)
        yield f"rate of {b}", BigO.facing(right.direction, found.right_rate)
        gain = self.cases[0].gain
        by = (", by a factor of up to ", gain) if gain is not None else ""
        yield "verdict", (Styled(self._headline(found.verdict), "strong"), by)
        if isinstance(found.forward, RefutingPath) and isinstance(found.backward, RefutingPath):
            yield f"{a} wins", path_of(found.backward)
            yield f"{b} wins", path_of(found.forward)

    def _case_table(self) -> Grid:
        def cell(expr: sp.Expr | None, missing: str) -> Inline:
            return missing if expr is None else expr

        rows = (
            (
                case_label(self.outcome, searched),
                cell(case.left_rate, "unknown"),
                cell(case.right_rate, "unknown"),
                case.verdict,
                cell(case.gain, ""),
            )
            for case, searched in zip(self.cases, self.outcome.cases, strict=True)
        )
        return Grid(("When", *self._names, f"{self._names[0]} is", "Largest gain"), tuple(rows))

    def _crossing_rows(self) -> Iterator[tuple[Inline, Inline]]:
        crossings, (a, b) = self.crossings, self._names
        if crossings is None:
            return
        for key, label in ((CROSSOVER, f"{a} < {b}"), (LEFT, f"{a} < 1"), (RIGHT, f"{b} < 1")):
            yield label, self._threshold(crossings, key)

    def _threshold(self, crossings: Crossings, key: str) -> Inline:
        if key in crossings.open:
            return _shown(crossings, key), f": {crossings.open[key]}"
        n, last = crossings.n, crossings.last[key]
        least = Styled(_shown(crossings, key), "strong")
        every = ("for every ", "" if n in self.question.integers else "whole ", n)
        if crossings.found[key] is not None:
            return (every, " ≥ ", least) if last is None else (every, " from ", least, " to ", last)
        if last is None:
            return "fails for arbitrarily large ", n
        return "fails at ", n, " = ", last, ", the largest that is allowed"

    def _differences(self) -> Iterator[tuple[Inline, Inline]]:
        """How the statements differ in what they bound and in what they ask."""
        left, right = self.question.originals
        if left.quantity and right.quantity and left.quantity != right.quantity:
            yield Styled("quantities", "warn"), f"{left.quantity} against {right.quantity}"
        kinds = [_guarantee(bound.direction, bound.expectation) for bound in (left, right)]
        if left.id and right.id and kinds[0] != kinds[1]:
            yield Styled("guarantees", "warn"), " against ".join(kinds)
        for name, hypotheses in zip(self._names, own_hypotheses(self.question), strict=True):
            if hypotheses:
                yield f"only {name} needs", "; ".join(hypotheses)

    def _example_table(self) -> list[Block]:
        (a, b), first = self._names, self.examples[0]
        fixed = {
            x: v
            for x, v in first.values.items()
            if all(e.values.get(x) == v for e in self.examples)
        }
        varied = list(dict.fromkeys(x for e in self.examples for x in e.values if x not in fixed))
        rows = (
            (
                *(shown_value(e.values[x]) if x in e.values else "" for x in varied),
                *("unknown" if rate is None else rate for rate in e.rates),
                *(_shown(e.crossings, key) for key in (CROSSOVER, LEFT, RIGHT)),
            )
            for e in self.examples
        )
        at = joined((symbol(x), " = ", shown_value(v)) for x, v in fixed.items())
        title = (
            "With constants",
            (", at ", at) if at else "",
            ": the rates, and the ",
            first.crossings.n,
        )
        header = (*map(symbol, varied), a, b, f"{a} < {b}", f"{a} < 1", f"{b} < 1")
        grid = Grid(header, tuple(rows), "l" * (len(varied) + 2) + "rrr")
        return [Paragraph((*title, " from which each inequality holds for good.")), grid]

    def _evidence(self, found: OrderComparison) -> list[Block]:
        a, b = self._names
        given = isinstance(found.forward, DominanceProof)
        ways = ((found.forward, a, b, True), (found.backward, b, a, not given))
        return [explained(e, x, y, rules=r) for e, x, y, r in ways if not isinstance(e, Stuck)]


def _guarantee(direction: str, expectation: bool) -> str:
    return f"{direction} bound" + (" in expectation" if expectation else "")


def common(cases: Sequence[ComparisonCase], name: str) -> Any:
    """The attribute of this name if all cases agree on it, and otherwise None."""
    first, *others = (getattr(case, name) for case in cases)
    return first if all(other == first for other in others) else None


def _summary(*cases: ComparisonCase) -> dict[str, Any]:
    formulas = {key: python_of(common(cases, key)) for key in ("left_rate", "right_rate", "gain")}
    return {"verdict": common(cases, "verdict"), **formulas}


def _crossings_json(crossings: Crossings) -> dict[str, Any]:
    # Null says that there is no such n, so a threshold that is not settled has no key.
    return {
        **{key: value for key, value in crossings.found.items() if key == CROSSOVER},
        "nonvacuous": {key: value for key, value in crossings.found.items() if key != CROSSOVER},
        **({"undecided": dict(crossings.open)} if crossings.open else {}),
        **({"unchecked": list(map(to_python, crossings.unchecked))} if crossings.unchecked else {}),
    }


def _shown(crossings: Crossings, key: str) -> Inline:
    if key in crossings.open:
        return Styled("unknown", "warn")
    return "never" if crossings.found[key] is None else crossings.found[key]
