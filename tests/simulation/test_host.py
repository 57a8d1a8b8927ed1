"""A simulation leaves its caller's processes, threads and settings as they were."""

import multiprocessing
import os
import select
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

import boundcalc as bc
from boundcalc.simulation.runner import running

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")
SMALL = {"problem": "ranking", "n": 100, "trials": 300}
ENDLESS = {"problem": "ranking", "n": 100, "trials": 10**9}


def script(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode().split()


def test_stopping_spares_a_child_that_the_caller_started_meanwhile():
    bystander = multiprocessing.Process(target=time.sleep, args=(600,))

    def start_and_interrupt(*_):
        bystander.start()
        raise KeyboardInterrupt

    before = set(multiprocessing.active_children())
    try:
        with pytest.raises(KeyboardInterrupt):
            bc.simulate("thm3", jobs=2, on_progress=start_and_interrupt, **ENDLESS)
        bystander.join(0.2)
        assert set(multiprocessing.active_children()) - before == {bystander}
    finally:
        bystander.kill()
        bystander.join()


def test_a_timeout_spares_the_workers_of_another_call():
    expected = bc.simulate("thm3", **SMALL).to_dict()
    with ThreadPoolExecutor(1) as threads:
        stopped = threads.submit(bc.simulate, "thm3", jobs=2, timeout=1, **ENDLESS)
        other = bc.simulate("thm3", jobs=2, on_progress=lambda *_: stopped.result(), **SMALL)
    assert "timeout" in stopped.result().reason
    assert other.to_dict() == expected


@posix
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_busy_workers_end_with_their_parent(ending):
    program = """
import time
from boundcalc.simulation.runner import running
with running(0, 2, None, None) as runner:
    runner.executor.submit(time.sleep, 600)
    runner.executor.submit(int).result()
    print(flush=True)
    time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"\n"
        process.send_signal(getattr(signal, ending))
        # The workers share the parent's output, which ends only once they all have.
        assert select.select([process.stdout], [], [], 60)[0]
        assert process.stdout.read() == b""


def test_a_worker_that_dies_is_reported_and_an_error_in_one_is_passed_on():
    with running(0, 2, None, None) as runner:
        with pytest.raises(ZeroDivisionError):
            runner.executor.submit(divmod, 1, 0).result(60)
        with pytest.raises(bc.BoundcalcError, match="ended early"):
            runner.executor.submit(os._exit, 1).result(60)


@posix
def test_a_worker_of_the_callers_pool_gets_the_same_numbers():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        inside = pool.apply_async(bc.simulate, ("thm3",), {"jobs": 2, **SMALL}).get(120)
    assert inside.to_dict() == bc.simulate("thm3", **SMALL).to_dict()


@pytest.mark.skipif(sys.platform != "linux", reason="other start methods fix themselves")
def test_the_start_method_stays_the_callers_to_choose():
    program = f"""
import multiprocessing, boundcalc as bc
if multiprocessing.get_all_start_methods()[0] == "fork":
    bc.simulate("thm3", jobs=2, **{SMALL})
multiprocessing.set_start_method("spawn")
print(*(bc.simulate("thm3", jobs=jobs, **{SMALL}).checks[0].observed for jobs in (1, 2)))
"""
    alone, spawned = script(program)
    assert alone == spawned


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_overlapping_calls_restore_the_blas_threads():
    """The call that starts first ends first, so the two are not nested."""
    first_runs, second_runs, during = threading.Event(), threading.Event(), []

    def hold_first(*_):
        during.append(blas_threads())
        first_runs.set()
        assert second_runs.wait(60)

    def outlast_first(*_):
        second_runs.set()
        first.result(60)

    bc.simulate("thm3", **SMALL)  # Loads every BLAS.
    before = blas_threads()
    with ThreadPoolExecutor(1) as threads:
        first = threads.submit(bc.simulate, "thm3", on_progress=hold_first, **SMALL)
        assert first_runs.wait(60)
        bc.simulate("thm3", on_progress=outlast_first, **SMALL)
        assert blas_threads() == before
    assert during[0] <= {1}


@pytest.fixture
def cluster(local_cluster):
    with local_cluster(
        protocol="tcp", n_workers=1, threads_per_worker=1, processes=False
    ) as cluster:
        yield cluster


def simulate_until(cluster, mishap, **options):
    pending = [mishap]
    return bc.simulate(
        "thm3",
        scheduler=cluster.scheduler_address,
        on_progress=lambda *_: pending and pending.pop()(),
        **ENDLESS,
        **options,
    )


def test_the_timeout_covers_dask_workers_that_go_away(cluster):
    answer = simulate_until(cluster, lambda: cluster.scale(0), timeout=3)
    assert (answer.verdict, "timeout" in answer.reason) == ("inconclusive", True)


def test_without_a_timeout_a_cluster_with_no_workers_is_given_up(cluster, monkeypatch):
    def lose_workers():
        cluster.scale(0)
        monkeypatch.setattr("boundcalc.simulation.runner._GRACE_SECONDS", 1.5)

    answer = simulate_until(cluster, lose_workers)
    assert (answer.verdict, "no workers" in answer.reason) == ("inconclusive", True)


def test_a_scheduler_that_goes_away_stops_the_run(cluster):
    answer = simulate_until(cluster, cluster.close)
    assert (answer.verdict, "Dask cluster" in answer.reason) == ("inconclusive", True)
