"""Each rule at work, and next to it the case in which its side condition fails.

The expected orders are model-derived, from Taylor's theorem or from the path named beside them.
"""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.syntax import read_formula

RATES = [
    # Cancellation
    ("sqrt(n + 1) - sqrt(n)", "", "1/sqrt(n)"),
    ("e - (1 + 1/n)^n", "", "1/n"),
    ("n log(n) - (n - 1) log(n - 1)", "", "log(n)"),
    ("(sqrt(n) + sqrt(d))^2/n - 1", "", "sqrt(d/n) + d/n"),
    ("1/(1 - sqrt(d/n))^2 - 1", "d <= n/4", "sqrt(d/n)"),
    ("(n - m)^2 + n m", "", "n^2 + m^2"),
    ("(a log(4) - 2 a log(2)) n^a + 1", "", "1"),
    # Functions that start at zero
    ("n ((1 + x) log(1 + x) - x)", "x <= 1", "n x^2"),
    ("n ((1 + x) log(1 + x) - x)", "", "n x log(1 + x)"),
    ("n ((1 + x) log(1 + x) + (1 - x) log(1 - x))", "x <= 1/2", "n x^2"),
    ("n log(1 + q (exp(x) - 1))", "q <= 1; x <= 1", "n q x"),
    # A difference that may be small stays
    ("n (1 + rho)/(1 - rho^2)", "rho < 1", "n/(1 - rho)"),
    ("(1 - gamma^n)/(1 - gamma)", "gamma < 1", "min(n, 1/(1 - gamma))"),
    ("1 - (1 - p)^n", "p <= 1/2", "min(1, n p)"),
    # Logarithms
    ("n log(2/delta)", "delta <= 1", "n log(e/delta)"),
    ("n log(2/delta)", "delta <= 1/2", "n log(1/delta)"),
    ("n log(1 + 2/x)", "", "n log(1 + 1/x)"),
    ("log((e n/d)^d/delta)/n", "delta <= 1/2; 1 <= d <= n", "(d log(e n/d) + log(1/delta))/n"),
    ("log(n T)", "2 <= T <= n^2", "log(n)"),
    # Rounding
    ("ceil(n/m)", "", "n/m + 1"),
    ("floor(n/m)", "m <= n", "n/m"),
    ("2^ceil(log2(n))", "", "n"),
    # Variables that the assumptions tie down
    ("d/n", "n/2 <= d <= 3 n/5", "1"),
]

TRUE = [
    ("n log(m) <~ n log(n) + m", "m >= 2"),
    ("2^d <~ n", "1 <= d <= log(n)"),
    ("(n/k)^k <~ exp(n)", "1 <= k <= n"),
    ("(1 - x)^n <~ exp(-n x)", "x <= 1"),
    ("(1 - log(n)/n)^n <~ 1/n", ""),
    ("1/log(1/gamma) <~ 1/(1 - gamma)", "1/2 <= gamma < 1"),
    ("min(m/sqrt(n), sqrt(m)) <~ sqrt(n + m) - sqrt(n)", ""),
    ("floor(n/m) <~ n/m", ""),
    ("1/(1 - gamma) <~ n", "gamma <= 1 - 1/n"),
    ("1/n <~ 1 - d/n", "d <= n - 1"),
]

FALSE = [
    ("n/m <~ floor(n/m)", "m <= 2 n"),  # m = 2n
    ("ceil(n/m) <~ n/m", ""),  # m = n²
    ("n <~ n - d", "d <= n"),  # d = n − 1
    ("n^2 <~ n^2 - n d", "d + sqrt(n) <= n + 1"),  # d = n − √n
    ("n <~ n - n gamma", "gamma + 2/n <= 1 + 1/n^2"),  # γ = 1 − 2/n
    ("n log(2/delta) <~ n log(1/delta)", "delta < 1"),  # δ = 1 − 1/n
    ("exp(2 n) <~ exp(n)", ""),
    ("exp(n + log(log(n))) <~ exp(n)", ""),
    ("3^d <~ n", "1 <= d <= log(n)"),  # d = log n
    ("log(1/delta) <~ sqrt(n)", "delta <= 1/3; log(1/delta) <= n/16"),  # δ = exp(−n/16)
    ("n^2 <~ n^2 - d^2", "d <= n - 1"),  # d = n − 1
    ("n^a <~ n", ""),  # a = 2
]

TUNED = [
    ("2^(-2 J s) + 2^(J d)/n", "J", "J >= 1", "n", "n^(-2 s/(2 s + d))"),
    ("alpha n + x/(alpha - 1)", "alpha", "alpha > 1", "n,x", "n + sqrt(n x)"),
    ("sqrt(p) n^(1/p)", "p", "p >= 1", "n", "sqrt(log(n))"),
    ("exp(-m^(1/d)) + m/n", "m", "m >= 1", "n", "log(n)^d/n"),
    ("(1 - eta L)^T + eta", "eta", "eta <= 1/L", "T", "log(T)/T"),
    ("1/x + d/y", "x,y", "x + y <= n", "n,d", "(1 + d)/n"),
    ("x + 1/(n x)", "x", "d < x < 2 d", "n,d", "d + 1/(n d)"),
    ("1/T + T/n + 1/b", "T", "T b == n", "n,b", "b/n + 1/b"),
]


def relations(text):
    return [part for part in text.split(";") if part]


def is_equal(found, expected):
    return sp.simplify(sp.powsimp(found / read_formula(expected), force=True)) == 1


@pytest.mark.parametrize(("formula", "assume", "expected"), RATES)
def test_rate(formula, assume, expected):
    tracked = [x for x in sorted(map(str, read_formula(formula).free_symbols)) if x not in "an"]
    found = bc.rate(formula, assume=relations(assume), vars=["n", *tracked])
    assert is_equal(found.expr, expected)


@pytest.mark.parametrize(("claim", "assume"), TRUE)
def test_a_true_claim_is_proved(claim, assume):
    tracked = [x for x in ("n", "m", "d", "k", "x", "gamma") if x in _names(claim)] or None
    assert bc.prove(claim, assume=relations(assume), vars=tracked).status == "proved"


@pytest.mark.parametrize(("claim", "assume"), FALSE)
def test_a_false_claim_is_refuted(claim, assume):
    tracked = [x for x in ("n", "m", "d", "gamma", "delta") if x in _names(claim)]
    assert bc.prove(claim, assume=relations(assume), vars=tracked).status == "refuted"


def _names(claim):
    return {x.name for side in claim.split("<~") for x in read_formula(side).free_symbols}


@pytest.mark.parametrize(("formula", "over", "assume", "tracked", "expected"), TUNED)
def test_tuned_rate(formula, over, assume, tracked, expected):
    assert is_equal(bc.optimize(formula, over=over, assume=assume, vars=tracked).rate, expected)


def test_a_variable_between_two_constants_has_a_path():
    found = bc.compare("x", "1/n", assume="mu <= x <= L", vars="n,x")
    assert (found.verdict, found.left_rate) == ("larger", 1)


def test_a_minimum_of_zero_is_not_called_unattained():
    assert bc.optimize("max(0, 1 - x n)", over="x").attained is not False


def test_a_choice_that_is_feasible_only_in_part_is_not_optimal():
    (grade,) = bc.optimize("x + d/(n x)", over="x", claimed="x=sqrt(d/n)", assume="x <= 1").grades
    assert grade.optimal is False
    assert len(grade.provided) == 1


def test_a_choice_is_graded_up_to_its_constant():
    best = bc.optimize("thm6_excess", over="sigma", claimed="sigma=max(1/n, sqrt(Rstar/n)/W)")
    assert best.grades[0].optimal


def test_a_choice_is_optimal_at_one_exponent_alone():
    grades = bc.optimize("lam^(2 r) + 1/(n lam)", over="lam", claimed="lam=1/sqrt(n)").grades
    assert [grade.optimal for grade in grades] == [False, True, False]


@pytest.mark.parametrize("assume", ["d log(n) <= n", "n log(n) <= d", "n <= d"])
def test_a_sample_size_does_not_ignore_an_assumption_on_n(assume):
    assert bc.solve("1/sqrt(n)", unknown="n", target="eps", assume=assume).rate is None


def test_the_largest_value_respects_its_limit():
    found = bc.solve("gamma log(n)", unknown="gamma", target="eps", assume="gamma <= 1/n")
    assert set(found.rate.args) == {read_formula("1/n"), read_formula("eps/log(n)")}


def test_a_target_need_not_be_small():
    assert is_equal(bc.solve("1/n", unknown="n", target="eps", assume="eps >= 1/2").rate, "1/eps")


@pytest.fixture
def whole(tmp_path):
    path = tmp_path / "whole.toml"
    path.write_text(
        "format = 1\n[symbols]\n"
        'n = { role = "variable", integer = true }\n'
        'T = { role = "variable", integer = true }\n'
        'k = { role = "constant", integer = true }\n'
        '[results.bump]\nbound = "n^((k - 1) (2 - k))"\n'
        '[results.steep]\nbound = "n^(2 T - 9) + n^(1/2 - T)"\n'
        '[results.steps]\nbound = "T/n + 1/(T n^2)"\n'
    )
    return path


def test_an_integer_constant_skips_the_fractions(whole):
    assert bc.prove("bump <~ 1", load=whole).status == "proved"
    with pytest.raises(bc.BoundcalcError, match="contradict"):
        bc.prove("bump <~ 1", assume="1 < k < 2", load=whole)


def test_an_integer_parameter_is_at_least_one(whole):
    best = bc.optimize("steps", over="T", claimed="T=1/sqrt(n)", load=whole)
    assert is_equal(best.rate, "1/n")
    assert not best.grades[0].feasible


def test_a_gain_is_not_carried_over_to_other_exponents():
    """The gain is n² for a ≤ 1, and n^(a + 1) beyond."""
    for case in bc.compare("1/n^2", "x + n^(a - 1)", assume="x <= 1").cases:
        assert case.when or case.gain is None


def test_a_range_of_optima_is_not_carried_over_to_other_exponents():
    """For a < 1 any x up to order 1 is best, and for a > 1 any x from order 1."""
    assert bc.optimize("1 + x^(1 - a)", over="x").to_dict()["ranges"] == {}


@pytest.mark.parametrize("size", ["2^d", "n^d"])
def test_soft_o_keeps_a_power_inside_a_logarithm(size):
    options = {"assume": ["delta <= 1/2", "d >= 1"], "vars": "n,d,delta", "soft": True}
    assert is_equal(bc.rate(f"sqrt(log({size}/delta)/n)", **options).expr, "sqrt(d/n)")


def test_a_case_that_bounds_n_says_so():
    found = bc.rate("1 + 1/n + n^-a", assume="n^a <= n").to_dict()
    assert found["large"] == "n"
    assert [case.get("large", "n") for case in found["cases"]] == ["n", None]


def test_a_floor_below_one_is_zero():
    assert bc.prove("1/sqrt(n) <~ floor(1/sqrt(n))").status == "refuted"


def test_a_product_of_many_sums_is_not_multiplied_out():
    product = " ".join(f"(x{k} + y{k})" for k in range(20))
    assert bc.rate(f"{product} (n + 1)").expr == read_formula(f"{product} n")


def test_a_hundred_terms_leave_the_corners_of_their_hull():
    terms = (f"n^{i} x^{j} y^{k}" for i in range(4) for j in range(5) for k in range(5))
    found = bc.rate(" + ".join(terms)).expr
    assert sp.expand(found) == sp.expand(read_formula("n^3 (1 + x^4) (1 + y^4)"))


def test_too_many_terms_are_refused():
    minimum = ", ".join(f"x{k} + y{k}" for k in range(12))
    with pytest.raises(bc.BoundcalcError, match="2,000 terms"):
        bc.rate(f"min({minimum})")


def test_the_largest_number_of_steps():
    assert is_equal(bc.solve("T/n", unknown="T", target="eps").rate, "n eps")


def test_an_integer_in_an_exponent_is_not_tuned_as_a_fraction(whole):
    """Over the reals T = 19/6 gives n^(−8/3). The best integer, 3, gives n^(−5/2)."""
    assert bc.optimize("steep", over="T", load=whole).rate in (None, read_formula("n^(-5/2)"))


def test_a_sample_size_under_an_equation():
    assert is_equal(bc.solve("d/n^2", unknown="n", target="eps", assume="d == n").rate, "1/eps")


def test_a_suggested_assumption_may_hold_a_constant():
    found = bc.rate("log(K/delta)/n", assume="delta <= 1/3", vars="n,delta")
    assert '--assume "delta <= K/2"' in found.reason
