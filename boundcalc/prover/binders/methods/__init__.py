"""The ways to bound one binder, and the order in which they are tried: the plainest first.

>>> from boundcalc.checker.polynomials import Ring
>>> from boundcalc.checker.statement import Proposition
>>> from boundcalc.checker.terms import binders, write
>>> from boundcalc.prover.binders.scope import SampledScope
>>> typed = {"claim": "sum(t, t, 1, n) >= 0", "assume": [], "values": {}, "integers": ["n"]}
>>> goal = Proposition.read(typed | {"domains": {"n": "positive"}})
>>> (s,), scope = binders(goal.claim.left), SampledScope.of(goal, Ring())
>>> write(next(iter(Bounds(s, "==", goal.claim, scope, methods))).value)
'n/2 + n**2/2'
"""

from boundcalc.prover.binders.bounds import Bounds, Method
from boundcalc.prover.binders.methods import integrals, ranges, series, standard, termwise

_BY_HEAD: dict[str, list[Method]] = {
    "sum": [
        *(
            series.telescoping,
            standard.with_binomials,
            termwise.in_fractions,
            series.integral_test,
            series.from_claim,
        ),
        *(termwise.by_ends, ranges.by_one_term, standard.from_table, ranges.to_infinity),
        *(ranges.shifted, series.midpoint_rule, series.euler_maclaurin),
    ],
    "prod": [
        series.telescoping,
        series.by_weierstrass,
        series.by_exponentials,
        series.from_claim,
        termwise.by_ends,
    ],
    "integral": [integrals.exactly, standard.from_table, integrals.by_parts, termwise.by_ends],
}
_DEEPER: list[Method] = [
    *(series.by_logarithms, ranges.at_crossovers, termwise.linear, termwise.by_majorants),
    *(ranges.from_zero, ranges.in_halves),
]


def methods(bounds: Bounds) -> list[Method]:
    last = _DEEPER if bounds.depth else [ranges.long, standard.enclosed]
    return [ranges.short, termwise.by_sign, termwise.at_values, *_BY_HEAD[bounds.s.head], *last]
