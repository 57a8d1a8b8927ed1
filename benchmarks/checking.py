"""How many proofs the checker replays in full, and what that costs."""

import multiprocessing
import statistics
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

from harness import Row, claims, median_pair

_WARM_UP = ["2 x y z <= x^2 z + y^2 z", "log(1 + 2 x) <= 3 x"]
_RUNS = 3


def _start(is_checking: bool) -> None:
    import boundcalc as bc
    from boundcalc.api import prove
    from boundcalc.prover import decide

    warnings.simplefilter("ignore")
    if not is_checking:
        prove.typed_claim = lambda *_: None
        prove.searched = lambda claim, region, _, guards: decide(claim, region, guards)
        prove.checked = lambda verdict, *_: verdict
    for claim in _WARM_UP:
        bc.prove(claim)


def _prove(case: dict) -> dict | None:
    """The times of a proof and of its replay alone. None unless it is proved."""
    import boundcalc as bc
    from boundcalc.checker import check

    start = time.process_time()
    try:
        options = {"assume": case["assume"], "real": case.get("real")}
        answer = bc.prove(case["claim"], timeout=case.get("timeout", 10), **options)
    except bc.BoundcalcError:
        return None
    proved = time.process_time()
    if answer.status != "proved":
        return None
    proof = answer.to_dict()
    start_of_replay = time.process_time()
    check(proof["typed"], proof.get("certificate"))
    replay = time.process_time() - start_of_replay
    return {"proof": proved - start, "replay": replay, "checked": answer.checked}


def _run(cases: list[dict]) -> list[tuple[dict | None, dict | None]]:
    """Each case with checking and without."""
    spawn = multiprocessing.get_context("spawn")
    with (
        ProcessPoolExecutor(1, spawn, _start, (True,)) as ours,
        ProcessPoolExecutor(1, spawn, _start, (False,)) as plain,
    ):
        return [tuple(side.submit(_prove, c).result() for side in (ours, plain)) for c in cases]


def _catalog() -> Row:
    import boundcalc as bc

    start = time.process_time()
    results = bc.verify().to_dict()["results"]
    took = time.process_time() - start
    bounds = [c for r in results for c in r["checks"] if c["check"] == "bound" and "typed" in c]
    count = sum(check["checked"] for check in bounds)
    name = f"The catalog: {count} of {len(bounds)} `bound` inequalities checked"
    return Row(name, took, "", None, "all", count == len(bounds))


def measure() -> list[Row]:
    cases = [case for case in claims() if case["truth"] and "<~" not in case["claim"]]
    first = _run(cases)
    for k, (ours, plain) in enumerate(first):
        if plain and not ours:  # It may have been just within the short timeout.
            cases[k]["timeout"] = 30
            (first[k],) = _run([cases[k]])
    proved = [ours for ours, _ in first if ours]
    count, lost = sum(p["checked"] for p in proved), sum(bool(b and not a) for a, b in first)
    both = [case for case, pair in zip(cases, first, strict=True) if all(pair)]
    runs = [
        [pair for pair in run if all(pair)] for run in (first, *map(_run, [both] * (_RUNS - 1)))
    ]

    def timed(name: str, key: str, summary, most: float | None) -> Row:
        ours, plain = median_pair(
            (summary(a[key] for a, _ in run), summary(b["proof"] for _, b in run)) for run in runs
        )
        target = f"at most {most} times" if most else "none"
        return Row(
            name, ours, "the proof unchecked", plain, target, not most or ours <= most * plain
        )

    share = f"{count} of {len(proved)} proved claims checked, {lost} lost"
    is_met = count >= 0.85 * len(proved) and not lost
    return [
        Row(share, sum(p["proof"] for p in proved), "", None, "85%, none lost", is_met),
        _catalog(),
        timed("Replay alone, median", "replay", statistics.median, 0.25),
        timed("Proof, certificate and replay, median", "proof", statistics.median, 1.25),
        timed(f"The same, total of {len(both)}", "proof", sum, None),
    ]
