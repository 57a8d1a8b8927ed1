"""A time limit covers the whole call, and a call leaves the process as it found it."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time

import pytest
from commandline import environment, process

import boundcalc as bc
from boundcalc.errors import Undecided
from boundcalc.facts import smt
from boundcalc.timeout import whole_call, within


def forever():
    while True:
        pass


def python(script):
    outcome = process(sys.executable, "-c", textwrap.dedent(script))
    assert (outcome.status, outcome.err) == (0, "")
    return outcome.out.split()


def test_an_import_is_never_cut_in_half(tmp_path, monkeypatch):
    (tmp_path / "slow_module.py").write_text("import time\ntime.sleep(0.3)\nDONE = True\n")
    monkeypatch.syspath_prepend(tmp_path)

    def search():
        import slow_module  # noqa: F401

        forever()

    with pytest.raises(Undecided):
        within(0.02, search)
    assert sys.modules.pop("slow_module").DONE


def test_numpy_works_after_timeouts_that_land_while_it_loads():
    assert python("""
        import boundcalc as bc
        for timeout in (0.01, 0.03, 0.1, 0.2):
            bc.optimize("x + 9/x + ceil(y)/y^2", over="x,y", timeout=timeout)
        import numpy, scipy.optimize
        print(numpy.arange(4).sum(), round(bc.optimize("x + 9/x", over="x").value, 6))
    """) == ["6", "6.0"]


def test_a_callback_of_the_garbage_collector_is_left_to_finish(monkeypatch):
    pauses, lost = [0.2], []

    def callback(*_):
        time.sleep(pauses.pop() if pauses else 0)

    def search():
        gc.callbacks.append(callback)
        gc.collect(0)
        forever()

    monkeypatch.setattr("sys.unraisablehook", lost.append)
    try:
        with pytest.raises(Undecided):
            within(0.05, search)
    finally:
        gc.callbacks.remove(callback)
    assert lost == []


@pytest.mark.skipif(sys.platform == "win32", reason="forks")
def test_the_handlers_of_a_fork_are_left_to_finish():
    """Those of `logging` hold its lock across the fork."""
    pauses, finished = [0.2], []
    os.register_at_fork(
        after_in_parent=lambda: pauses and finished.append(time.sleep(pauses.pop()))
    )
    child = multiprocessing.get_context("fork").Process(target=int)
    with pytest.raises(Undecided):
        within(0.05, lambda: child.start() or forever())
    child.join()
    assert finished


def test_an_outer_limit_passes_through_an_inner_one():
    def search():
        while True:
            try:
                within(30, forever)
            except Undecided:
                continue

    with pytest.raises(Undecided, match=r"0\.05 s"):
        within(0.05, search)


def test_searches_share_the_limit_of_their_call():
    def call():
        with pytest.raises(Undecided):
            within(None, forever)
        return "partial answer"

    assert whole_call(0.05, call) == "partial answer"


@pytest.mark.parametrize("function", ["rate", "evaluate", "show"])
def test_the_limit_covers_reading(function, monkeypatch):
    monkeypatch.setattr("boundcalc.catalog.formulas.read", lambda *_: forever())
    answer = getattr(bc, function)("1/n + 1", timeout=0.05)
    assert answer.exit_status == 3
    assert "timeout" in answer.to_dict()["reason"]


def test_the_limit_of_verify_covers_reading_a_file(tmp_path, monkeypatch):
    file = tmp_path / "slow.toml"
    file.write_text('format = 1\n[symbols]\nn = {role = "variable"}\n[results.r]\nbound = "1/n"')
    monkeypatch.setattr("boundcalc.catalog.entry.Entry.result", lambda *_: forever())
    answer = bc.verify(file, timeout=0.05)
    assert answer.exit_status == 3
    assert "timeout" in answer.reason


def test_a_power_too_long_to_work_with_is_not_written_out():
    claim = "(x + 0.1234567890123456789012345678901)^999999 <= 2 x^999999 + y"
    assert bc.prove(claim, timeout=2).status != "proved"


def test_a_limit_works_off_the_main_thread():
    raised = []

    def work():
        try:
            within(0.05, forever)
        except Undecided as stop:
            raised.append(stop)

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert len(raised) == 1


def hard_problem(session):
    import z3

    x, y, z = z3.Ints("x y z", session.context)
    return [x**3 + y**3 == z**3, x > 0, y > 0, z > 0]


def test_z3_gives_up_after_the_same_work_however_long_it_takes():
    def job(session):
        return session.check(hard_problem(session), 20_000, integers=True)[0], session.spent

    assert smt.run(job) == smt.run(job)
    assert smt.run(job)[0] is None


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_inside_z3_reaches_the_caller():
    script = """
        import z3
        from boundcalc.facts import smt
        def job(session):
            x, y, z = z3.Ints("x y z", session.context)
            print("started", flush=True)
            session.check([x*x*x + y*y*y == z*z*z, x > 0, y > 0, z > 0], 0, integers=True)
            while True:
                session.check([x > 0], 1000, integers=True)
        try:
            smt.run(job)
        except KeyboardInterrupt:
            print("interrupted")
    """
    with subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(script)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=environment(),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        assert child.stdout.readline() == "started\n"
        time.sleep(0.2)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60) == ("interrupted\n", "")


def test_calls_leave_the_warning_filters_and_the_signal_handler_alone():
    assert python("""
        import signal, warnings
        before = list(warnings.filters), signal.getsignal(signal.SIGINT)
        import boundcalc as bc
        bc.prove("x y <= (x^2 + y^2)/2")
        bc.optimize("x + y + 9/(x y)", over="x,y")
        bc.theorems.thm1(gamma="1/n")
        print(before == (list(warnings.filters), signal.getsignal(signal.SIGINT)))
    """) == ["True"]
