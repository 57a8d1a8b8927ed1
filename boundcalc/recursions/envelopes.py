"""Formulas in the index that may bound the sequence from some entry on, with what that takes.

An envelope U is either inductive, or comes from Grönwall's lemma for the step r·a + q: if H > 0,
r ≤ H(t+1)/H(t) and q/H(t+1) ≤ S(t+1) − S(t), then a/H − S never rises. That holds for a negative
r too, since a ≥ 0.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build
from boundcalc.expr.relation import ONE, ZERO
from boundcalc.facts import Assumptions
from boundcalc.recursions import powers
from boundcalc.recursions.model import Recursion
from boundcalc.recursions.obligations import Obligation, Role

Inequality = tuple[Role, Relation]


@dataclass(frozen=True)
class Envelope:
    """`gronwall` has the inequalities of that lemma. Without them, it is to be inductive."""

    formula: sp.Expr
    gronwall: tuple[Inequality, ...] = ()


def step_obligations(
    recursion: Recursion,
    formula: sp.Expr,
    region: Assumptions,
    is_plausible: Callable[[list[Obligation]], bool],
    is_strict: bool = False,
) -> Iterator[list[Obligation]]:
    """Each list shows that the step takes 0 ≤ a[t] ≤ `formula` to the same at t + 1."""
    x, following = recursion.entry, recursion.next(formula)

    def below(role: Role, value: sp.Expr, where: Assumptions = region) -> Obligation:
        return Obligation.of(role, Relation(value, "<" if is_strict else "<=", following), where)

    if recursion.affine is not None:
        factor, term = recursion.affine
        sign = [Obligation.of("sign", Relation(ZERO, "<=", factor), region)]
        sign = [] if factor.is_Rational and factor >= 0 else sign
        other_end = sign if is_plausible(sign) else [below("zero", term)]
        yield [below("step", recursion.after(formula)), *other_end]
        return
    if region.monotonicity(recursion.step, x) == 1 and region.is_defined(recursion.step):
        yield [below("step", recursion.after(formula))]
    yield [below("range", recursion.step, region.where(Relation(x, "<=", formula)))]


def own_envelopes(
    recursion: Recursion, first: sp.Expr, start: sp.Expr, region: Assumptions
) -> list[Envelope]:
    """Those that the form of the step suggests, for a[`first`] ≤ `start`, the sharpest first."""
    found: list[Envelope] = []
    with suppress(BoundcalcError):
        for each in (_affine if recursion.affine else _curved)(recursion, first, start, region):
            found.append(each)
    return list(dict.fromkeys(found))


def _affine(
    recursion: Recursion, first: sp.Expr, start: sp.Expr, region: Assumptions
) -> Iterator[Envelope]:
    assert recursion.affine is not None
    t, (factor, term) = recursion.index, recursion.affine
    level = fixed_point(recursion)
    for growth in _growths(recursion, first, region):
        with suppress(BoundcalcError):
            ratio = _quotient(recursion.next(growth), growth, t)
            needs: list[Inequality] = [("sign", Relation(ZERO, "<", growth))]
            needs.append(("factor", Relation(factor, "<=", ratio)))
            since = _quotient(growth, recursion.at(growth, first), t)
            if level is not None and term != 0:
                yield Envelope(level + since * (start - level))
                if region.side(level) == 1:
                    yield Envelope(level + since * start)
            total = ZERO
            for each in powers.summands(term, t):
                weighted = _quotient(each, recursion.next(growth), t)
                if (upper := powers.upper_sum(weighted, t, first, region)) is None:
                    break
                needs.append(("term", Relation(weighted, "<=", recursion.next(upper) - upper)))
                total += upper - recursion.at(upper, first)
            else:
                yield Envelope(since * start + growth * total, tuple(needs))
    if level is not None and region.side(level) == 1:
        yield Envelope(build.maximum(level, start))


def fixed_point(recursion: Recursion) -> sp.Expr | None:
    """The value that an affine step leaves as it is, if that is the same at every index."""
    if recursion.affine is None or sp.expand(recursion.affine[0] - 1) == 0:
        return None
    factor, term = recursion.affine
    level = sp.factor(term / (1 - factor))
    return None if level.has(recursion.index) else level


def _quotient(above: sp.Expr, below: sp.Expr, t: sp.Symbol) -> sp.Expr:
    """With the powers of one base gathered."""
    gathered = sp.powsimp(above / below, combine="exp")
    return gathered.replace(sp.exp, lambda x: build.exponential(sp.collect(sp.expand(x), t)))


def _growths(recursion: Recursion, first: sp.Expr, region: Assumptions) -> Iterator[sp.Expr]:
    """Formulas H that may grow at least by the factor of the step."""
    assert recursion.affine is not None
    t, factor = recursion.index, recursion.affine[0]
    if (exact := powers.exact_product(factor, t)) is not None:
        yield exact
    excess = sp.apart(factor - 1, t) if factor.is_rational_function(t) else factor - 1
    growth = ONE
    for term in powers.summands(excess, t):
        found = powers.shifted_powers(term, t)
        if found is None or found.ratio != 1 or len(found.factors) > 1:
            break
        shift, exponent = found.factors[0] if found.factors else (ZERO, ZERO)
        # A term that falls is below its integral over the step before.
        falls = region.side(found.scale * exponent) == -1 and exponent != 0
        is_concave = exponent == -1 and region.is_nonnegative(found.scale - 1)
        base = t + shift - int(falls and not is_concave)
        if exponent == -1:
            growth *= build.power(base, found.scale)
        else:
            growth *= build.exponential(found.scale * powers.antiderivative(base, exponent))
    else:
        yield growth
    if region.side(excess) == -1:
        yield ONE


def power_terms(recursion: Recursion) -> dict[sp.Expr, sp.Expr] | None:
    """The step as a sum of powers of the entry: for each exponent its coefficient."""
    x, found = recursion.entry, dict[sp.Expr, sp.Expr]()
    twin = sp.Dummy(positive=True)
    opened = sp.expand(recursion.step.xreplace({x: twin}), multinomial=False, power_exp=False)
    for term in powers.summands(opened, twin):
        scale, rest = term.as_independent(twin, as_Add=False)
        base, exponent = (twin, ZERO) if rest == 1 else sp.powsimp(rest).as_base_exp()
        if base != twin or exponent.has(twin, recursion.index):
            return None
        found[exponent] = powers.tidied(found.get(exponent, ZERO) + scale)
    return found


def _curved(
    recursion: Recursion, first: sp.Expr, start: sp.Expr, region: Assumptions
) -> Iterator[Envelope]:
    """For x + q + c·x^p, the power x^(1−p) changes by about (1 − p)·c a step."""
    t, terms = recursion.index, power_terms(recursion)
    if (gain := sp.cancel(1 / recursion.step - 1 / recursion.entry)).has(recursion.entry):
        curved = {p: c for p, c in (terms or {}).items() if p not in (0, 1)}
    else:
        terms, curved = {ONE: ONE}, {sp.Integer(2): -gain}
    if terms is None or len(curved) != 1:
        return
    ((exponent, scale),) = curved.items()

    def total(term: sp.Expr) -> sp.Expr:
        parts = [powers.upper_sum(x, t, first, region) for x in powers.summands(term, t)]
        if None in parts:
            raise BoundcalcError("No sum is known.")
        return powers.tidied(sp.Add(*(x - recursion.at(x, first) for x in parts)))

    rise, term = 1 - exponent, terms.get(ZERO, ZERO)
    if region.side(scale) == 1:
        root = build.power(start + total(term), rise) + rise * total(scale)
        yield Envelope(build.power(root, 1 / rise))
        root = build.power(start, rise) + build.power(total(term), rise) + rise * total(scale)
        yield Envelope(build.power(root, 1 / rise))
    elif term == 0 and (fall := powers.shifted_powers(scale, t)) and len(fall.factors) < 2:
        shift, degree = fall.factors[0] if fall.factors else (ZERO, ZERO)
        integral = fall.scale * powers.antiderivative(t + shift, degree)
        gained = rise * (integral - recursion.at(integral, first))
        yield Envelope(start * build.power(1 + build.power(start, -rise) * gained, 1 / rise))
        yield Envelope(build.power(rise * integral, 1 / rise))
    elif not (term.has(t) or scale.has(t)):
        level = build.power(-term / scale, 1 / exponent)
        gained = rise * scale * (t - first)
        decay = start * build.power(1 + build.power(start, -rise) * gained, 1 / rise)
        yield Envelope(level + decay + term)
        yield Envelope(build.maximum(start, level + term))
