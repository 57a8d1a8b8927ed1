"""The order of a sum or an integral: its range is cut and its index changed until a rule fits."""

from collections.abc import Callable
from contextlib import suppress

import sympy as sp

from boundcalc.expr import Relation, build
from boundcalc.expr.nodes.binders import Binding, Opened
from boundcalc.expr.relation import ONE, ZERO
from boundcalc.expr.structure import unfolded
from boundcalc.expr.substitution import replaced
from boundcalc.orders.forms.monomials import Exp, Form, Mono, Term, atoms, single, times
from boundcalc.orders.forms.terms import split
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Stuck
from boundcalc.orders.sums import factorials, spans
from boundcalc.orders.sums.laplace import over_span
from boundcalc.orders.sums.spans import (
    IndexRange,
    OrderEstimator,
    is_infinite,
    leaves,
    plain,
    term_at,
    written,
)
from boundcalc.syntax import to_text

_MOST_TAKEN_OFF = 2  # First terms, which may be 0 or have another sign.


def added(region: BaseRegion, parts: list[sp.Expr]) -> sp.Expr:
    """A sum of orders. Those of one sign must be negligible beside those of the other."""
    if endless := set(filter(is_infinite, parts)):
        if len(endless) > 1:
            raise Stuck("the formula is a difference of two sums that diverge")
        spans.check_values(region, parts)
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


def _halves(of: Opened) -> tuple[Opened, Opened]:
    """Of an integral. The upper one is counted from its end."""
    t, term, low, high = of
    upper = Opened(t, replaced(term, {t: high - t}), ZERO, (high - low) / 2)
    return of._replace(high=(low + high) / 2), upper


def _centred(of: Opened) -> Opened:
    """An integral over the line, with x − μ as its variable."""
    t = of.index
    sums = (x for x in sorted(of.term.atoms(sp.Add), key=str) if x.has(t) and not x.has(sp.Dummy))
    line = next(filter(None, (build.linear(x, t) for x in sums)), None)
    if line is None or not line[0].is_number:
        return of
    return of._replace(term=replaced(of.term, {t: t - line[1] / line[0]}))


class Accumulation:
    """The rules for a sum, or for an integral, on one region."""

    def __init__(self, estimator: OrderEstimator, region: BaseRegion, is_discrete: bool) -> None:
        self.estimator, self.region, self.is_discrete = estimator, region, is_discrete

    def order(self, of: Opened) -> sp.Expr:
        region, (index, term, low, high) = self.region, of
        if (pieces := self._without_a_modulus(of)) is not None:
            return added(region, list(map(self.order, pieces)))
        if is_infinite(low) and is_infinite(high):
            of = of if self.is_discrete else _centred(of)
            halves = of._replace(high=-ONE if self.is_discrete else ZERO), of._replace(low=ZERO)
            return added(region, list(map(self.order, halves)))
        factor, term = split(term, lambda part: not part.has(index))
        of = of._replace(term=term)
        found = self._of_sum(of) if self.is_discrete else self._of_integral(of)
        return multiplied(region, [self.estimator.finite(region, factor), plain(region, found)])

    def _without_a_modulus(self, of: Opened) -> list[Opened] | None:
        """The pieces on either side of m, for a term with |t − m| whose m lies in the range."""
        region, (t, term, low, high) = self.region, of
        if not (self.is_discrete or is_infinite(low) or spans.has_terms(region, of)):
            return None  # The limits may be reversed.
        for modulus in sorted(term.atoms(sp.Abs), key=str):
            line = modulus.has(t) and build.linear(modulus.args[0], t)
            if not line or not line[0].is_number or not (way := build.sign(line[0])):
                continue
            root = -line[1] / line[0]
            if root.has(sp.Dummy) or root.has(Binding):
                continue
            below, above = (replaced(term, {modulus: s * modulus.args[0]}) for s in (-way, way))
            is_past = not is_infinite(low) and region.sign(low - root) in (0, 1)
            if is_past or (not is_infinite(high) and region.sign(root - high) in (0, 1)):
                return [of._replace(term=above if is_past else below)]
            gaps = (root - low, high - root)
            if all(x.has(sp.oo) or region.sign(x) in (0, 1) for x in gaps):
                start = root
                if self.is_discrete:
                    root = root if spans.is_integer(region, root) else build.floor(root)
                    start = root + 1
                return [Opened(t, below, low, root), Opened(t, above, start, high)]
        return None

    def _of_sum(self, of: Opened, spare: int = _MOST_TAKEN_OFF) -> sp.Expr:
        if (power := factorials.by_binomial_theorem(self.region, of)) is not None:
            self.estimator.rules.append("the binomial theorem")
            return power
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
        region, term = self.region, term_at(of, of.low if end > 0 else of.high)
        rest = of._replace(low=of.low + 1) if end > 0 else of._replace(high=of.high - 1)
        try:
            others = order(rest)
        except Stuck:
            if term.free_symbols & region.varying <= region.setting.integers:
                self.estimator.order(region, term)  # Raises Split if the constants decide its sign.
            raise
        own = self.estimator.order(region, term)
        if not spans.has_terms(region, of):
            own = multiplied(region, [own, build.minimum(ONE, spans.length(region, of))])
        return added(region, [own, others])

    def _of_integral(self, of: Opened) -> sp.Expr:
        region, (index, term, low, high) = self.region, of
        t = spans.fresh_index(region, of)
        if is_infinite(low):
            x = sp.Symbol(t.name, real=True)  # The upper limit may be positive.
            return self._of_integral(Opened(x, replaced(term, {index: -x}), -high, sp.oo))
        turn = 1 if high is sp.oo else self._direction(low, high)
        if turn <= 0:
            return turn and -self._of_integral(Opened(index, term, high, low))
        if low == 0 or region.is_positive(low):
            of = Opened(t, replaced(term, {index: t}), low, high)
            try:
                return self._positive(of)
            except Stuck as stuck:
                if not is_infinite(high) and region.is_constant(low) and region.is_constant(high):
                    with suppress(Stuck):
                        return added(region, list(map(self._positive, _halves(of))))
                raise stuck from None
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
        t, region = of.index, self.region
        if gammas := factorials.gammas_in(of):
            if self.is_discrete and (found := factorials.by_ratio(self.estimator, region, of)):
                self.estimator.rules.append("the ratio test")
                return found
            if not all(x.free_symbols.isdisjoint(region.setting.variables) for x in gammas):
                raise Stuck("the terms have factorials, and neither fall nor rise geometrically")
        inner = self.estimator.inside(region, of, self.is_discrete)
        term = self.estimator.finite(inner, unfolded(of.term, inner.setting.variables))
        try:
            sign, form = inner.signed(term)
        except Stuck:
            if not self.is_discrete or (late := spans.eventual_form(inner, t, term)) is None:
                raise
            sign, form = inner.signed(written(late))
        form = inner.pruned(spans.opened_form(inner, form))
        if any(isinstance(x, sp.Add) and x.has(t) for x in leaves(form)):
            found = self._from_the_ends(inner, of, form)
        else:
            span = self._span(inner, of)
            try:
                found = spans.total(*(self._of_minimum(span, (each,)) for each in form))
            except Stuck as stuck:
                moved = self._moved(of._replace(term=term))
                if moved is None or self._moved(moved):
                    raise stuck from None
                return self.order(moved)
        return multiplied(self.region, [sp.Integer(sign), found])

    def _moved(self, of: Opened) -> Opened | None:
        """Counted from a limit, if each power of a sum in the term is of the distance to it."""
        t, term, low, high = of
        bases = [x.base for x in term.atoms(sp.Pow) if x.base.is_Add and x.base.has(t)]
        step = sp.Integer(self.is_discrete)
        for end, way in ((low, 1), (high, -1)):
            gaps = (sp.expand(x.xreplace({t: end})) for x in bases)
            if bases and end.free_symbols and all(gap.is_number for gap in gaps):
                width = high if high is sp.oo else high - low + step
                return Opened(t, replaced(term, {t: end + way * (t - step)}), step, width)
        return None

    def _span(self, inner: BaseRegion, of: Opened) -> IndexRange:
        region, (t, _, low, high) = self.region, of
        if self.is_discrete:
            width, top = spans.length(region, of), high
            if not spans.has_terms(region, of):
                top = high + 1 if width == spans.count(of) else build.maximum(low, high)
        else:
            width, top = high if high is sp.oo else high - low, high
        if high is sp.oo or low == 0:
            share = ONE
        else:
            share, top = plain(region, width / top), plain(region, top)
        return IndexRange(inner, t, low, high, top, share, lambda x: int(self.is_discrete) / x)

    def _of_minimum(self, span: IndexRange, form: Form) -> sp.Expr:
        (masses,) = times(form, single(Mono.of(span.index)))
        noted = len(self.estimator.rules)
        try:
            found = self._of_harmonic(span, masses) or over_span(self.estimator, span, masses)
        except Stuck as stuck:
            del self.estimator.rules[noted:]
            if (changed := self._in_powers(span, form)) is None:
                raise stuck from None
            found = changed
        width = span.share if span.top is sp.oo else span.share * span.top
        if found is sp.oo and (span.region.vanishes(form) or not self.region.is_positive(width)):
            raise Stuck(f"the sum over {to_text(span.index)} diverges, unless its terms are 0")
        return found

    def _of_harmonic(self, span: IndexRange, masses: Term) -> sp.Expr | None:
        """A short way to write the sum of 1/t over a range that may be narrow."""
        if masses[1:] or span.index in masses[0].free_symbols or span.share.is_number:
            return None
        if self.region.depth:  # In the term of another sum, it would be opened again.
            return None
        ratio = (span.high + int(self.is_discrete)) / span.low
        if self.region.sign(sp.log(ratio)) != 1:
            return None
        self.estimator.rules.append("comparison with the integral of 1/t")
        return spans.written_mono(masses[0]) * sp.log(ratio)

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
        t, slopes = of.index, dict[sp.Expr, tuple[int, sp.Expr]]()
        for x in (x for x in leaves(form) if not isinstance(x, Exp) and x.has(t)):
            line = build.linear(x, t)
            way = line and inner.sign(line[0])
            if not line or not way or not inner.is_positive(way * line[0]):
                raise Stuck(f"no rule adds up terms with {to_text(x)} over {to_text(t)}")
            if way < 0 and of.high is sp.oo:
                raise Stuck(f"{to_text(x)} changes its sign")
            slopes[x] = way, way * line[0]
        # A factor that may be 0 at its end is at least its slope from the next term on.
        ends = {
            way
            for x, (way, size) in slopes.items()
            if self.is_discrete and not inner.surely_below(inner.form(size), inner.form(x))
        }

        def order(rest: Opened, ends: list[int]) -> sp.Expr:
            if not ends:
                return self._by_halves(rest, form, slopes)
            return self._taken_off(rest, ends[0], lambda others: order(others, ends[1:]))

        return order(of._replace(term=written(form)), sorted(ends))

    def _by_halves(
        self, of: Opened, form: Form, slopes: dict[sp.Expr, tuple[int, sp.Expr]]
    ) -> sp.Expr:
        region, (t, _, low, high), step = self.region, of, sp.Integer(self.is_discrete)
        steep = [x for x in leaves(form) if isinstance(x, Exp) and t in x.free_symbols]
        ways = sorted({way for way, _ in slopes.values()}, reverse=True)
        if ways == [-1] and not all(build.linear(x.argument, t) for x in steep):
            ways = [1, -1]  # A curved exponent is plain only when counted from the start.
        half = width = high if high is sp.oo else high - low + step
        if steep and ways[1:]:  # Otherwise the whole range has the order of its half.
            half = build.ceiling(width / 2) if step else width / 2
        self.estimator.rules.append("counting from each end" if ways[1:] else "a shift")
        halves = []
        for way in ways:
            end = low if way > 0 else high
            values = {
                x: build.maximum(replaced(x, {t: end}), size * t)
                if own == way
                else replaced(x, {t: end}) + size * step
                for x, (own, size) in slopes.items()
            }
            values |= {x: replaced(x.argument, {t: end + way * (t - step)}) for x in steep}
            halves.append(self.order(Opened(t, written(form, values), step, half)))
        found = spans.total(*halves)
        if width is sp.oo or region.is_positive(width):
            return found
        # The width may have cancelled, though it can be 0.
        if found is not sp.oo and _vanishes_with(region, found, width):
            return found
        if not step:
            raise Stuck(f"the limits {to_text(low)} and {to_text(high)} may be equal")
        return multiplied(region, [found, build.minimum(ONE, spans.length(region, of))])


def _vanishes_with(region: BaseRegion, x: sp.Expr, width: sp.Expr) -> bool:
    zeros = region.may_vanish.intersection(atoms(region.form(build.maximum(ZERO, width))))
    return all(
        any(region.cell.is_positive(mono[zero]) for mono in term for zero in zeros)
        for term in region.form(x)
    )
