"""The reference problems on sums, products, integrals and recursions, beside sympy.

`python benchmarks/sums.py rate-` shows those whose ids start so. An order is right if its ratio to
the reference changes little when each variable of a reference point is raised to the 64th power.
"""

import statistics
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import mpmath
import sympy as sp
from harness import Row, cases

import boundcalc as bc
from boundcalc.timeout import within

Case = dict[str, Any]
Orders = list[tuple[list[sp.Basic], sp.Expr]]  # Each with the conditions of its case.

TIMEOUT, _SECONDS_FOR_SYMPY = 10, 2.0
_POWER, _DRIFT = 64, 8
_WARM_UP = [
    {"kind": "rate", "expr": "sum(z**2 + 1/z, z, 2, n)"},
    {"kind": "prove", "claim": "sum(z, z, 1, n) <= n**2"},
    {"kind": "eval", "expr": "sum(z**-3, z, 2, inf)", "values": {}},
]
_BINDERS = {"sum": sp.Sum, "prod": sp.Product, "integral": sp.Integral}
_WORDS = {
    **{word: lambda f, *limits, head=head: head(f, limits) for word, head in _BINDERS.items()},
    **{x: sp.Symbol(x, positive=True) for x in "a b c d A C D G H K L gamma eps".split()},  # noqa: SIM905
    **{x: sp.Symbol(x, positive=True, integer=True) for x in "jkmntT"},
    "inf": sp.oo,
    "ceil": sp.ceiling,
    "log2": lambda x: sp.log(x, 2),
}


class Attempt(NamedTuple):
    seconds: float
    is_right: bool | None  # None if there was no answer.


def _read(text: str) -> Any:
    left, equals, right = text.replace("==", "=").partition(" = ")
    return (
        sp.Eq(_read(left), _read(right)) if equals else sp.sympify(text.replace("<~", "<="), _WORDS)
    )


def _orders(answer: dict, key: str) -> Orders:
    found = answer.get("cases") or [{"when": [], "rate": answer[key]}]
    return [([*map(_read, each["when"])], _read(each["rate"])) for each in found]


def _ours(case: Case) -> Any:
    options = {"assume": case.get("assume", []), "timeout": TIMEOUT}
    if case["kind"] == "eval":
        return bc.evaluate(case["expr"], values=case["values"], **options).value
    if case["kind"] == "prove":
        answer = bc.prove(case["claim"], **options)
    elif case["kind"] == "rate":
        answer = bc.rate(case["expr"], vars=case.get("vars"), **options)
    else:
        asked = {"claim": case["claim"]} if "claim" in case else {"vars": case["vars"]}
        answer = bc.recur(case["step"], start=case["start"], **asked, **options)
    if answer.exit_status == 3:
        return None
    return answer.status == "proved" if "claim" in case else _orders(answer.to_dict(), "rate")


def _sympy(case: Case) -> Any:
    """`doit` or `rsolve` for a closed form, and then `Order`, `simplify` or `evalf`."""
    t, horizon, a = _WORDS["t"], _WORDS["T"], sp.Function("a")

    def entries(text: str) -> Any:
        return sp.sympify(text.replace("[", "(").replace("]", ")"), _WORDS | {"a": a})

    if case["kind"] == "eval":
        formula = _read(case["expr"])
        return float(
            formula.subs({x: case["values"][x.name] for x in formula.free_symbols}).evalf()
        )
    if case["kind"] == "recursion":
        step, start = entries(case["step"]), entries(case["start"])
        closed = sp.rsolve(step.lhs - step.rhs, a(t), {start.lhs: start.rhs})
        formula = (
            closed <= entries(case["claim"]).rhs if "claim" in case else closed.subs(t, horizon)
        )
    else:
        formula = _read(case.get("claim") or case["expr"]).doit()
    if "claim" in case:
        return {sp.true: True, sp.false: False}.get(sp.simplify(formula))
    order = sp.Order(formula, (_read(case["vars"][0]), sp.oo)).expr
    return None if order.has(*_BINDERS.values()) else [([], order)]


def _value(orders: Orders, point: dict[str, Any]) -> mpmath.mpf:
    def at(formula: sp.Basic) -> Any:
        symbols = list(formula.free_symbols)
        return sp.lambdify(symbols, formula, "mpmath")(*(point[x.name] for x in symbols))

    return at(next(rate for when, rate in orders if all(map(at, when))))


def _is_right(answer: Any, case: Case) -> bool:
    if case["kind"] == "eval":
        return abs(answer / case["value"] - 1) < 1e-9
    if "claim" in case:
        return answer == case["truth"]
    wanted = _orders(case, "answer")
    with mpmath.workdps(3000), suppress(Exception):
        for given in case["points"]:
            near = {x: mpmath.mpf(str(value)) for x, value in given.items()}
            far = near | {x: near[x] ** _POWER for x in case["vars"]}
            first, last = (_value(answer, point) / _value(wanted, point) for point in (near, far))
            if not 1 / _DRIFT < last / first < _DRIFT:
                return False
        return True
    return False


def _attempts(
    solver: Callable[[Case], Any], problems: list[Case], limit: float | None
) -> list[Attempt]:
    warnings.simplefilter("ignore")
    found = []
    for case in [*_WARM_UP, *problems]:
        start, answer = time.process_time(), None
        with suppress(Exception):
            answer = within(limit, lambda case=case: solver(case))
        took = time.process_time() - start
        if case in problems:
            found.append(Attempt(took, None if answer is None else _is_right(answer, case)))
    return found


def _series() -> list[Case]:
    return [case | {"kind": "prove"} for case in cases("claims") if "sum(" in case["claim"]]


def _score(attempts: list[Attempt]) -> tuple[int, int, float]:
    right, wrong = (sum(each.is_right is verdict for each in attempts) for verdict in (True, False))
    return right, wrong, statistics.median(each.seconds for each in attempts)


def measure() -> list[Row]:
    problems, series = cases("sums"), _series()
    ours = _attempts(_ours, problems + series, None)
    right, wrong, median = _score(ours[: len(problems)])
    their_right, their_wrong, theirs = _score(_attempts(_sympy, problems, _SECONDS_FOR_SYMPY))
    name = f"{right} of {len(problems)} problems right, {wrong} wrong; median"
    baseline = (
        f"sympy, {their_right} right, {their_wrong} wrong, stopped at {_SECONDS_FOR_SYMPY:g} s"
    )
    is_met = right >= 58 and not wrong and median < 0.5
    rows = [Row(name, median, baseline, theirs, "58 right, none wrong, under 0.5 s", is_met)]
    right, wrong, median = _score(ours[len(problems) :])
    name = f"{right} of {len(series)} claims with series right, {wrong} wrong; median"
    rows.append(Row(name, median, "", None, "all", right == len(series)))
    values = [x.seconds for x, case in zip(ours, problems, strict=False) if case["kind"] == "eval"]
    name = f"`eval` of up to 10¹² or infinitely many terms, slowest of {len(values)}"
    return [*rows, Row(name, max(values), "", None, "under 1 s", max(values) < 1)]


if __name__ == "__main__":
    chosen = [x for x in cases("sums") + _series() if x["id"].startswith(tuple(sys.argv[1:]) or "")]
    for problem, attempt in zip(chosen, _attempts(_ours, chosen, None), strict=True):
        verdict = {True: "right", False: "WRONG", None: "unknown"}[attempt.is_right]
        print(f"{problem['id']:32} {verdict:8} {attempt.seconds:.2f} s")
