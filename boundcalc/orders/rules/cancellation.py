"""The sign and the order of a sum whose terms may cancel.

The basic rule is a − b ≍ a if b ≤ θa for a constant θ < 1. It is tried on the sum as written,
multiplied out, over a common denominator, and after Taylor expansions of rising order. A sum that
has a sign but no known order becomes an opaque atom.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.expr.relation import NONNEGATIVE
from boundcalc.orders.forms.certificate import facts_of, facts_of_same
from boundcalc.orders.forms.monomials import (
    ONE,
    ZERO,
    Exp,
    Form,
    Mono,
    Signed,
    atoms,
    greatest,
    inverse,
    least,
    single,
    times,
)
from boundcalc.orders.forms.terms import collected, distributed, over_common_denominator, split
from boundcalc.orders.rules import derivatives, ratio_bounds, taylor
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Split, Stuck
from boundcalc.syntax import to_text

_DEEPEST_EXPANSION = 4
_MOST_TERMS_TRADED = 8
_MOST_TERMS_WEIGHED = 16


class _Terms(NamedTuple):
    """The terms of a sum, by sign. `minus` holds the absolute values of the negative ones."""

    plus: list[sp.Expr]
    minus: list[sp.Expr]
    either: list[sp.Expr]

    def turned(self) -> "_Terms":
        return _Terms(self.minus, self.plus, self.either)


class _Verdict(NamedTuple):
    """sign·(the sum) is plus − minus and is at least of the order `floor`."""

    sign: int
    terms: _Terms
    floor: Form
    tight: bool  # The sum has the order of `floor`.
    strict: bool  # The sum is never zero.
    why: tuple[object, ...] = ()


def signed(region: BaseRegion, expr: sp.Expr) -> Signed:
    attempts = _Attempts(region, expr)
    rules_: list[Callable[[], Signed | None]] = [
        lambda: attempts.rewritten(range(3)),
        lambda: _gap(region, expr),
        lambda: _combined_logs(region, expr),
        lambda: derivatives.signed(region, expr) if _is_curved(expr) else None,
        lambda: attempts.rewritten(range(3, _DEEPEST_EXPANSION + 1)),
        lambda: _as_quotient(region, expr),
    ]
    fallback = None
    for rule in rules_:
        with suppress(Stuck, Split):
            found = rule()
            if found is not None and (rule is rules_[0] or not _is_opaque(found)):
                return found
            fallback = fallback or found
    loose = [attempts.loose] if attempts.loose else []
    loose += _from_assumptions(region, expr) if loose or not fallback else ()
    if loose:
        # Each way adds what it knows about the difference: d ≤ n − 1 gives n − d ≥ 1.
        ways = [_opaque(region, expr, *way) for way in loose]
        return next((way for way in ways if not region.vanishes(way.form)), ways[0])
    if fallback is not None:
        return fallback
    raise attempts.splits[0] if attempts.splits else _why_not(region, expr)


def by_expanding(region: BaseRegion, expr: sp.Expr) -> Signed | None:
    """The order of a formula that becomes a sum once its functions are expanded."""
    return _Attempts(region, expr).rewritten(range(1, _DEEPEST_EXPANSION + 1))


def _is_curved(expr: sp.Expr) -> bool:
    roots = (part for part in expr.atoms(sp.Pow) if part.base.is_Add and not part.exp.is_Integer)
    return bool(expr.has(sp.log, sp.exp) or any(roots))


def _is_opaque(found: Signed) -> bool:
    return any(
        isinstance(atom, sp.Abs) or (isinstance(atom, sp.Add) and _is_curved(atom))
        for atom in atoms(found.form)
    )


class _Attempts:
    """Compares the positive and negative terms of a sum, in one exact rewriting after another."""

    def __init__(self, region: BaseRegion, expr: sp.Expr) -> None:
        self.region, self.expr = region, expr
        self.seen: list[list[sp.Expr]] = []
        self.splits: list[Split] = []
        self.loose: tuple[_Verdict, Signed] | None = None

    def rewritten(self, depths: range) -> Signed | None:
        """The order from the first rewriting that gives one, preferably with no opaque atom."""
        best = None
        for depth in depths:
            for terms, denominator in self._ways(depth):
                if terms not in self.seen and (depth == 0 or len(terms) <= _MOST_TERMS_WEIGHED):
                    self.seen.append(terms)
                    found = self._weighed(terms, denominator)
                    if found is not None and not _is_opaque(found):
                        return found
                    best = best or found
            if best is not None:
                break
        return best

    def _ways(self, depth: int) -> Iterator[tuple[list[sp.Expr], sp.Expr]]:
        region = self.region
        if depth == 0:
            yield collected(self.expr.args, region.is_constant), sp.S.One
        with suppress(Stuck, Split):
            rewritten = taylor.expanded(region, self.expr, depth) if depth else self.expr
            terms = distributed(rewritten, region.is_constant)
            yield terms, sp.S.One
            yield over_common_denominator(terms, region.is_constant)

    def _weighed(self, terms: list[sp.Expr], denominator: sp.Expr) -> Signed | None:
        region = self.region
        try:
            verdict, below = _weigh(region, terms), region.signed(denominator)
        except Split as split_:
            self.splits.append(split_)
            return None
        except Stuck:
            return None
        if verdict is None or not below.form:
            return None
        scale = Signed(below.sign, inverse(below.form))
        if not verdict.tight:
            self.loose = self.loose or (verdict, scale)
            return None
        before = times(_total(region, verdict.terms.plus), scale.form)
        form = region.pruned(times(verdict.floor, scale.form))
        rule = "difference" if verdict.why else "dominated terms"
        region.note(self.expr, form, rule, *verdict.why, before=before)
        return Signed(verdict.sign * scale.sign, form)


def _sorted(region: BaseRegion, terms: list[sp.Expr]) -> _Terms:
    signs = list(zip(terms, map(region.sign, terms), strict=True))
    return _Terms(
        [term for term, sign in signs if sign == 1],
        [-term for term, sign in signs if sign == -1],
        [term for term, sign in signs if sign is None],
    )


def _total(region: BaseRegion, terms: list[sp.Expr]) -> Form:
    return greatest(*map(region.form, terms))


def _weigh(region: BaseRegion, terms: list[sp.Expr]) -> _Verdict | None:
    """Find the dominant side: a − b ≍ a needs b ≤ θa with a constant θ < 1."""
    sides = _sorted(region, terms)
    if not any(sides):
        return _Verdict(0, sides, ZERO, tight=True, strict=False, why=("the terms cancel",))
    splits = []
    for sign, turned in ((1, sides), (-1, sides.turned())):
        try:
            if turned.plus and (verdict := _outweighs(region, sign, turned)) is not None:
                return verdict
        except Split as split_:
            splits.append(split_)
    for term in sides.either:
        with suppress(Stuck):
            region.signed(term)  # Raises Split if the constants decide its sign.
    if splits:
        raise splits[0]
    return None


def _outweighs(region: BaseRegion, sign: int, terms: _Terms) -> _Verdict | None:
    total = region.pruned(_total(region, terms.plus))
    if not all(region.below(region.size(t), total, strict=True) for t in terms.either):
        return None
    bound = ratio_bounds.ratio_bound(region, terms.minus, terms.plus)
    if bound is None:
        region.below(_total(region, terms.minus), total)  # Raises Split if the constants decide.
        return None
    margin = region.cell.signs(1 - bound.value)
    lesser, greater = sp.Add(*terms.minus, *terms.either), sp.Add(*terms.plus)
    if margin == {1}:
        why: tuple[object, ...] = (lesser, " is negligible beside ", greater) if lesser != 0 else ()
        if bound.value != 0:
            rest = " up to negligible terms" if bound.negligible else ""
            why = (Relation(lesser, "<=", bound.value * greater), rest)
        return _Verdict(sign, terms, total, tight=True, strict=True, why=why)
    if not margin <= NONNEGATIVE or bound.negligible or terms.either:
        region.below(_total(region, terms.minus), total, strict=True)
        return None
    spare = _total(region, [term for term in terms.plus if term not in bound.uses])
    strict = bound.strict or not region.vanishes(spare)
    why = (Relation(lesser, "<=", sp.Add(*bound.uses)),)
    tight = bool(spare) and region.surely_below(total, spare)
    return _Verdict(sign, terms, spare, tight, strict, why)


def _combined_logs(region: BaseRegion, expr: sp.Expr) -> Signed | None:
    """log a − log b as log(a/b)."""
    groups: dict[sp.Expr, list[sp.Expr]] = {}
    for term in distributed(expr, region.is_constant):
        coefficient, rest = split(term, region.is_constant)
        log = next((f for f in sp.Mul.make_args(rest) if f.func is sp.log), None)
        if log is not None and region.is_positive(log.args[0]):
            groups.setdefault(rest / log, []).append(log.args[0] ** coefficient)
        else:
            groups.setdefault(rest, []).append(sp.exp(coefficient))
    combined = sp.Add(*(rest * sp.log(sp.Mul(*factors)) for rest, factors in groups.items()))
    merged = [factors for factors in groups.values() if len(factors) > 1]
    return region.signed(combined) if merged and combined != expr else None


def _as_quotient(region: BaseRegion, expr: sp.Expr) -> Signed | None:
    """Clear the denominators before expanding: the series of a quotient has far more terms."""
    terms = distributed(expr, region.is_constant)
    cleared, denominator = over_common_denominator(terms, region.is_constant)
    if not _is_curved(denominator) or len(cleared) > _MOST_TERMS_TRADED:
        return None
    above, below = region.signed(sp.Add(*cleared)), region.signed(denominator)
    if not below.form or region.vanishes(below.form):
        return None
    form = region.pruned(times(above.form, inverse(below.form)))
    region.note(expr, form, "difference", "it equals ", sp.Add(*cleared) / denominator)
    return Signed(above.sign * below.sign, form)


def _gap(region: BaseRegion, expr: sp.Expr) -> Signed | None:
    """|a − b| ≍ max(a, b)·min(1, |log(a/b)|), which helps when a/b is an exponential or a root."""
    sides = _sorted(region, collected(expr.args, region.is_constant))
    if list(map(len, sides)) != [1, 1, 0]:
        return None
    (a,), (b,) = sides.plus, sides.minus
    (upper, above), (lower, below) = (ratio_bounds.factors_of(region, side) for side in (a, b))
    coefficient, ratio = upper / lower, above / below
    exponents = list(ratio.powers.values())
    if not ratio or not (region.is_positive(a) or region.is_positive(b)):
        return None
    if all(isinstance(atom, Exp) for atom in ratio):
        logarithm = sp.log(coefficient) + sum(e * x.argument for x, e in ratio.powers.items())
        gap = region.signed(logarithm)
        share, why = least(ONE, gap.form), "1 − exp(−x) ≍ min(1, x)"
    elif abs(exponents[0]) != 1 and all((e / exponents[0]) ** 2 == 1 for e in exponents):
        if any(isinstance(atom, Exp) for atom in ratio):
            return None
        turn = 1 if region.is_positive(b) else -1  # Divide by the side that is never zero.
        root = turn * region.cell.sign(exponents[0]) / exponents[0]
        x = coefficient**root * sp.Mul(*(f**e for f, e in (ratio**root).powers.items()))
        gap = region.signed(turn * (x - 1))
        share, why = least(ONE, gap.form), "1 − x^c ≍ 1 − x for x ≤ 1"
    else:
        return None
    form = region.pruned(times(_total(region, [a, b]), share))
    region.note(expr, form, "difference", why)
    return Signed(gap.sign, form)


def _from_assumptions(region: BaseRegion, expr: sp.Expr) -> Iterator[tuple[_Verdict, Signed]]:
    """Subtract a multiple of an assumption's slack, and see whether the rest is nonnegative."""
    terms = distributed(expr, region.is_constant)
    sides = _sorted(region, terms)
    if sides.either or len(terms) > _MOST_TERMS_TRADED:
        return
    for sign, turned in ((1, sides), (-1, sides.turned())):
        for slack, strict in region.slacks:
            lacking = _sorted(region, slack).minus
            for multiple in (a / b for a in turned.minus for b in lacking):
                # A divisor that may be 0 says nothing: kz ≤ nz does not give k ≤ n.
                if not (region.is_positive(multiple) and region.is_positive(1 / multiple)):
                    continue
                rest = [sign * term for term in terms] + [-multiple * term for term in slack]
                with suppress(Stuck, Split):
                    left = _weigh(region, distributed(sp.Add(*rest), region.is_constant))
                    if left is not None and left.sign >= 0:
                        positive = strict or (left.strict and not region.vanishes(left.floor))
                        yield _Verdict(sign, turned, left.floor, False, positive), Signed(1, ONE)


def _opaque(region: BaseRegion, expr: sp.Expr, verdict: _Verdict, scale: Signed) -> Signed:
    """Make an atom of a difference that has one sign but may be far smaller than its terms."""
    plus, minus, _ = verdict.terms
    sign = verdict.sign * scale.sign
    atom, factor, floor = sign * expr, ONE, times(scale.form, verdict.floor)
    if len(plus) == len(minus) == 1 and (pair := _plain_pair(region, plus[0], minus[0])):
        # 1 − x ≍ 1 − x^c for x ≤ 1, so 1 − γ, 1 − γ² and 1/γ − 1 share one atom.
        factor = times(scale.form, region.form(plus[0] / pair[0]))
        atom, plus, minus, scale = pair[0] - pair[1], pair[:1], pair[1:], Signed(1, ONE)
    own, reason = single(Mono.of(atom)), "a = (a − b) + b"
    greater, lesser = (times(scale.form, _total(region, side)) for side in (plus, minus))
    floors = facts_of(floor, times(factor, own), "the assumptions")
    if verdict.strict or not region.vanishes(greater):
        facts = facts_of_same(greater, greatest(own, lesser), reason) + floors
    else:
        # The search would cancel a factor that may be 0, and read k ≲ n from kz ≲ nz.
        facts = facts_of(own, greater, reason) + facts_of(greater, greatest(own, lesser), reason)
        facts += facts_of(lesser, greater, reason) if region.surely_below(lesser, greater) else []
        facts += floors if region.surely_below(floor, times(factor, greater)) else []
    region.lookalikes[atom] = greater
    return Signed(sign, times(factor, region.opaque(atom, facts, not verdict.strict)))


def _plain_pair(region: BaseRegion, plus: sp.Expr, minus: sp.Expr) -> list[sp.Expr] | None:
    """[a, b] with b/a a positive power of minus/plus, in the lowest terms."""
    coefficient, ratio = ratio_bounds.factors_of(region, minus / plus)
    if not ratio or not all(isinstance(a, sp.Symbol) and not a.is_Dummy for a in ratio):
        return None
    signs = {x: region.cell.signs(exponent) for x, exponent in ratio.powers.items()}
    if any(found not in ({1}, {-1}) for found in signs.values()) or not region.is_positive(plus):
        return None
    first = min(ratio, key=lambda x: x.name)
    root = min(signs[first]) / ratio[first]
    powers = (ratio**root).powers
    above = sp.Mul(*(x**-e for x, e in powers.items() if signs[x] == {-1}))
    return [
        above,
        coefficient**root * sp.Mul(*(x**e for x, e in powers.items() if signs[x] == {1})),
    ]


def _why_not(region: BaseRegion, expr: sp.Expr) -> Stuck:
    """Why the sum has no order, with an assumption under which it would have one."""
    sides = _sorted(region, collected(expr.args, region.is_constant))
    for term in sides.either:
        try:
            region.signed(term)
        except Stuck as stuck:
            return stuck
    needs = Relation(sp.Add(*sides.minus), "<=", sp.Add(*sides.plus) / 2)
    return Stuck(f"the terms of {to_text(expr)} may cancel", needs)
