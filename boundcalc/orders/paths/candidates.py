"""Candidate paths, read off a solution of the linear program. `search` checks each of them."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy as sp

from boundcalc.orders.forms.certificate import Fact, Inequality, atoms_in, facts_of
from boundcalc.orders.forms.monomials import UNIT, Atom, Log, Mono
from boundcalc.orders.lp import elimination
from boundcalc.orders.lp.search import SMALL
from boundcalc.orders.rules.region import AsymptoticRegion

# In a solution of the linear program t has the value 1, log t this one, and log log t its square.
_TIER = SMALL / 1000
_UNITS = (Fraction(1), _TIER, _TIER**2)
_MOST_BLIND_GUESSES = 90


class Growth(NamedTuple):
    """A variable along a path, with a factor c still to be chosen: c·scale, or exp(±c·scale).

    With `gap`, a formula that is linear in the variable, it is that formula that equals c·scale.
    """

    scale: sp.Expr = sp.S.One
    exponential: int = 0
    gap: sp.Expr | None = None


Guess = dict[sp.Symbol, Growth]


def guesses(region: AsymptoticRegion, wanted: Sequence[Fact], t: sp.Symbol) -> Iterator[Guess]:
    """Paths in t → ∞ along which the `wanted` facts may hold, the most promising first."""
    solved = _from_solution(region, wanted, t)
    if solved is None:
        return
    yield solved
    yield from itertools.islice(_blind(region, solved, t), _MOST_BLIND_GUESSES)


def _from_solution(region: AsymptoticRegion, wanted: Sequence[Fact], t: sp.Symbol) -> Guess | None:
    """A path from a solution of the program. Equations are added greedily to keep it simple."""
    facts = region.known(wanted)
    if region.search.satisfy(facts) is None:
        return None
    variables, large = region.setting.variables, region.setting.large
    present = atoms_in(facts)
    present += [atom for log in present if isinstance(log, Log) for atom in log.mono]
    movable = [x for x in reversed(variables) if x in present and x != large]
    movable += dict.fromkeys(atom for atom in present if isinstance(atom, sp.Add))
    wishes: list[Fact] = []

    def grant(*wish: Fact) -> bool:
        granted = region.search.satisfy(region.known([*wanted, *wishes, *wish])) is not None
        wishes.extend(wish if granted else ())
        return granted

    # An assumption with room to spare needs no constant factor that depends on the constants.
    for relation in (r for r in region.relations if r.free_symbols - region.varying):
        if region.is_positive(relation.left) and region.is_positive(relation.right):
            grant(*facts_of(region.form(relation.left), region.form(relation.right), "", True))
    if not movable or grant(*(_equal(Mono.of(atom), UNIT) for atom in movable)):
        return {x: Growth(t if x == large else sp.S.One) for x in variables}
    moving = [atom for atom in movable if not grant(_equal(Mono.of(atom), UNIT))]
    base = Mono.of(large if large is not None else moving[-1])
    if not grant(Fact(((Inequality(base, strict=True),),), "")):
        base **= -1
        grant(Fact(((Inequality(base, strict=True),),), ""))
    log = Mono.of(Log(base))
    for other in (atom for atom in dict.fromkeys(present) if isinstance(atom, Log)):
        _ = grant(_equal(Mono.of(other), log)) or grant(_equal(Mono.of(other), UNIT))
    for lower, upper in ((log, base), (Mono.of(Log(log)), log)):
        grant(_equal(lower, upper ** sp.Rational(_TIER)))
    values = _solution(region, region.known([*wanted, *wishes]), base, movable)
    return _shapes(variables, values, t)


def _equal(a: Mono, b: Mono) -> Fact:
    return Fact(((Inequality(a / b), Inequality(b / a)),), "")


def _solution(
    region: AsymptoticRegion, facts: list[Fact], base: Mono, movable: list[Atom]
) -> dict[Atom, Fraction]:
    model = region.search.satisfy(facts)
    ((atom, sign),) = base.powers.items()
    unknown = region.search.unknown
    start, last = {unknown(atom): Fraction(int(sign))}, set(map(unknown, movable))
    values, pending, rows = start, list(model.rows if model else ()), []
    # Most rows never bind, and eliminating with all of them at once can take very long.
    while broken := next((row for row in pending if not row.holds_at(values)), None):
        pending.remove(broken)
        rows.append(broken)
        values = elimination.eliminate(rows, keep=start, last=last).solution(_simplest, start)
    found = {a: values[index] for a, index in region.search.unknowns.items() if index in values}
    return dict.fromkeys(movable, Fraction(0)) | found


def _simplest(low: elimination.Endpoint | None, high: elimination.Endpoint | None) -> Fraction:
    """A value between the ends that stands for a short product of powers of t and its logs."""

    def inside(v: Fraction) -> bool:
        return (low is None or v > low.value or (v == low.value and not low.strict)) and (
            high is None or v < high.value or (v == high.value and not high.strict)
        )

    end, step = (low, 1) if low is not None and low.value >= 0 else (high, -1)
    if end is None or inside(Fraction(0)):
        return Fraction(0)
    head = Fraction(0)
    for unit in _UNITS:
        offset = (end.value - head) / unit
        for denominator in range(1, 40):
            for shift in (0, step):
                value = head + unit * Fraction(round(offset * denominator) + shift, denominator)
                if inside(value):
                    return value
        head += unit * offset.limit_denominator(1000)
    return elimination.nearest_zero(low, high)


def _shapes(variables: Sequence[sp.Symbol], values: dict[Atom, Fraction], t: sp.Symbol) -> Guess:
    guess = {}
    for x in variables:
        value = values.get(x, Fraction(0))
        sizes = [v for atom, v in values.items() if isinstance(atom, Log) and x in atom.mono]
        if abs(value) * SMALL > Fraction(1, 10**6) and sizes:
            guess[x] = Growth(_scale(max(sizes), t), 1 if value > 0 else -1)
        else:
            guess[x] = Growth(_scale(value, t))
    for gap, value in values.items():
        if isinstance(gap, sp.Add) and (x := _linear_in(gap, variables)) is not None:
            parts = [values.get(y, Fraction(0)) for y in gap.free_symbols]
            if value < max(parts):
                guess[x] = Growth(_scale(value, t), gap=gap)
    return guess


def _scale(value: Fraction, t: sp.Symbol) -> sp.Expr:
    """The product of powers of t, log t and log log t that a value in log scale stands for."""
    scale, factor = sp.S.One, t
    for unit in _UNITS:
        digit = (value / unit).limit_denominator(1000)
        if abs(digit) > 1000:
            break
        scale, factor, value = (
            scale * factor ** sp.Rational(digit),
            sp.log(factor),
            value - digit * unit,
        )
    return scale


def _linear_in(gap: sp.Expr, variables: Sequence[sp.Symbol]) -> sp.Symbol | None:
    candidates = (x for x in reversed(variables) if gap.has(x))
    return next((x for x in candidates if gap.is_polynomial(x) and sp.degree(gap, x) == 1), None)


def _blind(region: AsymptoticRegion, solved: Guess, t: sp.Symbol) -> Iterator[Guess]:
    """The guess with one or two variables set to common growth rates, by enumeration."""
    scales = [t, sp.S.One, t**2, sp.sqrt(t), sp.log(t), sp.log(t) / 4, 4 * sp.log(t)]
    shapes = [Growth(s) for scale in scales for s in dict.fromkeys([scale, 1 / scale])]
    shapes += [Growth(s, sign) for s in (t, t**2, sp.sqrt(sp.log(t))) for sign in (1, -1)]
    free = [x for x in solved if x != region.setting.large]
    for x in free:
        for gap in (1 - x, x - 1):
            yield solved | {x: Growth(1 / t, gap=gap)}
    for count, family in ((1, shapes), (2, shapes[:5])):
        for choice in itertools.product(family, repeat=count):
            for changed in itertools.combinations(free, count):
                yield solved | dict(zip(changed, choice, strict=True))
