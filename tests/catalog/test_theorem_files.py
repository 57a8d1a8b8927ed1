"""Theorem files: what they mean, and what is said of a faulty one."""

import contextlib
import json
from pathlib import Path

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from syntax.meaning import python

import boundcalc as bc
from boundcalc import limits
from boundcalc.catalog import builtin
from boundcalc.catalog.theorem_file import RESULT_KEYS
from boundcalc.syntax import to_python

FROZEN = Path(__file__).with_name("format1.toml")
ADDITIONS = FROZEN.with_name("format1_additions.toml")
HEAD = 'format = 1\n[symbols]\nx = { role = "variable" }\n'


@pytest.fixture
def write(tmp_path):
    def write(content, name="paper.toml"):
        path = tmp_path / name
        path.write_bytes((HEAD + content).encode() if isinstance(content, str) else content)
        return path

    return write


def complaint(*paths):
    with pytest.raises(bc.BoundcalcError) as error:
        bc.load(*paths)
    return str(error.value)


def test_format_1_keeps_its_meaning():
    paper = bc.load(FROZEN)
    gap, old = paper.gap, paper["old"]
    assert gap.expr == python("5*L**2/(n*lam) + sigma0*sqrt(log(1/delta)/n)")
    assert gap.derivation.expr == python("4*L**2/(n*lam) + sigma0*sqrt(log(1/delta)/n)")
    assert gap.rate == python("1/(n*lam) + sqrt(log(1/delta)/n)")
    assert [to_python(r) for r in gap.assume + gap.regime] == ["n >= 2", "delta < 1/2", "lam <= 1"]
    assert gap.hypotheses == ("convex", "lipschitz")
    assert [s.name for s in gap.variables] == ["n", "lam", "delta"]
    assert [s.name for s in gap.integers] == ["n"]
    assert gap.examples == ({"lam": python("1/sqrt(n)"), "L": 1, "delta": sp.Rational(1, 20)},)
    assert gap.paper["authors"] == "A. Author, B. Author"
    assert (old.explicit, old.direction) == (False, "lower")
    assert old.expr == python("sqrt(KL/n) + K*L/n")
    assert [s.name for s in old.variables] == ["n", "KL"]
    assert paper.tail.needs == {"gamma": ("uniform stability",)}
    assert paper.mean.expectation
    assert set(paper.mean.symbols) == {"L", "n", "lam"}


def test_the_additions_to_format_1_keep_their_meaning():
    assert bc.load(ADDITIONS).root.argument == "By Jensen's inequality."
    assert bc.show("decaying", power=2, load=ADDITIONS).to_dict()["schedule"] == "c/t**2"
    assert bc.verify("growing", load=ADDITIONS).to_dict()["results"][0]["status"] == "proved"


def test_the_frozen_files_have_every_key():
    lines = (FROZEN.read_text("utf-8") + ADDITIONS.read_text("utf-8")).splitlines()
    assert RESULT_KEYS.keys() <= {line.split(" ")[0] for line in lines}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_from_other_systems(write, encoding, newline):
    saved = write(FROZEN.read_text("utf-8").replace("\n", newline).encode(encoding))
    assert bc.load(saved).tail.expr == python("gamma + sigma0*sqrt(log(1/delta)/n)")


def test_a_file_from_western_windows(write):
    text = HEAD + '[results.a]\nbound = "1/n"\ntitle = "Hölder’s bound"\n'
    assert bc.load(write(text.encode("cp1252"))).a.title == "Hölder’s bound"


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        (
            'bound = "x"\nasume = []',
            "line 6, results.a.asume: The key asume is unknown. Did you mean assume?",
        ),
        ('bound = "sigmma"', "line 5, results.a.bound: The symbol sigmma is not declared. Did you"),
        ('bound = "1/2x"', "line 5, results.a.bound: 1/2x could be"),
        ('title = "t"', "line 4, results.a: A result needs a bound"),
        ("bound = 1/x", "need quotes"),
        ("bound = “x”", "typographic"),
        ('bound\xa0= "x"', "no-break space"),
        ("expectation = True", "lower case"),
        ('bound = "x"\nbound = "1"', "line 6: This key is given twice"),
        ('bound = "x"\n[results.a]', "line 6: The id a is defined twice"),
        ('bound = ["x"]', "must be a text"),
        ('bound = "2 thm1"', "Only a derivation may use a result"),
        ('bound = "x"\nassume = ["x"]', "results.a.assume: This is not a relation"),
        ('bound = "x"\nfailure = "O(x)"', "needs its constant"),
        ('bound = "x"\ndirection = "uper"', "Did you mean upper?"),
        ('bound = "x"\nexpectation = "true"', "true or false"),
        ('bound = "x"\nneeds = { gamma = "q" }', "no symbol gamma in a"),
        ('bound = "x"\nimproves = "priot"', "Did you mean prior?"),
        ('derivation = "thm1(gama = x)"', "Did you mean gamma?"),
        ('derivation = "lemB9"', "No result is called lemB9"),
        ('derivation = "b"\n[results.b]\nderivation = "2 a"', "cycle: a -> b -> a"),
        ('bound = "x"\n[results.thm1]\nderivation = "thm1"', "write catalog.thm1"),
        ('bound = "x"\n[results.my-gap]\nbound = "x"', "An id is a word"),
        ('bound = "x"\n[results.x]\nbound = "1"', "also a symbol"),
        ('bound = "x"\n[results.log]\nbound = "1"', "meaning of its own"),
        ('bound = "x"\n[symbols.y]\nabout = "y"', "line 6, symbols.y: A symbol needs a role"),
        *(
            (rf'bound = "{latex}"', "single quotes")
            for latex in (
                r"\frac{1}{x}",
                r"\beta",
                r"\sqrt{x}",
                r"\rho",
                r"\nu",
                r"\tau",
                r"\upsilon",
            )
        ),
        (r'title = "About \beta"', "single quotes"),
    ],
)
def test_a_faulty_entry(write, entry, says):
    path = write(f"[results.a]\n{entry}\n")
    message = complaint(path)
    assert message.startswith(str(path))
    assert says in message


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "is empty"),
        (bytes(range(256)), "binary"),
        ("# 損失の上界。\n".encode("shift-jis"), "unknown encoding"),
        (b"[symbols]", "format is missing"),
        (b"format = 2\nnew = 1", "later version"),
        (b"format = true", "format = 1"),
        (b"format = 1", "[symbols] is missing"),
        (HEAD.encode(), "no results"),
        (b"a = " + b"[" * 5000, "too deep"),
        (b"a = {" + b"a." * 5000 + b"a = 1}", "too deep"),
        (b"#" * (limits.MAX_THEOREM_FILE_BYTES + 1), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file(write, content, says):
    assert says in complaint(write(content))


def test_no_file(tmp_path):
    assert "does not exist" in complaint(tmp_path / "none.toml")
    assert "Cannot read" in complaint(tmp_path)


def test_files_share_ids_but_may_not_repeat_them(write):
    first = write('[results.a]\nderivation = "2 b"')
    second = write('[results.b]\nbound = "x"', "second.toml")
    assert bc.load(first, second, first).a.expr == python("2*x")
    assert bc.load(bc.load(second), first).a.expr == python("2*x")
    assert "defined twice, also in" in complaint(second, write(second.read_bytes(), "third.toml"))


def test_a_file_shadows_the_catalog_without_changing_it(write):
    paper = bc.load(
        write(
            'L = { role = "variable" }\nprior = { role = "constant" }\n'
            '[results.lemB2]\nderivation = "3 catalog.lemB2 + prior"'
        )
    )
    assert bc.parse("lemB2", load=paper).expr == python("24*L**2/(n*sigma) + prior")
    assert bc.parse("catalog.lemB2", load=paper).expr == python("8*L**2/(n*sigma)")
    assert [s.name for s in paper.lemB2.variables] == ["n", "L", "sigma"]
    assert paper.prior_rrm is bc.load().prior_rrm


def test_an_entry_states_its_own_conditions_but_inherits_hypotheses(write):
    entry = bc.load(write('[results.a]\nderivation = "thm1(gamma = lemB2)"')).a
    assert (entry.assume, entry.failure) == ((), None)
    assert "lipschitz" in entry.hypotheses


def test_a_bound_with_an_o_is_a_rate(write):
    entry = bc.load(write('[results.a]\nbound = "O(x)"')).a
    assert (entry.explicit, entry.stated, entry.rate) == (False, None, python("x"))


def chain(step, length, order=1):
    steps = [
        f'[results.s{k + 1}]\nderivation = "{step}"'.replace("#", f"s{k}") for k in range(length)
    ]
    return "\n".join(['[results.s0]\nbound = "x"', *steps][::order])


@pytest.mark.parametrize("order", [1, -1])
def test_depth_of_derivations(write, order):
    deepest = limits.MAX_DERIVATION_DEPTH - 1
    paper = bc.load(write(chain("# + #", deepest, order)))
    shown = bc.show(f"s{deepest}", load=paper)
    assert python(shown.to_dict()["formula"]) == 2**deepest * python("x")
    assert "s0" in repr(shown)
    assert "limit" in complaint(write(chain("# + #", deepest + 1, order)))


@pytest.mark.parametrize("step", ["#(x = #) + log(x)", "# log(# + 1)"])
def test_derivations_that_double_at_each_step(write, step):
    assert "limit" in complaint(write(chain(step, 60)))


def test_an_entry_of_the_catalog_is_read_only_when_it_is_used():
    fresh = builtin.__wrapped__()
    assert "thm3" in fresh
    fresh["prior_rrm"]
    assert "thm3" not in fresh._made


scalars = st.sampled_from(
    ["x", "x >= 1", "a", "thm1", "2 a", "upper", "", "O(x)", "1/0", "\\", "e", 1, -1, 0.5, True]
).map(json.dumps) | st.sampled_from(["nan", "inf", "1979-05-27", "1e999", "[]", "{}"])
toml_values = st.recursive(
    scalars,
    lambda inner: (
        st.builds("[{}]".format, inner)
        | st.builds("{{ {} = {} }}".format, st.sampled_from("xe1"), inner)
    ),
    max_leaves=2,
)
entries = st.dictionaries(st.sampled_from(sorted(RESULT_KEYS)), toml_values, max_size=2).map(
    lambda keys: "".join(f"{key} = {value}\n" for key, value in ({"bound": '"x"'} | keys).items())
)


@st.composite
def damaged(draw):
    data = FROZEN.read_bytes()
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=2)) + data[start + draw(st.integers(0, 30)) :]


@settings(max_examples=200)
@given(
    entries.map(lambda entry: f"{HEAD}[results.a]\n{entry}".encode())
    | damaged()
    | st.binary(max_size=20)
)
def test_any_file_is_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzzed.toml"
    path.write_bytes(content)
    with contextlib.suppress(bc.BoundcalcError):
        paper = bc.load(path)
        for id_ in paper.files[str(path)]:
            json.dumps(bc.show(id_, load=paper).to_dict())
