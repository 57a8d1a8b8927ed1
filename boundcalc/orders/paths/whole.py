"""Whole symbols. Orders are proved over the reals, but a case or a path must hold integers."""

import itertools
import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, substitute
from boundcalc.expr.enclosure import enclose, holds
from boundcalc.expr.structure import is_whole
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.orders.cell import Cell
from boundcalc.orders.forms.monomials import ONE
from boundcalc.orders.setting import Empty, Setting

if TYPE_CHECKING:
    from boundcalc.orders.rules.region import AsymptoticRegion

_MOST_ROUNDINGS = 64
_MOST_RESIDUES = 1000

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
    try:
        found = with_whole(cell.facts, wanted).point()
    except Contradiction:
        raise Empty from None
    except Undecided:
        return None
    point = {x: found.get(x, value) for x, value in (near | cell.point).items()}
    return point if all(isinstance(v, Fraction) for v in point.values()) and fits(point) else None


def with_whole(facts: Assumptions, formulas: Sequence[sp.Expr]) -> Assumptions:
    """The part of the region where the formulas, which stand for whole symbols, are whole."""
    for formula in formulas:
        k = formula if formula.is_Symbol else facts.fresh("k", *formulas)
        tied = facts.where(*([] if k == formula else [Relation(k, "==", formula)]))
        facts = Assumptions(tied.assume, facts.integers | {k})
    return facts


def stays_whole(
    setting: Setting, path: Mapping[str, sp.Expr], line: "AsymptoticRegion", constants: Point
) -> bool:
    """Whether the symbols that equations have replaced can be whole all along the path.

    Polynomials must be whole together on a residue class. Any other formula must grow: an
    equation such as T = n log n is meant up to rounding, as the value T=n log(n) is.
    """
    moving = [x for x in setting.whole if x.has(*setting.variables)]
    if not moving:
        return True
    (t,) = line.setting.variables
    values = {name: sp.Rational(value) for name, value in constants.items()}
    polynomials = []
    for x in (*moving, *(x for x in setting.variables if x in setting.integers)):
        placed = substitute(substitute(x, path), values)
        if (found := placed.as_poly(t)) is not None and found.domain in (sp.ZZ, sp.QQ):
            polynomials.append(found)
        elif x in moving and not is_whole(placed, frozenset()) and not _grows(line, placed):
            return False
    period = math.lcm(*(int(c.q) for found in polynomials for c in found.coeffs()))
    residues = range(min(period, _MOST_RESIDUES))
    return any(all(found.eval(r).is_Integer for found in polynomials) for r in residues)


def _grows(line: "AsymptoticRegion", expr: sp.Expr) -> bool:
    return line.certify(ONE, line.form(expr), strict=True) is not None
