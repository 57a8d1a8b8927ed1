"""A bound may stand in for its quantity only where that cannot make the claim stronger."""

from collections.abc import Iterator, Sequence

import sympy as sp

from boundcalc.catalog import Use
from boundcalc.formula import Relation
from boundcalc.proofs.domain import ZERO
from boundcalc.proofs.findings import REFUTED, Check, Trust, judged
from boundcalc.proofs.inequality import Verdict
from boundcalc.proofs.replay import Replay, at_most, needs_of, turn
from boundcalc.proofs.shape import concave, nondecreasing


def check_directions(replay: Replay) -> Iterator[Check | Trust]:
    for part in replay.derivation.walk():
        if part.uses:
            yield from _monotone(replay, part.uses)
    yield from _concave(replay)
    yield from _guarantees(replay)


def _monotone(replay: Replay, uses: Sequence[Use]) -> Iterator[Check]:
    """The uses of one formula move together, and the whole derivation must follow each."""
    unknowns = replay.unknowns(uses)
    expr = replay.composed(unknowns)
    for use, u in unknowns.items():
        way = turn(replay.result) * turn(use.result)
        verdict = nondecreasing(way * expr, u, replay.region)
        if verdict.status != "proved":
            verdict = _within_bounds(replay, way * expr, u, unknowns) or verdict
        rises, falls = ("rise", "fall") if way == 1 else ("fall", "rise")
        bound = f"{use.result.label}, {'an upper' if turn(use.result) == 1 else 'a lower'} bound"
        yield judged(
            "direction",
            verdict,
            (f"the derivation can only {rises} with {bound}",),
            (f"the derivation {falls}s as {bound}, grows: it must only {rises} with it",),
        )


def _within_bounds(
    replay: Replay, expr: sp.Expr, u: sp.Symbol, unknowns: dict[Use, sp.Symbol]
) -> Verdict | None:
    """Only the values between a quantity and its bound matter, unless that is in expectation."""
    capped = {use: x for use, x in unknowns.items() if not _in_expectation(use)}
    if not all(replay.decide(Relation(ZERO, "<", use.expr)).status == "proved" for use in capped):
        return None
    caps = [at_most(x, replay.fixed(use.expr), use.result) for use, x in capped.items()]
    return nondecreasing(expr, u, replay.region.where(*caps))


def _concave(replay: Replay) -> Iterator[Check]:
    """Jensen's inequality: E f(X, Y) ≤ f(E X, E Y) needs f concave in X and Y together."""
    layer = _outermost_means(replay.derivation.uses)
    while layer:
        unknowns = replay.unknowns(layer)
        expr = turn(replay.result) * replay.composed(unknowns)
        names = " and ".join(use.result.label for use in layer)
        shape = "concave" if turn(replay.result) == 1 else "convex"
        where = f"{shape} in {names}, which hold{'s' * (len(layer) == 1)} only in expectation"
        verdict = concave(expr, list(unknowns.values()), replay.region)
        yield judged(
            "direction",
            verdict,
            (f"the derivation is {where}",),
            (f"the derivation is not {where}",),
        )
        layer = _outermost_means([inner for use in layer for inner in _inside(use)])


def _inside(use: Use) -> list[Use]:
    return [inner for argument in use.arguments.values() for inner in argument.uses]


def _outermost_means(uses: Sequence[Use]) -> list[Use]:
    nested = ([use] if use.result.expectation else _outermost_means(_inside(use)) for use in uses)
    return [use for found in nested for use in found]


def _in_expectation(use: Use) -> bool:
    """Whether the value of this use bounds only a mean. A sure bound passes that on."""
    is_sure = use.result.failure is None
    return use.result.expectation or (is_sure and any(map(_in_expectation, _inside(use))))


def _guarantees(replay: Replay) -> Iterator[Check | Trust]:
    """A bound on a mean gives no bound on a tail, nor one that always holds."""
    for use in filter(_in_expectation, replay.derivation.uses):
        if not replay.result.expectation:
            says = f"{use.result.label} holds only in expectation here, so this entry does too"
            yield Check("direction", (says + ": it needs expectation = true",), REFUTED)
    for use in replay.derivation.all_uses:
        for name, argument in use.arguments.items():
            tails = [inner.result.label for inner in argument.all_uses if inner.failure is not None]
            if tails and use.result.expectation:
                mean = f"the mean in {use.result.label}"
                yield Trust((f"that {mean} is taken with the event of {tails[0]} held fixed",))
            means = [inner.result.label for inner in argument.uses if _in_expectation(inner)]
            if not means or use.result.failure is None:
                continue
            if name in needs_of(use.result):
                says = f"{means[0]} holds only in expectation, but {use.result.label} needs {name}"
                yield Check("direction", (f"{says} to hold for the sample at hand",), REFUTED)
            else:
                yield Trust((f"that {name} in {use.result.label} stands for a mean",))
