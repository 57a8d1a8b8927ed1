"""An inequality in symbols that may also be 0: for positive values, then on each face x = 0."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import sympy as sp

from boundcalc.formula import Relation, build, to_text
from boundcalc.formula.intervals import Undefined
from boundcalc.formula.substitution import replaced
from boundcalc.proofs.domain import ZERO, parts
from boundcalc.proofs.goal import Step
from boundcalc.proofs.inequality import Contradiction, Verdict, decide, point_of
from boundcalc.proofs.region import Region


def decide_with_zeros(
    claim: Relation,
    region: Region,
    guards: Sequence[sp.Expr],
    zeros: Sequence[sp.Symbol],
    implied: Iterable[Relation],
) -> tuple[Verdict, set[sp.Symbol]]:
    """As `decide`, where `zeros` may be 0 too. Also those of them that were taken at 0.

    A face on which a side has no value is left out. `implied` are further assumptions, which
    hold of themselves for positive values.
    """
    inside = decide(claim, region, guards)
    if inside.status == "refuted" or not zeros:
        return inside, set(zeros)
    verdicts, reached = [inside], set[sp.Symbol]()
    for face in _faces(zeros):
        verdict = _on_face(claim, region.where(*implied), guards, face)
        if verdict is not None:
            verdicts.append(verdict)
            reached.update(face)
            if verdict.status == "refuted":
                return verdict, set(zeros)
    if unknown := next((each for each in verdicts if each.proof is None), None):
        return unknown, set(zeros)
    first, *rest = (each.proof for each in verdicts if each.proof)
    positive = tuple(Relation(ZERO, "<", x) for x in zeros if x in reached)
    proof = Step(claim, "cases", (replace(first, where=positive), *rest)) if rest else first
    return Verdict("proved", proof), reached


def _faces(zeros: Sequence[sp.Symbol]) -> Iterator[tuple[sp.Symbol, ...]]:
    return (face for size in range(len(zeros)) for face in combinations(zeros, size + 1))


def _on_face(
    claim: Relation, region: Region, guards: Sequence[sp.Expr], face: Sequence[sp.Symbol]
) -> Verdict | None:
    """The verdict where just these symbols are 0, or None if the claim says nothing there."""
    where = tuple(Relation(x, "==", ZERO) for x in face)
    try:
        anywhere = Region((), region.integers)
        there = anywhere.where(*(_relation_at(r, face, anywhere) for r in region.assume))
        if _is_empty(there):
            return None
        placed = _relation_at(claim, face, there)
        left = [_at(guard, face, there) for guard in guards]
    except Undefined:
        return None
    except _PartlyDefined as stop:
        verdict = Verdict("unknown", undefined=stop.args[0])
    else:
        verdict = decide(placed, there, left)
    if verdict.proof:
        return replace(verdict, proof=replace(verdict.proof, where=where))
    if verdict.witness and verdict.undefined is None:
        point = sorted([*verdict.witness.point, *((x, ZERO) for x in face)], key=str)
        return replace(verdict, witness=replace(verdict.witness, claim=claim, point=tuple(point)))
    reason = verdict.reason or f"{to_text(verdict.undefined)} may have a value only at some points"
    return Verdict("unknown", reason=f"where {', '.join(map(to_text, where))}, {reason}")


def _is_empty(region: Region) -> bool:
    try:
        point_of(region)
    except Contradiction:
        return True
    return False


class _PartlyDefined(Exception):
    """Whether this power has a value depends on the symbols that are left."""


def _relation_at(relation: Relation, face: Sequence[sp.Symbol], region: Region) -> Relation:
    left, right = (_at(side, face, region) for side in (relation.left, relation.right))
    return Relation(left, relation.op, right)


def _at(expr: sp.Expr, face: Sequence[sp.Symbol], region: Region) -> sp.Expr:
    """`expr` on the face. Raises Undefined only if it has a value nowhere in the region."""
    values = dict.fromkeys(face, ZERO)
    for power in (part for part in parts(expr) if part.is_Pow and part.has(*face)):
        base, exponent = (replaced(arg, values) for arg in power.args)
        if exponent.is_number or build.sign(base) not in (0, -1):
            continue
        if base == 0 and decide(Relation(ZERO, "<", exponent), region).proof:
            values[power] = ZERO
        elif base != 0 or not decide(Relation(exponent, "<=", ZERO), region).proof:
            raise _PartlyDefined(power)
    return replaced(expr, values)
