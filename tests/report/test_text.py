"""The layout of documents as text."""

from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundcalc.report import text
from boundcalc.report.characters import ascii_text, columns
from boundcalc.report.document import BigO, Fields, Grid, Heading, Paragraph, Tree
from boundcalc.report.numbers import number_latex, number_text, rounded
from boundcalc.syntax import read_formula, to_text

SUM = read_formula(" + ".join(f"{k} gamma log(n + {k})^{k}/n^{k}" for k in range(2, 12)))


@pytest.mark.parametrize("width", [40, 61, 80])
def test_a_long_formula_breaks_only_before_its_terms(width):
    lines = text.render((Paragraph(SUM),), width).splitlines()
    assert max(map(len, lines)) <= width
    assert " ".join(lines) == to_text(SUM)
    assert all(line.count("(") == line.count(")") for line in lines)
    assert all(line.startswith("+ ") for line in lines[1:])


def test_a_short_formula_moves_whole_to_the_next_line():
    block = Paragraph(("The rate of this bound is ", BigO(read_formula("gamma log n + 1/sqrt(n)"))))
    assert text.render((block,), 40) == "The rate of this bound is\nO(γ log n + 1/√n)"


def test_a_grid_aligns_by_cells_not_characters():
    grid = Grid(("name", "n"), (("样本", 1_000_000), ("e\u0301", 5)), "lr")
    assert text.render((grid,)).splitlines() == [
        "name          n",
        "────  ─────────",
        "样本  1,000,000",
        "e\u0301             5",
    ]


def test_a_grid_too_wide_for_the_page_becomes_records():
    grid = Grid(tuple("abcdefgh"), (tuple(10**12 + k for k in range(8)),))
    assert text.render((grid,)).splitlines()[:2] == ["a  1,000,000,000,000", "b  1,000,000,000,001"]


WORDS = st.lists(st.text("abγ≤1", min_size=1, max_size=8), max_size=12).map(" ".join)
ROWS = st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=3).map(tuple)
BLOCKS = st.one_of(
    st.builds(Paragraph, WORDS),
    st.builds(Heading, WORDS),
    st.builds(Fields, ROWS),
    st.builds(Grid, st.tuples(WORDS, WORDS), ROWS),
    st.builds(Tree, WORDS, st.tuples(st.builds(Tree, WORDS))),
)


@given(BLOCKS, st.integers(40, 100))
def test_no_line_sticks_out_and_no_letter_is_lost(block, width):
    shown = text.render((block,), width)
    assert all(columns(line) <= width for line in shown.splitlines())
    assert shown.count("γ") == repr(block).count("γ")


@given(st.text(), st.booleans())
def test_no_text_can_steer_the_terminal(content, unicode):
    shown = text.render((Paragraph(content),), unicode=unicode)
    assert all(line.isprintable() for line in shown.split("\n"))
    assert unicode or shown.isascii()


def test_ascii_spells_mathematics_out():
    assert ascii_text("σ₀² ≤ 8/(nσ) + 1/√n, Vondrák") == (
        "sigma0^2 <= 8/(n sigma) + 1/sqrt(n), Vondrak"
    )


@given(st.fractions(Fraction(1, 10**30), 10**30), st.integers(1, 8))
def test_rounding_goes_the_way_it_is_told_and_no_further(value, digits):
    low, high = (Fraction(rounded(value, digits, toward)) for toward in ("down", "up"))
    assert low <= value <= high
    assert high - low <= value * Fraction(10, 10**digits)


@pytest.mark.parametrize(
    ("value", "plain", "latex"),
    [
        (238460179, "238,460,179", "238{,}460{,}179"),
        (Decimal("0.000118"), "0.000118", "0.000118"),
        (Decimal("1.18e-5"), "1.18e-5", r"1.18 \times 10^{-5}"),
        (Decimal("1e9"), "1e9", "10^{9}"),
        (0.123456, "0.1235", "0.1235"),
        (float("inf"), "∞", r"\infty"),
    ],
)
def test_numbers(value, plain, latex):
    assert (number_text(value), number_latex(value)) == (plain, latex)
