"""The order of a sum or an integral: its range is cut and its index changed until a rule fits."""

from collections.abc import Callable
from contextlib import suppress

import sympy as sp

from boundcalc.expr import Relation, build
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.nodes.binders import Opened
from boundcalc.expr.relation import ONE, ZERO
from boundcalc.expr.structure import unfolded
from boundcalc.expr.substitution import replaced
from boundcalc.orders.forms.monomials import Exp, Form, Mono, single, times
from boundcalc.orders.forms.terms import split
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Stuck
from boundcalc.orders.sums import spans
from boundcalc.orders.sums.laplace import over_span
from boundcalc.orders.sums.spans import (
    IndexRange,
    OrderEstimator,
    is_infinite,
    leaves,
    plain,
    written,
)
from boundcalc.syntax import to_text

_MOST_TAKEN_OFF = 2  # First terms, which may be 0 or have another sign.


def added(region: BaseRegion, parts: list[sp.Expr]) -> sp.Expr:
    """A sum of orders. Those of one sign must be negligible beside those of the other."""
    if endless := set(filter(is_infinite, parts)):
        if len(endless) > 1:
            raise Stuck("the formula is a difference of two sums that diverge")
        return endless.pop()
    signs = [region.sign(part) for part in parts]
    if set(signs) <= {0, 1} or set(signs) <= {0, -1}:
        return build.add(parts)
    for way in (1, -1):
        lead = build.add(x for x, sign in zip(parts, signs, strict=True) if sign == way)
        others = [x for x, sign in zip(parts, signs, strict=True) if sign != way]
        form = region.signed(lead).form
        if not region.vanishes(form) and all(
            region.surely_below(region.size(x), form, strict=True) for x in others
        ):
            return lead
    for part in parts:
        region.signed(part)
    raise Stuck(f"terms of the orders {', '.join(map(to_text, parts))} may cancel")


def multiplied(region: BaseRegion, parts: list[sp.Expr]) -> sp.Expr:
    product = build.multiply(sp.sign(x) if is_infinite(x) else x for x in parts)
    if not any(map(is_infinite, parts)):
        return product
    sign, form = region.signed(product)
    if region.vanishes(form):
        raise Stuck("a sum diverges, and has a factor that may be 0")
    return sign * sp.oo


def term_at(of: Opened, x: sp.Expr) -> sp.Expr:
    try:
        return replaced(of.term, {of.index: x})
    except Undefined:
        raise Stuck(f"a term has no value at {to_text(of.index)} = {to_text(x)}") from None


class Accumulation:
    """The rules for a sum, or for an integral, on one region."""

    def __init__(self, estimator: OrderEstimator, region: BaseRegion, is_discrete: bool) -> None:
        self.estimator, self.region, self.is_discrete = estimator, region, is_discrete

    def order(self, of: Opened) -> sp.Expr:
        region, (index, term, low, high) = self.region, of
        if is_infinite(low) and is_infinite(high):
            halves = of._replace(high=-ONE if self.is_discrete else ZERO), of._replace(low=ZERO)
            return added(region, list(map(self.order, halves)))
        factor, term = split(term, lambda part: not part.has(index))
        of = of._replace(term=term)
        found = self._of_sum(of) if self.is_discrete else self._of_integral(of)
        return multiplied(region, [self.estimator.finite(region, factor), plain(region, found)])

    def _of_sum(self, of: Opened, spare: int = _MOST_TAKEN_OFF) -> sp.Expr:
        of = spans.from_one(self.region, of)
        if spans.length(self.region, of) == 0:
            return ZERO
        try:
            return self._positive(of)
        except Stuck as stuck:
            if spare and of.low.is_Integer:
                with suppress(Stuck):
                    return self._taken_off(of, 1, lambda rest: self._of_sum(rest, spare - 1))
            raise stuck from None

    def _taken_off(self, of: Opened, end: int, order: Callable[[Opened], sp.Expr]) -> sp.Expr:
        """The first term (1) or the last (−1), and the others."""
        region = self.region
        own = self.estimator.order(region, term_at(of, of.low if end > 0 else of.high))
        if not spans.has_terms(region, of):
            own = multiplied(region, [own, build.minimum(ONE, spans.length(region, of))])
        rest = of._replace(low=of.low + 1) if end > 0 else of._replace(high=of.high - 1)
        return added(region, [own, order(rest)])

    def _of_integral(self, of: Opened) -> sp.Expr:
        region, (index, term, low, high) = self.region, of
        t = spans.fresh_index(region, of)
        if is_infinite(low):
            return self._of_integral(Opened(t, replaced(term, {index: -t}), -high, sp.oo))
        turn = 1 if high is sp.oo else self._direction(low, high)
        if turn <= 0:
            return turn and -self._of_integral(Opened(index, term, high, low))
        if low == 0 or region.is_positive(low):
            return self._positive(Opened(t, replaced(term, {index: t}), low, high))
        if region.sign(low) == -1 and (high is sp.oo or region.sign(high) in (0, 1)):
            mirrored = Opened(t, replaced(term, {index: -t}), ZERO, -low)
            return added(region, list(map(self._of_integral, (mirrored, of._replace(low=ZERO)))))
        width = high if high is sp.oo else high - low
        return self._positive(Opened(t, replaced(term, {index: low + t}), ZERO, width))

    def _direction(self, low: sp.Expr, high: sp.Expr) -> int:
        try:
            return self.region.signed(high - low).sign
        except Stuck:
            reason = f"the limits {to_text(low)} and {to_text(high)} may be in either order"
            raise Stuck(reason, Relation(low, "<=", high / 2)) from None

    def _positive(self, of: Opened) -> sp.Expr:
        """For a positive index, whose limits are whole if it is that of a sum."""
        t = of.index
        inner = self.estimator.inside(self.region, of, self.is_discrete)
        term = self.estimator.finite(inner, unfolded(of.term, inner.setting.variables))
        try:
            sign, form = inner.signed(term)
        except Stuck as stuck:
            needs = stuck.needs if stuck.needs and t not in stuck.needs.free_symbols else None
            raise Stuck(str(stuck), needs) from None
        form = inner.pruned(spans.opened_form(inner, form))
        if any(isinstance(x, sp.Add) and x.has(t) for x in leaves(form)):
            found = self._from_the_ends(inner, of, form)
        else:
            span = self._span(inner, of)
            found = spans.total(*(self._of_minimum(span, (each,)) for each in form))
        return multiplied(self.region, [sp.Integer(sign), found])

    def _span(self, inner: BaseRegion, of: Opened) -> IndexRange:
        region, (t, _, low, high) = self.region, of
        if self.is_discrete:
            width, top = spans.length(region, of), high
            if not spans.has_terms(region, of):
                top = high + 1 if width == spans.count(of) else build.maximum(low, high)
        else:
            width, top = high if high is sp.oo else high - low, high
        if high is sp.oo:
            share = ONE
        elif low == 0:
            share = ONE
            if not region.is_positive(high):
                raise Stuck(f"the limit {to_text(high)} may be 0")
        else:
            share, top = plain(region, width / top), plain(region, top)
        return IndexRange(inner, t, low, high, top, share, lambda x: int(self.is_discrete) / x)

    def _of_minimum(self, span: IndexRange, form: Form) -> sp.Expr:
        (masses,) = times(form, single(Mono.of(span.index)))
        noted = len(self.estimator.rules)
        try:
            found = over_span(self.estimator, span, masses)
        except Stuck as stuck:
            del self.estimator.rules[noted:]
            if (changed := self._in_powers(span, form)) is None:
                raise stuck from None
            found = changed
        if found is sp.oo and (
            span.region.vanishes(form) or not span.region.is_positive(span.share)
        ):
            raise Stuck(f"the sum over {to_text(span.index)} diverges, unless its terms are 0")
        return found

    def _in_powers(self, span: IndexRange, form: Form) -> sp.Expr | None:
        """With u = bᵗ, a term is a block of u, and other exponentials are powers of u."""
        region, t, term = self.region, span.index, written(form)
        powers = [x for x in term.atoms(sp.Pow, sp.exp) if x.as_base_exp()[1].has(t)]
        lines = {x: build.linear(x.as_base_exp()[1], t) for x in sorted(powers, key=str)}
        rates = {x: line[0] * sp.log(x.as_base_exp()[0]) for x, line in lines.items() if line}
        rates = {x: rate for x, rate in rates.items() if region.is_constant(rate)}
        if not rates or any(rate.has(t) for rate in rates.values()):
            return None
        first = next(iter(rates.values()))
        unit = region.cell.sign(first) * first
        low, high = (
            x if x is sp.oo else build.exponential(unit * x) for x in (span.low, span.high)
        )
        u = spans.fresh_index(span.region, Opened(t, term, low, high))
        values = {
            x: replaced(x, {t: ZERO}) * u ** sp.cancel(sp.expand_log(rate / unit, factor=True))
            for x, rate in rates.items()
        }
        term = replaced(replaced(term, values), {t: sp.log(u) / unit})
        # Between whole u there is no gap that the rules would use, so the closed range will do.
        inner = self.estimator.inside(region, Opened(u, term, low, high), self.is_discrete, False)
        share = ONE if high is sp.oo else build.minimum(ONE, span.share * span.top)
        top = high if high is sp.oo else build.exponential(unit * span.high)
        moved = IndexRange(inner, u, low, high, top, share, lambda _: sp.Integer(self.is_discrete))
        self.estimator.rules.append("a geometric change of the index")
        form = inner.pruned(spans.opened_form(inner, inner.form(term)))
        return spans.total(*(over_span(self.estimator, moved, masses) for masses in form))

    def _from_the_ends(self, inner: BaseRegion, of: Opened, form: Form) -> sp.Expr:
        """For factors such as T − t. Each half is counted from its end, where they are small.

        On a half, the distance to the other end has one order throughout.
        """
        t, _, low, high = of = of._replace(term=written(form))
        slopes = {}
        for x in (x for x in leaves(form) if not isinstance(x, Exp) and x.has(t)):
            line = build.linear(x, t)
            way = line and inner.sign(line[0])
            if not line or not way or not inner.is_positive(way * line[0]):
                raise Stuck(f"no rule adds up terms with {to_text(x)} over {to_text(t)}")
            if self.is_discrete and not inner.surely_below(
                inner.form(way * line[0]), inner.form(x)
            ):
                return self._taken_off(of, way, lambda rest: self._of_sum(rest, 0))
            slopes[x] = way, way * line[0]
        steep = [x for x in leaves(form) if isinstance(x, Exp) and t in x.free_symbols]
        ways = {1, *(way for way, _ in slopes.values())}
        if high is sp.oo and -1 in ways:
            raise Stuck(f"the sign of the terms was not found for large {to_text(t)}")
        step = int(self.is_discrete)
        width = high if high is sp.oo else high - low + step
        if steep and -1 in ways:
            width = build.ceiling(width / 2) if step else width / 2
        self.estimator.rules.append("counting from each end" if -1 in ways else "a shift")
        halves = []
        for way in sorted(ways, reverse=True):
            end = low if way > 0 else high
            values = {
                x: replaced(x, {t: end}) + (size * t if own == way else 0)
                for x, (own, size) in slopes.items()
            }
            values |= {x: replaced(x.argument, {t: end + way * (t - step)}) for x in steep}
            halves.append(self.order(Opened(t, written(form, values), sp.Integer(step), width)))
        return spans.total(*halves)
