"""kl and klinv against mpmath, and through the reader and the engines."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import rel_entr

import boundcalc as bc
from boundcalc.enclose.arithmetic import Undefined
from boundcalc.enclose.interval import Interval
from boundcalc.enclose.slopes import linearise
from boundcalc.expr import Relation, symbol
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.node import node_of
from boundcalc.expr.program import compile_formula
from boundcalc.facts import Assumptions
from boundcalc.facts.solving import solve_for
from boundcalc.syntax import read_formula, to_latex, to_python, to_text

KL, INVERSE = read_formula("kl(p, q)"), read_formula("klinv(p, q)")
p, q = KL.args
mp = mpmath.mp.clone()
mp.dps = 120

INSIDE = st.one_of(
    st.fractions(Fraction(1, 50), Fraction(49, 50), max_denominator=50),
    st.sampled_from([Fraction(1, 10**30), 1 - Fraction(1, 10**12)]),
)
CLOSED = st.one_of(INSIDE, st.sampled_from([Fraction(0), Fraction(1)]))


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mp.mpf(x)


def kl(a, b):
    a, b = real(a), real(b)
    return sum(x * mp.log(x / y) for x, y in ((a, b), (1 - a, 1 - b)) if x)


def klinv(a, c):
    low, high = real(a), mp.mpf(1)
    for _ in range(250):
        middle = (low + high) / 2
        low, high = (middle, high) if middle < 1 and kl(a, middle) <= real(c) else (low, middle)
    return low


def holds(found, value):
    return real(found.lower) - mp.mpf("1e-70") <= value <= real(found.upper) + mp.mpf("1e-70")


@settings(max_examples=30)
@given(st.lists(CLOSED, min_size=3, max_size=3), st.lists(INSIDE, min_size=3, max_size=3))
def test_kl_is_enclosed_at_a_point_and_on_a_box(ps, qs):
    ps, qs = sorted(ps), sorted(qs)
    value, narrow = kl(ps[1], qs[1]), enclose(KL, {"p": ps[1], "q": qs[1]})
    assert holds(narrow, value) and not narrow.partial and narrow.is_narrow(60)
    assert holds(enclose(KL, {"p": (ps[0], ps[2]), "q": (qs[0], qs[2])}), value)
    assert holds(enclose(KL, {"p": (ps[0], ps[2]), "q": (qs[0], 1)}), value)


@settings(max_examples=15)
@given(CLOSED, st.one_of(CLOSED, st.sampled_from([Fraction(5), Fraction(1000)])))
def test_klinv_is_enclosed_at_a_point_and_on_a_box(a, c):
    value, narrow = klinv(a, c) if c else real(a), enclose(INVERSE, {"p": a, "q": c})
    assert holds(narrow, value) and not narrow.partial and narrow.is_narrow(60)
    assert holds(enclose(INVERSE, {"p": (a / 2, (a + 1) / 2), "q": (c / 2, c + 1)}), value)


@pytest.mark.parametrize(
    ("expr", "a", "b"),
    [(KL, 0, 0), (KL, 1, 1), (KL, 2, 0.5), (KL, -1, -1), (INVERSE, 2, 1), (INVERSE, 0, -1)],
)
def test_there_is_no_value_outside_the_domain(expr, a, b):
    with pytest.raises(Undefined):
        enclose(expr, {"p": a, "q": b})
    assert enclose(expr, {"p": (min(a, 0.5), max(a, 0.5)), "q": (min(b, 0.5), max(b, 0.5))}).partial


@pytest.mark.parametrize(("expr", "oracle"), [(KL, kl), (INVERSE, klinv)], ids=["kl", "klinv"])
@pytest.mark.parametrize("tenths", [(1, 3), (8, 2)], ids=str)
def test_the_record_is_true_at_a_point(expr, oracle, tenths):
    at = [Fraction(k, 10) for k in tenths]
    point, record, step = dict(zip("pq", at, strict=True)), node_of(expr), Fraction(1, 10**6)
    limits = (Relation(x, "==", sp.Rational(v)) for x, v in zip((p, q), at, strict=True))
    signs, value, after = Assumptions(tuple(limits)).signs, oracle(*at), None
    for i in (0, 1):
        before, after = (oracle(*at[:i], at[i] + s, *at[i + 1 :]) for s in (-step, step))
        slope = float(enclose(record.partial(expr, i), point))
        assert slope == pytest.approx(float((after - before) / real(2 * step)))
        assert record.monotonicity(expr, i, signs) * slope > 0
        assert record.curvature(expr, [i], signs) * (before + after - 2 * value) > 0
    assert all(enclose(r.right - r.left, point).sign == 1 for r in record.axioms(expr))
    box = {x: (enclose(p, {"p": (v - step, v + step)}).value, v) for x, v in point.items()}
    form, _ = linearise(compile_formula(expr), box, 96)
    assert holds(Interval(form.slopes[1]), (after - value) / real(step))


@pytest.mark.parametrize(("assumption", "is_upper"), [((p, q), True), ((q, p), False)])
def test_a_limit_on_kl_is_a_limit_on_q(assumption, is_upper):
    signs = Assumptions((Relation(assumption[0], "<=", assumption[1]),)).signs
    (limit,) = solve_for(Relation(KL, "<=", symbol("c")), q, signs).limits
    root = float(enclose(limit.value, {"p": 0.25, "c": 0.125}))
    assert limit.is_upper == is_upper == (root > 0.25)
    assert float(kl(0.25, root)) == pytest.approx(0.125)


@pytest.mark.parametrize(
    "text",
    [
        r"\mathrm{kl}(q, p)",
        r"\operatorname{kl}\left(q \,\middle\|\, p\right)",
        r"kl(q \| p)",
        "kl(q ‖ p)",
        "kl(q || p)",
    ],
)
def test_every_spelling_reads_and_reads_back(text):
    expr = read_formula(text)
    assert (expr.func, expr.args) == (KL.func, (q, p))
    assert {read_formula(spelt(expr)) for spelt in (to_text, to_latex, to_python)} == {expr}


@pytest.mark.parametrize("text", ["kl log(n)", "kl (n + 1) + max(a, b)", "kl(a ‖w‖)", "KL + kl/n"])
def test_a_plain_kl_is_a_symbol(text):
    assert symbol("kl") in read_formula(text).free_symbols


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kl(a, b, c)", "two arguments"),
        ("kl(p, 1)", "outside its domain"),
        ("kl^{-1}(p, c)", "klinv"),
    ],
)
def test_what_is_refused(text, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        read_formula(text)


def test_an_array_may_hold_the_ends():
    a = np.array([0, 0.2, 0.3, 1])
    found = bc.evaluate("kl(p, 0.3)", values={"p": a}).value
    assert found == pytest.approx(rel_entr(a, 0.3) + rel_entr(1 - a, 0.7))


@pytest.mark.parametrize("risk", ["0", "0.1"])
def test_solve_inverts_it(risk):
    found = bc.solve(f"kl({risk}, q)", unknown="q", target=0.05, assume=f"q >= {risk}")
    assert 0 <= klinv(Fraction(risk), Fraction(1, 20)) - float(found.value) < 1e-6


def test_a_sample_size_for_the_inverse():
    n = bc.solve("klinv(0.1, log(40 sqrt(n))/n)", unknown="n", target=0.15).value
    assert mp.log(40 * mp.sqrt(n)) / n <= kl(0.1, 0.15) < mp.log(40 * mp.sqrt(n - 1)) / (n - 1)


@pytest.mark.parametrize(
    ("bound", "rate"),
    [("kl(1/2, 1/2 + 1/n)", "1/n^2"), ("kl(0, 1/n)", "1/n"), ("kl(1/2, 1/n)", "log(n)")],
)
def test_rates(bound, rate):
    assert bc.rate(bound).rate == read_formula(rate)


def test_a_minimum_is_the_dual_of_the_cumulant():
    found = bc.optimize("kl(p, 0.3) + p", over="p", assume="p <= 1")
    assert found.value == pytest.approx(-np.log(0.7 + 0.3 / np.e))


COINS, LIMITED = ["0 <= p <= 1", "q < 1"], ["kl(p, q) <= c", "p >= 0"]


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("kl(p, q) >= 0", COINS),
        ("kl(p, q) >= 2 (p - q)^2", COINS),
        ("kl(p, q) >= (p - q)^2/(2 q)", ["p <= q < 1"]),
        ("kl((1 + d) q, q) >= d^2 q/(2 + d)", ["(1 + d) q < 1", "q < 1"]),
        ("kl(p, q) <= (p - q)^2/(q (1 - q))", COINS),
        ("kl(p, q) < kl(p, r)", ["p <= q < r < 1"]),
        ("q <= p + sqrt(c/2)", LIMITED),
        ("q <= p + sqrt(2 p c) + 2 c", LIMITED),
        ("q <= 2 p + 3 c/n", ["n kl(p, q) <= c"]),
    ],
)
def test_the_bounds_are_proved_and_checked(claim, assume):
    proof = bc.prove(claim, assume=assume, timeout=None)
    assert proof.status == "proved" and proof.checked


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("kl(p, q) >= 2.1 (p - q)^2", COINS),
        ("kl(p, q) >= (p - q)^2/(2 q)", COINS),
        ("kl(p, q) <= kl(p, r)", ["p < 1", "q <= r < 1"]),
        ("q <= p + sqrt(2 p c)", LIMITED),
    ],
)
def test_their_near_misses_are_refuted(claim, assume):
    assert bc.prove(claim, assume=assume, timeout=None).status == "refuted"
