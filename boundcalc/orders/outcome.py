"""Running a search for orders under a time limit, and suggesting assumptions if it gets stuck."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.orders.cases import Case
from boundcalc.orders.setting import Setting, Stuck
from boundcalc.syntax import to_ascii, to_text
from boundcalc.timeout import within

_T = TypeVar("_T")
_MOST_SUGGESTIONS = 5


@dataclass(frozen=True)
class RateCase:
    """The rate for the constants that meet `when`; None where it is undecided."""

    when: tuple[Relation, ...]
    rate: sp.Expr | None


@dataclass(frozen=True)
class OptimumCase:
    """The best rate and a choice that gives it, for the constants that meet `when`."""

    when: tuple[Relation, ...]
    rate: sp.Expr | None
    argmin: Mapping[str, sp.Expr] | None


@dataclass(frozen=True)
class ComparisonCase:
    """The comparison for the constants that meet `when`."""

    when: tuple[Relation, ...]
    verdict: str
    left_rate: sp.Expr | None
    right_rate: sp.Expr | None
    gain: sp.Expr | None


@dataclass(frozen=True)
class Outcome(Generic[_T]):
    """The cases of one search. If it got stuck, `hints` are assumptions that let it finish."""

    setting: Setting
    cases: tuple[Case[_T], ...]
    hints: tuple[Relation, ...] = ()
    with_hints: _T | None = None

    @property
    def sole(self) -> _T | None:
        """The answer, if one serves for all values of the constants."""
        return self.cases[0].answer if len(self.cases) == 1 else None

    @property
    def reason(self) -> str | None:
        """What stopped the search, and the flags that would help."""
        case = next((case for case in self.cases if case.stuck), None)
        if case is None:
            return None
        when = f" when {' and '.join(map(to_text, case.when))}" if case.when else ""
        flags = " ".join(f'--assume "{to_ascii(hint)}"' for hint in self.hints)
        return f"{case.stuck}{when}" + (f". Add {flags}" if flags else "")

    @property
    def has_limit(self) -> bool:
        """Whether the assumptions let the large variable tend to infinity."""
        answered = [case for case in self.cases if case.answer is not None]
        return self.setting.large is not None and any(
            case.has_limit for case in answered or self.cases
        )


def run_search(
    setting: Setting, search: Callable[[Setting], Sequence[Case[_T]]], timeout: float | None
) -> Outcome[_T]:
    """Run `search`. If it is stuck, run it again with the side conditions that it lacked."""

    def run() -> Outcome[_T]:
        cases = tuple(search(setting))
        hints: list[Relation] = []
        latest: Sequence[Case[_T]] = cases
        while len(hints) < _MOST_SUGGESTIONS and (more := _missing(latest, hints)):
            try:
                latest = search(setting.assuming(*hints, *more))
            except BoundcalcError:
                break
            hints += more
        if not hints or any(case.stuck for case in latest):
            return Outcome(setting, cases)
        return Outcome(setting, cases, tuple(hints), latest[0].answer if len(latest) == 1 else None)

    try:
        return within(timeout, run)
    except Undecided as stop:
        return Outcome(setting, (Case((), None, Stuck(str(stop))),))


def _missing(cases: Sequence[Case[Any]], tried: list[Relation]) -> list[Relation]:
    stops = [case.stuck for case in cases if case.stuck]
    answered = [case for case in cases if not case.stuck and case.when]
    if stops and answered:
        roomy = [c for c in answered if all(r.op != "==" for r in c.when)] or answered
        return [r for r in roomy[0].when if r not in tried]
    return [stop.needs for stop in stops if stop.needs and stop.needs not in tried][:1]
