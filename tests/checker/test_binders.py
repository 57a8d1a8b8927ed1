"""The rules for sums, products and integrals accept a right use, and no forged one."""

import math

import mpmath
import pytest
from checker.proofs import ruling, step, typed

from boundcalc.checker import check
from boundcalc.checker.binders.limits import limit
from boundcalc.checker.binders.rules import BINDER_RULES
from boundcalc.checker.binders.table import TABLE
from boundcalc.checker.context import Context
from boundcalc.checker.opaque.spelling import put
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.terms import (
    Rejected,
    read_fact,
    read_term,
    substituted,
    symbols,
    write,
)


def use(claim, rule, *steps, **data):
    return step(claim, rule, *steps, **{"variable": "t", **data})


def exists(binder):
    return use(f"{binder} == {binder}", "finiteness")


def to_the_end(claim, bound, part, end="high", start="1", **data):
    return use(claim, "limit", part, variable="k", bound=bound, end=end, **{"from": start, **data})


def integral_test(claim, *steps, shift="0", **data):
    return use(claim, "integral test", *steps, point="s", shift=shift, **data)


ONES = "sum(1, t, 1, n)"
ACCEPTED = [
    (exists("sum(1/t, t, 1, n)"),),
    (use("prod(1 + p/t, t, 1, n) > 0", "finiteness"),),
    (use("sum(t, t, 1, 3) == 6", "writing out", first=3),),
    (use("prod(1/t, t, 0, n) == 1", "writing out", first=0), "n < 0"),
    (use("sum(2*t - 1, t, 1, n) == n**2", "induction", bound="t**2"), "n >= 0"),
    (use("prod(1 + 1/t, t, 1, n) <= n + 1", "induction", bound="t + 1"), "n >= 0"),
    (use("sum(t**2, t, m, n) >= 0", "comparison", terms=[]),),
    (use("integral(2*t, t, x, y) == y**2 - x**2", "antiderivative", function="t**2"),),
    (use("integral(1/sqrt(t), t, 0, p) == 2*sqrt(p)", "antiderivative", function="2*sqrt(t)"),),
    (use("sum(1/s**2, s, 1, inf) < 2", "table", entry="Euler's value of ζ(2)", at={}),),
    (use("x < 2", "facts", facts=[]), f"x == {ONES}", "x < 1"),
    (use(f"{ONES} <= 2", "dichotomy", case="n < 0"), f"{ONES} <= 1"),
    (
        use(f"{ONES} == sum(1, t, 1, 2) + sum(1, t, 3, n)", "splitting", at="2"),
        "n > 2",
        "sum(1, t, 1, 2) <= sum(1, t, 3, n)",
    ),
    (
        use("sum(n - t, t, 1, n) == sum(t, t, 0, n - 1)", "reindexing", shift="n", reversed=True),
        "sum(t, t, 0, n - 1) > x",
    ),
    (use(f"{ONES} <= sum(1, t, 0, n)", "widening", low="0", high="n"), "sum(1, t, 0, n) > x"),
    (use("prod(t, t, 1, n) > 0", "logarithms"), "sum(log(t), t, 1, n) > x"),
    (
        integral_test("sum(t, t, 1, n) >= integral(s, s, 0, n)"),
        "n >= 0",
        "integral(s, s, 0, n) > x",
    ),
    (
        to_the_end(
            "integral(exp(-t), t, 0, inf) == 1",
            "1 - exp(-k)",
            use("integral(exp(-t), t, 0, k) == 1 - exp(-k)", "antiderivative", function="-exp(-t)"),
        ),
    ),
]

# A false or valueless claim, its assumptions, and what the checker then asks for or objects to.
FORGED = [
    (exists("sum(1/t, t, 0, n)"), "1/t == 1/t"),
    (exists("sum(1, t, 1, inf)"), "inf == inf"),
    (exists("sum(1, t, 1, 1/x)"), "1/x == 1/x"),
    (exists("integral(1/t, t, 0, 1)"), "1/t == 1/t"),
    (exists("integral(1/(t - 1), t, 2, x)"), "1/(t - 1) == 1/(t - 1)"),
    (exists("integral(floor(t), t, 0, 1)"), "continuous"),
    (use("sum(1, t, 1, n) > 0", "finiteness"), "more than a value"),
    (use("prod(t, t, m, n) >= 0", "finiteness"), "t >= 0"),
    (use(f"{ONES} == 0", "writing out", first=0), "n < 1"),
    (use(f"{ONES} == 2", "writing out", first=2), "n == 1 + 1"),
    (use(f"{ONES} == 0", "writing out", first=-1), "no count"),
    (use("integral(1, t, 1, 1) == 1", "writing out", first=1), "no sum or prod"),
    (use(f"{ONES} == n", "induction", bound="t"), "1 - 1 <= n"),
    (use(f"{ONES} <= n - 1", "induction", bound="t - 1"), "n > 0", "0 <= "),
    (use(f"{ONES} < n", "induction", bound="t"), "n > 0", "n < n"),
    (use("sum(1, t, 1, p) == p", "induction", bound="t"), "floor(p) == p"),
    (use("prod(-2, t, 1, n) <= 1", "induction", bound="1"), "n > 0", "0 <= -2"),
    (use(f"{ONES} <= 0", "induction", bound="0", variable="n"), "n > 0", "not a new symbol"),
    (use(f"{ONES} <= 0", "induction", bound="t - w"), "n > 0", "not a symbol of"),
    (use("sum(0, t, 1, inf) >= 0", "induction", bound="0"), "<= inf"),
    (use("sum(0, t, 1, n) >= 1/z", "induction", bound="1/z"), "n > 0", "1/z"),
    (use("sum(1, t, 1, inf) >= 0", "comparison", terms=[]), "inf) == sum"),
    (use("sum(1, t, 1, inf) >= 0", "comparison", terms=[], monotone=True), "0 >= 1"),
    (use("integral(1, t, x, y) >= 0", "comparison", terms=[]), "x <= y"),
    (use(f"{ONES} > 0", "comparison", terms=[], strict=True), "1 <= n"),
    (use(f"{ONES} > 0", "comparison", terms=[]), "0 > 0"),
    (use("sum(t, t, 1, n) == n", "comparison", terms=[["t", "1"]]), "not a symbol of"),
    (use("prod(2, t, 1, n) == 2", "comparison", terms=[["2", "1"]]), "not linear"),
    (use("prod(-2, t, 1, 2) <= 1", "comparison", terms=[["1", "1"]]), "0 <= -2"),
    (use("integral(1/t**2, t, -1, 1) == -2", "antiderivative", function="-1/t"), "-1/t == -1/t"),
    (use("integral(1/t, t, 0, 1) == 0", "antiderivative", function="log(t)"), "log(0)"),
    (use("integral(0, t, 0, 2) == 2", "antiderivative", function="floor(t)"), "differentiable"),
    (use(f"{ONES} == n", "splitting", at="5"), "5 <= n"),
    (use(f"{ONES} == n", "splitting", at="1/2"), "whole"),
    (use(f"{ONES} == n", "reindexing", shift="p"), "whole"),
    (use(f"{ONES} == n", "reindexing", shift="0", variable="n"), "not a new symbol"),
    (use("sum(t, t, 1, 2) <= 0", "widening", low="-2", high="2"), "0 <= t"),
    (use("sum(1, t, 1, inf) <= 2", "widening", low="1", high="2"), "not wider"),
    (use("sum(1, t, 1, 3) <= 2", "widening", low="1", high="2"), "3 <= 2"),
    (use("integral(-1, t, 1, 0) <= 0", "widening", low="1", high="1"), "1 <= 0"),
    (integral_test("sum(t, t, 1, n) <= integral(s, s, 0, n)"), "n > 0", "t <= s"),
    (integral_test("sum(t, t, 1, n) >= integral(s, s, 0, n)"), "1 - 1 <= n"),
    (integral_test("sum(t**2, t, 1, n) >= 0", shift="1/2"), "n > 0", "0 >= 2*"),
    (integral_test("sum(1, t, 1, inf) >= 0"), "inf) == sum"),
    (use("prod(t, t, -1, 1) > 0", "logarithms"), "exp(sum(log(t)"),
    (use("sum(1/t, t, 1, inf) < 2", "table", entry="Euler's value of ζ(2)", at={}), "gives"),
    (
        use("sum(2**t/t, t, 1, inf) < 9", "table", entry="the logarithmic series", at={"u": "2"}),
        "2 < 1",
    ),
    (use("sum(1/t, t, 1, inf) - sum(1/t, t, 1, inf) <= 0", "facts", facts=[]), "to have a value"),
    (use("sum(t, t, 1, n) <= 1", "facts", facts=[]), "sum(t, s, 1, n) <= 1", "domain of t"),
    (use("sum(x, x, 1, n) <= 1", "facts", facts=[]), "sum(x, t, 1, n) <= 1", "to have a value"),
    (use(f"{ONES} <= 1", "dichotomy", case="1/n < 0"), "1/n == "),
    (to_the_end("sum(1, t, 1, inf) <= 9", "k", step("0 <= 0")), "limit"),
    (to_the_end("sum(1, t, 1, n) <= 9", "0", step("0 <= 0")), "not infinite"),
    (to_the_end("sum(-1, t, 1, inf) <= 0", "0", step("0 <= 0"), monotone=True), "0 <= -1"),
    (to_the_end("sum(-1, t, 1, inf) <= 0", "0", step("0 <= 0")), "inf) == sum"),
    (step("sum(1/t, t, 1, inf) <= sum(1/t, t, 1, inf)"), "to have a value"),
    (to_the_end("prod(2**t, t, -inf, inf) == 0", "0", step("0 <= 0")), "must be split"),
    (use("sum(E(t), t, 1, 2) == 2*E(t)", "writing out", first=2), "opaque term"),
    (step("x < inf"), "to have a value"),
]


@pytest.mark.parametrize("row", ACCEPTED, ids=lambda row: row[0]["claim"])
def test_a_right_use_is_accepted(row):
    assert ruling(*row).reason == ""


@pytest.mark.parametrize("row", FORGED, ids=lambda row: row[0]["claim"])
def test_a_forged_step_is_rejected_for_its_fault(row):
    *proof, fault = row
    found = ruling(*proof)
    assert (found.status, fault in found.reason) == ("rejected", True), found.reason


def test_every_rule_is_tried_both_ways():
    for rows in (ACCEPTED, FORGED):
        assert {row[0]["rule"] for row in rows} >= BINDER_RULES.keys()


def test_a_proof_of_another_claim_does_not_stand_for_an_obligation():
    assert ruling(use(f"{ONES} == n", "induction", step("0 <= 1"), bound="t")).status == "rejected"


def test_a_value_neither_reaches_an_index_nor_is_captured_by_one():
    term = read_term("sum(c*t, t, t, n)")
    assert symbols(term) == {"c", "t", "n"}
    assert write(substituted(term, {"c": "t", "t": 2})) == "sum(t*t1, t1, 2, n)"
    proof = use("sum(x*x1, x1, 1, 2) == 3*x", "writing out", first=2)
    with pytest.raises(Rejected, match="t is an index"):
        put(term, {"c": "E(t)"})
    assert check(typed("sum(c*x, x, 1, 2) == 3*x", values={"c": "x"}), proof).status == "checked"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("n**9*q**n + 1/log(n) + log(n)**5/sqrt(n)", "0"),
        ("(2*n + 1)/(n + 3)", "2"),
        ("log(1 + exp(-n))", "log(1)"),
        ("(n + p)**(-p)", "0"),
        *(
            (text, None)
            for text in ("p**n", "n**(p - 1)", "n*q**log(n)", "1/(x*n + 1)", "floor(-1/n)")
        ),
    ],
)
def test_a_limit_is_given_only_where_it_is_the_same_for_all_values(text, expected):
    facts = "n >= 2", "q > 0", "q < 1", "p > 0", "x >= 0"
    known = Context(Ring()).assuming(*map(read_fact, facts))
    try:
        assert write(limit(read_term(text), "n", known)) == expected
    except Rejected:
        assert expected is None


def by_mpmath(term, point):
    if not isinstance(term, tuple):
        return point[term] if isinstance(term, str) else mpmath.mpf(term)
    if term[0] in ("sum", "integral"):
        ends = [by_mpmath(end, point) for end in term[3:]]
        total = mpmath.nsum if term[0] == "sum" else mpmath.quad
        return total(lambda x: by_mpmath(term[1], {**point, term[2]: x}), ends)
    functions = {
        "+": lambda *x: sum(x),
        "*": lambda *x: math.prod(x),
        "-": lambda x: -x,
        "/": lambda x, y: x / y,
        "**": mpmath.power,
        "inf": lambda: mpmath.inf,
        "Gamma": mpmath.gamma,
        "kl": lambda p, q: p * mpmath.log(p / q) + (1 - p) * mpmath.log((1 - p) / (1 - q)),
    }
    function = functions.get(term[0]) or getattr(mpmath, term[0])
    return function(*(by_mpmath(arg, point) for arg in term[1:]))


@pytest.mark.parametrize("name", TABLE)
def test_each_entry_of_the_table_agrees_with_mpmath(name):
    left, op, right = read_fact(TABLE[name].holds)
    point = {"u": 0.6, "v": 1.7, "k": 2.3, "n": 9, "d": 7 if "above" in name else 4}
    with mpmath.workdps(15):
        a, b = by_mpmath(left, point), by_mpmath(right, point)
    assert mpmath.almosteq(a, b, 1e-7) if op == "==" else a <= b
