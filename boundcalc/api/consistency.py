"""Refusing contradictory assumptions where no search would come upon them."""

from contextlib import suppress

from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import Undecided
from boundcalc.facts import Assumptions
from boundcalc.timeout import within

_SECONDS = 1.5


def refuse_contradiction(question: Question, timeout: float | None = None) -> None:
    """Raise Contradiction if a short search shows that no point meets the assumptions."""
    if question.assume:
        facts = Assumptions(question.assume, order_setting(question).integers)
        with suppress(Undecided):
            within(timeout, facts.point, effort=_SECONDS)
