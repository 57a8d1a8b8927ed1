"""Malformed and enormous input is refused with a ruling, and little is imported."""

import sys
from functools import reduce

import pytest
from checker.proofs import case, ruling, step, typed
from commandline import ROOT, process

from boundcalc.checker import check, replay
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.terms import Rejected, read_fact, read_term

PACKAGE = ROOT / "boundcalc" / "checker"
JUNK = [None, True, 1.5, -1, "", "x", "1 < 0", [], [None], ["x"], [[]], {}, {"claim": 1}]
FALSE = [
    step("x <= 0", "sum", step("0 <= x**2"), terms=["x**2"], factor="1"),
    step("x <= 0", "lemma", lemma="minimum", at={"u": "0", "v": "x"}),
    step("x <= 0", "cases", case("x <= 0"), case("x > 0")),
    step("x <= 0", "substitution", case("x == 0")),
    step("x <= 0", "mean value", case("x < t", "t < 0"), function="t", slope=">"),
    step("x <= 0", "intervals", cuts=["x <= 0", "", ""], bits=64),
]


def corrupted(value):
    """Each copy of the JSON in which one part is junk or is left out."""
    yield from JUNK
    if isinstance(value, dict):
        for key, part in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from ({**value, key: each} for each in corrupted(part))
    elif isinstance(value, list):
        for i, part in enumerate(value):
            yield value[:i] + value[i + 1 :]
            yield from ([*value[:i], each, *value[i + 1 :]] for each in corrupted(part))


@pytest.mark.parametrize("proof", FALSE, ids=lambda proof: proof["rule"])
def test_no_corruption_makes_a_proof_of_a_false_claim(proof):
    for each in corrupted(proof):
        found = check(typed("x <= 0"), each)
        assert found.status == "rejected" and found.reason, each
        assert found.step is None or isinstance(found.step, dict)


def test_a_corrupted_statement_passes_only_if_it_has_become_true():
    statement = typed("x <= a", "x <= 1", values={"a": "0"})
    passed = [x for x in corrupted(statement) if check(x, step("x <= 0")).status != "rejected"]
    assert passed == [{**statement, "assume": ["1 < 0"]}]


@pytest.mark.parametrize(
    "text",
    [
        *("", "2x", "x y", "(x", "x)", "x +", "1_000", "1.", "x²", "٣", "_x", "x.y", "x; y"),
        *("f(x)", "log(x, 2)", "Min(x)", "log()", "pi(x)", "1e99999", "x < 1"),
    ],
)
def test_text_that_is_no_formula_is_refused(text):
    with pytest.raises(Rejected, match="cannot be read"):
        read_term(text)


@pytest.mark.parametrize("text", ["x", "x = 1", "0 < x < 1", "x < = 1", "x <", "x => 1"])
def test_text_that_is_no_relation_is_refused(text):
    with pytest.raises(Rejected, match="cannot be read"):
        read_fact(text)


def nested(shape, depth, inner="x"):
    return reduce(lambda text, _: shape.replace("#", text), range(depth), inner)


def joined(shape, count, sign="+"):
    return "(" + sign.join(shape.replace("#", str(i + 1)) for i in range(count)) + ")"


def supposing(*where):
    return step("0 <= 0", "signs", case(*where))


def doubled(proof, _):
    return step("0 <= 0", "signs", proof, proof)


ENORMOUS = {
    "steps": lambda: step("0 <= 0", "signs", *[step("0 <= 0")] * 10**6),
    "shared steps": lambda: reduce(doubled, range(60), step("0 <= 0")),
    "deep steps": lambda: reduce(
        lambda p, _: step("0 <= 0", "signs", p), range(1500), step("0<=0")
    ),
    "spaces": lambda: step("0 <= 0" + " " * 10**7),
    "brackets": lambda: step(nested("(#)", 1000) + " <= x"),
    "minus signs": lambda: step("-" * 1000 + "x <= x"),
    "quotients": lambda: step("p" + "/p" * 1000 + " >= 0"),
    "digits": lambda: step("9" * 5000 + " >= 0"),
    "decimal": lambda: step("1e9999 >= 1"),
    "tower": lambda: step("9**9**9**9 >= 1"),
    "denominators": lambda: supposing(joined(f"1/({7**2000} + #)", 10) + " > x"),
    "exponents": lambda: supposing(joined(f"p**(1/({10**200} + #))", 10, "*") + " > x"),
    "long exponent": lambda: supposing(f"(p + 2)**{7**4000} > x"),
    "power": lambda: supposing(joined("a#", 12) + "**12 > 1"),
    "product": lambda: supposing(joined("(a# + b#)", 40, "*") + " > 1"),
    "long names": lambda: supposing(joined(f"floor({'a' * 3000}#)", 6) + "**6 > 1"),
    "definitions": lambda: supposing(nested("sinh(#)", 40) + " > 1"),
    "needs": lambda: supposing(joined("1/a#", 1000) + " > 1"),
    "minimum": lambda: supposing("Min" + joined("a#", 1000, ",") + " > 1"),
    "substitutions": lambda: supposing(*(f"a{i} == a{i + 1}*a{i + 1} + 1" for i in range(100))),
    "derivative": lambda: step(nested("tanh(#)", 30) + " >= -1", "intervals", cuts=[""]),
    "cells": lambda: step("0 <= exp(x)", "intervals", cuts=["x <= 0", ""] * 3000 + [""]),
    "precision": lambda: step("0 <= exp(x)", "intervals", cuts=[""], bits=10**9),
}


@pytest.mark.parametrize("name", ENORMOUS)
def test_an_enormous_certificate_meets_a_limit(name, monkeypatch):
    """A smaller allowance keeps this quick. Work that is not counted would still never end."""
    monkeypatch.setattr(replay, "Ring", lambda: Ring(100_000 if name == "deep steps" else 40_000))
    found = check(typed("0 <= 0"), ENORMOUS[name]())
    assert found.status == "rejected"
    assert any(word in found.reason for word in ("limit", "too ", "more than", "precision"))


def test_the_allowance_of_a_replay_is_finite():
    assert "limit" in ruling(ENORMOUS["shared steps"]()).reason


def test_a_certificate_that_contains_itself_is_refused():
    proof = step("0 <= 0")
    proof["steps"].append(proof)
    assert ruling(proof).status == "rejected"


@pytest.mark.parametrize("shape", ["# + #", "-#"])
def test_values_that_grow_without_end_are_refused(shape):
    values = {f"a{i}": shape.replace("#", f"a{i + 1}") for i in range(3000)}
    found = check(typed("a0 <= 0", values=values), step("0 <= 0"))
    assert found.status == "rejected"
    assert any(word in found.reason for word in ("limit", "too ", "more than"))


def test_it_imports_only_the_standard_library_mpmath_and_the_interval_arithmetic():
    script = (
        "import sys, mpmath; before = {*sys.modules}; import boundcalc.checker;"
        "print(*sys.modules.keys() - before)"
    )
    outcome = process(sys.executable, "-c", script)
    assert outcome.status == 0, outcome.err
    names = {x for x in outcome.out.split() if x.split(".")[0] not in sys.stdlib_module_names}
    shared = {"errors", "enclose", "enclose.arithmetic", "enclose.interval"}
    shared |= {"enclose.entropy", "enclose.gamma"}
    others = {x for x in names if not x.startswith("boundcalc.checker")}
    assert others == {"boundcalc", *(f"boundcalc.{x}" for x in shared)}


def test_no_import_waits_inside_a_function():
    lines = [x for path in PACKAGE.glob("*.py") for x in path.read_text("utf-8").splitlines()]
    assert [x for x in lines if x[:1] == " " and x.split()[0] in ("import", "from")] == []
