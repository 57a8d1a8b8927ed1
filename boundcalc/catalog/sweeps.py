"""Several bounds over lists and ranges of values, such as `n=1e3,1e6` and `n=1e2..1e12`."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context
from itertools import islice, product
from typing import Any, NamedTuple, TypeAlias

import sympy as sp

from boundcalc.catalog.formulas import Bound
from boundcalc.catalog.question import Question, ask
from boundcalc.catalog.result import Result, check_value, no_such_symbol
from boundcalc.errors import BoundcalcError, require_type
from boundcalc.expr import Relation
from boundcalc.expr.relation import declared_signs
from boundcalc.limits import MAX_CURVES, MAX_TABLE_ROWS
from boundcalc.syntax import read_formula
from boundcalc.syntax.read.from_python import adopt

Point: TypeAlias = Mapping[str, Result]
Labels: TypeAlias = str | Sequence[str] | None

_MOST_STEPS = 12


@dataclass(frozen=True)
class ValueRange:
    """The values that one symbol takes, as they were given. A range's ends are first and last."""

    items: tuple[Any, ...]
    is_range: bool = False

    @property
    def points(self) -> tuple[sp.Expr, ...]:
        return tuple(read_formula(x) if isinstance(x, str) else adopt(x) for x in self.items)

    def whole(self) -> "ValueRange":
        """For a whole symbol: a range has only whole numbers between its ends."""
        if not self.is_range:
            return self
        low, *inner, high = self.items
        counts = sorted({k for k in map(sp.floor, inner) if low < k < high})
        return ValueRange((low, *counts, high), is_range=True)


def _items(text: str) -> list[str]:
    r"""Split at the commas outside brackets, but not at LaTeX's thin space `\,`."""
    items, depth = [""], 0
    for token in re.findall(r"\\.|.", text, re.DOTALL):
        depth += (token in "([{") - (token in ")]}")
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return items


def _range(name: str, text: str) -> ValueRange:
    """Powers of ten between the ends, or five even steps if the range is too short for those."""
    ends = [read_formula(end) for end in text.split("..") if end.strip()]
    if len(ends) != 2 or not all(end.is_Rational for end in ends) or ends[0] >= ends[1]:
        raise BoundcalcError(
            f"{name}={text} is not a range. Give two numbers, the smaller first, "
            f"as in {name}=1e2..1e12."
        )
    low, high = ends
    if high >= 100 * low > 0:
        first, last = (math.log10(end.p) - math.log10(end.q) for end in ends)
        step = math.ceil((last - first) / _MOST_STEPS)
        inner = [sp.Integer(10) ** k for k in range(math.floor(first), math.ceil(last), step)]
    else:
        steps = (low + (high - low) * k / 4 for k in (1, 2, 3))
        two_digits = Context(prec=2, rounding=ROUND_HALF_EVEN, Emax=MAX_EMAX, Emin=MIN_EMIN)
        inner = [sp.Rational(*two_digits.divide(x.p, x.q).as_integer_ratio()) for x in steps]
        if low.is_Integer and high.is_Integer and high - low >= 4:
            inner = [sp.floor(x) for x in inner]
    return ValueRange((low, *sorted({x for x in inner if low < x < high}), high), is_range=True)


def read_sweep(name: str, value: Any) -> ValueRange | None:
    """The list or range that `value` stands for, or None if it is a single value."""
    if isinstance(value, ValueRange):
        return value
    if isinstance(value, str):
        if ".." in value:
            return _range(name, value)
        items: list[Any] = _items(value)
        if len(items) == 1:
            return None
        if any(re.fullmatch(r"0\d\d", item) for item in items):
            raise BoundcalcError(
                f"In {name}={value} the commas make a list. Write each number without them."
            )
    elif isinstance(value, bytes | Mapping) or getattr(value, "ndim", None) == 0:
        return None
    elif isinstance(value, Iterable):
        items = list(islice(value, MAX_TABLE_ROWS + 1))
    else:
        return None
    if len(items) > MAX_TABLE_ROWS:
        raise BoundcalcError(f"The list for {name} may have at most {MAX_TABLE_ROWS:,} values.")
    if not items or any(isinstance(item, str) and not item.strip() for item in items):
        raise BoundcalcError(f"The list for {name} lacks a value. Write it as in {name}=1e3,1e6.")
    return ValueRange(tuple(items))


class Member(NamedTuple):
    """One bound of a sweep, at one combination of the listed values that it depends on."""

    place: int  # among the bounds
    bound: Result
    point: Point


@dataclass(frozen=True)
class ParameterSweep:
    """`question` has all the bounds, with the single values put in and the swept symbols left."""

    question: Question
    lists: Mapping[str, tuple[Result, ...]]  # The values of each swept symbol.
    ranges: frozenset[str]  # Those that were given as a range.
    stated: tuple[Relation, ...]  # The assumptions that the user added.
    has_vars: bool
    labels: tuple[str, ...] | None  # The user's names for the bounds.

    @classmethod
    def of(
        cls, bounds: Sequence[Bound], given: Mapping[str, Any], names: Labels = None, **options: Any
    ) -> "ParameterSweep":
        sweeps = {name: x for name, value in given.items() if (x := read_sweep(name, value))}
        single = {name: value for name, value in given.items() if name not in sweeps}
        items = [item for sweep in sweeps.values() for item in sweep.items]
        question = ask(bounds, single, extra=items, swept=sweeps, track_confidence=False, **options)
        symbol = question.domains.symbol
        for name, sweep in sweeps.items():
            if sweep.is_range:
                fix = f" To allow that, add --real {name}."
                check_value(name, sweep.items[0], declared_signs(symbol(name)), fix=fix)
        whole = {k: x.whole() for k, x in sweeps.items() if symbol(k) in question.integers}
        if any(sweep != sweeps[name] for name, sweep in whole.items()):
            return cls.of(bounds, {**given, **whole}, names, **options)
        known = {name for result in (*question.bounds, *question.extra) for name in result.symbols}
        if strays := [name for name in sweeps if name not in known]:
            raise no_such_symbol(strays[0], [bound.label for bound in question.bounds], known)
        # The question mixes the user's assumptions with those of the bounds. A bare sum has none.
        bare = sp.Add(*map(symbol, {*known, *single, *(s.name for s in question.constants)}))
        assume, load, same = options.get("assume"), question.catalog, question.domains
        stated = ask([bare], single, assume=assume, load=load, swept=sweeps, domains=same).assume
        read = iter(question.extra)
        return cls(
            question,
            {name: tuple(next(read) for _ in sweep.items) for name, sweep in sweeps.items()},
            frozenset(name for name, sweep in sweeps.items() if sweep.is_range),
            stated,
            options.get("vars") is not None,
            _labels(names, len(bounds)),
        )

    def points(self, leaving: Iterable[str] = ()) -> list[Point]:
        """Every combination of the swept values. The symbol given last changes fastest."""
        names = [name for name in self.lists if name not in leaving]
        if math.prod(len(self.lists[name]) for name in names) > MAX_TABLE_ROWS:
            raise BoundcalcError(
                f"The lists make more than {MAX_TABLE_ROWS:,} combinations. Shorten them."
            )
        rows = product(*(self.lists[name] for name in names))
        return [dict(zip(names, row, strict=True)) for row in rows]

    def options(self, bound: Result, point: Point) -> dict[str, Any]:
        """The options of a question about one bound: only the values and assumptions tied to it."""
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
            "whole": sorted(names & self.question.domains.whole),
        }

    def rate_options(self, bound: Result, point: Point) -> dict[str, Any]:
        """`options` with `vars`. The confidence is tracked only if the user named it."""
        options = self.options(bound, point)
        if self.has_vars:
            present = ask([bound], **options)
            names = {*present.variables, *present.constants, self.question.large}
            return options | {"vars": [s for s in self.question.variables if s in names]}
        own = ask([bound], track_confidence=False, **options)
        return options | ({"vars": own.variables} if own.held and own.large else {})

    def ask(self, bound: Result, point: Point, **more: Any) -> Question:
        return ask([bound], **self.options(bound, point) | more)

    def members(self, axis: sp.Symbol) -> list[Member]:
        """The curves of a figure against `axis`. A bound without listed symbols comes only once."""
        found = {}
        for place, bound in enumerate(self.question.bounds):
            for point in self.points(leaving=[axis.name]):
                own = self.options(bound, point)["values"]
                found[place, *own.values()] = Member(place, bound, own)
        if len(found) > MAX_CURVES:
            raise BoundcalcError(f"A figure holds at most {MAX_CURVES} curves, not {len(found)}.")
        return list(found.values())


def _names(symbols: Iterable[sp.Symbol]) -> set[str]:
    return {each.name for each in symbols}


def _labels(given: Labels, count: int) -> tuple[str, ...] | None:
    if given is None:
        return None
    require_type("names", given, str | list | tuple, "a text for each bound")
    names = (
        [x.strip() for x in given.split(",")] if isinstance(given, str) else list(map(str, given))
    )
    if len(names) != count:
        raise BoundcalcError(
            f"--names takes one name for each bound, between commas: {count}, not {len(names)}."
        )
    return tuple(names)
