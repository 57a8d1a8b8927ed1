"""The verdict that a tally supports, for each kind of guarantee, with its reason.

A lower bound on X is tallied as an upper bound on −X. `level` is None for an enumeration.
"""

import math
import sys
from typing import TypeAlias

from boundcalc.simulation.statistics import (
    LEAST_FOR_MEAN,
    Tally,
    Verdict,
    compare,
    trials_to_confirm,
)

Judgement: TypeAlias = tuple[Verdict, str]

_ERROR = "rounding and the solver's certified error"
_BLURRED: Judgement = ("inconclusive", f"The room left is less than {_ERROR}.")


def _among(tally: Tally, exact: bool) -> str:
    return f"of the {tally.trials:,} {'possible outcomes' if exact else 'trials'}"


def judge_tail(tally: Tally, failure: float, level: float | None) -> Judgement:
    low, high = tally.failure_interval(level)
    verdict, allowed = compare((low, high), failure), f"{failure:.3g} is allowed"
    if level is None:
        if verdict == "holds" and failure < sys.float_info.min and tally.perhaps_exceeded:
            return "inconclusive", "The probability of failure is too small for a double."
        chance = f"{low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"
        return verdict, f"The bound fails with probability {chance}; {allowed}."
    reason = (
        f"The bound failed in {tally.above:,.0f} of {tally.trials:,} trials, which puts the "
        f"probability of failure between {low:.3g} and {high:.3g}; {allowed}."
    )
    if blurred := tally.perhaps_above - tally.above:
        reason += f" Another {blurred:,.0f} are within {_ERROR} of the bound."
    needed = trials_to_confirm(failure, level)
    if verdict == "inconclusive" and blurred <= failure * tally.trials:
        more = f"At least {math.ceil(needed):,}" if tally.trials < needed < math.inf else "More"
        reason += f" {more} trials are needed (--trials)."
    return verdict, reason


def judge_mean(tally: Tally, sign: float, level: float | None) -> Judgement:
    interval = tally.mean_interval(level)
    verdict = compare(interval, tally.tightest.bound)
    low, high = sorted(sign * end + 0.0 for end in interval)
    if level is None:
        return verdict, f"The expectation is {sign * tally.mean:.6g} ± {tally.blur:.1g}."
    if tally.trials < LEAST_FOR_MEAN:
        return "inconclusive", f"A mean needs at least {LEAST_FOR_MEAN} trials (--trials)."
    reason = f"The expectation lies between {low:.4g} and {high:.4g}."
    if verdict != "inconclusive":
        return verdict, reason
    if 4 * tally.blur > high - low:
        return verdict, f"{reason} Most of that is {_ERROR}."
    if tally.degenerate:
        reason += " Nearly all trials gave the same value, so rare ones may decide the mean."
    return verdict, f"{reason} More trials would narrow that (--trials)."


def judge_all(tally: Tally, exact: bool, *, by_chance: bool) -> Judgement:
    """A bound on every outcome. `by_chance`: the trials are random, not a search for the worst."""
    among = _among(tally, exact)
    if tally.exceeded:
        return "violated", f"At least one {among} breaks the bound."
    if tally.perhaps_exceeded:
        return _BLURRED
    reason = f"None {among} breaks the bound."
    if exact or tally.within_range:
        return "holds", reason
    if by_chance:
        return "inconclusive", (
            f"{reason} Sampling cannot show that no outcome does. If the bound may fail with some "
            "probability, give the result its `failure`."
        )
    if tally.all_zero:
        return "inconclusive", "Every trial gave 0, so none put the bound to the test."
    return "holds", reason


def judge_attained(tally: Tally, exact: bool) -> Judgement:
    """A lower bound on a supremum, which one outcome is enough to confirm."""
    among = _among(tally, exact)
    if tally.met:
        return "holds", f"At least one {among} reaches the bound."
    if tally.perhaps_met:
        return _BLURRED
    return "violated", f"None {among} reaches the bound."
