"""Reading the claim of `prove`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from boundcalc import catalog
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values
from boundcalc.catalog import Question
from boundcalc.catalog.formulas import from_reading, named, scope_of
from boundcalc.catalog.question import declared_domains, listed, symbol_names
from boundcalc.errors import BoundcalcError
from boundcalc.notices import notice
from boundcalc.syntax.read.reader import read_links


def ask_claim(
    claim: str | sp.Basic,
    symbols: Values = None,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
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
        scope = replace(scope, signs=declared_domains(real, nonnegative))
        link, *more = read_links(claim, scope, expected=form)
        if more or (link.op == "==" and link.right.explicit):
            raise BoundcalcError(f"{form} Prove each half by itself.")
        sides = [from_reading(side, known) for side in (link.left, link.right)]
        sign = link.op if link.right.explicit else "<~"
        unsigned = link.left.unsigned | link.right.unsigned if sign != "<~" else unsigned
    else:
        raise BoundcalcError(form)
    domains: dict[str, Any] = {"real": real, "nonnegative": nonnegative, "whole": whole}
    question = catalog.pose(sides, values=given, assume=assume, vars=vars, catalog=known, **domains)
    for x in sorted(unsigned - question.domains.zero.keys(), key=str):
        if x.name not in given:
            notice(f"|{x}| was read as {x}, since symbols are taken as positive.")
    return sign, question
