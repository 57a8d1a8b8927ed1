"""The checker accepts a certificate written out in the test, and none of its corruptions."""

from dataclasses import replace

import pytest
import sympy as sp

from boundcalc.expr import symbol
from boundcalc.orders.cell import cell_of
from boundcalc.orders.forms.certificate import (
    EPSILON,
    Branch,
    Certificate,
    Combination,
    Fact,
    Inequality,
)
from boundcalc.orders.forms.checker import confirm
from boundcalc.orders.forms.monomials import Mono
from boundcalc.orders.setting import Split
from boundcalc.syntax import read_relations

n, m, a = map(symbol, "nma")
HALF = sp.Rational(1, 2)
N, M = Mono.of(n), Mono.of(m)
MEAN = (N * M) ** HALF
LARGE = Inequality(N, strict=True)


def has_sign(*relations):
    return cell_of(tuple(r for text in relations for r in read_relations(text))).has_sign


def combination(*weights):
    return Combination(tuple((i, sp.S(w)) for i, w in weights), EPSILON)


def am_gm(first=HALF, second=HALF, strict=True):
    """√(nm) ≲ n + m: if it outgrew both, the geometric mean of the two ratios, 1, would grow."""
    ratios = Inequality(MEAN / N, strict), Inequality(MEAN / M, strict)
    proof = combination((ratios[0], first), (ratios[1], second))
    return Certificate(((MEAN,),), ((N,), (M,)), not strict, (), (proof,))


def test_the_mean_inequality_is_confirmed():
    assert confirm(am_gm(), has_sign())


@pytest.mark.parametrize("weights", [(HALF, 1), (-HALF, -HALF), (0, 0), (1, 0)])
def test_wrong_weights_are_rejected(weights):
    assert not confirm(am_gm(*weights), has_sign())


def test_the_same_weights_do_not_make_the_mean_negligible():
    assert not confirm(am_gm(strict=False), has_sign())


def test_a_proof_of_another_claim_is_rejected():
    assert not confirm(replace(am_gm(), right=((N,),)), has_sign())


def test_every_term_needs_a_proof():
    assert not confirm(replace(am_gm(), left=((MEAN,), (N * M,))), has_sign())


def test_a_fact_must_be_listed():
    proof = combination((Inequality(N**-1, strict=True), 1), (LARGE, 1))
    claim = Certificate(((N,),), ((N**2,),), False, (), (proof,))
    assert not confirm(claim, has_sign())
    assert confirm(replace(claim, facts=(Fact(((LARGE,),), "n is large"),)), has_sign())


def test_an_option_holds_only_in_its_own_branch():
    either = Fact(((LARGE,), (Inequality(M),)), "one or the other")
    leaf = combination((Inequality(N**-1, strict=True), 1), (LARGE, 1))
    for proof in (leaf, Branch(either, (leaf,)), Branch(either, (leaf, leaf))):
        claim = Certificate(((N,),), ((N**2,),), False, (either,), (proof,))
        assert not confirm(claim, has_sign())


def test_a_symbolic_weight_needs_its_sign():
    """n^a ≲ n, by the weight 1 − a."""
    proof = combination((Inequality(N ** (a - 1), strict=True), 1), (LARGE, 1 - a))
    claim = Certificate(((N**a,),), ((N,),), False, (Fact(((LARGE,),), ""),), (proof,))
    assert confirm(claim, has_sign("a <= 1"))
    assert not confirm(claim, has_sign("a > 1"))
    with pytest.raises(Split):
        confirm(claim, has_sign())
