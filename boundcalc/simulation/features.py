"""The feature vectors φ_p of a problem's pairs, as a linear map. Row k of a batch is trial k."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import scipy.sparse

from boundcalc.simulation.losses import Floats, Integers

# A table of this many doubles stays in the processor's cache, more or less.
SMALL_TABLE = 1_000_000


class Features(Protocol):
    @property
    def dimension(self) -> int: ...

    @property
    def norms(self) -> Floats:
        """‖φ_p‖ for each pair."""

    def columns(self, pairs: Integers) -> Floats:
        """φ_p for the given pairs, with the coordinate as the first axis."""

    def apply(self, w: Floats) -> Floats:
        """⟨w, φ_p⟩ for each pair."""

    def combine(self, weights: Floats) -> Floats:
        """Σ weight_p φ_p."""

    def gram(self, weights: Floats) -> Floats:
        """Σ weight_p φ_p φ_pᵀ."""


@dataclass(frozen=True, eq=False)
class Table:
    """Features written out, one row for each pair."""

    rows: Floats

    @property
    def dimension(self) -> int:
        return int(self.rows.shape[1])

    @cached_property
    def norms(self) -> Floats:
        return np.asarray(np.linalg.norm(self.rows, axis=1))

    @cached_property
    def _transposed(self) -> Floats:
        return np.ascontiguousarray(self.rows.T)

    @cached_property
    def _products(self) -> tuple[Floats, Integers]:
        """The distinct entries of each φφᵀ, and where each entry of the matrix is among them."""
        i, j = np.triu_indices(self.dimension)
        place = np.empty((self.dimension, self.dimension), dtype=np.int64)
        place[i, j] = place[j, i] = np.arange(len(i))
        return self.rows[:, i] * self.rows[:, j], place

    def columns(self, pairs: Integers) -> Floats:
        return self._transposed.take(pairs, axis=1)

    def apply(self, w: Floats) -> Floats:
        return w @ self._transposed

    def combine(self, weights: Floats) -> Floats:
        return weights @ self.rows

    def gram(self, weights: Floats) -> Floats:
        if self.rows.size * self.dimension <= SMALL_TABLE:
            products, place = self._products
            return np.asarray((weights @ products)[:, place])
        # numpy computes AᵀA with half the work of a general product.
        scaled = (self.rows * np.sqrt(row)[:, None] for row in weights)
        return np.array([matrix.T @ matrix for matrix in scaled])


@dataclass(frozen=True, eq=False)
class Differences:
    """φ_p = x[first_p] − x[second_p], never written out: the work is m²d, not m²d²."""

    x: Floats
    first: Integers
    second: Integers

    @property
    def dimension(self) -> int:
        return int(self.x.shape[1])

    @cached_property
    def norms(self) -> Floats:
        distances = np.array([np.linalg.norm(self.x - point, axis=1) for point in self.x])
        return np.asarray(distances[self.first, self.second])

    @cached_property
    def _incidence(self) -> scipy.sparse.csr_array:
        count = len(self.first)
        signs = np.repeat([1.0, -1.0], count)
        places = np.concatenate([self.first, self.second]), np.tile(np.arange(count), 2)
        return scipy.sparse.csr_array((signs, places), shape=(len(self.x), count))

    @cached_property
    def _cells(self) -> Integers:
        return self.first * len(self.x) + self.second

    def columns(self, pairs: Integers) -> Floats:
        coordinates = np.ascontiguousarray(self.x.T)
        return coordinates.take(self.first[pairs], 1) - coordinates.take(self.second[pairs], 1)

    def apply(self, w: Floats) -> Floats:
        scores = w @ self.x.T
        return scores.take(self.first, axis=1) - scores.take(self.second, axis=1)

    def combine(self, weights: Floats) -> Floats:
        return np.array([self._incidence @ row for row in weights]) @ self.x

    def gram(self, weights: Floats) -> Floats:
        """xᵀΛx, with Λ the Laplacian of the graph whose edges are the weighted pairs."""
        edges = np.zeros((len(self.x), len(self.x)))
        grams = np.empty((len(weights), self.dimension, self.dimension))
        for gram, row in zip(grams, weights, strict=True):
            edges.ravel()[self._cells] = row
            np.fill_diagonal(edges, 0.0)
            degrees = edges.sum(axis=0) + edges.sum(axis=1)
            cross = self.x.T @ (edges @ self.x)
            gram[:] = (self.x.T * degrees) @ self.x - cross - cross.T
        return grams
