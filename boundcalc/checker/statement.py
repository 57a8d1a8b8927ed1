"""What a proof is to establish: the claim as typed, with its assumptions, values and domains."""

from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.rules import listed
from boundcalc.checker.terms import (
    ANY,
    NONNEGATIVE,
    POSITIVE,
    Assertion,
    Rejected,
    Term,
    binders,
    read_fact,
    read_term,
    substituted,
    symbols,
)

DOMAINS = {"positive": POSITIVE, "nonnegative": NONNEGATIVE, "real": ANY}


@dataclass(frozen=True)
class Proposition:
    """The `claim` holds wherever the symbols lie in their `domains` and all of `assume` holds.

    Left out are the points at which a nonnegative symbol is 0 and a side has no value.
    """

    claim: Assertion
    assume: tuple[Assertion, ...]
    domains: Mapping[str, str]
    integers: frozenset[str]

    @classmethod
    def read(cls, typed: Mapping[str, Any], ring: Ring | None = None) -> "Proposition":
        """From the JSON `typed`, with its values put in."""
        for x in {"e", "pi", "inf"} & {*typed["values"], *typed["domains"]}:
            raise Rejected(f"{x} is a constant, and takes no value or domain")
        ring, facts = ring or Ring(), []
        values = _resolved({x: read_term(text) for x, text in typed["values"].items()}, ring)
        for text in [typed["claim"], *listed(typed["assume"])]:
            facts.append(read_fact(text).at(values))
            ring.weighed(facts[-1].difference[0])
        claim, *assume = facts
        if any("(" in x for x in symbols(*binders(*(fact.difference[0] for fact in facts)))):
            raise Rejected("an index does not reach into an opaque term")
        used = sorted(symbols(*(fact.difference[0] for fact in (claim, *assume))))
        domains = {x: typed["domains"].get(x) for x in used}
        for x in (x for x in used if domains[x] not in DOMAINS):
            raise Rejected(f"the domain of {x} is not one of {', '.join(DOMAINS)}")
        integers = frozenset(listed(typed.get("integers", []))).intersection(used)
        return cls(claim, tuple(assume), domains, integers)

    def typed(self) -> dict[str, Any]:
        """The JSON that is read as this."""
        facts = {"claim": str(self.claim), "assume": [*map(str, self.assume)], "values": {}}
        return {**facts, "domains": dict(self.domains), "integers": sorted(self.integers)}

    def context(self, ring: Ring) -> Context:
        known = Context(ring, self.integers)
        for x, domain in self.domains.items():
            known = known.knowing(x, DOMAINS[domain])
        known = known.assuming(*self.assume)
        # One may be of use only once a later one is known, as (1 − x)ᵖ ≤ y is after x < 1.
        return known.assuming(*(a for a in self.assume if a.difference[0] not in known.facts))

    def supposing(self, known: Context, hypothesis: Assertion) -> Context:
        """The context of a case. Where x = a, each fact holds with a in the place of x too."""
        known = known.assuming(hypothesis)
        x, op, value = hypothesis
        if op == "==" and isinstance(x, str):
            weighed = known.ring.weighed
            facts = [fact for fact in known.facts.items() if x in symbols(weighed(fact[0]))]
            if value == 0 and self.domains.get(x) == "nonnegative":
                facts.append((self.claim.difference[0], ANY))  # It has a value.
            for term, signs in facts:
                known = known.knowing(substituted(term, {x: value}), signs)
        return known


def _resolved(values: dict[str, Term], ring: Ring) -> dict[str, Term]:
    """Each value with the others put into it."""
    graph = {x: symbols(value) & values.keys() for x, value in values.items()}
    try:
        for x in TopologicalSorter(graph).static_order():
            values[x] = ring.weighed(substituted(values[x], values))
    except CycleError:
        raise Rejected("its values are defined in a circle") from None
    return values
