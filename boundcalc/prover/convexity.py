"""Whether a formula is monotone or concave in some of its symbols.

The rules of composition settle most cases. The rest go to the prover as inequalities between two
points, which also yields a witness.
"""

from collections.abc import Sequence

import sympy as sp

from boundcalc.expr import Relation, substitute, symbol
from boundcalc.expr.relation import declared_signs
from boundcalc.facts import Assumptions
from boundcalc.prover.checking import decide_checked, decide_valued
from boundcalc.prover.inequality import Verdict


def nondecreasing(expr: sp.Expr, u: sp.Symbol, region: Assumptions) -> Verdict:
    """With the other symbols fixed, the values of `u` in the region must form an interval."""
    defined = decide_valued(expr, region)
    if defined.status != "proved" or region.monotonicity(expr, u) in (0, 1):
        return defined
    other = _twins(expr, [u], region)
    larger = Relation(u, "<=", other[u.name])
    pair = region.where(*(substitute(r, other) for r in region.assume), larger)
    return decide_checked(Relation(expr, "<=", substitute(expr, other)), pair)


def concave(expr: sp.Expr, us: Sequence[sp.Symbol], region: Assumptions) -> Verdict:
    """Jointly, over the domains of `us`: no assumption of the region may mention them."""
    defined = decide_valued(expr, region)
    if defined.status != "proved" or region.curvature(expr, us) in (0, -1):
        return defined
    # A measurable function that is concave at midpoints is concave.
    other = _twins(expr, us, region)
    chord = (expr + substitute(expr, other)) / 2
    middle = substitute(expr, {u.name: (u + other[u.name]) / 2 for u in us})
    return decide_checked(Relation(chord, "<=", middle), region)


def _twins(expr: sp.Expr, us: Sequence[sp.Symbol], region: Assumptions) -> dict[str, sp.Symbol]:
    """For each of `us`, a new symbol for its value at a second point."""
    return {u.name: symbol(region.fresh(f"{u.name}_alt", expr).name, declared_signs(u)) for u in us}
