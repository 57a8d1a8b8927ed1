"""A derivation made ready for checking: its region, its free parameters and its formulas."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import sympy as sp

from boundcalc.catalog import Derivation, Result, Use
from boundcalc.catalog.typed import typed_assumptions
from boundcalc.checker.terms import Assertion, Term, TooLarge
from boundcalc.expr import Relation, fresh_symbol, maximum, minimum, substitute, symbol
from boundcalc.expr.relation import ANY, NONNEGATIVE, POSITIVE, Signs, declared_signs
from boundcalc.facts import Assumptions
from boundcalc.facts.orthants import signed
from boundcalc.facts.symbol_domains import keeping_to
from boundcalc.prover import Verdict, decide_checked, decide_typed
from boundcalc.syntax.translation import term_of, typed_statement

_Formula = TypeVar("_Formula", sp.Expr, Relation)
Sides = Sequence[Term]


@dataclass(frozen=True)
class Replay:
    """`chosen` gives each parameter under `minimize` the value at which all checks are made."""

    result: Result
    derivation: Derivation
    region: Assumptions
    chosen: Mapping[str, sp.Expr]

    def fixed(self, formula: _Formula) -> _Formula:
        return substitute(formula, self.chosen)

    def decide(self, claim: Relation) -> Verdict:
        return decide_checked(self.fixed(claim), self.region)

    def decide_as_typed(self, claim: Relation, sides: Callable[[], Sides]) -> Verdict:
        """As `decide`. The checker starts from the `sides` as the entry has them."""
        typed = as_typed(sides, [self.result], self.region, self.chosen)
        return decide_typed(self.fixed(claim), self.region, typed)

    def composed(
        self,
        instead: Mapping[Use, sp.Expr],
        factor: sp.Expr = sp.S.One,
        part: Derivation | None = None,
    ) -> sp.Expr:
        """The derived formula, or a `part` of it, with these formulas in place of some of the uses.

        `factor` stands for the constant that a result with only a rate, or an O(...) in an
        argument, leaves out.
        """

        def of_use(use: Use) -> sp.Expr:
            if use in instead:
                return instead[use]
            arguments = {name: of_part(part) for name, part in use.arguments.items()}
            value = substitute(use.result.expr, arguments)
            return value if use.result.explicit else factor ** turn(use.result) * value

        def of_part(part: Derivation) -> sp.Expr:
            value = substitute(part.shape, {use.placeholder: of_use(use) for use in part.uses})
            return factor * value if part.has_order and part is not self.derivation else value

        return self.fixed(of_part(part or self.derivation))

    def covers(self, part: Derivation) -> tuple[Verdict, bool]:
        """Whether `part` is at least one of the bounds in it, or else whether it is at most."""
        unknowns = self.unknowns(part.uses)
        value = self.fixed(substitute(part.shape, {u.placeholder: x for u, x in unknowns.items()}))
        verdict = self.decide(Relation(minimum(*unknowns.values()), "<=", value))
        never_more = Relation(value, "<=", maximum(*unknowns.values()))
        return verdict, verdict.status != "proved" and self.decide(never_more).status == "proved"

    def fresh(self, names: Iterable[str]) -> list[sp.Symbol]:
        """A new symbol for each name, spelt like it."""
        taken = [*map(symbol, self.result.declared), *self.result.symbols.values()]
        found: list[sp.Symbol] = []
        for name in names:
            found.append(fresh_symbol(name, taken + found))
        return found

    def unknowns(self, uses: Iterable[Use]) -> dict[Use, sp.Symbol]:
        """A symbol for the quantity that each use bounds, named after its result."""
        uses = list(uses)
        fresh = self.fresh(use.result.id or "u" for use in uses)
        return {use: symbol(x.name, self._signs(use)) for use, x in zip(uses, fresh, strict=True)}

    def _signs(self, use: Use) -> Signs:
        """A quantity is positive, unless it fills a symbol that is not, or its bound may not be."""
        filled = [
            outer.result.symbols[name]
            for outer in self.derivation.all_uses
            for name, argument in outer.arguments.items()
            if use in argument.uses
        ]
        own = POSITIVE
        if signed(use.expr.free_symbols):
            shown = (x for x in (POSITIVE, NONNEGATIVE) if self.is_within(use.expr, x))
            own = next(shown, ANY)
        if turn(use.result) == 1 or use.result.expectation:  # Else a positive bound settles it.
            own |= quantity_signs(use.result)
        return own.union(*map(declared_signs, filled))

    def is_within(self, value: sp.Expr, signs: Signs) -> bool:
        """Whether the value is shown to lie in this domain."""
        if signs == ANY or (value.is_Symbol and declared_signs(value) <= signs):
            return True
        return self.decide(keeping_to(signs, value)).status == "proved"


def as_typed(
    sides: Callable[[], Sides],
    results: Sequence[Result],
    region: Assumptions,
    values: Mapping[str, sp.Expr],
) -> dict[str, Any] | None:
    """The JSON `typed` of left ≤ right where these results hold, unless it is too large."""
    try:
        left, right = sides()
        assume = [fact for result in results for fact in typed_assumptions(result)]
        chosen = {name: term_of(value) for name, value in values.items()}
        symbols = {x.symbol(name) for x in results for name in (*x.declared, *x.symbols)}
        return typed_statement(
            Assertion(left, "<=", right), assume, chosen, region.integers, symbols
        )
    except (TooLarge, RecursionError):
        return None


@lru_cache(maxsize=1024)
def quantity_signs(result: Result) -> Signs:
    """The signs that signed symbols let the quantity of a result have, whatever is put in.

    If it is at most x for any real x, then a positive value of x does not make it positive.
    """
    uses = result.derivation.uses if result.derivation else ()
    inner = {use.placeholder: quantity_signs(use.result) for use in uses}
    formulas = [result.expr]
    if result.derivation and any(signs != POSITIVE for signs in inner.values()):
        free = {u: symbol(f"use {k}", signs) for k, (u, signs) in enumerate(inner.items())}
        formulas.append(substitute(result.derivation.shape, free))
    region, found = Assumptions(result.assume, result.integers), POSITIVE
    for formula in (formula for formula in formulas if signed(formula.free_symbols)):
        within = (
            signs
            for signs in (POSITIVE, NONNEGATIVE)
            if decide_checked(keeping_to(signs, formula), region).status == "proved"
        )
        found |= next(within, ANY)
    return found


@lru_cache(maxsize=1024)
def needs_of(result: Result) -> Mapping[str, tuple[str, ...]]:
    """Its `needs`, with those of the symbols that it hands on by name, as in thm1(gamma = g)."""
    handed_on = {
        argument.shape.name: wanted
        for use in (result.derivation.all_uses if result.derivation else ())
        for name, wanted in needs_of(use.result).items()
        if (argument := use.arguments.get(name) or Derivation(symbol(name))).shape.is_Symbol
    }
    own = {name: wanted for name, wanted in handed_on.items() if name in result.symbols}
    return {**own, **result.needs}


def conditions_of(result: Result) -> tuple[Relation, ...]:
    """Where it holds. A bound with constants needs no regime."""
    return result.assume if result.explicit else (*result.assume, *result.regime)


def inside(use: Use) -> list[Use]:
    """The uses that stand directly in its arguments."""
    return [inner for argument in use.arguments.values() for inner in argument.uses]


def turn(result: Result) -> int:
    """1 for an upper bound, -1 for a lower bound."""
    return -1 if result.direction == "lower" else 1


def at_most(small: sp.Expr, large: sp.Expr, result: Result) -> Relation:
    """`small` ≤ `large`, or the reverse if `result` bounds from below."""
    return Relation(small, "<=", large) if turn(result) == 1 else Relation(large, "<=", small)
