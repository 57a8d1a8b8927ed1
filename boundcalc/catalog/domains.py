"""The domain of each symbol of a question, from the flags, the files and what else was typed.

A flag or a file declares a domain. Failing that, an assumption, a sympy declaration or a value may
widen it. No symbol gets more than the results that hold it were stated for.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

import sympy as sp

from boundcalc.catalog.library import Catalog
from boundcalc.catalog.result import Result
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, build, substitute, symbol
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.relation import (
    ANY,
    DOMAIN_WORDS,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Signs,
    declared_signs,
)
from boundcalc.facts.orthants import Orthant, signed
from boundcalc.facts.symbol_domains import Domain, Domains, Stated, suggested
from boundcalc.notices import notice
from boundcalc.syntax import Scope, to_ascii
from boundcalc.syntax.read.from_python import adopt

_SYMPY = "its sympy declaration"


@dataclass(frozen=True)
class Holder:
    """Something that was worked out for these signs of a symbol, and says nothing of others."""

    name: str
    signs: Signs
    label: str


@dataclass
class Attempt:
    """One try at answering a call. `posed` are the domains of its questions.

    If it does not `infer`, what only an assumption widens stays positive, with a warning.
    """

    infer: bool = True
    posed: list[Domains] = field(default_factory=list)


_attempt: ContextVar[Attempt | None] = ContextVar("attempt", default=None)


@contextmanager
def attempting(infer: bool = True) -> Iterator[Attempt]:
    token = _attempt.set(found := Attempt(infer))
    try:
        yield found
    finally:
        _attempt.reset(token)


def report(domains: Domains) -> None:
    """Have the answer to the call say what these domains are. It may then be tried without them."""
    if current := _attempt.get():
        current.posed.append(domains)


def flagged(real: Sequence[str], nonnegative: Sequence[str]) -> dict[str, Domain]:
    if both := [name for name in real if name in nonnegative]:
        raise BoundcalcError(f"{both[0]} is named by both --real and --nonnegative. Keep one.")
    found = dict.fromkeys(nonnegative, Domain(NONNEGATIVE, "--nonnegative", is_declared=True))
    return found | dict.fromkeys(real, Domain(ANY, "--real", is_declared=True))


def from_files(catalog: Catalog) -> dict[str, Domain]:
    """The domains that the user's files declare."""
    own = {name: catalog.symbols[name].signs for name in catalog.own_symbols}
    return {x: Domain(s, "its file", is_declared=True) for x, s in own.items() if s != POSITIVE}


def sympy_symbols(inputs: Iterable[object]) -> dict[sp.Symbol, str]:
    """The symbols of the user's own sympy expressions, each with its name here."""
    given = {x for item in inputs if isinstance(item, sp.Basic) for x in item.free_symbols}
    return {x: y.name for x in sorted(given, key=str) for y in adopt(x).free_symbols}


def from_sympy(given: Mapping[sp.Symbol, str]) -> dict[str, Domain]:
    return {
        name: Domain(ANY if x.is_nonpositive else NONNEGATIVE, _SYMPY)
        for x, name in given.items()
        if x.is_nonpositive or (x.is_nonnegative and not x.is_positive)
    }


def sympy_limits(given: Mapping[sp.Symbol, str], scope: Scope) -> list[Relation]:
    """What a negative or nonpositive declaration says beyond its symbol being real."""
    return [
        Relation(scope.symbol(name), "<" if x.is_negative else "<=", ZERO)
        for x, name in given.items()
        if x.is_nonpositive
    ]


def holders(
    inputs: Sequence[object], read: Iterable[Result], given: Mapping[sp.Symbol, str]
) -> Iterator[Holder]:
    """The results among the inputs and in what was `read` from them, and sympy's own symbols."""
    read = list(read)
    whole = [*(x for x in inputs if isinstance(x, Result)), *(x for x in read if x.id)]
    uses = (use for x in read if x.derivation and x not in whole for use in x.derivation.all_uses)
    for result, replaced in [*((x, {}) for x in whole), *((u.result, u.arguments) for u in uses)]:
        for name, x in result.symbols.items():
            if name not in replaced:
                yield Holder(name, declared_signs(x), result.label)
    for relation in (item for item in inputs if isinstance(item, Relation)):
        for x in signed(relation.free_symbols):
            yield Holder(x.name, declared_signs(x), to_ascii(relation))
    for x, name in given.items():
        if x.is_nonnegative and not x.is_zero:
            yield Holder(name, declared_signs(x), _SYMPY)


def settle(
    flags: Mapping[str, Domain],
    files: Mapping[str, Domain],
    hinted: Mapping[str, Domain],
    held: Sequence[Holder],
    stated: Sequence[Stated],
    inherited: Iterable[Relation],
    values: Mapping[str, sp.Expr],
    is_claim: bool,
) -> dict[str, Domain]:
    """The symbols that are not just positive. The formulas were read with every symbol real.

    In a claim `x >= 0` adds 0 even where a result holds x, as the value x=0 would.
    """
    declared = {
        each.name: Domain(each.signs, each.label, is_declared=True)
        for each in held
        if each.signs != POSITIVE and each.label != _SYMPY
    }
    declared = {**declared, **files, **flags}
    known = {name: domain.signs for name, domain in declared.items()}
    placed = [*stated, *(each.at(values) for each in stated if values)]
    usual = {name for name, value in values.items() if value.is_number and build.sign(value) != -1}
    found = {x: d for x, d in suggested(placed, inherited, known, hinted).items() if x not in usual}
    for name, domain in declared.items():
        if name in found and found[name].signs > domain.signs:
            notice(found[name].ignored(name, domain.signs))
    found = _within(found | declared, held, flags, is_claim)
    if (current := _attempt.get()) and not current.infer:
        notice(*(x.ignored(name) for name, x in found.items() if not x.is_declared))
        found = {name: domain for name, domain in found.items() if domain.is_declared}
    real = {name for name, domain in found.items() if domain.signs == ANY}
    through = {
        name: Domain(ANY, "its value", is_declared=True)
        for name, value in values.items()
        if name not in declared and any(x.name in real for x in value.free_symbols)
    }
    # Where a result holds the symbol, its value is kept to the domain by an assumption.
    fixed = {each.name for each in held if each.signs != ANY}
    found |= {name: domain for name, domain in through.items() if name not in fixed}
    return dict(sorted(found.items()))


def _within(
    wanted: Mapping[str, Domain],
    held: Sequence[Holder],
    flags: Mapping[str, Domain],
    is_claim: bool,
) -> dict[str, Domain]:
    found = dict(wanted)
    for each in held:
        domain = found.get(each.name)
        if not domain or domain.signs <= each.signs:
            continue
        if is_claim and domain.signs == NONNEGATIVE and not domain.is_declared:
            continue
        where = f"{each.name} is {DOMAIN_WORDS[each.signs]} in {each.label}"
        if each.name in flags:
            raise BoundcalcError(
                f"{where}, so {domain.why} cannot widen it. Drop {each.name} from {domain.why}, "
                "and use another letter for a symbol of your own."
            )
        notice(f"{domain.ignored(each.name, each.signs)[:-1]}: {where}.")
        found[each.name] = replace(domain, signs=each.signs)
    return {name: domain for name, domain in found.items() if domain.signs != POSITIVE}


def without_idle_zeros(
    found: Mapping[str, Domain], bounds: Sequence[Result], values: Mapping[str, sp.Expr]
) -> dict[str, Domain]:
    """`x >= 0` does not add 0 if a bound has no value there."""
    kept = dict(found)
    for name, domain in found.items():
        if domain.is_declared or domain.signs != NONNEGATIVE or name in values:
            continue
        at_zero = Orthant(((symbol(name, ANY), 0),))
        for bound in bounds:
            try:
                at_zero.put(bound.expr)
            except Undefined:
                notice(f"{domain.ignored(name)[:-1]}: {bound.label} has no value there.")
                del kept[name]
                break
            except Undecided:
                continue
    return kept


def loose(given: Mapping[sp.Symbol, str], positive: set[sp.Symbol]) -> list[str]:
    """Warnings of the sympy symbols that are declared real, which alone changes no domain."""
    names = {x.name for x in positive}
    return [
        f"{Domain(ANY, _SYMPY).ignored(name)} If that is meant, add real={name!r}."
        for x, name in given.items()
        if x.is_real and x.is_nonnegative is x.is_nonpositive is None and name in names
    ]


def in_scope(formula: Any, scope: Scope) -> Any:
    """A formula or relation in the symbols of `scope`."""
    moved = {x.name: y for x in formula.free_symbols if (y := scope.symbol(x.name)) != x}
    return substitute(formula, moved)


def rescoped(result: Result, scope: Scope) -> Result:
    """The result in the symbols of `scope`, where it was stated with others of the same names."""
    single = {key: getattr(result, key) for key in ("expr", "stated", "rate", "failure")}
    several = {key: getattr(result, key) for key in ("assume", "regime", "guards")}
    formulas = [*single.values(), *(part for parts in several.values() for part in parts)]
    symbols = {x for part in formulas if part is not None for x in part.free_symbols}
    if all(x == scope.symbol(x.name) for x in symbols):
        return result
    moved: dict[str, Any] = {k: in_scope(x, scope) for k, x in single.items() if x is not None}
    moved |= {key: tuple(in_scope(x, scope) for x in parts) for key, parts in several.items()}
    choices = {name: in_scope(value, scope) for name, value in result.choices.items()}
    return replace(result, **moved, choices=MappingProxyType(choices))


def on_common_domain(*results: Result) -> list[Result]:
    """Each result, with every symbol in the narrowest domain that any of them gives it."""
    signs: dict[str, Signs] = {}
    for name, x in (item for result in results for item in result.symbols.items()):
        signs[name] = signs.get(name, ANY) & declared_signs(x)
    return [rescoped(result, Scope(signs=signs)) for result in results]
