"""Cut the range of one symbol into pieces, on each of which derivatives or intervals suffice."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import chain, pairwise

from boundcalc.certifier.cells import centre, subdivided
from boundcalc.certifier.draft import Attempts, Show, Target
from boundcalc.certifier.samples import estimate
from boundcalc.certifier.sections import difficulty, sections
from boundcalc.certifier.splitting import by_cases
from boundcalc.checker.calculus import LINE, End
from boundcalc.checker.polynomials import as_term
from boundcalc.checker.terms import number, symbols

_MOST_CELLS = 24
_SHORT = 6  # Terms.
_CLEAR = 1e-6  # A slack, as a share of the sizes of its terms.
_PLAIN = Fraction(0), Fraction(1), Fraction(1, 2)
_HALVINGS = 16
_STEPS = 64  # Of the grid on which a turning point is fenced in, to each doubling.


def by_cells(target: Target, _: Show, is_short: bool) -> Attempts:
    """Intervals suffice where the slack stays clear of 0, and few of them if it is short."""
    if (len(target.slack) <= _SHORT) == is_short and (found := _range(target)):
        x, low, high = found
        if all(_is_clear(target, x, at) for at in (low, high, *_PLAIN) if low <= at <= high):
            yield partial(subdivided, target.draft, target.claim, _MOST_CELLS)


def by_cutting(target: Target, show: Show) -> Attempts:
    """Intervals cannot reach infinity, or a point at which a claim is tight or has no value.

    Derivatives can, but not across a turning point. So those are kept apart.
    """
    is_linear = all(
        not m or (len(m), m[0][0].head, m[0][1]) == (1, "symbol", 1) for m in target.slack
    )
    if not is_linear and (found := _range(target)):
        x, low, high = found
        tight = (at for at in _PLAIN if not _is_clear(target, x, at))
        cuts = (at for at in chain(tight, _beside_turning_points(target, x)) if low < at < high)
        if (cut := next(cuts, None)) is None:
            cut = centre(low, high, x in target.draft.known.integers)
        yield partial(by_cases, target.draft, target.claim, show, x, number(cut))


def _range(target: Target) -> tuple[str, End, End] | None:
    x, *others = symbols(as_term(target.slack)) or [""]
    return (x, *target.draft.known.box.get(x, LINE)) if x and not others else None


def _is_clear(target: Target, x: str, at: End) -> bool:
    point = {x: estimate(("+", at), {})}
    parts = [estimate(as_term({m: c}), point) for m, c in target.slack.items()]
    return abs(at) != math.inf and sum(parts) > _CLEAR * sum(map(abs, parts))


def _beside_turning_points(target: Target, x: str) -> Iterator[Fraction]:
    """Short numbers on both sides of each zero of the plainest derivative."""
    samples = target.draft.samples
    for section in sections(target)[:1] if difficulty(target.slack) else ():
        rows = zip(samples.values(x), samples.margins(section.rate), strict=True)
        signed = sorted((at, margin > 0) for at, margin in rows if abs(margin) > 1e-13)
        for (a, rises), (b, _) in (pair for pair in pairwise(signed) if pair[0][1] != pair[1][1]):
            for _ in range(_HALVINGS):
                is_before = (estimate(as_term(section.rate), {x: (a + b) / 2}) > 0) == rises
                a, b = ((a + b) / 2, b) if is_before else (a, (a + b) / 2)
            step = Fraction(2) ** math.frexp(max(abs(a), abs(b)))[1] / (2 * _STEPS)
            yield from (step * (math.ceil(a / step) - 1), step * (math.floor(b / step) + 1))
