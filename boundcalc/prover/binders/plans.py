"""How a claim is to be shown, and what a bound on one of its binders must achieve."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from boundcalc.certifier.draft import atoms_of, names_in
from boundcalc.checker.binders.obligations import canonical, rewritten
from boundcalc.checker.polynomials import Atom, Ring, rational, scaled
from boundcalc.checker.terms import Assertion, Binder, Rejected, Term, minus, plus, substituted
from boundcalc.prover.binders.estimates import estimate
from boundcalc.prover.binders.scope import (
    SampledScope,
    by_factors_with,
    is_free,
    masked,
    with_powers,
)

HOLE = "?"  # The symbol that stands for a binder, or for a bound on it.
OPPOSITE = {"<=": ">=", ">=": "<=", "==": "=="}


@dataclass(frozen=True, eq=False)
class Plan:
    """The `claim` follows by a rule of the checker, where the `provisos` hold.

    `parts` are plans for some of the rule's obligations. The others are searched for afresh.
    """

    claim: Assertion
    rule: str
    data: Mapping[str, Any] = field(default_factory=dict)
    parts: tuple["Plan", ...] = ()
    provisos: tuple[Assertion, ...] = ()

    @classmethod
    def from_facts(cls, claim: Assertion, *facts: "Plan | Assertion") -> "Plan":
        parts = tuple(fact for fact in facts if isinstance(fact, Plan))
        texts = [str(fact.claim if isinstance(fact, Plan) else fact) for fact in facts]
        provisos = tuple(each for part in parts for each in part.provisos)
        return cls(claim, "facts", {"facts": [*dict.fromkeys(texts)]}, parts, provisos)

    @property
    def value(self) -> Term:
        return self.claim.right


Plans = Iterator[Plan]


def is_same(a: Term, b: Term) -> bool:
    return a == b or canonical(a, ring := Ring()) == canonical(b, ring)


def with_hole(term: Term, s: Binder) -> Term:
    return rewritten(term, lambda other: HOLE if is_same(other, s) else other)


def filled(need: Assertion, value: Term) -> Assertion:
    return need.at({HOLE: value})


def trend(term: Term, s: Binder, scope: SampledScope) -> set[int]:
    """The ways in which the term is seen to move, as its hole grows from the value of `s`."""
    found = set()
    for point, value in zip(scope.points, scope.values(s), strict=True):
        value = value if abs(value) < 1e100 else 1.0
        low, high = (estimate(term, point | {HOLE: value + k * abs(value or 1)}) for k in (0, 0.01))
        if abs(high - low) > 1e-9 * (abs(high) + abs(low)) + 1e-12 * abs(value):
            found.add(1 if high > low else -1)
    return found


def isolated(need: Assertion, scope: SampledScope) -> Term | None:
    """The value of the hole at which the two sides are equal, if that is plain."""
    for own, other in (need[::2], need[::-2]):
        if own == HOLE and is_free(other, HOLE):
            return other
        match own:
            case ("**", "?", k) if is_free(plus([other, k]), HOLE):
                return ("**", other, ("/", 1, k))
            case ("sqrt", "?") if is_free(other, HOLE):
                return ("**", other, 2)
            case ("log", "?") if is_free(other, HOLE):
                return ("exp", other)
    found: dict[str, Term] = {}
    return (
        None
        if (x := root(masked(need.difference[0], found), HOLE, scope)) is None
        else (substituted(x, found))
    )


def root(term: Term, x: str, scope: SampledScope) -> Term | None:
    """Of a term that is linear in x, or in 1/x."""
    with suppress(Rejected):
        groups = by_factors_with(scope.normal(term), x)
        rest = with_powers(scaled(groups.pop((), {}), -1))
        for k in (k for k in (1, -1) if groups.keys() == {((Atom.of(x), k),)}):
            scale = with_powers(scope.ring.factored(*groups.values()))
            if scale == 0:
                return None
            above, below = (rest, scale)[::k]
            return (
                scope.simple(("/", above, below))
                if isinstance(below, int | tuple) and (rational(scope.normal(below)) is not None)
                else ("/", above, below)
            )
    return None


def moved(end: Term, to: Term, scope: SampledScope) -> list[dict[str, Term]]:
    """The ways to change one symbol so that a limit becomes another term."""
    with suppress(Rejected):
        atoms = atoms_of(scope.normal(end))
        roots = {x: root(minus(end, to), x, scope) for a in atoms for x in names_in(a) if a == x}
        return [{x: value} for x, value in roots.items() if value is not None]
    return []
