"""What a derivation says beyond the results that it cites is stated, or else it is not proved."""

import json
import math
from fractions import Fraction

import pytest
from commandline import boundcalc
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc

LEMMAS = {
    "stable": {"quantity": "uniform stability", "bound": "L/n"},
    "nameless": {"bound": "1/n"},
    "ranks": {"quantity": "risk", "bound": "1/n", "problem": "ranking", "loss": "hinge"},
    "convex_only": {"quantity": "risk", "bound": "1/n", "hypotheses": ["convex"]},
    "doubtful": {"quantity": "risk", "bound": "1/n", "erratum": "The proof has a gap."},
    "zero": {"quantity": "risk", "bound": "0"},
    "negative": {"quantity": "risk", "bound": "1/n - 1"},
    "at_least": {"quantity": "risk", "bound": "1/(2 n)", "direction": "lower"},
    "tail": {"quantity": "risk", "bound": "1/(n delta)", "failure": "delta"},
    "coin": {"quantity": "risk", "bound": "0", "failure": "1/2"},
    "mean": {"quantity": "risk", "bound": "1/n", "expectation": True},
    "scaled": {"quantity": "risk", "bound": "2 x", "needs": {"x": "risk"}},
    "likely": {"quantity": "risk", "rate": "d/n", "failure": "delta"},
    "order": {"quantity": "risk", "rate": "L/n"},
    "fast": {"quantity": "risk", "rate": "1/n"},
    "capped": {"quantity": "risk", "bound": "x", "needs": {"x": "risk"}, "assume": ["x <= 1/n"]},
    "floored": {"quantity": "risk", "bound": "x", "needs": {"x": "risk"}, "assume": ["x >= 1/n"]},
    "narrow": {"quantity": "risk", "rate": "x", "needs": {"x": "risk"}, "regime": ["x <= 1/n"]},
    "fragile": {"quantity": "risk", "bound": "x", "needs": {"x": "risk"}, "failure": "x"},
    "steep": {"quantity": "risk", "bound": "exp(x)", "needs": {"x": "risk"}},
    "finite": {"quantity": "risk", "bound": "sqrt(log(H)/n)"},
    "several": {"quantity": "risk", "bound": "log(log(H))/n", "assume": ["H >= 3"]},
    "counted": {"quantity": "risk", "bound": "H/n"},
    "net": {"quantity": "covering number", "bound": "(3 n)^d"},
    "mean_net": {"quantity": "covering number", "bound": "(3 n)^d", "expectation": True},
    "half": {"quantity": "covering number", "bound": "1/2"},
}
ROLES = {"n": "variable", "H": "variable", "d": "variable", "x": "variable"}
ROLES |= {"L": "constant", "k": "constant", "delta": "confidence", "eps": "confidence"}

RISK = {"quantity": "risk"}
LOWER = RISK | {"direction": "lower"}
STABILITY = {"quantity": "uniform stability"}
RRM = STABILITY | {"learner": "rrm", "assume": ["n >= 2"]}
GAP = {"quantity": "generalization gap", "assume": ["n >= 2", "delta < 1/e"], "failure": "delta"}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    def write(roles=None, **entries):
        symbols = {
            name: {"role": role, "integer": name in "nH"}
            for name, role in (ROLES | (roles or {})).items()
        }
        path = tmp_path_factory.mktemp("paper") / "paper.toml"
        text = f"format = 1\nsymbols = {toml(symbols)}\nresults = {toml(LEMMAS | entries)}\n"
        path.write_text(text, encoding="utf-8")
        return path

    return write


def outcome(path):
    return bc.verify("mine", load=path, timeout=None).to_dict()["results"][0]


def derived(paper, derivation, keys):
    return outcome(paper(mine={"derivation": derivation, **keys}))


@pytest.mark.parametrize(
    ("derivation", "keys"),
    [
        ("lemB2", RRM),
        ("stable", RRM | {"problem": "ranking", "hypotheses": ["convex"], "bound": "2 L/n"}),
        ("2 stable + 1/n", STABILITY),
        ("prior(gamma = stable)", GAP),
        ("prior(gamma = 2 stable, delta = delta/2)", GAP),
        ("min(tail(delta = delta/2), tail(delta = delta/2))", RISK | {"failure": "delta"}),
        ("tail(delta = exp(-n^2))", RISK | {"failure": "exp(-n^2)"}),
        ("convex_only", RISK),
        ("convex_only", RISK | {"expectation": True}),
        ("mean + 1/n", RISK | {"expectation": True}),
        ("scaled(x = tail)", RISK | {"failure": "delta"}),
        ("at_least/2", LOWER),
        ("floored(x = fast)", RISK | {"rate": "1/n"}),
        ("likely(delta = delta/2)", RISK | {"failure": "delta", "rate": "d/n"}),
        ("likely(delta = 1/100)", RISK | {"failure": "1/100", "rate": "d/n"}),
        ("likely", RISK | {"failure": "delta", "rate": "d/n", "assume": ["n delta >= 1"]}),
    ],
)
def test_a_restatement_or_a_weakening_asserts_nothing(paper, derivation, keys):
    found = derived(paper, derivation, keys)
    assert (found["status"], found["trusted"], found["conditional"]) == ("proved", [], False)


ASSERTED = [
    ("0", {"quantity": "excess risk", "bound": "0"}, "excess risk ≤ 0"),
    ("thm1/1000", GAP | {"quantity": "excess risk"}, "excess risk ≤ thm1/1000"),
    ("stable", RISK, "risk ≤ stable"),
    ("nameless", RISK, "risk ≤ nameless"),
    ("nameless", {}, "the quantity of mine ≤ nameless"),
    ("stable/1000", STABILITY, "uniform stability ≤ stable/1000"),
    ("stable^2", STABILITY, "uniform stability ≤ stable^2"),
    ("min(stable, 1/n^2)", STABILITY, "uniform stability ≤ min(stable, 1/n^2)"),
    ("min(stable, nameless)", STABILITY, "uniform stability ≤ min(stable, nameless)"),
    ("2 negative", RISK, "risk ≤ 2 negative"),
    ("zero + ceil(zero) - 1", RISK, "risk ≤ zero + ceil(zero) - 1"),
    ("2 at_least", LOWER, "risk ≥ 2 at_least"),
    ("1/at_least", RISK, "risk ≤ 1/at_least"),
    ("lemB2(n = 1000 n)", RRM, "lemB2 applies with n = 1000 n"),
    ("stable(n = H)", STABILITY, "stable applies with n = H"),
    ("stable(L = L/1000)", STABILITY, "stable applies with L = L/1000"),
    ("stable(L = nameless)", STABILITY, "stable applies with L = nameless"),
    ("stable + L + 1/L", STABILITY | {"minimize": "L", "bound": "3"}, "stable applies with L ="),
    ("prior(gamma = stable(n = n^2))", GAP, "stable applies with n = n^2"),
    ("prior(gamma = stable, M = M/1000)", GAP, "prior applies with M = M/1000"),
    ("prior(gamma = gamma/1000)", GAP, "gamma/1000 bounds the uniform stability"),
    ("prior", GAP | {"needs": {"gamma": []}}, "gamma bounds the uniform stability"),
    ("stable", STABILITY | {"needs": {"L": "risk"}}, "holds for every L that bounds the risk"),
    ("lemB2", RRM | {"learner": "sgd"}, "stated for the learner rrm, holds for the learner sgd"),
    ("prior(gamma = lemB2)", GAP, "stated for the learner rrm, holds for any learner"),
    ("ranks", RISK | {"problem": "metric", "loss": "hinge"}, "holds for the problem metric"),
    ("ranks", RISK | {"problem": "ranking"}, "holds for any loss"),
    ("at_least", LOWER | {"loss": "hinge"}, "stated for any loss, holds for the loss hinge"),
    ("at_least", LOWER | {"hypotheses": ["smooth"]}, "holds also under: smooth"),
    ("convex_only", RISK | {"discharges": "convex_only"}, "of convex_only are met: convex"),
    ("capped(x = fast)", RISK, "C/n <= 1/n, as capped assumes"),
    ("capped(x = O(convex_only))", RISK, "C/n <= 1/n, as capped assumes"),
    ("narrow(x = fast)", RISK, "C/n <= 1/n, as narrow assumes"),
    ("fragile(x = fast)", RISK | {"failure": "1/n"}, "C/n <= 1/n, as the failure probabilities"),
    ("narrow(x = mean)", RISK | {"expectation": True}, "in narrow holds for every sample"),
    ("doubtful", RISK, "doubtful holds in spite of its erratum"),
]


@pytest.mark.parametrize(("derivation", "keys", "says"), ASSERTED)
def test_each_assertion_is_stated(paper, derivation, keys, says):
    found = derived(paper, derivation, keys)
    assert found["status"] == "proved"
    assert any(says in statement for statement in found["trusted"]), found["trusted"]


@settings(max_examples=25)
@given(st.fractions(0, 3, max_denominator=20).filter(bool), st.sampled_from(["upper", "lower"]))
def test_a_multiple_of_a_bound_is_asserted_just_if_it_says_more(paper, factor, direction):
    lemma = "convex_only" if direction == "upper" else "at_least"
    found = derived(paper, f"({factor}) {lemma}", RISK | {"direction": direction})
    assert bool(found["trusted"]) == (factor < 1 if direction == "upper" else factor > 1)


FORMS = ["({} + {})", "({} * {})", "({} - {})", "min({}, {})", "max({}, {})", "ceil({} * {})"]
DERIVATIONS = st.recursive(
    st.sampled_from(["convex_only", "convex_only", "larger", "2", "n", "(1/n)"]),
    lambda parts: st.builds(str.format, st.sampled_from(FORMS), parts, parts),
    max_leaves=4,
)


@settings(max_examples=40)
@given(DERIVATIONS)
def test_what_is_plainly_proved_holds_where_the_lemmas_are_tight(paper, derivation):
    larger = RISK | {"bound": "3/n"}
    found = outcome(paper(larger=larger, mine=RISK | {"derivation": derivation}))
    is_plain = found["status"] == "proved" and not found["conditional"]
    for n in map(Fraction, (1, 2, 3, 10, 1000)):
        risk = 1 / n if "convex_only" in derivation else 3 / n
        values = {"n": n, "convex_only": 1 / n, "larger": 3 / n, "ceil": math.ceil}
        assert not is_plain or risk <= eval(derivation, values)


def test_calling_the_sample_size_a_confidence_does_not_set_it_free(paper):
    first = RRM | {"derivation": "lemB2", "failure": "1/n"}
    mine = first | {"derivation": "first(n = 1000 n)"}
    answer = bc.verify("mine", load=paper({"n": "confidence"}, first=first, mine=mine))
    assert answer.to_dict()["rests_on"][0]["trusted"] == ["lemB2 holds for every n"]


TINY = RISK | {"failure": "exp(-n^2)", "rate": "d/n"}
MEAN = RISK | {"expectation": True}


@pytest.mark.parametrize(
    ("derivation", "keys", "roles"),
    [
        ("likely(delta = exp(-n^2))", TINY, {}),
        ("likely(delta = exp(-n^2))", TINY, {"delta": "variable"}),
        ("likely(delta = exp(-n^2))", TINY, {"delta": "constant"}),
        ("likely(delta = delta/n)", TINY | {"failure": "delta"}, {}),
        ("likely(delta = exp(-d))", TINY | {"failure": "exp(-d)"}, {}),
        ("likely(delta = x)", TINY | {"failure": "x"}, {}),
        ("likely", TINY | {"assume": ["delta <= exp(-n^2)"]}, {}),
        ("likely", TINY | {"failure": "1/n", "assume": ["delta <= k", "k <= 1/n"]}, {}),
        ("likely", TINY | {"failure": "delta", "regime": ["delta <= 1/n"]}, {}),
        ("likely", TINY | {"failure": "x", "assume": ["delta <= x"]}, {"delta": "constant"}),
        ("min(likely, tied)", TINY | {"assume": ["delta <= exp(-n^2)"]}, {}),
        ("likely", TINY | {"failure": "delta", "rate": "d log(1 + 1/delta)/n"}, {}),
        ("restated(eps = exp(-n^2))", TINY, {}),
        ("scaled(x = likely(delta = exp(-n^2)))", TINY, {}),
        ("order", RISK | {"vars": ["n", "L"], "rate": "L/n"}, {}),
        ("order", RISK | {"assume": ["L = d"], "rate": "d/n"}, {}),
        ("coin", MEAN | {"failure": "1/2"}, {}),
        ("steep(x = O(log(2 n)))", RISK | {"rate": "n"}, {}),
        ("coin", MEAN, {}),
        ("tail + mean", MEAN | {"failure": "delta"}, {}),
        ("scaled(x = tail)", MEAN | {"failure": "delta"}, {}),
        ("tail(delta = 1/n) + 1/n", MEAN | {"failure": "1/n"}, {}),
        ("mean", RISK | {"failure": "delta"}, {}),
        ("mean", MEAN | {"failure": "delta"}, {}),
        ("at_least", RISK, {}),
        ("zero", LOWER, {}),
    ],
)
def test_a_hidden_constant_or_another_guarantee_is_not_proved(paper, derivation, keys, roles):
    tied = RISK | {"derivation": "convex_only", "assume": ["delta <= exp(-n^2)"]}
    restated = RISK | {"derivation": "likely(delta = eps)", "failure": "eps"}
    path = paper(roles, tied=tied, restated=restated, mine={"derivation": derivation, **keys})
    assert outcome(path)["status"] in ("unsupported", "unknown")


@pytest.mark.parametrize(
    ("derivation", "keys"),
    [
        ("finite(H = net) + 2/n", {"bound": "sqrt(d log(3 n)/n) + 2/n"}),
        ("finite(H = 2 net)", {}),
        ("finite(H = net^2)", {}),
        ("finite(H = net net)", {}),
        ("finite(H = ceil(net))", {}),
        ("finite(H = net(n = 2 n))", {}),
        ("finite(H = mean_net)", {"expectation": True}),
        ("several(H = net)", {"assume": ["d >= 1"]}),
    ],
)
def test_what_fills_a_whole_symbol_is_at_least_one(paper, derivation, keys):
    found = derived(paper, derivation, RISK | keys)
    assert found["status"] == "proved"
    assert any("at least 1" in statement for statement in found["trusted"]) or "ceil" in derivation


@pytest.mark.parametrize(
    "derivation", ["counted(H = half)", "1/finite(H = net)", "finite(H = 1/net)"]
)
def test_a_whole_symbol_excuses_no_other_slip(paper, derivation):
    assert derived(paper, derivation, RISK)["status"] == "unsupported"


BOLD = RISK | {"derivation": "stable"}
ARGUED = BOLD | {"argument": "Here the two are the same."}
ABOVE = RISK | {"derivation": "first"}


@pytest.mark.parametrize(
    ("entries", "exit_status"),
    [
        ({"mine": RISK | {"derivation": "zero"}}, 0),
        ({"mine": BOLD}, 3),
        ({"mine": ARGUED}, 0),
        ({"mine": BOLD | {"argument": ""}}, 3),
        ({"mine": BOLD | {"argument": " \n\t\u200b"}}, 3),
        ({"mine": ARGUED | {"bound": "0"}}, 1),
        ({"mine": BOLD | {"bound": "0"}}, 1),
        ({"first": BOLD, "mine": ABOVE | {"argument": "See above."}}, 3),
        ({"first": ARGUED, "mine": ABOVE}, 0),
        ({"first": BOLD, "mine": ARGUED}, 0),
    ],
)
def test_strict_wants_an_argument_for_every_assertion_beneath(paper, entries, exit_status):
    path = paper(**entries)
    assert boundcalc("verify", "mine", "--strict", "--load", path).status == exit_status
    assert bc.verify("mine", load=path).exit_status == exit_status % 3


def test_what_rests_on_an_assertion_is_not_called_proved(paper):
    path = paper(first=BOLD, mine=ABOVE)
    shown = boundcalc("verify", "mine", "--strict", "--load", path).out
    assert "proved" not in shown
    assert "you assert: risk ≤ stable" in shown
    assert "without an argument are in first" in shown
    found = outcome(path)
    assert (found["status"], found["trusted"], found["conditional"]) == ("proved", [], True)


def test_an_argument_stays_text(paper):
    text = r"Use \input{x} at 5% & <b>$y$</b> [red]z[/red]"
    answer = bc.verify("mine", load=paper(mine=BOLD | {"argument": text}))
    assert text in repr(answer)
    assert r"\input" not in answer.to_latex()
    assert r"5\% \&" in answer.to_latex()
    assert "<b>" not in answer._repr_markdown_().replace(r"\<", "")


@pytest.mark.parametrize("argument", [1, True, ["Because."]])
def test_an_argument_that_is_no_text_is_an_error(paper, argument):
    with pytest.raises(bc.BoundcalcError, match=r"results\.mine\.argument.*text in quotes"):
        bc.load(paper(mine=BOLD | {"argument": argument}))


def test_a_rate_says_nothing_at_a_fixed_size(tmp_path):
    file = tmp_path / "fixed.toml"
    file.write_text(
        'format = 1\n[symbols]\nn = { role = "variable", integer = true }\n'
        '[results.r]\nquantity = "q"\nrate = "1/(n sigma)"\n'
        '[results.s]\nquantity = "q"\nderivation = "r"\nrate = "1/sigma"\nassume = ["n = 1"]\n'
    )
    assert bc.verify("s", load=file).results[0].status == "unknown"
