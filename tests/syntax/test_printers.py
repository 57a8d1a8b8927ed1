"""Formulas come out as a paper would write them."""

import pytest
from syntax.meaning import python

from boundcalc.syntax import read_relations, to_ascii, to_latex, to_python, to_text


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("1/sqrt(n) + log(n)*gamma", "γ log n + 1/√n"),
        ("1/sqrt(n) + gamma*sqrt(n)", "√n·γ + 1/√n"),
        ("sqrt(n)/log(n)", "√n/log n"),
        ("ceiling(log(n - 1)/log(2))", "⌈log₂(n − 1)⌉"),
        ("log(exp(1)/delta)", "log(e/δ)"),
        ("L**2*8/(sigma*n)", "8L²/(nσ)"),
        ("sqrt(d*log(n)/n)", "√(d log n/n)"),
        ("sqrt(2*log(2/delta)/(3*n))", "√(2 log(2/δ)/(3n))"),
        ("sqrt(2)*sqrt(log(1/delta)/(n - 1))", "√(2 log(1/δ)/(n − 1))"),
        ("log(1/eps)**2/eps**2", "log²(1/ε)/ε²"),
        ("(sigma/T)**(2/3)", "(σ/T)^(2/3)"),
        ("sigma**(2*a)*n**(-a)", "(σ²/n)^a"),
        ("sqrt(n)*n**(-a)", "n^(1/2 − a)"),
        ("n**(-1/4)", "n^(−1/4)"),
        ("log(n)/delta + log(T)/2", "log(T)/2 + log(n)/δ"),
        ("-gamma + 1", "1 − γ"),
        ("1/20", "0.05"),
        ("3/10**7", "3·10⁻⁷"),
        ("10**6", "10⁶"),
    ],
)
def test_text(formula, text):
    assert to_text(python(formula)) == text


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("gamma*log(n) + 1/sqrt(n)", r"\gamma \log n + \frac{1}{\sqrt{n}}"),
        ("log(1/delta)**(3/2)*lam", r"\lambda \log^{3/2}(1/\delta)"),
        ("floor(n/2)*log(n)/log(2)", r"\lfloor n/2\rfloor \log_{2} n"),
        ("Rstar + KL + sigma0**2", r"\mathrm{KL} + R^{\star} + \sigma_{0}^{2}"),
        ("L*(1 + d/n)/n", r"\frac{L}{n} \left(1 + \frac{d}{n}\right)"),
    ],
)
def test_latex(formula, latex):
    assert to_latex(python(formula)) == latex


def test_plain_notations():
    expr = python("exp(1)*E*ceiling(log(n)/log(2))*Min(1, lam**2)")
    assert to_python(expr) == "exp(1)*E*Min(1, lam**2)*ceiling(log(n)/log(2))"
    assert to_ascii(expr) == "e E min(1, lam^2) ceil(log2(n))"


def test_what_is_constrained_comes_first():
    relations = read_relations("2 <= n, 1/e > delta")
    assert list(map(to_text, relations)) == ["n ≥ 2", "δ < 1/e"]
    assert list(map(to_python, relations)) == ["n >= 2", "delta < exp(-1)"]
