"""A numeric minimum. The digits of the printed point are feasible, and give the printed value.

A maximum comes as the minimum of the bound's negative.
"""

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

_DIGITS = 6
_MOST_DIGITS = 30


def minimum_json(
    question: Question, minimum: RoundedMinimum, unchecked: tuple[Relation, ...], maximize: bool
) -> dict[str, Any]:
    plateau = minimum.found.plateau
    return {
        "formula": to_python(question.originals[0].expr),
        **({"maximize": True} if maximize else {}),
        **dict(zip(("value", "lower", "upper"), minimum.numbers(maximize), strict=True)),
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
    maximize: bool,
) -> Document:
    _, lower, upper = minimum.numbers(maximize)
    reached = rounded(lower, _DIGITS, "down") if maximize else rounded(upper, _DIGITS, "up")
    value: Inline = Styled(reached, "strong")
    if minimum.found.value.lower == -math.inf:
        value = Styled("∞" if maximize else "−∞", "strong")
    elif minimum.found.lower.lower <= 0 < minimum.found.value.upper:
        value = (Styled("0", "strong"), " (to within ", rounded(minimum.upper, 1, "up"), ")")
    sign = " → " if minimum.is_limit else " = "
    choice = printed_argmin(minimum, _DIGITS)
    where = joined((x, sign, choice[x.name]) for x in minimum.problem.over)
    if minimum.is_limit:
        missed = ", not attained" * (minimum.attained is False)
        lines = [
            (
                "Supremum: " if maximize else "Infimum: ",
                value,
                f"{missed}. It is approached as ",
                where,
                ".",
            )
        ]
    else:
        title = "Global maximum: " if maximize else "Global minimum: "
        lines = [(title, value, " at ", Styled(where, "strong"), ".")]
    blocks = [Paragraph(line) for line in (*lines, *_notes(question, minimum, explain, maximize))]
    return (
        question_fields(question, usable),
        *blocks,
        *unchecked_note(unchecked),
    )


def _notes(
    question: Question, minimum: RoundedMinimum, explain: bool, maximize: bool
) -> list[Inline]:
    notes: list[Inline] = []
    x = minimum.problem.over[0]
    if minimum.found.plateau:
        ends = _plateau(minimum, x, *minimum.found.plateau)
        notes.append(("Every ", x, " from ", ends, " does as well."))
    if minimum.attained is None:
        limit = f"it may be {'a supremum' if maximize else 'an infimum'} that no point attains"
        doubt = "some other point may attain it" if minimum.is_limit else limit
        notes.append(f"The value is certain, but {doubt}.")
    if question.bounds[0].direction == "upper" and minimum.found.lower.lower >= 1 and not maximize:
        notes.append((Styled("Vacuous", "warn"), " for a loss in [0, 1]: it is never below 1."))
    if explain:
        beyond = f"above {minimum.numbers(True)[2]}" if maximize else f"below {minimum.lower}"
        notes.append(f"Interval branch and bound shows that no feasible point goes {beyond}.")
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
