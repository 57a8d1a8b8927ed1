"""Which of two bounds has the smaller order, and by how much."""

from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.orders.cases import Case, Rewrite, Subcase, by_cases
from boundcalc.orders.evidence import DominanceProof, RefutingPath
from boundcalc.orders.paths.search import open_region
from boundcalc.orders.rates import decide, has_rate, order_of, with_signs
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.rules.shorten import shortest
from boundcalc.orders.setting import Empty, Setting, Split, Stuck
from boundcalc.orders.tuning.tuner import Tuner

_VERDICTS = {
    (True, False): "smaller",
    (False, True): "larger",
    (True, True): "same",
    (False, False): "incomparable",
}
_MOST_VARIABLES_IN_A_GAIN = 3


@dataclass(frozen=True)
class OrderComparison:
    """`forward` settles left = O(right), and `backward` the reverse, or says what stopped it."""

    left_rate: sp.Expr
    right_rate: sp.Expr
    forward: DominanceProof | RefutingPath | Stuck
    backward: DominanceProof | RefutingPath | Stuck

    @property
    def verdict(self) -> str:
        if isinstance(self.forward, Stuck) or isinstance(self.backward, Stuck):
            return "unknown"
        return _VERDICTS[
            isinstance(self.forward, DominanceProof), isinstance(self.backward, DominanceProof)
        ]

    def rewritten(self, rewrite: Rewrite) -> "OrderComparison":
        return replace(self, left_rate=rewrite(self.left_rate), right_rate=rewrite(self.right_rate))

    def joined(self, other: "OrderComparison") -> "OrderComparison":
        """The other, in a region that has these points too. A path here refutes it there."""
        ways = ((self.forward, other.forward), (self.backward, other.backward))
        forward, backward = (own if isinstance(own, RefutingPath) else x for own, x in ways)
        return replace(other, forward=forward, backward=backward)


def compare_orders(left: sp.Expr, right: sp.Expr, setting: Setting) -> list[Case[OrderComparison]]:
    def solve(scope: Subcase) -> OrderComparison:
        region, a, b = open_region(scope.setting), scope.pin(left), scope.pin(right)

        def attempt(lesser: sp.Expr, greater: sp.Expr) -> DominanceProof | RefutingPath | Stuck:
            try:
                return with_signs(decide(region, lesser, greater), scope, setting)
            except Stuck as stuck:
                return stuck

        rates = order_of(region, a).rate, order_of(region, b).rate
        return OrderComparison(*rates, attempt(a, b), attempt(b, a))

    def fits(found: OrderComparison, case: Case[OrderComparison]) -> bool:
        return (
            case.answer is not None
            and case.answer.verdict == found.verdict
            and has_rate(case, left, found.left_rate)
            and has_rate(case, right, found.right_rate)
        )

    rewritten, joined = OrderComparison.rewritten, OrderComparison.joined
    return by_cases(setting, solve, fits, rewritten=rewritten, joined=joined)


def largest_gain(case: Case[OrderComparison]) -> sp.Expr | None:
    """The order of the largest ratio of the worse bound to the better, in the large variable.

    None if neither is better, if the other variables make the ratio as large as one likes, or if
    it is not found.
    """
    found = case.answer
    if found is None or found.verdict not in ("smaller", "larger"):
        return None
    if 0 in (found.left_rate, found.right_rate):
        return None
    ratio = (found.left_rate / found.right_rate) ** (1 if found.verdict == "smaller" else -1)
    with suppress(Stuck, Split, Empty):
        scopes = sorted(case.scopes, key=lambda s: len(s.pinned) + len(s.orthant.having(0)))
        # Where a variable is 0, the ratio is a limit of those at which it is not.
        tracked = {x.name for x in scopes[0].setting.variables}
        scopes = [s for s in scopes if all(x.name not in tracked for x in s.orthant.having(0))]
        gains = [_largest(scope.pin(ratio), scope.setting) for scope in scopes]
        first = scopes[0].orthant.back(gains[0][1])
        # The rates are the same all over a case, but where the ratio peaks need not be.
        for scope, (region, gain) in zip(scopes, gains, strict=True):
            if not region.same(region.form(scope.pin(first)), region.form(gain)):
                return None
        return first
    return None


def _largest(ratio: sp.Expr, setting: Setting) -> tuple[AsymptoticRegion, sp.Expr]:
    """The order of the supremum of 1/ratio over all variables but the large one."""
    region = open_region(setting)
    others = [x for x in setting.variables if x != region.setting.large]
    if region.setting.large is None or len(others) > _MOST_VARIABLES_IN_A_GAIN:
        raise Stuck("there is no one variable to measure a gain in")
    if not ratio.free_symbols.isdisjoint(others):
        tuner = Tuner(ratio, others, setting)
        region, ratio = tuner.outer, tuner.least_rate()
        if ratio is None:
            raise Stuck("no largest gain was found")
    return region, shortest(region, region.form(1 / ratio), split=False)
