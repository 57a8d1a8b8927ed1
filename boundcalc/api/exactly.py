"""Looking for a closed form beside an order, so that neither search costs the other its answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import sympy as sp

from boundcalc.api.consistency import refuse_contradiction
from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.facts import Contradiction
from boundcalc.orders.cases import Case
from boundcalc.orders.outcome import Outcome
from boundcalc.orders.setting import Setting, Stuck
from boundcalc.timeout import seconds_of, within

_T = TypeVar("_T")

_SECONDS_FOR_A_FORM = 5.0
_SECONDS_FOR_THE_ORDER_OF_A_TAIL = 5.0


def exactly(search: Callable[[], _T | None], timeout: float | None) -> _T | None:
    """A closed form, if a small share of the time finds one."""
    try:
        return within(timeout, search, effort=min(_SECONDS_FOR_A_FORM, seconds_of(timeout) / 3))
    except Undecided:
        return None


def by_order(
    search: Callable[[], Outcome[_T]],
    question: Question,
    has_form: bool,
    sought: Sequence[sp.Symbol],
) -> Outcome[_T]:
    """Beside a closed form an order may well not exist. For a tail it gets only a short search."""
    if not has_form:
        return search()
    refuse_contradiction(question)
    is_tail = any(part.has(*sought) for part in question.bounds[0].expr.atoms(sp.exp))
    try:
        found = within(None, search, _SECONDS_FOR_THE_ORDER_OF_A_TAIL) if is_tail else search()
    except Contradiction:
        raise
    except (BoundcalcError, Undecided) as error:
        return no_order(order_setting(question), str(error).rstrip("."))
    hinted = {x.name for hint in found.hints for x in hint.free_symbols}
    is_misleading = any(x.name in hinted for x in sought)
    return replace(found, hints=(), with_hints=None) if is_misleading else found


def no_order(setting: Setting, reason: str) -> Outcome[_T]:
    return Outcome(setting, (Case((), None, Stuck(reason)),))
