"""The checks of one problem over the sample sizes, and what they show together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from boundcalc.simulation.checks import SampleCheck
from boundcalc.simulation.claim import Claim
from boundcalc.simulation.statistics import Slope, Verdict, fit_slope

LEAST_FOR_SLOPE = 3
_ENOUGH_FOR_SLOPE = 6
_LEAST_SIZE_FOR_SLOPE = 10
_LARGE_SLACK = 100
_SLOPE_TOLERANCE = 0.1  # the most growth that noise may leave open
_SLOPE_RESOLUTION = 0.005  # Terms of lower order still bend a slope this much at n = 10¹².
_LARGE_CONSTANT = 100


@dataclass(frozen=True)
class Series:
    problem: str
    about: str
    learner: str
    witness: bool
    checks: tuple[SampleCheck, ...]
    slope: Slope | None  # of what was observed, against n
    stated_slope: float | None  # of the bound or the rate, over the same sizes
    notes: tuple[str, ...]


def _stated(check: SampleCheck) -> float:
    return (check.rate if check.bound is None else check.bound) or 0.0


def _fitted(checks: Sequence[SampleCheck]) -> list[SampleCheck]:
    """The checks to fit a power law to, if there are enough. A rate is about the largest n."""
    clear = [
        check
        for check in checks
        if check.n >= _LEAST_SIZE_FOR_SLOPE
        and check.observed > check.solver_error
        and (check.bound is not None or check.verdict == "holds")  # A rate's value is resolved.
        and _stated(check) > 0
    ]
    clear.sort(key=lambda check: check.n)
    largest = clear[-max(_ENOUGH_FOR_SLOPE, len(clear) // 2) :]
    return largest if len({check.n for check in largest}) >= LEAST_FOR_SLOPE else []


def slopes(checks: Sequence[SampleCheck], claim: Claim) -> tuple[Slope | None, float | None]:
    fitted = _fitted(checks)
    if not fitted or claim.counts_visits:
        return None, None
    sizes = [check.n for check in fitted]
    stated = fit_slope(sizes, [_stated(check) for check in fitted])
    return fit_slope(sizes, [check.observed for check in fitted]), stated.value


def _judge_rate(checks: Sequence[SampleCheck], sign: float) -> tuple[Verdict, str]:
    fitted = _fitted(checks)
    unresolved = [check for check in checks if check.verdict != "holds"]
    if not fitted:
        blurred = "Too few sizes gave a value above the solver's error to fit a slope."
        return "inconclusive", unresolved[0].reason if unresolved else blurred
    ratios = [(check.observed / _stated(check)) ** sign for check in fitted]
    growth = fit_slope([check.n for check in fitted], ratios)
    grows = growth.low > _SLOPE_RESOLUTION or (
        growth.low > 0 and growth.value > 2 * _SLOPE_RESOLUTION
    )
    if growth.high <= _SLOPE_TOLERANCE and not grows:
        # Leaving out the sizes at which a quantity vanishes would favour a lower rate.
        doubtful = checks if sign < 0 else unresolved
        if beyond := [c for c in doubtful if c.n > fitted[0].n and c not in fitted]:
            vanishes = "Nothing above the solver's error was observed."
            return "inconclusive", f"n = {beyond[0].n:,}: {beyond[0].reason or vanishes}"
        pace = "at least as fast as" if sign > 0 else "no faster than"
        return "holds", f"What was observed falls {pace} the rate, to {_SLOPE_TOLERANCE} in slope."
    if sign < 0 and grows:
        return "inconclusive", "A lower bound is about the hardest problem. This one is easier."
    if sign > 0 and growth.low > _SLOPE_TOLERANCE and max(ratios) > _LARGE_CONSTANT:
        return "violated", (
            f"The ratio of what was observed to the rate grows as n^{growth.value:.2f}, "
            f"and reaches {max(ratios):.3g}."
        )
    low, high = sorted((sign * growth.low, sign * growth.high))
    return "inconclusive", (
        f"The ratio of what was observed to the rate has the slope {low:.3f} to {high:.3f}"
        f"{', so at these sizes it grows' if grows else ''}. "
        "A wider range of n may settle whether it stays bounded."
    )


def judged_together(checks: Sequence[SampleCheck], claim: Claim) -> tuple[SampleCheck, ...]:
    """A rate has no value at one n, so its checks share the verdict on their slope."""
    if claim.result.explicit:
        return tuple(checks)
    verdict, reason = _judge_rate(checks, claim.sign)
    return tuple(replace(check, verdict=verdict, reason=reason) for check in checks)


def caveats(checks: Sequence[SampleCheck], claim: Claim) -> list[str]:
    """What a reader should know before trusting these passes."""
    notes = []
    passed = [check for check in checks if check.verdict == "holds" and check.bound is not None]
    slacks = [check.slack for check in passed if check.slack is not None]
    if passed and not slacks:
        notes.append("Nothing above zero was observed, so this pass means little.")
    elif slacks and len(passed) == len(checks) and min(slacks) >= _LARGE_SLACK:
        notes.append(
            f"This pass means little: a bound {_LARGE_SLACK} times tighter would pass too."
        )
    elif loose := [check.n for check in passed if (check.slack or 0) >= _LARGE_SLACK]:
        where = f"n = {loose[0]:,}" if len(loose) == 1 else f"{len(loose)} of the sizes"
        notes.append(f"At {where} the slack is above {_LARGE_SLACK}, so the pass means little.")
    if claim.experiment.is_supremum and any(check.method != "exact" for check in checks):
        notes.append(
            "Sampled neighbours give only a lower estimate of a stability: they can "
            f"{'refute' if claim.sign > 0 else 'confirm'} the bound, but may miss its worst case."
        )
    if blurred := [check.n for check in checks if abs(check.observed) < check.solver_error]:
        notes.append(
            f"From n = {min(blurred):,} the solver's certified error can exceed what is observed. "
            "The verdict allows for it; the slack may be far off."
        )
    if not claim.result.explicit:
        notes.append("A sweep is evidence on a rate, not proof: O() hides any constant.")
    return notes
