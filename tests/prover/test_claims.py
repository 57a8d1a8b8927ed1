"""Equations, chains and ≠: deciding them, showing them, and replaying their proofs."""

import json
from copy import deepcopy

import pytest
import sympy as sp
from commandline import boundcalc

import boundcalc as bc
from boundcalc.api import prove as api
from boundcalc.errors import Undecided
from boundcalc.syntax import read_relations, to_ascii, to_latex, to_python, to_text

X, Y = sp.symbols("x y")
SQUARE = "(x + y)^2 = x^2 + 2 x y + y^2 >= 4 x y"


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("2 t/(t+2)^2 + 2/(t+2)^2 = 2 (t+1)/(t+2)^2", {}),
        ("log(x y) = log(x) + log(y)", {}),
        ("max(x, y) + min(x, y) = x + y", {"real": "x,y"}),
        ("(x^2 - 1)/(x - 1) = x + 1", {"real": "x", "assume": "x != 1"}),
        ("x = y", {"assume": "x <= y, y <= x"}),
        ("x^2 + 1 != x", {"real": "x"}),
        ("log(x) < x - 1", {"assume": "x != 1"}),
        ("2 x y < x^2 + y^2", {"real": "x,y", "assume": "x != y"}),
        ("n >= 2", {"assume": "n != 1"}),
        (sp.Eq((X + 1) ** 2, X**2 + 2 * X + 1), {}),
        (1 / (X - 1) ** 2 > 0, {"assume": sp.Ne(X, 1)}),
        (SQUARE, {"real": "x,y"}),
        ("x/2 <= lemB2(L=sqrt(x), sigma=16/n) <= x (n - 1)/2", {}),
    ],
)
def test_a_true_claim_is_checked_and_can_be_replayed(claim, options):
    proof = bc.prove(claim, **options)
    assert (proof.status, proof.checked, proof.to_dict()["checked"]) == ("proved", True, True)
    assert bc.replay(json.loads(json.dumps(proof.to_dict()))).status == "checked"


@pytest.mark.parametrize(
    ("claim", "options", "fails"),
    [
        ("(x + y)^2 = x^2 + y^2", {}, lambda x, y: x * y != 0),
        ("x^2 + y^2 = (x + y)^2", {}, lambda x, y: x * y != 0),
        ("sqrt(x^2) = x", {"real": "x"}, lambda x: x < 0),
        ("min(x, 10^9) = x", {}, lambda x: x > 10**9),
        ("x^2 != 2", {"assume": "x < 0", "real": "x"}, lambda x: x == -sp.sqrt(2)),
        ("x^ceil(x) < 1", {"assume": "-1 < x <= 1"}, lambda x: x != 0 and x ** sp.ceiling(x) >= 1),
        ("x^2 != 3 x", {}, lambda x: x == 3),
        ("1/(x - 1) > 0", {"assume": "x != 1"}, lambda x: x < 1),
        (sp.Ne(X**2, 4), {"real": "x"}, lambda x: abs(x) == 2),
    ],
)
def test_a_false_claim_gets_a_witness(claim, options, fails):
    assert fails(**bc.prove(claim, **options).witness)


def test_a_chain_has_a_verdict_on_each_link_in_the_direction_typed():
    status, out, _ = boundcalc("prove", "2 x > x >= x^2 = x x", "--json")
    found = json.loads(out)
    links = [(link["claim"], link["status"], bool(link["witness"])) for link in found["links"]]
    assert links == [
        ("2*x > x", "proved", False),
        ("x >= x**2", "refuted", True),
        ("x**2 == x**2", "proved", False),
    ]
    assert (status, found["status"], "checked" in found) == (1, "refuted", False)
    assert found["witness"]["left"] < found["witness"]["right"]
    answer = bc.prove("2 x > x >= x^2")
    assert answer.witness["x"] > 1
    assert "Refuted at link 2" in repr(answer)
    assert "2. refuted  x ≥ x²" in repr(answer)
    assert r"$x \ge x^{2}$" in answer.to_latex()
    assert "Link 1." in repr(answer.explain())


@pytest.mark.parametrize(("last", "status"), [("4 x", "unknown"), ("x", "refuted")])
def test_a_refuted_link_outweighs_an_unknown_one(monkeypatch, last, status):
    searched = api.searched

    def giving_up(claim, *rest):
        if claim.left.is_Symbol:
            raise Undecided("it is too hard")
        return searched(claim, *rest)

    monkeypatch.setattr(api, "searched", giving_up)
    answer = bc.prove(f"x <= 2 x <= {last}")
    assert (answer.status, answer.checked) == (status, False)
    assert answer.reason == ("it is too hard" if status == "unknown" else None)


def test_replay_checks_every_link():
    saved = bc.prove(SQUARE, real="x,y").to_dict()
    assert "4*x*y <= x**2 + 2*x*y + y**2" in repr(bc.replay(saved))
    forged = deepcopy(saved)
    last = forged["links"][1]
    last["typed"]["claim"] = last["certificate"]["claim"] = "5*x*y <= x**2 + 2*x*y + y**2"
    found = bc.replay(forged).to_dict()
    assert [each["status"] for each in (found, *found["links"])] == [
        "rejected",
        "checked",
        "rejected",
    ]
    for link in saved["links"]:
        del link["certificate"]["format"]
    answer = bc.replay(saved)
    assert (answer.status, answer.afresh) == ("checked", True)


@pytest.mark.parametrize(
    ("change", "message"),
    [({}, "Link 2 of this chain holds no proof"), ({"links": []}, "malformed")],
)
def test_a_chain_without_a_proof_cannot_be_replayed(change, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        bc.replay(bc.prove("x <= 2 x <= x").to_dict() | change)


@pytest.mark.parametrize(
    "words", [("x = y + 1", "x=3", "y=2"), ("y=2", "x = y + 1", "x=3"), ("y=2", "x=3", "x=y+1")]
)
def test_an_equation_is_told_from_a_value(words):
    assert json.loads(boundcalc("prove", *words, "--json").out)["typed"]["claim"] == "x == y + 1"


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("n = Θ(n^2)", "refuted"),
        ("n^2 = Θ(n)", "refuted"),
        ("2 n + 1 = Θ(n)", "proved"),
        ("n <= Θ(n^2)", "proved"),
        ("n = O(n^2) + O(1)", "proved"),
        ("2 n = O(n + O(1))", "proved"),
    ],
)
def test_an_equation_with_theta_is_claimed_both_ways(claim, status):
    assert bc.prove(claim).status == status


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("x <= y <~ z", "claim of its own"),
        ("x != O(y)", "claim of its own"),
        ("2 n = n + O(1)", "does not cover every term"),
        ("2 n <= 3 max(n/3, O(1))", "does not cover every term"),
        ("n = Θ(n^2) + O(1)", "does not cover every term"),
        (sp.Eq(X, X), "evaluate=False"),
        ("1/(x - 1)^2 > 0", '--assume "x != 1"'),
        ("(n - 1)^0 <= 1", '--assume "n != 1"'),
        ("x <= 2 x = 2 x (y - 2)/(y - 2)", '--assume "y != 2"'),
    ],
)
def test_what_is_refused(claim, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        bc.prove(claim)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("x != 1", "x != 1"),
        ("1 != x", "x != 1"),
        ("x != y", "x != y"),
        ("x + 1 != y", "y != x + 1"),
    ],
)
def test_unequal_is_printed_as_such(typed, shown):
    (relation,) = read_relations(typed)
    assert to_ascii(relation) == to_python(relation) == shown
    assert "≠" in to_text(relation)
    assert r"\ne" in to_latex(relation)
