"""A chain of relations, with a verdict on each link."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from boundcalc.report.document import Block, Display, Document, Fields, Inline, Paragraph, Styled
from boundcalc.views.orders import STATUS_STYLES

Row = tuple[Inline, Inline]


class LinkRows(NamedTuple):
    """`scope` says where the claim was asked to hold, and `findings` what came of it."""

    claim: Inline
    status: str
    scope: tuple[Row, ...]
    findings: tuple[Row, ...]
    explanation: Callable[[], Document]


def link_document(link: LinkRows, explain: bool) -> Document:
    """For a claim of one link."""
    headline = Styled(f"{link.status.capitalize()}:", STATUS_STYLES[link.status])
    blocks: list[Block] = [Paragraph(headline), Display(link.claim)]
    blocks += [Fields(rows)] if (rows := link.scope + link.findings) else []
    return (*blocks, *(link.explanation() if explain else ()))


def chain_status(statuses: Sequence[str]) -> str:
    return next((status for status in ("refuted", "unknown") if status in statuses), "proved")


def chain_json(links: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Each link keeps its keys. The first with the chain's status gives `witness` or `reason`."""
    status = chain_status([link["status"] for link in links])
    first = next(link for link in links if link["status"] == status)
    found: dict[str, Any] = {
        "status": status,
        "claim": ", ".join(link["claim"] for link in links),
        "assume": list(dict.fromkeys(x for link in links for x in link.get("assume", ()))),
        "integers": sorted({x for link in links for x in link.get("integers", ())}),
        "domains": {},
    }
    for name, domain in sorted(pair for link in links for pair in link.get("domains", {}).items()):
        found["domains"].setdefault(name, domain)  # One link may leave out a 0 that another has.
    if status == "proved":
        gaps = list(dict.fromkeys(gap for link in links for gap in link.get("unchecked", ())))
        found["checked"] = all(link.get("checked") for link in links)
        found |= {"unchecked": gaps} if gaps else {}
    found |= {key: first[key] for key in ("witness", "reason") if first.get(key)}
    return found | {"links": [{**link, "witness": link.get("witness")} for link in links]}


def chain_document(links: Sequence[LinkRows], explain: bool) -> Document:
    """A row that all links have is shown once, after them."""
    status = chain_status([link.status for link in links])
    own = [(*link.scope, *link.findings) for link in links]
    shared = [row for row in own[0] if all(row in rows for rows in own)]
    rows: list[Row] = []
    for number, (link, notes) in enumerate(zip(links, own, strict=True), 1):
        rows.append(((f"{number}. ", Styled(link.status, STATUS_STYLES[link.status])), link.claim))
        rows += [("", _note(*row)) for row in notes if row not in shared]
    blocks: list[Block] = [Paragraph(_headline(status, links)), Fields(tuple(rows))]
    blocks += [Fields(tuple(shared))] if shared else []
    for number, link in enumerate(links if explain else (), 1):
        if proof := link.explanation():
            blocks += [Paragraph(Styled(f"Link {number}.", "strong")), *proof]
    return tuple(blocks)


def _note(label: Inline, value: Inline) -> Inline:
    return Styled(label, "quiet"), " " if label in ("for", "fails at") else ": ", value


def _headline(status: str, links: Sequence[LinkRows]) -> Inline:
    numbers = [str(k) for k, link in enumerate(links, 1) if link.status == status]
    place = f" at link{'s' * bool(numbers[1:])} {', '.join(numbers)}" * (status != "proved")
    return Styled(f"{status.capitalize()}{place}:", STATUS_STYLES[status])
