"""Best choices of a parameter, the grading of other choices, and sample sizes."""

import pytest
from commandline import boundcalc
from orders.extremes import Region, assert_same_order, check_choice, inside

import boundcalc as bc
from boundcalc.errors import Undecided

N = Region(("n",))
BALANCED = "sqrt(log(n)/n)"
OPTIMISTIC = Region(("n", "Rstar", "W"), (), {"alpha": 3, "B": 2})


@pytest.mark.parametrize(
    ("bound", "over", "choice", "rate"),
    [
        ("thm3_excess", "sigma", BALANCED, BALANCED),
        ("prop7", "lam", BALANCED, BALANCED),
        ("cor10", "lam", BALANCED, BALANCED),
        ("prior_rrm_excess", "sigma", "n**(-1/4)", "n**(-1/4)"),
        ("thm4_excess", "T", "n", "log(n)/sqrt(n)"),
    ],
)
def test_the_catalog_is_tuned(bound, over, choice, rate):
    answer = bc.optimize(bound, over=over, vars="n").to_dict()
    assert_same_order(answer["argmin"][over], choice, N)
    assert_same_order(answer["rate"], rate, N)
    assert answer["attained"]
    assert answer["ranges"] == {}


@pytest.mark.parametrize(
    ("bound", "over", "limit"),
    [
        ("thm6_excess", "sigma", "sigma >= 8*alpha/n"),
        ("prop9", "lam", "lam >= 4*alpha/n"),
        ("cor12", "lam", "lam >= 64*B**4/n"),
    ],
)
def test_the_optimistic_bounds_are_tuned_within_their_limit(bound, over, limit):
    answer = bc.optimize(bound, over=over).to_dict()
    rate = "W*sqrt(Rstar/n) + W**2/n"
    assert_same_order(answer["argmin"][over], "Max(1/n, sqrt(Rstar/n)/W)", OPTIMISTIC)
    assert_same_order(answer["rate"], rate, OPTIMISTIC)
    assert check_choice(answer["formula"], rate, answer["argmin"], [limit], OPTIMISTIC.paths(12))


def test_any_number_of_steps_up_to_n_leaves_the_earlier_sgd_bound_constant():
    answer = bc.optimize("prior_sgd_excess", over="T").to_dict()
    assert answer["rate"] == "1"
    assert answer["ranges"] == {"T": {"from": None, "to": "n"}}
    assert inside(N.paths()[0] | answer["argmin"], ["T >= 2", "T <= 100*n"])
    assert (
        "any feasible T up to order n"
        in boundcalc(*["optimize", "prior_sgd_excess", "--over", "T"]).out
    )


def test_a_range_has_both_its_ends():
    span = bc.optimize("1/sqrt(n) + x + 1/(n^2 x)", over="x").to_dict()["ranges"]["x"]
    assert_same_order(span["from"], "n**(-3/2)", N)
    assert_same_order(span["to"], "1/sqrt(n)", N)


@pytest.mark.parametrize(
    ("bound", "over", "factor"),
    [
        ("thm3_excess", "sigma", "sqrt(log(n))"),
        ("prop7", "lam", "sqrt(log(n))"),
        ("cor10", "lam", "sqrt(log(n))"),
        ("prior_rrm_excess", "sigma", "1"),
        ("thm4_excess", "T", "1"),
    ],
)
def test_the_choice_in_the_paper_is_graded(bound, over, factor):
    (grade,) = bc.optimize(bound, over=over, vars="n").to_dict()["choices"]
    assert (grade["source"], grade["feasible"]) == ("paper's", True)
    assert grade["optimal"] == (factor == "1")
    assert_same_order(grade["factor"], factor, N)


@pytest.mark.parametrize(
    ("choice", "factor"),
    [
        ("1/sqrt(n)", "sqrt(log(n))"),
        ("log(n)/sqrt(n)", "sqrt(log(n))"),
        ("1/n", "sqrt(n*log(n))"),
        ("7 sqrt(log(2 n)/(n + 1))", "1"),
    ],
)
def test_a_claimed_choice_is_graded(choice, factor):
    answer = bc.optimize("thm3_excess", over="sigma", vars="n", claimed=f"sigma={choice}")
    grade, paper = answer.to_dict()["choices"]
    assert (grade["source"], paper["source"]) == ("your", "paper's")
    assert grade["optimal"] == (factor == "1")
    assert_same_order(grade["factor"], factor, N)
    assert_same_order(grade["rate"], f"({factor})*{BALANCED}", N)


@pytest.mark.parametrize("choice", ["x=1/n^2", "x=1/(n log(n))", "x=log(n)"])
def test_a_claimed_choice_outside_the_limits_is_not_optimal(choice):
    (grade,) = bc.optimize("x + 1/(n^2 x)", over="x", assume="2/n <= x <= 1", claimed=choice).grades
    assert not grade.feasible
    assert not grade.optimal


def test_a_claimed_choice_is_taken_up_to_a_constant():
    (grade,) = bc.optimize("x + 1/(n^2 x)", over="x", assume="x >= 2/n", claimed="x=1/n").grades
    assert grade.optimal


@pytest.mark.parametrize("choice", ["y=1/n", "1/n", "x="])
def test_a_claim_must_give_a_value_to_a_parameter(choice):
    with pytest.raises(bc.BoundcalcError, match="--claimed"):
        bc.optimize("x + y/(n x)", over="x", claimed=choice)


@pytest.mark.parametrize(
    ("bound", "over", "factor"),
    [
        ("thm3_excess", "sigma", "sqrt(log(n))"),
        ("prior_rrm_excess", "sigma", "n**(1/4)"),
        ("thm4_excess", "T", "log(n)"),
        ("prior_sgd_excess", "T", "sqrt(n)"),
    ],
)
def test_the_gap_to_the_lower_bound_is_given(bound, over, factor):
    (gap,) = bc.optimize(bound, over=over, vars="n").to_dict()["lower_bounds"]
    assert gap["id"] == "minimax"
    assert_same_order(gap["factor"], factor, N)


def test_a_lower_bound_on_another_quantity_is_left_out():
    assert bc.optimize("thm3", over="sigma", vars="n").to_dict()["lower_bounds"] == []


@pytest.mark.parametrize("bound", ["1/(n x)", "x/n + x^2", "exp(-x)/n"])
def test_an_infimum_of_zero_is_not_attained(bound):
    answer = bc.optimize(bound, over="x")
    assert (answer.rate, answer.argmin, answer.attained) == (0, None, False)
    assert "not attained" in str(answer)


def test_a_choice_inside_an_exponential_carries_its_constant():
    bound = "exp(-x/100) + x/n"
    answer = bc.optimize(bound, over="x").to_dict()
    assert check_choice(bound, "log(n)/n", answer["argmin"], [], N.paths())


@pytest.mark.parametrize(
    ("bound", "variables", "assume", "size"),
    [
        ("log(n)/sqrt(n)", (), (), "log(1/eps)**2/eps**2"),
        ("sqrt(log(n)/n)", (), (), "log(1/eps)/eps**2"),
        ("n^(-1/4)", (), (), "1/eps**4"),
        ("exp(-n)", (), (), "log(1/eps)"),
        ("sqrt(d/n) + d/n", ("d",), ("d >= 1",), "d/eps**2"),
        ("d log(n)/n", ("d",), ("d >= 1",), "d*log(d/eps)/eps"),
        ("sqrt(log(2/delta)/(2 n))", ("delta",), ("delta <= 1/2",), "log(1/delta)/eps**2"),
    ],
)
def test_a_symbolic_target_gives_the_order_of_the_sample_size(bound, variables, assume, size):
    answer = bc.solve(bound, unknown="n", target="eps", assume=assume).to_dict()
    assert answer["value"] is None
    # Any small target will do, so the first variable here is one that no formula has.
    region = Region(("unused", "eps", *variables), ("eps <= 1/3", *assume))
    assert_same_order(answer["rate"], size, region)


def test_theorem_1_needs_a_squared_logarithm_more_samples_than_the_lower_bound():
    answer = bc.solve("thm1", unknown="n", target="eps", gamma="1/sqrt(n)", delta=0.01).to_dict()
    region = Region(("unused", "eps"), ("eps <= 1/3",))
    assert_same_order(answer["rate"], "log(1/eps)**2/eps**2", region)


def test_a_choice_that_was_not_graded_is_not_called_feasible(monkeypatch):
    def give_up(*_):
        raise Undecided("out of time")

    monkeypatch.setattr("boundcalc.orders.tuning.grading._grades", give_up)
    answer = bc.optimize("x + 1/(n x)", over="x", claimed="x=1/n", assume="x >= 1")
    (grade,) = answer.to_dict()["choices"]
    assert (grade["feasible"], grade["optimal"], answer.exit_status) == (None, None, 3)
    assert "not feasible" not in repr(answer)
