"""Printing an answer or a complaint in the form that was asked for."""

import io
import json
import math
import sys
from argparse import Namespace
from typing import Any

from boundcalc.api.answer import ANSWERED, Answer
from boundcalc.report.characters import ascii_text, printable, takes_unicode


def _finite(value: Any) -> Any:
    """JSON has no infinity and no NaN."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _print_json(content: dict[str, Any]) -> None:
    print(json.dumps(_finite(content), indent=2))


def _print_file(content: str) -> None:
    """Markdown and CSV are meant for a file, so a pipe gets UTF-8 whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    print(content if takes_unicode(sys.stdout) else ascii_text(content))


def not_written(path: str) -> None:
    print(f"Did not write {printable(path)}: the answer is incomplete.", file=sys.stderr)


def show(answer: Answer, arguments: Namespace, warnings: list[str]) -> None:
    for warning in warnings:
        _tell("warning:", warning)
    if getattr(arguments, "output", None) and answer.exit_status != ANSWERED:
        not_written(arguments.output)
    if arguments.json:
        _print_json(answer.to_dict() | ({"warnings": warnings} if warnings else {}))
    elif getattr(arguments, "output", None) and answer.exit_status == ANSWERED:
        print(f"Wrote {printable(arguments.output)}", file=sys.stderr)
        if arguments.latex and not hasattr(answer, "format"):  # A table's LaTeX is in the file.
            print(answer.to_latex())
    elif arguments.latex:
        print(answer.to_latex(explain=arguments.explain))
    elif getattr(answer, "format", None):
        _print_file(str(answer))
    else:
        from boundcalc.report import text

        text.write(answer._shown(arguments.explain), sys.stdout)


def _tell(kind: str, message: str) -> None:
    shown = "\n".join(map(printable, message.split("\n")))
    print(kind, shown if takes_unicode(sys.stderr) else ascii_text(shown), file=sys.stderr)


def complain(message: str, as_json: bool) -> None:
    """The message goes to standard error, and with --json to standard output as well."""
    _tell("error:", message)
    if as_json:
        _print_json({"error": message})
