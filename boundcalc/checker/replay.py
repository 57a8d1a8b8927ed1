"""Walk a certificate, and apply the rule of each step."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from boundcalc.checker.binders.obligations import has_binders, plain
from boundcalc.checker.binders.rules import BINDER_RULES, obligations
from boundcalc.checker.context import Context
from boundcalc.checker.opaque.laws import ALGEBRA, SCOPED, Ledger
from boundcalc.checker.opaque.statement import OpaqueStatement, is_opaque
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.rules import RULES, Supposition, listed
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Assertion, Rejected, TooLarge, length, read_fact

FORMAT = 1  # Of certificates. It rises when a change here would reject those that are saved.
TRUSTED = "trusted"  # In place of a rule: the step is taken on trust, and reported.

_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError)

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Ruling:
    """`partial` if all holds but for the `trusted` steps. `step` is the one that is rejected."""

    status: Literal["checked", "partial", "rejected"]
    trusted: tuple[Json, ...] = ()
    step: Json | None = None
    reason: str = ""
    is_too_large: bool = False  # Whether it is rejected for its size, and not for a fault.


def check(typed: Json, certificate: Json) -> Ruling:
    """Whether the certificate establishes what `typed` says. Both may be any JSON at all."""
    walk, is_too_large = _Walk(), False
    try:
        try:
            walk.run(typed, certificate)
            return Ruling("partial" if walk.trusted else "checked", tuple(walk.trusted))
        except Rejected as fault:
            is_too_large = isinstance(fault, TooLarge)
            reason = str(fault)  # This spells out a term, which may itself be too deep.
    except RecursionError:
        reason, is_too_large = "it is nested too deep", True
    except _MALFORMED:
        reason = "it is not in the form that its rule takes"
    step = walk.step if isinstance(walk.step, Mapping) else None
    return Ruling("rejected", step=step, reason=reason, is_too_large=is_too_large)


def _pay_for_reading(ring: Ring, pending: list[Any]) -> None:
    while pending:
        parts = list(value.values()) if isinstance(value := pending.pop(), dict) else value
        ring.spend(1 + len(parts) if isinstance(parts, str | list) else 1)
        pending += parts if isinstance(parts, list) else ()


class _Walk:
    def __init__(self) -> None:
        self.step: Json | None = None
        self.trusted: list[Json] = []

    def run(self, typed: Json, certificate: Json) -> None:
        _pay_for_reading(ring := Ring(), [typed, certificate])
        if is_opaque(typed):
            self.by_laws(OpaqueStatement.read(typed), certificate, ring)
        else:
            self.by_rules(typed, certificate, ring)

    def by_laws(self, statement: OpaqueStatement, certificate: Json, ring: Ring) -> None:
        self.fill(ledger := Ledger(statement, ring), certificate, ring)
        ledger.fact(str(statement.claim))

    def fill(self, ledger: Ledger, parent: Json, ring: Ring) -> None:
        """With the claims of the steps of `parent`."""
        for step in listed(parent["steps"]):
            self.step, claim = step, read_fact(step["claim"])
            if step["rule"] == ALGEBRA:
                parts = ledger.obligations(claim, step["data"])
                for typed, proof in zip(parts, listed(step["steps"]), strict=True):
                    self.by_rules(typed, proof, ring)
                ledger.facts.add(step["claim"])
                continue
            inner = ledger.inside(step["rule"], step["data"]) if step["rule"] in SCOPED else None
            if inner:
                self.fill(inner, step, ring)
            if str(ledger.conclude(step["rule"], step["data"], inner)) != step["claim"]:
                raise Rejected("it is not what its law gives")
        self.step = parent

    def by_rules(self, typed: Json, certificate: Json, ring: Ring) -> None:
        self.establish(Proposition.read(typed, ring), certificate, ring)

    def establish(self, statement: Proposition, step: Json, ring: Ring) -> None:
        """A `where` of the step's own gives it nothing."""
        self.step = step
        if step["rule"] in BINDER_RULES:
            parts = obligations(statement, step["rule"], step["data"], ring)
            if len(proofs := listed(step["steps"])) != len(parts):
                raise Rejected(f"it needs proofs of {[str(part.claim) for part in parts]}")
            for part, proof in zip(parts, proofs, strict=True):
                self.establish(part, proof, ring)
        elif step["rule"] == TRUSTED and has_binders(statement.claim):
            self.trusted.append(step)
        else:
            self.statement = plain(statement, ring)
            self.after(step, self.statement.context(ring))
        self.step = step
        if read_fact(step["claim"]) != statement.claim:
            raise Rejected(f"it is not the claim, {statement.claim}")

    def after(self, step: Json, known: Context) -> Context:
        """The context with the claim of `step` among its facts, and those of its premises."""
        cases = []
        for premise in listed(step["steps"]):
            self.step = premise
            if where := tuple(map(read_fact, listed(premise["where"]))):
                cases.append(Supposition(where, self.after(premise, self.within(where, known))))
            else:
                known = self.after(premise, known)
        self.step = step
        claim = read_fact(step["claim"])
        known.ring.spend(20 + length(claim.difference[0]))
        if step["rule"] == TRUSTED:
            self.trusted.append(step)
        elif step["rule"] not in RULES:
            raise Rejected("there is no such rule")
        elif not known.is_empty:
            RULES[step["rule"]](claim, step["data"], known, cases)
        return known.assuming(claim)

    def within(self, where: tuple[Assertion, ...], known: Context) -> Context:
        for hypothesis in where:
            known = self.statement.supposing(known, hypothesis)
        return known
