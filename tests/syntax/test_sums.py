"""Sums, products and integrals are read as papers write them, and print so that they read back."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, substitute, symbol
from boundcalc.expr.relation import NONNEGATIVE, POSITIVE
from boundcalc.facts import Assumptions
from boundcalc.syntax import read_formula, to_ascii, to_latex, to_python, to_text


def rows(table):
    return [tuple(line.split(" ==> ")) for line in table.strip().splitlines()]


READ = r"""
\sum_{t=1}^T 1/t + 1 ==> sum(1/t, t, 1, T) + 1
\sum^T_{t=1} -c t^{-a} - 2 ==> sum(-c t^-a, t, 1, T) - 2
\sum_{t=1}^T 1/t / \sum_{t=1}^T t^{-1/2} ==> sum(1/t, t, 1, T)/sum(1/sqrt(t), t, 1, T)
\sum_{i=1}^n i^2 \sum_{i=1}^n 1/i ==> sum(i^2, i, 1, n) sum(1/i, i, 1, n)
\sum_{t=1}^T \frac1t \prod_{k=t+1}^T (1+c/k) ==> sum(prod(1 + c/k, k, t + 1, T)/t, t, 1, T)
\sum\limits_{1\le t<T} |t-3| ==> sum(abs(t - 3), t, 1, T - 1)
\sum_{n/2 < t \le n} t ==> sum(t, t, floor(n/2) + 1, n)
\sum_{i \in [n]} i ==> sum(i, i, 1, n)
\sum_{k\geq 0} 2^{-k} ==> sum(2^-k, k, 0, inf)
\left(\sum_{t=1}^{T} t\right)^2 \log\sum_{j=1}^n j ==> sum(t, t, 1, T)^2 log(sum(j, j, 1, n))
Σ_{t=1}^T t/n ==> sum(t/n, t, 1, T)
∑_(d=−∞)^(−1) 2^d ==> sum(2^d, d, -inf, -1)
integral(min(1, x)^-2 min(1, x)^-1, x, 1, 2) ==> integral(min(1, x)^-3, x, 1, 2)
Sum(1/t^2, (t, 1, oo)) ==> sum(1/t^2, t, 1, inf)
\int_0^\infty e^{-x^2}\,dx + 1 ==> integral(exp(-x^2), x, 0, inf) + 1
\int_{\epsilon}^1 \sqrt{d/u} \, \mathrm{d}u ==> integral(sqrt(d/u), u, eps, 1)
\int_0^1 d x^2 + 1 \, d\epsilon ==> integral(d x^2 + 1, eps, 0, 1)
\int_1^n \frac{dx}{x} ==> integral(1/x, x, 1, n)
\int_0^1 dx \int_0^x dy \, x y + 1 ==> integral(integral(x y, y, 0, x), x, 0, 1) + 1
\int_0^1 \frac{dx}{x+1} x^2 ==> integral(x^2/(x + 1), x, 0, 1)
\int_0^1 1 + x \, dx / n ==> integral(1 + x, x, 0, 1)/n
\int_0^n (\sum_{0<t<x} t) \, dx ==> integral(sum(t, t, 1, ceil(x) - 1), x, 0, n)
\sum_{t \ge 2} \frac{1}{t \log(t)^a} ==> sum(log(t)^-a/t, t, 2, inf)
∫_1^n dx/x + 1 ==> integral(1/x, x, 1, n) + 1
\int_0^1 \int_0^y x y \,dx\,dy ==> integral(integral(x y, x, 0, y), y, 0, 1)
"""
REFUSED = r"""
sum(1/t, t, 0, T) ==> at t = 0 it divides by zero
sum(1/t, t, 1, t) ==> cannot stand in a limit
sum(1/t, t, inf, 1) ==> wrong order
sum(1/t) ==> an index, both limits and a term
sum(1/e, e, 1, T) ==> cannot be an index
sum(lemB2, t, 1, T) ==> A result cannot stand in a sum
sum((t - 3)/(t - 3), t, 1, inf) ==> cancels
sum((t - 3)/(t - 3), t, 1, 9) ==> must still have a value
sum(1/t, t, 1, inf) - sum(1/t, t, 1, inf) ==> must still have a value
\sum_{t=1}^T \eta_t ==> unknown sequence
\sum_{t=1}^T a_{2t} ==> unknown sequence
\sum_{i=1}^n a_{ijk} ==> unknown sequence
\sum_{t=1}^10 t ==> in braces
\int x \, dx ==> both limits
\int_0^1 x^2 ==> as in dx
\int_0^1 x \, dx \, dy ==> belongs to no integral
\int_0^1 x \, d\mu(x) ==> against a measure
1 + inf ==> must be finite
"""
WARNED = r"""
sum(1/t, t, 5, 1) ==> is empty
sum(sum(t, t, 1, n), t, 1, T) ==> not the outer one
t + sum(1/t, t, 1, T) ==> another symbol
\prod_{k=1}^T (1 - 1/k) A ==> a part of each factor
"""


@pytest.mark.parametrize(("pasted", "plain"), rows(READ))
def test_a_notation_is_read_and_printed(pasted, plain):
    wanted = read_formula(plain)
    assert read_formula(pasted) == wanted
    for printer in to_text, to_ascii, to_python, to_latex:
        assert read_formula(printer(wanted)) == wanted


@pytest.mark.parametrize(("text", "reason"), rows(REFUSED))
def test_a_bad_sum_is_refused(text, reason):
    with pytest.raises(BoundcalcError, match=reason):
        bc.parse(text)


@pytest.mark.parametrize(("text", "warning"), rows(WARNED))
def test_a_doubtful_sum_gets_a_warning(text, warning):
    with pytest.warns(UserWarning, match=warning):
        bc.parse(text)


def test_sympy_gives_and_takes_sums():
    t, k, c, T = (symbol(name) for name in "tkcT")
    own = sp.Sum(sp.Product(1 + c / k, (k, t, T)), (t, 1, T))
    read = bc.parse(own).expr
    assert read == read_formula("sum(prod(1 + c/k, k, t, T), t, 1, T)")
    assert read.doit().subs({c: 1, T: 2}).doit() == 3 + sp.Rational(3, 2)


def test_a_sympy_sum_keeps_the_signs_that_simplified_its_term():
    m, n, t = sp.symbols("m n t")
    for own in sp.Sum(sp.Abs(m), (t, 1, n)), sp.Sum(sp.Abs(t), (t, m, n)):
        assert bc.parse(own).guards == (sp.sqrt(symbol("m")),)
    # At m = 1 - n it is 2n² - n, and would be n if |m| were taken for m.
    with pytest.raises(BoundcalcError, match="contradict"):
        bc.rate(sp.Sum(sp.Abs(m), (t, 1, n)) + n**2, m="1 - n", assume="n >= 2")


@pytest.mark.parametrize(
    "ask",
    [
        bc.rate,
        lambda text, **given: bc.evaluate(text, T=9, **given),
        lambda text, **given: bc.prove(f"{text} <~ T", **given),
    ],
)
def test_values_may_not_cancel_a_pole_of_a_term(ask):
    with pytest.raises(BoundcalcError, match="cancels"):
        ask("sum((t - a)/(t - b), t, 1, T)", a=3, b=3)
    assert ask("sum((t - a)/(t - b), t, 4, T + 4)", a=3, b=3).exit_status == 0


def test_no_value_is_captured_by_an_index():
    placed = substitute(read_formula("sum(c/t, t, 1, T)"), {"c": symbol("t"), "t": sp.Integer(5)})
    assert placed.free_symbols == {symbol("t"), symbol("T")}
    with pytest.raises(BoundcalcError, match="holds t, which is an index"):
        bc.rate("sum(eta, t, 1, T)", eta="1/t")


def test_a_value_may_be_a_sum_over_the_same_index():
    inner = substitute(read_formula("sum(x t, t, 1, 3)"), {"x": read_formula("sum(t, t, 1, n)")})
    assert inner.doit().subs(symbol("n"), 2).doit() == 18


def test_a_limit_is_whole():
    shown = bc.show("sum(1/k, k, m + 1, K) + prod(k, k, j + 1/2, L/2) + integral(x, x, 0, r)")
    assert shown.to_dict()["integers"] == ["K", "m"]


def test_signs_see_the_range_of_the_index():
    region = Assumptions((Relation(sp.Integer(2), "<=", symbol("T")),))
    assert region.is_defined(inside := read_formula("sum(1/(T - t), t, 1, T - 1)"))
    assert region.signs(inside) == POSITIVE and Assumptions().signs(inside) == NONNEGATIVE
    for text in "sum(1/(T - t), t, 1, T)", "sum(1/t, t, 1, inf)", "integral(1/x, x, 0, 1)":
        assert not region.is_defined(read_formula(text))
