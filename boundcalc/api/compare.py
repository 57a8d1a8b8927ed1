"""`compare`: which of two bounds is better, when, by how much, and from which n on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import sympy as sp

from boundcalc.api import orders
from boundcalc.api.answer import ANSWERED, UNDECIDED, Answer
from boundcalc.api.crossings import (
    CROSSOVER,
    LEFT,
    RIGHT,
    Crossings,
    Example,
    crossings_of,
    examples_of,
)
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask
from boundcalc.api.numeric import shown_value
from boundcalc.asymptotics import Setting
from boundcalc.asymptotics import comparison as engine
from boundcalc.asymptotics.evidence import Derivation, Witness
from boundcalc.asymptotics.setting import Stuck
from boundcalc.catalog import Question
from boundcalc.errors import Undecided
from boundcalc.formula import Relation, symbol, to_python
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
from boundcalc.timeout import DEFAULT_TIMEOUT, Budget, within

_SECONDS_FOR_A_GAIN = 2.0


@dataclass(frozen=True)
class ComparisonCase:
    """The comparison for the constants that meet `when`."""

    when: tuple[Relation, ...]
    verdict: str
    left_rate: sp.Expr | None
    right_rate: sp.Expr | None
    gain: sp.Expr | None

    def _to_dict(self) -> dict[str, Any]:
        formulas = {"left_rate": self.left_rate, "right_rate": self.right_rate, "gain": self.gain}
        return {"verdict": self.verdict} | {k: orders.python_of(v) for k, v in formulas.items()}


@dataclass(frozen=True, repr=False)
class Comparison(Answer):
    """`verdict` is smaller, larger, same, incomparable or unknown; None if the `cases` differ.

    `gain` is the order of the largest ratio of the worse bound to the better. `crossover` and
    `nonvacuous` are exact thresholds on n, or None; they need numbers for all other symbols.
    """

    question: Question
    cases: tuple[ComparisonCase, ...]
    _outcome: orders.Outcome[engine.Comparison]
    _crossings: Crossings | None
    _examples: tuple[Example, ...]

    @property
    def verdict(self) -> str | None:
        return self._shared("verdict")  # type: ignore[no-any-return]

    @property
    def left_rate(self) -> sp.Expr | None:
        return self._shared("left_rate")

    @property
    def right_rate(self) -> sp.Expr | None:
        return self._shared("right_rate")

    @property
    def gain(self) -> sp.Expr | None:
        return self._shared("gain")

    @property
    def crossover(self) -> int | None:
        return self._crossings and self._crossings.found.get(CROSSOVER)

    @property
    def nonvacuous(self) -> Mapping[str, int | None]:
        found = self._crossings.found if self._crossings else {}
        return MappingProxyType({side: found.get(side) for side in (LEFT, RIGHT)})

    @property
    def exit_status(self) -> int:
        unknown = any(case.verdict == "unknown" for case in self.cases)
        return UNDECIDED if unknown or (self._crossings and self._crossings.open) else ANSWERED

    def _shared(self, name: str) -> Any:
        first, *others = (getattr(case, name) for case in self.cases)
        return first if all(other == first for other in others) else None

    def to_dict(self) -> dict[str, Any]:
        overall = ComparisonCase((), self.verdict, self.left_rate, self.right_rate, self.gain)  # type: ignore[arg-type]
        left, right = self.question.bounds
        stop = next(self._stops(), None)
        return {
            "left": to_python(left.expr),
            "right": to_python(right.expr),
            **overall._to_dict(),
            "cases": [{"when": list(map(to_python, c.when))} | c._to_dict() for c in self.cases],
            **(self._crossings.to_dict() if self._crossings else {}),
            "hypotheses": dict(
                zip(("left_only", "right_only"), self._own_hypotheses(), strict=True)
            ),
            "examples": [
                {
                    "values": {name: to_python(v) for name, v in example.values.items()},
                    "left_rate": orders.python_of(example.rates[0]),
                    "right_rate": orders.python_of(example.rates[1]),
                    **example.crossings.to_dict(),
                }
                for example in self._examples
            ],
            **({"reason": str(stop)} if stop else {}),
            **orders.setting_to_dict(self.question, self._outcome),
        }

    @property
    def _names(self) -> tuple[str, str]:
        left, right = (bound.id for bound in self.question.originals)
        return (left or "A", right or "B") if left != right else ("A", "B")

    def _stops(self) -> Iterator[Stuck]:
        for found in (case.answer for case in self._outcome.cases if case.answer):
            yield from (e for e in (found.forward, found.backward) if isinstance(e, Stuck))

    def _own_hypotheses(self) -> list[list[str]]:
        left, right = (bound.hypotheses for bound in self.question.originals)
        return [[h for h in own if h not in other] for own, other in ((left, right), (right, left))]

    def _document(self, explain: bool) -> Document:
        question, outcome = self.question, self._outcome
        pairs = list(zip(question.originals, self._names, strict=True))
        rows = [(name, orders.bound_row(bound)[1]) for bound, name in pairs]
        blocks: list[Block] = [Fields((*rows, *orders.values_row(question)))]
        if len(self.cases) > 1:
            blocks.append(self._case_table())
        elif outcome.sole is not None:
            blocks.append(Fields(tuple(self._verdict_rows(outcome.sole))))
        hinted = outcome.with_hints
        blocks += orders.unknown_note(outcome, hinted and self._headline(hinted.verdict))
        blocks += [Paragraph((Styled("Unknown", "warn"), f": {stop}.")) for stop in self._stops()]
        blocks += (
            [Fields(rows_)] if (rows_ := (*self._crossing_rows(), *self._differences())) else []
        )
        blocks += self._example_table() if self._examples else []
        for case in outcome.cases if explain else ():
            blocks += [Paragraph(("When ", orders.when_of(case.when), ":"))] if case.when else []
            blocks += self._evidence(case.answer) if case.answer else []
        return (*blocks, orders.scope_note(question, outcome))

    def _headline(self, verdict: str) -> str:
        a, b = self._names
        return {
            "smaller": f"{a} is smaller in order",
            "larger": f"{a} is larger in order",
            "same": "they have the same order",
            "incomparable": "they are incomparable",
            "unknown": "unknown",
        }[verdict]

    def _verdict_rows(self, found: engine.Comparison) -> Iterator[tuple[Inline, Inline]]:
        a, b = self._names
        yield f"rate of {a}", BigO(found.left_rate)
        yield f"rate of {b}", BigO(found.right_rate)
        by = (", by a factor of up to ", self.gain) if self.gain is not None else ""
        yield "verdict", (Styled(self._headline(found.verdict), "strong"), by)
        if isinstance(found.forward, Witness) and isinstance(found.backward, Witness):
            yield f"{a} wins", orders.path_of(found.backward)
            yield f"{b} wins", orders.path_of(found.forward)

    def _case_table(self) -> Grid:
        def cell(expr: sp.Expr | None, missing: str) -> Inline:
            return missing if expr is None else expr

        rows = (
            (
                orders.when_of(case.when),
                cell(case.left_rate, "unknown"),
                cell(case.right_rate, "unknown"),
                case.verdict,
                cell(case.gain, ""),
            )
            for case in self.cases
        )
        return Grid(("when", *self._names, f"{self._names[0]} is", "largest gain"), tuple(rows))

    def _crossing_rows(self) -> Iterator[tuple[Inline, Inline]]:
        crossings, (a, b) = self._crossings, self._names
        if crossings is None:
            return
        for key, label in ((CROSSOVER, f"{a} < {b}"), (LEFT, f"{a} < 1"), (RIGHT, f"{b} < 1")):
            if key in crossings.open:
                yield label, (crossings.shown(key), f": {crossings.open[key]}")
            elif crossings.found[key] is None:
                yield label, ("from no ", crossings.n, " on")
            else:
                yield (
                    label,
                    ("for every ", crossings.n, " ≥ ", Styled(crossings.shown(key), "strong")),
                )

    def _differences(self) -> Iterator[tuple[Inline, Inline]]:
        """How the statements differ in what they bound and in what they ask."""
        left, right = self.question.originals
        if left.quantity and right.quantity and left.quantity != right.quantity:
            yield Styled("quantities", "warn"), f"{left.quantity} against {right.quantity}"
        kinds = [_guarantee(bound.direction, bound.expectation) for bound in (left, right)]
        if left.id and right.id and kinds[0] != kinds[1]:
            yield Styled("guarantees", "warn"), " against ".join(kinds)
        for name, hypotheses in zip(self._names, self._own_hypotheses(), strict=True):
            if hypotheses:
                yield f"only {name} needs", "; ".join(hypotheses)

    def _example_table(self) -> list[Block]:
        (a, b), first = self._names, self._examples[0]
        fixed = {
            x: v
            for x, v in first.values.items()
            if all(e.values.get(x) == v for e in self._examples)
        }
        varied = list(dict.fromkeys(x for e in self._examples for x in e.values if x not in fixed))
        rows = (
            (
                *(shown_value(e.values[x]) if x in e.values else "" for x in varied),
                *("unknown" if rate is None else rate for rate in e.rates),
                *map(e.crossings.shown, (CROSSOVER, LEFT, RIGHT)),
            )
            for e in self._examples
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

    def _evidence(self, found: engine.Comparison) -> list[Block]:
        a, b = self._names
        pairs = ((found.forward, a, b), (found.backward, b, a))
        return [
            orders.explained(e, x, y) for e, x, y in pairs if isinstance(e, Derivation | Witness)
        ]


def _guarantee(direction: str, expectation: bool) -> str:
    return f"{direction} bound" + (" in expectation" if expectation else "")


def compare(
    left: Bound,
    right: Bound,
    /,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Any,
) -> Comparison:
    """Compare two bounds by order and, given numbers for all but n, with their constants.

    >>> found = compare("thm1", "prior")
    >>> found.verdict, found.gain
    ('smaller', sqrt(n)/log(n))
    >>> compare("thm1", "prior", gamma="1/sqrt(n)", M=1, delta=0.01).crossover
    238460179

    The confidence δ is held fixed unless `vars` names it.
    """
    options: dict[str, Any] = {"values": values, "assume": assume, "vars": vars, "load": load}
    question = ask([left, right], symbols, track_confidence=False, **options)
    a, b = (bound.expr for bound in question.bounds)
    budget = Budget(timeout)
    outcome = orders.searched(
        Setting.of(question), lambda s: engine.compare_orders(a, b, s), timeout
    )
    crossings = crossings_of(question, budget.left())
    cases = []
    for case in outcome.cases:
        found = case.answer
        if found is None:
            cases.append(ComparisonCase(case.when, "unknown", None, None, None))
            continue
        try:
            gain = within(budget.left(_SECONDS_FOR_A_GAIN), lambda: engine.largest_gain(case))  # noqa: B023
        except Undecided:
            gain = None
        cases.append(
            ComparisonCase(case.when, found.verdict, found.left_rate, found.right_rate, gain)
        )
    examples = () if crossings else tuple(examples_of(question, budget))
    return Comparison(question, tuple(cases), outcome, crossings, examples)
