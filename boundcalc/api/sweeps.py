"""Lists and ranges of values: `n=1e3,1e6,1e9` and `n=1e2..1e12`."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.limits import MAX_TABLE_ROWS
from boundcalc.report.numbers import rounded
from boundcalc.syntax import read_formula
from boundcalc.syntax.read.from_python import adopt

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
    if len(ends) != 2 or not all(end.is_Rational for end in ends) or not 0 <= ends[0] < ends[1]:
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
        inner = [sp.Rational(*rounded(Fraction(x.p, x.q), 2).as_integer_ratio()) for x in steps]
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
