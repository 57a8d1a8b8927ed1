"""Minima, maxima and absolute values: brought to the outside, or settled by signs."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import sympy as sp

from boundcalc.exact.line import Line
from boundcalc.exact.provisos import Provisos
from boundcalc.expr import Relation, build
from boundcalc.expr.relation import NONNEGATIVE, ZERO, side
from boundcalc.expr.structure import CORNERS


class Pieces(NamedTuple):
    """A formula is the greatest of `formulas` if `turn` is 1, and the least if it is −1."""

    turn: int
    formulas: tuple[sp.Expr, ...]


def pieces(expr: sp.Expr, line: Line) -> Pieces | None:
    """a − 2|u| is the least of a − 2u and a + 2u. Each piece has a value where `expr` has."""
    if (outer := _outermost(expr, line)) is None:
        return None
    formulas: list[sp.Expr] = []
    for formula in outer.formulas:
        inner = pieces(formula, line)
        formulas += inner.formulas if inner and inner.turn == outer.turn else [formula]
    return Pieces(outer.turn, tuple(formulas))


def _outermost(expr: sp.Expr, line: Line) -> Pieces | None:
    if not any(corner.has(line.x) for corner in expr.atoms(*CORNERS)):
        return None
    if expr.func is sp.Abs:
        return Pieces(1, (expr.args[0], -expr.args[0]))
    if expr.func in CORNERS:
        return Pieces(1 if expr.func is sp.Max else -1, expr.args)
    for index, arg in enumerate(expr.args if expr.is_Add or expr.is_Mul else ()):
        if (inner := _outermost(arg, line)) is None:
            continue
        rest = expr.func(*expr.args[:index], *expr.args[index + 1 :])
        if turn := 1 if expr.is_Add else side(line.taking(rest)):
            return Pieces(turn * inner.turn, tuple(expr.func(f, rest) for f in inner.formulas))
    return None


def extreme(turn: int, formulas: Iterable[sp.Expr], facts: Provisos) -> sp.Expr:
    """The greatest (1) or the least (−1), without those that never are."""
    found = _pruned(turn, formulas, facts)
    if not any(arg.func in (sp.Min, sp.Max) for arg in found.args):
        return found
    # min(max(a, m), max(b, m)) is m if that lies between a and b, whichever is the greater.
    for a, b in itertools.combinations(dict.fromkeys(_leaves(found)), 2):
        open_ = [factor for factor in facts.deciding(a - b) if not factor.is_number]
        if len(open_) == 1:
            cases = {_in_case(found, sign * open_[0], facts) for sign in (1, -1)}
            return cases.pop() if len(cases) == 1 else found
    return found


def _pruned(turn: int, formulas: Iterable[sp.Expr], facts: Provisos) -> sp.Expr:
    head = sp.Max if turn == 1 else sp.Min
    kept = list(dict.fromkeys(a for f in formulas for a in (f.args if f.func is head else [f])))
    for formula in list(kept):
        if any(o != formula and facts.signs(turn * (o - formula)) <= NONNEGATIVE for o in kept):
            kept.remove(formula)
    return (build.maximum if turn == 1 else build.minimum)(*kept)


def _leaves(expr: sp.Expr) -> list[sp.Expr]:
    if expr.func not in (sp.Min, sp.Max):
        return [expr]
    return [leaf for arg in expr.args for leaf in _leaves(arg)]


def _in_case(expr: sp.Expr, nonnegative: sp.Expr, facts: Provisos) -> sp.Expr:
    def settled(part: sp.Expr) -> sp.Expr:
        if part.func not in (sp.Min, sp.Max):
            return part
        return _pruned(1 if part.func is sp.Max else -1, map(settled, part.args), facts)

    with facts.trial():
        facts.learn(Relation(ZERO, "<=", nonnegative))
        return settled(expr)
