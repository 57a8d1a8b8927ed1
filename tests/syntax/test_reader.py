"""Formulas as people type or paste them are read rightly or refused clearly."""

# ruff: noqa: E501

import json
from pathlib import Path

import pytest
import sympy as sp
from syntax.meaning import python, same_value

import boundcalc as bc
from boundcalc import limits
from boundcalc.cli import run
from boundcalc.expr import Relation, symbol
from boundcalc.syntax import read_name, read_relations

CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "cases/formulas.jsonl").read_text("utf-8").splitlines()
]
REASONS = {
    "1/2n": "could be 1/(2n) or n/2",
    "n^-1/2": "could be n^(-1/2) or (n^-1)/2",
    "log 1/delta": "could be log(1/delta) or log(1)/delta",
    "2nL + L/n": "one symbol or the product n L",
    "sqrt(n": "not closed.\n  sqrt(n\n      ^",
    "9**9**9**9": "too large",
    "open('x','w').close()": "not a formula",
    "\\foo{n} + 1": "\\foo is unknown",
}


def rows(table):
    return [tuple(map(str.strip, line.split("==>"))) for line in table.strip().splitlines()]


READ = rows(r"""
\begin{equation}\label{eq:a} \tfrac{1}{\sqrt{n}}\,\cdot\,\Big(1+\dfrac{d}{n}\Big), \end{equation} ==> (1 + d/n)/sqrt(n)
\begin{align*} & \frac{a}{n} \nonumber \\ &\quad + \sqrt[3]{d}. \end{align*} ==> a/n + d**(1/3)
\begin{multline*} a \\ {}+ \log\mathopen{}\left(b\right) \end{multline*} ==> a + log(b)
\[ \displaystyle\frac{\ln n}{n} \tag{3} \] ==> log(n)/n
\operatorname{KL}/n + \mathrm{e}^{-n} + \text{VC} + {\rm e} ==> KL/n + exp(-n) + VC + exp(1)
\lVert w^* \rVert^2 + \|w\|_2^2 + \left\| u \right\| ==> wstarnorm**2 + wnorm2**2 + unorm
\hat{R}_S + \bar\gamma + \tilde{\sigma}_0^2 + γ̂ ==> Rhat_S + gammabar + sigmatilde0**2 + gammahat
\sigma^2_0 + \sigma^{3}_{\max} + σ²₀ + x^a_k ==> 2*sigma0**2 + sigma_max**3 + x_k**a
x^a_k + sigma^2_0 + x^σ₀ ==> x**a_k + sigma0**2 + x**sigma0
n' + \delta^\prime + L'^2 + R^\star + R^{*}_n ==> nprime + deltaprime + Lprime**2 + Rstar + Rstar_n
\log|\mathcal{H}| + \left|x-1\right| + |a-b||c-d| ==> log(Hcal) + Abs(x-1) + Abs(a-b)*Abs(c-d)
\log_2n + \log_{10}(m) + \log_b k + log(x, 3) ==> log(n, 2) + log(m, 10) + log(k, b) + log(x, 3)
\log\frac{1}{\delta} + \log\log n + \log{2n} ==> log(1/delta) + log(log(n)) + log(2*n)
log n^2 + log(m)^2 + log n/√n + n/log 2 ==> log(n**2) + log(m)**2 + log(n)/sqrt(n) + n/log(2)
\exp\left\{-\frac{n\epsilon^2}{2}\right\} + \exp\bigl[-x\bigr] ==> exp(-n*eps**2/2) + exp(-x)
\min\left\{1, \frac dn\right\} + (a \vee b) + \max{\{a,c\}} ==> Min(1, d/n) + Max(a, b) + Max(a, c)
{n \over 2} + 1{,}000 + 1\,000\,000 ==> n/2 + 1001000
10^10 + n^0.5 + \gamma^-1 + 1e-3 ==> 10**10 + sqrt(n) + 1/gamma + 1/1000
12\sqrt2M + \sqrt n\gamma + \sqrt[k]{n} ==> 12*sqrt(2)*M + sqrt(n)*gamma + n**(1/k)
\frac1n\frac\gamma2 \frac ab^2 + n2^n ==> gamma*(a/b)**2/(2*n) + n*2**n
\sqrt{log n + sigma0 + gamma n + Rstar} ==> sqrt(log(n) + sigma0 + gamma*n + Rstar)
\sqrt{KL} + mxi + L_kn + x_ij + y_ilog n ==> sqrt(K*L) + m*x*i + L_k*n + x_i*j + y_i*log(n)
\lambda_{\min} + L_\infty + x_{i,j} + R_{\mathrm{emp}} + \ell ==> lam_min + L_inf + x_i_j + R_emp + ell
λ₁ + lambda_1 + lambda1 + ε_0 + ϵ + µ + 𝛾 + Lₖ ==> 3*lam1 + eps0 + eps + mu + gamma + L_k
√2 n + √n·γ + √log n + ∛m + ½k + x⁻¹ᐟ² ==> sqrt(2)*n + sqrt(n)*gamma + sqrt(log(n)) + m**(1/3) + k/2 + 1/sqrt(x)
W^2/2 + n**-1/2 + m^3/2 + k^(-1)/2 + x^-1/d ==> W**2/2 + 1/(2*n) + m**3/2 + 1/(2*k) + 1/(x*d)
2L²ηN - -x^2 + 2^3^2 + a/b/c + 1/2*y ==> 2*L**2*eta*N + x**2 + 512 + a/(b*c) + y/2
E + I + S + N + beta(n - 1) + e + pi + O ==> E + I + S + N + beta*(n - 1) + exp(1) + pi + O
((KL)) + K L + mu + m u ==> KL + K*L + mu + m*u
lemB2(\sigma=1/\sqrt{n}) + \mathrm{lemB2\_sharp} ==> 8*L**2/sqrt(n) + 4*L**2/(n*sigma)
""")

REFUSED = rows(r"""
a/b c ==> a/(b c) or a c/b
1/2(n+1) ==> 1/(2(n+1)) or (n+1)/2
1/\sqrt{n}\log n ==> could be
n^1/2 ==> n^(1/2) or (n^1)/2
2 n^-a/2 ==> n^(-a/2) or (n^-a)/2
e^-2n ==> e^(-2n) or (e^-2)*n
log 2n ==> log(2n) or log(2)n
log log e/δ ==> log(e/δ) or log(e)/δ
√nσ ==> √(nσ) or √(n)σ
nsigma + n + sigma ==> the product n sigma
log(en/d)/n ==> the product e n
thm 1 ==> No result is called thm
1/sqrtn ==> the product sqrt n
\sqrt{nlog n} ==> the word log
\gamma^23 ==> ^{23} or ^{2} times 3
\sqrt{x2} ==> x_{2} or 2x
\frac{1}{2e-1} ==> 2*10^(-1) or 2e - 1
2\frac{1}{2} ==> 2 + \frac{1}{2}
2 3 ==> 23 or 2*3
x^{(k)} ==> an index
x^{a}^{b} ==> double exponent
\log{n}^2 ==> could be
a + b \vee c ==> Put in brackets
R* + 1 ==> Rstar
max(1,000, n) ==> not a number
log3(n) ==> log_3(n)
sqr(n) ==> Did you mean sqrt
nlog(n) ==> Did you mean log
sin(x) ==> sin is not supported
\operatorname{Var}(X) ==> Var is not supported
\sum_{i=1}^n x_i ==> unknown sequence
\mathbb{E}[X] ==> Expectations
n!! ==> Double factorials
\|w-u\| ==> norm of one symbol
w_{t+1} ==> subscript
\tilde{O}(1/n) ==> hides logarithms
\Omega(1/n) ==> only O(...)
n^{O(1)} ==> constant of O(...)
1 - O(1/n) ==> constant of O(...)
O(1/n) - 1/n + 1/n^2 ==> constant of O(...)
-1/n + 2 (O(1/n) + x) ==> constant of O(...)
\frac{1}{n} \quad n ==> another formula
\frac{1}{n} \text{ for all } n ==> prose
\\frac{1}{n} ==> doubled
\frac{1} ==> lacks an argument
\gama ==> Did you mean \gamma
n >= 2 ==> relation, not a formula
(n] ==> does not match
n + ==> incomplete
n if x else y ==> not a formula
__import__('os') ==> not a formula
thm11 ==> No result is called thm11. Did you mean thm1
2 lemB9 ==> No result is called lemB9
prior_rmm ==> Did you mean prior_rrm
thm1(0.5) ==> by name
thm1(n=3, n=4) ==> twice
0*log(0) ==> logarithm of zero
0/(n - n) ==> divides by zero
1/(log(4) - 2 log(2)) ==> divides by zero
log(n, 1) ==> divides by zero
sqrt(-n)^2 ==> negative number
(-8)^(1/3) ==> negative number
1e999999999 ==> too large
1e-999999999 ==> too small
n^(10^100) ==> exponent is too large
exp(10^100 log(2)) ==> too large
exp(exp(exp(100))) - 1 ==> too large
log((n-1)^5000 + n^2 - 1) ==> degree
""")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"])
def test_reference_case(case, capsys):
    status = run(["show", case["text"], "--json"])
    answer = json.loads(capsys.readouterr().out)
    if "refuse" in case:
        assert status == 2
        assert REASONS[case["text"]] in answer["error"]
    else:
        assert same_value(python(answer["formula"]), python(case["means"]))


@pytest.mark.parametrize(("text", "meaning"), READ)
def test_read(text, meaning):
    assert sp.expand(bc.parse(text).expr - python(meaning)) == 0


@pytest.mark.parametrize(("text", "reason"), REFUSED)
def test_refused(text, reason):
    with pytest.raises(bc.BoundcalcError) as error:
        bc.parse(text)
    assert reason in str(error.value)


@pytest.mark.parametrize("text", ["O(1/n)", r"\mathcal{O}\!\left(\frac1n\right)", "𝒪(1/n)"])
def test_big_o_makes_a_rate(text):
    result = bc.parse(text)
    assert (result.expr, result.explicit) == (1 / symbol("n"), False)


@pytest.mark.parametrize("text", ["\frac{1}{n}", "\beta/n", "2\times n", "\rho", "1/\nu", "\alpha"])
def test_a_string_that_is_not_raw_is_recognised(text):
    with pytest.raises(bc.BoundcalcError, match="raw string"):
        bc.parse(text)


def test_a_comment_ends_with_its_line():
    assert bc.parse("\\frac{1}{n} % + 5\n + 2").expr == 1 / symbol("n") + 2


def test_the_caret_stays_under_the_place_in_a_long_formula():
    with pytest.raises(bc.BoundcalcError) as error:
        bc.parse("n + " * 50 + "@" + " + n" * 50)
    _, shown, carets = str(error.value).split("\n")
    assert shown[carets.index("^")] == "@"
    assert len(shown) <= 80


@pytest.mark.parametrize(
    "text",
    [
        "n + " * limits.MAX_FORMULA_LENGTH + "n",
        "(" * 5000 + "n" + ")" * 5000,
        "\\frac{1}{" * 1000 + "n" + "}" * 1000,
        "\\hat" * 1000 + " n",
        "-" * 5000 + "n",
        "n^" * 5000 + "n",
        "log " * 2000 + "n",
        "9" * 5000,
        "a" * 5000,
        "*".join(["10^3999"] * 50),
        "thm1(n=" * 30 + "n" + ")" * 30,
    ],
    ids=lambda text: text[:12],
)
def test_past_a_limit(text):
    with pytest.raises(bc.BoundcalcError, match="limit"):
        bc.parse(text)


@pytest.mark.parametrize("opening", ["0+1*1 abs(", "0+1*1 log(", "0+1*1 \\sqrt{"])
def test_the_deepest_formula_allowed_is_read_and_printed(opening):
    closing = ")" if opening.endswith("(") else "}"
    depth = limits.MAX_NESTING - 1
    assert bc.show(opening * depth + "n" + closing * depth).to_dict()["formula"]


def test_relations():
    a, delta, zero, one = symbol("a"), symbol("delta"), sp.S.Zero, sp.S.One
    chain = (Relation(zero, "<", a), Relation(a, "<=", one))
    assert read_relations("0 < a <= 1") == chain
    assert read_relations(r"$a \in (0, 1]$") == chain
    assert read_relations(r"a > 0,\ 1 \geq a.") == chain
    assert read_relations("δ ≤ 1/e") == (Relation(delta, "<=", sp.exp(-1)),)


@pytest.mark.parametrize("text", ["a", "a, b > 0", "a <~ b", "a <= O(b)", "a <", "a ∈ B"])
def test_not_an_assumption(text):
    with pytest.raises(bc.BoundcalcError):
        read_relations(text)


@pytest.mark.parametrize("text", ["e", "π", "log", "a b", "2x", "thm1", "", "_x"])
def test_not_a_name(text):
    with pytest.raises(bc.BoundcalcError):
        read_name(text)
