"""How many claims are decided as typed, and how soon, beside z3 and cvc5.

`python benchmarks/claims.py ID ...` shows each one's answers on the claims of those ids.
"""

import multiprocessing
import statistics
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from typing import NamedTuple

import solvers
from harness import Row, claims

import boundcalc as bc

TIMEOUT, SOLVER_LIMIT = 10, 1
_WARM_UP = ["2 x y z <= x^2 z + y^2 z", "log(1 + 2 x) <= 3 x", "z^3 <= 5"]
# No counterexample to these is known, and each is beyond the prover's methods.
_HARD = [
    {"claim": "x^(2 y) + y^(2 x) <= 1", "assume": ["x + y = 1"]},
    {"claim": "x^(e y) + y^(e x) <= x^(e x) + y^(e y)", "assume": []},
    {"claim": "x^(y + z) + y^(z + x) + z^(x + y) >= 1", "assume": []},
    {"claim": "(3/2)^n - floor((3/2)^n) <= 1 - (3/4)^n", "assume": ["n >= 2"]},
    {"claim": "n pi - floor(n pi) >= n^-20", "assume": ["n >= 2"]},
]


class Decision(NamedTuple):
    truth: bool | None
    seconds: float


def _ours(case: dict) -> Decision:
    start = time.process_time()
    try:
        options = {"assume": case["assume"], "real": case.get("real"), "timeout": TIMEOUT}
        answer = bc.prove(case["claim"], **options)
    except bc.BoundcalcError:
        return Decision(None, time.process_time() - start)
    if answer.status == "unknown" and "timeout" in answer.reason:
        return Decision(None, TIMEOUT)  # On a busy machine its CPU time would be less.
    truth = {"proved": True, "refuted": False}.get(answer.status)
    return Decision(truth, time.process_time() - start)


def _theirs(name: str, cases: list[dict]) -> dict[str, Decision]:
    exact = (case for case in cases if "<~" not in case["claim"])
    return {case["id"]: Decision(*solvers.decide(name, case, SOLVER_LIMIT)) for case in exact}


def _run(
    cases: list[dict], hard: list[dict]
) -> tuple[dict[str, dict[str, Decision]], list[Decision]]:
    """Each prover's decisions by id, and ours on the hard claims. The solvers get a second core."""
    warnings.simplefilter("ignore")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other:
        installed = filter(find_spec, solvers.SOLVERS)
        theirs = {name: other.submit(_theirs, name, cases) for name in installed}
        for claim in _WARM_UP:
            bc.prove(claim)
        ours, unknown = {case["id"]: _ours(case) for case in cases}, [*map(_ours, hard)]
        return {"ours": ours} | {name: job.result() for name, job in theirs.items()}, unknown


def _rows(cases: list[dict], hard: list[dict]) -> list[Row]:
    truth = {case["id"]: case["truth"] for case in cases}
    found, tried = _run(cases, hard)
    ours = found.pop("ours")

    def answering(decisions: dict[str, Decision], rightly: bool) -> list[str]:
        return [x for x, each in decisions.items() if each.truth is (truth[x] == rightly)]

    def median(decisions: dict[str, Decision], ids) -> float:
        return statistics.median(decisions[x].seconds for x in ids)

    right, wrong = answering(ours, True), answering(ours, False)
    for x in (x for x in ours if x not in right):
        print(f"{'Wrong' if x in wrong else 'Undecided'}: {x}", file=sys.stderr)
    name = f"{len(right)} of {len(ours)} claims decided, {len(wrong)} wrongly"
    total, is_met = sum(each.seconds for each in ours.values()), len(ours) - len(right) <= 3
    middle = median(ours, ours)
    rows = [
        Row(name, total, "", None, "all but 3, none wrongly", is_met and not wrong),
        Row("A claim, median", middle, "", None, "under 0.1 s", middle < 0.1),
    ]
    for solver in solvers.SOLVERS:
        if solver not in found:
            print(f"{solver} is not installed, so it is left out.", file=sys.stderr)
            continue
        theirs = found[solver]
        own, mine = answering(theirs, True), [x for x in right if x in theirs]
        both = [x for x in own if x in mine]
        name = (
            f"{len(mine)} of {len(theirs)} exact claims; median of the {len(both)} that both decide"
        )
        score = f"{solver} decides {len(own)}, {len(answering(theirs, False))} wrongly"
        times = median(ours, both), score, median(theirs, both)
        rows.append(Row(name, *times, "more claims", len(mine) > len(own)))
    if waits := [each.seconds for each in (*tried, *ours.values()) if each.truth is None]:
        wait = statistics.median(waits)
        name = f"`unknown`, median of {len(waits)}, each stopped at {TIMEOUT} s"
        rows.append(Row(name, wait, "", None, "under 5 s", wait < 5))
    return rows


def measure() -> list[Row]:
    return _rows(claims(), _HARD)


if __name__ == "__main__":
    chosen = [case for case in claims() if case["id"] in sys.argv[1:]]
    for prover, decisions in _run(chosen, [])[0].items():
        for id_, decision in decisions.items():
            print(f"{prover:5} {id_:40} {decision.truth!s:6} {decision.seconds:.3f} s")
