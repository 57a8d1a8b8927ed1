"""The constants that a problem and its learner determine."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from boundcalc.simulation import quantities
from boundcalc.simulation.enumeration import Census, batch_size, slices
from boundcalc.simulation.experiments import EXPERIMENTS, Experiment, OfSample
from boundcalc.simulation.learners import Learner, Sgd, comparator
from boundcalc.simulation.losses import Floats
from boundcalc.simulation.population import Problem
from boundcalc.simulation.ranges import range_of
from boundcalc.simulation.runner import Runner
from boundcalc.simulation.statistics import Range, Tally

Source: TypeAlias = Literal["given", "default", "exact", "upper bound", "upper confidence limit"]
Measured: TypeAlias = tuple[float, Source]

COMPUTED = frozenset(["L", "alpha", "B", "d", "r0", "W", "D", "Rstar", "b", "sigma0", "M"])

_PILOT_WORK = 5e7
_PILOT_TRIALS = (50, 2000)


def of_problem(name: str, problem: Problem) -> float | None:
    """The constant of this name, if the problem alone determines it."""
    match name:
        case "L" if problem.loss.lipschitz is not None:
            return problem.lipschitz(0.0)
        case "alpha":
            return problem.smoothness
        case "B":
            return problem.input_norm
        case "d":
            return problem.features.dimension
        case "r0":
            return 0.0
        case "W" | "D":  # SGD starts at 0.
            return float(np.linalg.norm(comparator(problem).w))
        case "Rstar":
            return comparator(problem).risk
    return None


@dataclass(frozen=True, eq=False)
class Gauge:
    """Measures a learner: exactly where its samples are few, and otherwise from above."""

    census: Census
    runner: Runner
    level: float  # the chance that one confidence limit is wrong

    @property
    def _learner(self) -> Learner:
        return self.census.learner

    @cached_property
    def _kernel(self) -> Floats:
        return np.asarray(self._learner.problem.losses(self._learner.target.w)[0])

    def kernel_size(self) -> Measured:
        return float(np.abs(self._kernel).max()), "exact"

    def kernel_deviation(self) -> Measured:
        mass = self._learner.problem.pair_mass
        return math.sqrt(mass @ (self._kernel - mass @ self._kernel) ** 2), "exact"

    def mean_loss(self) -> Measured:
        """sup |E ℓ(A(S); z, z′)|. For SGD that must hold whatever the indices."""
        most = max(map(abs, self._learner.loss_range))
        if isinstance(self._learner, Sgd):
            return most, "upper bound"
        largest = OfSample(quantities.largest_loss)
        if largest.outcomes(self.census) is None:
            return self._mean(largest, (0.0, most))  # E sup |ℓ| ≥ sup |E ℓ|
        problem, counts, chance = self._learner.problem, self.census.counts, self.census.chance
        fit, size = self.census.look_up(counts), batch_size(problem)
        parts = slices(len(counts), size)
        means = sum(chance[part] @ problem.losses(fit.w[part]) for part in parts)
        error = chance @ quantities.loss_error(problem, fit)
        return float(np.abs(means).max() + error), "exact"

    def quantity(self, name: str) -> Measured:
        experiment, possible = EXPERIMENTS[name], range_of(name, self._learner)
        if experiment.is_supremum:
            outcomes = experiment.outcomes(self.census)
            if outcomes is None:
                return self._stability(experiment)
            tops = (np.max(seen.value + seen.error + seen.rounding) for seen, _ in outcomes)
            return min(float(max(tops)), possible[1]), "exact"
        if name == "on-average stability" and experiment.outcomes(self.census) is None:
            return self._stability(experiment)
        return self._mean(experiment, possible)

    def _stability(self, experiment: Experiment) -> Measured:
        """Replacing k examples moves the loss by at most k times the uniform stability."""
        return experiment.replaced * self._learner.stability, "upper bound"

    def _mean(self, experiment: Experiment, possible: Range) -> Measured:
        tally, outcomes = Tally(possible), experiment.outcomes(self.census)
        if outcomes is not None:
            for seen, chance in outcomes:
                tally.add(seen, 0.0, chance)
            return tally.mean_interval(None)[1], "exact"
        trials = int(np.clip(_PILOT_WORK / experiment.work(self._learner), *_PILOT_TRIALS))
        for seen in self.runner.observe(experiment, self._learner, trials, stream=1):
            tally.add(seen, 0.0)
        return tally.mean_interval(self.level)[1], "upper confidence limit"
