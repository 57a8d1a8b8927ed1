"""Whatever is printed as LaTeX compiles, and fits the page."""

import re
import shlex
import shutil
import sys
import unicodedata

import pytest
from commandline import ROOT, boundcalc, process

import boundcalc as bc
from boundcalc.checker.terms import read_term
from boundcalc.report import latex, mathematics
from boundcalc.report.characters import latex_text
from boundcalc.report.document import (
    BigO,
    Display,
    Fields,
    Grid,
    Heading,
    Paragraph,
    ProofLine,
    ProofText,
    Theorem,
    Tree,
)
from boundcalc.syntax import read_formula
from boundcalc.syntax.print.chains import Chain

NASTY = r"=50% of a_b & \input{x} #1 ~^ $5 <γΣ> [1] *é -- σ₀² 样"
LONG = " + ".join(f"{k} gamma log(n + {k})^{k}/n^{k}" for k in range(2, 14))
TOO_WIDE = [LONG, f"sqrt({LONG})", f"1/({LONG})", f"log({LONG})^2", f"max({LONG}, 1/n, L^2 M)"]
WRAPPINGS = ["{}", "1/({})", "sqrt({})", "exp({})", "x**({})", "Abs({})", "Max({}, x_)"]


@pytest.fixture
def compile_(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def compiled(source):
        (tmp_path / "paper.tex").write_text(source, encoding="ascii")
        flags = ("-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape")
        outcome = process("pdflatex", *flags, "paper.tex", cwd=tmp_path)
        assert outcome.status == 0, outcome.out[-2000:]
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert re.findall("Overfull.*|Float too large.*|Missing character.*", log) == []

    return compiled


def printed(command):
    outcome = boundcalc(*shlex.split(command))
    assert outcome.status in (0, 1), outcome.err
    return outcome.out


def test_reserved_characters_are_escaped():
    assert (
        latex_text(r"a_b 5% & \x γ σ₀²")
        == r"a\_b 5\% \& \textbackslash{}x $\gamma$ $\sigma_{0}^{2}$"
    )


def test_any_character_compiles(compile_):
    codes = [*range(0x600), *range(0x1D00, 0x2800), 0x4E2D, 0x1D6FE, 0x1F600, sys.maxunicode]
    characters = " ".join(chr(code) for code in codes if unicodedata.category(chr(code)) != "Cs")
    lines = (characters[start : start + 200] for start in range(0, len(characters), 200))
    compile_(latex.standalone(latex.render(tuple(map(Paragraph, lines)))))


def blocks(content):
    row = (content, content)
    return (
        Heading(content),
        Paragraph(content),
        Fields((("label", content),)),
        Grid(("a", "b"), (row,)),
        Tree(content, (Tree(content),)),
    )


def test_text_compiles_in_every_block(compile_):
    document = (*blocks(NASTY), *blocks("[a]"), *blocks("*"), Theorem(NASTY, (Paragraph(NASTY),)))
    compile_(latex.standalone(latex.render(document)))


def test_long_formulas_fit_in_every_block(compile_):
    formulas = [read_formula(text) for text in TOO_WIDE]
    document = [block for x in formulas for block in (*blocks(x), *blocks(BigO(x)), Display(x))]
    compile_(latex.standalone(latex.render(tuple(document))))


@pytest.mark.parametrize("text", TOO_WIDE)
@pytest.mark.parametrize("room", [12, 30])
def test_a_broken_formula_is_still_the_same_formula(text, room):
    formula = read_formula(text)
    lines = mathematics.lines(mathematics.formula_latex(formula, display=True), room)
    assert len(lines) > 1
    assert read_formula(" ".join(line.removeprefix("{}") for line in lines)) == formula


def test_every_result_compiles_as_a_theorem(compile_):
    theorems = [bc.show(id_).to_latex() for id_ in bc.load()]
    assert all(r"\begin{theorem}" in theorem for theorem in theorems)
    compile_(latex.standalone("\n\n".join(theorems)))


@pytest.mark.parametrize("package", ["", r"\usepackage{amsthm}"])
def test_proofs_compile_with_and_without_amsthm(compile_, package):
    claims = [
        "'x y <= x + y' --assume 'y < 1'",
        "'log(1+x) <= x/sqrt(1+x)'",
        "'exp(t x + (1-t) y) <= t exp(x) + (1-t) exp(y)' --assume 't < 1'",
        "'floor(n/2) >= n/3' --assume 'n >= 2'",
    ]
    proofs = [printed(f"prove {claim} --latex --explain") for claim in claims]
    proofs.append(printed("verify thm1 --latex --explain"))
    wide = [" + ".join(f"{k}*log(x + {k})**2/x**{k}" for k in range(2, 14)), "7" * 400, "1e-300"]
    chains = [Chain(read_term(shape.format(x))) for x in wide for shape in WRAPPINGS]
    lines = [ProofLine(k, (x, ", since ", x, "."), k % 9) for k, x in enumerate([NASTY, *chains])]
    proofs.append(latex.render((ProofText(NASTY, tuple(lines)),)))
    assert all(r"\begin{proof}" in proof for proof in proofs)
    source = latex.standalone("\n\n".join(proofs))
    compile_(source.replace(r"\begin{document}", package + r"\begin{document}"))


def test_every_command_compiles(compile_, monkeypatch):
    monkeypatch.chdir(ROOT)
    commands = [
        "list",
        "eval thm3 n=1e6 sigma=0.1 L=1 b=1 r0=0 sigma0=1 delta=0.05",
        "rate thm1 gamma=n^-a --assume '0 < a <= 1' --vars n",
        "rate thm4 --soft",
        "compare thm1 prior",
        "prove 'sqrt(n m) <~ n + m'",
        "prove 'n^2 <~ n'",
        "prove 'lemB2 <= lemB2_sharp'",
        "optimize thm3_excess --over sigma",
        "optimize thm3_excess --over sigma n=1e6 L=1 W=1 delta=0.01",
        "solve thm1 --for n --target 0.1 gamma=1/n M=1 delta=0.05",
        "solve log(n)/sqrt(n) --for n --target eps",
        "verify thm3 thm3_printed",
        "simulate lemB2 n=20 --trials 20",
    ]
    compile_(latex.standalone("\n\n".join(printed(f"{x} --latex --explain") for x in commands)))


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "thm1 prior thm3 thm3_excess thm4 thm6_excess cor11 minimax",
        "thm1 prior thm1_sharp n=1e2..1e12 gamma=1/n,1/sqrt(n),n^-0.6,n^-0.75 M=1 delta=0.05",
        "thm1 prior gamma=n^-a --assume '0 < a <= 1'",
        shlex.join([f"sqrt({LONG})", "--caption", NASTY, "--label", "tab:a_b"]),
    ],
)
def test_a_standalone_table_compiles(compile_, arguments):
    source = printed(f"table {arguments} --standalone")
    assert re.findall(r"usepackage\{(.*)\}", source) == ["amsmath", "booktabs"]
    compile_(source)
