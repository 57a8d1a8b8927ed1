"""Entries of a sequence in a text: `a[t+1]`, `a_{t+1}`, `aₜ₊₁` or `a(t+1)`.

Each is found here and masked by a spare letter, so that the usual reader takes the rest.
"""

import copy
import re
import string
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from boundcalc.errors import BoundcalcError
from boundcalc.syntax import names
from boundcalc.syntax.read.reader import spelt_name
from boundcalc.syntax.read.source import SUBSCRIPTS, SUPERSCRIPTS, Source

_PLAIN = str.maketrans(SUBSCRIPTS + "₊₋", "0123456789aehijklmnoprstuvx+-")
_LETTER = rf"[^\W\d_{SUBSCRIPTS}{SUPERSCRIPTS}]"
_STEM = rf"\\[a-zA-Z]+|{_LETTER}(?:{_LETTER}|[0-9])*"
_ACCENT = r"\\(?:(?:wide)?(?:hat|tilde)|bar|overline|mathcal)(?![a-zA-Z])\s*"
_ENTRY = re.compile(
    rf"(?P<head>(?:{_ACCENT}(?:\{{\s*(?:{_STEM})\s*\}}|{_STEM})|{_STEM})'?)"
    r"(?:\[(?P<square>[^\[\]]*)\]"
    r"|\((?P<round>[^()]*)\)"
    r"|\s*_\s*(?:\{(?P<braced>(?:[^{}]|\{[^{}]*\})*)\}|\((?P<grouped>[^()]*)\)"
    r"|(?P<bare>\\[a-zA-Z]+|[0-9]+|[^\W_]+))"
    rf"|(?P<lowered>[{SUBSCRIPTS}₊₋]+))"
)
_SHIFTED = re.compile(r"\s*(?P<index>[^-+\s]+)\s*(?:(?P<sign>[-+])\s*(?P<by>[0-9]{1,6})\s*)?")


@dataclass(frozen=True)
class SequenceEntry:
    """`name[index]`, from `start` to `end` in its text. `shape` is "[", "(" or "_"."""

    name: str
    index: str
    shape: str
    start: int
    end: int

    @property
    def shift(self) -> tuple[str, int] | None:
        """The symbol t and the number k, if the index is t + k."""
        match = _SHIFTED.fullmatch(self.index)
        name = match and spelt_name(match["index"])
        if not match or not name or name in ("e", "pi"):
            return None
        return name, int(match["sign"] + match["by"]) if match["sign"] else 0


def sequence_entries(source: Source, sequence: str | None = None) -> list[SequenceEntry]:
    """Everything that has the form of an entry. In LaTeX, the `sequence` a is also that of La_t.

    >>> [(x.name, x.shift) for x in sequence_entries(Source(r"\\delta_{k+1} \\le q \\delta_k"))]
    [('delta', ('k', 1)), ('delta', ('k', 0))]
    """
    return list(_entries(source, sequence))


def _entries(source: Source, sequence: str | None) -> Iterator[SequenceEntry]:
    position = 0
    while match := _ENTRY.search(source.text, position):
        head, start, end, form = match["head"], match.start(), match.end(), str(match.lastgroup)
        index = match[form].translate(_PLAIN)
        is_run = source.is_latex and head.isascii() and head.isalpha() and not names.greek(head)
        if is_run and len(head) <= 3 and head[-1] == sequence:
            head, start = head[-1], match.end("head") - 1
        if form == "bare" and source.is_latex and index[0] != "\\":  # a_tb is a_t times b.
            index, end = index[0], match.start(form) + 1
        if name := _name(head):
            shape = {"square": "[", "round": "("}.get(form, "_")
            yield SequenceEntry(name, index, shape, start, end)
        position = match.end("head")


def _name(head: str) -> str:
    name = names.parts(head).name if names.WORD.fullmatch(head) else spelt_name(head)
    is_free = names.is_symbol(name) and not names.is_function_or_symbol(name)
    return name if is_free or name in ("e", "Gamma") else ""


def spare_letters(texts: Iterable[str], count: int) -> list[str]:
    """Letters that none of the texts holds."""
    used = set("".join(texts))
    free = [x for x in "ZYXWVUQJzywvuj" + string.ascii_letters if x not in {*used, *"eoOEPTn"}]
    if len(free := list(dict.fromkeys(free))) < count:
        raise BoundcalcError("The recursion uses too many different letters. Name fewer symbols.")
    return free[:count]


def masked(source: Source, masks: Iterable[tuple[SequenceEntry, str]]) -> Source:
    """With a text in the place of each entry. Errors still point into what was typed."""
    found = copy.copy(source)
    for entry, text in masks:
        gap = " " * source.text[: entry.start][-1:].isalpha()
        padded = (gap + text).ljust(entry.end - entry.start)[: entry.end - entry.start]
        found.text = found.text[: entry.start] + padded + found.text[entry.end :]
    return found


def excerpted(source: Source, start: int, end: int) -> Source:
    """Only this part of the text, in its place."""
    found = copy.copy(source)
    found.text = source.text[start:end].rjust(end)
    return found
