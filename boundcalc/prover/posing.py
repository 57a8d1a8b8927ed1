"""A claim with its region, and with the parts that have cancelled out of both."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from boundcalc.checker.statement import DOMAINS, Proposition
from boundcalc.checker.terms import Assertion, Rejected
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, substitute
from boundcalc.expr.relation import ZERO, Signs, symbol, symbols_of
from boundcalc.expr.structure import parts
from boundcalc.facts import Assumptions
from boundcalc.facts.domain import open_requirements
from boundcalc.prover.goal import has_bindings
from boundcalc.syntax.translation import checker_name, formula_of, operations_of


@dataclass(frozen=True)
class PosedClaim:
    """The `claim` holds on the `region`, and its sides and the `guards` have values there."""

    claim: Relation
    region: Assumptions
    guards: tuple[sp.Expr, ...] = ()

    @classmethod
    def between(
        cls,
        left: sp.Expr,
        sign: Any,
        right: sp.Expr,
        region: Assumptions,
        guards: Iterable[sp.Expr],
    ) -> "PosedClaim":
        """`sign` is <, <=, == or !=, and a ≠ b is 0 < |a − b|."""
        if sign != "!=":
            return cls(Relation(left, sign, right), region, tuple(guards))
        gap = build.absolute(build.add([left, -right]))
        return cls(Relation(ZERO, "<", gap), region, (left, right, *guards))

    @classmethod
    def stated(cls, statement: Proposition) -> "PosedClaim":
        """What a statement of the checker says, with nothing cancelled."""
        known = {x: symbol(x, DOMAINS[domain]) for x, domain in statement.domains.items()}

        def posed(fact: Assertion, region: Assumptions) -> PosedClaim:
            sides = [formula_of(side, known) for side in (fact.left, fact.right)]
            left, right = sides[:: -1 if ">" in fact.op else 1]
            guards = _partial(operations_of(fact.difference[0], known))
            return cls.between(left, fact.op.replace(">", "<"), right, region, guards)

        region = Assumptions((), frozenset(known[x] for x in statement.integers))
        for fact in (posed(fact, region) for fact in statement.assume):
            region = region.where(fact.claim, *with_values(_partial(fact.guards)))
        return posed(statement.claim, region)

    @property
    def symbols(self) -> tuple[sp.Symbol, ...]:
        return symbols_of(self.claim, *self.region.assume, *self.guards)

    @property
    def has_binders(self) -> bool:
        return has_bindings(self.region, self.claim.left, self.claim.right, *self.guards)

    @property
    def zeros(self) -> list[sp.Symbol]:
        """The symbols that are positive or 0."""
        return [x for x in self.symbols if x.is_nonnegative and not x.is_positive]

    def declaring(self, changed: list[sp.Symbol], signs: Signs) -> "PosedClaim":
        """With another domain for these symbols."""
        if not changed:
            return self
        twins = {x.name: symbol(x.name, signs) for x in changed}
        assumed, claimed = self.cancelling(changed, lambda formula: substitute(formula, twins))
        assume = (*(substitute(r, twins) for r in self.region.assume), *with_values(assumed))
        integers = frozenset(twins.get(x.name, x) for x in self.region.integers)
        guards = (*(substitute(guard, twins) for guard in self.guards), *claimed)
        return PosedClaim(substitute(self.claim, twins), Assumptions(assume, integers), guards)

    def cancelling(
        self, changed: Sequence[sp.Symbol], put: Callable[[sp.Expr], sp.Expr]
    ) -> tuple[list[sp.Expr], list[sp.Expr]]:
        """The parts that may have no value, and that cancel once something is `put` for symbols.

        Those of the assumptions come first, and then those of the claim and the guards. So √y
        cancels out of x·√y at x = 0, and out of (|x| − x)·√y where x is positive.
        """

        def lost(left: sp.Expr, right: sp.Expr) -> Iterator[sp.Expr]:
            if not (left.has(*changed) or right.has(*changed)):
                return
            kept = parts(put(right) - put(left))
            for part in (need.part for side in (left, right) for need in open_requirements(side)):
                placed = put(part)
                if part.is_Pow and put(part.exp) == 0:
                    placed = sp.Pow(put(part.base), ZERO, evaluate=False)
                yield from (own.part for own in open_requirements(placed) if own.part not in kept)

        claimed = [(self.claim.left, self.claim.right), *((ZERO, guard) for guard in self.guards)]
        return (
            [part for r in self.region.assume for part in lost(r.left, r.right)],
            [part for sides in claimed for part in lost(*sides)],
        )

    def completed(self, typed: Mapping[str, Any] | None) -> "PosedClaim":
        """With what the JSON `typed` asks to have values, where simplifying has lost that.

        With positive symbols the reader keeps all such parts but the powers u⁰.
        """
        known = {checker_name(x.name): x for x in self.symbols}

        def lost(fact: Assertion, *kept: Relation) -> list[sp.Expr]:
            shown = {part for r in kept for part in parts(r.right - r.left)}
            return [
                part
                for part in _partial(operations_of(fact.difference[0], known))
                if part not in shown and ((part.is_Pow and part.exp == 0) or _is_signed(part))
            ]

        with suppress(Rejected, RecursionError, BoundcalcError, KeyError):
            if typed is not None:
                statement, region = Proposition.read(typed), self.region
                needed = [part for fact in statement.assume for part in lost(fact, *region.assume)]
                guards = dict.fromkeys([*self.guards, *lost(statement.claim, self.claim)])
                return replace(
                    self, region=region.where(*with_values(needed)), guards=tuple(guards)
                )
        return self


def _partial(formulas: Iterable[sp.Expr]) -> list[sp.Expr]:
    """Those whose outermost operation may have no value."""
    return [f for f in formulas if any(need.part == f for need in open_requirements(f))]


def _is_signed(formula: sp.Expr) -> bool:
    return not all(x.is_positive for x in symbols_of(formula))


def with_values(formulas: list[sp.Expr]) -> list[Relation]:
    """Relations that hold just where the outermost operation of each formula has a value."""
    needs = [open_requirements(formula)[-1] for formula in formulas]
    return [
        relation
        for need in needs
        for relation in (
            need.sufficient if need.part.is_Pow and need.part.exp.is_Integer else need.equivalent
        )
    ]
