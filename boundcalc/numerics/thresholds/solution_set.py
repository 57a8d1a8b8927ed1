"""The part of an axis on which several claims hold, with its closed ends and single points."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.relation import Relation
from boundcalc.facts import Assumptions
from boundcalc.numerics.claim import SignCondition, all_hold
from boundcalc.numerics.decimals import DIGITS, Toward, as_formula, to_decimal
from boundcalc.numerics.thresholds.breakpoints import Side, breakpoints, is_near
from boundcalc.numerics.thresholds.partition import Piece, merged, partition
from boundcalc.numerics.thresholds.sweep import Axis

End = int | Decimal | None  # None: the range has no end on this side.

_SLIVER_BITS = 36  # A sliver is narrower than a factor 1 + 2^−36.
_MOST_DIGITS = 30  # which set the positions of the real axis apart


class NowhereDefined(BoundcalcError):
    """The assumptions allow some values, but the formula has a value at none."""


@dataclass(frozen=True)
class SolutionSet:
    """`cover` spans the axis. Its verdicts are on all the `claims` together."""

    axis: Axis
    claims: tuple[SignCondition, ...]
    cover: tuple[Piece, ...]

    @staticmethod
    def of(expr: sp.Expr, axis: Axis, assume: Iterable[Relation]) -> "SolutionSet":
        """Where the assumptions hold and `expr` has a value."""
        assume = tuple(assume)
        allowed = SolutionSet(axis, (), (Piece(1 if axis.whole else None, None),)).meeting(*assume)
        if not allowed.pieces:
            raise Assumptions(assume, frozenset([axis.x] * axis.whole)).contradiction()
        defined = allowed._with(SignCondition(sp.Mul(0, expr, evaluate=False), False))
        if not defined.pieces:
            raise NowhereDefined(f"The formula has no real value on any allowed range of {axis.x}.")
        return defined

    def meeting(self, *relations: Relation) -> "SolutionSet":
        region = self
        for claim in (claim for relation in relations for claim in SignCondition.all_of(relation)):
            region = region._with(claim)
        return region

    @cached_property
    def pieces(self) -> list[Piece]:
        """The ranges, the single points, and the slivers apart from both that are undecided."""
        found: list[Piece] = []
        is_bridged = False
        for index, piece in enumerate(self.cover):
            if piece.holds:
                found.append(replace(piece, low=found.pop().low) if is_bridged else piece)
            elif piece.holds is None:
                beside = sum(bool(p.holds) for p in self.cover[max(index - 1, 0) : index + 2])
                found += [] if beside else self._alone(piece)
                is_bridged = beside == 2 and self._verdicts(piece) == {True}
                continue
            is_bridged = False
        return found

    @property
    def certain(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.holds]

    def settled(self, what: str) -> list[Piece]:
        """The ranges and single points, if it is certain that there are no others."""
        for piece in self.pieces:
            if not piece.holds:
                near = to_decimal(enclose(self.middle(piece), {}, 256), DIGITS)
                raise Undecided(f"{what}, near {self.axis.x} = {near}")
        return self.pieces

    def hull(self) -> Iterator[tuple[Fraction | float, Fraction | float]]:
        """Rational ranges that leave out no point of the region."""
        undecided = {(piece.low, piece.high) for piece in self.pieces}
        for _, group in itertools.groupby(self.cover, lambda piece: piece.holds is False):
            pieces = list(group)
            low, high = pieces[0].low, pieces[-1].high
            if (low, high) in undecided or any(piece.holds for piece in pieces):
                yield (
                    0 if low is None else enclose(self.axis.point(low)).lower,
                    math.inf if high is None else enclose(self.axis.point(high)).upper,
                )

    def middle(self, sliver: Piece) -> sp.Expr:
        assert sliver.low is not None and sliver.high is not None
        return self.axis.point((sliver.low + sliver.high) // 2)

    def contains(self, point: sp.Expr) -> bool | None:
        return all_hold(claim.at({self.axis.x.name: point}) for claim in self.claims)

    def ends(self, piece: Piece) -> tuple[End, End]:
        """Short numbers that are in the region: 0.05, not 0.0499999999999999.

        Only a single point that is no decimal has to be rounded out of it.
        """
        if self.axis.whole:
            return piece.low, piece.high
        if piece.exact is not None:
            return (to_decimal(enclose(piece.exact, {}, 256), DIGITS),) * 2
        for digits in range(DIGITS, _MOST_DIGITS):
            low, high = self._end(piece.low, digits, "up"), self._end(piece.high, digits, "down")
            if low is None or high is None or low <= high:
                return low, high
        raise Undecided(f"a range of {self.axis.x} is too narrow to be written down")

    def _end(self, k: int | None, digits: int, inward: Toward) -> Decimal | None:
        if k is None:
            return None
        end = enclose(self.axis.point(k), {}, 256)
        nearest = to_decimal(end, digits)
        # A closed end lies in the sliver beside its range. Beyond that, another range may begin.
        point, slivers = as_formula(nearest), (p for p in self.cover if p.holds is None)
        is_end = any(k in (p.low, p.high) and p.spans(self.axis, point) for p in slivers)
        return nearest if is_end and self.contains(point) else to_decimal(end, digits, inward)

    def _with(self, claim: SignCondition) -> "SolutionSet":
        parts = (partition(claim, self.axis, p) if p.holds else [p] for p in self.cover)
        return SolutionSet(self.axis, (*self.claims, claim), tuple(merged(itertools.chain(*parts))))

    def _alone(self, sliver: Piece) -> list[Piece]:
        """The isolated solutions in a sliver, the narrow undecided gap between two pieces."""
        if self._verdicts(sliver) == {False}:
            return []
        point = next(filter(self.contains, self._breakpoints(sliver)), None)
        return [sliver if point is None else replace(sliver, holds=True, exact=point)]

    def _breakpoints(self, sliver: Piece) -> Iterator[sp.Expr]:
        slacks = [claim.slack for claim in self.claims]
        yield from breakpoints(slacks, self.axis.x, self.middle(sliver), _SLIVER_BITS + 1)
        yield as_formula(to_decimal(enclose(self.middle(sliver), {}, 256), DIGITS))

    def _verdicts(self, sliver: Piece) -> set[bool | None]:
        """Those on the parts of a sliver: a breakpoint, and what lies to each side of it."""
        x = self.axis.x
        ends = tuple(self.axis.point(k or 0) for k in (sliver.low, sliver.high))
        whole = all_hold(claim.at({x.name: ends}) for claim in self.claims)
        for point in self._breakpoints(sliver) if whole is None else ():
            if all(is_near(point, end, _SLIVER_BITS) for end in ends):
                sides = Side.both(x, point, _SLIVER_BITS)
                verdicts = {self.contains(point), *(side.verdict(self.claims) for side in sides)}
                if None not in verdicts:
                    return verdicts
        return {whole}
