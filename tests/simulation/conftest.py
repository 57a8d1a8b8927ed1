import json
from functools import partial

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


@pytest.fixture
def local_cluster():
    """Makes a Dask cluster on this machine, for a `with` block."""
    distributed = pytest.importorskip("distributed")
    # Even without a dashboard the scheduler opens an HTTP port: keep it local, and empty.
    no_pages = {f"distributed.{part}.http.routes": [] for part in ("scheduler", "worker")}
    with pytest.importorskip("dask").config.set(no_pages):
        yield partial(
            distributed.LocalCluster,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        )
