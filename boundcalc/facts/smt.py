"""Running z3: on a thread of its own, and under a resource limit in place of a clock.

z3's Python layer cannot be interrupted safely. An exception that lands in it is lost in a
finaliser, or leaves a half-made object. So Ctrl-C and time limits meet only a waiting thread,
which then tells z3 to stop.
"""

import threading
from collections.abc import Callable, Iterable
from contextvars import copy_context
from typing import Any, TypeVar

_SLICE = 0.02
_SLICES_TO_STOP = 50

_T = TypeVar("_T")


class _Stopped(BaseException):
    """No one waits for the job any more."""


class Session:
    """A z3 context, and the units of work that its checks have spent."""

    def __init__(self) -> None:
        self.context: Any = None
        self.spent = 0
        self.stopped = False

    def check(
        self, constraints: Iterable[Any], resources: int, integers: bool = False
    ) -> tuple[bool | None, Any]:
        """Whether the constraints have a solution, and one if so. None if `resources` run out."""
        import z3

        if self.stopped:
            raise _Stopped
        if integers:
            solver = z3.Then("simplify", "solve-eqs", "smt", ctx=self.context).solver()
        else:
            solver = z3.Tactic("qfnra-nlsat", self.context).solver()
        solver.set(rlimit=resources, ctrl_c=False)
        solver.add(*constraints)
        try:
            outcome = solver.check()
        except z3.Z3Exception:
            return None, None
        self.spent = solver.statistics().get_key_value("rlimit count")
        if outcome == z3.sat:
            return True, solver.model()
        return (False if outcome == z3.unsat else None), None


def run(job: Callable[[Session], _T]) -> _T:
    """Return `job(session)`, which must hold no object of z3's."""
    session, running = Session(), threading.Lock()
    results: list[_T] = []
    errors: list[BaseException] = []
    closing = threading.Lock()

    def work() -> None:
        try:
            import z3

            session.context = z3.Context()
            results.append(job(session))
        except BaseException as error:
            errors.append(error)
        finally:
            with closing:
                session.context = None
            running.release()

    running.acquire()
    try:
        threading.Thread(target=copy_context().run, args=[work], daemon=True).start()
        while not running.acquire(timeout=_SLICE):
            pass
    except BaseException:
        session.stopped = True
        for _ in range(_SLICES_TO_STOP):
            with closing:
                if session.context is not None:
                    session.context.interrupt()
            if results or errors or running.acquire(timeout=_SLICE):
                break
        raise
    if errors:
        raise errors.pop()
    return results[0]
