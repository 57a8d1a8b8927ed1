"""`recur`: the worst case of a recursion, or a verdict on a bound that is claimed for it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy as sp

from boundcalc import catalog
from boundcalc.api.answer import PROOF_STATUSES, Answer, public
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values
from boundcalc.api.prove import RateProof
from boundcalc.catalog.formulas import named
from boundcalc.catalog.recursion_question import RecursionQuestion, pose_recursion
from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.orders.outcome import run_search
from boundcalc.recursions.decision import SequenceVerdict, decide_entry, faces, require_values
from boundcalc.recursions.explicit import find_bound
from boundcalc.recursions.worst_case import find_worst_case, prove_worst_case
from boundcalc.report.document import Document, Fields
from boundcalc.timeout import DEFAULT_TIMEOUT, within
from boundcalc.views.recur import EntryClaimView, recursion_json, recursion_rows
from boundcalc.views.worst_case import WorstCaseView, in_setting, rate_of, upper_of


@dataclass(frozen=True, repr=False)
class RecursionProof(Answer):
    """`status` is proved, refuted or unknown. `witness` has each symbol, and the index."""

    _view: EntryClaimView

    @property
    def status(self) -> str:
        return self._view.verdict.status

    @property
    def witness(self) -> dict[str, sp.Expr] | None:
        found = self._view.witness()
        return None if found is None else {x.name: value for x, value in found.point}

    @property
    def checked(self) -> bool:
        """Never true: the checker replays the inequalities of an induction, but not its scheme."""
        return False

    @property
    def reason(self) -> str | None:
        """What stopped the search, if anything did."""
        return self._view.verdict.reason or None

    @property
    def exit_status(self) -> int:
        return PROOF_STATUSES[self.status]

    def _json(self) -> dict[str, Any]:
        return self._view.json()

    def _document(self, explain: bool) -> Document:
        return self._view.document(explain)


@dataclass(frozen=True)
class RecursionCase:
    """For the constants that meet `when`. `rate` is None unless the order `upper` is reached."""

    when: tuple[Relation, ...]
    rate: sp.Expr | None
    upper: sp.Expr | None
    bound: sp.Expr | None


@dataclass(frozen=True, repr=False)
class WorstCase(Answer):
    """`rate` is the order of the worst a[T]. It is None if it takes several `cases`, or is open."""

    _view: WorstCaseView

    @property
    def status(self) -> str:
        return "unknown" if self.reason else "proved"

    @property
    def rate(self) -> sp.Expr | None:
        return rate_of(self._view.outcome.sole)

    @property
    def upper(self) -> sp.Expr | None:
        """An order that no sequence exceeds. It is the `rate`, if there is one."""
        return upper_of(self._view.outcome.sole)

    @property
    def bound(self) -> sp.Expr | None:
        """A formula with constants that is proved to bound a[T] for every T."""
        return self._view.formula(self._view.bound)

    @property
    def cases(self) -> tuple[RecursionCase, ...]:
        view = self._view
        return tuple(
            RecursionCase(
                c.when, rate_of(c.answer), upper_of(c.answer), view.formula(view.bound_in(k))
            )
            for k, c in enumerate(view.outcome.cases)
        )

    @property
    def reason(self) -> str | None:
        """What left the worst case open, if anything did."""
        return self._view.reason

    @property
    def exit_status(self) -> int:
        return PROOF_STATUSES[self.status]

    def _json(self) -> dict[str, Any]:
        return self._view.json()

    def _document(self, explain: bool) -> Document:
        return self._view.document(explain)


@dataclass(frozen=True, repr=False)
class RecursionRateProof(RateProof):
    """A claim up to a constant. `witness` maps each variable to its path."""

    _posed: RecursionQuestion

    def _json(self) -> dict[str, Any]:
        return super()._json() | recursion_json(self._posed)

    def _document(self, explain: bool) -> Document:
        headline, *rest = super()._document(explain)
        return (headline, Fields(tuple(recursion_rows(self._posed))), *rest)


@public("rate", "upper", "cases", "bound", "witness", "checked")
def recur(
    step: str,
    /,
    *,
    start: str | None = None,
    claim: str | None = None,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Bound,
) -> Answer:
    """The worst case of a[T], or whether `claim` holds, for a nonnegative sequence.

    The step holds for every whole t from the start on.

    >>> chung = recur("a[t+1] <= (1 - c/t) a[t] + b/t^2", start="a[1] <= A", vars="T")
    >>> [case.rate for case in chung.cases]
    [T**(-c), log(T)/T, 1/T]
    >>> recur("a[t+1] <= a[t] - c a[t]^2", start="a[0] <= A").bound
    A/(A*T*c + 1)
    >>> step = "a[t+1] <= (1 - 1/t) a[t] + b/t^2"
    >>> recur(step, start="a[1] <= b", claim="a[t] <= b (1 + log(t))/(t - 1)").status
    'proved'
    >>> recur(step, start="a[1] <= b", claim="a[t] <= 2 b/t").witness
    {'b': 1, 't': 3}
    """
    options = {"assume": assume, "vars": vars, "real": real, "nonnegative": nonnegative}
    given = named(values, symbols)
    posed = pose_recursion(step, start, claim, catalog.load(load), given, whole=whole, **options)
    if posed.sign is None:
        return WorstCase(_worst_case(posed, timeout))
    if posed.sign == "<~":
        return _up_to_a_constant(posed, timeout)
    try:
        verdict = within(timeout, lambda: decide_entry(posed.recursion, posed.claim))
    except Undecided as stop:
        verdict = SequenceVerdict("unknown", reason=str(stop))
    return RecursionProof(EntryClaimView(posed, verdict))


def _worst_case(posed: RecursionQuestion, timeout: float | None) -> WorstCaseView:
    """With fewer variables, if the user chose none and that settles what more of them do not."""
    recursion, views = posed.recursion, []
    _require_values(posed)
    for setting in posed.settings():
        outcome = run_search(setting, partial(find_worst_case, recursion), timeout)
        views.append(WorstCaseView(posed, outcome))
        if views[-1].reason is None:
            break
    view = min(views, key=lambda each: (each.reason is not None, each.outcome.reason is not None))
    with suppress(Undecided):
        cases = view.outcome.cases
        view = replace(
            view, bound=within(timeout, lambda: find_bound(recursion, posed.claim, cases))
        )
        for case in cases if view.bound is None and cases[1:] else ():
            bound = within(timeout, partial(find_bound, recursion, posed.claim, [case]))
            view = replace(view, bounds=(*view.bounds, bound))
    return view


def _require_values(posed: RecursionQuestion) -> None:
    for _, recursion, claim in faces(posed.recursion, replace(posed.claim, bound=sp.S.Zero)):
        require_values(recursion, claim)


def _up_to_a_constant(posed: RecursionQuestion, timeout: float | None) -> RateProof:
    """The variables are those of the first setting, since fewer would weaken the claim."""
    _require_values(posed)
    posed = posed.at_horizon()
    bound, question = posed.claim.bound, posed.question
    search = partial(prove_worst_case, posed.recursion, bound)
    outcome = run_search(posed.settings()[0], search, timeout)
    sides = (
        replace(question.bounds[-1], expr=x) for x in (posed.recursion.named(posed.horizon), bound)
    )
    question = replace(in_setting(question, outcome), bounds=tuple(sides))
    return RecursionRateProof(question, outcome, posed)
