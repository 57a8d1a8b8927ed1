"""Which words of a command line are NAME=VALUE. Only a doubtful one makes this import sympy."""

import re
from argparse import Namespace
from collections.abc import Sequence
from typing import NamedTuple

from boundcalc.cli.commands import Command

_ASSIGNMENT = re.compile(r"\s*([^\s=<>!()~][^=<>!()~]*?)\s*=(?!=)(.*)", re.DOTALL)
_ORDER_SIGN = re.compile(r"[O𝒪][\s}]*(?:\(|\\)")
_NUMERALS = re.compile(r"(?:[-+.,\s]|[0-9][0-9_]*+[eE]?)*+")


class Assignment(NamedTuple):
    name: str
    value: str


def assignments(command: Command, arguments: Namespace) -> list[Assignment | None]:
    """For each word its name and value, or None if it is an operand."""
    words = arguments.words
    pairs = [_assignment(word) if command.takes_values else None for word in words]
    missing = max(command.least, 1) - pairs.count(None)
    if command.usage == "CLAIM" and missing > 0:  # n = O(n^2) looks like a value.
        operands = [next((i for i, word in enumerate(words) if _ORDER_SIGN.search(word)), 0)]
    elif missing > 0:
        operands = _named_formulas(pairs, arguments)[: missing if command.most else None]
    elif command.most is None and any(" = " in word for word in words):
        operands = [i for i in _named_formulas(pairs, arguments) if " = " in words[i]]
    else:
        operands = []
    return [None if index in operands else pair for index, pair in enumerate(pairs)]


def _assignment(word: str) -> Assignment | None:
    match = _ASSIGNMENT.fullmatch(word)
    if match and not match[1].isidentifier():  # It may be spelt as in a formula: R^*, \hat L.
        from boundcalc.syntax.read.reader import spelt_name

        match = match if spelt_name(match[1]) else None
    return match and Assignment(match[1], match[2].strip())


def _named_formulas(pairs: Sequence[Assignment | None], arguments: Namespace) -> list[int]:
    """Where `name = formula` stands with a name that occurs in no other argument."""
    found = {i: x for i, x in enumerate(pairs) if x and not _NUMERALS.fullmatch(x.value)}
    if not found:
        return []
    from boundcalc.catalog import load
    from boundcalc.catalog.scopes import symbols_in
    from boundcalc.syntax.read.reader import spelt_name
    from boundcalc.timeout import DEFAULT_TIMEOUT, within

    names = {i: spelt_name(pair.name) for i, pair in enumerate(pairs) if pair}
    texts = [
        pair.value if pair else word for pair, word in zip(pairs, arguments.words, strict=True)
    ]

    def is_free(index: int) -> bool:
        others = [*texts[:index], *texts[index + 1 :], *arguments.assume]
        return bool(names[index]) and names[index] not in symbols_in(
            catalog, others, names.values()
        )

    catalog = within(arguments.timeout or DEFAULT_TIMEOUT, lambda: load(arguments.load))
    return list(filter(is_free, found))
