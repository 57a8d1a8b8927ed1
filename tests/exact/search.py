"""Direct numeric search in doubles, against which closed forms are held. It uses no engine."""

import itertools
import math
import operator
import random

import mpmath
import sympy as sp

_OPERATORS = {"<": operator.lt, "<=": operator.le, "==": operator.eq}
_SIZES = (0.04, 0.21, 0.47, 0.83, 1.3, 2.9, 7.1, 31.7)
_STEPS = [1.06**k for k in range(-130, 130)]
_GRID = sorted({0.0, *_STEPS, *(-x for x in _STEPS), *(k / 40 for k in range(-160, 160))})
_TOLERANCE = 1e-7


def function(expr, symbols):
    """Its value at a list of numbers, or None where it has none."""
    compiled = sp.lambdify(symbols, expr, "math")

    def value(numbers):
        try:
            found = compiled(*numbers)
        except (ArithmeticError, ValueError, TypeError):
            return None
        return None if isinstance(found, complex) or not math.isfinite(found) else found

    return value


def condition(relations, symbols, slack=0.0):
    sides = [(function(r.left, symbols), r.op, function(r.right, symbols)) for r in relations]

    def holds(numbers):
        values = ((left(numbers), op, right(numbers)) for left, op, right in sides)
        return all(None not in (a, b) and _OPERATORS[op](a, b + slack) for a, op, b in values)

    return holds


class Problem:
    """A bound in x, with some values of the other symbols that meet `assume` and `provided`."""

    def __init__(self, bound, x, assume, provided, count=6):
        others = bound.free_symbols.union(*(r.free_symbols for r in assume)) - {x}
        self.x, self.others = x, sorted(others, key=str)
        self.f = function(bound, [x, *self.others])
        self.allows = condition(assume, [x, *self.others])
        self.nearly_allows = condition(assume, [x, *self.others], slack=1e-9)
        is_met = condition(
            [*provided, *(r for r in assume if x not in r.free_symbols)], self.others
        )
        chance = random.Random(0)
        draws = ([chance.choice(_values(s, chance)) for s in self.others] for _ in range(400))
        self.points = list(itertools.islice(filter(is_met, draws), count))

    def values(self, point):
        """The bound at each allowed x of a grid."""
        grid = (t for t in _GRID if self.is_declared(t) and self.allows([t, *point]))
        return {t: value for t in grid if (value := self.f([t, *point])) is not None}

    def is_declared(self, t):
        return t > 0 or not self.x.is_nonnegative or (t == 0 and not self.x.is_positive)

    def at(self, expr, point):
        """To 40 digits, so that cancellation in a closed form does not count against it."""
        with mpmath.workdps(40):
            return float(sp.lambdify(self.others, expr, "mpmath")(*map(mpmath.mpf, point)))


def _values(symbol, chance):
    sizes = [size * chance.uniform(0.9, 1.1) for size in _SIZES]
    zero = [] if symbol.is_positive else [0.0, 0.0]
    return [*sizes, *zero, *([] if symbol.is_nonnegative else [-size for size in sizes])]


def _is_moderate(number):
    return number == 0 or 1e-4 < abs(number) < 1e4


def check_optimum(bound, x, assume, form, sign=1):
    """Assert that nothing on the grid beats the closed form. Returns how many cases it tried."""
    problem, tried = Problem(bound, x, assume, form.provided), 0
    for point in problem.points:
        if not (values := problem.values(point)):
            continue
        choice, best = problem.at(form.argmin[x], point), problem.at(form.value, point)
        margin = _TOLERANCE * (1 + abs(best))
        assert not min(sign * value for value in values.values()) < sign * best - margin, point
        if _is_moderate(choice) and (reached := problem.f([choice, *point])) is not None:
            assert problem.is_declared(choice) and problem.nearly_allows([choice, *point]), point
            assert abs(reached - best) <= 100 * margin, point
            tried += 1
    return tried


def check_boundary(bound, target, x, assume, form):
    """Assert that the grid meets the target on just that side. Returns how many cases it tried."""
    problem, tried = Problem(bound - target, x, (*assume, *form.among), form.provided), 0
    side = 1 if form.side == "least" else -1
    for point in problem.points:
        edge = problem.at(form.value, point)
        for t, excess in problem.values(point).items():
            if abs(t - edge) > _TOLERANCE * (1 + abs(t)) and abs(excess) > 1e-9:
                assert (excess < 0) == (side * (t - edge) > 0), (point, t)
        if _is_moderate(edge):
            assert problem.nearly_allows([edge, *point]), point
            tried += 1
    return tried
