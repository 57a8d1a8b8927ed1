"""Factorials, binomial coefficients and Γ, from the reader to the checker."""

import math
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Ring, as_term
from boundcalc.checker.terms import read_fact, read_term, write
from boundcalc.enclose import gamma
from boundcalc.enclose.arithmetic import Arithmetic
from boundcalc.expr import symbol
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.nodes.gamma import Gamma, binomial, factorial
from boundcalc.expr.structure import derivative
from boundcalc.syntax import read_formula, to_latex, to_python, to_text

mp = mpmath.mp.clone()
mp.dps = 120
n, k = symbol("n"), symbol("k")
sizes = st.builds(lambda m, e: m * Fraction(10) ** e, st.integers(1, 999), st.integers(-5, 10))
shares = st.fractions(0, 1, max_denominator=20)


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def has(value, wanted):
    low, high = map(mp.make_mpf, Arithmetic(500).ends(value))
    slack = abs(wanted) * mp.mpf(10) ** -90
    return low - slack <= wanted <= high + slack


@pytest.mark.parametrize(
    ("text", "expr"),
    [
        ("2n!/k!^2", 2 * factorial(n) / factorial(k) ** 2),
        ("n(n - 1)!", n * factorial(n - 1)),
        ("log n! + (n!)!", sp.log(factorial(n)) + factorial(factorial(n))),
        (r"\frac{n}{2}! + 2^{n!}", factorial(n / 2) + 2 ** factorial(n)),
        (r"\binom{2n}{n}^2 \tbinom nk", binomial(2 * n, n) ** 2 * binomial(n, k)),
        (r"{n + 1 \choose k}", binomial(n + 1, k)),
        (r"\Gamma\left(n + \frac12\right)/Γ(n)", Gamma(n + sp.S.Half) / Gamma(n)),
        ("5! + binomial(6, 2) + Gamma(4)", sp.Integer(141)),
        ("(10^12)!", factorial(10**12)),
        (
            sp.gamma(n) * sp.factorial(k) / sp.binomial(n, k),
            Gamma(n) * factorial(k) / binomial(n, k),
        ),
        ("Gamma + Gamma (n - 1)", symbol("Gamma") * (n - 1) + symbol("Gamma")),
        ("Gamma n + factorial", symbol("Gamma") * n + symbol("factorial")),
    ],
    ids=str,
)
def test_it_is_read_and_reads_back(text, expr):
    assert bc.parse(text).expr == expr
    for printer in (to_text, to_latex, to_python):
        assert bc.parse(printer(expr)).expr == expr


def test_it_is_printed_as_a_paper_would():
    assert to_text(factorial(2 * n) / Gamma(k) ** 2) == "(2n)!/Γ(k)²"
    assert to_latex(binomial(n, k) / factorial(n) ** 2) == r"\frac{\binom{n}{k}}{(n!)^{2}}"


def test_a_gamma_with_a_value_is_a_symbol():
    assert bc.evaluate("Gamma (n - 1)", values={"Gamma": 3, "n": 5}).value == 12
    assert bc.evaluate("Gamma (n - 1)", values={"n": 5}).value == 6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2^n!", "could be"),
        ("log(n)!", "could be"),
        ("√n!", "could be"),
        ("f(n)!", "unknown function"),
        ("(-1)!", "needs x > -1"),
        ("Gamma(0)", "needs x > 0"),
        ("binomial(3, 5)", "not taken as 0"),
        ("((10^12)!)!", "too large"),
    ],
)
def test_what_is_refused(text, cause):
    with pytest.raises(bc.BoundcalcError, match=cause):
        bc.evaluate(text, values={"n": 3} if "n" in text.replace("binomial", "") else {})


def test_an_unequal_sign_is_not_misread():
    assert bc.prove("n!=n+1").status == "proved"
    with pytest.raises(bc.BoundcalcError, match="could be n! = or n !="):
        bc.prove("n!=n(n-1)!")


@settings(max_examples=40)
@given(sizes, sizes, shares, st.sampled_from([30, 96, 250]))
def test_an_enclosure_holds_the_value(low, width, share, bits):
    a, x = Arithmetic(bits), low + share * width
    stirling = (real(x) - 0.5) * mp.log(real(x)) - real(x) + mp.log(2 * mp.pi) / 2
    for function, wanted in [
        (gamma.gamma, mp.gamma(real(x))),
        (gamma.digamma, mp.digamma(real(x))),
        (gamma.remainder, mp.loggamma(real(x)) - stirling),
    ]:
        assert has(function(a, x), wanted) and has(function(a, a.span(low, low + width)), wanted)
    assert not a.partial


@settings(max_examples=60)
@given(
    sizes, sizes, shares, st.lists(st.fractions(0, 2, max_denominator=9), min_size=3, max_size=3)
)
def test_a_binomial_is_enclosed_on_a_box(low, width, share, places):
    top = low + share * width - Fraction(1, 2)
    first, bottom, last = (place * low - Fraction(1, 2) for place in sorted(places))
    if top - bottom > -1:
        box = {"n": (low - Fraction(1, 2), low + width), "k": (first, last)}
        found = enclose(binomial(n, k), box)
        assert has(found.value, mp.binomial(real(top), real(bottom)))
        assert found.partial or box["n"][0] - last > -1


def test_whole_values_are_exact_and_huge_ones_narrow():
    assert enclose(factorial(n), {"n": 1000}).exact == math.factorial(1000)
    assert enclose(binomial(n, k), {"n": 10**12, "k": 7}).exact == math.comb(10**12, 7)
    found = enclose(binomial(2 * n, n), {"n": 10**12})
    assert found.is_narrow(90) and has(found.value, mp.binomial(2 * 10**12, 10**12))
    assert has(enclose(Gamma(n), {"n": (1, 2)}).value, mp.gamma(mp.findroot(mp.digamma, 1.5)))


def test_the_derivative():
    found = enclose(derivative(binomial(3 * k, k) * factorial(k), k), {"k": Fraction(5, 2)})
    wanted = mpmath.diff(lambda u: mpmath.binomial(3 * u, u) * mpmath.factorial(u), 2.5)
    assert float(found) == pytest.approx(float(wanted))


def test_a_threshold_and_a_minimum():
    least = next(m for m in range(10, 99) if 100 * 10**m <= math.factorial(m))
    assert f"n = {least}" in str(bc.solve("10^n/n!", target=0.01, timeout=None))
    wanted = float(mp.gamma(mp.findroot(mp.digamma, 1.5)))
    assert bc.optimize("Gamma(x)", over="x", timeout=None).value == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("bound", "rate"),
    [
        ("n!", "sqrt(n) n^n exp(-n)"),
        ("log(n!)", "n log(n)"),
        ("log(n!) - n log(n) + n", "log(n)"),
        ("binomial(2n, n)/2^(2n)", "1/sqrt(n)"),
        ("Gamma(n + 1/2)/Gamma(n)", "sqrt(n)"),
        ("Gamma(1/n)", "n"),
        ("n^2/2 - binomial(n, 2)", "n"),
        ("log(binomial(n^2, n))", "n log(n)"),
    ],
)
def test_rates(bound, rate):
    assert bc.rate(bound, timeout=None).rate == read_formula(rate)


@pytest.mark.parametrize("bound", ["(n!)^(n^2)", "Gamma(3 - n)", "binomial(n, 2n)"])
def test_no_rate_without_a_value_or_beyond_stirling(bound):
    assert bc.rate(bound, timeout=None).exit_status == 3


@pytest.mark.parametrize(
    "text", ["Gamma(x + 3)", "Gamma(x - 2)", "binomial(x, 2)", "Gamma(7/2)*factorial(x - 5/2)"]
)
def test_the_checker_s_normal_form_has_the_same_value(text):
    known = Context(Ring()).assuming(read_fact("x > 2"))
    functions = {"Gamma": sp.gamma}
    before, after = (
        float(sp.sympify(each, functions).subs("x", 2.3))
        for each in (text, write(as_term(known.normal(read_term(text)))))
    )
    assert after == pytest.approx(before)


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("factorial(n) >= (n/e)^n", "factorial(n) >= (n/2.7)^n", []),
        ("n! <= n^n", "x! <= x^x", []),
        ("(n + 1)! = (n + 1) n!", "(n + 1)! = n n!", []),
        ("Gamma(x + 1/2) <= sqrt(x) Gamma(x)", "Gamma(x + 2) <= x^2 Gamma(x)", []),
        ("binomial(n, k) <= (e n/k)^k", "binomial(n, k) <= (2n/k)^k", ["1 <= k <= n"]),
        ("(n/k)^k <= binomial(n, k)", "(n/k)^k < binomial(n, k)", ["1 <= k <= n"]),
    ],
)
def test_inequalities(true, false, assume):
    assert bc.prove(true, assume=assume, timeout=None).checked
    assert bc.prove(false, assume=assume, timeout=None).status == "refuted"
