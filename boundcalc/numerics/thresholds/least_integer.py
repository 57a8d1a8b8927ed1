"""The least integer from which an inequality holds for good."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr.enclosure import Undefined, holds
from boundcalc.expr.relation import Relation
from boundcalc.facts import Assumptions
from boundcalc.facts.orthants import Orthant, orthants
from boundcalc.numerics.claim import SignCondition
from boundcalc.numerics.projection import project
from boundcalc.numerics.tail import LARGEST_BITS, Tail, integer_tail
from boundcalc.numerics.thresholds.sweep import Integers, Sweep


class Threshold(NamedTuple):
    """An inequality holds from `least` to `last`, the largest allowed integer (None: no end)."""

    least: int | None
    last: int | None


def threshold(
    relation: Relation,
    n: sp.Symbol,
    assume: Iterable[Relation] = (),
    integers: frozenset[sp.Symbol] = frozenset(),
) -> Threshold:
    """The least integer from which `relation`, with `<` or `<=`, holds for every larger n.

    Only the n that `assume` allows count, with some values of its other symbols, of which
    `integers` are whole. If it bounds n above, "every larger n" ends there. None means that there
    is certainly no such integer; Undecided is raised if that could not be settled.
    """
    if others := relation.free_symbols - {n}:
        names = ", ".join(sorted(s.name for s in others))
        raise BoundcalcError(f"A threshold on {n} needs a value for {names}.")
    (claim,), given = SignCondition.all_of(relation), tuple(assume)

    def search(own: tuple[Relation, ...]) -> Threshold:
        if not n.is_positive:
            return _down_to_zero(relation, n, own)
        # Only the last run of n counts. That is no answer if eliminating a symbol made the gaps.
        is_derived = not set(own) <= set(given)
        gaps = Undecided(f"the assumptions on other symbols may leave gaps among the values of {n}")
        try:
            bottom, top = _allowed_integers(n, own)
        except Undecided as stop:
            raise (gaps if is_derived else stop) from None
        least = _least(claim, n, bottom, top)
        if least == bottom and is_derived and _allows_less(n, own, bottom):
            raise gaps
        return Threshold(least, top)

    return project(given, [n], integers).answer(n, search)


def _down_to_zero(relation: Relation, n: sp.Symbol, assume: tuple[Relation, ...]) -> Threshold:
    """The threshold of an n that may be 0 or negative, if it is not negative itself."""
    upper, zero, *lower = orthants([n])
    above = upper.assuming(assume)
    if above is None:
        raise Undecided(f"a threshold is sought only where {n} may be positive")
    found = threshold(upper.put(relation), upper.put(n), above)
    at_zero = zero.assuming(assume) if found.least == 1 else None
    if at_zero is None or not all(map(holds, at_zero)) or not _holds_at_zero(relation, zero):
        return found
    if lower and lower[0].assuming(assume) is not None:
        raise Undecided(f"it holds from {n} = 0 on, and negative values were not searched")
    return Threshold(0, found.last)


def _holds_at_zero(relation: Relation, zero: Orthant) -> bool:
    try:
        return bool(holds(zero.put(relation)))
    except Undefined:
        return False


def least_from(
    left: sp.Expr,
    right: sp.Expr,
    n: sp.Symbol,
    *,
    strict: bool,
    assume: Iterable[Relation] = (),
    integers: frozenset[sp.Symbol] = frozenset(),
) -> int | None:
    """The threshold of `left < right`, or of `left <= right`.

    >>> n = sp.Symbol("n", positive=True)
    >>> least_from(sp.log(n) / sp.sqrt(n), sp.Rational(1, 100), n, strict=False)
    2122265
    """
    return threshold(Relation(left, "<" if strict else "<=", right), n, assume, integers).least


@lru_cache(maxsize=256)
def _allowed_integers(n: sp.Symbol, assume: tuple[Relation, ...]) -> tuple[int, int | None]:
    """The ends of the last run of positive integers that meet `assume`; None if it has no end."""
    claims = [claim for relation in assume for claim in SignCondition.all_of(relation)]
    top = None
    for claim in claims:
        if not integer_tail(claim, n).holds:
            start = _start(integer_tail(claim, n, locate=True), n)
            top = start if top is None else min(top, start)
    while top is not None:
        failing = (Sweep(c.opposite(), Integers(n), or_undefined=True) for c in claims)
        lowered = min(sweep.descend(top, 1) for sweep in failing) - 1
        if lowered < 1:
            raise Assumptions(assume, frozenset([n])).contradiction()
        if lowered == top:
            break
        top = lowered
    bottom = 1
    for claim in claims:
        bottom = _least(claim, n, bottom, top) or bottom
    return bottom, top


def _allows_less(n: sp.Symbol, assume: tuple[Relation, ...], bottom: int) -> bool:
    try:
        return bool(_allowed_integers(n, (*assume, Relation(n, "<", sp.Integer(bottom)))))
    except BoundcalcError:
        return False


def _least(claim: SignCondition, n: sp.Symbol, bottom: int, top: int | None) -> int | None:
    if top is not None:
        least = Sweep(claim, Integers(n)).descend(top, bottom)
        return least if least <= top else None
    tail = integer_tail(claim, n)
    if not tail.holds:
        return None
    return Sweep(claim, Integers(n), tail.order).descend(_start(tail, n) - 1, bottom)


def _start(tail: Tail, n: sp.Symbol) -> int:
    if tail.start is None:
        if not tail.holds:
            raise Undecided(f"no last {n} that meets the assumptions was found")
        raise Undecided(
            f"it holds for all large {n}, but no start was found below 2^{LARGEST_BITS}"
        )
    return tail.start
