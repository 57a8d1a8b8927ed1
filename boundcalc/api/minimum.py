"""The best parameters of a bound in which everything else is a number."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType
from typing import Any

import sympy as sp

from boundcalc.api.answer import Answer
from boundcalc.api.numeric import (
    enclosure,
    require_numbers,
    setting,
    split_assumptions,
    unchecked_note,
)
from boundcalc.api.unknown import Unknown
from boundcalc.catalog import Question
from boundcalc.errors import Undecided
from boundcalc.formula import Relation, to_python
from boundcalc.formula.intervals import enclose, holds
from boundcalc.numerics import having_values
from boundcalc.numerics.decimals import to_decimal, to_double
from boundcalc.numerics.minimum import minimise
from boundcalc.numerics.problem import Minimum, Problem
from boundcalc.report.document import Document, Inline, Paragraph, Styled, joined
from boundcalc.report.numbers import rounded
from boundcalc.timeout import within

_KEYS = ("value", "lower", "upper", "argmin", "attained")
_MOST_NUDGES = 3  # doubles on either side of a limit


@dataclass(frozen=True, repr=False)
class NumericMinimum(Answer):
    """`value` is the global minimum, which the decimal strings `lower` and `upper` enclose.

    If it is not `attained` it is an infimum, and `argmin` is what is approached: 0, inf, or a
    limit that is not allowed. `attained` is None where that is not known.
    """

    question: Question
    value: float | None
    lower: str
    upper: str
    argmin: Mapping[str, int | float | None]
    attained: bool | None
    unchecked: tuple[Relation, ...]
    _problem: Problem
    _found: Minimum

    def to_dict(self) -> dict[str, Any]:
        plateau = self._found.plateau
        return {
            "formula": to_python(self.question.originals[0].expr),
            "value": self.value,
            "lower": self.lower,
            "upper": self.upper,
            "argmin": {name: _finite(x) for name, x in self.argmin.items()},
            "attained": self.attained,
            "range": plateau and [_finite(_number(end, end.is_Integer)) for end in plateau],
            "unchecked": [to_python(relation) for relation in self.unchecked],
        }

    def _document(self, explain: bool) -> Document:
        value = Styled(rounded(self.upper, 6, "up"), "strong")
        sign = " → " if self.attained is False else " = "
        where = joined(
            (x, sign, self._shown(x, self._found.argmin[x.name])) for x in self._problem.over
        )
        if self.attained is False:
            lines = [("Infimum: ", value, ", not attained. It is approached as ", where, ".")]
        else:
            lines = [("Global minimum: ", value, " at ", Styled(where, "strong"), ".")]
        blocks = [Paragraph(line) for line in (*lines, *self._notes(explain))]
        return (
            setting(self.question, split_assumptions(self.question, self._problem.over)[0]),
            *blocks,
            *unchecked_note(self.unchecked),
        )

    def _notes(self, explain: bool) -> list[Inline]:
        notes: list[Inline] = []
        x = self._problem.over[0]
        if self._found.plateau:
            low, high = (self._shown(x, end) for end in self._found.plateau)
            notes.append(("Every ", x, " from ", low, " to ", high, " does as well."))
        if self.attained is None:
            notes.append("The value is certain, but it may be an infimum that no point attains.")
        if self.question.bounds[0].direction == "upper" and self._found.lower.lower >= 1:
            notes.append((Styled("Vacuous", "warn"), " for a loss in [0, 1]: it is never below 1."))
        if explain:
            notes.append(
                f"Interval branch and bound shows that no feasible point goes below {self.lower}."
            )
        return notes

    def _shown(self, x: sp.Symbol, choice: sp.Expr) -> Inline:
        if choice is sp.oo:
            return "∞"
        return int(choice) if x in self._problem.integers else to_decimal(enclose(choice), 6)


def numeric_minimum(question: Question, over: Sequence[sp.Symbol], timeout: float | None) -> Any:
    """The global minimum of the question's bound over `over`, its only symbols."""
    bound = question.bounds[0]
    require_numbers(bound, over)
    usable, unchecked = split_assumptions(question, over)
    usable += having_values(bound.guards)
    problem = Problem(bound.expr, tuple(over), usable, question.integers & frozenset(over))
    try:
        found = within(timeout, lambda: minimise(problem))
    except Undecided as error:
        return Unknown(question, str(error), _KEYS)
    argmin = {x.name: _number(found.argmin[x.name], x in problem.integers) for x in over}
    if not found.attained:  # Null stands for ∞, so what runs off below the doubles must be 0.
        argmin |= {name: 0.0 for name, x in argmin.items() if x is None and found.argmin[name] < 1}
    return NumericMinimum(
        question,
        0.0 if found.lower.lower <= 0 < found.value.lower else to_double(found.value),
        enclosure(min(found.lower, found.value, key=lambda each: each.lower))[0],
        enclosure(found.value)[1],
        MappingProxyType(_nudged(problem, found, argmin) if found.attained else argmin),
        found.attained,
        unchecked,
        problem,
        found,
    )


def _number(choice: sp.Expr, whole: bool) -> int | float | None:
    if choice is sp.oo:
        return math.inf
    return int(choice) if whole else to_double(enclose(choice, {}, 256))


def _finite(number: int | float | None) -> int | float | None:
    return None if number == math.inf else number


def _nudged(problem: Problem, found: Minimum, argmin: dict[str, Any]) -> dict[str, Any]:
    """`argmin`, moved by a few doubles if rounding took it past a limit or over a jump."""
    best = Fraction(found.value.upper)
    top = best + abs(best) / 10**9

    def is_good(point: dict[str, Any]) -> bool:
        exact = {name: sp.Rational(repr(x)) for name, x in point.items()}
        value = problem.value_at(exact)
        allowed = all(holds(relation, exact) for relation in problem.assume)
        return allowed and value is not None and value.upper <= top

    if None in argmin.values():
        return argmin
    moves = [(steps, side) for steps in range(1, _MOST_NUDGES + 1) for side in (1, -1)]
    nearby = [
        {**argmin, name: x + side * steps * math.ulp(x)}
        for steps, side in moves
        for name, x in argmin.items()
        if isinstance(x, float)
    ]
    return next(filter(is_good, [argmin, *nearby]), argmin)
