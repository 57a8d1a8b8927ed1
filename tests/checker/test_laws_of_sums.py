"""Each law of sums is accepted where it holds, and a forged use of it is rejected."""

import pytest

from boundcalc.checker import check
from boundcalc.checker.opaque.laws import Ledger
from boundcalc.checker.opaque.statement import OpaqueStatement
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.terms import Rejected, read_term

DOMAINS = dict.fromkeys(["a", "t", "s", "T", "m", "N", "p", "c"], "positive")
DOMAINS |= {"x": "real", "X": "real", "v": "vector", "f": "function"}


def over(low, high, t="t"):
    return [f"le({low}, {t})", f"le({t}, {high})", f"in({t}, ZZ)"]


def total(body, low=1, high="T", t="t", head="sum_of"):
    return f"{head}({body}, {t}, {', '.join(over(low, high, t))})"


A, X, V = (total(f"entry({name}, t)") for name in "axv")
EACH = total("le(entry(a, t), 1)", head="all")
EVERYTHING = f"{A} + {X} + norm({V}, p) + m + s <= c*E(N*X) + call(f, x)"


def typed(claim=EVERYTHING, assume=()):
    found = {"claim": claim, "assume": list(assume), "values": {}, "integers": ["T", "m", "N"]}
    fixed = [x for x in DOMAINS if x not in ("X", "N")]
    return found | {"domains": DOMAINS | {"ZZ": "label"}, "nonrandom": [*fixed, "ZZ"]}


def ledger(assume=()):
    return Ledger(OpaqueStatement.read(typed(assume=assume)), Ring())


@pytest.mark.parametrize(
    ("a", "b", "assume", "holds"),
    [
        (total("c*entry(a, s) + 1", t="s"), f"c*{A} + T", [], True),
        (total("t*entry(a, t)"), f"t*{A}", [], False),
        (total("entry(a, t)", t="s"), A, [], False),
        (total(1, 2), "T - 1", [], True),
        (total(1, 3), "T - 2", [], False),
        (total("entry(a, t)", 1, "T + 1"), f"{A} + entry(a, T + 1)", [], True),
        (
            total("entry(a, t)", 3, "T + 1"),
            f"{total('entry(a, t)', 3)} + entry(a, T + 1)",
            [],
            False,
        ),
        (A, "T", ["entry(a, t) == 1"], False),
        (A, "T", [f"ind({EACH.replace('le(entry', 'eq(entry')}) == 1"], True),
        (f"E({total('entry(X, t)')})", total("E(entry(X, t))"), [], True),
        (f"E({total('entry(X, t)')}, t)", total("E(entry(X, t), t)"), [], False),
        (f"E({total('entry(X, t)')}, given(entry(X, t)))", total("entry(X, t)"), [], False),
    ],
)
def test_an_identity(a, b, assume, holds):
    assert ledger(assume).expansion.is_identity(read_term(a), read_term(b)) == holds


@pytest.mark.parametrize(
    ("law", "data", "mended_by"),
    [
        ("instance", {"of": EACH, "at": ["m"]}, [f"ind({EACH}) == 1", "m <= T"]),
        ("split", {"of": A, "at": "m"}, ["m <= T"]),
        ("telescoping", {"of": total("entry(a, t)", "m")}, ["m <= T + 1"]),
        ("one term", {"of": A, "at": "m"}, ["m <= T"]),
        (
            "one term",
            {"of": X, "at": "1"},
            [f"ind({total('ge(entry(x, t), 0)', head='all')}) == 1"],
        ),
        ("triangle inequality for sums", {"of": V, "norm": ["p"]}, ["p >= 1"]),
        ("Cauchy-Schwarz for sums", {"of": A, "terms": ["c", "entry(a, t)**2"]}, ["c >= 1"]),
    ],
)
def test_a_law_needs_each_of_its_conditions(law, data, mended_by):
    ledger(mended_by).conclude(law, data)
    for dropped in mended_by:
        with pytest.raises(Rejected):
            ledger([x for x in mended_by if x != dropped]).conclude(law, data)


@pytest.mark.parametrize(
    ("law", "data"),
    [
        ("shift", {"of": A, "by": "t"}),
        ("shift", {"of": A, "by": "1/2"}),
        ("shift", {"of": A, "by": "N"}),
        ("split", {"of": A, "at": "1/2"}),
        ("instance", {"of": EACH, "at": ["0"]}),
        ("instance", {"of": EACH, "at": ["T + 1"]}),
        ("exchange", {"of": total(total("entry(a, s)", 1, "t", "s"))}),
        ("telescoping", {"of": total("1/(t - 1)")}),
        ("reversal", {"of": total("entry(a, t)", head="prod_of")}),
        ("Cauchy-Schwarz for sums", {"of": total(0), "terms": ["entry(x, t)", "entry(x, t)"]}),
        ("term by term", {"at": "t0", "range": over(1, "T", "t0"), "fact": "0 < 1"}),
    ],
)
def test_a_forged_instance(law, data):
    with pytest.raises(Rejected):
        ledger([f"ind({EACH}) == 1"]).conclude(law, data)


def sign(fact):
    return {"claim": fact, "rule": "sign", "data": {"fact": fact}, "steps": []}


def termwise(claim, fact, low, at="t0", steps=None):
    data = {"at": at, "range": over(low, "T", at), "fact": fact}
    return {"claim": claim, "rule": "term by term", "data": data, "steps": steps or [sign(fact)]}


@pytest.mark.parametrize(
    ("op", "low", "at", "status"),
    [
        ("<", 1, "t0", "checked"),
        ("<=", 2, "t0", "checked"),
        ("<", 2, "t0", "rejected"),
        ("<", 1, "m", "rejected"),
    ],
)
def test_term_by_term_is_strict_only_if_there_is_a_term(op, low, at, status):
    claim = f"{total(0, low)} {op} {total('entry(a, t)', low)}"
    step = termwise(claim, f"0 < entry(a, {at})", low, at)
    assert check(typed(claim, ["m > 0"]), {"steps": [step]}).status == status


def test_that_a_range_has_an_index_is_not_known_outside_it():
    inner = [sign("2 <= t0"), sign("t0 <= T")]
    step = termwise(f"{total('t', 2)} <= {total('T', 2)}", "t0 <= T", 2, steps=inner)
    assert check(typed(step["claim"]), {"steps": [step]}).status == "checked"
    for fact in ("t0 <= T", "2 <= T"):
        ruling = check(typed(step["claim"]), {"steps": [step, sign(fact)]})
        assert ruling.status == "rejected"


@pytest.mark.parametrize(
    ("first", "limits", "steps", "status"),
    [
        (["0 < 1"], ["1", "T"], ["0 < t0 + 1"], "checked"),
        ([], ["1", "T"], ["0 < t0 + 1"], "rejected"),
        (["0 < 1"], ["1", "T"], [], "rejected"),
        (["0 < 2"], ["2", "T"], ["0 < t0 + 1"], "rejected"),
    ],
)
def test_an_induction_needs_its_start_its_step_and_their_order(first, limits, steps, status):
    data = {"at": "t0", "range": over(limits[0], "T - 1", "t0"), "hypothesis": "0 < t0"}
    step = {"claim": "0 < T", "rule": "induction", "data": data | {"limits": limits}}
    proof = {"steps": [*map(sign, first), step | {"steps": [*map(sign, steps)]}]}
    assert check(typed("0 < T", [f"{A} > 0"]), proof).status == status
