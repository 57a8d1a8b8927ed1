"""Which domain `pose` gives to each symbol, and that the formulas are read with it."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.catalog import pose
from boundcalc.catalog.question import ClaimText
from boundcalc.notices import collected
from boundcalc.syntax import to_ascii

X = sp.Symbol("x")


def domains(*bounds, **options):
    return {x: d.word for x, d in pose(bounds, **options).domains.widened.items()}


@pytest.mark.parametrize(
    "assume",
    [
        "x > -1",
        "1 + x > 0",
        "1 - x <= 2",
        r"x \in [-1, 1]",
        "x > 1 - sqrt(2)",
        "x = -2",
        "x < 0",
        "x <= 0",
        "x <= -y",
        "-y^2 - 1 >= x",
        "x <= -max(y, 1)",
        "|x| >= 1",
        "x > -5, sqrt(x^2) >= 1",
        "x > -5, sqrt(-x) < 2",
        X > -1,
        abs(X) <= 1,
    ],
    ids=str,
)
def test_what_makes_a_symbol_real(assume):
    question = pose(["abs(x) + y"], assume=assume)
    assert domains("abs(x) + y", assume=assume) == {"x": "real"}
    assert question.bounds[0].expr.subs(question.domains.symbol("x"), -2).subs("y", 0).has(2)


@pytest.mark.parametrize(
    "assume",
    [
        "x > 0",
        "x != 0",
        "x < 1",
        "x^2 <= 1",
        "x > -y",
        "x <= y - 1",
        "|x - 1| < 3",
        "|x| < 1, x > 0",
    ],
)
def test_what_does_not(assume):
    assert domains("x + y", assume=assume) == {}


@pytest.mark.parametrize("assume", ["x >= 0", "0 <= x <= 1", "x > -1, x >= 0", "x = 0"])
def test_what_adds_zero(assume):
    assert domains("x", assume=assume) == {"x": "nonnegative"}


def test_the_record_says_why():
    found = pose(["x + y"], assume="1 + x > 0", nonnegative="y").domains.widened
    assert {x: (d.why, d.is_declared) for x, d in found.items()} == {
        "x": ("1 + x > 0", False),
        "y": ("--nonnegative", True),
    }


def test_the_sides_of_a_chain_are_read_with_the_final_domains():
    question = pose(ClaimText("abs(x) >= x > sqrt(-x) - 5"), assume="x <= -1")
    assert [link.op for link in question.links] == ["<=", "<"]
    assert [to_ascii(side.expr) for side in question.bounds[:2]] == ["x", "abs(x)"]


def test_values():
    assert pose(["abs(x) + x^3"], values={"x": -2}, real="x").bounds[0].expr == -6
    assert pose(["abs(x)"], values={"x": -2}, assume="x > -c, c = 3", real="x").bounds[0].expr == 2
    assert domains("x", values={"c": 1}, assume="x >= -c") == {"x": "real"}
    through = pose(["abs(a)"], values={"a": "b", "b": "x"}, real="x")
    assert to_ascii(through.bounds[0].expr) == "abs(x)"
    with pytest.raises(bc.BoundcalcError, match="add --real x"):
        pose(["x^3"], values={"x": -2})
    with pytest.raises(bc.BoundcalcError, match="whole number"):
        pose(["k"], values={"k": 0.5}, whole="k")


def test_a_sympy_declaration_is_kept_in_full():
    x, k = sp.Symbol("x", negative=True), sp.Symbol("k", integer=True)
    question = pose([sp.sqrt(-x) + k])
    assert list(map(to_ascii, question.assume)) == ["x < 0"]
    assert [each.name for each in question.integers] == ["k"]
    with pytest.raises(bc.BoundcalcError, match="positive in its sympy declaration"):
        pose([sp.Symbol("x", positive=True)], real="x")


def test_a_result_keeps_the_domain_of_its_own_symbols():
    with pytest.raises(bc.BoundcalcError, match="sigma is positive in lemB2"):
        pose(["1 + lemB2"], real="sigma")
    with collected() as warnings:
        assert domains("lemB2", assume="L > -1") == {}
    assert "L is positive in lemB2" in warnings[0]
    for bound, values in [("lemB2(L=x - 1)", {}), ("lemB2", {"L": "x - 1"})]:
        assert "x - 1 > 0" in map(to_ascii, pose([bound], values=values, real="x").assume)


def test_n_is_whole_unless_it_is_called_real():
    assert not pose(["n"], real="n").integers
    for options in [{"nonnegative": "n"}, {"real": "n", "whole": "n"}, {"assume": "n > -3"}]:
        question = pose(["n"], **options)
        assert question.integers == question.bounds[0].expr.free_symbols


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"real": "x", "nonnegative": "x"}, "both --real and --nonnegative"),
        ({"real": "gama"}, "In --real: There is no symbol gama.*gamma"),
        ({"whole": ""}, "--whole names no symbol"),
    ],
)
def test_faulty_flags(options, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        pose(["x + gamma"], **options)
