"""Reading the claim of `prove`."""

from typing import Any

import sympy as sp

from boundcalc import catalog
from boundcalc.api.inputs import Assume, Loadable, Names, Values
from boundcalc.catalog import Question
from boundcalc.catalog.formulas import named
from boundcalc.catalog.question import ClaimText
from boundcalc.errors import BoundcalcError
from boundcalc.notices import notice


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
    options: dict[str, Any] = {"real": real, "nonnegative": nonnegative, "whole": whole}
    options |= {"catalog": catalog.load(load), "values": named(values, symbols)}
    options |= {"assume": assume, "vars": vars}
    if isinstance(claim, sp.Rel) and claim.rel_op not in ("==", "!="):
        return claim.rel_op.replace(">", "<"), catalog.pose([claim.lts, claim.gts], **options)
    if not isinstance(claim, str):
        raise BoundcalcError(form)
    question = catalog.pose(ClaimText(claim, form), **options)
    link, *more = question.links
    if more or (link.op == "==" and link.right.explicit):
        raise BoundcalcError(f"{form} Prove each half by itself.")
    sign = link.op if link.right.explicit else "<~"
    for x in sorted(link.left.unsigned | link.right.unsigned, key=str) if sign != "<~" else ():
        if x.is_positive and x.name not in question.values:
            notice(f"|{x}| was read as {x}, since symbols are taken as positive.")
    return sign, question
