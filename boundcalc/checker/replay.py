"""Walk a certificate, and apply the rule of each step."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.rules import RULES, Supposition, listed
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Assertion, Rejected, read_fact

FORMAT = 1  # Of certificates. It rises when a change here would reject those that are saved.
TRUSTED = "trusted"  # In place of a rule: the step is taken on trust, and reported.

_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Ruling:
    """`partial` if all holds but for the `trusted` steps. `step` is the one that is rejected."""

    status: Literal["checked", "partial", "rejected"]
    trusted: tuple[Json, ...] = ()
    step: Json | None = None
    reason: str = ""


def check(typed: Json, certificate: Json) -> Ruling:
    """Whether the certificate establishes what `typed` says. Both may be any JSON at all."""
    walk = _Walk()
    try:
        walk.run(Proposition.read(typed), certificate)
    except Rejected as fault:
        return Ruling("rejected", step=walk.step, reason=str(fault))
    except _MALFORMED:
        return Ruling(
            "rejected", step=walk.step, reason="it is not in the form that its rule takes"
        )
    return Ruling("partial" if walk.trusted else "checked", tuple(walk.trusted))


class _Walk:
    def __init__(self) -> None:
        self.step: Json | None = None
        self.trusted: list[Json] = []

    def run(self, statement: Proposition, certificate: Json) -> None:
        self.statement = statement
        self.after(certificate, statement.context(Ring()))
        if read_fact(certificate["claim"]) != statement.claim:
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
        known.ring.spend(20)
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
