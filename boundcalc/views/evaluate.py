"""The value of a bound, at a point or over arrays."""

from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from boundcalc.catalog import Question
from boundcalc.expr import Relation, symbol
from boundcalc.numerics.arrays import exact_entry
from boundcalc.numerics.evaluation import PointValue, Term
from boundcalc.report.document import Block, Document, Grid, Inline, Paragraph, Styled
from boundcalc.report.numbers import rounded
from boundcalc.syntax import to_python
from boundcalc.views.question import question_fields, unchecked_note

_ROWS_SHOWN = 12


def value_json(question: Question, found: PointValue, vacuous: bool) -> dict[str, Any]:
    return {
        "formula": to_python(question.originals[0].expr),
        "values": {name: to_python(value) for name, value in question.values.items()},
        "value": found.value,
        "lower": found.lower,
        "upper": found.upper,
        "terms": [
            {"term": to_python(term.expr), "value": term.value, "share": term.share}
            for term in found.terms
        ],
        "dominant": to_python(found.dominant.expr),
        "vacuous": vacuous,
        "unchecked": [to_python(relation) for relation in question.assume],
    }


def value_document(question: Question, found: PointValue, vacuous: bool, explain: bool) -> Document:
    is_lower = question.bounds[0].direction == "lower"
    shown = rounded(found.lower, 6, "down") if is_lower else rounded(found.upper, 6, "up")
    is_exact = shown == Decimal(found.lower) == Decimal(found.upper)
    note = "" if is_exact else f" (rounded {'down' if is_lower else 'up'})"
    blocks: list[Block] = [
        question_fields(question, question.originals[0].assume if explain else ()),
        Paragraph(("Value: ", Styled(shown, "strong"), note)),
    ]
    if vacuous:
        blocks.append(
            Paragraph((Styled("Vacuous", "warn"), " for a loss in [0, 1]: it is at least 1."))
        )
    if len(found.terms) > 1:
        rows = tuple(map(partial(_row, found), found.terms, found.term_values))
        blocks.append(Grid(("Term", "Value", "Share"), rows, "lrr"))
    if explain:
        blocks.append(
            Paragraph(f"Interval arithmetic puts it between {found.lower} and {found.upper}.")
        )
    return (*blocks, *unchecked_note(question.assume))


def _row(found: PointValue, term: Term, value: Decimal) -> tuple[Inline, ...]:
    if term.share is None:
        share = "–"
    else:
        share = "<0.1%" if 0 < term.share < 0.0005 else f"{term.share:.1%}"
    return (
        term.expr,
        "≈ 0" if term.value is None and not value else rounded(value),
        Styled(share, "strong") if term == found.dominant else share,
    )


def array_json(question: Question, values: Any, unchecked: tuple[Relation, ...]) -> dict[str, Any]:
    import numpy as np

    entries = values.astype(object)
    entries[~np.isfinite(values)] = None
    return {
        "formula": to_python(question.originals[0].expr),
        "value": entries.tolist(),
        "unchecked": [to_python(relation) for relation in unchecked],
    }


def array_document(
    question: Question, arrays: Mapping[str, Any], values: Any, unchecked: tuple[Relation, ...]
) -> Document:
    header = (*map(symbol, arrays), "Value")
    rows = tuple(
        (*(_shown(a.flat[i]) for a in arrays.values()), rounded(float(value), 6))
        for i, value in enumerate(values.flat[:_ROWS_SHOWN])
    )
    hidden = values.size - len(rows)
    more = [Paragraph(("and ", hidden, " more, in .value"))] if hidden else []
    grid = Grid(header, rows, "r" * len(header))
    return (question_fields(question), grid, *more, *unchecked_note(unchecked))


def _shown(entry: Any) -> Any:
    exact = exact_entry(entry)
    return int(exact) if exact.denominator == 1 and exact < 10**15 else rounded(exact, 6)
