"""A user's file: each kind of slip is caught by the check that is meant for it."""

import json

import pytest

import boundcalc as bc

LEMMAS = """
format = 1
[symbols]
n = { role = "variable", integer = true }
gamma = { role = "variable" }
sigma = { role = "variable" }
x = { role = "variable" }
L = { role = "constant" }
M = { role = "constant" }
delta = { role = "confidence" }

[results.sure]
bound = "1/n"
[results.tail]
bound = "log(1/delta)/n"
assume = ["delta < 1"]
failure = "delta"
[results.mean]
bound = "1/n"
expectation = true
[results.below]
bound = "1/(2 n)"
direction = "lower"
[results.order]
rate = "L/n"
[results.double]
bound = "2 x"
[results.mean_of]
bound = "x"
expectation = true
[results.renamed]
assume = ["n >= 2", "delta < 1/e"]
failure = "delta"
derivation = "thm1(gamma = x)"
[results.mean_stability]
quantity = "uniform stability"
bound = "1/n"
expectation = true
"""

TAIL = {"assume": ["n >= 2", "delta < 1/e"], "failure": "delta"}
MEAN = {"expectation": True}


@pytest.fixture
def paper(tmp_path):
    def write(**entries):
        lines = [LEMMAS]
        for id_, keys in entries.items():
            lines.append(f"[results.{id_}]")
            lines += [
                f"{key} = {{ gamma = {json.dumps(value['gamma'])} }}"
                if isinstance(value, dict)
                else f"{key} = {json.dumps(value)}"
                for key, value in keys.items()
            ]
        path = tmp_path / "paper.toml"
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    return write


def outcome(paper, derivation, keys):
    answer = bc.verify("mine", load=paper(mine={"derivation": derivation, **keys}), timeout=None)
    return answer.to_dict()["results"][0]


SOUND = [
    ("sure + 1/n", {"bound": "2/n", "rate": "1/n"}),
    ("sure^2 sqrt(sure)", {}),
    ("1/(1 - sure)", {"assume": ["n >= 2"], "bound": "2"}),
    ("sure - below", {"bound": "1/(2 n)"}),
    ("below/sure", {"direction": "lower", "bound": "1/3"}),
    ("tail(delta = delta/2) + tail(delta = delta/2)", TAIL),
    ("sqrt(mean) + log(1 + mean) + sure mean", MEAN),
    ("sqrt(mean mean)", MEAN),
    ("mean^(x/(1 + x))", MEAN),
    ("mean/(1 + 1/n)", MEAN),
    ("double(x = mean)", MEAN),
    ("thm1(gamma = 2 lemB2)", TAIL),
    ("renamed(x = lemB2)", TAIL),
    ("thm1(gamma = min(lemB2, lemB2_sharp))", TAIL),
    ("thm1(gamma = lemB2, M = L sqrt(lem2(gamma = lemB2)))", TAIL),
    ("thm1_sharp", {**TAIL, "needs": {"gamma": "rms stability"}}),
    ("order^2 + sure", {"rate": "1/n"}),
    ("lemB2(n = n - 1)", {"assume": ["n >= 3"], "bound": "12 L^2/(n sigma)"}),
]


@pytest.mark.parametrize(("derivation", "keys"), SOUND)
def test_sound_derivations_are_proved(paper, derivation, keys):
    assert outcome(paper, derivation, keys)["status"] == "proved"


SLIPS = [
    ("bound", "sure + 1/n", {"bound": "1.999/n"}),
    ("bound", "sure log2(n)", {"bound": "200/n"}),
    ("bound", "sure ceil(log2(n))", {"bound": "(log2(n) + 0.999999)/n"}),
    ("bound", "M sure", {"bound": "1000/n"}),
    ("bound", "below", {"direction": "lower", "bound": "1/n"}),
    ("bound", "order", {"bound": "1000 L/n"}),
    ("bound", "order(L = n)", {"rate": "1"}),
    ("bound", "exp(n log(n) order(L = 1))", {"rate": "n"}),
    ("bound", "sure + log(n - 1)", {}),
    ("rate", "sure log(n)", {"rate": "1/n"}),
    ("rate", "below", {"direction": "lower", "rate": "1/sqrt(n)"}),
    ("assumptions", "thm1", {**TAIL, "assume": ["n >= 2", "delta < 1/2"]}),
    ("assumptions", "thm1(gamma = lemB2(n = n - 1))", TAIL),
    ("assumptions", "double(x = 1 - 2/n)", {}),
    ("failure", "tail + tail", TAIL),
    ("failure", "tail", {"assume": ["delta < 1"]}),
    ("failure", "tail", {"assume": ["delta < 1"], **MEAN}),
    ("failure", "double(x = tail) + tail(delta = delta/100)", TAIL),
    ("needs", "thm1(gamma = sure)", TAIL),
    ("needs", "renamed(x = sure)", TAIL),
    ("direction", "renamed(x = mean_stability)", TAIL),
    ("needs", "thm1(gamma = 2 lemB3(delta = delta/2), delta = delta/2)", TAIL),
    ("needs", "thm1(gamma = lemB2/2)", TAIL),
    ("needs", "thm1", {**TAIL, "needs": {"gamma": "rms stability"}}),
    ("direction", "1/thm1", TAIL),
    ("direction", "2/n - sure", {}),
    ("direction", "sure log(x)", {}),
    ("direction", "2 sure - sure", {}),
    ("direction", "double(x = 1/sure)", {}),
    ("direction", "below", {}),
    ("direction", "sure", {"direction": "lower"}),
    ("direction", "mean^2", MEAN),
    ("direction", "mean^x", {**MEAN, "assume": ["x <= 1.01"]}),
    ("direction", "mean mean", MEAN),
    ("direction", "max(mean, 1)", MEAN),
    ("direction", "double(x = mean) double(x = mean)", MEAN),
    ("direction", "mean", {}),
    ("direction", "double(x = mean)", {}),
    ("direction", "tail + mean", TAIL),
    ("direction", "thm1(gamma = mean_stability)", TAIL),
    ("sharpens", "sure + 1/n^2", {"sharpens": "sure"}),
]


@pytest.mark.parametrize(("kind", "derivation", "keys"), SLIPS)
def test_slips_are_unsupported(paper, kind, derivation, keys):
    found = outcome(paper, derivation, keys)
    assert found["status"] == "unsupported"
    assert kind in {check["check"] for check in found["checks"] if check["status"] == "refuted"}


@pytest.mark.parametrize(
    ("derivation", "says"),
    [
        ("thm1(gamma = 1/n)", "1/n bounds the uniform stability"),
        ("sure(n = n/2)", "n/2 is whole, as n in sure must be"),
        ("thm1(gamma = lemB2 sigma)", "lemB2 sigma bounds the uniform stability"),
        ("thm1/2", "the quantity of mine ≤ thm1/2"),
        ("mean_of(x = tail)", "the event of tail held fixed"),
    ],
)
def test_what_algebra_cannot_see_is_listed_as_trusted(paper, derivation, says):
    assert says in "; ".join(outcome(paper, derivation, TAIL)["trusted"])


@pytest.mark.parametrize(
    ("derivation", "quantity", "is_named"),
    [
        ("thm1/2", "generalization gap", True),
        ("thm1 - 1/n", "generalization gap", True),
        ("2 thm1", "generalization gap", False),
        ("thm1/2", "half the gap", False),
    ],
)
def test_claiming_less_than_the_result_used_is_named(paper, derivation, quantity, is_named):
    found = outcome(paper, derivation, {**TAIL, "quantity": quantity})
    assert found["status"] == "proved"
    assert ("only on trust" in found["reason"]) is is_named


def test_the_best_value_of_a_free_parameter_is_used(paper):
    keys = {"minimize": ["x"], "bound": "2/sqrt(n)"}
    assert outcome(paper, "x + sure/x", keys)["status"] == "proved"
    assert outcome(paper, "x + sure/x", keys | {"bound": "1.99/sqrt(n)"})["status"] == "unsupported"
    assert outcome(paper, "x + sure/x", {"bound": "2/sqrt(n)"})["status"] == "unsupported"
    with pytest.raises(bc.BoundcalcError, match="own bound"):
        outcome(paper, "x + sure/x", keys | {"bound": "x + 2/sqrt(n)"})


GOOD, BAD = {"derivation": "sure", "bound": "1/n"}, {"derivation": "sure", "bound": "1/(2 n)"}


@pytest.mark.parametrize(
    ("entries", "statuses", "exit_status"),
    [
        ({"a": GOOD}, ["proved"], 0),
        ({"a": BAD}, ["unsupported"], 1),
        ({"a": BAD | {"erratum": "known"}}, ["unsupported"], 0),
        ({"a": GOOD | {"erratum": "mistaken"}}, ["proved"], 1),
        ({"a": BAD | {"erratum": "known"}, "z": {"derivation": "a"}}, ["unsupported"] * 2, 1),
        ({"a": {"bound": "1/n", "rate": "1/n^2"}}, ["unsupported"], 1),
    ],
)
def test_exit_status(paper, entries, statuses, exit_status):
    answer = bc.verify(paper(**entries))
    assert [found.status for found in answer.results if found.id in entries] == statuses
    assert answer.exit_status == exit_status


def test_what_rests_on_an_undecided_result_is_unknown(paper):
    hard = {"derivation": "sure (x + M + L)^gamma", "assume": ["gamma <= 1"]}
    path = paper(a=hard | {"bound": "x^gamma + M^gamma + L^gamma"}, z=hard | {"derivation": "a"})
    answer = bc.verify("z", load=path, timeout=0.001)
    assert (answer.results[0].status, answer.exit_status) == ("unknown", 3)


def test_contradictory_assumptions_are_an_error_that_names_the_entry(paper):
    with pytest.raises(bc.BoundcalcError, match=r"paper\.toml.*mine.*contradict"):
        outcome(paper, "sure", {"assume": ["n > 5", "n^2 < 30"], "bound": "0"})


def test_a_file_lists_its_own_results_only(paper):
    ids = [found.id for found in bc.verify(paper(mine={"derivation": "thm1", **TAIL})).results]
    assert ids[-1] == "mine"
    assert "thm1" not in ids


@pytest.mark.parametrize(
    ("target", "says"), [("thm33", "No result"), ("none.toml", "none.toml"), ("x + 1", "prove")]
)
def test_bad_targets(target, says):
    with pytest.raises(bc.BoundcalcError, match=says):
        bc.verify(target)


def test_a_symbol_of_the_user_is_not_taken_for_the_second_point(tmp_path):
    path = tmp_path / "paper.toml"
    path.write_text(
        'format = 1\n[symbols]\nn = { role = "variable" }\nu_alt = { role = "constant" }\n'
        '[results.u]\nbound = "1/n + 5"\n'
        '[results.v]\nderivation = "100 - abs(u - u_alt)"\n'  # It falls beyond u = u_alt.
    )
    assert bc.verify(path).results[1].status == "unsupported"


@pytest.mark.parametrize(
    ("id_", "status"),
    [("thm3", "proved"), ("thm3_printed", "unsupported"), ("eqB5_printed", "unsupported")],
)
def test_putting_a_value_in_hides_no_slip(id_, status):
    placed = bc.parse(id_, L=1)
    assert bc.verify(placed).results[0].status == status
    assert bc.verify(placed(n=100)).results[0].status == status
