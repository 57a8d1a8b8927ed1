"""A claim about a recursion: its proof by induction, or the sequence that breaks it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy as sp

from boundcalc.catalog.recursion_question import RecursionQuestion
from boundcalc.expr import Relation, substitute, symbol
from boundcalc.expr.relation import DOMAIN_WORDS, declared_signs, symbols_of
from boundcalc.prover import Witness
from boundcalc.recursions import Recursion
from boundcalc.recursions.decision import SequenceVerdict
from boundcalc.recursions.envelopes import LEMMAS
from boundcalc.recursions.induction import InductionProof
from boundcalc.recursions.obligations import Obligation
from boundcalc.recursions.refutation import BreakingRun
from boundcalc.report.document import Block, Document, Inline, Paragraph, Styled, Tree, joined
from boundcalc.report.numbers import rounded
from boundcalc.syntax import to_python
from boundcalc.views.certificates import certificate_json, in_one_line, unchecked
from boundcalc.views.explanation import proof_text
from boundcalc.views.links import LinkRows, Row, link_document
from boundcalc.views.proofs import domains_line, point_line, values_line, witness_to_dict
from boundcalc.views.question import values_rows

_ROLES = {
    "entry": "An early entry",
    "start": "The start",
    "step": "The step, from the largest entry",
    "range": "The step, from any entry",
    "zero": "The step, from 0",
    "sign": "A sign",
    "factor": "The factor",
    "term": "A term that is added",
    "end": "The conclusion",
}
_MOST_SHOWN = 6  # Entries of a sequence.


def recursion_json(posed: RecursionQuestion) -> dict[str, Any]:
    step, start = posed.recursion.relations(is_typed=True)
    return {"step": to_python(step), "start": to_python(start)}


def recursion_rows(posed: RecursionQuestion) -> list[Row]:
    recursion = posed.recursion
    step, start = recursion.relations()
    rows: list[Row] = [("step", step), ("start", start)]
    if recursion.is_exact:  # An equation may well lead below 0, and such runs are left out.
        rows.append(
            ("only if", ("every ", Relation(sp.S.Zero, "<=", recursion.named(recursion.index))))
        )
    return [*rows, *values_rows(posed.question)]


def proofs_json(proofs: Sequence[InductionProof]) -> dict[str, Any]:
    """The checker has no rule of induction, so no such proof is `checked` as a whole."""
    trusts = [f"{x} (by the engine)" for x in _trusts(proofs)]
    parts = [
        {
            "where": list(map(to_python, proof.where)),
            "from": to_python(proof.first),
            "envelope": proof.envelope and to_python(proof.envelope.formula),
            "lemma": proof.envelope.lemma if proof.envelope else None,
            "obligations": list(map(_obligation_json, proof.obligations)),
        }
        for proof in proofs
    ]
    return {"checked": False, "unchecked": [*trusts, *_gaps(proofs)], "induction": parts}


def _obligation_json(each: Obligation) -> dict[str, Any]:
    found = each.verdict and each.verdict.certificate
    return {
        "role": each.role,
        "status": "proved",
        "claim": to_python(each.claim),
        "assume": list(map(to_python, each.region.assume)),
        **(certificate_json(found) if found else {"checked": False}),
    }


def _trusts(proofs: Sequence[InductionProof]) -> list[str]:
    found = dict.fromkeys(x for proof in proofs for x in proof.trusts)
    return list(found) or ["that the entry is the start"]


def _gaps(proofs: Sequence[InductionProof]) -> list[str]:
    verdicts = (each.verdict for proof in proofs for each in proof.obligations)
    found = (verdict.certificate for verdict in verdicts if verdict)
    return list(dict.fromkeys(gap for each in found if each for gap in unchecked(each.ruling)))


def standing_rows(proofs: Sequence[InductionProof]) -> list[Row]:
    count = sum(each.verdict is not None for proof in proofs for each in proof.obligations)
    gaps, trusts = _gaps(proofs), _trusts(proofs)
    what = "its one inequality" if count == 1 else f"its {count} inequalities"
    return [
        ("checked", f"{what}, by the independent checker{', but for what follows' * bool(gaps)}"),
        (Styled("trusting", "warn"), "; ".join([*trusts, *[in_one_line(gaps)] * bool(gaps)])),
    ]


def method_line(recursion: Recursion, proof: InductionProof) -> Inline:
    if proof.envelope is None:
        return "the steps, one by one"
    t = recursion.index
    start = ("from ", Relation(t, "==", proof.first))
    early = ", and the entries before one by one" * (proof.first != recursion.first)
    if proof.is_own:
        return ("induction ", start, early)
    stronger = Relation(recursion.named(t), "<=", proof.envelope.formula)
    how = proof.envelope.lemma or "induction"
    return (stronger, f", by {how} ", start, early)


def explained_proofs(recursion: Recursion, proofs: Sequence[InductionProof]) -> Iterator[Block]:
    for proof in proofs:
        where = ("Where ", joined(proof.where), ", by ") if proof.where else "By "
        yield Paragraph((where, method_line(recursion, proof), "."))
        if proof.envelope is not None and proof.envelope.lemma:
            yield Paragraph(LEMMAS[proof.envelope.lemma])
        for each in proof.obligations:
            given = (" where ", joined(each.region.assume)) if each.region.assume else ""
            found = each.verdict and each.verdict.certificate
            is_shown = found and (found.root["rule"] != "signs" or found.root["steps"])
            lines = (proof_text(found.typed, found.root),) if found and is_shown else ()
            empty = ", which is nowhere" * (each.verdict is None)
            yield Tree((f"{_ROLES[each.role]}: ", each.claim, given, empty, "."), lines)


@dataclass(frozen=True)
class EntryClaimView:
    posed: RecursionQuestion
    verdict: SequenceVerdict

    def claim(self, is_typed: bool = False) -> Relation:
        claim, shown = self.posed.claim, self.posed.shown
        entry = self.posed.recursion.named(substitute(claim.at, shown), is_typed)
        return Relation(entry, "<" if claim.is_strict else "<=", substitute(claim.bound, shown))

    @property
    def _assume(self) -> list[Relation]:
        assume = self.posed.claim.region.assume
        said = [Relation(sp.S.Zero, "<=", x) for x in self._symbols]
        return [substitute(r, self.posed.shown) for r in assume if r not in said]

    @property
    def _symbols(self) -> list[sp.Symbol]:
        claim = self.posed.claim
        found = symbols_of(
            claim.at, claim.bound, *claim.region.assume, *self.posed.recursion.parameters
        )
        return [x for x in found if x.name not in self.posed.shown]

    def witness(self, is_typed: bool = False) -> Witness | None:
        """Its point has the index, under the name of the step's."""
        if (run := self.verdict.witness) is None:
            return None
        shown, t = self.posed.shown, self.posed.recursion.index
        point = {shown.get(x.name, x): value for x, value in run.point}
        point = point if shown else {**point, t: sp.Integer(run.index)}
        pairs = tuple(sorted(point.items(), key=lambda pair: str(pair[0])))
        return replace(run.as_witness(self.claim(is_typed)), point=pairs)

    def json(self) -> dict[str, Any]:
        verdict, whole = self.verdict, self.posed.claim.region.integers
        found = {
            "status": verdict.status,
            **recursion_json(self.posed),
            "claim": to_python(self.claim(is_typed=True)),
            "assume": list(map(to_python, self._assume)),
            "integers": [x.name for x in self._symbols if x in whole],
            "domains": {x.name: DOMAIN_WORDS[declared_signs(x)] for x in self._symbols},
            **(proofs_json(verdict.proofs) if verdict.proofs else {}),
            **({"reason": verdict.reason} if verdict.reason else {}),
        }
        if (run := verdict.witness) and (witness := self.witness(is_typed=True)):
            values = None if run.values is None else list(map(str, run.values))
            own = {"index": run.index, "start": str(run.start), "sequence": values}
            found["witness"] = witness_to_dict(witness) | own
        return found

    def document(self, explain: bool) -> Document:
        verdict, recursion = self.verdict, self.posed.recursion
        scope = recursion_rows(self.posed)
        if symbols := self._symbols:
            whole = [x for x in symbols if x in self.posed.claim.region.integers]
            scope.append(("for", domains_line(symbols, whole)))
        scope += [("assuming", joined(self._assume))] * bool(self._assume)
        findings: list[Row] = []
        if verdict.proofs:
            findings += [("by", method_line(recursion, verdict.proofs[0]))]
            findings += standing_rows(verdict.proofs)
        if (run := verdict.witness) and (witness := self.witness()):
            findings.append(("fails at", point_line(witness)))
            findings.append(("sequence", self._sequence(run)))
            least = "" if run.is_exact else "at least "
            values = values_line(witness.left, witness.right, witness.ratio)
            findings.append(("values", (least, values)))
        findings += [("stopped", verdict.reason)] * bool(verdict.reason)

        def explanation() -> Document:
            if verdict.witness:
                return (Paragraph(_CONFIRMED),)
            counters = (symbol(x) for x in self.posed.shown if verdict.proofs)
            notes = (Paragraph(("Below, ", x, " is the index in the claim.")) for x in counters)
            return (*notes, *explained_proofs(recursion, verdict.proofs))

        link = LinkRows(self.claim(), verdict.status, tuple(scope), tuple(findings), explanation)
        return link_document(link, explain)

    def _sequence(self, run: BreakingRun) -> Inline:
        def entry(k: int, value: Fraction) -> Inline:
            named = self.posed.recursion.named(sp.Integer(run.first + k))
            if max(value.numerator, value.denominator) < 10**6:
                return (named, " = ", str(value))
            return (named, " ≈ ", rounded(value, 6))

        if run.values is not None and len(run.values) <= _MOST_SHOWN:
            return joined(entry(k, value) for k, value in enumerate(run.values))
        how = "by the step" if self.posed.recursion.is_exact else "so as to end as high as it can"
        return (entry(0, run.start), f", and each later entry {how}")


_CONFIRMED = (
    "Exact or interval arithmetic confirms every step of this sequence, those of a long one in "
    "blocks. It can be continued for ever without turning negative."
)
