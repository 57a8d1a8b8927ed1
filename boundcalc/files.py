"""The user's files: decoding those that are read, and writing output atomically."""

import errno
import os
import shutil
import stat
from pathlib import Path

from boundcalc.errors import BoundcalcError, require_type


def read_limited(path: Path, most: int, kind: str, hint: str = "") -> bytes:
    """The content of a file of this `kind`, which may have at most `most` bytes."""
    try:
        with path.open("rb") as stream:
            data = stream.read(most + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        cause = "it does not exist" if isinstance(error, FileNotFoundError) else cause
        raise BoundcalcError(f"Cannot read {path}: {cause.lower()}. {hint}".strip()) from None
    if len(data) > most:
        raise BoundcalcError(f"{path} is too large: the limit for {kind} is {most:,} bytes.")
    return data


def decode(name: str, data: bytes) -> str:
    r"""The text of the file `name`, with "\n" for every line ending.

    >>> decode("sizes.csv", "Größe\r\n".encode("cp1252"))
    'Größe\n'
    """
    import logging

    from bs4 import UnicodeDammit

    log = logging.getLogger("bs4.dammit")
    if not log.handlers:  # Python would print its warning beside the error below.
        log.addHandler(logging.NullHandler())
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    # Any other encoding is a guess, which depends on the detectors that happen to be installed.
    known = decoded.original_encoding in ("utf-8", "cp1252", decoded.detector.sniffed_encoding)
    if "\0" in text or (text and (decoded.contains_replacement_characters or not known)):
        raise BoundcalcError(
            f"{name} is not a text file: it is binary, or in an unknown encoding. "
            "Save it as text in UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def output_path(path: str | os.PathLike[str]) -> Path:
    require_type("output", path, str | os.PathLike, "the name of a file")
    return Path(path)


def figure_format(path: str | os.PathLike[str]) -> str:
    """The format that the name of a figure's file asks for."""
    suffix = output_path(path).suffix.lower()
    if suffix not in (".pdf", ".svg", ".png"):
        raise BoundcalcError(f"The name of a figure must end in .pdf, .svg or .png, unlike {path}.")
    return suffix[1:]


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".boundcalc-{os.urandom(6).hex()}")
    try:
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _mode(target: Path) -> int | None:
    """None if there is no such file. Unlike `Path.exists`, this raises on a loop of links."""
    try:
        return target.stat().st_mode
    except FileNotFoundError:
        return None


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Put `content` at `path`. If that fails, what was there stays as it was."""
    target = Path(path)
    try:
        mode = _mode(target)
        if mode is not None and not stat.S_ISREG(mode):
            target.write_bytes(content)  # A device or a pipe must not be replaced by a file.
            return
        # Renaming ignores the old file's permissions, and so does `access` for root.
        if mode is None or (mode & 0o222 and os.access(target, os.W_OK)):
            _replace(Path(os.path.realpath(target)), content)
            return
        cause, fix = "the file is read-only", "Make it writable, or name another file"
    except (OSError, ValueError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).lower()
        fix = "Name a file in a folder that you can write to"
        if getattr(error, "errno", None) == errno.ELOOP:
            cause, fix = "its symbolic links form a loop", "Mend the links, or name another file"
    raise BoundcalcError(f"Cannot write {path}: {cause}. {fix}.")
