"""A certificate as the checker read it, with what the checker knew at each step.

It must be one that the checker did not reject. No rule is applied again.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from boundcalc.checker.context import Context
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Assertion, read_fact, symbols


class ReadStep(NamedTuple):
    """`known` holds before the claim is drawn, and `after` once it is.

    If `known` is empty, the checker did not look at `data`, which may then be anything.
    """

    claim: Assertion
    rule: str
    data: Any
    premises: tuple["ReadStep | ReadCase", ...]
    known: Context
    after: Context


class ReadCase(NamedTuple):
    """A premise under further hypotheses. `known` holds once they are made."""

    where: tuple[Assertion, ...]
    known: Context
    step: ReadStep


def read_step(step: Mapping[str, Any], known: Context, statement: Proposition) -> ReadStep:
    premises: list[ReadStep | ReadCase] = []
    for premise in step["steps"]:
        if where := tuple(map(read_fact, premise["where"])):
            inside = known
            for hypothesis in where:
                inside = statement.supposing(inside, hypothesis)
            premises.append(ReadCase(where, inside, read_step(premise, inside, statement)))
        else:
            premises.append(read := read_step(premise, known, statement))
            known = read.after
    claim, data = read_fact(step["claim"]), step.get("data")
    return ReadStep(claim, step["rule"], data, tuple(premises), known, known.assuming(claim))


def letters_of(step: ReadStep) -> Iterator[str]:
    yield from symbols(step.claim.left, step.claim.right)
    for premise in step.premises:
        if isinstance(premise, ReadCase):
            yield from symbols(*(fact.difference[0] for fact in premise.where))
        yield from letters_of(premise.step if isinstance(premise, ReadCase) else premise)
