"""Command lines with the numbers that they must give."""

import json
from functools import reduce

import pytest
from commandline import ROOT, boundcalc

LINES = (ROOT / "tests" / "cases" / "numbers.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda x: " ".join(x["args"]))
def test_case(case):
    outcome = boundcalc(*case["args"], "--json")
    answer = json.loads(outcome.out)
    assert outcome.status == case.get("exit", 0), answer
    if "says" in case:
        assert case["says"] in answer["error"]
    for path, expected in case.get("expect", {}).items():
        found = reduce(dict.__getitem__, path.split("."), answer)
        if isinstance(expected, float):
            assert found == pytest.approx(expected, rel=case.get("rel", 1e-12), abs=0)
        else:
            assert (found, type(found)) == (expected, type(expected))
