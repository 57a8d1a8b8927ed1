"""`prove`: an inequality as written, or up to a constant."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp

from boundcalc.api.answer import PROOF_STATUSES, Answer, OrderAnswer, public
from boundcalc.api.chains import ChainProof
from boundcalc.api.claims import ClaimLink, ask_claim, opaque_links
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values
from boundcalc.api.opaque import OpaqueProof
from boundcalc.catalog import Question
from boundcalc.catalog.domains import report
from boundcalc.catalog.question import check_terms
from boundcalc.catalog.setting import order_setting
from boundcalc.catalog.typed import typed_claim
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.expr.relation import POSITIVE, DirectedRelation, symbols_of
from boundcalc.facts import Assumptions
from boundcalc.orders import OrderProof, prove_order
from boundcalc.orders.evidence import DominanceProof, RefutingPath
from boundcalc.orders.outcome import Outcome, run_search
from boundcalc.prover import Verdict
from boundcalc.prover.certification import is_signed
from boundcalc.prover.checking import Typed, checked, covering, searched, trusted
from boundcalc.prover.faces import never_zero
from boundcalc.prover.posing import PosedClaim
from boundcalc.report.document import Document
from boundcalc.syntax import to_ascii
from boundcalc.timeout import DEFAULT_TIMEOUT, within
from boundcalc.views.links import LinkRows
from boundcalc.views.orders import order_proof_document, order_proof_json
from boundcalc.views.proofs import ProofView


@dataclass(frozen=True, repr=False)
class Proof(Answer):
    """`status` is proved, refuted or unknown. `witness` maps each symbol to its value."""

    _view: ProofView
    _typed: dict[str, Any] | None = field(default=None, hash=False)

    @property
    def claim(self) -> Relation:
        return self._view.claim

    @property
    def _verdict(self) -> Verdict:
        return self._view.verdict

    @property
    def status(self) -> str:
        return self._verdict.status

    @property
    def witness(self) -> dict[str, sp.Expr] | None:
        found = self._verdict.witness
        return None if found is None else {x.name: value for x, value in found.point}

    @property
    def checked(self) -> bool:
        """Whether it is proved, and the checker has replayed every step from the claim as typed."""
        found = self._verdict.certificate
        return found is not None and found.ruling.status == "checked"

    @property
    def reason(self) -> str | None:
        """What stopped the search, if anything did."""
        return self._verdict.reason or None

    @property
    def exit_status(self) -> int:
        return PROOF_STATUSES[self.status]

    def as_link(self) -> LinkRows:
        """What a chain shows of it."""
        return self._view.as_link()

    def _json(self) -> dict[str, Any]:
        return self._view.json() | {"typed": deepcopy(self._typed)}

    def _document(self, explain: bool) -> Document:
        return self._view.document(explain)


@dataclass(frozen=True, repr=False)
class RateProof(OrderAnswer):
    """`status` is proved, refuted or unknown. `witness` maps each variable to its path."""

    question: Question
    _outcome: Outcome[DominanceProof | RefutingPath]

    @property
    def status(self) -> str:
        return self._proof.status

    @property
    def witness(self) -> dict[str, sp.Expr] | None:
        found = self._proof.deciding.answer
        return dict(found.values) if isinstance(found, RefutingPath) else None

    @property
    def reason(self) -> str | None:
        """What left the claim undecided. One refuted case settles it, whatever the others are."""
        return super().reason if self.status == "unknown" else None

    @property
    def exit_status(self) -> int:
        return PROOF_STATUSES[self.status]

    @property
    def _proof(self) -> OrderProof:
        return OrderProof(self._outcome.cases)

    def _json(self) -> dict[str, Any]:
        return order_proof_json(self.question, self._outcome)

    def _document(self, explain: bool) -> Document:
        return order_proof_document(self.question, self._outcome, explain)


@public("witness", "checked")
def prove(
    claim: str | sp.Basic,
    /,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    real: Names = None,
    nonnegative: Names = None,
    whole: Names = None,
    function: Names = None,
    sequence: Names = None,
    nonrandom: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Bound,
) -> Answer:
    """Prove or refute `A <= B`, `A < B`, `A = B` or `A != B` as written, or `A <~ B`.

    `A <~ B` holds up to a constant. The signs may also point the other way, and a chain such as
    `A <= B = C` gets a verdict on each link. Symbols are positive, unless `real`, `nonnegative` or
    an assumption such as `x > -1` says otherwise, and `n` and `T` are whole.

    A claim may hold norms, inner products, expectations, probabilities, suprema, unknown functions
    and entries of sequences. `function` names the f of f(x + y), `sequence` the a of a[t + 1], and
    `nonrandom` what an expectation lets through.

    >>> prove("ceil(log2(n - 1)) <= log2(2 n)", assume="n >= 2").status
    'proved'
    >>> prove("1/sqrt(n - 1) <= 1.4/sqrt(n)", assume="n >= 2").witness
    {'n': 2}
    >>> [link.status for link in prove("x <= abs(x) = sqrt(x^2) <= x", real="x").links]
    ['proved', 'proved', 'refuted']
    >>> prove("E[c X]^2 <= c^2 E[X^2]", nonrandom="c").status
    'proved'
    """
    options: dict[str, Any] = {"values": values, "assume": assume, "vars": vars, "load": load}
    options |= {"real": real, "nonnegative": nonnegative, "whole": whole}
    kinds: dict[str, Any] = {"function": function, "sequence": sequence, "nonrandom": nonrandom}
    if statements := opaque_links(claim, symbols, **options, **kinds):
        proofs = tuple(OpaqueProof.of(typed, timeout) for typed in statements)
        return ChainProof(proofs) if proofs[1:] else proofs[0]
    links = ask_claim(claim, symbols, **options)
    question = links[0].question
    if links[0].sign == "<~":
        check_terms(question)
        report(question.domains)
        answer = _up_to_a_constant(question, timeout)
        if not links[0].is_mutual or answer.status != "proved":
            return answer
        converse = _up_to_a_constant(replace(question, bounds=question.bounds[::-1]), timeout)
        return answer if converse.status == "proved" else converse
    sides = (side for a, _, b in question.typed_assume for side in (a, b))
    assumed = (use.result for side in sides for use in side.all_uses)
    results = (*question.bounds, *question.typed_values.values(), *assumed)
    if rate := next((result for result in results if not result.explicit), None):
        raise BoundcalcError(
            f"{rate.label} has only a rate, so it cannot be compared with constants. Use <~."
        )
    if not links[1:]:
        return decide_link(links[0], timeout)
    return ChainProof(tuple(decide_link(link, timeout) for link in links))


def _up_to_a_constant(question: Question, timeout: float | None) -> RateProof:
    left, right = (bound.expr for bound in question.bounds)
    outcome = run_search(
        order_setting(question), lambda setting: prove_order(left, right, setting).cases, timeout
    )
    return RateProof(question, outcome)


def decide_link(link: ClaimLink, timeout: float | None) -> Proof:
    """The answer to a claim with one relation, or to one link of a chain."""
    question, (left, right) = link.question, link.sides
    region, guards = Assumptions(question.assume, question.integers), (*left.guards, *right.guards)
    problem = PosedClaim.between(left.expr, link.sign, right.expr, region, guards)
    proof = decided(problem, typed_claim(question, link.sign, link.index), timeout)
    if link.sign in ("<", "<=") and not question.links[1:]:
        return proof
    shown = left.expr, link.sign, right.expr
    shown = (right.expr, link.sign.replace("<", ">"), left.expr) if link.is_turned else shown
    claim = DirectedRelation(proof.claim.left, proof.claim.op, proof.claim.right, shown)
    others = symbols_of(*(side.expr for side in question.bounds))
    return replace(proof, _view=replace(proof._view, claim=claim, others=others))


def decided(problem: PosedClaim, typed: Typed, timeout: float | None) -> Proof:
    """The answer to one claim, which `typed` states as it was typed."""
    given = problem = problem.completed(typed)
    excluded: list[sp.Symbol] = []
    try:
        excluded = within(timeout, lambda: never_zero(problem)) if problem.zeros else []
        problem = problem.declaring(excluded, POSITIVE)
        typed = covering(typed, problem.claim, problem.region)
        verdict = within(
            timeout, lambda: searched(problem.claim, problem.region, typed, problem.guards)
        )
    except Undecided as stop:
        verdict = Verdict("unknown", reason=str(stop))
    if plan := verdict.proof:
        try:
            verdict = within(timeout, lambda: checked(verdict, problem.region, typed))
        except Undecided as stop:
            verdict = (
                Verdict("unknown", reason=f"a proof was found, but in checking it {stop}")
                if is_signed(plan, problem.region)
                else trusted(verdict, typed, "the search, as the time to check it ran out")
            )
    if verdict.undefined is not None and verdict.witness is not None:
        point = ", ".join(f"{x} = {to_ascii(value)}" for x, value in verdict.witness.point)
        if verdict.reason:
            place, fix = (f" at {point}", "Rule that out with --assume.") if point else ("", "")
            said = f"{to_ascii(verdict.undefined)} has no real value{place}: {verdict.reason}."
            raise BoundcalcError(f"{said} {fix or 'Change the term or the limits.'}")
        raise BoundcalcError(
            f"{to_ascii(verdict.undefined)} has no real value at {point}. Rule that out, as with "
            f'--assume "{to_ascii(verdict.witness.claim)}".'
        )
    region = replace(problem.region, assume=given.region.assume)
    return Proof(ProofView(given.claim, region, verdict, tuple(excluded)), typed)
