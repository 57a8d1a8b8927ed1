"""Tables: their numbers, marks, formats and files."""

import csv
import io
import math
import os
from fractions import Fraction

import numpy as np
import pytest
from commandline import boundcalc
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.catalog.sweeps import read_sweep
from boundcalc.syntax import read_formula

PAPER = r"""
format = 1
[paper]
title = '=A_b & 5% of \γ'
[symbols]
n = { role = "variable", integer = true }
h = { role = "variable" }
[results.old]
rate = "h + 1/(n h)"
tune = ["h"]
[results.new]
title = '=SUM(A1) 50% \x'
bound = "3 h^2 + 2/(n h)"
setting = '=smooth_case'
improves = "old"
tune = ["h"]
choices = { h = "1/sqrt(n)" }
"""


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "paper.toml").write_text(PAPER, encoding="utf-8")
    return tmp_path / "paper.toml"


def records(table):
    return list(csv.DictReader(io.StringIO(table.to_csv())))


def formulas(record, *columns):
    return [read_formula(record[column]) for column in columns]


def expected(*texts):
    return [read_formula(text) for text in texts]


def test_the_summary_has_the_papers_rates():
    rows = {record["Result"]: record for record in records(bc.table())}
    columns = ("Prior rate", "This paper", "Gain")
    assert formulas(rows["thm1"], *columns) == expected(
        "sqrt(n) gamma + 1/sqrt(n)", "gamma log(n) + 1/sqrt(n)", "sqrt(n)/log(n)"
    )
    assert formulas(rows["thm3_excess"], *columns, "Tuned rate") == expected(
        "n^(-1/4)", "log(n)/sqrt(n)", "n^(1/4)/sqrt(log(n))", "sqrt(log(n)/n)"
    )
    assert formulas(rows["thm4_excess"], *columns) == expected(
        "1", "log(n)/sqrt(n)", "sqrt(n)/log(n)"
    )
    assert rows["thm6_excess"]["Prior rate"] == ""


def test_the_summary_is_computed_from_a_users_file(paper):
    (row,) = records(bc.table(load=paper))
    assert formulas(row, "Prior rate", "This paper", "Tuned rate", "Gain") == expected(
        "n^(-1/2)", "n^(-1/2)", "n^(-2/3)", "n^(1/6)"
    )
    assert read_formula(row["Best choice"].removeprefix("h = ")) == read_formula("n^(-1/3)")


def test_titles_stay_text(paper):
    summary = bc.table(load=paper)
    assert records(summary)[0]["Setting"] == "'=smooth_case"
    assert records(bc.table("new", load=paper))[0]["Title"] == r"'=SUM(A1) 50% \x"
    assert r"=A\_b \& 5\% of \textbackslash{}$\gamma$" in summary.to_latex()
    assert r"=A\_b &amp; 5% of \\γ" in summary.to_markdown()


def test_formulas_rates_and_tuned_rates():
    tuned, plain = records(
        bc.table("2 lam + 3 d/(n lam) + 5/n^2", "7/n", over="lam", assume="d >= 1")
    )
    assert formulas(tuned, "Tuned rate") == expected("sqrt(d/n)")
    assert formulas(plain, "Formula", "Rate") == expected("7/n", "1/n")
    assert plain["Tuned rate"] == ""


def test_a_list_of_formulas_gives_a_grid_of_rates():
    rows = records(bc.table("thm1", "prior", gamma="1/sqrt(n), min(1/n, 1)"))
    assert formulas(rows[0], "thm1", "prior") == expected("log(n)/sqrt(n)", "1")
    assert formulas(rows[1], "thm1", "prior") == expected("1/sqrt(n)", "1/sqrt(n)")


def test_values_with_the_best_and_the_vacuous():
    table = bc.table("thm1", "prior", n="1e3,1e6", gamma="1/n", M=1, delta=0.05)
    small, large = records(table)
    assert (large["thm1"], large["prior"]) == ("0.118", "0.00544")  # 0.11776 and 0.0054344
    assert (large["best"], large["vacuous"], small["vacuous"]) == ("prior", "", "thm1")
    assert r"\boldmath$0.00544$" in table.to_latex()
    assert "**0.00544**" in table.to_markdown()
    assert repr(table).count("†") == 2  # The cell and its note.


@settings(max_examples=25)
@given(st.integers(1, 10**12), st.integers(1, 6))
def test_printed_values_are_the_least_that_are_still_bounds(n, digits):
    (row,) = records(bc.table("1/sqrt(n)", n=n, digits=digits))
    printed = Fraction(row["1/sqrt(n)"])
    step = Fraction(10) ** (math.floor(-math.log10(n) / 2) + 1 - digits)
    assert (printed - step) ** 2 * n < 1 <= printed**2 * n


def test_a_lower_bound_is_rounded_down_and_does_not_compete(tmp_path):
    path = tmp_path / "lower.toml"
    path.write_text('format = 1\n[symbols]\n[results.least]\nbound = "2/3"\ndirection = "lower"')
    (row,) = records(bc.table("least", "2/(3 n)", n=[1], load=path))
    assert list(row.values()) == ["1", "0.666", "0.667", "2/(3*n)", ""]


def test_the_best_is_not_decided_by_the_printed_digits():
    (row,) = records(bc.table("1/n + 10^-12", "1/n", n=3))
    assert row["best"] == "1/n"


def test_a_cell_is_empty_where_an_assumption_fails():
    table = bc.table("thm6", "1/n", n=[10, 1000], sigma=0.1, alpha=1, Remp=1)
    assert [row["thm6"] for row in records(table)] == ["", "0.743"]  # 0.1024 + 0.64
    assert "does not apply" in repr(table)


def test_results_and_arrays_as_lists():
    table = bc.table("gamma/2", gamma="lemB2,lemB2_sharp", n=np.array([8, 16]), L=1, sigma=1)
    assert [row["gamma/2"] for row in records(table)] == ["0.5", "0.25", "0.25", "0.125"]


def test_long_formulas_get_letters_unless_they_are_named():
    bounds = ("1/n", "1/n + 2/sqrt(n) + 3 log(n)/n^2 + 4/n^3")
    lettered = repr(bc.table(*bounds, n=[4, 9]))
    assert lettered.splitlines()[2].split() == ["n", "1/n", "(b)", "Best"]
    assert "(b) is 2/√n + " in lettered
    named = records(bc.table(*bounds, n=[4, 9], names="=Ours, Theorem 1"))
    assert list(named[0]) == ["n", "'=Ours", "Theorem 1", "best", "vacuous"]


def test_an_undecided_cell_gives_status_3_and_its_reason():
    outcome = boundcalc("table", "1/n", "log(1/x)/n")
    assert outcome.status == 3
    assert "--assume" in outcome.out


def test_an_assumption_reaches_every_bound_even_if_one_has_it_already():
    table = bc.table("thm1", "log(1/delta)/n + 1/n", assume="delta < 1/e", vars="n,delta")
    assert formulas(records(table)[1], "Rate") == expected("log(1/delta)/n")


def test_an_explained_table_is_still_a_table():
    source = bc.table().explain().to_latex()
    assert source.startswith(r"\begin{table}")
    assert r"\texttt{prior\_rrm}" in source


def test_values_tuned_over_a_parameter():
    rows = records(bc.table("x + 2/(n x)", over="x", n=[1, 100]))
    assert [list(row.values())[1] for row in rows] == ["2.83", "0.283"]


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("1e2..1e5", [100, 1000, 10**4, 10**5]),
        ("50..7000", [50, 100, 1000, 7000]),
        ("10..50", [10, 20, 30, 40, 50]),
        ("0..1", [Fraction(k, 4) for k in range(5)]),
        ("max(1, 2), 2^10", [2, 1024]),
    ],
)
def test_lists_and_ranges(text, points):
    assert list(read_sweep("n", text).points) == points


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("1/n n=1e6..1e3", "smaller first"),
        ("1/n n=1..", "not a range"),
        ("1/n n=1,,2", "lacks a value"),
        ("1/n n=1,000,000", "commas"),
        ("thm1 n=1e3,1e6 gamma=1/n delta=0.05", "M"),
        ("thm1 n=1e3 gama=0.1,0.2 M=1 delta=0.05", "gamma"),
        ("minimax n=1e3,1e6", "rate"),
        ("n=1e3,1e6", "Name the bounds"),
        ("a+b+c a=1..1e12 b=1..1e12 c=1..1e12", "combinations"),
        ("1/n 2/n --names a", "one name for each"),
        ("1/n --digits 0", "--digits"),
        ("1/n --label a}b", "label"),
        ("1/n --standalone --format csv", "LaTeX"),
        ("1/n --output table.xlsx", "--format"),
    ],
)
def test_bad_tables(arguments, says):
    outcome = boundcalc("table", *arguments.split())
    assert outcome.status == 2
    assert says in outcome.err


def test_the_name_of_a_file_gives_the_format(tmp_path):
    assert boundcalc("table", "1/n", "n=4", "-o", tmp_path / "t.csv")[:2] == (0, "")
    assert (tmp_path / "t.csv").read_text().startswith("1/n,best,vacuous\n0.25,")


def test_the_value_of_an_option_may_start_with_a_minus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert boundcalc("table", "1/n", "--caption", "-1", "--output", "-t.md").status == 0
    assert (tmp_path / "-t.md").read_text(encoding="utf-8").startswith(r"\-1")


def test_a_failed_run_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    path = tmp_path / "t.tex"
    path.write_text("before")
    assert boundcalc("table", "thm11", "-o", path).status == 2
    assert boundcalc("table", "--timeout", "1e-6", "-o", path).status == 3
    assert boundcalc("table", "1/n", "-o", tmp_path / "nowhere" / "t.tex").status == 2

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full_disk)
    assert "no space" in boundcalc("table", "1/n", "-o", path).err
    assert (os.listdir(tmp_path), path.read_text()) == (["t.tex"], "before")
