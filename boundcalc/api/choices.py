"""How a choice of the parameters, or a lower bound, measures up to the best rate."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import sympy as sp

from boundcalc.api import orders
from boundcalc.api.inputs import ask
from boundcalc.catalog import Question
from boundcalc.catalog.setting import order_setting
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, substitute, symbol
from boundcalc.orders import Setting, find_rate, prove_order
from boundcalc.orders.cases import Case
from boundcalc.orders.comparison import compare_orders
from boundcalc.orders.paths.scaling import in_exponents
from boundcalc.orders.rates import Order
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.tuning.tuner import Tuned, tune
from boundcalc.report.document import BigO, Inline, Styled, joined
from boundcalc.syntax import read_name, to_python
from boundcalc.syntax.read.reader import spelt_name
from boundcalc.timeout import within

Claim = str | Mapping[Any, Any]

# A comma, semicolon or space before NAME= starts the next parameter, unless a bracket is open.
_NEXT_PARAMETER = re.compile(r"[,;\s]+(?=[^\s=,;()]+\s*=)")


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

    def _to_dict(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "choice": {name: to_python(value) for name, value in self.choice.items()},
            "when": list(map(to_python, self.when)),
            "feasible": self.feasible and not self.provided,
            "feasible_where": list(map(to_python, self.provided)),
            "optimal": self.optimal,
            "rate": orders.python_of(self.rate),
            "factor": None if self.factor == sp.oo else orders.python_of(self.factor),
            "unbounded": self.factor == sp.oo,
        }

    def _row(self) -> tuple[Inline, Inline]:
        choice = joined((symbol(name), " ≍ ", value) for name, value in self.choice.items())
        said: Inline = (" gives ", BigO(self.rate)) if self.rate is not None else ""
        if self.feasible is False:
            said = (" is ", Styled("not feasible", "bad"), ": it breaks an assumption")
        elif self.factor is None:
            said = (said, ": ", Styled("unknown", "warn"))
        elif self.factor == 1:
            said = (said, ": ", Styled("optimal", "good"))
        else:
            said = (said, ", which ", Styled("loses a factor ", "warn"), self.factor)
        when = (" when ", orders.when_of(self.when)) if self.when else ""
        only = (Styled(", but it is feasible only where ", "warn"), joined(self.provided))
        return f"{self.source} choice", (choice, said, when, only if self.provided else "")


@dataclass(frozen=True)
class Gap:
    """The best rate is `factor` times the rate of the lower bound `id`."""

    id: str
    rate: sp.Expr
    factor: sp.Expr
    fixed: tuple[sp.Symbol, ...]

    def _to_dict(self) -> dict[str, Any]:
        formulas = {"rate": to_python(self.rate), "factor": to_python(self.factor)}
        return {"id": self.id, **formulas, "fixed": [x.name for x in self.fixed]}

    def _row(self) -> tuple[Inline, Inline]:
        said = "matched" if self.factor == 1 else ("the tuned rate is ", self.factor, " times that")
        fixed = (", for fixed ", joined(self.fixed)) if self.fixed else ""
        return "lower bound", (BigO(self.rate, "Omega"), f" by {self.id}; ", said, fixed)


def _parameters(claimed: str) -> Iterator[str]:
    start = 0
    for gap in _NEXT_PARAMETER.finditer(claimed):
        part, name = claimed[start : gap.start()], claimed[gap.end() :].partition("=")[0]
        if sum(map(part.count, "([{")) <= sum(map(part.count, ")]}")) and spelt_name(name):
            yield part
            start = gap.end()
    yield claimed[start:]


def read_claim(claimed: Claim, question: Question) -> dict[str, sp.Expr]:
    if isinstance(claimed, str):
        pairs = [part.partition("=") for part in _parameters(claimed.strip())]
        if not all(name and value for name, _, value in pairs):
            raise BoundcalcError('A choice is written as in --claimed "sigma=1/sqrt(n)".')
        claimed = {name: value for name, _, value in pairs}
    if not isinstance(claimed, Mapping):
        raise BoundcalcError('A choice is a text or a mapping, such as {"sigma": "1/sqrt(n)"}.')
    names = [read_name(str(name).strip()) for name in claimed]
    for name in names:
        if symbol(name) not in question.over:
            raise BoundcalcError(f"--claimed gives {name}, which is not among those of --over.")
    posed = ask(question.originals, {**question.values, **claimed}, load=question.catalog)
    return {name: posed.values[name] for name in names}


def grades(
    source: str,
    choice: Mapping[str, sp.Expr],
    question: Question,
    best: Case[Tuned],
    timeout: float | None,
) -> list[Grade]:
    """The grade of a choice, in each case of the constants. Other parameters are tuned."""
    choice = MappingProxyType(dict(choice))
    try:
        return within(timeout, lambda: list(_grades(source, choice, question, best)))
    except Undecided:
        return [Grade(source, choice, best.when, feasible=None)]


def _grades(
    source: str, choice: Mapping[str, sp.Expr], question: Question, best: Case[Tuned]
) -> Iterator[Grade]:
    setting = order_setting(question).assuming(*best.when)
    chosen = list(map(symbol, choice))
    rest = [x for x in question.over if x not in chosen]
    limits = [r for r in setting.assume if not r.free_symbols.isdisjoint(chosen)]
    limits += [Relation(sp.S.One, "<=", x) for x in chosen if x in setting.integers]
    needs = [r for r in best.answer.needs if r.free_symbols.isdisjoint(rest)] if best.answer else []
    free = setting.without(*chosen).assuming(*needs)
    try:
        placed = [substitute(limit, choice) for limit in limits]
        expr = substitute(question.bounds[0].expr, choice)
        steep = not in_exponents([Relation(sp.S.Zero, "<", question.bounds[0].expr)]).isdisjoint(
            chosen
        )
        open_ = [r for r in placed if not _is_met(r, free, by_order=not steep)]
        if any(AsymptoticRegion(free).surely_holds(Relation(r.right, "<", r.left)) for r in open_):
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
    """A choice is given up to a constant, so σ = 1/n meets σ ≥ 8α/n unless its constant matters."""
    if AsymptoticRegion(setting).surely_holds(limit):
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


def gaps(question: Question, best: Tuned) -> Iterator[Gap]:
    """The distance to each lower bound on the same quantity that the catalog has."""
    bound = question.originals[0]
    setting = order_setting(question).without(*question.over).assuming(*best.needs)
    for lower in question.catalog.values() if bound.quantity and best.argmin else ():
        if lower.direction != "lower" or lower.quantity != bound.quantity or not lower.id:
            continue
        rate = substitute(lower.expr, question.values)
        if not rate.free_symbols <= {*setting.variables, *setting.constants}:
            continue
        # A lower bound is for the worst problem. Symbols that make ours easier are held fixed.
        shared = tuple(x for x in setting.variables if x in rate.free_symbols)
        uniform = prove_order(rate, best.rate, setting).status == "proved"
        fixed = () if uniform else tuple(x for x in setting.variables if x not in shared)
        held = setting if uniform else replace(setting, variables=shared)
        first, *others = find_rate(best.rate / rate, held)
        if first.answer is not None and not others:
            yield Gap(lower.id, rate, first.answer.rate, fixed)
