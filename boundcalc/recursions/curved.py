"""The order of the worst case of a step that is not affine.

A term c·a^p makes a^(1−p) grow by about |c| a step, if p < 1 and it is added, or if p > 1 and it is
taken away. So these steps come down to affine ones. The upper order holds as it is. The lower order
also needs that a step changes the entry by no more than a constant factor.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from boundcalc.expr import Relation, build
from boundcalc.expr.relation import ONE, ZERO
from boundcalc.expr.structure import JUMPS
from boundcalc.orders.setting import Stuck
from boundcalc.recursions import affine
from boundcalc.recursions.envelopes import power_terms
from boundcalc.recursions.frames import GrowthEstimate, OrderFrame, is_within, order_in
from boundcalc.syntax import to_text

Terms = dict[sp.Expr, sp.Expr]  # exponent: coefficient


def worst_order(frame: OrderFrame) -> GrowthEstimate:
    """Raises Stuck if no rule applies, and Split if that depends on the constants."""
    recursion = frame.recursion
    if recursion.affine is not None:
        return affine.affine_order(frame, *recursion.affine, recursion.start)
    if recursion.step.func is sp.Min:
        return _capped(frame)
    if (terms := power_terms(recursion)) is not None:
        return _of_powers(frame, terms)
    with suppress(Stuck):
        return _reciprocal(frame)
    if (raised := recursion.raised()) is not None and all(map(frame.always, raised[2])):
        with suppress(Stuck):
            found = worst_order(replace(frame, recursion=raised[0]))
            found = replace(found, formula=build.power(found.formula, raised[1]))
            return found.because(
                "The power ", 1 / raised[1], " of the sequence has a simpler step."
            )
    return _by_its_change(frame)


def _no_rule(frame: OrderFrame) -> Stuck:
    return Stuck(f"no rule gives the order of the step {to_text(frame.recursion.relations()[0])}")


def _reciprocal(frame: OrderFrame) -> GrowthEstimate:
    """For a/(r + q·a), the sequence 1/a has an affine step."""
    recursion, x = frame.recursion, frame.recursion.entry
    line = build.linear(sp.expand_mul(sp.together(x / recursion.step)), x)
    if line is None or not frame.region.is_positive(recursion.start):
        raise _no_rule(frame)
    term, factor = line
    if not (frame.always(Relation(ZERO, "<", factor)) and frame.always(Relation(ZERO, "<=", term))):
        raise _no_rule(frame)
    found = affine.affine_order(frame, factor, term, 1 / recursion.start)
    if not found.is_tight:
        raise _no_rule(frame)
    size = order_in(frame.region, found.formula)
    found = replace(found, formula=1 / size)
    return found.because(
        "The reciprocal of the sequence has an affine step, and grows to ", size, "."
    )


def _capped(frame: OrderFrame) -> GrowthEstimate:
    """The least of several steps is below each. A sum under a constant cap reaches the lesser."""
    recursion, step = frame.recursion, frame.recursion.step
    found = []
    for each in step.args:
        with suppress(Stuck):
            relaxed = replace(recursion, step=each, is_exact=False)
            found.append(worst_order(replace(frame, recursion=relaxed)))
    if not found:
        raise _no_rule(frame)
    moving = [each for each in step.args if each.has(recursion.entry, recursion.index)]
    is_tight = len(moving) == 1 and len(found) == len(step.args) and _never_falls(frame, moving[0])
    return GrowthEstimate.of(build.minimum(*(each.formula for each in found)), found, is_tight)


def _never_falls(frame: OrderFrame, step: sp.Expr) -> bool:
    x = frame.recursion.entry
    rises = frame.steps.monotonicity(frame.shifted(step), x) == 1
    return rises and frame.always(Relation(x, "<=", step))


def _of_powers(frame: OrderFrame, terms: Terms) -> GrowthEstimate:
    cell, factor = frame.region.cell, terms.get(ONE, ZERO)
    curved = {p: c for p, c in terms.items() if p not in (0, 1)}
    if not frame.is_fixed(*curved) or any(cell.sign(p) < 0 for p in curved):
        raise _no_rule(frame)
    if len(terms) == 1 and not any(c.has(frame.recursion.index) for c in terms.values()):
        return _monomial(frame, *next(iter(curved.items())))
    if all(
        cell.sign(p - 1) < 0 and frame.eventually(Relation(ZERO, "<=", c))
        for p, c in curved.items()
    ):
        return _gaining(frame, factor, terms.get(ZERO, ZERO), curved)
    (exponent, scale), *others = curved.items()
    if not others and cell.sign(exponent - 1) > 0 and frame.eventually(Relation(scale, "<", ZERO)):
        if ZERO not in terms:
            return _losing(frame, factor, -scale, exponent)
        return _losing_with_noise(frame, factor, -scale, exponent, terms[ZERO])
    return _by_its_change(frame)


def _monomial(frame: OrderFrame, exponent: sp.Expr, scale: sp.Expr) -> GrowthEstimate:
    recursion = frame.recursion
    if not (frame.region.cell.sign(exponent - 1) and frame.region.is_positive(scale)):
        raise _no_rule(frame)
    level = build.power(scale, 1 / (1 - exponent))
    power = build.power(exponent, frame.horizon - recursion.first)
    formula = level * build.power(recursion.start / level, power) if recursion.start != 0 else ZERO
    return GrowthEstimate(formula).because("The run with equality is ", formula, ".")


def _root(
    frame: OrderFrame, factor: sp.Expr, scale: sp.Expr, p: sp.Expr, start: sp.Expr
) -> GrowthEstimate:
    """From y = a^(1−p), for which y[t+1] is about r^(1−p)·y[t] + c·r^(−p)."""
    is_enough_late = p.is_number and p < 1 and _is_constant(frame)
    if not frame.eventually(Relation(ZERO, "<", factor)) and not (
        is_enough_late and frame.late.is_positive(factor)
    ):
        raise Stuck(f"the factor {to_text(factor)} may not be positive")
    rising, term = build.power(factor, 1 - p), scale * build.power(factor, -p)
    found = affine.affine_order(frame, rising, term, start)
    size = order_in(frame.region, found.formula)
    entry = frame.recursion.named(frame.horizon)
    says = ("The term ", scale * frame.recursion.named(frame.recursion.index) ** p, " makes ")
    found = found.because(*says, sp.Pow(entry, 1 - p, evaluate=False), " grow to ", size, ".")
    is_tight = found.is_tight and _is_steady(frame, scale, rising)
    return replace(found, formula=build.power(size, 1 / (1 - p)), is_tight=is_tight)


def _is_constant(frame: OrderFrame) -> bool:
    recursion = frame.recursion
    return frame.is_fixed(recursion.step, recursion.first, recursion.start)


def _is_steady(frame: OrderFrame, scale: sp.Expr, factor: sp.Expr) -> bool:
    """Whether the factor is ≍ 1, and no coefficient is far above the one before it."""
    pairs = [(frame.recursion.next(scale), scale), (factor, ONE), (ONE, factor)]
    with suppress(Stuck):
        if _is_constant(frame):
            return all(is_within(frame.late, *pair) for pair in pairs)
        region = frame.throughout()
        return all(is_within(region, *map(frame.shifted, pair)) for pair in pairs)
    return False


def _gaining(frame: OrderFrame, factor: sp.Expr, term: sp.Expr, gains: Terms) -> GrowthEstimate:
    """r·a + q + Σ c·a^p with 0 < p < 1. Each term adds its own order."""
    recursion = frame.recursion
    if term == 0 and recursion.start == 0:
        return GrowthEstimate(ZERO).because("The sequence stays at 0.")
    if not frame.eventually(Relation(ZERO, "<=", term)):
        raise _no_rule(frame)
    parts = [affine.affine_order(frame, factor, term, recursion.start)]
    parts += [_root(frame, factor, scale, p, ZERO) for p, scale in gains.items()]
    # A gain sets in at once only if the entry after the start is not far below it.
    seed = recursion.start + recursion.at(term, recursion.first)
    is_seeded = frame.eventually(Relation(ZERO, "<", factor)) and frame.region.is_positive(seed)
    if _is_constant(frame):
        is_seeded = is_seeded or (term != 0 and frame.late.is_positive(term))
    else:
        firsts = (
            build.power(recursion.at(c, recursion.first), 1 / (1 - p)) for p, c in gains.items()
        )
        is_seeded = is_seeded and all(is_within(frame.region, x, seed) for x in firsts)
    return GrowthEstimate.of(sp.Add(*(part.formula for part in parts)), parts, is_seeded)


def _losing(frame: OrderFrame, factor: sp.Expr, scale: sp.Expr, p: sp.Expr) -> GrowthEstimate:
    """r·a − c·a^p with p > 1. A free sequence can keep so low that the loss is a small part."""
    recursion = frame.recursion
    if recursion.start == 0:
        return GrowthEstimate(ZERO).because("The sequence stays at 0.")
    if not frame.region.is_positive(recursion.start):
        raise Stuck(f"the start {to_text(recursion.start)} may be 0")
    found = _root(frame, factor, scale, p, build.power(recursion.start, 1 - p))
    if not found.is_tight:  # An upper order of a^(1−p) says nothing here.
        raise _no_rule(frame)
    is_free = not (recursion.is_exact or recursion.starts_exactly)
    return replace(found, is_tight=is_free or _keeps_its_size(frame))


def _keeps_its_size(frame: OrderFrame) -> bool:
    """Whether no step leads up, or down by more than a constant factor."""
    recursion, x = frame.recursion, frame.recursion.entry
    below = Relation(x, "<=", recursion.start)
    if not frame.always(Relation(recursion.step, "<=", x), below):
        return False
    if _is_constant(frame) and not recursion.step.has(recursion.index):
        rest = sp.cancel(recursion.step / x)
        if rest.is_polynomial(x) and rest.xreplace({x: ZERO}) != 0:
            return frame.always(Relation(ZERO, "<", recursion.step), below)
    if frame.always(Relation(x / 16, "<=", recursion.step), below):
        return True
    with suppress(Stuck):
        return is_within(frame.throughout(below), x, frame.shifted(recursion.step))
    return False


def _losing_with_noise(
    frame: OrderFrame, factor: sp.Expr, scale: sp.Expr, p: sp.Expr, term: sp.Expr
) -> GrowthEstimate:
    """r·a − c·a^p + q with p > 1."""
    recursion = frame.recursion
    if _is_constant(frame) and recursion.step.has(recursion.index):
        return _balanced(frame, factor, scale, p, term)
    is_steady = not recursion.step.has(recursion.index) and frame.is_fixed(recursion.first)
    signs = Relation(factor, "<=", ONE), Relation(ZERO, "<", term)
    if not is_steady or not all(map(frame.eventually, signs)):
        found = affine.affine_order(frame, factor, term, recursion.start)
        return replace(found, is_tight=False).because("The loss is left out.")
    quiet = replace(frame, recursion=replace(recursion, step=recursion.step - term))
    decay, noise = _losing(quiet, factor, scale, p), affine.affine_order(frame, factor, term, ZERO)
    level = build.power(term / scale, 1 / p)
    formula = decay.formula + build.minimum(noise.formula, level + term)
    found = GrowthEstimate.of(formula, [decay, noise], not recursion.is_exact)
    return found.because("The loss outweighs ", term, " above the level ", level, ".")


def _balanced(
    frame: OrderFrame, factor: sp.Expr, scale: sp.Expr, p: sp.Expr, term: sp.Expr
) -> GrowthEstimate:
    """If the rise and the loss of a slow B balance its fall and q, then K·B is above every run.

    And ε·B is a run, unless the step is an equation.
    """
    late = frame.late
    if not (late.is_positive(term) and late.is_positive(factor) and _is_steady(frame, ONE, factor)):
        raise _no_rule(frame)
    for size in _levels(frame, factor, scale, p, term):
        loss, noise = scale * size ** (p - 1), term / size
        if affine.is_positive_late(frame, size) and _balances(frame, size, factor, loss, noise):
            # An equation keeps to the side of the peak on which it rises only if the loss is small.
            is_small = late.surely_below(late.form(loss), late.form(ONE), strict=True)
            is_tight = is_small or not frame.recursion.is_exact
            says = ("At B = ", size, ", the change of B, the loss and the added term balance.")
            return GrowthEstimate(frame.at_horizon(size), is_tight).because(*says)
    raise _no_rule(frame)


def _levels(
    frame: OrderFrame, factor: sp.Expr, scale: sp.Expr, p: sp.Expr, term: sp.Expr
) -> Iterator[sp.Expr]:
    """Where the loss meets the added term; the run without the loss; and that without the term."""
    yield order_in(frame.late, build.power(term / scale, 1 / p))
    for exponent, source in ((ONE, term), (1 - p, scale)):
        with suppress(Stuck):
            found = affine.response(frame, build.power(factor, exponent), source)
            yield order_in(frame.late, build.power(found.formula, 1 / exponent))


def _balances(
    frame: OrderFrame, size: sp.Expr, factor: sp.Expr, loss: sp.Expr, noise: sp.Expr
) -> bool:
    """`loss` and `noise` are parts of the `size`."""
    late, rise = frame.late, affine.relative_growth(frame, size) - factor
    with suppress(Stuck):
        falls = late.signed(rise).sign < 0
        if falls and not late.below(late.form(-rise), late.form(ONE), strict=True):
            return False
        left, right = (loss, noise - rise) if falls else (noise, loss + rise)
        return all(is_within(late, *pair) for pair in ((left, right), (right, left), (noise, ONE)))
    return False


def _by_its_change(frame: OrderFrame) -> GrowthEstimate:
    """A step that adds or takes away something of the order of powers, as a proximal step does."""
    recursion, x, cell = frame.recursion, frame.recursion.entry, frame.region.cell
    if recursion.step.has(*JUMPS):  # The orders say nothing of an entry that is 0.
        raise _no_rule(frame)
    if recursion.start != 0 and frame.always(Relation(recursion.step, "<=", x)):
        steps = recursion.step.args if recursion.step.func is sp.Max else [recursion.step]
        loss = build.minimum(*(x - step for step in steps))
        shown, terms = _in_powers(frame, loss, Relation(x, "<=", recursion.start))
        if len(terms) == 1 and cell.sign((p := next(iter(terms))) - 1) > 0:
            found = _losing(frame, ONE, terms[p], p)
            return found.because("A step takes away the order of ", shown, ".")
    elif frame.always(Relation(x, "<=", recursion.step)):
        shown, terms = _in_powers(frame, recursion.step - x, Relation(ZERO, "<", x))
        if terms and all(cell.sign(p) >= 0 and cell.sign(p - 1) < 0 for p in terms):
            term = terms.pop(ZERO, ZERO)
            found = _gaining(frame, ONE, term, terms)
            return found.because("A step adds the order of ", shown, ".")
    raise _no_rule(frame)


def _in_powers(frame: OrderFrame, change: sp.Expr, where: Relation) -> tuple[sp.Expr, Terms]:
    """Its order as it is shown, and as powers of the entry if it is such."""
    recursion = frame.recursion
    try:
        order = order_in(frame.throughout(where), frame.shifted(change))
    except Stuck:
        raise _no_rule(frame) from None
    order = recursion.at(order, recursion.index + frame.least - recursion.first)
    terms = power_terms(replace(recursion, step=order)) or {}
    shown = order.xreplace({recursion.entry: recursion.named(recursion.index)})
    return shown, terms if frame.is_fixed(*terms) else {}
