"""Both exact solvers against scipy's linear programming, on small integer systems."""

from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from boundcalc.orders.lp import elimination, simplex

SYSTEMS = st.lists(
    st.tuples(st.lists(st.integers(-3, 3), min_size=4, max_size=4), st.booleans()),
    min_size=1,
    max_size=10,
)


def rows_of(system):
    return [
        elimination.Row({x: c for x, c in enumerate(coefficients) if c}, strict, index)
        for index, (coefficients, strict) in enumerate(system)
    ]


def is_feasible(system):
    """The rows are homogeneous, so a strict one can be asked to reach 1."""
    matrix = [[-c for c in coefficients] for coefficients, _ in system]
    limits = [-float(strict) for _, strict in system]
    return linprog([0] * 4, A_ub=matrix, b_ub=limits, bounds=(None, None)).status == 0


@given(SYSTEMS)
def test_elimination_finds_a_solution_or_a_contradiction(system):
    rows = rows_of(system)
    solved = elimination.eliminate(rows)
    assert (solved.contradiction is None) == is_feasible(system)
    if solved.contradiction is None:
        values = solved.solution(elimination.nearest_zero, {})
        assert all(row.holds_at(values) for row in rows)


@given(SYSTEMS)
def test_the_simplex_method_finds_a_solution_or_rows_that_have_none(system):
    rows = rows_of(system)
    found = simplex.solve(rows)
    if isinstance(found, dict):
        assert all(row.holds_at(found) for row in rows)
    else:
        assert not is_feasible([system[row.origin] for row in found])
