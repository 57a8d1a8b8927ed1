"""Numbers as spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, TypeAlias

Mark: TypeAlias = Literal[".", ","]

MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", "–", "—", "."])

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}((,\d{2,3})*,\d{3}|([ ']\d{3})+)(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}((\.\d{3})+|([ ']\d{3})+)(,\d*)?"),
}
_TIDY = str.maketrans({"−": "-", "–": "-", "’": "'"} | dict.fromkeys("$€£¥\u200b\ufeff", ""))


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def read_word(cell: str) -> str:
    """One spelling of a text label, whatever its case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def read_number(cell: str, mark: Mark) -> float | None:
    """The finite number in a cell whose decimal mark is `mark`, or None."""
    text = cell.translate(_TIDY)
    if not text.isascii():  # Narrow spaces and wide digits, but not the 3 of 10³.
        text = "".join(c if c.isnumeric() else unicodedata.normalize("NFKC", c) for c in text)
    text, scale = text.strip().removeprefix("'"), 1.0
    if text.startswith("(") and text.endswith(")"):  # an accountant's negative
        text, scale = text[1:-1].strip(), -1.0
    if text.endswith("%"):
        text, scale = text[:-1].rstrip(), scale / 100
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^\d+\-{mark}]", "", text)
    if mark == ",":
        text = "" if "." in text else text.replace(",", ".")
    if len(text) > 400 or not _PLAIN.fullmatch(text):
        return {"true": 1.0, "false": 0.0}.get(text.casefold())
    value = float(text) * scale
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return read_number(cell, ".") is not None or read_number(cell, ",") is not None


def telling_mark(cells: Iterable[str]) -> tuple[Mark | None, str | None]:
    """The decimal mark that most cells demand, and a cell such as 1,234 that both can read."""
    votes = {".": 0, ",": 0}
    ambiguous = None
    for cell in cells:
        if "." not in cell and "," not in cell:
            continue
        point, comma = read_number(cell, "."), read_number(cell, ",")
        if (point is None) != (comma is None):
            votes["," if point is None else "."] += 1
        elif point != comma:
            ambiguous = ambiguous or cell
    if not any(votes.values()):
        return None, ambiguous
    return "," if votes[","] > votes["."] else ".", ambiguous
