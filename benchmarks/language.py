"""Reading and printing formulas and theorem files: growth of the time, and speed of refusals."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import sympy as sp
from harness import Row, seconds

import boundcalc as bc
from boundcalc.syntax import to_latex, to_python, to_text

_HEAD = 'format = 1\n[symbols]\nx = { role = "variable" }\n'
_ENTRY = """
[results.gap{k}]
assume = ["n >= 2", "delta < 1/e"]
failure = "delta"
derivation = "thm1(gamma = {k} lemB2)"
bound = "32*{k} L^2/(n sigma) + 66 M sqrt(log(e/delta)/n) + 2600*{k} L^2 log2(2 n)/(n sigma)"
"""
_GROWTH = "at most twice linear"


def _cold(job: Callable[[], object]) -> float:
    sp.core.cache.clear_cache()
    return seconds(job)


def _read_and_print(terms: int, name: str) -> float:
    text = " + ".join(f"{k} {name}^{k} log(n)^{k % 7}/n^({k}/7)" for k in range(1, terms + 1))
    return _cold(lambda: [show(bc.parse(text).expr) for show in (to_text, to_python, to_latex)])


def _load(path: Path, results: int) -> float:
    path.write_text(_HEAD + "".join(_ENTRY.format(k=k + 1) for k in range(results)))
    return _cold(lambda: bc.load(path))


def _refusal(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    try:
        job()
    except bc.BoundcalcError:
        return time.perf_counter() - start
    raise AssertionError("Input past a limit was accepted.")


def _slowest_refusal(path: Path) -> float:
    formulas = ["9**9**9**9", "(" * 9000 + "n" + ")" * 9000, "n^" * 9000 + "n", "n + " * 10**6]
    times = [_refusal(lambda text=text: bc.parse(text)) for text in formulas]
    for step in ("s{k} log(s{k} + 1)", "s{k}(x = s{k}) + log(x)", "2 s{k}"):
        entry = '[results.s{next}]\nderivation = "' + step + '"\n'
        chain = "".join(entry.format(k=k, next=k + 1) for k in range(1000))
        path.write_text(f'{_HEAD}[results.s0]\nbound = "x"\n{chain}')
        times.append(_refusal(lambda: bc.load(path)))
    return max(times)


def measure() -> list[Row]:
    bc.parse("thm1(gamma=lemB2)")
    short, long = _read_and_print(10, "a"), _read_and_print(100, "b")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paper.toml")
        few, many = _load(path, 50), _load(path, 500)
        refusal = _slowest_refusal(path)
    return [
        Row(
            "Read and print a 100-term formula", long, "10 terms", short, _GROWTH, long < 20 * short
        ),
        Row("Load a 500-result theorem file", many, "50 results", few, _GROWTH, many < 20 * few),
        Row("Slowest refusal of a formula or file", refusal, "", None, "under 2 s", refusal < 2),
    ]
