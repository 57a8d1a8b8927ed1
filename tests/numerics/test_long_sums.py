"""Sums, products and integrals in numbers, against direct summation and known constants."""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.enclose.arithmetic import Arithmetic
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.slopes import linearise
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import Diverges, enclose, holds
from boundcalc.expr.expansions.scale import NoExpansion, Window
from boundcalc.expr.expansions.series import SeriesRing
from boundcalc.expr.nodes.binders import Exists
from boundcalc.expr.program import compile_formula
from boundcalc.numerics.tail import expand
from boundcalc.syntax import read_formula

SGD = "(1 + sum(eta^2/t, t, 1, T))/(2 sum(eta/sqrt(t), t, 1, T))"
TERMS = {
    "t^(-c)": lambda t, c: t**-c,
    "1 - 40 c/(t + 1/7)": lambda t, c: 1 - 40 * c / (t + mpmath.mpf(1) / 7),
    "min(c, 100/t)": lambda t, c: min(c, 100 / t),
    "log(1 + c/t) + abs(t - 300)/t": lambda t, c: mpmath.log(1 + c / t) + abs(t - 300) / t,
    "exp(-c sqrt(t)) ceil(t/128)": lambda t, c: mpmath.exp(-c * t**0.5) * mpmath.ceil(t / 128),
}


def holds_number(found, number):
    with mpmath.workdps(40):
        low, high = map(mpmath.mpf, Arithmetic(200).ends(found.value))
        return low - abs(number) * 1e-30 <= number <= high + abs(number) * 1e-30


def directly(word, term, c, first, last):
    with mpmath.workdps(40):
        c = mpmath.mpf(c.numerator) / c.denominator
        terms = [TERMS[term](mpmath.mpf(t), c) for t in range(first, last + 1)]
        return mpmath.fsum(terms) if word == "sum" else mpmath.fprod(terms)


@settings(max_examples=30)
@given(
    st.sampled_from(["sum", "prod"]),
    st.sampled_from([*TERMS]),
    st.integers(1, 48).map(lambda k: Fraction(k, 16)),
    st.integers(1, 100),
    st.integers(400, 700),
    st.sampled_from([1, 50, 1000]),
)
def test_points_and_boxes_hold_the_direct_total(word, term, c, first, last, slack):
    expr, wanted = read_formula(f"{word}({term}, t, m, T)"), directly(word, term, c, first, last)
    found = enclose(expr, {"c": c, "m": first, "T": last})
    assert holds_number(found, wanted) and found.is_narrow(36) and not found.partial
    box = {"c": (c, c + Fraction(slack, 1024)), "m": (1, first), "T": (last - slack, last + slack)}
    assert holds_number(enclose(expr, box), wanted)


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        ("sum(1/sqrt(t), t, 1, 10^12)", 2e6 + mpmath.zeta(0.5) + 0.5e-6),
        ("sum(t^(-1.01), t, 1, inf)", mpmath.zeta(1.01)),
        ("sum(1/(t log(t)^2), t, 2, inf)", 2.10974280123689),
        ("sum(1/t - log(1 + 1/t), t, 1, inf)", mpmath.euler),
        ("sum(exp(-300) 300^k/factorial(k), k, 0, inf)", 1),
        ("sum(1/(1 + t^2), t, -inf, inf)", mpmath.pi / mpmath.tanh(mpmath.pi)),
        ("prod(1 - 1/t^2, t, 2, inf)", 0.5),
        ("prod(1 - 1/t, t, 2, inf)", 0),
        ("sum(prod(1 + 1/k, k, t + 1, 10^4)/t, t, 1, 10^4)", 10**4),
        ("integral(sqrt(log(1/x)), x, 0, 1)", mpmath.sqrt(mpmath.pi) / 2),
        ("integral(1/sqrt(1 - x^2), x, 1, 0)", -mpmath.pi / 2),
        ("integral(exp(-x^2), x, -inf, inf)", mpmath.sqrt(mpmath.pi)),
    ],
)
def test_known_values(formula, wanted):
    assert bc.evaluate(formula).value == pytest.approx(float(wanted), rel=1e-13)


def test_a_short_sum_is_exact():
    found = enclose(read_formula("sum(1/(t (t + 1)), t, a, b)"), {"a": 0.5, "b": 100.5})
    assert found.exact == Fraction(100, 101)


def test_only_certified_digits_are_given():
    answer = bc.evaluate("sum(floor(t/2), t, 1, 10^9)")
    assert answer.value == 2.5e17
    assert Decimal(answer.lower) <= 25 * 10**16 <= Decimal(answer.upper)


@pytest.mark.parametrize(
    ("formula", "sign", "words"),
    [
        ("sum(1/(t log(t)), t, 2, inf)", 1, "the sum diverges to ∞"),
        ("integral(1/x, x, 1, 0)", -1, "the integral diverges to −∞"),
        ("prod(1 + 1/t, t, 1, inf)", 1, "the product diverges to ∞"),
        ("integral(x, x, -inf, inf)", None, "diverges without a limit"),
    ],
)
def test_divergence(formula, sign, words):
    with pytest.raises(Diverges) as caught:
        enclose(read_formula(formula))
    assert caught.value.sign == sign
    assert enclose(Exists(read_formula(formula))).exact == 0
    with pytest.raises(bc.BoundcalcError, match=words):
        bc.evaluate(formula)


@pytest.mark.parametrize(
    "formula",
    [
        "integral(1/(x log(x) log(log(x)) log(log(log(x)))^2), x, 4, inf)",  # A pole at e^e.
        "prod(exp(t), t, -inf, inf)",  # One tail tends to 0, and the other to ∞.
    ],
)
def test_a_tail_gives_no_value_to_what_has_none(formula):
    assert enclose(read_formula(formula), {}, 24).partial


def test_an_infinite_sum_breaks_only_upper_bounds():
    harmonic, number = read_formula("sum(1/t, t, 1, inf)"), read_formula("100")
    assert holds(Relation(harmonic, "<=", number)) is False
    assert holds(Relation(number, "<=", harmonic)) is None


def test_a_term_without_a_value_is_named():
    with pytest.raises(bc.BoundcalcError, match="at t = 77777 it divides by zero"):
        bc.evaluate("sum(1/(t - 77777), t, 1, T)", T=10**12)
    with pytest.raises(bc.BoundcalcError, match="at T = 9: at t = 5 it divides by zero"):
        bc.evaluate("sum(1/(t - 5), t, 1, T)", T=[3, 9])
    assert enclose(read_formula("sum(1/(t - 5), t, 1, T)"), {"T": (3, 9)}).partial


def test_an_empty_sum_needs_no_value_of_its_term():
    assert enclose(read_formula("sum(t/(c - 1), t, 3, T)"), {"c": 1, "T": 2}).exact == 0


@pytest.mark.parametrize(
    ("formula", "at"),
    [
        ("sum(1/t^2, t, 10, T)", lambda n: sum(Fraction(1, t * t) for t in range(10, n + 1))),
        ("sum(2^t, t, T, 2 T)", lambda n: 2 ** (2 * n + 1) - 2**n),
        ("sum(1/(t + T), t, 1, T)", lambda n: sum(Fraction(1, t + n) for t in range(1, n + 1))),
        ("prod(1 + 2/t, t, 1, T)", lambda n: (n + 1) * (n + 2) // 2),
        ("sum(prod(1 + 1/k, k, t + 1, T)/t, t, 1, T)", lambda n: n),
    ],
)
def test_expansions_and_slopes_hold_the_direct_total(formula, at):
    program, a = compile_formula(read_formula(formula)), Arithmetic(96)
    series = expand(program, "T", Window(Fraction(16), None, 96), 2, True)
    box = {"T": (a.span(Fraction(16), Fraction(40)), Fraction(30))}
    form, _ = linearise(program, box, 96, ["T"])
    for n in (16, 17, 40):
        expanded = SeriesRing(Window(Fraction(n), Fraction(n), 96), 9).range(series)
        sloped = a.add(form.centre, a.multiply(form.slopes[0], Fraction(n - 30)))
        assert all(x.lower <= at(n) <= x.upper for x in map(Interval, (expanded, sloped)))


def test_a_sum_that_may_be_empty_is_not_its_series_less_a_tail():
    program = compile_formula(read_formula("sum(1/t^2, t, 20, T)"))
    with pytest.raises(NoExpansion):
        expand(program, "T", Window(Fraction(16), None, 96), 2, True)


def test_thresholds():
    terms = ((1 / t, t**-0.5) for t in range(1, 10**5))
    totals = itertools.accumulate(terms, lambda x, y: (x[0] + y[0], x[1] + y[1]))
    least = next(T for T, (h, s) in enumerate(totals, 1) if (1 + h) / (2 * s) <= 0.02)
    assert bc.solve(SGD, unknown="T", target=0.02, eta=1).value == least
    assert bc.solve("sum(1/t, t, 1, T)", unknown="T", target=20).value == 272_400_599
    tail = math.ceil(math.log(1e-5) / math.log(0.99))
    assert bc.solve("sum(0.99^t, t, H, inf)", unknown="H", target=0.001).value == tail


def test_the_best_step_size():
    h, s = (math.fsum(t**-p for t in range(1, 1001)) for p in (1, 0.5))
    best = bc.optimize(SGD, over="eta", T=1000)
    assert (best.argmin["eta"], best.value) == pytest.approx((h**-0.5, h**0.5 / s), rel=1e-10)
    form = bc.optimize(SGD, over="eta").to_dict()["closed_form"]
    assert (form["argmin"], form["provided"]) == ({"eta": "1/sqrt(sum(1/t, t, 1, T))"}, [])


def test_a_parameter_that_stays_in_the_term():
    best = bc.optimize("sum((x - t)^2, t, 1, 10)", over="x")
    assert (best.argmin["x"], best.value) == pytest.approx((5.5, 82.5))
    assert not bc.optimize("sum((x - t)^2, t, 1, T)", over="x").to_dict().get("closed_form")


def test_arrays():
    found = bc.evaluate("sum(1/t, t, 1, T)", T=[1, 1000, 10**12]).value
    assert [*found] == pytest.approx([float(mpmath.harmonic(T)) for T in (1, 1000, 10**12)], 1e-12)
