"""A node that is not of the language is refused by every walker, and never taken for another."""

import pytest
import sympy as sp

from boundcalc import BoundcalcError
from boundcalc.expr import Relation, symbol
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.structure import derivative, is_smooth
from boundcalc.facts import Assumptions
from boundcalc.facts.domain import requirements
from boundcalc.facts.normal import normal
from boundcalc.facts.signs import signs
from boundcalc.orders import Setting, find_rate
from boundcalc.prover import decide

x = symbol("x")
NODES = [sp.Function("f")(x), sp.sin(x), sp.gamma(x), sp.binomial(x, 3), sp.sign(x - 1)]
WALKERS = {
    "normal form": lambda node: normal(1 + node, Assumptions()),
    "signs": lambda node: signs(2 * node, Assumptions()),
    "derivative": lambda node: derivative(x * node, x),
    "domain": lambda node: requirements(sp.exp(node), frozenset()),
    "enclosure": lambda node: enclose(node + 1, {"x": 2}),
    "proof": lambda node: decide(Relation(node, "<=", x), Assumptions()),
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
