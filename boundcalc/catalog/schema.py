"""The keys of a theorem file, and the kind of value that each takes."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from types import MappingProxyType
from typing import Any, TypeAlias

from boundcalc import limits
from boundcalc.catalog.roles import ROLES, Declaration
from boundcalc.catalog.theorem_file import SINGLE_QUOTES, TheoremFile
from boundcalc.errors import BoundcalcError, did_you_mean
from boundcalc.syntax import names, read_name
from boundcalc.syntax.read.from_python import adopt
from boundcalc.syntax.read.source import swallowed_command

FORMAT = 1

# Takes a value from TOML, and returns it in its usual form or says what it should have been.
_Kind: TypeAlias = Callable[[Any], Any]


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise BoundcalcError("This must be a text in quotes.")
    if command := swallowed_command(value):
        raise BoundcalcError(
            f"In double quotes, the start of {command} turns into a control character. "
            f"{SINGLE_QUOTES}"
        )
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", value):
        raise BoundcalcError("This text holds a control character. Remove it.")
    return value


def _formula(value: Any) -> str:
    """A text, or a number written without quotes."""
    if type(value) is int:
        return str(adopt(value))
    return str(value) if isinstance(value, Decimal) and value.is_finite() else _text(value)


def _prose(value: Any) -> str:
    return " ".join(unicodedata.normalize("NFC", _formula(value)).split())


def _argument(value: Any) -> str | None:
    """A text without a word in it is no argument."""
    text = _prose(_text(value))
    return text if any(map(str.isalnum, text)) else None


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise BoundcalcError("This must be true or false, without quotes.")
    return value


def _name(value: Any) -> str:
    return read_name(_text(value).strip())


def _one_of(*choices: str) -> _Kind:
    def kind(value: Any) -> str:
        if _text(value) not in choices:
            listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
            raise BoundcalcError(f"This must be {listed}.{did_you_mean(value, choices)}")
        return str(value)

    return kind


def _list_of(kind: _Kind) -> _Kind:
    """One item may stand for a list of one."""
    return lambda value: tuple(map(kind, value if isinstance(value, list) else [value]))


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BoundcalcError("This must be a table: { key = value }, or a [section] of its own.")
    return value


def _by_symbol(kind: _Kind) -> _Kind:
    def table(value: Any) -> Mapping[str, Any]:
        found = {_name(key): kind(item) for key, item in _table(value).items()}
        if len(found) < len(value):
            raise BoundcalcError("One symbol is given twice, in two spellings.")
        return MappingProxyType(found)

    return table


_PAPER = dict.fromkeys(
    ["title", "authors", "venue", "year", "url", "doi", "note"],
    lambda value: ", ".join(_list_of(_prose)(value)),
)
_SYMBOL = {"role": _one_of(*ROLES), "integer": _flag, "about": _prose}
RESULT_KEYS: dict[str, _Kind] = {
    **dict.fromkeys(["bound", "derivation", "rate", "failure"], _formula),
    **dict.fromkeys(["assume", "regime"], _list_of(_text)),
    **dict.fromkeys(["title", "about", "source", "quantity", "erratum", "setting"], _prose),
    **dict.fromkeys(["witness", "problem", "loss", "improves", "sharpens"], _prose),
    **dict.fromkeys(["hypotheses", "discharges"], _list_of(_prose)),
    **dict.fromkeys(["vars", "tune", "minimize"], _list_of(_name)),
    "argument": _argument,
    "direction": _one_of("upper", "lower"),
    "learner": _one_of("any", "rrm", "sgd"),
    "origin": _one_of("paper", "prior", "model-derived"),
    "expectation": _flag,
    "needs": _by_symbol(_list_of(_prose)),
    "choices": _by_symbol(_formula),
    "examples": _list_of(_by_symbol(_formula)),
}


@dataclass(frozen=True, eq=False)
class Contents:
    """A file whose outline has been checked. Its results are checked when they are used."""

    file: TheoremFile
    paper: Mapping[str, str]
    symbols: Mapping[str, Declaration]
    ids: tuple[str, ...]

    def entry(self, id_: str) -> dict[str, Any]:
        """The keys of one result, each in its usual form. Formulas are still text."""
        entry = _checked(self.file, ("results", id_), self.file.data["results"][id_], RESULT_KEYS)
        if entry.keys().isdisjoint(["bound", "derivation", "rate"]):
            message = 'A result needs a bound, a derivation or a rate, such as bound = "8/n".'
            raise self.file.error(("results", id_), message)
        return entry


def contents(file: TheoremFile) -> Contents:
    _check_format(file)
    sections = dict.fromkeys(["paper", "symbols", "results"], _table)
    data = _checked(file, (), file.data, {"format": int, **sections})
    if "symbols" not in data:
        raise file.error((), 'The table [symbols] is missing. It holds n = { role = "variable" }.')
    if not data.get("results"):
        raise file.error((), "There are no results. Each has a section, such as [results.my_gap].")
    if len(data["results"]) > limits.MAX_RESULTS:
        message = (
            f"The limit is {limits.MAX_RESULTS:,} results a file. Split it, and load each part."
        )
        raise file.error(("results",), message)
    symbols = _symbols(file, data["symbols"])
    for id_ in data["results"]:
        with file.at("results", id_):
            _check_id(id_, symbols)
    paper = _checked(file, ("paper",), data.get("paper", {}), _PAPER)
    return Contents(file, MappingProxyType(paper), symbols, tuple(data["results"]))


def _check_format(file: TheoremFile) -> None:
    found = file.data.get("format")
    if found is None:
        raise file.error((), f"The key format is missing. Start the file with: format = {FORMAT}")
    if type(found) is int and found > FORMAT:
        message = (
            f"This format is from a later version: upgrade boundcalc. This one reads {FORMAT}."
        )
        raise file.error(("format",), message)
    if type(found) is not int or found != FORMAT:
        raise file.error(
            ("format",), f"This is no known format. Write format = {FORMAT}, without quotes."
        )


def _checked(
    file: TheoremFile, keys: tuple[str, ...], table: Any, kinds: Mapping[str, _Kind]
) -> dict[str, Any]:
    with file.at(*keys):
        _table(table)
    found = {}
    for key, value in table.items():
        with file.at(*keys, key):
            if key not in kinds:
                hint = did_you_mean(key, kinds) or f" The keys are {', '.join(sorted(kinds))}."
                raise BoundcalcError(f"The key {key} is unknown.{hint}")
            found[key] = kinds[key](value)
    return found


def _symbols(file: TheoremFile, table: dict[str, Any]) -> Mapping[str, Declaration]:
    symbols: dict[str, Declaration] = {}
    for spelling, value in table.items():
        with file.at("symbols", spelling):
            name = _name(spelling)
            if name in symbols:
                raise BoundcalcError(f"This is another spelling of {name}. Remove one of the two.")
            keys = (
                _checked(file, ("symbols", spelling), value, _SYMBOL)
                if isinstance(value, dict)
                else {}
            )
            if "role" not in keys:
                raise BoundcalcError(
                    f'A symbol needs a role: {name} = {{ role = "variable" }}, or "constant" or '
                    '"confidence".'
                )
            symbols[name] = Declaration(**keys)
    return MappingProxyType(symbols)


def _check_id(id_: str, symbols: Collection[str]) -> None:
    if not names.WORD.fullmatch(id_):
        raise BoundcalcError("An id is a word of letters, digits and underscores, such as my_gap.")
    if names.parts(id_).name in symbols:
        raise BoundcalcError(f"{id_} is also a symbol of this file. Rename the result.")
    if id_ == "catalog" or not (names.is_symbol(id_) or names.ID_SHAPE.fullmatch(id_)):
        raise BoundcalcError(f"{id_} has a meaning of its own in formulas. Rename the result.")
