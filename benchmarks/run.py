"""Measure every speed target beside its baseline: python benchmarks/run.py [AREA ...]

Prints Markdown, and exits with status 1 if a target is missed. Use an idle machine.
"""

import argparse
import importlib
import multiprocessing
import os
import platform
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import Row

AREAS = sorted(
    path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef measure(" in path.read_text()
)


def measure_area(area: str) -> list[Row]:
    return importlib.import_module(area).measure()


def duration(seconds: float) -> str:
    for unit, scale in (("µs", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def cells(row: Row) -> list[str]:
    baseline = row.baseline_name
    if row.baseline_seconds:
        ratio = row.baseline_seconds / row.seconds
        factor = f"{ratio:,.0f}" if ratio >= 10 else f"{max(ratio, 1 / ratio):.2f}"
        relation = "faster" if ratio >= 1 else "as long"
        baseline += f": {duration(row.baseline_seconds)} (ours {factor}× {relation})"
    return [row.name, duration(row.seconds), baseline, row.target, "yes" if row.met else "**no**"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    areas = parser.parse_args().areas or AREAS
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    missed = 0
    for area in areas:
        # A fresh process for each area, so that none gains from another's caches.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            rows = process.submit(measure_area, area).result()
        print(f"\n### {area}\n\n| Job | Time | Baseline | Target | Met |\n|---|--:|---|---|---|")
        for row in rows:
            print(f"| {' | '.join(cells(row))} |", flush=True)
        missed += sum(not row.met for row in rows)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
