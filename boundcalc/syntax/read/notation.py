"""What the notations for functions mean, for both walkers of a syntax tree."""

import re
from typing import NamedTuple

from boundcalc.syntax import names
from boundcalc.syntax.read.grammar import Node, kind

BASES = {"log2": 2, "lg": 2, "log10": 10}
INDICES = {"sqrt": 2, "cbrt": 3}
BRACKETED = ("ceiling", "floor", "abs")


class Application(NamedTuple):
    """`script` is the base of a log or the index of a root. The value is raised to `exponents`."""

    function: Node
    arguments: list[Node]
    script: Node | None
    exponents: list[Node]


def application(node: Node) -> Application:
    head, argument = node.children
    name, *scripts = head.children
    script = {sign.type: part for sign, part in zip(scripts[::2], scripts[1::2], strict=True)}
    exponents = [script["RAISE"]] if "RAISE" in script else []
    if kind(argument) == "power" and _is_bracketed(argument.children[0]):
        argument, _, exponent = argument.children  # log(n)^2 is a power of the log
        exponents.append(exponent)
    return Application(name, _arguments(argument), script.get("BASE"), exponents)


def logarithms(name: str) -> list[str]:
    """The logarithms that a function's name stands for, innermost first: loglog is two."""
    is_log = name in ("log", *BASES) or names.LOG_WORD.fullmatch(name)
    return re.findall("log[0-9]*|ln|lg", name)[::-1] if is_log else []


def _is_bracketed(node: Node) -> bool:
    return kind(node) == "group" and node.children[0] not in BRACKETED


def _arguments(node: Node) -> list[Node]:
    while _is_bracketed(node) and len(node.children) == 3 and _is_bracketed(node.children[1]):
        node = node.children[1]  # \max{\{a, b\}}
    return list(node.children[1:-1:2]) if _is_bracketed(node) else [node]
