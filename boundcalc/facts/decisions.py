"""The questions that may need the solver: a point of a region, and the exact signs of a formula.

Samples and algebra come first, since most questions end there and z3 takes long to load.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import enclose, holds
from boundcalc.expr.node import node_of
from boundcalc.expr.relation import (
    NEGATIVE,
    NONNEGATIVE,
    ONE,
    POSITIVE,
    ZERO,
    Signs,
    symbols_of,
)
from boundcalc.expr.zero_test import is_small_when_expanded
from boundcalc.facts.normal import multiplied, normal, numerator, terms_of
from boundcalc.facts.points import Point, contains, samples
from boundcalc.facts.region import Contradiction, Region
from boundcalc.facts.signs import signs

if TYPE_CHECKING:
    from boundcalc.facts.solver import SolverResult

_DRAWS = 300
_SAMPLES = 8
_MOST_TRADES = 3


def satisfy(
    region: Region, wanted: Relation, patient: bool = True, spend: Callable[[int], object] = int
) -> "SolverResult":
    from boundcalc.facts import solver

    return solver.satisfy(region, wanted, patient, spend)


@lru_cache(maxsize=1024)
def point_of(region: Region) -> Point:
    """A point of the region. Raises Contradiction if there is none, Undecided if none is found."""
    for count in (1, 16):
        if found := samples(region, (), count):
            return found[0]
    if any(not r.free_symbols and holds(r) is False for r in region.assume):
        raise region.contradiction()
    try:
        point, lemmas = satisfy(region, Relation(ZERO, "<", ONE))
    except BoundcalcError:
        point = lemmas = None
    if lemmas is not None:
        raise region.contradiction()
    if found := (point,) if point else samples(region, (), 200):
        return found[0]
    raise Undecided(f"no point was found at which the assumptions hold: {region}")


def generic_point(region: Region) -> dict[str, Fraction]:
    """A rational point at which no equation holds by chance, if the region has an interior.

    It ignores which symbols are whole. Raises as `point_of` does.
    """

    def broken(point: dict[str, Fraction]) -> Relation | None:
        return next((r for r in region.assume if not holds(r, point)), None)

    draws = random.Random(0)
    point = {x.name: generic_number(draws) for x in symbols_of(*region.assume)}
    for attempt in range(_DRAWS):
        if (relation := broken(point)) is None:
            return point
        if not relation.free_symbols:
            break
        name = draws.choice([x.name for x in symbols_of(relation)])
        point[name] = generic_number(draws, 1 + attempt // 20)
    centre = point_of(Region(region.assume))
    with suppress(Contradiction, Undecided):
        interior = (replace(r, op="<") if r.op == "<=" else r for r in region.assume)
        centre = point_of(Region(tuple(interior)))
    near = {x: v if isinstance(v, Fraction) else enclose(v).lower for x, v in centre.items()}
    for spread in [*(Fraction(1, 4 ** (k // 4)) for k in range(60)), Fraction(0)]:
        moved = {x: v * (1 + spread * (generic_number(draws) - 1) / 4) for x, v in near.items()}
        point = {x: v for x, v in moved.items() if isinstance(v, Fraction)}
        if len(point) == len(near) and contains(Region(region.assume), point):
            return point
    raise Undecided(f"no rational point was found at which the assumptions hold: {region}")


def generic_number(draws: random.Random, spread: int = 1) -> Fraction:
    """A number between 2^−spread and 2^(spread + 1), over a large prime."""
    scale = Fraction(2) ** draws.randint(-spread, spread)
    return scale * Fraction(draws.randrange(10_008, 20_014), 10_007)


@lru_cache(maxsize=1 << 14)
def exact_signs(expr: sp.Expr, region: Region) -> Signs:
    """As `signs`, but it tries to rule out each sign that no sample point shows."""
    found = signs(expr, region)
    if len(found) < 2 or expr.is_number:
        return found
    found &= node_of(expr).signs(expr, partial(exact_signs, region=region))
    if len(found) < 2 or expr.is_Mul or expr.is_Pow or expr.func is sp.log:
        return found
    region = region.about(expr)
    seen = _sampled_signs(expr, region)
    if _is_tight(found, seen):
        return found
    with suppress(BoundcalcError):  # Too many terms, or too long a number.
        for narrowed in _narrowings(expr, region, seen):
            found &= narrowed
            if _is_tight(found, seen):
                return found
        slack = numerator(normal(expr, region), region)
        for sign in sorted(found - seen):
            wanted = Relation(ZERO, "<", sign * slack) if sign else Relation(ZERO, "==", slack)
            if satisfy(region, wanted).lemmas is not None:
                found -= {sign}
    return found


def same_sign(total: sp.Expr, region: Region) -> sp.Expr | None:
    """A simpler formula with the sign of a sum: y(b − 1) for bʸ − 1, no logs, or its factors."""
    by_sign = {exact_signs(term, region): term for term in total.args}
    if len(total.args) == 2 and by_sign.keys() == {POSITIVE, NEGATIVE}:
        base, exponent = (by_sign[POSITIVE] / -by_sign[NEGATIVE]).as_base_exp()
        if not exponent.is_Integer and exact_signs(base, region) == POSITIVE:
            return sp.Mul(exponent, base - 1, evaluate=False)
    parts = [term.as_coeff_Mul() for term in total.args]
    if all(rest.func is sp.log and abs(c) == 1 for c, rest in parts):
        return sp.Mul(*(rest.args[0] ** c for c, rest in parts)) - 1
    if not is_small_when_expanded(total):
        return None
    factored = sp.factor(total)
    pieces = [f for f in sp.Mul.make_args(factored) if not f.is_number]
    return None if len(pieces) == 1 and pieces[0].is_Add else factored


def _is_tight(found: Signs, seen: Signs) -> bool:
    return len(found) < 2 or found <= seen or seen >= {-1, 1}


def _sampled_signs(expr: sp.Expr, region: Region) -> Signs:
    seen = set()
    for point in samples(region, symbols_of(expr), _SAMPLES):
        with suppress(BoundcalcError):
            value = enclose(expr, point)
            seen |= set() if value.partial or value.sign is None else {value.sign}
    return frozenset(seen)


def _narrowings(expr: sp.Expr, region: Region, seen: Signs) -> Iterator[Signs]:
    """Sets that each hold the signs of `expr`, the cheapest first."""
    for turn in (turn for turn in (1, -1) if -turn not in seen):
        traded = _by_trading(normal(turn * expr, region), region, _MOST_TRADES)
        yield frozenset(turn * sign for sign in traded)
    if expr.is_Add and (simpler := same_sign(expr, region)) is not None:
        yield exact_signs(simpler, region)


def _by_trading(total: sp.Expr, region: Region, depth: int) -> Signs:
    """Cancel a negative term by subtracting a positive multiple of an assumption's slack."""
    found = node_of(total).signs(total, partial(signs, region=region))
    owed = next((t for t in terms_of(total) if not signs(t, region) <= NONNEGATIVE), None)
    if owed is None or not depth or signs(owed, region) != NEGATIVE:
        return found
    for relation in region.assume:
        slack = normal(relation.right - relation.left, region)
        for term in (term for term in terms_of(slack) if signs(term, region) == NEGATIVE):
            rest = _by_trading(total - multiplied([slack, owed / term]), region, depth - 1)
            if rest <= NONNEGATIVE:
                found &= POSITIVE if rest <= POSITIVE or relation.op == "<" else NONNEGATIVE
            if found <= POSITIVE:
                return found
    return found
