"""The two ways in which a question goes unanswered."""

import difflib
from collections.abc import Iterable
from functools import singledispatch
from types import UnionType


class BoundcalcError(ValueError):
    """Bad input. The message names the cause and the fix."""


class Undecided(Exception):
    """An engine could not settle a question. The message names what stopped it."""


@singledispatch
def quoted(value: object) -> str:
    """How a message spells a value. The printers register formulas, for the layers below them."""
    return str(value)


def require_type(option: str, value: object, kinds: type | UnionType, wanted: str) -> None:
    """Refuse an option of a Python function that is not of one of the `kinds`."""
    if not isinstance(value, kinds):
        raise BoundcalcError(f"`{option}` takes {wanted}, not {value!r}.")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return " Did you mean X?" for the known word nearest to `word`, or "" if none is near."""
    by_lower = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[nearest[0]]}?" if nearest else ""
