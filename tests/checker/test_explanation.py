"""`--explain` says what a mathematician would, and each formula that it prints is true."""

import json
import re
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from checker.points import (
    NOISE,
    ORDERS,
    NoValue,
    Unsure,
    formulas,
    is_close,
    point,
    rounded,
    sign,
    value,
)
from commandline import boundcalc

import boundcalc as bc
from boundcalc.checker import FORMAT
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import read_term, write
from boundcalc.errors import BoundcalcError
from boundcalc.report import latex, markdown, text
from boundcalc.syntax import read_formula, to_python
from boundcalc.syntax.print.chains import Chain
from boundcalc.views.explanation import grounds, proof_text
from boundcalc.views.explanation.tidy import tidy, unsigned

CLAIMS = [
    ("x*y <= x + y", "y < 1"),
    ("2*u^2*x < v*y^2", "u < v", "v < 1", "2 <= x", "x <= y"),
    ("log(1+x) <= x/sqrt(1+x)",),
    ("log(x)/(x-1) <= 1/sqrt(x)", "1 < x"),
    ("x*y <= x*log(x) + exp(y-1)",),
    ("exp(4*y-3*x) > exp(6)", "y > max(2, 3*x)"),
    ("exp(x) <= (2+x)/(2-x)", "x < 2"),
    ("x > 1", "log(x) > 2*u + v"),
    ("a^b <= a^c", "a >= 1", "b <= c"),
    ("(1 - t/n)^n <= exp(-t)", "t < n"),
    ("floor(n/2) >= n/3", "n >= 2"),
    ("x + y <= n^2", "x <= n", "y <= n", "n = 3"),
    ("sqrt(x + y) <= sqrt(x) + sqrt(y)", "x >= 0"),
    ("t*log(x) + (1-t)*log(y) <= log(t*x + (1-t)*y)", "t < 1"),
]


def step(claim, rule="signs", data=None, steps=(), where=()):
    parts = {"where": list(where), "by": "Riemann", "steps": list(steps)}
    return {"claim": claim, "rule": rule, "data": data or {}, **parts}


def saved(root, assume=(), names="x"):
    typed = {"claim": root["claim"], "assume": list(assume), "values": {}}
    typed["domains"] = dict.fromkeys(names, "positive")
    return {"typed": typed, "certificate": {**root, "format": FORMAT}}


def lines(content):
    assert bc.replay(content).status != "rejected"
    proof = proof_text(content["typed"], content["certificate"])
    return text.render((proof,), width=1000).splitlines()


def test_a_sum_is_an_identity_with_its_remainder_and_only_the_facts_that_it_needs():
    root = step("x*y <= x + y", "sum", {"terms": ["x*(1 - y)"]})
    assert lines(saved(root, ["x < 7", "y < 1"], "xy")) == [
        "Proof. Throughout, x and y are positive.",
        "(1) y < 1, by assumption.",
        "(2) x y ≤ x + y, since x + y − x y = x·(1 − y) + y, where no term on the right is "
        "negative, by (1).",
    ]


def test_a_factor_is_shown_with_its_sign():
    root = step("2 <= x + 1/x", "sum", {"terms": ["(x - 1)**2"], "factor": "x"})
    assert lines(saved(root))[1] == (
        "(1) 2 ≤ x + 1/x, since x·(x + 1/x − 2) = (x − 1)², which is not negative, and x > 0."
    )


def test_a_lemma_is_stated_in_letters_that_are_free():
    data = {"lemma": "tangent of log", "at": {"u": "1 + u"}}
    assert lines(saved(step("log(1 + u) <= u", "lemma", data), names="u"))[1] == (
        "(1) log(1 + u) ≤ u, since log(a) ≤ a − 1, with a = 1 + u."
    )


def test_the_mean_value_rule_names_the_function_and_its_derivative():
    slope = step("1 + (-1)*(1/(1 + t)) >= 0", where=["0 < t", "t < x"])
    data = {"function": "t - log(1 + t)", "slope": ">="}
    assert lines(saved(step("log(1 + x) <= x", "mean value", data, [slope])))[1:] == [
        "(1) Let f(t) = t − log(1 + t) and 0 < t < x. Then f′(t) = t/(t + 1).",
        "    (2) f′(t) ≥ 0, by the signs of its terms and factors, using (1).",
        "(3) log(1 + x) ≤ x, since f(0) ≤ f(x) by the mean value theorem and (2), as 0 ≤ x.",
    ]


def test_a_case_that_cannot_occur_is_not_read():
    claim = "1 <= x**2"
    junk = step(claim, "lemma", {"lemma": "Riemann", "at": 7}, where=["x < 1"])
    root = step(claim, "cases", steps=[junk, step(claim, where=["x >= 1"])])
    found = lines(saved(root, ["x >= 2"]))
    assert found[2:5] == [
        "(2) Case x < 1:",
        "    (3) This is impossible, by (1) and (2).",
        "(4) Case x ≥ 1:",
    ]
    assert found[-1] == "(6) 1 ≤ x², since it holds in each case, by (3) and (5)."


def test_intervals_give_their_cells_and_constants_their_values():
    cuts = [part for k in range(1, 3000) for part in (f"x <= {k}/3000", "")]
    root = step("x*(1 - x) <= 0.3", "intervals", {"cuts": [*cuts, ""]})
    assert "interval arithmetic on 3,000 cells for 0 ≤ x ≤ 1" in lines(saved(root, ["x <= 1"]))[-1]
    assert lines(saved(step("pi**e < e**pi"), names=""))[1] == (
        "(1) π^e < e^π, since π^e ≈ 22.46 and e^π ≈ 23.14."
    )


def test_lines_that_say_nothing_are_dropped():
    square = step("2*x <= x**2 + 1", "sum", {"terms": ["(x - 1)**2"]})
    idle = [step("x == x"), step("2 > 0"), square, step("1 + x**2 >= x*2")]
    assert len(lines(saved(step(square["claim"], steps=idle)))) == 2


def test_a_trusted_step_is_shown_even_if_nothing_cites_it():
    root = step("x <= x + 1", steps=[step("x <= exp(x)", "trusted", {"on": "z3"})])
    assert "(1) x ≤ exp(x). This step is not replayed: it rests on z3." in lines(saved(root))


def test_past_the_limit_on_its_work_every_fact_is_cited(monkeypatch):
    monkeypatch.setattr(grounds, "_MOST_WORK", 0)
    root = step("x*y <= x + y", "sum", {"terms": ["x*(1 - y)"]})
    assert lines(saved(root, ["x < 7", "y < 1"], "xy"))[-1].endswith("by (1) and (2).")


@pytest.mark.parametrize("number", ["1e9", "1e-3000", "7" * 3000, "0." + "3" * 3000], ids=len)
def test_a_huge_number_is_printed(number):
    content = saved(step(f"x < x + {number}"))
    assert "(1) x < x + " in " ".join(" ".join(lines(content)).split())
    answer = bc.replay(content).explain()
    assert "(1)" in answer.to_latex()


def test_replay_prints_only_what_the_checker_read(tmp_path):
    data = {"lemma": "tangent of log", "at": {"u": "x", "Riemann": "Riemann"}, "note": "Riemann"}
    root = step("log( x )<=x-1", "lemma", data, where=["Riemann > 0"])
    (path := tmp_path / "proof.json").write_text(json.dumps(saved(root)))
    for options in ([], ["--latex"]):
        status, out, _ = boundcalc("replay", path, "--explain", *options)
        assert (status, "(1)" in out, "Riemann" in out) == (0, True, False)
    assert "Proof" not in boundcalc("replay", path).out
    assert "Proof" not in repr(bc.replay(saved(step("x <= 1"))).explain())


def test_hostile_text_stays_text():
    on = "\x1b[2J\n(9) \\input{x} <script> $5" + "!" * 1000
    content = saved(step("x <= 1", steps=[step("x < 1", "trusted", {"on": on})]))
    proof = (proof_text(content["typed"], content["certificate"]),)
    assert len(lines(content)) == 2
    assert "\x1b" not in text.render(proof) and "!" * 400 not in text.render(proof)
    assert r"\input" not in latex.render(proof) and "<script>" not in markdown.render(proof)


def test_two_symbols_never_look_alike():
    assert Chain("sigma0", "<", "sigma_0").text() == "σ₀ < sigma_0"


def test_verify_leaves_out_what_holds_at_sight():
    shown = repr(bc.verify("thm1").explain())
    assert 0 < shown.count("Proof.") < shown.count("checked: ") / 2
    assert "Proof." not in repr(bc.verify("thm1"))


def value_of(term, at, functions):
    """f is the function that was last defined so, and f′ its difference quotient."""
    name = term[0] if isinstance(term, tuple) else ""
    if name.rstrip("'") not in functions:
        return value(write(term), at)
    (t, body), x = functions[name.rstrip("'")], rounded(value(write(term[1]), at))
    here, near = (rounded(value(write(body), {**at, t: x + h})) for h in (0, NOISE**1.2))
    return (near - here) / NOISE**1.2 if name.endswith("'") else here


def holds(chain, at, functions=()):
    """None if it has a lemma's letters, or rounding hides the answer."""
    try:
        values = [rounded(value_of(term, at, functions)) for term in chain.parts[::2]]
    except (KeyError, Unsure):
        return None
    return all(
        (0 if is_close(a, b) else sign(a - b)) in ORDERS[op]
        for a, op, b in zip(values, chain.parts[1::2], values[1:], strict=False)
    )


def check_lines(proof, assume, at):
    """The numbers of the lines that speak of this point. Each of their formulas holds there."""
    if not all(holds(Chain(*fact), at) for fact in assume):
        return
    depth, functions = 0, {}  # The depth is that of the cases that hold at the point.
    for line in proof.lines:
        depth = min(depth, line.depth)
        if line.depth > depth:
            continue
        chains = [part for part in line.content if isinstance(part, Chain)]
        assert line.content[0] != "This is impossible"
        if line.content[0] == "Let ":
            (name, t), _, body = chains.pop(0).parts
            functions[name] = t, body
        if line.content[0] in ("Case ", "Put ", "Let "):
            if not holds(chains[0], at):
                continue
            depth += 1
        assert False not in [holds(chain, at, functions) for chain in chains], (line.number, at)
        yield line.number


@pytest.mark.parametrize("question", CLAIMS, ids=lambda question: question[0])
def test_every_formula_holds_at_sample_points(question):
    content = bc.prove(question[0], assume=question[1:], timeout=None).to_dict()
    typed, random = content["typed"], Random(0)
    proof = proof_text(typed, content["certificate"])
    assume = Proposition.read(typed).assume
    fresh = [x.content[3].parts[2] for x in proof.lines if x.content[0] == "Let "]
    seen = set()
    for _ in range(150):
        at = {
            x: Fraction(random.randint(1, 12), random.choice([1, 3, 13]))
            for x in [*typed["domains"], *fresh]
        }
        at |= {x: Fraction(random.randint(1, 6)) for x in typed["integers"]}
        seen.update(check_lines(proof, assume, at))
    assert len(proof.lines) in seen
    assert not re.search(r"\+ [-−]|(?<![\d./])1[·x]|\(−1\)|1/2 − 1|True", text.render((proof,)))


@pytest.mark.parametrize("seed", range(4))
def test_a_tidied_term_keeps_its_value(seed):
    random, count = Random(seed), 0
    for _ in range(150):
        for source in formulas(random, 6):
            at, shown = point(random), write(unsigned(tidy(read_term(source))))
            with suppress(Unsure):
                try:
                    expected = value(source, at)
                except NoValue:
                    continue
                assert is_close(value(shown, at), expected), (source, shown, at)
                count += 1
    assert count > 400


def test_a_printed_term_reads_back_with_its_value():
    random, count = Random(0), 0
    at = {"x": Fraction(7, 3), "y": Fraction(2, 5), "n": Fraction(3)}
    for source in (source for _ in range(40) for source in formulas(random, 5)):
        for chain in (Chain(read_term(source)), Chain(tidy(read_term(source)))):
            for printed in (chain.text(), chain.text(False), chain.latex(True), chain.latex(False)):
                with suppress(NoValue, Unsure, BoundcalcError):
                    expected = value(source, at)
                    assert is_close(value(to_python(read_formula(printed)), at), expected), printed
                    count += 1
    assert count > 1000


@pytest.mark.parametrize(
    ("claim", "assume", "words"),
    [
        ("exp(x) <= 3", "x <= 1", "by interval arithmetic for 0 ≤ x ≤ 1"),
        ("x <= 1", "sqrt(1 - x)^2 <= y", "(√(1 − x))² ≤ y, by assumption"),
        ("log(x + y) <= x + y", "x >= 0, y >= 0", "and both sides of the claim have values"),
    ],
)
def test_a_line_says_what_it_rests_on(claim, assume, words):
    assert words in " ".join(str(bc.prove(claim, assume=assume).explain()).split())
