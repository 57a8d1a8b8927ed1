"""`replay` believes nothing of a saved proof, and shows exactly what it has checked."""

import json
import sys

import pytest
from commandline import ROOT, boundcalc, process
from hypothesis import given
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc import limits
from boundcalc.checker import FORMAT

EXAMPLE = ROOT / "examples" / "proof.json"


def step(claim, rule="signs", data=None, steps=()):
    parts = {"where": [], "by": "", "steps": list(steps), "rule": rule, "data": data or {}}
    return {"claim": claim, **parts}


def saved(root, claim=None, **typed):
    plain = {"assume": [], "values": {}, "domains": {"x": "positive"}}
    return {
        "status": "proved",
        "claim": root["claim"],
        "checked": True,
        "typed": {"claim": claim or root["claim"], **plain, **typed},
        "certificate": {"format": FORMAT, **root},
    }


def square():
    """x² + 1 − 2x is (x − 1)²."""
    return saved(step("2*x <= x**2 + 1", "sum", {"terms": ["(x - 1)**2"]}))


def released(claim, assume=(), integers=()):
    """The JSON of release 0.1.0."""
    certificate = {"claim": claim, "where": [], "by": "signs and ranges", "steps": []}
    keys = {"claim": claim, "assume": list(assume), "integers": list(integers)}
    return {"status": "proved", **keys, "certificate": certificate}


def without_format(claim, **typed):
    content = saved(step(claim), **typed)
    del content["certificate"]["format"]
    return content


@pytest.fixture
def replay(tmp_path):
    def run(content, *options):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (path := tmp_path / "proof.json").write_bytes(data)
        return boundcalc("replay", path, *options)

    return run


def test_a_sound_proof_is_checked_and_its_whole_statement_is_shown(replay):
    typed = {
        "claim": "x*n <= c*n",
        "assume": ["x <= c"],
        "values": {"c": "1 + 1"},
        "domains": {"n": "positive", "x": "nonnegative"},
        "integers": ["n"],
    }
    content = saved(step("x*n <= (1 + 1)*n", "sum", {"terms": ["n*(1 + 1 - x)"]}), **typed)
    status, out, _ = replay(content)
    assert status == 0
    assert [" ".join(line.split()) for line in out.splitlines() if line] == [
        "Checked.",
        "claim x*n <= c*n",
        "with c = 1 + 1",
        "for all n positive; x positive or 0; n whole",
        "assuming x <= c",
        "but not where a symbol is 0 and a side has no value",
    ]
    found = json.loads(replay(content, "--json").out)
    assert found == {"status": "checked", "typed": typed, "afresh": False}
    assert replay(content, "--latex", "--explain").status == 0


def test_a_wrong_step_is_named(replay):
    content = saved(step("x <= x + 1", steps=[step("x <= 1")]))
    status, out, _ = replay(content, "--json")
    found = json.loads(out)
    assert (status, found["status"], found["step"]) == (1, "rejected", "x <= 1")
    assert "at the step  x <= 1" in replay(content).out
    assert found["reason"]


def test_a_proof_of_another_claim_is_rejected():
    content = square()
    content["typed"]["claim"] = "3*x <= x**2 + 1"
    assert bc.replay(content).status == "rejected"


def test_trusted_steps_make_it_partial_whatever_the_file_says(replay):
    content = saved(step("x < 2", steps=[step("x <= 1", "trusted", {"on": "z3"})]))
    status, out, _ = replay(content)
    assert status == 3
    assert "trusting  x <= 1 (by z3)\n" in out
    assert (bc.replay(content).status, bc.replay(content).unchecked) == (
        "partial",
        ("x <= 1 (by z3)",),
    )


def test_nothing_but_the_statement_that_was_checked_is_shown(replay):
    content = square() | {"claim": "Riemann <= 0", "status": "refuted", "checked": False}
    content["typed"] |= {"note": "Riemann", "values": {"Riemann": "1"}, "integers": ["Riemann"]}
    content["typed"]["domains"]["Riemann"] = "real"
    for options in ([], ["--json"]):
        status, out, err = replay(content, *options)
        assert (status, "Riemann" in out + err) == (0, False)


def test_replaying_needs_no_solver_and_no_engine():
    script = (
        f"import sys, boundcalc.cli as c; assert not c.run(['replay', {str(EXAMPLE)!r}]); "
        "print(*sys.modules)"
    )
    outcome = process(sys.executable, "-c", script)
    assert outcome.status == 0, outcome.err
    assert not {"z3", "boundcalc.prover"} & set(outcome.out.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (released("4*L**2/(n*sigma) <= 8*L**2/(n*sigma)", ["n >= 2"], ["n"]), "partial"),
        (released("0 <= x", ["y < 1"]), "partial"),
        (released("E*nL <= E*nL + n + L + exp(1)"), "partial"),
        (released("x <= x**2"), "rejected"),
        (released("2 < 1"), "rejected"),
        (released("log(x - 1) <= x"), "rejected"),
        (released("k <= k**2", integers=["k"]), "partial"),
        (released("n <= n**2"), "rejected"),  # It is whole only if the file says so.
        (released("0 < x", ["x >= 0"]), "partial"),
        (released("0 < x") | {"domains": {"x": "nonnegative"}}, "rejected"),
        (released("sigma_0 <= sigma0"), "rejected"),  # These are two symbols.
        (square() | {"typed": None, "assume": []}, "partial"),
        (without_format("x <= x**2"), "rejected"),
        (without_format("0 <= x", domains={"x": "real"}), "rejected"),
        (without_format("x == 2*x"), "rejected"),
        (without_format("c*x <= x", values={"c": "2"}), "rejected"),
    ],
)
def test_an_earlier_format_is_proved_afresh(content, status, replay):
    answer = bc.replay(content)
    assert (answer.status, answer.afresh) == (status, True)
    assert "afresh" in replay(content).out


def test_a_false_claim_of_an_earlier_format_gets_its_counterexample():
    assert bc.replay(released("n > 1", integers=["n"])).reason == "the claim is false at n = 1"


def test_a_fresh_proof_is_checked_only_if_it_is_and_the_claim_is_as_typed():
    assert bc.replay(without_format("x/x*x >= c*x", values={"c": "0.5"})).status == "checked"
    assert bc.replay(released("x <= 2*x")).status == "partial"
    on_z3 = bc.prove("x + y >= 2", assume="x y (x + y) >= 2").to_dict()
    del on_z3["certificate"]["format"]
    assert bc.replay(on_z3).status == "partial"


def test_what_prove_saves_can_be_replayed(replay):
    proof = boundcalc("prove", "thm1_sharp <= thm1", "M=1", "--json").out
    found = json.loads(replay(proof.encode(), "--json").out)
    assert found["status"] == "checked"
    assert found["typed"] == json.loads(proof)["typed"]


@pytest.mark.parametrize(("claim", "message"), [("n <~ n^2", "order"), ("x < 1", "no proof")])
def test_other_answers_of_prove_are_bad_input(claim, message, replay):
    status, _, err = replay(boundcalc("prove", claim, "--json").out.encode())
    assert (status, message in err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_may_come_from_windows(encoding, replay):
    text = json.dumps(square(), indent=2).replace("\n", "\r\n")
    assert replay(text.encode(encoding)).status == 0


BAD_FILES = {
    "is empty": b" \n",
    "line 2, column 1": b'{"claim":\n',
    "not a text file": bytes(range(256)),
    "not the JSON of prove": [square()],
    "is not the JSON": {"rate": "1/n"},
    "`typed` is no object": square() | {"typed": "x <= 1"},
    "`assume` is missing or malformed": saved(step("x <= x"), assume=[["x < 1"]]),
    "`domains` is missing or malformed": saved(step("x <= x"), domains=None),
    "'claim' twice": json.dumps(square()).replace('{"claim"', '{"claim": "1<0", "claim"').encode(),
    "nested too deep": b"[" * 10**6,
    "too many digits": b"1" * 10**6,
    "too large": b" " * limits.MAX_PROOF_FILE_BYTES + b"{}",
    "2,000 formulas": saved(step("x <= x"), assume=["x < 1"] * 2000),
    "1,000,000 characters": saved(step("x <= x"), claim="x + " * 250_000 + "x <= x"),
    "Upgrade": saved(step("x <= x") | {"format": FORMAT + 1}),
    "`format` is not a whole number": saved(step("x <= x") | {"format": True}),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(message, replay):
    status, out, err = replay(BAD_FILES[message])
    assert (status, out) == (2, "")
    assert message in err


def test_bad_usage_is_refused(tmp_path):
    for words in ([tmp_path], [tmp_path / "none.json"], [EXAMPLE, "--assume", "x < 1"]):
        assert boundcalc("replay", *words).status == 2
    with pytest.raises(bc.BoundcalcError):
        bc.replay(3)


@pytest.mark.parametrize(
    "typed",
    [
        {"claim": "(" * 10**4 + "x" + ")" * 10**4 + " <= x"},
        {"claim": "x + " * 200_000 + "x <= x"},
        {"claim": "x <= a0", "values": {f"a{k}": f"a{k + 1} + a{k + 1}" for k in range(99)}},
        {"claim": "x <= a0", "values": {f"a{k}": f"a{k + 1} + 1" for k in range(1500)}},
        {"claim": "x <= a", "values": {"a": "b", "b": "a"}},
        {"claim": "x <= y"},
    ],
    ids=["deep", "long", "doubling", "chain", "circle", "no domain"],
)
def test_a_statement_that_cannot_be_read_is_rejected(typed, replay):
    status, out, _ = replay(saved(step("x <= x"), **typed))
    assert (status, "in its statement" in out, len(out) < 1000) == (1, True, True)


def test_the_text_of_a_file_cannot_steer_the_terminal(replay):
    text = "\x1b[2J\x9b\u202e\ud800\r\nChecked."
    for content in (
        saved(step("x <= 1", "trusted", {"on": text * 1000})),
        saved(step(text), claim="x <= 1"),
        saved(step("x <= 1"), claim=text),
        b'{"\\u001b\\nChecked.": 1, "\\u001b\\nChecked.": 2}',
    ):
        _, out, err = replay(content)
        lines = (out + err).split("\n")
        assert all(line.isprintable() and not line.startswith("Checked.") for line in lines)
        assert len(lines) < 20


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.floats() | st.text("x<=1 *(", max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=3,
)


@given(st.data(), JUNK)
def test_no_damage_to_a_file_is_a_fault(data, junk):
    content = square()
    part = data.draw(st.sampled_from([content, content["typed"], content["certificate"]]))
    part[data.draw(st.sampled_from(sorted(part)))] = junk
    try:
        answer = bc.replay(content)
    except bc.BoundcalcError:
        return
    assert answer.exit_status in (0, 1, 3)
    assert repr(answer) and json.dumps(answer.to_dict())
