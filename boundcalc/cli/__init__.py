"""The command line: arguments in, a report and an exit status out."""

from boundcalc.cli.program import main, run

__all__ = ["main", "run"]
