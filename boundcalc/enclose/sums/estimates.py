"""The sum, the product or the integral of a term over one piece of its range."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol, TypeAlias

from mpmath.libmp import finf, fninf

from boundcalc.enclose.arithmetic import (
    EVERYTHING,
    ONE,
    ZERO,
    Arithmetic,
    Diverges,
    Undefined,
    Value,
    is_bounded,
    signs,
)
from boundcalc.enclose.program import Program
from boundcalc.enclose.sums.models import Models, Stretch
from boundcalc.enclose.sums.polynomials import NoModel

Place: TypeAlias = Fraction | float  # Only ±∞ is a float.

_GUARD_BITS = 32
_MODEL_COST = 8  # The unit of work is one run of the term on intervals.
_TAIL_COST = 60


class End(NamedTuple):
    """The index is side·t for t ≥ start, or with a `pole`, pole + side/t."""

    side: int
    start: Fraction
    pole: Fraction | None = None


class TermOverRange(Protocol):
    """What the pieces need of a sum, a product or an integral."""

    term: Program
    alternating: Program | None  # If signs (−1)ᵗ are in the term: with its parity in them.
    index: str
    is_discrete: bool
    is_product: bool

    def tail(self, values: Mapping[str, Value], end: End, bits: int) -> Value | None:
        """Its value over `end`, or None. Raises Diverges if it has none there."""


def parity_name(index: str) -> str:
    """The symbol for the index modulo 2."""
    return f"{index}#parity"


class Work:
    """What is left for one enclosure, with all that is nested in it."""

    def __init__(self, left: int, is_nested: bool) -> None:
        self.left, self.is_nested = left, is_nested


class InsideTerm(Arithmetic):
    """The arithmetic of a term. A sum in that term takes its aim and its work from here."""

    def __init__(self, precision: int, task: "RangeTask") -> None:
        super().__init__(precision)
        self.task = task

    def binding(self, *operands: Any) -> Value:
        try:
            return super().binding(*operands)
        except Diverges:  # The outer sum may be infinite too, but perhaps with the other sign.
            self.partial = True
            return EVERYTHING


class Estimate(NamedTuple):
    """The `value` over a piece, and a range that holds each term."""

    value: Value
    terms: Value
    partial: bool = False


@dataclass(frozen=True)
class RangeTask:
    """A summand with `values` for its parameters, wanted to about so many `bits`.

    A piece runs from `start` to `end`. That of a sum or a product leaves `end` out.
    """

    summand: TermOverRange
    values: tuple[tuple[str, Value], ...]
    bits: int
    precision: int
    work: Work = field(compare=False)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.summand, self.values, self.bits, self.precision))

    def run(self, a: Arithmetic, index: Value, constants: list[Any] | None = None) -> Value:
        self.work.left -= 1
        found: Value = self.summand.term.run(a, self.inputs(a, index), constants)
        return found

    def inputs(self, a: Arithmetic, index: Any, parity: int | None = None) -> dict[str, Any]:
        found = {**{name: a.rounded(x) for name, x in self.values}, self.summand.index: index}
        return found if parity is None else {**found, parity_name(self.summand.index): parity * ONE}

    def adder(self) -> Arithmetic:
        """The arithmetic in which the pieces are put together."""
        return Arithmetic(self.precision + _GUARD_BITS)

    def arithmetic(self, start: Place, end: Place, least: int) -> Arithmetic:
        """With more bits for a piece that is far out, or narrow for its place."""
        far = max(abs(x) for x in (start, end, ONE) if isinstance(x, Fraction))
        extra = int(far / min(1, length(start, end))).bit_length() if start or end > 1 else 0
        return InsideTerm(least + _GUARD_BITS * (1 + extra // _GUARD_BITS), self)

    def without_value(self, error: Undefined, start: Place, end: Place) -> Undefined:
        name = self.summand.index.partition("#")[0]
        if self.summand.is_discrete:
            return Undefined(
                f"at {name} = {_text(end - 1 if start == -math.inf else start)} {error}"
            )
        return Undefined(f"for {name} from {_text(start)} to {_text(end)} {error}")


def _text(x: Place) -> str:
    is_short = isinstance(x, float) or max(abs(x.numerator), x.denominator) < 10**30
    return str(x) if is_short else "a far-off place"


def length(start: Place, end: Place) -> Place:
    return end - start if isinstance(start, Fraction) and isinstance(end, Fraction) else math.inf


def value_of(x: Place) -> Value:
    return x if isinstance(x, Fraction) else (finf, finf) if x > 0 else (fninf, fninf)


def repeated(a: Arithmetic, terms: Value, count: Place, is_product: bool) -> Value:
    """What `count` terms in that range add or multiply up to. An infinite count is any number."""
    if isinstance(count, float):
        times = a.span(ONE, value_of(count))
        if not is_product:
            return a.multiply(terms, times)
        size = Arithmetic(a.precision).real_power(a.absolute(terms), times)
        return size if signs(terms)[0] >= 0 else a.hull(size, a.negate(size))
    if not is_product:
        return a.multiply(terms, count)
    if signs(terms)[0] < 0 < signs(terms)[1] and count > 1:
        size = a.power(a.absolute(terms), count)
        return a.hull(size, a.negate(size))
    return a.power(terms, count)


def by_range(task: RangeTask, start: Place, end: Place) -> Estimate:
    """From the range of the term. Raises Undefined if it has no value anywhere on the piece."""
    summand, a = task.summand, task.arithmetic(start, end, task.precision)
    index = a.hull(value_of(start), value_of(end - summand.is_discrete))
    if summand.alternating and length(start, end) > 1:
        task.work.left -= 2
        try:
            found = [summand.alternating.run(a, task.inputs(a, index, r)) for r in (0, 1)]
        except Undefined:  # A smaller piece will show where.
            return Estimate(EVERYTHING, EVERYTHING, partial=True)
        if isinstance(start, float) or isinstance(end, float):
            terms = a.hull(*found)
            return Estimate(repeated(a, terms, math.inf, summand.is_product), terms, a.partial)
        counts = (length(*_halved(start, end, r)) for r in (0, 1))
        values = (repeated(a, x, n, summand.is_product) for x, n in zip(found, counts, strict=True))
        join = a.multiply if summand.is_product else a.add
        return Estimate(join(*values), a.hull(*found), a.partial)
    try:
        terms = task.run(a, index)
    except Undefined as error:
        raise task.without_value(error, start, end) from None
    value = repeated(a, terms, length(start, end), summand.is_product)
    return Estimate(value, terms, a.partial or not (summand.is_discrete or is_bounded(terms)))


def _halved(start: Fraction, end: Fraction, parity: int) -> tuple[Fraction, Fraction]:
    """The piece of the j for which 2j + parity is in this one."""
    return Fraction((start - parity + 1) // 2), Fraction((end - parity + 1) // 2)


@lru_cache(maxsize=1 << 12)
def by_terms(task: RangeTask, start: Fraction, end: Fraction) -> Estimate:
    """Term by term, and so exact where they are rational."""
    a, is_product = task.arithmetic(start, end, task.precision), task.summand.is_product
    total: Value = ONE if is_product else ZERO
    found: list[Value] = []
    try:
        constants = task.summand.term.constants(a)
        for k in range(int(start), int(end)):
            found.append(task.run(a, Fraction(k), constants))
    except Undefined as error:
        raise task.without_value(error, start + len(found), end) from None
    terms = found[0]
    for term in found:
        total, terms = (a.multiply if is_product else a.add)(total, term), a.hull(terms, term)
    return Estimate(total, terms, a.partial)


@lru_cache(maxsize=1 << 12)
def by_model(task: RangeTask, start: Fraction, end: Fraction) -> Estimate | None:
    if not (alternating := task.summand.alternating):
        return _by_model(task, task.summand.term, start, end)
    even, odd = (_by_model(task, alternating, start, end, r) for r in (0, 1))
    if even is None or odd is None:
        return None
    a = task.arithmetic(start, end, task.bits)
    join = a.multiply if task.summand.is_product else a.add
    return Estimate(join(even.value, odd.value), a.hull(even.terms, odd.terms))


def _by_model(
    task: RangeTask, program: Program, start: Fraction, end: Fraction, parity: int | None = None
) -> Estimate | None:
    """With a `parity` r, only over the indices 2j + r."""
    summand, a = task.summand, task.arithmetic(start, end, task.bits)
    task.work.left -= _MODEL_COST
    if parity is not None:
        start, end = _halved(start, end, parity)
    # A power of the index gains log₂ 3 bits from each order, on a piece from k to 2k.
    order = 4 + 2 * task.bits // 3
    models = Models(a, order, Stretch(start, end - summand.is_discrete, summand.is_discrete))
    try:
        index = models.index
        if parity is not None:
            index = models.add(models.multiply(2 * ONE, index), Fraction(parity))
        term = models.run(program, task.inputs(a, index, parity))
        if not summand.is_product:
            return Estimate(models.total(term.model), term.range)
        if signs(term.range) not in ((1, 1), (-1, -1)):
            return None
        size = a.exp(models.total(models.log_size(term)))
    except (NoModel, Undefined):
        return None
    is_negative = signs(term.range)[0] < 0 and (end - start) % 2
    return Estimate(a.negate(size) if is_negative else size, term.range)


def by_expansion(task: RangeTask, end: End) -> Value | None:
    task.work.left -= _TAIL_COST
    return task.summand.tail(dict(task.values), end, task.bits)
