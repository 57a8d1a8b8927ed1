"""Random formulas, and their values at points: by Python's parser, fractions and plain mpmath."""

import ast
import math
import operator
from fractions import Fraction
from functools import lru_cache, reduce

import mpmath

mp = mpmath.mp.clone()
mp.dps = 150
NOISE, HUGE = mp.mpf(10) ** -60, mp.mpf(10) ** 30
VALUES = [Fraction(x) for x in ("0", "0", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "1/4", "7/3")]
ORDERS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class NoValue(Exception):
    """The formula has no real value at the point. 0⁰ has none."""


class Unsure(Exception):
    """Rounding hides the answer."""


def rounded(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def sign(x):
    if not isinstance(x, Fraction) and abs(x) < NOISE:
        raise Unsure
    return (x > 0) - (x < 0)


def is_close(x, y):
    return abs(rounded(x) - rounded(y)) < NOISE


def _mixed(operation):
    def apply(x, y):
        is_exact = isinstance(x, Fraction) and isinstance(y, Fraction)
        return operation(x, y) if is_exact else operation(rounded(x), rounded(y))

    return apply


def _multiply(x, y):
    return Fraction(0) if _is_zero(x) or _is_zero(y) else _mixed(operator.mul)(x, y)


def _floor(x):
    if not isinstance(x, Fraction):
        sign(x - mp.nint(x))
    return Fraction(math.floor(x) if isinstance(x, Fraction) else int(mp.floor(x)))


def _power(x, y):
    if sign(x) == 0:
        if sign(y) <= 0:
            raise NoValue
        return Fraction(0)
    if abs(y) > 200:
        raise Unsure
    if sign(x) < 0 and rounded(_floor(y)) != rounded(y):
        raise NoValue
    if isinstance(x, Fraction) and isinstance(y, Fraction):
        if y.denominator == 1 or x == 1:
            return x**y.numerator
        root = Fraction(math.isqrt(abs(x.numerator)), math.isqrt(x.denominator))
        if y.denominator == 2 and root**2 == x:
            return root**y.numerator
    return rounded(x) ** rounded(y)


def _log(x):
    if sign(x) <= 0:
        raise NoValue
    return Fraction(0) if isinstance(x, Fraction) and x == 1 else mp.log(rounded(x))


def _kl(p, q):
    if min(sign(p), sign(1 - p)) < 0 or min(sign(q), sign(1 - q)) <= 0:
        raise NoValue
    sides = ((x, _mixed(operator.truediv)(x, y)) for x, y in ((p, q), (1 - p, 1 - q)) if sign(x))
    return reduce(_mixed(operator.add), (_multiply(x, _log(ratio)) for x, ratio in sides))


def _gamma(x):
    if sign(x) <= 0:
        raise NoValue
    if x > 200:
        raise Unsure
    is_whole = isinstance(x, Fraction) and x.denominator == 1
    return Fraction(math.factorial(int(x) - 1)) if is_whole else mp.gamma(rounded(x))


def _binomial(n, k):
    below = _multiply(_gamma(k + 1), _gamma(_mixed(operator.sub)(n, k) + 1))
    return _mixed(operator.truediv)(_gamma(n + 1), below)


def _smooth(function, at_zero):
    return lambda x: Fraction(at_zero) if _is_zero(x) else function(rounded(x))


def _is_zero(x):
    return isinstance(x, Fraction) and not x


_OPERATIONS = {
    ast.Add: _mixed(operator.add),
    ast.Sub: _mixed(operator.sub),
    ast.Mult: _multiply,
    ast.Div: lambda x, y: _multiply(x, _power(y, Fraction(-1))),
    ast.Pow: _power,
    ast.USub: operator.neg,
    "log": _log,
    "sqrt": lambda x: _power(x, Fraction(1, 2)),
    "exp": _smooth(mp.exp, 1),
    "sinh": _smooth(mp.sinh, 0),
    "cosh": _smooth(mp.cosh, 1),
    "tanh": _smooth(mp.tanh, 0),
    "kl": _kl,
    "Gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "binomial": _binomial,
    "Abs": abs,
    "floor": _floor,
    "ceiling": lambda x: -_floor(-x),
    "Min": lambda *args: min(args, key=rounded),
    "Max": lambda *args: max(args, key=rounded),
}


@lru_cache(maxsize=1000)
def _parsed(text):
    return ast.parse(text, mode="eval").body


def value(text, point):
    """A Fraction where the value is seen to be rational."""

    def visit(node):
        match node:
            case ast.Constant(number):
                return Fraction(str(number))
            case ast.Name(name):
                return +mp.pi if name == "pi" else +mp.e if name == "e" else point[name]
            case ast.BinOp(left, op, right):
                found = _OPERATIONS[type(op)](visit(left), visit(right))
            case ast.UnaryOp(op, operand):
                found = _OPERATIONS[type(op)](visit(operand))
            case ast.Call(ast.Name(name), args):
                found = _OPERATIONS[name](*map(visit, args))
        if abs(rounded(found)) > HUGE:
            raise Unsure
        return found

    return visit(_parsed(text))


def holds(fact, point):
    """Whether both sides have values, and are so related."""
    left, op, right = next(fact.partition(f" {op} ") for op in ORDERS if f" {op} " in fact)
    try:
        return sign(value(f"({left}) - ({right})", point)) in ORDERS[op.strip()]
    except NoValue:
        return False


def point(random):
    """x and y are real, and n is whole."""
    whole = Fraction(random.choice([0, 1, 2, 3, -1, -2]))
    return {"x": random.choice(VALUES), "y": random.choice(VALUES), "n": whole}


_EXPONENTS = ["2", "3", "(-1)", "(-2)", "(1/2)", "(3/2)", "(-1/2)", "(2/3)", "0", "1.0", "n"]
SMOOTH = [
    *("{a} + {b}", "{a} - {b}", "{a}*{b}", "{a}/{b}", "{a}**{k}") * 3,
    *("-{a}", "{a}**{b}", "log({a})", "log({a})", "exp({a})", "sqrt({a})", "sqrt({a})"),
    *("sinh({a})", "cosh({a})", "tanh({a})", "{a}*{b}/{a}", "-{a}**{k}*{b}"),
]
SHAPES = [*SMOOTH, "Abs({a})", "Min({a}, {b})", "Max({a}, {b}, {a})", "floor({a})", "ceiling({a})"]


def formulas(random, count, shapes=SHAPES, names="xyn"):
    """Each is built from earlier ones, so that parts recur and cancel."""
    pool = [*names, *names, "1", "2", random.choice(["0", "0.5", "1.0", "12", "pi", "e"])]
    for _ in range(count):
        a, b = random.choice(pool[-3:] + pool), random.choice(pool)
        pool.append(f"({random.choice(shapes).format(a=a, b=b, k=random.choice(_EXPONENTS))})")
    return pool[-count:]


def true_facts(random, texts, at, count):
    """Up to `count` relations between the texts that hold at the point."""
    facts = []
    for _ in range(count):
        left, right = random.choice([*texts, *at]), random.choice([*texts, *at, *"000001"])
        try:
            order = sign(value(f"{left} - {right}", at))
        except (NoValue, Unsure):
            continue
        op = random.choice([op for op, orders in ORDERS.items() if order in orders])
        facts.append(f"{left} {op} {right}")
    return facts


def box_around(random, at):
    steps = [Fraction(0), Fraction(1, 8), Fraction(1, 2), Fraction(1), Fraction(3), math.inf]
    return {x: (c - random.choice(steps), c + random.choice(steps)) for x, c in at.items()}
