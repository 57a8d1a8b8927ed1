"""Reading the claim of `prove`."""

from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy.logic.boolalg import BooleanAtom

from boundcalc import catalog
from boundcalc.api.inputs import Assume, Loadable, Names, Values
from boundcalc.catalog import Question, Result
from boundcalc.catalog.formulas import named
from boundcalc.catalog.opaque_claims import pose_opaque
from boundcalc.catalog.question import ClaimText
from boundcalc.errors import BoundcalcError
from boundcalc.notices import notice
from boundcalc.syntax.read.order_terms import order_letters

_FORM = (
    'A claim is a relation such as "A <= B" or "A = B", a chain such as "A <= B = C", or up to a '
    'constant "A <~ B".'
)


@dataclass(frozen=True)
class ClaimLink:
    """One relation of a claim. All links share the question, with its domains and assumptions.

    `sign` is <, <=, ==, != or <~. It `is_turned` if it was typed with the greater side first.
    A <~ that `is_mutual` is claimed the other way round too, as by `A = Θ(B)`.
    """

    question: Question
    sign: str
    is_turned: bool = False
    index: int = 0
    is_mutual: bool = False

    @property
    def sides(self) -> tuple[Result, ...]:
        """The lesser and the greater, with the values put in."""
        return self.question.bounds[2 * self.index : 2 * self.index + 2]


def opaque_links(
    claim: object, symbols: Values, *, values: Values, load: Loadable, **options: Any
) -> list[dict[str, Any]] | None:
    """The JSON `typed` of each link, if the claim or an assumption has opaque terms."""
    if not isinstance(claim, str):
        return None
    return pose_opaque(claim, catalog.load(load), values=named(values, symbols), **options)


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
) -> tuple[ClaimLink, ...]:
    """The links of a claim, in the order typed. `A = O(B)` is `A <~ B`."""
    options: dict[str, Any] = {"real": real, "nonnegative": nonnegative, "whole": whole}
    options |= {"catalog": catalog.load(load), "values": named(values, symbols)}
    options |= {"assume": assume, "vars": vars}
    if isinstance(claim, sp.Rel):
        is_turned = claim.rel_op.startswith(">")
        question = catalog.pose(claim.args[:: -1 if is_turned else 1], **options)
        return (ClaimLink(question, claim.rel_op.replace(">", "<"), is_turned),)
    if isinstance(claim, bool | BooleanAtom):
        raise BoundcalcError(
            f"The claim has already become {claim}. Give it as a text, or as in "
            "sympy.Eq(A, B, evaluate=False)."
        )
    if not isinstance(claim, str):
        raise BoundcalcError(_FORM)
    question = catalog.pose(ClaimText(claim, _FORM), **options)
    links = question.links
    if order := next((x for x in links if x.op == "<~" or not x.right.explicit), None):
        if links[1:] or order.op == "!=":
            raise BoundcalcError(
                f"{order.left.text} is compared with {order.right.text} up to a constant, which "
                'must be a claim of its own, as in "A <~ B".'
            )
        letters = (
            frozenset[str]()
            if order.op == "<~"
            else order_letters(order.right.tree, order.right.text)
        )
        is_mutual = order.op == "==" and letters == {"Theta"}
        return (ClaimLink(question, "<~", is_mutual=is_mutual),)
    for x in sorted(
        {x for link in links for x in link.left.unsigned | link.right.unsigned}, key=str
    ):
        if x.is_positive and x.name not in question.values:
            notice(f"|{x}| was read as {x}, since symbols are taken as positive.")
    return tuple(
        ClaimLink(question, link.op, link.op != link.typed_op, index)
        for index, link in enumerate(links)
    )
