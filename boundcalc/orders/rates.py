"""Rates, and claims that one bound is O of another."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.nodes.binders import Binding
from boundcalc.orders.cases import Case, Rewrite, Subcase, by_cases
from boundcalc.orders.evidence import DominanceProof, RefutingPath, witness_of
from boundcalc.orders.forms.certificate import Certificate
from boundcalc.orders.forms.monomials import ZERO, Form
from boundcalc.orders.paths.search import any_path, open_region, refuting_path
from boundcalc.orders.rules import dispatch
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.rules.shorten import reduced, shortest, without_logs
from boundcalc.orders.setting import Divergent, Setting, Split, Stuck
from boundcalc.syntax import to_python, to_text

_T = TypeVar("_T")
Status = Literal["proved", "refuted", "unknown"]


@dataclass(frozen=True)
class Order:
    """A rate, with the proofs that the bound is O of it and that it is O of the bound."""

    rate: sp.Expr
    soft: sp.Expr
    hidden: tuple[sp.Expr, ...]  # the logarithms that `soft` leaves out
    upper: DominanceProof
    lower: DominanceProof

    @property
    def diverges(self) -> bool:
        return self.rate in (sp.oo, -sp.oo)

    def rewritten(self, rewrite: Rewrite) -> "Order":
        if self.diverges:
            return self
        hidden = tuple(map(rewrite, self.hidden))
        return replace(self, rate=rewrite(self.rate), soft=rewrite(self.soft), hidden=hidden)


@dataclass(frozen=True)
class OrderProof:
    """Whether left = O(right) for all values of the constants."""

    cases: tuple[Case[DominanceProof | RefutingPath], ...]

    @property
    def status(self) -> Status:
        found = self.deciding.answer
        return (
            "unknown"
            if found is None
            else "refuted"
            if isinstance(found, RefutingPath)
            else "proved"
        )

    @property
    def deciding(self) -> Case[DominanceProof | RefutingPath]:
        """The case that refutes the claim, or else one that is open, or else the first."""
        refuting = [case for case in self.cases if isinstance(case.answer, RefutingPath)]
        return [*refuting, *(case for case in self.cases if case.answer is None), *self.cases][0]

    @property
    def reason(self) -> str:
        case = self.deciding
        when = f" when {' and '.join(map(to_text, case.when))}" if case.when else ""
        if isinstance(case.answer, RefutingPath) and case.answer.ratio is sp.oo:
            return f"the left side diverges{when}"
        if isinstance(case.answer, RefutingPath):
            return f"the ratio is unbounded{when} as {case.answer.describe()}"
        return f"{case.stuck}{when}" if case.stuck else "a certificate was confirmed"

    def to_dict(self) -> dict[str, Any]:
        def shown(case: Case[DominanceProof | RefutingPath]) -> dict[str, Any]:
            evidence = case.answer.to_dict() if case.answer else {}
            is_proof = isinstance(case.answer, DominanceProof)
            bars = {"magnitudes": [x.name for x in case.negative]} if case.negative else {}
            return {
                "when": list(map(to_python, case.when)),
                **(bars if is_proof else {}),
                **evidence,
            }

        if self.status == "proved":
            return {"status": self.status, "certificate": {"cases": list(map(shown, self.cases))}}
        witness = {"witness": shown(self.deciding)} if self.status == "refuted" else {}
        return {"status": self.status, "reason": self.reason, **witness}


def find_rate(expr: sp.Expr, setting: Setting) -> list[Case[Order]]:
    """The simplest order of `expr`, in each case of the constants."""

    def solve(scope: Subcase) -> Order:
        region = open_region(scope.setting)
        try:
            return order_of(region, scope.pin(expr))
        except Divergent as found:
            end = sp.oo if found.is_positive else -sp.oo
            return Order(end, end, (), _evident(region), _evident(region))

    def fits(order: Order, case: Case[Order]) -> bool:
        if case.answer is not None and (order.diverges or case.answer.diverges):
            return bool(order.rate == case.answer.rate)
        return has_rate(case, expr, order.rate)

    return by_cases(setting, solve, fits, rewritten=Order.rewritten)


def order_of(region: AsymptoticRegion, expr: sp.Expr) -> Order:
    form = region.form(expr)
    rate = shortest(region, form, expr)
    upper, lower = derive(region, expr, rate), derive(region, rate, expr)
    if upper is None or lower is None:
        raise Stuck(f"the rate {to_text(rate)} was found, but no certificate for it")
    soft, hidden = without_logs(region, reduced(region, region.form(rate)))
    short = shortest(region, soft, split=False) if hidden else rate
    return Order(rate, short, tuple(hidden), upper, lower)


def has_rate(case: Case[Any], expr: sp.Expr, rate: sp.Expr) -> bool:
    """Whether `expr` has the order of `rate` all over a case."""
    for scope in case.scopes:
        region = open_region(scope.setting)
        if not region.same(region.form(scope.pin(expr)), region.form(scope.pin(rate))):
            return False
    return True


def prove_order(left: sp.Expr, right: sp.Expr, setting: Setting) -> OrderProof:
    """Prove or refute left = O(right). Raises BoundcalcError if the assumptions contradict."""

    def solve(scope: Subcase) -> DominanceProof | RefutingPath:
        return with_signs(_decide_in(scope, left, right), scope, setting)

    cases = by_cases(setting, solve, lambda answer, case: False)
    for case in [case for case in cases if case.answer is None]:
        cases += _refuted_at_sample(case, left, right, setting)
    return OrderProof(tuple(cases))


def _decide_in(scope: Subcase, left: sp.Expr, right: sp.Expr) -> DominanceProof | RefutingPath:
    """As `decide`, but one side may be infinite."""
    region = open_region(scope.setting)
    try:
        lesser = scope.pin(left)
    except Divergent as found:
        greater = scope.pin(right)
        if not found.is_positive:
            region.form(greater)
            return _evident(region)
        path = any_path(region, greater)
        if path is None:
            raise
        return RefutingPath(path.parameter, path.values, sp.oo)
    except Stuck as stuck:
        with suppress(Stuck, Undefined):
            if left.has(Binding) and (proof := derive(region, scope.above(left), scope.pin(right))):
                return proof
        raise stuck from None
    try:
        return decide(region, lesser, scope.pin(right))
    except Divergent as found:
        if not found.is_positive:
            raise
        dispatch.excess(region, lesser)  # Raises Stuck if it may have no value.
        return _evident(region)


def _evident(region: AsymptoticRegion) -> DominanceProof:
    """The proof where a side is infinite, and nothing is left to compare."""
    return DominanceProof(sp.S.Zero, sp.S.Zero, Certificate(ZERO, ZERO, False, (), ()), region)


def with_signs(found: _T, scope: Subcase, setting: Setting) -> _T | RefutingPath:
    """A path in the symbols of the question. A proof stays one about their magnitudes."""
    if isinstance(found, RefutingPath) and scope.orthant.signs:
        return found.on(scope.orthant, setting.variables)
    return found


def decide(
    region: AsymptoticRegion, left: sp.Expr, right: sp.Expr
) -> DominanceProof | RefutingPath:
    """A proof that left = O(right), or a path that refutes it. Raises Stuck if neither is found."""
    stuck = Stuck(
        f"neither a proof nor a counterexample was found for {to_text(left)} ≲ {to_text(right)}"
    )
    try:
        below = region.signed(right)
        proof = derive(region, left, right) if below.sign >= 0 else None
        if proof is not None:
            return proof
        guide = below.form if below.sign > 0 else ZERO
    except Stuck as found:
        stuck, guide = found, dispatch.size(region, right)
        below = None
    path = refuting_path(region, left, right, (dispatch.excess(region, left), guide))
    # Where the right side may be negative, a missing assumption is likelier than a false claim.
    if path is not None and (path.ratio is not None or below is not None):
        return witness_of(path)
    region.signed(left)  # If no rule gives the left side an order, that is what stopped the proof.
    raise stuck


def derive(region: AsymptoticRegion, left: sp.Expr, right: sp.Expr) -> DominanceProof | None:
    """A confirmed proof that left = O(right), or None if none is found."""
    above: Form = dispatch.excess(region, left)
    certificate = region.certify(above, region.form(right))
    return None if certificate is None else DominanceProof(left, right, certificate, region)


def _refuted_at_sample(
    case: Case[DominanceProof | RefutingPath], left: sp.Expr, right: sp.Expr, setting: Setting
) -> list[Case[DominanceProof | RefutingPath]]:
    """One choice of the constants is enough to refute a claim about all of them."""
    for scope in case.scopes:
        with suppress(Stuck, Split, BoundcalcError):
            cell = AsymptoticRegion(scope.setting).cell
            fixed = sorted(scope.setting.constants - scope.setting.integers, key=str)
            point = [
                Relation(x, "==", sp.Rational(cell.sample(x).limit_denominator(8))) for x in fixed
            ]
            point = [r for r in point if r.left.name not in scope.pinned]
            if point:
                proof = prove_order(
                    scope.pin(left), scope.pin(right), scope.setting.assuming(*point)
                )
                if proof.status == "refuted":
                    path = with_signs(proof.deciding.answer, scope, setting)
                    when = (*scope.when, *map(scope.orthant.back, point))
                    return [replace(proof.deciding, answer=path, when=when)]
    return []
