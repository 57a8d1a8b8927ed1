"""Pairwise stochastic gradient descent, on many trials at once."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import TypeAlias

import numpy as np

from boundcalc.simulation.losses import Floats, Integers
from boundcalc.simulation.problems import Problem

StepSizes: TypeAlias = float | Floats  # one for all steps, or one for each

# Steps are prepared in blocks of about this many numbers, so memory does not grow with T.
_BLOCK = 100_000
_LONGEST_LIST = 16_000_000


def positions(rng: np.random.Generator, n: int, shape: tuple[int, ...]) -> Integers:
    """Uniform ordered pairs (i, j) with i ≠ j, stacked on a new first axis."""
    i, j = rng.integers(n, size=shape), rng.integers(n - 1, size=shape)
    j += j >= i
    return np.stack([i, j])


def _draws(
    counts: Integers, steps: int, width: int, rng: np.random.Generator
) -> Iterator[tuple[Integers, Integers]]:
    """Blocks of the positions that the steps touch, and the atoms there: (2, step, trial)."""
    trials, n = len(counts), int(counts[0].sum())
    # The samples lie end to end, each sorted by atom. Long ones are searched, not written out.
    starts, ends = n * np.arange(trials), np.cumsum(counts)
    atoms = np.tile(np.arange(counts.shape[1], dtype=np.int16), trials)
    listed = np.repeat(atoms, counts.ravel()) if n * trials <= _LONGEST_LIST else None
    length = max(1, _BLOCK // (trials * width))
    for done in range(0, steps, length):
        touched = positions(rng, n, (min(length, steps - done), trials))
        if listed is None:
            found = atoms.take(np.searchsorted(ends, touched + starts, side="right"))
        else:
            found = listed.take(touched + starts)
        yield touched, found.astype(np.int64)


def _pairs(problem: Problem, atoms: Integers) -> Integers:
    return np.asarray(problem.pair_of.take(atoms[0] * problem.atoms + atoms[1]))


def descend(problem: Problem, visited: Iterable[Integers], eta: StepSizes, trials: int) -> Floats:
    """From w = 0, take a step at each pair of each block (step, trial)."""
    sizes = iter(eta) if isinstance(eta, np.ndarray) else repeat(eta)
    w = np.zeros((problem.features.dimension, trials))
    for block in visited:
        features = problem.features.columns(block).swapaxes(0, 1)
        for phi, offsets in zip(features, problem.offsets.take(block), strict=True):
            margins = np.einsum("ij,ij->j", w, phi)
            margins += offsets
            phi *= next(sizes) * problem.loss.descent(margins)
            w += phi
    return w.T


def train(
    problem: Problem, counts: Integers, steps: int, eta: StepSizes, rng: np.random.Generator
) -> Floats:
    """The last iterate on each sample."""
    draws = _draws(counts, steps, problem.features.dimension, rng)
    return descend(problem, (_pairs(problem, atoms) for _, atoms in draws), eta, len(counts))


def train_variants(
    problem: Problem,
    counts: Integers,
    places: Integers,
    atoms: Integers,
    steps: int,
    eta: StepSizes,
    rng: np.random.Generator,
) -> tuple[Floats, Integers]:
    """Train variants of each sample on the same indices; also count the visits to position 0.

    Variant v of trial k has the atom `atoms[k, v, r]` at the position `places[v, r]`.
    """
    trials, variants, replaced = atoms.shape
    visits = np.zeros(trials, dtype=np.int64)

    def visited() -> Iterator[Integers]:
        for touched, found in _draws(counts, steps, variants * problem.features.dimension, rng):
            visits[:] += (touched == 0).sum(axis=(0, 1))
            met = found[..., None]
            for r in range(replaced):
                met = np.where(touched[..., None] == places[:, r], atoms[..., r], met)
            yield _pairs(problem, met).reshape(-1, trials * variants)

    w = descend(problem, visited(), eta, trials * variants)
    return w.reshape(trials, variants, -1), visits
