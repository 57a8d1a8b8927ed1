"""Sums and integrals up to a bounded error, as an exponent needs them."""

from contextlib import suppress

import sympy as sp

from boundcalc.expr import Relation, build
from boundcalc.expr.nodes.binders import Binding, Opened
from boundcalc.expr.relation import ONE, ZERO
from boundcalc.expr.structure import derivative
from boundcalc.orders.forms.terms import distributed, split
from boundcalc.orders.rules import taylor
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Split, Stuck
from boundcalc.orders.sums.spans import OrderEstimator, is_bounded, term_at, written
from boundcalc.orders.sums.summation import Accumulation
from boundcalc.syntax import to_text

# Σ f over a ≤ t < b is the change of ∫f − f/2 + f′/12 − …, up to ∫|f⁽ᵏ⁾| for the next k.
_WEIGHTS = (-sp.S.Half, sp.Rational(1, 12), ZERO, sp.Rational(-1, 720))
_DEEPEST_EXPANSION = 3


class EulerMaclaurin:
    """For the terms over one range, which has a positive index and is not reversed."""

    def __init__(
        self, estimator: OrderEstimator, region: BaseRegion, of: Opened, is_discrete: bool = True
    ) -> None:
        self.estimator, self.region, self.of, self.is_discrete = estimator, region, of, is_discrete
        self.end = of.high if of.high is sp.oo else of.high + int(is_discrete)
        if self.end is not sp.oo and region.sign(self.end - of.low) not in (0, 1):
            reason = f"the limits {to_text(of.low)} and {to_text(of.high)} may be in either order"
            raise Stuck(reason, Relation(of.low, "<=", of.high))
        self.inner = estimator.inside(region, of, is_discrete)

    def size(self, term: sp.Expr) -> sp.Expr:
        """An upper bound on the order of the sum of the absolute values."""
        bound = written(self.inner.size(self.estimator.finite(self.inner, term)))
        rules = list(self.estimator.rules)
        try:
            sums = Accumulation(self.estimator, self.region, self.is_discrete)
            return sums.order(self.of._replace(term=bound))
        finally:
            self.estimator.rules[:] = rules

    def is_summable(self, term: sp.Expr) -> bool:
        """False if that depends on the constants."""
        with suppress(Stuck, Split):
            return is_bounded(self.region, self.size(term))
        return False

    def total(self, term: sp.Expr, expand: bool = True) -> sp.Expr:
        """The sum, but for a bounded error."""
        parts = distributed(term, lambda part: not part.has(self.of.index))
        return build.add(self._of_part(part, expand) for part in parts)

    def _of_part(self, term: sp.Expr, expand: bool) -> sp.Expr:
        t = self.of.index
        is_exact = not (taylor.has_remainder(term) or term.has(Binding))
        if is_exact and not term.has(t) and self.end is not sp.oo:
            return term * (self.end - self.of.low)
        if self.is_summable(term):
            return ZERO
        if is_exact:
            if (found := self._by_integral(term)) is not None:
                return found
            for depth in range(1, _DEEPEST_EXPANSION + 1) if expand else ():
                with suppress(Stuck):
                    return self.total(taylor.expanded(self.inner, term, depth), expand=False)
        if is_bounded(self.region, self.size(term)):  # It may depend on the constants.
            return ZERO
        raise Stuck(f"the sum of {to_text(term)} was not found up to a bounded error")

    def _by_integral(self, term: sp.Expr) -> sp.Expr | None:
        t = self.of.index
        factor, rest = split(term, lambda part: not part.has(t))
        if (ratio := self._rate(rest)) is not None:
            scale = build.exponential(ratio) - 1 if self.is_discrete else ratio
            return self._change(term / scale)
        if (primitive := self._primitive(rest)) is None:
            return None
        primitive *= factor
        if not self.is_discrete:
            return self._change(primitive)
        # The remainder changes by a bounded factor in a step, so its integral is like its sum.
        x, powers = self._base(rest), (f.as_base_exp()[1] for f in sp.Mul.make_args(rest))
        if not all(is_bounded(self.inner, p * derivative(x, t) / x) for p in (ONE, *powers)):
            return None
        for weight in _WEIGHTS:
            if self.is_summable(derivative(term, t)):
                self.estimator.rules.append("the Euler–Maclaurin formula")
                return self._change(primitive)
            primitive, term = primitive + weight * term, derivative(term, t)
        return None

    def _change(self, primitive: sp.Expr) -> sp.Expr | None:
        of = self.of._replace(term=primitive)
        if self.end is sp.oo or of.low == 0:
            # Only a power is known to vanish at an end where it has no value.
            _, power = split(primitive, lambda part: not part.has(of.index))
            base, exponent = power.as_base_exp()
            way = self.inner.sign(exponent) if base == of.index else None
            if self.end is sp.oo:
                return -term_at(of, of.low) if way == -1 and of.low != 0 else None
            if base == of.index:
                return term_at(of, self.end) if way == 1 else None
        return term_at(of, self.end) - term_at(of, of.low)

    def _rate(self, term: sp.Expr) -> sp.Expr | None:
        """The r for which the term is a multiple of exp(r·t), if r is never 0."""
        t = self.of.index
        base, exponent = term.as_base_exp()
        if base.has(t) or not (line := build.linear(exponent, t)):
            return None
        rate = line[0] * sp.log(base)
        return None if self.region.vanishes(self.region.signed(rate).form) else rate

    def _base(self, term: sp.Expr) -> sp.Expr:
        """The x, for a term that may be xᵖ·log(x)ᵏ."""
        base = sp.Mul.make_args(term)[0].as_base_exp()[0]
        return base.args[0] if base.func is sp.log else base

    def _primitive(self, term: sp.Expr) -> sp.Expr | None:
        """Of xᵖ·log(x)ᵏ, where x is affine and rises, and k is 0 or 1 unless p is −1."""
        t, x = self.of.index, self._base(term)
        powers = dict(factor.as_base_exp() for factor in sp.Mul.make_args(term))
        log, line = sp.log(x), build.linear(x, t)
        if len(powers) < len(sp.Mul.make_args(term)) or not line or not powers.keys() <= {x, log}:
            return None
        p, k = powers.get(x, ZERO) + 1, powers.get(log, ZERO)
        if (p + k).has(t) or not all(map(self.inner.is_positive, (line[0], x))):
            return None
        if k not in (ZERO, ONE) and not self.inner.is_positive(log):
            return None
        if self._is_zero(p):
            found = sp.log(log) if self._is_zero(k + 1) else build.power(log, k + 1) / (k + 1)
        elif k in (ZERO, ONE):
            found = build.power(x, p) / p * (log - 1 / p) ** k
        else:
            return None
        return found / line[0]

    def _is_zero(self, x: sp.Expr) -> bool:
        sign, form = self.region.signed(x)
        if sign and self.region.vanishes(form):
            raise Stuck(f"{to_text(x)} may be 0")
        return not sign
