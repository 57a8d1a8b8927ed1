"""The order of the worst a[T], in each case of the constants."""

from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import substitute, symbol
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.nodes.binders import Binding
from boundcalc.orders import Setting
from boundcalc.orders.cases import Case, Rewrite, Subcase, by_cases
from boundcalc.orders.evidence import DominanceProof, RefutingPath
from boundcalc.orders.rates import Order, decide, has_rate, order_of, with_signs
from boundcalc.orders.setting import Empty, Stuck
from boundcalc.recursions.curved import worst_order
from boundcalc.recursions.frames import GrowthEstimate, OrderFrame, Remark
from boundcalc.recursions.model import Recursion
from boundcalc.syntax import to_text


@dataclass(frozen=True)
class WorstOrder:
    """Every sequence is O of the rate at the horizon. If it `is_tight`, some is Ω of it."""

    order: Order
    is_tight: bool
    reasons: tuple[Remark, ...]

    def rewritten(self, rewrite: Rewrite) -> "WorstOrder":
        return replace(self, order=self.order.rewritten(rewrite))


def find_worst_case(recursion: Recursion, setting: Setting) -> list[Case[WorstOrder]]:
    """The large variable of the setting is the horizon."""

    def solve(scope: Subcase) -> WorstOrder:
        frame, found = _estimated(recursion, scope)
        return WorstOrder(
            order_of(frame.region, frame.elementary(found.formula)), found.is_tight, found.reasons
        )

    def fits(found: WorstOrder, case: Case[WorstOrder]) -> bool:
        own = case.answer
        is_alike = own is not None and own.is_tight == found.is_tight
        return own is not None and is_alike and has_rate(case, own.order.rate, found.order.rate)

    return by_cases(setting, solve, fits, rewritten=WorstOrder.rewritten)


def prove_worst_case(
    recursion: Recursion, bound: sp.Expr, setting: Setting
) -> list[Case[DominanceProof | RefutingPath]]:
    """Whether a[T] ≲ `bound` for every sequence. Only the worst case itself can refute that."""

    def solve(scope: Subcase) -> DominanceProof | RefutingPath:
        frame, worst = _estimated(recursion, scope)
        rate = order_of(frame.region, frame.elementary(worst.formula)).rate
        found = decide(frame.region, rate, scope.pin(bound))
        if isinstance(found, RefutingPath) and not worst.is_tight:
            raise Stuck(f"only the upper order {to_text(rate)} was shown")
        return with_signs(found, scope, setting)

    return by_cases(setting, solve, lambda answer, case: False)


def _estimated(recursion: Recursion, scope: Subcase) -> tuple[OrderFrame, GrowthEstimate]:
    x = symbol(recursion.entry.name)
    formulas = (substitute(recursion.step, {x.name: x}), recursion.first, recursion.start)
    if recursion.step.has(Binding):
        raise Stuck("no rule takes a step that holds a sum, a product or an integral")
    # `pin` keeps only the order of a sum, and only an affine step is linear in the start.
    if recursion.first.has(Binding) or (recursion.start.has(Binding) and not recursion.affine):
        raise Stuck("the start holds a sum, a product or an integral, whose order is not enough")
    step, first, start = map(scope.pin, formulas)
    own = replace(recursion, entry=x, step=step, first=first, start=start)
    frame = OrderFrame(own, scope.setting)
    if frame.region.setting.large is None:
        raise Stuck(f"the assumptions bound {to_text(frame.horizon)}, so it cannot be large")
    if first == 0 and x in step.free_symbols:
        try:
            own.at(step, first)
        except Undefined:
            raise Empty from None
    try:
        return frame, worst_order(frame)
    except BoundcalcError as error:
        raise Stuck(str(error).rstrip(".")) from None
