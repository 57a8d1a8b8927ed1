"""Several bounds over lists of values: what a table and a figure are made from."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from string import ascii_lowercase
from typing import Any, TypeAlias

import sympy as sp

from boundcalc.api.answer import UNDECIDED
from boundcalc.api.consistency import refuse_contradiction
from boundcalc.api.inputs import Bound, ask
from boundcalc.api.numeric import formula_of, shown_value
from boundcalc.api.sweeps import read_sweep
from boundcalc.catalog import Question, Result
from boundcalc.catalog.derivation import no_such_symbol
from boundcalc.errors import BoundcalcError, Undecided, require_type
from boundcalc.expr import Relation, symbol
from boundcalc.limits import MAX_TABLE_ROWS
from boundcalc.report.document import Inline, Styled, joined
from boundcalc.report.wrapping import plain

Point: TypeAlias = Mapping[str, Result]
Labels: TypeAlias = str | Sequence[str] | None

_LONGEST_HEADER = 22  # characters


@dataclass(frozen=True)
class ValueGrid:
    """`question` has all the bounds, with the single values put in and the swept symbols left."""

    question: Question
    sweeps: Mapping[str, tuple[Result, ...]]
    ranges: frozenset[str]
    stated: tuple[Relation, ...]  # The assumptions that the user added.
    has_vars: bool
    names: tuple[Inline, ...]

    @classmethod
    def of(
        cls, bounds: Sequence[Bound], given: Mapping[str, Any], names: Labels = None, **options: Any
    ) -> "ValueGrid":
        sweeps = {name: x for name, value in given.items() if (x := read_sweep(name, value))}
        single = {name: value for name, value in given.items() if name not in sweeps}
        items = [item for sweep in sweeps.values() for item in sweep.items]
        question = ask(bounds, single, extra=items, swept=sweeps, track_confidence=False, **options)
        whole = {k: x.whole() for k, x in sweeps.items() if symbol(k) in question.integers}
        if any(sweep != sweeps[name] for name, sweep in whole.items()):
            return cls.of(bounds, {**given, **whole}, names, **options)
        known = {name for result in (*question.bounds, *question.extra) for name in result.symbols}
        if strays := [name for name in sweeps if name not in known]:
            raise no_such_symbol(strays[0], [bound.label for bound in question.bounds], known)
        # The question mixes the user's assumptions with those of the bounds. A bare sum has none.
        bare = sp.Add(*map(symbol, {*known, *single, *(s.name for s in question.constants)}))
        assume, load = options.get("assume"), question.catalog
        stated = ask([bare], single, assume=assume, load=load, swept=sweeps).assume
        if stated:
            refuse_contradiction(question)
        read = iter(question.extra)
        return cls(
            question,
            {name: tuple(next(read) for _ in sweep.items) for name, sweep in sweeps.items()},
            frozenset(name for name, sweep in sweeps.items() if sweep.is_range),
            stated,
            options.get("vars") is not None,
            tuple(names_of(question.originals, names)),
        )

    def points(self, leaving: Iterable[str] = ()) -> list[Point]:
        """Every combination of the swept values. The symbol given last changes fastest."""
        names = [name for name in self.sweeps if name not in leaving]
        if math.prod(len(self.sweeps[name]) for name in names) > MAX_TABLE_ROWS:
            raise BoundcalcError(
                f"The lists make more than {MAX_TABLE_ROWS:,} combinations. Shorten them."
            )
        rows = product(*(self.sweeps[name] for name in names))
        return [dict(zip(names, row, strict=True)) for row in rows]

    def options(self, bound: Result, point: Point) -> dict[str, Any]:
        """The options that ask about one bound at one point, less what concerns the others."""
        ties = {relation: _names(relation.free_symbols) for relation in self.stated}
        names, more = set[str](), set(bound.symbols)
        while more:
            names |= more
            reached = [
                *(point[x].symbols for x in more & point.keys()),
                *filter(more.intersection, ties.values()),
            ]
            more = names.union(*reached) - names
        return {
            "values": {name: value for name, value in point.items() if name in names},
            "assume": [relation for relation, tied in ties.items() if tied & names],
            "load": self.question.catalog,
        }

    def rate_options(self, bound: Result, point: Point) -> dict[str, Any]:
        """The same with the variables, among which is the confidence only if the user said so."""
        options = self.options(bound, point)
        if self.has_vars:
            present = ask([bound], **options)
            names = {*present.variables, *present.constants, self.question.large}
            return options | {"vars": [s for s in self.question.variables if s in names]}
        own = ask([bound], track_confidence=False, **options)
        return options | ({"vars": own.variables} if own.held and own.large else {})

    def ask(self, bound: Result, point: Point, **more: Any) -> Question:
        return ask([bound], **self.options(bound, point) | more)

    def headers(self) -> tuple[list[Inline], Inline]:
        """Names that fit above columns, and a note on the letters that stand for long ones."""
        headers, key = list(self.names), []
        for index, (name, letter) in enumerate(zip(self.names, ascii_lowercase, strict=False)):
            if len(plain(name)) > _LONGEST_HEADER and not isinstance(name, str):
                headers[index] = f"({letter})"
                key.append((f"({letter}) is ", name))
        return headers, ("Here ", joined(key, "; "), ".") if key else ""

    def given(self) -> list[Inline]:
        """The single values and the user's assumptions."""
        return [*(equation(*pair) for pair in self.question.values.items()), *self.stated]


def _names(symbols: Iterable[sp.Symbol]) -> set[str]:
    return {each.name for each in symbols}


def settled(answer: Any) -> Any:
    """Without this answer there is no table or figure."""
    if answer.exit_status == UNDECIDED:
        raise Undecided(answer.reason)
    return answer


def number(value: sp.Expr) -> Inline:
    """As short as it can be written exactly: 10⁶, 0.05, 1/3."""
    shown = shown_value(value)
    is_round = isinstance(shown, int) and len(str(shown).rstrip("0")) <= 2
    return Decimal(shown).normalize() if is_round else shown


def equation(name: str, value: sp.Expr) -> Inline:
    return Relation(symbol(name), "==", value)


def names_of(originals: Sequence[Result], given: Labels) -> list[Inline]:
    """The names that the user gave. Otherwise a result goes by its id, and a formula by itself."""
    if given is None:
        return [
            Styled(x.label, "code") if x.id or x.derivation else formula_of(x) for x in originals
        ]
    require_type("names", given, str | list | tuple, "a text for each bound")
    names = (
        [x.strip() for x in given.split(",")] if isinstance(given, str) else list(map(str, given))
    )
    if len(names) != len(originals):
        raise BoundcalcError(
            f"--names takes one name for each bound, between commas: {len(originals)}, "
            f"not {len(names)}."
        )
    return list(names)
