"""Text stays text in Markdown and CSV, as independent readers of those formats see it."""

import csv
import html
import io
import re
from decimal import Decimal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from boundcalc.report import markdown
from boundcalc.report.document import Fields, Grid, Paragraph, Styled, Tree
from boundcalc.report.sheet import to_csv
from boundcalc.syntax import read_formula

NASTY = st.text("_*%&\\γ=+-@|`$<>[]()#~!.1a;\"', ", min_size=1).map(str.strip).filter(bool)
READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read_back(block, tag):
    page = re.sub("</?span>", "", READER.render(markdown.render((block,))))
    found = re.findall(f"<{tag}(?: [^>]*)?>(.*?)</{tag}>", page)
    assert not any("<" in content for content in found), page
    return [html.unescape(content) for content in found]


@given(NASTY)
@example("1. first")
@example("- - -")
@example("<script>&amp;")
def test_markdown_keeps_text(text):
    assert read_back(Paragraph(text), "p") == [text]
    assert read_back(Tree(text), "li") == [text]
    assert read_back(Fields(((text, text),)), "li") == [f"{text}: {text}"]
    assert read_back(Grid(("a", "b"), ((text, "end"),)), "td") == [text, "end"]


def test_markdown_keeps_dollars_and_brackets_from_mathjax():
    assert markdown.inline(r"$5 \(x") == r"<span>\$</span>5 <span>\\</span>(x"


@pytest.mark.parametrize("text", ["best", "(best)", "best "])
def test_markdown_emphasis_takes_hold(text):
    assert "<strong>best</strong>" in READER.render(
        markdown.inline(("a ", Styled(text, "good"), "b"))
    )


def test_a_bar_in_a_formula_does_not_end_a_cell():
    grid = Grid(("a", "b"), ((read_formula("abs(x - y) + min(x, y)"), "end"),))
    formula, last = read_back(grid, "td")
    assert last == "end"
    assert r"\lbrace" in formula


@given(NASTY)
def test_csv_keeps_text_and_starts_no_formula(text):
    _, (cell, last) = csv.reader(io.StringIO(to_csv(Grid(("a", "b"), ((text, 1),)))))
    assert (cell, last) == ("'" + text if text[0] in "=+-@" else text, "1")


def test_csv_has_plain_numbers_and_python_formulas():
    row = (10**7, Decimal("-1.5e-7"), read_formula("λ²/√n"), None)
    assert to_csv(Grid(tuple("abcd"), (row,))).splitlines()[1] == (
        "10000000,-1.5E-7,lam**2/sqrt(n),"
    )
