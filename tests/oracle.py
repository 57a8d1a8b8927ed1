"""Random formulas and regions, with values from plain mpmath at 120 digits, on the drawn tree."""

from fractions import Fraction

import mpmath
from hypothesis import assume
from hypothesis import strategies as st

from boundcalc.errors import BoundcalcError
from boundcalc.expr import symbol
from boundcalc.facts import Assumptions
from boundcalc.syntax import read_formula, read_relations

mp = mpmath.mp.clone()
mp.dps = 120
TINY = mp.mpf(10) ** -60


def _whole(rounding):
    """Rounding, which refuses an argument that may be whole only up to the oracle's error."""

    def rounded(a):
        if a != mp.nint(a) and abs(a - mp.nint(a)) < TINY:
            raise ValueError
        return rounding(a)

    return rounded


def _exp(a):
    if abs(a) > 500:
        raise ValueError
    return mp.exp(a)


def _whole_power(a, k):
    if abs(k) > 500 or a == k == 0:
        raise ValueError
    return a ** int(k)


OPERATIONS = {
    "({} + {})": lambda a, b: a + b,
    "({} - {})": lambda a, b: a - b,
    "({} * {})": lambda a, b: a * b,
    "({} / {})": lambda a, b: a / b,
    "min({}, {})": min,
    "max({}, {})": max,
    "(({})**({}))": lambda a, b: _exp(b * mp.log(a)),
    "(({})**ceil({}))": lambda a, b: _whole_power(a, _whole(mp.ceil)(b)),
    "sqrt({})": mp.sqrt,
    "(({})**2)": lambda a: a * a,
    "(({})**(-3))": lambda a: a**-3,
    "(({})**(3/2))": lambda a: mp.sqrt(a) ** 3,
    "log({})": mp.log,
    "log(1 + {})": lambda a: mp.log(1 + a),
    "exp({})": _exp,
    "sinh({})": lambda a: (_exp(a) - _exp(-a)) / 2,
    "cosh({})": lambda a: (_exp(a) + _exp(-a)) / 2,
    "tanh({})": mp.tanh,
    "abs({})": abs,
    "ceil({})": _whole(mp.ceil),
    "floor({})": _whole(mp.floor),
    "ceil(log2({}))": lambda a: _whole(mp.ceil)(mp.log(a) / mp.log(2)),
}
LEAVES = st.sampled_from(["x", "n", "x", "n", "1", "2", "3", "(1/2)"])
TREES = st.recursive(
    LEAVES,
    lambda inner: st.sampled_from(list(OPERATIONS)).flatmap(
        lambda op: st.tuples(st.just(op), *[inner] * op.count("{}"))
    ),
    max_leaves=4,
)
REGIONS = {
    "x > 0": lambda x, n: True,
    "x < 1, n >= 2": lambda x, n: x < 1 and n >= 2,
    "x <= 1": lambda x, n: x <= 1,
    "x >= 2, n >= 3": lambda x, n: x >= 2 and n >= 3,
    "1 <= x <= n": lambda x, n: 1 <= x <= n,
    "n x >= 8, x <= 4": lambda x, n: n * x >= 8 and x <= 4,
}
GRID = [
    (Fraction(x), n)
    for x in ("1/1024", "1/4", "7/8", "1", "9/8", "2", "4", "37/4", "64")
    for n in (1, 2, 3, 5, 8, 9, 130)
]


def text(tree):
    return tree if isinstance(tree, str) else tree[0].format(*map(text, tree[1:]))


def value(tree, x, n):
    """The value at a point, or None where it has no real one."""
    if isinstance(tree, str):
        number = Fraction({"x": x, "n": n}.get(tree, tree.strip("()")))
        return mp.mpf(number.numerator) / number.denominator
    arguments = [value(part, x, n) for part in tree[1:]]
    if None in arguments or any(0 < abs(a) < TINY for a in arguments):
        return None
    try:
        result = OPERATIONS[tree[0]](*arguments)
    except (ValueError, ZeroDivisionError):
        return None
    return result if isinstance(result, mp.mpf) and abs(result) < 1 / TINY else None


def posed(tree, assumptions):
    """The formula, its region, and its values at those points of the grid that lie there."""
    try:
        expr = read_formula(text(tree))
    except BoundcalcError:
        assume(False)
    region = Assumptions(read_relations(assumptions), frozenset({symbol("n")}))
    found = {point: value(tree, *point) for point in GRID if REGIONS[assumptions](*point)}
    return expr, region, {point: v for point, v in found.items() if v is not None}


def as_mpf(number):
    return mp.mpf(number.numerator) / number.denominator
