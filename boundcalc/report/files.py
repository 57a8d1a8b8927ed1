"""Writing an output file whole or not at all."""

import os
import shutil
from pathlib import Path

from boundcalc.errors import BoundcalcError, require_type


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


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Put `content` at `path`. If that fails, what was there stays as it was."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(content)  # A device or a pipe must not be replaced by a file.
        else:
            _replace(target.resolve(), content)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise BoundcalcError(
            f"Cannot write {path}: {cause.lower()}. Name a file in a folder that you can write to."
        ) from None
