"""The order of the worst case of a[t+1] ≤ r·a[t] + q, which is the run with max(r, 0) for r.

That run is linear in the start and in the terms of q, so each is followed by itself. If r holds no
variable, the steps before a large index change a constant factor at most. Then, with P the product
of the factors: if B(t+1) − r·B(t) ≍ q, the run has the order of B, and if it is ≍ −q, that of P.
Otherwise the recursion is unrolled into a sum, whose order must be uniform in the variables.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from boundcalc.expr import Relation, build, symbol
from boundcalc.expr.node import node_named
from boundcalc.expr.relation import NONNEGATIVE, ONE, ZERO
from boundcalc.facts import Assumptions
from boundcalc.orders.setting import Stuck
from boundcalc.recursions import powers
from boundcalc.recursions.frames import GrowthEstimate, OrderFrame, is_within, order_in
from boundcalc.recursions.products import late_product, uniform_product
from boundcalc.syntax import to_text

_EARLY = 4  # Indices at which the factor is looked at, if it may not be positive.
_FAR = 100  # From here on, log log t is positive.


def affine_order(
    frame: OrderFrame, factor: sp.Expr, term: sp.Expr, start: sp.Expr
) -> GrowthEstimate:
    """As a formula in the horizon."""
    sources = _sources(frame, term)
    if sources is None or not frame.is_fixed(factor, frame.recursion.first):
        return _uniform(frame, factor, term, start)
    sign = frame.late.signed(factor).sign
    if sign > 0 and not frame.late.is_positive(factor):
        raise Stuck(f"the factor {to_text(factor)} may be 0 at any index")
    parts, scales, is_tight = [], ZERO, sign >= 0 or not frame.recursion.is_exact
    for scale, shape in sources.items():
        if frame.late.signed(shape).sign < 0:
            is_tight = False  # It is left out, but its first steps may count as a start.
            parts += [_scaled(scale, late_product(frame, factor))] if sign > 0 else []
            continue
        previous = GrowthEstimate(frame.recursion.at(shape, frame.recursion.index - 1))
        parts.append(_scaled(scale, response(frame, factor, shape) if sign > 0 else previous))
        scales += scale
    region = frame.region
    if sign > 0 and start != 0 and not region.surely_below(region.form(start), region.form(scales)):
        parts.append(_scaled(start, _memory(frame, factor)))
    formula = frame.at_horizon(sp.Add(*(part.formula for part in parts)))
    found = GrowthEstimate.of(formula, parts, is_tight)
    last = ("The factor ", factor, " ends at or below 0, so only the last step counts.")
    return found if sign > 0 else found.because(*last)


def _scaled(scale: sp.Expr, estimate: GrowthEstimate) -> GrowthEstimate:
    return replace(estimate, formula=scale * estimate.formula)


def _sources(frame: OrderFrame, term: sp.Expr) -> dict[sp.Expr, sp.Expr] | None:
    """The term as a sum of formulas in the variables, each times one in the index."""
    found: dict[sp.Expr, sp.Expr] = {}
    for each in powers.summands(term, frame.recursion.index):
        shape, scale = each.as_independent(*frame.setting.variables, as_Add=False)
        if scale.has(frame.recursion.index) or (sign := frame.region.sign(scale)) is None:
            return None
        found[sign * scale] = found.get(sign * scale, ZERO) + sign * shape
    return {scale: shape for scale, shape in found.items() if scale * shape != 0}


def _memory(frame: OrderFrame, factor: sp.Expr) -> GrowthEstimate:
    """What is left of a start of size 1."""
    recursion = frame.recursion
    is_positive = frame.always(Relation(ZERO, "<", factor))
    for k in () if is_positive else range(_EARLY):
        value, cell = recursion.at(factor, recursion.first + k), frame.region.cell
        # The constants are split only if the first factor decides for all.
        decides = k == 0 and frame.always(Relation(ZERO, "<", factor), Relation(ZERO, "<", value))
        if cell.has_sign(value, (-1, 0)) if decides else cell.signs(value) <= {-1, 0}:
            at = Relation(recursion.index, "==", recursion.first + k)
            forgets = ("The factor is not positive at ", at, ", so the start is forgotten.")
            return GrowthEstimate(ZERO).because(*forgets)
    found = late_product(frame, factor)
    found = replace(found, is_tight=found.is_tight and is_positive)
    sign = " ≍ " if found.is_tight else " ≲ "
    return found.because(
        "The start is multiplied by the product of ", factor, sign, found.formula, "."
    )


def response(frame: OrderFrame, factor: sp.Expr, term: sp.Expr) -> GrowthEstimate:
    """The order of a run with constant parameters, as a formula in the index."""
    t, size = frame.recursion.index, order_in(frame.late, term)
    if not is_positive_late(frame, size):
        raise Stuck(f"the term {to_text(term)} may be 0 at any index")
    for guess in _guesses(frame, factor, size):
        if sign := _balance(frame, factor, size, guess):
            says = ("With B = ", guess, f" and r the factor, B({t} + 1) − r·B({t}) ≍ ", sign * size)
            if sign > 0:
                return GrowthEstimate(guess).because(*says, ", so that term adds up to B.")
            found = late_product(frame, factor)
            ends = ", so that term counts as a start, which is multiplied by "
            return found.because(*says, ends, found.formula, ".")
    raise Stuck(f"no order was found for {to_text(term)} under the factor {to_text(factor)}")


def _balance(frame: OrderFrame, factor: sp.Expr, size: sp.Expr, guess: sp.Expr) -> int:
    """The sign of B(t+1) − r·B(t) for the `guess` B, if that has the order of `size`. Else 0."""
    late, excess = frame.late, relative_growth(frame, guess) - factor
    with suppress(Stuck):
        if (sign := late.signed(excess).sign) and is_positive_late(frame, guess):
            sides = sign * excess, size / guess
            return sign if is_within(late, *sides) and is_within(late, *sides[::-1]) else 0
    return 0


def is_positive_late(frame: OrderFrame, size: sp.Expr) -> bool:
    far = Relation(sp.Integer(_FAR), "<=", frame.recursion.index)
    return Assumptions((*frame.late.setting.assume, far)).is_positive(size)


def relative_growth(frame: OrderFrame, size: sp.Expr) -> sp.Expr:
    """B(t + 1)/B(t), factor by factor, so that what is close to 1 shows it."""
    t, found = frame.recursion.index, ONE
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(size)):
        if not base.has(t):
            found *= build.power(base, sp.expand(frame.recursion.next(exponent) - exponent))
        elif exponent.has(t):
            found *= frame.recursion.next(base**exponent) / base**exponent
        else:
            found *= build.power(frame.recursion.next(base) / base, exponent)
    return found


def _guesses(frame: OrderFrame, factor: sp.Expr, size: sp.Expr) -> Iterator[sp.Expr]:
    t, late = frame.recursion.index, frame.late
    with suppress(Stuck):
        gap = relative_growth(frame, size) - factor
        if sign := late.signed(gap).sign:
            yield order_in(late, size / order_in(late, sign * gap))
    for scale in (t, t * sp.log(t), t * sp.log(t) * sp.log(sp.log(t))):
        yield order_in(late, size * scale)


def _uniform(frame: OrderFrame, factor: sp.Expr, term: sp.Expr, start: sp.Expr) -> GrowthEstimate:
    recursion, t = frame.recursion, frame.recursion.index
    first, last = recursion.first, frame.horizon - 1
    for part in (factor, term):
        if not frame.eventually(Relation(ZERO, "<=", part)):
            terms = sp.Add.make_args(recursion.at(part, first))
            owed = sp.Add(*(x for x in terms if x.could_extract_minus_sign()))
            needs = Relation(-owed, "<=", sp.Add(*terms) - owed)
            raise Stuck(f"{to_text(part)} may be negative", needs)
    if not (factor.has(t) or term.has(t)):
        found = _geometric(frame, factor, term, start)
        return found.because("The steps make a geometric series, of the order ", found.formula, ".")
    index = t if frame.least == first else symbol(t.name, NONNEGATIVE)

    def over(
        name: str, formula: sp.Expr, low: sp.Expr = first, index: sp.Symbol = index
    ) -> sp.Expr:
        node = node_named(name)
        assert node is not None
        return node.build(index, recursion.at(formula, index), low, last)

    if (growth := uniform_product(frame, factor)) is not None:
        end, begun = frame.at_horizon(growth), recursion.at(growth, first)
        weighted = (x / recursion.next(growth) for x in powers.summands(term, t))
        total = start * sp.powsimp(end / begun) + end * over("sum", sp.Add(*weighted))
    else:
        later = over("prod", factor, t + 1, frame.facts.fresh("s", factor, term, t, start))
        total = start * over("prod", factor) + over("sum", term * later)
    return GrowthEstimate(frame.elementary(total)).because(
        "Unrolled, the steps give ", total, " up to a constant."
    )


def _geometric(frame: OrderFrame, factor: sp.Expr, term: sp.Expr, start: sp.Expr) -> GrowthEstimate:
    region, steps = frame.region, frame.horizon - frame.recursion.first
    try:
        sign = region.signed(excess := powers.tidied(factor - 1)).sign
    except Stuck:
        needs = Relation(factor, "<=", ONE)
        raise Stuck(f"the factor {to_text(factor)} may be on either side of 1", needs) from None
    gap = -excess if sign <= 0 else excess / factor
    terms = build.minimum(steps, 1 / gap) if region.is_positive(gap) else steps / (1 + steps * gap)
    power = build.power(factor, steps) if factor != 0 else ZERO
    return GrowthEstimate(power * start + term * terms * (power / factor if sign > 0 else ONE))
