"""The modules of the engine import each other in one direction."""

import ast
from graphlib import TopologicalSorter

from commandline import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "boundcalc" / "orders").rglob("*.py")
}


def imported(path):
    """Also inside functions and under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


GRAPH = {name: MODULES.keys() & imported(path) for name, path in MODULES.items()}


def test_there_is_no_import_cycle():
    TopologicalSorter(GRAPH).prepare()


def test_the_checker_imports_only_the_certificate():
    assert GRAPH["boundcalc.orders.forms.checker"] == {"boundcalc.orders.forms.certificate"}
