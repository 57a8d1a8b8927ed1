"""The options that the public functions share, made into a question."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import sympy as sp

from boundcalc import catalog
from boundcalc.catalog import Bound, Loadable, Question
from boundcalc.catalog.formulas import from_reading, named
from boundcalc.catalog.question import listed, symbol_names
from boundcalc.catalog.scopes import scope_of
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation
from boundcalc.notices import notice
from boundcalc.syntax.read.reader import read_links

__all__ = ["Assume", "Bound", "Loadable", "Names", "Values", "ask", "ask_claim", "whole"]

Values: TypeAlias = Mapping[Any, Any] | None
Assume: TypeAlias = str | Relation | sp.Basic | Iterable[str | Relation | sp.Basic]
Names: TypeAlias = str | sp.Symbol | Iterable[str | sp.Symbol] | None


def whole(option: str, value: Any, least: int, most: int) -> int:
    """The value of an option that counts something."""
    number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not number or not least <= value <= most or value != int(value):
        raise BoundcalcError(
            f"--{option} must be a whole number from {least} to {most:,}, not {value!r}."
        )
    return int(value)


def ask(
    bounds: Sequence[Bound],
    symbols: Values = None,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    load: Loadable = (),
    over: Names = (),
    track_confidence: bool = True,
    extra: Sequence[Bound] = (),
    swept: Iterable[str] = (),
) -> Question:
    """`symbols` are the function's keywords; the other options are passed on as they came."""
    question = catalog.pose(
        bounds,
        values=named(values, symbols),
        assume=assume,
        vars=vars,
        over=() if over is None else over,
        catalog=catalog.load(load),
        track_confidence=track_confidence,
        extra=extra,
        swept=swept,
    )
    notice(*question.domains.warnings)
    return question


def ask_claim(
    claim: str | sp.Basic,
    symbols: Values = None,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    load: Loadable = (),
) -> tuple[str, Question]:
    """The sign of a claim, `<`, `<=` or `<~`, and the question whose bounds are its two sides.

    `A >= B` is turned round, and `A = O(B)` is `A <~ B`. The caller sees to the `domains`.
    """
    form = 'A claim is a text with one relation: "A <= B", or up to a constant "A <~ B".'
    known, given = catalog.load(load), named(values, symbols)
    assume, vars = listed(assume), vars if isinstance(vars, str | None) else symbol_names(vars)
    sides: Sequence[Bound]
    unsigned = frozenset[sp.Symbol]()
    if isinstance(claim, sp.Rel) and claim.rel_op not in ("==", "!="):
        sign, sides = claim.rel_op.replace(">", "<"), [claim.lts, claim.gts]
    elif isinstance(claim, str):
        scope = scope_of(
            known, [claim, *given.values(), *assume], {*given, *symbol_names(vars or ())}
        )
        link, *more = read_links(claim, scope, expected=form)
        if more or (link.op == "==" and link.right.explicit):
            raise BoundcalcError(f"{form} Prove each half by itself.")
        sides = [from_reading(side, known) for side in (link.left, link.right)]
        sign = link.op if link.right.explicit else "<~"
        unsigned = link.left.unsigned | link.right.unsigned if sign != "<~" else unsigned
    else:
        raise BoundcalcError(form)
    question = catalog.pose(sides, values=given, assume=assume, vars=vars, catalog=known)
    for x in sorted(unsigned - question.domains.zero.keys(), key=str):
        if x.name not in given:
            notice(f"|{x}| was read as {x}, since symbols are taken as positive.")
    return sign, question
