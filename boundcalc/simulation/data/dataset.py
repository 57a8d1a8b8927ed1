"""Labelled rows as they were read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from boundcalc import limits
from boundcalc.errors import BoundcalcError, did_you_mean
from boundcalc.simulation.losses import Floats

_USUAL_LABELS = ("label", "target", "class", "y", "outcome", "labels")


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    x: Any  # rows by features: an array, or a sparse matrix in CSR form
    y: Floats  # for text labels, the place of each among `classes`
    classes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def short(text: str) -> str:
    """A cell, fit to be quoted in a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def too_large(name: str, limit: str) -> BoundcalcError:
    return BoundcalcError(
        f"{name} has more than {limit}, the limit. "
        "Only a few hundred rows are used, so a sample of its rows will do."
    )


def check_cells(name: str, cells: int) -> None:
    if cells > limits.MAX_DATA_CELLS:
        raise too_large(name, f"{limits.MAX_DATA_CELLS:,} cells")


def usual_label(names: Sequence[str]) -> int | None:
    """The column with a name that labels usually have."""
    folded = [name.strip().casefold() for name in names]
    return next((folded.index(usual) for usual in _USUAL_LABELS if usual in folded), None)


def find_label(source: str, label: str | int, names: Sequence[str], width: int) -> int:
    """The column that `label` names, or numbers from 1."""
    wanted = str(label).strip()
    for fold in (str.strip, lambda name: " ".join(name.casefold().split())):
        places = [k for k, name in enumerate(names) if fold(name) == fold(wanted)]
        if len(places) == 1:
            return places[0]
        if places:
            raise BoundcalcError(
                f"{source} has {len(places)} columns named {short(wanted)}. "
                f"Give the number of the one with the labels: --label {places[0] + 1}."
            )
    if wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    known = f"a name ({', '.join(map(short, names[:12]))}{', ...' * (len(names) > 12)}) or "
    raise BoundcalcError(
        f"{source} has no column {short(wanted)}.{did_you_mean(wanted, names)} "
        f"For --label give {known if names else ''}a number from 1 to {width}."
    )
