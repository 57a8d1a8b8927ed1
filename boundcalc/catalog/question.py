"""From what the user gave to a question that an engine can take: names checked, values put in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from types import MappingProxyType
from typing import Any, TypeAlias

import sympy as sp

from boundcalc.catalog import roles
from boundcalc.catalog.formulas import (
    Bound,
    as_derivation,
    as_result,
    as_values,
    declaring,
    from_reading,
    named,
    scope_of,
    still_open,
    verdict,
    with_values,
)
from boundcalc.catalog.library import Catalog, Loadable, catalog_of
from boundcalc.catalog.library import load as load_files
from boundcalc.catalog.result import Derivation, Result, check_value, no_such_symbol
from boundcalc.catalog.roles import Declaration
from boundcalc.errors import BoundcalcError, did_you_mean
from boundcalc.expr import Relation, symbol
from boundcalc.expr.relation import ANY, NONNEGATIVE, Signs
from boundcalc.facts.symbol_domains import Domains, Stated, domains_of, overlooked, partial_parts
from boundcalc.notices import notice
from boundcalc.syntax import Scope, names, read_name, to_ascii
from boundcalc.syntax.read.reader import Definition, definition, read_links, relation

# An assumption as it was typed.
_Typed: TypeAlias = tuple[Derivation, str, Derivation]


@dataclass(frozen=True)
class Question:
    """`bounds` and `extra` have the values put in; `originals` are the bounds as they were given.

    `variables` has the `large` one first. `constants` are all the other symbols, among them the
    confidence that is `held` fixed. `typed_values` and `typed_assume` are the user's own, with
    nothing put in.
    """

    bounds: tuple[Result, ...]
    originals: tuple[Result, ...]
    extra: tuple[Result, ...]
    values: Mapping[str, sp.Expr]
    assume: tuple[Relation, ...]
    regime: tuple[Relation, ...]
    variables: tuple[sp.Symbol, ...]
    large: sp.Symbol | None
    constants: tuple[sp.Symbol, ...]
    held: tuple[sp.Symbol, ...]
    integers: frozenset[sp.Symbol]
    over: tuple[sp.Symbol, ...]
    catalog: Catalog
    domains: Domains
    typed_values: Mapping[str, Result]
    typed_assume: tuple[_Typed, ...]


def pose(
    bounds: Sequence[Bound],
    *,
    values: Mapping[Any, Any] | None = None,
    assume: Any = (),
    vars: Any = None,
    real: Any = None,
    nonnegative: Any = None,
    whole: Any = None,
    over: Any = (),
    catalog: Catalog | None = None,
    track_confidence: bool = True,
    extra: Sequence[Bound] = (),
    swept: Iterable[str] = (),
) -> Question:
    """`extra` are further formulas of the question, such as a target, that share its symbols.

    `swept` are symbols that will be given their values later.
    """
    given = named(values)
    chosen, parameters = None if vars is None else symbol_names(vars), symbol_names(over)
    if isinstance(vars, str) and not chosen:
        raise BoundcalcError("--vars names no symbol. Write it as in --vars n,gamma.")
    catalog = catalog_of([*bounds, *given.values()], catalog)
    assumptions = listed(assume)
    pasted = [definition(bound) if isinstance(bound, str) else None for bound in bounds]
    texts = [found.formula if found else bound for found, bound in zip(pasted, bounds, strict=True)]
    inputs = [*texts, *extra, *given.values(), *assumptions]
    scope = scope_of(catalog, inputs, {*given, *(chosen or ()), *parameters, *swept})
    scope = replace(scope, signs=declared_domains(real, nonnegative))
    originals = [as_result(text, catalog, scope) for text in texts]
    _check_definitions(pasted, originals)
    scope = declaring(scope, (name for result in originals for name in result.symbols))
    written = as_values(given, catalog, scope)
    typed, cited, verbatim = _assumptions(assumptions, catalog, scope)
    stated = [r for each in typed for r in (each.relation, *each.cancelled)]
    sources = [*originals, *(as_result(formula, catalog, scope) for formula in extra), *cited]
    labels = [result.label for result in originals]
    _check_names(labels, sources, written, stated, chosen or ())

    declared = roles.merged(result.declared for result in [*sources, *written.values()])
    resolved = _resolved(written, declared, catalog)
    exprs = {name: value.expr for name, value in resolved.items()}
    own = still_open(stated, exprs)
    placed = [with_values(result, resolved, catalog) for result in sources]
    _check_parameters(parameters, originals, placed[: len(bounds)], given)

    inherited = [r for result in placed for r in result.assume]
    conditions = _distinct([*inherited, *own])
    regime = _distinct(r for result in placed for r in result.regime if r not in conditions)
    table = _declarations(placed, own, declared, catalog.symbols if declared else {})
    held = [n for n in table if table[n].role == roles.CONFIDENCE and not track_confidence]
    if chosen is None:
        tracked = [name for name in roles.tracked(table) if name not in held]
        first = [name for name in tracked if name in roles.SIZES and name not in parameters][:1]
    else:
        tracked = [name for name in chosen if name not in given]
        first = [name for name in chosen[:1] if name not in given]
    tracked = list(dict.fromkeys([*first, *tracked, *parameters]))
    unvalued = {symbol(name) for name in table if name not in swept}
    domains = _domains(typed, inputs, originals, exprs, unvalued, inherited)
    implied = tuple(r for r in (*inherited, *own) if r not in conditions)
    counts = symbol_names(whole or ())
    return Question(
        bounds=tuple(placed[: len(bounds)]),
        originals=tuple(originals),
        extra=tuple(placed[len(bounds) : len(bounds) + len(extra)]),
        values=MappingProxyType(exprs),
        assume=conditions,
        regime=regime,
        variables=tuple(map(scope.symbol, tracked)),
        large=scope.symbol(first[0]) if first else None,
        constants=tuple(scope.symbol(name) for name in table if name not in tracked),
        held=tuple(scope.symbol(name) for name in held if name not in tracked),
        integers=frozenset(scope.symbol(x) for x in table if table[x].integer or x in counts),
        over=tuple(map(scope.symbol, parameters)),
        catalog=catalog,
        domains=replace(domains, implied=implied),
        typed_values=MappingProxyType(written),
        typed_assume=tuple(verbatim),
    )


def ask(
    bounds: Sequence[Bound],
    symbols: Mapping[Any, Any] | None = None,
    *,
    values: Mapping[Any, Any] | None = None,
    load: Loadable = (),
    over: Any = (),
    **options: Any,
) -> Question:
    """`pose` for a public function: `symbols` are its keywords. Warnings are given as notices."""
    given, over = named(values, symbols), () if over is None else over
    question = pose(bounds, values=given, over=over, catalog=load_files(load), **options)
    notice(*question.domains.warnings)
    return question


def _domains(
    typed: Sequence[Stated],
    inputs: Iterable[object],
    bounds: Iterable[Result],
    values: Mapping[str, sp.Expr],
    unvalued: set[sp.Symbol],
    inherited: Iterable[Relation],
) -> Domains:
    foreign = {x for item in inputs if isinstance(item, sp.Basic) for x in item.free_symbols}
    # A symbol that stands for a formula was still read as positive.
    replaced = {symbol(name) for name, value in values.items() if not value.is_number}
    stated = [*typed, *(each.at(values) for each in typed if values)]
    found = domains_of(stated, unvalued | replaced, foreign, inherited)
    zero = {x: why for x, why in found.zero.items() if x in unvalued}
    notice(*overlooked(typed, foreign, unvalued - {*found.negative, *zero}))
    formulas = [*(bound.expr for bound in bounds), *(x for each in typed for x in each.parts)]
    return Domains(found.negative, zero, needed=partial_parts(formulas, values) if zero else ())


def declared_domains(real: Any, nonnegative: Any) -> dict[str, Signs]:
    """The signs of the symbols that these options name."""
    found = dict.fromkeys(symbol_names(nonnegative or ()), NONNEGATIVE)
    return found | dict.fromkeys(symbol_names(real or ()), ANY)


def listed(assume: Any) -> list[Any]:
    is_list = isinstance(assume, Iterable) and not isinstance(assume, str)
    return list(assume) if is_list else [] if assume is None else [assume]


def _check_definitions(pasted: Sequence[Definition | None], bounds: Sequence[Result]) -> None:
    """`m = …` names a bound only if m is not a symbol of the bounds."""
    for found, own in zip(pasted, bounds, strict=True):
        if found and found.name in own.symbols:
            raise BoundcalcError(
                f"{found.name} stands on both sides, so this is a relation and not a formula with "
                "its name. Give only the side that is the bound."
            )
        if found and found.may_be_value and any(found.name in each.symbols for each in bounds):
            raise BoundcalcError(
                f"{found.name}={own.label} gives a symbol its value, and is not a bound. "
                "Give one more bound."
            )
        if found and found.looks_like_value:
            hint = did_you_mean(found.name, {name for each in bounds for name in each.symbols})
            notice(
                f"{found.name}={own.label} was read as a bound with its name, not as a value.{hint}"
            )


def _distinct(relations: Iterable[Relation]) -> tuple[Relation, ...]:
    return tuple(found for found in dict.fromkeys(relations) if verdict(found) is not True)


def symbol_names(given: Any) -> list[str]:
    """The names in "n,gamma", or in a list of names or sympy symbols."""
    if isinstance(given, str):
        return list(dict.fromkeys(map(read_name, given.replace(",", " ").split())))
    if isinstance(given, sp.Symbol):
        return [read_name(given.name)]
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise BoundcalcError(f"Symbols are named as in 'n,gamma', not as {given!r}.")
    return list(dict.fromkeys(name for item in given for name in symbol_names(item)))


def _assumptions(
    given: Iterable[Any], catalog: Catalog, scope: Scope
) -> tuple[list[Stated], list[Result], list[_Typed]]:
    """The user's assumptions, those sides of them that use results, and each as it was typed."""
    stated: list[Stated] = []
    sides: list[Result] = []
    typed: list[_Typed] = []
    for item in given:
        if isinstance(item, Relation):
            stated.append(Stated(item, to_ascii(item)))
            typed.append((Derivation(item.left), item.op, Derivation(item.right)))
        elif isinstance(item, str):
            for link in read_links(item, scope):
                pair = [from_reading(side, catalog) for side in (link.left, link.right)]
                stated.append(Stated.of_link(link, relation(link, pair[0].expr, pair[1].expr)))
                sides += [side for side in pair if side.declared]
                first, second = map(as_derivation, pair if link.op == link.typed_op else pair[::-1])
                typed.append((first, link.typed_op, second))
        elif item is not sp.true:  # sympy settles n > 0 by itself.
            for each in item.args if isinstance(item, sp.And) else [item]:
                stated.append(Stated.of_sympy(each))
                typed.append((Derivation(each.lhs), each.rel_op, Derivation(each.rhs)))
    return stated, sides, typed


def _names(*parts: Relation | sp.Expr) -> set[str]:
    return {s.name for part in parts for s in part.free_symbols}


def _check_names(
    labels: list[str],
    sources: Sequence[Result],
    values: Mapping[str, Result],
    assumed: Sequence[Relation],
    chosen: Sequence[str],
) -> None:
    """Refuse a name as misspelt unless values or assumptions connect it to a bound."""
    own = {name for result in sources for name in result.symbols}
    ties = list(map(_names, assumed))
    known, more = set(), set(own)
    while more:
        known |= more
        through_values = (values[name].symbols for name in more & values.keys())
        more = set[str]().union(*through_values, *(tie for tie in ties if tie & more)) - known
    for name in [*values, *sorted(_names(*assumed)), *(n for n in chosen if n not in roles.SIZES)]:
        stem = names.parts(name).stem
        is_word = len(stem) > 2 and stem not in names.GREEK and name not in own
        if name not in known or (is_word and any(names.nearly(name, each) for each in own)):
            raise no_such_symbol(name, labels, own)


def _resolved(
    values: Mapping[str, Result], declared: Mapping[str, Declaration], catalog: Catalog
) -> dict[str, Result]:
    """Each value with the others put into it."""
    graph = {name: values.keys() & value.symbols.keys() for name, value in values.items()}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        steps = ", ".join(f"{name}={values[name].label}" for name in circle[:-1])
        raise BoundcalcError(
            f"The values are defined in a circle: {steps}. Give {circle[0]} a value that does not "
            "lead back to it."
        ) from None
    done: dict[str, Result] = {}
    for name in order:
        check_value(name, values[name].expr, declared.get(name))
        done[name] = with_values(values[name], done, catalog)
        check_value(name, done[name].expr)
    return {name: done[name] for name in values}


def _check_parameters(
    parameters: Sequence[str],
    originals: Sequence[Result],
    bounds: Sequence[Result],
    given: Mapping[str, Any],
) -> None:
    labels = [result.label for result in originals]
    before, present = (_names(*(result.expr for result in each)) for each in (originals, bounds))
    for name in parameters:
        if name in given:
            raise BoundcalcError(f"{name} is what is sought, so it cannot be given a value too.")
        if name in before - present:
            raise BoundcalcError(
                f"With these values {' and '.join(labels)} no longer depends on {name}. "
                "Give other values, or seek another symbol."
            )
        if name not in present:
            raise no_such_symbol(name, labels, present)


def _declarations(
    results: Sequence[Result],
    assumed: Sequence[Relation],
    declared: Mapping[str, Declaration],
    file_symbols: Mapping[str, Declaration],
) -> dict[str, Declaration]:
    """A role for every symbol that is left."""
    conditions = [r for result in results for r in (*result.assume, *result.regime)]
    exprs = [result.expr for result in results]
    table = roles.completed(sorted(_names(*exprs, *conditions)), exprs, declared, file_symbols)
    # A symbol that only an assumption has is tracked if it limits something that is.
    variables = set(roles.tracked(table))
    limiting = [r for r in assumed if _names(r) & variables]
    sides = [side for r in limiting for side in (r.left, r.right)]
    rest = roles.completed(sorted(_names(*assumed) - table.keys()), sides, declared, file_symbols)
    for name, found in rest.items():
        table[name] = found if name in _names(*sides) else replace(found, role=roles.CONSTANT)
    return table
