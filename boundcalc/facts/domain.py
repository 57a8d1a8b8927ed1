"""What must hold for a formula to have a real value."""

from dataclasses import dataclass

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.expr.relation import ZERO
from boundcalc.expr.structure import is_whole, parts, require_known


@dataclass(frozen=True)
class Requirement:
    """`part` has a value wherever all relations of one of the `ways` hold."""

    part: sp.Expr
    ways: tuple[tuple[Relation, ...], ...]


def requirements(
    expr: sp.Expr, integers: frozenset[sp.Symbol], moving: sp.Symbol | None = None
) -> list[Requirement]:
    """Innermost first, so that each speaks of formulas that the earlier ones define.

    Where they hold, `expr` is continuous but for its ceilings and floors. With `moving`, they also
    make the powers differentiable in that symbol.
    """
    found = []
    for part in parts(expr):
        require_known(part)
        if part.func is sp.log:
            found.append(Requirement(part, ((Relation(ZERO, "<", part.args[0]),),)))
        elif part.is_Pow:
            interior = moving is not None and part.has(moving)
            if ways := _ways_of_power(part.base, part.exp, integers, interior):
                found.append(Requirement(part, ways))
    return found


def _ways_of_power(
    base: sp.Expr, exponent: sp.Expr, integers: frozenset[sp.Symbol], interior: bool
) -> tuple[tuple[Relation, ...], ...]:
    positive = (Relation(ZERO, "<", base),)
    nonnegative = (Relation(ZERO, "<=", base),)
    if exponent.is_Integer:
        return () if exponent > 0 else (positive, (Relation(base, "<", ZERO),), _nonzero(base))
    if interior:
        return (positive,)
    if exponent.is_Rational:
        return (nonnegative,) if exponent > 0 else (positive,)
    rising = (Relation(ZERO, "<", exponent),)
    if is_whole(exponent, integers):
        return positive, rising, _nonzero(base)
    return positive, nonnegative + rising


def _nonzero(base: sp.Expr) -> tuple[Relation]:
    return (Relation(ZERO, "<", sp.Abs(base, evaluate=False)),)
