"""One check: a bound held against the trials of one problem at one sample size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType
from typing import Literal

import numpy as np
import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.simulation.claim import Unsuitable
from boundcalc.simulation.losses import Floats
from boundcalc.simulation.statistics import (
    LEAST_FOR_MEAN,
    Observed,
    Tally,
    Verdict,
    compare,
    trials_to_confirm,
)
from boundcalc.simulation.symbols import Symbols, counts_visits

# In the nanoseconds of `Experiment.work`.
_CHECK_WORK = 4e8
_PATIENT_WORK = 1e10  # spent only where fewer trials could not confirm a small δ
_TRIAL_WORK = 1e9
_ROUND_TRIALS = (100, 200, 500, 1000, 2000, 5000, 10_000, 20_000)
_MOST_DEFAULT_TRIALS = 2_000_000


@dataclass(frozen=True)
class Check:
    id: str
    problem: str
    method: Literal["exact", "monte carlo", "sweep"]
    n: int
    trials: int  # in an exact check, the outcomes enumerated
    bound: float | None  # None for a result that has only a rate
    observed: float
    slack: float | None  # None if nothing positive was observed
    verdict: Verdict
    reason: str
    statistic: str  # what `observed` is of the trials
    confidence: float | None  # of each limit behind the verdict; None if there is none
    solver_error: float  # a certified bound on its effect on `observed`
    values: Mapping[str, float]
    sources: Mapping[str, str]  # where each value comes from
    rate: float | None = None  # the value of the stated rate, where there is no bound


def default_trials(work: float, failure: float | None, level: float) -> int:
    least = _ROUND_TRIALS[0]
    affordable = max(k for k in _ROUND_TRIALS if k * work <= _CHECK_WORK or k == least)
    if failure is None:
        return affordable
    needed = least * math.ceil(min(trials_to_confirm(failure, level), 1e18) / least)
    within_reach = needed <= min(max(_PATIENT_WORK / work, 500), _MOST_DEFAULT_TRIALS)
    return max(affordable, needed) if within_reach else affordable


def _tally(symbols: Symbols, trials: int | None, failure: float | None) -> tuple[Tally, bool]:
    """Run the trials, or enumerate the outcomes; and whether they were enumerated."""
    claim, learner, tally = symbols.claim, symbols.learner, Tally()

    @cache
    def bound_at(visits: int | None) -> float:
        if visits is not None and "N" in symbols.given:
            # A trial with more visits than N is outside the claim.
            return bound_at(None) if visits <= symbols.number("N") else 1e300
        known = {} if visits is None else {"N": sp.Integer(visits)}
        value = symbols.evaluate(claim.result.expr, **known)
        if not math.isfinite(value):
            raise Unsuitable(f"{claim.label} is too large for a double at n = {learner.n:,}.")
        return value / claim.tighten if claim.sign > 0 else -value * claim.tighten

    def add(seen: Observed, chance: Floats | None = None) -> None:
        if not np.isfinite(seen.value).all():
            raise BoundcalcError("SGD diverged on this problem. Give a smaller step: c or eta.")
        bounds: Floats | float
        if seen.visits is not None and counts_visits(claim):
            bounds = np.array([bound_at(visits) for visits in seen.visits.tolist()])
        else:
            bounds = bound_at(None)
        tally.add(Observed(claim.sign * seen.value, seen.error, seen.rounding), bounds, chance)

    outcomes = claim.experiment.outcomes(symbols.census)
    if outcomes is not None:
        for seen, chance in outcomes:
            add(seen, chance)
        return tally, True
    work = claim.experiment.work(learner)
    if work > _TRIAL_WORK:
        raise Unsuitable(
            f"At n = {learner.n:,} each trial of the {claim.quantity} of SGD would take seconds "
            "or more. Give a smaller n or T."
        )
    trials = trials or default_trials(work, failure, symbols.level)
    for seen in symbols.runner.observe(claim.experiment, learner, trials):
        add(seen)
    return tally, False


def _judge_tail(tally: Tally, failure: float, level: float | None) -> tuple[Verdict, str]:
    low, high = tally.failure_interval(level)
    verdict, allowed = compare((low, high), failure), f"{failure:.3g} is allowed"
    if level is None:
        chance = f"{low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"
        return verdict, f"The bound fails with probability {chance}; {allowed}."
    reason = (
        f"The bound failed in {tally.above:,.0f} of {tally.trials:,} trials, which puts the "
        f"probability of failure between {low:.3g} and {high:.3g}; {allowed}."
    )
    if tally.perhaps_above > tally.above:
        reason += f" The solver's error leaves {tally.perhaps_above - tally.above:,.0f} open."
    needed = trials_to_confirm(failure, level)
    if verdict == "inconclusive":
        more = f"At least {math.ceil(needed):,}" if tally.trials < needed < math.inf else "More"
        reason += f" {more} trials are needed (--trials)."
    return verdict, reason


def _judge_mean(tally: Tally, sign: float, level: float | None) -> tuple[Verdict, str]:
    interval = tally.mean_interval(level)
    verdict = compare(interval, tally.tightest[3], tally.rounding)
    low, high = sorted(sign * end for end in interval)
    if level is None:
        return verdict, f"The expectation is {sign * tally.mean:.6g} ± {tally.mean_error:.1g}."
    if tally.trials < LEAST_FOR_MEAN:
        return verdict, f"A mean needs at least {LEAST_FOR_MEAN} trials (--trials)."
    reason = f"The expectation lies between {low:.4g} and {high:.4g}."
    if verdict != "inconclusive":
        return verdict, reason
    if 4 * tally.mean_error > high - low:
        return verdict, f"{reason} Most of that is the solver's certified error."
    return verdict, f"{reason} More trials would narrow that (--trials)."


def _judge_all(tally: Tally, exact: bool) -> tuple[Verdict, str]:
    among = f"of the {tally.trials:,} {'possible outcomes' if exact else 'trials'}"
    if tally.exceeded:
        return "violated", f"At least one {among} breaks the bound."
    if tally.perhaps_exceeded:
        return "inconclusive", "The solver's certified error is larger than the room left."
    return "holds", f"None {among} breaks the bound."


def run_check(symbols: Symbols, trials: int | None) -> Check:
    claim, statistic = symbols.claim, str(symbols.claim.statistic)
    failure = symbols.evaluate(claim.failure) if statistic == "quantile" else None
    tally, exact = _tally(symbols, trials, failure)
    level = None if exact or statistic == "maximum" else symbols.level
    _, observed, error, bound = map(float, tally.tightest)
    if failure is not None:
        observed, error = tally.quantile(failure), tally.mean_error
        verdict, reason = _judge_tail(tally, failure, level)
        share = failure if claim.sign < 0 else 1 - failure
        statistic = f"{100 * min(max(share, 0.0), 1.0):.10g}% quantile"
    elif statistic == "mean":
        observed, error = tally.mean, tally.mean_error
        verdict, reason = _judge_mean(tally, claim.sign, level)
    else:
        verdict, reason = _judge_all(tally, exact)
        extreme = "maximum" if claim.sign > 0 else "minimum"
        statistic = "trial with the least slack" if counts_visits(claim) else extreme
    observed = claim.sign * observed if abs(observed) > tally.rounding else 0.0
    bound = claim.sign * bound + 0.0  # Adding 0.0 turns −0.0 into 0.0.
    larger, smaller = (bound, observed) if claim.sign > 0 else (observed, bound)
    shown, explicit = symbols.shown(), claim.result.explicit
    return Check(
        id=claim.label,
        problem=symbols.stage.problem.name,
        method="sweep" if not explicit else "exact" if exact else "monte carlo",
        n=symbols.n,
        trials=tally.trials,
        bound=bound if explicit else None,
        observed=observed,
        slack=larger / smaller if explicit and smaller > 0 else None,
        verdict=verdict,
        reason=reason,
        statistic=statistic,
        confidence=None if level is None or not explicit else 1 - level,
        solver_error=error,
        values=MappingProxyType({name: value for name, (value, _) in shown.items()}),
        sources=MappingProxyType({name: source for name, (_, source) in shown.items()}),
        rate=None if explicit else bound,
    )
