"""Whether a formula is monotone or concave in some of its symbols.

The rules of composition settle most cases. The rest go to the prover as inequalities between two
points, which also yields a witness.
"""

from collections.abc import Sequence

import sympy as sp

from boundcalc.expr import Relation, substitute
from boundcalc.expr.relation import ZERO
from boundcalc.facts.monotonicity import agreed, times, trend
from boundcalc.facts.region import Assumptions
from boundcalc.facts.signs import is_positive, side
from boundcalc.prover.inequality import Verdict, decide, decide_defined


def nondecreasing(expr: sp.Expr, u: sp.Symbol, region: Assumptions) -> Verdict:
    """With the other symbols fixed, the values of `u` in the region must form an interval."""
    defined = decide_defined(expr, region)
    if defined.status != "proved" or trend(expr, u, region) in (0, 1):
        return defined
    other = _twins(expr, [u], region)
    larger = Relation(u, "<=", other[u.name])
    pair = region.where(*(substitute(r, other) for r in region.assume), larger)
    return decide(Relation(expr, "<=", substitute(expr, other)), pair)


def concave(expr: sp.Expr, us: Sequence[sp.Symbol], region: Assumptions) -> Verdict:
    """Jointly, over all positive `us`: no assumption of the region may mention them."""
    defined = decide_defined(expr, region)
    if defined.status != "proved" or _bend(expr, us, region) in (0, -1):
        return defined
    # A measurable function that is concave at midpoints is concave.
    other = _twins(expr, us, region)
    chord = (expr + substitute(expr, other)) / 2
    middle = substitute(expr, {u.name: (u + other[u.name]) / 2 for u in us})
    return decide(Relation(chord, "<=", middle), region)


def _twins(expr: sp.Expr, us: Sequence[sp.Symbol], region: Assumptions) -> dict[str, sp.Symbol]:
    """For each of `us`, a new symbol for its value at a second point."""
    return {u.name: region.fresh(f"{u.name}_alt", expr) for u in us}


def _bend(expr: sp.Expr, us: Sequence[sp.Symbol], region: Assumptions) -> int | None:
    """1 if convex in `us`, -1 if concave, 0 if affine, None if the form is silent."""
    if expr in us or not expr.has(*us):
        return 0
    bends = [_bend(arg, us, region) for arg in expr.args]
    moving = [arg for arg in expr.args if arg.has(*us)]
    if expr.is_Add:
        return agreed(bends)
    if expr.is_Mul and len(moving) == 1:
        bend = agreed(bends)
        for factor in (arg for arg in expr.args if arg not in moving):
            bend = times(bend, side(factor, region))
        return bend
    # A nondecreasing function keeps the bend that it shares with its arguments.
    if _is_root(expr, us, region) or expr.func in (sp.log, sp.Min):
        return agreed([-1, *bends])
    return agreed([1, *bends]) if expr.func in (sp.exp, sp.Max) else None


def _is_root(expr: sp.Expr, us: Sequence[sp.Symbol], region: Assumptions) -> bool:
    """Whether this is a power with an exponent from 0 to 1 that holds none of `us`."""
    if not expr.is_Pow or expr.exp.has(*us):
        return False
    if expr.exp.is_Rational:
        return bool(0 < expr.exp < 1)
    limits = (Relation(ZERO, "<=", expr.exp), Relation(expr.exp, "<=", sp.S.One))
    return is_positive(expr.base, region) and all(decide(r, region).proof for r in limits)
