"""Cut the range of one symbol into pieces, on each of which derivatives or intervals suffice."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise

from boundcalc.certifier.cells import centre, subdivided
from boundcalc.certifier.draft import Attempts, Show, Target
from boundcalc.certifier.samples import estimate
from boundcalc.certifier.sections import difficulty, sections
from boundcalc.certifier.splitting import by_cases
from boundcalc.checker.calculus import LINE, End
from boundcalc.checker.polynomials import as_term
from boundcalc.checker.terms import number, symbols

_MOST_CELLS = 40
_CLEAR = 1e-9  # A slack, as a share of the sizes of its terms.
_PLAIN = Fraction(0), Fraction(1), Fraction(1, 2)
_HALVINGS = 12
_STEPS = 16  # Of the grid on which a turning point is fenced in, to each doubling.


def by_cutting(target: Target, show: Show) -> Attempts:
    """Intervals cannot reach infinity, or a point at which a claim is tight or has no value.

    Derivatives can, but not across a turning point. So those are kept apart.
    """
    draft, names = target.draft, symbols(as_term(target.slack))
    if len(names) != 1:
        return
    (x,) = names
    low, high = draft.known.box.get(x, LINE)

    def is_clear(at: End) -> bool:
        point = {x: estimate(("+", at), {})}
        parts = [estimate(as_term({m: c}), point) for m, c in target.slack.items()]
        return abs(at) != math.inf and sum(parts) > _CLEAR * sum(map(abs, parts))

    cuts = [at for at in _PLAIN if low < at < high and not is_clear(at)]
    is_safe = not cuts and is_clear(low) and is_clear(high)
    cuts += [at for at in _beside_turning_points(target, x) if low < at < high]
    if is_safe and (not cuts or len(target.slack) < 6):
        yield partial(subdivided, draft, target.claim, _MOST_CELLS)
    cut = cuts[0] if cuts else centre(low, high, x in draft.known.integers)
    yield partial(by_cases, draft, target.claim, show, x, number(cut))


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
