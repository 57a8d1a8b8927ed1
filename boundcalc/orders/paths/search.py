"""The search for a path to infinity, which shows that a region is not empty or refutes a claim."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import get_ident

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, substitute, symbol
from boundcalc.facts import Assumptions
from boundcalc.facts.domain import open_requirements
from boundcalc.orders.forms.certificate import Fact, denial_of
from boundcalc.orders.forms.monomials import ONE, Form, Mono, atoms, inverse, single, times
from boundcalc.orders.paths.candidates import guesses
from boundcalc.orders.paths.scaling import Scaling, Values, in_exponents
from boundcalc.orders.paths.whole import stays_whole, whole_point
from boundcalc.orders.rules.ranges import range_of
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.setting import Empty, Setting, Split, Stuck
from boundcalc.syntax import to_text

_GUESSES_FOR_A_POINT = 24
_GUESSES_FOR_A_REFUTATION = 90
# The factor of a variable that nothing else fixes. At 1 a logarithm vanishes, so there are others.
_STARTS = (sp.S.One, sp.Integer(2), sp.Rational(1, 2))


@dataclass(frozen=True)
class Path:
    """The variables as `parameter` → ∞, and the order of the refuted ratio along the way.

    The parameter may be kept to a subsequence, on which integer variables are whole.
    """

    parameter: sp.Symbol
    values: Values
    ratio: Form | None  # None: the right side is zero or negative, the left positive.
    line: AsymptoticRegion


def open_region(setting: Setting) -> AsymptoticRegion:
    """The region, once a path in it is known. Without one, every claim would hold vacuously.

    If the assumptions bound the large variable, no limit is taken in it.
    """
    return _opened(setting, get_ident())


@lru_cache(maxsize=64)
def _opened(setting: Setting, thread: int) -> AsymptoticRegion:
    """Cached for each thread, since a region is mutable: it records what the rules find."""
    setting = _with_room(setting)
    region = AsymptoticRegion(setting)
    whole_point(region.cell, setting)
    split = None
    try:
        if _is_inhabited(region):
            return region
    except Split as found:
        split = found
    if setting.large is not None:
        anywhere = replace(setting, large=None)
        if AsymptoticRegion(anywhere).below(single(Mono.of(setting.large)), ONE):
            return open_region(anywhere)
    if split is not None:
        raise split
    if _contradictory(replace(setting, large=None)):
        raise Empty
    shown = ", ".join(map(to_text, region.relations))
    limit = f" as {to_text(setting.large)} grows" if setting.large is not None else ""
    raise Stuck(f"no point was found that meets {shown}{limit}; they may contradict each other")


def refuting_path(
    region: AsymptoticRegion, left: sp.Expr, right: sp.Expr, forms: tuple[Form, Form]
) -> Path | None:
    """A path on which left/right is unbounded. `forms` are their orders, or guesses at them."""
    ratios: list[Form | None] = []
    constants = whole_point(region.cell, region.setting)
    if constants is None:
        return None

    def refutes(line: AsymptoticRegion, values: Values) -> bool:
        if not stays_whole(region.setting, values, line, constants):
            return False
        above, below = (line.signed(substitute(side, values)) for side in (left, right))
        if above.sign <= 0 or not line.may_vanish.isdisjoint(atoms(above.form)):
            return False
        if below.sign > 0 and not line.below(below.form, above.form, strict=True):
            return False
        ratios.append(times(above.form, inverse(below.form)) if below.sign > 0 else None)
        return True

    for term in forms[0]:
        wanted = [denial_of(term, upper, strict=False) for upper in forms[1]]
        found = _first(region, wanted, refutes, _GUESSES_FOR_A_REFUTATION)
        if found is not None:
            return Path(_parameter(region), found, ratios[-1], _line(region))
    return None


def any_path(region: AsymptoticRegion, expr: sp.Expr) -> Path | None:
    """A path in the region on which `expr` has a value."""
    constants = whole_point(region.cell, region.setting)

    def has_value(line: AsymptoticRegion, values: Values) -> bool:
        needs = open_requirements(substitute(expr, values))
        is_whole = constants is not None and stays_whole(region.setting, values, line, constants)
        return is_whole and all(need.is_met(line.signs) for need in needs)

    found = _first(region, [], has_value, _GUESSES_FOR_A_POINT)
    return None if found is None else Path(_parameter(region), found, None, _line(region))


def _is_inhabited(region: AsymptoticRegion) -> bool:
    """Whether the region has a path to infinity, for all exponents and some other constants.

    For values of the other constants that leave it empty, every claim holds vacuously.
    """
    relations, cell = region.setting.assume, region.cell
    exponents = in_exponents(relations)
    tied = {x for r in region.relations for x in r.free_symbols} - region.varying - exponents
    candidates = [region]
    if tied:
        point = {x.name: sp.Rational(cell.sample(x)) for x in tied}
        with suppress(Empty, BoundcalcError):
            placed = tuple(substitute(r, point) for r in relations)
            candidates.insert(0, AsymptoticRegion(replace(region.setting, assume=placed)))
    return any(
        _first(r, [], lambda line, values: True, _GUESSES_FOR_A_POINT) is not None
        for r in candidates
    )


def _with_room(setting: Setting) -> Setting:
    """Add what the constants must meet for a variable to fit between them, as in μ ≤ x ≤ L."""
    tied = [r for r in setting.assume if r.free_symbols - set(setting.variables)]
    if not any(r.free_symbols & set(setting.variables) for r in tied):
        return setting
    bare = AsymptoticRegion(
        replace(setting.without(*setting.variables), variables=setting.variables)
    )
    room = []
    for x in setting.variables:
        with suppress(Split):
            room += range_of(bare, setting.assume, x).room()
    return setting.assuming(*(r for r in room if r.free_symbols.isdisjoint(setting.variables)))


def _contradictory(setting: Setting) -> bool:
    if Assumptions(setting.assume, setting.integers).is_empty():
        return True
    for relation in (r for r in setting.assume if r.op != "=="):
        others = AsymptoticRegion(
            replace(setting, assume=tuple(r for r in setting.assume if r != relation))
        )
        opposite = Relation(relation.right, "<" if relation.op == "<=" else "<=", relation.left)
        if others.holds(opposite):
            return True
    return False


def _parameter(region: AsymptoticRegion) -> sp.Symbol:
    if region.setting.large is not None:
        return region.setting.large
    taken = region.varying.union(*(r.free_symbols for r in region.setting.assume))
    names = itertools.chain(["t", "tau"], (f"t{k}" for k in itertools.count(1)))
    return next(x for x in map(symbol, names) if x not in taken | region.setting.constants)


def _line(region: AsymptoticRegion) -> AsymptoticRegion:
    """The region of the parameter alone, in which formulas along a path get their orders."""
    return _line_of(_parameter(region), region.cell.relations, get_ident())


@lru_cache(maxsize=64)
def _line_of(t: sp.Symbol, relations: tuple[Relation, ...], thread: int) -> AsymptoticRegion:
    return AsymptoticRegion(Setting((t,), t, relations))


def _has_values(region: AsymptoticRegion, line: AsymptoticRegion, values: Values) -> bool:
    """Whether the assumptions have values on the path. Multiplying out can cancel a root."""
    needs = (need for r in region.relations for need in open_requirements(r.right - r.left))
    return all(
        need.is_met(lambda slack: line.signs(substitute(slack, values)))
        for need in needs
        if not region.is_constant(need.part)
    )


def _first(
    region: AsymptoticRegion,
    wanted: Sequence[Fact],
    accept: Callable[[AsymptoticRegion, Values], bool],
    most: int,
) -> Values | None:
    """The first path that meets the assumptions and is accepted."""
    line, splits = _line(region), list[Split]()
    for number, guess in enumerate(
        itertools.islice(guesses(region, wanted, _parameter(region)), most)
    ):
        for start in _STARTS if number == 0 else _STARTS[:1]:
            try:
                values = Scaling(region, line, guess).feasible(start, thorough=number == 0)
                if values is None:
                    break
                if _has_values(region, line, values) and accept(line, values):
                    return values
            except Split as split:
                splits.append(split)
            except (Stuck, BoundcalcError):
                continue
    if splits:
        raise splits[0]
    return None
