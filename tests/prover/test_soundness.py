"""No false claim is proved. The oracle is plain mpmath at 120 digits, on the drawn tree itself."""

from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, symbol
from boundcalc.expr.enclosure import enclose
from boundcalc.facts import Assumptions, exp_bounds, solver
from boundcalc.facts.normal import normal
from boundcalc.facts.signs import signs
from boundcalc.prover import decide_defined
from boundcalc.prover.counterexamples import descent
from boundcalc.prover.goal import Goal
from boundcalc.prover.search import Effort, ProofSearch
from boundcalc.prover.tactics import subdivision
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
        number = {"x": x, "n": Fraction(n)}.get(tree) or Fraction(tree.strip("()"))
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


@settings(max_examples=150)
@given(TREES, st.sampled_from(list(REGIONS)))
def test_normal_forms_and_signs_agree_with_the_oracle(tree, assumptions):
    expr, region, values = posed(tree, assumptions)
    assume(values)
    form = normal(expr, region)
    for (x, n), expected in list(values.items())[::3]:
        found = enclose(form, {"x": x, "n": n}, 500)
        if not found.partial:
            error = TINY * (1 + abs(expected))
            assert as_mpf(found.lower) - error <= expected <= as_mpf(found.upper) + error
        if abs(expected) > TINY:
            assert mp.sign(expected) in signs(expr, region) & signs(form, region)


@pytest.fixture(scope="module")
def blind():
    """Without the search for witnesses, which would stop a false goal before any tactic saw it."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (descent, subdivision):
            patch.setattr(module, "fails_at", lambda goal, point: False)
        patch.setattr(solver, "_holds_at", lambda relation, point: False)
        descent.quick_witness.cache_clear()
        patch.setattr(subdivision, "_MOST_CELLS", 40)
        patch.setattr(solver, "_ROUNDS", 8)
        patch.setattr(solver, "_RESOURCES", 30_000)
        patch.setattr("boundcalc.prover.search._MOST_GOALS", 25)
        patch.setattr("boundcalc.prover.search._MOST_SOLVER_RUNS", 6)
        yield
    descent.quick_witness.cache_clear()


def is_proved(goal):
    search = ProofSearch()
    return any(search.attempt(goal, effort) for effort in (Effort.SLOPE, Effort.CELLS))


@settings(max_examples=30)
@given(TREES, TREES, st.sampled_from(list(REGIONS)))
def test_a_claim_that_just_fails_is_never_proved(blind, left, right, assumptions):
    expr, region, values = posed(("({} - {})", left, right), assumptions)
    assume(values and expr.free_symbols)
    assume(decide_defined(expr, region).status == "proved")
    top = max(values.values())
    limit = sp.Rational(int(mp.floor(top * 10**6)) - 1, 10**6)
    assert not is_proved(Goal.of(Relation(expr, "<=", limit), region))


FALSE_CLAIM = Goal(read_formula("x - 1.001 log(1 + x)"), Assumptions())


def test_the_blind_search_would_catch_a_wrong_fact(blind, monkeypatch):
    assert not is_proved(FALSE_CLAIM)
    wrong = {"wrong": lambda d, top, bottom: (top >= bottom * (1 + 2 * d),)}
    monkeypatch.setattr(solver, "FACTS", wrong | exp_bounds.FACTS)
    assert is_proved(FALSE_CLAIM)


NUMBERS = st.fractions(-30, 30, max_denominator=1000).map(as_mpf)


@given(NUMBERS, NUMBERS)
def test_every_fact_about_exp_is_true(d, scale):
    bottom = mp.exp(scale)
    for name, fact in exp_bounds.FACTS.items():
        assert any(fact(d, bottom * mp.exp(d), bottom)), name
    low, high = bottom * (1 - TINY), bottom * (1 + TINY)
    assert all(map(any, exp_bounds.tangents(d, mp.exp(d), scale, low, high)))
