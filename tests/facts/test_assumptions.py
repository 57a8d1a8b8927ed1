"""What `Assumptions` says is true at the points of a grid, by an independent evaluation."""

import math
from fractions import Fraction
from itertools import pairwise

import pytest
import sympy as sp
from commandline import boundcalc
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracle import GRID, REGIONS, TINY, TREES, mp, posed, text, value

import boundcalc as bc
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, symbol
from boundcalc.expr.enclosure import enclose, holds
from boundcalc.expr.relation import ANY, NONNEGATIVE, POSITIVE
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.facts.domain import having_values
from boundcalc.numerics import closed_form
from boundcalc.prover import decide
from boundcalc.syntax import read_formula, read_relations

x, n = symbol("x"), symbol("n")
NAMES = st.sampled_from(list(REGIONS))


def given_that(relations, whole=()):
    return Assumptions(tuple(read_relations(relations)) if relations else (), frozenset(whole))


@settings(max_examples=60)
@given(TREES, TREES, NAMES)
def test_exact_signs_hold_every_sign_that_occurs(left, right, name):
    expr, facts, values = posed(("({} - {})", left, right), name)
    seen = {mp.sign(v) for v in values.values() if abs(v) > TINY}
    assert seen <= facts.exact_signs(expr)


@settings(max_examples=100)
@given(TREES, NAMES)
def test_monotonicity_and_curvature_hold_on_the_grid(tree, name):
    expr, facts, values = posed(tree, name)
    assume(facts.is_defined(expr))
    direction, bend = facts.monotonicity(expr, x), facts.curvature(expr, [x])
    for k in {k for _, k in values}:
        graph = [(mp.mpf(u.numerator) / u.denominator, v) for (u, j), v in values.items() if j == k]
        error = TINY * (1 + max(abs(v) for _, v in graph))
        slopes = [(w - v) / (b - a) for (a, v), (b, w) in pairwise(graph)]
        for claimed, steps in ((direction, slopes), (bend, [t - s for s, t in pairwise(slopes)])):
            if claimed is not None:
                assert all((claimed * s if claimed else -abs(s)) >= -error for s in steps)


@settings(max_examples=80)
@given(TREES, st.sampled_from(["n", "(n - 3)", "(1/n)", "(1 - 2/n)"]), st.sampled_from([1, -1]))
def test_a_solved_form_holds_just_where_the_relation_does(tree, limit, turn):
    try:
        expr, target = read_formula(text(tree)), read_formula(limit)
    except BoundcalcError:
        assume(False)
    solved = Assumptions().solve(Relation(turn * expr, "<=", turn * target), x)
    assume(solved is not None)
    for u, k in GRID:
        found = value(tree, u, k)
        if found is not None and abs(slack := float(target.subs(n, k)) - found) > 1e-9:
            parts = (
                *solved.needs,
                *having_values(solved.partial),
                *(end.on(x) for end in solved.limits),
            )
            verdicts = [holds(relation, {"x": u, "n": k}) for relation in parts]
            assert None in verdicts or all(verdicts) == (turn * slack > 0)


@pytest.mark.parametrize(
    ("relation", "limit"),
    [
        ("exp(x) <= n", "x <= log(n)"),
        ("n - 2 log(x) > 0", "x < exp(n/2)"),
        ("x^3 <= n x", "x <= sqrt(n)"),
        ("2^(-x) <= 1/n", "log(n)/log(2) <= x"),
        ("sinh(x) >= n", "log(n + sqrt(n^2 + 1)) <= x"),
        ("tanh(x) <= 1/2", "x <= log(3)/2"),
    ],
)
def test_an_assumption_becomes_a_limit(relation, limit):
    (found,), (wanted,) = given_that(relation).limits(x), read_relations(limit)
    assert (found.is_upper, found.strict) == (wanted.left == x, wanted.op == "<")
    end = wanted.right if found.is_upper else wanted.left
    assert float(found.value.subs(n, 7)) == pytest.approx(float(end.subs(n, 7)))


@pytest.mark.parametrize(
    "relation",
    ["(x - 1)^2 <= n", "cosh(x - 1) <= 2", "x log(n) <= 1", "exp(x) >= log(n)", "tanh(x) <= n"],
)
def test_no_limit_rests_on_an_open_sign(relation):
    assert given_that(relation).limits(x) == ()


@pytest.mark.parametrize(
    ("relations", "formula", "signs"),
    [
        ("x < 1", "1 - x^2", {1}),
        ("x <= 1", "1 - x^2", {0, 1}),
        ("a <= b < c", "c - a", {1}),
        ("a + b <= 1", "1 - 4 a b", {0, 1}),
        ("a b = 1", "log(a) + log(b)", {0}),
        ("a <= b", "tanh(a) - tanh(b)", {-1, 0}),
        ("a <= 2", "a - 1", {-1, 0, 1}),
    ],
)
def test_exact_signs(relations, formula, signs):
    assert given_that(relations).exact_signs(read_formula(formula)) == signs


def test_a_point_is_whole_where_it_must_be():
    point = given_that("7 < 3 n < 10, x^2 = n + 1", [n]).point()
    assert point == {"n": 3, "x": 2}
    with pytest.raises(Contradiction):
        given_that("7 < 3 n < 9", [n]).point()


def test_a_generic_point_lies_inside_a_thin_region():
    point = given_that("1000 <= a <= b <= 1000.001").generic_point()
    assert 1000 < point["a"] < point["b"] < Fraction("1000.001")


@pytest.mark.parametrize(
    "command",
    [
        "rate n+x",
        "compare n x",
        "prove n<=x",
        "prove n<~x",
        "show n+x",
        "optimize x+n/x --over x",
        "optimize x+1/x --over x",
        "solve x --for x --target 1",
    ],
)
def test_a_contradiction_gets_one_message(command):
    outcome = boundcalc(*command.split(), "--assume", "exp(x) <= 2", "--assume", "x >= 1")
    assert outcome.status == 2
    assert " ".join(outcome.err.split()) == (
        "error: The assumptions contradict each other: exp(x) ≤ 2, x ≥ 1 (every symbol is "
        "positive). Drop or correct one of them."
    )


t, z = symbol("t", ANY), symbol("z", NONNEGATIVE)


@pytest.mark.parametrize(
    ("formula", "signs"),
    [(t, ANY), (t**2, NONNEGATIVE), (t**3 + 1, ANY), (z * x, NONNEGATIVE), (z + x, POSITIVE)],
    ids=str,
)
def test_a_symbol_may_be_zero_or_negative(formula, signs):
    assert Assumptions().exact_signs(formula) == signs


def test_a_signed_symbol_gets_its_range_and_its_points():
    facts = Assumptions((Relation(t + 2, "<", sp.S.Zero),))
    assert facts.box(z) == {"t": (-math.inf, -2), "z": (0, math.inf)}
    assert facts.point()["t"] < -2
    assert facts.monotonicity(sp.cosh(t), t) == -1
    assert not facts.is_defined(1 / z)
    assert Assumptions((Relation(t**2, "<=", 2 * t),)).limits(t) == ()


def test_the_prover_does_not_take_a_signed_symbol_for_positive():
    assert decide(Relation(t, "<=", 2 * t), Assumptions()).witness.point == ((t, -1),)


@pytest.mark.parametrize(
    ("bound", "limit", "least"),
    [
        # On the boundary x = (y − 1)⁻², and y + (y − 1)⁻² is least where (y − 1)³ = 2.
        ("x + y", "log(x) + 2 log(y - 1) >= 0", 1 + 3 / 2 ** (2 / 3)),
        ("x + 2 y", "x^(1/4) >= 1/sqrt(y - 1)", 5),
    ],
)
def test_eliminating_a_symbol_keeps_the_domain_of_the_others(bound, limit, least):
    found = bc.optimize(bound, over="x,y", assume=limit, timeout=None)
    assert found.value == pytest.approx(least, rel=1e-3)


def test_a_factor_that_cancels_from_the_minimum_leaves_its_domain_as_a_proviso():
    found = closed_form(read_formula("x/exp(sqrt(y - 2)) + exp(sqrt(y - 2))/x"), [x])
    assert (found.value, found.provided) == (2, tuple(read_relations("y >= 2")))


@pytest.mark.parametrize("positive", ["1/sqrt(y - 2)", "exp(sqrt(y - 2))", "2^log(y - 2)"])
def test_an_assumption_that_holds_wherever_it_has_a_value_still_limits_the_domain(positive):
    answer = bc.prove("y >= 2", assume=f"{positive} > 0")
    assert (answer.status, answer.warnings) == ("proved", ())


@pytest.mark.parametrize("pin", ["2^n = 8", "n log(2) = log(8)", "n (1 + sqrt(2)) = 3 + sqrt(18)"])
def test_a_whole_value_in_disguise_is_no_contradiction(pin):
    assert bc.optimize("n + 1/n", over="n", assume=pin).value == pytest.approx(10 / 3)


def test_a_value_that_is_not_whole_is_a_contradiction():
    with pytest.raises(Contradiction):
        bc.optimize("n + 1/n", over="n", assume="2^n = 9")


@pytest.mark.parametrize(
    ("claim", "limit"),
    [
        ("x <~ 1", "cosh(log(1 - x)) <= 2"),
        ("1 <~ x", "cosh(log(x - 1)) <= 2"),
        ("x tanh(log(1 - x))^2 <~ 1", ()),
    ],
)
def test_a_definition_does_not_widen_a_domain(claim, limit):
    assert bc.prove(claim, assume=limit, timeout=None).status != "refuted"


def test_an_equation_may_hold_a_function():
    assert bc.rate("x + 1/n", assume="x = tanh(1/n)", vars="n,x").rate == 1 / n


@pytest.mark.parametrize(
    ("claim", "limit"),
    [
        ("x <~ 1", "sqrt(1 - x)^2 <= 1"),
        ("x <= 1", "exp(2 log(1 - x)) >= 0"),
        ("1 <~ x", "y + log(x - 1) <= 1 + log(x - 1)"),
        ("x <~ 1", "(sqrt(1 - x) + 1)^2 - 2 sqrt(1 - x) + x <= 3"),
        ("x <~ 1", "cosh(sqrt(1 - x))^2 - sinh(sqrt(1 - x))^2 <= 2"),
    ],
)
def test_no_counterexample_lies_where_an_assumption_has_no_value(claim, limit):
    assert bc.prove(claim, assume=limit, timeout=None).status != "refuted"


@pytest.mark.parametrize(
    ("bound", "limit", "variables", "rate"),
    [
        ("x + n/x", "x <= 1 + sqrt(log(d)), d >= 1", "n,d", "n/sqrt(log(e d)) + sqrt(n)"),
        ("x + 1/(n x)", "x >= 1/(n (1 - g)^2)", "n,g", "1/sqrt(n) + 1/(n (1 - g)^2)"),
    ],
)
def test_a_limit_need_not_have_a_value_everywhere(bound, limit, variables, rate):
    found = bc.optimize(bound, over="x", assume=limit, vars=variables).rate
    point = {"n": 50, "d": 7, "g": Fraction(1, 3)}
    assert float(enclose(found / read_formula(rate), point)) == pytest.approx(1)


@pytest.mark.parametrize("limit", ["a^2 + a <= 1", "a <= 5"])
def test_a_proviso_asks_no_more_of_a_square_than_that_it_is_not_zero(limit):
    found = closed_form(read_formula("x/(a - 1)^2 + 1/x"), [x], read_relations(limit))
    assert all(holds(relation, {"a": Fraction(1, 2)}) for relation in found.provided)


def test_no_closed_form_rests_on_provisos_that_cannot_hold():
    assert closed_form(read_formula("x sqrt(y - 1) + 1/x"), [x], read_relations("y <= 1")) is None


def test_a_cancelled_power_puts_no_sign_on_its_exponent():
    limit = "(x - 1)^(a - 1) + y <= (x - 1)^(a - 1) + 1"  # It holds at x = 2, a = 1/2, y = 1.
    assert bc.prove("a > 1", assume=limit).status == "refuted"
