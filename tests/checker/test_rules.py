"""Each rule and lemma accepts a right use, and no false or valueless claim."""

import re

import pytest
from checker.proofs import case, ruling, step, typed

from boundcalc.checker import TRUSTED, check
from boundcalc.checker.lemmas import LEMMAS
from boundcalc.checker.rules import RULES


def mean_value(claim, function, a, b, slope, *steps, t="t"):
    between = step("0 <= 0", "signs", *steps, where=[f"{a} < {t}", f"{t} < {b}"])
    return step(claim, "mean value", between, function=function, slope=slope)


def concave(claim, function, a, x, b, t="t"):
    between = step("0 <= 0", where=[f"{a} < {t}", f"{t} < {b}"])
    return step(claim, "concavity", between, function=function, at=x)


def cases(claim, *hypotheses):
    return step(claim, "cases", *map(case, hypotheses))


def cells(claim, *cuts, **data):
    return step(claim, "intervals", cuts=[*cuts], **data)


ACCEPTED = [
    (step("0 < p*q + z"),),
    (step("log(p*q) <= log(p) + log(q)"),),
    (step("sqrt(x**2) <= Abs(x)"),),
    (step("n >= 1"), "n > 0"),
    (step("0 < x**n"), "x > 0"),
    (step("x <= 1"), "sqrt(1 - x)**2 <= y"),
    (step("1 < 0"), "p < 0"),
    (step("2*x*y <= x**2 + y**2", "sum", terms=["(x - y)**2"]),),
    (step("2 <= p + 1/p", "sum", terms=["(p - 1)**2"], factor="p"),),
    (step("2*x < x**2 + 2", "sum", terms=["(x - 1)**2"]),),
    (cases("x <= Abs(x)", "x < 0", "x >= 0"),),
    (cases("0 <= z*log(1 + 1/z)", "z == 0", "z > 0"),),
    (step("x**2 <= 4*y**2", "substitution", case("x == 2*y")), "x == 2*y"),
    (mean_value("1 + p <= exp(p)", "exp(t) - t", "0", "p", ">="),),
    (mean_value("1/(p + 1) < 1", "1/t", "1", "p + 1", "<"),),
    (
        mean_value(
            "log(p) <= log(p + z)",
            "log(t)",
            "p",
            "p + z",
            ">",
            step("0 < t", "sum", terms=["t - p"]),
        ),
    ),
    (mean_value("0 <= sqrt(z)", "sqrt(t)", "0", "z", ">="),),
    (concave("z**2 <= z", "t - t**2", "0", "z", "1"), "z <= 1"),
    (concave("p**2 < p", "t - t**2", "0", "p", "1"), "p < 1"),
    (concave("z < sqrt(z) + 1", "sqrt(t) + 1 - t", "0", "z", "1"), "z <= 1"),
    (step("0 < x"), "x > z"),
    (step("x < 1"), "y <= 1", "x < y"),
    (step("p**(q/(q + 1))*p**(1/(q + 1)) <= p"),),
    (step("p**(1/(q*(q + 1)))*p**(1/(q + 1)) <= p**(1/q)"),),
    (cells("x*(1 - x) < 0.4", "x <= 1/2", "", ""), "x >= 0", "x <= 1"),
    (cells("n*(n - 1) >= 0", "n <= 0", "", ""),),
    (cells("exp(1/10**30) > 1 + 1/10**30", "", bits=300),),
]

AT_SIGHT = [
    # No value at some point.
    ("x/x <= 1",),
    ("0*(1/x) <= 0",),
    ("1/x - 1/x <= 0",),
    ("0/0 <= 1",),
    ("0**0 <= 1",),
    ("x**0 <= 1",),
    ("0**x <= 1",),
    ("0 <= Abs(x)**Abs(x)",),
    ("0 <= (x**2)**n",),
    ("0 <= sqrt(x)**2",),
    ("0 <= (x**(1/3))**6",),
    ("0 <= (x**y)**2", "y > 0"),
    ("exp(log(x)) <= x",),
    ("log(x**2) <= 2*log(Abs(x))",),
    ("log(x*y) <= log(x) + log(y)", "x*y > 0"),
    ("Min(0, 1 + sqrt(x)) <= 0",),
    ("floor(1/x) - floor(1/x) <= 0",),
    ("1/(p - p) <= 1/(p - p)",),
    # Powers and roots.
    ("sqrt(x**2) <= x",),
    ("(x**2)**(3/2) <= x**3",),
    ("(x**2)**p <= x**(2*p)", "x != 0"),
    ("sqrt(x**2*y) <= x*sqrt(y)", "y >= 0"),
    ("y >= 0", "sqrt(x**2*y) >= 0"),
    ("x > 0", "x**2 > 0"),
    ("0 < x**n", "x != 0"),
    ("x >= 0", "x**y <= 1"),
    ("x != 0", "x**y <= 1", "x >= 0"),
    # Strictness, and 0.
    ("0 < x**2",),
    ("0 < z",),
    ("0 < z**p",),
    ("0 < ceiling(z)",),
    ("0 < floor(p)",),
    ("0 < Min(p, z)",),
    ("x < x",),
    ("x >= 0", "z*x >= 0"),
    ("x + y != 0", "x != 0", "y != 0"),
    # Whole numbers.
    ("x >= 1", "x > 0"),
    ("n >= 1", "n >= 0"),
    ("n >= 2", "2*n > 1"),
    ("floor(n/2) >= n/2",),
    ("floor(2**n) >= 2**n",),
    ("floor(0.5*n + 1.0) >= 0.5*n + 1",),
    # Boxes.
    ("x >= 1", "x*y >= 1"),
    ("x >= 1", "x*y <= y", "y > 1"),
    ("0.1 + 0.2 < 0.3",),
    ("pi < 3.14159265358979323846264338327950",),
]

REJECTED = [
    *((step(claim), *assume) for claim, *assume in AT_SIGHT),
    (step("2*x*y < x**2 + y**2", "sum", terms=["(x - y)**2"]),),
    (step("0 <= x", "sum", terms=["x"]),),
    (step("0 <= x", "sum", terms=[], factor="0"),),
    (step("0 <= x", "sum", terms=["x**2"], factor="x"),),
    (step("0 <= x", "sum", terms=[], factor="z"), "z*x >= 0"),
    (step("1 <= 0", "sum", terms=["1"], factor="-1"),),
    (step("0 < x**2", "sum", terms=["1"], factor="1/x**2"),),
    (step("x**2 == 0", "sum", terms=["x**2"]),),
    (step("x**2 != 0", "sum", terms=["x**2"]),),
    (cases("0 < x**2", "x < 0", "x > 0"),),
    (cases("0 < x**2", "1/x < 0", "1/x >= 0"),),
    (cases("0 <= x", "sqrt(x) < 1", "sqrt(x) >= 1"),),
    (cases("0 <= x", "x >= 0", "0 > 1"),),
    (cases("0 <= x", "x >= 0", "0 <= x"),),
    (cases("0 < z", "z == 0", "z > 0"),),
    (cases("0 <= 1/x**2", "x == 0", "x != 0"),),
    (cases("0 <= z + 1/x**2", "z == 0", "z > 0"),),
    (cases("0 <= 1/(z - 1)**2", "z == 1", "z != 1"),),
    (step("0 <= x", "cases", case("x >= 0"), case("x < 0", "x > 0")),),
    (step("0 <= x", "cases"),),
    # A hypothesis, and what follows from it, stay in their case.
    (step("0 <= x", where=["0 <= x"]),),
    (step("0 <= x", "signs", step("0 <= x", where=["0 <= x"])),),
    (step("0 <= x", "signs", case("sqrt(x) >= 0")),),
    (step("0 <= x", "signs", step("1 < 0", where=["1 < 0"])),),
    (step("0 <= x", "signs", step("0 <= 0", "signs", step("0 <= x", where=["x > 1"]))),),
    (step("0 <= x", "signs", step("sqrt(x) <= sqrt(x)")),),
    (step("0 <= x", "substitution", case("x == 1")),),
    (step("0 <= x", "substitution", case("x == sqrt(x)**2")),),
    (step("x <= 1", "substitution", case("x >= 1")), "x >= 1"),
    (step("x <= 1", "substitution", case("x**2 == 1")),),
    (mean_value("0 < z", "t", "0", "z", ">"),),
    (mean_value("0 < 0*p", "0*t", "0", "p", ">"),),
    (mean_value("0 < 0*p", "0*t", "0", "p", ">="),),
    (mean_value("sqrt(-1) <= sqrt(-1)", "sqrt(t)", "-1", "-1", ">"),),
    (mean_value("p <= 0", "t", "0", "p", "<", t="p"),),
    (mean_value("0 <= x", "t", "0", "x", ">"),),
    (mean_value("p <= 0", "t", "0", "p", "<"),),
    (mean_value("1/1 <= 1/(-1)", "1/t", "-1", "1", "<"),),
    (mean_value("log(0) <= log(p)", "log(t)", "0", "p", ">"),),
    (mean_value("floor(2) <= floor(0)", "floor(t)", "0", "2", "<="),),
    (mean_value("sqrt(1)/1 <= sqrt(1)/(-1)", "sqrt(t**2)/t", "-1", "1", "<="),),
    (mean_value("1 <= 0", "p**2", "-1", "0", ">", t="p"),),
    (mean_value("1 <= 0", "n", "0", "1", "<", t="n"), "n == n"),
    (mean_value("1 <= 0", "x", "0", "1", "<", t="x"), "x > 2"),
    (mean_value("1 <= 0", "t", "t", "t + 1", "<"),),
    (step("1 <= 0", "mean value", case("0 > t", "t < 1"), function="t**2", slope="<"),),
    (step("1 <= 0", "mean value", case("0 < t", "s < 1"), function="t", slope="<"),),
    (step("1 <= 0", "mean value", case("0 < t", "t < 1", "t > 2"), function="t", slope="<"),),
    (concave("z <= z**2", "t**2 - t", "0", "z", "1"), "z <= 1"),  # It is convex.
    (concave("z**2 <= z", "t - t**2", "0", "z", "1"),),  # The point may lie outside.
    (concave("x**2 <= x", "t - t**2", "0", "x", "1"), "x <= 1"),
    (concave("z**2 <= z", "t - t**2", "0", "z", "2"), "z <= 2"),  # It is negative at an end.
    (concave("x**2 <= x", "t - t**2", "-1", "x", "1"), "x >= -1", "x <= 1"),
    (concave("z**2 < z", "t - t**2", "0", "z", "1"), "z < 1"),  # It is 0 at an end.
    (concave("p**2 < p", "t - t**2", "0", "p", "1"), "p <= 1"),
    (concave("0 < 0*p", "0*t", "0", "p", "1"), "p < 1"),
    (concave("0 <= Abs(x) - 1", "Abs(t) - 1", "-1", "x", "1"), "x >= -1", "x <= 1"),  # A corner.
    (concave("0 <= sqrt(x**2) - 1", "sqrt(t**2) - 1", "-1", "x", "1"), "x >= -1", "x <= 1"),
    (concave("0 <= 1 - 1/p**2", "1 - 1/t**2", "-1", "p", "1"), "p <= 1"),  # A pole.
    (concave("0 <= log(p)", "log(t)", "0", "p", "1"), "p <= 1"),  # No value at an end.
    (concave("0 <= z**3 - z", "x**3 - x", "0", "z", "1", t="x"), "z <= 1", "x < 0"),
    (step("0 < x"), "x >= z"),
    (step("x < 1"), "y <= 1", "x <= y"),
    (step("x < 1"), "y <= 2", "x < y"),
    (step("p**(q/(q + 1))*p**(1/(q + 2)) <= p"),),
    (cells("x*(1 - x) < 0.25", "x <= 1/2", "", ""), "x >= 0", "x <= 1"),
    (cells("x <= 0"),),
    (cells("x <= 0", "x <= 0", ""),),
    (cells("x <= 0", "x <= y", "", ""),),
    (cells("x*(x - 1) >= 0", "x <= 0", "", ""),),
    (cells("n*(n - 1) > 0", "n <= 1/2", "", ""),),
    (cells("0 <= sqrt(x)", ""),),
    (cells("0 <= 1/x**2", "x <= 0", "", ""),),
    (cells("1/x >= 1", ""), "x >= -1", "x <= 1", "x != 0"),
    (cells("0 < Abs(x)", ""), "x >= -1", "x <= 1"),
    (cells("0 < sqrt(x**2)", ""), "x >= -1", "x <= 2"),
    (cells("x - floor(x) <= 0", ""), "x >= 0", "x <= 2"),
    (cells("0 <= (-1)**n", ""), "n >= 0", "n <= 1"),
    (step("0 <= x", "by magic"),),
]


def name(row):
    return "; ".join([row[0]["rule"], row[0]["claim"], *row[1:]])


@pytest.mark.parametrize("row", ACCEPTED, ids=name)
def test_a_right_proof_is_checked(row):
    found = ruling(*row)
    assert found.status == "checked", found.reason


@pytest.mark.parametrize("row", REJECTED, ids=name)
def test_a_claim_that_fails_or_has_no_value_somewhere_is_rejected(row):
    assert ruling(*row).status == "rejected"


# A claim, the lemma's u, v and k, an assumption that makes it true, and one that does not.
USES = {
    "log increases": ("log(p) < log(q)", "p q", "p < q", "p <= q"),
    "exp increases": ("exp(x) < exp(y)", "x y", "x < y", "x <= y"),
    "ceiling increases": ("ceiling(x) <= ceiling(y)", "x y", "x <= y", "x <= y + 1"),
    "floor increases": ("floor(x) <= floor(y)", "x y", "x <= y", "x <= y + 1"),
    "powers increase": ("x**2 <= (x + p)**2", "x x+p 2", "x >= 0", "x >= -1"),
    "roots increase": ("x <= y*p", "x y*p 2", "x**2 <= (y*p)**2, y >= 0", "x**2 <= (y*p)**2"),
    "tangent of exp": ("1 + x < exp(x)", "x", "x != 0", "x >= 0"),
    "tangent of log": ("log(x) <= x - 1", "x", "x > 0", "x >= 0"),
    "Bernoulli": ("1 + q*(p - 1) <= p**q", "p 0 q", "q >= 1", "q >= 1/2"),
    "Bernoulli reversed": ("p**q <= 1 + q*(p - 1)", "p 0 q", "q <= 1", "q <= 2"),
    "Taylor of degree 2": ("1 + x + x**2/2 <= exp(x)", "x", "x >= 0", "x >= -1"),
    "Taylor of degree 3": ("1 + x + x**2/2 + x**3/6 < exp(x)", "x", "x < 0", "x <= 0"),
    "midpoint rule": ("2*(p - 1)/(p + 1) <= log(p)", "p", "p >= 1", "p >= 1/2"),
    "trapezoid rule": ("log(p) < (p - 1/p)/2", "p", "p > 1", "p >= 1"),
    "Pinsker": ("2*(1 - p)**2 <= kl(1, p)", "1 p", "p < 1", "p <= 1"),
    "refined Pinsker": ("p**2/(2*p) <= kl(0, p)", "0 p", "p < 1", "p <= 1"),
    "Bernstein's bound": (
        "3*(x - p)**2/(2*x + 4*p) <= kl(x, p)",
        "x p",
        "x >= 0, x <= 1, p < 1",
        "p < 1",
    ),
    "chi-square bound": ("kl(p, 1/2) <= (2*p - 1)**2", "p 1/2", "p <= 1", "p <= 2"),
    "kl is monotone in q": ("kl(p, 1/2) < kl(p, 2/3)", "p 1/2 2/3", "p <= 1/2", "p <= 2/3"),
    "kl is monotone in p": ("kl(p, 1/2) <= kl(0, 1/2)", "0 p 1/2", "p <= 1/2", "p <= 2/3"),
    "inverse of kl": ("p <= 2*q", "0 p q", "kl(0, p) <= q", "kl(0, p) >= q"),
    "Gamma increases": ("Gamma(p) < Gamma(p + q)", "p p+q", "p >= 3/2", "p >= 1"),
    "Gamma is log-convex": ("Gamma(1 + p) <= 1", "1 2 p", "p <= 1", "p <= 2"),
    "Stirling from below": ("sqrt(2*pi/x)*(x/e)**x < Gamma(x)", "x", "x > 0", "x >= 0"),
    "Stirling from 1 on": ("Gamma(p) <= e*(p/e)**p/sqrt(p)", "p", "p >= 1", "p >= 1/2"),
    "Robbins from below": (
        "sqrt(2*pi/x)*(x/e)**x*exp(1/(12*x + 1)) < Gamma(x)",
        "x",
        "x >= 1",
        "x >= 0",
    ),
    "Robbins from above": (
        "Gamma(x) < sqrt(2*pi/x)*(x/e)**x*exp(1/(12*x))",
        "x",
        "x > 0",
        "x >= 0",
    ),
    "binomial from below": ("(3/p)**p <= binomial(3, p)", "3 0 p", "p >= 1, p <= 3", "p <= 3"),
    "binomial from above": (
        "binomial(3, p) <= 3**p/factorial(p)",
        "3 0 p",
        "p >= 1, p <= 3",
        "p <= 3",
    ),
    "binomial theorem": ("2*p*(1 - p) <= 1", "2 p 1", "p < 1", "p < 2"),
    "ceiling from below": ("1/x <= ceiling(1/x)", "1/x", "x > 0", "x >= 0"),
    "ceiling from above": ("ceiling(1/x) < 1/x + 1", "1/x", "x > 0", "x >= 0"),
    "floor from below": ("1/x - 1 < floor(1/x)", "1/x", "x > 0", "x >= 0"),
    "floor from above": ("floor(1/x) <= 1/x", "1/x", "x > 0", "x >= 0"),
    "minimum": ("Min(x, sqrt(y)) <= x", "x sqrt(y)", "y >= 0", "y >= -1"),
    "maximum": ("x <= Max(x, sqrt(y))", "x sqrt(y)", "y >= 0", "y >= -1"),
    "absolute value": ("1/x <= Abs(1/x)", "1/x", "x < 0", "x <= 0"),
    "whole numbers": ("m + 1 <= n", "m n", "m < n", "m <= n"),
}


def citing(lemma, claim, values):
    return step(claim, "lemma", lemma=lemma, at=dict(zip("uvk", values.split(), strict=False)))


@pytest.mark.parametrize("lemma", LEMMAS)
def test_a_lemma_is_accepted_only_with_its_conditions(lemma):
    claim, values, enough, too_little = USES[lemma]
    proof = citing(lemma, claim, values)
    assert ruling(proof, *re.split(r", (?![^(]*\))", enough)).status == "checked"
    assert ruling(proof, too_little).status == "rejected"


@pytest.mark.parametrize(
    ("lemma", "claim", "values", "assumption"),
    [
        ("whole numbers", "x + 1 <= n", "x n", "x < n"),
        ("whole numbers", "2**m + 1 <= 2**n", "2**m 2**n", "2**m < 2**n"),
        ("floor increases", "floor(x) < floor(y)", "x y", "x < y"),
        ("powers increase", "p**(-1) <= q**(-1)", "p q -1", "p <= q"),
        ("Bernoulli reversed", "0**0 <= 1 + 0*(0 - 1)", "0 0 0", "0 <= 0"),
        ("minimum", "Min(y, x) <= Min(x, x) - 1", "v u", "0 <= 0"),
        ("log increases", "log(p) <= log(q)", "", "p >= q"),
    ],
)
def test_a_lemma_gives_no_more_than_it_says(lemma, claim, values, assumption):
    assert ruling(citing(lemma, claim, values), assumption).status == "rejected"


def test_every_rule_has_both_kinds_of_use():
    for rows in (ACCEPTED, REJECTED):
        assert {row[0]["rule"] for row in rows} >= RULES.keys() - {"lemma"}


def test_a_trusted_step_is_reported_wherever_it_stands():
    inner = step("x >= 1", TRUSTED, where=["x < 0"])
    found = ruling(step("x >= 0", "cases", inner, case("x >= 0")))
    assert (found.status, found.trusted) == ("partial", (inner,))


def test_the_step_at_fault_is_named_with_what_it_lacks():
    wrong = step("0 <= sqrt(x)")
    found = ruling(step("0 <= p", "signs", step("0 < p"), wrong))
    assert (found.step, found.reason) == (wrong, "x >= 0 has not been shown")


@pytest.mark.parametrize("claim", ["0 < z", "0 <= x", "z <= 0", "0 <= z - 1"])
def test_a_proof_of_another_claim_is_rejected(claim):
    assert check(typed("0 <= z"), step("0 <= z")).status == "checked"
    assert check(typed(claim), step("0 <= z")).status == "rejected"


@pytest.mark.parametrize(
    ("claim", "values", "shown", "status"),
    [
        ("a <= 3", {"a": "b + 1", "b": "2"}, "2 + 1 <= 3", "checked"),
        ("0 <= a**2", {"a": "x - y"}, "0 <= (x - y)**2", "checked"),
        ("0 < p", {"p": "x"}, "0 < p", "rejected"),
        ("0 < p", {"p": "x"}, "0 < x", "rejected"),
        ("z/z <= 1", {"z": "0"}, "0/0 <= 1", "rejected"),
        ("0 < p", {"p": "q", "q": "p"}, "0 < q", "rejected"),
        ("0 < e", {"e": "-1"}, "0 < e", "rejected"),
        ("0 < a**2 + 1", {}, "0 < a**2 + 1", "rejected"),
    ],
)
def test_values_are_put_in_before_anything_else(claim, values, shown, status):
    assert check(typed(claim, values=values), step(shown)).status == status


def test_a_domain_goes_with_the_symbol_that_is_given_a_value():
    statement = typed("floor(n) >= n", values={"n": "x"})
    assert check(statement, step("floor(x) >= x")).status == "rejected"


def test_a_cell_that_is_one_point_is_settled_exactly():
    """At n = 4, log(n)/log(2) is 2, which no interval around it shows."""
    for most, status in (("2", "checked"), ("1.99", "rejected")):
        claim = f"ceiling(log(n)/log(2)) <= {most}"
        proof = step(claim, "intervals", cuts=["n <= 3", "", ""])
        assert ruling(proof, "n >= 3", "n <= 4").status == status
