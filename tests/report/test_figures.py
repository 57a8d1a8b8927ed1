"""Figures: what is drawn where, and the files."""

import json
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
import numpy as np
import pytest
from commandline import boundcalc

import boundcalc as bc
from boundcalc.report.figures import canvas

EXAMPLE = {"gamma": "1/sqrt(n)", "M": 1, "delta": 0.01}


def curves(figure):
    lines = figure.axes[0].lines
    return {line.get_label(): line for line in lines if not line.get_label().startswith("_")}


def notes(figure):
    return " ".join(text.get_text() for text in figure.axes[0].texts).replace("{,}", ",")


def dots(figure):
    return [line.get_xydata()[0] for line in figure.axes[0].lines if line.get_marker() == "o"]


def test_bounds_against_n():
    figure = bc.plot("thm1", "prior", n="1e2..1e12", **EXAMPLE)
    axes = figure.axes[0]
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert axes.get_xlim() == pytest.approx((1e2, 1e12))
    n, y = curves(figure)["prior"].get_data()
    assert y == pytest.approx(2 / n**0.5 + (n**0.5 + 1) * (2 * np.log(200) / n) ** 0.5)
    assert "238,460,179" in notes(figure)
    assert dots(figure)[0][0] == 238_460_179
    assert "vacuous" in notes(figure)
    assert axes.patches[0].get_y() == 1


def test_the_order_of_the_bounds_does_not_move_the_crossover():
    assert dots(bc.plot("prior", "thm1", **EXAMPLE))[0][0] == 238_460_179


def test_bounds_that_never_cross_or_never_reach_1_get_no_marks():
    figure = bc.plot("1/n", "2/n", n="10..1e6")
    assert (dots(figure), notes(figure)) == ([], "")


def test_nothing_is_drawn_where_an_assumption_fails():
    n, y = curves(bc.plot("thm6", sigma=0.01, alpha=1, Remp=1))["thm6"].get_data()
    assert np.array_equal(np.isnan(y), n < 800)


def test_a_list_gives_curves_that_differ_without_colour():
    lines = curves(bc.plot("1/n^a", a="0.25,0.5,0.75,1", n="10..1e6")).values()
    assert len({str(line._unscaled_dash_pattern) for line in lines}) == 4


def test_an_exponential_does_not_flatten_the_other_curves():
    low, _ = bc.plot("exp(-n/100)", "1/n", n="1..1e5").axes[0].get_ylim()
    assert 1e-30 < low < 1e-5
    assert bc.plot("1/n^2", n="1..1e60").axes[0].get_ylim()[0] <= 1e-120


def test_terms_against_a_parameter():
    figure = bc.plot("lam + 4/(n lam) + 0.1", over="lam", n=100)
    total, *terms = (line.get_ydata() for line in curves(figure).values())
    assert len(terms) == 3
    assert sum(terms) == pytest.approx(total)
    assert dots(figure)[0] == pytest.approx([0.2, 0.5])


def test_exponents_against_a_symbolic_exponent():
    lines = curves(bc.plot("thm1", "prior", gamma="n^-a", assume="0 < a <= 1"))
    a, y = lines["thm1"].get_data()
    assert (a.min(), a.max()) == pytest.approx((0, 1), abs=0.01)
    assert y == pytest.approx(np.maximum(-a, -0.5))
    a, y = lines["prior"].get_data()
    assert y == pytest.approx(np.maximum(0.5 - a, -0.5))


@pytest.mark.parametrize(
    ("command", "name", "start"),
    [
        ("plot thm1 prior --output", "f.pdf", b"%PDF"),
        ("compare thm1 prior --plot", "f.svg", b"<?xml"),
        ("optimize thm3_excess --over sigma n=1e6 L=1 W=1 delta=0.01 --plot", "f.PNG", b"\x89PNG"),
    ],
)
def test_files(command, name, start, tmp_path):
    outcome = boundcalc(*command.split(), tmp_path / name, "--json")
    assert outcome.status == 0
    assert json.loads(outcome.out)
    content = (tmp_path / name).read_bytes()
    assert content.startswith(start)
    assert b"/Type3" not in content


def test_drawing_changes_no_global_setting_and_shows_in_a_notebook():
    before = dict(mpl.rcParams)
    image, _ = bc.plot("1/n")._repr_png_()
    assert image.startswith(b"\x89PNG")
    assert dict(mpl.rcParams) == before


def test_figures_made_on_several_threads_are_those_made_alone(tmp_path):
    def drawn(k):
        path = tmp_path / f"{k}.svg"
        bc.plot(f"log(n)/n^{k % 2 + 1}", "1/sqrt(n)", n="10..1e4", output=path, timeout=None)
        return path.read_bytes()

    alone = [drawn(k) for k in range(2)]
    settings, filters = dict(mpl.rcParams), list(warnings.filters)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(drawn, range(4))) == 2 * alone
    assert (dict(mpl.rcParams), warnings.filters) == (settings, filters)


def test_a_setting_that_the_caller_makes_while_a_figure_is_drawn_stays():
    with mpl.rc_context():
        with canvas():
            mpl.rcParams["image.cmap"] = "gray"
        assert mpl.rcParams["image.cmap"] == "gray"


def test_names_stay_text(tmp_path):
    path = tmp_path / "paper.toml"
    path.write_text(
        "format = 1\n[symbols]\nn = { role = 'variable', about = '$\\bad{ 5% & _ $' }\n"
        "[results.a_b]\nbound = '1/n'\nquantity = '$x^^$ 样'",
        encoding="utf-8",
    )
    bc.plot("a_b", "ceil(abs(n - 5))/min(n, 7)", load=path, output=tmp_path / "f.svg")
    assert "a_b" in (tmp_path / "f.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("thm3_excess", "a value for L, W, delta, sigma"),
        ("1/n n=5", "range"),
        ("x/n n=1..9 x=1..9", "Only one"),
        ("-1/n", "nothing to draw"),
        ("1/n n=1..1e999", "1e250"),
        ("n^-a+n^-b", "one symbolic exponent"),
        ("x+1/x x+2/x --over x", "one bound"),
    ],
)
def test_a_bad_figure_leaves_the_file_as_it_was(arguments, says, tmp_path):
    path = tmp_path / "f.pdf"
    path.write_text("before")
    outcome = boundcalc("plot", *arguments.split(), "-o", path)
    assert outcome.status == 2
    assert says in outcome.err
    assert path.read_text() == "before"


def test_a_minimum_of_zero_gets_no_mark_on_a_log_axis():
    (axes,) = bc.plot("(x - 1)^2", over="x").axes
    assert axes.lines and not axes.texts
