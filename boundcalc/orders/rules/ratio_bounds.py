"""Upper bounds on a ratio, with explicit constants: the side conditions of the rules.

In log scale each assumption such as d ≤ n/2 is a linear inequality between the factors of a
product, and so are elementary inequalities such as ⌈x⌉ ≥ x and log x ≤ x/e. The least constant
that they imply is the value of a linear program, which Fourier–Motzkin elimination solves. A sum
in the denominator is bounded below by weighted AM–GM.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.expr import maximum, power
from boundcalc.orders.forms import checker
from boundcalc.orders.forms.monomials import ONE, UNIT, Atom, Exp, Mono, greatest, tidy
from boundcalc.orders.forms.terms import distributed
from boundcalc.orders.lp import elimination
from boundcalc.orders.rules import exponentials, taylor
from boundcalc.orders.rules.base import BaseRegion, MonomialBound
from boundcalc.orders.setting import Split, Stuck

_TOTAL, _PEAK, _CONSTANT = "total", "peak", "constant"
_LOG_SCALE = 1 << 40
_MOST_WAYS = 4
_MOST_LIMITS = 40

_Pairs = Iterator[tuple[sp.Expr, sp.Expr]]  # each (a, b) says a ≤ b


class RatioBound(NamedTuple):
    """A ratio is at most `value`, or below it, apart from terms that tend to zero."""

    value: sp.Expr
    strict: bool = False
    negligible: bool = False  # whether there are such terms
    uses: tuple[sp.Expr, ...] = ()  # the terms of the denominator that it takes

    @property
    def safe(self) -> sp.Expr:
        """A positive bound that holds with those terms too."""
        return self.value + sp.Rational(1, 1000) if self.negligible else self.value


def ratio_bound(
    region: BaseRegion, above: list[sp.Expr], below: list[sp.Expr]
) -> RatioBound | None:
    """A constant bound on sum(above)/sum(below), whose terms are not negative."""
    total = greatest(*map(region.form, below))
    total = region.thinned(total) if above else total
    bounds = []
    for term in above:
        form = region.form(term)
        if region.surely_below(form, total, strict=True):
            bounds.append(RatioBound(sp.S.Zero, negligible=True))
        elif region.surely_below(form, total) and (peak := _peak(region, term, below)):
            bounds.append(peak)
        else:
            return None
    return _merged(sp.Add(*(b.value for b in bounds)), any(b.strict for b in bounds), bounds)


def constant_above(region: BaseRegion, above: sp.Expr, below: sp.Expr = sp.S.One) -> sp.Expr | None:
    """A positive constant that above/below never exceeds."""
    try:
        bound = ratio_bound(region, [above], [below])
    except (Stuck, Split):
        return None
    return bound.safe if bound and region.cell.is_positive(bound.safe) else None


def factors_of(region: BaseRegion, term: sp.Expr) -> tuple[sp.Expr, Mono]:
    """|term| exactly, as a constant times powers of factors that are not negative."""
    if region.is_constant(term):
        return region.cell.sign(term) * term, UNIT
    if taylor.is_exponential(region, term):
        return exponentials.exact_mono(region, taylor.exponent_of(region, term))
    if term.is_Mul:
        parts = [factors_of(region, factor) for factor in term.args]
        return sp.Mul(*(c for c, _ in parts)), math.prod((m for _, m in parts), start=UNIT)
    if term.is_Pow and region.sign(term.base) is not None:
        constant, mono = factors_of(region, term.base)
        return power(constant, term.exp), mono**term.exp
    negative = region.signed(term).sign < 0
    return sp.S.One, Mono.of(exponentials.opposite(term) if negative else term)


def limit_of(
    region: BaseRegion, lesser: sp.Expr, greater: sp.Expr, strict: bool = False
) -> list[MonomialBound]:
    """The inequality lesser ≤ greater, as a bound on a monomial.

    A greater side that may be zero gives none: cancelling it from a product would be wrong.
    """
    if not region.is_positive(greater) or region.sign(lesser) != 1:
        return []
    (a, above), (b, below) = factors_of(region, lesser), factors_of(region, greater)
    return [MonomialBound(above / below, b / a, strict)]


def _merged(value: sp.Expr, strict: bool, bounds: list[RatioBound]) -> RatioBound:
    uses = tuple(dict.fromkeys(term for bound in bounds for term in bound.uses))
    return RatioBound(value, strict, any(bound.negligible for bound in bounds), uses)


def _peak(region: BaseRegion, term: sp.Expr, below: list[sp.Expr]) -> RatioBound | None:
    """A constant upper bound on term/sum(below)."""
    by_cases = _peak_by_cases(region, term, below)
    if by_cases is not None:
        return by_cases
    constant, mono = factors_of(region, term)
    limits = []
    for part in below:
        scale, factor = factors_of(region, part)
        limits.append(MonomialBound(factor / Mono.of(_TOTAL), 1 / scale, term=part))
    target = mono / Mono.of(_TOTAL)
    ways = _products(region, target, _related_limits(region, target, limits))
    bounds = (_bound(region, found, constant, [term, *below]) for found in islice(ways, _MOST_WAYS))
    least = next(bounds, None)
    if least is None or least.value.is_number or region.cell.is_positive(1 - least.value):
        return least
    # The least at the sample, such as 1/(3K), may be of less use than a plain 1/2.
    return next((bound for bound in bounds if region.cell.is_positive(1 - bound.value)), least)


def _bound(
    region: BaseRegion,
    found: list[tuple[MonomialBound, sp.Expr]],
    constant: sp.Expr,
    terms: list[sp.Expr],
) -> RatioBound:
    shares = [weight for limit, weight in found if limit.term is not None]
    # Weighted AM–GM: a product of terms to powers w is at most Π w^w times their sum.
    gain = sp.Mul(*(w**w for w in shares)) if all(w.is_Rational for w in shares) else 1
    value = constant * gain * sp.Mul(*(power(limit.value, w) for limit, w in found))
    positive = all(map(region.is_positive, terms))
    strict = positive and any(x.strict and region.cell.is_positive(w) for x, w in found)
    return RatioBound(value, strict, uses=tuple(x.term for x, _ in found if x.term is not None))


def _peak_by_cases(region: BaseRegion, term: sp.Expr, below: list[sp.Expr]) -> RatioBound | None:
    """A maximum above, or a minimum below, equals one of its members: bound each."""
    for whole, turn in [(term, 1), *((part, -1) for part in below if len(below) == 1)]:
        for factor in sp.Mul.make_args(whole):
            base, exponent = factor.as_base_exp()
            if region.is_constant(base) or not region.is_constant(exponent):
                continue
            worst = sp.Max if region.cell.signs(turn * exponent) == {1} else sp.Min
            if base.func is worst and all(map(region.is_positive, base.args)):
                rest = sp.Mul(*(other for other in sp.Mul.make_args(whole) if other != factor))
                cases = [rest * power(arg, exponent) for arg in base.args]
                found = [
                    ratio_bound(region, *(([c], below) if turn > 0 else ([term], [c])))
                    for c in cases
                ]
                bounds = [bound for bound in found if bound is not None]
                if len(bounds) < len(cases):
                    return None
                value = maximum(*(bound.safe for bound in bounds))
                strict = all(bound.strict or bound.negligible for bound in bounds)
                return RatioBound(
                    value, strict and not any(b.negligible for b in bounds), uses=(*below,)
                )
    return None


def _products(
    region: BaseRegion, target: Mono, limits: list[MonomialBound]
) -> Iterator[list[tuple[MonomialBound, sp.Expr]]]:
    """Powers of the bounds whose monomials multiply to `target`, best at the sample first."""
    sample = region.cell.sample
    monos = [limit.mono**-1 for limit in limits] + [target]
    rows = []
    for index, mono in enumerate(monos):
        coefficients: dict[Any, Fraction] = {a: sample(e) for a, e in mono.powers.items()}
        if index < len(limits):
            coefficients[_CONSTANT] = _logarithm(sample(limits[index].value))
        else:
            coefficients[_PEAK] = Fraction(-1)
        rows.append(elimination.row_of(coefficients, False, index))
    remaining = elimination.eliminate(rows, keep=(_PEAK, _CONSTANT)).remaining

    def merit(row: elimination.Row) -> tuple[float, int]:
        level = row.coefficients.get(_CONSTANT, 0) / -row.coefficients[_PEAK]
        used = [limits[i] for i in elimination.origins(row) if i < len(limits)]
        return round(level, 9), -sum(limit.strict for limit in used)

    for row in sorted((r for r in remaining if _PEAK in r.coefficients), key=merit):
        weights = elimination.weights(row, lambda index, atom: monos[index][atom])
        weights = {i: tidy(w / weights[len(limits)]) for i, w in weights.items()}
        try:
            weighted = [(monos[i].powers, w) for i, w in weights.items()]
            if checker.balances(weighted, region.cell.has_sign):
                yield [(limits[i], w) for i, w in weights.items() if i < len(limits)]
        except Split:
            continue


def _logarithm(value: Fraction) -> Fraction:
    level = math.log(value.numerator) - math.log(value.denominator) if value > 0 else -1e6
    return Fraction(round(level * _LOG_SCALE), _LOG_SCALE)


def _related_limits(
    region: BaseRegion, target: Mono, given: list[MonomialBound]
) -> list[MonomialBound]:
    """`given`, and the limits that a chain of shared factors connects with `target`."""
    limits, seen = list(given), set[Atom]()
    pending = [item for mono in (target, *(x.mono for x in given)) for item in mono.powers.items()]
    while pending and len(limits) < _MOST_LIMITS + len(given):
        factor, exponent = pending.pop(0)
        if factor not in seen:
            seen.add(factor)
            assumed = [limit for limit in region.limits if factor in limit.mono.powers]
            fresh = [x for x in assumed + _limits(region, factor, exponent) if x not in limits]
            limits += fresh
            pending += [item for limit in fresh for item in limit.mono.powers.items()]
    return limits


def _limits(region: BaseRegion, factor: Atom, exponent: sp.Expr) -> list[MonomialBound]:
    if isinstance(factor, str):
        return []
    key = (factor, exponent if isinstance(factor, Exp) else sp.S.One)
    if key not in region.factor_limits:
        region.factor_limits[key] = []  # Working them out may ask for them.
        found = []
        with suppress(Stuck, Split):
            for lesser, greater in _pairs(region, factor, exponent):
                found += limit_of(region, lesser, greater)
        region.factor_limits[key] = [limit for limit in found if limit.mono]
    return region.factor_limits[key]


def _pairs(region: BaseRegion, factor: Atom, exponent: sp.Expr) -> _Pairs:
    """The elementary inequalities for a factor of this kind, such as ⌈x⌉ ≥ x."""
    if isinstance(factor, Exp):
        yield from _of_exponential(region, factor.argument, region.cell.sign(exponent) * exponent)
    elif isinstance(factor, taylor.Rounding):
        yield factor, sp.S.One
    elif factor.func is sp.log:
        yield from _of_logarithm(region, factor)
    elif factor.func in (sp.ceiling, sp.floor):
        yield from _of_rounding(region, factor)
    elif factor.func in (sp.Min, sp.Max):
        for arg in factor.args:
            yield (factor, arg) if factor.func is sp.Min else (arg, factor)
    elif factor.is_Add:
        yield from _of_sum(region, factor)


def _of_exponential(region: BaseRegion, x: sp.Expr, scale: sp.Expr) -> _Pairs:
    if region.sign(x) == 1:
        yield sp.S.One, sp.exp(x, evaluate=False)
        yield sp.E * scale * x, sp.exp(scale * x, evaluate=False)
        if (high := constant_above(region, x)) is not None:
            yield sp.exp(x, evaluate=False), sp.exp(high)
        if (low := constant_above(region, sp.S.One, x)) is not None:
            yield sp.exp(1 / low), sp.exp(x, evaluate=False)


def _of_logarithm(region: BaseRegion, log: sp.Expr) -> _Pairs:
    x = log.args[0]
    yield log, x / sp.E
    for lesser, greater in ((log, x - 1), (1 - 1 / x, log)):
        if not (lesser.is_Add or greater.is_Add):
            yield lesser, greater
    if (high := constant_above(region, x)) is not None:
        yield log, sp.log(high)
    if region.surely_below(ONE, region.form(log), strict=True):
        yield sp.Integer(1000), log
    elif (low := constant_above(region, sp.S.One, x)) is not None:
        yield -sp.log(low), log


def _of_rounding(region: BaseRegion, rounded: sp.Expr) -> _Pairs:
    x = rounded.args[0]
    share = constant_above(region, sp.S.One, x)  # 1 ≤ share·x
    if region.is_positive(rounded):
        yield sp.S.One, rounded
    if rounded.func is sp.floor:
        yield rounded, x
        if region.is_positive(rounded):
            yield x / 2, rounded
        if share is not None:
            yield (1 - share) * x, rounded
    else:
        yield x, rounded
        if share is not None:
            yield rounded, (1 + share) * x
        if (high := constant_above(region, x)) is not None:
            yield rounded, high + 1


def _of_sum(region: BaseRegion, total: sp.Expr) -> _Pairs:
    terms = distributed(total, region.is_constant)
    if any(region.sign(term) is None for term in terms):
        return
    plus = [term for term in terms if region.sign(term) == 1]
    minus = [-term for term in terms if region.sign(term) == -1]
    lost = ratio_bound(region, minus, plus)
    for term in plus:
        if lost is not None:
            yield (1 - lost.safe) * term, total
        others = ratio_bound(region, [t for t in plus if t is not term], [term])
        if others is not None:
            yield total, (1 + others.safe) * term
