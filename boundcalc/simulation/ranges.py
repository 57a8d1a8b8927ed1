"""The values that a quantity can take at all, which limit what unseen trials could show."""

import math

import numpy as np

from boundcalc.simulation.learners import Learner, Sgd, comparator
from boundcalc.simulation.solvers import ROUNDING
from boundcalc.simulation.statistics import Range


def _width(low: float, high: float) -> float:
    return high - low + ROUNDING * max(abs(low), abs(high))


def _reach(learner: Learner, norm: float) -> float:
    """How far a pair's loss can differ between a learnt model and one of this norm."""
    return (learner.radius + norm) * learner.problem.lipschitz(max(learner.radius, norm))


def _either_way(size: float) -> Range:
    return -size, size


def range_of(quantity: str, learner: Learner, *, centred: bool = False) -> Range:
    """Limits on the value of any trial. `centred`: a gap is signed, less that of a fixed model.

    They rest on the ball that no model leaves, and on no bound that a result could state.
    """
    problem = learner.problem
    if isinstance(learner, Sgd) and "visits" in quantity:
        return 0.0, learner.steps
    if not math.isfinite(learner.radius):
        return -math.inf, math.inf
    width = _width(*learner.loss_range)
    swing = min(width, _reach(learner, learner.radius))
    match quantity:
        case "generalization gap" | "pointwise generalization gap":
            return _either_way(2 * swing) if centred else (0.0, width)
        case "empirical risk":
            return learner.loss_range
        case "excess risk" | "optimisation error":
            best, (low, high) = comparator(problem).w, learner.loss_range
            losses, reach = problem.losses(best), _reach(learner, float(np.linalg.norm(best)))
            return max(low - float(losses.max()), -reach), min(high - float(losses.min()), reach)
        case "distance" | "squared distance":
            target = learner.target
            far = learner.radius + float(np.linalg.norm(target.w) + target.error[0])
            return 0.0, far if quantity == "distance" else far * far
        case "deviation" | "upper deviation" | "lower deviation":
            spread = _width(*np.sort(problem.losses(learner.target.w)[0])[[0, -1]].tolist())
            return (0.0, spread) if quantity == "deviation" else _either_way(spread)
        case "on-average stability":
            return _either_way(swing)
        case "squared move under one replacement":
            return 0.0, 4 * learner.radius * learner.radius
        case (
            "uniform stability"
            | "rms stability"
            | "stability at one position"
            | "change of the loss under two replacements"
            | "mean change of the loss under two replacements"
        ):
            return 0.0, swing
    return -math.inf, math.inf
