"""A bound holds surely, with some probability, or in expectation. Only a sure one gives another.

One with both a `failure` and `expectation = true` is a fourth kind, which neither of the two gives.
"""

from collections.abc import Iterable, Iterator

import sympy as sp

from boundcalc.catalog import Derivation, Use
from boundcalc.expr import symbol
from boundcalc.verifier.findings import REFUTED, Check, Trust
from boundcalc.verifier.replay import Replay, conditions_of, inside, needs_of


def check_guarantees(replay: Replay) -> Iterator[Check | Trust]:
    result = replay.result
    for use in _unsure(replay.derivation.uses):
        label = use.result.label
        if use.result.expectation and not result.expectation:
            says = f"{label} holds only in expectation here, so this entry does too"
            yield Check("direction", (says + ": it needs expectation = true",), REFUTED)
        elif result.expectation and not use.result.expectation:
            says = f"{label} can fail, and a tail bound gives no bound in expectation"
            yield Check("direction", (says,), REFUTED)
        elif use.result.expectation and _can_fail(result.failure) and not _tails([use]):
            says = f"{label} holds only in expectation, which gives no failure probability"
            yield Check("direction", (says + ": drop the key failure",), REFUTED)
    for use in replay.derivation.all_uses:
        for name, argument in use.arguments.items():
            yield from _tail_put_in(use, name, argument)
            yield from _mean_put_in(use, name, argument)


def in_expectation(use: Use) -> bool:
    """Whether the value of this use bounds only a mean."""
    return any(inner.result.expectation for inner in _unsure([use]))


def _can_fail(failure: sp.Expr | None) -> bool:
    return failure is not None and failure != 0


def _is_sure(use: Use) -> bool:
    return not (use.result.expectation or _can_fail(use.result.failure))


def _unsure(uses: Iterable[Use]) -> Iterator[Use]:
    """The outermost uses that hold only with some probability, or in expectation."""
    for use in uses:
        yield from _unsure(inside(use)) if _is_sure(use) else [use]


def _tails(uses: Iterable[Use]) -> list[str]:
    """The high-probability results that are used, at any depth."""
    return [
        label
        for use in uses
        for label in [use.result.label] * _can_fail(use.result.failure) + _tails(inside(use))
    ]


def _tail_put_in(use: Use, name: str, argument: Derivation) -> Iterator[Trust]:
    """Conditioning on an event changes means and tails, unless they are independent of it."""
    if not _is_sure(use) and (tails := _tails(argument.uses)):
        what = "mean" if use.result.expectation else "probability"
        where = f"the {what} in {use.result.label} is taken with the event of {tails[0]} held fixed"
        yield Trust((where + ", which gives it ", symbol(name)))


def _mean_put_in(use: Use, name: str, argument: Derivation) -> Iterator[Check | Trust]:
    means = [inner.result.label for inner in argument.uses if in_expectation(inner)]
    label, x = use.result.label, use.result.symbols[name]
    if not means:
        return
    if _is_sure(use):
        for stated in (r for r in conditions_of(use.result) if x in r.free_symbols):
            yield Trust((stated, f" in {label} holds for every sample, not only in the mean"))
    elif _can_fail(use.result.failure) and name in needs_of(use.result):
        says = f"{means[0]} holds only in expectation, but {label} needs {name}"
        yield Check("direction", (f"{says} to hold for the sample at hand",), REFUTED)
    else:
        yield Trust((x, f" in {label} stands for a mean, which is all that {means[0]} bounds"))
