"""From observations to a verdict, in memory that does not grow with the number of trials."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import betaincinv, stdtrit

from boundcalc.simulation.losses import Floats, Integers

Verdict: TypeAlias = Literal["holds", "violated", "inconclusive"]

FALSE_ALARM = 1e-3  # for a whole run
TOLERANCE = 1e-9  # A value within this share of its bound meets it.
QUANTILE_TRIALS = 500_000  # The quantile shown is that of the first so many trials.
LEAST_FOR_MEAN = 30  # With fewer trials Student's interval is no guide for a skewed quantity.


@dataclass(frozen=True, eq=False)
class Observed:
    """A quantity's value in each trial."""

    value: Floats
    error: Floats | float = 0.0  # certified, from the solver; it counts against any verdict
    rounding: float = 0.0  # in forming the value; a bound met to within this is met
    visits: Integers | None = None  # the steps that touch the position, where that matters


@dataclass
class Tally:
    """Running sums. Each trial has weight 1, or in an enumeration its probability."""

    trials: int = 0
    weight: float = 0.0
    mean: float = 0.0
    squares: float = 0.0
    mean_error: float = 0.0
    rounding: float = 0.0
    above: float = 0.0  # surely above the bound
    perhaps_above: float = 0.0
    exceeded: bool = False  # Kept apart from the weights, which can underflow.
    perhaps_exceeded: bool = False
    # The trial with the least slack: its closeness to the bound, its value, error and bound.
    tightest: tuple[float, float, float, float] = (-math.inf, 0.0, 0.0, 0.0)
    kept: list[Floats] = field(default_factory=list)

    def add(self, seen: Observed, bound: Floats | float, chance: Floats | None = None) -> None:
        weights = np.ones(len(seen.value)) if chance is None else chance
        value, error, bounds = np.broadcast_arrays(seen.value, seen.error, bound)
        self._add_moments(value, error, weights)
        limit = bounds + TOLERANCE * np.abs(bounds) + seen.rounding
        above, perhaps = value - error > limit, ~(value + error <= limit)
        self.above += float(weights @ above)
        self.perhaps_above += float(weights @ perhaps)
        self.exceeded |= bool(above.any())
        self.perhaps_exceeded |= bool(perhaps.any())
        self.rounding = max(self.rounding, seen.rounding)
        closeness = value / np.maximum(np.abs(bounds), 1e-100)
        k = int(closeness.argmax())
        self.tightest = max(self.tightest, (closeness[k], value[k], error[k], bounds[k]))
        if chance is not None or self.trials < QUANTILE_TRIALS:
            self.kept.append(np.stack([value, weights]))
        self.trials += len(value)

    def _add_moments(self, value: Floats, error: Floats, weights: Floats) -> None:
        weight = float(weights.sum())
        if weight == 0:
            return
        mean, share = float(weights @ value) / weight, weight / (self.weight + weight)
        self.squares += float(weights @ (value - mean) ** 2)
        self.squares += (mean - self.mean) ** 2 * self.weight * share
        self.mean += (mean - self.mean) * share
        self.mean_error += (float(weights @ error) / weight - self.mean_error) * share
        self.weight += weight

    def quantile(self, tail: float) -> float:
        """The least value that is exceeded in a share `tail` of the trials at most."""
        values, weights = np.concatenate(self.kept, axis=1)
        order = np.argsort(-values)
        beyond = np.cumsum(weights[order])
        place = np.searchsorted(beyond, tail * beyond[-1] * (1 + TOLERANCE), side="right")
        return float(values[order[min(place, len(order) - 1)]])

    def mean_interval(self, level: float | None) -> tuple[float, float]:
        """Limits on the expectation, each wrong with probability `level`; None if enumerated."""
        margin = self.mean_error
        if level is not None and self.trials < LEAST_FOR_MEAN:
            margin = math.inf
        elif level is not None:
            standard_error = math.sqrt(self.squares / (self.trials * (self.trials - 1)))
            margin -= float(stdtrit(self.trials - 1, level)) * standard_error
        return self.mean - margin, self.mean + margin

    def failure_interval(self, level: float | None) -> tuple[float, float]:
        """Limits on the probability of exceeding the bound: exact, or Clopper–Pearson's."""
        if level is None:
            return self.above / self.weight, self.perhaps_above / self.weight
        least, most, n = self.above, self.perhaps_above, self.trials
        low = float(betaincinv(least, n - least + 1, level)) if least else 0.0
        high = 1 - float(betaincinv(n - most, most + 1, level)) if most < n else 1.0
        return low, high


def compare(interval: tuple[float, float], limit: float, rounding: float = 0.0) -> Verdict:
    limit += TOLERANCE * abs(limit) + rounding
    if interval[0] > limit:
        return "violated"
    return "holds" if interval[1] <= limit else "inconclusive"


def trials_to_confirm(failure: float, level: float) -> float:
    """The trials without a failure after which the upper limit on its rate is `failure`."""
    return math.log(level) / math.log1p(-failure) if 0 < failure < 1 else 1.0


@dataclass(frozen=True)
class Slope:
    """The exponent of a fitted power law, with its 95% interval."""

    value: float
    low: float
    high: float
    from_n: int  # the least size in the fit


def fit_slope(sizes: Sequence[int], values: Sequence[float]) -> Slope:
    """Least squares on log axes. The residuals set the interval, so a bend widens it too."""
    x, y = np.log(np.array(sizes, dtype=np.float64)), np.log(values)
    x, y = x - x.mean(), y - y.mean()
    slope, freedom = float(x @ y / (x @ x)), len(x) - 2
    standard_error = math.sqrt(float(np.sum((y - slope * x) ** 2) / (freedom * (x @ x))))
    margin = float(stdtrit(freedom, 0.975)) * standard_error
    return Slope(slope, slope - margin, slope + margin, min(sizes))
