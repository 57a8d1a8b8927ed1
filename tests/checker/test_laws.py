"""Each law of opaque terms is accepted where it holds, and rejected where its condition fails."""

import pytest

from boundcalc.checker import check
from boundcalc.checker.opaque.laws import Ledger
from boundcalc.checker.opaque.statement import OpaqueStatement
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.terms import Rejected, read_fact, read_term

DOMAINS = {
    **dict.fromkeys("uvA", "vector"),
    **dict.fromkeys("XYxy", "real"),
    **dict.fromkeys("cpB", "positive"),
    **dict.fromkeys("fg", "function"),
    "W": "label",
}


def typed(claim, assume=(), nonrandom=()):
    found = {"claim": claim, "assume": list(assume), "values": {}, "domains": DOMAINS}
    return found | {"nonrandom": list(nonrandom)}


def ledger(claim="norm(u + A*v, p) <= c*E(X*Y)", assume=(), nonrandom=()):
    return Ledger(OpaqueStatement.read(typed(claim, assume, nonrandom)), Ring())


@pytest.mark.parametrize(
    ("a", "b", "nonrandom", "holds"),
    [
        ("norm(u - c*v)**2", "norm(u)**2 - 2*c*inner(v, u) + c**2*norm(v)**2", "", True),
        ("norm(u + v, 1)**2", "norm(u, 1)**2 + 2*inner(u, v) + norm(v, 1)**2", "", False),
        ("norm(X*u, 1)", "Abs(X)*norm(u, 1)", "", True),
        ("norm(X*u)", "X*norm(u)", "", False),
        ("norm(c*u, 0)", "c*norm(u, 0)", "", False),
        ("inner(A*u, v)", "inner(u, A*v)", "", False),
        ("norm(A*u)", "norm(u*A)", "", False),
        ("E(c*X + 1)", "c*E(X) + 1", "c", True),
        ("E(c*X)", "c*E(X)", "", False),
        ("E(X*Y)", "E(X)*E(Y)", "", False),
        ("E(X*E(Y))", "E(X)*E(Y)", "", True),
        ("E(X*E(Y, p))", "E(X)*E(Y, p)", "", False),
        ("E(X, p)", "E(X)", "", False),
        ("E(X*E(Y), p)", "E(X, p)*E(Y)", "", False),
        ("E(X*Y, given(Y))", "Y*E(X, given(Y))", "", True),
        ("E(X*Y, given(X + Y))", "Y*E(X, given(X + Y))", "", False),
        ("E(X*Y, given(gt(Y, 0)))", "Y*E(X, given(gt(Y, 0)))", "", False),
        ("E(inner(u, v))", "inner(u, E(v))", "u", True),
        ("E(inner(u, v))", "inner(E(u), E(v))", "", False),
    ],
)
def test_an_identity(a, b, nonrandom, holds):
    expansion = ledger(nonrandom=nonrandom).expansion
    assert expansion.is_identity(read_term(a), read_term(b)) == holds


@pytest.mark.parametrize(
    ("law", "data", "mended_by"),
    [
        ("triangle inequality", {"vectors": ["u", "v"], "norm": ["p"]}, ["p >= 1"]),
        ("triangle inequality", {"vectors": ["u", "v"], "norm": ["named(c)"]}, ["c >= 1"]),
        ("expectation", {"fact": "X <= Y"}, ["X <= Y"]),
        ("sign", {"fact": "E(X) >= 0"}, ["X >= 0"]),
        ("Cauchy-Schwarz", {"vectors": ["u/X", "v"]}, ["X > 0"]),
        ("Cauchy-Schwarz for means", {"terms": ["X", "Y", "Y"]}, ["X**2 <= Y*Y", "Y >= 0"]),
    ],
)
def test_a_law_needs_each_of_its_conditions(law, data, mended_by):
    ledger(assume=mended_by).conclude(law, data)
    for dropped in mended_by:
        with pytest.raises(Rejected):
            ledger(assume=[x for x in mended_by if x != dropped]).conclude(law, data)


def test_what_differs_may_have_the_same_expectation():
    with pytest.raises(Rejected):
        ledger(assume=["X != Y"]).conclude("expectation", {"fact": "X != Y"})


WITHIN, ANYWHERE = "sup(call(f, x), x, in(x, W))", "sup(call(f, x), x)"


def test_a_bound_at_a_point_of_a_smaller_range_bounds_no_supremum():
    facts = ledger(f"{ANYWHERE} <= {WITHIN} + call(f, y)")
    facts.conclude("point", {"of": WITHIN, "at": "x0"})
    facts.conclude("value", {"of": ANYWHERE, "at": "x0"})
    found = facts.conclude("least bound", {"of": WITHIN, "at": "x0", "bound": ANYWHERE})
    assert found == read_fact(f"{WITHIN} <= {ANYWHERE}")
    facts.facts.add("call(f, x0) <= call(f, x0)")
    for law, data in [
        ("least bound", {"of": ANYWHERE, "at": "x0", "bound": WITHIN}),
        ("least bound", {"of": WITHIN, "at": "x0", "bound": "call(f, x0)"}),
        ("value", {"of": WITHIN, "at": "y"}),
        ("value", {"of": ANYWHERE, "at": "sup(0, x, lt(1, 0))"}),
        ("point", {"of": WITHIN, "at": "y"}),
        ("point", {"of": "sup(x, x, lt(x, 0), lt(0, x))", "at": "x1"}),
    ]:
        with pytest.raises(Rejected):
            facts.conclude(law, data)


@pytest.mark.parametrize(
    ("extremum", "signs"),
    [
        ("sup(Abs(call(f, x)), x)", {0, 1}),
        ("sup(c*exp(x), x)", {1}),
        ("inf(c*exp(x), x)", {0, 1}),
        ("sup(c, c, lt(c, 0))", {-1, 0, 1}),
        ("sup(X, X, lt(X, 0))", {-1, 0, 1}),
        ("sup(E(c), c, lt(c, 0))", {-1, 0, 1}),
    ],
)
def test_the_sign_of_an_extremum_owes_nothing_to_a_free_symbol_of_the_same_name(extremum, signs):
    assert ledger(f"{extremum} <= c", ["X > 0"]).expansion.signs_by_kind(extremum) == signs


def test_a_random_point_is_not_put_inside_an_expectation():
    data = {"of": "sup(E(call(f, x, Y)), x)", "at": "X"}
    ledger(f"E(X) <= {data['of']}", nonrandom="X").conclude("value", data)
    with pytest.raises(Rejected, match="random"):
        ledger(f"E(X) <= {data['of']}").conclude("value", data)


def test_an_inner_range_that_may_be_empty_stays_closed():
    facts = ledger("0 <= sup(sup(y, y, le(0, y), le(y, x)), x)")
    facts.conclude("point", {"of": "sup(sup(y, y, le(0, y), le(y, x)), x)", "at": "x0"})
    with pytest.raises(Rejected):
        facts.conclude("point", {"of": "sup(y, y, le(0, y), le(y, x0))", "at": "y0"})


def by_algebra(claim, proofs, **data):
    steps = [{"claim": x, "where": [], "rule": "signs", "data": {}, "steps": []} for x in proofs]
    data = {"from": [], "replaced": {}, **data}
    return {"claim": claim, "rule": "algebra", "data": data, "steps": steps}


@pytest.mark.parametrize(
    ("claim", "step", "status"),
    [
        ("0 <= norm(u)", (["0 <= norm(u)"], {}), "checked"),
        ("0 < norm(u)", (["0 < norm(u)"], {}), "rejected"),
        ("0 <= inner(u, v)", (["0 <= inner(u, v)"], {}), "rejected"),
        ("0 <= inner(u, v)", ([], {}), "rejected"),
        ("0 <= E(X)", (["0 <= E(X)"], {"from": ["0 <= E(X)"]}), "rejected"),
        ("0 <= E(X)", (["0 <= 1"], {"replaced": {"E(X)": "1"}}), "rejected"),
        ("ind(lt(X, 1)) <= 1", ([], {"events": ["lt(X, 1)"]}), "checked"),
        ("ind(lt(X, 1)) <= 0", ([], {"events": ["lt(X, 1)"]}), "rejected"),
        ("c < 0", (["c < 0", "c < 0"], {"events": ["lt(log(-c), 0)"]}), "rejected"),
    ],
)
def test_a_step_by_algebra(claim, step, status):
    assert check(typed(claim), {"steps": [by_algebra(claim, step[0], **step[1])]}).status == status


def test_a_lemma_must_have_a_value_and_the_claim_must_be_reached():
    lemma = by_algebra("0 < 1/norm(u)", ["0 < 1/norm(u)"])
    assert "has not been shown" in check(typed("0 < norm(u)"), {"steps": [lemma]}).reason
    other = by_algebra("0 <= norm(u)", ["0 <= norm(u)"])
    assert check(typed("0 < norm(u)"), {"steps": [other]}).status == "rejected"
