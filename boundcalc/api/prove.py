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
from boundcalc.formula import Relation, to_ascii, to_python
from boundcalc.proofs import Region, Verdict, decide
from boundcalc.proofs.domain import symbols_of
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
from boundcalc.timeout import DEFAULT_TIMEOUT, within


@dataclass(frozen=True, repr=False)
class Proof(Answer):
    """`status` is proved, refuted or unknown. `witness` maps each symbol to its value."""

    claim: Relation
    _region: Region
    _verdict: Verdict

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
    def _whole(self) -> list[sp.Symbol]:
        symbols = symbols_of(self.claim, *self._region.assume)
        return [x for x in symbols if x in self._region.integers]

    def to_dict(self) -> dict[str, Any]:
        verdict = self._verdict
        return {
            "status": self.status,
            "claim": to_python(self.claim),
            "assume": [to_python(relation) for relation in self._region.assume],
            "integers": [x.name for x in self._whole],
            **({"certificate": verdict.proof.to_dict()} if verdict.proof else {}),
            **({"witness": witness_to_dict(verdict.witness)} if verdict.witness else {}),
            **({"reason": verdict.reason} if verdict.reason else {}),
        }

    def _document(self, explain: bool) -> Document:
        verdict = self._verdict
        rows: list[tuple[Inline, Inline]] = []
        if self.claim.free_symbols:
            whole = (", and ", joined(self._whole), " whole") if self._whole else ()
            rows.append(("for", ("all positive values of the symbols", *whole)))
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

    Symbols are positive, and `n` and `T` are whole. The signs may also point the other way.

    >>> prove("ceil(log2(n - 1)) <= log2(2 n)", assume="n >= 2").status
    'proved'
    >>> prove("1/sqrt(n - 1) <= 1.4/sqrt(n)", assume="n >= 2").witness
    {'n': 2}
    """
    sign, question = ask_claim(claim, symbols, values=values, assume=assume, vars=vars, load=load)
    if sign == "<~":
        return prove_rate(question, timeout)
    if rate := next((bound for bound in question.bounds if not bound.explicit), None):
        raise BoundcalcError(
            f"{rate.label} has only a rate, so it cannot be compared with constants. Use <~."
        )
    return _as_written(question, sign, timeout)


def _as_written(question: Question, sign: Any, timeout: float | None) -> Proof:
    left, right = question.bounds
    claim = Relation(left.expr, sign, right.expr)
    region = Region(question.assume, question.integers)
    try:
        verdict = within(timeout, lambda: decide(claim, region, (*left.guards, *right.guards)))
    except Undecided as stop:
        verdict = Verdict("unknown", reason=str(stop))
    if verdict.undefined is not None and verdict.witness is not None:
        point = ", ".join(f"{x} = {to_ascii(value)}" for x, value in verdict.witness.point)
        raise BoundcalcError(
            f"{to_ascii(verdict.undefined)} has no real value at {point}. Rule that out, as with "
            f'--assume "{to_ascii(verdict.witness.claim)}".'
        )
    return Proof(claim, region, verdict)
