"""A formula over other results, and what it inherits from them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType

import sympy as sp

from boundcalc.catalog.result import Result
from boundcalc.catalog.roles import Declaration
from boundcalc.errors import BoundcalcError, did_you_mean
from boundcalc.expr import Relation, build, substitute
from boundcalc.expr.substitution import check_size
from boundcalc.syntax import to_ascii
from boundcalc.syntax.read.builder import Reading


@dataclass(frozen=True, eq=False)
class Use:
    """One occurrence of a result. `result` is as stated; `arguments` are those written."""

    placeholder: sp.Dummy
    result: Result
    arguments: Mapping[str, Derivation]

    @cached_property
    def values(self) -> Mapping[str, sp.Expr]:
        return {name: argument.expr for name, argument in self.arguments.items()}

    @cached_property
    def expr(self) -> sp.Expr:
        return substitute(self.result.expr, self.values)

    @property
    def assume(self) -> tuple[Relation, ...]:
        """The result's assumptions with the arguments put in, whether true or not."""
        return tuple(substitute(relation, self.values) for relation in self.result.assume)

    @property
    def failure(self) -> sp.Expr | None:
        failure = self.result.failure
        return None if failure is None else substitute(failure, self.values)


@dataclass(frozen=True, eq=False)
class Derivation:
    """`shape` has a placeholder for each of `uses`. `text` is the formula as it was written."""

    shape: sp.Expr
    uses: tuple[Use, ...] = ()
    text: str = ""
    guards: tuple[sp.Expr, ...] = ()
    has_order: bool = False  # Whether O(...) was written in it.

    @cached_property
    def expr(self) -> sp.Expr:
        """The shape with every result filled in."""
        return self.filled(self.shape)

    def filled(self, part: sp.Expr) -> sp.Expr:
        return substitute(part, {use.placeholder: use.expr for use in self.uses})

    def walk(self) -> Iterator[Derivation]:
        """This derivation, and the arguments in it at every depth."""
        yield self
        for use in self.uses:
            for argument in use.arguments.values():
                yield from argument.walk()

    @cached_property
    def all_uses(self) -> tuple[Use, ...]:
        """Every occurrence of a result, also those inside arguments."""
        return tuple(use for part in self.walk() for use in part.uses)

    @property
    def all_guards(self) -> list[sp.Expr]:
        """The parts that cancelled out of it, at every depth, with the results filled in."""
        return [part.filled(guard) for part in self.walk() for guard in part.guards]

    @property
    def explicit(self) -> bool:
        """Whether it has constants: no O(...) in it, and no result that has only a rate."""
        has_order = any(part.has_order for part in self.walk())
        return not has_order and all(use.result.explicit for use in self.all_uses)

    @property
    def failure(self) -> sp.Expr | None:
        """The failure probabilities of the results in it, added up once for each occurrence."""
        failures = [found for use in self.all_uses if (found := use.failure) is not None]
        return build.add(failures) if failures else None

    @property
    def sole(self) -> Use | None:
        """The one use of a result, if there is nothing else to the formula."""
        return next((use for use in self.uses if use.placeholder == self.shape), None)

    @property
    def needs(self) -> dict[str, tuple[str, ...]]:
        """What the results in it ask of those symbols that it leaves open."""
        return {
            name: quantities
            for use in self.all_uses
            for name, quantities in use.result.needs.items()
            if name not in use.arguments
        }


def derive(reading: Reading, results: Mapping[str, Result]) -> Derivation:
    """Look up the results that a formula names."""
    check_size(sum(build.measure(results[call.id].expr)[0] for call in reading.calls))
    uses = []
    for call in reading.calls:
        result = results[call.id]
        arguments = {name: derive(value, results) for name, value in call.arguments.items()}
        check_arguments(result, {name: value.shape for name, value in arguments.items()})
        uses.append(Use(call.placeholder, result, MappingProxyType(arguments)))
    return Derivation(
        reading.shape, tuple(uses), reading.text, reading.guards, not reading.explicit
    )


def check_arguments(result: Result, values: Mapping[str, sp.Expr]) -> None:
    for name, value in values.items():
        if name not in result.symbols:
            raise no_such_symbol(name, [result.label], result.symbols)
        check_value(name, value, result.declared.get(name))


def check_value(name: str, value: sp.Expr, declared: Declaration | None = None) -> None:
    if build.sign(value) == -1:
        raise BoundcalcError(f"{name} cannot be {to_ascii(value)}: symbols are positive.")
    if declared and declared.integer and value.is_number and not value.is_Integer:
        raise BoundcalcError(f"{name} must be a whole number, not {to_ascii(value)}.")


def no_such_symbol(name: str, labels: list[str], known: Collection[str]) -> BoundcalcError:
    symbols = f" The symbols are {', '.join(sorted(known))}." if known else ""
    return BoundcalcError(
        f"There is no symbol {name} in {' or '.join(labels)}.{did_you_mean(name, known)}{symbols}"
    )
