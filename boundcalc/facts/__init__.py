"""What follows from assumptions. Every engine asks one object, `Assumptions`.

Each assumption is solved for its symbols (`solving`), and the limits are propagated into a box
(`region`). A sign comes from the rules in the table of nodes, from the assumptions themselves and
from interval arithmetic on the box (`signs`); monotonicity and curvature follow from signs by the
rules of composition. What that leaves open may go to z3 (`decisions`), in a normal form
(`normal`) and through one encoder (`encoding`).

All of it holds on the whole region. What holds only for large n stays in `orders`.

>>> from boundcalc.expr import symbol
>>> from boundcalc.syntax import read_formula, read_relations
>>> facts = Assumptions(tuple(read_relations("3 <= exp(x) <= n")))
>>> facts.limits(symbol("x"))[1]
Limit(value=log(n), is_upper=True, strict=False)
>>> facts.is_defined(read_formula("log(log(n))"))
True
>>> facts.monotonicity(read_formula("(1 - x) sqrt(n)"), symbol("n"))
-1
"""

from boundcalc.facts.assumptions import Assumptions
from boundcalc.facts.region import Contradiction

__all__ = ["Assumptions", "Contradiction"]
