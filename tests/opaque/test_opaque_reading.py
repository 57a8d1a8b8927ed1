"""Opaque terms are read as a paper means them, and what is printed reads back."""

import pytest

import boundcalc as bc
from boundcalc.catalog.opaque_claims import pose_opaque
from boundcalc.checker.terms import read_fact
from boundcalc.syntax.print.chains import Chain

CATALOG = bc.load(())


def typed(claim, values=None, **options):
    found = pose_opaque(claim, CATALOG, values=values or {}, **options)
    return found and found[0]


def rows(table):
    return [tuple(map(str.strip, line.split("==>"))) for line in table.strip().splitlines()]


SPELLINGS = rows(r"""
\left\| w - \eta g \right\|^2 ==> norm(w - eta*g)**2
||u - v|| ==> norm(u - v)
\lVert u + v \rVert^2_2 ==> norm(u + v)**2
\|u - v\|_1 ==> norm(u - v, 1)
\|u - v\|_{\ell_p} ==> norm(u - v, p)
\|u - v\|_\infty + \|u\|_* ==> norm(u - v, named(inf)) + norm(u, named(star))
\|u - v\|_{L_2} ==> norm(u - v, other(L2))
\| \|u\| v - u\| ==> norm(norm(u)*v - u)
\left< u, v \right> + ⟨u, A v⟩ ==> inner(u, v) + inner(u, A*v)
2 (u - v)^\top A v ==> 2*inner(u - v, A*v)
\mathbb{E}[X]^2 - \mathbb{E}X^2 ==> E(X)**2 - E(X**2)
\mathbb{E} X Y \mathbb{E} Z ==> E(X*Y)*E(Z)
𝔼[|X| | Y] ==> E(Abs(X), given(Y))
E_t[X \mid \mathcal{F}_t, Y > 1] ==> E(X, t, given(Fcal_t, gt(Y, 1)))
\mathbb{E}_{(x, y) \sim D} \ell(x; y) ==> E(call(ell, x, y), sim(x, D), sim(y, D))
\log \mathbb{E} e^{X} ==> log(E(exp(X)))
\hat{E}[X] + Cov(X, Y) ==> E(X, Ehat) + E((X - E(X))*(Y - E(Y)))
E[a |X| | Y_1, \dots, Y_n] ==> E(a*Abs(X), given(dots, Y1, Y_n))
\|u - v\|_{t+1, 2} + \|u\|_{\psi_2} ==> norm(u - v, other(given(t + 1, 2))) + norm(u, other(psi2))
(\sup_{x_1} g(x_1)) + h(x_1) ==> sup(call(g, x1), x1) + call(h, x1)
\max_t \|x\|_{H_t} ==> sup(norm(x, named(entry(H_, t))), t)
Lf(x_{t+1}) - fstar ==> L*call(f, entry(x_, t + 1)) - fstar
Var(X) ==> E((X - E(X))**2)
\Pr\{0 < X \le 1\} ==> Pr(and(lt(0, X), le(X, 1)))
P(A^c \cup (B \cap C)) + P(A) ==> Pr(or(not(A), and(B, C))) + Pr(A)
\mathbb{P}(X > 1 \wedge Y \in [0, 1)) ==> Pr(and(gt(X, 1), and(le(0, Y), lt(Y, 1))))
E[\mathbf{1}\{X \ne 1\}] ==> E(ind(ne(X, 1)))
\sup_{x \in X} 2 f(x) - \inf_x g(x) ==> sup(2*call(f, x), x, in(x, X)) - inf(call(g, x), x)
\sup_x f(x) \sup_x g(x) ==> sup(call(f, x), x)*sup(call(g, x), x)
\sup_{x, y} (f(x) - f(y)) ==> sup(sup(call(f, x) - call(f, y), y), x)
\max_{i \in [n]} a_i ==> sup(entry(a_, i), i, le(1, i), le(i, n), in(i, ZZ))
\min_{i = 1, \dots, n} a_{ij} ==> inf(entry(a_, i, j), i, le(1, i), le(i, n), in(i, ZZ))
\sup_{w: \|w\| \le B} \|w\| ==> sup(norm(w), w, le(norm(w), B))
2 f(x + y) + f(y)^2 ==> 2*call(f, x + y) + call(f, y)**2
1/f(x) + log g(x) + 2^h(p) ==> 1/call(f, x) + log(call(g, x)) + 2**call(h, p)
f(x) + M(n - 1) + f'(x) ==> call(f, x) + M*(n - 1) + call(fprime, x)
\|\nabla_w f(w - g)\| ==> norm(call(grad(f, w), w - g))
w_{t+1}^* + w^*_t + w ==> entry(wstar_, t + 1) + entry(wstar_, t) + w
aₜ₋₁ + a_(2 t + 1) + a_0 + a_max ==> entry(a_, t - 1) + entry(a_, 2*t + 1) + entry(a_, 0) + a_max
f_{i_t}(x) - f_{i,t}(x) ==> call(entry(f_, i_t), x) - call(entry(f_, i, t), x)
2 <u, v> + (u - v)^T w ==> 2*inner(u, v) + inner(u - v, w)
\nabla f(u)^T v ==> inner(call(grad(f), u), v)
(1 - c)^T \|u - v\| ==> (1 - c)**T*norm(u - v)
\mathop{\mathbb{E}}_{z \sim D} z + \underset{x}{\sup} f(x) ==> E(z, sim(z, D)) + sup(call(f, x), x)
\mathbb{E}_{s \sim \{\pm 1\}^n} s ==> E(s, sim(s, signs**n))
\mathbb{V}_t[X] + Var(X | Y) ==> E((X - E(X, t))**2, t) + E((X - E(X, given(Y)))**2, given(Y))
Var_t(X) ==> E((X - E(X, t))**2, t)
\Pr(A \setminus B) + \Pr(X \notin C) ==> Pr(and(A, not(B))) + Pr(not(in(X, C)))
\max_{i=0}^n a_i ==> sup(entry(a_, i), i, le(0, i), le(i, n), in(i, ZZ))
\max_{i \in \{2, \dots, n\}} a_i ==> sup(entry(a_, i), i, le(2, i), le(i, n), in(i, ZZ))
f_{t+1}(x + y) - f_t(x) ==> call(entry(f_, t + 1), x + y) - call(entry(f_, t), x)
""")


@pytest.mark.parametrize(("text", "spelling"), SPELLINGS)
def test_a_term_is_read_and_each_notation_reads_back(text, spelling):
    claim = typed(f"{text} <= 7")["claim"]
    assert claim == f"{spelling} <= 7"
    chain = Chain(*read_fact(claim))
    for printed in (chain.text(unicode=False), chain.text(), chain.latex(inline=False)):
        assert typed(printed)["claim"] == claim, printed


def test_the_plain_spelling_needs_no_flag_for_a_function():
    answer = bc.prove("f(x + y) <= f(y + x)", function="f")
    assert (answer.claim, bc.prove(answer.claim).status) == (
        "call(f, x + y) <= call(f, y + x)",
        "proved",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    rows(r"""
\mathbb{E}(X - m)^2 ==> how far this expectation reaches
\mathbb{E} X / Y ==> how far this expectation reaches
\sup_x f(x) + g(x) ==> whether the later x is bound
\sup_w R ==> does not hold w
\max_{i \ne j} a_{ij} ==> which symbol this binds
\Pr(A \cup B \cap C) ==> brackets around the union
\Pr(X + 1) ==> no event
\|X^\top y\| ==> only between two vectors
\langle u, v \rangle_A ==> with no subscript
\|u - v\| + u ==> both for a number and for a vector
\Pr(A) + A ==> both for an event and for a number
\|u - v ==> not closed
E[] ==> missing
\max_{i = 1, 2, 4, \dots, n} a_i ==> steps of 1
\max_i L_{i,\mathrm{train}} ==> cannot be taken apart
\mathbf{1}_A(x + y) ==> indicator of a set
\exp(x)^\top y ==> only between two vectors
Reg(T)/a_{t+1} ==> one function or a product
\|A^T A x\| ==> a transpose or a power
w \cdot x - \|w\| \|x\| ==> product of two vectors
\Pr(\exists x: f(x) > 1) ==> Quantifiers
\Pr(A \cup B \setminus C) ==> each event of this difference
\nabla 2 ==> A function must follow
"""),
)
def test_what_is_unclear_is_refused(text, cause):
    with pytest.raises(bc.BoundcalcError, match=cause):
        bc.prove(f"{text} <= 7")


@pytest.mark.parametrize(
    "claim",
    [
        r"\|w\|^2 \le \|v\|_1",
        "|a||b||c| <= 1",
        "f(x) <= f",
        "M(n - 1) <= a[t + 1]",
        "x^T y <= 1",
        "‖w‖_1 <~ ‖w‖_2",
    ],
)
def test_plain_symbols_serve_where_they_did(claim):
    assert typed(claim) is None


def test_norms_that_something_relates_are_opaque():
    assert typed(r"\|w\| \le \|w\|_1")["domains"] == {"w": "vector"}
    assert bc.prove("‖w‖ <= ‖u‖ + ‖v‖", assume="w = u - v").status == "proved"
    assert bc.prove("‖w‖ <= B", assume="‖w‖_2 <= B").status == "proved"
    assert bc.prove("⟨w, x⟩ <= 6", wnorm=2, xnorm=3).status == "proved"
    assert bc.prove("⟨w, x⟩ < 6", wnorm=2, xnorm=3).status == "refuted"
    assert typed("‖w‖ <= f(x)")["assume"] == ["norm(w) > 0"]
    assert typed("‖w‖ <= ⟨w, x⟩")["assume"] == []


@pytest.mark.parametrize(
    ("claim", "options", "domains"),
    [
        ("‖w - eta A g‖ <= 1", {}, {"A": "vector", "eta": "positive", "g": "vector"}),
        (r"\|A \theta\| \le \|A\|", {}, {"theta": "vector"}),
        (r"\|\nabla^2 f(x) u\| \le \|(v + w) \eta\|", {}, dict.fromkeys("uvw", "vector")),
        ("‖L x - y‖ <= L", {}, {"L": "positive"}),
        ("‖z‖ <= ‖z - v‖", {"assume": ["x = y + z"]}, {"x": "vector", "y": "vector"}),
        ("E[X] <= a_{t+1}", {"assume": ["abs(X) <= 1", "a_t > -1"]}, {"X": "real", "a_": "real"}),
        ("E[|X|] <= f(Y)", {"assume": "Y >= 0"}, {"X": "positive", "Y": "nonnegative"}),
        ("a[t+1] <= f(t)", {"sequence": "a", "nonnegative": "a,f"}, {"f": "nonnegative"}),
    ],
)
def test_the_kind_and_the_domain_of_each_symbol(claim, options, domains):
    assert typed(claim, **options)["domains"].items() >= domains.items()


@pytest.mark.parametrize(
    ("claim", "options", "random"),
    [
        ("E[c X] <= c M", {"assume": "X <= M"}, ["X", "c"]),
        ("E[c X] <= c M", {"nonrandom": "c"}, ["X"]),
        ("Pr(X >= t) <= E[X]/t", {"assume": "X >= 0"}, ["X"]),
        ("Pr(X >= t) <= X/t", {}, ["X", "t"]),
        ("E[X^2] <= Z", {"assume": "Z = X + Y"}, ["X", "Y", "Z"]),
        ("E[X^2] <= m", {"assume": "m = E[X]"}, ["X"]),
        ("E[X^2] <= m", {"assume": "m = E[X | Y]"}, ["X", "m"]),
        ("E[‖X‖] <= r", {"assume": "r = ‖X‖"}, ["X", "r"]),
        ("E[‖X‖] <= r", {"assume": "‖X‖ = r"}, ["X"]),
        ("E_S[X_1] <= X_2 + R_S", {}, ["R_S", "X1", "X2"]),
    ],
)
def test_what_may_be_random(claim, options, random):
    found = typed(claim, **options)
    labels = [x for x, kind in found["domains"].items() if kind == "label"]
    assert sorted(found["domains"].keys() - {*found["nonrandom"], *labels}) == random


def test_values_reach_inside_but_not_a_bound_variable():
    assert bc.prove("a_{t+1} = a_3", t=2).status == "proved"
    assert typed(r"\sup_x f(x) \le f(x)", {"x": 2})["claim"] == "sup(call(f, x), x) <= call(f, 2)"
    for values, cause in [
        ({"x": 2}, "bound by an operator"),
        ({"y": "x + 1"}, "no value may hold it|no symbol"),
        ({"z": 1}, "no symbol z"),
        ({"y": "2 y"}, "circle"),
    ]:
        with pytest.raises(bc.BoundcalcError, match=cause):
            typed(r"\sup_x f(x, y) \le 1", values)


@pytest.mark.parametrize("text", [r"\|u - v\|", r"\mathbb{E}[X]", "a_{t+1}", "⟨u, v⟩", "f(x)"])
def test_other_commands_point_to_prove(text):
    with pytest.raises(bc.BoundcalcError, match="assumptions of `prove`"):
        bc.rate(f"{text}/n")
