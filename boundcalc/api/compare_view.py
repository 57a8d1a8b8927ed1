"""How a comparison is shown."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp

from boundcalc.api import orders
from boundcalc.api.crossings import (
    CROSSOVER,
    LEFT,
    RIGHT,
    Crossings,
    Example,
)
from boundcalc.api.numeric import formula_of, shown_value, unchecked_note, values_rows
from boundcalc.catalog import Question
from boundcalc.expr import Relation, symbol
from boundcalc.orders import comparison as engine
from boundcalc.orders.evidence import DominanceProof, RefutingPath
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


@dataclass(frozen=True)
class ComparisonCase:
    """The comparison for the constants that meet `when`."""

    when: tuple[Relation, ...]
    verdict: str
    left_rate: sp.Expr | None
    right_rate: sp.Expr | None
    gain: sp.Expr | None


def stops(outcome: orders.Outcome[engine.OrderComparison]) -> Iterator[Stuck]:
    """What left a direction open although both rates are known."""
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
    outcome: orders.Outcome[engine.OrderComparison]
    crossings: Crossings | None
    examples: tuple[Example, ...]

    @property
    def _names(self) -> tuple[str, str]:
        left, right = (bound.id for bound in self.question.originals)
        return (left or "A", right or "B") if left != right else ("A", "B")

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
        blocks += orders.unknown_note(outcome, hinted and self._headline(hinted.verdict))
        blocks += [Paragraph((Styled("Unknown", "warn"), f": {stop}.")) for stop in stops(outcome)]
        blocks += (
            [Fields(rows_)] if (rows_ := (*self._crossing_rows(), *self._differences())) else []
        )
        blocks += unchecked_note(self.crossings.unchecked) if self.crossings else ()
        blocks += self._example_table() if self.examples else []
        for case in outcome.cases if explain else ():
            blocks += [Paragraph(("When ", orders.when_of(case.when), ":"))] if case.when else []
            blocks += self._evidence(case.answer) if case.answer else []
        return (*blocks, orders.scope_note(question, outcome))

    def _headline(self, verdict: str) -> str:
        a = self._names[0]
        return {
            "smaller": f"{a} is smaller in order",
            "larger": f"{a} is larger in order",
            "same": "they have the same order",
            "incomparable": "they are incomparable",
            "unknown": "unknown",
        }[verdict]

    def _verdict_rows(self, found: engine.OrderComparison) -> Iterator[tuple[Inline, Inline]]:
        a, b = self._names
        left, right = self.question.originals
        yield f"rate of {a}", BigO.facing(left.direction, found.left_rate)
        yield f"rate of {b}", BigO.facing(right.direction, found.right_rate)
        gain = self.cases[0].gain
        by = (", by a factor of up to ", gain) if gain is not None else ""
        yield "verdict", (Styled(self._headline(found.verdict), "strong"), by)
        if isinstance(found.forward, RefutingPath) and isinstance(found.backward, RefutingPath):
            yield f"{a} wins", orders.path_of(found.backward)
            yield f"{b} wins", orders.path_of(found.forward)

    def _case_table(self) -> Grid:
        def cell(expr: sp.Expr | None, missing: str) -> Inline:
            return missing if expr is None else expr

        rows = (
            (
                self.outcome.label(searched),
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
            return crossings.shown(key), f": {crossings.open[key]}"
        n, last = crossings.n, crossings.last[key]
        least = Styled(crossings.shown(key), "strong")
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
                *map(e.crossings.shown, (CROSSOVER, LEFT, RIGHT)),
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

    def _evidence(self, found: engine.OrderComparison) -> list[Block]:
        a, b = self._names
        given = isinstance(found.forward, DominanceProof)
        ways = ((found.forward, a, b, True), (found.backward, b, a, not given))
        return [
            orders.explained(e, x, y, rules=r) for e, x, y, r in ways if not isinstance(e, Stuck)
        ]


def _guarantee(direction: str, expectation: bool) -> str:
    return f"{direction} bound" + (" in expectation" if expectation else "")
