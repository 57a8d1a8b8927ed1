"""Every sample of a small problem, with its probability and its model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln, xlogy

from boundcalc.simulation.learners import Learner
from boundcalc.simulation.losses import Floats, Integers
from boundcalc.simulation.problems import Problem
from boundcalc.simulation.solvers import Fit

# Arrays of (trials, pairs) with this many entries stay in the processor's cache.
_BATCH_ENTRIES = 24_000


def batch_size(problem: Problem) -> int:
    return max(1, _BATCH_ENTRIES // max(problem.pairs, problem.features.dimension**2 // 8))


def slices(length: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))


def sample_count(n: int, atoms: int) -> int:
    return math.comb(n + atoms - 1, atoms - 1)


def count_vectors(n: int, atoms: int) -> Integers:
    """All ways to share n examples among the atoms, in lexicographic order."""
    vectors, left = np.zeros((1, 0), dtype=np.int64), np.array([n])
    for _ in range(atoms - 1):
        parent = np.repeat(np.arange(len(left)), left + 1)
        taken = np.arange(len(parent)) - np.searchsorted(parent, parent)
        vectors, left = np.column_stack([vectors[parent], taken]), left[parent] - taken
    return np.column_stack([vectors, left])


def rank(counts: Integers, n: int) -> Integers:
    """The place of each count vector (the last axis) in `count_vectors`."""
    atoms = counts.shape[-1]
    ways = np.ones((atoms, n + 1), dtype=np.int64)  # ways[k, s]: s examples on the atoms from k on
    for k in reversed(range(atoms - 1)):
        ways[k] = np.cumsum(ways[k + 1])
    after = n - np.cumsum(counts, axis=-1)
    # Vectors that agree before an atom and have fewer examples on it.
    each = np.arange(atoms)
    return np.asarray((ways[each, after + counts] - ways[each, after]).sum(axis=-1))


def probabilities(counts: Integers, mass: Floats) -> Floats:
    """Multinomial probabilities of all the count vectors of one size."""
    logs = (xlogy(counts, mass) - gammaln(counts + 1)).sum(axis=1)
    chance = np.exp(logs - logs.max())
    return np.asarray(chance / chance.sum())


@dataclass(frozen=True, eq=False)
class Enumeration:
    """A deterministic learner's model for every sample."""

    learner: Learner
    # False where a result is about any algorithm: the table of models is one, with no error.
    carries_error: bool

    @cached_property
    def counts(self) -> Integers:
        return count_vectors(self.learner.n, self.learner.problem.atoms)

    @cached_property
    def chance(self) -> Floats:
        return probabilities(self.counts, self.learner.problem.mass)

    @cached_property
    def _fit(self) -> Fit:
        size, unused = batch_size(self.learner.problem), np.random.default_rng(0)
        batches = (self.counts[part] for part in slices(len(self.counts), size))
        fits = [self.learner.train(batch, unused) for batch in batches]
        errors = np.concatenate([fit.error for fit in fits])
        return Fit(np.concatenate([fit.w for fit in fits]), errors * self.carries_error)

    def look_up(self, counts: Integers) -> Fit:
        places = rank(counts, self.learner.n)
        return Fit(self._fit.w[places], self._fit.error[places])
