"""Where a formula turns from falling to rising, or the other way round."""

from functools import partial

import sympy as sp

from boundcalc.exact.confinement import smooth_part
from boundcalc.exact.corners import extreme, pieces
from boundcalc.exact.crossing import Crossing, crossing
from boundcalc.exact.line import Line
from boundcalc.expr import build
from boundcalc.expr.node import node_of
from boundcalc.expr.relation import NONNEGATIVE
from boundcalc.expr.structure import JUMPS, derivative, is_smooth
from boundcalc.facts.monotonicity import monotonicity
from boundcalc.facts.solving import as_powers


def turning(expr: sp.Expr, line: Line) -> Crossing | None:
    """The sign of the slope, which may also be 0 anywhere. `expr` has a value all along the line.

    So `way` 1 with a point is a valley, and `way` −1 with no point a formula that never rises.
    """
    core, direction = peeled(expr, line)
    found = line.facts.best_of(partial(rule, core, line) for rule in (_monotone, _bent, _smooth))
    return found and found.times(direction)


def peeled(expr: sp.Expr, line: Line) -> tuple[sp.Expr, int]:
    """`expr` without the monotone functions around it, and whether they rise (1) or fall (−1)."""
    inner = [index for index, arg in enumerate(expr.args) if arg.has(line.x)]
    if len(inner) != 1 or expr.func in JUMPS or as_powers(expr, line.x) is not None:
        return expr, 1
    if not (outer := node_of(expr).monotonicity(expr, inner[0], line.taking)):
        return expr, 1
    core, direction = peeled(expr.args[inner[0]], line)
    return core, outer * direction


def _monotone(expr: sp.Expr, line: Line) -> Crossing | None:
    direction = monotonicity(expr, line.x, line.signs)
    return Crossing(direction) if direction else None


def _smooth(expr: sp.Expr, line: Line) -> Crossing | None:
    """A formula with no jumps is continuous, so the interior decides for the ends too."""
    inner = smooth_part(line, expr) if is_smooth(expr, line.x) else None
    return crossing(derivative(expr, line.x), inner) if inner else None


def _bent(expr: sp.Expr, line: Line) -> Crossing | None:
    """The greatest of several pieces. The least is handled as its negative."""
    if (split := pieces(expr, line)) is None:
        return None
    turns: dict[sp.Expr, Crossing] = {}
    for piece in (split.turn * formula for formula in split.formulas if formula.has(line.x)):
        if (turn := turning(piece, line)) is None:
            return None
        turns[piece] = turn
    for way in (1, -1):  # The greatest of those that rise rises too.
        if alike := [piece for piece, turn in turns.items() if turn == Crossing(way)]:
            turns = {piece: turn for piece, turn in turns.items() if piece not in alike}
            turns[build.maximum(*alike)] = Crossing(way)
    found = _of_two(turns, line) if len(turns) == 2 else None
    found = next(iter(turns.values())) if len(turns) == 1 else found
    return found and found.times(split.turn)


def _of_two(turns: dict[sp.Expr, Crossing], line: Line) -> Crossing | None:
    """The greater of two that cross once, neither of which has a peak."""
    (f, left), (g, right) = turns.items()
    if any(turn.way == -1 and turn.point is not None for turn in (left, right)):
        return None
    if (switch := crossing(g - f, line)) is None:
        return None
    left, right = (left, right) if switch.way == 1 else (right, left)
    if switch.point is None:
        return right
    corner, facts = switch.point, line.facts
    # Each is least on its own side of the corner at one of these.
    if left == Crossing(1) or right == Crossing(-1):
        return None
    first = corner if left.point is None else extreme(-1, (left.point, corner), facts)
    last = corner if right.point is None else extreme(1, (right.point, corner), facts)
    if corner in (first, last):
        return Crossing(1, last if first == corner else first)
    if left.point is not None and facts.signs(left.point - right.point) <= NONNEGATIVE:
        return Crossing(1, extreme(-1, (left.point, last), facts))
    return None
