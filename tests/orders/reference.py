"""The reference problems of tests/cases/rates.jsonl, and what makes an answer to one right."""

import json
from pathlib import Path

from orders.enclosures import length, names
from orders.extremes import Region, assert_same_order

_LINES = (Path(__file__).parent.parent / "cases" / "rates.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in _LINES]


def options(case):
    return {"vars": case["vars"], "assume": case["assume"]}


def regions(case):
    """The region of the variables, for each sample of the constants."""
    over = set(case.get("over", ()))
    texts = [case[key] for key in ("expr", "left", "right") if key in case] + case["assume"]
    others = sorted(set().union(*map(names, texts)) - over - set(case["vars"]))
    assume = tuple(r for r in case["assume"] if over.isdisjoint(names(r)))
    for sample in (case.get("constants", {}), *case.get("constants_alt", ())):
        constants = dict.fromkeys(others, 1.5) | sample
        yield Region(tuple(case["vars"]), assume, constants)


def assert_right(rate, case):
    """The rate has the order of the reference for each sample, and is about as short."""
    for region in regions(case):
        assert_same_order(rate, case["answer"], region)
    assert length(rate) <= 1.3 * length(case["answer"]) + 2, f"{rate} against {case['answer']}"
