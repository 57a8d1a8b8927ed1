"""An inequality in symbols that may also be 0: for positive values, then on each face x = 0.

A point of a face at which a side has no value is left out. Many such symbols would make too many
faces, so then only those are split on that may cost a side its value.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr import Relation, build
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.relation import ONE, POSITIVE, ZERO, symbol, symbols_of
from boundcalc.expr.structure import may_jump, parts
from boundcalc.expr.substitution import replaced
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.facts.domain import having_values
from boundcalc.prover.goal import ENGINE, Step
from boundcalc.prover.inequality import Verdict, decide
from boundcalc.prover.posing import PosedClaim, with_values
from boundcalc.syntax import to_text

Judge = Callable[[Relation, Assumptions, Sequence[sp.Expr]], Verdict | None]

_FEW = 3  # Symbols, on all of which it splits.


def decide_with_zeros(
    claim: Relation, region: Assumptions, guards: Sequence[sp.Expr] = ()
) -> Verdict:
    """As `decide`, less the points at which a nonnegative symbol is 0 and a side has no value."""
    verdict = by_faces(decide, PosedClaim(claim, region, tuple(guards)))
    assert verdict is not None
    return verdict


def by_faces(judge: Judge, problem: PosedClaim) -> Verdict | None:
    """None if `judge` refutes the claim on no face, and passes on one."""
    zeros = _to_split(problem)
    if not zeros:
        return judge(problem.claim, problem.region, problem.guards)
    by_limit, verdicts = _extends(problem), []
    for face in filter(None, (_Face.of(problem, zeros, symbols) for symbols in _subsets(zeros))):
        verdicts.append(verdict := face.verdict(judge))
        if verdict and verdict.status == "refuted":
            return verdict
        if by_limit and not face.vanishing and (not verdict or verdict.proof or zeros[_FEW:]):
            break
    if not verdicts:
        problem.region.point()
        return Verdict("unknown", reason="the sides have values at no point of the region")
    steps = tuple(verdict.proof for verdict in verdicts if verdict and verdict.proof)
    if len(steps) < len(verdicts):
        return next(verdict for verdict in verdicts if not (verdict and verdict.proof))
    inside, rule = problem.declaring(zeros, POSITIVE), "continuity" if by_limit else "cases"
    return Verdict("proved", Step(inside.claim, rule, steps, rests_on=ENGINE))


def never_zero(problem: PosedClaim) -> list[sp.Symbol]:
    """The nonnegative symbols at whose 0 the assumptions fail, or a side has no value."""

    def is_reached(x: sp.Symbol) -> bool:
        try:
            return _Face.of(problem, [x], [x]) is not None
        except Undecided:
            return True

    problem.region.point()  # A contradiction is reported with the domains as they were given.
    return [x for x in problem.zeros if not is_reached(x)]


def _to_split(problem: PosedClaim) -> list[sp.Symbol]:
    zeros, region = problem.zeros, problem.region
    try:
        problem.declaring(zeros, POSITIVE)
    except Undefined:  # As √(−x) is. Then 0 is no edge of the region.
        return []
    if len(zeros) <= _FEW or (_extends(problem) and all(x.is_nonnegative for x in problem.symbols)):
        return zeros
    formulas = problem.claim.left, problem.claim.right, *problem.guards
    needs = (need for formula in formulas for need in region.requirements(formula))
    risky = symbols_of(*(need.part for need in needs if not need.is_met(region.signs)))
    return [x for x in zeros if x in risky]


def _subsets(zeros: Sequence[sp.Symbol]) -> Iterator[tuple[sp.Symbol, ...]]:
    return (face for size in range(len(zeros) + 1) for face in combinations(zeros, size))


def _extends(problem: PosedClaim) -> bool:
    """Whether a ≤ between continuous sides passes to the faces, as limits of positive points."""
    claim, zeros = problem.claim, problem.zeros
    if claim.op == "<" or may_jump(claim.left) or may_jump(claim.right):
        return False
    inside = problem.declaring(zeros, POSITIVE).region.assume
    if len(inside) > len(problem.region.assume):  # What has cancelled may cut off a face.
        return False
    return problem.region.integers.isdisjoint(zeros) and all(
        r.op != "==" and r.left in zeros and not r.right.has(*zeros) and build.sign(r.right) == 1
        for r, positive in zip(problem.region.assume, inside, strict=True)
        if not r.free_symbols.isdisjoint(zeros) and not _is_idle(positive)
    )


def _is_idle(relation: Relation) -> bool:
    """Whether the domains of its symbols give it."""
    is_met = relation.op != "==" and build.sign(relation.right - relation.left) == 1
    return is_met and not having_values([relation.left, relation.right])


class _Face:
    """The claim where of the `zeros` just the `vanishing` are 0, and every part has a value."""

    def __init__(
        self, problem: PosedClaim, zeros: Sequence[sp.Symbol], vanishing: Sequence[sp.Symbol]
    ) -> None:
        self.claim, self.vanishing = problem.claim, vanishing
        self._symbols = symbols_of(problem.claim, *problem.region.assume, *vanishing)
        self._where = tuple(Relation(x, "==", ZERO) for x in vanishing)
        self._inside = tuple(Relation(ZERO, "<", x) for x in zeros if x not in vanishing)
        self._values = {x: ZERO if x in vanishing else symbol(x.name) for x in zeros}
        self._limits: list[Relation] = []
        self.placed = self._relation(problem.claim)
        self.guards = list(map(self._at, problem.guards))
        assume = [r for r in map(self._relation, problem.region.assume) if not _is_idle(r)]
        assumed, claimed = problem.cancelling(zeros, self._at)
        assume += with_values(assumed + claimed if vanishing else assumed)
        self.guards += [] if vanishing else claimed
        whole = (self._values.get(x, x) for x in problem.region.integers if x not in vanishing)
        self.region = Assumptions((), frozenset(whole)).where(*assume, *self._limits)

    @classmethod
    def of(
        cls, problem: PosedClaim, zeros: Sequence[sp.Symbol], vanishing: Sequence[sp.Symbol]
    ) -> "_Face | None":
        """None if it has no points."""
        try:
            face = cls(problem, zeros, vanishing)
            face.region.point()
        except (Undefined, Contradiction):
            return None
        return face

    def _relation(self, relation: Relation) -> Relation:
        return Relation(self._at(relation.left), relation.op, self._at(relation.right))

    def _at(self, expr: sp.Expr) -> sp.Expr:
        """Raises Undefined only if `expr` has a value nowhere on the face."""
        for power in (part for part in parts(expr) if part.is_Pow and part.has(*self.vanishing)):
            base, exponent = (replaced(arg, self._values) for arg in power.args)
            if base == 0 and not exponent.is_number:
                self._values[power] = ZERO
                self._limits.append(Relation(ZERO, "<", exponent))
            elif build.sign(base) in (0, -1) and not exponent.is_number:
                raise Undecided(f"{to_text(power)} could not be followed to {self._place}")
        return replaced(expr, self._values)

    @property
    def _place(self) -> str:
        return ", ".join(map(to_text, self._where))

    def verdict(self, judge: Judge) -> Verdict | None:
        verdict = judge(self.placed, self.region, self.guards)
        if verdict and verdict.proof:
            return replace(verdict, proof=replace(verdict.proof, where=self._where + self._inside))
        if verdict and (found := verdict.witness) and verdict.undefined is None:
            # What has cancelled on this face may have any value.
            own = {x.name: value for x, value in found.point}
            point = tuple(
                (x, ZERO if x in self.vanishing else own.get(x.name, ONE)) for x in self._symbols
            )
            return replace(verdict, witness=replace(found, claim=self.claim, point=point))
        if verdict is None or not self.vanishing:
            return verdict
        reason = verdict.reason or f"{to_text(verdict.undefined)} has a value only at some points"
        return Verdict("unknown", reason=f"where {self._place}, {reason}")
