"""Certificates of the claims with no binders that the search comes to."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from boundcalc.certifier import RuledProof
from boundcalc.checker import check
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Assertion, length, symbols, write
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation
from boundcalc.facts import Assumptions
from boundcalc.prover.certification import GLANCE, first_searches, unaided
from boundcalc.prover.inequality import Verdict, decide_defined
from boundcalc.prover.posing import PosedClaim

Json = dict[str, Any]
Decide = Callable[[Relation, Assumptions, Json | None], Verdict]

_LONGEST = 120  # Parts times symbols, of a claim that the whole prover is given.
_HASTY, _THOROUGH = 4, 1  # The claims that may fail in each round.


def focused(goal: Proposition) -> Proposition:
    """With only the assumptions that speak of no other symbols than the claim does."""
    own = symbols(goal.claim.difference[0])
    assume = tuple(fact for fact in goal.assume if symbols(fact.difference[0]) <= own)
    domains = {x: domain for x, domain in goal.domains.items() if x in own}
    return replace(goal, assume=assume, domains=domains, integers=goal.integers & own)


class ScalarProver:
    """At first by the short searches in the checker's rules, and later by `decide`."""

    def __init__(self, decide: Decide) -> None:
        self.stuck: list[Proposition] = []
        self._decide, self._is_thorough, self._failures = decide, False, _HASTY
        self._found: dict[str, Json | None] = {}

    def become_thorough(self) -> None:
        self._is_thorough, self._failures = True, _THOROUGH
        self._found = {key: proof for key, proof in self._found.items() if proof}

    @property
    def is_spent(self) -> bool:
        return self._failures <= 0

    def proof(self, goal: Proposition, plainer: Proposition) -> Json | None:
        """`plainer` is the same claim with assumptions left out that seem to be of no use."""
        found = self._of(plainer)
        if plainer == goal or (found and check(goal.typed(), found).status != "rejected"):
            return found
        if found is None and (glance := unaided(goal.typed(), None, GLANCE)) is None:
            return None
        return self._of(goal) if found or glance is None else _as_step(glance.root)

    def _of(self, goal: Proposition) -> Json | None:
        if (key := str(typed := goal.typed())) in self._found:
            return self._found[key]
        for step in (x for x in _tangents(goal.claim) if check(typed, x).status == "checked"):
            return self._found.setdefault(key, step)
        searches = first_searches(typed)
        is_rounded, share = searches == [GLANCE], 3 if self.stuck else 1
        searches = [
            (max(work // share, min(work, GLANCE[0])), *depths) for work, *depths in searches
        ]
        proof = None if goal in self.stuck else unaided(typed, None, *searches)
        is_short = length(goal.claim.difference[0]) * len(goal.domains) <= _LONGEST
        if proof is None and is_short and (self._is_thorough or (is_rounded and not self.stuck)):
            with suppress(BoundcalcError):
                proof = self._decided(goal)
        if proof is None:
            self._failures -= 1
            self.stuck.append(goal)
        self._found[key] = _as_step(proof.root) if proof else None
        return self._found[key]

    def _decided(self, goal: Proposition) -> RuledProof | None:
        """A trusted step does not show that the parts which cancel out of the claim have values."""
        posed, typed = PosedClaim.stated(goal), goal.typed()
        if (proof := self._decide(posed.claim, posed.region, typed).certificate) is None:
            return None
        status = (proof.ruling if proof.typed == typed else check(typed, proof.root)).status
        guards = (decide_defined(guard, posed.region).status for guard in posed.guards)
        is_valued = status == "checked" or all(each == "proved" for each in guards)
        return proof if status != "rejected" and is_valued else None


def _tangents(claim: Assertion) -> Iterator[Json]:
    """A side as it stands may be that of a lemma, which the normal form would hide."""
    for side in (x for x in claim[::2] if isinstance(x, tuple) and x[0] in ("log", "exp")):
        name = f"tangent of {side[0]}"
        for u in (side[1], ("/", 1, side[1])) if side[0] == "log" else side[1:]:
            data = {"lemma": name, "at": {"u": write(u)}}
            step = {"claim": str(claim), "where": [], "by": name, "rule": "lemma", "data": data}
            yield step | {"steps": []}


def _as_step(root: Json) -> Json:
    return {name: part for name, part in root.items() if name != "format"}
