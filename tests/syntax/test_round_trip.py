"""Whatever is printed reads back as the same formula, and no text makes the reader crash."""

import contextlib

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from syntax.meaning import python, same_value

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, symbol
from boundcalc.syntax import (
    Scope,
    read_formula,
    read_name,
    read_relations,
    to_ascii,
    to_latex,
    to_python,
    to_text,
)
from boundcalc.syntax.read.reader import read, read_links

words = str.split

PRINTERS = [to_python, to_text, to_ascii, to_latex]
NAMES = words(
    "n n n T K L KL nL gamma delta lam eps sigma0 L_k Rstar Remp E I O Theta e1 logK x_i_j "
    "gammahat0 wnorm nprime Fcal lam_min C12"
)
EXPONENTS = [
    "2",
    "3",
    "-1",
    "-2",
    "(1/2)",
    "(1/2)",
    "(-1/2)",
    "(1/3)",
    "(-2/3)",
    "(3/2)",
    "T",
    "-K",
]

atoms = st.sampled_from([*NAMES, "1", "2", "2", "3", "6", "10", "100000", "(1/20)", "exp(1)", "pi"])


def larger(parts):
    return st.one_of(
        st.builds("({} {} {})".format, parts, st.sampled_from("++-**//"), parts),
        st.builds("({} * {} / {})".format, parts, parts, parts),
        st.builds("({}**{})".format, parts, st.sampled_from(EXPONENTS)),
        st.builds("({}**({}/{}))".format, parts, atoms, atoms),
        st.builds("{}({})".format, st.sampled_from(["log", "log", "sqrt", "sqrt", "exp"]), parts),
        st.builds("{}({})".format, st.sampled_from(["ceiling", "floor", "Abs", "-"]), parts),
        st.builds("(log({})/log(2))".format, parts),
        st.builds("{}({}, {})".format, st.sampled_from(["Min", "Max"]), parts, parts),
    )


texts = st.recursive(atoms, larger, max_leaves=9)


@st.composite
def formulas(draw):
    try:
        return read_formula(draw(texts), Scope(symbols=NAMES))
    except BoundcalcError:
        assume(False)


@settings(max_examples=150)
@given(formulas())
def test_every_printer_reads_back(expr):
    for printer in PRINTERS:
        assert same_value(read_formula(printer(expr)), expr), printer(expr)


@settings(max_examples=80)
@given(formulas())
def test_json_reads_back_unchanged(expr):
    text = to_python(expr)
    assert text.isascii()
    assert to_python(read_formula(text)) == text


@settings(max_examples=60)
@given(texts)
def test_python_syntax_means_what_it_does_in_python(text):
    try:
        expr = read_formula(text, Scope(symbols=NAMES))
    except BoundcalcError:
        assume(False)
    with sp.evaluate(False):
        typed, printed = python(text), python(to_python(expr))
    assert same_value(expr, typed)
    assert same_value(printed, expr)


@settings(max_examples=20)
@given(formulas(), st.sampled_from(["<", "<="]), formulas())
def test_relations_read_back(left, op, right):
    for printer in PRINTERS:
        (found,) = read_relations(printer(Relation(left, op, right)))
        assert found.op == op
        assert same_value(found.left, left)
        assert same_value(found.right, right)


@pytest.mark.parametrize("printer", PRINTERS)
def test_a_word_beside_its_own_letters_reads_back(printer):
    expr = symbol("KL") / symbol("K") + sp.log(symbol("KL")) * sp.sqrt(symbol("KL") + symbol("L"))
    assert read_formula(printer(expr)) == expr


@settings(max_examples=120)
@given(
    st.lists(
        st.sampled_from(words("R x gamma lambda pi e KL hat star norm cal prime 0 12 _ _")),
        max_size=5,
    )
)
def test_every_name_reads_back(pieces):
    try:
        name = read_name("".join(pieces))
    except BoundcalcError:
        assume(False)
    expr = symbol(name) ** 2 * symbol("n")
    for printer in PRINTERS:
        assert read_formula(printer(expr)) == expr, printer(expr)


FRAGMENTS = words(
    r"n x e O 0 1 2 9 1e9 .5 + - * / ^ ** _ ( ) ( ) { } { } [ ] | , = <= <~ ' ! % $ & . log log2 "
    r"sqrt exp min ceil pow thm1 catalog. \frac \sqrt \log \left \right \| \{ \} \hat \mathrm "
    r"\text \gamma \pi \in \over \vee \\ \ \, \quad \lceil \rceil \mathcal \star √ ² ⁻ ⁽ ₀ ₖ γ ⌈ ⌉ "
    "½ ‖ \u0302"
)


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from([*FRAGMENTS, " ", " "]), max_size=10).map("".join)
    | st.text(max_size=12)
)
def test_any_text_is_read_or_refused(text):
    scope = Scope(results={"thm1"}, symbols={"x_1"})
    with contextlib.suppress(BoundcalcError):
        shape = read(text, scope).shape
        assert not shape.has(sp.I, sp.zoo, sp.nan, sp.oo, sp.Float)
    with contextlib.suppress(BoundcalcError):
        read_links(text, scope)
    with contextlib.suppress(BoundcalcError):
        read_name(text)
