"""Seeds, worker processes, a Dask cluster, progress and Ctrl-C."""

import multiprocessing
import os
import select
import signal
import socket
import subprocess
import sys

import pytest

import boundcalc as bc
from boundcalc.simulation import runner

RUNS = [
    ("thm1", {"problem": "ranking", "n": 1000, "trials": 3000}),
    ("thm4", {"problem": "auc", "n": 300, "trials": 3000}),
]


def numbers(**options):
    return [bc.simulate(result, **own, **options).to_dict()["checks"] for result, own in RUNS]


@pytest.fixture(scope="module")
def alone():
    return numbers(seed=5)


def test_a_seed_gives_the_same_numbers_for_any_jobs(alone):
    assert numbers(seed=5, jobs=3) == alone
    for other, same in zip(numbers(seed=6), alone, strict=True):
        assert other[0]["observed"] != same[0]["observed"]


def test_a_dask_cluster_gives_the_same_numbers(alone, local_cluster):
    distributed = pytest.importorskip("distributed")
    with (
        local_cluster(n_workers=0) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        with pytest.raises(bc.BoundcalcError, match="no workers"):
            numbers(scheduler=cluster.scheduler_address)
        cluster.scale(1)
        client.wait_for_workers(1, timeout=60)
        assert numbers(seed=5, scheduler=cluster.scheduler_address) == alone
        (executed,) = client.run(lambda dask_worker: dask_worker.state.executed_count).values()
        assert executed > len(RUNS)


def test_a_scheduler_that_does_not_answer_is_bad_input(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(runner, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(bc.BoundcalcError, match="Cannot reach a Dask scheduler"):
            numbers(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(bc.BoundcalcError, match=r"boundcalc\[cluster\]"):
        numbers(scheduler="unused")


def test_progress_counts_up_to_the_trials():
    seen = []
    bc.simulate("thm3", problem="auc", n=50, trials=5000, on_progress=lambda *x: seen.append(x))
    labels, done, totals = zip(*seen, strict=True)
    assert (set(labels), set(totals)) == ({"auc, n = 50"}, {5000})
    assert len(done) > 1 and list(done) == sorted(set(done)) and done[-1] == 5000


def test_an_interrupt_leaves_no_worker_behind():
    def interrupt(*_):
        raise KeyboardInterrupt

    before = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt):
        bc.simulate("thm3", trials=10**9, jobs=2, on_progress=interrupt)
    assert set(multiprocessing.active_children()) <= before


def test_a_timeout_is_inconclusive():
    answer = bc.simulate("thm3", trials=10**9, timeout=0.2)
    assert (answer.verdict, answer.exit_status) == ("inconclusive", 3)
    assert "timeout" in answer.to_dict()["reason"] and "timeout" in repr(answer)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_long_run_shows_a_bar_and_stops_cleanly_on_ctrl_c():
    screen, terminal = os.openpty()
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from boundcalc.cli import main; main()"
    )
    process = subprocess.Popen(
        [sys.executable, "-c", program, "simulate", "thm3", "--trials", "1e9", "--jobs", "2"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        start_new_session=True,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "100"},
    )

    def read_until(text):
        shown = b""
        while text not in shown and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 4096)
        return shown

    try:
        assert b"1,000,000,000 trials" in read_until(b"000 trials")
        os.killpg(process.pid, signal.SIGINT)  # A terminal signals the whole group.
        ending = read_until(b"Interrupted")
        assert process.communicate(timeout=60)[0] == b""
        assert process.returncode == 130
        assert b"Interrupted" in ending and b"Traceback" not in ending
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        os.close(screen)
        os.close(terminal)


def test_stopping_does_not_hang_while_workers_send_their_results():
    program = """
import contextlib, time
from boundcalc.simulation.runner import running
for turn in range(0, 30, 3):
    with contextlib.suppress(KeyboardInterrupt), running(0, 2, None, None) as runner:
        results = [runner.executor.submit(bytes, 2_000_000) for _ in range(30)]
        results[1].result()
        time.sleep(turn / 10_000)
        raise KeyboardInterrupt
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
