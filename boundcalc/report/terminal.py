"""Writing a document to a stream, in colour if that is a terminal."""

import os
import shutil
from typing import TextIO

from boundcalc.report import text
from boundcalc.report.characters import takes_unicode
from boundcalc.report.document import Document

_STYLES = {
    None: "none",
    "strong": "bold",
    "quiet": "dim",
    "good": "bold green",
    "bad": "bold red",
    "warn": "yellow",
    "code": "cyan",
}
# Prose is hard to read in longer lines, and tables are unreadable in shorter ones.
_NARROWEST, _WIDEST = 40, 120


def _takes_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb"
    # The old console of Windows prints the codes instead of obeying them.
    obeys = os.name != "nt" or "WT_SESSION" in os.environ
    return bool(os.environ.get("FORCE_COLOR")) or (is_terminal and obeys)


def write(document: Document, stream: TextIO) -> None:
    width = min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST)
    unicode = takes_unicode(stream)
    if not _takes_colour(stream):
        stream.write(text.render(document, width, unicode) + "\n")
        return
    from rich.style import Style  # Its Console would add a tenth to a short command.

    for line in text.Page(width, unicode).lines(document):
        spans = (Style.parse(_STYLES[span.style]).render(span.text) for span in line)
        stream.write("".join(spans) + "\n")
