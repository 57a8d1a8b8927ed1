"""A sequence that obeys the recursion, built in interval arithmetic at one point.

Short runs go step by step. A long one goes by blocks of steps, over each of which enclosures of the
step and of its derivatives bound the run from below.
"""

import math
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy as sp

from boundcalc.enclose.arithmetic import approximate, bit_size
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, build, substitute, symbol
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.relation import ANY, ZERO
from boundcalc.expr.structure import derivative
from boundcalc.facts import Assumptions
from boundcalc.prover import decide_checked, decide_valued
from boundcalc.recursions import scan
from boundcalc.recursions.model import Recursion

_BITS = 224  # log r is about 1/t, out to t = 10⁴⁰.
_MOST_BLOCKS = 6000
_STEPS_AHEAD = 40

_N, _A, _R, _Q, _F, _F1, _F2, _L, _L2, _LOW, _HIGH = (symbol(f"v{k}", ANY) for k in range(11))
_SPREAD = (_N**2 - 1) / 24
_MEAN = _F + _F2 * _SPREAD
# What is left of the entry after N steps, and what they add. Each is bounded in two ways.
# By the least r and q of the block, as a geometric series:
_BY_LEAST = _A * sp.exp(_N * sp.log(_R)), _Q * (sp.exp(_N * sp.log(_R)) - 1) / (_R - 1)
# With f = log r and l = log q, by Taylor's theorem at the middle of the block. The terms that are
# added, each with the factors after it, have logarithms whose mean is so bounded. These differ by
# LOW to HIGH from each to the next, which gives a variance that sharpens Jensen's inequality.
_BY_MIDDLE = (
    _A * sp.exp(_N * _MEAN),
    _N
    * sp.exp(_L + _L2 * _SPREAD + (_N - 1) * _MEAN / 2 + 2 * _F1 * _SPREAD)
    * (1 + _LOW**2 * _SPREAD * sp.exp(-_HIGH * _N)),
)


class Broken(Exception):
    """The run cannot be carried on, or not be shown to."""


class CertifiedRun:
    """The entry at `index` is between `low` and `high`. `values` are the entries before it.

    The recursion has numbers for all its parameters. Unless its step is an equation, the entry may
    be lowered to any value from 0 to `low`. `values` is None after a block, or an inexact entry.
    """

    def __init__(self, recursion: Recursion, share: Fraction = Fraction(1)) -> None:
        self.recursion, self.index = recursion, int(recursion.first)
        self.values: list[Fraction] | None = []
        self._blocks = 0
        self.low: Any = Fraction(0)
        self.high: Any = Fraction(0)
        self._take(enclose(recursion.start * sp.Rational(share), {}, _BITS), self.is_free)

    @property
    def is_free(self) -> bool:
        """Whether this entry may be lowered, as far as the steps so far go."""
        is_first = self.index == self.recursion.first
        return not (self.recursion.starts_exactly if is_first else self.recursion.is_exact)

    def go_to(self, last: int, fineness: int) -> None:
        first = self.index
        is_short = last - first <= 400
        for t in range(first + 1, last + 1) if is_short else scan.nodes(first, last, fineness)[1:]:
            self._advance(t - self.index)

    def _advance(self, length: int) -> None:
        self._blocks += 1
        if self._blocks > _MOST_BLOCKS:
            raise Broken
        if length == 1:
            if self.is_free and not self.recursion.is_exact:
                share = scan.best_share(self.recursion, {}, self.index, approximate(self.low))
                self.low = self.high = self.low * share
            self.step()
            return
        low = None
        with suppress(BoundcalcError):
            low = self._affine_block(length) if self.recursion.affine else self._block(length)
        if low is None:
            self._advance(length // 2)
            self._advance(length - length // 2)
            return
        self.values, self.index, self.low = None, self.index + length, _short(low)
        self.high = math.inf if self.recursion.is_exact else self.low

    def step(self) -> None:
        recursion = self.recursion
        at = {recursion.index.name: self.index, recursion.entry.name: (self.low, self.high)}
        try:
            reached, *_ = found = [
                enclose(x, at, _BITS) for x in (recursion.step, *recursion.guards)
            ]
        except BoundcalcError:
            raise Broken from None
        if any(each.partial for each in found):
            raise Broken
        if self.values is not None:
            self.values = [*self.values, self.low] if self.low == self.high else None
        self.index += 1
        self._take(reached, not recursion.is_exact)

    def _take(self, found: Interval, is_free: bool) -> None:
        if found.partial or not found.lower >= 0:
            raise Broken
        self.low = _short(Fraction(found.lower))
        is_point = is_free or self.low == found.upper
        self.high = self.low if is_point else found.upper
        if not is_point and self.high != math.inf:
            self.high = -_short(-Fraction(self.high))

    def _range(self, formula: sp.Expr, t: Any, x: Any = (0, math.inf)) -> tuple[Any, Any] | None:
        recursion = self.recursion
        with suppress(BoundcalcError):
            found = enclose(formula, {recursion.index.name: t, recursion.entry.name: x}, _BITS)
            return None if found.partial else (found.lower, found.upper)
        return None

    def _least(self, formula: sp.Expr, t: Any, x: Any = (0, math.inf)) -> Fraction | None:
        found = self._range(formula, t, x)
        return None if found is None or found[0] == -math.inf else Fraction(found[0])

    @cached_property
    def _logarithms(self) -> list[list[sp.Expr]]:
        """log r and log q, each with its first two derivatives if it has them."""
        assert self.recursion.affine is not None
        t, found = self.recursion.index, list[list[sp.Expr]]()
        for formula in self.recursion.affine:
            try:
                slope = derivative(log := build.logarithm(formula), t)
                found.append([log, slope, derivative(slope, t)])
            except BoundcalcError:
                found.append([])
        return found

    def _taylor(self, block: tuple[int, int], has_term: bool) -> dict[sp.Expr, Fraction | None]:
        middle, (factor, term) = Fraction(sum(block), 2), self._logarithms
        found = dict(
            zip((_F, _F1, _F2), map(self._least, factor, (middle, block, block)), strict=False)
        )
        if factor and term and has_term:
            found |= {_L: self._least(term[0], middle), _L2: self._least(term[2], block)}
            # The two are taken at different places in a step, so each has its own range.
            slope, log = self._range(term[1], block), self._range(factor[0], block)
            low, high = (slope[0] - log[1], slope[1] - log[0]) if slope and log else (0, 0)
            low, high = (low, high) if -math.inf < low <= high < math.inf else (0, 0)
            found |= {_LOW: Fraction(max(low, -high, 0)), _HIGH: Fraction(max(-low, high))}
        return found

    def _affine_block(self, length: int) -> Fraction | None:
        assert self.recursion.affine is not None
        block = self.index, self.index + length - 1
        excess = self._least(scan.change(self.recursion), block)
        term = self._least(self.recursion.affine[1], block)
        if excess is None or term is None or not self._is_guarded(block, (0, math.inf)):
            return None
        if excess <= -1 and term >= 0 and not self.recursion.is_exact:
            return term  # By way of zeros.
        if excess <= -1 or term < 0:
            return self._block(length)
        values: dict[sp.Expr, Any] = {_N: length, _A: self.low, _R: 1 + excess, _Q: term}
        values |= self._taylor(block, term > 0)
        known = {x.name: value for x, value in values.items() if value is not None}
        by_least = _BY_LEAST if excess else (_A, _N * _Q)
        total = Fraction(0)
        for formulas in zip(by_least, _BY_MIDDLE, strict=True):
            usable = (f for f in formulas if all(x.name in known for x in f.free_symbols))
            total += Fraction(max(0, *(enclose(f, known, _BITS).lower for f in usable)))
        return total

    def _block(self, length: int) -> Fraction | None:
        """The entries lie on a line, whose slope is below what any step of the block may add."""
        recursion, value = self.recursion, self.low
        added = scan.change(recursion)
        if recursion.affine:
            added = added * recursion.entry + recursion.affine[1]
        block = (self.index, self.index + length - 1)
        if (guess := self._least(added, self.index, value)) is None:
            return None
        reach = 2 * guess * length
        box = (value + min(reach, 0), value + max(reach, 0))
        slope = self._least(added, block, box) if box[0] >= 0 else None
        if slope is None or slope < min(2 * guess, guess / 2) or not self._is_guarded(block, box):
            return None
        if recursion.is_exact and not self._rises(block, (box[0], math.inf)):
            return None
        return Fraction(min(value + slope * length, box[1]))

    def _rises(self, t: Any, x: Any) -> bool:
        """Whether a higher entry has a higher next one, so that an equation keeps above a line."""
        slope = self._least(derivative(self.recursion.step, self.recursion.entry), t, x)
        return slope is not None and slope >= 0 and self._is_guarded(t, x)

    def _is_guarded(self, t: Any, x: Any) -> bool:
        parts = (self.recursion.step, *self.recursion.guards)
        return all(self._range(part, t, x) is not None for part in parts)

    def goes_on(self) -> bool:
        """Whether the sequence can be continued for ever. The run moves on as it finds out."""
        for ahead in range(_STEPS_AHEAD + 1):
            if ahead in (1, _STEPS_AHEAD) and self._never_ends():
                return True
            try:
                self.step()
            except Broken:
                return False
        return False

    def _never_ends(self) -> bool:
        """It drops to 0 and stays there; or stays where it is; or no entry leads below 0."""
        recursion, step, x = self.recursion, self.recursion.step, self.recursion.entry
        region = recursion.onwards(Assumptions(), sp.Integer(self.index))

        def shows(where: Assumptions, entry: sp.Expr, *claims: Relation) -> bool:
            with suppress(BoundcalcError, Undecided):
                at = {x.name: entry}
                parts = [substitute(part, at) for part in (step, *recursion.guards)]
                return all(decide_valued(f, where).status == "proved" for f in parts) and all(
                    decide_checked(substitute(claim, at), where).status == "proved"
                    for claim in claims
                )
            return False

        values = () if recursion.is_exact else (ZERO, sp.Rational(self.low))
        if any(shows(region, value, Relation(x, "<=", step)) for value in values):
            return True
        stays = Relation(ZERO, "<=", step)
        if shows(region, x, stays):
            return True
        if self.high == math.inf:
            return False
        cap = sp.Rational(self.high)
        return shows(region.where(Relation(x, "<=", cap)), x, stays, Relation(step, "<=", cap))


def _short(value: Fraction) -> Fraction:
    """The value, rounded down if it is long."""
    if bit_size(value) <= 96:
        return value
    unit = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - 80)
    return math.floor(value / unit) * unit
