"""A formula with its sums, products and integrals replaced, where constant factors do not matter.

They do matter beside a term of the other sign, in an exponent, and in a logarithm near 1.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import permutations
from typing import TypeAlias

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.node import node_of
from boundcalc.expr.nodes.binders import (
    Binding,
    Integral,
    Opened,
    Prod,
    Sum,
    bindings,
    index_name,
    opened,
)
from boundcalc.expr.structure import unfolded
from boundcalc.expr.substitution import replaced
from boundcalc.facts import Assumptions
from boundcalc.facts.domain import open_requirements
from boundcalc.orders.evidence import SUMMATION, Rewriting
from boundcalc.orders.forms import monomials
from boundcalc.orders.forms.monomials import Form, Log, Mono, Term
from boundcalc.orders.forms.terms import distributed, split
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.rules.shorten import shortest
from boundcalc.orders.setting import Split, Stuck
from boundcalc.orders.sums import factorials, spans
from boundcalc.orders.sums.euler_maclaurin import EulerMaclaurin
from boundcalc.orders.sums.products import of_product
from boundcalc.orders.sums.spans import OrderEstimator, is_bounded, is_infinite, plain
from boundcalc.orders.sums.summation import Accumulation, added, multiplied
from boundcalc.syntax import to_text

_Rule: TypeAlias = Callable[[BaseRegion, sp.Expr], sp.Expr]


def estimated(region: AsymptoticRegion, expr: sp.Expr) -> tuple[sp.Expr, list[Rewriting]]:
    """An elementary formula of the sign and the order of `expr`, or ±∞, and the steps to it."""
    try:
        walk = FormulaWalk(region, expr, is_rough=False)
        return _roughly(region, expr) or (walk.order(region, expr), walk.steps)
    except BoundcalcError as error:
        raise Stuck(str(error).rstrip(".")) from None
    except Stuck as stuck:
        if stuck.needs and not stuck.needs.free_symbols <= expr.free_symbols:
            stuck.needs = None  # Nothing can be assumed of an index.
        raise


def _roughly(region: AsymptoticRegion, expr: sp.Expr) -> tuple[sp.Expr, list[Rewriting]] | None:
    """With unknown constants in the exponents of products. None if the answer depends on them."""
    walk = FormulaWalk(region, expr, is_rough=True)
    try:
        found = walk.order(region, expr)
        found = plain(region, found) if walk.unknowns else found
    except (Stuck, Split) as stop:
        if not walk.unknowns or (isinstance(stop, Split) and not stop.boundary.has(*walk.unknowns)):
            raise
        return None
    return (found, walk.steps) if found.free_symbols.isdisjoint(walk.unknowns) else None


class FormulaWalk(OrderEstimator):
    """From the top of a formula down to its sums, for as long as orders are enough."""

    def __init__(self, top: AsymptoticRegion, expr: sp.Expr, is_rough: bool) -> None:
        assumed = (x for relation in top.setting.assume for x in relation.free_symbols)
        indices = (sp.Symbol(index_name(x)) for x in expr.atoms(Binding))
        super().__init__(is_rough, (*expr.free_symbols, *assumed, *indices, *top.setting.variables))
        self.top = top
        self.steps: list[Rewriting] = []

    def order(self, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
        if not expr.has(Binding):
            return expr
        short = {
            x: terms for x in bindings(expr) if (terms := node_of(x).definition(x)) is not None
        }
        if short:
            return self.order(region, unfolded(replaced(expr, short), region.setting.variables))
        if isinstance(expr, Binding):
            return self._noted(region, expr, self._of_binding)
        if expr.is_Add:
            return self._of_terms(region, expr)
        if expr.is_Mul:
            return multiplied(region, [self.order(region, factor) for factor in expr.args])
        if expr.is_Pow or expr.func is sp.exp:
            return self._of_power(region, expr)
        if expr.func is sp.log:
            return self._of_logarithm(region, expr)
        if expr.func in (sp.Min, sp.Max, sp.Abs, sp.ceiling):
            args = [self.order(region, arg) for arg in expr.args]
            if sp.oo in args and expr.func is not sp.Min:
                spans.check_values(region, args)
                return sp.oo
            if not (args := [arg for arg in args if arg is not sp.oo]):
                return sp.oo
            if -sp.oo in args:
                raise Stuck(f"a part of {to_text(expr)} diverges")
            if expr.func is sp.Abs or all(region.signed(arg).sign >= 0 for arg in args):
                return node_of(expr).build(*args)
        raise Stuck(f"no rule gives the order of {to_text(expr)}")

    def _noted(self, region: BaseRegion, expr: sp.Expr, rule: _Rule) -> sp.Expr:
        """The order that a rule gives, as one step of the certificate."""
        start, steps = len(self.rules), len(self.steps)
        found = rule(region, expr)
        if region is self.top:
            if not is_infinite(found) and region.sign(found):
                sign, form = region.signed(found)
                found = sign * shortest(self.top, _with_logs_joined(region, form), split=False)
            rules = "; ".join(dict.fromkeys(self.rules[start:])) or "its terms"
            self.steps[steps:] = [Rewriting(expr, found, SUMMATION, (rules,), None)]
        return found

    def _citing(self, rule: str, found: sp.Expr) -> sp.Expr:
        self.rules.append(rule)
        return found

    def _of_binding(self, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
        of = opened(expr, region.setting.variables)
        if of.low.has(Binding) or of.high.has(Binding):
            raise Stuck(f"a limit of {to_text(expr)} is itself a sum, a product or an integral")
        if isinstance(expr, Prod):
            found = of_product(self, region, of)
        else:
            found = Accumulation(self, region, isinstance(expr, Sum)).order(of)
        if not isinstance(expr, Integral):
            self.check_terms(region, of)
        return found

    def check_terms(self, region: BaseRegion, of: Opened) -> None:
        """An order passes over a part that is dominated, even where that has no value."""
        if of.low.is_infinite and of.high.is_infinite:
            for half in of._replace(low=sp.S.One), of._replace(high=sp.S.Zero):
                self.check_terms(region, half)
            return
        of = spans.from_one(region, of)
        needs = [x for x in open_requirements(of.term) if x.part.has(of.index)]
        for need in (x for x in needs if not x.part.has(Binding)):
            inner = self.inside(region, of, True)
            facts = Assumptions(inner.setting.assume, inner.setting.integers)
            if not need.is_met(inner.signs) and not need.is_met(facts.exact_signs):
                raise Stuck(f"{to_text(need.part)} may have no value in one of the terms")

    def _of_terms(self, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
        elementary = sp.Add(*(term for term in expr.args if not term.has(Binding)))
        parts = [self.order(region, term) for term in expr.args if term.has(Binding)]
        try:
            return added(region, [*parts, elementary])
        except Stuck as stuck:
            with suppress(Stuck):
                return self._noted(region, expr, self._of_difference)
            raise stuck from None

    def _of_difference(self, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
        found = self.nearly(region, expr)
        if region.surely_below(monomials.ONE, region.signed(found).form, strict=True):
            return found
        raise Stuck(f"the terms of {to_text(expr)} may cancel")

    def _of_power(self, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
        base, exponent = expr.as_base_exp()
        if not base.has(Binding) and region.is_positive(base):
            logarithm = exponent * sp.log(base)
            return self._noted(region, expr, lambda *_: sp.exp(self.nearly(region, logarithm)))
        if exponent.has(Binding) or not region.is_constant(exponent):
            raise Stuck(f"the order of {to_text(expr)} takes more than the order of its base")
        if region.cell.signs(exponent) == {1} and (found := self.order(region, base)) is sp.oo:
            return found
        return build.power(self.finite(region, base), exponent)

    def nearly(self, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
        """`expr`, but for a bounded error."""
        found = []
        for term in distributed(expr, lambda part: not part.has(Binding)):
            factor, rest = split(term, lambda part: not part.has(Binding))
            if rest == 1:
                found.append(term)
            elif isinstance(rest, Sum | Integral) and not rest.args[2].is_infinite:
                of, is_discrete = opened(rest, expr.free_symbols), isinstance(rest, Sum)
                if is_discrete:
                    of = spans.from_one(region, of)
                elif of.low == 0 or region.is_positive(of.low):
                    t = spans.fresh_index(region, of)
                    of = of._replace(index=t, term=replaced(of.term, {of.index: t}))
                else:
                    raise Stuck(f"{to_text(rest)} was not found up to a bounded error")
                found.append(EulerMaclaurin(self, region, of, is_discrete).total(factor * of.term))
            elif not is_bounded(region, self.order(region, term)):
                raise Stuck(f"{to_text(term)} was not found up to a bounded error")
        return build.add(found)

    def _of_logarithm(self, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
        (x,) = expr.args
        if sizes := factorials.sauer(region, x):
            n, d = sizes
            found = d * sp.log(sp.E * n / d)
            return self._noted(region, expr, lambda *_: self._citing(factorials.SAUER, found))
        if isinstance(x, Prod) and x.args[3] is not sp.oo:
            of = spans.from_one(region, opened(x, region.setting.variables))
            if self.inside(region, of, True).is_positive(of.term):
                logs = of._replace(term=sp.log(of.term))
                with suppress(Stuck):
                    sums = Accumulation(self, region, True)
                    return self._noted(region, expr, lambda *_: sums.order(logs))
        if x.is_Mul and any(factorials.sauer(region, f.as_base_exp()[0]) for f in x.args):
            pairs = [f.as_base_exp() for f in x.args if f.has(Binding)]
            if all(factorials.sauer(region, base) for base, _ in pairs):
                rest = sp.log(sp.Mul(*(f for f in x.args if not f.has(Binding))))
                parts = (self.order(region, power * sp.log(base)) for base, power in pairs)
                return added(region, [rest, *parts])
        if (found := self.order(region, x)) is sp.oo:
            return found
        if not is_infinite(found) and region.is_positive(found):
            form, one = region.form(found), monomials.ONE
            if region.surely_below(form, one, True) or region.surely_below(one, form, True):
                return sp.log(found)
            with suppress(Stuck):
                if region.sign(excess := self.finite(region, x - 1)) in (0, 1):
                    return sp.log(1 + excess)
        raise Stuck(f"{to_text(expr)} may be zero or negative")


def _with_logs_joined(region: BaseRegion, form: Form) -> Form:
    """With min(x, log(e + x)) as log(1 + x)."""

    def joined(term: Term) -> Term:
        for a, b in permutations(term, 2):
            for log in (x for x in b if isinstance(x, Log) and a / b == x.mono / Mono.of(x)):
                own = monomials.only(region.form(sp.log(1 + spans.written_mono(log.mono))))
                if own is not None:
                    return (*(m for m in term if m not in (a, b)), b / Mono.of(log) * own)
        return term

    return tuple(map(joined, form))
