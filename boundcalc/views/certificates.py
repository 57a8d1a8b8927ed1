"""What the checker made of a certificate. The certificate may come from any file."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from boundcalc.checker import Ruling
from boundcalc.checker.opaque.spelling import BINDING, having, is_free, opened, within
from boundcalc.checker.opaque.statement import OpaqueStatement
from boundcalc.report.document import Inline, Styled

if TYPE_CHECKING:
    from boundcalc.certifier import RuledProof

_KINDS = {
    "vector": ("a vector", "vectors"),
    "function": ("any real function", "any real functions"),
    "event": ("an event", "events"),
}
_LONGEST = 300  # Of what is quoted from a certificate.
_DOMAINS = {"positive": "positive", "nonnegative": "positive or 0", "real": "real"}


def certificate_json(found: "RuledProof") -> dict[str, Any]:
    gaps = unchecked(found.ruling)
    return {
        "checked": not gaps,
        **({"unchecked": gaps} if gaps else {}),
        "typed": deepcopy(found.typed),
        "certificate": deepcopy(found.root),
    }


def standing(found: "RuledProof") -> tuple[Inline, Inline]:
    """A label and one line: that the proof is checked, or what is trusted."""
    if gaps := unchecked(found.ruling):
        return Styled("trusting", "warn"), in_one_line(gaps)
    return "checked", "every step, by the independent checker"


def by_domain(domains: Mapping[str, str], integers: Iterable[str]) -> dict[str, list[str]]:
    """The symbols of a statement, under the words for their domains."""
    groups = {words: [x for x in domains if domains[x] == its] for its, words in _DOMAINS.items()}
    return groups | {"whole": sorted(integers)}


def by_kind(statement: OpaqueStatement) -> dict[str, list[str]]:
    """As `by_domain`, with the vectors, functions and events first."""
    groups: dict[str, list[str]] = {}
    for kind, words in _KINDS.items():
        names = [x for x, its in statement.domains.items() if its == kind]
        groups[words[bool(names[1:])]] = names
    bound = {opened(x)[2] for x in having(BINDING, within(*statement.sides))}
    bound = {x for x in bound if not is_free(x, *statement.sides)}
    free = {x: kind for x, kind in statement.domains.items() if x not in bound}
    return groups | by_domain(free, statement.integers - bound)


def unchecked(ruling: Ruling) -> list[str]:
    """Each trusted step, with what it rests on."""
    gaps = (
        f"{quoted(step, 'claim')} (by {quoted(step.get('data'), 'on') or 'nothing named'})"
        for step in ruling.trusted
    )
    return list(dict.fromkeys(gaps))


def in_one_line(gaps: Sequence[str]) -> str:
    return "; ".join(gaps[:2]) + (f"; and {len(gaps) - 2:,} more" if gaps[2:] else "")


def quoted(part: object, key: str) -> str:
    """What a part of a certificate has under `key`, if that is text."""
    found = part.get(key) if isinstance(part, Mapping) else None
    return shortened(found) if isinstance(found, str) else ""


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"
