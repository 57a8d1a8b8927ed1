"""A theorem file as text and TOML, with errors that give the file, the line and the key."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from boundcalc import limits
from boundcalc.errors import BoundcalcError
from boundcalc.files import decode

_DOTTED_PARTS = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"[^"\n.]*"|'[^'\n.]*')[ \t]*)+""")
SINGLE_QUOTES = "Write LaTeX in single quotes, as in '\\frac{1}{n}'."
# Each is looked for in the faulty line, with tomllib's complaint on the line after it.
_SYNTAX_SLIPS = [
    (r'"[^"]*\\|\nUnescaped', f"A backslash in double quotes starts an escape. {SINGLE_QUOTES}"),
    (r"\nCannot (overwrite|declare)", "This key is given twice. Remove one of the two."),
    (r"^[^\"']*[“”‘’„]", 'These quotes are typographic. Use plain ones: ".'),
    (r"^[^\"']*\xa0", "This line has a no-break space. Use a plain space."),
    (r"^\s*```", "This is a Markdown fence. Remove the line."),
    (r"^\s*[^\x00-\x7f]\S*\s*=", "A key that is not ASCII needs quotes, or spell it out: gamma."),
    (r"^\w+\s*=\s*(True|False)\b", "TOML writes true and false in lower case."),
    (r"^\w+\s*=[\s\[]*[^\s\"'\[{]", 'Text and formulas need quotes, as in "8/n".'),
]


class FileError(BoundcalcError):
    """An error that already says where in which file it is."""


@dataclass(frozen=True, eq=False)
class TheoremFile:
    path: Path
    text: str = field(repr=False)
    data: dict[str, Any] = field(repr=False)

    def error(self, keys: tuple[str, ...], message: str) -> FileError:
        line = self.line_of(keys)
        place = [str(self.path), *([f"line {line}"] if line else []), ".".join(keys)]
        return FileError(f"{', '.join(filter(None, place))}: {message}")

    @contextmanager
    def at(self, *keys: str) -> Iterator[None]:
        """Give any error raised inside its place."""
        try:
            yield
        except FileError:
            raise
        except BoundcalcError as error:
            raise self.error(keys, str(error)) from None

    def line_of(self, keys: tuple[str, ...]) -> int | None:
        """The line that sets these keys, or failing that as many of the first as possible."""
        lines: dict[tuple[str, ...], int] = {}
        table: tuple[str, ...] = ()
        for number, line in enumerate(self.text.split("\n"), start=1):
            if header := re.match(r"\s*\[+([^\[\],]+)\]+\s*(#|$)", line):
                table = _dotted(header[1])
                for length in range(1, len(table) + 1):
                    lines.setdefault(table[:length], number)
            elif key := re.match(r"([^=#{]+)=", line):
                lines.setdefault(table + _dotted(key[1]), number)
        found = (lines.get(keys[:length]) for length in range(len(keys), 0, -1))
        return next(filter(None, found), None)


def _dotted(key: str) -> tuple[str, ...]:
    return tuple(part.strip().strip("\"'") for part in key.split("."))


def read_file(path: Path) -> TheoremFile:
    """A file of the user's, in any of the encodings that `decode` reads."""
    return parse_file(path, decode(str(path), _bytes(path)))


def parse_file(path: Path, text: str) -> TheoremFile:
    if not text.strip():
        raise FileError(f"{path} is empty. A theorem file starts with the line: format = 1")
    # tomllib takes quadratic time over the parts of a dotted key.
    if any(match[0].count(".") > 250 for match in _DOTTED_PARTS.finditer(text)):
        raise FileError(f"{path} has a key that is nested too deep.")
    try:
        return TheoremFile(path, text, tomllib.loads(text, parse_float=Decimal))
    except tomllib.TOMLDecodeError as error:
        raise FileError(_syntax_message(path, text, str(error))) from None
    except (RecursionError, ValueError, ArithmeticError):
        raise FileError(f"{path} has a number too long or a list nested too deep.") from None


def _bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(limits.MAX_THEOREM_FILE_BYTES + 1)
    except FileNotFoundError:
        raise FileError(f"The theorem file {path} does not exist.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FileError(f"The theorem file {path} cannot be read: {reason}.") from None
    if len(data) > limits.MAX_THEOREM_FILE_BYTES:
        raise FileError(
            f"{path} is too large: the limit for a theorem file is "
            f"{limits.MAX_THEOREM_FILE_BYTES:,} bytes. Split it, and load each part."
        )
    return data


def _syntax_message(path: Path, text: str, complaint: str) -> str:
    lines = text.rstrip("\n").split("\n")
    cause, _, place = complaint.rpartition(" (at ")
    position = re.match(r"line (\d+)", place)
    number = min(int(position[1]), len(lines)) if position else len(lines)
    line = "".join(c if c.isprintable() else " " for c in lines[number - 1]).strip()
    if twice := re.match(r"Cannot declare \('results', '(.*)'\) twice", cause):
        message = f"The id {twice[1]} is defined twice. Rename one of the two."
    else:
        evidence = f"{lines[number - 1]}\n{cause}"
        fixes = (fix for pattern, fix in _SYNTAX_SLIPS if re.search(pattern, evidence))
        message = next(fixes, f"This is not valid TOML ({cause}).")
    return f"{path}, line {number}: {message}\n  {line[:76]}"
