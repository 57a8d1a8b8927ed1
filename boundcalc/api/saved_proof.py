"""Reading the JSON of `prove`. The file may come from anyone, so only its shape is judged here."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from boundcalc import checker, limits
from boundcalc.errors import BoundcalcError, require_type
from boundcalc.files import decode, read_limited

Json: TypeAlias = Mapping[str, Any]
Saved: TypeAlias = str | os.PathLike[str] | Json

_HINT = 'Save a proof with: boundcalc prove "A <= B" --json > FILE'
_SHAPES = {"claim": str, "assume": list, "values": dict, "domains": dict}
_SHAPES |= {"integers": list, "nonrandom": list}


class SavedProof(NamedTuple):
    """If it is not `as_typed`, then `typed` has the rewritten claim, and may lack `domains`."""

    typed: Json
    as_typed: bool
    certificate: Json

    @property
    def can_be_replayed(self) -> bool:
        return self.as_typed and self.certificate.get("format") == checker.FORMAT


def read_proof(saved: Saved) -> SavedProof | list[SavedProof]:
    """The proof, or for a chain that of each link."""
    require_type("proof", saved, str | os.PathLike | Mapping, "a file's name, or the JSON of prove")
    name, content = "This", saved
    if not isinstance(saved, Mapping):
        name, path = str(Path(saved)), Path(saved)
        data = read_limited(path, limits.MAX_PROOF_FILE_BYTES, "a proof", _HINT)
        content = _parsed(path, decode(name, data))
    if not isinstance(content, Mapping) or "links" not in content:
        return _proof(name, content)
    links = content["links"]
    if not isinstance(links, list) or not links or content.keys() & {"typed", "certificate"}:
        raise BoundcalcError(f"{name} is not the JSON of prove: its `links` are malformed. {_HINT}")
    if len(links) > limits.MAX_STATEMENT_FORMULAS:
        raise BoundcalcError(
            f"{name} states too much: the limit is {limits.MAX_STATEMENT_FORMULAS:,} links."
        )
    whose = "this chain" if saved is content else name
    return [_proof(f"Link {k} of {whose}", link) for k, link in enumerate(links, 1)]


def _parsed(path: Path, text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> Json:
        """With a key given twice, a reader may see one claim while the checker sees the other."""
        if len(found := dict(pairs)) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise BoundcalcError(f"{path} has the key {key[:40]!r} twice in one object.")
        return found

    try:
        return json.loads(text, object_pairs_hook=unique)
    except BoundcalcError:
        raise
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        fault = f"is not JSON ({place}: {error.msg.lower()})" if text.strip() else "is empty"
    except RecursionError:
        fault = "is nested too deep"
    except ValueError:
        fault = "has a number with too many digits"
    raise BoundcalcError(f"{path} {fault}. {_HINT}")


def _proof(name: str, content: Any) -> SavedProof:
    if not isinstance(content, Mapping) or not content.keys() & {"typed", "claim"}:
        raise BoundcalcError(f"{name} is not the JSON of prove. {_HINT}")
    typed, certificate = content.get("typed"), content.get("certificate")
    if typed is None and isinstance(claim := content.get("claim"), str) and "<~" in claim:
        raise BoundcalcError(
            f"{name} is about an order (<~). Only a proof with its constants can be replayed."
        )
    if not isinstance(certificate, Mapping):
        raise BoundcalcError(
            f"{name} holds no proof. A claim that was refuted or left unknown has no certificate."
        )
    version = certificate.get("format", 0)
    if type(version) not in (int, float) or version % 1 or version < 0:
        raise BoundcalcError(f"{name} has a certificate whose `format` is not a whole number.")
    if version > checker.FORMAT:
        raise BoundcalcError(
            f"{name} has a certificate in a format that this boundcalc does not know: it reads up "
            f"to format {checker.FORMAT}. Upgrade boundcalc."
        )
    stated = {**content, "values": {}} if typed is None else typed
    if not isinstance(stated, Mapping):
        raise BoundcalcError(f"{name} is not the JSON of prove: `typed` is no object. {_HINT}")
    optional = ("integers", "nonrandom", *["domains"] * (typed is None))
    for key, shape in _SHAPES.items():
        if (key in stated or key not in optional) and not _holds_text(stated.get(key), shape):
            raise BoundcalcError(
                f"{name} is not the JSON of prove: `{key}` is missing or malformed. {_HINT}"
            )
    kept = {key: stated[key] for key in _SHAPES if key in stated}
    _check_size(name, [kept["claim"], *kept["assume"], *kept["values"].values()])
    return SavedProof(kept, typed is not None, certificate)


def _check_size(name: str, formulas: list[str]) -> None:
    most, longest = limits.MAX_STATEMENT_FORMULAS, limits.MAX_STATEMENT_LENGTH
    if len(formulas) > most or sum(map(len, formulas)) > longest:
        raise BoundcalcError(
            f"{name} states too much: the limit is {most:,} formulas and {longest:,} characters."
        )


def _holds_text(value: Any, shape: type) -> bool:
    """Whether it has the shape, and is made of text."""
    if not isinstance(value, shape):
        return False
    inner: Any = value.values() if isinstance(value, dict) else value
    return shape is str or all(isinstance(item, str) for item in inner)
