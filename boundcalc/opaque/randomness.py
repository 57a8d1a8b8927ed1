"""Which symbols may be random.

>>> from boundcalc.checker.terms import read_fact
>>> sorted(may_be_random([read_fact("Pr(ge(X, t)) <= E(X)/t")], [read_fact("Z == X + Y")]))
['X', 'Y', 'Z']
"""

import re
from collections.abc import Collection, Iterator, Sequence

from boundcalc.checker.opaque.spelling import (
    COMPARISONS,
    INDEXED,
    MEANS,
    having,
    head_of,
    opened,
    within,
)
from boundcalc.checker.terms import Assertion, Term, symbols
from boundcalc.syntax import names

_WORD = re.compile("F|[A-Za-z]{2,}")


def may_be_random(
    claims: Sequence[Assertion], assume: Sequence[Assertion], fixed: Collection[str] = ()
) -> set[str]:
    """The plain symbols inside an expectation or a probability, and those tied to them.

    Tied are the symbols of the same letter or with a random subscript, and those that an assumed
    equation defines by random ones. Those that are `fixed` are not random, and tie nothing.
    """
    sides = [side for a, _, b in (*claims, *assume) for side in (a, b)]
    indexed = {x: names.parts(x) for x in within(*sides) if not opened(x)}
    indexed = {x: parts for x, parts in indexed.items() if parts.subscripts}
    outside = set(standing(*sides, closed=MEANS))
    outside -= set(standing(*having(["E"], within(*sides))))
    found = {x for mean in having(MEANS, within(*sides)) for x in _averaged(mean, outside)}
    found.difference_update(fixed)
    while True:
        letters = {parts.stem for x, parts in indexed.items() if x in found}
        more = {x for x, p in indexed.items() if p.stem in letters or found & {*p.subscripts}}
        for fact in assume:
            more.update(standing(fact.difference[0]) if _is_definition(fact, found) else ())
        more.difference_update(fixed)
        if more <= found:
            return found
        found |= more


def _averaged(mean: str, outside: set[str]) -> set[str]:
    """Not so the t of Pr(X ≥ t), if t stands outside and in no expectation, and X does not."""
    head, body, *labels = opened(mean)
    inside = set(standing(body))
    sums = [opened(x) for x in having(INDEXED, within(body))]
    if all(parts[1] == 1 for parts in sums):  # The mean of |S| is of a random set.
        inside.update(standing(*(opened(parts[3])[2] for parts in sums if not parts[4:])))
    if head == "Pr" and head_of(body) in COMPARISONS:
        a, b = (set(standing(side)) for side in opened(body)[1:])
        for level, rest in ((a, b), (b, a)):
            if level <= outside and rest - outside:
                inside -= level - rest
    return inside.union(standing(*labels))


def _is_definition(fact: Assertion, random: set[str]) -> bool:
    """Not so ‖X‖ = r or E[X | Y] = m, which say that something does not vary. But so r = ‖X‖."""
    if fact.op == "==" and isinstance(fact.left, str) and head_of(fact.left) in ("", "entry"):
        parts = (x for x in symbols(fact.right) if head_of(x) not in MEANS or opened(x)[2:])
        if not random.isdisjoint(standing(*parts)):
            return True
    terms = symbols(fact.left, fact.right)
    if fact[1:] == ("==", 0) and head_of(fact.left) == "norm":
        terms = symbols(opened(fact.left)[1])
    varying = (x for x in terms if head_of(x) not in ("norm", *MEANS))
    return fact.op == "==" and not random.isdisjoint(standing(*varying, closed=MEANS))


def standing(*terms: Term, closed: Collection[str] = ()) -> Iterator[str]:
    """The plain symbols, less sets, words that name norms, and those under `closed` heads."""
    for x in symbols(*terms):
        head, *args = opened(x) or ("",)
        is_word = head == "named" and isinstance(args[0], str) and _WORD.fullmatch(args[0])
        if not head:
            yield x
        elif head not in closed and not is_word:
            yield from standing(*args[: 1 if head == "in" else None], closed=closed)
