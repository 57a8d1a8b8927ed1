import json

import pytest

import boundcalc as bc

SYMBOLS = """
format = 1
[symbols]
n = { role = "variable", integer = true }
T = { role = "variable", integer = true }
sigma = { role = "variable" }
gamma = { role = "variable" }
L = { role = "constant" }
C = { role = "constant" }
delta = { role = "confidence" }
"""


@pytest.fixture(scope="session")
def own(tmp_path_factory):
    """Simulates a result of the user's, given as its keys."""

    def simulate(keys, **options):
        path = tmp_path_factory.mktemp("own") / "own.toml"
        lines = (f"{key} = {json.dumps(value)}" for key, value in keys.items())
        path.write_text(SYMBOLS + "[results.own]\n" + "\n".join(lines), encoding="utf-8")
        return bc.simulate("own", load=path, **options)

    return simulate
