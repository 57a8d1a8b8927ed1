"""A function is never read as a product without a word, and lg and loglog are logarithms."""

import json
import math

import pytest
import sympy as sp
from commandline import boundcalc

import boundcalc as bc
from boundcalc.syntax import to_ascii, to_latex, to_python, to_text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("lg n", 16),
        ("lg(n) + 1", 17),
        ("3 n lg n/n", 48),
        ("lg^2 n", 256),
        ("lg² n", 256),
        ("lg(n)^2", 256),
        ("lg n^2", 32),
        ("lg lg n", 4),
        ("lglg n", 4),
        ("lg|n|", 16),
        ("loglog n", math.log(16 * math.log(2))),
        ("loglog(n)^2", math.log(16 * math.log(2)) ** 2),
        ("logloglog(n)", math.log(math.log(16 * math.log(2)))),
        (r"\frac{\lg n}{2}", 8),
        (r"\frac{lg n}{2}", 8),
        (r"\operatorname{lg}(n)", 16),
        (r"\lg^{2}\left(n\right)", 256),
        (r"\sqrt{\loglog n}", math.sqrt(math.log(16 * math.log(2)))),
    ],
)
def test_logarithms(text, value):
    assert bc.evaluate(text, n=2**16).value == pytest.approx(value)


def test_a_word_that_is_used_as_a_symbol_stays_one():
    assert bc.evaluate("lg n", lg=3, n=4).value == 12
    assert bc.evaluate(r"\frac{lg n}{2}", l=3, g=5, n=4).value == 30
    assert set(bc.parse("lg*n + lg").symbols) == {"lg", "n"}
    assert set(bc.parse("loglog*n").symbols) == {"loglog", "n"}
    assert bc.prove("lg n <= 2 n", assume="lg <= 2").status == "proved"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f(x)", "unknown function"),
        ("f (x)", "unknown function"),
        ("2 f(x + y) + f(y)^2", "unknown function"),
        ("log f(x)", "unknown function"),
        ("2^h(p)", "unknown function"),
        ("Var(X)", "unknown function"),
        ("f'(x)", "unknown function"),
        ("thm1(gamma=g(n))", "unknown function"),
        (r"\phi_k\left( x \right)", "unknown function"),
        (r"f{\left(x \right)}", "unknown function"),
        (r"{\cal R}(w)", "unknown function"),
        ("E[X^2] - E[X]^2", "expectation"),
        (r"\mathrm{E}_{S}\left[ X + Y \right]", "expectation"),
    ],
)
def test_a_function_is_refused_outside_a_claim(text, cause):
    for ask in (
        lambda: bc.rate(text),
        lambda: bc.rate("u/z", u=text),
        lambda: bc.rate("u/z", assume=f"u <= {text}"),
        lambda: bc.solve("u", unknown="u", target=text),
        lambda: bc.parse("u/z")(u=text),
    ):
        with pytest.raises(bc.BoundcalcError, match=cause):
            ask()


def test_a_symbol_that_the_question_knows_multiplies_its_bracket(tmp_path):
    f, x = sp.symbols("f x", positive=True)
    file = tmp_path / "own.toml"
    file.write_text('format = 1\n[symbols]\nf = {role="constant"}\n[results.r]\nbound = "f(n)"')
    assert bc.evaluate("f(x)", f=2, x=3).value == 6
    assert list(bc.evaluate("f(x)", f=[1, 2], x=3).value) == [3, 6]
    assert bc.parse("f(x)", load=file).expr == f * x
    assert bc.evaluate("r", load=file, f=2, n=5).value == 10
    assert bc.rate("f(x)", vars="x,f").rate == f * x
    assert bc.prove("f(x) <= x", assume="f <= 1").status == "proved"
    assert bc.compare("M(n)", "thm1").exit_status == 0
    with pytest.raises(bc.BoundcalcError, match="unknown function"):
        bc.rate("M(n)")  # The catalog's declarations are not the user's.


@pytest.mark.parametrize(
    "text",
    ["2 f(n/2) + n", "T(n/2)", "g(n+1)", "f^2(n)", "P[n]", "T(n+1) + T(n-1)", "f(n) + f", "pi(n)"],
)
def test_a_product_that_looks_like_a_call_gets_a_warning(text):
    outcome = boundcalc("rate", text, "--json")
    (warning, *_) = json.loads(outcome.out)["warnings"]
    assert "product" in warning and "·" in warning
    assert outcome.err.startswith("warning: ")
    assert bc.rate(text).to_dict() == json.loads(outcome.out)


@pytest.mark.parametrize(
    "text",
    ["M(n-1)", "n(n+1)", "f*(n/2)", "log_b(n)", "log^k(n)", "C (d/n)^2", r"x^\alpha(1+x)", "thm1"],
)
def test_a_plain_product_gets_none(text):
    assert bc.show(text).warnings == ()


@pytest.mark.parametrize("text", ["nlog n", "nlg n", "lg_2 n", "lg^* n", "lg n + lg"])
def test_a_symbol_that_looks_like_a_logarithm_gets_one(text):
    assert "not as a logarithm" in bc.rate(text).warnings[0]


def test_a_function_with_no_answer_warns_through_python():
    with pytest.warns(UserWarning, match="product"):
        bc.parse("f(n/2)")
    with pytest.warns(UserWarning, match="product"):
        bc.theorems.thm1(gamma="f(n/2)")


def test_a_product_is_echoed_with_its_dot():
    assert "M·(n − 1)" in repr(bc.show("M(n-1)"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("printer", [to_text, to_ascii, to_python, to_latex])
@pytest.mark.parametrize("name", ["Gamma", "E", "f", "KL", "lg", "loglog"])
@pytest.mark.parametrize("form", ["@*(n + 1)", "@^2*(n + 1)", "@*x", "@*log(x)", "@*(x/n)^a"])
def test_a_printed_product_reads_back_as_one(printer, name, form):
    expr = bc.parse(form.replace("@", name)).expr
    assert bc.parse(printer(expr)).expr == expr
