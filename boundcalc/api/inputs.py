"""The options that the public functions share, and the checks on them."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import sympy as sp

from boundcalc.catalog import Bound, Loadable, Question, Result
from boundcalc.catalog.question import ask
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation
from boundcalc.numerics.projection import project

__all__ = [
    "Assume",
    "Bound",
    "Loadable",
    "Names",
    "Values",
    "ask",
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
