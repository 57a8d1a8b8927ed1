"""Upper bounds on formulas with sums whose exact order has no rule. They serve claims A ≲ B."""

from contextlib import suppress

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.nodes.binders import Binding, Prod, Sum, opened
from boundcalc.expr.relation import ONE
from boundcalc.orders.evidence import UPPER_BOUND, Rewriting
from boundcalc.orders.rules import dispatch
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.setting import Stuck
from boundcalc.orders.sums import factorials, spans
from boundcalc.orders.sums.estimates import FormulaWalk
from boundcalc.orders.sums.euler_maclaurin import EulerMaclaurin
from boundcalc.orders.sums.spans import written
from boundcalc.orders.sums.summation import Accumulation
from boundcalc.syntax import to_text


def bounded_above(region: AsymptoticRegion, expr: sp.Expr) -> tuple[sp.Expr, Rewriting]:
    """An elementary formula that `expr` is O of, and that as a step of the certificate."""
    walk = FormulaWalk(region, expr, is_rough=False)
    try:
        found = _above(walk, region, expr)
    except BoundcalcError as error:
        raise Stuck(str(error).rstrip(".")) from None
    rules = "; ".join(dict.fromkeys(walk.rules))
    return found, Rewriting(expr, found, UPPER_BOUND, (rules,), None)


def _above(walk: FormulaWalk, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
    """A formula that is not negative, and of at least the order of the positive part."""
    if not expr.has(Binding):
        return written(dispatch.excess(region, expr))
    if expr.is_Add:
        with suppress(Stuck):
            if any(term.could_extract_minus_sign() for term in expr.args):
                return 1 + written(dispatch.excess(region, walk.nearly(region, expr)))
        return build.add(_above(walk, region, term) for term in expr.args)
    if isinstance(expr, Prod) and (found := _of_product(walk, region, expr)) is not None:
        return found
    noted = len(walk.rules)
    with suppress(Stuck):
        return _above(walk, region, walk.finite(region, expr))
    del walk.rules[noted:]
    if sizes := factorials.sauer(region, expr):
        n, d = sizes
        walk.rules.append("the bounds (en/d)^d, n^d + 1 and 2^n on Σ binomial(n, k)")
        return build.minimum(build.power(sp.E * n / d, d), n**d, 2**n)
    if isinstance(expr, Sum):
        of = opened(expr, region.setting.variables)
        walk.check_terms(region, of)
        of = spans.from_one(region, of)
        term = _above(walk, walk.inside(region, of, True), of.term)
        walk.rules.append("an upper bound on each term")
        if not spans.is_infinite(
            found := Accumulation(walk, region, True).order(of._replace(term=term))
        ):
            return found
    if expr.is_Mul:
        rough = [x for x in expr.args if not _is_positive(walk, region, x)]
        if len(rough) == 1:
            return walk.finite(region, expr / rough[0]) * _above(walk, region, rough[0])
    if expr.is_Pow and expr.exp.is_Rational and expr.exp > 0 and not expr.exp.is_Integer:
        return build.power(_above(walk, region, expr.base), expr.exp)  # The base is not negative.
    raise Stuck(f"no upper bound on {to_text(expr)} was found")


def _is_positive(walk: FormulaWalk, region: BaseRegion, expr: sp.Expr) -> bool:
    with suppress(Stuck):
        return region.sign(walk.finite(region, expr)) == 1
    return False


def _of_product(walk: FormulaWalk, region: BaseRegion, expr: sp.Expr) -> sp.Expr | None:
    with suppress(Stuck):
        if not expr.args[2].is_infinite:
            of = spans.from_one(region, opened(expr, region.setting.variables))
            sums = EulerMaclaurin(walk, region, of)
            if not of.term.has(Binding) and sums.inner.sign(of.term) in (0, 1):
                found = build.exponential(sums.total(of.term - ONE))
                walk.rules.append("1 + x ≤ exp(x)")
                return found
    return None
