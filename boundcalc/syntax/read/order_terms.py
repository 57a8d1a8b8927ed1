"""The O and Θ in the greater side of a claim."""

from boundcalc.errors import BoundcalcError
from boundcalc.syntax.names import ORDER_LETTERS
from boundcalc.syntax.read.grammar import Node, kind
from boundcalc.syntax.read.notation import application

_TERMS = {"sum": 0, "extreme": 0, "group": 1}  # From this child on, every second is a term.


def order_letters(node: Node, side: str) -> frozenset[str]:
    """Which of O and Theta stand in a part of the side, other than inside one of them.

    The terms of a sum must agree in that: 2n is at most a multiple of n + 1, but is not n + O(1).
    """
    if isinstance(node, str):
        return frozenset()
    if kind(node) == "application" and (name := application(node)[0].value) in ORDER_LETTERS:
        return frozenset({"Theta" if name == "Theta" else "O"})
    found = [order_letters(child, side) for child in node.children]
    if kind(node) in _TERMS and len({*found[_TERMS[kind(node)] :: 2]}) > 1:
        raise BoundcalcError(
            f"In {side} one order does not cover every term. Put it around them all, or move "
            'the others across, as in "abs(A - B) = O(C)".'
        )
    return frozenset[str]().union(*found)
