"""Statements and certificates, written briefly."""

from boundcalc.checker import check


def step(claim, rule="signs", *steps, where=(), **data):
    return {"claim": claim, "rule": rule, "data": data, "steps": [*steps], "where": [*where]}


def case(*where):
    """A premise that only brings its hypotheses."""
    return step("0 <= 0", where=where)


def typed(claim, *assume, values=None):
    """p and q are positive, z is nonnegative, x and y are real, and m and n are whole."""
    domains = dict.fromkeys("xymn", "real") | {"p": "positive", "q": "positive", "z": "nonnegative"}
    statement = {"claim": claim, "assume": [*assume], "values": values or {}}
    return statement | {"domains": domains, "integers": ["m", "n"]}


def ruling(proof, *assume):
    return check(typed(proof["claim"], *assume), proof)
