"""The reference problems of tests/cases/rates.jsonl, through the public functions."""

import pytest
from orders.extremes import assert_same_order, check_choice, check_witness, inside
from orders.reference import CASES, assert_right, options, regions

import boundcalc as bc


def each(kind):
    chosen = [case for case in CASES if case["kind"] == kind]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["id"])


def case_for(answer, region):
    """The one case of the answer that covers the region's constants."""
    constants = {name: str(number) for name, number in region.constants.items()}
    (found,) = [case for case in answer["cases"] if inside(constants, case["when"])]
    return found


@each("rate")
def test_a_rate_has_the_order_of_the_reference(case):
    answer = bc.rate(case["expr"], **options(case)).to_dict()
    assert answer["status"] == "proved", answer["reason"]
    assert_right(answer["rate"], case)


@each("optimize")
def test_a_best_choice_is_feasible_and_gives_the_reference_rate(case):
    answer = bc.optimize(case["expr"], over=case["over"], **options(case)).to_dict()
    assert answer["status"] == "proved", answer["reason"]
    assert answer["attained"]
    assert answer["needs"] == []
    assert set(answer["argmin"]) == set(case["over"])
    for region in regions(case):
        paths = region.paths(12)
        reached = check_choice(
            case["expr"], answer["rate"], answer["argmin"], case["assume"], paths
        )
        assert 2 * reached > len(paths)
    assert_right(answer["rate"], case)


@each("compare")
def test_a_verdict_matches_and_comes_with_the_rates_of_both_sides(case):
    answer = bc.compare(case["left"], case["right"], **options(case)).to_dict()
    assert answer["verdict"] == case["answer"]
    for region in regions(case):
        found = case_for(answer, region)
        assert_same_order(found["left_rate"], case["left"], region)
        assert_same_order(found["right_rate"], case["right"], region)


@each("compare")
def test_each_direction_of_a_verdict_is_proved_or_refuted_by_a_path(case):
    for lesser, greater, verdicts in (
        (case["left"], case["right"], ("smaller", "same")),
        (case["right"], case["left"], ("larger", "same")),
    ):
        answer = bc.prove(f"{lesser} <~ {greater}", **options(case)).to_dict()
        assert answer["status"] == ("proved" if case["answer"] in verdicts else "refuted")
        if answer["status"] == "refuted":
            constants = next(regions(case)).constants
            assert check_witness(lesser, greater, answer["witness"], case["assume"], constants)
