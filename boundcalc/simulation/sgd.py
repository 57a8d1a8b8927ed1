"""Pairwise stochastic gradient descent, on many trials at once."""

from collections.abc import Iterable, Iterator

import numpy as np

from boundcalc.simulation.losses import Floats, Integers
from boundcalc.simulation.population import Problem

# Steps are prepared in blocks of about this many numbers, so memory does not grow with T.
_BLOCK = 200_000
_LONGEST_LIST = 4_000_000


def positions(rng: np.random.Generator, n: int, shape: tuple[int, ...]) -> Integers:
    """Uniform ordered pairs (i, j) with i ≠ j, stacked on a new first axis."""
    i, j = rng.integers(n, size=shape), rng.integers(n - 1, size=shape)
    j += j >= i
    return np.stack([i, j])


def blocks(steps: int, numbers_per_step: int) -> Iterator[int]:
    """Block lengths that add up to `steps`."""
    length = max(1, _BLOCK // numbers_per_step)
    return (min(length, steps - done) for done in range(0, steps, length))


def visits(
    problem: Problem, counts: Integers, steps: int, rng: np.random.Generator
) -> Iterator[Integers]:
    """The pair that each trial meets at each step, a block of steps at a time."""
    trials, n = len(counts), int(counts[0].sum())
    # The samples lie end to end, each sorted by atom. Long ones are searched, not written out.
    starts = n * np.arange(trials)
    atoms = np.tile(np.arange(problem.atoms, dtype=np.int16), trials)
    listed = np.repeat(atoms, counts.ravel()) if n * trials <= _LONGEST_LIST else None
    ends = np.cumsum(counts)
    for length in blocks(steps, trials * problem.features.dimension):
        places = positions(rng, n, (length, trials)) + starts
        if listed is None:
            a, b = atoms.take(np.searchsorted(ends, places, side="right"))
        else:
            a, b = listed.take(places)
        yield problem.pair_of.take(a.astype(np.int64) * problem.atoms + b)


def descend(problem: Problem, visited: Iterable[Integers], eta: float, trials: int) -> Floats:
    """From w = 0, take a step of size η at each visited pair. Row k of the result is trial k."""
    w = np.zeros((problem.features.dimension, trials))
    for block in visited:
        features = problem.features.columns(block).swapaxes(0, 1)
        for phi, offsets in zip(features, problem.offsets.take(block), strict=True):
            margins = np.einsum("ij,ij->j", w, phi)
            margins += offsets
            w += phi * (eta * problem.loss.descent(margins))
    return w.T
