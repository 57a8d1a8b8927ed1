"""Every record of the table against mpmath, and new records through the engines."""

import mpmath
import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.enclose.arithmetic import DOWN, UP
from boundcalc.expr import Relation, node, substitute, symbol
from boundcalc.expr.build import MinusOneTo
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.node import EVERYWHERE, Node, node_of, nodes
from boundcalc.expr.nodes import binders, gamma
from boundcalc.expr.nodes.function import Function
from boundcalc.expr.relation import ANY
from boundcalc.expr.structure import derivative, is_smooth, parts
from boundcalc.facts import Assumptions
from boundcalc.facts.normal import normal
from boundcalc.orders import Setting, find_rate
from boundcalc.prover import decide
from boundcalc.syntax import read_formula, to_latex, to_python, to_text

x, n = symbol("x"), symbol("n")
t = symbol("t", ANY)
INNER = [record for record in nodes() if record.operation or record.head is sp.Pow]
INNER = [record for record in INNER if record.arity == 1]  # test_entropy.py has the others.
INNER = [record for record in INNER if record.head not in (binders.Exists, MinusOneTo)]
INNER = [record for record in INNER if type(record).__module__ != gamma.__name__]  # test_gamma.py
POINTS = [sp.Rational(k, 7) for k in (-20, -8, -3, 2, 5, 9, 30)]


def name(record):
    return type(record).__name__


def applied(record, argument):
    """The node with `argument` in its first place, and 3/2 in the second if it has one."""
    is_binary = record.head in (sp.Add, sp.Mul, sp.Pow, sp.Min, sp.Max)
    return record.build(argument, *[sp.Rational(3, 2)] * is_binary)


def true_value(expr, at):
    """By mpmath's own functions. None where it is not real."""
    found = sp.lambdify(sorted(expr.free_symbols, key=str) or [t], expr, "mpmath")(mpmath.mpf(at))
    return None if isinstance(found, mpmath.mpc) else float(found)


@pytest.mark.parametrize("record", INNER, ids=name)
@pytest.mark.parametrize("at", POINTS, ids=str)
def test_a_record_is_true_at_a_point(record, at):
    expr = applied(record, t)
    index, wanted = expr.args.index(t), true_value(expr, at)
    near = Assumptions(
        (Relation(at - sp.S(1) / 100, "<=", t), Relation(t, "<=", at + sp.S(1) / 100))
    )
    assert near.is_defined(expr) == (wanted is not None)
    if wanted is None:
        return
    assert float(enclose(expr, {"t": at})) == pytest.approx(wanted)
    assert sp.sign(wanted) in map(sp.S, record.signs(expr, near.signs)) or wanted == 0
    step = 1e-3
    before, after = (true_value(expr, float(at) + s) for s in (-step, step))
    if direction := record.monotonicity(expr, index, near.signs):
        assert direction * (after - before) >= 0
    if (bend := record.curvature(expr, [index], near.signs)) is not None:
        assert bend * (before + after - 2 * wanted) >= -1e-12
    if (slope := record.partial(expr, index)) is not None:
        assert true_value(slope, at) == pytest.approx((after - before) / (2 * step), rel=1e-4)
    if (definition := record.definition(expr)) is not None:
        assert true_value(definition, at) == pytest.approx(wanted)
    if (inverse := record.inverse(expr, index, sp.Rational(wanted), near.signs)) is not None:
        assert float(inverse.argument) == pytest.approx(float(at))
        assert inverse.direction * (after - before) > 0
        low, high = record.image(expr)
        assert (low is None or low <= wanted) and (high is None or wanted <= high)
    for axiom in record.axioms(expr):
        assert true_value(axiom.right - axiom.left, at) >= 0


@pytest.mark.parametrize("record", INNER, ids=name)
def test_every_walker_takes_every_node(record):
    expr = applied(record, x + 2)
    wanted = true_value(expr, 3)
    for same in (read_formula(spelt(expr)) for spelt in (to_python, to_text, to_latex)):
        assert float(enclose(same, {"x": 3})) == pytest.approx(wanted)
    assert float(enclose(normal(expr, Assumptions()), {"x": 3})) == pytest.approx(wanted)
    assert float(substitute(expr, {"x": sp.Integer(3)})) == pytest.approx(wanted)
    assert Assumptions().is_defined(expr) and Assumptions().is_positive(expr)
    assert Assumptions().monotonicity(expr, x) == 1
    assert not is_smooth(expr, x) or true_value(derivative(expr, x), 3) > 0
    assert decide(Relation(sp.S.Half, "<", expr), Assumptions()).status == "proved"
    assert decide(Relation(expr, "<", sp.S.Half), Assumptions()).status == "refuted"
    assert all(case.answer for case in find_rate(expr, Setting((x,), x)))


@pytest.mark.parametrize("depth", [1, 20])
@pytest.mark.parametrize(
    ("shell", "step"),
    [
        ("1/(pi + {})", lambda v: 1 / (mpmath.pi + v)),
        ("exp(-{})", lambda v: mpmath.exp(-v)),
        ("tanh(1 + {})", lambda v: mpmath.tanh(1 + v)),
    ],
)
def test_a_nested_formula_is_evaluated(shell, step, depth):
    text, wanted = "n", 10
    for _ in range(depth):
        text, wanted = shell.format(text), step(wanted)
    assert bc.evaluate(text, values={"n": 10}).value == pytest.approx(float(wanted))


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("tanh(x) <= x", "proved"),
        ("cosh(x) <= exp(x^2/2)", "proved"),
        ("cosh(x - y) <= cosh(x) cosh(y)", "proved"),
        ("sinh(x) <= x + x^3/6", "refuted"),
        ("cosh(x) <= exp(0.499 x^2)", "refuted"),
    ],
)
def test_hyperbolic_inequalities(claim, status):
    assert bc.prove(claim, timeout=None).status == status


@pytest.mark.parametrize(
    ("bound", "rate"),
    [
        ("sinh(1/n)", "1/n"),
        ("cosh(1/sqrt(n)) - 1", "1/n"),
        ("1/n - tanh(1/n)", "1/n^3"),
        ("log(cosh(n))", "n"),
        ("sinh(log(n - 1))", "n"),
        ("sinh(n)/cosh(2 n)", "exp(-n)"),
    ],
)
def test_hyperbolic_rates(bound, rate):
    assert bc.rate(bound).rate == read_formula(rate)


@pytest.mark.parametrize("function", ["sinh", "tanh"])
@pytest.mark.parametrize("size", ["1e-20", "-1e-20", "1e-3000"])
def test_no_digit_is_lost_near_zero(function, size):
    found = enclose(read_formula(f"{function}({size})/({size})"))
    assert found.is_narrow(80) and found.lower < 1 + 1e-15 and found.upper > 1 - 1e-15


def test_hyperbolic_optima():
    assert bc.optimize("sinh(x) + 1/(n x)", over="x").rate == 1 / sp.sqrt(n)
    best = mpmath.findroot(lambda u: mpmath.sinh(u) - 1 / u**2, 1)
    wanted = float(mpmath.cosh(best) + 1 / best)
    assert bc.optimize("cosh(x) + 1/x", over="x").value == pytest.approx(wanted)


class Arctan(Function):
    """It has no definition in other nodes, so the engines know only what is said here."""

    head = sp.atan
    spellings = ("arctan",)

    def domain(self, expr, is_whole):
        return EVERYWHERE

    def enclosure(self, arithmetic, x):
        bits, ends = arithmetic.precision, arithmetic.ends(x)
        return tuple(
            mpmath.libmp.mpf_atan(end, bits, way) for end, way in zip(ends, (DOWN, UP), strict=True)
        )

    def signs(self, expr, signs_of):
        return signs_of(expr.args[0])

    def monotonicity(self, expr, index, signs_of):
        return 1

    def partial(self, expr, index):
        return 1 / (1 + expr.args[0] ** 2)


class Supremum(sp.Expr):
    """sup of the second argument over the first, up to the third."""

    @property
    def free_symbols(self):
        return (self.args[1].free_symbols - {self.args[0]}) | self.args[2].free_symbols


class Binder(Node):
    head = Supremum
    binds = True

    def build(self, *args):
        return Supremum(*args)

    def domain(self, expr, is_whole):
        return EVERYWHERE


@pytest.fixture
def extended(monkeypatch):
    for record in (Arctan, Binder):
        monkeypatch.setitem(node._TABLE, record.head, record())


def test_a_new_record_is_all_that_the_engines_need(extended):
    assert bc.evaluate("4 arctan(x)", values={"x": 1}).value == pytest.approx(float(mpmath.pi))
    assert bc.prove("arctan(x) <= x", timeout=None).status == "proved"
    assert bc.prove("arctan(x) <= arctan(x + y)", timeout=None).status == "proved"
    assert bc.prove("arctan(x) <= 1.57", timeout=None).status == "refuted"
    assert bc.rate("arctan(a) n + 1", vars="n").rate == n


def test_what_a_record_leaves_out_is_unknown(extended):
    assert bc.rate("arctan(1/n)").exit_status == 3
    assert Assumptions().curvature(sp.atan(x), [x]) is None


def test_a_bound_variable_is_neither_replaced_nor_captured(extended):
    expr = Supremum(x, x * n, x + 1)
    assert x * n not in parts(expr) and node_of(expr).binds
    variable, scope, limit = substitute(expr, {"x": sp.Integer(2), "n": x}).args
    assert variable != x and (scope, limit) == (variable * x, 3)
    assert Assumptions().signs(expr) == ANY
