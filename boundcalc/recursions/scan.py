"""Runs of a recursion in doubles, out to an index of 10⁴⁰. They suggest, and certify nothing."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

import sympy as sp

from boundcalc.enclose.arithmetic import approximate
from boundcalc.expr import build
from boundcalc.expr.program import compile_formula
from boundcalc.recursions.model import Recursion

LAST_INDEX = 10**40
SINGLE_STEPS = 48
# The parts of its largest value that an entry may be given, where the step does not rise with it.
SHARES = (*(Fraction(k, 24) for k in range(24, -1, -1)), *(Fraction(1, 2**k) for k in range(5, 30)))

Numbers = Mapping[str, Any]


class Floats:
    """Plain doubles or arrays of them, as a kind of number for a compiled formula."""

    def __init__(self) -> None:
        import numpy as np

        self._np = np
        self.add, self.multiply, self.divide, self.real_power = (
            np.add,
            np.multiply,
            np.divide,
            np.power,
        )
        self.exp, self.log, self.ceiling, self.floor = np.exp, np.log, np.ceil, np.floor
        self.absolute, self.minimum, self.maximum = np.abs, np.minimum, np.maximum

    def number(self, x: Fraction) -> float:
        return approximate(x)

    def pi(self) -> float:
        return math.pi

    def power(self, x: Any, exponent: Fraction) -> Any:
        return self._np.power(x, float(exponent))

    def log_base(self, x: Any, base: Any) -> Any:
        return self._np.log(x) / self._np.log(base)

    def binding(self, *operands: Any) -> float:
        return math.nan

    def function(self, *operands: Any) -> Any:
        *args, record = operands
        if record.unfolded is None:
            return self._np.vectorize(record.estimate, otypes=[float])(*args)
        return record.unfolded.on(self, args)


@lru_cache(maxsize=256)
def estimator(expr: sp.Expr) -> Callable[[Numbers], Any]:
    """The formula as a function of doubles. Call it with numpy's warnings switched off."""
    program, kind = compile_formula(expr), Floats()
    constants = program.constants(kind)
    return lambda values: program.run(kind, values, constants)


@lru_cache(maxsize=256)
def change(recursion: Recursion) -> sp.Expr:
    """What a step adds to a[t], or for an affine step its factor less 1, with the 1 cancelled."""
    whole = recursion.affine[0] - 1 if recursion.affine else recursion.step - recursion.entry
    is_bare = whole.is_Add and (-1 if recursion.affine else -recursion.entry) in whole.args
    return sp.factor(whole) if is_bare and build.measure(whole)[0] < 60 else whole


@lru_cache(maxsize=16)
def nodes(first: int, last: int, fineness: int = 10) -> list[int]:
    """Every index at first, then steps of one part in `fineness`, shorter towards the last."""
    found = [first]
    while (t := found[-1]) < last:
        is_early = t - first < SINGLE_STEPS
        found.append(t + (1 if is_early else max(1, min((t - first) // fineness, (last - t) // 2))))
    return found


def best_share(recursion: Recursion, values: Numbers, t: int, most: float) -> Fraction:
    """The part of `most` from which the step at t leads highest."""
    import numpy as np

    at = {**values, recursion.index.name: float(t), recursion.entry.name: most * _shares()}
    with np.errstate(all="ignore"):
        reached = estimator(recursion.step)(at)
    return SHARES[int(np.argmax(np.nan_to_num(reached, nan=-np.inf)))]


@lru_cache(maxsize=1)
def _shares() -> Any:
    import numpy as np

    return np.array(SHARES, dtype=float)


def highest(recursion: Recursion, values: Numbers, indices: list[int], start: float) -> list[float]:
    """About the largest value of the sequence at each index, for as long as it has one."""
    import numpy as np

    found = [start]
    with np.errstate(all="ignore"), suppress(OverflowError, ValueError, ZeroDivisionError):
        advance = (_affine if recursion.affine else _curved)(recursion, values, indices)
        for k in range(len(indices) - 1):
            is_free = not (recursion.is_exact or (k == 0 and recursion.starts_exactly))
            value = advance(k, found[-1], is_free)
            if not 0 <= value < 1e290:
                break
            found.append(value)
    return found


Advance = Callable[[int, float, bool], float]


def _affine(recursion: Recursion, values: Numbers, indices: list[int]) -> Advance:
    import numpy as np

    assert recursion.affine is not None
    starts = np.array(indices[:-1], dtype=float)
    lengths = np.array([b - a for a, b in pairwise(indices)], dtype=float)

    def at(formula: sp.Expr, t: Any) -> Any:
        return estimator(formula)({**values, recursion.index.name: t}) + 0 * t

    def logarithm(t: Any) -> Any:
        return np.log1p(np.maximum(at(excess, t), -1))

    # Two points of a block give the mean of a cubic over it.
    excess, term, last = change(recursion), recursion.affine[1], starts + lengths - 1
    points = [(starts + last) / 2 + side * np.sqrt((lengths**2 - 1) / 12) for side in (-1, 1)]
    exponent = lengths * sum(map(logarithm, points)) / 2
    gentle = sum(at(term, t) * np.exp((last - t) * logarithm((t + 1 + last) / 2)) for t in points)
    # A block that soon forgets ends near the fixed point of the steps that it remembers.
    lag = np.clip(lengths * (-1 / exponent + np.exp(exponent) / np.expm1(exponent)) - 0.5, 0, None)
    level = at(term, last - lag) / np.minimum(-at(excess, last - lag), 1)
    added = np.where(abs(exponent) < 0.7, gentle * lengths / 2, -level * np.expm1(exponent))
    added = np.where(lengths == 1, at(term, starts), added)
    factors = np.where(lengths == 1, 1 + at(excess, starts), np.exp(exponent)).tolist()
    terms = added.tolist()

    def advance(k: int, value: float, is_free: bool) -> float:
        return float((max(factors[k], 0) if is_free else factors[k]) * value + terms[k])

    return advance


def _curved(recursion: Recursion, values: Numbers, indices: list[int]) -> Advance:
    import numpy as np

    t, x = recursion.index.name, recursion.entry.name
    step, added, nudge = estimator(recursion.step), estimator(change(recursion)), [1, 1.001]

    def advance(k: int, value: float, is_free: bool) -> float:
        length = indices[k + 1] - indices[k]
        if length == 1:
            entries = value * _shares() if is_free else value
            return float(
                np.fmax.reduce(np.ravel(step({**values, t: float(indices[k]), x: entries})))
            )
        at = {**values, t: indices[k] + (length - 1) / 2, x: value * np.array(nudge)}
        here, near = np.broadcast_to(added(at), 2)
        slope = (near - here) / (value * 0.001) if value else 0.0
        return float(value + here * (math.expm1(length * slope) / slope if slope else length))

    return advance
