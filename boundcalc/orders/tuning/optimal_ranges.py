"""Ranges of a parameter over which the tuned rate stays the same."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.orders.forms.certificate import facts_of
from boundcalc.orders.forms.monomials import Form, Mono, greatest, least, single, times
from boundcalc.orders.rules.dispatch import power_of
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.rules.shorten import shortest
from boundcalc.orders.setting import Split, Stuck
from boundcalc.orders.tuning.balance import BalanceProblem, Choice, balanced, sides_of

if TYPE_CHECKING:
    from boundcalc.orders.tuning.tuner import Tuned, Tuner


class OptimalRange(NamedTuple):
    """Every feasible value between these orders is best. A missing end is no restriction."""

    parameter: sp.Symbol
    low: sp.Expr | None
    high: sp.Expr | None


def optimal_spans(tuner: "Tuner", best: "Tuned") -> Iterator[OptimalRange]:
    """For each parameter its span, with the others chosen anew, if that is more than one order."""
    for x in tuner.over if best.argmin else ():
        with suppress(Stuck, Split, BoundcalcError):
            if (span := _span(tuner, best.rate, dict(best.argmin or {}), x)) is not None:
                yield span


def _span(tuner: "Tuner", rate: sp.Expr, argmin: Choice, x: sp.Symbol) -> OptimalRange | None:
    inner, outer = tuner.inner, tuner.outer
    others = [y for y in tuner.over if y != x]
    terms = tuner.proposer.frozen(tuner.proposer.alternatives(inner.form(tuner.expr))[0], argmin)
    solved = balanced(inner, BalanceProblem(terms, tuner.proposer.limits, []), others, "apart")
    if solved is None:
        return None
    rising, falling, _ = sides_of(inner, solved[1].terms, x)
    level = outer.form(rate)

    def reach(term: Mono) -> Form:
        return power_of(outer, times(level, single(term.without(x) ** -1)), 1 / term[x])

    low = greatest(*map(reach, falling)) if falling else None
    high = least(*map(reach, rising)) if rising else None
    if low is not None and high is not None and outer.surely_below(high, low):
        return None
    region, value = inner, inner.form(tuner.expr)
    if others:
        partial = type(tuner)(tuner.expr, others, tuner.setting)
        region, value = partial.outer, partial.value(solved[0]) or ()
    own, chosen = single(Mono.of(x)), outer.form(argmin[x.name])
    within = facts_of(low, own, "") if low else []
    within += facts_of(own, high, "") if high else []
    if not value or not region.certify(value, region.form(rate), given=within):
        return None
    if region.certify(own, chosen, given=within) and region.certify(chosen, own, given=within):
        return None  # The limits on x leave it no room.
    return OptimalRange(x, _shown(outer, low), _shown(outer, high))


def _shown(region: AsymptoticRegion, form: Form | None) -> sp.Expr | None:
    return None if form is None else shortest(region, form, split=False)
