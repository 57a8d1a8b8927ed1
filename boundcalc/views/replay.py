"""What a saved proof states, and what the checker made of it.

The statement is spelt anew from what the checker read, so nothing else in the file can pass for it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from boundcalc.checker import Ruling
from boundcalc.checker.opaque.statement import OpaqueStatement
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import read_fact, read_term, symbols, write
from boundcalc.report.document import (
    Block,
    Document,
    Fields,
    Inline,
    Paragraph,
    Style,
    Styled,
    joined,
)
from boundcalc.views.certificates import by_domain, in_one_line, quoted, shortened, unchecked
from boundcalc.views.explanation import proof_blocks

_HEADLINES: dict[str, tuple[str, Style]] = {
    "checked": ("Checked", "good"),
    "partial": ("Checked only in part", "warn"),
    "rejected": ("Rejected", "bad"),
    "unknown": ("Unknown", "warn"),
}
_WORST_FIRST = ("rejected", "unknown", "partial", "checked")
_AFRESH = "This proof is not in today's format. It was set aside, and the claim was proved afresh."
_TRIED = "This proof is not in today's format. It was set aside, and the claim was tried afresh."


class ShownStatement(NamedTuple):
    """The JSON `typed`, less whatever has no bearing on the claim."""

    claim: str
    assume: tuple[str, ...]
    values: tuple[tuple[str, str], ...]
    domains: tuple[tuple[str, str], ...]
    integers: tuple[str, ...]
    nonrandom: tuple[str, ...] | None = None  # Only a statement with opaque terms has them.

    @classmethod
    def of(
        cls, typed: Mapping[str, Any], statement: Proposition | OpaqueStatement
    ) -> "ShownStatement":
        facts = [read_fact(text) for text in (typed["claim"], *typed["assume"])]
        values = {x: read_term(text) for x, text in typed["values"].items()}
        used = symbols(*(side for a, _, b in facts for side in (a, b)), *values.values())
        return cls(
            str(facts[0]),
            tuple(map(str, facts[1:])),
            tuple((x, write(value)) for x, value in values.items() if x in used),
            tuple(statement.domains.items()),
            tuple(sorted(statement.integers)),
            tuple(sorted(statement.nonrandom)) if isinstance(statement, OpaqueStatement) else None,
        )

    def json(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "assume": list(self.assume),
            "values": dict(self.values),
            "domains": dict(self.domains),
            "integers": list(self.integers),
            **({} if self.nonrandom is None else {"nonrandom": list(self.nonrandom)}),
        }

    def rows(self) -> list[tuple[str, Inline]]:
        groups = by_domain(dict(self.domains), self.integers)
        for kind in ("vector", "function", "event"):
            groups[kind + "s"] = [x for x, its in self.domains if its == kind]
        ranges = ((joined(map(_code, names)), " ", how) for how, names in groups.items() if names)
        return [
            ("claim", _code(self.claim)),
            ("with", joined(_code(f"{x} = {value}") for x, value in self.values)),
            ("for all", joined(ranges, "; ")),
            ("not random", joined(map(_code, self.nonrandom or ()))),
            ("assuming", joined(map(_code, self.assume))),
            (
                "but not",
                "where a symbol is 0 and a side has no value" * bool(groups["positive or 0"]),
            ),
        ]


@dataclass(frozen=True)
class ReplayOutcome:
    """What is `trusted` of a partial proof, or the claim of the `step` that is rejected."""

    status: str
    trusted: tuple[str, ...] = ()
    step: str = ""
    reason: str = ""

    @classmethod
    def of(cls, ruling: Ruling) -> "ReplayOutcome":
        step = quoted(ruling.step, "claim")
        return cls(ruling.status, tuple(unchecked(ruling)), step, shortened(ruling.reason))

    @property
    def headline(self) -> Inline:
        words, style = _HEADLINES[self.status]
        return Styled(f"{words}.", style)


@dataclass(frozen=True)
class ReplayView:
    """`statement` is None if the checker could not read it.

    `accepted` is the JSON `typed` and the certificate, if that was replayed and not rejected.
    """

    statement: ShownStatement | None
    outcome: ReplayOutcome
    afresh: bool = False
    accepted: tuple[Mapping[str, Any], Mapping[str, Any]] | None = field(
        default=None, compare=False
    )

    def json(self) -> dict[str, Any]:
        outcome = self.outcome
        return {
            "status": outcome.status,
            "typed": self.statement.json() if self.statement else None,
            "afresh": self.afresh,
            **({"unchecked": list(outcome.trusted)} if outcome.trusted else {}),
            **({"step": outcome.step} if outcome.step else {}),
            **({"reason": outcome.reason} if outcome.reason else {}),
        }

    def document(self, explain: bool) -> Document:
        statement, outcome = self.statement, self.outcome
        rows = [
            *(statement.rows() if statement else ()),
            ("trusting", in_one_line(outcome.trusted)),
            ("at the step", outcome.step and _code(outcome.step)),
            ("because", outcome.reason),
        ]
        note = _TRIED if outcome.reason else _AFRESH
        return (
            Paragraph(outcome.headline),
            Fields(tuple(row for row in rows if row[1])),
            *([Paragraph(note)] if self.afresh else []),
            *(proof_blocks(*self.accepted) if explain and self.accepted else ()),
        )


@dataclass(frozen=True)
class ChainReplayView:
    """Each link has a statement of its own. The whole has the worst status among them."""

    links: tuple[ReplayView, ...]

    @property
    def outcome(self) -> ReplayOutcome:
        outcomes = [link.outcome for link in self.links]
        worst = min(outcomes, key=lambda outcome: _WORST_FIRST.index(outcome.status))
        return replace(worst, trusted=tuple(gap for each in outcomes for gap in each.trusted))

    @property
    def afresh(self) -> bool:
        return any(link.afresh for link in self.links)

    def json(self) -> dict[str, Any]:
        whole = ReplayView(None, self.outcome, self.afresh).json()
        return whole | {"links": [link.json() for link in self.links]}

    def document(self, explain: bool) -> Document:
        blocks: list[Block] = [Paragraph(self.outcome.headline)]
        for number, link in enumerate(self.links, 1):
            _, *rest = link.document(explain)
            blocks += [Paragraph((f"Link {number}: ", link.outcome.headline)), *rest]
        return tuple(blocks)


def _code(text: str) -> Inline:
    return Styled(text, "code")
