"""The constant factors with which a candidate path meets the assumptions as written.

This is a local search: it takes a violated assumption, and rescales one variable to satisfy it.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, maximum, minimum, substitute, symbol
from boundcalc.orders.paths.candidates import Guess
from boundcalc.orders.rules import ratio_bounds
from boundcalc.orders.rules.ranges import range_of
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.setting import Split, Stuck

_MOST_REPAIRS = 12
_MOST_TRIALS = 4

Values = Mapping[str, sp.Expr]


class Scaling:
    def __init__(self, region: AsymptoticRegion, line: AsymptoticRegion, guess: Guess) -> None:
        self.region, self.line, self.guess = region, line, guess
        self.splits: list[Split] = []

    def feasible(self, start: sp.Expr, thorough: bool) -> Values | None:
        large = self.region.setting.large
        queue = [{x: sp.S.One if x == large else start for x in self.guess}]
        seen = list(queue)
        for _ in range(_MOST_REPAIRS if thorough else len(self.region.relations) + 1):
            if not queue:
                break
            factors = queue.pop()
            broken = self._broken(factors)
            if not broken:
                return self._values(factors)
            trials = []
            for trial in self._trials(factors, broken[0]):
                if trial not in seen and self._holds(broken[0], trial):
                    seen.append(trial)
                    trials.append((len(self._broken(trial)), trial))
                    if trials[-1][0] == 0 or len(trials) == _MOST_TRIALS:
                        break
            for count, trial in sorted(trials, key=lambda pair: pair[0])[:2][::-1]:
                queue.insert(len(queue) if count < len(broken) else 0, trial)
        if self.splits:
            raise self.splits[0]
        return None

    def _broken(self, factors: dict[sp.Symbol, sp.Expr]) -> list[Relation]:
        gaps = [Relation(sp.S.Zero, "<", x) for x, s in self.guess.items() if s.gap is not None]
        return [r for r in [*gaps, *self.region.relations] if not self._holds(r, factors)]

    def _holds(self, relation: Relation, factors: dict[sp.Symbol, sp.Expr]) -> bool:
        try:
            return self.line.holds(substitute(relation, self._values(factors)))
        except Split as split:
            # Rescaling can make up for a constant coefficient, but not for an exponent.
            if split.boundary.free_symbols <= in_exponents([relation]):
                self.splits.append(split)
        except BoundcalcError:
            pass
        return False

    def _trials(
        self, factors: dict[sp.Symbol, sp.Expr], relation: Relation
    ) -> Iterator[dict[sp.Symbol, sp.Expr]]:
        movable = [x for x in reversed(self.guess) if x != self.region.setting.large]
        movable = [x for x in movable if x in relation.free_symbols]
        excess = None
        with suppress(BoundcalcError, Split):
            values = self._values(factors)
            for x in movable:
                yield from (factors | {x: f} for f in self._limits(relation, x, factors[x], values))
            placed = substitute(relation, values)
            excess = ratio_bounds.constant_above(self.line, placed.left, placed.right)
        steps = [sp.Integer(k) for k in (4, 16, 256, 2)]
        if excess is not None:
            steps = [self._roomy(excess), excess, *steps]
        for step, turn, x in itertools.product(dict.fromkeys(steps), (-1, 1), movable):
            yield factors | {x: factors[x] * step**turn}

    def _limits(
        self, relation: Relation, x: sp.Symbol, factor: sp.Expr, values: Values
    ) -> Iterator[sp.Expr]:
        """Factors that put x inside, and then on, the limit that the relation sets for it."""
        shape = self.guess[x]
        if shape.exponential or shape.gap is not None:
            return
        for turn, ends in zip((1, -1), range_of(self.region, [relation], x), strict=True):
            for end in ends:
                ratio = (substitute(end.value, values) / shape.scale) ** turn
                if (edge := ratio_bounds.constant_above(self.line, ratio)) is not None:
                    extreme = maximum if turn > 0 else minimum
                    yield self._roomy(edge) ** turn
                    yield edge**turn
                    yield extreme(factor, edge**turn)

    def _roomy(self, constant: sp.Expr) -> sp.Expr:
        """A simple constant above this one: the next power of 2, or twice a symbolic one."""
        if not constant.is_number:
            return 2 * constant
        return sp.Integer(2 ** int(self.line.cell.sample(constant)).bit_length())

    def _values(self, factors: dict[sp.Symbol, sp.Expr]) -> dict[str, sp.Expr]:
        values: dict[str, sp.Expr] = {}
        for x, shape in sorted(self.guess.items(), key=lambda item: item[1].gap is not None):
            value = factors[x] * shape.scale
            if shape.exponential:
                value = sp.exp(shape.exponential * value)
            elif shape.gap is not None:
                offset, slope = shape.gap.subs(x, 0), shape.gap.diff(x)
                if not (offset + slope).free_symbols & self.region.varying <= set(
                    map(symbol, values)
                ):
                    raise Stuck("the variables are tied in a circle")
                value = (value - substitute(offset, values)) / substitute(slope, values)
            values[x.name] = self._whole(value) if x in self.region.setting.integers else value
        return {x.name: values[x.name] for x in self.guess}

    def _whole(self, value: sp.Expr) -> sp.Expr:
        """c·t^q with rational c and q > 0 is whole on a subsequence. All else is rounded up."""
        base, exponent = value.as_coeff_Mul(rational=True)[1].as_base_exp()
        whole = base in self.line.varying and exponent.is_Rational and exponent > 0
        return value if whole else build.ceiling(value)


def in_exponents(relations: Iterable[Relation]) -> set[sp.Symbol]:
    sides = (side for relation in relations for side in (relation.left, relation.right))
    exponents = (part.exp for side in sides for part in side.atoms(sp.Pow, sp.exp))
    return {x for exponent in exponents for x in exponent.free_symbols}
