"""Refusing contradictory assumptions where no search would come upon them."""

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import Undecided
from boundcalc.orders import find_rate
from boundcalc.timeout import within

_SECONDS = 1.5


def refuse_contradiction(question: Question, timeout: float | None = None) -> None:
    """Raise BoundcalcError if a short search shows that no point meets the assumptions."""
    if question.assume:
        anywhere = replace(order_setting(question), large=None, assume=question.assume)
        with suppress(Undecided):
            within(timeout, lambda: find_rate(sp.S.One, anywhere), effort=_SECONDS)
