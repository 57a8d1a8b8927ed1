"""The reference problems on rates and tuning, beside sympy's Order, limit and solve.

Each problem is timed once, on its first run in the process. Both sides are scored by the oracle
of the tests. sympy cannot be told a region, so it gets several tries and its best one counts.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import sympy as sp
from harness import Row
from sympy.core.cache import clear_cache

import boundcalc as bc
from boundcalc.timeout import within

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from orders.reference import CASES, assert_right, options
from syntax.meaning import python

Case = dict[str, Any]
Solver = Callable[[Case], Iterator[str | None]]

_SECONDS_FOR_SYMPY = 2.0
# Not among the problems. They load the modules, so that no problem pays for an import.
_WARM_UP = [
    {"kind": "rate", "expr": "z + log(z + 1)"},
    {"kind": "compare", "left": "z**3 + 5", "right": "z*log(z)"},
    {"kind": "optimize", "expr": "y**3 + 5/(y*z)", "over": ["y"]},
]


class Attempt(NamedTuple):
    seconds: float
    right: bool


def _ours(case: Case) -> Iterator[str | None]:
    if case["kind"] == "compare":
        yield bc.compare(case["left"], case["right"], **options(case)).verdict
    elif case["kind"] == "rate":
        yield bc.rate(case["expr"], **options(case)).to_dict()["rate"]
    else:
        yield bc.optimize(case["expr"], over=case["over"], **options(case)).to_dict()["rate"]


def _sympy(case: Case) -> Iterator[str | None]:
    if case["kind"] == "compare":
        yield _verdict(python(case["left"]) / python(case["right"]), python(case["vars"][0]))
    elif case["kind"] == "rate":
        yield from _orders(python(case["expr"]), case)
    else:
        bound, over = python(case["expr"]), list(map(python, case["over"]))
        for point in sp.solve([bound.diff(x) for x in over], over, dict=True):
            yield from _orders(sp.simplify(bound.subs(point)), case)


def _verdict(ratio: sp.Expr, large: sp.Symbol) -> str | None:
    limit = sp.limit(ratio, large, sp.oo)
    if limit in (0, sp.oo):
        return "smaller" if limit == 0 else "larger"
    return "same" if limit.is_finite else None


def _orders(expr: sp.Expr, case: Case) -> Iterator[str]:
    """The formula less its constant factor, then its Order in the first variable and in all."""
    variables = list(map(python, case["vars"]))
    yield str(expr.as_independent(*variables, as_Add=False)[1])
    # Order takes all its variables to one point, so those that are bounded above are inverted.
    limits = map(python, case["assume"])
    small = {r.lts for r in limits if r.is_Relational and r.gts.is_number}
    inverted = {x: 1 / x for x in variables if x in small}
    for tracked in dict.fromkeys((tuple(variables[:1]), tuple(variables))):
        with suppress(Exception):
            order = sp.Order(expr.subs(inverted), *((x, sp.oo) for x in tracked))
            yield str(order.expr.subs(inverted))


def _is_right(answer: str | None, case: Case) -> bool:
    if case["kind"] == "compare":
        return answer == case["answer"]
    try:
        assert_right(answer, case)
    except (AssertionError, KeyError, SyntaxError):  # The last two: LambertW, a parameter left in.
        return False
    return True


def _answers(solver: Solver, case: Case, limit: float | None) -> list[str | None]:
    """What the solver has given by the time it ends, fails or runs out of time."""
    found: list[str | None] = []
    with suppress(Exception):
        within(limit, lambda: found.extend(solver(case)))
    return found


def _attempts(solver: Solver, limit: float | None) -> dict[str, Attempt]:
    clear_cache()
    for case in _WARM_UP:
        _answers(solver, case | {"vars": ["z"], "assume": []}, None)
    timed = []
    for case in CASES:
        start = time.perf_counter()
        found = _answers(solver, case, limit)
        timed.append((case, time.perf_counter() - start, found))
    return {
        case["id"]: Attempt(took, any(_is_right(answer, case) for answer in found))
        for case, took, found in timed
    }


def _rows(
    job: str, ours: list[Attempt], theirs: list[Attempt], targets: tuple[float, float], needed: int
) -> Iterator[Row]:
    our_score, their_score = (sum(a.right for a in side) for side in (ours, theirs))
    baseline = f"sympy, {their_score} right, stopped at {_SECONDS_FOR_SYMPY:g} s"
    summaries = {"median": statistics.median, "slowest": max}
    for (word, summary), target in zip(summaries.items(), targets, strict=True):
        took, theirs_took = (summary(a.seconds for a in side) for side in (ours, theirs))
        name = f"{job}, {word} of {len(ours)} ({our_score} right)"
        limit = f"{target:g} s" if target >= 1 else f"{1000 * target:g} ms"
        met = took < target and our_score >= needed
        yield Row(name, took, baseline, theirs_took, f"under {limit}, {needed} right", met)


def measure() -> list[Row]:
    sides = _attempts(_ours, None), _attempts(_sympy, _SECONDS_FOR_SYMPY)

    def of(*kinds: str) -> list[list[Attempt]]:
        return [[side[case["id"]] for case in CASES if case["kind"] in kinds] for side in sides]

    return [
        *_rows("rate and compare", *of("rate", "compare"), (0.05, 2), 32),
        *_rows("optimize", *of("optimize"), (0.2, 5), 37),
    ]
