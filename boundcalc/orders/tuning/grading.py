"""How a choice of the parameters, or a lower bound, compares with the best rate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, build, substitute
from boundcalc.facts.orthants import signed
from boundcalc.orders.cases import Case
from boundcalc.orders.comparison import compare_orders
from boundcalc.orders.feasibility import surely_holds
from boundcalc.orders.paths.scaling import in_exponents
from boundcalc.orders.rates import Order, find_rate, prove_order
from boundcalc.orders.setting import Setting
from boundcalc.orders.tuning.tuner import Tuned, tune
from boundcalc.timeout import within


@dataclass(frozen=True)
class Grade:
    """A choice has the order `rate`, which is `factor` times the best. None: undecided."""

    source: str
    choice: Mapping[str, sp.Expr]
    when: tuple[Relation, ...]
    feasible: bool | None
    rate: sp.Expr | None = None
    factor: sp.Expr | None = None
    provided: tuple[Relation, ...] = ()  # The choice is feasible only where these hold.

    @property
    def optimal(self) -> bool | None:
        return (
            self.feasible
            and not self.provided
            and (None if self.factor is None else self.factor == 1)
        )


@dataclass(frozen=True)
class Gap:
    """The best rate is `factor` times the rate of the lower bound `id`."""

    id: str
    rate: sp.Expr
    factor: sp.Expr
    fixed: tuple[sp.Symbol, ...]


def grades(
    source: str,
    choice: Mapping[str, sp.Expr],
    bound: sp.Expr,
    over: Sequence[sp.Symbol],
    setting: Setting,
    best: Case[Tuned],
    timeout: float | None,
) -> list[Grade]:
    """The grade of a choice, in each case of the constants. Other parameters are tuned."""
    choice = MappingProxyType(dict(choice))
    try:
        return within(timeout, lambda: list(_grades(source, choice, bound, over, setting, best)))
    except Undecided:
        return [Grade(source, choice, best.when, feasible=None)]


def _grades(
    source: str,
    choice: Mapping[str, sp.Expr],
    bound: sp.Expr,
    over: Sequence[sp.Symbol],
    setting: Setting,
    best: Case[Tuned],
) -> Iterator[Grade]:
    setting = setting.assuming(*best.when)
    chosen = [x for name in choice for x in over if x.name == name]
    rest = [x for x in over if x not in chosen]
    limits = [r for r in setting.assume if not r.free_symbols.isdisjoint(chosen)]
    counts = [x for x in chosen if x in setting.integers and (x.is_positive or choice[x.name] != 0)]
    limits += [Relation(sp.S.One, "<=", build.absolute(x)) for x in counts]
    limits += [Relation(sp.S.Zero, "<=", x) for x in signed(chosen) if x.is_nonnegative]
    needs = [r for r in best.answer.needs if r.free_symbols.isdisjoint(rest)] if best.answer else []
    free = setting.without(*chosen).assuming(*needs)
    try:
        placed = [substitute(limit, choice) for limit in limits]
        expr = substitute(bound, choice)
        steep = not in_exponents([Relation(sp.S.Zero, "<", bound)]).isdisjoint(chosen)
        open_ = [r for r in placed if not _is_met(r, free, by_order=not steep)]
        if any(surely_holds(Relation(r.right, "<", r.left), free) for r in open_):
            yield Grade(source, choice, best.when, feasible=False)
            return
        narrow = free.assuming(*open_)
        cases: list[Case[Order]] | list[Case[Tuned]]
        cases = tune(expr, rest, narrow) if rest else find_rate(expr, narrow)
    except BoundcalcError:
        yield Grade(source, choice, best.when, feasible=False)
        return
    provided = tuple(r for r in open_ if r.free_symbols.isdisjoint(rest))
    for case in cases:
        grade = Grade(source, choice, (*best.when, *case.when), True, provided=provided)
        if case.answer is None or best.answer is None:
            yield grade
        elif best.has_limit and not case.has_limit:
            yield replace(grade, feasible=False, provided=())
        elif best.answer.argmin is None:
            yield replace(grade, rate=case.answer.rate, factor=sp.oo)
        else:
            region = narrow.without(*rest).assuming(*case.when)
            for when, factor in _factors(case.answer.rate, best.answer.rate, region):
                yield replace(
                    grade, when=(*grade.when, *when), rate=case.answer.rate, factor=factor
                )


def _is_met(limit: Relation, setting: Setting, by_order: bool) -> bool:
    """Whether the constraint holds, up to a constant if `by_order`: σ = 1/n meets σ ≥ 8α/n."""
    if surely_holds(limit, setting):
        return True
    return (
        by_order
        and limit.op != "=="
        and prove_order(limit.left, limit.right, setting).status == "proved"
    )


def _factors(
    rate: sp.Expr, best: sp.Expr, setting: Setting
) -> Iterator[tuple[tuple[Relation, ...], sp.Expr | None]]:
    """rate/best, with the constants at which the two have the same order kept apart."""
    for case in compare_orders(rate, best, setting):
        if case.answer is None or case.answer.verdict not in ("same", "larger"):
            yield case.when, None
            continue
        for part in find_rate(rate / best, setting.assuming(*case.when)):
            yield (*case.when, *part.when), part.answer and part.answer.rate


def gap_to(id_: str, rate: sp.Expr, best: Tuned, setting: Setting) -> Gap | None:
    """The ratio of the best rate to a lower bound's `rate`. `setting` has no parameters."""
    if not rate.free_symbols <= {*setting.variables, *setting.constants}:
        return None
    # A lower bound is for the worst problem. Symbols that make ours easier are held fixed.
    shared = tuple(x for x in setting.variables if x in rate.free_symbols)
    uniform = prove_order(rate, best.rate, setting).status == "proved"
    fixed = () if uniform else tuple(x for x in setting.variables if x not in shared)
    held = setting if uniform else replace(setting, variables=shared)
    first, *others = find_rate(best.rate / rate, held)
    return None if first.answer is None or others else Gap(id_, rate, first.answer.rate, fixed)
