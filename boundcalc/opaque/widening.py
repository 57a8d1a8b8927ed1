"""The further indices at which a counterexample must meet an assumption on a range.

Who assumes a_t ≤ 1 beside a sum from t = 1 seldom means that a_0 may be larger.

>>> rule = "all(le(entry(a, t + 1), entry(a, t)), t, le(1, t), le(t, 1), in(t, ZZ))"
>>> beyond(rule, {"entry(a, 0)", "entry(a, 1)"}, {"entry(a, 1)", "entry(a, 2)"})
({'t': [0, 1]}, ['entry(a, 0)'])
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

from boundcalc.checker.context import Context
from boundcalc.checker.opaque.spelling import having, head_of, opened, put, within
from boundcalc.checker.polynomials import Ring, as_term, rational
from boundcalc.checker.terms import Rejected, Term, minus, number, symbols

_WIDEST = 40


def tables(*terms: Term) -> set[str]:
    """The entries and the values of functions."""
    return set(having(("entry", "call"), within(*terms)))


def beyond(
    rule: Term, cells: Collection[str], covered: Collection[str]
) -> tuple[dict[str, list[Term]], list[str]]:
    """Values for each variable of an `all`, with which it reaches the `cells` that it can.

    Those that it has not `covered` before come second. A recursion also fills the gap to them.
    """
    variables, known = [], Context(Ring())
    while head_of(rule) == "all":
        _, rule, x, *_ = opened(rule)
        variables.append(x)
    patterns = [opened(x) for x in sorted(tables(rule))]

    def solutions(cell: str, x: str) -> Iterator[Term]:
        """Where an index is a multiple of x plus a number."""
        parts = opened(cell)
        for pattern in (p for p in patterns if p[:2] == parts[:2] and len(p) == len(parts)):
            for index, value in zip(pattern[2:], parts[2:], strict=True):
                start, step = (put(index, {x: k}) for k in (0, ("+", x, 1)))
                if symbols(index) == {x} and (slope := rational(known.normal(minus(step, index)))):
                    found = known.normal(("/", minus(value, start), number(slope)))
                    if (k := rational(found)) is None or k.denominator == 1:
                        yield as_term(found)

    def whole(terms: Collection[Term]) -> list[int]:
        values = (rational(known.normal(term)) for term in terms)
        return [int(k) for k in values if k is not None]

    further: dict[str, list[Term]] = defaultdict(list)
    reached = []
    for x in variables:
        near = whole([k for cell in covered for k in solutions(cell, x)]) or [1]
        middle = (min(near) + max(near)) // 2
        for cell in sorted({*cells} - {*covered}):
            if not (found := list(dict.fromkeys(solutions(cell, x)))):
                continue
            if found[1:] and (ks := whole(found)):
                low, high = sorted([middle, min(ks, key=lambda k: abs(k - middle))])
                if high - low > _WIDEST:
                    raise Rejected("an entry lies too far from the range of an assumption")
                found = [*map(number, range(low, high + 1))]
            further[x] += found
            reached.append(cell)
    return dict(further), reached
