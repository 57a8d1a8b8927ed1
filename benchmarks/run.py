"""Measure every speed target beside its baseline: python benchmarks/run.py [AREA ...]

Prints Markdown, and exits with status 1 if a target is missed. Use an idle machine.
"""

import argparse
import importlib
import multiprocessing
import os
import platform
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

from harness import Row

HERE = Path(__file__).parent
AREAS = sorted(x.stem for x in HERE.glob("*.py") if b"\ndef measure(" in x.read_bytes())
PAGE, HEADING = HERE.parent / "docs" / "benchmarks.md", "## Figures"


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


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}, sympy {version('sympy')}."
    )


def section(area: str, rows: list[Row]) -> str:
    head = ["| Job | Time | Baseline | Target | Met |", "|---|--:|---|---|---|"]
    body = (f"| {' | '.join(cells(row))} |" for row in rows)
    return "\n".join([f"### {area.capitalize()}", "", *head, *body])


def write(parts: dict[str, str]) -> None:
    """Replace the figures of these areas, and the machine if they are all."""
    method, _, figures = PAGE.read_text(encoding="utf-8").partition(HEADING)
    intro, *old = (text.strip() for text in re.split("(?m)^(?=### )", figures))
    tables = {text.split()[1].lower(): text for text in old} | parts
    intro = machine() if len(parts) == len(AREAS) else intro
    texts = [method + HEADING, intro, *(tables[area] for area in sorted(tables))]
    PAGE.write_text("\n\n".join(texts) + "\n", encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    parser.add_argument("--write", action="store_true", help="put the figures into the docs")
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    parts, missed = {}, 0
    print(machine())
    for area in arguments.areas or AREAS:
        # A fresh process for each area, so that none gains from another's caches.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            rows = process.submit(measure_area, area).result()
        parts[area] = section(area, rows)
        print(f"\n{parts[area]}", flush=True)
        missed += sum(not row.met for row in rows)
    if arguments.write:
        write(parts)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
