"""A proof that an entry is below its bound: some entries directly, and the rest by an envelope."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, substitute
from boundcalc.expr.nodes.binders import Binding
from boundcalc.facts import Assumptions
from boundcalc.recursions.envelopes import (
    Envelope,
    fixed_point,
    own_envelopes,
    step_obligations,
    unrolled,
)
from boundcalc.recursions.model import EntryClaim, Recursion, placed, plain_truth
from boundcalc.recursions.obligations import Obligation, ObligationBook, Role
from boundcalc.recursions.prefix import Prefix

_LENGTHS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)  # Of the prefixes that are tried.
_OWN_LENGTHS = (0, 1, 2, 4, 16, 64)

Obligations = tuple[Obligation, ...]


@dataclass(frozen=True)
class InductionProof:
    """The entries before `first` are bounded one by one, and the others by the `envelope`.

    It `is_unrolled` if an entry after the start is bounded directly. `where`
    names the nonnegative symbols that are 0 in this part of the proof.
    """

    first: sp.Expr
    envelope: Envelope | None
    obligations: Obligations
    is_own: bool = False  # Whether the envelope is the claimed bound itself.
    is_unrolled: bool = False
    where: tuple[Relation, ...] = ()

    @property
    def trusts(self) -> list[str]:
        """The arguments that join the obligations. The checker has no rule for them."""
        roles = {each.role for each in self.obligations}
        found = ["the chain of the first entries"] * self.is_unrolled
        if self.envelope is not None:
            found.insert(0, self.envelope.lemma or "the induction scheme")
        found += ["that the step is largest at an end of its range"] * ("step" in roles)
        is_void = any(each.verdict is None for each in self.obligations)
        return [*found, *["that a case is empty"] * is_void]


class Induction:
    """The search for a proof. No symbol may be nonnegative, as the prover may leave out its 0."""

    def __init__(self, recursion: Recursion, claim: EntryClaim, book: ObligationBook) -> None:
        self._recursion, self._claim, self._book = recursion, claim, book
        self._prefix = Prefix(recursion, claim.region, claim.bound, claim.at)
        self._least = int(not claim.region.is_positive(recursion.first))  # The index is positive.
        self._entries: dict[int, Obligations | None] = {}
        self.stuck: Obligation | None = None  # Where the plain induction failed.

    def plainly(self) -> InductionProof | None:
        """By induction on the claim itself from the start, or directly for an early entry."""
        number = self._claim.at - self._recursion.first
        if number.is_Integer and number <= _LENGTHS[-1] and (found := self._entry(int(number))):
            return self._proof(int(number) + 1, None, found)
        proof = self._by_induction(self._claimed[:1], [self._least])
        self.stuck = self._book.failed
        return proof

    def with_help(self) -> InductionProof | None:
        """After a prefix, or by a stronger claim."""
        lengths = [k for k in _LENGTHS if k >= self._least]
        if self._claim.bound.has(Binding):  # Each obligation with a sum takes long.
            return self._by_unrolling() or self._by_induction(self._stronger()[1:3], lengths[:1])
        return (
            self._by_induction(self._claimed, lengths)
            or self._by_induction(self._stronger()[:1], lengths[:3])
            or self._by_own_envelope()
            or self._by_induction(self._stronger()[1:], lengths[:3])
            or self._by_unrolling()
        )

    def _by_unrolling(self) -> InductionProof | None:
        recursion = self._recursion
        for k in (k for k in range(self._least, 3) if self._prefix.reaches(k)):
            with suppress(BoundcalcError):
                if envelope := unrolled(recursion, recursion.first + k, self._prefix.value(k)):
                    return self._attempt(envelope, k)
        return None

    @cached_property
    def _claimed(self) -> list[sp.Expr]:
        """The bound as a formula in the index. A horizon in the step may stay in it."""
        claim, recursion = self._claim, self._recursion
        if (counter := claim.counter) is None:
            return [claim.bound]
        moved = {counter.name: recursion.index - claim.at + counter}
        found = [substitute(claim.bound, moved)]
        if counter in recursion.parameters:
            elapsed = (recursion.index - recursion.first) / (claim.at - recursion.first)
            found += [claim.bound, claim.bound * elapsed]
        return list(dict.fromkeys(found))

    def _stronger(self) -> list[sp.Expr]:
        """The claim less the distance of a repelling fixed point; a step on or back; halved."""
        own, level = self._claimed[0], fixed_point(self._recursion)
        is_repelling = level is not None and level != 0 and self._claim.region.side(level) == -1
        moved = (self._recursion.at(own, self._recursion.index + k) for k in (1, -1))
        return [own + level if is_repelling else own, *moved, own / 2]

    def _by_induction(
        self, formulas: Iterable[sp.Expr], lengths: Sequence[int]
    ) -> InductionProof | None:
        for formula in formulas:
            past = -1  # The step has failed at this number.
            for k in lengths:
                if k <= past:
                    continue
                if not self._prefix.reaches(k):
                    break
                self._book.failed = None
                if proof := self._attempt(Envelope(formula), k):
                    return proof
                failed = self._book.failed
                verdict = failed and failed.verdict
                if failed and verdict and (verdict.witness is None or failed.role == "entry"):
                    break
                if (
                    failed
                    and verdict
                    and verdict.witness
                    and failed.role in ("step", "range", "zero")
                ):
                    point = {x.name: value for x, value in verdict.witness.point}
                    number = substitute(self._recursion.index - self._recursion.first, point)
                    past = int(number) if number.is_Integer else _LENGTHS[-1]
        return None

    def _by_own_envelope(self) -> InductionProof | None:
        for k in _OWN_LENGTHS[self._least :]:
            for envelope in self.envelopes(k):
                if proof := self._attempt(envelope, k):
                    return proof
        return None

    def envelopes(self, k: int) -> list[Envelope]:
        """Those that the step suggests from entry number k on. They may start at the index 0."""
        recursion, found = self._recursion, []
        for j in [0, 1] if k == self._least == 1 else [k]:
            if self._prefix.reaches(j) and not self._prefix.given(j):
                first, start = recursion.first + j, self._prefix.value(j)
                region = recursion.onwards(self._claim.region, first)
                own = own_envelopes(recursion, first, start, region)
                found += [x if j == k else self._with_first_step(x) for x in own]
        return list(dict.fromkeys(found))

    def _with_first_step(self, envelope: Envelope) -> Envelope:
        """Its needs at the index 0 are obligations of their own."""
        at = {self._recursion.index.name: self._recursion.first}
        try:
            early = tuple((role, substitute(need, at)) for role, need in envelope.needs)
        except BoundcalcError:
            return Envelope(envelope.formula)
        return replace(envelope, needs=(*early, *envelope.needs))

    def by_envelope(self, envelope: Envelope, k: int) -> InductionProof | None:
        """With one of `envelopes(k)`."""
        return self._attempt(envelope, k) if self._prefix.reaches(k) else None

    def _attempt(self, envelope: Envelope, k: int) -> InductionProof | None:
        with suppress(BoundcalcError):
            return self._attempted(envelope, k)
        return None

    def _attempted(self, envelope: Envelope, k: int) -> InductionProof | None:
        recursion, claim, book = self._recursion, self._claim, self._book
        first, formula = recursion.first + k, envelope.formula
        region = self._beyond(first)
        last = recursion.at(formula, claim.at)
        is_own = last == claim.bound and not envelope.lemma
        is_strict = is_own and claim.is_strict
        end = [] if is_own else [Obligation.of("end", claim.against(last), region)]
        if not book.is_plausible(end):
            return None
        for steps in self._steps(envelope, first, is_strict):
            if not book.is_plausible(steps):
                return None
            base = None if envelope.lemma else recursion.at(formula, first)
            start = () if base is None else self._below("start", k, base, is_strict, region)
            before = self._before(k) if start is not None else None
            if start is None or before is None:
                return None
            if (rest := book.discharged([*steps, *end])) is not None:
                proof = self._proof(k, envelope, (*before, *start, *rest))
                return replace(proof, is_own=is_own)
        return None

    def _proof(self, k: int, envelope: Envelope | None, found: Obligations) -> InductionProof:
        is_unrolled = k > (envelope is None)
        return InductionProof(self._recursion.first + k, envelope, found, is_unrolled=is_unrolled)

    def _beyond(self, first: sp.Expr) -> Assumptions:
        reached = Relation(first, "<=", self._claim.at)
        return self._claim.region.where(*[reached][: plain_truth(reached) is not True])

    def _steps(
        self, envelope: Envelope, first: sp.Expr, is_strict: bool
    ) -> Iterator[list[Obligation]]:
        recursion, claim = self._recursion, self._claim
        region = self._free_of_counter(recursion.step, envelope.formula, first)
        if region is None:
            region = claim.region.where(Relation(recursion.index + 1, "<=", claim.at))
        region = recursion.onwards(region, first)
        if envelope.lemma:
            needs = (pair for pair in envelope.needs if plain_truth(pair[1]) is not True)
            fixed = self._beyond(first)  # It does not suppose that a step is taken.
            yield [
                Obligation.of(role, need, region if recursion.index in need.free_symbols else fixed)
                for role, need in dict.fromkeys(needs)
            ]
        else:
            is_plausible = self._book.is_plausible
            yield from step_obligations(
                recursion, envelope.formula, region, is_plausible, is_strict
            )

    def _free_of_counter(self, *formulas: sp.Expr) -> Assumptions | None:
        """The region without the counter, if nothing holds it and only lower limits are lost."""
        region, counter = self._claim.region, self._claim.counter
        if counter is None or any(formula.has(counter) for formula in formulas):
            return None
        own = [r for r in region.assume if counter in r.free_symbols]
        if any(
            r.op == "==" or r.left.has(counter) or (r.right - counter).has(counter) for r in own
        ):
            return None
        return replace(region, assume=tuple(r for r in region.assume if r not in own))

    def _before(self, k: int) -> Obligations | None:
        found: Obligations = ()
        for j in range(k):
            if (each := self._entry(j)) is None:
                return None
            found += each
        return found

    def _entry(self, k: int) -> Obligations | None:
        """The claim, where it is about entry number k."""
        if k not in self._entries:
            self._entries[k] = None
            with suppress(BoundcalcError):
                self._entries[k] = self._entry_afresh(k) if self._prefix.reaches(k) else None
        return self._entries[k]

    def _entry_afresh(self, k: int) -> Obligations | None:
        claim, index = self._claim, self._recursion.first + k
        counter, here = claim.counter, Relation(claim.at, "==", index)
        if counter is None or index.has(counter):
            if (truth := plain_truth(here)) is False:
                return ()
            region = claim.region if truth else claim.region.where(here)
            return self._below("entry", k, claim.bound, claim.is_strict, region)
        values = {counter.name: index - claim.at + counter}
        if counter.is_positive and values[counter.name].is_Integer and values[counter.name] <= 0:
            return ()
        region = placed(claim.region, values)
        if any(plain_truth(relation) is False for relation in region.assume):
            return ()
        return self._below("entry", k, claim.bound, claim.is_strict, region, values)

    def _below(
        self,
        role: Role,
        k: int,
        bound: sp.Expr,
        is_strict: bool,
        region: Assumptions,
        values: dict[str, sp.Expr] | None = None,
    ) -> Obligations | None:
        """That entry number k is below the bound."""
        value, given = self._prefix.value(k), self._prefix.given(k)
        claim = substitute(Relation(value, "<" if is_strict else "<=", bound), values or {})
        free = None if values else self._free_of_counter(value, bound, self._recursion.step)
        where = (free or region).where(*(substitute(r, values or {}) for r in given))
        return self._book.discharged([Obligation.of(role, claim, where)])
