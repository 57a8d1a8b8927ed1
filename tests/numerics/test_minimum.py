import json
import math
import warnings
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from random_formulas import formulas, number

from boundcalc.api.inputs import ask
from boundcalc.api.optimize import numeric_minimum
from boundcalc.errors import BoundcalcError
from boundcalc.exact.provisos import Provisos, Undecided
from boundcalc.expr import Relation, symbol
from boundcalc.numerics import closed_form, evaluate_array, having_values, least_from
from boundcalc.numerics.minimize.global_minimum import minimise
from boundcalc.numerics.minimize.polish import polish
from boundcalc.numerics.minimize.problem import MinimisationProblem
from boundcalc.numerics.thresholds.target import solutions
from boundcalc.syntax import read_formula, read_relations

x, y = symbol("x"), symbol("y")


def minimum(bound, over, assume=(), **values):
    question = ask([bound], values, assume=assume, over=over)
    answer = numeric_minimum(question, question.over, None)
    json.dumps(answer.to_dict(), allow_nan=False)
    assert repr(answer)
    return answer


def test_the_catalogs_bounds():
    best = minimum("thm6_excess", "sigma", n=1e4, alpha=1, Rstar=0.1, W=1)
    assert best.value == pytest.approx(0.03988127255067292, rel=1e-12)
    assert best.argmin["sigma"] == pytest.approx(0.037412846856959024, rel=1e-9)
    best = minimum("thm4_excess_mean", "T", n=50000, D=1, c=1, L=1, alpha=1)
    assert (best.argmin["T"], best.value) == (35902, pytest.approx(0.06591044300807604, rel=1e-12))


def test_an_infimum_along_a_valley():
    best = minimum("thm4_excess_mean", "c,T", n=50000, D=1, L=1, alpha=1)
    assert best.value == pytest.approx(4 / math.sqrt(50000), rel=1e-12)
    assert (best.attained, dict(best.argmin)) == (False, {"c": 0, "T": math.inf})
    assert "not attained" in repr(best)


@pytest.mark.parametrize(
    ("bound", "assume", "value", "argmin", "attained"),
    [
        ("x log(x)", (), -1 / math.e, 1 / math.e, True),
        ("1e-50/x + x", (), 2e-25, 1e-25, True),
        ("min((x - 1)^2 + 2, (x - 1e6)^2 + 1)", (), 1, 1e6, True),
        ("x + 1/x", "x >= 3", 10 / 3, 3, True),
        ("x + 1/x", "x > 3", 10 / 3, 3, False),
        ("x + 1/x", "x == 2", 2.5, 2, True),
        ("x", "x + sqrt(x) >= 6", 4, 4, True),
        ("1 + 1/x", (), 1, math.inf, False),
        ("2 + x", (), 2, 0, False),
        ("(x - 1)^2 exp(-x)", (), 0, 1, True),
        ("(x - sqrt(2))^2", (), 0, math.sqrt(2), True),
        ("sqrt(x - 3) + 1", (), 1, 3, True),
        ("ceil(x) + 1/x", (), 2, 1, True),
        ("floor(x) + 1/x", (), 1, 1, False),
    ],
)
def test_minima_known_by_hand(bound, assume, value, argmin, attained):
    best = minimum(bound, "x", assume)
    assert best.value == pytest.approx(value, rel=1e-12, abs=0)
    assert best.argmin["x"] == pytest.approx(argmin, rel=1e-10, abs=0)
    assert best.attained is attained


@pytest.mark.parametrize(
    ("bound", "over", "ends"),
    [
        ("abs(x - 1) + abs(x - 2)", "x", [1, 2]),
        ("max(1, 1/x)", "x", [1, None]),
        ("T + 6/T", "T", [2, 3]),
    ],
)
def test_a_range_of_optima_is_reported(bound, over, ends):
    assert minimum(bound, over).to_dict()["range"] == ends


def test_a_choice_at_an_irrational_limit_is_feasible():
    assert sp.Rational(repr(minimum("x", "x", "x >= pi").argmin["x"])) > sp.pi


def test_a_bound_without_a_floor():
    best = minimum("log(x)", "x")
    assert (best.value, best.lower, best.attained) == (None, "-Infinity", False)


def test_two_parameters_with_a_shared_limit():
    best = minimum("exp(-x) + exp(-2 y)", "x,y", "x + y <= 3")
    assert best.argmin["y"] == pytest.approx((3 + math.log(2)) / 3, rel=1e-6)
    assert best.argmin["x"] + best.argmin["y"] <= 3


def test_two_parameters_tied_by_an_equation():
    best = minimum("exp(-x) + exp(-y)", "x,y", "x + y == 3")
    assert dict(best.argmin) == {"x": 1.5, "y": 1.5}


def test_a_tiny_minimum_is_not_taken_for_zero(monkeypatch):
    monkeypatch.setattr("boundcalc.numerics.minimize.branch_and_bound._MOST_BOXES", 300)
    assert minimum("exp(-1e6 x) + exp(-1e6/x)", "x").exit_status == 3
    assert minimum("exp(-100 x) + exp(-100/x)", "x").argmin["x"] == pytest.approx(1, rel=1e-3)


def test_a_real_and_an_integer_parameter():
    # For each T the best η is log(T)/T.
    value, steps = min(((1 + math.log(T)) / T + T / 1000, T) for T in range(2, 500))
    best = minimum("exp(-eta T) + eta + T/1000", "eta,T")
    assert (best.argmin["T"], best.value) == (steps, pytest.approx(value, rel=1e-10))


@pytest.mark.parametrize(
    ("bound", "assume", "says"),
    [("x + 1/x", "2 < x < 1", "assumptions"), ("x + A/x", (), "value for A"), ("O(x)", (), "rate")],
)
def test_bad_questions(bound, assume, says):
    with pytest.raises(BoundcalcError, match=says):
        minimum(bound, "x", assume)


@settings(max_examples=25)
@given(formulas("x", leaves=3), st.booleans(), st.integers(0, 3))
def test_no_feasible_point_beats_a_reported_minimum(f, whole, low):
    expr = f.expr + x / 50 + 3 / x
    assume = (Relation(sp.Integer(low), "<=", x),) if low else ()
    try:
        best = minimise(MinimisationProblem(expr, (x,), assume, frozenset([x] if whole else [])))
    except Undecided:
        return
    grid = range(1, 200) if whole else [Fraction(k * k, 144) for k in range(1, 200)]
    values = [f.at(k) + number(Fraction(k) / 50 + 3 / Fraction(k)) for k in grid if k >= low]
    assert min(values) >= float(best.value) * (1 - 1e-9)
    if best.attained:
        k = Fraction(best.argmin["x"].p, best.argmin["x"].q)
        assert k >= low
        assert float(f.at(k) + number(k / 50 + 3 / k)) == pytest.approx(float(best.value))


def form(text, over="x", assume=None):
    assumed = read_relations(assume) if assume else ()
    return closed_form(read_formula(text), list(map(symbol, over.split(","))), assumed)


@pytest.mark.parametrize(
    ("text", "assume"),
    [
        ("A x^a + B x^-b + C", None),
        ("A x + B/x", "x <= C"),
        ("A x + B/x", "C <= x <= C + 1"),
        ("A x^2 - B x", None),
        ("A/x + B log(x)", None),
        ("A x + B log(x) + C/x", None),
        ("sqrt(A x + B/x) + C", None),
        ("max(A x, B/x^2)", None),
        ("(1 + A/x)^2 (B + C x)", None),
        ("A x", "x >= B"),
    ],
)
@pytest.mark.parametrize("numbers", [(2, 3, 5, 0.5, 2), (7, 0.25, 0.1, 3, 1)])
def test_a_closed_form_is_the_global_minimum(text, assume, numbers):
    point = dict(zip(map(symbol, "ABCab"), numbers, strict=True))
    best = form(text, "x", assume)
    f = sp.lambdify(x, read_formula(text).subs(point), "math")
    limits = [(r.right - r.left).subs(point) for r in (read_relations(assume) if assume else ())]
    is_feasible = sp.lambdify(x, sp.Min(1, *limits) >= -1e-12, "math")
    choice, value = float(best.argmin[x].subs(point)), float(best.value.subs(point))
    assert best.provided == ()
    assert is_feasible(choice) and f(choice) == pytest.approx(value)
    grid = (1.02**k for k in range(-400, 400))
    assert min(f(t) for t in grid if is_feasible(t)) >= value - 1e-12


def test_several_parameters_in_turn():
    best = form("x + y + n/(x y)", "x,y")
    root = read_formula("n^(1/3)")
    assert (best.value, dict(best.argmin)) == (3 * root, {x: root, y: root})


def test_a_sign_that_the_assumptions_leave_open_is_stated():
    assert form("log(n)/x + x").provided == read_relations("1 < n")
    assert form("log(n)/x + x", assume="n >= 2").provided == ()
    assert form("log(1/delta)/x + x", assume="delta < 1").provided == ()


@pytest.mark.parametrize(
    ("text", "assume"),
    [
        ("A x", None),
        ("A x", "x > 1"),
        ("-x - 1/x", None),
        ("x^3 - 6 x^2 + 9 x", None),
        ("x + 1/x", "x + log(x) >= 5"),
        ("log(x + 1/x - 3)", None),
        ("ceil(x) + 1/x", None),
    ],
)
def test_no_closed_form_is_claimed_for_a_point_that_may_not_be_the_minimum(text, assume):
    assert form(text, "x", assume) is None


def test_an_odd_power_of_a_negative_base():
    best = minimum("(1 - T/5.5)^T", "T", "T <= 20")
    values = {T: (1 - Fraction(2 * T, 11)) ** T for T in range(1, 21)}
    assert best.argmin["T"] == min(values, key=values.get)
    assert best.value == pytest.approx(float(min(values.values())), rel=1e-12)


def test_parameters_that_run_off_to_zero_are_not_reported_as_infinite():
    best = minimum("thm1", "gamma,M", n=100, delta=0.1)
    assert (best.value, best.to_dict()["argmin"]) == (0, {"gamma": 0, "M": 0})


def test_a_whole_power_of_a_negative_base_has_no_sign():
    facts = Provisos(read_relations("x < 1"))
    assert facts.signs(sp.Pow(x - 1, y)) >= {-1, 1}


@pytest.mark.parametrize("node", [sp.Function("f")(x), sp.sin(x), sp.gamma(x), sp.frac(x)])
@pytest.mark.parametrize(
    "walk",
    [
        lambda f: minimise(MinimisationProblem(f + 1 / x, (x,), (), frozenset())),
        lambda f: minimise(
            MinimisationProblem(y + 1 / y + x, (x, y), (Relation(f, "<", y),), frozenset())
        ),
        lambda f: closed_form(f * y + 1 / y, [y]),
        lambda f: closed_form(f, [x], read_relations("x = 2")),
        lambda f: solutions(f, sp.S.One, x, False, ()),
        lambda f: least_from(f, f + 1, x, strict=True),
        lambda f: least_from(1 / y, sp.S.One, y, strict=True, assume=[Relation(y, "<", f)]),
        lambda f: having_values([sp.sqrt(x - 1) + f]),
        lambda f: Provisos().signs(f**2 + 1),
        lambda f: evaluate_array(f, {"x": [1, 2]}),
    ],
)
def test_a_node_that_is_not_known_is_refused(walk, node):
    with pytest.raises(BoundcalcError, match="not part of the formula language"):
        walk(node)


@pytest.mark.parametrize("bound", ["1/(x y)", "exp(exp(x)) + exp(1/y) + y/x", "log(x) - log(y)"])
def test_polishing_neither_warns_nor_touches_the_warning_filters(bound, monkeypatch):
    problem = MinimisationProblem(
        read_formula(bound), (x, y), read_relations("x <= y"), frozenset()
    )
    start = {"x": sp.Integer(3), "y": sp.Integer(5)}
    list(polish(problem, start))  # Importing scipy adds filters of its own.
    with warnings.catch_warnings(), monkeypatch.context() as patch:
        warnings.simplefilter("error")
        for name in ("catch_warnings", "simplefilter", "filterwarnings"):
            patch.delattr(warnings, name)
        (point,) = polish(problem, start)
    assert point != start
