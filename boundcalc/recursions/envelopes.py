"""Formulas in the index that may bound the sequence from some entry on, with what that takes.

An envelope is either inductive, or comes from one of the `LEMMAS`, whose conditions are simpler
than the induction step would be. The lemmas on r·a + q hold for a negative r too, since a ≥ 0.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, fresh_symbol, substitute, symbol
from boundcalc.expr.node import node_named
from boundcalc.expr.relation import ONE, POSITIVE, ZERO, symbols_of
from boundcalc.expr.structure import derivative, is_smooth
from boundcalc.facts import Assumptions
from boundcalc.recursions import powers
from boundcalc.recursions.model import Recursion
from boundcalc.recursions.obligations import Obligation, Role

Inequality = tuple[Role, Relation]


GRONWALL, CHUNG, BERNOULLI = "Grönwall's lemma", "Chung's lemma", "Bernoulli's inequality"
FIXED_POINT, BIHARI = "Grönwall's lemma about a fixed point", "Bihari's inequality"
LEMMAS = {
    FIXED_POINT: "For the step r·a + q: if z ≤ 0, q ≤ (1 − r)·z, H > 0 and r ≤ H(t+1)/H(t), then "
    "(a − z)/H never rises.",
    BIHARI: "For the step a + q + c·a^p with 0 < p < 1 and q, c ≥ 0, the entry is at most "
    "((start + Σq)^(1−p) + (1 − p)·Σc)^(1/(1−p)).",
    GRONWALL: "For the step r·a + q: if H > 0 and r ≤ H(t+1)/H(t), then a/H rises by at most "
    "q/H(t+1). The sum of those terms is bounded by one that telescopes.",
    CHUNG: "For the step r·a + q: let H > 0, d > 0, r + d ≤ H(t+1)/H(t) and 0 ≤ q ≤ K·d·H(t), and "
    "also q ≤ K·H(t+1) unless r ≥ 0. Then the step keeps a ≤ K·H, for this K or any larger.",
    BERNOULLI: "For the step a − c·a^p with p > 1 and c ≥ 0, the power a^(1−p) rises by at least "
    "(p − 1)·c, unless the sequence is at 0. If a constant q is added, that holds for the excess "
    "over the level z = (q/c)^(1/p), and from below z the sequence stays below z + q.",
}


@dataclass(frozen=True)
class Envelope:
    """It rests on the `lemma`, whose conditions are the `needs`. Without one it is inductive."""

    formula: sp.Expr
    lemma: str | None = None
    needs: tuple[Inequality, ...] = ()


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
    step = recursion.step
    if region.is_defined(step) and region.monotonicity(step, x) == 1:
        yield [below("step", recursion.after(formula))]
    elif region.is_defined(step) and is_smooth(step, x) and _is_concave(step, x, region):
        slope = substitute(derivative(step, x), {x.name: formula})
        rises = [Obligation.of("sign", Relation(ZERO, "<=", slope), region)]
        if is_plausible(rises):
            yield [below("step", recursion.after(formula)), *rises]
    yield [below("range", recursion.step, region.where(Relation(x, "<=", formula)))]


def _is_concave(step: sp.Expr, x: sp.Symbol, region: Assumptions) -> bool:
    """For a positive entry. A smooth step is continuous at 0."""
    twin = symbol(x.name)
    slope = derivative(substitute(step, {x.name: twin}), twin)
    return (
        is_smooth(slope, twin)
        and region.is_defined(slope)
        and region.side(sp.expand(derivative(slope, twin))) == -1
    )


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
    if level is not None and not factor.has(t) and term != 0:
        growths = _growths(recursion, first, region)
        for since in (_quotient(x, recursion.at(x, first), t) for x in growths):
            yield Envelope(level + since * (start - level))
            if region.side(level) == 1:
                yield Envelope(level + since * start)
                yield Envelope(since * start + term * (t - first))
        if region.side(level) == 1:
            yield Envelope(build.maximum(level, start))
        return
    with suppress(BoundcalcError):
        yield from _slow(recursion, first, start, region)
    for growth in _growths(recursion, first, region):
        with suppress(BoundcalcError):
            since = _quotient(growth, recursion.at(growth, first), t)
            ratio = _quotient(recursion.next(growth), growth, t)
            needs = [*_positive(recursion, growth), ("factor", Relation(factor, "<=", ratio))]
            if level is not None and term != 0 and region.side(level) == -1:
                fixed = Relation(level, "<=", ZERO), Relation(term, "<=", (1 - factor) * level)
                own = (*needs, ("sign", fixed[0]), ("term", fixed[1]))
                yield Envelope(level + since * (start - level), FIXED_POINT, own)
            elif level is not None and term != 0:
                yield Envelope(level + since * (start - level))
            weighted = (_quotient(x, recursion.next(growth), t) for x in powers.summands(term, t))
            sums = [powers.upper_sum(x, t, first, region) for x in weighted]
            if None not in sums:
                needs += [("term", need) for each in sums if each for need in each.needs]
                total = sp.Add(*(each.formula for each in sums if each))
                yield Envelope(since * start + growth * total, GRONWALL, tuple(needs))
    if level is not None and region.side(level) == 1:
        yield Envelope(build.maximum(level, start))


def _positive(recursion: Recursion, formula: sp.Expr) -> list[Inequality]:
    """At each step and after it."""
    return [("sign", Relation(ZERO, "<", x)) for x in (formula, recursion.next(formula))]


def _slow(
    recursion: Recursion, first: sp.Expr, start: sp.Expr, region: Assumptions
) -> Iterator[Envelope]:
    """For 1 − r = c/t^s and q = b/t^p, a multiple of t^(s−p), if c/t^s outweighs its fall."""
    assert recursion.affine is not None
    t, (factor, term) = recursion.index, recursion.affine
    pull = powers.shifted_powers(
        sp.factor(1 - factor) if factor.is_rational_function(t) else 1 - factor, t
    )
    found = [powers.shifted_powers(x, t) for x in powers.summands(term, t)]
    terms = [x for x in found if x is not None and x.ratio == 1]
    if pull is None or pull.ratio != 1 or pull.factors[1:] or not terms or len(terms) < len(found):
        return
    shift = (*pull.factors, *terms[0].factors, (ZERO, ZERO))[0][0]
    degrees = [x.degree for x in terms]
    degree = next((p for p in degrees if all(region.is_nonnegative(p - x) for x in degrees)), None)
    if (
        degree is None
        or not region.is_positive(pull.scale)
        or not region.is_positive(first + shift)
    ):
        return
    base, begun, fall = t + shift, first + shift, sp.expand(pull.degree - degree)
    scales = (
        powers.scale_over(x, shift, first, region) * begun ** (x.degree - degree) for x in terms
    )
    scale, slowness = sp.Add(*scales), 1 + pull.degree
    if not region.is_nonnegative(fall):
        delay, spare = ZERO, pull.scale
        if not region.is_nonnegative(-fall):
            return
    elif slowness == 0 and region.exact_signs(pull.scale - fall) == POSITIVE:
        delay, spare = ZERO, pull.scale - fall
    elif slowness.is_Rational and slowness > 0:
        delay, spare = build.power(2 * fall / pull.scale, 1 / slowness), pull.scale / 2
    else:
        return
    shape, power = build.power(base + delay, -fall), build.power(base, degree)
    ratio = build.power((base + delay + 1) / (base + delay), -fall)
    least = 1 - fall / (base + delay) if region.is_nonnegative(fall) else ONE
    stretch = build.power(1 + delay / begun, fall)
    needs: list[Inequality] = [
        *_positive(recursion, shape),
        ("sign", Relation(ZERO, "<", spare)),
        ("sign", Relation(ZERO, "<=", scale)),
        ("factor", Relation(factor + spare * build.power(base, pull.degree), "<=", least)),
        ("factor", Relation(least, "<=", ratio)),
        ("term", Relation(term, "<=", scale * power)),
        ("term", Relation(build.power(base, -fall), "<=", stretch * shape)),
    ]
    sizes = [start / recursion.at(shape, first), scale * stretch / spare]
    if region.exact_signs(factor) <= {0, 1}:
        needs.append(("sign", Relation(ZERO, "<=", factor)))
    else:
        onward = build.power(1 + (delay + 1) / begun, fall) * build.power(begun, pull.degree)
        onward = onward if region.is_nonnegative(fall) else build.power(begun, pull.degree)
        needs.append(("term", Relation(power, "<=", onward * recursion.next(shape))))
        sizes.append(scale * onward)
    yield Envelope(build.maximum(*(x for x in sizes if x != 0)) * shape, CHUNG, tuple(needs))


def unrolled(recursion: Recursion, first: sp.Expr, start: sp.Expr) -> Envelope | None:
    """With the sum left standing, if the product of the factors telescopes."""
    t, node = recursion.index, node_named("sum")
    if recursion.affine is None or node is None or not recursion.affine[1].has(t):
        return None
    factor, term = recursion.affine
    if (growth := powers.exact_product(factor, t)) is None:
        return None
    ratio = _quotient(recursion.next(growth), growth, t)
    needs = (*_positive(recursion, growth), ("factor", Relation(factor, "<=", ratio)))
    s = fresh_symbol("s", symbols_of(recursion.step, start, first))
    weighted = recursion.at(_quotient(term, recursion.next(growth), t), s)
    total = start / recursion.at(growth, first) + node.build(s, weighted, first, t - 1)
    return Envelope(growth * total, GRONWALL, needs)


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
    if recursion.step.func is sp.Min:
        each = (
            own_envelopes(replace(recursion, step=x), first, start, region)
            for x in recursion.step.args
        )
        options = [min((x.formula for x in own), key=build.measure) for own in each if own]
        yield from [Envelope(build.minimum(*options))] if options else ()
        return
    if terms is None and (raised := recursion.raised()) is not None:
        inner, root, signs = raised
        for found in own_envelopes(inner, first, build.power(start, 1 / root), region):
            own: list[Inequality] = [*found.needs, *(("sign", r) for r in signs)]
            yield Envelope(build.power(found.formula, root), found.lemma, tuple(own))
        return
    if terms is None and not recursion.step.has(t) and region.is_positive(start):
        gain = powers.tidied(1 / recursion.after(start) - 1 / start)
        yield Envelope(start / (1 + start * gain * (t - first)))
    curved = {p: c for p, c in (terms or {}).items() if p not in (0, 1)}
    if terms is None or len(curved) != 1:
        return
    ((exponent, scale),) = curved.items()
    rise, term = 1 - exponent, terms.get(ZERO, ZERO)

    needs: list[Inequality] = [("factor", Relation(terms.get(ONE, ZERO), "<=", ONE))]

    def total(term: sp.Expr) -> sp.Expr:
        sums = [powers.upper_sum(x, t, first, region) for x in powers.summands(term, t)]
        if None in sums:
            raise BoundcalcError("No sum is known.")
        needs.append(("sign", Relation(ZERO, "<=", term)))
        needs.extend(("term", need) for each in sums if each for need in each.needs)
        return powers.tidied(sp.Add(*(each.formula for each in sums if each)))

    def decayed(gained: sp.Expr) -> sp.Expr:
        needs.extend(
            ("sign", r) for r in (Relation(ONE, "<", exponent), Relation(ZERO, "<=", start))
        )
        return start * build.power(1 + build.power(start, -rise) * gained, 1 / rise)

    if len(terms) == 1 and not scale.has(t):
        level = build.power(scale, 1 / rise)
        yield Envelope(level * build.power(start / level, build.power(exponent, t - first)))
    elif region.side(scale) == 1 and region.side(rise) == 1:
        needs += [("sign", Relation(ZERO, "<", x)) for x in (exponent, rise)]
        root = build.power(start + total(term), rise) + rise * total(scale)
        yield Envelope(build.power(root, 1 / rise), BIHARI, tuple(needs))
    elif term == 0 and region.side(scale) == 1:
        yield Envelope(decayed(rise * total(scale)))
    elif term == 0 and (loss := powers.shifted_powers(-scale, t)) and not loss.factors[1:]:
        shift, degree = loss.factors[0] if loss.factors else (ZERO, ZERO)
        integral = powers.antiderivative(t + shift, degree)
        gained = loss.scale * (recursion.next(integral) - integral)
        needs += [("sign", Relation(ZERO, "<=", gained)), ("term", Relation(gained, "<=", -scale))]
        formula = decayed(-rise * loss.scale * (integral - recursion.at(integral, first)))
        yield Envelope(formula, BERNOULLI, tuple(needs))
    elif not (term.has(t) or scale.has(t)):
        needs += [("sign", Relation(ZERO, "<", x)) for x in (term, -scale)]
        level = build.power(-term / scale, 1 / exponent)
        formula = level + term + decayed(rise * scale * (t - first))
        yield Envelope(formula, BERNOULLI, tuple(needs))
