"""A numeric minimum. The digits of the printed point are feasible, and give the printed value."""

import math
from decimal import Decimal
from typing import Any

import sympy as sp

from boundcalc.catalog import Question
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import enclose
from boundcalc.numerics.decimals import as_formula, to_decimal
from boundcalc.numerics.minimize.rounding import (
    RoundedMinimum,
    allowed_value,
    as_number,
    short_end,
    short_point,
)
from boundcalc.report.document import Document, Inline, Paragraph, Styled, joined
from boundcalc.report.numbers import rounded
from boundcalc.syntax import to_python
from boundcalc.views.question import question_fields, shown_value, unchecked_note

_MAY_BE_INFIMUM = "it may be an infimum that no point attains"
_DIGITS = 6
_MOST_DIGITS = 30


def minimum_json(
    question: Question, minimum: RoundedMinimum, unchecked: tuple[Relation, ...]
) -> dict[str, Any]:
    plateau = minimum.found.plateau
    return {
        "formula": to_python(question.originals[0].expr),
        "value": minimum.value,
        "lower": minimum.lower,
        "upper": minimum.upper,
        "argmin": {name: _finite(x) for name, x in minimum.argmin.items()},
        **({"exact": {k: to_python(x) for k, x in minimum.exact.items()}} if minimum.exact else {}),
        "attained": minimum.attained,
        "range": plateau and [_finite(as_number(end, end.is_Integer)) for end in plateau],
        "unchecked": [to_python(relation) for relation in unchecked],
    }


def minimum_document(
    question: Question,
    minimum: RoundedMinimum,
    usable: tuple[Relation, ...],
    unchecked: tuple[Relation, ...],
    explain: bool,
) -> Document:
    value: Inline = Styled(rounded(minimum.upper, _DIGITS, "up"), "strong")
    if minimum.found.lower.lower <= 0 < minimum.found.value.upper:
        value = (Styled("0", "strong"), " (to within ", rounded(minimum.upper, 1, "up"), ")")
    sign = " → " if minimum.is_limit else " = "
    choice = printed_argmin(minimum, _DIGITS)
    where = joined((x, sign, choice[x.name]) for x in minimum.problem.over)
    if minimum.is_limit:
        missed = ", not attained" * (minimum.attained is False)
        lines = [("Infimum: ", value, f"{missed}. It is approached as ", where, ".")]
    else:
        lines = [("Global minimum: ", value, " at ", Styled(where, "strong"), ".")]
    blocks = [Paragraph(line) for line in (*lines, *_notes(question, minimum, explain))]
    return (
        question_fields(question, usable),
        *blocks,
        *unchecked_note(unchecked),
    )


def _notes(question: Question, minimum: RoundedMinimum, explain: bool) -> list[Inline]:
    notes: list[Inline] = []
    x = minimum.problem.over[0]
    if minimum.found.plateau:
        ends = _plateau(minimum, x, *minimum.found.plateau)
        notes.append(("Every ", x, " from ", ends, " does as well."))
    if minimum.attained is None:
        doubt = "some other point may attain it" if minimum.is_limit else _MAY_BE_INFIMUM
        notes.append(f"The value is certain, but {doubt}.")
    if question.bounds[0].direction == "upper" and minimum.found.lower.lower >= 1:
        notes.append((Styled("Vacuous", "warn"), " for a loss in [0, 1]: it is never below 1."))
    if explain:
        notes.append(
            f"Interval branch and bound shows that no feasible point goes below {minimum.lower}."
        )
    return notes


def printed_argmin(minimum: RoundedMinimum, digits: int) -> dict[str, Inline]:
    """`argmin` as it is printed: feasible, and giving no more than the minimum so printed."""
    problem, found = minimum.problem, minimum.found
    shown = {x.name: _shown(minimum, x, found.argmin[x.name], digits) for x in problem.over}
    if found.attained is False:
        return shown
    top = enclose(as_formula(rounded(minimum.upper, digits, "up"))).upper
    short = short_point(problem, found.argmin, allowed_value(found, top), digits)
    exact = {x.name: shown_value(found.argmin[x.name]) for x in problem.reals}
    return {**shown, **(exact if short is None else short)}


def _shown(minimum: RoundedMinimum, x: sp.Symbol, choice: sp.Expr, digits: int) -> Inline:
    if choice in (sp.oo, -sp.oo):
        return "∞" if choice is sp.oo else "−∞"
    return int(choice) if x in minimum.problem.integers else to_decimal(enclose(choice), digits)


def _plateau(minimum: RoundedMinimum, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> Inline:
    """The ends of an interval of minimisers, rounded inward."""
    ends = [_shown(minimum, x, end, _MOST_DIGITS) for end in (low, high)]
    first, last = (end if isinstance(end, Decimal) else None for end in ends)
    if first is not None:
        ends[0] = short_end(first, last, "up", _DIGITS)
    if last is not None:
        ends[1] = short_end(last, first, "down", _DIGITS)
    return joined(ends, " to ")


def _finite(number: int | float | None) -> int | float | None:
    return None if number in (math.inf, -math.inf) else number
