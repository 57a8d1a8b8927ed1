"""The order of the logarithm of a formula with Γ, factorials or binomial coefficients."""

from contextlib import suppress

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.nodes.gamma import binomial
from boundcalc.orders.forms.monomials import ONE, Signed
from boundcalc.orders.rules import cancellation, logarithms, taylor
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Stuck


def logarithm(region: BaseRegion, expr: sp.Expr) -> Signed:
    """As `logarithms.signed`, which would leave log(nⁿ) standing."""
    x = expr.args[0]
    if any(taylor.is_gamma(region, f.as_base_exp()[0]) for f in sp.Mul.make_args(x)):
        logarithms.positive_argument(region, expr)
        with suppress(Stuck):
            if found := _of_binomial(region, expr) or cancellation.by_expanding(region, expr):
                return found
    return logarithms.signed(region, expr)


def _of_binomial(region: BaseRegion, expr: sp.Expr) -> Signed | None:
    """With m = min(k, n − k) ≥ 0, log binomial(n, k) ≍ m·log(1 + n/(1 + m)).

    It is the integral over 0 ≤ t ≤ m of ψ(n − m + t + 1) − ψ(t + 1) ≍ log(1 + (n − m)/(1 + t)).
    """
    if expr.args[0].func is not binomial:
        return None
    n, k = expr.args[0].args
    if region.sign(k) != 1 or region.sign(n - k) != 1:
        return None
    few = k if region.surely_below(region.form(k), region.form(n - k)) else build.minimum(k, n - k)
    is_large = region.surely_below(ONE, region.form(few))
    found = region.signed(few * sp.log(1 + n / (few if is_large else 1 + few)))
    region.note(expr, found.form, "logarithm", "Stirling's bounds")
    return found
