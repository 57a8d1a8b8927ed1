"""The least integer from which an inequality holds for good."""

from collections.abc import Iterable
from functools import lru_cache

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.formula.relation import Relation
from boundcalc.numerics.claim import Claim
from boundcalc.numerics.sweep import Integers, Sweep
from boundcalc.numerics.tail import LARGEST_BITS, Tail, integer_tail
from boundcalc.numerics.terms import difference


def least_from(
    left: sp.Expr,
    right: sp.Expr,
    n: sp.Symbol,
    *,
    strict: bool,
    assume: Iterable[Relation] = (),
) -> int | None:
    """The least integer from which `left < right` (or `<=`) holds for every larger n.

    Only the n that `assume` allows count: if it bounds n above, "every larger n" ends there.
    Assumptions that hold other symbols are ignored. None means that there is certainly no such
    integer; Undecided is raised if that could not be settled.

    >>> n = sp.Symbol("n", positive=True)
    >>> least_from(sp.log(n) / sp.sqrt(n), sp.Rational(1, 100), n, strict=False)
    2122265
    """
    others = (left.free_symbols | right.free_symbols) - {n}
    if others:
        names = ", ".join(sorted(s.name for s in others))
        raise BoundcalcError(f"A threshold on {n} needs a value for {names}.")
    bottom, top = allowed_integers(n, tuple(r for r in assume if r.free_symbols == {n}))
    return _least(Claim(difference(right, left), strict), n, bottom, top)


@lru_cache(maxsize=256)
def allowed_integers(n: sp.Symbol, assume: tuple[Relation, ...]) -> tuple[int, int | None]:
    """The ends of the last run of positive integers that meet `assume`; None if it has no end."""
    claims = [claim for relation in assume for claim in Claim.all_of(relation)]
    top = None
    for claim in claims:
        if not integer_tail(claim, n).holds:
            start = _start(integer_tail(claim, n, locate=True), n)
            top = start if top is None else min(top, start)
    while top is not None:
        failing = (Sweep(c.opposite(), Integers(n), or_undefined=True) for c in claims)
        lowered = min(sweep.descend(top, 1) for sweep in failing) - 1
        if lowered < 1:
            raise BoundcalcError(f"No whole number {n} meets the assumptions. Loosen one of them.")
        if lowered == top:
            break
        top = lowered
    bottom = 1
    for claim in claims:
        bottom = _least(claim, n, bottom, top) or bottom
    return bottom, top


def _least(claim: Claim, n: sp.Symbol, bottom: int, top: int | None) -> int | None:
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
