"""Factors that vanish, and symbols that are whole. The oracle is exact arithmetic on a grid."""

import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc

# Each is 0 where m is small. Sums inside keep the engine from seeing through them.
VANISHING = ["floor(m)", "floor(m W)", "floor(m W)^2", "floor(sqrt(m W))", "max(0, m W - 1)"]
WIDTHS = ["(1+p)", "(1+p) (1+q) (1+r)", "(2+p) (1+q) (p+r)"]
SLACKS = ["sqrt(n z + z - k z)", "(n z + z - k z)^(1/3)", "n z + z - k z"]


@settings(max_examples=8)
@given(st.sampled_from(VANISHING), st.sampled_from(WIDTHS), st.sampled_from(SLACKS))
def test_a_factor_that_may_be_zero_is_not_cancelled(factor, width, slack):
    # Where z = 0 the assumption holds for every k, and the right side is n.
    z = factor.replace("W", width)
    answer = bc.prove(f"k <~ n + {slack}", z=z, assume="k z <= (n+1) z", timeout=10)
    assert answer.status != "proved"


def test_a_positive_factor_still_is():
    assert bc.prove("k <~ n", assume="k z <= (n+1) z", vars="n,k,z").status == "proved"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    file = tmp_path_factory.mktemp("whole") / "whole.toml"
    symbols = "\n".join(f'{x} = {{ role = "constant", integer = true }}' for x in "jk")
    file.write_text(f'format = 1\n[symbols]\n{symbols}\n[results.r]\nbound = "n^(j + k)"\n')
    return bc.load(file)


@settings(max_examples=6)
@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 3), st.integers(1, 3))
def test_a_verdict_on_whole_exponents_holds_for_integers(whole, a, b, low, width):
    grid = itertools.product(range(1, 30), repeat=2)
    true = all(min(a * k - b * j - low, b * j + low + width - a * k) <= 0 for j, k in grid)
    exponent = f"min({a} k - {b} j - {low}, {b} j + {low + width} - {a} k)"
    status = bc.prove(f"r n^({exponent}) <~ r", load=whole, timeout=10).status
    assert status in ("unknown", "proved" if true else "refuted")


@settings(max_examples=8)
@given(st.fractions(1, 5, max_denominator=4), st.sampled_from(["<", "<="]), st.booleans())
def test_a_tuned_whole_exponent_is_an_integer_within_its_limit(whole, top, sign, rising):
    allowed = [k for k in range(1, 6) if (k < top if sign == "<" else k <= top)]
    bound = "r(j=1)" if rising else "1/r(j=1)"
    options = {"over": "k", "assume": f"k {sign} {top}", "load": whole, "timeout": 10}
    if not allowed:
        with pytest.raises(bc.BoundcalcError):
            bc.optimize(bound, **options)
        return
    answer = bc.optimize(bound, **options)
    best = allowed[0] if rising else allowed[-1]
    exact = answer.closed_form.argmin.values() if answer.closed_form else ()
    choices = [*(answer.argmin or {}).values(), *exact]
    assert answer.exit_status == 3 or {Fraction(str(k)) for k in choices} == {best}


def test_a_number_that_is_tuned_for_a_whole_symbol_is_whole(whole):
    answer = bc.optimize("r(j=1)/n^(k + 1) + k/n", over="k", assume="5/2 < k < 9/2", load=whole)
    chosen = answer.argmin["k"]
    assert chosen == math.floor(chosen) and 3 <= chosen <= 4


def test_a_symbol_that_a_file_declares_whole_is_so_beside_any_result(whole):
    assert bc.prove("lemB2/T <~ lemB2").status == "proved"
    assert bc.prove("r(j=1, k=1) n^k <= n^3", assume="k < 2", load=whole).status == "proved"


@pytest.mark.parametrize("steps", ["n (n - 1)/2", "n (n + 1)/3", "n^2/2", "n^2 log(n)"])
def test_an_equation_for_a_whole_symbol_leaves_a_refutation(steps):
    claim = "sgd_visits_rms <~ 1"  # It is at least T/n.
    assert bc.prove(claim, assume=f"T = {steps}", delta=0.1).status == "refuted"


def test_an_equation_that_no_integers_meet_refutes_nothing():
    claim = "sgd_visits_rms <~ 1"
    assert bc.prove(claim, assume="T = n (n - 1) + 1/2", delta=0.1).status != "refuted"


def test_a_whole_parameter_goes_to_the_end_of_its_range(whole):
    assert bc.optimize("1/r(j=1)", over="k", assume="k <= 7/2", load=whole).argmin == {"k": 3}
    answer = bc.optimize("sgd_visits_rms + n/T", over="T", assume="T < c", vars="n", delta=0.1)
    assert answer.argmin == {"T": 1}


def test_no_threshold_for_a_whole_symbol_lies_below_1():
    answer = bc.solve("sgd_visits_rms", unknown="T", target="1/n", delta=0.1)  # It exceeds 2/n.
    assert answer.exit_status == 3


@pytest.mark.parametrize("equation", ["min(k, 1) = 1", "max(k, 2) = 2"])
def test_an_equation_with_many_solutions_makes_no_choice_whole(whole, equation):
    answer = bc.optimize("1/r(j=1)", over="k", assume=[equation, "k^2 <= 3"], load=whole)
    assert answer.exit_status == 3 or [*(answer.argmin or answer.closed_form.argmin).values()] == [
        1
    ]


def test_a_symbol_is_whole_whichever_file_its_result_comes_from(whole, tmp_path):
    file = tmp_path / "other.toml"
    file.write_text(
        'format = 1\n[symbols]\nm = { role = "variable", integer = true }\n'
        '[results.s]\nbound = "n^2/m"\n'
    )
    assert bc.compare(whole.r(j=1, k=1), bc.load(file).s).verdict == "larger"  # m ≥ 1


def test_an_order_says_where_a_value_keeps_a_modulus():
    answer = bc.prove("abs(x) + n <~ 1", x="1 - n")  # It is 2n − 1 for n ≥ 1.
    assert answer.status != "proved" or "n ≤ 1" in repr(answer) or "1 − n ≥ 0" in repr(answer)
