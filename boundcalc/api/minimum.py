"""The best parameters of a bound in which everything else is a number."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType
from typing import Any

import sympy as sp

from boundcalc.api.answer import Answer
from boundcalc.api.numeric import (
    enclosure,
    require_numbers,
    setting,
    shown_value,
    split_assumptions,
    unchecked_note,
)
from boundcalc.api.unknown import Unknown
from boundcalc.catalog import Question
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, substitute
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.structure import JUMPS
from boundcalc.numerics import having_values
from boundcalc.numerics.decimals import as_formula, to_decimal, to_double
from boundcalc.numerics.minimize.global_minimum import minimise
from boundcalc.numerics.minimize.problem import MinimisationProblem, Minimum
from boundcalc.numerics.minimize.rounding import double_point, short_end, short_point
from boundcalc.report.document import Document, Inline, Paragraph, Styled, joined
from boundcalc.report.numbers import rounded
from boundcalc.syntax import to_python
from boundcalc.timeout import within

_MAY_BE_INFIMUM = "it may be an infimum that no point attains"
_EFFORT = 2.0  # seconds, to show that no point attains a limit
_KEYS = ("value", "lower", "upper", "argmin", "attained")
_DIGITS = 6
_MOST_DIGITS = 30
_NEAR_ZERO = Fraction(1, 10**9)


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
    _problem: MinimisationProblem
    _found: Minimum

    @property
    def _is_limit(self) -> bool:
        """Whether `argmin` is only approached."""
        return self._found.attained is False

    def _json(self) -> dict[str, Any]:
        plateau = self._found.plateau
        return {
            "formula": to_python(self.question.originals[0].expr),
            "value": self.value,
            "lower": self.lower,
            "upper": self.upper,
            "argmin": {name: _finite(x) for name, x in self.argmin.items()},
            **({"exact": {k: to_python(x) for k, x in self.exact.items()}} if self.exact else {}),
            "attained": self.attained,
            "range": plateau and [_finite(_number(end, end.is_Integer)) for end in plateau],
            "unchecked": [to_python(relation) for relation in self.unchecked],
        }

    def _document(self, explain: bool) -> Document:
        value: Inline = Styled(rounded(self.upper, _DIGITS, "up"), "strong")
        if self._found.lower.lower <= 0 < self._found.value.upper:
            value = (Styled("0", "strong"), " (to within ", rounded(self.upper, 1, "up"), ")")
        sign = " → " if self._is_limit else " = "
        choice = self._choice(_DIGITS)
        where = joined((x, sign, choice[x.name]) for x in self._problem.over)
        if self._is_limit:
            missed = ", not attained" * (self.attained is False)
            lines = [("Infimum: ", value, f"{missed}. It is approached as ", where, ".")]
        else:
            lines = [("Global minimum: ", value, " at ", Styled(where, "strong"), ".")]
        blocks = [Paragraph(line) for line in (*lines, *self._notes(explain))]
        return (
            setting(self.question, self._usable),
            *blocks,
            *unchecked_note(self.unchecked),
        )

    def _notes(self, explain: bool) -> list[Inline]:
        notes: list[Inline] = []
        x = self._problem.over[0]
        if self._found.plateau:
            ends = self._plateau(x, *self._found.plateau)
            notes.append(("Every ", x, " from ", ends, " does as well."))
        if self.attained is None:
            doubt = "some other point may attain it" if self._is_limit else _MAY_BE_INFIMUM
            notes.append(f"The value is certain, but {doubt}.")
        if self.question.bounds[0].direction == "upper" and self._found.lower.lower >= 1:
            notes.append((Styled("Vacuous", "warn"), " for a loss in [0, 1]: it is never below 1."))
        if explain:
            notes.append(
                f"Interval branch and bound shows that no feasible point goes below {self.lower}."
            )
        return notes

    def _choice(self, digits: int) -> dict[str, Inline]:
        """`argmin` as it is printed: feasible, and giving no more than the minimum so printed."""
        problem, found = self._problem, self._found
        shown = {x.name: self._shown(x, found.argmin[x.name], digits) for x in problem.over}
        if found.attained is False:
            return shown
        top = enclose(as_formula(rounded(self.upper, digits, "up"))).upper
        short = short_point(problem, found.argmin, _level(found, top), digits)
        exact = {x.name: shown_value(found.argmin[x.name]) for x in problem.reals}
        return {**shown, **(exact if short is None else short)}

    def _shown(self, x: sp.Symbol, choice: sp.Expr, digits: int) -> Inline:
        if choice is sp.oo:
            return "∞"
        return int(choice) if x in self._problem.integers else to_decimal(enclose(choice), digits)

    def _plateau(self, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> Inline:
        """Its ends, rounded inward."""
        ends = [self._shown(x, end, _MOST_DIGITS) for end in (low, high)]
        first, last = (end if isinstance(end, Decimal) else None for end in ends)
        if first is not None:
            ends[0] = short_end(first, last, "up", _DIGITS)
        if last is not None:
            ends[1] = short_end(last, first, "down", _DIGITS)
        return joined(ends, " to ")


def numeric_minimum(question: Question, over: Sequence[sp.Symbol], timeout: float | None) -> Any:
    """The global minimum of the question's bound over `over`, its only symbols."""
    require_numbers(question.bounds[0], over)
    try:
        return within(timeout, lambda: _minimum(question, tuple(over)))
    except Undecided as error:
        return Unknown(question, str(error), _KEYS)


def _minimum(question: Question, over: tuple[sp.Symbol, ...]) -> NumericMinimum:
    bound = question.bounds[0]
    usable, unchecked = split_assumptions(question, over)
    assume = (*usable, *having_values(bound.guards))
    problem = MinimisationProblem(bound.expr, over, assume, question.integers & frozenset(over))
    found = minimise(problem)
    attained = found.attained
    if attained is False and found.may_tie:
        found, attained = _tie_settled(problem, found)
    argmin = {x.name: _number(found.argmin[x.name], x in problem.integers) for x in over}
    doubles = None
    if found.attained is not False:
        top = Fraction(found.value.upper)
        doubles = double_point(problem, found.argmin, _level(found, top + abs(top) / 10**9))
    if not found.attained:  # Null stands for ∞, so what runs off below the doubles must be 0.
        argmin |= {name: 0.0 for name, x in argmin.items() if x is None and found.argmin[name] < 1}
    is_rounded = found.attained and doubles is None
    return NumericMinimum(
        question,
        0.0 if found.lower.lower <= 0 <= found.value.upper else to_double(found.value),
        enclosure(min(found.lower, found.value, key=lambda each: each.lower))[0],
        enclosure(found.value)[1],
        MappingProxyType({**argmin, **(doubles or {})}),
        MappingProxyType(dict(found.argmin)) if is_rounded else None,
        attained,
        unchecked,
        usable,
        problem,
        found,
    )


def _tie_settled(problem: MinimisationProblem, found: Minimum) -> tuple[Minimum, bool | None]:
    """A limit in several parameters, and whether another point attains its value."""
    from boundcalc.facts import Assumptions
    from boundcalc.prover import decide

    region, least = Assumptions(problem.assume, problem.integers), found.value.exact
    try:
        if least is None and (problem.expr.has(*JUMPS) or sp.oo in found.argmin.values()):
            return found, None
        value = substitute(problem.expr, found.argmin) if least is None else sp.Rational(least)
        claim = Relation(value, "<", problem.expr)
        verdict = within(None, lambda: decide(claim, region), effort=_EFFORT)
    except (BoundcalcError, Undecided):
        return found, None
    if verdict.witness is None or verdict.undefined is not None:
        return found, False if verdict.proof else None
    point = {x.name: at for x, at in verdict.witness.point}
    return replace(found, argmin=point, attained=True), True


def _number(choice: sp.Expr, whole: bool) -> int | float | None:
    if choice is sp.oo:
        return math.inf
    return int(choice) if whole else to_double(enclose(choice, {}, 256))


def _finite(number: int | float | None) -> int | float | None:
    return None if number == math.inf else number


def _level(found: Minimum, upper: Fraction | float) -> Fraction | float:
    """What a rounded choice may give. A minimum of 0 has no digits to agree with."""
    return max(upper, _NEAR_ZERO) if found.lower.lower <= 0 <= found.value.upper else upper
