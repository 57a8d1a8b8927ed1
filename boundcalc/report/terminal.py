"""Writing a document to a stream, in colour if that is a terminal."""

import os
import shutil
from typing import TextIO

from boundcalc.report import text
from boundcalc.report.characters import takes_unicode
from boundcalc.report.document import Document

_STYLES = {
    None: "",
    "strong": "bold",
    "quiet": "dim",
    "good": "bold green",
    "bad": "bold red",
    "warn": "yellow",
    "code": "cyan",
}
# Prose is hard to read in longer lines, and tables are unreadable in shorter ones.
_NARROWEST, _WIDEST = 40, 120


def write(document: Document, stream: TextIO) -> None:
    width = min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST)
    unicode = takes_unicode(stream)
    if os.environ.get("NO_COLOR") or not (stream.isatty() or os.environ.get("FORCE_COLOR")):
        stream.write(text.render(document, width, unicode) + "\n")
        return
    # Importing rich costs a good part of a short command, so a pipe does without it.
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, soft_wrap=True)
    for line in text.Page(width, unicode).lines(document):
        console.print(Text.assemble(*((span.text, _STYLES[span.style]) for span in line)))
