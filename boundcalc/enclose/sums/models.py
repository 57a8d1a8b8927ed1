"""Taylor models of a term on a piece of its range, as a kind of number for compiled formulas."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from mpmath.libmp import mpf_le

from boundcalc.enclose.arithmetic import ONE, ZERO, Arithmetic, Ends, Undefined, Value, signs
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.program import Program
from boundcalc.enclose.sums.polynomials import ModelRing, NoModel, TaylorModel

Line: TypeAlias = tuple[Fraction, Fraction]

_FEW_FACTORS = 64


@dataclass(slots=True)
class Modelled:
    """A function of the index t on a piece. If it has a `line` (a, b), it is a·t + b.

    A steep one keeps a model of its `log`, since a product such as xᵗ/t! may be flat again.
    """

    model: TaylorModel
    range: Value
    line: Line | None = None
    log: TaylorModel | None = None


class Stretch(NamedTuple):
    """The numbers from `first` to `last`, or with `is_discrete` the whole ones."""

    first: Fraction
    last: Fraction
    is_discrete: bool

    @property
    def radius(self) -> Fraction:
        return (self.last - self.first) / 2


class Models:
    """Each step is done on intervals and on models, and the one corrects the other.

    Where there is no model, as across a corner, the interval stands in for it. NoModel is raised
    if the term may lack a value somewhere.
    """

    def __init__(self, arithmetic: Arithmetic, order: int, stretch: Stretch) -> None:
        self.ring = ModelRing(arithmetic, order)
        self._a, self._order, self._stretch = arithmetic, order, stretch
        line = self.ring.line(stretch.first + stretch.radius, stretch.radius)
        self.index = Modelled(line, arithmetic.span(stretch.first, stretch.last), (ONE, ZERO))

    def run(self, program: Program, values: Mapping[str, Any]) -> Modelled:
        found = self._lift(program.run(self, values))
        if self._a.partial:
            raise NoModel
        return found

    def total(self, x: TaylorModel) -> Value:
        """The sum or the integral over the piece."""
        ring, (_, _, is_discrete) = self.ring, self._stretch
        before = ring.at(ring.accumulated(x, self._stretch.radius, is_discrete), 1)
        return self._a.add(before, ring.at(x, 1)) if is_discrete else before

    def log_size(self, x: Modelled) -> TaylorModel:
        """log |x|"""
        return self._log(x) if _is_positive(x) else self.ring.log(x.model.negated())

    def __getattr__(self, operation: str) -> Callable[..., Any]:
        if operation.startswith("_"):
            raise AttributeError(operation)
        return partial(self._step, operation)

    def _step(self, operation: str, *args: Any) -> Any:
        a = self._a
        span = getattr(a, operation)(*map(_range, args))
        if a.partial:
            raise NoModel
        if not any(isinstance(x, Modelled) for x in args) or not isinstance(span, tuple):
            return span
        ring, model, log = self.ring, None, None
        with suppress(NoModel):
            if operation == "function":
                found = self._function(*args)
                model, log = found.model, found.log
            elif (log := self._logarithm(operation, args)) is None:
                model = getattr(self, "_" + operation)(*args)
            else:
                model = ring.exp(log)
        span = span if log is None else _common(span, a.ends(a.exp(ring.range(log))))
        span = span if model is None else _common(span, ring.range(model))
        flat = ring.constant(span)
        if model is None or _error_bits(model) > _error_bits(flat):
            model = flat
        is_steep = log is not None and log.radius.bit_length() + log.shift > 1
        return Modelled(model, span, self._line(operation, args), log if is_steep else None)

    def _logarithm(self, operation: str, args: tuple[Any, ...]) -> TaylorModel | None:
        """Of the result, if that is best found through it."""
        is_steep = any(isinstance(x, Modelled) and x.log for x in args)
        match operation, args:
            case "exp", [x]:
                return self._model(x)
            case "power", [_, p] if p.denominator == 1 and abs(p) <= _FEW_FACTORS and not is_steep:
                return None
            case "power" | "real_power", [x, y]:
                return self.ring.multiply(self._model(y), self._log(x))
            case "multiply" | "divide", [x, y] if is_steep and all(map(_is_positive, args)):
                last = self._log(y)
                return self.ring.add(
                    self._log(x), last.negated() if operation == "divide" else last
                )
        return None

    def _line(self, operation: str, args: tuple[Any, ...]) -> Line | None:
        lines = [
            x.line if isinstance(x, Modelled) else (ZERO, x) if isinstance(x, Fraction) else None
            for x in args
        ]
        match operation, lines:
            case "add", [(a, b), (c, d)]:
                return a + c, b + d
            case "multiply", [(a, b), (c, d)] if not (a and c):
                return a * d + b * c, b * d
            case "divide", [(a, b), (0, d)]:
                return a / d, b / d
            case "ceiling" | "floor", [(a, b)] if self._stretch.is_discrete and a.denominator == 1:
                return a, Fraction(math.floor(b) if operation == "floor" else math.ceil(b))
        return None

    def _lift(self, x: Any) -> Modelled:
        if isinstance(x, Modelled):
            return x
        return Modelled(self.ring.constant(x), x, (ZERO, x) if isinstance(x, Fraction) else None)

    def _model(self, x: Any) -> TaylorModel:
        return self._lift(x).model

    def _add(self, x: Any, y: Any) -> TaylorModel:
        return self.ring.add(self._model(x), self._model(y))

    def _multiply(self, x: Any, y: Any) -> TaylorModel:
        return self.ring.multiply(self._model(x), self._model(y))

    def _divide(self, x: Any, y: Any) -> TaylorModel:
        return self.ring.multiply(self._model(x), self.ring.reciprocal(self._model(y)))

    def _power(self, x: Modelled, p: Fraction) -> TaylorModel:
        return self.ring.power(self.ring.reciprocal(x.model) if p < 0 else x.model, abs(int(p)))

    def _log(self, x: Any) -> TaylorModel:
        if not isinstance(x, Modelled) and _is_positive(x):
            return self.ring.constant(self._a.log(x))
        return self._lift(x).log or self.ring.log(self._model(x))

    def _log_base(self, x: Any, base: Any) -> TaylorModel:
        return self.ring.multiply(self._log(x), self.ring.reciprocal(self._log(base)))

    def _ceiling(self, x: Modelled) -> TaylorModel:
        return self._rounded(x, self._line("ceiling", (x,)), ONE)

    def _floor(self, x: Modelled) -> TaylorModel:
        return self._rounded(x, self._line("floor", (x,)), -ONE)

    def _rounded(self, x: Modelled, line: Line | None, most: Fraction) -> TaylorModel:
        return self._add(x, line[1] - x.line[1] if line and x.line else self._a.hull(ZERO, most))

    def _absolute(self, x: Modelled) -> TaylorModel:
        low, high = signs(x.range)
        if low < 0 < high:
            raise NoModel
        return x.model if low >= 0 else x.model.negated()

    def _minimum(self, x: Any, y: Any) -> TaylorModel:
        return self._ordered(x, y)[0]

    def _maximum(self, x: Any, y: Any) -> TaylorModel:
        return self._ordered(x, y)[1]

    def _ordered(self, x: Any, y: Any) -> tuple[TaylorModel, TaylorModel]:
        low, high = signs(_range(self._gap(x, y)))
        if low < 0 < high:
            raise NoModel
        less, more = (x, y) if high <= 0 else (y, x)
        return self._model(less), self._model(more)

    def _gap(self, x: Any, y: Any) -> Any:
        return self.add(x, self.multiply(-ONE, y))

    def _function(self, *operands: Any) -> Modelled:
        """By a formula for it, if that has a value all over the piece."""
        *args, record = operands
        exact = record.unfolded and (record.unfolded, ZERO)
        if (found := exact or record.approximation(self._a, *map(_range, args))) is None:
            raise NoModel
        try:
            near = found[0].on(self, args)
            return self._lift(near if exact else self.add(near, found[1]))
        except Undefined:
            raise NoModel from None
        finally:
            self._a.partial = False

    def _binding(self, *operands: Any) -> TaylorModel:
        """Its value at the start of the piece, and from there on what its limits add or drop."""
        *args, inner = operands
        ring, first = self.ring, self._stretch.first
        low, high, values = inner.split(args)
        if any(isinstance(x, Modelled) for x in values.values()):
            raise NoModel
        slopes = [_line_of(x)[0] if isinstance(x, Modelled) else ZERO for x in (low, high)]
        if inner.is_discrete:
            if not self._stretch.is_discrete or not {*slopes} <= {-1, 0, 1}:
                raise NoModel
            low, high = self.ceiling(low), self.floor(high)
            if not any(inner.is_endless) and Interval(_range(self._gap(high, low))).lower < -1:
                raise NoModel
        own = Models(self._a, self._order, self._stretch._replace(is_discrete=inner.is_discrete))
        change = ring.constant(ZERO)
        for limit, slope, side in zip((low, high), slopes, (-1, 1), strict=True):
            if slope:
                # A limit that moves outward takes in the index beyond it.
                index = self.add(limit, slope) if inner.is_discrete and slope == side else limit
                term = own.run(inner.term, {**values, inner.index: index}).model
                term = ring.log(term) if inner.is_product else term
                change = ring.add(change, ring.scaled(term, side * slope))
        change = ring.accumulated(change, self._stretch.radius, inner.is_discrete)
        at_first = (_at(_line_of(x), first) if isinstance(x, Modelled) else x for x in args)
        start = inner.enclosure(self._a, *at_first)
        if inner.is_product:
            return ring.scaled(ring.exp(change), start)
        return ring.add(ring.constant(start), change)


def _line_of(x: Modelled) -> Line:
    if x.line is None:
        raise NoModel
    return x.line


def _at(line: Line, t: Fraction) -> Fraction:
    return line[0] * t + line[1]


def _range(x: Any) -> Any:
    return x.range if isinstance(x, Modelled) else x


def _is_positive(x: Any) -> bool:
    return signs(_range(x))[0] > 0


def _common(x: Ends, y: Ends) -> Ends:
    return x[0] if mpf_le(y[0], x[0]) else y[0], x[1] if mpf_le(x[1], y[1]) else y[1]


def _error_bits(x: TaylorModel) -> int:
    return x.error.bit_length() + x.shift
