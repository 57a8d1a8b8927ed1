"""Ranking, AUC maximisation and metric learning on labelled points."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from boundcalc.simulation.features import Differences, OuterProducts, quickest
from boundcalc.simulation.losses import Floats, Integers, Loss
from boundcalc.simulation.population import Problem


@dataclass(frozen=True, eq=False)
class Points:
    """Atoms (x, y), each with its probability."""

    x: Floats
    y: Floats
    mass: Floats
    notes: tuple[str, ...] = ()

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.x, axis=1).max())


def equally_likely(x: Floats, y: Floats, notes: tuple[str, ...] = ()) -> Points:
    return Points(x, y, np.full(len(y), 1 / len(y)), notes)


def into_ball(x: Floats) -> Floats:
    """Scale to sup ‖x‖ = 1/2, so that differences have length at most 1."""
    return x / (2 * float(np.linalg.norm(x, axis=1).max()))


def synthetic(family: str, atoms: int = 32, dimension: int = 5) -> Points:
    """Gaussian points with noisy labels. They are fixed: the seed of a run moves samples only."""
    rng = np.random.RandomState(2020)  # numpy promises this generator's stream for ever
    x = rng.standard_normal((atoms, dimension))
    score = x @ rng.standard_normal(dimension) / np.sqrt(dimension) + rng.standard_normal(atoms)
    y = score if family == "ranking" else (score > np.median(score)).astype(np.float64)
    return equally_likely(into_ball(x), y)


def ranking(points: Points, loss: Loss) -> Problem:
    """ψ(sgn(y − ỹ) ⟨w, x − x̃⟩). A tie costs ψ(0)."""
    return _ordered("ranking", points, loss, tie=0.0, symmetric=True)


def auc(points: Points, loss: Loss) -> Problem:
    """ψ(⟨w, x − x̃⟩) if z is positive and z̃ is negative, and nothing otherwise."""
    return _ordered("auc", points, loss, tie=loss.vanishes_at, symmetric=False)


def _ordered(name: str, points: Points, loss: Loss, *, tie: float, symmetric: bool) -> Problem:
    first, second = np.nonzero(points.y[:, None] > points.y[None, :])
    offsets = np.append(np.zeros(len(first)), tie)
    features = quickest(_differences(points, first, second))
    problem = Problem(name, loss, points.mass, first, second, offsets, features, symmetric)
    return _on(points, problem)


def _on(points: Points, problem: Problem) -> Problem:
    return replace(problem, family=problem.name, input_norm=points.radius, notes=points.notes)


def _differences(points: Points, first: Integers, second: Integers) -> Differences:
    """Those of the listed pairs, and a zero for the ties."""
    return Differences(points.x, np.append(first, 0), np.append(second, 0))


def metric(points: Points, loss: Loss) -> Problem:
    """ψ(τ (1 − ⟨w, ΔΔᵀ⟩)), with Δ = x − x̃ and τ = ±1 as the labels agree or differ."""
    first, second = np.triu_indices(len(points.y), 1)
    tau = np.append(np.where(points.y[first] == points.y[second], 1.0, -1.0), 1.0)
    features = quickest(OuterProducts(_differences(points, first, second), -tau))
    return _on(points, Problem("metric", loss, points.mass, first, second, tau, features))


FAMILIES: dict[str, Callable[[Points, Loss], Problem]] = {
    "ranking": ranking,
    "auc": auc,
    "metric": metric,
}
