"""Whole symbols. Orders are proved over the reals, but a case or a path must hold integers."""

import itertools
import math
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from boundcalc.asymptotics import polynomial
from boundcalc.asymptotics.constants import Cell
from boundcalc.asymptotics.setting import Empty, Setting
from boundcalc.errors import BoundcalcError
from boundcalc.formula import substitute
from boundcalc.formula.intervals import enclose, holds
from boundcalc.formula.smoothness import JUMPS

_MOST_ROUNDINGS = 64

Point = dict[str, Fraction]


def whole_point(cell: Cell, setting: Setting) -> Point | None:
    """Constants in the cell at which all that must be whole is. Raises Empty if there are none."""
    wanted = {x for x in (*setting.integers, *setting.whole) if not x.has(*setting.variables)}
    return _point(cell, tuple(sorted(wanted, key=str)))


@lru_cache(maxsize=256)
def _point(cell: Cell, wanted: tuple[sp.Expr, ...]) -> Point | None:
    def fits(point: Point) -> bool:
        try:
            values = [enclose(formula, point).exact for formula in wanted]
            is_whole = all(value is not None and value.denominator == 1 for value in values)
            return is_whole and all(holds(relation, point) for relation in cell.relations)
        except BoundcalcError:
            return False

    if not wanted:
        return cell.point
    near = {x.name: cell.sample(x) for formula in wanted for x in formula.free_symbols}
    roundings = itertools.product(*((math.ceil(v), max(math.floor(v), 1)) for v in near.values()))
    for values in itertools.islice(roundings, _MOST_ROUNDINGS):
        if fits(point := cell.point | dict(zip(near, map(Fraction, values), strict=True))):
            return point
    if not polynomial.may_hold(cell.relations, wanted):
        raise Empty
    point = near | cell.point | (polynomial.point(cell.relations, wanted) or {})
    return point if fits(point) else None


def stays_whole(
    setting: Setting, path: Mapping[str, sp.Expr], parameter: sp.Symbol, constants: Point
) -> bool:
    """Whether the symbols that equations have replaced are whole on a subsequence of the path."""
    values = {name: sp.Rational(value) for name, value in constants.items()}
    moving = (x for x in setting.whole if x.has(*setting.variables))
    return all(_is_whole_often(substitute(substitute(x, path), values), parameter) for x in moving)


def _is_whole_often(expr: sp.Expr, t: sp.Symbol) -> bool:
    """c·t^q, with rational c and q > 0, is whole where t is a high power of a multiple of 1/c."""
    if expr.is_Integer or expr.func in JUMPS:
        return True
    if expr.is_Add:
        return all(_is_whole_often(term, t) for term in expr.args)
    coefficient, rest = expr.as_coeff_Mul(rational=True)
    factors = [factor.as_base_exp() for factor in sp.Mul.make_args(rest)]
    powers = all(
        (b == t and e.is_Rational and e > 0) or (b.func in JUMPS and e == 1) for b, e in factors
    )
    return powers and (coefficient.is_Integer or any(base == t for base, _ in factors))
