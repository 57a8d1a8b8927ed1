"""The regions in which the order of a recursion is worked out, for one case of the constants."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.expr.relation import ONE
from boundcalc.facts import Assumptions
from boundcalc.orders import Setting
from boundcalc.orders.cases import Subcase
from boundcalc.orders.paths.search import open_region
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.rules.shorten import shortest
from boundcalc.prover import decide_checked
from boundcalc.recursions.model import Recursion

# A sentence: words, formulas and relations in a row.
Remark = tuple[str | sp.Expr | Relation, ...]


@dataclass(frozen=True)
class GrowthEstimate:
    """The worst a[T] is O of the `formula`, and also Ω of it if it `is_tight`."""

    formula: sp.Expr
    is_tight: bool = True
    reasons: tuple[Remark, ...] = ()

    @classmethod
    def of(
        cls, formula: sp.Expr, parts: Sequence["GrowthEstimate"], is_tight: bool
    ) -> "GrowthEstimate":
        """One that rests on these parts, and is tight only if they are."""
        reasons = tuple(reason for part in parts for reason in part.reasons)
        return cls(formula, is_tight and all(part.is_tight for part in parts), reasons)

    def because(self, *remark: str | sp.Expr | Relation) -> "GrowthEstimate":
        return replace(self, reasons=(remark, *self.reasons))


@dataclass(frozen=True)
class OrderFrame:
    """The `recursion` has positive symbols only, and the large variable is the horizon."""

    recursion: Recursion
    setting: Setting

    @property
    def horizon(self) -> sp.Symbol:
        return self.setting.large

    @cached_property
    def region(self) -> AsymptoticRegion:
        """For formulas in the horizon."""
        return open_region(self.setting)

    @cached_property
    def late(self) -> AsymptoticRegion:
        """For formulas in the index and the constants, from an index that those alone fix."""
        t, fixed = self.recursion.index, self.setting.without(*self.setting.variables)
        return open_region(replace(fixed, variables=(t,), large=t))

    def is_fixed(self, *formulas: sp.Expr) -> bool:
        """Whether they hold no variable but the index."""
        return not any(formula.has(*self.setting.variables) for formula in formulas)

    def throughout(self, *more: Relation) -> AsymptoticRegion:
        """For `shifted` formulas, at every index before the horizon. `more` may limit the entry."""
        t, setting = self.recursion.index, self.setting
        extra = (self.recursion.entry,) * bool(more)
        limits = Relation(self.least, "<=", t), Relation(t, "<=", self.horizon)
        wider = replace(setting, variables=(*setting.variables, t, *extra))
        return open_region(wider.assuming(*limits, *more))

    @cached_property
    def least(self) -> sp.Expr:
        """The first index, or the one after it if that may be 0."""
        first = self.recursion.first
        return first if self.facts.is_positive(first) else first + 1

    def shifted(self, formula: sp.Expr) -> sp.Expr:
        """With the index counted from `least`, since a variable is positive."""
        recursion = self.recursion
        return recursion.at(formula, recursion.index + recursion.first - self.least)

    @cached_property
    def facts(self) -> Assumptions:
        return Assumptions(self.setting.assume, self.setting.integers)

    @cached_property
    def steps(self) -> Assumptions:
        """Every index before the horizon, for `shifted` formulas and with exact constants."""
        before = self.shifted(self.recursion.index + 1)
        return self.recursion.onwards(self.facts, self.least).where(
            Relation(before, "<=", self.horizon)
        )

    def always(self, claim: Relation, *given: Relation) -> bool:
        """Whether it holds as written at every index before the horizon."""
        with suppress(BoundcalcError, Undecided):
            moved = Relation(self.shifted(claim.left), claim.op, self.shifted(claim.right))
            region = self.steps.where(*given)
            if not any(r.free_symbols & {self.horizon} for r in (moved, *self.setting.assume)):
                region = self.recursion.onwards(self.facts, self.least).where(*given)
            return decide_checked(moved, region).status == "proved"
        return False

    def eventually(self, claim: Relation) -> bool:
        """Whether it holds at every index before a large horizon."""
        moved = Relation(self.shifted(claim.left), claim.op, self.shifted(claim.right))
        return self.throughout().surely_holds(moved) or self.always(claim)

    def elementary(self, formula: sp.Expr) -> sp.Expr:
        """A formula in the horizon, of the same order and with no sums or products."""
        return Subcase(self.setting).pin(formula)

    def at_horizon(self, formula: sp.Expr) -> sp.Expr:
        return self.recursion.at(formula, self.horizon)


def order_in(region: AsymptoticRegion, expr: sp.Expr) -> sp.Expr:
    """A short formula of the same order as one that is not negative."""
    return ONE if expr == 1 else shortest(region, region.form(expr), expr)


def is_within(region: AsymptoticRegion, left: sp.Expr, right: sp.Expr) -> bool:
    """Whether |left| ≲ right. Raises Split if that depends on the constants."""
    return left == 0 or region.below(region.size(left), region.form(right))
