"""The options that the public functions share, and the checks on them."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import sympy as sp

from boundcalc import catalog
from boundcalc.catalog import Bound, Loadable, Question, Result
from boundcalc.catalog.formulas import from_reading, named, scope_of
from boundcalc.catalog.question import ask, declared_domains, listed, symbol_names
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation
from boundcalc.notices import notice
from boundcalc.numerics.projection import project
from boundcalc.syntax.read.reader import read_links

__all__ = [
    "Assume",
    "Bound",
    "Loadable",
    "Names",
    "Values",
    "ask",
    "ask_claim",
    "require_numbers",
    "split_assumptions",
    "whole",
]

Values: TypeAlias = Mapping[Any, Any] | None
Assume: TypeAlias = str | Relation | sp.Basic | Iterable[str | Relation | sp.Basic]
Names: TypeAlias = str | sp.Symbol | Iterable[str | sp.Symbol] | None


def whole(option: str, value: Any, least: int, most: int) -> int:
    """The value of an option that counts something."""
    number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not number or not least <= value <= most or value != int(value):
        raise BoundcalcError(
            f"--{option} must be a whole number from {least} to {most:,}, not {value!r}."
        )
    return int(value)


def ask_claim(
    claim: str | sp.Basic,
    symbols: Values = None,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
    load: Loadable = (),
) -> tuple[str, Question]:
    """The sign of a claim, `<`, `<=` or `<~`, and the question whose bounds are its two sides.

    `A >= B` is turned round, and `A = O(B)` is `A <~ B`. The caller sees to the `domains`.
    """
    form = 'A claim is a text with one relation: "A <= B", or up to a constant "A <~ B".'
    known, given = catalog.load(load), named(values, symbols)
    assume, vars = listed(assume), vars if isinstance(vars, str | None) else symbol_names(vars)
    sides: Sequence[Bound]
    unsigned = frozenset[sp.Symbol]()
    if isinstance(claim, sp.Rel) and claim.rel_op not in ("==", "!="):
        sign, sides = claim.rel_op.replace(">", "<"), [claim.lts, claim.gts]
    elif isinstance(claim, str):
        scope = scope_of(
            known, [claim, *given.values(), *assume], {*given, *symbol_names(vars or ())}
        )
        scope = replace(scope, signs=declared_domains(real, nonnegative))
        link, *more = read_links(claim, scope, expected=form)
        if more or (link.op == "==" and link.right.explicit):
            raise BoundcalcError(f"{form} Prove each half by itself.")
        sides = [from_reading(side, known) for side in (link.left, link.right)]
        sign = link.op if link.right.explicit else "<~"
        unsigned = link.left.unsigned | link.right.unsigned if sign != "<~" else unsigned
    else:
        raise BoundcalcError(form)
    domains: dict[str, Any] = {"real": real, "nonnegative": nonnegative, "whole": whole}
    question = catalog.pose(sides, values=given, assume=assume, vars=vars, catalog=known, **domains)
    for x in sorted(unsigned - question.domains.zero.keys(), key=str):
        if x.name not in given:
            notice(f"|{x}| was read as {x}, since symbols are taken as positive.")
    return sign, question


def require_numbers(bound: Result, free: Iterable[sp.Symbol] = ()) -> None:
    """Refuse a bound that would not be a number once the symbols `free` had values."""
    if not bound.explicit:
        raise BoundcalcError(
            f"{bound.label} has only a rate, without constants, so it has no numeric value. "
            "Ask for its rate instead."
        )
    needed = bound.expr.free_symbols.union(*(guard.free_symbols for guard in bound.guards))
    missing = sorted(s.name for s in needed - set(free))
    if missing:
        example = " ".join(f"{name}=..." for name in missing)
        raise BoundcalcError(f"{bound.label} needs a value for {', '.join(missing)}. Add {example}")


def split_assumptions(
    question: Question, free: Iterable[sp.Symbol] = ()
) -> tuple[tuple[Relation, ...], tuple[Relation, ...]]:
    """What the assumptions say of `free` alone, and those that want a value to be checked."""
    usable = project(question.assume, set(free), question.integers).assume
    return usable, tuple(r for r in question.assume if r not in usable)
