"""An inequality in symbols that may also be 0: for positive values, then on each face x = 0."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr import Relation, build
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.relation import ZERO
from boundcalc.expr.structure import JUMPS, parts
from boundcalc.expr.substitution import replaced
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.facts.symbol_domains import Domains
from boundcalc.prover.goal import ENGINE, Step
from boundcalc.prover.inequality import Verdict, decide
from boundcalc.syntax import to_text


def decide_with_zeros(
    claim: Relation, region: Assumptions, guards: Sequence[sp.Expr], domains: Domains
) -> tuple[Verdict, set[sp.Symbol]]:
    """As `decide`, where some symbols may be 0. It also returns those for which 0 was covered.

    Points at which a side or an assumption has no value are left out.
    """
    inside, zeros = decide(claim, region, guards), list(domains.zero)
    if inside.status == "refuted":
        return inside, set(zeros)
    by_limit = inside.proof is not None and _extends(claim, region, zeros)
    verdicts, reached = [inside], set[sp.Symbol]()
    closed, needed = region.where(*domains.implied), (*guards, *domains.needed)
    for symbols in _subsets(zeros, 1 if by_limit else len(zeros)):
        face = _Face.of(symbols, claim, closed, needed)
        reached.update(symbols if face else ())
        verdicts += [face.decide()] if face and not by_limit else []
        if verdicts[-1].status == "refuted":
            return verdicts[-1], set(zeros)
    if unknown := next((each for each in verdicts if each.proof is None), None):
        return unknown, set(zeros)
    first, *rest = (each.proof for each in verdicts if each.proof)
    positive = replace(first, where=tuple(Relation(ZERO, "<", x) for x in zeros if x in reached))
    proof = Step(claim, "continuity" if by_limit else "cases", (positive, *rest), rests_on=ENGINE)
    return Verdict("proved", proof if reached else first), reached


def _subsets(zeros: Sequence[sp.Symbol], most: int) -> Iterator[tuple[sp.Symbol, ...]]:
    return (face for size in range(most) for face in combinations(zeros, size + 1))


def _extends(claim: Relation, region: Assumptions, zeros: Sequence[sp.Symbol]) -> bool:
    """Whether a ≤ between continuous sides passes to the faces, as limits of positive points."""
    if claim.op != "<=" or claim.left.has(*JUMPS) or claim.right.has(*JUMPS):
        return False
    return region.integers.isdisjoint(zeros) and all(
        r.op != "==" and r.left in zeros and not r.right.has(*zeros) and build.sign(r.right) == 1
        for r in region.assume
        if not r.free_symbols.isdisjoint(zeros)
    )


class _Face:
    """The claim where just these symbols are 0, and the others give every part a value."""

    def __init__(
        self,
        zeros: Sequence[sp.Symbol],
        claim: Relation,
        region: Assumptions,
        guards: Sequence[sp.Expr],
    ) -> None:
        self.claim = claim
        self.where = tuple(Relation(x, "==", ZERO) for x in zeros)
        self._values = dict.fromkeys(zeros, ZERO)
        self._limits: list[Relation] = []
        self.placed = self._relation(claim)
        self.guards = list(map(self._at, guards))
        assume = list(map(self._relation, region.assume))
        self.region = Assumptions((), region.integers).where(*assume, *self._limits)

    @classmethod
    def of(
        cls,
        zeros: Sequence[sp.Symbol],
        claim: Relation,
        region: Assumptions,
        guards: Sequence[sp.Expr],
    ) -> "_Face | None":
        """None if it has no points."""
        try:
            face = cls(zeros, claim, region, guards)
            face.region.point()
        except (Undefined, Contradiction):
            return None
        return face

    def _relation(self, relation: Relation) -> Relation:
        return Relation(self._at(relation.left), relation.op, self._at(relation.right))

    def _at(self, expr: sp.Expr) -> sp.Expr:
        """Raises Undefined only if `expr` has a value nowhere on the face."""
        for power in (part for part in parts(expr) if part.is_Pow):
            base, exponent = (replaced(arg, self._values) for arg in power.args)
            if base == 0 and not exponent.is_number:
                self._values[power] = ZERO
                self._limits.append(Relation(ZERO, "<", exponent))
            elif build.sign(base) in (0, -1) and not exponent.is_number:
                raise Undecided(f"{to_text(power)} could not be followed to {self._place}")
        return replaced(expr, self._values)

    @property
    def _place(self) -> str:
        return ", ".join(map(to_text, self.where))

    def decide(self) -> Verdict:
        verdict = decide(self.placed, self.region, self.guards)
        if verdict.proof:
            return replace(verdict, proof=replace(verdict.proof, where=self.where))
        if (found := verdict.witness) and verdict.undefined is None:
            point = sorted([*found.point, *((r.left, ZERO) for r in self.where)], key=str)
            return replace(verdict, witness=replace(found, claim=self.claim, point=tuple(point)))
        reason = verdict.reason or f"{to_text(verdict.undefined)} has a value only at some points"
        return Verdict("unknown", reason=f"where {self._place}, {reason}")
