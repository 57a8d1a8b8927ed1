"""Paths to the limit inside a region. One shows that the region is not empty, or refutes a claim."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy as sp

from boundcalc.asymptotics import peaks, polynomial
from boundcalc.asymptotics.certificate import Fact, denial_of
from boundcalc.asymptotics.guesses import Guess, guesses
from boundcalc.asymptotics.isolate import range_of
from boundcalc.asymptotics.monomials import ONE, Form, Mono, inverse, single, times
from boundcalc.asymptotics.region import Region
from boundcalc.asymptotics.setting import Empty, Setting, Split, Stuck
from boundcalc.errors import BoundcalcError
from boundcalc.formula import Relation, build, substitute, symbol, to_text

_MOST_REPAIRS = 25
# The factor of a variable that nothing else fixes. At 1 a logarithm vanishes, so there are others.
_STARTS = (sp.S.One, sp.Integer(2), sp.Rational(1, 2))

Values = Mapping[str, sp.Expr]


@dataclass(frozen=True)
class Path:
    """The variables as `parameter` → ∞, and the order of the refuted ratio along the way.

    The parameter may be kept to a subsequence, on which integer variables are whole.
    """

    parameter: sp.Symbol
    values: Values
    ratio: Form | None  # None: the right side is zero or negative, the left positive.
    line: Region


@lru_cache(maxsize=64)
def open_region(setting: Setting) -> Region:
    """The region, once a path in it is known. Without one, every claim would hold vacuously.

    If the assumptions bound the large variable, no limit is taken in it.
    """
    setting = _with_room(setting)
    region = Region(setting)
    split = None
    try:
        if _first(region, [], lambda line, values: True) is not None:
            return region
    except Split as found:
        split = found
    if setting.large is not None:
        anywhere = replace(setting, large=None)
        if Region(anywhere).below(single(Mono.of(setting.large)), ONE):
            return open_region(anywhere)
    if split is not None:
        raise split
    if _contradictory(replace(setting, large=None)):
        raise Empty
    shown = ", ".join(map(to_text, region.relations))
    limit = f" as {to_text(setting.large)} grows" if setting.large is not None else ""
    raise Stuck(f"no point was found that meets {shown}{limit}; they may contradict each other")


def refuting_path(
    region: Region, left: sp.Expr, right: sp.Expr, forms: tuple[Form, Form]
) -> Path | None:
    """A path on which left/right is unbounded. `forms` are their orders, or guesses at them."""
    ratios: list[Form | None] = []

    def refutes(line: Region, values: Values) -> bool:
        above, below = (line.signed(substitute(side, values)) for side in (left, right))
        if above.sign <= 0 or line.vanishes(above.form):
            return False
        if below.sign > 0 and not line.below(below.form, above.form, strict=True):
            return False
        ratios.append(times(above.form, inverse(below.form)) if below.sign > 0 else None)
        return True

    for term in forms[0]:
        wanted = [denial_of(term, upper, strict=False) for upper in forms[1]]
        found = _first(region, wanted, refutes)
        if found is not None:
            return Path(_parameter(region), found, ratios[-1], _line(region))
    return None


def holds(region: Region, relation: Relation) -> bool:
    """Whether the relation is known to hold as written. Raises Split if the constants decide."""
    try:
        slack = region.signed(relation.right - relation.left)
    except Stuck:
        return False
    if relation.op == "==":
        return slack.sign == 0
    return slack.sign >= 0 and (relation.op == "<=" or not region.vanishes(slack.form))


def _with_room(setting: Setting) -> Setting:
    """Add what the constants must meet for a variable to fit between them, as in μ ≤ x ≤ L."""
    tied = [r for r in setting.assume if r.free_symbols - set(setting.variables)]
    if not any(r.free_symbols & set(setting.variables) for r in tied):
        return setting
    bare = Region(replace(setting.without(*setting.variables), variables=setting.variables))
    room = []
    for x in setting.variables:
        with suppress(Split):
            room += range_of(bare, setting.assume, x).room()
    return setting.assuming(*(r for r in room if r.free_symbols.isdisjoint(setting.variables)))


def _contradictory(setting: Setting) -> bool:
    whole = [Relation(sp.S.One, "<=", x) for x in setting.integers]
    if not polynomial.may_hold([*setting.assume, *whole]):
        return True
    for relation in (r for r in setting.assume if r.op != "=="):
        others = Region(replace(setting, assume=tuple(r for r in setting.assume if r != relation)))
        opposite = Relation(relation.right, "<" if relation.op == "<=" else "<=", relation.left)
        if holds(others, opposite):
            return True
    return False


def _parameter(region: Region) -> sp.Symbol:
    if region.setting.large is not None:
        return region.setting.large
    taken = region.varying.union(*(r.free_symbols for r in region.setting.assume))
    names = itertools.chain(["t", "tau"], (f"t{k}" for k in itertools.count(1)))
    return next(x for x in map(symbol, names) if x not in taken | region.setting.constants)


def _line(region: Region) -> Region:
    return _line_of(_parameter(region), region.cell.relations)


@lru_cache(maxsize=64)
def _line_of(t: sp.Symbol, relations: tuple[Relation, ...]) -> Region:
    return Region(Setting((t,), t, relations))


def _first(
    region: Region, wanted: Sequence[Fact], accept: Callable[[Region, Values], bool]
) -> Values | None:
    """The first path that meets the assumptions and is accepted."""
    line, splits = _line(region), list[Split]()
    for number, guess in enumerate(guesses(region, wanted, _parameter(region))):
        for start in _STARTS if number == 0 else _STARTS[:1]:
            try:
                values = _Repair(region, line, guess).feasible(start, thorough=number == 0)
                if values is None:
                    break
                if accept(line, values):
                    return values
            except Split as split:
                splits.append(split)
            except (Stuck, BoundcalcError):
                continue
    if splits:
        raise splits[0]
    return None


class _Repair:
    """Chooses the constant factors of a guess so that it meets the assumptions as written."""

    def __init__(self, region: Region, line: Region, guess: Guess) -> None:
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
            for trial in self._trials(factors, broken[0]):
                if trial not in seen and self._holds(broken[0], trial):
                    seen.append(trial)
                    better = len(self._broken(trial)) < len(broken)
                    queue.insert(len(queue) if better else 0, trial)
                    if better:
                        break
        if self.splits:
            raise self.splits[0]
        return None

    def _broken(self, factors: dict[sp.Symbol, sp.Expr]) -> list[Relation]:
        gaps = [Relation(sp.S.Zero, "<", x) for x, s in self.guess.items() if s.gap is not None]
        return [r for r in [*gaps, *self.region.relations] if not self._holds(r, factors)]

    def _holds(self, relation: Relation, factors: dict[sp.Symbol, sp.Expr]) -> bool:
        try:
            return holds(self.line, substitute(relation, self._values(factors)))
        except Split as split:
            self.splits.append(split)
        except BoundcalcError:
            pass
        return False

    def _trials(
        self, factors: dict[sp.Symbol, sp.Expr], relation: Relation
    ) -> Iterator[dict[sp.Symbol, sp.Expr]]:
        excess = None
        with suppress(BoundcalcError):
            placed = substitute(relation, self._values(factors))
            excess = peaks.constant_above(self.line, placed.left, placed.right)
        steps = [sp.Integer(4**k) for k in (1, 2, 4)] + [sp.Integer(2)]
        if excess is not None:
            roomy = 2 * excess
            if excess.is_number:
                roomy = sp.Integer(2 ** int(self.line.cell.sample(excess)).bit_length())
            steps = [roomy, excess, roomy**2, excess**2, *steps]
        movable = [x for x in reversed(self.guess) if x != self.region.setting.large]
        for step, turn in itertools.product(dict.fromkeys(steps), (-1, 1)):
            for x in (x for x in movable if x in relation.free_symbols):
                yield factors | {x: factors[x] * step**turn}

    def _values(self, factors: dict[sp.Symbol, sp.Expr]) -> dict[str, sp.Expr]:
        values = {}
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
