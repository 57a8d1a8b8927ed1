"""A bound with all that comes along with it: an entry of a theorem file, or a formula."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import sympy as sp

from boundcalc import notices
from boundcalc.catalog import roles
from boundcalc.catalog.roles import Declaration
from boundcalc.expr import Relation, symbol
from boundcalc.pickling import Immutable
from boundcalc.syntax import to_latex, to_text

if TYPE_CHECKING:
    from boundcalc.catalog.derivation import Derivation
    from boundcalc.catalog.library import Catalog


def _empty() -> Mapping[Any, Any]:
    return MappingProxyType({})


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result(Immutable):
    """A bound, with its assumptions. Call it to put values, formulas or other results in.

    >>> from boundcalc.theorems import lemB2
    >>> lemB2.expr
    8*L**2/(n*sigma)
    >>> lemB2(sigma="1/sqrt(n)", L=1).expr
    8/sqrt(n)

    `expr` is a plain sympy expression: the explicit bound, or the rate if `explicit` is False.
    `id` is None for a formula, and `stated` is the formula under the key `bound`. The other
    attributes are the keys of a theorem file.
    """

    expr: sp.Expr
    label: str
    catalog: Catalog
    explicit: bool = True
    id: str | None = None
    title: str = ""
    stated: sp.Expr | None = None
    derivation: Derivation | None = None
    rate: sp.Expr | None = None

    assume: tuple[Relation, ...] = ()
    regime: tuple[Relation, ...] = ()
    hypotheses: tuple[str, ...] = ()
    needs: Mapping[str, tuple[str, ...]] = field(default_factory=_empty)
    failure: sp.Expr | None = None
    expectation: bool = False
    direction: str = "upper"
    quantity: str | None = None

    file: str | None = None
    paper: Mapping[str, str] = field(default_factory=_empty)
    source: str | None = None
    about: str | None = None
    origin: str | None = None
    erratum: str | None = None

    argument: str | None = None
    discharges: tuple[str, ...] = ()
    minimize: tuple[str, ...] = ()
    sharpens: str | None = None

    examples: tuple[Mapping[str, sp.Expr], ...] = ()
    choices: Mapping[str, sp.Expr] = field(default_factory=_empty)
    setting: str | None = None
    improves: str | None = None
    tune: tuple[str, ...] = ()

    learner: str = "any"
    witness: str | None = None
    problem: str | None = None
    loss: str | None = None

    # What theorem files say of its symbols; nothing, for a bare formula.
    declared: Mapping[str, Declaration] = field(default_factory=_empty)
    # Parts that cancelled out of `expr`, as 1/x does from x/x, and must still have a value.
    guards: tuple[sp.Expr, ...] = ()
    # If values were put in under the old id, `derivation` is still the old one. This is the same
    # bound as a call, such as thm3(L=1), whose derivation does give `expr`.
    as_call: Result | None = None

    @cached_property
    def symbols(self) -> Mapping[str, sp.Symbol]:
        """The sympy symbols of the bound and of its conditions, by name."""
        parts = [self.expr, self.rate, self.failure, *self.assume, *self.regime, *self.guards]
        found = {s.name: s for part in parts if part is not None for s in part.free_symbols}
        return MappingProxyType(dict(sorted(found.items())))

    @cached_property
    def declarations(self) -> Mapping[str, Declaration]:
        """For each symbol its `role`, whether it is an `integer`, and what it is `about`."""
        from_files = self.catalog.symbols if self.declared else {}
        return MappingProxyType(
            roles.completed(self.symbols, [self.expr], self.declared, from_files)
        )

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        """The symbols that a rate tracks: the large one first, the confidence last."""
        return tuple(map(symbol, roles.tracked(self.declarations)))

    @property
    def integers(self) -> frozenset[sp.Symbol]:
        """The symbols that stand for whole numbers, those of the derivation too."""
        known = {**self.declared, **self.declarations}
        return frozenset(symbol(name) for name, declared in known.items() if declared.integer)

    def __call__(self, /, values: Mapping[str, Any] | None = None, **symbols: Any) -> Result:
        """This result with the values put in, all at once. Their assumptions come along."""
        from boundcalc.catalog.formulas import call

        with notices.collected() as found:
            result = call(self, values, symbols)
        notices.warn(found)
        return result

    def __repr__(self) -> str:
        formula = to_text(self.expr)
        if not self.explicit:
            formula = f"{'Ω' if self.direction == 'lower' else 'O'}({formula})"
        heading = [f"{self.id}: {self.title}" if self.title else self.id] if self.id else []
        conditions = [f"for {', '.join(map(to_text, self.assume))}"] if self.assume else []
        if self.failure is not None:
            conditions.append(f"failing with probability at most {to_text(self.failure)}")
        elif self.expectation:
            conditions.append("in expectation")
        return "\n  ".join([*heading, formula, *filter(None, [", ".join(conditions)])])

    def _repr_latex_(self) -> str:
        formula = to_latex(self.expr)
        if not self.explicit:
            sign = r"\Omega" if self.direction == "lower" else "O"
            formula = rf"{sign}\left({formula}\right)"
        if self.assume:
            formula += r" \qquad \text{for } " + r",\ ".join(map(to_latex, self.assume))
        return rf"$\displaystyle {formula}$"
