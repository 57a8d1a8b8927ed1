"""What certified enclosures say of a claim with binders at a point."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction

import sympy as sp

from boundcalc.certifier.samples import FloatPoint
from boundcalc.enclose.interval import Interval
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import Diverges, Undefined, enclose, holds
from boundcalc.expr.nodes.binders import Binding, Exists, bindings
from boundcalc.expr.relation import SIGNS_OF, ZERO, symbols_of
from boundcalc.expr.structure import parts
from boundcalc.facts.points import Point, as_formula
from boundcalc.prover.binders.refutation import exactly
from boundcalc.prover.inequality import Verdict, Witness, with_infinities, witness_at
from boundcalc.prover.posing import PosedClaim
from boundcalc.syntax import to_ascii
from boundcalc.syntax.translation import checker_name

_SMALL = 9  # Up to this size of the symbols, algebra is asked whether the sides are equal.


class Confirmation:
    """`notes` names each binder that was seen to diverge where that settled nothing."""

    def __init__(self, problem: PosedClaim) -> None:
        self.problem, self.claim = problem, problem.claim
        self.notes: list[str] = []
        self._seen: list[Point] = []
        self._divergent: list[Point] = []
        self._found: dict[object, Interval] = {}

    def first(self, points: Iterable[FloatPoint]) -> Verdict | None:
        """The first point that is a witness, or at which a side has no value."""
        symbols = self.problem.symbols
        for floats in points:
            point = {x.name: exactly(floats.get(checker_name(x.name), 1.0)) for x in symbols}
            if point not in self._seen:
                self._seen.append(point)
                with suppress(BoundcalcError):
                    if self.problem.region.contains(point, symbols) and (found := self._at(point)):
                        return found
        return None

    def holds(self, is_alone: bool) -> bool:
        """Whether a claim with no symbols is certain to hold.

        A binder may diverge if it `is_alone` in the claim as typed, since ∞ − ∞ has no value.
        """
        with suppress(BoundcalcError):
            gap = self._enclosed(self._sides, {})
            if gap.sign in SIGNS_OF[self.claim.op]:
                is_valued = not any(self._enclosed(x, {}).partial for x in self._formulas)
                return is_valued and (
                    not self._divergent or (is_alone and self._sides.has(Binding))
                )
        return False

    def _enclosed(self, expr: sp.Expr, point: Point) -> Interval:
        """With ±∞ for the binders that diverge."""
        if (key := (expr, *point.items())) not in self._found:
            try:
                self._found[key] = enclose(expr, point)
            except Diverges:
                self._divergent.append(point)
                self._found[key] = enclose(*with_infinities(expr, point))
        return self._found[key]

    @property
    def _formulas(self) -> tuple[sp.Expr, ...]:
        return self.claim.left, self.claim.right, *self.problem.guards

    @property
    def _sides(self) -> sp.Expr:
        """Their difference, in which nothing cancels."""
        negated = sp.Mul(-1, self.claim.left, evaluate=False)
        return sp.Add(self.claim.right, negated, evaluate=False)

    def _at(self, point: Point) -> Verdict | None:
        values = [(x, point[x.name]) for x in self.problem.symbols]
        try:
            gap = self._enclosed(self._sides, point)
            for guard in (x for x in self.problem.guards if x not in parts(self._sides)):
                self._enclosed(guard, point)
        except Undefined:
            return self._undefined(point, values)
        is_small = all(isinstance(x, Fraction) and abs(x) < _SMALL for x in point.values())
        is_broken = gap.sign is not None and gap.sign not in SIGNS_OF[self.claim.op]
        if self.claim.op == "<" and gap.sign is None and is_small and not self._diverges(point):
            is_broken = holds(self.claim, point) is False
        if is_broken and not gap.partial:
            found = witness_at(self.claim, self.claim.left, self.claim.right, values)
            return Verdict("refuted", witness=found) if found else None
        if self._diverges(point) and self.claim.left == self.claim.right:
            return self._undefined(point, values, must_be_finite=True)
        return None

    def _diverges(self, point: Point) -> bool:
        found = [
            part
            for formula in self._formulas
            for part in bindings(formula)
            if point in self._divergent and with_infinities(part, point)[0] != part
        ]
        for part in found:
            where = ", ".join(f"{x} = {float(point[x.name]):g}" for x in symbols_of(part))
            self.notes.append(f"{to_ascii(part)} diverges" + f" at {where}" * bool(where))
        return bool(found)

    def _undefined(
        self, point: Point, values: list[tuple[sp.Symbol, Fraction]], must_be_finite: bool = False
    ) -> Verdict | None:
        """A point at which a nonnegative symbol is 0 is left out."""
        if any(point[x.name] == 0 for x in self.problem.zeros):
            return None
        for part in (x for formula in self._formulas for x in (*bindings(formula), formula)):
            try:
                enclose(part, point) if must_be_finite else enclose(*with_infinities(part, point))
            except Undefined as error:
                need, nothing = Relation(ZERO, "<", Exists(part)), Interval(Fraction(0))
                exact = tuple((x, as_formula(value)) for x, value in values)
                why = "it does not converge" if isinstance(error, Diverges) else str(error)
                witness = Witness(need, exact, nothing, nothing, None)
                return Verdict("refuted", witness=witness, undefined=part, reason=why)
        return None
