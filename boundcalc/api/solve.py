"""The sample size, or any other value, at which a bound meets a target."""

import contextlib
import itertools
import math
import sys
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

import sympy as sp

from boundcalc.api.answer import Answer
from boundcalc.api.consistency import refuse_contradiction
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask
from boundcalc.api.numeric import (
    decimal_text,
    require_numbers,
    setting,
    shown_value,
    split_assumptions,
    unchecked_note,
)
from boundcalc.api.public import public
from boundcalc.api.unknown import Unknown
from boundcalc.catalog import Question
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import enclose
from boundcalc.numerics import having_values
from boundcalc.numerics.decimals import as_formula
from boundcalc.numerics.minimize.rounding import short_end
from boundcalc.numerics.projection import project
from boundcalc.numerics.thresholds.least_integer import threshold
from boundcalc.numerics.thresholds.solution_set import End
from boundcalc.numerics.thresholds.target import Solutions, solutions
from boundcalc.report.document import Block, Document, Inline, Paragraph, Styled, joined
from boundcalc.syntax import to_python
from boundcalc.timeout import DEFAULT_TIMEOUT, within

_LONGEST_INTEGER_SHOWN = 10**24


@dataclass(frozen=True, repr=False)
class Solution(Answer):
    """`value` is the least or the largest value of `unknown` that meets the target, or None.

    An integer is exact. Any other number is rounded to the side on which the target is met.
    Where no double meets it, as under x = 1/3, `value` is the nearest and `exact` is the solution.
    """

    question: Question
    unknown: sp.Symbol
    value: int | float | None
    exact: sp.Expr | None
    unchecked: tuple[Relation, ...]
    _usable: tuple[Relation, ...]
    _found: Solutions

    def _json(self) -> dict[str, Any]:
        return {
            "formula": to_python(self.question.originals[0].expr),
            "for": self.unknown.name,
            "target": to_python(self.question.extra[0].expr),
            "value": self.value,
            **({} if self.exact is None else {"exact": to_python(self.exact)}),
            "side": self._found.side,
            "ranges": [list(map(_end_text, ends)) for ends in self._found.ranges],
            "unchecked": [to_python(relation) for relation in self.unchecked],
        }

    def _document(self, explain: bool) -> Document:
        blocks: list[Block] = [setting(self.question, self._usable), Paragraph(self._verdict())]
        found = self._found
        if found.ranges and (explain or not found.one_sided):
            blocks.append(
                Paragraph(("It is met for ", joined(map(self._range, found.ranges), " and "), "."))
            )
        if explain:
            blocks.append(Paragraph(self._method()))
        return (*blocks, *unchecked_note(self.unchecked))

    def _verdict(self) -> Inline:
        x, found = self.unknown, self._found
        goal = ("at or below ", shown_value(self.question.extra[0].expr))
        if found.best is not None:
            ends = next(ends for ends in found.ranges if found.best in ends)
            shown = self._shown(ends, found.side == "least")
            best = Styled((x, " = ", shown), "strong")
            verb = "stays" if _is_sample_size(self.question, x) else "is"
            is_last = found.side == "least" and ends != found.ranges[0]
            start = "from" if verb == "stays" else "of the last range in" if is_last else "for"
            is_cut = isinstance(found.best, int) and shown is not found.best
            note = " (rounded; --json has every digit)" if is_cut else ""
            return (
                f"The {found.side} ",
                x,
                f" {start} which the bound {verb} ",
                goal,
                ": ",
                best,
                note,
            )
        if _is_sample_size(self.question, x):
            return (
                "There is ",
                Styled(("no ", x), "bad"),
                " from which the bound stays ",
                goal,
                ".",
            )
        if found.ranges:
            return ("The bound is ", goal, f" with no {found.side} such ", x, ".")
        return ("There is ", Styled(("no ", x), "bad"), " for which the bound is ", goal, ".")

    def _range(self, ends: tuple[End, End]) -> Inline:
        low, high = ends
        if low is None and high is None:
            return ("every ", self.unknown)
        if low == high:
            return (self.unknown, " = ", self._shown(ends, True))
        below = () if low is None else (self._shown(ends, True), " ≤ ")
        return (below, self.unknown, () if high is None else (" ≤ ", self._shown(ends, False)))

    def _shown(self, ends: tuple[End, End], is_lower_end: bool) -> Inline:
        """An end of a range, in digits that meet the target as they stand."""
        end, other = ends if is_lower_end else ends[::-1]
        if end in self._found.points:
            return shown_value(self._found.points[end])
        if end is None or (isinstance(end, int) and end < _LONGEST_INTEGER_SHOWN):
            return end
        return short_end(Decimal(end), other, "up" if is_lower_end else "down", 6)

    def _method(self) -> Inline:
        return (
            "An expansion with a certified remainder settles all extreme values of ",
            self.unknown,
            ", and interval arithmetic the rest, box by box. No value is sampled.",
        )


@public("value", "rate", "cases")
def solve(
    bound: Bound,
    /,
    *,
    unknown: str | sp.Symbol = "n",
    target: Bound,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Any,
) -> Any:
    """The least n from which a bound stays at or below `target`; or the best value of any symbol.

    >>> solve("thm1", unknown="n", target=0.1, gamma="1/n", M=1, delta=0.05).value
    1332774
    >>> solve("4 gamma + 1/sqrt(n)", unknown="gamma", target=0.1, n=400).value
    0.0125

    While symbols are left, as in `target="eps"`, the answer is the order of the sample size.
    """
    options: dict[str, Any] = {"values": values, "assume": assume, "vars": vars, "load": load}
    sought = ask([bound], symbols, over=unknown, extra=[target], **options).over
    if len(sought) != 1:
        raise BoundcalcError("Solve for one symbol at a time, as in --for n.")
    (x,) = sought
    question = ask([bound], symbols, extra=[target], **options)
    left, goal = question.bounds[0], question.extra[0]
    if _asks_for_order(question, x):
        from boundcalc.api.order_solve import sample_order

        return sample_order(question, x, goal.expr, timeout)
    require_numbers(left, [x])
    require_numbers(goal, [x])
    refuse_contradiction(question, timeout)
    try:
        return within(timeout, lambda: _solved(question, x))
    except Undecided as error:
        return Unknown(question, str(error), ("value",))


def _asks_for_order(question: Question, x: sp.Symbol) -> bool:
    """With a numeric target and numbers for some symbols, one that is left was forgotten."""
    if question.extra[0].expr.free_symbols - {x}:
        return True
    has_variables = not (question.bounds[0].expr.free_symbols - {x}).isdisjoint(question.variables)
    return has_variables and not question.values


def _is_sample_size(question: Question, x: sp.Symbol) -> bool:
    return x.name == "n" and x in question.integers


def _solved(question: Question, x: sp.Symbol) -> Solution:
    bound, target = question.bounds[0].expr, question.extra[0].expr
    guards = having_values((*question.bounds[0].guards, *question.extra[0].guards))
    assume, integers = (*question.assume, *guards), question.integers

    def ranges() -> Solutions:
        search = partial(solutions, bound, target, x, x in integers)
        return project(assume, [x], integers).answer(x, search)

    if not _is_sample_size(question, x):
        found = ranges()
    elif (size := threshold(Relation(bound, "<=", target), x, assume, integers)).least:
        found = Solutions(((size.least, size.last),), size.least, one_sided=True)
    else:
        found = Solutions(())
        with contextlib.suppress(Undecided):  # The answer stands without the ranges.
            found = Solutions(ranges().ranges)
    usable, unchecked = split_assumptions(question, [x])
    return Solution(question, x, *_number(found), unchecked, usable, found)


def _number(found: Solutions) -> tuple[int | float | None, sp.Expr | None]:
    """The best value, and its formula if that number is only close to a solution.

    Past the range of doubles, it is the last double that still meets the target.
    """
    if not isinstance(found.best, Decimal):
        return found.best, None
    exact = found.points.get(found.best, as_formula(found.best))
    double = float(found.best)
    if sys.float_info.min <= double < math.inf:
        if exact == sp.Rational(repr(double)):
            return double, None
        double = float(enclose(exact, {}, 256))
        nearby = [double + steps * math.ulp(double) for steps in (0, 1, -1)]
    else:
        nearby = [sys.float_info.max if double > 1 else sys.float_info.min]
    for number, (low, high) in itertools.product(nearby, found.ranges):
        written = Decimal(repr(number))
        if low not in found.points and (low or 0) <= written and (high is None or written <= high):
            return number, None
    return double if double in nearby else None, exact


def _end_text(end: End) -> str | None:
    return None if end is None else str(end) if isinstance(end, int) else decimal_text(end)
