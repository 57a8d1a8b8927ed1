"""A claim reaches the checker as it was typed, and means there what it means to the engines."""

import json
from decimal import Decimal
from fractions import Fraction

import pytest
import sympy as sp
from commandline import ROOT
from hypothesis import given
from oracle import GRID, TREES, as_mpf, mp, posed, text, value

import boundcalc as bc
from boundcalc import theorems
from boundcalc.api.claims import ask_claim
from boundcalc.catalog.typed import typed_assumptions, typed_claim, typed_failure, typed_term
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Rejected, read_term, symbols, write
from boundcalc.expr.nodes.binders import Binding, whole_limits

MEANINGS = {
    "+": lambda *terms: mp.fsum(terms),
    "*": lambda *factors: mp.fprod(factors),
    "-": lambda a: -a,
    "/": lambda a, b: a / b,
    "**": lambda a, b: a ** (int(b) if b == mp.nint(b) else b),
    "pi": lambda: +mp.pi,
    "Abs": abs,
    "Min": min,
    "Max": max,
    "ceiling": lambda a: mp.ceil(a - mp.mpf(10) ** -80),
    "floor": lambda a: mp.floor(a + mp.mpf(10) ** -80),
}


def worth(term, point):
    if isinstance(term, tuple) and term[0] == "sum":
        _, body, index, *limits = term
        low, high = (worth(limit, point) for limit in limits)
        whole = range(int(mp.ceil(low)), int(mp.floor(high)) + 1)
        return mp.fsum(worth(body, point | {index: mp.mpf(k)}) for k in whole)
    if isinstance(term, tuple):
        meaning = MEANINGS.get(term[0]) or getattr(mp, term[0])
        return meaning(*(worth(part, point) for part in term[1:]))
    return point[term] if isinstance(term, str) else mp.mpf(str(term))


def agree(term, expr, point=None):
    """Whether the term, written out and read back, has the value that sympy gives `expr`."""
    names = sorted(symbols(term))
    point = point or {x: Fraction(37 + 13 * k, 7) for k, x in enumerate(names)}
    point = point | dict.fromkeys(whole_limits(expr), 7)
    exact = {x: sp.Rational(point[x.name]) for x in expr.free_symbols}
    if expr.has(Binding):  # sympy's own sums, which it adds up.
        expr = expr.doit().subs(exact).doit()
    found = worth(read_term(write(term)), {x: as_mpf(Fraction(v)) for x, v in point.items()})
    real, imaginary = (mp.mpf(str(part)) for part in expr.subs(exact).evalf(40).as_real_imag())
    return mp.almosteq(found, mp.mpc(real, imaginary), 1e-25, 1e-25)


def typed(claim, **options):
    (link,) = ask_claim(claim, **options)
    return typed_claim(link.question, link.sign)


def cases(name):
    lines = (ROOT / "tests" / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x/x", "x/x"),
        ("x - x + 0*y", "x - x + 0*y"),
        ("sqrt(x)^2 + sqrt(x^2)", "sqrt(x)**2 + sqrt(x**2)"),
        ("exp(log(x)) + e^x + e", "exp(log(x)) + exp(x) + exp(1)"),
        ("2(n - 1) + 1 + 1", "2*(n - 1) + 1 + 1"),
        ("a - (b - c)", "a - (b - c)"),
        ("-a*b + c", "-a*b + c"),
        ("-x^2 + 2^-x", "-x**2 + 2**(-x)"),
        ("a*b/c*d", "a*b/c*d"),
        ("0.50 + 1e-3 + 2e6", "0.50 + 0.001 + 2E+6"),
        ("1e-20000", "1*10**(-20000)"),
        ("log(n)^2 + log^3 n", "log(n)**2 + log(n)**3"),
        ("log2(8) + log(x, 3)", "log(8)/log(2) + log(x)/log(3)"),
        ("loglog(n + 2)", "log(log(n + 2))"),
        ("min(1, 2, x) + pow(x, y)", "Min(1, 2, x) + x**y"),
        ("2λ√n + π", "2*lam*sqrt(n) + pi"),
        ("⌈n⌉ + ⌊n⌋ + |x - 1|", "ceiling(n) + floor(n) + Abs(x - 1)"),
        (r"\frac{2\sigma_0}{2} + {a \over b}", "2*sigma0/2 + a/b"),
        (r"\sqrt[3]{x^3} + \max\{a, b\}", "(x**3)**(1/3) + Max(a, b)"),
        (r"(a \wedge b) \cdot \log_{10} x", "Min(a, b)*(log(x)/log(10))"),
        ("sqrt(x**2) * tanh(x)", "sqrt(x**2)*tanh(x)"),
    ],
)
def test_nothing_is_simplified(formula, expected):
    assert write(typed_term(bc.parse(formula))) == expected


def test_assumptions_and_values_stay_apart_from_the_claim():
    found = typed("x/x >= c y", assume=["1 >= y > 0", "n + 0 <= x"], values={"c": "2/4"})
    assert found == {
        "claim": "c*y <= x/x",
        "assume": ["1 >= y", "y > 0", "n + 0 <= x"],
        "values": {"c": "2/4"},
        "domains": {"n": "positive", "x": "positive", "y": "positive"},
        "integers": ["n"],
    }


def test_a_symbol_that_cancels_keeps_its_domain():
    found = typed("n/n + x - x <= 2")
    assert (found["domains"], found["integers"]) == ({"n": "positive", "x": "positive"}, ["n"])


def test_prove_gives_it_with_the_symbols_that_may_be_zero():
    found = bc.prove("x <= x + y", assume="x >= 0").to_dict()["typed"]
    assert found["claim"] == "x <= x + y"
    assert found["domains"] == {"x": "nonnegative", "y": "positive"}


@pytest.mark.parametrize(
    ("number", "expected"),
    [(3, "3"), (0.1, "0.1"), (1e-7, "1E-7"), (Fraction(2, 3), "2/3"), (Decimal("2.50"), "2.50")],
)
def test_a_number_from_python_is_the_one_that_was_meant(number, expected):
    assert typed("c <= 4", values={"c": number})["values"] == {"c": expected}


def test_sympy_expressions_are_kept_as_they_were_given():
    x, lam = sp.symbols("x lambda")
    found = typed(sp.sqrt(x**2) < sp.exp(lam), assume=sp.Ge(lam, 0.5 * x))
    assert (found["claim"], found["assume"]) == ("sqrt(x**2) < exp(lam)", ["lam >= 0.5*x"])


@pytest.fixture
def paper(tmp_path):
    (path := tmp_path / "paper.toml").write_text(
        """format = 1
        [symbols]
        k = { role = "variable", integer = true }
        a = { role = "constant" }
        g = { role = "constant" }
        [results.first]
        bound = "2 a/(2 k)"
        assume = ["k >= 1 + 1"]
        failure = "a/a/k"
        [results.second]
        bound = "g + g"
        assume = ["g <= 3"]
        [results.both]
        derivation = "second(g=first(k=k + 1))"
        assume = ["a <= 1"]
        """,
        encoding="utf-8",
    )
    return bc.load(path)


def test_results_are_written_out_with_their_assumptions(paper):
    found = typed("second(g=first(a=5)) <= 9", load=paper)
    assert found["claim"] == "2*5/(2*k) + 2*5/(2*k) <= 9"
    assert sorted(found["assume"]) == ["2*5/(2*k) <= 3", "k >= 1 + 1"]
    assert found["integers"] == ["k"]


def test_a_result_in_a_value_or_an_assumption_brings_its_assumptions(paper):
    found = typed("y <= 9", values={"y": paper.first(a=1)}, load=paper)
    assert (found["values"], found["assume"]) == ({"y": "2*1/(2*k)"}, ["k >= 1 + 1"])
    found = typed("y <= 9", assume="y <= first", load=paper)
    assert found["assume"] == ["y <= 2*a/(2*k)", "k >= 1 + 1"]


def test_a_result_with_no_bound_is_its_derivation(paper):
    assert write(typed_term(paper.both)) == "2*a/(2*(k + 1)) + 2*a/(2*(k + 1))"
    assert list(map(str, typed_assumptions(paper.both))) == ["a <= 1"]
    assert write(typed_failure(paper.both.derivation)) == "a/a/(k + 1)"


def test_the_checker_cannot_read_a_rate_as_a_bound():
    with pytest.raises(Rejected):
        read_term(write(typed_term(bc.parse("O(1/n)"))))


@pytest.mark.parametrize("formula", [x["text"] for x in cases("formulas.jsonl") if "means" in x])
def test_each_notation_means_what_it_does_to_the_engines(formula):
    result = bc.parse(formula)
    assert agree(typed_term(result), result.expr)


@pytest.mark.parametrize("id_", [x for x in theorems.__all__ if getattr(theorems, x).explicit])
def test_each_bound_of_the_catalog_means_what_it_does_to_the_engines(id_):
    result = getattr(theorems, id_)
    assert agree(typed_term(result), result.expr)
    assert (typed_failure(result) is None) == (result.failure is None)
    assert result.failure is None or agree(typed_failure(result), result.failure)
    assert len(typed_assumptions(result)) == len(result.assume)


def test_the_checker_reads_every_exact_claim_of_the_cases():
    for case in cases("claims.jsonl"):
        (link,) = ask_claim(case["claim"], assume=case["assume"], real=case.get("real"))
        sign, question = link.sign, link.question
        if sign != "<~":
            left, op, right = Proposition.read(typed_claim(question, sign)).claim
            assert op == sign
            assert agree(left, question.bounds[0].expr), case
            assert agree(right, question.bounds[1].expr), case


@given(TREES)
def test_a_random_formula_has_its_value_as_a_term_from_text_and_from_sympy(tree):
    expr, *_ = posed(tree, "x > 0")
    terms = [read_term(write(typed_term(bc.parse(given)))) for given in (text(tree), expr)]
    for x, n in GRID[::4]:
        if (expected := value(tree, x, n)) is not None:
            for term in terms:
                found = worth(term, {"x": as_mpf(x), "n": mp.mpf(n)})
                assert mp.almosteq(found, expected, 1e-25, 1e-25)
