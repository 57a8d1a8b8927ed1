"""Closed forms of random formulas, against direct numeric search."""

from contextlib import suppress

import sympy as sp
from exact.search import Problem, check_boundary, check_optimum, function
from hypothesis import example, given, settings
from hypothesis import strategies as st

from boundcalc.catalog.question import ask
from boundcalc.errors import BoundcalcError
from boundcalc.exact.boundary import boundary
from boundcalc.exact.provisos import Provisos
from boundcalc.exact.tidying import tidy
from boundcalc.facts.domain import having_values
from boundcalc.numerics.minimize.closed_form import exact_optimum

SCALES = ["1", "2", "a", "b", "a", "b", "(1/3)", "(a - b)", "(1 - a)", "log(b)"]
PARTS = [
    *("x", "x", "x^2", "(1/x)", "sqrt(x)", "(1/sqrt(x))", "x^a", "x^3", "(x - a)^2", "x log(x)"),
    *("exp(x)", "exp(-a x)", "log(x)", "log(1 + x)", "log(1 - x)", "sqrt(1 - x)", "b^x"),
    *("abs(x - a)", "abs(1 - b x)", "(1/(1 - x))", "(x/(a + x))", "(x^2/(1 - a x))", "cosh(x)"),
]
JOINS = ["{} + {}", "{} + {}", "{} - {}", "{} - {}", "max({}, {})", "min({}, {})", "({})*({})"]
OUTER = ["{}"] * 6 + ["exp({})", "-({})", "sqrt({})", "log(1 + {})", "({})^2", "1/({})", "{} + x"]
LIMITS = [None] * 3 + ["x < 1", "x <= a", "b <= x", "a x < 1", "a <= x <= b", "x > a", "x^2 <= b"]

terms = st.builds("{}*{}".format, st.sampled_from(SCALES), st.sampled_from(PARTS))
pairs = st.builds(str.format, st.sampled_from(JOINS), terms, terms)
formulas = st.builds(str.format, st.sampled_from(OUTER), pairs | terms)
domains = st.sampled_from(
    [{}, {}, {}, {"real": "x"}, {"real": "x,a"}, {"nonnegative": "x"}, {"nonnegative": "x,a"}]
)
quick = settings(max_examples=12)


def posed(text, limit, domain):
    """The bound, the unknown, the assumptions and the guards; None if the question is refused."""
    with suppress(BoundcalcError):
        question = ask([text], over="x", extra=["a + b"], assume=limit or (), **domain)
        bound = question.bounds[0]
        return bound.expr, question.over[0], question.assume, bound.guards
    return None


@quick
@given(formulas, st.sampled_from(LIMITS), domains, st.booleans())
@example("(x - a)^2/2 + b abs(x)", None, {"real": "x,a"}, False)
@example("(x - 1)^2", "a <= x <= b", {}, True)
@example("x^2 - a x", None, {"real": "a", "nonnegative": "x"}, False)
def test_nothing_beats_an_optimum(text, limit, domain, maximize):
    if question := posed(text, limit, domain):
        bound, x, assume, guards = question
        if form := exact_optimum(bound, [x], assume, frozenset(), guards, maximize):
            check_optimum(bound, x, (*assume, *having_values(guards)), form, -1 if maximize else 1)


@quick
@given(formulas, st.sampled_from(LIMITS), domains)
@example("x^3 - a", None, {"real": "x,a"})
@example("x (x - a)", None, {"nonnegative": "x"})
def test_a_boundary_parts_the_values_that_meet_the_target_from_the_others(text, limit, domain):
    if question := posed(text, limit, domain):
        bound, x, assume, guards = question
        target = sp.Symbol("t", real=True)
        if form := boundary(bound, target, x, assume, guards):
            check_boundary(bound, target, x, (*assume, *having_values(guards)), form)


@quick
@given(formulas, domains)
@example("sqrt(a x^2) + log(x^2) + abs(a x - x)", {"real": "x,a"})
def test_tidying_keeps_every_value(text, domain):
    if question := posed(text, None, domain):
        bound, x, _, _ = question
        problem = Problem(bound, x, (), (), count=3)
        tidied = function(tidy(bound, Provisos()), [x, *problem.others])
        for point in problem.points:
            for t, value in problem.values(point).items():
                if 0.1 < abs(t) < 3 and 1e-3 < abs(value) < 1e3:
                    assert abs(tidied([t, *point]) - value) < 1e-6, (point, t)
