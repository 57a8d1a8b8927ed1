"""The feature vectors φ_p of a problem's pairs, as a linear map. Row k of a batch is trial k."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import scipy.sparse

from boundcalc.simulation.losses import Floats, Integers

# A table of this many doubles stays in the processor's cache, more or less.
_SMALL_TABLE = 1_000_000


class Features(Protocol):
    @property
    def dimension(self) -> int: ...

    @property
    def norms(self) -> Floats:
        """‖φ_p‖ for each pair."""

    @property
    def gram_work(self) -> float:
        """Roughly the arithmetic operations of `gram`, for one trial."""

    def columns(self, pairs: Integers) -> Floats:
        """φ_p for the given pairs, with the coordinate as the first axis."""

    def apply(self, w: Floats) -> Floats:
        """⟨w, φ_p⟩ for each pair."""

    def combine(self, weights: Floats) -> Floats:
        """Σ weight_p φ_p."""

    def gram(self, weights: Floats) -> Floats:
        """Σ weight_p φ_p φ_pᵀ."""


def _triangle(size: int) -> tuple[Integers, Integers, Integers]:
    """The upper triangle's rows and columns, and the place in it of each entry of the matrix."""
    i, j = np.triu_indices(size)
    place = np.empty((size, size), dtype=np.int64)
    place[i, j] = place[j, i] = np.arange(len(i))
    return i, j, place


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """Features written out, one row for each pair."""

    rows: Floats

    @property
    def dimension(self) -> int:
        return int(self.rows.shape[1])

    @property
    def gram_work(self) -> float:
        return self.rows.size * self.dimension / 2

    @cached_property
    def norms(self) -> Floats:
        return np.asarray(np.linalg.norm(self.rows, axis=1))

    @cached_property
    def _transposed(self) -> Floats:
        return np.ascontiguousarray(self.rows.T)

    @cached_property
    def _products(self) -> tuple[Floats, Integers]:
        i, j, place = _triangle(self.dimension)
        return self.rows[:, i] * self.rows[:, j], place

    def columns(self, pairs: Integers) -> Floats:
        return self._transposed.take(pairs, axis=1)

    def apply(self, w: Floats) -> Floats:
        return w @ self._transposed

    def combine(self, weights: Floats) -> Floats:
        return weights @ self.rows

    def gram(self, weights: Floats) -> Floats:
        if self.rows.size * self.dimension <= _SMALL_TABLE:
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

    @property
    def gram_work(self) -> float:
        return len(self.x) ** 2 * (self.dimension + 20)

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
        return np.asarray(np.array([self._incidence @ row for row in weights]) @ self.x)

    def graphs(self, weights: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each trial, the weights as an m×m matrix (reused), and each atom's total."""
        edges = np.zeros((len(self.x), len(self.x)))
        for row in weights:
            edges.ravel()[self._cells] = row
            np.fill_diagonal(edges, 0.0)
            yield edges, edges.sum(axis=0) + edges.sum(axis=1)

    def gram(self, weights: Floats) -> Floats:
        """xᵀΛx, with Λ the Laplacian of the graph whose edges are the weighted pairs."""
        halves = [
            self.x.T @ (degrees[:, None] * self.x / 2 - edges @ self.x)
            for edges, degrees in self.graphs(weights)
        ]
        return np.array([half + half.T for half in halves])


@dataclass(frozen=True, eq=False)
class OuterProducts:
    """φ_p = sign_p ΔΔᵀ for the differences Δ, as its upper triangle and never written out."""

    differences: Differences
    signs: Floats

    @cached_property
    def _entries(self) -> tuple[Integers, Integers, Integers]:
        return _triangle(self.differences.dimension)

    @cached_property
    def _scale(self) -> Floats:
        """With √2 off the diagonal, the triangle has the Frobenius norm of the whole matrix."""
        i, j, _ = self._entries
        return np.where(i == j, 1.0, np.sqrt(2.0))

    @property
    def dimension(self) -> int:
        return len(self._scale)

    @property
    def gram_work(self) -> float:
        m, d = len(self.differences.x), self.dimension
        return m * m * (d + 200) + (2 * m + 200) * d * d

    @cached_property
    def norms(self) -> Floats:
        return np.square(self.differences.norms)

    def columns(self, pairs: Integers) -> Floats:
        (i, j, _), delta = self._entries, self.differences.columns(pairs)
        return np.asarray(delta[i] * delta[j] * np.multiply.outer(self._scale, self.signs[pairs]))

    def apply(self, w: Floats) -> Floats:
        x, a, b = self.differences.x, self.differences.first, self.differences.second
        distances = np.empty((len(w), len(a)))
        for row, matrix in zip(distances, (w / self._scale)[:, self._entries[2]], strict=True):
            inner = x @ matrix @ x.T
            half = inner.diagonal() / 2
            row[:] = 2 * (half[:, None] - inner + half).take(a * len(x) + b)
        return np.asarray(distances * self.signs)

    def combine(self, weights: Floats) -> Floats:
        i, j, _ = self._entries
        return np.asarray(self.differences.gram(weights * self.signs)[:, i, j] * self._scale)

    def gram(self, weights: Floats) -> Floats:
        """Expands Σ weight·(x − x̃)^⊗4 by the binomial theorem: m²d² work, not m²d⁴."""
        x, (i, j, place) = self.differences.x, self._entries
        squares, grams = x[:, i] * x[:, j], []
        for edges, degrees in self.differences.graphs(weights):
            both = edges + edges.T
            pulled, even = both @ x, squares.T @ (both @ squares)
            odd = x[:, i] * pulled[:, j] + pulled[:, i] * x[:, j]
            half = squares.T @ (degrees[:, None] * squares / 2 - odd)
            crossed = even[place[i][:, i], place[j][:, j]] + even[place[i][:, j], place[j][:, i]]
            grams.append(half + half.T + even + crossed)
        return np.array(grams) * np.outer(self._scale, self._scale)


def quickest(features: Features) -> Features:
    """A table, if that is small; else the features as they are."""
    pairs = len(features.norms)
    if pairs * features.dimension**2 > _SMALL_TABLE:
        return features
    return FeatureTable(np.ascontiguousarray(features.columns(np.arange(pairs)).T))
