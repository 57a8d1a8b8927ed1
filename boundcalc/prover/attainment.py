"""Whether an infimum that is approached at the boundary is also attained at a feasible point."""

from dataclasses import replace

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, substitute
from boundcalc.expr.structure import may_jump
from boundcalc.facts import Assumptions
from boundcalc.numerics.minimize.problem import MinimisationProblem, Minimum
from boundcalc.prover.inequality import decide
from boundcalc.timeout import within

_EFFORT = 2.0  # seconds, to show that no point attains a limit


def settle_attainment(problem: MinimisationProblem, found: Minimum) -> tuple[Minimum, bool | None]:
    """Try to prove infimum < expr everywhere. A counterexample is a point that attains it."""
    region, least = Assumptions(problem.assume, problem.integers), found.value.exact
    try:
        if least is None and (may_jump(problem.expr) or sp.oo in map(abs, found.argmin.values())):
            return found, None
        value = substitute(problem.expr, found.argmin) if least is None else sp.Rational(least)
        claim = Relation(value, "<", problem.expr)
        verdict = within(None, lambda: decide(claim, region), effort=_EFFORT)
    except (BoundcalcError, Undecided):
        return found, None
    if verdict.witness is None or verdict.undefined is not None:
        return found, False if verdict.proof else None
    point = {x.name: at for x, at in verdict.witness.point}
    return replace(found, argmin=point, attained=True), True
