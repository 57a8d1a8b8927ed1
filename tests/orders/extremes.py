"""The oracle for orders: how a ratio behaves along paths that run to the extremes of a region.

A path maps each symbol to a formula in the parameter and in the symbols before it.
"""

import ast
import itertools
import random
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from mpmath import inf, iv, mp
from orders.enclosures import Unclear, Undefined, enclose, holds, names, tree, value

PARAMETER = "_t"


class FalseAnswer(AssertionError):
    """Evaluation contradicts an answer."""


class Rung(NamedTuple):
    """The parameter is about 2^bits. Each precision is tried in turn."""

    bits: int
    precisions: tuple[int, ...]
    allow_ties: bool


# On the far ladder even log log t doubles at each rung. Cancellation and exp(t) need the near one,
# and exp(exp(t)) the low one.
FAR = tuple(Rung(10**k, (320,), False) for k in (8, 16, 32, 64))
NEAR = tuple(Rung(k, (k + 100, 5 * k + 200), True) for k in (20, 70, 270, 1100))
LOW = tuple(Rung(k, (2000,), True) for k in (2, 4, 6, 8))

# A ratio must rise by this factor at each rung, and in all by more than the 2 of a rounding.
_STEP, _CLIMB = 1.12, 2.05

_FIXED = ["1", "2", "3", "1/2", "1/4", "3/10", "7/2"]
_GROWING = [
    *(f"_t**({p})" for p in ("1/4", "1/3", "3/4", "3/2", "2", "3", "7")),
    *("sqrt(_t)", "_t", "_t/2", "2*_t", "_t/log(_t)", "_t*log(_t)", "log(_t)", "log(_t)**2"),
]
_SHAPES = [
    *_FIXED * 2,
    *_GROWING,
    *(f"1/({shape})" for shape in _GROWING),
    *("1 - 1/_t", "1 + 1/_t", "1 - 1/log(_t)", "1 + 1/log(_t)", "_t - 1"),
    *("exp(_t)", "exp(-_t)", "exp(_t*log(_t))", "exp(-_t*log(_t))"),
]
_NEAR_AN_EDGE = ["1", "1", "1 - 1/_t", "1 + 1/_t", "1 - 1/log(_t)", "1 + 1/log(_t)", "1/2", "2"]


@cache
def _point(path, rung, precision):
    point = {PARAMETER: iv.make_mpf((mp.ldexp(45 / 32, rung.bits)._mpf_,) * 2)}
    for name, shape in path:
        point[name] = enclose(tree(shape), point)
    return point


def _needed(path, texts):
    """The part of a path that these formulas depend on, as a tuple."""
    wanted = set().union(*map(names, texts))
    for name, shape in reversed(path.items()):
        wanted |= names(shape) if name in wanted else set()
    return tuple(item for item in path.items() if item[0] in wanted)


def _at(path, rung, job):
    """job(point, allow_ties) at one rung of a path."""
    before = iv.prec
    try:
        for precision in rung.precisions:
            iv.prec = precision
            with suppress(Unclear):
                ties = rung.allow_ties and precision == rung.precisions[-1]
                return job(_point(path, rung, precision), ties)
        raise Unclear
    finally:
        iv.prec = before


def _on_a_ladder(job, ladders):
    """job(ladder) on the furthest ladder that settles it, or None."""
    for ladder in ladders:
        with suppress(Unclear):
            return job(ladder)
    return None


def inside(path, relations, ladders=(FAR, NEAR)):
    """Whether the path ends up positive and within the relations; None if that is out of reach."""
    found = [
        _meets(_needed(path, [relation]), relation, ladders)
        for relation in (*(f"0 < {name}" for name in path), *relations)
    ]
    return False if False in found else None if None in found else True


@cache
def _meets(path, relation, ladders):
    job = partial(holds, relation)
    try:
        return _on_a_ladder(lambda rungs: all(_at(path, r, job) for r in rungs[-2:]), ladders)
    except Undefined:
        return False


@cache
def _value(text, path, rung):
    with suppress(Unclear):
        return _at(path, rung, lambda point, _: value(text, point))
    return None


def _ratio(left, right, path, rung):
    above, below = (_value(text, _needed(path, [text]), rung) for text in (left, right))
    if above is None or below is None:
        raise Unclear
    return 0 if above <= 0 else inf if below <= 0 else above / below


def grows(left, right, path, ladders=(FAR, NEAR), step=_STEP, climb=_CLIMB):
    """Whether left/right climbs all along the path; None if that is out of reach."""

    def climbs(ladder):
        heights = []
        for rung in reversed(ladder):
            heights.append(_ratio(left, right, path, rung))
            if heights[:2] == [inf, inf]:
                return True
            if len(heights) > 1 and not heights[-2] > step * heights[-1]:
                return False
        return heights[0] > climb * heights[-1]

    return _on_a_ladder(climbs, ladders)


@dataclass(frozen=True)
class Region:
    """The first variable is the large one. `constants` gives the other symbols their values."""

    variables: tuple[str, ...]
    assume: tuple[str, ...] = ()
    constants: dict[str, object] = field(default_factory=dict)

    def paths(self, count=24):
        """Different paths inside the region: always the same ones, and many along its edges."""
        fixed = tuple((name, str(number)) for name, number in self.constants.items())
        return [dict(path) for path in _paths(self.variables, self.assume, fixed, count)]


@cache
def _paths(variables, assume, fixed, count):
    rng = random.Random(repr((variables, assume)))
    start = dict(fixed) | {variables[0]: PARAMETER}
    found = {}
    for _ in range(3 * count if variables[1:] else 1):
        path = extended(start, rng.sample(variables[1:], len(variables) - 1), assume, rng)
        if path is not None and len(found) < count:
            found[frozenset(path.items())] = tuple(path.items())
        if len(found) == count:
            break
    return list(found.values())


def extended(path, symbols, assume, rng, edges=()):
    """The path with random shapes for more symbols, within the relations; None if none is found.

    Many shapes lie close to a limit, to an earlier symbol, or to one of `edges`.
    """
    for name in symbols:
        known = {*path, name}
        relations = [r for r in assume if name in names(r) and names(r) <= known]
        marks = [*edges, *_edges(name, relations), *(x for x in path if PARAMETER in path[x])]
        for _ in range(12):
            on_edge = marks and rng.random() < 0.4
            shape = f"({rng.choice(marks)})*({rng.choice(_NEAR_AN_EDGE)})" if on_edge else None
            trial = path | {name: shape or rng.choice(_SHAPES)}
            if inside(trial, relations):
                path = trial
                break
        else:
            return None
    return path if inside(path, [r for r in assume if names(r) <= set(path)]) else None


def _edges(name, relations):
    """The other side of each relation that has this symbol alone on one side."""
    for relation in relations:
        node = tree(relation)
        sides = map(ast.unparse, (node.left, *node.comparators))
        for own, other in itertools.permutations(sides):
            if own == name and name not in names(other):
                yield other


def check_below(left, right, paths):
    """Raise FalseAnswer unless left = O(right) on each path. Return how many were within reach."""
    reached = 0
    for path in paths:
        try:
            unbounded = grows(left, right, path)
        except Undefined:
            continue
        if unbounded:
            raise FalseAnswer(f"({left}) / ({right}) is unbounded along {path}")
        reached += unbounded is not None
    return reached


def check_same(left, right, paths):
    return min(check_below(left, right, paths), check_below(right, left, paths))


def assert_same_order(found, wanted, region):
    """The two have one order on the region. On n^(2^m), many paths are out of reach."""
    assert found is not None
    paths = region.paths()
    assert 4 * check_same(found, wanted, paths) > len(paths)


def check_witness(left, right, witness, assume, constants=None):
    """Raise FalseAnswer unless the path is in the region and the ratio grows along it.

    Return whether it was within reach.
    """
    start = {name: str(number) for name, number in (constants or {}).items()}
    path = start | {witness["parameter"]: PARAMETER}
    path |= {name: shape for name, shape in witness["path"].items() if name not in path}
    # Any steady rise will do here, since a ratio may grow as slowly as log log log t.
    rises = partial(grows, left, right, path, step=1.02, climb=1.1)
    within, unbounded = inside(path, assume), rises()
    # The low ladder can confirm a path, but it ends too early to contradict one.
    if within is None:
        within = inside(path, assume, (LOW,)) or None
    if unbounded is None:
        unbounded = rises((LOW,)) or None
    if within is False:
        raise FalseAnswer(f"{path} leaves the region {assume}")
    if unbounded is False:
        raise FalseAnswer(f"({left}) / ({right}) does not grow along {path}")
    return bool(within and unbounded)


def check_choice(bound, rate, argmin, assume, paths):
    """Raise FalseAnswer unless the choice is feasible and gives the rate. Return as check_below."""
    tuned = [path | argmin for path in paths]
    for path in tuned:
        if inside(path, assume) is False:
            raise FalseAnswer(f"{path} is not feasible under {assume}")
    return check_same(bound, rate, tuned)
