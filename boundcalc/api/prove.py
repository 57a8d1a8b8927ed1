"""`prove`: an inequality as written, or up to a constant."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from boundcalc.api.answer import Answer
from boundcalc.api.evidence import point_line, proof_tree, values_line, witness_to_dict
from boundcalc.api.inputs import Assume, Bound, Loadable, Names, Values, ask_claim
from boundcalc.api.order_proof import LOOKS, prove_rate
from boundcalc.api.public import public
from boundcalc.catalog import Question
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation
from boundcalc.expr.relation import symbols_of
from boundcalc.facts import Assumptions
from boundcalc.notices import notice
from boundcalc.prover import Verdict, decide_with_zeros
from boundcalc.report.document import (
    Block,
    Display,
    Document,
    Fields,
    Inline,
    Paragraph,
    Styled,
    joined,
)
from boundcalc.syntax import to_ascii, to_python
from boundcalc.timeout import DEFAULT_TIMEOUT, within


@dataclass(frozen=True, repr=False)
class Proof(Answer):
    """`status` is proved, refuted or unknown. `witness` maps each symbol to its value."""

    claim: Relation
    _region: Assumptions
    _verdict: Verdict
    _zeros: frozenset[sp.Symbol] = frozenset()  # The symbols that may be 0.

    @property
    def status(self) -> str:
        return self._verdict.status

    @property
    def witness(self) -> dict[str, sp.Expr] | None:
        found = self._verdict.witness
        return None if found is None else {x.name: value for x, value in found.point}

    @property
    def reason(self) -> str | None:
        """What stopped the search, if anything did."""
        return self._verdict.reason or None

    @property
    def exit_status(self) -> int:
        return LOOKS[self.status][0]

    @property
    def _symbols(self) -> tuple[sp.Symbol, ...]:
        return symbols_of(self.claim, *self._region.assume)

    @property
    def _whole(self) -> list[sp.Symbol]:
        return [x for x in self._symbols if x in self._region.integers]

    def _json(self) -> dict[str, Any]:
        verdict = self._verdict
        return {
            "status": self.status,
            "claim": to_python(self.claim),
            "assume": [to_python(relation) for relation in self._region.assume],
            "integers": [x.name for x in self._whole],
            "domains": {
                x.name: "nonnegative" if x in self._zeros else "positive" for x in self._symbols
            },
            **({"certificate": verdict.proof.to_dict()} if verdict.proof else {}),
            **({"witness": witness_to_dict(verdict.witness)} if verdict.witness else {}),
            **({"reason": verdict.reason} if verdict.reason else {}),
        }

    def _document(self, explain: bool) -> Document:
        verdict = self._verdict
        rows: list[tuple[Inline, Inline]] = []
        if self.claim.free_symbols:
            whole = (", and ", joined(self._whole), " whole") if self._whole else ()
            zeros = [x for x in self._symbols if x in self._zeros]
            also = (", also 0 for ", joined(zeros)) if zeros else ()
            rows.append(("for", ("all positive values of the symbols", *also, *whole)))
        if self._region.assume:
            rows.append(("assuming", joined(self._region.assume)))
        if verdict.witness:
            rows += [("fails at", point_line(verdict.witness))] * bool(verdict.witness.point)
            rows.append(("values", values_line(verdict.witness)))
        if verdict.reason:
            rows.append(("stopped", verdict.reason))
        headline = Styled(f"{self.status.capitalize()}:", LOOKS[self.status][1])
        blocks: list[Block] = [Paragraph(headline), Display(self.claim)]
        blocks += [Fields(tuple(rows))] if rows else []
        if explain and verdict.proof:
            blocks.append(proof_tree(verdict.proof))
        return tuple(blocks)


@public("witness")
def prove(
    claim: str | sp.Basic,
    /,
    *,
    values: Values = None,
    assume: Assume = (),
    vars: Names = None,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    **symbols: Bound,
) -> Answer:
    """Prove or refute `A <= B` or `A < B` as written, or `A <~ B` up to a constant.

    Symbols are positive, or also 0 if `x >= 0` is assumed, and `n` and `T` are whole. The signs
    may also point the other way.

    >>> prove("ceil(log2(n - 1)) <= log2(2 n)", assume="n >= 2").status
    'proved'
    >>> prove("1/sqrt(n - 1) <= 1.4/sqrt(n)", assume="n >= 2").witness
    {'n': 2}
    """
    sign, question = ask_claim(claim, symbols, values=values, assume=assume, vars=vars, load=load)
    if sign == "<~":
        notice(*question.domains.warnings)
        return prove_rate(question, timeout)
    if rate := next((bound for bound in question.bounds if not bound.explicit), None):
        raise BoundcalcError(
            f"{rate.label} has only a rate, so it cannot be compared with constants. Use <~."
        )
    return _as_written(question, sign, timeout)


def _as_written(question: Question, sign: Any, timeout: float | None) -> Proof:
    left, right = question.bounds
    claim = Relation(left.expr, sign, right.expr)
    region, domains = Assumptions(question.assume, question.integers), question.domains
    if domains.negative:
        x, why = next(iter(domains.negative.items()))
        raise BoundcalcError(
            f"Negative values are not supported, and {why} allows them for {x}. Add "
            f'--assume "{x} >= 0" for one half. For the other, also turn each {x} into (-{x}).'
        )
    guards, zeros = (*left.guards, *right.guards), set(domains.zero)
    try:
        verdict, zeros = within(timeout, lambda: decide_with_zeros(claim, region, guards, domains))
    except Undecided as stop:
        verdict = Verdict("unknown", reason=str(stop))
    if verdict.undefined is not None and verdict.witness is not None:
        point = ", ".join(f"{x} = {to_ascii(value)}" for x, value in verdict.witness.point)
        raise BoundcalcError(
            f"{to_ascii(verdict.undefined)} has no real value at {point}. Rule that out, as with "
            f'--assume "{to_ascii(verdict.witness.claim)}".'
        )
    if zeros:  # Such as x + y > 0, which matters again.
        telling = (r for r in domains.implied if r.left != 0 or not r.right.is_Symbol)
        region = region.where(*(r for r in telling if r.free_symbols & zeros))
    return Proof(claim, region, verdict, frozenset(zeros))
