"""A node that is not of the language is refused by every walker, and never taken for another."""

import pytest
import sympy as sp

from boundcalc import BoundcalcError
from boundcalc.asymptotics import Setting, find_rate
from boundcalc.formula import Relation, symbol
from boundcalc.formula.intervals import enclose
from boundcalc.formula.smoothness import is_smooth
from boundcalc.proofs import Region, decide
from boundcalc.proofs.calculus import derivative
from boundcalc.proofs.domain import requirements
from boundcalc.proofs.normal import normal
from boundcalc.proofs.signs import signs

x = symbol("x")
NODES = [sp.Function("f")(x), sp.sin(x), sp.gamma(x), sp.binomial(x, 3), sp.sign(x - 1)]
WALKERS = {
    "normal form": lambda node: normal(1 + node, Region()),
    "signs": lambda node: signs(2 * node, Region()),
    "derivative": lambda node: derivative(x * node, x),
    "domain": lambda node: requirements(sp.exp(node), frozenset()),
    "enclosure": lambda node: enclose(node + 1, {"x": 2}),
    "proof": lambda node: decide(Relation(node, "<=", x), Region()),
    "rate": lambda node: find_rate(x + node, Setting((x,), x, ())),
}


@pytest.mark.parametrize("node", NODES, ids=str)
@pytest.mark.parametrize("walker", WALKERS)
def test_it_is_refused(walker, node):
    with pytest.raises(BoundcalcError):
        WALKERS[walker](node)


@pytest.mark.parametrize("node", NODES, ids=str)
def test_it_is_not_taken_for_smooth(node):
    assert not is_smooth(x + node, x)
