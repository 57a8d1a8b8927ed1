"""`recur`: the worst case of a recursion, or a verdict on a bound that is claimed for it."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from boundcalc import catalog
from boundcalc.api.answer import PROOF_STATUSES, Answer, public
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values
from boundcalc.catalog.formulas import named
from boundcalc.catalog.recursion_question import pose_recursion
from boundcalc.errors import Undecided
from boundcalc.recursions.decision import SequenceVerdict, decide_entry
from boundcalc.report.document import Document
from boundcalc.timeout import DEFAULT_TIMEOUT, within
from boundcalc.views.recur import EntryClaimView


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


@public("rate", "cases", "bound", "witness", "checked")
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

    >>> step = "a[t+1] <= (1 - 1/t) a[t] + b/t^2"
    >>> recur(step, start="a[1] <= b", claim="a[t] <= b (1 + log(t))/(t - 1)").status
    'proved'
    >>> recur(step, start="a[1] <= b", claim="a[t] <= 2 b/t").witness
    {'b': 1, 't': 3}
    """
    options = {"assume": assume, "vars": vars, "real": real, "nonnegative": nonnegative}
    given = named(values, symbols)
    posed = pose_recursion(step, start, claim, catalog.load(load), given, whole=whole, **options)
    if posed.sign not in ("<", "<="):
        raise Undecided("only a claim with its constants is decided")
    try:
        verdict = within(timeout, lambda: decide_entry(posed.recursion, posed.claim))
    except Undecided as stop:
        verdict = SequenceVerdict("unknown", reason=str(stop))
    return RecursionProof(EntryClaimView(posed, verdict))
