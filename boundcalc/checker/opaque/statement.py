"""A claim about opaque terms, with what kind of thing each symbol is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from boundcalc.checker.opaque.spelling import (
    EXTREMA,
    INDEXED,
    MEANS,
    having,
    head_of,
    opened,
    sides,
    within,
)
from boundcalc.checker.rules import listed
from boundcalc.checker.statement import DOMAINS
from boundcalc.checker.terms import Assertion, Rejected, Term, binders, read_fact, symbols

# A function has real values, unless it is of the kind of its values. A matrix is a vector.
KINDS = (*DOMAINS, "vector", "function", "event", "label")
_NUMBERS = ("norm", "inner", "Pr", "ind", *EXTREMA)
_KEEP_WHOLE = ("+", "-", "*", "Min", "Max")


def is_opaque(typed: Mapping[str, Any]) -> bool:
    """Whether this JSON `typed` is that of an `OpaqueStatement`."""
    return "nonrandom" in typed


@dataclass(frozen=True)
class OpaqueStatement:
    """The `claim` holds wherever its sides have values, if all of `assume` holds almost surely.

    Each symbol may be random, unless it is `nonrandom`. Every expectation and extremum is finite,
    as on a finite sample space and a finite range. A bound variable may have any sign. The set over
    which a sum runs is finite, and may be empty.
    """

    claim: Assertion
    assume: tuple[Assertion, ...]
    domains: Mapping[str, str]
    integers: frozenset[str]
    nonrandom: frozenset[str]

    @classmethod
    def read(cls, typed: Mapping[str, Any]) -> "OpaqueStatement":
        if typed["values"]:
            raise Rejected("its values have not been put in")
        claim, *assume = map(read_fact, [typed["claim"], *listed(typed["assume"])])
        slacks = [fact.difference[0] for fact in (claim, *assume)]
        if any(map(opened, symbols(*binders(*slacks)))):  # Its index would not reach into them.
            raise Rejected("a sum or a product of opaque terms must be a sum_of or a prod_of")
        used = within(*slacks)
        domains = {x: typed["domains"].get(x) for x in sorted(used) if not opened(x)}
        for x in (x for x in domains if domains[x] not in KINDS):
            raise Rejected(f"the domain of {x} is not one of {', '.join(KINDS)}")
        integers, nonrandom = listed(typed.get("integers", [])), listed(typed["nonrandom"])
        whole = frozenset(x for x in integers if domains.get(x) in DOMAINS)
        return cls(claim, tuple(assume), domains, whole, frozenset(used.intersection(nonrandom)))

    @property
    def sides(self) -> list[Term]:
        return sides((self.claim, *self.assume))

    def with_point(self, name: str, variable: str, is_random: bool) -> "OpaqueStatement":
        """With a new symbol for a value of a bound variable."""
        kind = "real" if self.domains[variable] in DOMAINS else self.domains[variable]
        nonrandom = self.nonrandom if is_random else self.nonrandom | {name}
        return replace(self, domains={**self.domains, name: kind}, nonrandom=nonrandom)

    def with_index(self, name: str, kind: str, is_whole: bool) -> "OpaqueStatement":
        """With a new number that is not random."""
        return replace(
            self,
            domains={**self.domains, name: kind},
            integers=self.integers | {name} if is_whole else self.integers,
            nonrandom=self.nonrandom | {name},
        )

    def kind(self, x: str) -> str:
        """An entry is of the kind of its sequence."""
        match opened(x):
            case ():
                return self.domains[x]
            case ("entry", str() as sequence, *_):
                return self.kind(sequence)
            case ("call", str() as function, *_):
                return "real" if (kind := self.kind(function)) == "function" else kind
            case (head, body, *_) if head in ("E", *INDEXED):
                return "real" if self.is_scalar(body) else "vector"
            case (head, *_) if head in _NUMBERS:
                return "real"
        return "vector"

    def is_scalar(self, term: Term) -> bool:
        return all(self.kind(x) in DOMAINS for x in symbols(term))

    def is_whole(self, term: Term) -> bool:
        if isinstance(term, tuple):
            keeps = term[0] in _KEEP_WHOLE and all(map(self.is_whole, term[1:]))
            return keeps or term[0] in ("floor", "ceiling")
        x = opened(term)[1] if head_of(term) == "entry" else term
        return isinstance(x, int) or x in self.integers

    def is_random(self, term: Term, label: tuple[Term, ...] = ()) -> bool:
        """Whether the expectation with this label may have something to average in the term.

        It holds fixed the numbers and vectors on which it is conditioned.
        """
        given = (x for each in having(["given"], symbols(*label)) for x in opened(each)[1:])
        plain = (x for x in given if isinstance(x, str) and head_of(x) in ("", "entry", "call"))
        return self._varies(term, label, {x for x in plain if self.kind(x) != "event"})

    def _varies(
        self, term: Term, label: tuple[Term, ...], known: set[str], indices: tuple[str, ...] = ()
    ) -> bool:
        """In E_S[E[X]], the inner one may hold S fixed. In E[E[X] | Y], it averages everything.

        Under a sum over t, which is among the `indices`, a_t is not the a_t outside it.
        """
        constant = (label, ()) if all(head_of(each) == "given" for each in label) else (label,)
        for x in symbols(term).difference(indices):
            head, *args = opened(x) or ("",)
            if (x in self.nonrandom or x in known) and within(x).isdisjoint(indices):
                continue
            if head in MEANS and (*args[1:],) in constant and within(*args[1:]).isdisjoint(indices):
                continue
            inside = set() if head in (*MEANS, *EXTREMA, "all") else known
            bound = (*indices, args[1]) if head in INDEXED else indices
            if not head or self._varies(("+", *args), label, inside, bound):
                return True
        return False
