"""Ranges of a parameter over which the tuned rate stays the same."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.orders.forms.certificate import facts_of
from boundcalc.orders.forms.monomials import Form, Mono, greatest, least, single, times
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.rules.shorten import shortest
from boundcalc.orders.setting import Split, Stuck
from boundcalc.orders.tuning.balance import BalanceProblem, Choice, balanced, sides_of
from boundcalc.orders.tuning.proposals import Proposer


class OptimalRange(NamedTuple):
    """Every feasible value between these orders is best. A missing end is no restriction."""

    parameter: sp.Symbol
    low: sp.Expr | None
    high: sp.Expr | None


# For values of some parameters: the region of the other symbols, and the order of the bound
# there, or None if those values are not known to be feasible.
PartialValue = Callable[[Sequence[sp.Symbol], Choice], tuple[AsymptoticRegion, Form | None]]


def optimal_spans(
    proposer: Proposer, expr: sp.Expr, rate: sp.Expr, argmin: Choice, value_at: PartialValue
) -> Iterator[OptimalRange]:
    """The range of each parameter, with the others tuned anew, if it is more than one order."""
    for x in proposer.over if argmin else ():
        with suppress(Stuck, Split, BoundcalcError):
            if (span := _span(proposer, expr, rate, argmin, value_at, x)) is not None:
                yield span


def _span(
    proposer: Proposer,
    expr: sp.Expr,
    rate: sp.Expr,
    argmin: Choice,
    value_at: PartialValue,
    x: sp.Symbol,
) -> OptimalRange | None:
    inner, outer = proposer.inner, proposer.outer
    others = [y for y in proposer.over if y != x]
    terms = proposer.frozen(proposer.alternatives(inner.form(expr))[0], argmin)
    solved = balanced(inner, BalanceProblem(terms, proposer.limits, []), others, "apart")
    if solved is None:
        return None
    rising, falling, _ = sides_of(inner, solved[1].terms, x)
    level = outer.form(rate)

    def reach(term: Mono) -> Form:
        return outer.power_of(times(level, single(term.without(x) ** -1)), 1 / term[x])

    low = greatest(*map(reach, falling)) if falling else None
    high = least(*map(reach, rising)) if rising else None
    if low is not None and high is not None and outer.surely_below(high, low):
        return None
    region, value = value_at(others, solved[0]) if others else (inner, inner.form(expr))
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
