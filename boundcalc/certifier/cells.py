"""Proof by intervals: cut the box of the region into cells until the claim holds on each."""

import math
from collections import deque
from fractions import Fraction
from functools import partial

from boundcalc.certifier.draft import Attempts, Draft, Inference, Show, Target
from boundcalc.checker.calculus import BITS, LINE, Box, End
from boundcalc.checker.polynomials import as_term
from boundcalc.checker.rules import CellTest, halved
from boundcalc.checker.terms import Assertion, Rejected, number, symbols, write
from boundcalc.enclose.bisection import centre_of

_MOST_SYMBOLS = 3
_PRECISIONS = (BITS, 512, 4096)
_NARROWEST = Fraction(1, 2**40)
_FARTHEST = 2**300
_TAILS = Fraction(1, 2), Fraction(1, 16), Fraction(64), Fraction(2**16)


def by_intervals(target: Target, _: Show, most_cells: int) -> Attempts:
    names = symbols(as_term(target.slack))
    if not names:
        yield from (partial(subdivided, target.draft, target.claim, 1, k) for k in _PRECISIONS)
    elif len(names) <= _MOST_SYMBOLS:
        yield partial(subdivided, target.draft, target.claim, most_cells)


def with_tails(draft: Draft, claim: Assertion, show: Show, middle: Show) -> Draft:
    """No finite number of cells reaches 0 or infinity, so `show` gets a tail at each end."""
    (x,) = symbols(claim.difference[0])
    low, high = draft.known.box.get(x, LINE)
    for cut in (cut for cut in _TAILS if low < cut < high):
        if low == 0 if cut < 1 else high == math.inf:
            ops = ("<=", ">=") if cut < 1 else (">=", "<=")
            tail, rest = (Assertion(x, op, number(cut)) for op in ops)
            try:
                first = show(draft.supposing(tail), claim).as_step(claim, tail)
            except Rejected:
                continue
            second = with_tails(draft.supposing(rest), claim, show, middle).as_step(claim, rest)
            return draft.having(draft.opened().having(first).having(second).closed(claim, "cases"))
    return middle(draft, claim)


def subdivided(draft: Draft, claim: Assertion, most_cells: int, bits: int = BITS) -> Inference:
    """Breadth first, so that a cell that can never be settled is met early."""
    known, names = draft.known, sorted(symbols(claim.difference[0]))
    test, cuts = CellTest(claim, known, bits), dict[str, str]()
    pending: deque[tuple[str, Box]] = deque([("", known.box)])
    while pending:
        address, cell = pending.popleft()
        cuts[address] = ""
        if test.settles(cell):
            continue
        if not names or len(cuts) + len(pending) >= 2 * most_cells:
            raise Rejected("it needs too many cells")
        x = max(names, key=lambda x: _spread(*cell.get(x, LINE)))
        middle = centre(*cell.get(x, LINE), x in known.integers)
        cuts[address] = f"{x} <= {write(number(middle))}"
        lower, upper = halved(cell, x, middle, x in known.integers)
        pending += [(address + "0", lower), (address + "1", upper)]
    listed = [cuts[address] for address in sorted(cuts)]
    precision = {} if bits == BITS else {"bits": bits}
    return draft.vouched(claim, "intervals", cuts=listed, **precision)


def _spread(low: End, high: End) -> float:
    """The width in doublings. A tail counts for less the further out it starts."""
    if low < 0:
        return math.inf if high > 0 else _spread(-high, -low)
    if low == 0 or high == math.inf:
        start = Fraction(high if high != math.inf else low) or 1
        return 16 / (1 + abs(math.log2(start.numerator) - math.log2(start.denominator)) / 16)
    return math.log2(min(high / low, _FARTHEST)) if high > 2 * low else float((high - low) / low)


def centre(low: End, high: End, is_whole: bool) -> Fraction:
    """A short number near the middle."""
    if low < 0:
        return Fraction(0) if high > 0 else -centre(-high, -low, is_whole) - is_whole
    middle = centre_of((Fraction(low), high), is_whole)
    if middle - low < low * _NARROWEST * (not is_whole) or low == high or middle > _FARTHEST:
        raise Rejected("a cell cannot be cut any further")
    if not is_whole and 0 < middle * _FARTHEST < 1:
        raise Rejected("a cell cannot be cut any further")
    if is_whole or high == math.inf:
        return middle
    width = Fraction(min(middle - low, high - middle))
    grid = Fraction(2) ** (width.numerator.bit_length() - width.denominator.bit_length() - 2)
    return round(middle / grid) * grid
